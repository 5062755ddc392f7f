//! Cube maps, as OpenGL lays them out.

use glam::Vec3;

use super::interpolator::{Footprint, Interpolator};
use super::planes::Plane;
use crate::scene::Texture;
use crate::simd::*;

/// A picture whose faces lie one below another.
pub(crate) struct CubeMap {
    pub scale: Vec3,
    /// One or six.
    faces: f32,
    /// A face's, in texels.
    side: f32,
}

impl CubeMap {
    pub fn new(texture: &Texture, scale: [f32; 3]) -> Self {
        let [width, height] = texture.picture().size();
        Self { scale: scale.into(), faces: if height == 6 * width { 6.0 } else { 1.0 }, side: width as f32 }
    }

    /// In the picture, from the planes of a direction's x, y and z.
    #[simd]
    pub fn footprint<S: Simd>(
        &self,
        simd: S,
        interpolator: &Interpolator<S>,
        [x, y, z, _]: &[Plane<S>; 4],
    ) -> Footprint<S> {
        let (xy, zz) = (interpolator.footprint(&[*x, *y]), interpolator.footprint(&[*z, *z]));
        let direction = Vec3s::new(xy.uv[0], xy.uv[1], zz.uv[0]);
        let (x, y, z) = (direction.x.abs(), direction.y.abs(), direction.z.abs());
        let (along_x, along_y) = (x.simd_ge(y) & x.simd_ge(z), y.simd_ge(z));
        let major = along_x.select(direction.x, along_y.select(direction.y, direction.z));
        let (zero, sign) = (F32s::splat(simd, 0.0), F32s::splat(simd, 1.0).copysign(major));

        // The direction and its two derivatives, each as rightward, downward and outward on the face.
        let vectors =
            [direction, Vec3s::new(xy.ddx[0], xy.ddx[1], zz.ddx[0]), Vec3s::new(xy.ddy[0], xy.ddy[1], zz.ddy[0])];
        let [on_face, ddx, ddy] = unrolled!(3, |nth| {
            let Vec3s { x, y, z } = vectors[nth];
            let off_x = Vec3s::select(along_y, Vec3s::new(x, z * sign, y * sign), Vec3s::new(x * sign, -y, z * sign));
            Vec3s::select(along_x, Vec3s::new(-z * sign, -y, x * sign), off_x)
        });
        let per_depth = on_face.z.at_least(f32::MIN_POSITIVE).recip();
        let (s, t) = (on_face.x * per_depth, on_face.y * per_depth);
        let [ddx, ddy] = unrolled!(2, |nth| {
            let step = [ddx, ddy][nth];
            [s.fma(-step.z, step.x) * per_depth * 0.5, t.fma(-step.z, step.y) * per_depth * 0.5]
        });

        // The filter must not reach into the next face of the picture, which is no neighbour on the cube.
        let widest = (ddx[0].abs() + ddx[1].abs()).at_least(ddy[0].abs() + ddy[1].abs());
        let inset = widest.at_least(0.5 / self.side).at_most(0.5);
        let [s, t] = unrolled!(2, |nth| [s, t][nth].fma(0.5, 0.5).at_least(inset).at_most(-inset + 1.0));
        let face = along_x.select(zero, along_y.select(zero + 2.0, zero + 4.0)) + sign.fma(-0.5, 0.5);
        let row = if self.faces > 1.0 { face + t } else { t };
        let down = -1.0 / self.faces;
        Footprint { uv: [s, row.fma(down, 1.0)], ddx: [ddx[0], ddx[1] * down], ddy: [ddy[0], ddy[1] * down] }
    }
}
