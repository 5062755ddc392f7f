//! Trilinear texture filtering, sixteen points to a vector.
//!
//! 1. `locate`: find each point's level of detail, and list a bilinear fetch for each mip level that it needs.
//! 2. `fetch`: load the texels. All of a batch's loads come close together, and wait for memory side by side.
//! 3. `mix`: interpolate within each level, and then between levels.

use glam::Vec3;

use super::interpolator::Footprint;
use crate::picture::{Encoding, Level, Mipmap};
use crate::scene::{Filter, Filters, Texture, Wrap};
use crate::simd::*;

/// Memory for [`Sampler::sample`].
#[derive(Default)]
pub(crate) struct FetchScratch {
    lods: Vec<LevelOfDetail>,
    list: Vec<BilinearFetch>,
    texels: Vec<Texels>,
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
    /// Of the upper left of the four texels.
    places: Stored<u32>,
    right_weight: Stored<f32>,
    lower_weight: Stored<f32>,
    /// How far the colour so far moves toward this level's.
    level_weight: Stored<f32>,
    stride: usize,
    vector: usize,
}

/// The upper and the lower pairs of a [`BilinearFetch`], left and right side by side.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Texels([[[u32; 2]; LANES]; 2]);

pub(crate) struct Sampler<'a> {
    texture: &'a Texture,
    mipmap: &'a Mipmap,
    /// Whether green and blue are left out.
    red_only: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(texture: &'a Texture, encoding: Encoding) -> Self {
        Self { texture, mipmap: texture.image.mipmap(encoding), red_only: encoding == Encoding::Alpha }
    }

    pub fn red_only(self) -> Self {
        Self { red_only: true, ..self }
    }

    /// Whether the two have the same texels under any point.
    pub fn lies_like(&self, other: &Self) -> bool {
        let placement = |&Self { texture, mipmap, .. }: &Self| {
            (mipmap.levels[0].size, texture.uv_set, texture.transform, texture.wrap, texture.filter)
        };
        placement(self) == placement(other)
    }

    pub fn uv_set(&self) -> usize {
        self.texture.uv_set
    }

    /// Of a map of plain numbers. Its last level is one texel.
    pub fn mean(&self) -> Vec3 {
        let texel = self.mipmap.texels[self.mipmap.texels.len() - 1];
        Mipmap::CHANNELS.map(|(shift, most)| (texel >> shift & most) as f32 / most as f32).into()
    }

    /// Gives linear values.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        footprints: &[Footprint<S>],
        colors: &mut [StoredVec3],
        fetches: &mut FetchScratch,
    ) {
        self.locate(simd, footprints, fetches);
        self.prefetch(simd, fetches);
        self.read(simd, fetches, &mut colors[..footprints.len()]);
    }

    /// Steps 2 and 3, at the points that were located in this map or in one that [lies like it](Self::lies_like).
    #[inline(always)]
    pub(super) fn read<S: Simd>(&self, simd: S, fetches: &mut FetchScratch, colors: &mut [StoredVec3]) {
        self.fetch(fetches);
        match (self.mipmap.squared, self.red_only) {
            (true, _) => mix::<S, 3, true>(simd, fetches, colors),
            (false, false) => mix::<S, 3, false>(simd, fetches, colors),
            (false, true) => mix::<S, 1, false>(simd, fetches, colors),
        }
    }

    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(&self, simd: S, fetches: &FetchScratch) {
        /// A smaller map stays in the cache.
        const CACHED_TEXELS: usize = 1 << 17;
        let texels = &self.mipmap.texels[..];
        if texels.len() <= CACHED_TEXELS {
            return;
        }
        for fetch in &fetches.list {
            // A block's diagonals cross most of the cache lines that it reads, however the texture lies.
            for lane in [0, 3, 5, 6, 9, 10, 12, 15] {
                let place = fetch.places.0[lane];
                prefetch_at(simd, texels, place as usize);
                prefetch_at(simd, texels, place as usize + fetch.stride);
            }
        }
    }

    #[simd]
    pub(super) fn locate<S: Simd>(
        &self,
        simd: S,
        footprints: &[Footprint<S>],
        FetchScratch { lods, list, .. }: &mut FetchScratch,
    ) {
        lods.resize(footprints.len(), LevelOfDetail::default());
        let (levels, wrap) = (&self.mipmap.levels[..], self.texture.wrap);
        let transformed = self.texture.transform != Texture::UNTRANSFORMED;
        let Filters { magnified, minified } = self.texture.filter;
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
        let (finest, coarsest) = (finest.to_int::<I32s<S>>(), coarsest.ceil().to_int::<I32s<S>>());
        for number in finest.reduce_min()..coarsest.reduce_max() + 1 {
            for (vector, lod) in lods.iter().enumerate() {
                // A lane takes all of its finer level, and then a fraction of the next.
                let weight = lod.level.load(simd) - (number - 1) as f32;
                let wanted = weight.simd_gt(0.0) & weight.simd_lt(2.0);
                if wanted.any_true() {
                    let level @ Level { size: [width, height], start } = levels[number as usize];
                    let (column, right_weight) = split(lod.at[0].load(simd), width as f32, wrap[0], lod.nearest);
                    let (row, lower_weight) = split(lod.at[1].load(simd), height as f32, wrap[1], lod.nearest);
                    let stride = level.stride();
                    list.push(BilinearFetch {
                        places: ((row * stride as u32 + column).only(wanted) + start as u32).into(),
                        right_weight: right_weight.into(),
                        lower_weight: lower_weight.into(),
                        level_weight: weight.at_most(1.0).only(wanted).into(),
                        stride,
                        vector,
                    });
                }
            }
        }
    }

    #[inline(always)]
    fn transformed<S: Simd>(&self, footprint: &Footprint<S>) -> Footprint<S> {
        let rows @ [first, second] = &self.texture.transform;
        let at = transform_vector(rows, footprint.uv);
        Footprint {
            uv: [at[0] + first[2], at[1] + second[2]],
            ddx: transform_vector(rows, footprint.ddx),
            ddy: transform_vector(rows, footprint.ddy),
        }
    }

    #[inline(never)]
    fn fetch(&self, FetchScratch { list, texels, .. }: &mut FetchScratch) {
        texels.resize(texels.len().max(list.len()), Texels::default());
        let all = &self.mipmap.texels[..];
        for (fetch, Texels([upper_pairs, lower_pairs])) in list.iter().zip(texels) {
            // Of equal length, so that one bounds check serves both.
            let (upper, lower) = (&all[..all.len() - fetch.stride], &all[fetch.stride..]);
            for (lane, &place) in fetch.places.0.iter().enumerate() {
                let pair = place as usize..place as usize + 2;
                upper_pairs[lane].copy_from_slice(&upper[pair.clone()]);
                lower_pairs[lane].copy_from_slice(&lower[pair]);
            }
        }
    }
}

#[simd]
fn mix<S: Simd, const CHANNELS: usize, const SQUARED: bool>(
    simd: S,
    fetches: &FetchScratch,
    colors: &mut [StoredVec3],
) {
    // The middle channel is masked but not shifted.
    let [(_, red), (shift, green), (_, blue)] = Mipmap::CHANNELS;
    let unit = Vec3::new(red as f32, (green << shift) as f32, blue as f32).recip();
    let unit = if SQUARED { unit * unit } else { unit };
    colors.iter_mut().for_each(|color| color.0[..CHANNELS].fill(Stored::default()));
    for (fetch, Texels(rows)) in fetches.list.iter().zip(&fetches.texels) {
        let color = &mut colors[fetch.vector].0;
        let rows = unrolled!(2, |row| {
            let (low, high) = rows[row].as_flattened().split_at(LANES);
            U32s::from_slice(simd, low).deinterleave(U32s::from_slice(simd, high))
        });
        for channel in 0..CHANNELS {
            let [upper, lower] = unrolled!(2, |row| {
                let (left, right) = rows[row];
                unpack(left, channel, SQUARED).lerp(unpack(right, channel, SQUARED), fetch.right_weight.load(simd))
            });
            let (value, so_far) = (upper.lerp(lower, fetch.lower_weight.load(simd)), color[channel].load(simd));
            color[channel] = value.fma(unit[channel], -so_far).fma(fetch.level_weight.load(simd), so_far).into();
        }
    }
}

#[inline(always)]
fn unpack<S: Simd>(texel: U32s<S>, channel: usize, squared: bool) -> F32s<S> {
    let (shift, most) = Mipmap::CHANNELS[channel];
    let value = to_float(if channel == 2 { texel >> shift } else { texel & (most << shift) });
    if squared { value * value } else { value }
}

/// The texel before a place along one axis, with the border as 0, and the weight of the one after.
#[inline(always)]
fn split<S: Simd>(at: F32s<S>, texels: f32, wrap: Wrap, nearest: Bits) -> (U32s<S>, F32s<S>) {
    let mut place = at.fma(texels, 0.5);
    if wrap != Wrap::Repeat {
        place = place.at_least(1.0).at_most(texels);
    }
    if nearest != 0 {
        let whole = (at * texels).floor().at_most(texels - 1.0) + 1.0;
        place = Mask::from_bitmask(at.token(), nearest.into()).select(whole, place);
    }
    (place.to_int::<I32s<S>>().bitcast(), place - place.floor())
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
