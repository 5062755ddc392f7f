//! Occlusion as one view sees it.

use fearless_simd::{f32x4, f32x8, i32x8};
use glam::{Mat3, Vec3};

use super::columns::column_numbers;
use super::surfels::Surfels;
use crate::render::effects::sky::{SkyMaps, WHOLE};
use crate::render::eye_space::EyeSpace;
use crate::render::surface::{Occlusion, SurfacePoint};
use crate::simd::*;

pub(crate) struct EyeOcclusion<'a> {
    surfels: &'a Surfels,
    /// From eye space to sky space.
    rotation: Mat3,
    scale: f32,
    offset: Vec3,
    perspective: bool,
    strength: f32,
    /// Whether light has bounced under a white sky, which stands for a rig that moves with the camera.
    is_relative: bool,
}

impl<'a> EyeOcclusion<'a> {
    /// Without bounces, nothing spreads the light that gets into a room. So as the eye loses sight of the sky, occlusion
    /// then fades out, until there is `None`.
    pub(in crate::render) fn strength(sky: &SkyMaps, eye: &EyeSpace) -> Option<f32> {
        let openness = if eye.perspective { sky.openness(sky.space.point(eye.position).as_vec3()) } else { 1.0 };
        Some(((openness - 0.05) / 0.2).min(1.0)).filter(|&strength| strength > 0.0)
    }

    pub(in crate::render) fn new(
        surfels: &'a Surfels,
        sky: &SkyMaps,
        eye: &EyeSpace,
        strength: f32,
        is_relative: bool,
    ) -> Self {
        Self {
            surfels,
            rotation: (sky.space.rotation * eye.rotation.transpose()).as_mat3(),
            scale: (eye.unit / sky.space.texel) as f32,
            offset: sky.space.point(eye.position).as_vec3(),
            perspective: eye.perspective,
            strength,
            is_relative,
        }
    }

    #[simd]
    pub fn find<S: Simd>(&self, simd: S, point: &SurfacePoint<S>, face_normal: &Vec3s<S>) -> Occlusion<S> {
        let position = point.position.transform(&(self.rotation * self.scale), self.offset);
        let mut bounced = [[[0.0; 4]; 3]; LANES];
        let [parts, slope] =
            self.surfels.mix(simd, position, face_normal.transform(&self.rotation, Vec3::ZERO), &mut bounced);
        let to_viewer = if self.perspective { -point.position.normalize() } else { Vec3s::splat(simd, Vec3::Z) };
        let mirror_direction = to_viewer.mirrored_about(point.normal.normalize()).transform(&self.rotation, Vec3::ZERO);
        let diffuse = Vec3s::truncate(parts).saturate();
        let specular = (Vec3s::truncate(slope).dot(mirror_direction) + parts[3]).saturate();
        if !self.surfels.bounced[0].is_empty() {
            return self.with_bounced(simd, point, (diffuse, specular, slope[3].saturate()), &bounced);
        }
        // Where the sky is blocked, a mirror shows what blocks it, which is no hole. Take it for a mid grey
        // that is lit as this point is.
        let taken = diffuse.extend(specular * diffuse.max_element().fma(0.5, 0.5));
        Occlusion::from_parts(unrolled!(4, |part| taken[part].fma(-self.strength, 1.0)))
    }

    /// From what is taken of the diffuse and the mirrored light, and the cover.
    #[simd]
    fn with_bounced<S: Simd>(
        &self,
        simd: S,
        point: &SurfacePoint<S>,
        (diffuse, specular, cover): (Vec3s<S>, F32s<S>, F32s<S>),
        bounced: &[[Float4; 3]; LANES],
    ) -> Occlusion<S> {
        let [seen, typical, glow] = unrolled!(3, |nth| Vec3s::truncate(gather!(simd, |lane| &bounced[lane][nth])));
        // A polished surface mirrors the sky or something else, where a rough one mixes them.
        let polish = point.roughness.fma(-4.0, 2.0).saturate();
        let specular = (specular - 0.3).fma(polish, specular).saturate();
        let shown = if self.surfels.bounced[1].is_empty() { seen } else { seen.lerp(typical, polish) };
        let (diffuse, open) = (Vec3s::splat(simd, Vec3::ONE) - diffuse, -specular + 1.0);
        match self.is_relative {
            true => Occlusion::from_parts(seen.fma(cover, diffuse + glow).extend(seen.y.fma(specular, open))),
            false => {
                Occlusion { diffuse, specular: open, bounced: Some([seen.fma(cover, glow), shown.fma(specular, glow)]) }
            }
        }
    }
}

impl Surfels {
    /// At points of sky space, on the side that their normals point to. Nothing is taken where no surfel is near.
    #[inline(always)]
    fn mix<S: Simd>(
        &self,
        simd: S,
        position: Vec3s<S>,
        normal: Vec3s<S>,
        bounced: &mut [[Float4; 3]; LANES],
    ) -> [[F32s<S>; 4]; 2] {
        let at = unrolled!(3, |axis| self.lattice.coordinates(axis, [position.x, position.y, position.z][axis]));
        let normal = [normal.x, normal.y, normal.z];
        let (x, y, z) = (normal[0].abs(), normal[1].abs(), normal[2].abs());
        let axes = unrolled!(3, |axis| I32s::splat(simd, axis as i32));
        let mut axis = x.simd_ge(y.at_least(z)).select(axes[0], y.simd_ge(z).select(axes[1], axes[2]));
        let (mut mixed, mut missing) = ([[0.0; 8]; LANES], lanes_of(LANES));
        // A sliver's normal may be far off, and a small face may fall between the columns. Then the nearest surfel is of
        // another surface, and one along another axis may do better.
        const NEAR_ENOUGH: f32 = 0.5;
        let mut least_miss = [f32::INFINITY; LANES];
        for _ in 0..3 {
            let is = [axis.simd_eq(0), axis.simd_eq(1)];
            // Along the column, and then across it both ways.
            let [[height, across, down], [up, per_across, per_down]] = unrolled!(2, |nth| {
                let parts = [at, normal][nth];
                unrolled!(3, |way| is[0].select(parts[way], is[1].select(parts[(way + 1) % 3], parts[(way + 2) % 3])))
            });
            let place = [across.round_ties_even(), down.round_ties_even()];
            let way = [across - place[0], down - place[1]];
            let rise = (per_across.fma(way[0], per_down * way[1]) / up).at_least(-1.5).at_most(1.5);
            let columns = column_numbers(self.lattice.side, axis, [place[0].to_int(), place[1].to_int()]);
            let [side, right, lower] = unrolled!(3, |nth| [up, -way[0], -way[1]][nth].to_bits() >> 31);
            let (columns, heights) = (Stored::from(columns), Stored::from(height + rise));
            let (bits, weights) = (Stored::from(side | right << 1 | lower << 2), [way[0].abs(), way[1].abs()]);
            // The side is unsure of a surface that runs along the column.
            let doubts = Stored::from(up.abs().fma(-8.0, 2.0).at_least(0.0));
            // In two rounds, so that the lanes' cache misses overlap.
            let (mut nearest, mut found) = ([0; LANES], 0);
            for lane in set_bits(missing) {
                let Some(own) = self.nearest(columns.0[lane] as usize, heights.0[lane]) else { continue };
                let miss = (self.heights[own] - heights.0[lane]).abs() + doubts.0[lane];
                (nearest[lane], found) = (own, found | Bits::from(miss < least_miss[lane]) << lane);
                least_miss[lane] = miss.min(least_miss[lane]);
                prefetch_at(simd, &self.links, nearest[lane]);
                prefetch_at(simd, &self.lights, nearest[lane]);
            }
            let weights = [Stored::from(weights[0]), Stored::from(weights[1])];
            for lane in set_bits(found) {
                let weights = [weights[0].0[lane], weights[1].0[lane]];
                mixed[lane] = self.mix_one(simd, nearest[lane], bits.0[lane] as usize, weights, &mut bounced[lane]);
            }
            missing &= Stored(least_miss).load(simd).simd_gt(NEAR_ENOUGH).bits();
            if missing == 0 {
                break;
            }
            axis = axis.simd_eq(2).select(axes[0], axis + 1);
        }
        unrolled!(2, |half| gather!(simd, |lane| &mixed[lane].as_chunks().0[half]))
    }

    /// `bits` tells the side, and whether the point lies after the surfel along each axis.
    #[inline(always)]
    fn mix_one<S: Simd>(
        &self,
        simd: S,
        own: usize,
        bits: usize,
        [across, down]: [f32; 2],
        bounced: &mut [Float4; 3],
    ) -> [f32; 8] {
        let (side, sideways, downward) = (bits & 1, bits >> 1 & 1, 2 + (bits >> 2 & 1));
        let beside = self.links[own][sideways] as usize;
        let corners = [own, beside, self.links[own][downward] as usize, self.links[beside][downward] as usize];
        for (bounced, all) in bounced.iter_mut().zip(&self.bounced).filter(|(_, all)| !all.is_empty()) {
            let [a, b, c, d] = unrolled!(4, |nth| f32x4::load_array(simd, all[corners[nth]][side]));
            let (near, far) = (a + (b - a) * across, c + (d - c) * across);
            *bounced = (near + (far - near) * down).to_array();
        }
        let [a, b, c, d] = unrolled!(4, |nth| {
            let light = &self.lights[corners[nth]][side];
            i32x8::load_array(simd, unrolled!(8, |part| light[part].into())).to_float::<f32x8<S>>()
        });
        let (near, far) = (a + (b - a) * across, c + (d - c) * across);
        ((near + (far - near) * down) * WHOLE.recip()).to_array()
    }
}
