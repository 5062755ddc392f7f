//! One thread's lists of what may touch each tile.

use super::instance::ClusterInstance;
use super::instance::PrimitiveId;
use crate::render::screen::{Grid, Rect, SUBPIXELS};
use crate::simd::Float4;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// Bounds on the content, so that a tile can skip it if it is hidden.
    pub rect: Rect,
    pub nearest: f32,
    pub item: ClusterInstance,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Whole,
    /// Bit k stands for triangle `first + k` of the bins.
    Triangles {
        first: u32,
        chosen: u64,
    },
}

/// All tiles' lists share a few vectors, so a frame after the first allocates nothing.
#[derive(Clone, Default)]
// Threads' lists must not share a pair of cache lines.
#[repr(align(128))]
pub(crate) struct Bins {
    pub entries: Vec<Entry>,
    /// A tile, and an entry that may touch it.
    links: Vec<[u32; 2]>,
    /// While binning, each tile's latest entry of triangles. Then where its part of `by_tile` ends.
    of_tile: Vec<u32>,
    /// Each link's entry and that entry's `nearest`.
    by_tile: Vec<(u32, f32)>,
    pub corners: Vec<[Float4; 3]>,
    pub primitive_ids: Vec<PrimitiveId>,
    /// Where the latest triangles come from.
    item: ClusterInstance,
    /// The first of the neighbouring triangles that now share entries.
    group: u32,
}

const NONE: u32 = u32::MAX;

impl Bins {
    pub(super) fn clear(&mut self, grid: Grid) {
        self.of_tile.clear();
        self.of_tile.resize(grid.len(), NONE);
        self.entries.clear();
        self.links.clear();
        self.corners.clear();
        self.primitive_ids.clear();
    }

    /// Sorts the links by tile, by counting.
    pub(super) fn close(&mut self) {
        self.of_tile.fill(0);
        self.links.iter().for_each(|&[tile, _]| self.of_tile[tile as usize] += 1);
        let mut start = 0;
        self.of_tile.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        self.by_tile.resize(self.links.len(), (0, 0.0));
        for &[tile, entry] in &self.links {
            let end = &mut self.of_tile[tile as usize];
            self.by_tile[*end as usize] = (entry, self.entries[entry as usize].nearest);
            *end += 1;
        }
    }

    /// Places in `entries`, each with its `nearest`. The bins must be closed.
    pub fn of_tile(&self, tile: usize) -> &[(u32, f32)] {
        let start = if tile == 0 { 0 } else { self.of_tile[tile - 1] };
        &self.by_tile[start as usize..self.of_tile[tile] as usize]
    }

    /// Of its larger lists.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..]) + 2 * size_of_val(&self.links[..]) + size_of_val(&self.corners[..])
    }

    pub(super) fn add_cluster(&mut self, grid: Grid, item: ClusterInstance, rect: Rect, nearest: f32) {
        let (tiles, entry) = (grid.tiles_under(rect), self.entries.len() as u32);
        self.entries.push(Entry { rect, nearest, item, content: Content::Whole });
        for row in tiles.top..tiles.bottom + 1 {
            self.links.extend((tiles.left..tiles.right + 1).map(|column| [grid.index(column, row) as u32, entry]));
        }
    }

    pub(super) fn begin_group(&mut self, item: ClusterInstance) {
        (self.item, self.group) = (item, self.corners.len() as u32);
    }

    pub(super) fn add_triangle(&mut self, grid: Grid, corners: [Float4; 3], primitive_id: PrimitiveId, rect: Rect) {
        if self.corners.len() as u32 - self.group == u64::BITS {
            self.begin_group(self.item);
        }
        let bit = 1 << (self.corners.len() as u32 - self.group);
        self.corners.push(corners);
        self.primitive_ids.push(primitive_id);

        let nearest = corners[0][2].max(corners[1][2]).max(corners[2][2]);
        let tiles = grid.tiles_under(rect);
        for row in tiles.top..tiles.bottom + 1 {
            // A long diagonal triangle misses most of its box.
            let long = tiles.width() > 1 && tiles.height() > 2;
            let rect = if long { span_in_row(&corners, rect, grid.tile(0, row.into())) } else { rect };
            let tiles = grid.tiles_under(rect);
            for column in tiles.left..tiles.right + 1 {
                self.choose(grid.index(column, row), rect, nearest, bit);
            }
        }
    }

    fn choose(&mut self, tile: usize, rect: Rect, nearest: f32, bit: u64) {
        if let Some(latest) = self.entries.get_mut(self.of_tile[tile] as usize)
            && let Content::Triangles { first, chosen } = &mut latest.content
            && *first == self.group
        {
            *chosen |= bit;
            latest.rect = latest.rect.union(rect);
            latest.nearest = latest.nearest.max(nearest);
        } else {
            self.of_tile[tile] = self.entries.len() as u32;
            self.links.push([tile as u32, self.entries.len() as u32]);
            let content = Content::Triangles { first: self.group, chosen: bit };
            self.entries.push(Entry { rect, nearest, item: self.item, content });
        }
    }
}

/// Narrows a triangle's box to the columns that it reaches within one row of tiles, give or take a pixel.
fn span_in_row(corners: &[Float4; 3], rect: Rect, row: Rect) -> Rect {
    let subpixels = SUBPIXELS as f32;
    let (top, bottom) = (f32::from(row.top) * subpixels, f32::from(row.bottom + 1) * subpixels);
    let (mut least, mut greatest) = (f32::INFINITY, f32::NEG_INFINITY);
    for ([x0, y0, ..], [x1, y1, ..]) in [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])] {
        if y0 != y1 && y0.max(y1) >= top && y0.min(y1) <= bottom {
            let slope = (x1 - x0) / (y1 - y0);
            let [from, to] = [y0, y1].map(|y| x0 + (y.clamp(top, bottom) - y0) * slope);
            (least, greatest) = (least.min(from.min(to)), greatest.max(from.max(to)));
        }
    }
    let left = ((least / subpixels - 1.0) as u16).clamp(rect.left, rect.right);
    Rect { left, right: ((greatest / subpixels + 1.0) as u16).clamp(left, rect.right), ..rect }
}
