//! Summing fragments into pixels, and writing those out as sRGB.

use std::mem::take;

use glam::Vec3;

use super::fragments::Packet;
use crate::picture::PixelFormat;
use crate::render::color_space::ColorSpace;
use crate::render::frame::Frame;
use crate::render::screen::{BLOCK, BLOCKS_ACROSS, TILE_BLOCKS, TilePlane};
use crate::simd::*;

/// Magic-number rounding: adding and then subtracting this makes a value in 0..1 a multiple of 2⁻²². Sums of
/// those are exact, so their order cannot matter.
pub(super) const ROUNDER: f32 = 2.0;

/// A tile's pixels. Sums are red, green and blue times coverage, then coverage.
pub(crate) struct Film {
    /// Finished pixels. A block that one packet fills goes straight here.
    encoded: Box<TilePlane<u32>>,
    /// From packets that are blocks.
    sums: Box<[[Stored<f32>; 4]; TILE_BLOCKS]>,
    /// From the other packets, pixel by pixel. All zero between tiles.
    scattered: Box<[[Float4; LANES]; TILE_BLOCKS]>,
    /// Which blocks each of the three has. The others hold leftovers.
    is_encoded: [bool; TILE_BLOCKS],
    has_sums: [bool; TILE_BLOCKS],
    has_scattered: [bool; TILE_BLOCKS],
    /// Set if no block may be encoded early.
    keeps_linear: bool,
    /// Set for radiance, which takes the place of all the above with sums of its own.
    is_unclipped: bool,
    unclipped: Vec<[[f64; 4]; LANES]>,
    space: ColorSpace,
}

pub(super) enum FilmBlock<S: Simd> {
    Encoded(U32s<S>),
    Sums([F32s<S>; 4]),
}

impl Default for Film {
    fn default() -> Self {
        Self {
            encoded: Box::new([Default::default(); _]),
            sums: Box::new([Default::default(); _]),
            scattered: Box::new([Default::default(); _]),
            is_encoded: [false; _],
            has_sums: [false; _],
            has_scattered: [false; _],
            keeps_linear: false,
            is_unclipped: false,
            unclipped: Vec::new(),
            space: ColorSpace::default(),
        }
    }
}

impl Film {
    /// Before each tile of a frame.
    pub fn begin(&mut self, frame: &Frame<'_>) {
        (self.keeps_linear, self.is_unclipped, self.space) =
            (frame.keeps_linear(), frame.is_radiance(), frame.color_space);
        if self.is_unclipped {
            self.unclipped.resize(TILE_BLOCKS, Default::default());
        }
    }

    /// Adds the fragments' colours, clamped, each by its weight.
    #[inline(always)]
    pub(super) fn accumulate<S: Simd>(&mut self, simd: S, packet: &Packet<'_>, color: Vec3s<S>) {
        if packet.coverage.is_none() && !self.keeps_linear {
            let block = usize::from(packet.block.unwrap_or_default());
            self.encoded[block] = self.space.encode(color.saturate(), U32s::splat(simd, 255)).into();
            self.is_encoded[block] = true;
            return;
        }
        if self.is_unclipped {
            return self.add_unclipped(simd, packet, color.extend(F32s::splat(simd, 1.0)));
        }
        let (weight, rounder) = weight_and_rounder(simd, packet);
        self.add(
            simd,
            packet,
            (color.saturate().fma(weight, Vec3s::grey(rounder)) - Vec3s::grey(rounder)).extend(weight),
        );
    }

    /// The same for premultiplied colours, which let the background through.
    #[inline(always)]
    pub(super) fn accumulate_with_alpha<S: Simd>(
        &mut self,
        simd: S,
        packet: &Packet<'_>,
        color: Vec3s<S>,
        alpha: F32s<S>,
    ) {
        if self.is_unclipped {
            return self.add_unclipped(simd, packet, color.extend(alpha));
        }
        let ((weight, rounder), parts) = (weight_and_rounder(simd, packet), color.saturate().extend(alpha));
        self.add(simd, packet, unrolled!(4, |part| parts[part].fma(weight, rounder) - rounder));
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, packet: &Packet<'_>, parts: [F32s<S>; 4]) {
        let block = match (packet.block, packet.coverage) {
            (None, Some(coverage)) => return self.add_scattered(simd, &coverage.pixels, parts),
            (block, _) => usize::from(block.unwrap_or_default()),
        };
        let begun = Mask::splat(simd, std::mem::replace(&mut self.has_sums[block], true));
        for (sum, &part) in self.sums[block].iter_mut().zip(&parts) {
            *sum = (sum.load(simd).only(begun) + part).into();
        }
    }

    #[simd]
    fn add_scattered<S: Simd>(&mut self, simd: S, pixels: &Stored<u32>, parts: [F32s<S>; 4]) {
        let (scattered, has_scattered) = (&mut *self.scattered, &mut self.has_scattered);
        scatter!(simd, parts, |lane, float4| {
            let (block, place) = (pixels.0[lane] as usize / LANES % TILE_BLOCKS, pixels.0[lane] as usize % LANES);
            scattered[block][place] = add_float4s(simd, scattered[block][place], float4);
            has_scattered[block] = true;
        });
    }

    /// Multiples of 2⁻²⁴ up to 2²⁸ have exact sums in an `f64`.
    #[simd]
    fn add_unclipped<S: Simd>(&mut self, simd: S, packet: &Packet<'_>, parts: [F32s<S>; 4]) {
        const UNIT: f32 = (1 << 24) as f32;
        let (weight, _) = weight_and_rounder(simd, packet);
        let terms = unrolled!(4, |part| {
            let term = parts[part].at_least(0.0).at_most(16.0 * UNIT) * weight;
            weight.simd_lt(1.0).select((term * UNIT).round_ties_even() / UNIT, term).to_array()
        });
        for lane in 0..LANES {
            let pixel = match (packet.block, packet.coverage) {
                (None, Some(coverage)) => coverage.pixels.0[lane] as usize,
                (block, _) => usize::from(block.unwrap_or_default()) * LANES + lane,
            };
            let sums = &mut self.unclipped[pixel / LANES % TILE_BLOCKS][pixel % LANES];
            sums.iter_mut().zip(&terms).for_each(|(sum, term)| *sum += f64::from(term[lane]));
        }
    }

    /// Lays the pixels over one colour or none, writes all of the tile's rows, and leaves the film blank.
    ///
    /// A row of blocks that is empty is filled, and one that is all encoded is copied. In any other, each block's
    /// sums are composited and encoded.
    #[simd]
    pub fn resolve<S: Simd>(&mut self, simd: S, background: Option<Vec3>, format: PixelFormat, rows: &mut [&mut [u8]]) {
        let nothing = [F32s::splat(simd, 0.0); 4];
        let background_only = in_format(over(simd, self.space, nothing, background), format);
        for (block_row, rows) in rows.chunks_mut(BLOCK).enumerate().take(BLOCKS_ACROSS) {
            let of_row = |flags: &mut [bool; TILE_BLOCKS]| take(&mut flags.as_chunks_mut().0[block_row]);
            let [encoded, sums, scattered]: [[bool; BLOCKS_ACROSS]; 3] =
                [&mut self.is_encoded, &mut self.has_sums, &mut self.has_scattered].map(of_row);
            if [encoded, sums, scattered] == [[false; BLOCKS_ACROSS]; 3] {
                rows.iter_mut().for_each(|row| row.as_chunks_mut().0.fill(background_only[0].to_le_bytes()));
                continue;
            }
            let pixels: &mut [_; BLOCKS_ACROSS] = &mut self.encoded.as_chunks_mut().0[block_row];
            if encoded == [true; BLOCKS_ACROSS] && format == PixelFormat::Rgba8 {
                copy_block_row(pixels, rows);
                continue;
            }
            for (across, pixels) in pixels.iter_mut().enumerate() {
                let block = block_row * BLOCKS_ACROSS + across;
                let parts =
                    take_sums(simd, (sums[across], &self.sums[block]), (scattered[across], &mut self.scattered[block]));
                *pixels = match (encoded[across], sums[across] | scattered[across]) {
                    (true, _) => in_format(pixels.load(simd), format),
                    (false, true) => in_format(over(simd, self.space, parts, background), format),
                    (false, false) => background_only,
                }
                .into();
            }
            copy_block_row(pixels, rows);
        }
    }

    /// One block, which is left blank.
    #[inline(always)]
    pub(super) fn take_block<S: Simd>(&mut self, simd: S, block: usize) -> FilmBlock<S> {
        if self.is_unclipped {
            let sums = take(&mut self.unclipped[block]).map(|parts| parts.map(|part| part as f32));
            return FilmBlock::Sums(gather_float4s(simd, &sums));
        }
        if take(&mut self.is_encoded[block]) {
            return FilmBlock::Encoded(self.encoded[block].load(simd));
        }
        let (has_sums, has_scattered) = (take(&mut self.has_sums[block]), take(&mut self.has_scattered[block]));
        FilmBlock::Sums(take_sums(simd, (has_sums, &self.sums[block]), (has_scattered, &mut self.scattered[block])))
    }
}

/// A fragment that fills its pixel is not rounded, and so comes out as it would in a whole block.
#[inline(always)]
fn weight_and_rounder<S: Simd>(simd: S, packet: &Packet<'_>) -> (F32s<S>, F32s<S>) {
    let weight = match packet.coverage {
        Some(coverage) => coverage.weights.load(simd),
        None => F32s::splat(simd, 1.0),
    };
    (weight, F32s::splat(simd, ROUNDER).only(weight.simd_lt(1.0)))
}

/// Adds up those of a block's two kinds of sums that it has.
#[inline(always)]
fn take_sums<S: Simd>(
    simd: S,
    (has_sums, sums): (bool, &[Stored<f32>; 4]),
    (has_scattered, scattered): (bool, &mut [Float4; LANES]),
) -> [F32s<S>; 4] {
    let mut parts = [F32s::splat(simd, 0.0); 4];
    if has_scattered {
        parts = gather_float4s(simd, scattered);
        *scattered = Default::default();
    }
    if has_sums {
        for (part, sum) in parts.iter_mut().zip(sums) {
            *part += sum.load(simd);
        }
    }
    parts
}

/// A pixel that nothing covers.
#[simd]
pub(crate) fn background_pixel<S: Simd>(
    simd: S,
    space: ColorSpace,
    background: Option<Vec3>,
    format: PixelFormat,
) -> [u8; 4] {
    in_format(over(simd, space, [F32s::splat(simd, 0.0); 4], background), format)[0].to_le_bytes()
}

#[inline(always)]
fn copy_block_row(blocks: &[Stored<u32>; BLOCKS_ACROSS], rows: &mut [&mut [u8]]) {
    for (nth, row) in rows.iter_mut().enumerate() {
        let of_block = |block: &Stored<u32>| block.0.as_chunks::<BLOCK>().0[nth % BLOCK].map(u32::to_le_bytes);
        let (whole, rest) = row.as_chunks_mut::<4>().0.as_chunks_mut::<BLOCK>();
        if let Ok(whole) = <&mut [_; BLOCKS_ACROSS]>::try_from(&mut *whole) {
            whole.iter_mut().zip(blocks).for_each(|(pixels, block)| *pixels = of_block(block));
            continue;
        }
        whole.iter_mut().zip(blocks).for_each(|(pixels, block)| *pixels = of_block(block));
        rest.copy_from_slice(&of_block(&blocks[whole.len()])[..rest.len()]);
    }
}

#[inline(always)]
fn over<S: Simd>(simd: S, space: ColorSpace, sums @ [.., coverage]: [F32s<S>; 4], background: Option<Vec3>) -> U32s<S> {
    match background {
        Some(behind) => {
            space.encode(Vec3s::splat(simd, behind).fma(-coverage + 1.0, Vec3s::truncate(sums)), U32s::splat(simd, 255))
        }
        None => space.encode_straight(straight(sums)),
    }
}

/// From premultiplied alpha.
#[inline(always)]
pub(crate) fn straight<S: Simd>(parts @ [.., alpha]: [F32s<S>; 4]) -> [F32s<S>; 4] {
    (Vec3s::truncate(parts) * alpha.recip()).saturate().extend(alpha)
}

#[inline(always)]
pub(crate) fn straight_unclipped<S: Simd>(parts @ [.., alpha]: [F32s<S>; 4]) -> [F32s<S>; 4] {
    (Vec3s::truncate(parts) * alpha.recip().only(alpha.simd_gt(1e-20))).extend(alpha.at_most(1.0))
}

#[inline(always)]
pub(crate) fn in_format<S: Simd>(rgba: U32s<S>, format: PixelFormat) -> U32s<S> {
    if format == PixelFormat::Rgba8 { rgba } else { rgba & 0xff00_ff00 | (rgba >> 16 | rgba << 16) & 0x00ff_00ff }
}
