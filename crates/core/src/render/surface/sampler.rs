//! Trilinear texture filtering, sixteen points to a vector.
//!
//! 1. `locate`: find each point's level of detail, and list a bilinear fetch for each mip level that it needs.
//! 2. `prefetch`: ask for the texels, so that all of a batch's loads wait for memory side by side.
//! 3. `mix`: gather them, and interpolate within each level, and then between levels.

use std::sync::Arc;

use super::interpolator::Footprint;
use super::point::BATCH;
use crate::picture::{Encoding, Level, Mipmap};
use crate::scene::{Filter, Filters, Image, Texture, Wrap};
use crate::simd::*;

/// Memory for [`Sampler::sample`].
#[derive(Default)]
pub(crate) struct FetchScratch {
    lods: Vec<LevelOfDetail>,
    list: Vec<BilinearFetch>,
    rows: Option<Box<[TexelRow; 6]>>,
}

/// Where a vector of points lies in the mipmap.
#[derive(Clone, Copy, Default)]
struct LevelOfDetail {
    /// In 0..1, from the top left.
    at: [Stored<f32>; 2],
    rho_squared: Stored<f32>,
    level: Stored<f32>,
    /// The lanes that take the nearest texel.
    nearest: Bits,
}

/// One vector of points at one level.
struct BilinearFetch {
    pages: Stored<u32>,
    is_in_one_page: bool,
    /// Of the first word of the upper left texel, within its page.
    places: Stored<u32>,
    right_weight: Stored<f32>,
    lower_weight: Stored<f32>,
    /// How far the colour so far moves toward this level's.
    level_weight: Stored<f32>,
    /// Whether there is no colour so far.
    is_first: bool,
    /// From one row to the next, in words.
    stride: usize,
    vector: usize,
}

/// How a texture lies on a mesh. Maps that lie alike have the same texels under any point.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    size: [u32; 2],
    uv_set: usize,
    transform: [[f32; 3]; 2],
    wrap: [Wrap; 2],
    filter: Filters,
}

impl Placement {
    pub fn of(texture: &Texture) -> Self {
        let &Texture { uv_set, transform, wrap, filter, .. } = texture;
        Self { size: texture.picture().size(), uv_set, transform, wrap, filter }
    }
}

/// Red, green or blue of a texture.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub texture: &'a Texture,
    pub encoding: Encoding,
    pub part: usize,
}

/// What one channel shows at a batch of points.
pub(crate) type TexelRow = [Stored<f32>; BATCH];

pub(crate) struct Sampler {
    placement: Placement,
    mipmap: Arc<Mipmap>,
}

impl Sampler {
    /// The textures must lie alike, and colours must come first. Their pages are made as they are read.
    pub fn lazy(readings: &[Reading<'_>]) -> Self {
        Self { placement: Placement::of(readings[0].texture), mipmap: Image::mipmap(&parts(readings)) }
    }

    /// Whether these are worth a mipmap together.
    pub fn may_interleave(readings: &[Reading<'_>]) -> bool {
        Image::may_interleave(&parts(readings))
    }

    /// For a mesh, which will read the small levels.
    pub fn new(readings: &[Reading<'_>]) -> Self {
        let sampler = Self::lazy(readings);
        if sampler.placement.filter.minified == Filter::Trilinear {
            sampler.mipmap.make_small_levels();
        }
        sampler
    }

    /// Colour, and then alpha if it has any.
    pub fn of_picture(texture: &Texture) -> Self {
        let color = [0, 1, 2].map(|part| Reading { texture, encoding: Encoding::Srgb, part });
        let alpha = Reading { texture, encoding: Encoding::Alpha, part: 0 };
        Self::lazy(&Vec::from_iter(color.into_iter().chain(texture.image.is_translucent().then_some(alpha))))
    }

    pub fn uv_set(&self) -> usize {
        self.placement.uv_set
    }

    /// How many [`sample`](Self::sample) fills: one for each reading, and up to a multiple of three.
    pub fn row_count(&self) -> usize {
        3 * self.mipmap.words
    }

    /// Of a reading of plain numbers.
    pub fn mean(&self, reading: usize) -> f32 {
        self.mipmap.mean(reading)
    }

    /// Gives linear values, for up to a batch of points.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        footprints: &[Footprint<S>],
        rows: &mut [TexelRow],
        fetches: &mut FetchScratch,
    ) {
        self.locate(simd, footprints, fetches);
        let rows = &mut rows.as_chunks_mut().0[..self.mipmap.words];
        // One float4 holds the left and the right texel if they are up to two words each.
        let mix = match self.mipmap.words {
            1 => Self::mix::<S, 2, 1>,
            2 => Self::mix::<S, 2, 2>,
            _ => Self::mix::<S, 4, 4>,
        };
        mix(self, simd, &fetches.list, rows);
    }

    /// Colour and alpha of a [whole picture](Self::of_picture). The number of taps must be a power of two.
    #[simd]
    pub fn mean_of_taps<S: Simd>(&self, simd: S, taps: &[Footprint<S>], fetches: &mut FetchScratch) -> [F32s<S>; 4] {
        let mut rows = fetches.rows.take().unwrap_or_default();
        self.sample(simd, taps, &mut rows[..], fetches);
        let mut sum = [F32s::splat(simd, 0.0); 4];
        for tap in 0..taps.len().min(BATCH) {
            sum = unrolled!(4, |part| rows[part][tap].load(simd).fma((taps.len() as f32).recip(), sum[part]));
        }
        fetches.rows = Some(rows);
        Vec3s::truncate(sum).extend(if self.mipmap.words > 1 { sum[3] } else { F32s::splat(simd, 1.0) })
    }

    #[simd]
    fn locate<S: Simd>(
        &self,
        simd: S,
        footprints: &[Footprint<S>],
        FetchScratch { lods, list, .. }: &mut FetchScratch,
    ) {
        lods.resize(footprints.len(), LevelOfDetail::default());
        let (levels, wrap) = (&self.mipmap.levels[..], self.placement.wrap);
        let transformed = self.placement.transform != Texture::UNTRANSFORMED;
        let Filters { magnified, minified } = self.placement.filter;
        // The isotropic scale factor ρ, as in OpenGL: the longer of a pixel's two steps, in texels.
        for (lod, footprint) in lods.iter_mut().zip(footprints) {
            let Footprint { uv, ddx, ddy } = if transformed { self.transformed(footprint) } else { *footprint };
            // Rows run from the top, and v from the bottom.
            lod.at = [wrapped(uv[0], wrap[0]).into(), (-wrapped(uv[1], wrap[1]) + 1.0).into()];
            let [width, height] = levels[0].size.map(|side| side as f32);
            let (ddx, ddy) = ([ddx[0] * width, ddx[1] * height], [ddy[0] * width, ddy[1] * height]);
            let rho_squared = ddx[0].fma(ddx[0], ddx[1] * ddx[1]).at_least(ddy[0].fma(ddy[0], ddy[1] * ddy[1]));
            lod.rho_squared = rho_squared.at_least(1.0).into();
            lod.nearest = match [magnified, minified].map(|filter| filter == Filter::Nearest) {
                [false, false] => 0,
                [true, false] => rho_squared.simd_le(1.0).bits(),
                [false, true] => rho_squared.simd_gt(1.0).bits(),
                [true, true] => lanes_of(LANES),
            };
        }

        // The level of detail is log₂ ρ.
        let last_level = if minified == Filter::Trilinear { (levels.len() - 1) as f32 } else { 0.0 };
        let (mut finest, mut coarsest) = (F32s::splat(simd, last_level), F32s::splat(simd, 0.0));
        for lod in &mut *lods {
            let level = (log2(lod.rho_squared.load(simd)) * 0.5).at_most(last_level);
            (lod.level, finest, coarsest) = (level.into(), finest.at_most(level), coarsest.at_least(level));
        }

        // One bilinear fetch for each level that a vector touches.
        list.clear();
        let mut begun = [false; BATCH];
        let (finest, coarsest) = (finest.to_int::<I32s<S>>(), coarsest.ceil().to_int::<I32s<S>>());
        for number in finest.reduce_min()..coarsest.reduce_max() + 1 {
            let level = &levels[number as usize];
            let (stride, first_page) = (level.page_width() * self.mipmap.words, level.first_page as i32);
            let sizes = [level.size[0], level.size[1], level.pages()[0], stride, self.mipmap.words];
            let [width, height, pages_across, row_words, words] = unrolled!(5, |nth| sizes[nth] as i32 as f32);
            for (vector, lod) in lods.iter().enumerate() {
                // A lane takes all of its finer level, and then a fraction of the next.
                let weight = lod.level.load(simd) - (number - 1) as f32;
                let wanted = weight.simd_gt(0.0) & weight.simd_lt(2.0);
                if wanted.any_true() {
                    let (column, right_weight) = split(lod.at[0].load(simd), width, wrap[0], lod.nearest);
                    let (row, lower_weight) = split(lod.at[1].load(simd), height, wrap[1], lod.nearest);
                    let ([left, column], [top, row]) = (page_and_rest(column), page_and_rest(row));
                    let pages: I32s<S> = top.fma(pages_across, left).to_int::<I32s<S>>() + first_page;
                    let places: I32s<S> = row.fma(row_words, column * words).to_int();
                    list.push(BilinearFetch {
                        is_in_one_page: pages.simd_eq(pages[0]).all_true(),
                        pages: pages.bitcast::<U32s<S>>().into(),
                        places: places.bitcast::<U32s<S>>().into(),
                        right_weight: right_weight.into(),
                        lower_weight: lower_weight.into(),
                        level_weight: weight.at_most(1.0).only(wanted).into(),
                        is_first: !std::mem::replace(&mut begun[vector], true),
                        stride,
                        vector,
                    });
                }
            }
        }
    }

    #[inline(always)]
    fn prefetch<S: Simd>(&self, simd: S, fetches: &[BilinearFetch]) {
        /// A smaller map stays in the cache.
        const CACHED_WORDS: usize = 1 << 19;
        if self.mipmap.levels[0].size.iter().product::<usize>() * self.mipmap.words <= CACHED_WORDS {
            return;
        }
        for fetch in fetches {
            let first_page = fetch.is_in_one_page.then(|| self.mipmap.page(fetch.pages.0[0] as usize));
            // A block's diagonals cross most of the cache lines that it reads, however the texture lies.
            for lane in [0, 3, 5, 6, 9, 10, 12, 15] {
                let page = first_page.unwrap_or_else(|| self.mipmap.page_if_made(fetch.pages.0[lane] as usize));
                let place = fetch.places.0[lane] as usize + self.mipmap.words;
                prefetch_at(simd, page, place);
                prefetch_at(simd, page, place + fetch.stride);
            }
        }
    }

    #[inline(always)]
    fn transformed<S: Simd>(&self, footprint: &Footprint<S>) -> Footprint<S> {
        let rows @ [first, second] = &self.placement.transform;
        let at = transform_vector(rows, footprint.uv);
        Footprint {
            uv: [at[0] + first[2], at[1] + second[2]],
            ddx: transform_vector(rows, footprint.ddx),
            ddy: transform_vector(rows, footprint.ddy),
        }
    }

    /// `N` float4s hold the four texels, which have up to `WORDS` each.
    #[simd]
    fn mix<S: Simd, const N: usize, const WORDS: usize>(
        &self,
        simd: S,
        fetches: &[BilinearFetch],
        rows: &mut [[TexelRow; 3]],
    ) {
        self.prefetch(simd, fetches);
        let (mipmap, words) = (&*self.mipmap, if N == 2 { WORDS } else { self.mipmap.words });
        let mut gathered = [[F32s::splat(simd, 0.0); 4]; N];
        for fetch in fetches {
            if fetch.is_in_one_page {
                let pairs = TexelPairs::new(mipmap.page(fetch.pages.0[0] as usize), fetch.stride);
                gather_several(
                    simd,
                    &mut gathered,
                    #[inline(always)]
                    |lane| pairs.at(fetch.places.0[lane]),
                );
            } else {
                // Lanes that take nothing from this level must not have a page made.
                let wanted = fetch.level_weight.load(simd).simd_gt(0.0);
                let stand_in = wanted.bits().trailing_zeros() as usize % LANES;
                let [pages, places]: [Stored<u32>; 2] = unrolled!(2, |nth| {
                    let own = [&fetch.pages, &fetch.places][nth];
                    wanted.select(own.load(simd), U32s::splat(simd, own.0[stand_in])).into()
                });
                gather_several(
                    simd,
                    &mut gathered,
                    #[inline(always)]
                    |lane| TexelPairs::new(mipmap.page(pages.0[lane] as usize), fetch.stride).at(places.0[lane]),
                );
            }
            let (upper, lower) = gathered.as_flattened().split_at(2 * N);
            for (word, rows) in rows.iter_mut().enumerate().take(WORDS) {
                let right = (words + word) % (2 * N);
                let texels = [&upper[word], &upper[right], &lower[word], &lower[right]];
                match mipmap.channels[3 * word].is_srgb {
                    true => mix_word::<S, true>(simd, texels, fetch, rows),
                    false => mix_word::<S, false>(simd, texels, fetch, rows),
                }
            }
        }
    }
}

fn parts<'a>(readings: &[Reading<'a>]) -> Vec<(&'a Image, usize, Encoding)> {
    readings.iter().map(|reading| (&reading.texture.image, reading.part, reading.encoding)).collect()
}

/// A page from its first row on, and from its second. They are of equal length, so one bounds check serves both.
struct TexelPairs<'a, const N: usize> {
    rows: [&'a [f32]; 2],
    last_place: usize,
}

impl<'a, const N: usize> TexelPairs<'a, N> {
    #[inline(always)]
    fn new(page: &'a [f32], stride: usize) -> Self {
        let rows = [&page[..page.len() - stride], &page[stride..]];
        Self { rows, last_place: rows[0].len().checked_sub(2 * N).expect("a page holds a texel") }
    }

    /// The upper pair, and then the lower.
    #[inline(always)]
    fn at(&self, place: u32) -> [&'a Float4; N] {
        let place = place as usize;
        assert!(place <= self.last_place);
        unrolled!(N, |nth| &self.rows[2 * nth / N][place..place + 2 * N].as_chunks().0[nth % (N / 2)])
    }
}

#[inline(always)]
fn mix_word<S: Simd, const SRGB: bool>(
    simd: S,
    texels: [&F32s<S>; 4],
    fetch: &BilinearFetch,
    rows: &mut [TexelRow; 3],
) {
    let [right_weight, lower_weight, level_weight] =
        unrolled!(3, |nth| [&fetch.right_weight, &fetch.lower_weight, &fetch.level_weight][nth].load(simd));
    let (is_first, vector) = (fetch.is_first, fetch.vector % BATCH);
    for (field, (row, (shift, most))) in rows.iter_mut().zip(Mipmap::fields(SRGB)).enumerate() {
        // The middle channel is masked but not shifted.
        let unit = 1.0 / (if field == 2 { most } else { most << shift }) as f32;
        let [a, b, c, d] = unrolled!(4, |corner| {
            let bits = texels[corner].to_bits();
            to_float(if field == 2 { bits >> shift } else { bits & (Mipmap::mask(most) << shift) })
        });
        let [upper, lower] = unrolled!(2, |row| {
            let [left, right] = [[a, b], [c, d]][row];
            if SRGB {
                right.fma(right, -(left * left)).fma(right_weight, left * left)
            } else {
                left.lerp(right, right_weight)
            }
        });
        let value = upper.lerp(lower, lower_weight);
        let (unit, color) = (if SRGB { unit * unit } else { unit }, &mut row[vector]);
        let so_far = if is_first { F32s::splat(simd, 0.0) } else { color.load(simd) };
        *color = value.fma(unit, -so_far).fma(level_weight, so_far).into();
    }
}

/// Along one axis, the page that holds a texel and the next, and the texel's place in it.
#[inline(always)]
fn page_and_rest<S: Simd>(texel: F32s<S>) -> [F32s<S>; 2] {
    const STEP: f32 = Level::PAGE_STEP as f32;
    let page = texel.fma(1.0 / STEP, 0.5 / STEP).floor();
    [page, page.fma(-STEP, texel)]
}

/// The texel before a place along one axis, with the border as 0, and the weight of the one after.
#[inline(always)]
fn split<S: Simd>(at: F32s<S>, texels: f32, wrap: Wrap, nearest: Bits) -> (F32s<S>, F32s<S>) {
    let mut place = at.fma(texels, 0.5);
    if wrap != Wrap::Repeat {
        place = place.at_least(1.0).at_most(texels);
    }
    if nearest != 0 {
        let whole = (at * texels).floor().at_most(texels - 1.0) + 1.0;
        place = Mask::from_bitmask(at.token(), nearest.into()).select(whole, place);
    }
    (place.floor(), place - place.floor())
}

/// Through the signed type, for which every level has one instruction.
#[inline(always)]
fn to_float<S: Simd>(small: U32s<S>) -> F32s<S> {
    small.bitcast::<I32s<S>>().to_float()
}

#[inline(always)]
fn transform_vector<S: Simd>([first, second]: &[[f32; 3]; 2], [u, v]: [F32s<S>; 2]) -> [F32s<S>; 2] {
    [u.fma(first[0], v * first[1]), u.fma(second[0], v * second[1])]
}

/// Brings any coordinate, even NaN, into 0..1.
#[inline(always)]
fn wrapped<S: Simd>(at: F32s<S>, wrap: Wrap) -> F32s<S> {
    match wrap {
        Wrap::Repeat => at - at.floor(),
        Wrap::Clamp => at,
        Wrap::Mirror => (at * 0.5).round_ties_even().fma(-2.0, at).abs(),
    }
    .saturate()
}
