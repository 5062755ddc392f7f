//! OBJ and MTL as exporters write them.

use softshade::*;

use crate::compare::{painted, png};
use crate::formats::warnings;
use crate::support::*;

pub const VERTICES: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1.5 0\nv 0 0 1\nv 2 0 1\nv 2 1 1\nv 0 1.5 1\n";
pub const FACES: &str = "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";
const RED: &str = "newmtl red\nKd 0.8 0.1 0.1\n";

fn red_wedge() -> String {
    format!("mtllib m.mtl\n{VERTICES}usemtl red\n{FACES}")
}

fn picture(obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> Picture {
    Folder::new().with("m.obj", obj).with("m.mtl", mtl).picture("m.obj")
}

fn material(statements: &str) -> Material {
    let loaded =
        Folder::new().with("m.obj", red_wedge()).with("m.mtl", format!("newmtl red\n{statements}\n")).load("m.obj");
    Material::clone(loaded.scene.objects[0].materials.last().unwrap())
}

#[test]
fn the_way_the_text_is_saved_changes_nothing() {
    let obj = red_wedge();
    let clean = picture(&obj, RED);
    assert!(middle(&clean)[0] > middle(&clean)[1] + 50, "the material is not red");
    let utf16: Vec<u8> = format!("\u{feff}{obj}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [(&str, Vec<u8>); 15] = [
        ("byte order mark", format!("\u{feff}{obj}").into()),
        ("UTF-16", utf16),
        ("Latin-1", [b"# W\xfcrfel\n", obj.as_bytes()].concat()),
        ("CRLF", obj.replace('\n', "\r\n").into()),
        ("CR", obj.replace('\n', "\r").into()),
        ("continued lines", obj.replace(" 7 ", " \\\n7 \\ \r\n").into()),
        ("comment ending in a backslash", format!("# from C:\\models\\\n{obj}").into()),
        ("trailing comments", obj.replace('\n', " # note\n").into()),
        ("tabs and indents", obj.replace(' ', "\t").replace('\n', "\n  ").into()),
        ("upper case", obj.to_uppercase().into()),
        ("negative indices", obj.replace("f 5 6 7 8", "f -4 -3 -2 -1").into()),
        ("zero for absent indices", obj.replace("f 5 6 7 8", "f 5/0/0 6/0/0 7/0/0 8/0/0").into()),
        ("stripped vt and vn lines", obj.replace("f 5 6 7 8", "f 5/1/1 6/2/1 7/3/1 8/4/1").into()),
        ("a weight after the position", obj.replace("v 2 1 1", "v 2 1 1 0.5").into()),
        ("groups, and no last newline", obj.replace("f 1", "g a\no b\nf 1").trim_end().into()),
    ];
    for (name, variant) in variants {
        assert!(picture(variant, RED) == clean, "{name}");
    }
}

#[test]
fn libraries_and_materials_are_found_however_they_are_named() {
    let clean = picture(red_wedge(), RED);
    for (written, actual) in [
        ("my model.mtl", "my model.mtl"),
        ("\"my model.mtl\"", "my model.mtl"),
        (".\\m.mtl", "m.mtl"),
        ("D:\\Art Work\\m.mtl", "m.mtl"),
        ("Looks\\M.MTL", "looks/m.mtl"),
        ("other.mtl m.mtl", "m.mtl"),
    ] {
        let folder = Folder::new()
            .with("m.obj", red_wedge().replace("m.mtl", written))
            .with(actual, RED)
            .with("other.mtl", "newmtl blue");
        assert!(folder.picture("m.obj") == clean, "{written}");
    }
    assert!(picture(format!("{VERTICES}usemtl red\n{FACES}mtllib m.mtl"), RED) == clean, "mtllib last");
    assert!(picture(red_wedge().replace("usemtl red\n", ""), RED) == clean, "no usemtl");
    let max = format!("newmtl Material #24\nKd 0 0 1\n{}", RED.replace("red", "Material #25"));
    assert!(picture(red_wedge().replace("red", "Material #25"), max) == clean, "a # in the name");
}

#[test]
fn mtl_colours_are_read_as_exporters_mean_them() {
    let full = material("KE 0.1 0 0\nka 0.1 0.2 0.1\nKd 0.5\nKs 1 0.5 0\nNs 25\nillum 2.0\nKa spectral a.rfl");
    assert_eq!((full.emission, full.ambient), ([0.1, 0.0, 0.0].into(), Some([0.1, 0.2, 0.1].into())));
    assert_eq!((full.diffuse, full.specular, full.shininess), (Color::grey(0.5), [1.0, 0.5, 0.0].into(), 25.0));
    assert_eq!(material("Ka 1 1 1\nKd 0.8 0.1 0.1").ambient, Some([0.8, 0.1, 0.1].into()));
    assert_eq!(material("Ks 1 1 1\nNs 0").specular, Color::BLACK);
    assert_eq!(material("Ks 1 1 1\nillum 1").specular, Color::BLACK);
}

#[test]
fn what_is_missing_or_skipped_is_a_warning_with_a_count() {
    let obj = format!("{}v nan 0 0\nv -1.#IND00 0 0\nf 1 2 9\nf 1 2 10\n", red_wedge());
    let folder = Folder::new().with("m.obj", obj);
    let warnings = folder.load("m.obj").warnings;
    assert_eq!(warnings.iter().map(|warning| warning.count).collect::<Vec<_>>(), [2, 1]);
    assert_mentions(&warnings[1].to_string(), &["m.obj", "cannot find", "m.mtl"]);
    assert!(folder.picture("m.obj") == picture(format!("{VERTICES}{FACES}"), ""));
}

#[test]
fn a_concave_polygon_is_filled_only_inside_and_keeps_its_winding() {
    let corners = "v 3 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nv 0 0 0\nv 3 0 0\n";
    let culled = |faces: &str| {
        let mut scene = Folder::new().with("m.obj", format!("{corners}{faces}")).load("m.obj").scene;
        (scene.size, scene.objects[0].cull) = ([64, 48], Cull::Back);
        render(&scene)
    };
    assert_eq!(count_differences(&culled("f 1 2 3 4 5 6"), &culled("f 5 6 1\nf 5 1 2\nf 5 2 3\nf 5 3 4"), 1), 0);
    assert!(culled("f 6 5 4 3 2 1").pixels().iter().all(|&pixel| pixel == [0x26, 0x26, 0x2e, 255]));
}

#[test]
fn survey_coordinates_keep_their_shape_and_their_place() {
    let moved = |line: &str| {
        let numbers: Vec<f64> = line[2..].split(' ').map(|word| word.parse().unwrap()).collect();
        format!("v {} {} {}\n", numbers[0] + 512_345.678, numbers[1] + 5_412_345.321, numbers[2])
    };
    let folder = Folder::new().with("m.obj", VERTICES.lines().map(moved).collect::<String>() + FACES);
    assert_eq!(count_differences(&folder.picture("m.obj"), &picture(format!("{VERTICES}{FACES}"), ""), 1), 0);
    assert!((folder.load("m.obj").scene.bounds().unwrap()[1][1] - 5_412_346.821).abs() < 1e-6);
}

#[test]
fn a_long_file_keeps_its_state_and_line_numbers_from_piece_to_piece() {
    let padding = "# padding padding padding padding\n".repeat(20_000);
    let obj = red_wedge().replace("f 5 6 7 8", &format!("{padding}f -4 -3 -2 -1"));
    assert!(picture(&obj, RED) == picture(red_wedge(), RED));
    assert_mentions(&Folder::new().with("m.obj", obj + "f 1 2 -9").refusal("m.obj"), &["m.obj:20017:", "-9"]);
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    for (obj, expected) in [
        (format!("{VERTICES}f 1 2 99"), &["m.obj:9:", "vertex 99", "has 8"][..]),
        (format!("{VERTICES}f 0 1 2"), &["m.obj:9:", "counts from 1"]),
        (format!("{VERTICES}vn 0 0 1\nf 1//1 2//2 3//1"), &["m.obj:10:", "normal 2"]),
        (format!("{VERTICES}f 1 2 x"), &["m.obj:9:", "\"x\""]),
        ("v 0 0 0\r\nv 1,5 0 0".into(), &["m.obj:2:", "decimal comma"]),
        ("v 1 2".into(), &["m.obj:1:", "three coordinates"]),
        ("<!DOCTYPE html>\n<html>".into(), &["m.obj", "DOCTYPE"]),
        (String::new(), &["m.obj", "nothing to draw"]),
    ] {
        assert_mentions(&Folder::new().with("m.obj", obj).refusal("m.obj"), expected);
    }
    let commas = Folder::new().with("m.obj", red_wedge()).with("m.mtl", "newmtl red\nKd 0,8 0,1 0,1");
    assert_mentions(&commas.refusal("m.obj"), &["m.mtl:2:", "decimal comma"]);
}

#[test]
fn a_saved_point_cloud_keeps_its_normals_and_colours() {
    let folder = Folder::new().with("m.obj", "v 0 0 0 1 0.4 0\nv 1 1 0 0 1 0\nvn 0 1 1\nvn 1 -1 1\n");
    folder.load("m.obj").save_obj(folder.path("out.obj")).unwrap();
    assert!(folder.picture("out.obj") == folder.picture("m.obj"));
}

#[test]
fn a_large_point_cloud_keeps_every_point() {
    const POINTS: usize = 90_000;
    let vertices: String = (0..POINTS).map(|nth| format!("v {} {} 0\n", nth % 300, nth / 300)).collect();
    let header = format!("ply\nformat ascii 1.0\nelement vertex {POINTS}\n");
    let ply =
        header + "property float x\nproperty float y\nproperty float z\nend_header\n" + &vertices.replace("v ", "");
    let folder = Folder::new().with("m.obj", vertices).with("m.ply", ply);
    assert!(folder.picture("m.obj") == folder.picture("m.ply"));
}

#[test]
fn a_file_large_enough_to_be_parsed_in_parts_keeps_every_face_and_what_it_names() {
    const FACES: i64 = 70_000;
    // Each face has three vertices and a normal of its own. Only the later half name that normal.
    let data = |face: i64| {
        format!("v {face} 0 0\nv {face} 1 0\nv {face} 0 1\nvn 0 {} 0\n", if face % 3 == 0 { 1 } else { -1 })
    };
    let line = |face: i64, counted_from: Option<i64>| {
        let index = |place: i64, per_face: i64| counted_from.map_or(place + 1, |faces| place - per_face * faces);
        let normal = if face < FACES / 2 { String::new() } else { format!("//{}", index(face, 1)) };
        format!(
            "f {}{normal} {}{normal} {}{normal}\n",
            index(3 * face, 3),
            index(3 * face + 1, 3),
            index(3 * face + 2, 3)
        )
    };
    let all_data: String = (0..FACES).map(data).collect();
    for text in [
        (0..FACES).map(|face| line(face, None)).collect::<String>() + &all_data,
        all_data.clone() + &(0..FACES).map(|face| line(face, Some(FACES))).collect::<String>(),
        (0..FACES).map(|face| data(face) + &line(face, (face % 2 == 0).then_some(face + 1))).collect(),
    ] {
        // Like a closed surface, it ends on the vertices that it began with.
        let scene = Loader::new().load_bytes("m.obj", text + "f 1 2 3\nl 1 -1").unwrap().scene;
        let corners = corners(&scene.objects[0].mesh, NormalOptions::default());
        assert_eq!(corners.len() as i64, 3 * (FACES + 1));
        for (face, corners) in (0..FACES).chain([0]).zip(corners.chunks(3)) {
            let normal =
                if face < FACES / 2 { [1.0, 0.0, 0.0] } else { [0.0, if face % 3 == 0 { 1.0 } else { -1.0 }, 0.0] };
            assert_eq!(corners[1], ([face as f32, 1.0, 0.0].into(), normal.into()));
        }
    }
}

#[test]
fn materials_are_opaque_if_every_one_says_d_0() {
    assert_eq!((material("d 0").opacity, material("d 0\nnewmtl other").opacity), (1.0, 0.0));
    let folder = Folder::new().with("m.obj", red_wedge()).with("m.mtl", "newmtl red\nd 0.0");
    assert_mentions(&warnings(&folder.load("m.obj")), &["`d 0`"]);
}

#[test]
fn metallic_and_roughness_maps_act_as_their_values_do() {
    let grey = |side, level| png(&painted([side, side], |_, _| [level, level, level, 255]));
    let with = |statements: &str| {
        let obj = red_wedge().replace(FACES, "vt 0 0\nf 5/1 6/1 7/1 8/1\nf 2/1 3/1 7/1 6/1");
        let folder = Folder::new().with("m.obj", obj).with("m.mtl", format!("{RED}{statements}"));
        folder.with("r.png", grey(2, 102)).with("m.png", grey(3, 204)).picture("m.obj")
    };
    for (maps, values) in [
        ("map_Pr r.png\nmap_Pm m.png", "Pr 0.4\nPm 0.8"),
        ("map_Pr r.png\nPm 0.8", "Pr 0.4\nPm 0.8"),
        ("map_Pm m.png\nPm 0", "Pm 0.8"),
        ("map_Pr m.png\nmap_Pm m.png\nPr 0.5", "Pr 0.4\nPm 0.8"),
    ] {
        assert_eq!(count_differences(&with(maps), &with(values), 1), 0, "{maps}");
    }
}

#[test]
fn ignored_statements_are_named_unless_they_change_nothing() {
    let said = |statements: &str| {
        warnings(&Folder::new().with("m.obj", red_wedge()).with("m.mtl", format!("{RED}{statements}")).load("m.obj"))
    };
    assert_mentions(&said("Tf 1 0.5 0\nrefl a.png\ndisp a.png\naniso 1"), &["Tf", "refl", "disp", "aniso"]);
    assert_eq!(said("Tf 1 1 1\nNi 1.45\nPc 0\nPcr 0.03\naniso 0.0\nnewmtl unused\ndisp a.png"), "");
}

#[test]
fn a_warning_names_all_that_fit_and_counts_the_rest() {
    let said = |count: usize| {
        let faces: String = (0..count).map(|nth| format!("usemtl idle{nth}\nusemtl m{nth}\nf 1 2 3\n")).collect();
        let loaded = Folder::new().with("m.obj", format!("{VERTICES}{faces}")).load("m.obj");
        assert_eq!(loaded.scene.objects[0].materials.len(), 1 + count);
        loaded.warnings[0].message.clone()
    };
    assert_eq!(said(3), r#"no library defines the material "m0", "m1", "m2""#);
    let long = said(5000);
    assert!(long.len() < 2100 && long.ends_with(&format!(" and {} more", 5000 - long.matches('"').count() / 2)));
}

#[test]
fn collision_hulls_and_coarser_levels_are_left_out() {
    let parts = "o Rock_LOD0\nf 1 2 3\no Rock_LOD1\ng moss\nf 1 2 4\no UCX_Rock\nf 5 6 7\no Sign\nf 2 3 4\nl 1 5";
    let loaded = Folder::new().with("m.obj", format!("{VERTICES}{parts}")).load("m.obj");
    assert_eq!(Vec::from_iter(loaded.scene.objects[0].mesh.faces()), [&[0, 1, 2][..], &[1, 2, 3], &[0, 4]]);
    assert_eq!(loaded.unused, [r#"coarser level of detail "Rock_LOD1""#, r#"collision hull "UCX_Rock""#]);
}

#[test]
fn glass_that_is_doubled_back_to_back_is_blended_once() {
    let pane = |faces: &str| {
        let folder = Folder::new().with("m.mtl", "newmtl glass\nKd 0 0 1\nd 0.5");
        folder.with("m.obj", format!("mtllib m.mtl\nusemtl glass\n{VERTICES}{faces}")).picture("m.obj")
    };
    assert_eq!(count_differences(&pane("f 1 2 3\nf 3 2 1"), &pane("f 1 2 3"), 1), 0);
}

#[test]
fn a_number_deep_in_a_file_is_checked_like_the_first() {
    let with = |line: &str| format!("{}{line}\nv 5 5 5\nf 1 2 3\np 41 42\n", VERTICES.repeat(5));
    for (line, word) in [("v 1 2,5 3", "2,5"), ("v 1 2\u{a0}000 3", "000"), ("vn 0 x 1", "x"), ("vt 0.5 -", "-")] {
        assert_mentions(&Folder::new().with("m.obj", with(line)).refusal("m.obj"), &["m.obj:41:", word, "number"]);
    }
    assert_mentions(&Folder::new().with("m.obj", with("v 1  2")).refusal("m.obj"), &["m.obj:41:", "this has 2"]);
    let loaded = Folder::new().with("m.obj", with("v 1 -1.#IND 3")).load("m.obj");
    assert_mentions(&warnings(&loaded), &["not a finite number"]);
    assert_eq!(loaded.scene.objects[0].mesh.positions().nth(41), Some([5.0; 3]));
}
