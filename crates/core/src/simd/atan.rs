//! The angle of a vector, from exact operations.

use std::f32::consts::{FRAC_PI_2, PI};

use fearless_simd::prelude::*;

use super::lanes::{F32s, Floats};
use super::pow::polynomial;

/// From -π to π, within 2e-5: a twentieth of a texel of the widest panorama.
#[inline(always)]
#[doc(hidden)]
pub fn atan2<S: Simd>(y: F32s<S>, x: F32s<S>) -> F32s<S> {
    // Reduce to the first octant, where Hastings's polynomial holds.
    let slope = y.abs().at_most(x.abs()) / y.abs().at_least(x.abs()).at_least(f32::MIN_POSITIVE);
    let angle = slope * polynomial(slope * slope, [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1]);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn angles_are_right_all_the_way_round() {
        for angle in (-314..=314).map(|step| step as f32 / 100.0) {
            let (y, x) = (3.0 * libm::sinf(angle), 3.0 * libm::cosf(angle));
            let found = dispatch!(Cpu::widest(), simd => atan2(F32s::splat(simd, y), F32s::splat(simd, x))[0]);
            assert!((found - angle).abs() < 2e-5, "{angle} gave {found}");
        }
    }
}
