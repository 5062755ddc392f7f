//! Material variants.

use serde_json::json;
use softshade::*;

use crate::formats::{from_bytes, warnings};
use crate::gltf::textured;
use crate::samples::Gltf;
use crate::support::*;

const WHITE: [u8; 4] = [255; 4];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// White at first. Blue comes from coordinates that only that variant needs, and `Plain` has no material of its own.
fn shoe() -> Gltf {
    let mut gltf = textured(json!(null));
    let unlit = |pbr| json!({ "pbrMetallicRoughness": pbr, "extensions": { "KHR_materials_unlit": {} } });
    gltf.json["materials"] = json!([
        unlit(json!({})),
        unlit(json!({ "baseColorFactor": [0, 1, 0, 1] })),
        unlit(json!({ "baseColorTexture": { "index": 0, "texCoord": 3 } })),
    ]);
    gltf.json["materials"][2]["doubleSided"] = json!(true);
    gltf.json["extensionsRequired"] = json!(["KHR_materials_variants"]);
    let names = ["Green", "Blue", "Plain", "Green"].map(|name| json!({ "name": name }));
    gltf.json["extensions"] = json!({ "KHR_materials_variants": { "variants": names } });
    let mappings = json!([{ "material": 1, "variants": [0, 3] }, { "material": 2, "variants": [1] }]);
    gltf.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
    gltf
}

fn color(objects: &[Object]) -> [u8; 4] {
    render(&flat_view([2, 2], objects.to_vec())).pixel(0, 0)
}

#[test]
fn a_loaded_or_copied_scene_takes_any_variant_and_goes_back() {
    let loaded = from_bytes("m.glb", shoe().glb());
    assert_eq!((warnings(&loaded).as_str(), color(&loaded.scene.objects)), ("", WHITE));
    for mut scene in [Scene::from_bytes(&loaded.scene.to_bytes()).unwrap(), loaded.scene] {
        assert_eq!(scene.variants(), ["Green", "Blue", "Plain", "Green 4"]);
        for (name, expected, cull) in [
            (Some("Blue"), BLUE, Cull::None),
            (Some("Plain"), WHITE, Cull::Back),
            (Some("Green 4"), GREEN, Cull::Back),
            (None, WHITE, Cull::Back),
        ] {
            scene.set_variant(name).unwrap();
            assert_eq!((color(&scene.objects), scene.objects[0].cull), (expected, cull), "{name:?}");
        }
        assert_mentions(&scene.set_variant(Some("blu")).unwrap_err().to_string(), &["variant", "\"Blue\""]);
    }
}

#[test]
fn each_object_of_a_scene_file_has_its_own_variant_under_its_material() {
    let objects = "[[object]]\nmesh = 'm.glb'\nvariant = 'Blue'\n[[object]]\nmesh = 'm.glb'\nvariant = 1\n\
        material = 'lit'\n[material.lit]\ninherit = true\nemission = [1, 0, 0]";
    let folder = Folder::new().with("m.glb", shoe().glb()).with("s.toml", objects);
    let mut scene = folder.load("s.toml").scene;
    assert_eq!([color(&scene.objects[..1]), color(&scene.objects[1..])], [BLUE, [255, 255, 0, 255]]);
    scene.set_variant(Some("Blue")).unwrap();
    assert_eq!(color(&scene.objects[1..]), [255, 0, 255, 255]);

    let folder = folder.with("s.toml", "[[object]]\nshape = 'cube'\nvariant = 'Blue'");
    assert_mentions(&folder.refusal("s.toml"), &["s.toml:3:", "no material variants"]);
}

#[test]
fn a_variant_whose_material_is_missing_keeps_the_default() {
    let mut gltf = shoe();
    gltf.json["materials"].as_array_mut().unwrap().pop();
    let mut loaded = from_bytes("m.glb", gltf.glb());
    assert_mentions(&warnings(&loaded), &["material 2"]);
    loaded.scene.set_variant(Some("Blue")).unwrap();
    assert_eq!(color(&loaded.scene.objects), WHITE);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_lists_variants_and_draws_one() {
    let folder = Folder::new().with("m.glb", shoe().glb());
    assert_eq!(folder.json("info m.glb --json")["variants"], json!(["Green", "Blue", "Plain", "Green 4"]));
    assert_mentions(&String::from_utf8(folder.succeed("info m.glb")).unwrap(), &["variant 2  Blue"]);
    folder.succeed("render m.glb --variant Blue --size 9x9 -o m.png");
    assert_eq!(middle(&Picture::open(folder.path("m.png")).unwrap()), BLUE);
    assert_mentions(&folder.fail("render m.glb --variant Red"), &["--variant", "Red"]);
}
