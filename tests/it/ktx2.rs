//! KTX2 textures.
//!
//! The files hold a 22×16 picture of red and green above blue and half-clear white, split at (12, 8). They were made
//! by `basisu -ktx2 -mipmap`, with `-uastc` for one.

use serde_json::json;
use softshade::*;

use crate::formats::{from_bytes, warnings};
use crate::gltf::textured;
use crate::samples::Gltf;
use crate::support::*;

pub const FILES: [&[u8]; 2] = [include_bytes!("../data/etc1s.ktx2"), include_bytes!("../data/uastc.ktx2")];

fn with_texture(file: &[u8]) -> Gltf {
    let mut gltf = textured(json!({ "index": 0 }));
    gltf.json["images"] = json!([gltf.json["images"][0], { "bufferView": gltf.view(file), "mimeType": "image/ktx2" }]);
    gltf.json["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 1 } } }]);
    gltf.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    gltf
}

fn picture(gltf: &Gltf) -> Picture {
    from_bytes("m.glb", gltf.glb()).scene.objects[0].materials[0].texture.as_ref().unwrap().picture().clone()
}

#[test]
fn both_codings_give_the_picture_that_was_encoded() {
    for (file, tolerance) in FILES.into_iter().zip([8, 1]) {
        let picture = picture(&with_texture(file));
        assert_eq!(picture.size(), [22, 16]);
        for (x, y) in (0..22).flat_map(|x| (0..16).map(move |y| (x, y))) {
            let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 128]];
            let (pixel, expected) = (picture.pixel(x, y), quarters[(x / 12 + y / 8 * 2) as usize]);
            assert!((0..4).all(|part| pixel[part].abs_diff(expected[part]) <= tolerance), "{pixel:?} at {x}, {y}");
        }
    }
}

#[test]
fn a_fallback_is_preferred() {
    let mut gltf = with_texture(FILES[0]);
    gltf.json["textures"][0]["source"] = json!(0);
    assert_eq!(picture(&gltf).size(), [2, 2]);
}

#[test]
fn limits_bind_it_and_no_size_in_its_header_is_believed() {
    let mut limits = Limits::default();
    limits.texture_pixels = 22 * 16 - 1;
    let refusal = Loader::new().with_limits(limits).load_bytes("m.glb", with_texture(FILES[0]).glb());
    assert!(matches!(refusal, Err(Error::TooLarge { limit: "texture_pixels", .. })));

    // The count of layers, the place of the global data, and the first level's unpacked length.
    for (offset, expected) in [(35, "array"), (71, "damaged"), (101, "damaged")] {
        let mut file = FILES[1].to_vec();
        file[offset] = 0xff;
        assert_mentions(&warnings(&from_bytes("m.glb", with_texture(&file).glb())), &["image 1", expected]);
    }
}
