//! A tile's depth and triangle id at every sample.

use super::layers::Layers;
use super::primitive_table::PrimitiveTable;
use crate::render::geometry::{Pass, ScenePrimitive};
use crate::render::screen::{Rect, TILE_BLOCKS, block_and_lane};
use crate::simd::*;

/// The id where there is no triangle.
pub(crate) const EMPTY: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct VisibilityBuffer {
    pub tile: Rect,
    /// The part of the tile, counted from its corner, outside which nothing is drawn or cleared.
    pub used: Rect,
    pub sample_count: usize,
    /// For each block in turn, its first samples, its second, and so on.
    pub samples: Vec<SampleBlock>,
    /// Laid out alike, the last layer of glass that was peeled away. Empty if none was.
    pub(super) peeled: Vec<SampleBlock>,
    pub primitives: PrimitiveTable,
    /// Blended samples in front of those.
    pub layers: Layers,
}

/// One sample of each pixel of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct SampleBlock {
    pub inverse_depth: Stored<f32>,
    pub ids: Stored<u32>,
}

impl VisibilityBuffer {
    #[inline(always)]
    pub(super) fn clear(&mut self, pass: &Pass<'_>, tile: Rect, used: Rect) {
        (self.tile, self.used, self.sample_count) = (tile, used.within(tile), pass.sample_pattern.count());
        self.primitives.clear();
        self.layers.clear(0);
        self.samples.resize(TILE_BLOCKS * self.sample_count, SampleBlock::default());
        let empty =
            SampleBlock { inverse_depth: Stored([pass.projection.beyond_far; LANES]), ids: Stored([EMPTY; LANES]) };
        for blocks in self.used.block_rows() {
            self.samples[blocks.start * self.sample_count..blocks.end * self.sample_count].fill(empty);
        }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[SampleBlock] {
        &self.samples[block * self.sample_count..][..self.sample_count]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.used
            .block_rows()
            .flatten()
            .flat_map(|block| self.block(block))
            .all(|samples| samples.ids.0 == [EMPTY; LANES])
    }

    /// What the first sample of one of the tile's pixels shows.
    pub fn primitive_at(&self, column: u16, row: u16) -> Option<ScenePrimitive> {
        let inside = self.used.overlaps(Rect { left: column, top: row, right: column, bottom: row });
        let (block, lane) = block_and_lane(column.into(), row.into());
        let id = self.block(block)[0].ids.0[lane];
        (inside && id != EMPTY).then(|| self.primitives.look_up(id))
    }
}
