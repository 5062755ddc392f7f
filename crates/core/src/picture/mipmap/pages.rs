//! Making a page of a mipmap, with a box filter in linear light.
//!
//! The filter is separable. For each row of the page, the rows under it are summed, and that sum is halved across.

use std::ops::Range;

use super::{Channel, Level, Mipmap};
use crate::simd::*;

/// The longest run of texels under a page's row, and room to read two vectors past it.
const LONGEST: usize = ((Level::PAGE_STEP + 1) << Mipmap::LAST_DIRECT_LEVEL) + 4 * LANES;

/// What a source's values are.
const PLAIN: u8 = 0;
const ROOTS: u8 = 1;
const SRGB: u8 = 2;

pub(super) fn make(mipmap: &Mipmap, number: usize) -> Box<[f32]> {
    let nth = mipmap.levels.partition_point(|level| level.end() <= number);
    let (level, words) = (&mipmap.levels[nth], mipmap.words);
    let [left, top] = [(number - level.first_page) % level.pages()[0], (number - level.first_page) / level.pages()[0]];
    // Counted with the border.
    let held = |page: usize, side: usize| page * Level::PAGE_STEP..((page + 1) * Level::PAGE_STEP + 1).min(side + 2);
    let ([width, height], columns, rows) = (level.size, held(left, level.size[0]), held(top, level.size[1]));

    let source = if nth <= Mipmap::LAST_DIRECT_LEVEL { 0 } else { nth - 1 };
    let mut filter =
        Filter { mipmap, source, target: nth, rows: Vec::new(), sums: [[0.0; _]; _], words: [[[0; 4]; _]; _] };
    let mut page = vec![0.0; rows.len() * level.page_width() * words + 4];
    let cpu = Cpu::widest();
    let runs = [(0..1, width - 1), (1..width + 1, 0), (width + 1..width + 2, 0)];
    for (row, y) in page.chunks_mut(level.page_width() * words).zip(rows) {
        filter.move_to((y + height - 1) % height);
        for (run, first) in &runs {
            let (start, end) = (run.start.max(columns.start), run.end.min(columns.end));
            if start < end {
                let texels = &mut row[(start - columns.start) * words..(end - columns.start) * words];
                let first = first + start - run.start;
                dispatch!(cpu, simd => filter.fill(simd, first..first + end - start, texels));
            }
        }
    }
    page.into()
}

/// From one level, or from the pictures as level 0, to a smaller one.
struct Filter<'a> {
    mipmap: &'a Mipmap,
    source: usize,
    target: usize,
    /// The source's rows under the target's present one, with their weights.
    rows: Vec<(usize, f32)>,
    /// For each of a word's channels.
    sums: [[f32; LONGEST]; 3],
    words: [[[u8; 4]; LONGEST]; 3],
}

impl Filter<'_> {
    fn move_to(&mut self, y: usize) {
        self.rows.clear();
        self.rows.push((y, 1.0));
        for level in self.mipmap.levels[self.source..self.target].iter().rev() {
            let above = self.rows.len();
            for nth in 0..above {
                let (y, weight) = self.rows[nth];
                let under = taps(y, level.size[1], self.mipmap.channels[0].is_resampled)
                    .into_iter()
                    .filter(|&(_, share)| share > 0.0);
                self.rows.extend(under.map(|(y, share)| (y, weight * share)));
            }
            self.rows.drain(..above);
        }
    }

    /// Some columns of the present row.
    #[simd]
    fn fill<S: Simd>(&mut self, simd: S, columns: Range<usize>, texels: &mut [f32]) {
        let (mipmap, mut under) = (self.mipmap, columns.clone());
        let halved = &mipmap.levels[self.source..self.target];
        for level in halved.iter().rev() {
            under = 2 * under.start..(2 * under.end + level.size[0] % 2).min(level.size[0]);
        }
        for (word, channels) in mipmap.channels.chunks(3).enumerate() {
            let sum_rows = match (channels[0].is_srgb, self.source) {
                (false, _) => Self::sum_rows::<S, PLAIN>,
                (true, 0) => Self::sum_rows::<S, SRGB>,
                (true, _) => Self::sum_rows::<S, ROOTS>,
            };
            sum_rows(self, simd, channels, word, under.clone());
            for (done, level) in (1..).zip(halved) {
                let columns = under.start >> done..(under.end + (1 << done) - 1) >> done;
                for sums in &mut self.sums[..channels.len()] {
                    halve(simd, sums, columns.clone(), level.size[0], mipmap.channels[0].is_resampled);
                }
            }
            let mut packed = [[0; LANES]; (Level::PAGE_STEP + 1) / LANES];
            for (vector, packed) in packed.iter_mut().enumerate().take(columns.len().div_ceil(LANES)) {
                let [a, b, c] = unrolled!(3, |field| {
                    let (shift, most) = Mipmap::fields(channels[0].is_srgb)[field];
                    let mean = F32s::load_array_ref(simd, &self.sums[field].as_chunks().0[vector]);
                    let level = if channels[0].is_srgb { mean.sqrt() } else { mean }.fma(most as f32, 0.5);
                    level.to_int::<I32s<S>>() << shift
                });
                *packed = (a | b | c).to_array();
            }
            for (place, &bits) in texels[word..].iter_mut().step_by(mipmap.words).zip(packed.as_flattened()) {
                *place = f32::from_bits(bits as u32);
            }
        }
    }

    /// Where a word has under three channels, the last is repeated.
    #[simd]
    fn sum_rows<S: Simd, const KIND: u8>(&mut self, simd: S, channels: &[Channel], word: usize, columns: Range<usize>) {
        let (level, vectors) = (&self.mipmap.levels[self.source], columns.len().div_ceil(LANES));
        let channels = unrolled!(3, |field| &channels[field.min(channels.len() - 1)]);
        let is_picture = self.source == 0;
        let fields = unrolled!(3, |field| if is_picture {
            (8 * channels[field].byte as u32, 255)
        } else {
            Mipmap::fields(KIND != PLAIN)[field]
        });
        let units = unrolled!(3, |field| (fields[field].1 as f32).recip());
        for (nth, &(y, weight)) in self.rows.iter().enumerate() {
            let first = y * level.size[0] + columns.start;
            let rows = if !is_picture {
                copy_words(self.mipmap, level, word, (columns.clone(), y), &mut self.words[0]);
                [&self.words[0][..]; 3]
            } else if first + vectors * LANES <= level.size[0] * level.size[1] {
                unrolled!(3, |field| &channels[field].picture.pixels()[first..])
            } else {
                for (copy, channel) in self.words.iter_mut().zip(channels) {
                    copy[..columns.len()].copy_from_slice(&channel.picture.pixels()[first..][..columns.len()]);
                }
                unrolled!(3, |field| &self.words[field][..])
            };
            for vector in 0..vectors.min(LONGEST / LANES) {
                for field in 0..3 {
                    // A picture's rows lie too far apart for the CPU to foresee.
                    prefetch_at(simd, rows[field], vector * LANES + (level.size[0] << (self.target - self.source)));
                    let words = U32s::load_array(simd, bytemuck::cast(rows[field].as_chunks::<LANES>().0[vector]));
                    let (shift, most) = fields[field];
                    let value =
                        (words >> shift & Mipmap::mask(most)).bitcast::<I32s<S>>().to_float::<F32s<S>>() * units[field];
                    let value = match KIND {
                        PLAIN => value,
                        ROOTS => value * value,
                        _ => decode_srgb8(value),
                    };
                    let sums = &mut self.sums[field].as_chunks_mut().0[vector];
                    let so_far = if nth == 0 { F32s::splat(simd, 0.0) } else { F32s::load_array_ref(simd, sums) };
                    *sums = value.fma(weight, so_far).to_array();
                }
            }
        }
    }
}

/// One word of each texel in a part of a level's row.
fn copy_words(mipmap: &Mipmap, level: &Level, word: usize, (columns, y): (Range<usize>, usize), words: &mut [[u8; 4]]) {
    let split = |at: usize| ((at + 1) / Level::PAGE_STEP, (at + 1) % Level::PAGE_STEP);
    let ((top, row), mut x) = (split(y), columns.start);
    while x < columns.end {
        let (left, column) = split(x);
        let page = mipmap.page(level.first_page + top * level.pages()[0] + left);
        let count = (Level::PAGE_STEP - column).min(columns.end - x);
        let own = page[(row * level.page_width() + column) * mipmap.words + word..].iter().step_by(mipmap.words);
        words[x - columns.start..][..count].iter_mut().zip(own).for_each(|(copy, word)| *copy = word.to_ne_bytes());
        x += count;
    }
}

/// From the values under some columns of the next level to those columns' own. `side` is the larger level's.
#[inline(always)]
fn halve<S: Simd>(simd: S, values: &mut [f32; LONGEST], columns: Range<usize>, side: usize, is_resampled: bool) {
    if side % 2 == 1 {
        return halve_odd(values, columns, side, is_resampled);
    }
    for first in (0..columns.len()).step_by(LANES) {
        let (low, high) = values[2 * first..][..2 * LANES].split_at(LANES);
        let (left, right) = F32s::from_slice(simd, low).deinterleave(F32s::from_slice(simd, high));
        ((left + right) * 0.5).store_slice(&mut values[first..first + LANES]);
    }
}

fn halve_odd(values: &mut [f32; LONGEST], columns: Range<usize>, side: usize, is_resampled: bool) {
    for (nth, x) in (columns.start..columns.end.min((side / 2).max(1))).enumerate() {
        values[nth] =
            taps(x, side, is_resampled).iter().map(|&(under, share)| values[under - 2 * columns.start] * share).sum();
    }
}

/// Along a side of the larger level, the texels under the nth of the next, and the share of it that each fills. Where
/// the side is odd, a texel lies over parts of three.
fn taps(nth: usize, side: usize, is_resampled: bool) -> [(usize, f32); 3] {
    let half = (side / 2).max(1);
    let weights = if side.is_multiple_of(2) {
        [0.5, 0.5, 0.0]
    } else if is_resampled {
        let centre = 0.5 + (nth as f32 + 0.5) / half as f32;
        [0.0, 1.0, 2.0].map(|tap: f32| (1.0 - (centre - tap).abs()).max(0.0))
    } else {
        [half - nth, half, nth + 1].map(|part| part as f32 / (2 * half + 1) as f32)
    };
    [0, 1, 2].map(|step| ((2 * nth + step).min(side - 1), weights[step]))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::picture::{Encoding, Picture, srgb_to_linear};

    #[test]
    fn every_page_holds_the_means_of_the_level_above() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [[1, 1], [1, 70], [63, 62], [64, 126], [255, 3], [520, 67], [1029, 9]] {
            let pixels = Vec::from_iter((0..size[0] * size[1]).map(|_| random.u32(..).to_le_bytes()));
            let picture = Arc::new(Picture::from_parts(size, pixels));
            let encodings = [Encoding::Srgb, Encoding::Srgb, Encoding::Srgb, Encoding::Alpha];
            let mipmap = Mipmap::new(Vec::from_iter((0..4).map(|nth| Channel::new(&picture, nth % 3, encodings[nth]))));
            let red = |pixel: &[u8; 4]| srgb_to_linear(f32::from(pixel[0]) / 255.0);
            let mut expected = Vec::from_iter(picture.pixels().iter().map(red));
            for level @ &Level { size: [width, height], first_page } in &mipmap.levels {
                // Each place is also read as the right and lower neighbour of the one before.
                for (x, y, step) in (0..=width).flat_map(|x| (0..=height).flat_map(move |y| [(x, y, 0), (x, y, 1)])) {
                    let page = mipmap.page(first_page + y / 63 * level.pages()[0] + x / 63);
                    let root = page[((y % 63 + step) * level.page_width() + x % 63 + step) * 2].to_bits() & 2047;
                    let mean = expected[(y + step + height - 1) % height * width + (x + step + width - 1) % width];
                    assert!((root as f32 - 2047.0 * mean.sqrt()).abs() < 2.0, "{size:?}: {x}, {y} of {width}");
                }
                let [columns, rows] = level.size.map(|side| (side / 2).max(1));
                let of_row = |x, y: usize| taps(x, width, false).map(|(x, share)| expected[y * width + x] * share);
                let mean = |x, y| {
                    taps(y, height, false).iter().map(|&(y, share)| of_row(x, y).iter().sum::<f32>() * share).sum()
                };
                expected = (0..columns * rows).map(|nth| mean(nth % columns, nth / columns)).collect();
            }
        }
    }
}
