//! glTF's finer points, and what is forgiven in it.

use serde_json::{Value, json};
use softshade::*;

use crate::compare::{painted, png};
use crate::formats::{assert_is_the_wedge, from_bytes, refusal};
use crate::gltf::textured;
use crate::samples::*;
use crate::support::*;

fn load(gltf: &Gltf) -> Loaded {
    from_bytes("m.glb", gltf.glb())
}

fn picture(gltf: &Gltf, shading: Shading) -> Picture {
    let mut objects = load(gltf).scene.objects;
    objects[0].shading = shading;
    render(&flat_view([4, 4], objects))
}

fn warnings(loaded: &Loaded) -> String {
    loaded.warnings.iter().map(ToString::to_string).collect()
}

/// A square whose normal map tilts along both tangents, which are not those that its coordinates imply.
pub fn bumpy(tangent: [f32; 4]) -> Gltf {
    let mut gltf = textured(json!({ "index": 0 }));
    gltf.primitive()["attributes"]["NORMAL"] = json!(gltf.floats(&[[0.0, 0.0, 1.0]; 4]));
    gltf.primitive()["attributes"]["TANGENT"] = json!(gltf.floats(&[tangent; 4]));
    gltf.json["images"] = json!([{ "bufferView": gltf.view(&png(&painted([1, 1], |_, _| [200, 160, 220, 255]))) }]);
    gltf.json["materials"] = json!([{ "normalTexture": { "index": 0 } }]);
    gltf
}

pub fn skinned(mut gltf: Gltf, joint: Value) -> Gltf {
    gltf.primitive()["attributes"]["JOINTS_0"] = json!(gltf.accessor(&[[0u8; 4]; 4], 5121, "VEC4"));
    gltf.primitive()["attributes"]["WEIGHTS_0"] = json!(gltf.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]));
    (gltf.json["skins"], gltf.json["nodes"]) = (json!([{ "joints": [1] }]), json!([{ "mesh": 0, "skin": 0 }, joint]));
    gltf
}

#[test]
fn a_joint_moves_winding_and_tangents_as_a_node_does() {
    for mut pose in
        [json!({}), json!({ "scale": [-1, 1, 1] }), json!({ "scale": [2, -1, 1], "rotation": [0, 0, 1, 1] })]
    {
        let mut rigid = bumpy([0.6, 0.8, 0.0, 1.0]);
        let posed = picture(&skinned(rigid.clone(), pose.clone()), Shading::Normals);
        pose["mesh"] = json!(0);
        rigid.json["nodes"][0] = pose;
        assert_ne!(middle(&posed), [0, 0, 0, 255]);
        assert_eq!(count_differences(&posed, &picture(&rigid, Shading::Normals), 1), 0);
    }
}

#[test]
fn a_morph_moves_tangents() {
    let mut gltf = bumpy([1.0, 0.0, 0.0, 1.0]);
    gltf.primitive()["targets"] = json!([{ "TANGENT": gltf.floats(&[[-2.0, 2.0, 0.0]; 4]) }]);
    gltf.json["nodes"][0]["weights"] = json!([0.5]);
    assert_eq!(picture(&gltf, Shading::Normals), picture(&bumpy([0.0, 1.0, 0.0, 1.0]), Shading::Normals));
}

#[test]
fn no_material_is_opaque_and_a_cutoff_over_one_hides_all() {
    let [faint, solid] = [0.2, 1.0].map(|alpha| {
        let mut gltf = Gltf::wedge();
        gltf.primitive()["attributes"]["COLOR_0"] = json!(gltf.floats(&[[1.0, 0.5, 0.0, alpha]; 8]));
        picture(&gltf, Shading::Phong)
    });
    assert_eq!(faint, solid);
    for (cutoff, expected) in [(1.0, [255, 0, 0, 255]), (1.01, [0, 0, 0, 255])] {
        let mut gltf = textured(json!({ "index": 0 }));
        (gltf.json["materials"][0]["alphaMode"], gltf.json["materials"][0]["alphaCutoff"]) =
            (json!("MASK"), json!(cutoff));
        assert_eq!(picture(&gltf, Shading::Phong).pixel(1, 1), expected);
    }
}

#[test]
fn a_sampler_has_two_filters() {
    use Filter::*;
    for (written, expected) in [
        (None, None),
        (Some(9728), Some(Nearest)),
        (Some(9729), Some(Bilinear)),
        (Some(9984), Some(Trilinear)),
        (Some(9987), Some(Trilinear)),
    ] {
        let mut gltf = textured(json!({ "index": 0 }));
        (gltf.json["samplers"], gltf.json["textures"][0]["sampler"]) =
            (json!([{ "magFilter": 9728, "minFilter": written }]), json!(0));
        let texture = load(&gltf).scene.objects[0].materials[0].texture.clone().unwrap();
        assert_eq!((texture.filter.magnified, texture.filter.minified), (Nearest, expected.unwrap_or(Nearest)));
    }
}

/// With two cameras, a sun, and a lamp that ends short of the model.
pub fn staged(mut gltf: Gltf) -> Gltf {
    let light = |number: usize| json!({ "KHR_lights_punctual": { "light": number } });
    gltf.json["cameras"] =
        json!([{ "perspective": { "yfov": 1, "aspectRatio": 2 } }, { "orthographic": { "xmag": 6, "ymag": 2 } }]);
    gltf.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional" }, { "type": "point", "range": 2 }] } });
    let nodes = gltf.json["nodes"].as_array_mut().unwrap();
    let first = nodes.len();
    nodes.extend([0, 1].map(|nth| json!({ "camera": nth, "translation": [0, 0, 9], "extensions": light(nth) })));
    nodes[0]["children"] = json!([first, first + 1]);
    gltf
}

#[test]
fn cameras_keep_their_aspect_and_lights_their_range() {
    let Loaded { cameras, lights, .. } = load(&staged(Gltf::wedge()));
    assert_eq!([cameras[0].1.aspect, cameras[1].1.aspect], [Some(2.0), Some(3.0)]);
    let expected = [Light::directional([0.0, 0.0, -1.0]), Light::point([0.0, 0.0, 9.0]).with_range(2.0)];
    assert_eq!(lights, expected.map(|light| light.with_falloff(Falloff::Quadratic).with_intensity(1.5)));
}

#[test]
fn json_may_be_written_in_any_way_that_means_the_same() {
    let clean = Gltf::wedge().text();
    for (from, to) in [
        (r#""count":8"#, r#""count":8.0"#),
        (r#""count":36"#, r#""count":3.6e1"#),
        (r#""POSITION":0"#, r#""POSITION":0.0"#),
        (r#""mesh":0"#, r#""mesh":7,"mesh":0"#),
        (r#""mesh":0"#, r#""mesh":0,"children":null,"extensions":[],"name":12"#),
    ] {
        assert!(clean.contains(from));
        let loaded = from_bytes("m.gltf", clean.replace(from, to));
        assert_eq!(warnings(&loaded), "");
        assert_is_the_wedge(loaded.scene, to);
    }
    assert_mentions(&refusal("m.gltf", clean.replace(r#""count":8"#, r#""count":8.5"#)), &["8.5", "whole number"]);
}

#[test]
fn a_node_with_two_parents_is_drawn_under_each() {
    let mut gltf = Gltf::wedge();
    gltf.json["nodes"] = json!([{ "children": [1, 2, 2] }, { "children": [2], "translation": [0, 0, 4] }, { "mesh": 0, "name": "wheel" }]);
    let loaded = load(&gltf);
    assert_mentions(&warnings(&loaded), &["parent", "wheel"]);
    let origins: Vec<_> = loaded.scene.objects.iter().map(|object| object.transform.apply([0.0; 3])).collect();
    assert_eq!(origins, [[0.0, 0.0, 4.0], [0.0; 3]]);
}

#[test]
fn a_broken_part_that_is_not_geometry_is_a_warning_by_name() {
    type Damage = fn(&mut Gltf);
    let cases: [(Damage, &str); 8] = [
        (|gltf| gltf.primitive()["material"] = json!(-1), "material -1"),
        (|gltf| gltf.json["textures"] = json!([]), "texture 0"),
        (|gltf| gltf.json["images"] = json!([{ "uri": "data:;base64,!" }]), "data URI"),
        (|gltf| gltf.json["scene"] = json!(4), "scene 4"),
        (|gltf| gltf.json["nodes"][0]["camera"] = json!(2), "camera 2"),
        (|gltf| gltf.json["skins"] = json!([]), "skin 0"),
        (|gltf| gltf.primitive()["attributes"]["COLOR_0"] = json!(gltf.floats(&[[0.0; 3]])), "COLOR_0"),
        (|gltf| gltf.json["extensionsUsed"] = json!(["KHR_materials_subsurface"]), "KHR_materials_subsurface"),
    ];
    for (damage, expected) in cases {
        let mut gltf = skinned(textured(json!({ "index": 0 })), json!({}));
        damage(&mut gltf);
        assert_mentions(&warnings(&load(&gltf)), &[expected]);
    }
}

#[cfg(feature = "cli")]
#[test]
fn info_lists_animations_and_unused_parts_without_a_warning() {
    let mut gltf = textured(json!({ "index": 0 }));
    let inputs = [[0.0f32, 2.1], [0.0, 0.5]].map(|times| json!({ "input": gltf.accessor(&times, 5126, "SCALAR") }));
    gltf.json["animations"] = json!([{ "name": "Walk", "samplers": inputs }]);
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "name": "Spare" }]);
    let folder = Folder::new().with("m.glb", gltf.glb());
    let info = folder.json("info m.glb --json");
    assert_eq!((&info["animations"], &info["warnings"]), (&json!([{ "name": "Walk", "seconds": 2.1 }]), &json!([])));
    assert_eq!(info["unused"], json!(["scene \"Spare\"", "attribute \"TEXCOORD_3\""]));
    assert_mentions(&String::from_utf8(folder.succeed("info m.glb")).unwrap(), &["Walk, 2.1 s", "Spare"]);
    folder.succeed("render m.glb --strict --size 8x8 -o m.png");
}
