//! Glossiness maps, as roughness maps.
//!
//! Roughness is 1 − factor × alpha, which no factor on a single picture can give. So the factor is baked in.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use softshade_core::error::Result;
use softshade_core::parallel;
use softshade_core::picture::Picture;
use softshade_core::scene::{Material, Texture};

use crate::files::Files;

/// By the address of the picture, and the factor's bits.
#[derive(Default)]
pub(super) struct RoughnessMaps(HashMap<(usize, u32), Texture>);

impl RoughnessMaps {
    /// Takes the glossiness from the alpha of the material's specular map.
    pub fn convert(&mut self, files: &mut Files, path: &Path, material: &mut Material) -> Result<()> {
        let Some(map) = material.specular_tint_map.as_ref().filter(|map| map.image.is_translucent()) else {
            return Ok(());
        };
        let (picture, factor) = (map.picture(), 1.0 - material.roughness);
        let made = match self.0.entry((std::ptr::from_ref(picture).addr(), factor.to_bits())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                files.unpack(path, size_of_val(picture.pixels()) as u64)?;
                let rough = |pixel: &[u8; 4]| [0, (255.5 - factor * f32::from(pixel[3])) as u8, 0, u8::MAX];
                let pixels = parallel::map_slice(picture.pixels(), rough);
                place.insert(Texture::new(Picture::from_parts(picture.size(), pixels)))
            }
        };
        material.metallic_roughness_map = Some(Texture { image: made.image.clone(), ..map.clone() });
        material.roughness = 1.0;
        Ok(())
    }
}
