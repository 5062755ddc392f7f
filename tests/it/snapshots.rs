//! Scenes and meshes as bytes.

use std::sync::Arc;

use softshade::*;

use crate::support::*;

#[track_caller]
fn assert_survives(mut scene: Scene) {
    scene.size = [64, 48];
    let bytes = scene.to_bytes();
    let copy = Scene::from_bytes(&bytes).unwrap();
    assert!(render(&copy) == render(&scene) && copy.to_bytes() == bytes);
    assert_eq!(format!("{copy:?}"), format!("{scene:?}"));
}

/// Far from zero, with smoothing groups, a seam, a face without normals, a line and a point.
fn awkward() -> Scene {
    let obj = "v 5e6 0 0 1 0 0\nv 5000001 0 0 0 1 0\nv 5e6 1 0 0 0 1\nv 5e6 0 1 1 1 0\nv 5000001 1 1 0 1 1\n\
        vt 0 0\nvt 1 1\nvn 0 0 1\ns 1\nf 1/1 3/2 2/1\nf 1/2 2/2 4/1\ns off\nf 1 4 3\nf 2//1 3//1 4//1\nl 4 5\np 5\n";
    let mut scene = Loader::new().load_bytes("awkward.obj", obj).unwrap().scene;
    let texture = Texture::new(Picture::from_pixels([2, 1], [[255; 4], [90, 90, 200, 128]]).unwrap());
    scene.objects[0].materials = vec![Material::textured(texture).into()];
    let mesh = &scene.objects[0].mesh;
    let moved: Vec<[f64; 3]> = mesh.positions().map(|[x, y, z]| [x, y + 1.0, -z]).collect();
    scene.objects.push(Object::new(mesh.deform(&moved).build().unwrap()));
    scene.lights = vec![Light::ambient(), Light::spot([5e6, 5.0, 5.0], [0.0, -1.0, -1.0], [20.0, 30.0])];
    scene.size = [16, 12];
    scene
}

#[test]
fn every_gallery_scene_comes_back_the_same() {
    for entry in std::fs::read_dir("scenes").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            assert_survives(load(path).unwrap().scene);
        }
    }
    assert_survives(awkward());
}

#[test]
fn what_objects_share_is_written_once_and_stays_shared() {
    let texture = Texture::new(Picture::new([64, 64]).unwrap());
    let object = Object::new(Shape::Sphere.mesh()).with_material(Material::textured(texture.clone()));
    let repainted = object.clone().with_material(Material::textured(texture));
    let (one, three) = (Scene::new([object.clone()]), Scene::new([object.clone(), object, repainted]));
    assert!(three.to_bytes().len() < one.to_bytes().len() + 1000);

    let objects = Scene::from_bytes(&three.to_bytes()).unwrap().objects;
    assert!(objects[0].mesh == objects[2].mesh && Arc::ptr_eq(&objects[0].materials[0], &objects[1].materials[0]));
    let picture = |nth: usize| objects[nth].materials[0].texture.as_ref().unwrap().picture();
    assert!(std::ptr::eq(picture(0), picture(2)));
}

#[test]
fn other_bytes_are_refused() {
    let (scene, message) = (awkward(), |bytes: &[u8]| Scene::from_bytes(bytes).unwrap_err().to_string());
    let bytes = scene.to_bytes();
    assert_mentions(&message(&scene.objects[0].mesh.to_bytes()), &["scene", "this version"]);
    assert_mentions(&message(&[&bytes[..], &[0]].concat()), &["go on after"]);
    assert_mentions(&message(&bytes[..bytes.len() - 1]), &["cut short"]);
    assert!((0..bytes.len()).all(|length| Scene::from_bytes(&bytes[..length]).is_err()));
}

#[test]
fn a_damaged_byte_gives_an_error_or_a_scene_that_draws() {
    let (bytes, mut renderer) = (awkward().to_bytes(), Renderer::new());
    for (place, damage) in (0..bytes.len()).flat_map(|place| [(place, 0x01), (place, 0x7f)]) {
        let mut damaged = bytes.clone();
        damaged[place] ^= damage;
        if let Ok(mut scene) = Scene::from_bytes(&damaged) {
            scene.size = [16, 12];
            renderer.render(&scene).unwrap();
        }
    }
}

/// A triangle with a skin, a morph target and a camera. "Go" moves all three, and "Broken" is past the limits.
fn animated() -> Loaded {
    use base64::Engine;
    let floats: [&[f32]; 5] = [
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 0.0, 1.0, 0.5],
        &[0.0; 3],
    ];
    let mut bytes: Vec<u8> = floats.concat().iter().flat_map(|value| value.to_le_bytes()).collect();
    (bytes[117], bytes[121], bytes[125]) = (1, 1, 1);
    let accessor = |start: usize, kind: &str, count: usize, component: u32| serde_json::json!({ "bufferView": 0, "byteOffset": start, "type": kind, "count": count, "componentType": component });
    let channel = |sampler: usize, node: usize, path: &str| serde_json::json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    let data = base64::engine::general_purpose::STANDARD.encode(&bytes);
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0, "skin": 0 }, {}, { "children": [3] }, { "camera": 0, "translation": [0, 0, 5] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "skins": [{ "joints": [1, 2] }],
        "meshes": [{ "primitives": [{
            "attributes": { "POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 4 }, "targets": [{ "POSITION": 0 }],
        }] }],
        "animations": [
            { "name": "Go", "samplers": [{ "input": 2, "output": 3 }, { "input": 2, "output": 2 }],
              "channels": [channel(0, 2, "translation"), channel(1, 0, "weights")] },
            { "name": "Broken", "samplers": [{ "input": 2, "output": 5 }], "channels": [channel(0, 2, "scale")] },
        ],
        "accessors": [
            accessor(0, "VEC3", 3, 5126), accessor(36, "VEC4", 3, 5126), accessor(84, "SCALAR", 2, 5126),
            accessor(92, "VEC3", 2, 5126), accessor(116, "VEC4", 3, 5121),
            { "type": "VEC3", "count": 4_000_000_000_u32, "componentType": 5126 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": format!("data:application/octet-stream;base64,{data}") }],
    });
    Loader::new().load_bytes("m.gltf", document.to_string()).unwrap()
}

#[test]
fn what_was_loaded_comes_back_with_its_clips_and_cameras() {
    let mut original = animated();
    original.pose("Go", 0.25).unwrap();
    let mut copy = Loaded::from_bytes(&original.to_bytes()).unwrap();
    assert_eq!((&copy.animations, copy.shown_pose()), (&original.animations, Some((Clip::Number(1), 0.25))));
    for loaded in [&mut original, &mut copy] {
        loaded.play(0.25).unwrap();
        assert!(loaded.scene.objects[0].mesh.positions().eq([[0.0; 3], [1.5, 0.0, 0.0], [0.0, 2.0, 0.25]]));
        assert_eq!(loaded.cameras[0].1.position, Some([0.0, 0.5, 5.25]));
    }
    let [before, after] = [original, copy].map(|mut loaded| loaded.pose("Broken", 0.0).unwrap_err().to_string());
    assert_mentions(&after, &[&before]);
}

#[test]
fn a_damaged_rig_gives_an_error_or_a_pose() {
    let (bytes, mut posed) = (animated().to_bytes(), 0);
    for (place, damage) in (0..bytes.len()).flat_map(|place| [(place, 0x01), (place, 0x7f)]) {
        let mut damaged = bytes.clone();
        damaged[place] ^= damage;
        posed += usize::from(Loaded::from_bytes(&damaged).and_then(|mut loaded| loaded.pose(1, 0.5)).is_ok());
    }
    assert!((1..2 * bytes.len()).contains(&posed));
}
