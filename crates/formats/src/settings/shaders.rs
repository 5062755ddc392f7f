//! Settings for users' own shaders.

use std::path::Path;
use std::sync::Arc;

use softshade_core::error::{Error, Result, require};
use softshade_core::names::nearest;
use softshade_core::picture::{Color, Encoded, linear_to_srgb};
use softshade_core::scene::{Material, Texture, Uniform};
use softshade_core::shader::Shader;

use super::from_value::{FromValue, ReadFile, must_be, read_anywhere};
use super::setting::{ActsOn, Edit, Setting};
use super::value::{Value, ValueKind};
use crate::readers::compile;

pub(super) fn rows() -> Vec<Setting> {
    vec![
        Setting::of_model("shader", ActsOn::Objects, |edit, Source::<false>(shader)| {
            replace(edit, &|material| material.shader = Some(shader.clone()));
            Ok(())
        })
        .about("FILE", "Shade every object with a GLSL fragment shader"),
        Setting::of_model("vertex_shader", ActsOn::Objects, |edit, Source::<true>(shader)| {
            replace(edit, &|material| material.vertex_shader = Some(shader.clone()));
            Ok(())
        })
        .about("FILE", "Move every object with a GLSL vertex shader"),
        Setting::of_model("uniforms", ActsOn::Objects, set_uniforms)
            .about("NAME=VALUE", "Set a uniform: to numbers with commas between them, a colour, or a picture's path"),
    ]
}

/// The uniforms that only the old shader had go with it.
fn replace(edit: &mut Edit<'_>, change: &dyn Fn(&mut Material)) {
    edit.scene.change_materials(|old| {
        let mut new = old.clone();
        change(&mut new);
        new.uniforms = old.uniforms.clone().into_iter().filter(|(name, _)| new.declares(name)).collect();
        new
    });
}

/// In the materials that declare them.
fn set_uniforms(edit: &mut Edit<'_>, Uniforms(given): &Uniforms) -> Result<()> {
    let materials = || edit.scene.objects.iter().flat_map(|object| &object.materials).map(Arc::as_ref);
    for (name, _) in given {
        let known = nearest(name, materials().flat_map(Material::shaders).flat_map(Shader::uniforms));
        let hint = known.map(|known| format!("; the nearest is `{known}`")).unwrap_or_default();
        require(known == Some(name), "uniforms", format_args!("names `{name}`, which no shader declares{hint}"))?;
    }
    edit.scene.change_materials(|old| {
        let mut new = old.clone();
        new.uniforms.extend(given.iter().filter(|(name, _)| old.declares(name)).cloned());
        new
    });
    Ok(())
}

/// For other languages' materials, which take what the settings do.
#[doc(hidden)]
impl Value {
    pub fn to_shader(&self, is_vertex: bool) -> Result<Shader> {
        let files = &mut read_anywhere;
        Ok(if is_vertex {
            Source::<true>::from_value(self, files)?.0
        } else {
            Source::<false>::from_value(self, files)?.0
        })
    }

    pub fn to_uniforms(&self) -> Result<Vec<(String, Uniform)>> {
        Ok(Uniforms::from_value(self, &mut read_anywhere)?.0)
    }
}

/// GLSL, or the path of a file that holds it.
pub(crate) struct Source<const IS_VERTEX: bool>(pub Shader);

impl<const IS_VERTEX: bool> FromValue for Source<IS_VERTEX> {
    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::Shader(shader) => Ok(Self(shader.clone())),
            Value::Text(text) if text.contains('\n') || text.contains('(') && text.contains('{') => {
                let name = if IS_VERTEX { "<vertex shader>" } else { "<shader>" };
                compile(Path::new(name), text.as_bytes(), IS_VERTEX).map(Self)
            }
            Value::Text(name) => files(name).and_then(|(path, bytes)| compile(&path, &bytes, IS_VERTEX)).map(Self),
            _ => Err(must_be("GLSL, or its file's path", value)),
        }
    }
}

/// From a list of pairs, or of texts such as `bands=3`.
pub(crate) struct Uniforms(pub Vec<(String, Uniform)>);

impl FromValue for Uniforms {
    const KIND: ValueKind = ValueKind::Assignments;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let mut uniforms = Self(Vec::new());
        for item in if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) } {
            let typed = if let Value::Text(text) = item { text.split_once('=') } else { None };
            match (typed, pair(item)) {
                (Some((name, text)), _) => uniforms.add(name.trim(), &typed_value(text.trim()), files)?,
                (_, Some((name, value))) => uniforms.add(name, value, files)?,
                _ => return Err(must_be("names with their values, such as bands=3", item)),
            }
        }
        Ok(uniforms)
    }
}

impl Uniforms {
    /// A struct's members and an array's structs take the names that OpenGL gives them, such as `lights[0].color`.
    fn add(&mut self, name: &str, value: &Value, files: ReadFile<'_>) -> Result<()> {
        let mut numbers = Vec::new();
        let uniform = match value {
            _ if flatten(value, &mut numbers) => Uniform::Numbers(numbers),
            Value::Texture(texture) => Uniform::Texture(texture.clone()),
            Value::Text(text) if text.starts_with('#') => Uniform::Numbers(
                <[f32; 3]>::from(text.parse::<Color>()?).map(|part| linear_to_srgb(part).into()).into(),
            ),
            Value::Text(written) => {
                let (path, bytes) = files(written)?;
                Uniform::Texture(Texture::new(Encoded::new(&path, &bytes)?.decode()?.picture))
            }
            Value::List(items) => {
                return items.iter().enumerate().try_for_each(|(nth, item)| match pair(item) {
                    Some((member, value)) => self.add(&format!("{name}.{member}"), value, files),
                    None => self.add(&format!("{name}[{nth}]"), item, files),
                });
            }
            _ => return Err(Error::invalid("the value", format_args!("of `{name}` must be numbers or a picture"))),
        };
        self.0.push((name.into(), uniform));
        Ok(())
    }
}

fn pair(value: &Value) -> Option<(&str, &Value)> {
    let Value::List(items) = value else { return None };
    if let [Value::Text(name), value] = &items[..] { Some((name, value)) } else { None }
}

/// Tells whether it is nothing but numbers.
fn flatten(value: &Value, numbers: &mut Vec<f64>) -> bool {
    match value {
        Value::Number(number) => numbers.push(*number),
        Value::Bool(on) => numbers.push(u8::from(*on).into()),
        Value::List(items) => return items.iter().all(|item| flatten(item, numbers)),
        _ => return false,
    }
    true
}

/// Numbers may stand in brackets, as in a scene file.
fn typed_value(text: &str) -> Value {
    let part = |text: &str| match text.trim_matches([' ', '[', ']', '(', ')']) {
        word @ ("true" | "false") => Some(Value::Bool(word == "true")),
        number => number.parse().ok().map(Value::Number),
    };
    text.split(',').map(part).collect::<Option<_>>().map_or_else(|| text.into(), Value::List)
}
