//! Holding points of surfaces against the maps.
//!
//! The maps only find the *ratio* of shadowed to unshadowed light (Heitz et al. 2018), which then multiplies the smooth
//! prefiltered light. So an open surface is exact, and only shadows carry the sampling's error.

use glam::Vec3;

use super::maps::{Lookup, SkyMap, SkyMaps};
use crate::parallel;
use crate::render::surface::LUMINANCE;
use crate::simd::*;

/// A point in sky space, with unit normals on the same side.
#[derive(Clone, Copy, Default)]
pub(crate) struct Receiver {
    pub position: Vec3,
    pub normal: Vec3,
    pub face_normal: Vec3,
}

/// What is taken from the light on one side of a surface. First come the fractions of red, green and blue. Then the
/// fraction about a mirror direction r, as a linear function: its constant, and its factors on r's x, y and z. Last is the
/// *cover*: the fraction that a uniform sky would lose.
pub(crate) type SideLight = [i16; 8];

/// In a [`SideLight`], all of the light.
pub(crate) const WHOLE: f32 = 8192.0;

/// Both sides' parts as one vector.
#[inline(always)]
pub(super) fn load_sides<S: Simd>(simd: S, sides: &[SideLight; 2]) -> F32s<S> {
    I32s::load_array(simd, unrolled!(LANES, |lane| sides.as_flattened()[lane].into())).to_float()
}

#[inline(always)]
pub(super) fn rounded<S: Simd>(parts: F32s<S>) -> [i16; LANES] {
    let whole = parts.round_ties_even().at_least(-32767.0).at_most(32767.0).to_int::<I32s<S>>().to_array();
    unrolled!(LANES, |lane| whole[lane] as i16)
}

/// So many vectors of neighbouring points read each map while its part under them is in the cache.
const JOB: usize = 16;

/// Sums over directions, each by its cosine.
#[derive(Clone, Copy, Default)]
struct Sums {
    power: StoredVec3,
    /// Of the directions themselves, by their [weights](MirrorWeights).
    moment: StoredVec3,
    solid_angle: Stored<f32>,
}

/// What each direction counts for in the fraction about a mirror direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MirrorWeights {
    /// So that the brightest parts of the sky are right.
    Brightness,
    /// So that the outline of what blocks it is, for that to be mirrored in its place.
    SolidAngle,
}

impl SkyMaps {
    /// For the side that each receiver's normals point to, and then for the other. Only maps that are `wanted` count.
    pub fn light_on(
        &self,
        count: usize,
        receiver: &(dyn Fn(usize) -> Receiver + Sync),
        wanted: fn(Vec3) -> bool,
        weights: MirrorWeights,
    ) -> Vec<[SideLight; 2]> {
        let maps = Vec::from_iter(self.maps.iter().filter(|map| wanted(map.to_light())));
        let mut lights = bytemuck::zeroed_vec(count);
        parallel::for_each(lights.chunks_mut(JOB * LANES).enumerate(), |(job, lights)| {
            let mut vectors = vec![[StoredVec3::default(); 3]; lights.len().div_ceil(LANES)];
            for nth in 0..lights.len() {
                let Receiver { position, normal, face_normal } = receiver(job * JOB * LANES + nth);
                for (stored, vector) in vectors[nth / LANES].iter_mut().zip([position, normal, face_normal]) {
                    stored.set_lane(nth % LANES, vector);
                }
            }
            dispatch!(self.cpu, simd => light_on(simd, &maps, &vectors, weights, lights));
        });
        lights
    }
}

#[simd]
fn light_on<S: Simd>(
    simd: S,
    maps: &[&SkyMap],
    receivers: &[[StoredVec3; 3]],
    weights: MirrorWeights,
    lights: &mut [[SideLight; 2]],
) {
    // For each side, of all the light and of what is blocked.
    let mut sums = vec![[[Sums::default(); 2]; 2]; receivers.len()];
    let mut lookups = vec![Lookup::default(); receivers.len()];
    for map in maps {
        let to_light = Vec3s::splat(simd, map.to_light());
        let weight = if weights == MirrorWeights::Brightness { map.power.dot(LUMINANCE) } else { map.solid_angle };
        let terms = (map.power, map.to_light() * weight, map.solid_angle);
        for ([position, _, face_normal], lookup) in receivers.iter().zip(&mut lookups) {
            *lookup = map.locate(simd, position.load(simd), face_normal.load(simd));
        }
        map.fetch(&mut lookups);
        for (([_, normal, face_normal], sides), lookup) in receivers.iter().zip(&mut sums).zip(&lookups) {
            let (face_normal, one) = (face_normal.load(simd), F32s::splat(simd, 1.0));
            let above_face = face_normal.dot(to_light);
            let side = one.copysign(above_face);
            // A smooth normal sees directions that lie under its own face. They must not count as blocked.
            let weight = (normal.load(simd).dot(to_light) * side).at_least(0.0) * (above_face.abs() * 8.0).at_most(1.0);
            let blocked = lookup.blocked(simd);
            for (sums, is_on_side) in sides.iter_mut().zip([side.simd_gt(0.0), side.simd_lt(0.0)]) {
                if is_on_side.any_true() {
                    sums[0].add(simd, terms, weight.only(is_on_side));
                    sums[1].add(simd, terms, (weight * blocked).only(is_on_side));
                }
            }
        }
    }
    for ((lights, sides), [_, normal, _]) in lights.chunks_mut(LANES).zip(&sums).zip(receivers) {
        for (side, [all, blocked]) in sides.iter().enumerate() {
            let parts = ratios(simd, all, blocked, normal.load(simd), weights);
            for (nth, &part) in parts.as_flattened().iter().enumerate() {
                lights.iter_mut().zip(rounded(part * WHOLE)).for_each(|(light, part)| light[side][nth] = part);
            }
        }
    }
}

impl Sums {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, (power, moment, solid_angle): (Vec3, Vec3, f32), weight: F32s<S>) {
        self.solid_angle = weight.fma(solid_angle, self.solid_angle.load(simd)).into();
        self.power = Vec3s::splat(simd, power).fma(weight, self.power.load(simd)).into();
        self.moment = Vec3s::splat(simd, moment).fma(weight, self.moment.load(simd)).into();
    }
}

/// The linear function is a regression of what is blocked on its direction. One wide lobe thus serves every roughness:
/// a narrower one would show single directions.
#[inline(always)]
fn ratios<S: Simd>(simd: S, all: &Sums, blocked: &Sums, normal: Vec3s<S>, weights: MirrorWeights) -> [[F32s<S>; 4]; 2] {
    /// About the inverse variance of cosine-weighted directions, along the surface and along the normal.
    const SLOPES: [f32; 2] = [3.5, 12.0];
    let (luminance, least) = (Vec3s::splat(simd, LUMINANCE), Vec3s::splat(simd, Vec3::splat(1e-20)));
    let [total, taken] = match weights {
        MirrorWeights::Brightness => {
            [(all.power.load(simd) + least).dot(luminance), blocked.power.load(simd).dot(luminance)]
        }
        MirrorWeights::SolidAngle => [all.solid_angle.load(simd) + least.x, blocked.solid_angle.load(simd)],
    };
    let (fraction, mean) = (taken * total.recip(), all.moment.load(simd) * total.recip());
    let covariance = mean.fma(-fraction, blocked.moment.load(simd) * total.recip());
    let slope = normal.fma(covariance.dot(normal) * (SLOPES[1] - SLOPES[0]), covariance * F32s::splat(simd, SLOPES[0]));
    let diffuse = blocked.power.load(simd) / (all.power.load(simd) + least);
    [
        diffuse.extend(fraction - slope.dot(mean)),
        slope.extend(blocked.solid_angle.load(simd) / (all.solid_angle.load(simd) + least.x)),
    ]
}
