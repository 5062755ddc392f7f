//! Playing a clip into frames, and frames down a pipe.

use std::io::Cursor;

use serde_json::json;
use softshade::*;

use crate::animation::{assert_near, sliding};
use crate::formats::from_bytes;
use crate::gltf_reading::{bumpy, skinned};
use crate::samples::*;
use crate::support::*;

const SMALL: &str = "--size 48x32";

fn models() -> Folder {
    Folder::new().with("m.glb", sliding().glb()).with("still.glb", Gltf::wedge().glb())
}

fn frames(playback: &Playback) -> Vec<Scene> {
    (0..playback.times().len()).map(|nth| playback.scene(nth).unwrap()).collect()
}

/// The fewest pixels between anything that is drawn and an edge.
fn margin(picture: &Picture) -> u32 {
    let [width, height] = picture.size();
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let drawn = pixels.filter(|&(x, y)| picture.pixel(x, y) != [0x26, 0x26, 0x2e, 255]);
    drawn.map(|(x, y)| x.min(width - 1 - x).min(y).min(height - 1 - y)).min().unwrap()
}

fn delays(gif: Vec<u8>) -> Vec<u16> {
    gif::DecodeOptions::new()
        .read_info(Cursor::new(gif))
        .unwrap()
        .into_iter()
        .map(|frame| frame.unwrap().delay)
        .collect()
}

#[test]
fn frames_go_evenly_round_the_clip_from_the_chosen_pose() {
    let xs = |playback: Result<Playback>| {
        Vec::from_iter(frames(&playback.unwrap()).iter().map(|scene| scene.objects[0].transform.apply([0.0; 3])[0]))
    };
    let mut loaded = from_bytes("m.glb", sliding().glb());
    assert_eq!(xs(Playback::of_frames(&loaded, 4)), [0.0, 2.0, 4.0, 6.0]);
    assert_eq!(xs(Playback::at_rate(&loaded, 1.6)), [0.0, 2.5, 5.0]);
    assert_eq!(xs(Playback::at_rate(&loaded, 0.01)), [0.0]);
    loaded.pose("Slide", 1.25).unwrap();
    assert_eq!(xs(Playback::of_frames(&loaded, 4)), [5.0, 7.0, 1.0, 3.0]);
    assert_eq!(loaded.shown_pose(), Some((Clip::Number(1), 1.25)));

    for (playback, mention) in [
        (Playback::of_frames(&loaded, 0), "from 1 to 100000"),
        (Playback::of_frames(&loaded, usize::MAX), "from 1 to 100000"),
        (Playback::at_rate(&loaded, 1e9), "over 100000 frames"),
        (Playback::at_rate(&loaded, f64::NAN), "over 0"),
        (Playback::new(&loaded, [f64::INFINITY]), "seconds"),
        (Playback::of_frames(&from_bytes("m.glb", Gltf::wedge().glb()), 2), "no animation"),
    ] {
        assert_mentions(&playback.unwrap_err().to_string(), &[mention]);
    }
}

#[test]
fn the_camera_is_that_of_all_frames_at_once() {
    // So many vertices that the columns which hold them must widen.
    let ball = Shape::Sphere.mesh_with_segments([90, 45]).unwrap();
    let mut gltf = Gltf::wedge();
    let points = Vec::from_iter(ball.positions().map(|point| point.map(|part| part as f32)));
    *gltf.primitive() = json!({ "attributes": { "POSITION": gltf.floats(&points) }, "mode": 0 });
    gltf.channel(0, 0, "translation", "LINEAR", &[0.0, 1.0], &[1e4, 0.0, 0.0, 10_008.0, 3.0, -5.0]);
    for (gltf, looseness) in [(sliding(), 1e-6), (gltf, 0.023)] {
        let playback = Playback::of_frames(&from_bytes("m.glb", gltf.glb()), 12).unwrap();
        let frames = frames(&playback);
        let together = Scene::new(frames.iter().flat_map(|scene| scene.objects.clone()));
        let place = |camera: &Camera| [camera.position, camera.target].map(|point| glam::DVec3::from(point.unwrap()));
        let ([eye, target], [best_eye, best_target]) =
            (place(&frames[0].camera), place(&together.fitted_camera().unwrap()));
        assert!(frames.iter().all(|scene| scene.camera == frames[0].camera));
        assert!(eye.distance(best_eye) <= looseness * best_eye.distance(best_target), "{eye} {target}, not {best_eye}");
        let ([min, max], [best_min, best_max]) = (playback.sweep().bounds().unwrap(), together.bounds().unwrap());
        assert_near(min, best_min);
        assert_near(max, best_max);
    }
}

#[test]
fn a_files_camera_moves_from_frame_to_frame() {
    let mut gltf = Gltf::wedge();
    gltf.json["cameras"] = json!([{ "perspective": { "yfov": 1 } }]);
    (gltf.json["nodes"], gltf.json["scenes"]) = (json!([{ "mesh": 0 }, { "camera": 0 }]), json!([]));
    gltf.channel(0, 1, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 5.0, 4.0, 0.0, 5.0]);
    let folder = Folder::new().with("m.glb", gltf.glb());
    let cameras = folder.json(&format!("render m.glb {SMALL} --camera 1 --frames 4 --write-cameras -"));
    assert_eq!([0, 1, 3].map(|nth| cameras[nth]["world_to_camera"][0][3].as_f64().unwrap()), [0.0, -1.0, -3.0]);
}

#[test]
fn the_ground_stays_under_what_is_lifted() {
    let mut loaded = from_bytes("m.glb", sliding().glb());
    loaded.pose("Lift", 0.0).unwrap();
    (loaded.scene.size, loaded.scene.ground, loaded.scene.background) = ([32, 32], true, Background::Transparent);
    loaded.scene.lights = vec![Light::directional([0.0, -1.0, 0.0]).with_shadows(true)];
    let playback = Playback::new(&loaded, [0.0, 0.9]).unwrap();
    let lowest_shown = |scene: &Scene| render(scene).pixels().iter().rposition(|pixel| pixel[3] > 127).unwrap() / 32;
    let [resting, lifted] = [0, 1].map(|nth| playback.scene(nth).unwrap());
    loaded.pose("Lift", 0.9).unwrap();
    loaded.scene.camera = lifted.camera.clone();
    assert!(lowest_shown(&lifted).abs_diff(lowest_shown(&resting)) <= 1);
    assert!(lowest_shown(&loaded.scene) + 4 < lowest_shown(&resting));
}

#[test]
fn numbered_pictures_crop_nothing_even_on_a_turntable_and_are_the_poses_of_their_times() {
    let folder = models();
    for (out, options) in [("a", "--frames 4"), ("b", "--fps 2 --orthographic"), ("c", "--frames 2 --turntable 4")] {
        folder.succeed(&format!("render m.glb {SMALL} {options} -o {out}/ --write-cameras {out}.json"));
        assert_eq!(folder.names(out), [0, 1, 2, 3].map(|nth| format!("m.glb.00{nth}.png")));
        let open = |name: &String| Picture::open(folder.path(&format!("{out}/{name}"))).unwrap();
        let least = folder.names(out).iter().map(|name| margin(&open(name))).min().unwrap();
        assert!((1..=4).contains(&least), "{options} leaves {least} pixels");

        let time = if out == "c" { 1.0 } else { 1.5 };
        folder.succeed(&format!("render m.glb --time {time} --cameras {out}.json -o {out}/posed{{view}}.png"));
        assert_eq!(count_differences(&open(&"m.glb.003.png".into()), &open(&"posed003.png".into()), 1), 0, "{options}");
    }
}

#[test]
fn a_gif_keeps_the_clips_pace_unless_it_is_given_one() {
    let folder = models();
    let of = |options| delays(folder.succeed(&format!("render m.glb {SMALL} {options} --format gif -o -")));
    assert_eq!([of("--fps 5"), of("--frames 4"), of("--frames 4 --fps 20")], [vec![20; 10], vec![50; 4], vec![5; 4]]);
    assert_eq!(of("--animation Lift --fps 5"), [20; 5]);
    assert_mentions(&folder.fail("render m.glb --fps 60 -o a.gif"), &["--fps", "50"]);
}

#[test]
fn a_rate_alone_plays_the_clip_and_is_refused_where_frames_are() {
    let folder = models();
    let report = |arguments| folder.json(&format!("render {SMALL} --json {arguments}"));
    // A turntable has frames of its own, and stands still.
    let spin = |name| folder.succeed(&format!("render {name} {SMALL} --turntable 3 --fps 9 --format apng -o -"));
    assert!(spin("m.glb") == spin("still.glb"));

    let resume = "m.glb --fps 1 -o out/{view}.png --skip-existing";
    assert_eq!(report(resume)["outputs"], json!(["out/000.png", "out/001.png"]));
    assert_eq!(report(resume)["status"], "skipped");
    std::fs::remove_file(folder.path("out/001.png")).unwrap();
    assert_eq!(report(resume)["status"], "rendered");

    assert_mentions(&folder.fail("render still.glb --frames 2"), &["still.glb", "--frames", "no animation"]);
    for output in ["a.gif", "out/"] {
        let said = folder.fail(&format!("render still.glb --fps 2 -o {output}"));
        assert_mentions(&said, &["still.glb", "--fps", "no animation", "--turntable"]);
    }
    for option in ["--frames", "--fps"] {
        assert_mentions(&folder.fail(&format!("render m.glb {option} 2 -o a.png")), &["{view}", ".gif"]);
    }
}

#[test]
fn a_broken_channel_is_reported_when_it_would_be_played() {
    let mut gltf = sliding();
    gltf.channel(0, 7, "scale", "LINEAR", &[0.0], &[2.0; 3]);
    gltf.channel(2, 0, "translation", "STEP", &[0.0, 3e38], &[0.0; 6]);
    let folder = Folder::new().with("m.glb", gltf.glb());
    folder.succeed(&format!("render m.glb {SMALL} --strict"));
    assert_mentions(&folder.fail("render m.glb --frames 2 --strict"), &["node 7", "--strict"]);
    assert_mentions(&folder.fail("render m.glb --animation 3 --fps 25"), &["--fps", "100000"]);
    assert_mentions(&folder.json(&format!("render m.glb {SMALL} --fps 1 --json"))["warnings"].to_string(), &["node 7"]);
}

#[test]
fn info_lists_the_clips_and_measures_a_pose() {
    let folder = models();
    let info = |options| folder.json(&format!("info m.glb --json{options}"));
    assert_eq!(
        info("")["animations"],
        json!([{ "name": "Slide", "seconds": 2.0 }, { "name": "Rig|Lift", "seconds": 1.0 }])
    );
    let left = |options| info(options)["bounds"][0][0].as_f64().unwrap();
    assert_eq!(left(" --time 0.5") - left(""), 2.0);
    assert_mentions(&String::from_utf8_lossy(&folder.succeed("info m.glb")), &["Slide, 2 s", "Rig|Lift, 1 s"]);
}

#[test]
fn a_stream_is_the_numbered_pictures_in_their_order() {
    let folder = models();
    for (out, views) in [("a", "--turntable 23"), ("b", "--fps 11")] {
        folder.succeed(&format!("render m.glb {SMALL} {views} -o {out}/"));
        let files = Vec::from_iter(folder.names(out).iter().flat_map(|name| folder.bytes(&format!("{out}/{name}"))));
        assert!(folder.succeed(&format!("render m.glb {SMALL} {views} --threads 3 -o -")) == files, "{views}");
    }
}

#[test]
fn a_skinned_and_morphed_clip_is_the_same_at_every_level_and_thread_count() {
    let mut gltf = skinned(bumpy([0.0, 1.0, 0.0, 1.0]), json!({}));
    gltf.primitive()["attributes"].as_object_mut().unwrap().remove("TANGENT");
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    gltf.channel(0, 1, "rotation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.3, 0.1, 0.6, 0.7]);
    gltf.channel(0, 0, "weights", "CUBICSPLINE", &[0.0, 1.0], &[0.0, 0.2, 1.0, 1.0, 0.7, 0.0]);
    let folder = Folder::new().with("m.glb", gltf.glb());
    let run = |machine: &str| folder.run(&format!("render m.glb {SMALL} --frames 5 --shadows -o - {machine}"));
    let expected = run("--simd baseline --threads 1").stdout;
    assert!(!expected.is_empty());
    for machine in ["--simd baseline --threads 3", "--simd auto --threads 2", "--simd avx2 --threads 5"] {
        let output = run(machine);
        // Not every CPU has AVX2.
        assert!(output.stdout == expected || machine.contains("avx2") && !output.status.success(), "{machine}");
    }
}

#[test]
fn a_rate_may_be_a_fraction() {
    let folder = models();
    for (rate, count, delay) in [("29.97", 60, (100, 2997)), ("24000/1001", 48, (1001, 24000)), ("2", 4, (1, 2))] {
        folder.succeed(&format!("render m.glb --size 8 --fps {rate} -o a.apng"));
        let apng = png::Decoder::new(Cursor::new(folder.bytes("a.apng"))).read_info().unwrap();
        let (all, first) = (apng.info().animation_control.unwrap(), apng.info().frame_control.unwrap());
        assert_eq!((all.num_frames, (first.delay_num, first.delay_den)), (count, delay));
    }
    folder.succeed("render m.glb --size 8 --fps 1.5 -o a.gif");
    assert_eq!(delays(folder.bytes("a.gif")), [66, 67, 67]);
    for rate in ["0", "1/0", "nan", "29,97"] {
        let output = folder.run(&format!("render m.glb --fps {rate} -o a.gif"));
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["--fps", "29.97"]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_reads_the_stream_by_the_manuals_line() {
    let line = include_str!("../../docs/animation.md").lines().find(|line| line.contains("| ffmpeg")).unwrap();
    let ours = format!("'{}' render --size 320x240 --background '#20c040'", env!("CARGO_BIN_EXE_softshade"));
    let folder = Folder::new().with("fox.glb", sliding().glb());
    let shell = |line: &str| {
        std::process::Command::new("sh").args(["-c", line]).current_dir(folder.path("")).output().unwrap().stdout
    };
    shell(&line.replace("softshade render", &ours));
    let facts = "stream=color_space,duration,nb_read_frames";
    let facts = shell(&format!("ffprobe -v error -count_frames -show_entries {facts} -of csv=p=0 fox.mp4"));
    assert_eq!(String::from_utf8_lossy(&facts).trim(), "bt709,2.000000,60");
    // As a player decodes it.
    let rgb = shell(
        "ffmpeg -i fox.mp4 -frames:v 1 -vf scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=rgb24 -f rawvideo -",
    );
    assert!(rgb.iter().zip([0x20, 0xc0, 0x40]).all(|(found, level)| found.abs_diff(level) <= 3), "{:?}", &rgb[..3]);
    assert_eq!(rgb.len(), 320 * 240 * 3);
}
