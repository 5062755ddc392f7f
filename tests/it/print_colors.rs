//! Colours for printing: slicers' filaments and paint, 3MF's colours and textures, and STL's facet colours.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use softshade::*;

use crate::formats::{from_bytes, warnings};
use crate::samples::{binary_stl, three_mf_part};
use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BAMBU: (&str, &[u8]) = (
    "Metadata/project_settings.config",
    br##"{"extruder_colour":["#018001"],"filament_colour":["#FF0000","#00FF0080","#0000FF"]}"##,
);

fn zipped(resources: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    let model = three_mf_part(resources, r#"<item objectid="1"/>"#);
    zip(others.iter().copied().chain([("3D/3dmodel.model", model.as_bytes())]))
}

pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn project(resources: &str, others: &[(&str, &[u8])]) -> Loaded {
    from_bytes("m.3mf", zipped(resources, others))
}

fn object(id: u32, vertices: &[[f64; 3]], triangles: &[([u32; 3], &str)]) -> String {
    let vertices: String = vertices.iter().map(|[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)).collect();
    let triangles: String =
        triangles.iter().map(|([a, b, c], more)| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}" {more}/>"#)).collect();
    format!(
        r#"<object id="{id}"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

/// 16 units wide. The first triangle has its right angle at the origin.
fn square(id: u32, [first, second]: [&str; 2]) -> String {
    let corners = [[0.0; 3], [16.0, 0.0, 0.0], [0.0, 16.0, 0.0], [16.0, 16.0, 0.0]];
    object(id, &corners, &[([0, 1, 2], first), ([1, 3, 2], second)])
}

/// The unlit colour of the unit cell at each place.
#[track_caller]
fn seen<const N: usize>(loaded: &Loaded, places: [[usize; 2]; N]) -> [[u8; 3]; N] {
    let mut scene = flat_view([16, 16], loaded.scene.objects.clone());
    (scene.camera.position, scene.camera.target) = (Some([8.0, 8.0, 10.0]), Some([8.0, 8.0, 0.0]));
    let mut albedo = [[0.0; 3]; 256];
    Renderer::new().render_views(&scene, &[scene.view()], [Buffer::albedo(&mut albedo)]).unwrap();
    places.map(|[x, y]| albedo[16 * (15 - y) + x].map(|part| level(part.into()).round() as u8))
}

fn halves(loaded: &Loaded) -> [[u8; 3]; 2] {
    seen(loaded, [[2, 2], [13, 13]])
}

fn painted(code: &str) -> Loaded {
    project(&square(1, [&format!("paint_color='{code}'"), ""]), &[BAMBU])
}

fn extruder(number: u32) -> String {
    format!(r#"<metadata key="extruder" value="{number}"/>"#)
}

#[test]
fn a_bambu_part_takes_its_own_filament_or_else_its_objects() {
    let components = r#"<component objectid="2"/>"#.repeat(4);
    let resources = square(2, ["", "paint_color='4'"])
        + &format!(r#"<object id="1"><components>{components}</components></object>"#);
    let parts =
        [extruder(2), String::new(), extruder(0), extruder(9)].map(|note| format!(r#"<part id="2">{note}</part>"#));
    let notes = format!(r#"<config><object id="1">{}{}</object></config>"#, extruder(3), parts.concat());
    let loaded = project(&resources, &[BAMBU, ("Metadata/model_settings.config", notes.as_bytes())]);
    assert_eq!((warnings(&loaded).as_str(), loaded.scene.objects.len()), ("", 4));
    for (object, [red, green, blue]) in loaded.scene.objects.iter().zip([GREEN, BLUE, BLUE, RED]) {
        let colors = Vec::from_iter(object.materials.iter().map(|material| (material.diffuse, material.opacity)));
        assert_eq!(colors, [(Color::srgb(red, green, blue), 1.0), (Color::srgb(255, 0, 0), 1.0)]);
        assert_eq!(object.mesh, loaded.scene.objects[0].mesh);
    }
}

#[test]
fn a_prusa_volume_takes_its_extruders_colour_or_else_its_filaments() {
    let settings =
        b"; generated\r\n; extruder_colour = \"\";#00FF00;\r\n; filament_colour = #FF0000;#111111;#0000FF\r\n";
    let with = |paint: &str, of_object: u32| {
        let volumes =
            format!(r#"<volume firstid="0" lastid="0"/><volume firstid="1" lastid="1">{}</volume>"#, extruder(2));
        let notes = format!(r#"<config><object id="1">{}{volumes}</object></config>"#, extruder(of_object));
        let files =
            [("Metadata/Slic3r_PE.config", &settings[..]), ("Metadata/Slic3r_PE_model.config", notes.as_bytes())];
        let resources = square(1, ["", paint]).replacen(
            "<object ",
            r#"<object xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06" "#,
            1,
        );
        halves(&project(&resources, &files))
    };
    assert_eq!(with("", 0), [RED, GREEN]);
    assert_eq!(with("slic3rpe:mmu_segmentation='4'", 3), [BLUE, RED]);
}

#[test]
fn paint_shows_even_without_the_projects_colours() {
    let loaded = project(&square(1, ["paint_color='8'", ""]), &[]);
    assert_ne!(halves(&loaded)[0], halves(&loaded)[1]);
    assert_eq!((&*loaded.scene.objects[0].materials[1], warnings(&loaded).as_str()), (&Material::studio(), ""));
    let damaged = project(&square(1, [""; 2]), &[(BAMBU.0, b"{\"filament_colour\":[")]);
    assert_mentions(&warnings(&damaged), &["filaments' colours", "project_settings.config"]);
}

#[test]
fn a_paint_code_names_any_filament() {
    let colors = Vec::from_iter((1..=33).map(|nth| format!("#{nth:02x}0000")));
    let settings = serde_json::json!({ "filament_colour": colors }).to_string();
    for (code, filament) in [("0", 1), ("4", 1), ("8", 2), ("0C", 3), ("dc", 16), ("EC", 17), ("0FC", 18), ("0FFC", 33)]
    {
        let loaded = project(&square(1, [&format!("paint_color='{code}'"), ""]), &[(BAMBU.0, settings.as_bytes())]);
        assert_eq!(loaded.scene.objects[0].materials[0].diffuse, Color::srgb(filament, 0, 0), "{code}");
    }
}

fn prusa_painted(code: &str, files: &[(&str, &[u8])]) -> [u8; 3] {
    let paint = format!("xmlns:slic3rpe='http://schemas.slic3r.org/3mf/2017/06' slic3rpe:mmu_segmentation='{code}'");
    let loaded = project(&square(1, [&paint, ""]), files);
    assert_eq!(warnings(&loaded), "");
    halves(&loaded)[0]
}

#[test]
fn prusa_slicer_counts_on_from_17_in_two_digits() {
    let settings = format!("; extruder_colour = {}", String::from_iter((1..=40).map(|nth| format!("#{nth:02x}0000;"))));
    for (code, filament) in [("DC", 16), ("00EC", 17), ("01EC", 18), ("12EC", 35)] {
        assert_eq!(prusa_painted(code, &[("Metadata/Slic3r_PE.config", settings.as_bytes())]), [filament, 0, 0]);
    }
}

#[test]
fn a_mixed_filament_has_its_stated_colour_or_else_a_blend() {
    let mixes = br##"{"physical_extruders": [{"id": 1, "color": "#FF0000"}, {"id": 2, "color": "#0000FF"}],
        "virtual_extruders": [{"id": 5, "color": "#20A040"},
            {"id": 3, "components": [{"extruder": 1, "ratio": 4}, {"extruder": 2, "ratio": 1}]}]}"##;
    let colors =
        ["8", "0C", "2C"].map(|code| prusa_painted(code, &[("Metadata/Prusa_Slicer_full_spectrum.json", mixes)]));
    assert_eq!(colors, [BLUE, [204, 0, 51], [0x20, 0xa0, 0x40]]);
}

#[test]
fn a_composite_is_a_mix_of_base_materials() {
    let groups = r##"<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#00FF00"/><base displaycolor="#0000FF"/></basematerials>
        <compositematerials id="3" matid="2" matindices="2 0"><composite values="0.1 0.4"/><composite values="1"/></compositematerials>"##;
    let loaded = project(&(groups.to_owned() + &square(1, ["pid='3' p1='0'", "pid='3' p1='1'"])), &[]);
    assert_eq!((halves(&loaded), warnings(&loaded).as_str()), ([[204, 0, 51], BLUE], ""));
}

#[test]
fn paint_cuts_a_triangle_as_the_slicers_do() {
    // Read from the left, a code has its children in order, and then its parent.
    assert_eq!(seen(&painted("80C1"), [[9, 2], [2, 9]]), [GREEN, BLUE], "the side opposite the first corner");
    assert_eq!(seen(&painted("80C5"), [[1, 11], [4, 1]]), [GREEN, BLUE], "opposite the second");
    assert_eq!(seen(&painted("80C9"), [[2, 2], [11, 1]]), [GREEN, BLUE], "opposite the third");
    assert_eq!(seen(&painted("840C2"), [[1, 1], [9, 1], [1, 11]]), [GREEN, RED, BLUE], "two sides");
    let quarters = [[1, 1], [10, 1], [1, 10], [6, 6]];
    assert_eq!(seen(&painted("80C403"), quarters), [GREEN, BLUE, RED, RED], "three sides");
    assert_eq!(seen(&painted("80C10003"), [[4, 1], [1, 4], [6, 6]]), [GREEN, BLUE, RED], "a child's children");
}

#[test]
fn a_damaged_paint_code_leaves_its_triangle_unpainted() {
    let too_deep = "8".repeat(100_001) + &"1".repeat(100_000);
    for code in ["C", "81", "88", "8x", "é", &("0".to_owned() + &"F".repeat(5000) + "C"), &too_deep] {
        let loaded = painted(code);
        assert_mentions(&warnings(&loaded), &["paint", "damaged"]);
        assert_eq!((halves(&loaded), loaded.scene.objects[0].mesh.triangle_count()), ([RED; 2], 2));
    }
}

fn random_code(random: &mut fastrand::Rng, depth: u32) -> String {
    let sides = if depth == 0 { 0 } else { random.u8(..4) };
    let children: String = (0..=sides).filter(|_| sides > 0).map(|_| random_code(random, depth - 1)).collect();
    format!("{children}{:X}", sides + if sides == 3 { 0 } else { 4 * random.u8(..3) })
}

/// A closed, smooth body with random paint.
fn ball(seed: u64, depth: u32) -> String {
    let (mesh, mut random) = (Shape::Sphere.mesh(), fastrand::Rng::with_seed(seed));
    let (mut vertices, mut numbers) = (Vec::new(), HashMap::new());
    let mut welded = |at: [f64; 3]| {
        *numbers.entry(at.map(|part| (1e5 * part).round() as i64)).or_insert_with(|| {
            vertices.push(at);
            vertices.len() as u32 - 1
        })
    };
    let number: Vec<u32> = mesh.positions().map(&mut welded).collect();
    let codes = Vec::from_iter(mesh.triangles().map(|_| format!("paint_color='{}'", random_code(&mut random, depth))));
    let triangles = mesh
        .triangles()
        .zip(&codes)
        .map(|(triangle, code)| (triangle.vertices.map(|nth| number[nth as usize]), &**code));
    object(1, &vertices, &Vec::from_iter(triangles))
}

#[test]
fn painted_pieces_leave_no_crack_and_keep_the_normals_of_the_whole() {
    let [mut plain, mut cut] = [0, 3].map(|depth| project(&ball(1, depth), &[BAMBU]).scene);
    let mut sides = HashMap::<_, i32>::new();
    for [a, b, c] in cut.objects[0].mesh.triangles().map(|triangle| triangle.vertices) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *sides.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
        }
    }
    assert!(sides.values().all(|&balance| balance == 0), "each side is walked once each way");
    assert!(cut.objects[0].mesh.triangle_count() > 5 * plain.objects[0].mesh.triangle_count());

    for scene in [&mut plain, &mut cut] {
        (scene.size, scene.samples, scene.objects[0].shading) = ([256, 256], 1, Shading::Normals);
    }
    assert!(count_differences(&render(&plain), &render(&cut), 1) < 10);
}

#[test]
fn paint_grows_with_its_code_and_is_held_to_the_limits() {
    // 1,024 pieces along a side that 500 other triangles share.
    let code = format!(
        "paint_color='{}'",
        (0..10).fold("8".to_owned(), |half, level| {
            let turned =
                |corner: &str| if level == 0 { half.clone() } else { format!("{}{corner}", &half[..half.len() - 1]) };
            turned("1") + &turned("9") + "1"
        })
    );
    let triangles = Vec::from_iter((0..501).map(|nth| ([0, 1, 2], if nth == 0 { &*code } else { "" })));
    let bytes = zipped(&object(1, &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &triangles), &[]);
    let count = from_bytes("m.3mf", bytes.clone()).scene.objects[0].mesh.triangle_count();
    assert!((1524..=1524 + 2 * 1023).contains(&count), "{count}");

    let [mut few_triangles, mut few_bytes] = [Limits::default(); 2];
    (few_triangles.triangles, few_bytes.unpacked_bytes) = (1000, 100_000);
    for limits in [few_triangles, few_bytes] {
        let refused = Loader::new().with_limits(limits).load_bytes("m.3mf", bytes.clone());
        assert!(matches!(refused, Err(Error::TooLarge { .. })));
    }
}

const GROUPS: &str = r##"<colorgroup id="2"><color color="#FF0000"/><color color="#00FF00"/><color color="#0000FF80"/></colorgroup>
    <texture2d id="3" path="/3D/Textures/A%20b.png" filter="nearest" tilestyleu="mirror" tilestylev="clamp"/>
    <texture2dgroup id="4" texid="3"><tex2coord u="0" v="0"/><tex2coord u="1" v="0"/><tex2coord u="0" v="1"/></texture2dgroup>
    <basematerials id="5"><base displaycolor="#FFFF00"/></basematerials>
    <multiproperties id="6" pids="5 2"><multi pindices="0 2"/></multiproperties>
    <multiproperties id="7" pids="5 2" blendmethods="multiply"><multi pindices="0"/></multiproperties>
    <multiproperties id="8" pids="5 4"><multi pindices="0 2"/></multiproperties>
    <multiproperties id="10" pids="4 4"><multi pindices="0 2"/></multiproperties>"##;

/// Red above, and green and blue below.
fn texture() -> Vec<u8> {
    let (pixels, mut bytes) = ([RED, RED, GREEN, BLUE].map(|[red, green, blue]| [red, green, blue, 200]), Vec::new());
    Picture::from_pixels([2, 2], pixels).unwrap().write(softshade::PictureFormat::Png, &mut bytes).unwrap();
    bytes
}

fn colored(triangles: [&str; 2]) -> Loaded {
    project(&(GROUPS.to_owned() + &square(1, triangles)), &[("3D/Textures/a b.png", &texture())])
}

#[test]
fn corner_colours_are_interpolated_and_leave_their_neighbours_alone() {
    for (neighbour, color) in [("pid='2' p1='0'", RED), ("pid='4' p1='2'", RED), ("pid='5' p1='0'", [255, 255, 0])] {
        let loaded = colored(["pid='2' p1='0' p2='1' p3='2'", neighbour]);
        // The weights at (4.5, 1.5).
        let mixed = [10.0, 4.5, 1.5].map(|sixteenths| level(sixteenths / 16.0).round() as u8);
        assert_eq!(seen(&loaded, [[4, 1], [13, 13]]), [mixed, color], "{neighbour}");
        assert_eq!(warnings(&loaded), "");
    }
}

#[test]
fn a_texture_has_its_origin_at_the_bottom_left_and_survives_paint() {
    for paint in ["", "paint_color='00003'"] {
        let loaded = colored([&format!("pid='4' p1='0' p2='1' p3='2' {paint}"), "pid='2' p1='1'"]);
        assert_eq!(seen(&loaded, [[2, 2], [10, 2], [2, 10], [13, 13]]), [GREEN, BLUE, RED, GREEN]);
        let material = &loaded.scene.objects[0].materials[0];
        assert_eq!(material.texture.as_ref().unwrap().wrap, [Wrap::Mirror, Wrap::Clamp]);
        assert_eq!((material.transparency, warnings(&loaded).as_str()), (Transparency::Opaque, ""));
    }
}

#[test]
fn layers_of_colour_are_blended_and_what_is_not_drawn_is_named() {
    assert_eq!(halves(&colored(["pid='6' p1='0'", "pid='7' p1='0'"])), [[127, 127, 128], RED]);
    let over_base = colored(["pid='8' p1='0'", "pid='9' p1='0'"]);
    assert_eq!(halves(&over_base)[0], [255, 55, 0]);
    assert_mentions(&warnings(&over_base), &["without its texture or colour"]);
    assert_mentions(&warnings(&colored(["pid='10' p1='0'", ""])), &["other layers", "a b.png"]);

    let resources =
        GROUPS.to_owned() + r#"<translucentdisplayproperties id="9"/>"# + &square(1, ["pid='4' p1='0'", ""]);
    for files in [&[][..], &[("3D/Textures/a b.png", &texture()[..40])]] {
        assert_mentions(
            &warnings(&project(&resources, files)),
            &["skipped the texture", "a b.png", "displayproperties"],
        );
    }
    let mut limits = Limits::default();
    limits.texture_pixels = 3;
    let bytes = zipped(&resources, &[("3D/Textures/a b.png", &texture())]);
    assert!(matches!(Loader::new().with_limits(limits).load_bytes("m.3mf", bytes), Err(Error::TooLarge { .. })));
}

/// The colour of each of the wedge's facets, whose codes repeat these.
fn facet_colors(header: &[u8], codes: &[u16]) -> Vec<Color> {
    let mut bytes = binary_stl("");
    bytes[..header.len()].copy_from_slice(header);
    for (facet, code) in bytes[84..].chunks_mut(50).zip(codes.iter().cycle()) {
        facet[48..].copy_from_slice(&code.to_le_bytes());
    }
    let loaded = from_bytes("m.stl", bytes);
    assert_eq!(warnings(&loaded), "");
    let Object { mesh, materials, .. } = &loaded.scene.objects[0];
    let color = |triangle: Triangle| {
        let [a, b, c] = triangle.vertices.map(|nth| mesh.colors().map_or([1.0; 4], |colors| colors[nth as usize]));
        assert!(a == b && b == c);
        let diffuse: [f32; 3] = materials[0].diffuse.into();
        Color::from([0, 1, 2].map(|part| diffuse[part] * a[part]))
    };
    mesh.triangles().map(color).take(codes.len()).collect()
}

#[test]
fn an_stl_has_colours_by_either_convention() {
    let header = b"part COLOR=\x10\x80\xf0\xff";
    let [red, green, blue, black] = [RED, GREEN, BLUE, [0; 3]].map(|[red, green, blue]| Color::srgb(red, green, blue));
    let (own, studio) = (Color::srgb(0x10, 0x80, 0xf0), Material::studio().diffuse);
    assert_eq!(facet_colors(header, &[31, 31 << 5, 31 << 10, 0, 0x8000, 0xffff]), [red, green, blue, black, own, own]);
    assert_eq!([31, 0, 0x8000].map(|code| facet_colors(header, &[code])[0]), [red, own, own]);
    assert_eq!(facet_colors(b"COLOR=", &[31, 0x8000]), [red, studio]);
    assert_eq!(facet_colors(b"part", &[31, 0x801f]), [studio; 2]);
    assert_eq!(facet_colors(b"VisCAM", &[0x801f, 0xfc00, 0x8000, 0]), [blue, red, black, studio]);
    assert_eq!([0x83e0, 0xcccc, 0x8000].map(|code| facet_colors(b"part", &[code])[0]), [green, studio, studio]);
}

#[test]
fn a_damaged_project_gives_a_picture_or_an_error() {
    let (mut random, mut renderer, mut drawn) = (fastrand::Rng::with_seed(8), Renderer::new(), 0);
    let (picture, ranges) = (texture(), format!(r#"<volume firstid="0" lastid="1">{}</volume>"#, extruder(2)));
    for _ in 0..600 {
        let mut triangle = || {
            let [group, code] = [random.u8(2..9).to_string(), random_code(&mut random, 3)];
            format!("pid='{group}' p1='0' p2='1' p3='2' paint_color='{code}'")
        };
        let mut files = [
            (GROUPS.to_owned() + &square(1, [&triangle(), &triangle()])).into_bytes(),
            format!(r#"<config><object id="1">{}{ranges}</object></config>"#, extruder(3)).into_bytes(),
            b"; extruder_colour = #FF0000;;#0000FF".to_vec(),
            BAMBU.1.to_vec(),
        ];
        for _ in 0..random.u8(1..6) {
            let file = &mut files[random.usize(..8).saturating_sub(4)];
            let digits = Vec::from_iter((0..file.len()).filter(|&place| file[place].is_ascii_digit()));
            let Some(place) = random.choice(digits) else { continue };
            let words =
                ["0", "1", "2", "3", "7", "C", "F", "", "-1", "nan", "1e39", "65536", "18446744073709551615", "é"];
            file.splice(place..=place, random.choice(words).unwrap().bytes());
        }
        let others = [
            ("Metadata/Slic3r_PE_model.config", &files[1][..]),
            ("Metadata/Slic3r_PE.config", &files[2]),
            (BAMBU.0, &files[3]),
            ("3D/Textures/a b.png", &picture),
        ];
        match Loader::new().load_bytes("m.3mf", zipped(str::from_utf8(&files[0]).unwrap(), &others)) {
            Ok(Loaded { mut scene, .. }) => {
                (scene.size, scene.camera.frame) = ([24, 16], Framing::Subject);
                drawn += usize::from(renderer.render(&scene).is_ok());
            }
            Err(error) => assert_mentions(&error.to_string(), &["m.3mf"]),
        }
    }
    assert!(drawn > 200, "only {drawn} were drawn");
}
