//! Occlusion culling: finding what is hidden behind all that a tile has drawn so far.

use super::visibility::VisibilityBuffer;
use crate::render::screen::{LANE_COLUMN, LANE_ROW, PATCH, Rect, TILE_BLOCKS, cells_between};
use crate::simd::*;

#[derive(Default)]
pub(super) struct HierarchicalZ {
    /// No sample of each of the tile's 4×4 patches is farther than this. It may be out of date.
    farthest: Stored<f32>,
    /// How many blocks were read, since it was last brought up to date, to find things hidden.
    blocks_read: usize,
}

impl HierarchicalZ {
    pub fn clear(&mut self) {
        *self = Self { farthest: Stored([f32::NEG_INFINITY; LANES]), blocks_read: 0 };
    }

    /// True only if every sample in the rectangle is strictly nearer than `nearest`.
    #[inline(always)]
    pub fn occludes<S: Simd>(&mut self, simd: S, visibility: &VisibilityBuffer, rect: Rect, nearest: f32) -> bool {
        let rect = rect.within(visibility.tile);
        let [left, top, right, bottom] =
            [rect.left, rect.top, rect.right, rect.bottom].map(|at| i32::from(at) / PATCH as i32);
        if cells_between([left, top], [right, bottom]) & !self.farthest.load(simd).simd_gt(nearest).bits() == 0 {
            return true;
        }
        let mut blocks_read = self.blocks_read;
        for blocks in rect.block_rows() {
            blocks_read += blocks.len();
            if !farthest_in(simd, visibility, blocks).simd_gt(nearest).all_true() {
                return false;
            }
        }
        self.blocks_read = blocks_read;
        if blocks_read > TILE_BLOCKS {
            self.update(simd, visibility);
        }
        true
    }

    #[simd]
    fn update<S: Simd>(&mut self, simd: S, visibility: &VisibilityBuffer) {
        for (patch, bound) in self.farthest.0.iter_mut().enumerate() {
            let [left, top] = [LANE_COLUMN, LANE_ROW].map(|cell| cell.0[patch] as u16 * PATCH as u16);
            let mut farthest = F32s::splat(simd, f32::INFINITY);
            for blocks in
                (Rect { left, top, right: left + PATCH as u16 - 1, bottom: top + PATCH as u16 - 1 }).block_rows()
            {
                farthest = farthest.at_most(farthest_in(simd, visibility, blocks));
            }
            *bound = farthest.reduce_min();
        }
        self.blocks_read = 0;
    }
}

#[inline(always)]
fn farthest_in<S: Simd>(simd: S, visibility: &VisibilityBuffer, blocks: std::ops::Range<usize>) -> F32s<S> {
    let mut farthest = F32s::splat(simd, f32::INFINITY);
    for samples in &visibility.samples[blocks.start * visibility.sample_count..blocks.end * visibility.sample_count] {
        farthest = farthest.at_most(samples.inverse_depth.load(simd));
    }
    farthest
}
