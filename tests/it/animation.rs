//! Posing a model by its clips.

use glam::DVec3;
use serde_json::{Value, json};
use softshade::*;

use crate::formats::{from_bytes, warnings};
use crate::gltf_reading::{bumpy, skinned};
use crate::samples::*;
use crate::support::*;

fn load(gltf: &Gltf) -> Loaded {
    from_bytes("m.glb", gltf.glb())
}

fn posed(gltf: &Gltf, seconds: f64) -> Loaded {
    let mut loaded = load(gltf);
    loaded.pose(1, seconds).unwrap();
    loaded
}

fn origin(loaded: &Loaded, object: usize) -> [f64; 3] {
    loaded.scene.objects[object].transform.apply([0.0; 3])
}

#[track_caller]
pub fn assert_near(found: [f64; 3], expected: [f64; 3]) {
    assert!(DVec3::from(found).distance(expected.into()) < 1e-5, "{found:?} is not {expected:?}");
}

fn about_z(degrees: f32) -> [f32; 4] {
    let (sine, cosine) = (degrees / 2.0).to_radians().sin_cos();
    [0.0, 0.0, sine, cosine]
}

/// The wedge, which "Slide" takes from x = 0 to 8 in two seconds, and "Lift" from y = 0 to 3 in one.
pub fn sliding() -> Gltf {
    let mut gltf = Gltf::wedge();
    gltf.channel(0, 0, "translation", "LINEAR", &[0.0, 2.0], &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]);
    gltf.channel(1, 0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 3.0, 0.0]);
    (gltf.json["animations"][0]["name"], gltf.json["animations"][1]["name"]) = (json!("Slide"), json!("Rig|Lift"));
    gltf
}

#[test]
fn keys_step_or_run_straight_or_follow_a_spline_and_hold_at_both_ends() {
    let xs = |curve, values: &[f32]| {
        let mut gltf = Gltf::wedge();
        let values: Vec<_> = values.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
        gltf.channel(0, 0, "translation", curve, &[1.0, 3.0], &values);
        [0.0, 1.5, 2.0, 3.0, 9.0].map(|seconds| origin(&posed(&gltf, seconds), 0)[0])
    };
    assert_eq!(xs("STEP", &[2.0, 6.0]), [2.0, 2.0, 2.0, 6.0, 6.0]);
    assert_eq!(xs("LINEAR", &[2.0, 6.0]), [2.0, 3.0, 4.0, 6.0, 6.0]);
    // t³ is 1 with slope 3 at one key, and 27 with slope 27 at the other.
    assert_eq!(xs("CUBICSPLINE", &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]), [1.0, 3.375, 8.0, 27.0, 27.0]);
}

#[test]
fn a_rotation_goes_the_short_way_at_an_even_pace_and_carries_children() {
    let mut gltf = Gltf::wedge();
    gltf.json["nodes"] = json!([{ "children": [1], "scale": [2, 2, 2] }, { "mesh": 0, "translation": [1, 0, 0] }]);
    gltf.channel(0, 0, "rotation", "LINEAR", &[0.0, 1.0], &[about_z(0.0), about_z(120.0).map(|part| -part)].concat());
    assert_near(origin(&posed(&gltf, 0.25), 0), [3f64.sqrt(), 1.0, 0.0]);
}

#[test]
fn a_pose_draws_as_a_file_that_is_saved_in_that_pose() {
    let picture = |loaded: Loaded| render(&flat_view([8, 8], loaded.scene.objects));
    for (has_tangents, scale) in [(true, [2.0, 3.0, 1.0]), (false, [2.0, 2.0, 2.0]), (true, [-2.0, 2.0, 1.0])] {
        let with = |joint: Value, weight: f32| {
            let mut gltf = skinned(bumpy([0.0, 1.0, 0.0, 1.0]), joint);
            if !has_tangents {
                gltf.primitive()["attributes"].as_object_mut().unwrap().remove("TANGENT");
            }
            gltf.primitive()["targets"] = json!([{ "POSITION": gltf.floats(&[[0.5, 0.25, 0.0]; 4]) }]);
            gltf.json["nodes"][0]["weights"] = json!([weight]);
            gltf
        };
        let mut gltf = with(json!({}), 0.0);
        let unposed = picture(load(&gltf));
        gltf.channel(0, 1, "rotation", "LINEAR", &[0.0, 2.0], &[about_z(0.0), about_z(60.0)].concat());
        gltf.channel(0, 1, "scale", "STEP", &[0.0], &scale);
        gltf.channel(0, 0, "weights", "LINEAR", &[0.0, 2.0], &[0.0, 1.0]);
        assert!(picture(load(&gltf)) == unposed);
        let expected = picture(load(&with(json!({ "rotation": about_z(30.0), "scale": scale }), 0.5)));
        assert!(count_differences(&expected, &unposed, 9) > 8);
        assert_eq!(count_differences(&picture(posed(&gltf, 1.0)), &expected, 1), 0, "{scale:?}");
    }
}

#[test]
fn nodes_that_share_a_mesh_morph_apart_and_another_clip_restores_the_default() {
    let mut gltf = Gltf::wedge();
    let targets = [[0.0, 4.0, 0.0], [0.0, 0.0, 8.0]].map(|by| json!({ "POSITION": gltf.floats(&[by; 8]) }));
    (gltf.primitive()["targets"], gltf.json["meshes"][0]["weights"]) = (json!(targets), json!([0.25, 0]));
    (gltf.json["nodes"], gltf.json["scenes"]) = (json!([{ "mesh": 0 }, { "mesh": 0 }]), json!([]));
    gltf.channel(0, 1, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 1.0, 0.5]);
    gltf.channel(1, 0, "scale", "LINEAR", &[0.0], &[1.0; 3]);
    let firsts = |loaded: &Loaded| [0, 1].map(|nth| loaded.scene.objects[nth].mesh.positions().next().unwrap());
    let shifted = |by: [f64; 3]| [0, 1, 2].map(|axis| f64::from(POINTS[0][axis]) + by[axis]);
    let mut loaded = posed(&gltf, 0.5);
    assert_eq!(firsts(&loaded), [[0.0, 1.0, 0.0], [0.0, 2.0, 2.0]].map(shifted));
    loaded.pose(2, 0.0).unwrap();
    assert_eq!(firsts(&loaded), [[0.0, 1.0, 0.0]; 2].map(shifted));
}

#[test]
fn a_clip_goes_by_name_or_number_and_a_wrong_one_lists_them_all() {
    let mut loaded = load(&sliding());
    assert_eq!(loaded.animations, [("Slide".into(), 2.0), ("Rig|Lift".into(), 1.0)]);
    for clip in [Clip::from(2), "2".into(), "Rig|Lift".into(), "Lift".into()] {
        loaded.pose(1, 1.0).and_then(|()| loaded.pose(clip, 0.5)).unwrap();
        assert_eq!((origin(&loaded, 0), loaded.duration()), ([0.0, 1.5, 0.0], Some(1.0)));
    }
    assert_mentions(&loaded.pose("Run", 0.0).unwrap_err().to_string(), &["\"Run\"", "1 \"Slide\", 2 \"Rig|Lift\""]);
    assert!(loaded.pose(0, 0.0).is_err() && loaded.pose(3, 0.0).is_err() && loaded.pose(1, f64::NAN).is_err());
    assert_eq!(origin(&loaded, 0), [0.0, 1.5, 0.0]);
    assert_mentions(&load(&Gltf::wedge()).pose(1, 0.0).unwrap_err().to_string(), &["no animation"]);
}

#[test]
fn a_scene_file_poses_each_object_and_playing_keeps_them_apart() {
    let object = |keys: &str| format!("[[object]]\nmesh = 'm.glb'\n{keys}\n");
    let keys = ["time = 0.5\nscale = 2", "animation = 'Lift'\ntime = 0.5\ntranslate = [0, 0, 7]", ""];
    let folder = Folder::new().with("m.glb", sliding().glb());
    let folder = folder.with("s.toml", format!("[[object]]\nshape = 'cube'\n{}", keys.map(object).concat()));
    let mut loaded = folder.load("s.toml");
    let origins = |loaded: &Loaded| [1, 2, 3].map(|nth| origin(loaded, nth));
    assert_eq!(origins(&loaded), [[4.0, 0.0, 0.0], [0.0, 1.5, 7.0], [0.0; 3]]);
    for _ in 0..2 {
        loaded.play(0.75).unwrap();
        assert_eq!(origins(&loaded), [[10.0, 0.0, 0.0], [0.0, 0.75, 7.0], [3.0, 0.0, 0.0]]);
    }
    loaded.apply(Settings::new().set("time", 1).unwrap()).unwrap();
    assert_eq!(origins(&loaded), [[8.0, 0.0, 0.0], [0.0, 3.0, 7.0], [4.0, 0.0, 0.0]]);
    assert_eq!((loaded.duration(), loaded.animations.len()), (Some(2.0), 2));

    let folder = folder
        .with("t.toml", "[[object]]\nanimation = 2\ntime = 1\nscale = 2")
        .with("bad.toml", object("animation = 3"));
    let in_template = Loader::new().with_template(folder.path("t.toml")).load(folder.path("m.glb")).unwrap();
    assert_eq!(origin(&in_template, 0), [0.0, 6.0, 0.0]);
    assert_mentions(&folder.refusal("bad.toml"), &["bad.toml:3", "animation is 3", "Slide"]);
}

#[test]
fn an_object_that_was_moved_goes_on_from_there_and_one_that_was_removed_is_missed() {
    let mut loaded = posed(&sliding(), 0.5);
    let object = &mut loaded.scene.objects[0];
    object.transform = object.transform.rotated([0.0, 0.0, 90.0]);
    loaded.scene.objects.push(Object::new(Shape::Sphere.mesh()));
    loaded.pose(1, 1.0).unwrap();
    assert_near(origin(&loaded, 0), [0.0, 4.0, 0.0]);
    loaded.scene.objects.remove(0);
    assert_mentions(&loaded.play(0.0).unwrap_err().to_string(), &["objects", "loaded"]);
}

#[test]
fn a_files_camera_and_lights_move_in_the_scene_that_uses_them() {
    let mut gltf = Gltf::wedge();
    gltf.json["cameras"] = json!([{ "perspective": { "yfov": 1 } }]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    gltf.json["nodes"] =
        json!([{ "mesh": 0 }, { "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    gltf.json["scenes"] = json!([]);
    gltf.channel(0, 1, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 5.0, 4.0, 0.0, 5.0]);
    assert_eq!(posed(&gltf, 0.5).scene.camera, Camera::default());

    let (mut loaded, mut settings) = (load(&gltf), Settings::new());
    loaded
        .apply(settings.set("camera", 1).unwrap().set("file_lights", true).unwrap().set("time", 0.25).unwrap())
        .unwrap();
    let places = |loaded: &Loaded| [loaded.scene.camera.position, loaded.scene.lights[0].position()];
    assert_eq!(places(&loaded), [Some([1.0, 0.0, 5.0]); 2]);
    loaded.play(0.5).unwrap();
    assert_eq!(places(&loaded), [Some([3.0, 0.0, 5.0]); 2]);
    loaded.apply(Settings::new().set("fit", true).unwrap()).and_then(|()| loaded.play(0.25)).unwrap();
    let fitted = loaded.fit.unwrap().apply([2.0, 0.0, 5.0]);
    places(&loaded).into_iter().for_each(|place| assert_near(place.unwrap(), fitted));
}

#[test]
fn a_broken_channel_is_named_once_it_is_played_and_the_rest_still_move() {
    let mut gltf = sliding();
    gltf.channel(0, 7, "scale", "LINEAR", &[0.0], &[2.0; 3]);
    gltf.channel(0, 0, "scale", "LINEAR", &[0.0, 1.0], &[2.0; 3]);
    gltf.channel(0, 0, "scale", "LINEAR", &[1.0, 0.0], &[2.0; 6]);
    let mut loaded = load(&gltf);
    assert_eq!(warnings(&loaded), "");
    loaded.pose(1, 0.5).and_then(|()| loaded.play(0.5)).unwrap();
    assert_eq!(loaded.scene.objects[0].transform, Transform::IDENTITY.translated([4.0, 0.0, 0.0]));
    assert_eq!(loaded.warnings.len(), 1);
    assert_mentions(&warnings(&loaded), &["\"Slide\"", "node 7", "too few values", "rising times"]);
}

#[test]
fn what_only_a_pose_reads_is_held_to_the_limits_then() {
    let mut gltf = Gltf::wedge();
    gltf.primitive()["targets"] = json!(vec![json!({ "POSITION": 0 }); 9000]);
    gltf.channel(0, 0, "weights", "STEP", &[0.0], &[1.0]);
    let mut limits = Limits::default();
    limits.unpacked_bytes = 1 << 20;
    let mut loaded = Loader::new().with_limits(limits).load_bytes("m.glb", gltf.glb()).unwrap();
    assert!(matches!(loaded.pose(1, 0.0), Err(Error::TooLarge { limit: "unpacked_bytes", .. })));
}

#[test]
fn all_clips_play_together_and_do_so_by_default_where_each_has_its_own_nodes() {
    let mut gltf = Gltf::wedge();
    (gltf.json["nodes"], gltf.json["scenes"]) = (json!([{ "mesh": 0 }, { "mesh": 0 }]), json!([]));
    gltf.channel(0, 0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]);
    gltf.channel(1, 1, "translation", "LINEAR", &[0.0, 2.0], &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
    let origins = |loaded: &Loaded| [0, 1].map(|nth| origin(loaded, nth));
    let together = [[8.0, 0.0, 0.0], [0.0, 3.0, 0.0]];
    let mut loaded = load(&gltf);
    loaded.play(1.5).unwrap();
    assert_eq!((origins(&loaded), loaded.duration()), (together, Some(2.0)));

    gltf.channel(2, 0, "translation", "STEP", &[0.0], &[9.0; 3]);
    let mut loaded = load(&gltf);
    loaded.play(0.5).unwrap();
    assert_eq!(origins(&loaded), [[4.0, 0.0, 0.0], [0.0; 3]]);
    loaded.pose(Clip::All, 1.5).unwrap();
    assert_eq!((origins(&loaded), loaded.shown_pose()), (together, Some((Clip::All, 1.5))));
    let scene = "[[object]]\nmesh = 'm.glb'\nanimation = 'all'\ntime = 1.5";
    assert_eq!(origins(&Folder::new().with("m.glb", gltf.glb()).with("s.toml", scene).load("s.toml")), together);
}
