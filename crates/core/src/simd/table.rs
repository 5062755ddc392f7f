//! A table of up to 256 points, for looking up the corners of sixteen triangles.
//!
//! AVX-512 picks from 32 floats in one instruction, so it gets a copy of the table part by part.
//! Narrower CPUs gather whole points.

use fearless_simd::prelude::*;

use super::lanes::{F32s, LANES, Stored};
use super::transpose::{Float4, gather, scatter_float4s};
use super::vector::Vec3s;

/// Three places in a [`PointTable`], padded so that sixteen fill a vector.
pub(crate) type Triple = [u8; 4];

pub(crate) struct PointTable {
    float4s: [Float4; 256],
    /// x, y and z of 32 points each.
    pages: [[[Stored<f32>; 2]; 3]; 8],
    pages_used: usize,
}

impl Default for PointTable {
    fn default() -> Self {
        Self { float4s: [Float4::default(); _], pages: Default::default(), pages_used: 0 }
    }
}

impl PointTable {
    /// Sets the nth sixteen points, which are then the last.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, nth: usize, parts: [F32s<S>; 4]) {
        scatter_float4s(simd, parts, &mut self.float4s.as_chunks_mut().0[nth]);
        if S::f32s::LEN == LANES {
            for (halves, &part) in self.pages[nth / 2].iter_mut().zip(&parts) {
                halves[nth % 2] = part.into();
            }
            self.pages_used = nth / 2 + 1;
        }
    }

    #[inline(always)]
    pub fn get(&self, place: u8) -> &Float4 {
        &self.float4s[usize::from(place)]
    }

    /// The first three parts of each triple's three points.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, triples: &[Triple; LANES]) -> [Vec3s<S>; 3] {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            let parts: [[f32; LANES]; 9] =
                bytemuck::cast(x86::look_up(avx512, &self.pages[..self.pages_used], triples));
            let mut points = [Vec3s::splat(simd, glam::Vec3::ZERO); 3];
            for (point, [x, y, z]) in points.iter_mut().zip(parts.as_chunks().0) {
                *point = Vec3s::new((*x).simd_into(simd), (*y).simd_into(simd), (*z).simd_into(simd));
            }
            return points;
        }
        [
            Vec3s::truncate(gather!(simd, |lane| self.get(triples[lane][0]))),
            Vec3s::truncate(gather!(simd, |lane| self.get(triples[lane][1]))),
            Vec3s::truncate(gather!(simd, |lane| self.get(triples[lane][2]))),
        ]
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn look_up(
            _proof: Avx512,
            pages: &[[[Stored<f32>; 2]; 3]],
            triples: &[Triple; LANES],
        ) -> [[__m512; 3]; 3] {
            let triples: __m512i = cast(*triples);
            let places = [triples, _mm512_srli_epi32::<8>(triples), _mm512_srli_epi32::<16>(triples)];
            let mut page_of = places;
            // Each lane holds its place until its page comes up, and its value from then on.
            let mut found = [[cast(triples); 3]; 3];
            for corner in 0..3 {
                page_of[corner] = _mm512_and_si512(places[corner], _mm512_set1_epi32(0xe0));
                found[corner] = [cast(places[corner]); 3];
            }
            let mut first = _mm512_setzero_si512();
            for page in pages {
                for corner in 0..3 {
                    let here = _mm512_cmpeq_epi32_mask(page_of[corner], first);
                    for (part, [low, high]) in found[corner].iter_mut().zip(page) {
                        *part = _mm512_mask2_permutex2var_ps(cast(low.0), cast(*part), here, cast(high.0));
                    }
                }
                first = _mm512_add_epi32(first, _mm512_set1_epi32(32));
            }
            found
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch, gather_float4s};

    #[test]
    fn every_level_finds_the_same_points() {
        let points: [Float4; 256] = std::array::from_fn(|place| [0.0, 0.25, 0.5, 0.75].map(|part| place as f32 + part));
        let triples: [Triple; LANES] = std::array::from_fn(|lane| [lane, 17 * lane, 255 - lane, 0].map(|at| at as u8));
        for cpu in Cpu::available() {
            let mut table = PointTable::default();
            let found = dispatch!(cpu, simd => {
                for (nth, float4s) in points.as_chunks().0.iter().enumerate() {
                    table.store(simd, nth, gather_float4s(simd, float4s));
                }
                table.look_up(simd, &triples).map(|point| point.z.to_array())
            });
            assert_eq!(found, [0, 1, 2].map(|corner| triples.map(|triple| f32::from(triple[corner]) + 0.5)));
            assert_eq!(*table.get(77), points[77]);
        }
    }
}
