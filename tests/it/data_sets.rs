//! Data sets made by the command, read back as their users would.

use std::io::{Cursor, Read};

use glam::{DMat4, DVec3, dvec3};
use serde_json::{Value, json};
use softshade::Picture;

use crate::cli::wedge;
use crate::support::*;

fn matrix(rows: &Value) -> DMat4 {
    DMat4::from_cols_array_2d(&serde_json::from_value(rows.clone()).unwrap()).transpose()
}

fn json_file(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.bytes(name)).unwrap()
}

#[test]
fn depth_and_transforms_json_lead_back_to_the_models_surface() {
    let folder =
        Folder::new().with("box.toml", "[[object]]\nshape = 'cube'\nscale = [2, 4, 4]\ntranslate = [10, 20, 30]");
    for lens in ["--fov 50", "--orthographic"] {
        let report = folder.json(&format!(
            "render box.toml --up z --fit --sphere 6 --size 48x40 {lens} -o set/images/{{view}}.png --json \
             --output-depth set/depth/{{view}}.png --depth-scale 10000 --write-cameras set/transforms.json --camera-format nerf"
        ));
        let (to_model, file) = (matrix(&report["fit"]).inverse(), json_file(&folder, "set/transforms.json"));
        let [fx, fy, cx, cy, unit] =
            ["fl_x", "fl_y", "cx", "cy", "depth_unit_scale_factor"].map(|key| file[key].as_f64().unwrap());
        let mut points = 0;
        for frame in file["frames"].as_array().unwrap() {
            let path = |key: &str| folder.path("set").join(frame[key].as_str().unwrap());
            assert_eq!(Picture::open(path("file_path")).unwrap().size(), [48, 40]);
            let image::DynamicImage::ImageLuma16(levels) = image::open(path("depth_file_path")).unwrap() else {
                panic!("it is not 16-bit grey");
            };
            for (x, y, level) in levels.enumerate_pixels().filter(|(.., level)| level[0] > 0) {
                let depth = f64::from(level[0]) * unit;
                let spread = if file["camera_model"] == "ORTHOPHOTO" { 1.0 } else { depth };
                let (right, top) = ((f64::from(x) + 0.5 - cx) / fx, (cy - f64::from(y) - 0.5) / fy);
                let seen = dvec3(right * spread, top * spread, -depth);
                let point: DVec3 = (to_model * matrix(&frame["transform_matrix"])).transform_point3(seen);
                // Half a level is 6 / 20000 of the model's units, and snapping 1/256 of a pixel.
                let outside = ((point - dvec3(10.0, 20.0, 30.0)).abs() - dvec3(2.0, 4.0, 4.0)).max_element();
                assert!(outside.abs() < 0.002, "{lens}: {point} is {outside} off");
                points += 1;
            }
        }
        assert!(points > 6 * 300, "{points}");
    }
    let png = png::Decoder::new(Cursor::new(folder.bytes("set/depth/000.png"))).read_info().unwrap();
    let stated = &png.info().uncompressed_latin1_text[0];
    assert_eq!([&stated.keyword, &stated.text], ["depth scale", "10000"]);
}

#[test]
fn fitted_models_of_every_format_stand_upright_before_the_same_cameras() {
    // One arrowhead that points up, in two sizes, places and conventions.
    let stl = "solid\nfacet normal 0 0 0\nouter loop\nvertex 90 7 0\nvertex 130 7 0\nvertex 100 7 50\nendloop\nendfacet\nendsolid";
    let corners = [[-1.0_f32, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 5.0, 0.0]];
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "b.bin", "byteLength": 36 }],
    });
    let front = json!([{
        "name": "front", "size": [33, 33], "orthographic_height": 2,
        "world_to_camera": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 3]],
    }]);
    let folder = Folder::new()
        .with("in/a.stl", stl)
        .with("in/b.gltf", gltf.to_string())
        .with("in/b.bin", bytemuck::cast_slice(&corners))
        .with("c.obj", "v -1 0 0\nv 3 0 0\nv 0 0 5\nf 1 2 3")
        .with("front.json", front.to_string());
    let outputs = "--fit --cameras front.json -o out/ --output-mask out/{name}.png";
    folder.succeed(&format!("render in {outputs}"));
    folder.succeed(&format!("render c.obj --up z {outputs}"));
    let [a, b, c] =
        ["a.stl", "b.gltf", "c.obj"].map(|name| Picture::open(folder.path(&format!("out/{name}.png"))).unwrap());
    assert!(a == b && b == c);
    let width = |y| (0..33).filter(|&x| a.pixel(x, y)[0] > 0).count();
    assert!(width(6) < 4 && width(28) > 18, "{} above, {} below", width(6), width(28));
    assert!(folder.json("render c.obj --size 8 --json")["fit"].is_null());
}

#[test]
fn outputs_that_name_one_npz_share_it() {
    let folder = wedge();
    let data = |extension: [&str; 3]| {
        let options = ["depth", "camera-normals", "mask"].into_iter().zip(extension);
        String::from_iter(options.map(|(output, extension)| format!(" --output-{output} out/{{view}}.{extension}")))
    };
    for extensions in [["npz", "npz", "mask.npz"], ["depth.npy", "camera_normals.npy", "mask.npy"]] {
        folder.succeed(&format!("render wedge.obj --size 64 --sphere 2 -o out/{}", data(extensions)));
    }
    for (file, arrays) in [("001.npz", &["depth.npy", "camera_normals.npy"][..]), ("001.mask.npz", &["mask.npy"])] {
        let mut archive = zip::ZipArchive::new(Cursor::new(folder.bytes(&format!("out/{file}")))).unwrap();
        assert_eq!(archive.len(), arrays.len());
        for name in arrays {
            let (mut entry, mut bytes) = (archive.by_name(name).unwrap(), Vec::new());
            entry.read_to_end(&mut bytes).unwrap();
            assert!(bytes == folder.bytes(&format!("out/001.{name}")) && entry.compressed_size() < entry.size() / 2);
        }
    }
}

#[test]
fn a_file_without_a_size_takes_the_commands_and_an_unknown_distortion_is_a_warning() {
    let pose = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 9]];
    let file =
        json!({ "camera_angle_x": 1, "xi": 0.2, "frames": [{ "file_path": "./r_0", "transform_matrix": pose }] });
    let folder = wedge().with("t.json", file.to_string());
    let command = "render wedge.obj --cameras t.json --size 30x20";
    assert_mentions(&folder.fail(&format!("{command} --strict")), &["distortion xi", "--strict"]);
    assert_mentions(&folder.json(&format!("{command} --write-cameras c.json --json"))["warnings"].to_string(), &["xi"]);
    assert_eq!(Picture::open(folder.path("wedge.obj.r_0.png")).unwrap().size(), [30, 20]);
    assert_mentions(&folder.fail("render wedge.obj --cameras c.json --size 40x40"), &["c.json", "30x20"]);
    folder.succeed("render wedge.obj --cameras c.json --size 60x40 --write-cameras twice.json");
    let lens =
        |name| softshade::CameraFile::open(folder.path(name)).unwrap().views()[0].camera.scaled_to([30, 20]).projection;
    assert_eq!(lens("twice.json"), lens("c.json"));
}

#[test]
fn a_data_set_that_would_be_wrong_is_refused() {
    let folder = wedge();
    for (options, mentions) in [
        (
            "--position 0,0,700 --zoom 99 --output-depth d.png --depth-scale 1000",
            &["d.png", "65535", "scale of 10,"][..],
        ),
        ("--orthographic --position 0,0,0 --target 0,0,-1 --near -9 --output-depth d.png --depth-scale 9", &["behind"]),
        ("--output-depth d.npy --depth-scale 1000", &["--output-depth FILE.png"]),
        ("--output-depth d.png --depth-scale 0", &["over 0"]),
        ("--output-depth d.npy --output-ids d.npy", &["both named"]),
        ("--sphere 3 -o a.gif --write-cameras t.json --camera-format nerf", &["a picture file for each view"]),
        ("--camera-format nerf", &["--write-cameras"]),
        ("--sphere 3 --turntable 3", &["--sphere"]),
    ] {
        assert_mentions(&folder.fail(&format!("render wedge.obj --size 16 {options}")), mentions);
    }
}
