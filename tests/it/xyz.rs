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
        "１．５，－２，３\n4,5.25,6\n０，８，１０００",
        "１.５\u{3000}-２\u{3000}３\n4 5.25 6\n0 8 1000",
    ] {
        for name in ["m.xyz", "m.txt"] {
            let (mesh, loaded) = cloud(name, text);
            assert_eq!((warnings(&loaded).as_str(), loaded.scene.up), ("", [0.0, 0.0, 1.0]), "{text}");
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
        ("m.xyz", same("65535 26214 0"), orange, None, ""),
        ("m.xyz", with_columns(["900 65535 26214 0", "7 0 257 514", "8 0 0 0"]), orange, None, "column 4"),
        ("m.xyz", same("3000 1 2"), None, None, "column 4, column 5, column 6"),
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
        (format!("Scanned 30 12 2026\n{}", with_columns(["1"; 3])), "Scanned 30"),
        (format!("2026 12 30\nx y z\n{PLAIN}"), "2026 12 30"),
        (format!("{PLAIN}End of report"), "End of report"),
        ("name,x,y,z\na,1.5,-2,3\nb,4,5.25,6\nc,0,8,1000\nTotal,5.5,11.25,1009".into(), "Total"),
        (format!("lon lat alt\n{PLAIN}"), "project them"),
        (format!("ax ay az bx by bz\n{}", with_columns(["7 7 7"; 3])), "ax, ay and az as the position"),
        (with_columns(["1 2 3 4", "5 6 7 8", "9 9 9 9"]), "columns 4 to 6 as the colour"),
    ] {
        assert_mentions(&warnings(&cloud("m.xyz", &text).1), &[expected]);
    }
    assert_mentions(&warnings(&from_bytes("m.csv", "1,234;5;6\n7;8;9")), &["\"1,234\"", "thousands"]);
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
        ("x,y,z\n1.5,2,3\n1,200.5,2,3", &["m.xyz:3:", "4 values for 3 columns"]),
        ("x,y,z\n1,5,2,5,3,5", &["m.xyz:2:", "quotes"]),
        ("1 2 3\nsecond scan\n4 5 6", &["m.xyz:2:"]),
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

#[test]
fn it_reads_as_pandas_surveyors_and_spreadsheets_save_it() {
    for text in [
        "0,1,2\n1.5,-2,3\n4,5.25,6\n0,1,2\n0,8,1000",
        ",0,1,2\n4,1.5,-2,3\n2,4,5.25,6\n9,0,8,1000",
        "\tx\ty\tz\n0\t1.5\t-2\t3\n1\t4\t5.25\t6\n2\t0\t8\t1000",
        "x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n2,0,8,1000",
        "index,0,1,2\n4,1.5,-2,3\n2,4,5.25,6\n9,0,8,1000",
        "label,x,y,z\n#1,1.5,-2,3\n# a note\n#2,4,5.25,6\nP3,0,8,1000",
        "V1,V2,V3\n1.5,-2,3\n4,5.25,6\n0,8,1000",
        "Height,X,Y,Z\n100,1.5,-2,3\n200,4,5.25,6\n300,0,8,1000",
        "id,vx,vy,vz,pos_x_mm,pos_y_mm,pos_z_mm\n7,0,0,0,1.5,-2,3\n9,0,0,0,4,5.25,6\n12,0,0,0,0,8,1000",
        "x (m);y (m);z (km)\nm;m;km\n1.5;-2;0.003\n4;5.25;0.006\n0;8;1",
        "Pt,N,E,RL\n1,-2,1.5,3\n2,5.25,4,6\n3,8,0,1000",
        "x,a,y,b,z\n1.5,p,-2,q,3\n4,p,5.25,q,6\n0,p,8,q,1000",
        "label,x,y,z\nPt #1,1.5,-2,3\nPt #2,4,5.25,6\nPt #3,0,8,1000",
        "1 1.5 -2 3\n2 4 5.25 6\n3 0 8 1000",
        "100,1.5,-2,3,TREE\n101,4,5.25,6,TREE\n105,0,8,1000,EP",
        "CP1,1.5,-2,3\n101,4,5.25,6\n102,0,8,1000",
        "x,y,z\n1.5,(2),3\n4,5.25,6\n0,8,\"1,000\"",
        "1,5;2-;3\n4;5,25;6\n0;8;1.000",
        "1,5;−2;3\n4;5,25;6\n0;8;1 000,0",
        "(1.5, -2, 3)\n(4, 5.25, 6)\n(0, 8, 1000)",
    ] {
        let (mesh, loaded) = cloud("m.csv", text);
        assert!(warnings(&loaded).is_empty() && mesh.colors().is_none(), "{text}\n{}", warnings(&loaded));
    }
    let whole = from_bytes("m.csv", "x;y;z\n1,200;3,400;12\n950;2,100;15");
    assert_eq!(whole.scene.bounds(), Some([[950.0, 2100.0, 12.0], [1200.0, 3400.0, 15.0]]));
    let grid = from_bytes("m.xyz", "0 1 2\n1 1 2.5\n2 1 2");
    assert_eq!((grid.scene.objects[0].mesh.points().count(), grid.warnings.len()), (3, 0));
}

#[test]
fn colmaps_points_have_an_id_before_them_and_a_track_after() {
    let rows =
        "7 1.5 -2 3 255 102 0 0.5 1 0 2 3\n131 4 5.25 6 1 2 3 0.7 1 1 2 4 3 9\n68 0 8 1000.0 9 9 9 1.2 1 2 2 5\n";
    let header = "#   POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n# Number of points: 3\n";
    for text in [format!("{header}{rows}"), rows.into()] {
        let (mesh, _) = cloud("points3D.txt", &text);
        assert_eq!(mesh.colors().unwrap()[0].map(|part| level(part.into()).round()), [255.0, 102.0, 0.0, 255.0]);
    }
}

#[test]
fn a_row_without_a_coordinate_is_left_out() {
    for gap in ["4,5,", "4,,6", "NA,5,6", "#N/A,5,6", "4\t5\t"] {
        let text = format!("x,y,z\n1,2,3\n{gap}\n7,8,1\n");
        let loaded = from_bytes("m.csv", if gap.contains('\t') { text.replace(',', "\t") } else { text });
        assert_eq!(loaded.scene.objects[0].mesh.points().count(), 2, "{gap}");
        assert_mentions(&warnings(&loaded), &["missing"]);
    }
}

#[test]
fn a_ptx_places_each_scan_and_leaves_out_what_had_no_return() {
    let header = |rows, matrix| format!("1\n{rows}\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n{matrix}\n");
    let first = header(2, "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1") + "0 0 0 0.5 0 0 0\n1.5 -2 3 0.2 255 102 0\n";
    let second =
        header(3, "0 1 0 0\n-1 0 0 0\n0 0 1 0\n4 0 6 1") + "5.25 0 0 0.1 9 9 9\n0 0 0 0.5 0 0 0\n8 4 994 1 9 9 9";
    for name in ["m.ptx", "m"] {
        let (mesh, loaded) = cloud(name, &(first.clone() + &second));
        assert_eq!((level(mesh.colors().unwrap()[0][1].into()).round(), warnings(&loaded).as_str()), (102.0, ""));
    }
    assert_mentions(&refusal("m.ptx", first.replace("0 0 1 0\n", "")), &["m.ptx:10:", "header"]);
    assert_mentions(&refusal("m.ptx", first.replacen("\n2\n", "\n5\n", 1)), &["states 5 points", "holds 2"]);
}

#[test]
fn far_positions_keep_their_millimetres_beside_a_stray() {
    let survey =
        || (0..300).map(|nth| [512_000.0 + 0.001 * f64::from(nth), 5_403_000.0 + 0.003 * f64::from(nth), 310.0]);
    for (stray, count) in [([0.0; 3], 1), ([0.0; 3], 600), ([-9999.0; 3], 5), ([9e9, 0.0, 0.0], 1)] {
        let all = Vec::from_iter(survey().chain(std::iter::repeat_n(stray, count)));
        let rows = |start: &str| String::from_iter(all.iter().map(|[x, y, z]| format!("{start}{x} {y} {z}\n")));
        let axes = ["x", "y", "z"].map(|axis| format!("property double {axis}\n")).concat();
        let ply = format!("ply\nelement vertex {}\n{axes}end_header\n{}", all.len(), rows(""));
        let files = [rows(""), rows("v "), ply, format!("OFF\n{} 0 0\n{}", all.len(), rows(""))];
        let mut meshes = Vec::from(files.map(|text| from_bytes("m", text).scene.objects.remove(0).mesh));
        assert!(meshes.iter().all(|mesh| mesh.points().count() == if stray == [0.0; 3] { 300 } else { all.len() }));
        meshes.push(Mesh::builder_f64(&all).faces([[0, 1, 300]]).build().unwrap());
        for mesh in meshes {
            assert!(
                mesh.positions().zip(survey()).all(|(read, written)| (read[1] - written[1]).abs() < 1e-5),
                "{stray:?}"
            );
        }
    }
}
