//! The first sum of Karis's split-sum approximation: the map, convolved with the GGX lobe of each roughness as
//! it is seen head on.
//!
//! The rough levels are so small that every source texel can be summed, which leaves no noise, however bright the
//! sun. At roughness 1 the lobe is the cosine, so the last level is also irradiance over π.

use glam::Vec3;

use super::octahedral::{self, OctahedralMap, on_octahedron, solid_angle};
use super::{Panorama, shared_exponent};
use crate::parallel;
use crate::picture::{Cell, QuadPlace, cells_of};
use crate::simd::*;

/// For roughness 0, 1/8 and so on to 1. A texel is under half as wide as the lobe.
const SIDES: [usize; 9] = [512, 128, 64, 32, 32, 32, 32, 32, 32];
const LAST: usize = SIDES.len() - 1;

pub(crate) struct Prefiltered {
    /// Of each level in turn, with a border of one texel.
    cells: Vec<Cell>,
    /// Each level's first cell, and its side without the border.
    starts: Stored<f32>,
    sides: Stored<f32>,
    unit: f32,
}

impl Prefiltered {
    pub(super) fn new(cpu: Cpu, panorama: &Panorama) -> Self {
        let side = (panorama.size()[0] / 2).next_power_of_two().clamp(SIDES[1], SIDES[0]);
        let reduced = panorama.reduced(2 * side);
        let mirror = resample(cpu, reduced.as_ref().unwrap_or(panorama), side);
        let fine = mirror.reduced(SIDES[1]);
        let coarse = fine.reduced(SIDES[LAST]);
        let maps = parallel::map(0..SIDES.len(), |nth| match nth {
            0 => None,
            // This lobe is about as wide as a texel, and would cost more than all the others.
            1 => Some(fine.blurred()),
            2 => Some(convolve(cpu, &fine.reduced(SIDES[nth]), nth as f32 / LAST as f32)),
            _ => Some(convolve(cpu, &coarse, nth as f32 / LAST as f32)),
        });
        let unit =
            shared_exponent::unit_for(mirror.texels.iter().fold(0.0, |most, texel| texel.max_element().max(most)));
        let mut all = Self { cells: Vec::new(), starts: Stored::default(), sides: Stored::default(), unit };
        for (nth, map) in maps.iter().map(|map| map.as_ref().unwrap_or(&mirror)).enumerate() {
            let side = map.side + 2;
            let texel = |nth: usize| shared_exponent::encode(map.with_border(nth % side, nth / side), unit);
            (all.starts.0[nth], all.sides.0[nth]) = (all.cells.len() as f32, map.side as f32);
            all.cells.extend(cells_of(side, &parallel::from_fn(side * side, texel)));
        }
        all
    }

    /// The mean radiance over the lobe about each direction, which may have any length.
    #[simd]
    pub fn radiance<S: Simd>(&self, simd: S, direction: Vec3s<S>, roughness: F32s<S>) -> Vec3s<S> {
        self.mix(simd, &self.around(simd, direction, roughness))
    }

    /// Over π, on surfaces with these normals: the colour of a white one.
    #[simd]
    pub fn irradiance<S: Simd>(&self, simd: S, normal: Vec3s<S>) -> Vec3s<S> {
        self.mix(simd, &self.above(simd, normal))
    }

    /// Irradiance and radiance, sooner than one after the other.
    #[simd]
    pub fn both<S: Simd>(&self, simd: S, [normal, direction]: &[Vec3s<S>; 2], roughness: F32s<S>) -> [Vec3s<S>; 2] {
        let (around, above) = (self.around(simd, *direction, roughness), self.above(simd, *normal));
        [self.mix(simd, &above), self.mix(simd, &around)]
    }

    /// In two levels, with their weights.
    #[inline(always)]
    fn around<S: Simd>(&self, simd: S, direction: Vec3s<S>, roughness: F32s<S>) -> [(QuadPlace<S>, F32s<S>); 2] {
        let (at, level) = (octahedral::encode(direction), roughness.saturate() * LAST as f32);
        let sharper = level.floor().at_most(LAST as f32 - 1.0);
        let [starts, sides] = unrolled!(2, |table| {
            let (table, nth) = ([&self.starts, &self.sides][table].load(simd), sharper.to_int::<I32s<S>>());
            [permute(table, nth.bitcast()), permute(table, (nth + 1).bitcast())]
        });
        [(place(starts[0], sides[0], at), sharper - level + 1.0), (place(starts[1], sides[1], at), level - sharper)]
    }

    #[inline(always)]
    fn above<S: Simd>(&self, simd: S, normal: Vec3s<S>) -> [(QuadPlace<S>, F32s<S>); 1] {
        let (start, side) = (F32s::splat(simd, self.starts.0[LAST]), F32s::splat(simd, self.sides.0[LAST]));
        [(place(start, side, octahedral::encode(normal)), F32s::splat(simd, 1.0))]
    }

    #[simd]
    fn mix<S: Simd>(&self, simd: S, places: &[(QuadPlace<S>, F32s<S>)]) -> Vec3s<S> {
        let mut sum = Vec3s::splat(simd, Vec3::ZERO);
        for (place, weight) in places {
            sum = shared_exponent::accumulate(&place.load(simd, &self.cells), *weight, sum);
        }
        shared_exponent::finish(simd, sum, self.unit)
    }
}

#[inline(always)]
fn place<S: Simd>(start: F32s<S>, side: F32s<S>, [u, v]: [F32s<S>; 2]) -> QuadPlace<S> {
    let half = side * 0.5;
    QuadPlace::new(start, side + 1.0, [u.fma(half, half + 0.5), v.fma(half, half + 0.5)])
}

/// With four samples to a texel, so that a sun of one pixel keeps its power.
fn resample(cpu: Cpu, panorama: &Panorama, side: usize) -> OctahedralMap {
    let mut texels = vec![Vec3::ZERO; side * side];
    parallel::for_each(texels.chunks_mut(side).enumerate(), |(y, row)| {
        for (nth, texels) in row.chunks_mut(LANES).enumerate() {
            let corner = |lane: usize| (y * 2 * side + nth * LANES + lane) * 2;
            for offset in [0, 1, 2 * side, 2 * side + 1] {
                let directions = StoredVec3::from_fn(|lane| on_octahedron(2 * side, corner(lane) + offset));
                let found: StoredVec3 = dispatch!(cpu, simd => panorama.radiance(simd, directions.load(simd)).into());
                texels.iter_mut().enumerate().for_each(|(lane, texel)| *texel += 0.25 * found.lane(lane));
            }
        }
    });
    OctahedralMap { side, texels }
}

fn convolve(cpu: Cpu, source: &OctahedralMap, roughness: f32) -> OctahedralMap {
    let side = source.side;
    let direction = |texel: usize| on_octahedron(side, texel).normalize();
    let lights: Vec<_> =
        (0..side * side).map(|texel| (direction(texel), solid_angle(side, texel), source.texels[texel])).collect();
    let mut texels = vec![Vec3::ZERO; side * side];
    parallel::for_each(texels.chunks_mut(LANES).enumerate(), |(nth, texels)| {
        let axes = StoredVec3::from_fn(|lane| direction(nth * LANES + lane));
        let means = dispatch!(cpu, simd => mean_over_lobe(simd, &axes, roughness, &lights));
        texels.iter_mut().enumerate().for_each(|(lane, texel)| *texel = means.lane(lane));
    });
    OctahedralMap { side, texels }
}

/// Each light is a direction, a solid angle and a radiance.
#[simd]
fn mean_over_lobe<S: Simd>(simd: S, axes: &StoredVec3, roughness: f32, lights: &[(Vec3, f32, Vec3)]) -> StoredVec3 {
    // With n = v, (n·h)² is (1 + n·l) / 2, and so GGX's denominator is linear in n·l.
    let slope = (roughness * roughness * roughness * roughness - 1.0) / 2.0;
    let (axes, mut sum, mut total) = (axes.load(simd), Vec3s::splat(simd, Vec3::ZERO), F32s::splat(simd, 0.0));
    for &(direction, solid_angle, radiance) in lights {
        let n_dot_l = axes.dot(Vec3s::splat(simd, direction)).saturate();
        if !n_dot_l.simd_gt(0.0).any_true() {
            continue;
        }
        let ggx = n_dot_l.fma(slope, slope + 1.0);
        let weight = n_dot_l * solid_angle / (ggx * ggx);
        (sum, total) = (Vec3s::splat(simd, radiance).fma(weight, sum), total + weight);
    }
    (sum * total.recip()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_prefilters_to_the_same_bits() {
        let radiance: Vec<[f32; 3]> = (0..8 * 4).map(|nth| [nth as f32, (nth % 3) as f32, 1.0]).collect();
        let panorama = Panorama::new(8, &radiance);
        let texels = |cpu| bytemuck::cast_vec::<_, [u32; 4]>(Prefiltered::new(cpu, &panorama).cells);
        let widest = texels(Cpu::widest());
        assert!(Cpu::available().all(|cpu| texels(cpu) == widest));
    }
}
