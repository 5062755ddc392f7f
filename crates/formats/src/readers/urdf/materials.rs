//! A URDF's colours and textures. One that is defined anywhere may be named anywhere else.

use std::collections::HashMap;
use std::sync::Arc;

use softshade_core::error::Result;
use softshade_core::picture::srgb_to_linear;
use softshade_core::scene::Material;

use super::packages;
use super::values::numbers;
use crate::files::{Files, Image};
use crate::readers::xml::Element;
use crate::text::short_name;

pub struct Materials<'a> {
    named: HashMap<String, Element<'a>>,
    /// By an element's place.
    made: HashMap<usize, Arc<Material>>,
}

impl<'a> Materials<'a> {
    pub fn new(root: Element<'a>) -> Self {
        // The robot's own come last, and so count.
        let all = Vec::from_iter(root.all("link").flat_map(|link| link.descendants("material")));
        let defined = all.into_iter().rev().chain(root.all("material")).filter(|&material| is_defined(material));
        Self {
            named: defined.map(|material| (material.attribute("name").into(), material)).collect(),
            made: HashMap::new(),
        }
    }

    pub fn of(&mut self, files: &mut Files, visual: Element<'a>) -> Result<Option<Arc<Material>>> {
        let named = |own: Element<'a>| {
            self.named.get(&*own.attribute("name")).filter(|_| !own.attribute("name").is_empty()).copied()
        };
        let element =
            visual.child("material").and_then(|own| Some(own).filter(|&own| is_defined(own)).or_else(|| named(own)));
        let Some(element) = element else { return Ok(None) };
        if let Some(made) = self.made.get(&element.place) {
            return Ok(Some(made.clone()));
        }
        let opaque = |color| numbers(color, "rgba").map(|rgb| rgb.map(|[red, green, blue]| [red, green, blue, 1.0]));
        let rgba = element
            .child("color")
            .map(|color| numbers(color, "rgba").or_else(|_| opaque(color)))
            .transpose()?
            .flatten();
        let [red, green, blue, opacity] = rgba.unwrap_or([1.0; 4]).map(|level| level.clamp(0.0, 1.0) as f32);
        let (urdf, written) = (element.document.path, texture_name(element));
        let image = written.map(|written| Image::File(written.clone().into(), packages::find(files, urdf, &written)));
        let material = Material {
            name: short_name(&element.attribute("name")),
            // No paint is darker, and a link that was would be one flat shape.
            diffuse: [red, green, blue].map(|level| srgb_to_linear(level).max(0.01)).into(),
            opacity,
            texture: files.read_images(urdf, image.as_slice(), Vec::new())?.pop().flatten(),
            vertex_colors: false,
            ..Material::studio_for(true)
        };
        Ok(Some(self.made.entry(element.place).or_insert(material.into()).clone()))
    }
}

fn texture_name(material: Element<'_>) -> Option<String> {
    Some(material.child("texture")?.attribute("filename").into_owned()).filter(|name| !name.trim().is_empty())
}

fn is_defined(material: Element<'_>) -> bool {
    material.child("color").is_some() || texture_name(material).is_some()
}
