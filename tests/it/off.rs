//! OFF.

use crate::formats::*;
use crate::samples::*;
use crate::support::*;

pub fn wedge() -> String {
    "OFF\n8 6 0\n".to_owned() + ascii_ply().split_once("end_header\n").unwrap().1
}

#[test]
fn it_reads_as_programs_write_it() {
    let text = wedge();
    for (case, text) in [
        ("plain", text.clone()),
        ("ModelNet's first line", text.replace("OFF\n", "OFF")),
        ("counts after the keyword", text.replace("OFF\n", "OFF ")),
        ("no keyword, and no count of edges", text.replace("OFF\n8 6 0", "8 6")),
        ("comments, blank lines and CRLF", format!("# a wedge\n{}", text.replace('\n', " # note\r\n\r\n"))),
        ("a byte order mark and tabs", format!("\u{feff}{}", text.replace(' ', "\t"))),
    ] {
        let loaded = from_bytes("m.OFF", text);
        assert_eq!((warnings(&loaded).as_str(), loaded.scene.up), ("", [0.0, 0.0, 1.0]), "{case}");
        assert_is_the_wedge(loaded.scene, case);
    }
    assert_eq!(
        from_bytes("m", "OFF4 0 0\n".to_owned() + &"1 2 3\n".repeat(4)).scene.objects[0].mesh.points().count(),
        4
    );
}

#[test]
fn vertices_and_faces_have_colours_on_any_scale() {
    let file = |keyword: &str, vertex: &str, face: &str| {
        from_bytes(
            "m.off",
            format!("{keyword}\n3 1 0\n-9 -9 0 {vertex}\n9 -9 0 {vertex}\n0 9 0 {vertex}\n3 0 1 2 {face}"),
        )
    };
    for (keyword, vertex, face) in [
        ("COFF", "255 102 0 255", ""),
        ("COFF", "1 0.4 0", ""),
        ("STCNOFF", "0 0 1 1 0.4 0 1 0.5 0.5", ""),
        ("NCOFF", "255 102 0 255 0 0 1", ""),
        ("NCOFF", "1 0.4 0 0 0 1", ""),
        ("NCOFF", "0 0 1 255 102 0", ""),
        ("OFF", "", "255 102 0"),
        ("OFF", "", "1.0 0.4 0.0 1.0"),
    ] {
        assert_eq!(color_of(file(keyword, vertex, face)), [255, 102, 0, 255], "{keyword} {vertex} {face}");
    }
    let mesh = file("STNOFF", "0 1 0 0.25 0.75", "").scene.objects.remove(0).mesh;
    assert_eq!((mesh.vertex_normals().unwrap()[0], mesh.uvs().unwrap()[0]), ([0.0, 1.0, 0.0], [0.25, 0.75]));
    assert_mentions(&warnings(&file("OFF", "7", "2")), &["does not announce", "colour map"]);
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    for (from, to, expected) in [
        ("8 6 0", "8 7 0", &["cut short", "7 faces", "lines for 14"][..]),
        ("8 6 0", "99999999999999 6 0", &["cut short"]),
        ("8 6 0", "eight", &["m.off:2:", "counts"]),
        ("4 3 2 1 0", "4 3 2 1 8", &["m.off:11:", "vertex 8"]),
        ("4 3 2 1 0", "5 3 2 1 0", &["m.off:11:", "5 vertices", "lists 4"]),
        ("0 1.5 0", "0 1,5 0", &["m.off:6:", "decimal comma"]),
        ("OFF", "OFF BINARY", &["binary OFF"]),
        ("OFF", "4OFF", &["three-dimensional"]),
    ] {
        assert_mentions(&refusal("m.off", wedge().replace(from, to)), expected);
    }
}

#[test]
fn lines_may_be_wrapped_or_joined() {
    let text = wedge();
    for text in [text.replace(' ', "\n"), text.replace('\n', " "), text.replace("4 3 2 1 0", "4 3\n2 1\n0")] {
        let loaded = from_bytes("m.off", text.clone());
        assert_eq!(warnings(&loaded), "", "{text}");
        assert_is_the_wedge(loaded.scene, &text);
    }
    let vertices = ["-9 -9 0", "9 -9 0", "0 9 0"];
    let colored = format!("COFF 3 1 0\n{}3 0 1 2", vertices.map(|at| format!("{at}\n255 102 0 255\n")).concat());
    for text in [colored, format!("OFF 3 1 0\n{}\n3 0\n1 2 255 102 0", vertices.join("\n"))] {
        assert_eq!(color_of(from_bytes("m.off", text)), [255, 102, 0, 255]);
    }
}

#[test]
fn the_faces_colours_show_where_the_vertices_all_have_the_same() {
    let body = "-9 -9 0 9 9 9\n9 -9 0 9 9 9\n0 9 0 9 9 9\n3 0 1 2 255 102 0\n3 0 0 0 0 0 255";
    let [xyz, rgb] =
        [["x", "y", "z"], ["red", "green", "blue"]].map(|all| all.map(|it| format!("property int {it}\n")).concat());
    let ply =
        format!("ply\nelement vertex 3\n{xyz}{rgb}element face 2\nproperty list int int vertex_index\n{rgb}end_header");
    for header in ["COFF 3 2 0", &ply] {
        assert_eq!(color_of(from_bytes("m", format!("{header}\n{body}"))), [255, 102, 0, 255]);
    }
}
