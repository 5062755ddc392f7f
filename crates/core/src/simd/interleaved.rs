//! Several vectors that go through a formula in step.
//!
//! Lighting is a long chain in which every link waits for the last, and a CPU looks too few
//! instructions ahead to find other work by itself. So `N` such chains are interleaved. Their lanes
//! get the very bits that they would get alone.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::{F32s, Floats, Mask};
use super::vector::Vec3s;

#[derive(Clone, Copy)]
pub(crate) struct Interleaved<S: Simd, const N: usize>(pub [F32s<S>; N]);

#[derive(Clone, Copy)]
pub(crate) struct InterleavedMask<S: Simd, const N: usize>([Mask<S>; N]);

/// `unrolled!(N, |nth| value)` is `std::array::from_fn`, which cannot be relied on to be inlined.
macro_rules! unrolled {
    ($count:expr, |$nth:ident| $value:expr) => {{
        let $nth = 0;
        let mut unrolled = [$value; $count];
        for ($nth, vector) in unrolled.iter_mut().enumerate().skip(1) {
            *vector = $value;
        }
        unrolled
    }};
}
pub(crate) use unrolled;

/// An interleaved group, or one number for all its lanes.
pub(crate) trait Operand<S: Simd, const N: usize>: Copy {
    fn vector(&self, simd: S, nth: usize) -> F32s<S>;
}

impl<S: Simd, const N: usize> Operand<S, N> for Interleaved<S, N> {
    #[inline(always)]
    fn vector(&self, _: S, nth: usize) -> F32s<S> {
        self.0[nth]
    }
}

impl<S: Simd, const N: usize> Operand<S, N> for f32 {
    #[inline(always)]
    fn vector(&self, simd: S, _: usize) -> F32s<S> {
        F32s::splat(simd, *self)
    }
}

macro_rules! vector_by_vector {
    ($($visibility:vis fn $method:ident($($operand:ident),*);)*) => {$(
        #[inline(always)]
        $visibility fn $method(self $(, $operand: impl Operand<S, N>)*) -> Self {
            Self(unrolled!(N, |nth| self.0[nth].$method($($operand.vector(self.token(), nth)),*)))
        }
    )*};
}

impl<S: Simd, const N: usize> Interleaved<S, N> {
    vector_by_vector! {
        pub fn fma(factor, addend);
        pub fn at_least(floor);
        pub fn at_most(ceiling);
        pub fn saturate();
        pub fn sqrt();
        pub fn recip();
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self([F32s::splat(simd, value); N])
    }

    #[inline(always)]
    pub fn token(&self) -> S {
        self.0[0].token()
    }

    #[inline(always)]
    pub fn exceeds(self, bar: impl Operand<S, N>) -> InterleavedMask<S, N> {
        InterleavedMask(unrolled!(N, |nth| self.0[nth].simd_gt(bar.vector(self.token(), nth))))
    }

    /// Zero outside the mask.
    #[inline(always)]
    pub fn only(self, mask: InterleavedMask<S, N>) -> Self {
        Self(unrolled!(N, |nth| self.0[nth].only(mask.0[nth])))
    }
}

impl<S: Simd, const N: usize> InterleavedMask<S, N> {
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(unrolled!(N, |nth| self.0[nth] & other.0[nth]))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        let mut any = self.0[0];
        for &vector in &self.0[1..] {
            any |= vector;
        }
        any.any_true()
    }
}

/// Braided 3D vectors.
#[derive(Clone, Copy)]
pub(crate) struct InterleavedVec3<S: Simd, const N: usize> {
    pub x: Interleaved<S, N>,
    pub y: Interleaved<S, N>,
    pub z: Interleaved<S, N>,
}

impl<S: Simd, const N: usize> InterleavedVec3<S, N> {
    #[inline(always)]
    pub fn new(vectors: [Vec3s<S>; N]) -> Self {
        Self {
            x: Interleaved(unrolled!(N, |nth| vectors[nth].x)),
            y: Interleaved(unrolled!(N, |nth| vectors[nth].y)),
            z: Interleaved(unrolled!(N, |nth| vectors[nth].z)),
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self::new([Vec3s::splat(simd, v); N])
    }

    #[inline(always)]
    pub fn vector(&self, nth: usize) -> Vec3s<S> {
        Vec3s::new(self.x.0[nth], self.y.0[nth], self.z.0[nth])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Interleaved<S, N> {
        self.x.fma(other.x, self.y.fma(other.y, self.z * other.z))
    }

    /// `sqrt(self · self + floor)`
    #[inline(always)]
    pub fn length_over(self, floor: f32) -> Interleaved<S, N> {
        self.x.fma(self.x, self.y.fma(self.y, self.z.fma(self.z, floor))).sqrt()
    }

    #[inline(always)]
    pub fn scale(self, scale: Interleaved<S, N>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }

    /// `self * scale + addend`.
    #[inline(always)]
    pub fn fma(self, scale: Interleaved<S, N>, addend: Self) -> Self {
        Self { x: self.x.fma(scale, addend.x), y: self.y.fma(scale, addend.y), z: self.z.fma(scale, addend.z) }
    }
}

impl<S: Simd, const N: usize> Sub for InterleavedVec3<S, N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd, const N: usize, T: Operand<S, N>> $operator<T> for Interleaved<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(unrolled!(N, |nth| self.0[nth].$method(other.vector(self.token(), nth))))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, const N: usize> Neg for Interleaved<S, N> {
    type Output = Self;

    vector_by_vector!(
        fn neg();
    );
}
