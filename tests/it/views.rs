//! Turntables, and cameras from a file.

use std::io::Cursor;

use image::AnimationDecoder;
use serde_json::{Value, json};
use softshade::{AnimatedFormat, AnimatedPicture, Output, OutputImage, Picture, Renderer};

use crate::cli::wedge;
use crate::support::*;

/// Seen end on, it would fit far closer than from the side.
const PLANK: &str = "[[object]]\nshape = 'cube'\nscale = [0.2, 0.4, 5]\ntranslate = [7, 1, -3]";

fn open(folder: &Folder, name: &str) -> Picture {
    Picture::open(folder.path(name)).unwrap()
}

#[test]
fn a_turntable_crops_nothing_and_keeps_one_distance() {
    let folder = Folder::new().with("plank.toml", PLANK);
    for (out, options) in [("near", ""), ("flat", " --orthographic"), ("above", " --elevation 90"), ("z", " --up z")] {
        folder.succeed(&format!("render plank.toml --azimuth 0 --size 64x48 --turntable 12 -o {out}/{options}"));
        assert_eq!(folder.names(out)[11], "plank.toml.011.png");
        let margin = |name: &String| {
            let picture = open(&folder, &format!("{out}/{name}"));
            let drawn = (0..64 * 48)
                .filter(|&nth| picture.pixels()[nth] != [0x26, 0x26, 0x2e, 255])
                .map(|nth| (nth % 64, nth / 64));
            drawn.map(|(x, y)| x.min(63 - x).min(y).min(47 - y)).min().unwrap()
        };
        let least = folder.names(out).iter().map(margin).min().unwrap();
        assert!((1..=5).contains(&least), "{out} leaves {least} pixels");
    }

    let cameras = folder
        .load("plank.toml")
        .scene
        .turntable_views(4)
        .unwrap()
        .into_iter()
        .map(|view| view.camera)
        .collect::<Vec<_>>();
    let offsets: Vec<_> = cameras
        .iter()
        .map(|camera| glam::DVec3::from(camera.position.unwrap()) - glam::dvec3(7.0, 1.0, -3.0))
        .collect();
    // A quarter turn counter-clockwise about Y takes (x, z) to (z, -x).
    assert!(offsets.windows(2).all(|pair| pair[1].abs_diff_eq(glam::dvec3(pair[0].z, pair[0].y, -pair[0].x), 1e-9)));
}

#[test]
fn a_turntables_cameras_draw_the_same_pictures_again() {
    let folder = wedge().with("far.toml", "[[object]]\nmesh = 'wedge.obj'\ntranslate = [500000, 0, 4000000]");
    for input in ["wedge.obj", "far.toml"] {
        let data = |out| format!("-o {out}/{{name}}/{{view}}.png --output-ids {out}/{{name}}/{{view}}.npy");
        folder.succeed(&format!(
            "render {input} --size 60x40 --zoom 1.1 --turntable 5 --write-cameras {{name}}.json {}",
            data("turned")
        ));
        folder.succeed(&format!("render {input} --cameras {input}.json {}", data("listed")));
    }
    assert!(folder.names("turned").len() == 20 && folder.names("turned") == folder.names("listed"));
    for name in folder.names("turned").iter().filter(|name| name.ends_with(".png")) {
        assert_eq!(
            count_differences(&open(&folder, &format!("turned/{name}")), &open(&folder, &format!("listed/{name}")), 1),
            0,
            "{name}"
        );
    }
}

fn view() -> Value {
    let pose = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 5]];
    json!({ "name": "left", "size": [40, 30], "K": [[50, 0, 12], [0, 100, 20], [0, 0, 1]], "world_to_camera": pose, "exposure": 3 })
}

#[test]
fn a_listed_camera_puts_a_point_where_the_pinhole_formula_does() {
    let flat = json!({ "size": [20.0, 30.0], "K": [50, 0, 2, 0, 100, 20, 0, 0, 1], "world_to_camera": [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 5, 0, 0, 0, 1] });
    let folder =
        Folder::new().with("dot.obj", "v 1 0.5 0").with("views.json", format!("\u{feff}{}\r\n", json!([view(), flat])));
    folder.succeed("render dot.obj --cameras views.json --point-size 1 --background transparent");
    // (50 × 1/5 + cx, 100 × -0.5/5 + 20)
    for (name, width, column) in [("dot.obj.left.png", 40, 22), ("dot.obj.001.png", 20, 12)] {
        let picture = open(&folder, name);
        let drawn: Vec<usize> = (0..width * 30).filter(|&nth| picture.pixels()[nth][3] > 0).collect();
        assert_eq!(drawn, [10 * width + column]);
    }
}

#[test]
fn a_faulty_camera_file_names_the_view_and_the_cause() {
    for (key, value, mention) in [
        ("K", json!([[50, 0, 0], [0, 100, 0], [12, 20, 1]]), "row by row"),
        ("world_to_camera", json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 5, 1]]), "fourth"),
        ("world_to_camera", json!([[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 5]]), "rotation"),
        ("size", json!([0, 30]), "size"),
        ("name", json!("../left"), "a path"),
    ] {
        let mut view = view();
        view[key] = value;
        let folder = wedge().with("views.json", json!([view]).to_string());
        assert_mentions(&folder.fail("render wedge.obj --cameras views.json"), &["views.json", "left", mention]);
    }
    let folder =
        wedge().with("twice.json", json!([view(), view()]).to_string()).with("once.json", json!([view()]).to_string());
    assert_mentions(&folder.fail("render wedge.obj --cameras twice.json"), &["twice.json", "two views", "left"]);
    assert_mentions(&folder.fail("render wedge.obj --cameras once.json --write-cameras once.json"), &["is an input"]);
}

#[test]
fn animations_hold_the_turntables_frames() {
    let folder = wedge();
    for output in ["frames/", "spin.apng", "spin.gif"] {
        folder.succeed(&format!(
            "render wedge.obj --size 60x40 --turntable 6 --fps 10 --background transparent --samples 1 -o {output}"
        ));
    }
    let apng = image::codecs::png::PngDecoder::new(Cursor::new(folder.bytes("spin.apng"))).unwrap().apng().unwrap();
    let apng = apng.into_frames().collect_frames().unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let gif: Vec<_> =
        options.read_info(Cursor::new(folder.bytes("spin.gif"))).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!((apng.len(), gif.len(), apng[0].delay().numer_denom_ms(), gif[0].delay), (6, 6, (100, 1), 10));
    for (nth, name) in folder.names("frames").iter().enumerate() {
        let frame = open(&folder, &format!("frames/{name}"));
        assert!(frame.pixels().as_flattened() == apng[nth].buffer().as_raw());
        for (exact, rough) in frame.pixels().iter().zip(gif[nth].buffer.chunks(4)) {
            assert!(
                exact[3] == rough[3] && (exact[3] == 0 || (0..3).all(|part| exact[part].abs_diff(rough[part]) <= 16)),
                "{exact:?} {rough:?}"
            );
        }
    }
    assert_mentions(&folder.fail("diff spin.apng spin.apng"), &["spin.apng", "6 frames"]);
    let header = png::Decoder::new(Cursor::new(folder.bytes("spin.apng"))).read_info().unwrap();
    let still = png::Decoder::new(Cursor::new(folder.bytes("frames/wedge.obj.000.png"))).read_info().unwrap();
    assert_eq!(header.info().uncompressed_latin1_text, still.info().uncompressed_latin1_text);
}

#[test]
fn a_camera_that_looks_away_is_a_warning_and_resuming_with_other_views_an_error() {
    let mut backward = view();
    backward["world_to_camera"] = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -5]]);
    let folder = wedge().with("views.json", json!([backward]).to_string());
    assert_mentions(
        &folder.json("render wedge.obj --cameras views.json --json")["warnings"].to_string(),
        &["nothing shows", "+Z"],
    );
    let turn = |views| {
        format!("render wedge.obj --size 9 --turntable {views} --skip-existing --write-cameras turn.json --json")
    };
    assert_eq!(folder.json(&turn(2))["warnings"], json!([]));
    assert_mentions(&folder.fail(&turn(3)), &["turn.json", "other views"]);
}

#[test]
fn every_output_of_every_view_is_what_the_library_draws_alone_even_when_resumed() {
    let folder = wedge();
    let data = || Output::ALL.iter().filter(|&&output| output != Output::Color);
    let options: String = data().map(|output| format!(" --output-{output} out/{{view}}.{output}.npy")).collect();
    let command = format!("render wedge.obj --size 20x14 --turntable 23 --threads 2 -o out/{{view}}.png{options}");
    folder.succeed(&command);
    for lost in ["003.png", "004.uv.npy", "005.uv.npy", "022.mask.npy"] {
        std::fs::remove_file(folder.path(&format!("out/{lost}"))).unwrap();
    }
    folder.succeed(&format!("{command} --skip-existing"));

    let (mut scene, mut renderer) = (folder.load("wedge.obj").scene, Renderer::new());
    scene.size = [20, 14];
    for view in scene.turntable_views(23).unwrap() {
        scene.camera = view.camera.clone();
        assert!(open(&folder, &format!("out/{}.png", view.name)) == render(&scene));
        for &output in data() {
            let alone = &renderer.render_images(&scene, &[scene.view()], &[output]).unwrap()[0][0];
            assert!(folder.bytes(&format!("out/{}.{output}.npy", view.name))[128..] == *alone.bytes(), "{output}");
        }
    }
    for (output, header) in [("uv", "'<f4', 'fortran_order': False, 'shape': (14, 20, 2)"), ("mask", "'|u1'")] {
        assert_mentions(&String::from_utf8_lossy(&folder.bytes(&format!("out/000.{output}.npy"))), &[header]);
    }
}

#[test]
fn an_output_image_saves_itself_in_each_of_its_formats() {
    let folder = Folder::new();
    let floats = |values: &[f32]| bytemuck::cast_slice(values).to_vec();
    for (output, bytes, seen) in [
        (Output::Color, vec![1, 2, 3, 255, 0, 0, 0, 255], [1, 2, 3, 255]),
        (Output::Linear, floats(&[0.5, 1.0, 0.0, 0.2, 0.0, 0.0, 0.0, 0.0]), [188, 255, 0, 51]),
        (Output::Mask, vec![1, 0], [255; 4]),
        (Output::Uv, floats(&[1.2, -0.4, 0.0, 0.0]), [51, 153, 0, 255]),
        (Output::Albedo, floats(&[0.5, 1.0, 0.0, 0.0, 0.0, 0.0]), [188, 255, 0, 255]),
        (Output::Positions, floats(&[3.0, -1.0, 2.0, 1.0, 5.0, 4.0]), [255, 0, 0, 255]),
    ] {
        let image = OutputImage::from_bytes(output, [2, 1], bytes).unwrap();
        for extension in ["png", "npy", "npz", "exr", "jpg"] {
            let saved = image.save(folder.path(&format!("{output}.{extension}")));
            assert_eq!(saved.is_ok(), output.extensions().contains(&extension), "{output}.{extension}");
        }
        assert_eq!(open(&folder, &format!("{output}.png")).pixel(0, 0), seen, "{output}");
    }
    assert_eq!(open(&folder, "albedo.exr").pixel(0, 0), [188, 255, 0, 255]);
    assert_eq!(open(&folder, "linear.exr").pixel(0, 0), [188, 255, 0, 51]);
    assert!(OutputImage::from_bytes(Output::Depth, [2, 1], vec![0; 7]).is_err());
}

#[test]
fn an_animated_picture_refuses_frames_that_do_not_fit() {
    let frames = [[4, 3], [4, 3], [3, 4]].map(|size| Picture::new(size).unwrap());
    for format in [AnimatedFormat::Apng, AnimatedFormat::Gif] {
        for (frames, fps, mention) in [(&frames[..], 25, "one size"), (&[], 25, "frames"), (&frames[..2], 0, "fps")] {
            assert_mentions(&AnimatedPicture::encode(format, frames, fps).unwrap_err().to_string(), &[mention]);
        }
        let short = AnimatedPicture::new(format, 2, 25, |_| Picture::new([4, 3])).unwrap();
        assert_mentions(&short.finish().unwrap_err().to_string(), &["of 2 frames was given 0"]);
    }
}
