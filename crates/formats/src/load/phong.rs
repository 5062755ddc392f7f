//! Phong materials as exporters mean them, which is alike in MTL, FBX and COLLADA.

use glam::Vec3;
use softshade_core::picture::Color;
use softshade_core::scene::{Material, Reflection};

/// Gives a material its highlight. A shininess under 1 is a fraction of OpenGL's greatest exponent. One of 0 is how
/// exporters say fully rough: as an exponent it would add white all over.
pub(super) fn set_highlight(material: &mut Material, specular: Color, shininess: f32) {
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
pub(super) fn at_likely_level(specular: Color, exponent: f32) -> Color {
    let glossiness = (exponent / 100.0).min(1.0);
    Color(specular.0 * (glossiness * glossiness))
}

/// As in fixed-function OpenGL, the texture multiplies a constant emission too, which would otherwise drown it.
pub(super) fn tint_emission(material: &mut Material) {
    if material.reflection != Reflection::Pbr && material.emission != Color::BLACK && material.emission_map.is_none() {
        material.emission_map = material.texture.clone();
    }
}

/// No paint returns less than a hundredth of the light, and a part that did would be one flat shape.
pub(super) fn lift_black(material: &mut Material) {
    const DARKEST: f32 = 0.01;
    let is_paint = material.reflection != Reflection::Pbr && !material.unlit && material.emission == Color::BLACK;
    let lack = DARKEST - material.diffuse.0.max_element();
    if is_paint && lack > 0.0 {
        (material.diffuse, material.ambient) = (Color(material.diffuse.0 + lack), None);
    }
}

/// For a material whose highlight varies in width, as only the metallic-roughness model's can.
pub(super) fn make_metallic_roughness(material: &mut Material) {
    material.reflection = Reflection::Pbr;
    material.specular_tint_map = material.specular_map.take();
}
