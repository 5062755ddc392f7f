//! Collision hulls and levels of detail, which every format tells by the same names.

use serde_json::json;

use crate::formats::{from_bytes, warnings};
use crate::samples::*;

/// Of nodes that each show the wedge. `group/part` is a part within a node that shows nothing.
fn drawn(names: &str) -> String {
    let mut gltf = Gltf::wedge();
    let mut nodes = Vec::new();
    for name in names.split(' ') {
        let (group, part) = name.split_once('/').unwrap_or(("", name));
        nodes.extend([json!({ "name": part, "mesh": 0 }), json!({ "name": group, "children": [nodes.len()] })]);
    }
    (gltf.json["nodes"], gltf.json["scenes"]) = (json!(nodes), json!([]));
    let loaded = from_bytes("m.glb", gltf.glb());
    assert_eq!(
        (warnings(&loaded).as_str(), loaded.scene.objects.len() + loaded.unused.len()),
        ("", names.split(' ').count())
    );
    Vec::from_iter(loaded.scene.objects.into_iter().map(|object| object.name)).join(" ")
}

#[test]
fn collision_hulls_are_left_out_unless_there_is_nothing_else() {
    assert_eq!(
        drawn("Stool UCX_Stool_01 ubx_Box USP_Stool UCP_Stool.001 art:UCX_a UCX_b/paint Stool-colonly"),
        "Stool"
    );
    assert_eq!(drawn("Stool_LOD0 USP_Stool_00"), "Stool_LOD0");
    for names in ["UCX_a UBX_b", "USP_Slide USP_Grip Bullet", "UCXL Stool"] {
        assert_eq!(drawn(names), names);
    }
}

#[test]
fn coarser_levels_are_left_out_beside_the_finest() {
    assert_eq!(drawn("Rock_LOD2 Rock_LOD0 Rock_lod_1 Rock_LOD10.001 Tree_LOD1"), "Rock_LOD0 Tree_LOD1");
    assert_eq!(drawn("Rock Rock_LOD1"), "Rock");
    assert_eq!(drawn("LOD0/fine LOD1/coarse"), "fine");
    assert_eq!(drawn("Rock/Rock_LOD1 Stone"), "Rock_LOD1 Stone");
    assert_eq!(drawn("CLOD0 CLOD1 A_LOD0 A_LODGE1"), "CLOD0 CLOD1 A_LOD0 A_LODGE1");
}
