//! GLSL files, and the scene that shows one alone.

use std::path::Path;

use softshade_core::error::Result;
use softshade_core::mesh::Shape;
use softshade_core::scene::{Material, Object, Scene};
use softshade_core::shader::Shader;

use crate::files::Files;
use crate::loaded::Loaded;

#[cfg(feature = "glsl")]
pub(crate) fn compile(path: &Path, bytes: &[u8], is_vertex: bool) -> Result<Shader> {
    let source = crate::text::text(bytes);
    if is_vertex {
        softshade_glsl::vertex_shader(path, &source)
    } else {
        softshade_glsl::fragment_shader(path, &source)
    }
}

#[cfg(not(feature = "glsl"))]
pub(crate) fn compile(path: &Path, _: &[u8], _: bool) -> Result<Shader> {
    Err(super::foreign::left_out(path, "is GLSL", "glsl"))
}

/// A fragment shader fills the picture, unless it needs a surface or has a vertex shader of its name beside it. Then it
/// gets a torus.
pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Loaded> {
    let shader = compile(path, bytes, false)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let beside = ["vert", "vs"].into_iter().find_map(|ending| files.find_as_written(path, &format!("{stem}.{ending}")));
    let (shape, vertex_shader) = match beside {
        Some(path) => (Shape::Torus, Some(compile(&path, &files.read(&path)?, true)?)),
        None if shader.inputs().all(|name| name == "uv") => (Shape::Plane, Some(filling_the_picture())),
        None => (Shape::Torus, None),
    };
    let material = Material { shader: Some(shader), vertex_shader, ..Material::default() };
    let scene = Scene::new([Object::new(shape.mesh()).with_material(material)]);
    scene.validate().map(|()| Loaded { scene, ..Loaded::default() })
}

fn filling_the_picture() -> Shader {
    Shader::vertex(|stage| {
        let uv = stage.input("texcoord", 2);
        stage.output("uv", uv);
        (uv * 2.0 - 1.0).extend([0.0, 1.0])
    })
}
