use glam::{DVec2, DVec3};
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
