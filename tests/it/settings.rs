//! Settings, which are the same from a scene file, from the command line and by name.

use softshade::{Error, Loader, Projection, Scene, Settings, Value, ValueKind};

use crate::cli::wedge;
use crate::support::*;

/// A value that changes the picture: as an option's text, and as a scene file has it.
fn example(name: &str) -> [&'static str; 2] {
    match name {
        "size" => ["30x20", "[30, 20]"],
        "shading" => ["normals", "'normals'"],
        "frame" => ["subject", "'subject'"],
        "color_by" | "colorbar_title" => ["z", "'z'"],
        "colormap" => ["blue-red", "'blue-red'"],
        "color_range" => ["-1,2", "[-1, 2]"],
        "nan_color" => ["#ff0000", "'#ff0000'"],
        "cull" => ["back", "'back'"],
        "weighting" => ["area", "'area'"],
        "background" => ["0.1,0.2,0.3", "[0.1, 0.2, 0.3]"],
        "key_light" => ["-40,10", "[-40, 10]"],
        "up" => ["-z", "[0, 0, -1]"],
        "position" | "target" => ["-1,2,3", "[-1, 2, 3]"],
        "intrinsics" => ["20,20,507.5,385.5", "[20, 20, 507.5, 385.5]"],
        "world_to_camera" => ["1,0,0,0,0,-1,0,0,0,0,-1,5", "[[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 5]]"],
        "lens" => ["fisheye", "'fisheye'"],
        "distortion" => ["-0.1,0.01,0,0", "[-0.1, 0.01, 0, 0]"],
        "fog" => ["1,9", "[1, 9]"],
        "style" => ["clay", "'clay'"],
        "section" => ["-x=0.25", "'-x=0.25'"],
        "supersample" => ["2", "2"],
        "margin" => ["0.2", "0.2"],
        "rig" => ["cad", "'cad'"],
        "unit" => ["in", "'in'"],
        "edge_color" | "fog_color" | "wireframe_color" => ["#804000", "'#804000'"],
        "tone_map" => ["aces", "'aces'"],
        "environment" | "backdrop" => ["scenes/checks.png", "'scenes/checks.png'"],
        _ => ["8", "8"],
    }
}

/// All that settings can change in it.
fn state(scene: &Scene) -> String {
    format!("{scene:?}")
}

fn cube(keys: &str) -> Scene {
    Loader::new().with_root(".").load_bytes("s.toml", keys).unwrap().scene
}

#[test]
fn a_key_does_what_the_setting_of_its_name_does() {
    // Those that pose need a clip, and `animation` has their test.
    for setting in Settings::all().iter().filter(|setting| setting.acts_on() != softshade::ActsOn::Pose) {
        let Some((table, key)) = setting.key().and_then(|key| key.split_once('.')) else { continue };
        // A cube has none to choose from. `gltf_variants` has the test.
        if key == "variant" {
            continue;
        }
        // These keys act on a map.
        let map = if table == "environment" && key != "map" { "map = 'studio'" } else { "" };
        let plain = cube(&format!("[[object]]\nshape = 'cube'\n[environment]\n{map}"));
        let turned =
            if ["visible", "casts_shadow", "casts_reflection", "classes"].contains(&key) { "false" } else { "true" };
        let [text, written] = if setting.kind() == ValueKind::Switch { [turned; 2] } else { example(setting.name()) };
        let header = if table == "object" { String::new() } else { format!("[{table}]") };
        let keyed = cube(&format!("[[object]]\nshape = 'cube'\n{header}\n{map}\n{key} = {written}"));
        let mut named = plain.clone();
        Settings::new().parse(setting.name(), text).unwrap().apply(&mut named).unwrap();
        assert_eq!(state(&named), state(&keyed), "{key}");
        assert_ne!(state(&named), state(&plain), "{key}");
    }
}

#[test]
fn every_setting_is_an_option_and_names_only_earlier_ones() {
    let help = String::from_utf8(wedge().succeed("render --help")).unwrap();
    for (nth, setting) in Settings::all().iter().enumerate() {
        assert_mentions(&help, &[&format!("--{}", setting.name().replace('_', "-")), setting.help()]);
        assert_eq!(setting.placeholder().is_empty(), setting.kind() == ValueKind::Switch, "{setting:?}");
        let is_earlier = |name| Settings::all()[..nth].iter().any(|earlier| earlier.name() == name);
        assert!(!is_earlier(setting.name()) && setting.conflicts().all(is_earlier), "{setting:?}");
    }
}

#[test]
fn typed_values_take_every_form_that_people_write() {
    let applied = |name, value: Value| {
        let mut scene = Scene::default();
        Settings::new().set(name, value).unwrap().apply(&mut scene).map(|()| scene).unwrap()
    };
    for size in [[64, 64].into(), 64.into(), "64x64".into(), "64".into(), vec![64.0, 64.0].into()] {
        assert_eq!(applied("size", size).size, [64, 64]);
    }
    let rows = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 5], [0, 0, 0, 1]];
    for pose in [rows.into(), rows[..3].to_vec().into(), rows.concat().into()] {
        assert_eq!(applied("world-to-camera", pose).camera.position, Some([0.0, 0.0, 5.0]));
    }
    assert_eq!(applied("up", "-x".into()).up, [-1.0, 0.0, 0.0]);
}

#[test]
fn a_fault_names_its_setting_and_the_nearest_known_name() {
    for (name, value, mention) in [
        ("shadow", Value::from(true), "`shadows`"),
        ("samples", 2.5.into(), "whole number"),
        ("samples", 3.into(), "1, 4 or 8"),
        ("shadows", "yes".into(), "true or false"),
        ("shading", "smooth".into(), "flat, gouraud"),
        ("color", [200, 100, 50].into(), "#rrggbb"),
        ("color", [-1, 0, 0].into(), "from 0"),
        ("key_light", [1, 2, 3].into(), "2 numbers"),
        ("line_width", 0.into(), "256"),
        ("fov", f64::NAN.into(), "a number"),
        ("camera", 2.into(), "no camera \"2\""),
        ("file_lights", true.into(), "no lights"),
    ] {
        let mut loaded = wedge().load("wedge.obj");
        let error = Settings::new().set(name, value).and_then(|settings| loaded.apply(settings)).unwrap_err();
        assert!(matches!(&error, Error::Invalid { setting, .. } if setting == name), "{error}");
        assert_mentions(&error.to_string(), &[mention]);
    }
}

#[test]
fn rivals_are_refused_in_either_order_unless_one_is_off() {
    let mut scene = cube("camera.orthographic = true\n[[object]]\nshape = 'cube'");
    let mut settings = Settings::new();
    settings.set("orthographic", true).unwrap().set("fov", 50).unwrap();
    assert_mentions(&settings.check().unwrap_err().to_string(), &["fov", "orthographic", "keep one"]);
    settings.set("orthographic", false).unwrap().apply(&mut scene).unwrap();
    assert_eq!(scene.camera.projection, Projection::Perspective { fov: 50.0 });
}

#[test]
fn an_option_can_turn_a_scene_files_switch_off() {
    let folder = wedge().with("s.toml", "image.wireframe = true\n[[object]]\nmesh = 'wedge.obj'");
    let render = |arguments| folder.succeed(&format!("render --size 40 -o - {arguments}"));
    assert!(render("s.toml --no-wireframe") == render("wedge.obj"));
    assert!(render("wedge.obj --no-wireframe --wireframe") == render("s.toml"));
    assert!(render("s.toml") != render("wedge.obj"));
}

#[test]
fn settings_say_what_they_act_on() {
    use softshade::ActsOn;
    let acting_on = |what| Vec::from_iter(Settings::all().iter().filter(|it| it.acts_on() == what).map(|it| it.name()));
    assert_eq!(acting_on(ActsOn::Pose), ["animation", "time", "joints"]);
    assert_eq!(acting_on(ActsOn::Normals), ["crease_angle", "weighting"]);
    for setting in Settings::all() {
        let (name, table) = (setting.name(), setting.key().and_then(|key| key.split('.').next()));
        let allowed: &[ActsOn] = match table {
            Some("object") => &[ActsOn::Pose, ActsOn::Normals, ActsOn::Objects],
            Some("camera") => &[ActsOn::Camera],
            _ if ["style", "eye_dome"].contains(&name) => &[ActsOn::Objects],
            Some(_) => &[ActsOn::Scene],
            None if name == "camera" => &[ActsOn::Camera],
            None => &[ActsOn::Objects, ActsOn::Scene],
        };
        assert!(allowed.contains(&setting.acts_on()), "{name}");
    }
}
