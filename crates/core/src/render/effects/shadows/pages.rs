//! The texels of a shadow map, drawn a page at a time when they are first read, as in a virtual shadow map.
//!
//! Much of a map is empty, or shades only what the camera does not see, and is never drawn. The rest is still in
//! the cache when it is filtered.

use std::sync::OnceLock;

use crate::parallel;
use crate::render::screen::TILE;
use crate::simd::*;

/// The inverse depth of the first surface that a light sees through each texel of a tile, row by row.
pub(crate) type Page = [f32; TILE * TILE];

/// Draws the page in a column and row, or finds that nothing lies in it.
type DrawPage<'a> = Box<dyn Fn([usize; 2]) -> Option<Box<Page>> + Send + Sync + 'a>;

static BLANK: Page = [f32::NEG_INFINITY; _];

/// The side of the square of texels that the filter reads.
const WINDOW: usize = 4;

/// The pages that have been drawn so far. It can outlive a frame.
pub(super) struct PageTable {
    columns: usize,
    pages: Vec<OnceLock<Option<Box<Page>>>>,
}

impl PageTable {
    pub fn new(size: [u32; 2]) -> Self {
        let [columns, rows] = size.map(|side| (side as usize).div_ceil(TILE));
        Self { columns, pages: vec![OnceLock::new(); columns * rows] }
    }

    pub fn into_drawn(self) -> impl Iterator<Item = Box<Page>> {
        self.pages.into_iter().filter_map(|page| page.into_inner().flatten())
    }
}

/// A table, and the means to fill it.
pub(super) struct ShadowPages<'a> {
    columns: usize,
    pages: &'a [OnceLock<Option<Box<Page>>>],
    draw: DrawPage<'a>,
}

impl<'a> ShadowPages<'a> {
    pub fn new(table: &'a PageTable, draw: DrawPage<'a>) -> Self {
        Self { columns: table.columns, pages: &table.pages, draw }
    }

    pub fn draw_all(&self) {
        parallel::for_each(0..self.pages.len(), |number| _ = self.page(number));
    }

    /// For each lane, a bit for each of the 4×4 texels from a column and row on: whether it is nearer the light.
    #[inline(always)]
    pub fn blockers<S: Simd>(&self, simd: S, [column, row]: [U32s<S>; 2], inverse_depth: F32s<S>) -> U32s<S> {
        const BITS: u32 = TILE.ilog2();
        let (left, top) = (column & (TILE as u32 - 1), row & (TILE as u32 - 1));
        let (pages, places) =
            (Stored::from((row >> BITS) * self.columns as u32 + (column >> BITS)), Stored::from(top << BITS | left));
        let across_seam = left.at_least(top).simd_gt((TILE - WINDOW) as u32).bits();

        let (inverse_depth, mut blockers) = (Stored::from(inverse_depth), Stored::<u32>::default());
        if across_seam == 0 && pages.load(simd).simd_eq(pages.0[0]).all_true() {
            let page = self.page(pages.0[0] as usize);
            for lane in 0..LANES {
                blockers.0[lane] = window(simd, page, places.0[lane] as usize).simd_gt(inverse_depth.0[lane]).bits();
            }
            return blockers.load(simd);
        }
        for lane in set_bits(lanes_of(LANES) & !across_seam) {
            let window = window(simd, self.page(pages.0[lane] as usize), places.0[lane] as usize);
            blockers.0[lane] = window.simd_gt(inverse_depth.0[lane]).bits();
        }
        for lane in set_bits(across_seam) {
            blockers.0[lane] = self.blockers_across_seam(simd, [column[lane], row[lane]], inverse_depth.0[lane]);
        }
        blockers.load(simd)
    }

    /// Each page gives the window that lies nearest within it, and its bits are shifted into place.
    #[inline(always)]
    fn blockers_across_seam<S: Simd>(&self, simd: S, [column, row]: [u32; 2], inverse_depth: f32) -> Bits {
        let [column, row] = [column as usize, row as usize];
        let (left, top) = ((column % TILE).min(TILE - WINDOW), (row % TILE).min(TILE - WINDOW));
        let (beyond_right, beyond_bottom) = (column % TILE - left, row % TILE - top);
        let mut blockers = 0;
        for below in 0..1 + usize::from(beyond_bottom > 0) {
            for right in 0..1 + usize::from(beyond_right > 0) {
                let page = self.page((row / TILE + below) * self.columns + column / TILE + right);
                let bits =
                    window(simd, page, top * (1 - below) * TILE + left * (1 - right)).simd_gt(inverse_depth).bits();
                let kept_columns = (0b1111 >> beyond_right) * 0x1111;
                let bits = match right {
                    0 => bits >> beyond_right & kept_columns,
                    _ => bits << (WINDOW - beyond_right) & !kept_columns & 0xffff,
                };
                blockers |= match below {
                    0 => bits >> (WINDOW * beyond_bottom),
                    _ => bits << (WINDOW * (WINDOW - beyond_bottom)) & 0xffff,
                };
            }
        }
        blockers
    }

    #[inline(always)]
    fn page(&self, number: usize) -> &Page {
        let page = self.pages[number].get_or_init(|| (self.draw)([number % self.columns, number / self.columns]));
        page.as_deref().unwrap_or(&BLANK)
    }
}

#[inline(always)]
fn window<S: Simd>(simd: S, page: &Page, first: usize) -> F32s<S> {
    let texels = &page[first..][..(WINDOW - 1) * TILE + WINDOW];
    join(simd, unrolled!(WINDOW, |row| texels[row * TILE..].first_chunk().expect("the last row has just enough")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_reads_the_same_texels_across_seams() {
        let texel = |column: usize, row: usize| ((column * 7 + row * row * 3 + column * row) % 5) as f32;
        let draw = move |[across, down]: [usize; 2]| {
            Some(Box::new(std::array::from_fn(|nth| texel(across * TILE + nth % TILE, down * TILE + nth / TILE))))
        };
        let table = PageTable::new([2 * TILE as u32; 2]);
        let pages = ShadowPages::new(&table, Box::new(draw));
        for (cpu, row) in Cpu::available().flat_map(|cpu| (56..68).map(move |row| (cpu, row))) {
            let found = dispatch!(cpu, simd => {
                let at = [U32s::from_fn(simd, |lane| 54 + lane as u32), U32s::splat(simd, row as u32)];
                pages.blockers(simd, at, F32s::splat(simd, 1.5)).to_array()
            });
            let window =
                |column: usize| (0..16).map(move |bit| u32::from(texel(column + bit % 4, row + bit / 4) > 1.5) << bit);
            assert_eq!(found, std::array::from_fn(|lane| window(54 + lane).sum::<u32>()));
        }
    }
}
