//! Finding and decoding pictures, within the file or beside it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use softshade_core::error::Result;
use softshade_core::scene::{Texture, Wrap};

use super::nodes::number;
use super::transforms::texture_placement;
use crate::files::{Files, Image, last_part};
use crate::text::short_name;

/// By the numbers of their textures, each with its wrap and placement.
pub(super) struct Pictures(HashMap<usize, Texture>);

impl Pictures {
    /// One that is missing or broken is a warning.
    pub fn read<'a>(
        files: &mut Files,
        path: &Path,
        file: &'a ufbx::Scene,
        textures: impl Iterator<Item = &'a ufbx::Texture>,
    ) -> Result<Self> {
        let textures: BTreeMap<usize, _> = textures.map(|texture| (number(&texture.element), texture)).collect();
        // Each image, the textures that show it, and by its address the place of an embedded one.
        let (mut images, mut shown, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        for (number, texture) in textures {
            // Of several textures with one name, only the first holds the bytes.
            let shared = file.texture_files.get(texture.file_index as usize).map(|shared| &*shared.content);
            let content = Some(&*texture.content).filter(|own| !own.is_empty()).or(shared).unwrap_or_default();
            let names = [&texture.relative_filename, &texture.absolute_filename].map(|name| &**name);
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(&texture.element.name);
            let next = images.len();
            let nth = if content.is_empty() { next } else { *places.entry(content.as_ptr()).or_insert(next) };
            shown.push((number, nth));
            if content.is_empty() {
                images.push(Image::File(name.into(), names.into_iter().find_map(|name| find(files, path, name))));
            } else if nth == next {
                images.push(Image::Embedded(short_name(last_part(name)).into(), content.into()));
            }
        }
        let pictures = files.read_images(path, &images, Vec::new())?;
        let placed =
            |(number, nth): (usize, usize)| Some((number, place(file, &file.textures[number], pictures[nth].clone()?)));
        Ok(Self(shown.into_iter().filter_map(placed).collect()))
    }

    pub fn get(&self, texture: &ufbx::Texture) -> Option<Texture> {
        self.0.get(&number(&texture.element)).cloned()
    }
}

fn place(file: &ufbx::Scene, texture: &ufbx::Texture, picture: Texture) -> Texture {
    let columns = texture_placement(file, texture).to_cols_array();
    let transform = [0, 1].map(|row| [columns[row], columns[3 + row], columns[9 + row]].map(|part| part as f32));
    let is_sound = transform.as_flattened().iter().all(|part| part.is_finite());
    let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    Texture {
        wrap: [texture.wrap_u, texture.wrap_v].map(wrap),
        transform: if is_sound { transform } else { Texture::UNTRANSFORMED },
        ..picture
    }
}

/// Autodesk's programs unpack textures into a folder named after the model, and shops keep them in one of their own.
fn find(files: &Files, model: &Path, name: &str) -> Option<PathBuf> {
    let unpacked = format!("{}.fbm", model.file_stem().unwrap_or_default().to_string_lossy());
    files.find(model, name).or_else(|| files.find_in(model, &[&unpacked, "textures", "../textures"], name))
}
