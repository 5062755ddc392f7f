//! Reading attribute planes at points of the screen, with the perspective divide.

use super::planes::Plane;
use crate::render::geometry::ScreenProjection;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

/// Sixteen points of the screen, each on its triangle.
#[derive(Clone, Copy)]
pub(crate) struct Interpolator<S: Simd> {
    /// From the planes' origin.
    pub local: [F32s<S>; 2],
    /// The plane that all others are divided by.
    pub inverse_w: Plane<S>,
    pub w: F32s<S>,
}

/// Texture coordinates, and their screen-space derivatives per pixel. Each pair is u, v.
#[derive(Clone, Copy)]
pub(crate) struct Footprint<S: Simd> {
    pub uv: [F32s<S>; 2],
    pub ddx: [F32s<S>; 2],
    pub ddy: [F32s<S>; 2],
}

impl<S: Simd> Footprint<S> {
    /// With derivatives along two other steps on the screen, each an x and a y.
    #[inline(always)]
    pub fn along(self, steps: [F32s<S>; 4]) -> Self {
        let [ddx, ddy] = unrolled!(2, |step| unrolled!(2, |part| {
            self.ddx[part].fma(steps[2 * step], self.ddy[part] * steps[2 * step + 1])
        }));
        Self { ddx, ddy, ..self }
    }
}

impl<S: Simd> Interpolator<S> {
    #[inline(always)]
    pub fn new(local: [F32s<S>; 2], inverse_w: Plane<S>) -> Self {
        let w = inverse_w.at(local[0], local[1]).at_least(ScreenProjection::LEAST_INVERSE_DEPTH).recip();
        Self { local, inverse_w, w }
    }

    #[inline(always)]
    pub fn read(&self, plane: &Plane<S>) -> F32s<S> {
        plane.at(self.local[0], self.local[1]) * self.w
    }

    /// From the first three.
    #[inline(always)]
    pub fn read_vector(&self, planes: &[Plane<S>; 4]) -> Vec3s<S> {
        Vec3s::new(self.read(&planes[0]), self.read(&planes[1]), self.read(&planes[2]))
    }

    /// The derivatives are analytic, by the quotient rule. A GPU's differences within a quad would need
    /// neighbouring lanes, which here may hold other triangles.
    #[inline(always)]
    pub fn footprint(&self, [u, v]: &[Plane<S>; 2]) -> Footprint<S> {
        let uv = [self.read(u), self.read(v)];
        let (Plane { per_x, per_y, .. }, per_pixel) = (self.inverse_w, self.w * SUBPIXELS as f32);
        let ddx = [uv[0].fma(-per_x, u.per_x) * per_pixel, uv[1].fma(-per_x, v.per_x) * per_pixel];
        let ddy = [uv[0].fma(-per_y, u.per_y) * per_pixel, uv[1].fma(-per_y, v.per_y) * per_pixel];
        Footprint { uv, ddx, ddy }
    }
}
