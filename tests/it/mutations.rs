//! Seeded damage that gets past a parser's first checks. `formats` damages every model format byte by byte.

use image::ImageFormat;
use serde_json::{Value, json};
use softshade::*;

use crate::gltf_reading::{bumpy, skinned, staged};
use crate::picture_files::{exr, gif, ramp};

/// Whether it gave a picture. A panic fails the test.
fn draws(renderer: &mut Renderer, name: &str, bytes: Vec<u8>) -> bool {
    let mut limits = Limits::default();
    (limits.triangles, limits.unpacked_bytes) = (10_000, 1 << 20);
    let Ok(mut loaded) = Loader::new().with_limits(limits).load_bytes(name, bytes) else { return false };
    _ = loaded.play(0.4);
    let Loaded { mut scene, cameras, lights, .. } = loaded;
    scene.size = [24, 16];
    let drawn = renderer.render(&scene).is_ok();
    assert_eq!(renderer.render_images(&scene, &[scene.view()], &[softshade::Output::Faces]).is_ok(), drawn);
    (scene.camera, scene.lights) = (cameras.first().map_or(scene.camera, |(_, camera)| camera.clone()), lights);
    renderer.render(&scene).is_ok()
}

/// Every beginning of a file, and copies with a few bytes changed, give a picture or an error.
pub fn survives_damage(name: &str, whole: &[u8]) {
    let (mut random, mut renderer) = (fastrand::Rng::with_seed(8), Renderer::new());
    assert!(draws(&mut renderer, name, whole.into()), "{name}");
    for round in 0..150 {
        let mut bytes = whole[..if round % 3 == 0 { random.usize(1..whole.len()) } else { whole.len() }].to_vec();
        let reach = if round % 2 == 0 { bytes.len().min(400) } else { bytes.len() };
        (0..random.u8(1..4)).for_each(|_| bytes[random.usize(..reach)] = random.u8(..));
        draws(&mut renderer, name, bytes);
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(items) => items.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

#[test]
fn a_gltf_with_any_numbers_gives_a_picture_or_an_error() {
    let (mut random, mut renderer, mut drawn) = (fastrand::Rng::with_seed(5), Renderer::new(), 0);
    let mut whole = staged(skinned(bumpy([1.0, 0.0, 0.0, 1.0]), json!({ "scale": [-1, 1, 1] })));
    (whole.primitive()["targets"], whole.json["nodes"][0]["weights"]) =
        (json!([{ "POSITION": 2, "TANGENT": 2 }]), json!([0.5]));
    whole.channel(0, 1, "rotation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.6, 0.8]);
    whole.channel(0, 0, "weights", "CUBICSPLINE", &[0.0, 1.0], &[0.0, 0.2, 1.0, 1.0, 0.7, 0.0]);
    for _ in 0..400 {
        let mut gltf = whole.clone();
        for _ in 0..random.u8(1..3) {
            let number = random.choice([-1.0, 0.0, 1.0, 2.0, 3.0, 5.0, 0.5, 1e-40, 4e9, 1e18, 1e300]);
            *random.choice(numbers(&mut gltf.json)).unwrap() = json!(number);
        }
        *random.choice(&mut gltf.data).unwrap() = random.u8(..);
        drawn += usize::from(draws(&mut renderer, "m.glb", gltf.glb()));
    }
    assert!(drawn > 80, "only {drawn} were drawn");
}

#[test]
fn a_damaged_texture_gives_a_picture_or_an_error() {
    let (mut random, mut renderer, mut drawn) = (fastrand::Rng::with_seed(6), Renderer::new(), 0);
    let files = [ramp(ImageFormat::Jpeg), ramp(ImageFormat::Tiff), ramp(ImageFormat::Png), exr([0.5; 4]), gif()];
    #[cfg(feature = "ktx2")]
    let files = files.into_iter().chain(crate::ktx2::FILES.map(Vec::from));
    for whole in files {
        for _ in 0..100 {
            let (mut gltf, mut bytes) = (bumpy([1.0, 0.0, 0.0, 1.0]), whole.clone());
            (0..random.u8(1..4)).for_each(|_| *random.choice(&mut bytes).unwrap() = random.u8(..));
            gltf.json["images"] = json!([{ "bufferView": gltf.view(&bytes) }]);
            drawn += usize::from(draws(&mut renderer, "m.glb", gltf.glb()));
        }
    }
    assert!(drawn > 400, "only {drawn} were drawn");
}

/// `ROUNDS=100000 cargo test --test it any_words` searches for longer.
#[test]
fn a_text_with_any_words_gives_a_picture_or_an_error() {
    let rounds = std::env::var("ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let files = [
        #[cfg(feature = "fbx")]
        ("m.fbx", crate::fbx::whole()),
        ("m.dae", crate::collada::whole()),
        (
            "m.off",
            "STCNOFF 3 2 0\n".to_owned()
                + &["0 0", "1 0", "0 1"].map(|at| format!("{at} 0 0 0 1 9 9 9 {at}\n")).concat()
                + "3 0 1 2\n2 0 1 1 1 1",
        ),
        ("m.xyz", "// a scan\n3\n".to_owned() + &crate::xyz::PLAIN.replace('\n', " 0 0.6 0.8 9 9 9 7\n")),
        ("m.csv", "\"id\";X (m);y;z;r;g;b\n1;1,5;2;3;9;9;9\n2;4;5;6;;;\n3;0;8;1;1;1;1".into()),
    ];
    let odd = ["", "0", "1", "2", "3", "-1", "0.5", "1e-40", "4294967295", "1e18", "1e300", "nan", "inf", "é"];
    let (mut random, mut renderer) = (fastrand::Rng::with_seed(7), Renderer::new());
    for (name, whole) in &files {
        // Words, and what parts them, by turns.
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        let words: Vec<&[u8]> = whole.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)).collect();
        let numbers: Vec<usize> = (0..words.len()).filter(|&nth| words[nth][0].is_ascii_digit()).collect();
        let mut drawn = 0;
        for _ in 0..rounds {
            let mut damaged = words.clone();
            for _ in 0..random.u8(1..4) {
                if random.u8(..3) == 0 {
                    damaged[random.usize(..words.len())] = random.choice(&words).unwrap();
                } else {
                    damaged[*random.choice(&numbers).unwrap()] = random.choice(odd).unwrap().as_bytes();
                }
            }
            drawn += usize::from(draws(&mut renderer, name, damaged.concat()));
        }
        assert!(drawn > rounds / 10, "only {drawn} of {name} were drawn");
    }
}
