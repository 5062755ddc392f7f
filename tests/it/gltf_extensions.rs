//! glTF's extensions for nodes and animation, and those that change nothing.

use serde_json::{Value, json};
use softshade::*;

use crate::animation::sliding;
use crate::formats::{from_bytes, refusal, warnings};
use crate::samples::*;
use crate::support::*;

fn load(gltf: &Gltf) -> Loaded {
    from_bytes("m.glb", gltf.glb())
}

fn point_at(gltf: &mut Gltf, channel: usize, pointer: &str) {
    gltf.json["animations"][0]["channels"][channel]["target"] =
        json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
}

/// The wedge, and far off a second one and a light under node 1.
fn two_wedges(visible: bool) -> Gltf {
    let mut gltf = Gltf::wedge();
    let visibility = |visible: bool| json!({ "KHR_node_visibility": { "visible": visible } });
    gltf.json["nodes"] = json!([
        { "mesh": 0 },
        { "children": [2, 3], "translation": [9, 0, 0], "extensions": visibility(visible) },
        { "mesh": 0, "name": "far", "extensions": visibility(true) },
        { "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    (gltf.json["scenes"], gltf.json["extensionsRequired"]) = (json!([]), json!(["KHR_node_visibility"]));
    gltf
}

fn picture(loaded: &Loaded) -> Picture {
    let mut scene = loaded.scene.clone();
    scene.size = [48, 32];
    render(&scene)
}

#[test]
fn a_hidden_node_hides_the_meshes_and_lights_under_it() {
    let (shown, hidden) = (load(&two_wedges(true)), load(&two_wedges(false)));
    assert_eq!([&shown, &hidden].map(|loaded| (loaded.scene.objects.len(), loaded.lights.len())), [(2, 1), (1, 0)]);
    assert_eq!((warnings(&hidden), hidden.unused), (String::new(), vec!["hidden node \"far\"".into()]));
}

#[test]
fn a_clip_shows_and_hides_a_node() {
    let [one, both] = [false, true].map(|visible| picture(&load(&two_wedges(visible))));
    for at_rest in [false, true] {
        let mut gltf = two_wedges(at_rest);
        gltf.channel(0, 0, "weights", "STEP", &[0.0, 1.0, 2.0], &[0.0; 3]);
        gltf.json["animations"][0]["samplers"][0]["output"] = json!(gltf.accessor(&[0u8, 1, 0], 5121, "SCALAR"));
        point_at(&mut gltf, 0, "/nodes/1/extensions/KHR_node_visibility/visible");
        let mut loaded = load(&gltf);
        assert!(picture(&loaded) == *[&one, &both][usize::from(at_rest)]);
        for (seconds, expected) in [(0.5, &one), (1.0, &both), (2.0, &one), (1.9, &both)] {
            loaded.pose(1, seconds).unwrap();
            assert!(picture(&loaded) == *expected, "{at_rest} {seconds}");
        }
    }
}

#[test]
fn a_pointer_moves_and_morphs_a_node_and_any_other_is_named() {
    let mut gltf = sliding();
    gltf.primitive()["targets"] = json!([{ "POSITION": gltf.floats(&[[0.0, 4.0, 0.0]; 8]) }]);
    gltf.channel(0, 0, "weights", "LINEAR", &[0.0, 2.0], &[0.0, 1.0]);
    gltf.channel(0, 0, "weights", "LINEAR", &[0.0, 2.0], &[0.0, 1.0]);
    for (channel, pointer) in
        ["/nodes/0/translation", "/nodes/0/weights", "/cameras/0/perspective/yfov"].into_iter().enumerate()
    {
        point_at(&mut gltf, channel, pointer);
    }
    gltf.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    let mut loaded = load(&gltf);
    assert_eq!(warnings(&loaded), "");
    loaded.pose(1, 0.5).unwrap();
    assert_eq!(loaded.scene.bounds().unwrap()[0], [2.0, 1.0, 0.0]);
    assert_mentions(&warnings(&loaded), &["/cameras/0/perspective/yfov"]);
}

#[test]
fn a_pointer_to_one_weight_leaves_the_others_at_their_defaults() {
    let mut gltf = Gltf::wedge();
    let targets = [[0.0, 4.0, 0.0], [0.0, 0.0, 8.0]].map(|by| json!({ "POSITION": gltf.floats(&[by; 8]) }));
    (gltf.primitive()["targets"], gltf.json["meshes"][0]["weights"]) = (json!(targets), json!([0.25, 0]));
    gltf.channel(0, 0, "weights", "LINEAR", &[0.0, 2.0], &[0.0, 1.0]);
    point_at(&mut gltf, 0, "/nodes/0/weights/1");
    let mut loaded = load(&gltf);
    loaded.pose(1, 0.5).unwrap();
    assert_eq!(loaded.scene.bounds().unwrap()[0], [0.0, 1.0, 2.0]);
}

#[test]
fn a_volume_has_one_side() {
    let cull = |volume: Value| {
        let mut gltf = Gltf::wedge();
        let glass =
            json!({ "KHR_materials_transmission": { "transmissionFactor": 1 }, "KHR_materials_volume": volume });
        gltf.json["materials"] = json!([{ "doubleSided": true, "extensions": glass }]);
        gltf.primitive()["material"] = json!(0);
        load(&gltf).scene.objects[0].cull
    };
    assert_eq!([cull(json!({ "thicknessFactor": 1 })), cull(json!({}))], [Cull::Back, Cull::None]);
}

#[test]
fn an_extension_that_cannot_change_the_picture_is_no_warning_even_if_required() {
    let mut gltf = Gltf::wedge();
    gltf.json["extensionsRequired"] = json!(["KHR_xmp_json_ld", "EXT_structural_metadata", "OMI_physics_body"]);
    gltf.json["extensionsUsed"] = json!(["KHR_xmp_json_ld", "MSFT_lod", "MSFT_texture_dds"]);
    assert_eq!(warnings(&load(&gltf)), "");
    gltf.json["extensionsRequired"] = json!(["MSFT_texture_dds"]);
    assert_mentions(&refusal("m.glb", gltf.glb()), &["requires", "MSFT_texture_dds"]);
}
