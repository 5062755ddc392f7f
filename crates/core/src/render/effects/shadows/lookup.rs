//! Looking up how much of a light reaches a point.

use glam::{Mat3, Vec3};

use super::pages::ShadowPages;
use crate::render::eye_space::EyeSpace;
use crate::render::geometry::ScreenProjection;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

/// What a light sees, and the way there from a camera.
pub(crate) struct ShadowMap<'a> {
    /// From the camera's eye space to the light's.
    linear: Mat3,
    offset: Vec3,
    projection: ScreenProjection,
    size: [u32; 2],
    pages: ShadowPages<'a>,
}

/// The fraction of a light that reaches each point, by the first map that holds the point. Where none
/// does, nothing casts a shadow.
#[simd]
pub(crate) fn shadow_visibility<S: Simd>(
    simd: S,
    maps: &[ShadowMap<'_>],
    position: Vec3s<S>,
    face_normal: Vec3s<S>,
) -> F32s<S> {
    let mut visibility = F32s::splat(simd, 1.0);
    let mut unresolved = Mask::splat(simd, true);
    for map in maps {
        let point = position.transform(&map.linear, map.offset);
        let biased = map.bias(simd, point, face_normal.transform(&map.linear, Vec3::ZERO).normalize());
        let [x, y, inverse_depth, outcode] = map.projection.project(simd, biased);
        // In texels, from the first of the four that are mixed each way.
        let (x, y) = (x.fma(1.0 / SUBPIXELS as f32, -1.5), y.fma(1.0 / SUBPIXELS as f32, -1.5));
        let [last_x, last_y] = map.size.map(|side| side as f32 - 3.0);
        let inside =
            unresolved & outcode.simd_eq(0.0) & x.simd_ge(0.0) & x.simd_lt(last_x) & y.simd_ge(0.0) & y.simd_lt(last_y);
        if inside.any_true() {
            visibility = inside.select(map.pcf(simd, x.only(inside), y.only(inside), inverse_depth), visibility);
            unresolved &= !inside;
            if !unresolved.any_true() {
                break;
            }
        }
    }
    visibility
}

impl<'a> ShadowMap<'a> {
    pub(super) fn new(pages: ShadowPages<'a>, light: &EyeSpace, eye: &EyeSpace) -> Self {
        Self {
            linear: (light.rotation * eye.rotation.transpose() * (eye.unit / light.unit)).as_mat3(),
            offset: light.point_to_eye(eye.position).as_vec3(),
            projection: ScreenProjection::new(light),
            size: light.size,
            pages,
        }
    }

    /// Normal-offset bias: moves a point off its face just far enough that the face cannot shade it.
    ///
    /// The filter compares the point as if moved up to 2√2 texels across the map. On a face tilted by θ
    /// from the map, that sinks it by up to 2√2 sin θ texels.
    #[inline(always)]
    fn bias<S: Simd>(&self, simd: S, point: Vec3s<S>, normal: Vec3s<S>) -> Vec3s<S> {
        let texel = F32s::splat(simd, SUBPIXELS as f32 / self.projection.focal.x);
        let texel = if self.projection.perspective { texel * -point.z } else { texel };
        let sine = normal.x.fma(normal.x, normal.y * normal.y).sqrt();
        normal.fma(texel * sine.fma(2.83, 0.5), point)
    }

    /// Percentage-closer filtering: the lit fraction of a square three texels wide.
    #[inline(always)]
    fn pcf<S: Simd>(&self, simd: S, x: F32s<S>, y: F32s<S>, inverse_depth: F32s<S>) -> F32s<S> {
        let first = [x.to_int::<I32s<S>>().bitcast(), y.to_int::<I32s<S>>().bitcast()];
        let (blockers, one) = (self.pages.blockers(simd, first, inverse_depth), F32s::splat(simd, 1.0));
        if blockers.simd_eq(0).all_true() {
            return one;
        }
        let (right, lower, mut blocked) = (x - x.floor(), y - y.floor(), F32s::splat(simd, 0.0));
        for (row, row_weight) in [one - lower, one, one, lower].into_iter().enumerate() {
            let [a, b, c, d] = unrolled!(4, |column| (blockers & (1 << (4 * row + column))).simd_ne(0));
            blocked = ((one - right).only(a) + right.only(d) + one.only(b) + one.only(c)).fma(row_weight, blocked);
        }
        blocked.fma(-1.0 / 9.0, 1.0).at_least(0.0)
    }
}
