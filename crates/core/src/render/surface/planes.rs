//! Perspective-correct interpolation.
//!
//! A value that varies linearly over a triangle in space does not vary linearly over its picture,
//! but that value divided by depth does. So each attribute becomes a [`Plane`] over the screen for
//! `value / depth`, and a pixel multiplies by its depth to get the value back.

use crate::simd::*;

/// `at_origin + x * per_x + y * per_y`, with x and y in subpixels from the pass's origin for the tile.
#[derive(Clone, Copy)]
pub(crate) struct Plane<S: Simd> {
    pub per_x: F32s<S>,
    pub per_y: F32s<S>,
    pub at_origin: F32s<S>,
}

impl<S: Simd> Plane<S> {
    #[inline(always)]
    pub fn constant(value: F32s<S>) -> Self {
        let zero = F32s::splat(value.token(), 0.0);
        Self { per_x: zero, per_y: zero, at_origin: value }
    }

    #[inline(always)]
    pub fn constants(values: Vec3s<S>) -> [Self; 3] {
        [Self::constant(values.x), Self::constant(values.y), Self::constant(values.z)]
    }

    #[inline(always)]
    pub fn from_float4s([per_x, per_y, at_origin, _]: [F32s<S>; 4]) -> Self {
        Self { per_x, per_y, at_origin }
    }

    /// A float4 has room for one more number.
    #[inline(always)]
    pub fn to_float4s(self, spare: F32s<S>) -> [F32s<S>; 4] {
        [self.per_x, self.per_y, self.at_origin, spare]
    }

    #[inline(always)]
    pub fn at(&self, x: F32s<S>, y: F32s<S>) -> F32s<S> {
        self.per_x.fma(x, self.per_y.fma(y, self.at_origin))
    }

    /// In each lane, the plane of the triangle that it names.
    #[inline(always)]
    pub fn of_triangles(&self, triangles: U32s<S>) -> Self {
        Self {
            per_x: permute(self.per_x, triangles),
            per_y: permute(self.per_y, triangles),
            at_origin: permute(self.at_origin, triangles),
        }
    }

    /// From the plane about another origin, and the way from that one to the new.
    #[inline(always)]
    fn moved(Vec3s { x: per_x, y: per_y, z }: Vec3s<S>, [across, down]: [F32s<S>; 2]) -> Self {
        Self { per_x, per_y, at_origin: per_x.fma(across, per_y.fma(down, z)) }
    }
}

/// For each corner of sixteen triangles, the plane of its barycentric weight over depth.
pub(crate) struct Barycentrics<S: Simd> {
    /// The weights are kept about a point of each triangle's own, and this is the way from there to the origin.
    to_origin: [F32s<S>; 2],
    weights: [Vec3s<S>; 3],
    /// The sum of the three, which is 1 / w.
    pub total: Plane<S>,
}

impl<S: Simd> Barycentrics<S> {
    /// Each corner is a homogeneous screen position (x w, y w, w), already multiplied by its entry in `scales`:
    /// 1 / w for a corner that was projected and snapped, and 1 for one that was not.
    ///
    /// This is Olano and Greer's 2D homogeneous rasterization. The weights are the rows of the inverse of the matrix of corners. That holds even for
    /// corners behind the eye, so clipping never shows in the shading.
    #[inline(always)]
    pub fn new(to_origin: [F32s<S>; 2], [a, b, c]: [Vec3s<S>; 3], scales: [F32s<S>; 3]) -> Self {
        let (ab, ac) = (b - a, c - a);
        let normal = Vec3s { z: F32s::difference_of_products(ab.x, ac.y, ab.y, ac.x), ..ab.cross(ac) };
        let inverse_determinant = a.dot(normal).recip();
        let (all, for_b, for_c) =
            (normal * inverse_determinant, ac.cross(a) * inverse_determinant, a.cross(ab) * inverse_determinant);
        Self {
            to_origin,
            weights: [(all - for_b - for_c) * scales[0], for_b * scales[1], for_c * scales[2]],
            total: Plane::moved(
                for_b.fma(scales[1] - scales[0], for_c.fma(scales[2] - scales[0], all * scales[0])),
                to_origin,
            ),
        }
    }

    /// Negative beyond the edge opposite the corner.
    #[inline(always)]
    pub fn weight(&self, corner: usize) -> Plane<S> {
        Plane::moved(self.weights[corner], self.to_origin)
    }

    /// The plane of a value over depth, from the value at the corners.
    #[inline(always)]
    pub fn interpolate(&self, [a, b, c]: [F32s<S>; 3]) -> Plane<S> {
        Plane::moved(self.weights[0].fma(a, self.weights[1].fma(b, self.weights[2] * c)), self.to_origin)
    }

    /// From each corner's four values.
    #[simd]
    pub fn interpolate_four(&self, simd: S, [a, b, c]: &[[F32s<S>; 4]; 3]) -> [Plane<S>; 4] {
        let mut planes = [Plane::constant(F32s::splat(simd, 0.0)); 4];
        for (part, plane) in planes.iter_mut().enumerate() {
            *plane = self.interpolate([a[part], b[part], c[part]]);
        }
        planes
    }

    #[inline(always)]
    pub fn interpolate_vector(&self, [a, b, c]: [Vec3s<S>; 3]) -> [Plane<S>; 3] {
        [self.interpolate([a.x, b.x, c.x]), self.interpolate([a.y, b.y, c.y]), self.interpolate([a.z, b.z, c.z])]
    }
}
