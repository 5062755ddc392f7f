//! Listing splats by where they fall. The cells of the first level are the tiles, and each further level's are twice as
//! wide. A splat goes to the first level at which it spans at most 3×3 cells, so memory follows the number of splats
//! whatever their size.

use super::projection::Ellipse;
use crate::parallel;
use crate::render::screen::{Grid, Rect};

/// For a usual splat's entries, twice over.
pub(super) const BYTES_EACH: usize = 32;

/// Its depth in the high half, and its number in the low. Splats are drawn in this order.
type Key = u64;

pub(super) struct Levels {
    grid: Grid,
    /// The number of each level's first cell, and then that of all.
    starts: Vec<usize>,
}

/// Some splats' keys, cell after cell, and where each cell's end.
pub(super) struct Run(Vec<Key>, Vec<u32>);

impl Levels {
    pub fn new(grid: Grid) -> Self {
        let mut starts = vec![0];
        for level in 0..=grid.columns.max(grid.rows).ilog2() as usize {
            starts.push(starts[level] + grid.columns.div_ceil(1 << level) * grid.rows.div_ceil(1 << level));
        }
        Self { grid, starts }
    }

    #[inline]
    pub fn add(&self, ellipse: &Ellipse, number: u32, entries: &mut Vec<(u32, Key)>) {
        let ([left, top, right, bottom], bits) = (ellipse.bounds, ellipse.inverse_depth.to_bits());
        let falling = if ellipse.inverse_depth.is_sign_negative() { bits } else { bits ^ i32::MAX as u32 };
        let (tiles, mut level) = (self.grid.tiles_under(Rect { left, top, right, bottom }), 0);
        while ((tiles.right >> level) - (tiles.left >> level)).max((tiles.bottom >> level) - (tiles.top >> level)) > 2 {
            level += 1;
        }
        self.cells(level, tiles)
            .for_each(|cell| entries.push((cell as u32, u64::from(falling) << 32 | u64::from(number))));
    }

    /// A counting sort.
    pub fn by_cell(&self, entries: &[(u32, Key)]) -> Run {
        let (mut keys, mut next) = (vec![0; entries.len()], vec![0; self.count() + 1]);
        entries.iter().for_each(|&(cell, _)| next[cell as usize + 1] += 1);
        (1..next.len()).for_each(|cell| next[cell] += next[cell - 1]);
        for &(cell, key) in entries {
            keys[next[cell as usize] as usize] = key;
            next[cell as usize] += 1;
        }
        Run(keys, next)
    }

    fn count(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    #[inline]
    fn cells(&self, level: usize, tiles: Rect) -> impl Iterator<Item = usize> {
        let [left, top, right, bottom] =
            [tiles.left, tiles.top, tiles.right, tiles.bottom].map(|at| usize::from(at >> level));
        let (start, columns) = (self.starts[level], self.grid.columns.div_ceil(1 << level));
        (top..bottom + 1).flat_map(move |row| start + row * columns + left..start + row * columns + right + 1)
    }
}

/// Each cell's keys, in order.
pub(super) struct Cells(Vec<Vec<Key>>);

impl Cells {
    pub fn gather(levels: &Levels, runs: &[Run]) -> Self {
        Self(parallel::map(0..levels.count(), |cell| {
            let start = |ends: &[u32]| cell.checked_sub(1).map_or(0, |before| ends[before] as usize);
            let mut keys =
                Vec::from_iter(runs.iter().map(|Run(keys, ends)| &keys[start(ends)..ends[cell] as usize])).concat();
            keys.sort_unstable();
            keys
        }))
    }

    /// The splats that may touch some pixels.
    pub fn over(&self, levels: &Levels, pixels: Rect) -> FrontToBack<'_> {
        let tiles = levels.grid.tiles_under(pixels);
        let cells = (0..levels.starts.len() - 1).flat_map(|level| levels.cells(level, tiles));
        FrontToBack(cells.map(|cell| &self.0[cell][..]).filter(|keys| !keys.is_empty()).collect())
    }
}

/// Merges lists as far as they are read, which in a dense capture is a small part. None of them is empty.
pub(super) struct FrontToBack<'a>(Vec<&'a [Key]>);

impl Iterator for FrontToBack<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let (nearest, mut has_ended) = (self.0.iter().map(|keys| keys[0]).min()?, false);
        for keys in &mut self.0 {
            *keys = &keys[usize::from(keys[0] == nearest)..];
            has_ended |= keys.is_empty();
        }
        if has_ended {
            self.0.retain(|keys| !keys.is_empty());
        }
        Some(nearest as u32)
    }
}
