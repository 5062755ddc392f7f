//! Summing fragments into pixels, and writing those out as sRGB.

use glam::Vec3;

use super::fragments::Packet;
use crate::picture::PixelFormat;
use crate::render::screen::{BLOCK, BLOCKS_ACROSS, TILE_BLOCKS, TilePlane};
use crate::scene::Background;
use crate::simd::*;

/// Magic-number rounding: adding and then subtracting this makes a value in 0..1 a multiple of 2⁻²². Sums of
/// those are exact, so their order cannot matter.
pub(super) const ROUNDER: f32 = 2.0;

/// A tile's pixels. Sums are in linear light: red, green and blue times coverage, then coverage.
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
        }
    }
}

impl Film {
    /// Adds the fragments' colours, clamped, each by its weight.
    #[inline(always)]
    pub(super) fn accumulate<S: Simd>(&mut self, simd: S, packet: &Packet<'_>, color: Vec3s<S>) {
        let block = usize::from(packet.block.unwrap_or_default());
        let Some(coverage) = packet.coverage else {
            self.encoded[block] = encode(color.saturate(), U32s::splat(simd, 255)).into();
            self.is_encoded[block] = true;
            return;
        };
        let weight = coverage.weights.load(simd);
        // A fragment that fills its pixel is left as it would be in a whole block.
        let rounder = F32s::splat(simd, ROUNDER).only(weight.simd_lt(1.0));
        let rounder = Vec3s::new(rounder, rounder, rounder);
        let parts = (color.saturate().fma(weight, rounder) - rounder).extend(weight);
        if packet.block.is_none() {
            return self.add_scattered(simd, &coverage.pixels, parts);
        }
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

    /// Lays the pixels over the background, writes all of the tile's rows, and leaves the film blank.
    ///
    /// A row of blocks that is empty is filled, and one that is all encoded is copied. In any other, each block's
    /// sums are composited and encoded.
    #[simd]
    pub fn resolve<S: Simd>(&mut self, simd: S, background: Background, format: PixelFormat, rows: &mut [&mut [u8]]) {
        let nothing = [F32s::splat(simd, 0.0); 4];
        let background_only = in_format(over(simd, nothing, background), format);
        for (block_row, rows) in rows.chunks_mut(BLOCK).enumerate().take(BLOCKS_ACROSS) {
            let of_row = |flags: &mut [bool; TILE_BLOCKS]| std::mem::take(&mut flags.as_chunks_mut().0[block_row]);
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
                let mut parts = nothing;
                if scattered[across] {
                    parts = gather_float4s(simd, &self.scattered[block]);
                    self.scattered[block] = Default::default();
                }
                if sums[across] {
                    for (part, sum) in parts.iter_mut().zip(&self.sums[block]) {
                        *part += sum.load(simd);
                    }
                }
                *pixels = match (encoded[across], sums[across] | scattered[across]) {
                    (true, _) => in_format(pixels.load(simd), format),
                    (false, true) => in_format(over(simd, parts, background), format),
                    (false, false) => background_only,
                }
                .into();
            }
            copy_block_row(pixels, rows);
        }
    }
}

/// A pixel that nothing covers.
#[simd]
pub(crate) fn background_pixel<S: Simd>(simd: S, background: Background, format: PixelFormat) -> [u8; 4] {
    in_format(over(simd, [F32s::splat(simd, 0.0); 4], background), format)[0].to_le_bytes()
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
fn over<S: Simd>(simd: S, sums @ [.., coverage]: [F32s<S>; 4], background: Background) -> U32s<S> {
    let sum = Vec3s::truncate(sums);
    let (color, alpha) = match background {
        Background::Color(behind) => {
            (Vec3s::splat(simd, behind.0.min(Vec3::ONE)).fma(-coverage + 1.0, sum), U32s::splat(simd, 255))
        }
        Background::Transparent => {
            ((sum * coverage.recip()).saturate(), coverage.fma(255.0, 0.5).to_int::<I32s<S>>().bitcast())
        }
    };
    encode(color, alpha)
}

/// Each pixel's four bytes, red lowest.
#[inline(always)]
fn encode<S: Simd>(color: Vec3s<S>, alpha: U32s<S>) -> U32s<S> {
    encode_srgb8(color.x) | encode_srgb8(color.y) << 8 | encode_srgb8(color.z) << 16 | alpha << 24
}

#[inline(always)]
fn in_format<S: Simd>(rgba: U32s<S>, format: PixelFormat) -> U32s<S> {
    if format == PixelFormat::Rgba8 { rgba } else { rgba & 0xff00_ff00 | (rgba >> 16 | rgba << 16) & 0x00ff_00ff }
}
