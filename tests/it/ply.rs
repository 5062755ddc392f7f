//! PLY beyond plain meshes.

use softshade::*;

use crate::compare::{painted, png};
use crate::formats::{assert_is_the_wedge, color_of, from_bytes, refusal, warnings};
use crate::samples::*;
use crate::support::*;

fn element(name: &str, count: usize, kind: &str, properties: &str) -> String {
    let properties: String = properties.split(' ').map(|name| format!("property {kind} {name}\n")).collect();
    format!("element {name} {count}\n{properties}")
}

fn ply(elements: &[String], body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{}end_header\n{body}", elements.concat())
}

#[test]
fn a_row_ends_with_its_line() {
    let text = ascii_ply();
    let (header, body) = text.split_at(text.find("0 0 0").unwrap());
    for (case, body, warns) in [
        ("surplus values", body.replace('\n', " 9 1 1\n"), true),
        ("surplus values and bare returns", body.replace('\n', " 9\r"), true),
        ("one line", body.replace('\n', " "), false),
        ("a line for each value", body.replace(' ', "\r\n"), false),
    ] {
        let loaded = from_bytes("m.ply", header.to_owned() + &body);
        assert_eq!(warnings(&loaded).contains("values past"), warns, "{case}");
        assert_is_the_wedge(loaded.scene, case);
    }
    assert_mentions(&refusal("m.ply", text.replace("2 0 0\n", "2 0\n")), &["m.ply:11:", "fewer values"]);
}

#[test]
fn edges_take_their_own_colours_and_leave_the_faces_theirs() {
    let vertices = element("vertex", 3, "float", "x y z");
    let faces = element("face", 1, "list uchar int", "vertex_indices");
    let edges = element("edge", 2, "uchar", "vertex1 vertex2 red green blue");
    let (corners, lines) = ("-9 0 0\n9 0 0\n0 9 0\n", "1 2 0 0 255\n0 1 255 102 0\n");
    let alone = ply(&[vertices.clone(), edges.clone()], &format!("{corners}{lines}"));
    assert_eq!(color_of(from_bytes("m.ply", alone)), [255, 102, 0, 255]);
    let face = "-9 -9 0\n9 -9 0\n0 9 0\n3 0 1 2\n";
    let both = ply(&[vertices.clone(), faces.clone(), edges], &format!("{face}{lines}"));
    assert_eq!(color_of(from_bytes("m.ply", both)), color_of(from_bytes("m.ply", ply(&[vertices, faces], face))));
}

#[test]
fn spare_properties_are_listed_without_a_warning() {
    let elements = [element("vertex", 1, "float", "x y z confidence nx"), element("camera", 1, "float", "focal")];
    let loaded = from_bytes("m.ply", ply(&elements, "0 0 0 1 1\n35\n"));
    assert_eq!(loaded.properties, ["confidence", "nx", "camera.focal"]);
    assert_eq!(loaded.warnings, []);
}

#[test]
fn meshlabs_this_is_the_models_name_and_unused_textures_are_not_carried() {
    let textures = "comment TextureFile <this>_0.png\ncomment TextureFile <this>_1.png\n".into();
    let elements =
        [textures, element("vertex", 3, "float", "x y z s t"), element("face", 1, "list uchar int", "vertex_indices")];
    let folder = Folder::new()
        .with("scan.ply", ply(&elements, "-9 -9 0 0 0\n9 -9 0 0 0\n0 9 0 0 0\n3 0 1 2"))
        .with("scan_0.png", png(&painted([1, 1], |_, _| [255, 0, 0, 255])));
    let loaded: Loaded = folder.load("scan.ply");
    assert_eq!((loaded.scene.objects[0].materials.len(), color_of(loaded)), (1, [255, 0, 0, 255]));
}

#[test]
fn binary_faces_may_change_their_size_anywhere() {
    let sizes = Vec::from_iter(
        (0..900).map(|nth: u32| if nth % 400 == 399 || (20..40).contains(&nth) { 4 + nth % 2 } else { 3 }),
    );
    let file = |last_index: u32| {
        let faces = "element face 900\nproperty list uchar uint vertex_indices\nproperty short kind\n";
        let header =
            format!("ply\nformat binary_big_endian 1.0\n{}{faces}end_header\n", element("vertex", 5, "char", "x y z"));
        let mut bytes = [header.as_bytes(), &[0, 0, 0, 4, 0, 0, 5, 3, 0, 2, 5, 0, 0, 3, 0]].concat();
        for (nth, &size) in sizes.iter().enumerate() {
            bytes.push(size as u8);
            bytes.extend(
                (0..size).flat_map(|corner| if (nth, corner) == (700, 2) { last_index } else { corner }.to_be_bytes()),
            );
            bytes.extend([0, 1]);
        }
        bytes
    };
    let mesh = from_bytes("m.ply", file(2)).scene.objects.remove(0).mesh;
    assert_eq!(mesh.triangle_count() as u32, sizes.iter().map(|size| size - 2).sum::<u32>());
    assert_mentions(&refusal("m.ply", file(5)), &["at face 701 of 900"]);
    assert_mentions(&refusal("m.ply", &file(2)[..file(2).len() - 20]), &["cut short", "at face 899 of 900"]);
}
