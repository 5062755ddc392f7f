//! What each of a tile's triangle ids stands for.

use std::ops::Range;

use crate::render::geometry::{ClusterInstance, PrimitiveId, ScenePrimitive};
use crate::simd::Columns;

#[derive(Default)]
pub(crate) struct PrimitiveTable {
    /// A [`PrimitiveId`] for each id.
    pub ids: Columns<1>,
    /// In the order of their ids.
    pub spans: Vec<Span>,
}

/// Triangles of one cluster, with consecutive ids.
#[derive(Clone)]
pub(crate) struct Span {
    pub item: ClusterInstance,
    pub material: u32,
    pub ids: Range<u32>,
}

impl PrimitiveTable {
    pub fn clear(&mut self) {
        self.ids.clear();
        self.spans.clear();
    }

    /// Keeps only the first so many spans.
    pub fn truncate(&mut self, spans: usize) {
        self.spans.truncate(spans);
        self.ids.truncate(self.spans.last().map_or(0, |span| span.ids.end as usize));
    }

    pub fn look_up(&self, id: u32) -> ScenePrimitive {
        let span = &self.spans[self.spans.partition_point(|span| span.ids.end <= id)];
        ScenePrimitive { instance: span.item.instance, id: PrimitiveId(self.ids.column(0)[id as usize]) }
    }
}
