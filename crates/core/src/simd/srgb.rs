//! Between linear light and sRGB.

use fearless_simd::prelude::*;

use super::interleaved::{Interleaved, unrolled};
use super::lanes::{F32s, Floats, I32s, U32s};
use super::pow::{Exponent, polynomial};
use super::vector::Vec3s;

/// The nearest of the 256 levels to a value in 0..1. The curve is right to 0.02 of a level.
#[inline(always)]
pub(crate) fn encode_srgb8<S: Simd>(linear: F32s<S>) -> U32s<S> {
    // A minimax fit of 255 * (1.055 x^(1/2.4) - 0.055), in √x, where the curve is much tamer.
    // Its even and odd powers are summed apart, so that neither waits for the root.
    let even = polynomial(linear, [-11.164_742, -618.589_2, -3_012.332_8, -1_927.259_3]);
    let odd = polynomial(linear, [414.102_63, 1_664.766_6, 3_275.264_2, 470.230_7]);
    let curve = odd.fma(linear.sqrt(), even);
    // Beside 2^23 a float has no fraction, so the sum's low byte is the rounded level.
    const ROUNDER: f32 = 8_388_608.0;
    linear.simd_gt(0.003_130_8).select(curve + ROUNDER, linear.fma(255.0 * 12.92, ROUNDER)).to_bits() & 0xff
}

/// Those levels over 255, for any colour.
#[inline(always)]
pub(crate) fn levels_from_linear<S: Simd>(linear: Vec3s<S>) -> Vec3s<S> {
    let parts = [linear.x, linear.y, linear.z];
    let [x, y, z]: [F32s<S>; 3] =
        unrolled!(3, |nth| encode_srgb8(parts[nth].saturate()).bitcast::<I32s<S>>().to_float());
    Vec3s::new(x / 255.0, y / 255.0, z / 255.0)
}

/// The linear light of a level over 255. Its square root is right to one part in 12,000, which is all that a texel holds.
#[inline(always)]
pub(crate) fn decode_srgb8<S: Simd>(encoded: F32s<S>) -> F32s<S> {
    // A minimax fit of ((x + 0.055) / 1.055)^1.2.
    let root =
        polynomial(encoded, [0.027_983_606, 0.664_053_1, 0.641_074_4, -0.655_082_3, 0.456_489_67, -0.134_518_47]);
    encoded.simd_gt(0.04045).select(root * root, encoded * (1.0 / 12.92))
}

/// The linear light of sRGB values in 0..1.
#[inline(always)]
pub(crate) fn linear_from_srgb<S: Simd>(encoded: Vec3s<S>) -> Vec3s<S> {
    let mut linear = [encoded.x, encoded.y, encoded.z];
    for part in &mut linear {
        let curve = Exponent::new(2.4).raise(Interleaved([(part.saturate() - 1.0) / 1.055])).0[0];
        *part = part.simd_gt(0.04045).select(curve, *part / 12.92);
    }
    Vec3s::new(linear[0], linear[1], linear[2])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn values_round_to_the_nearest_level() {
        for level in 0..=255 {
            for offset in [-0.475, 0.0, 0.475] {
                let encoded = ((f64::from(level) + offset) / 255.0).clamp(0.0, 1.0);
                let linear =
                    if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) };
                for cpu in Cpu::available() {
                    assert_eq!(dispatch!(cpu, simd => encode_srgb8(F32s::splat(simd, linear as f32))[0]), level);
                }
            }
        }
    }
}
