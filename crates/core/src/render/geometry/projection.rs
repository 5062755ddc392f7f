//! Between eye space and the screen.
//!
//! The depth buffer holds *inverse depth*, which is linear on the screen and greater for nearer points:
//! 1 / depth under perspective, and -depth otherwise. It is a reversed Z with no far plane. As a float, the reciprocal has about the same
//! relative precision at every distance.

use glam::{DVec2, Vec2};

use crate::render::eye_space::EyeSpace;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

/// Screen positions here are in subpixels.
#[derive(Clone, Copy)]
pub(crate) struct ScreenProjection {
    pub perspective: bool,
    pub focal: Vec2,
    inverse_focal: Vec2,
    pub centre: Vec2,
    /// The least depth that is drawn.
    pub near: f32,
    /// The greatest inverse depth that is not drawn.
    pub beyond_far: f32,
    /// The middle of the picture and of the guard band.
    pub middle: Vec2,
}

impl ScreenProjection {
    /// Triangles are clipped this far from the middle of the picture: 4096 pixels outside the
    /// largest. Coordinates and their differences then stay under 2^23, exact in an `f32`, and an
    /// edge function changes by under 2^30 across a tile.
    pub const GUARD_BAND: f32 = 12288.0 * SUBPIXELS as f32;

    /// The outcodes that a vertex may have. They are floats, and sum over a triangle without being confused.
    pub const OUTSIDE_GUARD_BAND: f32 = 1.0;
    pub const BEFORE_NEAR: f32 = 4.0;

    /// Under perspective. Rounding may put a pixel on the horizon a hair beyond it.
    pub const LEAST_INVERSE_DEPTH: f32 = 1e-15;

    pub fn new(eye: &EyeSpace) -> Self {
        let subpixels = |pixels: DVec2| (pixels * f64::from(SUBPIXELS)).as_vec2();
        let far = eye.far as f32;
        Self {
            perspective: eye.perspective,
            focal: subpixels(eye.focal),
            inverse_focal: subpixels(eye.focal).recip(),
            centre: subpixels(eye.centre),
            near: eye.near as f32,
            beyond_far: if eye.perspective { (1.0 / far).next_down().max(0.0) } else { (-far).next_down() },
            middle: subpixels(DVec2::from(eye.size.map(f64::from)) / 2.0),
        }
    }

    /// Gives x and y, snapped; inverse depth; and the vertex's outcode. The first three mean nothing unless that is 0.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, eye: Vec3s<S>) -> [F32s<S>; 4] {
        let depth = -eye.z;
        let (x, y, inverse_depth) = if self.perspective {
            let inverse_depth = depth.recip();
            (eye.x * inverse_depth, eye.y * inverse_depth, inverse_depth)
        } else {
            (eye.x, eye.y, eye.z)
        };
        let x = x.fma(self.focal.x, self.centre.x).round_ties_even();
        let y = y.fma(self.focal.y, self.centre.y).round_ties_even();
        let in_band =
            (x - self.middle.x).abs().simd_le(Self::GUARD_BAND) & (y - self.middle.y).abs().simd_le(Self::GUARD_BAND);
        let outside = F32s::splat(simd, Self::OUTSIDE_GUARD_BAND).only(!in_band);
        [x, y, inverse_depth, depth.simd_ge(self.near).select(outside, F32s::splat(simd, Self::BEFORE_NEAR))]
    }

    /// The eye-space point at a screen position and inverse depth.
    #[inline(always)]
    pub fn unproject<S: Simd>(&self, x: F32s<S>, y: F32s<S>, inverse_depth: F32s<S>) -> Vec3s<S> {
        let x = (x - self.centre.x) * self.inverse_focal.x;
        let y = (y - self.centre.y) * self.inverse_focal.y;
        if self.perspective {
            let depth = inverse_depth.at_least(Self::LEAST_INVERSE_DEPTH).recip();
            Vec3s::new(x * depth, y * depth, -depth)
        } else {
            Vec3s::new(x, y, inverse_depth)
        }
    }

    /// The unit normal, on the viewer's side, of the plane with this inverse depth and these slopes at a screen position.
    #[inline(always)]
    pub fn normal_of_plane<S: Simd>(
        &self,
        x: F32s<S>,
        y: F32s<S>,
        inverse_depth: F32s<S>,
        [per_x, per_y]: [F32s<S>; 2],
    ) -> Vec3s<S> {
        let at_centre = per_x.fma(-x + self.centre.x, per_y.fma(-y + self.centre.y, inverse_depth));
        let toward_viewer = if self.perspective { at_centre } else { F32s::splat(x.token(), 1.0) };
        Vec3s::new(per_x * -self.focal.x, per_y * -self.focal.y, toward_viewer).normalize()
    }

    /// Depth bias: brings an inverse depth forward by the length that spans this many subpixels there.
    pub fn bias(&self, inverse_depth: f32, subpixels: f32) -> f32 {
        let fraction = subpixels / self.focal.x;
        inverse_depth + if self.perspective { inverse_depth * fraction } else { fraction }
    }

    /// The homogeneous screen position (x w, y w, w), counted from `centre`.
    #[inline(always)]
    pub fn homogeneous<S: Simd>(&self, simd: S, eye: Vec3s<S>) -> Vec3s<S> {
        Vec3s::new(
            eye.x * self.focal.x,
            eye.y * self.focal.y,
            if self.perspective { -eye.z } else { F32s::splat(simd, 1.0) },
        )
    }
}
