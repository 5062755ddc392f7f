//! Colouring by a scalar. Its place on the colour map is interpolated as a vertex colour would be, and becomes a
//! colour only at each fragment: mixing the corners' colours would give some that the map does not have.
//!
//! Classes have no order to interpolate in. A fragment gets all three corners' classes, as the digits of one number, with
//! two corners' weights, and takes the nearest corner's.

use std::sync::Arc;

use glam::Vec3;

use crate::picture::Color;
use crate::scene::{ColorScale, Coloring};
use crate::simd::*;

/// A scene's colour scale, in linear light.
pub(crate) struct ColorRamp {
    pub coloring: Arc<Coloring>,
    /// Evenly from start to end, and the last once more. Or by class, and then that of NaN.
    colors: Vec<Float4>,
    nan_color: Vec3,
}

impl ColorRamp {
    /// As the maps are published.
    const STEPS: u8 = 255;
    const CLASS_BITS: u32 = 5;

    pub fn new(scale: &ColorScale, coloring: Coloring) -> Self {
        let float4 = |Color(Vec3 { x, y, z })| [x, y, z, 0.0];
        let linear = |[red, green, blue]: [u8; 3]| float4(Color::srgb(red, green, blue));
        let mut colors = Vec::from_iter((0..coloring.classes.len()).map(|nth| linear(coloring.class_color(nth))));
        if colors.is_empty() {
            let color = |step: u8| linear(scale.colormap.at(f64::from(step) / f64::from(Self::STEPS)));
            colors.extend((0..=Self::STEPS).chain([Self::STEPS]).map(color));
        } else {
            colors.resize(1 << Self::CLASS_BITS, float4(scale.nan_color));
        }
        Self { coloring: coloring.into(), colors, nan_color: scale.nan_color.0 }
    }

    /// From its corners' places, what a triangle interpolates in place of colours.
    #[inline(always)]
    pub fn at_corners<S: Simd>(simd: S, coloring: &Coloring, places @ [a, b, c]: [F32s<S>; 3]) -> [[F32s<S>; 4]; 3] {
        /// So far off the map, a corner leaves a ten-thousandth of its triangle on it. Farther would only cost precision.
        const FARTHEST: f32 = 1e4;
        let (zero, one, base) = (F32s::splat(simd, 0.0), F32s::splat(simd, 1.0), (1 << Self::CLASS_BITS) as f32);
        if !coloring.classes.is_empty() {
            let digits = c.fma(base, b).fma(base, a);
            return [[digits, zero, zero, zero], [digits, one, zero, zero], [digits, zero, one, zero]];
        }
        let has_nan = one.only(!(a.simd_eq(a) & b.simd_eq(b) & c.simd_eq(c)));
        unrolled!(3, |corner| [places[corner].at_least(-FARTHEST).at_most(FARTHEST), has_nan, zero, zero])
    }

    /// From what was interpolated.
    #[simd]
    pub fn look_up<S: Simd>(&self, simd: S, Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
        if !self.coloring.classes.is_empty() {
            let digits: I32s<S> = (x + 0.5).at_least(0.0).at_most(65536.0).to_int();
            let later = y.simd_ge(z).select(digits >> Self::CLASS_BITS, digits >> (2 * Self::CLASS_BITS));
            let class = Stored::from(
                (-y - z + 1.0).simd_ge(y.at_least(z)).select(digits, later) & ((1 << Self::CLASS_BITS) - 1),
            );
            return Vec3s::truncate(gather!(simd, |lane| &self.colors[class.0[lane] as usize]));
        }
        let step = x.saturate() * f32::from(Self::STEPS);
        let below = Stored::from(step.to_int::<I32s<S>>());
        let from = Vec3s::truncate(gather!(simd, |lane| &self.colors[below.0[lane] as usize]));
        let to = Vec3s::truncate(gather!(simd, |lane| &self.colors[below.0[lane] as usize + 1]));
        Vec3s::select(y.simd_gt(0.5), Vec3s::splat(simd, self.nan_color), from.lerp(to, step - step.floor()))
    }
}
