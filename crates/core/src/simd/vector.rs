//! Sixteen 3D vectors, so that lane code reads like the formula.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::{Mat3, Vec3};

use super::lanes::{F32s, Floats, LANES, Mask, Stored};

#[derive(Clone, Copy)]
pub(crate) struct Vec3s<S: Simd> {
    pub x: F32s<S>,
    pub y: F32s<S>,
    pub z: F32s<S>,
}

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn new(x: F32s<S>, y: F32s<S>, z: F32s<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self::new(F32s::splat(simd, v.x), F32s::splat(simd, v.y), F32s::splat(simd, v.z))
    }

    /// The first three parts of gathered float4s.
    #[inline(always)]
    pub fn truncate([x, y, z, _]: [F32s<S>; 4]) -> Self {
        Self::new(x, y, z)
    }

    #[inline(always)]
    pub fn extend(self, w: F32s<S>) -> [F32s<S>; 4] {
        [self.x, self.y, self.z, w]
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F32s<S> {
        self.x.fma(other.x, self.y.fma(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.fma(other.z, -(self.z * other.y)),
            self.z.fma(other.x, -(self.x * other.z)),
            self.x.fma(other.y, -(self.y * other.x)),
        )
    }

    /// Never zero, so that it is safe to divide by.
    #[inline(always)]
    pub fn length(self) -> F32s<S> {
        self.dot(self).at_least(f32::MIN_POSITIVE).sqrt()
    }

    /// A zero vector stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// `self * scale + addend`.
    #[inline(always)]
    pub fn fma(self, scale: F32s<S>, addend: Self) -> Self {
        Self::new(self.x.fma(scale, addend.x), self.y.fma(scale, addend.y), self.z.fma(scale, addend.z))
    }

    /// From `self` at 0 to `other` at 1.
    #[inline(always)]
    pub fn lerp(self, other: Self, fraction: F32s<S>) -> Self {
        (other - self).fma(fraction, self)
    }

    /// `self * factors + addend`, part by part.
    #[inline(always)]
    pub fn mul_add(self, factors: Self, addend: Self) -> Self {
        Self::new(self.x.fma(factors.x, addend.x), self.y.fma(factors.y, addend.y), self.z.fma(factors.z, addend.z))
    }

    #[inline(always)]
    pub fn saturate(self) -> Self {
        Self::new(self.x.saturate(), self.y.saturate(), self.z.saturate())
    }

    /// The same value in all three parts.
    #[inline(always)]
    pub fn grey(value: F32s<S>) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn at_least(self, floor: Self) -> Self {
        Self::new(self.x.at_least(floor.x), self.y.at_least(floor.y), self.z.at_least(floor.z))
    }

    #[inline(always)]
    pub fn at_most(self, ceiling: Self) -> Self {
        Self::new(self.x.at_most(ceiling.x), self.y.at_most(ceiling.y), self.z.at_most(ceiling.z))
    }

    #[inline(always)]
    pub fn min_element(self) -> F32s<S> {
        self.x.at_most(self.y).at_most(self.z)
    }

    #[inline(always)]
    pub fn max_element(self) -> F32s<S> {
        self.x.at_least(self.y).at_least(self.z)
    }

    /// The mirror image of a vector that points away from the surface, about a unit normal.
    #[inline(always)]
    pub fn mirrored_about(self, normal: Self) -> Self {
        normal.fma(normal.dot(self) * 2.0, -self)
    }

    /// `matrix * self + offset`.
    #[inline(always)]
    pub fn transform(self, matrix: &Mat3, offset: Vec3) -> Self {
        let simd = self.x.token();
        let sum = Self::splat(simd, matrix.z_axis).fma(self.z, Self::splat(simd, offset));
        let sum = Self::splat(simd, matrix.y_axis).fma(self.y, sum);
        Self::splat(simd, matrix.x_axis).fma(self.x, sum)
    }
}

/// Sixteen vectors at rest, not tied to a CPU level.
#[derive(Clone, Copy, Default)]
pub(crate) struct StoredVec3(pub [Stored<f32>; 3]);

impl StoredVec3 {
    pub fn from_fn(mut vector: impl FnMut(usize) -> Vec3) -> Self {
        let mut stored = Self::default();
        (0..LANES).for_each(|lane| stored.set_lane(lane, vector(lane)));
        stored
    }

    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        self.0.iter_mut().zip(vector.to_array()).for_each(|(stored, part)| stored.0[lane] = part);
    }

    pub fn lane(&self, lane: usize) -> Vec3 {
        self.0.each_ref().map(|part| part.0[lane]).into()
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec3s<S> {
        Vec3s::new(self.0[0].load(simd), self.0[1].load(simd), self.0[2].load(simd))
    }
}

impl<S: Simd> From<Vec3s<S>> for StoredVec3 {
    #[inline(always)]
    fn from(vectors: Vec3s<S>) -> Self {
        Self([vectors.x.into(), vectors.y.into(), vectors.z.into()])
    }
}

macro_rules! part_by_part {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Vec3s<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}
part_by_part!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Mul<F32s<S>> for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: F32s<S>) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

impl<S: Simd> Neg for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}
