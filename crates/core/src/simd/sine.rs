//! Sine and cosine, from exact operations.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2};

use fearless_simd::prelude::*;

use super::lanes::{F32s, Floats, I32s};
use super::pow::polynomial;

/// Within 2e-7, for angles of up to some thousands.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(angle: F32s<S>) -> [F32s<S>; 2] {
    /// What an `f32` lacks of π / 2.
    const REST_OF_RIGHT_ANGLE: f32 = -4.371_139e-8;
    // Reduce to within 45° of an axis, where Taylor's series are short.
    let turns = (angle * FRAC_2_PI).at_least(-1e9).at_most(1e9).round_ties_even();
    let rest = turns.fma(-REST_OF_RIGHT_ANGLE, turns.fma(-FRAC_PI_2, angle));
    let sine = rest * polynomial(rest * rest, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cosine = polynomial(rest * rest, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]);

    let turns: I32s<S> = turns.to_int();
    let (is_odd, is_opposite) = ((turns & 1).simd_ne(0), (turns & 2).simd_ne(0));
    let (sine, cosine) = (is_odd.select(cosine, sine), is_odd.select(-sine, cosine));
    [is_opposite.select(-sine, sine), is_opposite.select(-cosine, cosine)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn both_are_right_over_several_turns() {
        for angle in (-2000..=2000).map(|step| step as f32 / 97.0) {
            let found = dispatch!(Cpu::widest(), simd => sin_cos(F32s::splat(simd, angle)).map(|lanes| lanes[0]));
            let (sine, cosine) = libm::sincos(angle.into());
            assert!((f64::from(found[0]) - sine).abs().max((f64::from(found[1]) - cosine).abs()) < 2e-7, "{angle}");
        }
    }
}
