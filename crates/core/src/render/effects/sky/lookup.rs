//! Looking up how much of the light from all around reaches a point.
//!
//! The sky is sampled by some hundreds of directions, each with a small shadow map. They only find the *ratio* of
//! shadowed to unshadowed light (Heitz et al. 2018), which then multiplies the smooth prefiltered light. So an open
//! surface is exact, and only shadows carry the sampling's error.
//!
//! *Sky space* has the scene's axes, its origin in the middle of the maps, and a texel as its unit.

use glam::{DVec3, Vec3};

use crate::render::surface::{BATCH, Occlusion};
use crate::simd::*;

pub(crate) struct SkyMaps {
    pub maps: Vec<OcclusionMap>,
    /// Sky space's origin and unit, in the scene.
    pub centre: DVec3,
    pub texel: f64,
}

/// An orthographic view along one direction of the sky.
pub(crate) struct OcclusionMap {
    /// Along its rows, down its columns, and toward the light.
    pub axes: [Vec3; 3],
    /// The light that this direction stands for.
    pub power: Vec3,
    pub size: [u32; 2],
    /// For each texel, the highest surface as an [`encode_height`], in two bytes with the low one first. Zero for none.
    pub heights: Vec<u8>,
}

/// Texels toward the light, in 1/128ths from 1 to 65535. What lies beyond keeps its side of all that lies within.
#[inline(always)]
pub(crate) fn encode_height<S: Simd>(height: F32s<S>) -> F32s<S> {
    height.fma(128.0, 32768.0).at_least(1.0).at_most(65535.0)
}

/// Sixteen points in sky space, with unit vectors.
#[derive(Clone, Copy)]
pub(crate) struct Receiver<S: Simd> {
    pub position: Vec3s<S>,
    pub normal: Vec3s<S>,
    pub face_normal: Vec3s<S>,
    pub mirror_direction: Vec3s<S>,
}

impl SkyMaps {
    /// For up to a batch of receivers. Each map serves them all while it is in the cache.
    #[simd]
    pub fn occlusion<S: Simd>(&self, simd: S, receivers: &[Receiver<S>], occlusions: &mut [Occlusion<S>]) {
        /// The filter reaches √2 texels, so from this high a face cannot shade itself.
        const NORMAL_OFFSET: f32 = 1.5;
        // Where no direction counts, the ratio of these is 1.
        let next_to_none =
            Occlusion { diffuse: Vec3s::splat(simd, Vec3::splat(1e-20)), specular: F32s::splat(simd, 1e-20) };
        let mut sums = [[next_to_none; 2]; BATCH];
        for map in &self.maps {
            let (to_light, power) = (Vec3s::splat(simd, map.axes[2]), Vec3s::splat(simd, map.power));
            for (receiver, [arriving, total]) in receivers.iter().zip(&mut sums) {
                // A smooth normal sees directions that lie under its own face. They must not count as blocked.
                let above_face = (receiver.face_normal.dot(to_light) * 8.0).saturate();
                let weight = receiver.normal.dot(to_light).at_least(0.0) * above_face;
                let counts = weight.simd_gt(0.0);
                if !counts.any_true() {
                    continue;
                }
                let lifted = receiver.face_normal.fma(F32s::splat(simd, NORMAL_OFFSET), receiver.position);
                let visibility = map.visibility(simd, lifted);
                // One lobe for every roughness: a narrower one would show single directions.
                let cosine = receiver.mirror_direction.dot(to_light).fma(0.5, 0.5);
                let fourth = (cosine * cosine) * (cosine * cosine);
                let lobe = ((fourth * fourth) * (fourth * fourth) * above_face * map.power.element_sum()).only(counts);
                *total = Occlusion { diffuse: power.fma(weight, total.diffuse), specular: total.specular + lobe };
                *arriving = Occlusion {
                    diffuse: power.fma(weight * visibility, arriving.diffuse),
                    specular: lobe.fma(visibility, arriving.specular),
                };
            }
        }
        for (occlusion, [arriving, total]) in occlusions.iter_mut().zip(&sums) {
            *occlusion =
                Occlusion { diffuse: arriving.diffuse / total.diffuse, specular: arriving.specular / total.specular };
        }
    }

    /// The fraction of all directions in which a point of sky space sees the sky.
    #[simd]
    pub fn openness<S: Simd>(&self, simd: S, point: Vec3) -> f32 {
        let mut open = 0.0;
        for map in &self.maps {
            open += map.visibility(simd, Vec3s::splat(simd, point))[0];
        }
        open / self.maps.len() as f32
    }
}

impl OcclusionMap {
    /// Percentage-closer filtering of four texels. Outside the map, nothing blocks.
    #[inline(always)]
    fn visibility<S: Simd>(&self, simd: S, point: Vec3s<S>) -> F32s<S> {
        let [width, height] = self.size.map(|side| side as f32);
        let x = point.dot(Vec3s::splat(simd, self.axes[0])) + (width - 1.0) / 2.0;
        let y = point.dot(Vec3s::splat(simd, self.axes[1])) + (height - 1.0) / 2.0;
        let inside = x.simd_ge(0.0) & x.simd_lt(width - 1.0) & y.simd_ge(0.0) & y.simd_lt(height - 1.0);
        let one = F32s::splat(simd, 1.0);
        if !inside.any_true() {
            return one;
        }
        let (left, top) = (x.floor(), y.floor());
        let places = Stored::from((top.fma(width, left) * 2.0).only(inside).to_int::<I32s<S>>());
        // Of equal length, so that one bounds check serves both.
        let stride = 2 * self.size[0] as usize;
        let (upper_bytes, lower_bytes) = (&self.heights[..self.heights.len() - stride], &self.heights[stride..]);
        let mut pairs = [Stored::<u32>::default(); 2];
        for (lane, &place) in places.0.iter().enumerate() {
            let pair = place as u32 as usize..place as u32 as usize + 4;
            pairs[0].0[lane] = u32::from_le_bytes(upper_bytes[pair.clone()].try_into().expect("four were taken"));
            pairs[1].0[lane] = u32::from_le_bytes(lower_bytes[pair].try_into().expect("four were taken"));
        }
        let own = encode_height(point.dot(Vec3s::splat(simd, self.axes[2]))).to_int::<I32s<S>>();
        let [upper, lower] = unrolled!(2, |row| {
            let (pair, right_weight) = (pairs[row].load(simd), x - left);
            (one - right_weight).only((pair & 0xffff).bitcast::<I32s<S>>().simd_gt(own))
                + right_weight.only((pair >> 16).bitcast::<I32s<S>>().simd_gt(own))
        });
        one - (lower - upper).fma(y - top, upper).only(inside)
    }
}
