//! The depth test.

use super::layers::Layers;
use super::primitive_table::PrimitiveTable;
use super::visibility::{EMPTY, SampleBlock};
use crate::render::geometry::Instance;
use crate::render::screen::Rect;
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
