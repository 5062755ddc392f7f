//! Finding and decoding pictures, within the file or beside it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::scene::{Texture, Wrap};

use super::nodes::number;
use super::transforms::texture_placement;
use crate::load::sources::Sources;
use crate::load::text::short_name;

/// By the numbers of their textures, each with its wrap and placement.
pub(super) struct Pictures(HashMap<usize, Texture>);

impl Pictures {
    /// One that is missing or broken is a warning.
    pub fn read<'a>(
        sources: &mut Sources,
        path: &Path,
        file: &'a ufbx::Scene,
        textures: impl Iterator<Item = &'a ufbx::Texture>,
    ) -> Result<Self> {
        let textures: BTreeMap<usize, _> = textures.map(|texture| (number(&texture.element), texture)).collect();
        // Each embedded picture, the textures that show it, and its place by its address.
        let (mut embedded, mut shown, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut files = Vec::new();
        for (number, texture) in textures {
            // Of several textures with one name, only the first holds the bytes.
            let shared = file.texture_files.get(texture.file_index as usize).map(|shared| &*shared.content);
            let content = Some(&*texture.content).filter(|own| !own.is_empty()).or(shared).unwrap_or_default();
            let names = [&texture.relative_filename, &texture.absolute_filename].map(|name| &**name);
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(&texture.element.name);
            if content.is_empty() {
                files.push((number, name, names.into_iter().find_map(|name| find(sources, path, name))));
                continue;
            }
            let place = *places.entry(content.as_ptr()).or_insert_with(|| {
                embedded.push((PathBuf::from(short_name(last_part(name))), content));
                embedded.len() - 1
            });
            shown.push((number, place));
        }

        sources.read_optional_textures(path, files.iter().map(|(_, name, file)| (*name, file.as_deref())))?;
        let decoded = sources.decode(&Vec::from_iter(embedded.iter().map(|(name, bytes)| (name.as_path(), *bytes))))?;
        let faults = decoded.iter().filter_map(|texture| texture.as_ref().err()).map(Error::to_string);
        sources.warn_of(path, "skipped the texture", &Vec::from_iter(faults));
        let beside = files.iter().filter_map(|(number, _, file)| Some((*number, sources.texture(file.as_ref()?)?)));
        let within = shown.into_iter().filter_map(|(number, nth)| Some((number, decoded[nth].as_ref().ok()?.clone())));
        let placed = |(number, picture)| (number, place(file, &file.textures[number], picture));
        Ok(Self(beside.chain(within).map(placed).collect()))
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
fn find(sources: &Sources, model: &Path, name: &str) -> Option<PathBuf> {
    let unpacked = format!("{}.fbm", model.file_stem().unwrap_or_default().to_string_lossy());
    let within = |folder: &str| sources.finder.find_as_written(model, &format!("{folder}/{}", last_part(name)));
    sources.finder.find(model, name).or_else(|| [&unpacked, "textures", "../textures"].into_iter().find_map(within))
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}
