//! A PLY's materials: one for each texture, and one for edges with colours of their own.

use std::path::Path;
use std::sync::Arc;

use softshade_core::error::Result;
use softshade_core::mesh::Faces;
use softshade_core::scene::Material;

use crate::asset::renumber_materials;
use crate::files::{Files, Image};
use crate::text::excerpt;

/// The last faces are `colored_edges` edges. `has_colors` tells whether the others have colours too.
pub(super) fn assign(
    files: &mut Files,
    path: &Path,
    mut textures: &[String],
    faces: &mut Faces,
    has_colors: bool,
    colored_edges: usize,
) -> Result<Vec<Arc<Material>>> {
    if faces.uvs.values.is_empty() {
        let names: Vec<String> = std::mem::take(&mut textures).iter().map(|name| excerpt(name)).collect();
        files.warn_of(path, "has no texture coordinates for", &names);
    }
    let mut plain = Material::studio_for(has_colors);
    // Beside coloured edges, every vertex has a colour, if only white.
    plain.vertex_colors = has_colors || colored_edges == 0;
    let plain = Arc::new(plain);
    if textures.is_empty() && colored_edges == 0 {
        return Ok(vec![plain]);
    }

    let of_edges = textures.len().max(1);
    faces.materials.resize(faces.len() - colored_edges, 0);
    faces.materials.iter_mut().for_each(|number| *number = (*number).min(of_edges as u32 - 1));
    faces.materials.resize(faces.len(), of_edges as u32);
    let used = renumber_materials(&mut faces.materials, of_edges + 1);
    let named = used.iter().filter_map(|&number| textures.get(number));
    let images = Vec::from_iter(named.map(|name| Image::File(name.into(), files.find(path, name))));
    // The numbers that have no texture come last.
    let texture_of = files.read_images(path, &images, Vec::new())?.into_iter().chain(std::iter::repeat(None));
    let material = |(number, texture)| match texture {
        // Scanners store a picture's colours a second time at the vertices.
        Some(texture) => Arc::new(Material { vertex_colors: false, ..Material::textured(texture) }),
        None if number == of_edges => Arc::new(Material::studio_for(true)),
        None => plain.clone(),
    };
    Ok(used.into_iter().zip(texture_of).map(material).collect())
}
