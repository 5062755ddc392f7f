//! Materials as exporters mean them, which is alike in MTL, FBX and COLLADA. glTF and 3MF mean what they say.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use softshade_core::error::Result;
use softshade_core::picture::Color;
use softshade_core::scene::{Material, Reflection};

use super::derived_maps::{DerivedMaps, Remap};
use crate::files::Files;

pub struct WrittenMaterial {
    pub material: Material,
    /// Whether its normal map is called a bump map, which may hold heights or normals.
    pub has_bump_map: bool,
    /// From the levels of its opacity map to opacities.
    pub to_opacity: Remap,
    /// Whether its emission is a light of its own, as Blender's is, which no texture tints.
    pub emits_own_color: bool,
}

impl From<Material> for WrittenMaterial {
    fn from(material: Material) -> Self {
        Self { material, has_bump_map: true, to_opacity: Remap::NONE, emits_own_color: false }
    }
}

pub(super) fn materials(files: &mut Files, path: &Path, written: Vec<WrittenMaterial>) -> Result<Vec<Arc<Material>>> {
    let mut derived = DerivedMaps::default();
    let mend = |WrittenMaterial { mut material, has_bump_map, to_opacity, emits_own_color }| {
        // Exporters name the colour texture again for its alpha, which must count only once.
        let color = material.texture.as_ref().map(|texture| &texture.image);
        let opacity_map = material.opacity_map.take().filter(|map| Some(&map.image) != color);
        material.opacity_map = opacity_map.map(|map| derived.remapped(files, path, map, to_opacity)).transpose()?;
        if has_bump_map {
            material.normal_map = material.normal_map.take().map(|map| derived.normals(map));
        }
        if !emits_own_color {
            tint_emission(&mut material);
        }
        lift_black(&mut material);
        Ok(Arc::new(material))
    };
    written.into_iter().map(mend).collect()
}

/// Gives a material its highlight. A shininess under 1 is a fraction of OpenGL's greatest exponent. One of 0 is how
/// exporters say fully rough: as an exponent it would add white all over.
pub fn set_highlight(material: &mut Material, specular: Color, shininess: f32) {
    let exponent = if shininess < 1.0 { 128.0 * shininess } else { shininess.min(1e6) };
    if exponent >= 1.0 {
        material.shininess = exponent;
        // 3ds Max's default, to within the 8 bits in which it keeps colours.
        let lacks_level = specular.0.abs_diff_eq(Vec3::splat(0.9), 0.003);
        material.specular = if lacks_level { at_likely_level(specular, exponent) } else { specular };
    }
}

/// 3ds Max scales its specular colour by a level that starts at 0, and many of its exporters leave the level out.
/// People raise it along with the glossiness, which runs from 10 to 100, so that stands in for it.
pub fn at_likely_level(specular: Color, exponent: f32) -> Color {
    let glossiness = (exponent / 100.0).min(1.0);
    Color(specular.0 * (glossiness * glossiness))
}

/// As in fixed-function OpenGL, the texture multiplies a constant emission too, which would otherwise drown it.
fn tint_emission(material: &mut Material) {
    if material.reflection != Reflection::Pbr && material.emission != Color::BLACK && material.emission_map.is_none() {
        material.emission_map = material.texture.clone();
    }
}

/// No paint returns less than a hundredth of the light, and a part that did would be one flat shape.
fn lift_black(material: &mut Material) {
    const DARKEST: f32 = 0.01;
    let is_paint = material.reflection != Reflection::Pbr && !material.unlit && material.emission == Color::BLACK;
    let lack = DARKEST - material.diffuse.0.max_element();
    if is_paint && lack > 0.0 {
        (material.diffuse, material.ambient) = (Color(material.diffuse.0 + lack), None);
    }
}

/// For a material whose highlight varies in width, as only the metallic-roughness model's can.
pub fn make_metallic_roughness(material: &mut Material) {
    material.reflection = Reflection::Pbr;
    material.specular_tint_map = material.specular_map.take();
}
