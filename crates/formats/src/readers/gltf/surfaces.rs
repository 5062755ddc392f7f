//! The materials that primitives use, and the coordinates that those need.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use softshade_core::error::Result;
use softshade_core::scene::{Cull, Material, Slot};

use super::buffers::Buffers;
use super::document::{self, Document, Primitive, label};
use super::glossiness::RoughnessMaps;
use super::materials::{maps, material};
use super::textures::Images;
use crate::files::Files;

#[derive(Default)]
pub(super) struct Surface {
    /// `None` for a primitive that names none, or one that is not there.
    pub material: Option<Arc<Material>>,
    pub one_sided: bool,
    /// The file's numbers for the two sets of coordinates that the mesh is to keep.
    pub uv_sets: [usize; 2],
    /// By number, the materials that variants put in its place. They make do with the same coordinates.
    pub variants: BTreeMap<usize, Surface>,
}

impl Surface {
    pub fn cull(&self) -> Cull {
        if self.one_sided { Cull::Back } else { Cull::None }
    }
}

/// By what a primitive says its material is.
pub(super) type Surfaces = BTreeMap<Option<usize>, Surface>;

/// Only the images of materials in use are decoded.
pub(super) fn read<'a>(
    files: &mut Files,
    path: &Path,
    document: &Document,
    buffers: &Buffers<'_>,
    primitives: impl Iterator<Item = &'a Primitive>,
) -> Result<Surfaces> {
    // Each material, with those that variants put in its place.
    let mut used: BTreeMap<Option<usize>, BTreeSet<usize>> = BTreeMap::from([(None, BTreeSet::new())]);
    let mut seen = HashSet::new();
    for primitive in primitives.filter(|&primitive| seen.insert(std::ptr::from_ref(primitive))) {
        let others = primitive.extensions.variants.mappings.iter().map(|mapping| mapping.material);
        used.entry(primitive.material).or_default().extend(others);
    }
    let (present, missing): (BTreeSet<usize>, BTreeSet<usize>) =
        used.keys().flatten().chain(used.values().flatten()).partition(|&&number| number < document.materials.len());
    let labels = Vec::from_iter(missing.iter().map(|&number| label("material", number, None)));
    files.warn_of(path, "cannot find", &labels);
    let maps_in_use = present.iter().flat_map(|&number| maps(&document.materials[number])).map(|(_, map)| map);
    let images = Images::decode(files, path, document, buffers, maps_in_use)?;

    let (mut made, mut roughness_maps) = (HashMap::new(), RoughnessMaps::default());
    let mut many_sets = Vec::new();
    let mut surface = |number: Option<usize>, uv_sets: [usize; 2]| -> Result<Surface> {
        let Some((number, written)) = number.and_then(|number| Some((number, document.materials.get(number)?))) else {
            return Ok(Surface { uv_sets, ..Surface::default() });
        };
        if let Entry::Vacant(place) = made.entry((number, uv_sets)) {
            if maps(written).any(|(_, map)| !uv_sets.contains(&map.uv_set())) {
                many_sets.push(label("material", number, Some(&written.name)));
            }
            let mut material = material(written, |map| images.texture(document, map, uv_sets));
            if written.extensions.specular_glossiness.is_some() {
                roughness_maps.convert(files, path, &mut material)?;
            }
            place.insert(Arc::new(material));
        }
        let material = made[&(number, uv_sets)].clone();
        // `doubleSided` has no effect on the boundary of a volume.
        let one_sided = !written.double_sided || material.transmission > 0.0 && material.thickness > 0.0;
        Ok(Surface { material: Some(material), one_sided, uv_sets, variants: BTreeMap::new() })
    };
    let mut surfaces = Surfaces::new();
    for (own, others) in used {
        let uv_sets = uv_sets(own.iter().chain(&others).filter_map(|&number| document.materials.get(number)));
        let mut whole = surface(own, uv_sets)?;
        for other in others.into_iter().filter(|other| present.contains(other)) {
            whole.variants.insert(other, surface(Some(other), uv_sets)?);
        }
        surfaces.insert(own, whole);
    }
    files.warn_of(path, "left out a texture that needs a third set of coordinates in", &many_sets);
    Ok(surfaces)
}

/// The first set is also the one that is saved and output, so only a main map displaces the file's own first.
fn uv_sets<'a>(materials: impl Iterator<Item = &'a document::Material> + Clone) -> [usize; 2] {
    let is_main = |slot| matches!(slot, Slot::BaseColor | Slot::MetallicRoughness | Slot::Normal | Slot::Emission);
    let main = materials.clone().take(1).flat_map(maps).find(|&(slot, _)| is_main(slot));
    let first = main.map_or(0, |(_, map)| map.uv_set());
    [first, materials.flat_map(maps).map(|(_, map)| map.uv_set()).find(|&set| set != first).unwrap_or(first)]
}
