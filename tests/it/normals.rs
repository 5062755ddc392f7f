//! Where normals come from, on clean meshes and dirty ones.

use glam::Vec3;
use softshade::*;

use crate::support::*;

fn crease(degrees: f64) -> NormalOptions {
    NormalOptions::default().with_crease_angle(degrees)
}

/// Two faces that meet along the Z axis, with normals that differ by twice `half_angle`.
fn roof(half_angle: f64) -> String {
    let (y, x) = (-half_angle.to_radians()).sin_cos();
    format!("v 0 0 0\nv 0 0 1\nv {x} {y} 0\nv {} {y} 0\nvn 0 0 2\nvn 0 0 0\nvn nan 0 0\nvn 0 0 1\nvt 0 0\nvt 1 1\n", -x)
}

/// The first face's normal on the ridge, as an angle from straight up.
fn ridge(half_angle: f64, faces: &str, options: NormalOptions) -> f64 {
    let scene = Folder::new().with("m.obj", roof(half_angle) + &faces.replace("; ", "\n")).load("m.obj").scene;
    angle_between(corners(&scene.objects[0].mesh, options)[0].1, Vec3::Y).round()
}

#[test]
fn the_first_rule_that_applies_decides() {
    const SMOOTH: f64 = 0.0;
    const KEPT: f64 = 90.0;
    let none = NormalOptions::default();
    for (half_angle, faces, options, expected) in [
        (10.0, "s off; f 1//1 2//1 3//1; f 2 1 4", crease(30.0), SMOOTH),
        (10.0, "s 1; f 1 2 3; f 2 1 4", crease(15.0), 10.0),
        (39.0, "f 1//1 2//1 3//1; f 2 1 4", none.with_weighting(Weighting::Area), SMOOTH),
        (60.0, "s on; f 1//1 2//1 3//1; f 2//4 1//4 4//4", none, SMOOTH),
        (60.0, "s on; f 1//1 2//4 3//1; f 2 1 4", none, KEPT),
        (60.0, "s 1; f 1//1 2//1 3//1; f 2//4 1//4 4//4", none, KEPT),
        (10.0, "s off; f 1//1 2//1 3//1; f 2 1 4", none, KEPT),
        (10.0, "f 1//1 2//2 3//1; f 2//3 1//1 4//1", none, SMOOTH),
        (10.0, "s off; f 1 2 3; f 2 1 4", none, 10.0),
        (10.0, "s 0; f 1 2 3; f 2 1 4", none, 10.0),
        (60.0, "s 7; f 1 2 3; f 2 1 4", none, SMOOTH),
        (10.0, "s 1; f 1 2 3; s 2; f 2 1 4", none, 10.0),
        (40.0, "f 1 2 3; f 2 1 4", none, SMOOTH),
        (41.0, "f 1 2 3; f 2 1 4", none, 41.0),
    ] {
        assert_eq!(ridge(half_angle, faces, options), expected, "{faces} with {options:?}");
    }
}

#[test]
fn smoothing_crosses_seams_groups_materials_and_repeated_vertices() {
    for faces in [
        "f 1/1 2/1 3/1; f 2/2 1/2 4/2",
        "g a; usemtl a; f 1 2 3; o b; usemtl b; f 2 1 4",
        "v -0 0 0; v 0 0 1; f 1 2 3; f 6 5 4",
    ] {
        assert_eq!(ridge(20.0, faces, NormalOptions::default()), 0.0, "{faces}");
    }
    // Faces that touch only at a point share no edge.
    assert_eq!(ridge(20.0, "v 0 0 -1; f 1 2 3; f 1 5 4", crease(180.0)), 20.0);
}

#[test]
fn the_three_weightings_give_their_sums() {
    // At the origin: a face toward +Z with a right angle and area 2, and two toward +X with 45° and area 4 each.
    let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 2.0, 2.0], [0.0, 0.0, 4.0]];
    let mesh = Mesh::new(&positions, &[[0, 1, 2], [0, 2, 3], [0, 3, 4]]).unwrap();
    for (weighting, expected) in
        [(Weighting::Unique, [1.0, 0.0, 1.0]), (Weighting::Angle, [1.0, 0.0, 1.0]), (Weighting::Area, [4.0, 0.0, 1.0])]
    {
        assert!(
            angle_between(corners(&mesh, crease(100.0).with_weighting(weighting))[0].1, expected) < 1e-4,
            "{weighting}"
        );
    }
    let narrower = Mesh::new(&positions, &[[0, 1, 2], [0, 2, 3]]).unwrap();
    assert!(
        angle_between(corners(&narrower, crease(100.0).with_weighting(Weighting::Angle))[0].1, [1.0, 0.0, 2.0]) < 1e-4
    );
}

#[test]
fn a_bent_polygon_has_one_normal_wherever_its_corners_start() {
    let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.3], [1.0, 1.0, 0.0], [0.0, 1.0, 0.3]];
    for face in [[0, 1, 2, 3], [1, 2, 3, 0]] {
        let mesh = Mesh::builder(&positions).faces([face]).build().unwrap();
        assert!(corners(&mesh, crease(0.0)).iter().all(|&(_, normal)| normal == Vec3::Z));
    }
}

pub fn bare(mesh: &Mesh) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    (
        mesh.positions().map(|position| position.map(|part| part as f32)).collect(),
        mesh.triangles().map(|triangle| triangle.vertices).collect(),
    )
}

#[test]
fn a_dirty_mesh_looks_like_the_clean_one() {
    let (positions, clean) = bare(&Shape::Torus.mesh_with_segments([20, 10]).unwrap());
    let reversed = |&[a, b, c]: &[u32; 3]| [c, b, a];
    let mut with_midpoints = positions.clone();
    with_midpoints.extend(
        clean
            .iter()
            .map(|&[a, b, _]| Vec3::from(positions[a as usize]).midpoint(positions[b as usize].into()).to_array()),
    );
    let slivers = (positions.len() as u32..).zip(&clean).map(|(middle, &[a, b, _])| [a, middle, b]);
    let dirty: [(&str, Vec<[u32; 3]>); 5] = [
        (
            "some faces reversed",
            clean.iter().enumerate().map(|(nth, face)| if nth % 3 == 0 { reversed(face) } else { *face }).collect(),
        ),
        ("doubled", clean.repeat(2)),
        ("doubled and reversed", clean.iter().flat_map(|face| [reversed(face), *face]).collect()),
        ("collapsed faces", clean.iter().flat_map(|&[a, b, c]| [[a, a, b], [a, b, c], [c, c, c]]).collect()),
        ("slivers", slivers.chain(clean.iter().copied()).collect()),
    ];
    for options in [crease(80.0), crease(180.0)] {
        let picture = |triangles: &[[u32; 3]]| {
            let mut scene = Scene::new([Object::new(Mesh::new(&with_midpoints, triangles).unwrap())]);
            (scene.size, scene.samples, scene.objects[0].normals) = ([120, 90], 1, options);
            render(&scene)
        };
        for (name, triangles) in &dirty {
            // A sliver may catch a sample or two, with a normal borrowed from its ends.
            assert!(count_differences(&picture(triangles), &picture(&clean), 2) <= 2, "{name} with {options:?}");
        }
    }
}

#[test]
fn random_soups_get_unit_normals() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        // A coarse lattice makes coincident points, collinear corners and crowded edges.
        let positions: Vec<[f32; 3]> = (0..8).map(|_| [(); 3].map(|()| f32::from(random.u8(..3)))).collect();
        let faces: Vec<Vec<u32>> =
            (0..40).map(|_| (0..random.usize(3..7)).map(|_| random.u32(..8)).collect()).collect();
        let mesh = Mesh::builder(&positions).faces(faces).build().unwrap();
        let weighting = [Weighting::Unique, Weighting::Angle, Weighting::Area][random.usize(..3)];
        let normals = corners(&mesh, crease(f64::from(random.u8(..=6)) * 30.0).with_weighting(weighting));
        assert!(normals.iter().all(|(_, normal)| (normal.length() - 1.0).abs() < 1e-5));
    }
}

#[test]
fn a_hundred_thousand_faces_may_share_a_point_or_an_edge() {
    const FACES: u32 = 100_000;
    let rim = (0..FACES)
        .map(|nth| (f64::from(nth) / f64::from(FACES) * std::f64::consts::TAU).sin_cos())
        .map(|(x, z)| [x as f32, 0.0, z as f32]);
    let positions: Vec<[f32; 3]> = rim.chain([[0.0, 1.0, 0.0], [0.0; 3]]).collect();
    let cone: Vec<[u32; 3]> = (0..FACES).map(|nth| [FACES, nth, (nth + 1) % FACES]).collect();
    assert!(angle_between(corners(&Mesh::new(&positions, &cone).unwrap(), crease(80.0))[0].1, Vec3::Y) < 0.5);
    let book: Vec<[u32; 3]> =
        (0..FACES).map(|nth| if nth % 2 == 0 { [FACES, FACES + 1, nth] } else { [FACES + 1, FACES, nth] }).collect();
    assert!(
        corners(&Mesh::new(&positions, &book).unwrap(), crease(80.0)).iter().all(|(_, normal)| normal.is_normalized())
    );
}

#[test]
fn normals_do_not_depend_on_the_thread_count() {
    let (positions, triangles) = bare(&Shape::Torus.mesh_with_segments([200, 60]).unwrap());
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| corners(&Mesh::new(&positions, &triangles).unwrap(), crease(4.0)))
    };
    assert!(on(1) == on(5));
}

#[test]
fn a_deformed_mesh_keeps_its_fans_and_draws_like_a_new_one() {
    let (positions, triangles) = bare(&Shape::Torus.mesh_with_segments([40, 20]).unwrap());
    let moved: Vec<[f32; 3]> = positions.iter().map(|&[x, y, z]| [5.0 - x, 1.5 * y + 0.3 * x * x, -z]).collect();
    let rest = Mesh::new(&positions, &triangles).unwrap();
    let picture = |mesh| {
        let mut scene = Scene::new([Object::new(mesh)]);
        (scene.size, scene.objects[0].cull) = ([120, 90], Cull::Back);
        render(&scene)
    };
    assert!(picture(rest.deform(&widened(&moved)).build().unwrap()) == picture(Mesh::new(&moved, &triangles).unwrap()));
    assert!(rest.deform(&widened(&moved[1..])).build().is_err());

    // A flat sheet that folds past the crease angle stays smooth.
    let sheet = |y: f32| [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, y, 0.0], [-1.0, y, 0.0]];
    let folded =
        Mesh::new(&sheet(0.0), &[[0, 1, 2], [1, 0, 3]]).unwrap().deform(&widened(&sheet(-5.0))).build().unwrap();
    assert_eq!(corners(&folded, NormalOptions::default())[0].1, Vec3::Y);
}

#[test]
fn a_part_is_lit_from_outside_whether_its_normals_or_its_winding_are_reversed() {
    let sphere = Shape::Sphere.mesh();
    let positions = Vec::from_iter(sphere.positions().map(|position| position.map(|part| part as f32)));
    // Of every so many triangles and vertices, one is reversed.
    let picture = |[of_triangles, of_vertices]: [usize; 2], style: &str, as_gltf: bool| {
        let wound = |(nth, Triangle { vertices: [a, b, c], .. }): (usize, Triangle)| {
            if (nth + 1).is_multiple_of(of_triangles) { [a, c, b] } else { [a, b, c] }
        };
        let normal =
            |(nth, at): (usize, &[f32; 3])| at.map(|it| if (nth + 1).is_multiple_of(of_vertices) { -it } else { it });
        let triangles = Vec::from_iter(sphere.triangles().enumerate().map(wound));
        let normals = Vec::from_iter(positions.iter().enumerate().map(normal));
        let mut scene = if as_gltf {
            let mut gltf = crate::samples::Gltf::wedge();
            let attributes =
                serde_json::json!({ "POSITION": gltf.floats(&positions), "NORMAL": gltf.floats(&normals) });
            let indices = gltf.accessor(triangles.as_flattened(), 5125, "SCALAR");
            *gltf.primitive() = serde_json::json!({ "attributes": attributes, "indices": indices, "material": 0 });
            gltf.json["materials"] = serde_json::json!([{ "pbrMetallicRoughness": { "metallicFactor": 0 } }]);
            crate::formats::from_bytes("m.glb", gltf.glb()).scene
        } else {
            Scene::new([Object::new(Mesh::builder(&positions).faces(triangles).normals(&normals).build().unwrap())])
        };
        let mut settings = Settings::default();
        settings.set("style", style).unwrap();
        settings.apply(&mut scene).unwrap();
        scene.size = [48, 48];
        render(&scene)
    };
    for (style, as_gltf) in [("clay", false), ("product", false), ("product", true)] {
        let right = picture([0, 0], style, as_gltf);
        let cases = [[1, 0], [0, 1], [3, 0], [0, 3], [40, 0]];
        for reversed in &cases[..if as_gltf { 3 } else { 5 }] {
            assert_eq!(
                count_differences(&picture(*reversed, style, as_gltf), &right, 3),
                0,
                "{reversed:?} {style} {as_gltf}"
            );
        }
    }
}
