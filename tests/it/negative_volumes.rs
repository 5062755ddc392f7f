//! Slicers' negative volumes, cut from their parts.

use glam::DVec3;
use softshade::*;

use crate::formats::{from_bytes, warnings};
use crate::samples::*;
use crate::support::*;

#[derive(Clone, Default)]
struct Solid {
    vertices: Vec<DVec3>,
    /// Each with its further attributes.
    triangles: Vec<([u32; 3], &'static str)>,
}

impl Solid {
    fn block(min: [f64; 3], max: [f64; 3]) -> Self {
        let signs = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]];
        let vertices = signs.map(|signs| DVec3::from([0, 1, 2].map(|axis| [min, max][signs[axis]][axis]))).into();
        Self { vertices, triangles: triangles().into_iter().map(|triangle| (triangle, "")).collect() }
    }

    fn and(mut self, other: &Self) -> Self {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|&(corners, more)| (corners.map(|nth| first + nth), more)));
        self.vertices.extend(&other.vertices);
        self
    }

    /// With three vertices to each triangle, as in an STL.
    fn unwelded(&self) -> Self {
        let corners = self.triangles.iter().flat_map(|(corners, _)| corners.map(|nth| self.vertices[nth as usize]));
        let triangles = (0..self.triangles.len() as u32).map(|nth| ([0, 1, 2].map(|corner| 3 * nth + corner), ""));
        Self { vertices: corners.collect(), triangles: triangles.collect() }
    }

    fn object(&self, id: u32) -> String {
        let vertices = self.vertices.iter().map(|DVec3 { x, y, z }| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#));
        let triangles =
            self.triangles.iter().map(|([a, b, c], more)| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}" {more}/>"#));
        let [vertices, triangles] = [vertices.collect::<String>(), triangles.collect()];
        format!(
            r#"<object id="{id}"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
        )
    }
}

/// Each part has the next filament.
fn prusa(parts: &[Solid], negatives: &[Solid]) -> Loaded {
    let (mut joined, mut volumes) = (Solid::default(), String::new());
    for (nth, solid) in parts.iter().chain(negatives).enumerate() {
        let first = joined.triangles.len();
        joined = joined.and(solid);
        let (last, kind) = (joined.triangles.len() - 1, if nth < parts.len() { "ModelPart" } else { "NegativeVolume" });
        volumes += &format!(
            r#"<volume firstid="{first}" lastid="{last}"><metadata key="volume_type" value="{kind}"/>
            <metadata key="name" value="v{nth}"/><metadata key="extruder" value="{}"/></volume>"#,
            nth + 1
        );
    }
    let files = [
        ("3D/3dmodel.model", three_mf_part(&joined.object(1), r#"<item objectid="1"/>"#)),
        ("Metadata/Slic3r_PE_model.config", format!(r#"<object id="1">{volumes}</object>"#)),
        ("Metadata/Slic3r_PE.config", "; extruder_colour = #FF0000;#00FF00;#0000FF".into()),
    ];
    from_bytes("m.3mf", archive(&files))
}

fn plate() -> Solid {
    Solid::block([0.0; 3], [10.0, 10.0, 4.0])
}

/// The volume, and the area in red, in green and in blue.
fn measure(object: &Object) -> [f64; 4] {
    let (positions, mut sums) = (Vec::from_iter(object.mesh.positions().map(DVec3::from)), [0.0; 4]);
    for (triangle, material) in object.mesh.triangles().zip(object.mesh.face_materials()) {
        let [a, b, c] = triangle.vertices.map(|nth| positions[nth as usize]);
        let color: [f32; 3] = object.materials[material as usize].diffuse.into();
        sums[0] += a.cross(b).dot(c) / 6.0;
        (0..3).for_each(|part| sums[1 + part] += f64::from(color[part]) * (b - a).cross(c - a).length() / 2.0);
    }
    sums.map(|sum| (10.0 * sum).round() / 10.0)
}

#[test]
fn a_negative_volume_leaves_the_solid_that_is_printed() {
    let block = |from: f64, bottom: f64, top: f64| Solid::block([from, 2.0, bottom], [from + 2.0, 4.0, top]);
    let mut inside_out = block(2.0, -1.0, 5.0);
    inside_out.triangles.iter_mut().for_each(|(corners, _)| corners.reverse());
    let touching = plate().and(&Solid::block([10.0, 10.0, 0.0], [11.0, 11.0, 4.0]));
    for (case, part, negatives, [volume, area]) in [
        ("through", plate(), vec![block(2.0, -1.0, 5.0)], [384.0, 384.0]),
        ("flush with both faces", plate(), vec![block(2.0, 0.0, 4.0)], [384.0, 384.0]),
        ("flush but for rounding", plate(), vec![block(2.0, 2.0, 3.999_999)], [392.0, 376.0]),
        ("a cavity", plate(), vec![block(2.0, 1.0, 3.0)], [392.0, 384.0]),
        ("beside it", plate(), vec![block(20.0, 1.0, 3.0)], [400.0, 360.0]),
        ("two that overlap", plate(), vec![block(2.0, -1.0, 5.0), block(3.0, -1.0, 5.0)], [376.0, 388.0]),
        ("one of two shells", plate(), vec![block(2.0, -1.0, 5.0).and(&block(3.0, -1.0, 5.0))], [376.0, 388.0]),
        ("inside out", plate(), vec![inside_out], [384.0, 384.0]),
        ("from STLs", plate().unwelded(), vec![block(2.0, -1.0, 5.0).unwelded()], [384.0, 384.0]),
        ("four faces at an edge", touching, vec![block(2.0, -1.0, 5.0)], [388.0, 402.0]),
    ] {
        let loaded = prusa(&[part], &negatives);
        assert_eq!(measure(&loaded.scene.objects[0]), [volume, area, 0.0, 0.0], "{case}");
        assert_eq!(warnings(&loaded), "", "{case}");
    }
}

#[test]
fn each_part_keeps_its_filament_and_its_paint() {
    let mut upper = Solid::block([0.0, 0.0, 4.0], [10.0, 10.0, 5.0]);
    // Its top is blue, in quartered triangles.
    upper.triangles[2..4].iter_mut().for_each(|(_, more)| *more = "paint_color='0C0C0C0C3'");
    let mut scene = prusa(&[plate(), upper], &[Solid::block([2.0, 2.0, 2.0], [4.0, 4.0, 9.0])]).scene;
    assert_eq!(measure(&scene.objects[0]), [488.0, 376.0, 144.0, 96.0]);
    scene.size = [64, 48];
    assert_same_everywhere(&scene);
}

#[test]
fn a_negative_part_cuts_where_it_is_placed_and_only_in_its_own_object() {
    let meshes = plate().object(1) + &Solid::block([0.0; 3], [1.0; 3]).object(2);
    let component =
        |id, transform| format!(r#"<component p:path="/3D/a.model" objectid="{id}" transform="{transform}"/>"#);
    let part = component(1, "1 0 0 0 1 0 0 0 1 100 0 0");
    // Mirrored, and over a corner.
    let negative = component(2, "-4 0 0 0 2 0 0 0 9 101 0 -1");
    let objects = format!(
        r#"<object id="3"><components>{negative}{part}</components></object>
        <object id="4"><components>{part}</components></object>"#
    );
    let notes = r#"<object id="3"><part id="2" subtype="negative_part"/><part id="1" subtype="normal_part"/></object>"#;
    let files = [
        (
            "3D/3dmodel.model",
            three_mf_part(&objects, r#"<item objectid="3"/><item objectid="4"/><item objectid="3"/>"#),
        ),
        ("3D/a.model", three_mf_part(&meshes, "")),
        ("Metadata/model_settings.config", notes.into()),
    ];
    let loaded = from_bytes("m.3mf", archive(&files));
    let objects = &loaded.scene.objects;
    assert_eq!(Vec::from_iter(objects.iter().map(|object| measure(object)[0])), [392.0, 400.0, 392.0]);
    assert!(objects[0].mesh == objects[2].mesh && loaded.warnings.is_empty());
}

#[test]
fn what_cannot_be_cut_is_drawn_whole_with_the_reason() {
    let bore = Solid::block([2.0, 2.0, -1.0], [4.0, 4.0, 5.0]);
    let open = |mut solid: Solid| {
        solid.triangles.remove(0);
        solid
    };
    for (part, negative, cause) in [
        (open(plate()), bore.clone(), "(the part is no closed"),
        (plate(), open(bore), "(it is no closed"),
        (plate(), Solid::block([2.0; 3], [1e300; 3]), "out of range"),
    ] {
        let loaded = prusa(std::slice::from_ref(&part), &[negative]);
        assert_mentions(&warnings(&loaded), &["could not cut", "negative volume \"v1\"", cause]);
        assert_eq!(loaded.scene.objects[0].mesh.triangle_count(), part.triangles.len());
    }
}

#[test]
fn blocks_on_a_grid_leave_just_the_cells_outside_them() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let mut corners = || {
            let min = [(); 3].map(|()| random.i32(-1..4));
            [min, min.map(|from| from + random.i32(1..4))]
        };
        let blocks = [corners(), corners(), corners()];
        let covers =
            |cell: [i32; 3]| blocks.iter().any(|[min, max]| (0..3).all(|it| (min[it]..max[it]).contains(&cell[it])));
        let left = (0..64).filter(|nth| !covers([nth % 4, nth / 4 % 4, nth / 16])).count();
        let negatives = blocks.map(|[min, max]| Solid::block(min.map(f64::from), max.map(f64::from)));
        let loaded = prusa(&[Solid::block([0.0; 3], [4.0; 3])], &negatives);
        assert_eq!(
            (measure(&loaded.scene.objects[0])[0], warnings(&loaded)),
            (left as f64, String::new()),
            "{blocks:?}"
        );
    }
}

#[test]
fn prusa_slicer_3_keeps_its_volumes_colours_and_paint_as_json() {
    let group = |id, parts: &[u32]| {
        let components = String::from_iter(parts.iter().map(|part| format!(r#"<component objectid="{part}"/>"#)));
        format!(r#"<object id="{id}"><components>{components}</components></object>"#)
    };
    let meshes = plate().object(1) + &Solid::block([2.0, 2.0, -1.0], [4.0, 4.0, 5.0]).object(2);
    let objects = [meshes, group(3, &[1]), group(4, &[2]), group(5, &[2]), group(6, &[3, 4, 5])].concat();
    let project = serde_json::json!({
        "objects": [{ "id": 6, "object_settings": { "extruder": 2 }, "volumes": [
            { "id": 3, "type": "ModelPart" }, { "id": 4, "type": "NegativeVolume" }, { "id": 5, "type": "SupportBlocker" },
        ] }],
        "config_containers": [{
            "configuration": { "project_settings": { "extruder_colour": ["#FF0000", "#00FF00"] } },
            "virtual_extruders": [{ "id": 3, "color": "#0000FF" }],
        }],
    });
    let top = [2, 3].map(|triangle| serde_json::json!({ "triangle": triangle, "dividing": "0C" }));
    let files = [
        ("3D/3dmodel.model", three_mf_part(&objects, r#"<item objectid="6"/>"#)),
        ("Metadata/PrusaSlicer3_project.json", project.to_string()),
        (
            "Metadata/Slic3r_facets_annotation.json",
            serde_json::json!([{ "id": 3, "mmSegmentationFacets": top }]).to_string(),
        ),
    ];
    let loaded = from_bytes("m.3mf", archive(&files));
    assert_eq!(Vec::from_iter(loaded.scene.objects.iter().map(measure)), [[384.0, 0.0, 288.0, 96.0]]);
    assert_eq!((warnings(&loaded).as_str(), &loaded.unused[..]), ("", &["support blocker".to_owned()][..]));
}
