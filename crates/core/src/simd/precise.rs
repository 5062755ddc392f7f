//! Elementary functions to within a few units in the last place, for users' shaders. Lighting has quicker ones.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, PI};

use fearless_simd::prelude::*;

use super::lanes::{F32s, Floats, I32s};
use super::pow::polynomial;

/// Beside 1.5 × 2^23 a float has no fraction, so a sum's low bits are the other term, rounded.
const ROUNDER: f32 = 12_582_912.0;

/// 0 for NaN, and in place of a subnormal.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(x: F32s<S>) -> F32s<S> {
    let x = x.at_least(-127.0).at_most(128.0);
    let rounded = x + ROUNDER;
    let fraction = polynomial(
        x - (rounded - ROUNDER),
        [1.0, std::f32::consts::LN_2, 0.240_223_48, 0.055_503_57, 0.009_666_374, 0.001_339_086_7],
    );
    fraction * ((rounded.bitcast::<I32s<S>>() + 127) << 23).bitcast::<F32s<S>>()
}

/// Minus infinity for 0, and for what has no logarithm.
#[inline(always)]
pub(crate) fn log2<S: Simd>(x: F32s<S>) -> F32s<S> {
    // Split x into 2^exponent * (1 + t), with 1 + t between √½ and √2.
    let bits: I32s<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let t = (bits - (exponent << 23)).bitcast::<F32s<S>>() - 1.0;
    let terms = [
        1.442_694_9,
        -0.721_352_76,
        0.480_924_04,
        -0.360_241_98,
        0.287_075_6,
        -0.248_821_81,
        0.234_209_85,
        -0.146_203_53,
    ];
    let logarithm = polynomial(t, terms).fma(t, exponent.to_float::<F32s<S>>());
    x.simd_gt(0.0).select(logarithm, F32s::splat(x.token(), f32::NEG_INFINITY))
}

#[inline(always)]
pub(crate) fn sin<S: Simd>(angle: F32s<S>) -> F32s<S> {
    let half_turns = angle.fma(FRAC_1_PI, ROUNDER);
    sine_from(angle, half_turns - ROUNDER, half_turns)
}

#[inline(always)]
pub(crate) fn cos<S: Simd>(angle: F32s<S>) -> F32s<S> {
    let half_turns = angle.fma(FRAC_1_PI, 0.5) + ROUNDER;
    sine_from(angle, half_turns - ROUNDER - 0.5, half_turns)
}

/// Of an angle less so many half turns, negated where the lowest bit of `parity` is set.
#[inline(always)]
fn sine_from<S: Simd>(angle: F32s<S>, half_turns: F32s<S>, parity: F32s<S>) -> F32s<S> {
    /// What an `f32` lacks of π.
    const REST_OF_PI: f32 = -8.742_278e-8;
    // Past millions of turns the angle means nothing, and the sine must only stay in range.
    let rest = half_turns.fma(-REST_OF_PI, half_turns.fma(-PI, angle)).at_least(-1.7).at_most(1.7);
    let square = rest * rest;
    let sine = (rest * square)
        .fma(polynomial(square, [-0.166_666_66, 0.008_333_242_5, -0.000_198_227_59, 2.634_810_5e-6]), rest);
    (sine.bitcast::<I32s<S>>() ^ (parity.bitcast::<I32s<S>>() << 31)).bitcast()
}

#[inline(always)]
pub(crate) fn atan2<S: Simd>(y: F32s<S>, x: F32s<S>) -> F32s<S> {
    let slope = y.abs().at_most(x.abs()) / y.abs().at_least(x.abs()).at_least(f32::MIN_POSITIVE);
    let terms = [
        -0.333_333_25,
        0.199_988_1,
        -0.142_590_37,
        0.108_774_06,
        -0.080_422_91,
        0.049_384_87,
        -0.020_364_426,
        0.003_962_147_5,
    ];
    let angle = (slope * slope * slope).fma(polynomial(slope * slope, terms), slope);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    y.simd_lt(0.0).select(-angle, angle)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn each_is_right_to_seven_digits() {
        for x in (-3000..=3000).map(|step| step as f32 / 101.0) {
            let found = dispatch!(Cpu::widest(), simd => {
                let [x, y] = [x, 1.3].map(|value| F32s::splat(simd, value));
                [exp2(x), log2(x.abs() + 0.001), sin(x), cos(x), atan2(y, x), atan2(x, y)].map(|lanes| lanes[0])
            });
            let [positive, x, y] = [x.abs() + 0.001, x, 1.3].map(f64::from);
            let expected =
                [libm::exp2(x), libm::log2(positive), libm::sin(x), libm::cos(x), libm::atan2(y, x), libm::atan2(x, y)];
            for (nth, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                assert!((f64::from(found) - expected).abs() < 4e-7 * expected.abs().max(1.0), "function {nth} of {x}");
            }
        }
    }
}
