//! The ground as one view sees it.
//!
//! Nothing lies under it, so it is behind everything, and only darkens the background.

use glam::{DMat3, DVec3, Vec3};

use crate::picture::CellImage;
use crate::render::effects::sky::{Lattice, SkySpace};
use crate::render::eye_space::EyeSpace;
use crate::render::surface::Lighting;
use crate::simd::*;

pub(crate) struct GroundShadow {
    pub(super) space: SkySpace,
    pub(super) lattice: Lattice,
    /// In sky space.
    pub(super) height: f64,
    /// At each of the lattice's upright columns, the fraction of the sky's light that is taken.
    pub(super) shadow: CellImage,
}

/// The ground in eye space.
pub(crate) struct EyeGround<'a> {
    baked: &'a GroundShadow,
    /// Under the middle of the subject.
    origin: Vec3,
    up: Vec3,
    /// Right and front, scaled to count in sky space's unit.
    axes: [Vec3; 2],
    perspective: bool,
    /// The picture's size, if the shadow fades toward its edges.
    vignette: Option<[f32; 2]>,
}

impl<'a> EyeGround<'a> {
    pub fn new(baked: &'a GroundShadow, eye: &EyeSpace, vignette: bool) -> Self {
        let SkySpace { rotation, centre, texel, .. } = baked.space;
        let DMat3 { x_axis: right, y_axis: up, z_axis: front } = eye.rotation * rotation.transpose();
        Self {
            baked,
            origin: eye.point_to_eye(centre + rotation.transpose() * DVec3::Y * baked.height * texel).as_vec3(),
            up: up.as_vec3(),
            axes: [right, front].map(|axis| (axis * (eye.unit / texel)).as_vec3()),
            perspective: eye.perspective,
            vignette: vignette.then_some(eye.picture.map(|side| side as f32)),
        }
    }

    /// Fades an alpha toward the picture's edges, if that is asked for. A faint shadow fades over a long way, and a
    /// dark one, which ties an object to the ground, only at the last.
    #[inline(always)]
    pub fn vignetted<S: Simd>(&self, alpha: F32s<S>, pixel: [F32s<S>; 2]) -> F32s<S> {
        let Some(size) = self.vignette else { return alpha };
        let [wide, narrow] = unrolled!(2, |nth| {
            let margin = [0.35, 0.08][nth] * size[0].min(size[1]);
            let [across, down] = unrolled!(2, |axis| {
                let inward = ((pixel[axis].at_most(-pixel[axis] + size[axis]) - 0.5) / margin).saturate();
                inward * inward * inward.fma(-2.0, 3.0)
            });
            across * down
        });
        alpha * (narrow - wide).fma(alpha, wide)
    }

    /// The shadow's alpha along the rays through these points, which lie at depth 1.
    #[simd]
    pub fn alpha<S: Simd>(&self, simd: S, lighting: &Lighting<'_>, through: Vec3s<S>) -> F32s<S> {
        let (up, origin) = (Vec3s::splat(simd, self.up), Vec3s::splat(simd, self.origin));
        let direction = if self.perspective { through } else { Vec3s::splat(simd, Vec3::NEG_Z) };
        let (descent, height) = (-direction.dot(up), (through - origin).dot(up));
        // From below it is not seen.
        let hits = descent.simd_gt(1e-6) & Mask::splat(simd, !self.perspective || self.origin.dot(self.up) < 0.0);
        if !hits.any_true() {
            return F32s::splat(simd, 0.0);
        }
        let position = direction.fma((height / descent).only(hits), through);

        let GroundShadow { lattice, shadow, .. } = self.baked;
        let at = unrolled!(2, |nth| {
            let texels = (position - origin).dot(Vec3s::splat(simd, self.axes[nth]));
            lattice.coordinates(2 * nth, texels) * ((lattice.side - 1) as f32).recip()
        });
        let sky_visibility = -shadow.quad(simd, at).float() + 1.0;
        (-lighting.fraction_reaching(simd, position, up, sky_visibility) + 1.0).saturate().only(hits)
    }
}
