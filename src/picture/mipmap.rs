//! A picture at every scale, laid out for filtering.
//!
//! A texel is three channels of 11, 11 and 10 bits. Colour is kept as the square root of linear
//! light: that is as fine as 8-bit sRGB everywhere, and one multiplication undoes it.

use rayon::prelude::*;

use super::{Picture, srgb_to_linear};

/// What a picture's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Srgb,
    /// Plain numbers, as in a normal map.
    Linear,
    /// Alpha as a plain number, in all three channels.
    Alpha,
}

pub(crate) struct Mipmap {
    /// Rows run from the top. Each level has a border of one texel, taken from its far side, so that
    /// the four to be mixed lie together even across a repeat's seam.
    pub texels: Vec<u32>,
    /// Largest first.
    pub levels: Vec<Level>,
    pub squared: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// Without the border.
    pub size: [usize; 2],
    /// The place of the border's first texel.
    pub start: usize,
}

impl Level {
    fn end(&self) -> usize {
        self.start + (self.size[0] + Mipmap::BORDERS) * (self.size[1] + Mipmap::BORDERS)
    }

    fn halved(&self) -> Option<Self> {
        (self.size != [1, 1]).then(|| Self { size: self.size.map(|side| (side / 2).max(1)), start: self.end() })
    }
}

impl Mipmap {
    /// Along each axis.
    pub const BORDERS: usize = 2;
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
        let sources = if encoding == Encoding::Alpha { [3; 3] } else { [0, 1, 2] };

        for (nth, level @ &Level { size: [width, height], start }) in levels.iter().enumerate() {
            let ((before, own), stride) = (texels[..level.end()].split_at_mut(start), width + Self::BORDERS);
            let rows = own[stride..].par_chunks_mut(stride).take(height).enumerate().with_min_len(16);
            rows.for_each(|(y, row)| {
                if let Some(larger) = nth.checked_sub(1).map(|larger| &levels[larger]) {
                    let shrink =
                        if larger.size.iter().any(|&side| side > 1 && side % 2 == 1) { shrink_odd } else { shrink };
                    shrink(&before[larger.start..], larger.size, y, &mut row[1..=width], squared);
                } else {
                    for (texel, pixel) in row[1..=width].iter_mut().zip(&picture.pixels()[y * width..]) {
                        *texel =
                            (0..3).map(|channel| bits_of_level[channel][usize::from(pixel[sources[channel]])]).sum();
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
fn shrink(larger: &[u32], [width, height]: [usize; 2], y: usize, row: &mut [u32], squared: bool) {
    let [upper, lower] = [2 * y, 2 * y + 1].map(|y| &larger[(y.min(height - 1) + 1) * (width + Mipmap::BORDERS) + 1..]);
    for (x, texel) in row.iter_mut().enumerate() {
        let under = [upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]];
        let mean = |channel: usize| {
            let (shift, most) = Mipmap::CHANNELS[channel];
            let sum: u32 = under
                .iter()
                .map(|texel| texel >> shift & most)
                .map(|value| value * if squared { value } else { most })
                .sum();
            sum as f32 / (4 * most * most) as f32
        };
        *texel = (0..3).map(|channel| pack(mean(channel), channel, squared)).sum();
    }
}

/// The same box filter where a side is odd, and so a texel lies over parts of three.
fn shrink_odd(larger: &[u32], [width, height]: [usize; 2], y: usize, row: &mut [u32], squared: bool) {
    for (x, texel) in row.iter_mut().enumerate() {
        let mut mean = [0.0; 3];
        for (y, row_weight) in taps(y, height) {
            for (x, column_weight) in taps(x, width) {
                let under = larger[(y + 1) * (width + Mipmap::BORDERS) + x + 1];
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
