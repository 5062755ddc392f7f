//! Gaussian splats, which are drawn as points in their mean colour.

use softshade_core::picture::{srgb_to_linear, unit_range};
use softshade_core::simd::Float4;

use super::body::Row;
use super::header::{Element, Header};

/// The spherical harmonic of degree 0: 1 / (2 √π).
const MEAN_HARMONIC: f64 = 0.282_094_791_773_878_14;
/// Opacity is stored before its sigmoid, and this is ln(0.1 / 0.9). Fainter splats are haze.
const FAINTEST: f64 = -2.197_224_577_336_219_6;

/// The places of a splat's properties.
pub(super) struct Splats {
    color: [usize; 3],
    opacity: Option<usize>,
}

impl Splats {
    pub fn of(vertices: &Element) -> Option<Self> {
        let color = vertices.take([&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]])?;
        Some(Self { color, opacity: vertices.take_one(&["opacity"]) })
    }

    /// In linear light. `None` for a splat that is too faint to draw.
    pub fn color(&self, row: &Row) -> Option<Float4> {
        let [red, green, blue] =
            self.color.map(|part| srgb_to_linear(unit_range((0.5 + MEAN_HARMONIC * row.get(part)) as f32)));
        self.opacity.is_none_or(|opacity| row.get(opacity) >= FAINTEST).then_some([red, green, blue, 1.0])
    }
}

/// SuperSplat's form, with positions packed into integers.
pub(super) fn are_compressed(header: &Header) -> bool {
    header.elements.iter().any(|element| element.find(&["packed_position"]).is_some())
}
