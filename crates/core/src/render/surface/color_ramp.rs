//! Colouring by a scalar. Its place on the colour map is interpolated as a vertex colour would be, and becomes a
//! colour only at each fragment: mixing the corners' colours would give some that the map does not have.

use glam::Vec3;

use crate::mesh::Summary;
use crate::picture::Color;
use crate::scene::ColorScale;
use crate::simd::*;

/// A scene's colour scale, in linear light.
pub(crate) struct ColorRamp {
    /// The values at its start and end.
    pub range: [f64; 2],
    /// Whether any value is NaN.
    pub has_nan: bool,
    /// Evenly from start to end, and the last once more.
    colors: Vec<Float4>,
    nan_color: Vec3,
}

impl ColorRamp {
    /// As the maps are published.
    const STEPS: u8 = 255;

    pub fn new(scale: &ColorScale, values: Summary) -> Self {
        let color = |step: u8| {
            let [red, green, blue] = scale.colormap.at(f64::from(step) / f64::from(Self::STEPS));
            let Vec3 { x, y, z } = Color::srgb(red, green, blue).0;
            [x, y, z, 0.0]
        };
        let colors = (0..=Self::STEPS).chain([Self::STEPS]).map(color).collect();
        Self { range: scale.range_for(values), has_nan: values.has_nan, colors, nan_color: scale.nan_color.0 }
    }

    /// From a place on the map, and a mark that is 1 for NaN and else 0.
    #[simd]
    pub fn look_up<S: Simd>(&self, simd: S, place: F32s<S>, is_nan: F32s<S>) -> Vec3s<S> {
        let step = place.saturate() * f32::from(Self::STEPS);
        let below = Stored::from(step.to_int::<I32s<S>>());
        let from = Vec3s::truncate(gather!(simd, |lane| &self.colors[below.0[lane] as usize]));
        let to = Vec3s::truncate(gather!(simd, |lane| &self.colors[below.0[lane] as usize + 1]));
        Vec3s::select(is_nan.simd_gt(0.5), Vec3s::splat(simd, self.nan_color), from.lerp(to, step - step.floor()))
    }
}
