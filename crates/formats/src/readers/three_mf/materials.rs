//! The materials of a package, each shared by all that have its key.

use std::collections::HashMap;
use std::sync::Arc;

use softshade_core::picture::Color;
use softshade_core::scene::{Material, Texture, Transparency};

use super::filaments::Filaments;
use super::layers::Rgba;
use super::surface::MaterialKey;

#[derive(Default)]
pub(super) struct Materials {
    pub filaments: Filaments,
    /// `None` is the studio's colour.
    plain: HashMap<Option<Rgba>, Arc<Material>>,
}

impl Materials {
    /// `textured` has a material for each of the part's textures that could be read.
    pub fn of(&mut self, material_key: MaterialKey, textured: &[Option<Arc<Material>>]) -> Arc<Material> {
        let color = match material_key {
            MaterialKey::Filament(filament) => self.filaments.color(filament),
            MaterialKey::Color(color) => Some(color),
            MaterialKey::Shaded => Some([u8::MAX; 4]),
            MaterialKey::Texture(nth) => match &textured[nth as usize] {
                Some(material) => return material.clone(),
                None => None,
            },
        };
        self.plain.entry(color).or_insert_with(|| Arc::new(color.map_or_else(Material::studio, plain))).clone()
    }
}

fn plain([red, green, blue, alpha]: Rgba) -> Material {
    Material { diffuse: Color::srgb(red, green, blue), opacity: f32::from(alpha) / 255.0, ..Material::studio() }
}

/// A texture's alpha only mixes it with the layers beneath.
pub(super) fn textured(texture: Texture) -> Material {
    Material { texture: Some(texture), transparency: Transparency::Opaque, ..plain([u8::MAX; 4]) }
}
