//! Materials.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::buffers::Buffers;
use super::document::{self, Document, TextureUse, color, label};
use super::textures::Images;
use crate::error::Result;
use crate::load::sources::Sources;
use crate::picture::{Color, unit_range};
use crate::scene::{Material, Reflection, Texture, Transparency};

#[derive(Default)]
pub(super) struct Surface {
    /// `None` for a primitive that names none, or one that is not there.
    pub material: Option<Arc<Material>>,
    pub one_sided: bool,
    /// The file's numbers for the two sets of coordinates that the mesh is to keep.
    pub uv_sets: [usize; 2],
}

/// By what a primitive says its material is.
pub(super) type Surfaces = BTreeMap<Option<usize>, Surface>;

/// Only the images of materials in use are decoded.
pub(super) fn read(
    sources: &mut Sources,
    path: &Path,
    document: &Document,
    buffers: &Buffers<'_>,
    used: impl Iterator<Item = Option<usize>>,
) -> Result<Surfaces> {
    let (used, missing): (BTreeSet<usize>, BTreeSet<usize>) =
        used.flatten().partition(|&number| number < document.materials.len());
    let labels = Vec::from_iter(missing.iter().map(|&number| label("material", number, None)));
    sources.warn_of(path, "cannot find", &labels);
    let maps_in_use = used.iter().flat_map(|&number| maps(&document.materials[number])).flatten();
    let images = Images::decode(sources, path, document, buffers, maps_in_use)?;

    let mut surfaces: Surfaces =
        missing.into_iter().map(Some).chain([None]).map(|key| (key, Surface::default())).collect();
    let (mut many_sets, mut approximated) = (Vec::new(), Vec::new());
    for number in used {
        let written = &document.materials[number];
        let label = || label("material", number, Some(&written.name));
        let mut sets = maps(written).into_iter().flatten().map(TextureUse::uv_set);
        let first = sets.next().unwrap_or(0);
        let uv_sets = [first, sets.find(|&set| set != first).unwrap_or(first)];
        many_sets.extend(sets.any(|set| !uv_sets.contains(&set)).then(label));
        approximated.extend(written.extensions.specular_glossiness.is_some().then(label));
        let textures = maps(written).map(|map| images.texture(document, map?, uv_sets));
        let material = Some(Arc::new(material(written, textures)));
        surfaces.insert(Some(number), Surface { material, one_sided: !written.double_sided, uv_sets });
    }
    sources.warn_of(path, "left out a texture that needs a third set of coordinates in", &many_sets);
    sources.warn_of(path, "drew as a non-metal of its diffuse colour the specular-glossiness", &approximated);
    Ok(surfaces)
}

/// Base colour, metallic-roughness, normal and emission.
pub(super) fn maps(material: &document::Material) -> [Option<&TextureUse>; 4] {
    let pbr = &material.pbr_metallic_roughness;
    let [base, finish] = material
        .extensions
        .specular_glossiness
        .as_ref()
        .map_or([&pbr.base_color_texture, &pbr.metallic_roughness_texture], |old| [&old.diffuse_texture, &None]);
    [base, finish, &material.normal_texture, &material.emissive_texture].map(Option::as_ref)
}

fn material(
    written: &document::Material,
    [texture, metallic_roughness_map, normal_map, emission_map]: [Option<Texture>; 4],
) -> Material {
    let (pbr, extensions) = (&written.pbr_metallic_roughness, &written.extensions);
    let (base, metallic, roughness) = match &extensions.specular_glossiness {
        Some(old) => (&old.diffuse_factor, Some(0.0), Some(1.0 - 0.6 * old.glossiness_factor.unwrap_or(1.0))),
        None => (&pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor),
    };
    let [red, green, blue, opacity] = color(base, 1.0).map(unit_range);
    let (transparency, opacity) = match (written.alpha_mode.as_str(), written.alpha_cutoff.unwrap_or(0.5)) {
        ("BLEND", _) => (Transparency::Blend, opacity),
        // No alpha reaches such a cutoff.
        ("MASK", cutoff) if cutoff > 1.0 => (Transparency::Cutout(1.0), 0.0),
        ("MASK", cutoff) => (Transparency::Cutout(unit_range(cutoff)), opacity),
        _ => (Transparency::Opaque, opacity),
    };
    // Without its map, a factor of 1 would make the whole surface glow, or turn it to metal.
    let glow = if written.emissive_texture.is_some() && emission_map.is_none() {
        0.0
    } else {
        extensions.emissive.emissive_strength.unwrap_or(1.0)
    };
    let lost_finish = pbr.metallic_roughness_texture.is_some() && metallic_roughness_map.is_none();
    let unlit = extensions.unlit.is_some();
    Material {
        name: written.name.clone(),
        reflection: Reflection::Pbr,
        metallic: if lost_finish { 0.0 } else { unit_range(metallic.unwrap_or(1.0)) },
        roughness: unit_range(roughness.unwrap_or(1.0)),
        emission: color::<3>(&written.emissive_factor, 0.0)
            .map(|part| if unlit { 0.0 } else { (part * glow).clamp(0.0, Color::BRIGHTEST) })
            .into(),
        unlit,
        opacity,
        transparency,
        normal_scale: written.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0),
        texture,
        metallic_roughness_map,
        normal_map,
        emission_map,
        ..Material::matte([red, green, blue])
    }
}
