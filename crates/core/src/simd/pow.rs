//! Raising a cosine to a power, for highlights.

use fearless_simd::prelude::*;

use super::interleaved::{Interleaved, unrolled};
use super::lanes::{F32s, Floats, I32s};

/// An exponent of zero or more, prepared for bases in 0..1. A base is given as its *step* from 1, which
/// is from -1 to 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exponent {
    method: PowMethod,
    /// Powers up to this step are under 2^-24, and would soon be slow subnormals.
    pub negligible_step: f32,
}

#[derive(Clone, Copy, Debug)]
enum PowMethod {
    Logarithm(f32),
    /// With the exponent as a × 2^k and a from 1 to 2, four terms of the binomial series of (1 + step)^a
    /// suffice: where they stray, the power is next to nothing. That is then squared k times.
    Series {
        terms: [f32; 3],
        squarings: u32,
    },
}

impl Exponent {
    pub fn new(value: f32) -> Self {
        // The series' error falls with the cube of the exponent, and from 8 on it is under 1e-4.
        let method = if value < 8.0 {
            PowMethod::Logarithm(value)
        } else {
            let squarings = libm::ilogbf(value);
            let a = libm::ldexpf(value, -squarings);
            let terms = [a, a * (a - 1.0) / 2.0, a * (a - 1.0) * (a - 2.0) / 6.0];
            PowMethod::Series { terms, squarings: squarings as u32 }
        };
        Self {
            method,
            negligible_step: if value == 0.0 { f32::NEG_INFINITY } else { libm::exp2f(-24.0 / value) - 1.0 },
        }
    }

    /// Steps must be from `negligible_step` to 0.
    #[inline(always)]
    pub fn raise<S: Simd, const N: usize>(&self, step: Interleaved<S, N>) -> Interleaved<S, N> {
        match self.method {
            PowMethod::Logarithm(value) => Interleaved(unrolled!(N, |nth| exp2(log2(step.0[nth] + 1.0) * value))),
            PowMethod::Series { terms: [first, second, third], squarings } => {
                let mut power = step.fma(step.fma(step.fma(third, second), first), 1.0);
                // All but the most polished surfaces are done without a loop.
                for more in [true, true, true, squarings > 3, squarings > 4] {
                    if more {
                        power = power * power;
                    }
                }
                for _ in 5..squarings {
                    power = power * power;
                }
                power
            }
        }
    }
}

/// The polynomial with these coefficients, constant first.
#[inline(always)]
pub(crate) fn polynomial<S: Simd, const N: usize>(x: F32s<S>, coefficients: [f32; N]) -> F32s<S> {
    let mut sum = F32s::splat(x.token(), coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.fma(x, coefficients[power]);
    }
    sum
}

/// For positive `x`. The error is relative, under 6e-5, so a large exponent cannot magnify it near 1.
#[inline(always)]
pub(crate) fn log2<S: Simd>(x: F32s<S>) -> F32s<S> {
    // Split x into 2^exponent * (1 + t), with 1 + t between √½ and √2.
    let bits: I32s<S> = x.bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let t = (bits - (exponent << 23)).bitcast::<F32s<S>>() - 1.0;
    // A minimax fit of log2(1 + t) / t.
    let quotient = polynomial(t, [1.442646, -0.7205548, 0.485307, -0.3908966, 0.2547547]);
    quotient.fma(t, exponent.to_float::<F32s<S>>())
}

/// For `x` within ±126, with a relative error of about 1e-4: a hundredth of an 8-bit level.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(x: F32s<S>) -> F32s<S> {
    // Beside 1.5 × 2^23 a float has no fraction, so the sum's low bits are x, rounded.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x + ROUNDER;
    // A minimax fit of 2^t for t within ±½.
    let fraction = polynomial(x - (rounded - ROUNDER), [1.0, 0.693283, 0.2422111, 0.05500874]);
    (fraction.bitcast::<I32s<S>>() + (rounded.bitcast::<I32s<S>>() << 23)).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn powers_are_accurate_and_the_same_at_every_level() {
        for value in [0.0, 0.01, 0.5, 1.0, 2.0, 7.9, 8.0, 9.5, 11.0, 15.9, 23.5, 40.0, 96.078, 500.0, 5000.0] {
            let exponent = Exponent::new(value);
            for base in
                (0..=1000).map(|step| step as f32 / 1000.0).filter(|&base| base - 1.0 > exponent.negligible_step)
            {
                let raise =
                    |cpu| dispatch!(cpu, simd => exponent.raise(Interleaved::<_, 1>::splat(simd, base - 1.0)).0[0][0]);
                let power = raise(Cpu::widest());
                assert!((power - libm::powf(base, value)).abs() < 1.5e-4, "{base}^{value} gave {power}");
                assert!(Cpu::available().all(|cpu| raise(cpu).to_bits() == power.to_bits()));
            }
        }
    }
}
