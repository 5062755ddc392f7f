//! The lane types, and the few operations that need a definition of our own.

use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;

pub(crate) const LANES: usize = 16;

pub(crate) type F32s<S> = fearless_simd::f32x16<S>;
pub(crate) type I32s<S> = fearless_simd::i32x16<S>;
pub(crate) type U32s<S> = fearless_simd::u32x16<S>;
pub(crate) type Mask<S> = fearless_simd::mask32x16<S>;

/// Whether the sixteen lanes fill just one register.
pub(crate) const fn is_one_register<S: Simd>() -> bool {
    S::f32s::LEN == LANES
}

/// One bit per lane, lane 0 lowest.
pub(crate) type Bits = u32;

/// Lanes at rest, on a cache line of their own and not tied to a CPU level.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Stored<T>(pub [T; LANES]);

macro_rules! load_and_store {
    ($($element:ty => $lanes:ident),*) => {$(
        impl Stored<$element> {
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S) -> $lanes<S> {
                $lanes::load_array_ref(simd, &self.0)
            }

            /// The other lanes keep what they hold.
            #[inline(always)]
            #[allow(dead_code, reason = "not for every element type")]
            pub fn store_where<S: Simd>(&mut self, mask: Mask<S>, lanes: $lanes<S>) {
                let merged = mask.select(lanes, self.load(lanes.token()));
                // Else the compiler makes this AVX's masked store, which is some forty micro-operations up to Zen 3.
                if !is_one_register::<S>() {
                    compiler_fence(Ordering::AcqRel);
                }
                *self = merged.into();
            }
        }

        impl<S: Simd> From<$lanes<S>> for Stored<$element> {
            #[inline(always)]
            fn from(lanes: $lanes<S>) -> Self {
                Self(lanes.to_array())
            }
        }
    )*};
}
load_and_store!(f32 => F32s, i32 => I32s, u32 => U32s);

/// Floating-point operations whose results are the same on every CPU.
pub(crate) trait Floats<S: Simd>: Sized {
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: impl SimdInto<Self, S>, addend: impl SimdInto<Self, S>) -> Self;

    /// The greater of the two, and `floor` if either is NaN.
    fn at_least(self, floor: impl SimdInto<Self, S>) -> Self;

    /// The lesser of the two, and `ceiling` if either is NaN.
    fn at_most(self, ceiling: impl SimdInto<Self, S>) -> Self;

    /// A fraction of the way from `self` to `to`.
    fn lerp(self, to: Self, fraction: Self) -> Self;

    /// Clamped to 0..1, with 0 for NaN.
    fn saturate(self) -> Self;

    /// Zero outside the mask.
    fn only(self, mask: Mask<S>) -> Self;

    /// `a * b - c * d` with the exact sign, and exactly zero when it should be (Kahan's method).
    fn difference_of_products(a: Self, b: Self, c: Self, d: Self) -> Self;
}

#[allow(clippy::disallowed_methods, reason = "x86's min and max are the definition; others imitate them")]
impl<S: Simd> Floats<S> for F32s<S> {
    #[inline(always)]
    fn fma(self, factor: impl SimdInto<Self, S>, addend: impl SimdInto<Self, S>) -> Self {
        if const { cfg!(target_arch = "x86_64") && S::f32s::LEN == 4 } {
            emulated_fma(self, factor.simd_into(self.token()), addend.simd_into(self.token()))
        } else {
            self.mul_add_precise(factor, addend)
        }
    }

    #[inline(always)]
    fn at_least(self, floor: impl SimdInto<Self, S>) -> Self {
        let floor = floor.simd_into(self.token());
        if cfg!(target_arch = "x86_64") { self.max(floor) } else { self.simd_gt(floor).select(self, floor) }
    }

    #[inline(always)]
    fn at_most(self, ceiling: impl SimdInto<Self, S>) -> Self {
        let ceiling = ceiling.simd_into(self.token());
        if cfg!(target_arch = "x86_64") { self.min(ceiling) } else { self.simd_lt(ceiling).select(self, ceiling) }
    }

    #[inline(always)]
    fn lerp(self, to: Self, fraction: Self) -> Self {
        (to - self).fma(fraction, self)
    }

    #[inline(always)]
    fn saturate(self) -> Self {
        self.at_least(0.0).at_most(1.0)
    }

    #[inline(always)]
    fn only(self, mask: Mask<S>) -> Self {
        // AVX-512 masks an instruction for nothing. Elsewhere a blend costs more than an and.
        if S::f32s::LEN == LANES {
            mask.select(self, Self::splat(self.token(), 0.0))
        } else {
            (self.bitcast::<I32s<S>>() & mask.to_vector()).bitcast()
        }
    }

    #[inline(always)]
    fn difference_of_products(a: Self, b: Self, c: Self, d: Self) -> Self {
        let rounded = -(c * d);
        a.fma(b, rounded) - c.fma(d, rounded)
    }
}

/// On SSE2 this is hundreds of instructions. Inlined at every use, they would double the build time.
#[inline(never)]
fn emulated_fma<S: Simd>(value: F32s<S>, factor: F32s<S>, addend: F32s<S>) -> F32s<S> {
    value.mul_add_precise(factor, addend)
}

pub(crate) trait Integers<S: Simd>: Sized {
    fn at_least(self, other: impl SimdInto<Self, S>) -> Self;

    fn at_most(self, other: impl SimdInto<Self, S>) -> Self;

    /// The lanes whose top bit is set.
    fn sign_bits(self) -> Bits;

    /// Zero outside the mask.
    fn only(self, mask: Mask<S>) -> Self;
}

macro_rules! integers {
    ($($lanes:ident),*) => {$(
        #[allow(clippy::disallowed_methods, reason = "integers have no NaN or -0")]
        impl<S: Simd> Integers<S> for $lanes<S> {
            #[inline(always)]
            fn at_least(self, other: impl SimdInto<Self, S>) -> Self {
                self.max(other)
            }

            #[inline(always)]
            fn at_most(self, other: impl SimdInto<Self, S>) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn sign_bits(self) -> Bits {
                self.bitcast::<I32s<S>>().simd_lt(0).bits()
            }

            #[inline(always)]
            fn only(self, mask: Mask<S>) -> Self {
                self & mask.to_vector().bitcast::<Self>()
            }
        }
    )*};
}
integers!(I32s, U32s);

pub(crate) trait MaskBits {
    fn bits(self) -> Bits;
}

impl<S: Simd> MaskBits for Mask<S> {
    #[inline(always)]
    fn bits(self) -> Bits {
        self.to_bitmask() as Bits
    }
}

/// The bits of the first `count` lanes, or of all if there are more.
#[inline(always)]
pub(crate) fn lanes_of(count: usize) -> Bits {
    (1 << count.min(LANES)) - 1
}

/// The lanes whose bit is set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: Bits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        // The remainder changes nothing, and lets the compiler drop bounds checks.
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn nan_and_negative_zero_yield_to_the_bound() {
        for cpu in Cpu::available() {
            for value in [f32::NAN, -0.0] {
                let bounded = dispatch!(cpu, simd => {
                    let lanes = F32s::splat(simd, value);
                    [lanes.at_least(0.0)[0], lanes.at_most(0.0)[0]]
                });
                assert_eq!(bounded.map(f32::to_bits), [0, 0]);
            }
        }
    }

    #[test]
    fn difference_of_products_survives_cancellation() {
        // (n + 1)(n - 1) - n² = -1, where both products round to the same f32.
        let n = 8_000_000.0;
        for cpu in Cpu::available() {
            let difference = dispatch!(cpu, simd => {
                let [a, b, c] = [n + 1.0, n - 1.0, n].map(|value| F32s::splat(simd, value));
                F32s::difference_of_products(a, b, c, c)[0]
            });
            assert_eq!(difference, -1.0);
        }
    }
}
