//! Point clouds as text.

use softshade::*;

use crate::formats::*;
use crate::support::*;

const POINTS: [[f64; 3]; 3] = [[1.5, -2.0, 3.0], [4.0, 5.25, 6.0], [0.0, 8.0, 1000.0]];
pub const PLAIN: &str = "1.5 -2 3\n4 5.25 6\n0 8 1000\n";

/// With these values after each point's own.
fn with_columns(rows: [&str; 3]) -> String {
    PLAIN.lines().zip(rows).map(|(point, rest)| format!("{point} {rest}\n")).collect()
}

#[track_caller]
fn cloud(name: &str, text: &str) -> (Mesh, Loaded) {
    let loaded = from_bytes(name, text);
    let mesh = loaded.scene.objects[0].mesh.clone();
    assert_eq!((Vec::from_iter(mesh.positions()), mesh.points().count()), (POINTS.into(), 3), "{text}");
    (mesh, loaded)
}

#[test]
fn it_reads_as_people_save_it() {
    for text in [
        PLAIN,
        "\u{feff}  1.5\t-2\t3 \r\n\r\n+4\t5.25\t6.\r0\t8\t1E3",
        "1.5, -2, 3,\n4, 5.25, 6,\n,,,\n0, 8, 1000,",
        "sep=;\nX;Y;Z\n1,5;-2;3\n4;5,25;6\n0;8;1000\n;;",
        "1,5 -2,0 3,0\n4,0 5,25 6,0\n0,0 8,0 1000,0",
        "\"z\",\"x\",\"y\"\n\"3\",\"1,5\",\"-2\"\n\"6\",\"4\",\"5,25\"\n\"1000\",\"0\",\"8\"",
        "# made from x y z readings\n3\n1.5 -2 3 # first\n1\n4 5.25 6\n// last\n0 8 1.0D+03",
        ",x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n,x,y,z\n0,0,8,1000",
        "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3\n\"2\" 4 5.25 6\n\"3\" 0 8 1000",
        "Point,Northing (m),Easting (m),Elevation (m),Code\n7,-2,1.5,3,big oak\n9,5.25,4,6,\n12,8,0,1000,\"a, b\"",
        "id X (m) Y (m) Z (m)\n7 1.5 -2 3\n9 4 5.25 6\n3 0 8 1000",
        "P1 1.5 -2 3 kerb\nP2 4 5.25 6\nP3 0 8 1000 wall",
        "[[ 1.5 -2. 3. ]\n [ 4. 5.25 6. ]\n [ 0. 8. 1000. ]]",
        "1.5 -2 3\n4,5.25,6\n0;8;1000",
    ] {
        for name in ["m.xyz", "m.txt"] {
            let (mesh, loaded) = cloud(name, text);
            assert_eq!((warnings(&loaded).as_str(), loaded.scene.camera.up), ("", [0.0, 0.0, 1.0]), "{text}");
            assert!(mesh.colors().is_none() && mesh.vertex_normals().is_none(), "{text}");
        }
    }
}

#[test]
fn further_columns_are_told_by_their_names_or_their_values() {
    let (orange, up) = (Some([255, 102, 0]), Some([0.0, 0.6, 0.8]));
    let same = |rest| with_columns([rest; 3]);
    for (name, text, color, normal, spare) in [
        ("m.xyz", same("255 102 0"), orange, None, ""),
        ("m.xyz", same("1 0.4 0"), orange, None, ""),
        ("m.xyz", with_columns(["0 0.6 0.8", "-1 0 0", "0 0 0"]), None, up, ""),
        ("m.xyzrgb", same("0 0.6 0.8"), Some([0, 153, 204]), None, ""),
        ("m.xyz", same("255 102 0 0 0.6 0.8"), orange, up, ""),
        ("m.xyz", same("0 0.6 0.8 255 102 0"), orange, up, ""),
        ("m.xyz", same("255 102 0 255"), orange, None, "column 7"),
        ("m.xyz", same("-1200 255 102 0"), orange, None, "column 4"),
        ("m.pts", same("17 255 102 0"), orange, None, "column 4"),
        ("m.xyz", same("0.37"), None, None, "column 4"),
        ("m.asc", format!("//X Y Z Intensity B G R\n3\n{}", same("9 0 102 255")), orange, None, "Intensity"),
        ("m.xyz", format!("# x y z red green blue\n{}", same("65535 26214 0")), orange, None, ""),
    ] {
        let (mesh, loaded) = cloud(name, &text);
        let levels = mesh.colors().map(|colors| [0, 1, 2].map(|part| level(colors[0][part].into()).round() as u8));
        assert_eq!((levels, mesh.vertex_normals().map(|normals| normals[0])), (color, normal), "{text}");
        assert_eq!((loaded.properties.join(", ").as_str(), warnings(&loaded).as_str()), (spare, ""), "{text}");
    }
}

#[test]
fn a_guess_or_a_skipped_line_is_a_warning() {
    for (text, expected) in [
        (format!("North wall, second scan\n{PLAIN}"), "North wall"),
        ("1 1.5 -2 3\n2 4 5.25 6\n3 0 8 1000".into(), "column 1 as the points' numbers"),
        (with_columns(["1 2 3 4", "5 6 7 8", "9 9 9 9"]), "columns 4 to 6 as the colour"),
    ] {
        assert_mentions(&warnings(&cloud("m.xyz", &text).1), &[expected]);
    }
    assert_mentions(&warnings(&from_bytes("m.xyz", format!("{PLAIN}nan nan nan"))), &["not a finite number"]);
}

#[test]
fn surveyed_points_keep_their_millimetres() {
    let [min, max] = from_bytes("m.xyz", "512000.001 5403000.002 310\n512001.5 5403001.5 311").scene.bounds().unwrap();
    assert!((max[0] - min[0] - 1.499).abs() < 1e-6 && (max[1] - min[1] - 1.498).abs() < 1e-6);
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    for (text, expected) in [
        ("1 2 3\n4 5", &["m.xyz:2:", "needs 3", "has 2"][..]),
        ("1 2 3 9 9 9\n4 5 6", &["m.xyz:2:", "needs 6"]),
        ("1 2 3\n4 five 6", &["m.xyz:2:", "\"five\""]),
        ("1.5\t2\t3\n1,200\t2\t3", &["m.xyz:2:", "thousands"]),
        ("1 2\n3 4", &["three coordinates"]),
        ("2\nhydrogen\nH 0 0 0\nH 0 0 0.74", &["molecule"]),
    ] {
        assert_mentions(&refusal("m.xyz", text), expected);
    }
    let mut limits = Limits::default();
    limits.triangles = 2;
    assert!(matches!(Loader::new().with_limits(limits).load_bytes("m.xyz", PLAIN), Err(Error::TooLarge { .. })));
}

#[test]
fn a_value_may_be_missing_from_the_end_of_a_row() {
    let loaded = softshade::Loader::new().load_bytes("m.csv", "x,y,z,r,g,b\n1,2,3,9,9,9\n4,5,6,,,\n").unwrap();
    assert_eq!(Vec::from_iter(loaded.scene.objects[0].mesh.positions()), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
}
