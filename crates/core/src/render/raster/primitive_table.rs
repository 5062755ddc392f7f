//! What each of a tile's triangle ids stands for.

use std::ops::Range;

use crate::render::geometry::{ClusterInstance, PrimitiveId, ScenePrimitive};
use crate::simd::Columns;

#[derive(Default)]
pub(crate) struct PrimitiveTable {
    /// A [`PrimitiveId`] for each id.
    pub ids: Columns<1>,
    /// In the order of their ids.
    pub ranges: Vec<PrimitiveRange>,
}

/// Triangles of one cluster, with consecutive ids.
#[derive(Clone)]
pub(crate) struct PrimitiveRange {
    pub item: ClusterInstance,
    pub material: u32,
    pub ids: Range<u32>,
}

impl PrimitiveTable {
    pub fn clear(&mut self) {
        self.ids.clear();
        self.ranges.clear();
    }

    /// Keeps only the first so many ranges.
    pub fn truncate(&mut self, ranges: usize) {
        self.ranges.truncate(ranges);
        self.ids.truncate(self.ranges.last().map_or(0, |range| range.ids.end as usize));
    }

    pub fn range_of(&self, id: u32) -> &PrimitiveRange {
        &self.ranges[self.ranges.partition_point(|range| range.ids.end <= id)]
    }

    pub fn look_up(&self, id: u32) -> ScenePrimitive {
        let range = self.range_of(id);
        ScenePrimitive { instance: range.item.instance, id: PrimitiveId(self.ids.column(0)[id as usize]) }
    }
}
