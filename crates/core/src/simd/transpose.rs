//! Between sixteen records of four floats and four vectors of sixteen lanes.
//!
//! Whole records are loaded and then transposed in registers. That takes a quarter of the loads of
//! a hardware gather per float, and needs no `unsafe`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::lanes::{F32s, LANES, Stored, U32s};

#[doc(hidden)]
pub type Float4 = [f32; 4];

/// `gather!(simd, |lane| &float4)` gives four vectors, in which each lane holds its float4's four floats.
macro_rules! gather {
    ($simd:expr, |$lane:ident| $float4:expr $(,)?) => {
        $crate::simd::gather_with(
            $simd,
            #[inline(always)]
            |$lane: usize| $float4,
        )
    };
}

/// The inverse: `scatter!(simd, vectors, |lane, float4| ...)`.
macro_rules! scatter {
    ($simd:expr, $parts:expr, |$lane:ident, $float4:ident| $store:expr $(,)?) => {
        $crate::simd::scatter_with(
            $simd,
            $parts,
            #[inline(always)]
            |$lane: usize, $float4| $store,
        )
    };
}
pub(crate) use {gather, scatter};

#[inline(always)]
pub(crate) fn gather_with<'a, S: Simd>(simd: S, float4: impl Fn(usize) -> &'a Float4) -> [F32s<S>; 4] {
    macro_rules! row {
        ($($lane:literal)*) => { join(simd, [$(float4($lane)),*]) };
    }
    transpose(simd, [row!(0 4 8 12), row!(1 5 9 13), row!(2 6 10 14), row!(3 7 11 15)])
}

/// [`gather`] for several float4s from each lane's place, which is found only once.
#[inline(always)]
pub(crate) fn gather_several<'a, S: Simd, const N: usize>(
    simd: S,
    gathered: &mut [[F32s<S>; 4]; N],
    float4s: impl Fn(usize) -> [&'a Float4; N],
) {
    macro_rules! row {
        ($($row:literal)*) => {$(
            let [a, b, c, d] = [float4s($row), float4s($row + 4), float4s($row + 8), float4s($row + 12)];
            for (nth, rows) in gathered.iter_mut().enumerate() {
                rows[$row] = join(simd, [a[nth], b[nth], c[nth], d[nth]]);
            }
        )*};
    }
    row!(0 1 2 3);
    for rows in gathered {
        *rows = transpose(simd, *rows);
    }
}

#[inline(always)]
pub(crate) fn scatter_with<S: Simd>(simd: S, parts: [F32s<S>; 4], mut store: impl FnMut(usize, Float4)) {
    let rows = transpose(simd, parts);
    for lane in 0..LANES {
        store(lane, rows[lane % 4].as_array().as_chunks().0[lane / 4]);
    }
}

/// [`gather`] for float4s that lie side by side.
#[inline(always)]
pub(crate) fn gather_float4s<S: Simd>(simd: S, float4s: &[Float4; LANES]) -> [F32s<S>; 4] {
    gather!(simd, |lane| &float4s[lane])
}

#[inline(always)]
pub(super) fn scatter_float4s<S: Simd>(simd: S, parts: [F32s<S>; 4], float4s: &mut [Float4; LANES]) {
    scatter!(simd, parts, |lane, float4| float4s[lane] = float4);
}

#[inline(always)]
pub(crate) fn add_float4s<S: Simd>(simd: S, a: Float4, b: Float4) -> Float4 {
    (f32x4::load_array(simd, a) + f32x4::load_array(simd, b)).to_array()
}

/// From one vector for each part to one array for each lane.
#[inline(always)]
pub(crate) fn interleave<const N: usize>(parts: [[f32; LANES]; N]) -> [[f32; N]; LANES] {
    let mut pixels = [[0.0; N]; LANES];
    for (lane, pixel) in pixels.iter_mut().enumerate() {
        for (value, part) in pixel.iter_mut().zip(&parts) {
            *value = part[lane];
        }
    }
    pixels
}

/// Each lane's word from a list of four bytes each, first byte lowest.
#[inline(always)]
pub(crate) fn look_up<S: Simd>(simd: S, words: &[[u8; 4]], places: &Stored<u32>) -> U32s<S> {
    let mut found = Stored::<u32>::default();
    for (word, &place) in found.0.iter_mut().zip(&places.0) {
        *word = u32::from_le_bytes(words[place as usize]);
    }
    found.load(simd)
}

/// What [`gather`] gives if all lanes have the same float4.
#[inline(always)]
pub(crate) fn splat_float4<S: Simd>(simd: S, [a, b, c, d]: Float4) -> [F32s<S>; 4] {
    [F32s::splat(simd, a), F32s::splat(simd, b), F32s::splat(simd, c), F32s::splat(simd, d)]
}

/// Four float4s in a row.
#[inline(always)]
pub(crate) fn join<S: Simd>(simd: S, [a, b, c, d]: [&Float4; 4]) -> F32s<S> {
    let low: f32x8<S> = f32x4::load_array_ref(simd, a).combine(f32x4::load_array_ref(simd, b));
    let high: f32x8<S> = f32x4::load_array_ref(simd, c).combine(f32x4::load_array_ref(simd, d));
    low.combine(high)
}

/// Transposes the 4×4 matrix in each 128-bit column of four rows.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: [F32s<S>; 4]) -> [F32s<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(transposed) = x86::transpose(simd, rows) {
        return transposed;
    }
    transpose_portably(simd, rows)
}

#[cfg_attr(target_arch = "x86_64", inline(never))]
#[cfg_attr(not(target_arch = "x86_64"), inline(always))]
fn transpose_portably<S: Simd>(simd: S, rows: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let mut transposed = [[0.0; LANES]; 4];
    for column in 0..4 {
        let row = |nth: usize| f32x4::load_array_ref(simd, &rows[nth].as_array().as_chunks().0[column]);
        // Two perfect shuffles: eight zips on NEON and SSE2.
        let ((ac_low, ac_high), (bd_low, bd_high)) = (row(0).interleave(row(2)), row(1).interleave(row(3)));
        let ((a, b), (c, d)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        for (lanes, part) in transposed.iter_mut().zip([a, b, c, d]) {
            lanes.as_chunks_mut().0[column] = part.to_array();
        }
    }
    let [a, b, c, d] = transposed;
    [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]
}

/// The portable shuffles cross 128-bit columns, which costs twice as much.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::*;

    macro_rules! transpose_kernel {
        ($name:ident, $level:ident, $register:ty, $low:ident, $high:ident, $shuffle:ident) => {
            fearless_simd::kernel!(
                #[inline]
                fn $name(_proof: $level, rows: [$register; 4]) -> [$register; 4] {
                    let [a, b, c, d] = rows;
                    let (ab_low, cd_low, ab_high, cd_high) = ($low(a, b), $low(c, d), $high(a, b), $high(c, d));
                    [
                        $shuffle::<0b01_00_01_00>(ab_low, cd_low),
                        $shuffle::<0b11_10_11_10>(ab_low, cd_low),
                        $shuffle::<0b01_00_01_00>(ab_high, cd_high),
                        $shuffle::<0b11_10_11_10>(ab_high, cd_high),
                    ]
                }
            );
        };
    }
    transpose_kernel!(transpose_256, Avx2, __m256, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps);
    transpose_kernel!(transpose_512, Avx512, __m512, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps);

    #[inline(always)]
    pub(super) fn transpose<S: Simd>(simd: S, [a, b, c, d]: [F32s<S>; 4]) -> Option<[F32s<S>; 4]> {
        let rows = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
        let [a, b, c, d]: [[f32; LANES]; 4] = if let Some(avx512) = simd.level().as_avx512() {
            cast(transpose_512(avx512, cast(rows)))
        } else {
            let avx2 = simd.level().as_avx2()?;
            let [a, b, c, d]: [[__m256; 2]; 4] = cast(rows);
            let low = transpose_256(avx2, [a[0], b[0], c[0], d[0]]);
            let high = transpose_256(avx2, [a[1], b[1], c[1], d[1]]);
            cast([[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]])
        };
        Some([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn gather_transposes_and_scatter_undoes_it() {
        let float4s: [Float4; LANES] =
            std::array::from_fn(|lane| std::array::from_fn(|part| (10 * lane + part) as f32));
        for cpu in Cpu::available() {
            let mut restored = [[0.0; 4]; LANES];
            let third = dispatch!(cpu, simd => {
                let parts = gather!(simd, |lane| &float4s[lane]);
                scatter!(simd, parts, |lane, float4| restored[lane] = float4);
                parts[2].to_array()
            });
            assert_eq!(third, float4s.map(|float4| float4[2]));
            assert_eq!(restored, float4s);
        }
    }
}
