use glam::{DVec2, DVec3};
use serde_json::json;
use softshade::{Loader, Renderer};

use super::*;
use crate::cli::view::painter::Painter;

const CUBE: &str = "[[object]]\nshape = 'cube'\n";

fn load(text: &str) -> Result<Loaded, String> {
    Loader::new().load_bytes("s.toml", text).map_err(|error| error.to_string())
}

fn viewer() -> Viewer {
    let mut viewer = Viewer::new([120, 90], "s.toml");
    viewer.take_load(load(CUBE));
    viewer
}

fn press(viewer: &mut Viewer, keys: &str) {
    keys.chars().for_each(|key| _ = viewer.handle(Event::Key(key)));
}

fn drag(viewer: &mut Viewer, grip: Grip, by: [f64; 2]) -> Option<Request> {
    let start = DVec2::new(60.0, 45.0);
    [Event::Press(grip, start), Event::Move(start + DVec2::from(by)), Event::Release]
        .map(|event| viewer.handle(event))
        .into_iter()
        .last()?
}

fn offset(viewer: &Viewer) -> DVec3 {
    DVec3::from(viewer.orbit.camera().position.unwrap()) - DVec3::from(viewer.orbit.camera().target.unwrap())
}

fn under(viewer: &Viewer, pixel: [u32; 2]) -> Option<DVec3> {
    Renderer::new().pick(&viewer.scene(), pixel).unwrap().map(|hit| hit.position.into())
}

#[test]
fn dragging_orbits_and_stops_at_the_pole_but_a_click_picks() {
    let mut viewer = viewer();
    press(&mut viewer, "z");
    let distance = offset(&viewer).length();
    assert_eq!(drag(&mut viewer, Grip::Orbit, [1.0, 1.0]), Some(Request::Pick([60, 45])));
    assert_eq!(drag(&mut viewer, Grip::Orbit, [225.0, 0.0]), None);
    assert!(offset(&viewer).abs_diff_eq(DVec3::NEG_X * distance, 1e-9));
    drag(&mut viewer, Grip::Orbit, [0.0, 9999.0]);
    assert!(offset(&viewer).x < 0.0 && offset(&viewer).y > 0.9999 * distance);
}

#[test]
fn panning_keeps_a_point_under_the_pointer_and_f_brings_everything_back() {
    let mut viewer = viewer();
    press(&mut viewer, "zzo");
    let before = under(&viewer, [60, 45]).unwrap();
    drag(&mut viewer, Grip::Pan, [30.0, -20.0]);
    assert!((before.z + 1.0).abs() < 1e-9 && under(&viewer, [90, 25]).unwrap().abs_diff_eq(before, 1e-9));
    drag(&mut viewer, Grip::Pan, [900.0, 0.0]);
    viewer.handle(Event::Wheel(9.0));
    press(&mut viewer, "f");
    assert!((under(&viewer, [60, 45]).unwrap().z + 1.0).abs() < 1e-9 && under(&viewer, [60, 2]).is_none());
}

#[test]
fn a_reload_keeps_the_view_and_the_keys_and_a_broken_one_keeps_the_scene() {
    let mut viewer = viewer();
    drag(&mut viewer, Grip::Orbit, [40.0, 10.0]);
    press(&mut viewer, "2wbl--");
    let camera = viewer.scene().camera;
    viewer.take_load(load("[[object]]\nshape = 'torus'\nscale = 5"));
    viewer.take_load(load("[[object"));
    let scene = viewer.scene();
    let object = &scene.objects[0];
    assert_eq!(
        (&scene.camera, object.name.as_str(), scene.aids.wireframe, scene.shadows),
        (&camera, "torus", true, true)
    );
    assert_eq!((object.shading, object.cull, object.normals.crease_angle), (Shading::Gouraud, Cull::Back, Some(60.0)));
    assert!(viewer.error.as_ref().unwrap().contains("s.toml:1"));

    viewer.take_load(load(&format!("{CUBE}[camera]\nposition = [0, 0, 7]")));
    assert_eq!((viewer.scene().camera.position, viewer.error), (Some([0.0, 0.0, 7.0]), None));
}

#[test]
fn the_printed_camera_renders_the_screenshots_pixels() {
    for keys in ["", "o", "y"] {
        let mut viewer = viewer();
        drag(&mut viewer, Grip::Orbit, [17.0, 23.0]);
        viewer.handle(Event::Wheel(-1.0));
        press(&mut viewer, keys);
        let Some(Request::PrintCamera(table)) = viewer.handle(Event::Key('c')) else { panic!("no camera") };
        let rendered =
            Renderer::new().render(&load(&format!("image.size = [120, 90]\n{table}{CUBE}")).unwrap().scene).unwrap();
        assert!(Painter::new(Renderer::new()).screenshot(&viewer).unwrap() == rendered, "{keys}");
    }
}

#[test]
fn a_split_shows_one_mode_on_each_side_of_a_divider_that_can_be_dragged() {
    let mut viewer = viewer();
    viewer.take_load(load("[[object]]\nshape = 'sphere'\nsegments = 8"));
    let picture = |viewer: &mut Viewer, keys| {
        press(viewer, keys);
        Painter::new(Renderer::new()).screenshot(viewer).unwrap()
    };
    let (right, left) = (picture(&mut viewer, "5"), picture(&mut viewer, "2"));
    press(&mut viewer, "v5");
    drag(&mut viewer, Grip::Orbit, [-15.0, 0.0]);
    let both = picture(&mut viewer, "");
    assert_eq!([both.pixel(43, 45), both.pixel(47, 45)], [left.pixel(43, 45), right.pixel(47, 45)]);
}

#[test]
fn the_key_light_follows_the_pointer() {
    let mut viewer = viewer();
    let right_side = |viewer: &Viewer| Renderer::new().render(&viewer.scene()).unwrap().pixel(82, 48)[0];
    let before = right_side(&viewer);
    drag(&mut viewer, Grip::Light, [250.0, 0.0]);
    assert!(right_side(&viewer) > before + 50);
}

#[test]
fn nothing_is_drawn_while_idle_and_full_quality_follows_movement() {
    let (mut viewer, mut painter) = (viewer(), Painter::new(Renderer::new()));
    assert_eq!([false, false].map(|moving| painter.paint(&mut viewer, moving)), [true, false]);
    viewer.handle(Event::Move(DVec2::ONE));
    assert!(!painter.paint(&mut viewer, false));
    viewer.handle(Event::Resize([90, 120]));
    assert_eq!([true, true, false, false].map(|moving| painter.paint(&mut viewer, moving)), [true, false, true, false]);
    assert_eq!(painter.size(), [90, 120]);
}

/// A triangle that "Slide" takes from x = 0 to 25 in a second, and whose camera "Crane" lifts as far.
fn animated(settings: &softshade::Settings) -> Result<Loaded, String> {
    let floats: [f32; 23] =
        [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 0., 0., 0., 25., 0., 0., 0., 0., 9., 0., 25., 9.];
    let accessor = |start: usize, kind, count| json!({ "bufferView": 0, "byteOffset": 4 * start, "componentType": 5126, "type": kind, "count": count });
    let clip = |name, node: usize| {
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
        json!({ "name": name, "samplers": [{ "input": 1, "output": 2 + node }], "channels": [channel] })
    };
    let gltf = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 9] }],
        "cameras": [{ "perspective": { "yfov": 1 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "animations": [clip("Slide", 0), clip("Crane", 1)],
        "accessors": [accessor(0, "VEC3", 3), accessor(9, "SCALAR", 2), accessor(11, "VEC3", 2), accessor(17, "VEC3", 2)],
        "bufferViews": [{ "buffer": 0, "byteLength": 92 }], "buffers": [{ "uri": "data.bin" }],
    });
    let files = [("m.gltf", gltf.to_string().into_bytes()), ("data.bin", bytemuck::cast_slice(&floats).to_vec())];
    Loader::new().with_files(files).with_settings(settings.clone()).load("m.gltf").map_err(|error| error.to_string())
}

#[test]
fn a_clip_plays_pauses_and_steps_and_keeps_its_place_over_a_reload() {
    let (mut viewer, plain) = (viewer(), softshade::Settings::new());
    press(&mut viewer, " ");
    assert_eq!((viewer.describe_clip(), viewer.message.as_str()), (None, "Nothing here is animated."));
    viewer.take_load(animated(&plain));
    let mut after = |keys, milliseconds| {
        press(&mut viewer, keys);
        viewer.pass_time(Duration::from_millis(milliseconds));
        viewer.scene().objects[0].transform.apply([0.0; 3])[0].round()
    };
    let steps = [("", 200), (" ", 200), ("", 1200), (" ", 200), ("..", 200), (" ,", 200)];
    assert_eq!(steps.map(|(keys, milliseconds)| after(keys, milliseconds)), [0.0, 5.0, 10.0, 10.0, 12.0, 11.0]);
    viewer.take_load(animated(&plain));
    assert_eq!(viewer.describe_clip().unwrap(), "all clips 0.44 of 1.00 s, paused");
    press(&mut viewer, "aa, ");
    assert_eq!(viewer.describe_clip().unwrap(), "Crane 0.96 of 1.00 s");
    press(&mut viewer, "af");
    assert!(viewer.orbit.camera().target.unwrap()[0] > 10.0);
}

#[test]
fn the_view_rides_on_a_files_camera_until_it_is_dragged() {
    let (mut viewer, mut settings) = (viewer(), softshade::Settings::new());
    viewer.take_load(animated(settings.set("camera", 1).unwrap().set("animation", "Crane").unwrap()));
    press(&mut viewer, "...");
    assert!((viewer.scene().camera.position.unwrap()[1] - 3.0).abs() < 1e-5);
    drag(&mut viewer, Grip::Orbit, [40.0, 0.0]);
    let dragged = viewer.scene().camera;
    press(&mut viewer, ".");
    assert_eq!(viewer.scene().camera, dragged);
}

#[test]
fn a_section_faces_the_viewer_and_moves_in_round_steps() {
    let mut viewer = viewer();
    press(&mut viewer, "zk]]][");
    assert_eq!(viewer.message, "--section z=-0.08");
    assert!((under(&viewer, [60, 45]).unwrap().z + 0.08).abs() < 1e-6);
    press(&mut viewer, "k");
    assert!((under(&viewer, [60, 45]).unwrap().z - 1.0).abs() < 1e-6);
}

#[test]
fn a_calibrated_camera_fits_a_window_of_any_shape() {
    let mut viewer = viewer();
    viewer.take_load(load(&format!(
        "[image]\nsize = 64\n[camera]\nintrinsics = [32, 32, 31.5, 31.5]\nlens = 'fisheye'\n{CUBE}"
    )));
    assert_eq!(viewer.scene().intrinsics().unwrap(), Some([45.0, 45.0, 59.5, 44.5]));
    viewer.handle(Event::Resize([240, 400]));
    for key in ["f", "o", "o"] {
        press(&mut viewer, key);
        Renderer::new().render(&viewer.scene()).unwrap();
    }
}
