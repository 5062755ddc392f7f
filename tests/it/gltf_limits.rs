//! Small glTF files that ask for much.

use serde_json::{Value, json};
use softshade::*;

use crate::formats::from_bytes;
use crate::samples::Gltf;

fn with_nodes(mut gltf: Gltf, nodes: impl Iterator<Item = Value>) -> Gltf {
    (gltf.json["nodes"], gltf.json["scenes"]) = (nodes.collect(), json!([]));
    gltf
}

/// The name of the limit that refuses it.
fn refusing(gltf: &Gltf) -> Option<&'static str> {
    let mut limits = Limits::default();
    (limits.objects, limits.unpacked_bytes) = (1000, 1 << 20);
    match Loader::new().with_limits(limits).load_bytes("m.glb", gltf.glb()) {
        Err(Error::TooLarge { limit, .. }) => Some(limit),
        other => other.map(|_| None).unwrap(),
    }
}

#[test]
fn instances_do_not_multiply_a_long_name() {
    let mut gltf = with_nodes(Gltf::wedge(), (0..3).map(|_| json!({ "mesh": 0, "camera": 0 })));
    gltf.json["meshes"][0]["name"] = json!("é".repeat(9000));
    gltf.json["cameras"] = json!([{ "name": "n".repeat(9000), "perspective": { "yfov": 1 } }]);
    let loaded = from_bytes("m.glb", gltf.glb());
    assert_eq!((loaded.scene.objects[2].name.len(), loaded.cameras[2].0.len()), (256, 256));
}

#[test]
fn like_poses_share_a_mesh_and_unlike_ones_count_as_unpacked() {
    let mut gltf = Gltf::wedge();
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    let posed =
        |poses: u32| with_nodes(gltf.clone(), (0..900).map(|nth| json!({ "mesh": 0, "weights": [nth % poses] })));
    assert_eq!([2, 900].map(|poses| refusing(&posed(poses))), [None, Some("unpacked_bytes")]);
}

#[test]
fn shared_nodes_cameras_and_lights_are_held_to_the_limit_on_objects() {
    let level = |nth: usize| json!({ "children": [nth / 2 * 2 + 2, nth / 2 * 2 + 3] });
    let doubling = (0..200).map(level).chain([json!({ "mesh": 0 }), json!({})]);
    assert_eq!(refusing(&with_nodes(Gltf::wedge(), doubling)), Some("objects"));
    for node in [json!({ "camera": 0 }), json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } })] {
        let gltf = with_nodes(crate::gltf_reading::staged(Gltf::wedge()), std::iter::repeat_n(node, 1001));
        assert_eq!(refusing(&gltf), Some("objects"));
    }
}
