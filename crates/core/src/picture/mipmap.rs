//! A picture at every scale, laid out for filtering.
//!
//! A texel is three channels of 11, 11 and 10 bits. Colour is kept as the square root of linear
//! light: that is as fine as 8-bit sRGB everywhere, and one multiplication undoes it.

use super::{Picture, srgb_to_linear};
use crate::parallel;
use crate::simd::*;

/// What a picture's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Encoding {
    Srgb,
    /// Plain numbers, as in a normal map.
    Linear,
    /// Alpha as a plain number, in all three channels.
    Alpha,
}

#[doc(hidden)]
pub struct Mipmap {
    /// Rows run from the top. Each level has a border of one texel, taken from its far side, so that
    /// the four to be mixed lie together even across a repeat's seam.
    pub texels: Vec<u32>,
    /// Largest first.
    pub levels: Vec<Level>,
    pub squared: bool,
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Level {
    /// Without the border.
    pub size: [usize; 2],
    /// The place of the border's first texel.
    pub start: usize,
}

impl Level {
    /// From one row to the next. Where that would be near a multiple of 1 KB, as it is for most textures, rows are
    /// padded by five cache lines. Otherwise the texels down a column would fight for one set of the cache.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.size[0] + if self.size[0].is_multiple_of(256) { 80 } else { Mipmap::BORDERS }
    }

    /// Counted within the border.
    fn place(&self, x: usize, y: usize) -> usize {
        self.start + (y + 1) * self.stride() + x + 1
    }

    fn end(&self) -> usize {
        self.start + self.stride() * (self.size[1] + Mipmap::BORDERS)
    }

    fn halved(&self) -> Option<Self> {
        (self.size != [1, 1]).then(|| Self { size: self.size.map(|side| (side / 2).max(1)), start: self.end() })
    }
}

impl Mipmap {
    /// Along each axis.
    const BORDERS: usize = 2;
    /// Each channel's lowest bit and greatest value.
    pub const CHANNELS: [(u32, u32); 3] = [(0, 2047), (11, 2047), (22, 1023)];

    pub(crate) fn new(picture: &Picture, encoding: Encoding) -> Self {
        let largest = Level { size: picture.size().map(|side| side as usize), start: 0 };
        let levels: Vec<Level> = std::iter::successors(Some(largest), Level::halved).collect();
        let mut texels = vec![0; levels[levels.len() - 1].end()];
        let squared = encoding == Encoding::Srgb;

        let value = |level: usize| if squared { srgb_to_linear(level as f32 / 255.0) } else { level as f32 / 255.0 };
        let bits_of_level: [[u32; 256]; 3] =
            [0, 1, 2].map(|channel| std::array::from_fn(|level| pack(value(level), channel, squared)));
        let bits_of = |[red, green, blue]: [u8; 3]| {
            bits_of_level[0][usize::from(red)]
                | bits_of_level[1][usize::from(green)]
                | bits_of_level[2][usize::from(blue)]
        };
        let cpu = Cpu::widest();

        for (nth, level @ &Level { size: [width, height], start }) in levels.iter().enumerate() {
            let ((before, own), stride) = (texels[..level.end()].split_at_mut(start), level.stride());
            let rows = own[stride..].chunks_mut(stride).take(height).enumerate();
            parallel::for_each(rows, |(y, row)| {
                let inner = &mut row[1..=width];
                if let Some(larger) = nth.checked_sub(1).map(|larger| &levels[larger]) {
                    if larger.size.iter().any(|&side| side > 1 && side % 2 == 1) {
                        shrink_odd(before, larger, y, inner, squared);
                    } else {
                        dispatch!(cpu, simd => shrink(simd, before, larger, y, inner, squared));
                    }
                } else {
                    let pairs = inner.iter_mut().zip(&picture.pixels()[y * width..]);
                    match encoding {
                        Encoding::Alpha => pairs.for_each(|(texel, &[.., alpha])| *texel = bits_of([alpha; 3])),
                        _ => pairs.for_each(|(texel, &[color @ .., _])| *texel = bits_of(color)),
                    }
                }
                (row[0], row[width + 1]) = (row[width], row[1]);
            });
            own.copy_within(height * stride..(height + 1) * stride, 0);
            own.copy_within(stride..2 * stride, (height + 1) * stride);
        }
        Self { texels, levels, squared }
    }
}

/// Each texel is the mean of the 2×2 under it.
#[simd]
fn shrink<S: Simd>(simd: S, texels: &[u32], larger: &Level, y: usize, row: &mut [u32], squared: bool) {
    let rows = [2 * y, 2 * y + 1].map(|y| &texels[larger.place(0, y.min(larger.size[1] - 1))..]);
    for (first, texels) in (0..).step_by(2 * LANES).zip(row.chunks_mut(LANES)) {
        let under = unrolled!(2, |row| {
            let mut pairs = [0; 2 * LANES];
            match rows[row][first..].first_chunk() {
                Some(&whole) => pairs = whole,
                None => pairs[..2 * texels.len()].copy_from_slice(&rows[row][first..][..2 * texels.len()]),
            }
            let (left, right) =
                U32s::from_slice(simd, &pairs[..LANES]).deinterleave(U32s::from_slice(simd, &pairs[LANES..]));
            [left, right]
        });
        let mut packed = U32s::splat(simd, 0);
        for (shift, most) in Mipmap::CHANNELS {
            let mut sum = U32s::splat(simd, 0);
            for &texel in under.as_flattened() {
                let value = texel >> shift & most;
                sum += value * if squared { value } else { U32s::splat(simd, most) };
            }
            let mean = sum.bitcast::<I32s<S>>().to_float::<F32s<S>>() / (4 * most * most) as f32;
            let level = if squared { mean.sqrt() } else { mean } * most as f32 + 0.5;
            packed |= level.to_int::<I32s<S>>().bitcast::<U32s<S>>() << shift;
        }
        texels.copy_from_slice(&packed.as_array()[..texels.len()]);
    }
}

/// The same box filter where a side is odd, and so a texel lies over parts of three.
fn shrink_odd(texels: &[u32], larger: &Level, y: usize, row: &mut [u32], squared: bool) {
    for (x, texel) in row.iter_mut().enumerate() {
        let mut mean = [0.0; 3];
        for (y, row_weight) in taps(y, larger.size[1]) {
            for (x, column_weight) in taps(x, larger.size[0]) {
                let under = texels[larger.place(x, y)];
                for (sum, (shift, most)) in mean.iter_mut().zip(Mipmap::CHANNELS) {
                    let value = (under >> shift & most) as f32;
                    *sum += row_weight * column_weight * value * if squared { value } else { most as f32 };
                }
            }
        }
        let whole = |channel: usize| Mipmap::CHANNELS[channel].1.pow(2) as f32;
        *texel = (0..3).map(|channel| pack(mean[channel] / whole(channel), channel, squared)).sum();
    }
}

/// Along a side of the larger level, the texels under the nth of the next, and the share of it that each fills.
fn taps(nth: usize, side: usize) -> [(usize, f32); 3] {
    let half = (side / 2).max(1);
    let weights = if side.is_multiple_of(2) {
        [0.5, 0.5, 0.0]
    } else {
        [half - nth, half, nth + 1].map(|part| part as f32 / (2 * half + 1) as f32)
    };
    [0, 1, 2].map(|step| ((2 * nth + step).min(side - 1), weights[step]))
}

fn pack(value: f32, channel: usize, squared: bool) -> u32 {
    let (shift, most) = Mipmap::CHANNELS[channel];
    ((if squared { value.sqrt() } else { value } * most as f32 + 0.5) as u32) << shift
}
