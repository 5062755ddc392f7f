//! The depth test.

use super::alpha::AlphaPlanes;
use super::layers::{LayerSamples, Layers};
use super::primitive_table::PrimitiveTable;
use super::visibility::{EMPTY, SampleBlock};
use crate::render::geometry::Instance;
use crate::render::screen::{Rect, SamplePattern};
use crate::render::surface::AlphaMode;
use crate::simd::*;

/// A tile, while triangles are drawn into it.
pub(super) struct RenderTarget<'a> {
    pub tile: Rect,
    /// Of each sample, in subpixels from its pixel's corner.
    pub offsets: &'a [[i32; 2]],
    pub samples: &'a mut [SampleBlock],
    pub peeled: &'a [SampleBlock],
    pub layers: &'a mut Layers,
    /// Set if nobody will read the ids, as in a shadow map.
    pub depth_only: bool,
    pub tie_break: DepthTieBreak<'a>,
}

/// One block of a blended surface, while its samples are drawn.
pub(super) struct Layer {
    samples: [LayerSamples; SamplePattern::MAX_SAMPLES],
    shows: bool,
}

impl RenderTarget<'_> {
    pub fn new_layer(&self) -> Layer {
        Layer {
            samples: [LayerSamples { inverse_depth: Stored::default(), alpha: Stored::default() }; _],
            shows: false,
        }
    }

    /// One sample of a block. A cut-out goes into the depth buffer where it passes the alpha test, and a blended surface
    /// into the layer.
    #[inline(always)]
    pub fn draw_with_alpha<S: Simd>(
        &mut self,
        planes: &AlphaPlanes<'_, S>,
        [block, sample]: [usize; 2],
        mut covered: Mask<S>,
        [inverse_depth, alpha]: [F32s<S>; 2],
        id: u32,
        layer: &mut Layer,
    ) {
        let (simd, place) = (alpha.token(), block * self.offsets.len() + sample);
        if planes.peeled {
            covered &= inverse_depth.simd_lt(self.peeled[place].inverse_depth.load(simd));
        }
        if let AlphaMode::Cutout(threshold) = planes.mode {
            return self.samples[place].draw(
                simd,
                covered & alpha.simd_ge(threshold),
                inverse_depth,
                id,
                &self.tie_break,
            );
        }
        let visible =
            self.samples[place].depth_test(simd, covered & alpha.simd_gt(0.0), inverse_depth, id, &self.tie_break);
        let alpha = alpha.at_most(1.0).only(visible).into();
        layer.samples[sample] = LayerSamples { inverse_depth: inverse_depth.into(), alpha };
        layer.shows |= visible.any_true();
    }

    /// Keeps the layer if any of it shows, and readies it for another block.
    #[inline(always)]
    pub fn finish_layer(&mut self, block: usize, id: u32, layer: &mut Layer) {
        if std::mem::take(&mut layer.shows) {
            self.layers.push(block, id, &layer.samples[..self.offsets.len()]);
        }
    }
}

/// Decides between triangles at equal depth, by rule and not by the order of drawing.
#[derive(Clone, Copy)]
pub(crate) struct DepthTieBreak<'a> {
    pub primitives: &'a PrimitiveTable,
    pub instances: &'a [Instance<'a>],
}

impl DepthTieBreak<'_> {
    /// The lower wins.
    pub fn rank(&self, id: u32) -> impl Ord + use<> {
        self.primitives.look_up(id).rank(self.instances)
    }

    /// Of the tied lanes, those where a triangle comes before the lane's rival. It loses to the far plane.
    #[cold]
    pub fn lanes_won(&self, id: u32, rivals: &Stored<u32>, tied: Bits) -> Bits {
        let (mut rival, mut wins, mut won) = (EMPTY, false, 0);
        for lane in set_bits(tied) {
            if rivals.0[lane] != rival {
                rival = rivals.0[lane];
                wins = rival != EMPTY && self.rank(id) < self.rank(rival);
            }
            won |= Bits::from(wins) << lane;
        }
        won
    }
}

impl SampleBlock {
    /// The covered lanes in which a triangle lies in front.
    #[inline(always)]
    pub(super) fn depth_test<S: Simd>(
        &self,
        simd: S,
        covered: Mask<S>,
        inverse_depth: F32s<S>,
        id: u32,
        tie_break: &DepthTieBreak<'_>,
    ) -> Mask<S> {
        let before = self.inverse_depth.load(simd);
        let (nearer, tied) = (covered & inverse_depth.simd_gt(before), covered & inverse_depth.simd_eq(before));
        if !tied.any_true() {
            return nearer;
        }
        nearer | Mask::from_bitmask(simd, tie_break.lanes_won(id, &self.ids, tied.bits()).into())
    }

    #[inline(always)]
    pub(super) fn write<S: Simd>(&mut self, simd: S, lanes: Mask<S>, inverse_depth: F32s<S>, id: u32) {
        self.inverse_depth.store_where(lanes, inverse_depth);
        self.ids.store_where(lanes, U32s::splat(simd, id));
    }

    /// Both at once. Ties are settled last, so that no register has to outlive the call.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        covered: Mask<S>,
        inverse_depth: F32s<S>,
        id: u32,
        tie_break: &DepthTieBreak<'_>,
    ) {
        let before = self.inverse_depth.load(simd);
        self.write(simd, covered & inverse_depth.simd_gt(before), inverse_depth, id);
        let tied = covered & inverse_depth.simd_eq(before);
        if tied.any_true() {
            self.break_ties(tied.bits(), id, tie_break);
        }
    }

    #[inline(always)]
    pub(super) fn draw_one(&mut self, lane: usize, inverse_depth: f32, id: u32, tie_break: &DepthTieBreak<'_>) {
        let before = self.inverse_depth.0[lane];
        if inverse_depth == before {
            return self.break_ties(1 << lane, id, tie_break);
        }
        // As integers, because a choice between floats would be compiled to a branch.
        let choose = |new: u32, old: u32| std::hint::select_unpredictable(inverse_depth > before, new, old);
        self.inverse_depth.0[lane] = f32::from_bits(choose(inverse_depth.to_bits(), before.to_bits()));
        self.ids.0[lane] = choose(id, self.ids.0[lane]);
    }

    #[cold]
    fn break_ties(&mut self, tied: Bits, id: u32, tie_break: &DepthTieBreak<'_>) {
        set_bits(tie_break.lanes_won(id, &self.ids, tied)).for_each(|lane| self.ids.0[lane] = id);
    }
}
