//! Any text compiles and runs as a fragment or a vertex shader, or is refused, and never panics.
//!
//! `cargo +nightly fuzz run glsl fuzz/corpus/glsl scenes/shaders`

#![no_main]

use softshade::{Material, Object, Renderer, Scene, Shape, fragment_shader, vertex_shader};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let (shader, vertex_shader) = (fragment_shader("f", source).ok(), vertex_shader("v", source).ok());
    if shader.is_some() || vertex_shader.is_some() {
        let material = Material { shader, vertex_shader, ..Material::default() };
        let cube = Object::new(Shape::Cube.mesh()).with_material(material);
        _ = Renderer::new().render(&Scene { size: [12, 8], ..Scene::new([cube]) });
    }
});
