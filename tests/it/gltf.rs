//! glTF.

use serde_json::{Value, json};
use softshade::*;

use crate::compare::{painted, png};
use crate::formats::{assert_is_the_wedge, from_bytes, refusal};
use crate::samples::*;
use crate::support::*;
use crate::textures::poster;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn scene(gltf: &Gltf) -> Scene {
    from_bytes("m.glb", gltf.glb()).scene
}

fn moved(change: impl Fn([f32; 3]) -> [f32; 3]) -> Gltf {
    let mut gltf = Gltf::wedge();
    gltf.primitive()["attributes"]["POSITION"] = json!(gltf.floats(&POINTS.map(change)));
    gltf
}

/// An unlit square from -1 to 1, whose texture has red, green above blue, black. Its second set of coordinates is all on blue.
pub fn textured(texture_use: Value) -> Gltf {
    let mut gltf = Gltf::wedge();
    let attributes = json!({
        "POSITION": gltf.floats(&[[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]]),
        "TEXCOORD_0": gltf.floats(&[[0., 1.], [1., 1.], [1., 0.], [0., 0.]]),
        "TEXCOORD_3": gltf.floats(&[[0.25, 0.75]; 4]),
    });
    *gltf.primitive() = json!({ "attributes": attributes, "material": 0, "indices": gltf.accessor(&[0u8, 1, 2, 0, 2, 3], 5121, "SCALAR") });
    gltf.json["images"] = json!([{ "bufferView": gltf.view(&png(&painted([2, 2], |x, y| [RED, GREEN, BLUE, [0, 0, 0, 255]][(x + 2 * y) as usize]))) }]);
    gltf.json["textures"] = json!([{ "source": 0 }]);
    gltf.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": texture_use }, "extensions": { "KHR_materials_unlit": {} } }]);
    gltf
}

#[test]
fn bytes_may_be_in_a_glb_a_data_uri_or_a_file_but_not_at_a_url() {
    let mut gltf = Gltf::wedge();
    assert_is_the_wedge(scene(&gltf), "GLB");
    assert_is_the_wedge(from_bytes("m.gltf", gltf.text()).scene, "data URI");
    gltf.json["buffers"] = json!([{ "uri": "caf%C3%A9%20table.bin" }]);
    assert_is_the_wedge(
        Folder::new().with("m.gltf", gltf.json.to_string()).with("café table.bin", &gltf.data).load("m.gltf").scene,
        "file",
    );
    gltf.json["buffers"] = json!([{ "uri": "https://example.invalid/a.bin" }]);
    assert_mentions(&refusal("m.gltf", gltf.json.to_string()), &["no URL"]);
}

#[test]
fn nodes_compose_and_instances_share_a_mesh() {
    let mut gltf = moved(|[x, y, z]| [y, -(x - 3.0) / 2.0, z]);
    let quarter_turn = [0.0, 0.0, 0.5f64.sqrt(), 0.5f64.sqrt()];
    gltf.json["nodes"] = json!([{ "matrix": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1], "children": [1] }, { "rotation": quarter_turn, "mesh": 0 }]);
    assert_is_the_wedge(scene(&gltf), "a tree");

    let mut gltf = Gltf::wedge();
    gltf.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": gltf.floats(&[[0.0; 3], [0.0, 0.0, 4.0]]) } } });
    let scene = scene(&gltf);
    assert!(scene.objects[0].mesh == scene.objects[1].mesh && scene.bounds().unwrap()[1] == [2.0, 1.5, 5.0]);
}

#[test]
fn accessors_may_be_strided_normalised_or_sparse() {
    let mut gltf = Gltf::wedge();
    let quantized = gltf.accessor(&POINTS.map(|[x, y, z]| [x, y, z, 9.0].map(|part| (part * 2.0) as u8)), 5121, "VEC3");
    (gltf.json["accessors"][quantized]["normalized"], gltf.json["bufferViews"][quantized]["byteStride"]) =
        (json!(true), json!(4));
    (gltf.primitive()["attributes"]["POSITION"], gltf.json["nodes"][0]["scale"]) =
        (json!(quantized), json!([127.5, 127.5, 127.5]));
    assert_is_the_wedge(scene(&gltf), "quantized");

    let mut gltf = moved(|point| if point == POINTS[6] { [7.0; 3] } else { point });
    let sparse = json!({ "count": 1, "indices": { "bufferView": gltf.view(&[6]), "componentType": 5121 }, "values": { "bufferView": gltf.view(bytemuck::cast_slice(&POINTS[6])) } });
    gltf.json["accessors"][2]["sparse"] = sparse;
    assert_is_the_wedge(scene(&gltf), "sparse");
}

#[test]
fn morphs_and_skins_take_their_default_pose() {
    let mut gltf = moved(|[x, y, z]| [x, y - 1.0, z]);
    gltf.primitive()["targets"] = json!([{ "POSITION": gltf.floats(&[[0.0, 4.0, 0.0]; 8]) }]);
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    assert_is_the_wedge(scene(&gltf), "morph");

    // Half from a joint that moves by 6 - 2 and half from one that stays. The mesh's own node does not count.
    let mut gltf = moved(|[x, y, z]| [x - 2.0, y, z]);
    gltf.primitive()["attributes"]["JOINTS_0"] = json!(gltf.accessor(&[[0u8, 1, 9, 9]; 8], 5121, "VEC4"));
    gltf.primitive()["attributes"]["WEIGHTS_0"] = json!(gltf.floats(&[[0.5, 0.5, 0.0, 0.0]; 8]));
    let shift = |x: f32| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, 0., 0., 1.];
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.floats(&[shift(-2.0), shift(0.0)]) }]);
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "translation": [6, 0, 0] }, {}]);
    assert_is_the_wedge(scene(&gltf), "skin");
}

#[test]
fn meshopt_and_draco_decode() {
    use meshoptimizer_rs::codec;
    let mut gltf = Gltf::wedge();
    let packed =
        codec::encode_vertex_buffer(bytemuck::cast_slice(&POINTS), 8, 12, Default::default(), &mut Default::default())
            .unwrap();
    let view = gltf.view(&packed);
    let mut meshopt = gltf.json["bufferViews"][view].clone();
    (meshopt["count"], meshopt["byteStride"], meshopt["mode"]) = (json!(8), json!(12), json!("ATTRIBUTES"));
    gltf.json["bufferViews"][0] =
        json!({ "buffer": 1, "byteLength": 96, "extensions": { "EXT_meshopt_compression": meshopt } });
    assert_is_the_wedge(scene(&gltf), "meshopt");

    let (mut mesh, mut positions) = (draco_core::Mesh::new(), draco_core::PointAttribute::new());
    positions.init(draco_core::GeometryAttributeType::Position, 3, draco_core::DataType::Float32, false, 8);
    positions.buffer_mut().write(0, bytemuck::cast_slice(&POINTS));
    mesh.set_num_points(8);
    mesh.add_attribute(positions);
    triangles().into_iter().for_each(|triangle| mesh.add_face(triangle.map(draco_core::PointIndex)));
    let (mut encoder, mut packed) = (draco_core::MeshEncoder::new(), draco_core::EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&draco_core::EncoderOptions::new(), &mut packed).unwrap();
    let mut gltf = Gltf::wedge();
    gltf.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": gltf.view(packed.data()), "attributes": { "POSITION": 0 } } });
    (0..2).for_each(|accessor| gltf.json["accessors"][accessor]["bufferView"] = Value::Null);
    assert_is_the_wedge(scene(&gltf), "Draco");
}

#[test]
fn every_primitive_mode_draws_its_own_faces() {
    for (mode, order, faces) in [
        (0, [0u8, 1, 2, 3], 4),
        (1, [0, 1, 2, 3], 2),
        (2, [0, 1, 2, 3], 4),
        (3, [0, 1, 2, 3], 3),
        (5, [0, 1, 3, 2], 2),
        (6, [0, 1, 2, 3], 2),
    ] {
        let mut gltf = textured(json!({ "index": 0 }));
        gltf.primitive()["indices"] = json!(gltf.accessor(&order, 5121, "SCALAR"));
        gltf.primitive()["mode"] = json!(mode);
        let numbers = Renderer::new().faces(&scene(&gltf));
        assert_eq!(std::collections::BTreeSet::from_iter(numbers).len(), faces + 1, "mode {mode}");
    }
}

#[test]
fn textures_start_at_the_top_left_and_follow_their_set_and_transform() {
    let top_row = |texture_use| {
        let picture = render(&flat_view([2, 2], scene(&textured(texture_use)).objects));
        [picture.pixel(0, 0), picture.pixel(1, 0)]
    };
    let transformed =
        |transform: Value| top_row(json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } }));
    assert_eq!(top_row(json!({ "index": 0 })), [RED, GREEN]);
    assert_eq!(top_row(json!({ "index": 0, "texCoord": 3 })), [BLUE, BLUE]);
    assert_eq!(transformed(json!({ "offset": [0.5, 0] })), [GREEN, RED]);
    // A quarter turn takes (u, v) to (v, -u).
    assert_eq!(transformed(json!({ "rotation": std::f64::consts::FRAC_PI_2 })), [BLUE, RED]);
}

#[test]
fn a_material_keeps_its_factors_alpha_mode_and_sidedness() {
    let mut gltf = textured(json!({ "index": 0 }));
    assert_eq!(
        (scene(&gltf).objects[0].cull, scene(&gltf).objects[0].materials[0].transparency),
        (Cull::Back, Transparency::Opaque)
    );
    gltf.json["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }]);
    gltf.json["textures"] = json!([{ "sampler": 0, "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    gltf.json["materials"] = json!([{
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 0.75], "baseColorTexture": { "index": 0 }, "roughnessFactor": 0.25 },
        "emissiveFactor": [1, 0, 0], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 3 } },
        "alphaMode": "MASK", "doubleSided": true,
    }]);
    let object = &scene(&gltf).objects[0];
    let (material, texture) = (&object.materials[0], object.materials[0].texture.as_ref().unwrap());
    assert_eq!(
        (material.reflection, material.metallic, material.roughness, material.opacity),
        (Reflection::Pbr, 1.0, 0.25, 0.75)
    );
    assert_eq!(
        (material.emission, material.transparency, object.cull),
        ([3.0, 0.0, 0.0].into(), Transparency::Cutout(0.5), Cull::None)
    );
    assert_eq!((texture.filter, texture.wrap), (Filter::Nearest.into(), [Wrap::Clamp, Wrap::Mirror]));
}

#[test]
fn the_brdf_is_the_specifications_in_every_mode() {
    let pi = std::f64::consts::PI;
    // The light is 80° from the normal, which points at the viewer.
    let (to_light, half) = (80f64.to_radians().cos(), 40f64.to_radians().cos());
    for (metallic, roughness, shading) in [
        (0.0, 0.3, Shading::Phong),
        (1.0, 0.7, Shading::Flat),
        (0.4, 1.0, Shading::Gouraud),
        (1.0, 0.5, Shading::Derivative),
    ] {
        let a2 = f64::powi(roughness, 4);
        let distribution = a2 / (pi * (half * half * (a2 - 1.0) + 1.0).powi(2));
        let specular = distribution / (to_light + (a2 + (1.0 - a2) * to_light * to_light).sqrt()) / 2.0;
        let fresnel = |head_on: f64| head_on + (1.0 - head_on) * (1.0 - half).powi(5);
        let brdf = |base: f64| {
            (1.0 - metallic) * (base / pi * (1.0 - fresnel(0.04)) + specular * fresnel(0.04))
                + metallic * specular * fresnel(base)
        };

        let mut material = Material::matte([0.9, 0.3, 0.0]);
        (material.reflection, material.metallic, material.roughness) =
            (Reflection::Pbr, metallic as f32, roughness as f32);
        let mut scene = poster([1, 1], material);
        (scene.objects[0].shading, scene.lights) =
            (shading, vec![Light::directional([80f64.to_radians().sin(), 0.0, -to_light]).with_intensity(4.0)]);
        assert_pixel(middle(&render(&scene)), [0.9, 0.3, 0.0].map(|base| 4.0 * pi * to_light * brdf(base)));
    }
}

#[test]
fn polished_metal_is_not_black_in_the_studio() {
    let mut scene = gallery("pbr");
    scene.objects.truncate(1);
    (scene.background, scene.camera) = (Background::Transparent, Camera::default());
    let reds: Vec<u8> = render(&scene).pixels().iter().filter(|pixel| pixel[3] == 255).map(|pixel| pixel[0]).collect();
    assert!(reds.iter().all(|&red| red > 70) && reds.iter().filter(|&&red| red > 160).count() > reds.len() / 3);
}

#[test]
fn the_files_cameras_and_lights_are_offered() {
    let mut gltf = Gltf::wedge();
    gltf.json["cameras"] =
        json!([{ "name": "front", "perspective": { "yfov": std::f64::consts::FRAC_PI_2, "znear": 0.5 } }]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 683, "color": [1, 0, 0] }] } });
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "camera": 0, "translation": [1, 0.75, 5.5], "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    let Loaded { scene, cameras, lights, .. } = from_bytes("m.glb", gltf.glb());
    let mut expected = Camera::look_at([1.0, 0.75, 5.5], [1.0, 0.75, 0.5]);
    (expected.projection, expected.near) = (Projection::Perspective { fov: 90.0 }, Some(0.5));
    assert_eq!((cameras, scene.camera, scene.lights), (vec![("front".into(), expected)], Camera::default(), vec![]));
    assert_eq!(
        lights,
        [Light::directional([0.0, 0.0, -1.0])
            .with_falloff(Falloff::Quadratic)
            .with_color([1.0, 0.0, 0.0])
            .with_intensity(1.5)]
    );
}

#[test]
fn a_saved_obj_brings_the_materials_and_textures_along() {
    let (folder, loaded) = (Folder::new(), from_bytes("m.glb", textured(json!({ "index": 0 })).glb()));
    loaded.save_obj(folder.path("out.obj")).unwrap();
    let mut objects = folder.load("out.obj").scene.objects;
    objects
        .iter_mut()
        .flat_map(|object| &mut object.materials)
        .for_each(|material| std::sync::Arc::make_mut(material).unlit = true);
    assert!(render(&flat_view([2, 2], objects)) == render(&flat_view([2, 2], loaded.scene.objects)));
}

#[test]
fn a_faulty_document_is_refused_by_name() {
    for (key, value, expected) in [
        ("asset", json!({ "version": "1.0" }), "glTF 1.0"),
        ("extensionsRequired", json!(["EXT_texture_avif"]), "EXT_texture_avif"),
        ("nodes", json!([{ "children": [1] }, { "children": [0] }]), "ancestors"),
        ("nodes", json!([{ "mesh": 3 }]), "mesh 3"),
        ("nodes", json!([{}]), "nothing to draw"),
        (
            "accessors",
            json!([{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 7 }, Gltf::wedge().json["accessors"][1]]),
            "vertex 7",
        ),
        (
            "accessors",
            json!([{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 90_000_000 }, Gltf::wedge().json["accessors"][1]]),
            "past the end",
        ),
    ] {
        let mut gltf = Gltf::wedge();
        gltf.json[key] = value;
        assert_mentions(&refusal("m.glb", gltf.glb()), &["m.glb", expected]);
    }
}
