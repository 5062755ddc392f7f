//! Giving each lane the value of any other.

use fearless_simd::prelude::*;

use super::lanes::{F32s, LANES, U32s};

/// Only the lowest four bits of each of `lanes` count.
#[inline(always)]
pub(crate) fn permute<S: Simd>(values: F32s<S>, lanes: U32s<S>) -> F32s<S> {
    let simd = values.token();
    #[cfg(target_arch = "x86_64")]
    if let Some(permuted) = x86::permute(simd, values.to_array(), lanes.to_array()) {
        return permuted.simd_into(simd);
    }
    lanes.to_array().map(|lane| values[lane as usize % LANES]).simd_into(simd)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::*;

    fearless_simd::kernel!(
        #[inline]
        fn permute_512(_proof: Avx512, values: __m512, lanes: __m512i) -> __m512 {
            _mm512_permutexvar_ps(lanes, values)
        }
    );

    fearless_simd::kernel!(
        #[inline]
        fn permute_256(_proof: Avx2, values: [__m256; 2], lanes: __m256i) -> __m256 {
            let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(lanes));
            _mm256_blendv_ps(
                _mm256_permutevar8x32_ps(values[0], lanes),
                _mm256_permutevar8x32_ps(values[1], lanes),
                is_high,
            )
        }
    );

    #[inline(always)]
    pub(super) fn permute<S: Simd>(simd: S, values: [f32; LANES], lanes: [u32; LANES]) -> Option<[f32; LANES]> {
        if let Some(avx512) = simd.level().as_avx512() {
            return Some(cast(permute_512(avx512, cast(values), cast(lanes))));
        }
        let (avx2, [low, high]): (_, [__m256i; 2]) = (simd.level().as_avx2()?, cast(lanes));
        Some(cast([permute_256(avx2, cast(values), low), permute_256(avx2, cast(values), high)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn each_lane_takes_the_value_that_it_names() {
        let lanes: [u32; LANES] = std::array::from_fn(|lane| 7 * lane as u32);
        for cpu in Cpu::available() {
            let found = dispatch!(cpu, simd => {
                permute(F32s::from_fn(simd, |lane| lane as f32), lanes.simd_into(simd)).to_array()
            });
            assert_eq!(found, lanes.map(|lane| (lane % 16) as f32));
        }
    }
}
