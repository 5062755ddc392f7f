//! The depth test.

use super::primitive_table::PrimitiveTable;
use super::visibility::{EMPTY, Layer, Samples};
use crate::render::geometry::Instance;
use crate::render::screen::Rect;
use crate::simd::*;

/// A tile, while triangles are drawn into it.
pub(super) struct Target<'a> {
    pub tile: Rect,
    /// Of each sample, in subpixels from its pixel's corner.
    pub offsets: &'a [[i32; 2]],
    pub samples: &'a mut [Samples],
    pub layers: &'a mut Vec<Layer>,
    pub tie_break: DepthTieBreak<'a>,
}

/// Decides between triangles at equal depth.
#[derive(Clone, Copy)]
pub(super) struct DepthTieBreak<'a> {
    pub primitives: &'a PrimitiveTable,
    pub instances: &'a [Instance<'a>],
}

impl DepthTieBreak<'_> {
    pub fn prefers(&self, id: u32, holder: u32) -> bool {
        holder != EMPTY
            && self.primitives.source(id).rank(self.instances) < self.primitives.source(holder).rank(self.instances)
    }

    #[cold]
    fn break_ties(&self, ids: &mut Stored<u32>, lanes: Bits, id: u32) {
        let (mut rival, mut wins) = (EMPTY, false);
        for lane in set_bits(lanes) {
            if ids.0[lane] != rival {
                (rival, wins) = (ids.0[lane], self.prefers(id, ids.0[lane]));
            }
            if wins {
                ids.0[lane] = id;
            }
        }
    }
}

impl Samples {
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
        let nearer = covered & inverse_depth.simd_gt(before);
        self.inverse_depth = nearer.select(inverse_depth, before).into();
        self.ids = nearer.select(U32s::splat(simd, id), self.ids.load(simd)).into();
        let tied = covered & inverse_depth.simd_eq(before);
        if tied.any_true() {
            tie_break.break_ties(&mut self.ids, tied.bits(), id);
        }
    }

    #[inline(always)]
    pub(super) fn draw_one(&mut self, lane: usize, inverse_depth: f32, id: u32, tie_break: &DepthTieBreak<'_>) {
        let before = self.inverse_depth.0[lane];
        if inverse_depth == before {
            return tie_break.break_ties(&mut self.ids, 1 << lane, id);
        }
        // As integers, because a choice between floats would be compiled to a branch.
        let choose = |new: u32, old: u32| std::hint::select_unpredictable(inverse_depth > before, new, old);
        self.inverse_depth.0[lane] = f32::from_bits(choose(inverse_depth.to_bits(), before.to_bits()));
        self.ids.0[lane] = choose(id, self.ids.0[lane]);
    }
}
