//! Any bytes load and render or are refused, and never panic.
//!
//! `FORMAT=ply cargo +nightly fuzz run load` picks the parser by an extension, such as `obj`, `glb`, `fbx`, `dae`, `off`, `xyz`,
//! `pcd`, `laz`, `spz` or `splat`. With `step`, set `SOFTSHADE_PYTHON` too.
//! With `mtl` or `texture`, the bytes are a file that a model names.

#![no_main]

use std::sync::LazyLock;

use softshade::{Limits, Loader, NormalOptions, Renderer};

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut limits = Limits::default();
    (limits.triangles, limits.objects, limits.unpacked_bytes) = (20_000, 500, 8 << 20);
    let loader = Loader::new().with_limits(limits);
    let loaded = if *FORMAT == "mtl" {
        let folder = std::env::temp_dir().join(format!("softshade-fuzz-{}", std::process::id()));
        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(folder.join("m.mtl"), bytes)).unwrap();
        loader.with_root(folder).load_bytes("m.obj", "mtllib m.mtl\nv 0 0 0")
    } else if *FORMAT == "texture" {
        let scene = "[material.m]\ntexture = 't'\n[[object]]\nshape = 'cube'\nmaterial = 'm'";
        loader.with_files([("t", bytes)]).load_bytes("s.toml", scene)
    } else {
        loader.load_bytes(format!("model.{}", *FORMAT), bytes)
    };
    let Ok(loaded) = loaded else { return };
    let (mut scene, mut renderer) = (loaded.scene, Renderer::new());
    for object in &scene.objects {
        object.mesh.normals(NormalOptions::default()).unwrap();
    }
    // A scene that loads may still be refused, as for a camera that sees nothing.
    scene.size = [24, 16];
    _ = renderer.render(&scene);
    _ = renderer.render_images(&scene, &[scene.view()], &[softshade::Output::Faces]);
    if !loaded.cameras.is_empty() || !loaded.lights.is_empty() {
        scene.camera = loaded.cameras.into_iter().next().map_or(scene.camera, |(_, camera)| camera);
        scene.lights = loaded.lights;
        _ = renderer.render(&scene);
    }
});
