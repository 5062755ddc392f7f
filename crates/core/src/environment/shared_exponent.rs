//! Radiance in one word, as in RGB9E5: three mantissas of nine bits, and an exponent that they share.

use glam::Vec3;

use crate::picture::Quad;
use crate::simd::*;

/// What a mantissa of 1 stands for at the least exponent, for texels up to this bright. It is a power of two.
pub(super) fn unit_for(brightest: f32) -> f32 {
    libm::ldexpf(1.0, (libm::frexpf(brightest).1 - 39).max(-100))
}

pub(super) fn encode(radiance: Vec3, unit: f32) -> u32 {
    let units = radiance / unit;
    // The greatest part must still fit when it is rounded up.
    let exponent = (libm::frexpf(units.max_element() * (512.0 / 511.0)).1 - 9).clamp(0, 31);
    let [red, green, blue] = (units / (1_u32 << exponent) as f32 + 0.5).to_array().map(|part| (part as u32).min(511));
    red | green << 9 | blue << 18 | (exponent as u32) << 27
}

/// Adds the mix of four texels, times `scale`, to a sum. The sum is [`finish`]ed at last.
#[inline(always)]
pub(super) fn accumulate<S: Simd>(quad: &Quad<S>, scale: F32s<S>, mut sum: Vec3s<S>) -> Vec3s<S> {
    let [across, down] = quad.fractions;
    let (lower, upper) = (scale * down, scale.fma(-down, scale));
    let weights = [upper.fma(-across, upper), upper * across, lower.fma(-across, lower), lower * across];
    for (texel, weight) in quad.texels.into_iter().zip(weights) {
        // The exponent goes into a float's, over a bias that makes it 2 to the power of 1 more.
        let power: F32s<S> = (texel >> 4 & 0x0f80_0000 | 0x4000_0000).bitcast();
        let [x, y, z] = unrolled!(3, |part| (texel & (511 << (9 * part))).bitcast::<I32s<S>>().to_float());
        sum = Vec3s::new(x, y, z).fma(power * weight, sum);
    }
    sum
}

/// The mantissas were masked, but not shifted.
#[inline(always)]
pub(super) fn finish<S: Simd>(simd: S, sum: Vec3s<S>, unit: f32) -> Vec3s<S> {
    sum * Vec3s::splat(simd, unit / Vec3::new(2.0, 1024.0, 524_288.0))
}
