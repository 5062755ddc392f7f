//! An EXR is read as colour, and so encoded as sRGB. In a map of plain numbers, such as normals, that is undone.

use std::collections::HashMap;
use std::sync::Arc;

use softshade_core::picture::{Encoding, srgb_to_linear};
use softshade_core::scene::{Material, Scene, Slot, Texture};

use super::Files;

impl Files {
    pub fn restore_number_maps(&self, scene: &mut Scene) {
        let paths =
            self.paths.iter().filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("exr")));
        // By the address of the picture, with its numbers once they are needed.
        let mut numbers: HashMap<_, Option<Texture>> =
            paths.filter_map(|file| Some((address(&self.texture(file)?), None))).collect();
        if numbers.is_empty() {
            return;
        }
        let mut restored = HashMap::new();
        for material in scene.objects.iter_mut().flat_map(|object| &mut object.materials) {
            // The old material is kept, so that no new one takes its address.
            let (_, new) = restored.entry(Arc::as_ptr(material)).or_insert_with(|| {
                let mut new = Material::clone(material);
                for slot in Slot::ALL.into_iter().filter(|slot| slot.encoding() != Encoding::Srgb) {
                    if let Some(map) = new.map_mut(slot)
                        && let Some(numbers) = numbers.get_mut(&address(map))
                    {
                        map.image = numbers.get_or_insert_with(|| as_numbers(map)).image.clone();
                    }
                }
                (material.clone(), Arc::new(new))
            });
            *material = new.clone();
        }
    }
}

fn address(texture: &Texture) -> usize {
    std::ptr::from_ref(texture.image.picture()).addr()
}

fn as_numbers(texture: &Texture) -> Texture {
    let linear: [u8; 256] = std::array::from_fn(|level| (255.0 * srgb_to_linear(level as f32 / 255.0) + 0.5) as u8);
    let mut picture = texture.image.picture().clone();
    picture
        .pixels_mut()
        .iter_mut()
        .flat_map(|pixel| &mut pixel[..3])
        .for_each(|level| *level = linear[usize::from(*level)]);
    Texture::new(picture)
}
