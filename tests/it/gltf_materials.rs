//! glTF's material extensions, as they are read.

use serde_json::{Value, json};
use softshade::*;

use crate::compare::{painted, png};
use crate::formats::from_bytes;
use crate::gltf::textured;
use crate::samples::Gltf;
use crate::support::*;

/// Texture N is one texel of level N, with an alpha of 102. Texture 20 is broken.
fn with_material(material: Value) -> Gltf {
    let mut gltf = textured(Value::Null);
    let mut files = Vec::from_iter((0..20).map(|level| png(&painted([1, 1], |_, _| [level, level, level, 102]))));
    files.push(b"no picture".to_vec());
    gltf.json["images"] = files.iter().map(|file| json!({ "bufferView": gltf.view(file) })).collect();
    gltf.json["textures"] = (0..files.len()).map(|source| json!({ "source": source })).collect();
    gltf.json["extensionsRequired"] =
        material["extensions"].as_object().into_iter().flat_map(|all| all.keys()).map(|name| json!(name)).collect();
    gltf.json["materials"] = json!([material]);
    gltf
}

fn read(material: Value) -> Material {
    let loaded = Loader::new().load_bytes("m.glb", with_material(material).glb()).unwrap();
    Material::clone(&loaded.scene.objects[0].materials[0])
}

fn map(index: u8) -> Value {
    json!({ "index": index })
}

fn texel(map: &Option<Texture>) -> [u8; 4] {
    map.as_ref().unwrap().picture().pixel(0, 0)
}

#[test]
fn every_factor_and_map_reaches_its_field() {
    let written = json!({
        "occlusionTexture": { "index": 1, "strength": 0.125 },
        "extensions": {
            "KHR_materials_ior": { "ior": 2.25 },
            "KHR_materials_specular": { "specularFactor": 0.25, "specularTexture": map(2), "specularColorFactor": [3, 1, 0], "specularColorTexture": map(3) },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.375, "clearcoatTexture": map(4), "clearcoatRoughnessFactor": 0.5,
                "clearcoatRoughnessTexture": map(5), "clearcoatNormalTexture": { "index": 6, "scale": 2 },
            },
            "KHR_materials_sheen": { "sheenColorFactor": [0, 1, 0], "sheenColorTexture": map(7), "sheenRoughnessFactor": 0.625, "sheenRoughnessTexture": map(8) },
            "KHR_materials_transmission": { "transmissionFactor": 0.75, "transmissionTexture": map(9) },
            "KHR_materials_volume": { "thicknessFactor": 4, "thicknessTexture": map(10), "attenuationDistance": 5, "attenuationColor": [0, 0, 1] },
        },
    });
    assert_eq!(from_bytes("m.glb", with_material(written.clone()).glb()).warnings, []);
    let m = read(written);
    assert_eq!(
        [
            m.occlusion_strength,
            m.specular_weight,
            m.clearcoat,
            m.clearcoat_roughness,
            m.sheen_roughness,
            m.transmission
        ],
        [0.125, 0.25, 0.375, 0.5, 0.625, 0.75]
    );
    assert_eq!([m.ior, m.clearcoat_normal_scale, m.thickness, m.attenuation_distance], [2.25, 2.0, 4.0, 5.0]);
    assert_eq!(
        [m.specular_tint, m.sheen, m.attenuation_color],
        [[3.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Color::from)
    );
    let maps = [
        m.occlusion_map,
        m.specular_weight_map,
        m.specular_tint_map,
        m.clearcoat_map,
        m.clearcoat_roughness_map,
        m.clearcoat_normal_map,
        m.sheen_map,
        m.sheen_roughness_map,
        m.transmission_map,
        m.thickness_map,
    ];
    assert_eq!(maps.map(|map| texel(&map)[0]), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
}

#[test]
fn empty_extensions_change_nothing_and_wild_numbers_are_held_to_their_range() {
    let names = ["ior", "specular", "clearcoat", "sheen", "transmission", "volume"];
    let empty: Value = names.into_iter().map(|name| (format!("KHR_materials_{name}"), json!({}))).collect();
    assert_eq!(read(json!({ "extensions": empty })), read(json!({})));

    let wild = read(json!({ "extensions": {
        "KHR_materials_ior": { "ior": 0.5 },
        "KHR_materials_emissive_strength": { "emissiveStrength": 1e300 },
        "KHR_materials_transmission": { "transmissionFactor": 7 },
        "KHR_materials_volume": { "thicknessFactor": -1, "attenuationDistance": 0 },
    } }));
    assert_eq!([wild.ior, wild.transmission, wild.thickness, wild.attenuation_distance], [1., 1., 0., f32::INFINITY]);
    assert_eq!(wild.emission, Color::BLACK);
}

#[test]
fn specular_glossiness_keeps_its_specular_colour_and_glossiness() {
    let old = |values| read(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": values } }));
    let gold =
        old(json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25], "glossinessFactor": 0.75 }));
    assert_eq!((gold.ior, gold.metallic, gold.roughness), (0.0, 0.0, 0.25));
    assert_eq!((gold.diffuse, gold.specular_tint), (Color::BLACK, [1.0, 0.75, 0.25].into()));

    // 1 - 0.5 × 0.4 is 204 of 255.
    let mapped = old(json!({ "specularGlossinessTexture": map(7), "glossinessFactor": 0.5 }));
    assert_eq!((mapped.roughness, texel(&mapped.metallic_roughness_map)[1]), (1.0, 204));
    assert_eq!(texel(&mapped.specular_tint_map)[0], 7);
}

#[test]
fn a_lost_map_does_not_turn_the_whole_surface_to_glass_or_mirror() {
    let lost = |name: &str, values| read(json!({ "extensions": { format!("KHR_materials_{name}"): values } }));
    assert_eq!(
        lost("transmission", json!({ "transmissionFactor": 1, "transmissionTexture": map(20) })).transmission,
        0.0
    );
    assert_eq!(lost("pbrSpecularGlossiness", json!({ "specularGlossinessTexture": map(20) })).ior, 1.5);
}

#[test]
fn an_occlusion_map_dims_ambient_light_through_its_own_coordinates() {
    // The second set of coordinates lies on the blue texel, whose red is 0.
    let lit = |occlusion: Value| {
        let mut gltf = textured(Value::Null);
        gltf.json["materials"] = json!([{
            "pbrMetallicRoughness": { "metallicFactor": 0 }, "occlusionTexture": occlusion,
            "extensions": { "KHR_materials_specular": { "specularFactor": 0 } },
        }]);
        let mut scene = flat_view([2, 2], from_bytes("m.glb", gltf.glb()).scene.objects);
        scene.lights = vec![Light::ambient().with_intensity(0.8)];
        render(&scene).pixel(0, 0)
    };
    assert_pixel(lit(json!({ "index": 0 })), [0.8; 3]);
    assert_pixel(lit(json!({ "index": 0, "texCoord": 3, "strength": 0.75 })), [0.2; 3]);
}
