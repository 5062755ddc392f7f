//! Pixels, samples, blocks and tiles.

use std::ops::Range;

use crate::simd::*;

/// Screen positions count in subpixels: vertices snap to 1/256 pixel.
pub(super) const SUBPIXEL_BITS: u32 = 8;
pub(super) const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// A block is 4×4 pixels, one to a lane, row by row.
pub(super) const BLOCK: usize = 4;
pub(super) const LANE_COLUMN: Stored<i32> = Stored([0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
pub(super) const LANE_ROW: Stored<i32> = Stored([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);
pub(super) const LANE_NUMBER: Stored<u32> = Stored([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// A patch is 4×4 blocks.
pub(super) const PATCH: usize = BLOCK * BLOCK;

/// The cells of a 4×4 grid from one column and row to another, which may lie beyond the grid.
#[inline(always)]
pub(super) fn cells_between([left, top]: [i32; 2], [right, bottom]: [i32; 2]) -> Bits {
    (((2 << right.min(3)) - (1 << left)) * 0x1111) & ((16 << (4 * bottom.min(3))) - (1 << (4 * top)))
}

/// The side of the largest tile. Its depths and triangle ids fill a 32 KB cache per sample.
pub(super) const TILE: usize = 64;
pub(super) const BLOCKS_ACROSS: usize = TILE / BLOCK;
pub(super) const TILE_BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;

/// One value per pixel of a tile, block by block.
pub(super) type TilePlane<T> = [Stored<T>; TILE_BLOCKS];

/// The block and lane of a pixel within its tile.
#[inline(always)]
pub(super) fn block_and_lane(column: usize, row: usize) -> (usize, usize) {
    ((row / BLOCK * BLOCKS_ACROSS + column / BLOCK) % TILE_BLOCKS, (row % BLOCK * BLOCK + column % BLOCK) % LANES)
}

const _: () = assert!(BLOCK == 4 && BLOCKS_ACROSS == 16, "a pixel's number has the bits yyyyxxxxyyxx");

/// Sixteen times each pixel's block, plus its lane.
#[inline(always)]
pub(super) fn pixel_numbers<S: Simd>(column: I32s<S>, row: I32s<S>) -> U32s<S> {
    (column & 0b11 | (row & 0b11) << 2 | (column & 0b11_1100) << 2 | (row & 0b11_1100) << 6).bitcast()
}

/// The inverse.
#[inline(always)]
pub(super) fn columns_and_rows<S: Simd>(pixels: U32s<S>) -> [I32s<S>; 2] {
    let pixel: I32s<S> = pixels.bitcast();
    [pixel & 0b11 | pixel >> 2 & 0b11_1100, pixel >> 2 & 0b11 | pixel >> 6 & 0b11_1100]
}

/// The same for one pixel.
#[inline(always)]
pub(super) fn column_and_row(pixel: u32) -> [usize; 2] {
    [pixel & 0b11 | pixel >> 2 & 0b11_1100, pixel >> 2 & 0b11 | pixel >> 6 & 0b11_1100].map(|at| at as usize)
}

/// Where a pixel's samples lie, in subpixels from its top left corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct SamplePattern {
    pub offsets: &'static [[i32; 2]],
    /// The least and greatest offset, which are the same in x and y.
    pub min_offset: i32,
    pub max_offset: i32,
}

impl SamplePattern {
    pub const MAX_SAMPLES: usize = 8;

    /// The standard patterns of Direct3D and Vulkan.
    pub fn new(samples: u32) -> Self {
        let offsets: &[[i32; 2]] = match samples {
            1 => &[[128, 128]],
            4 => &[[96, 32], [224, 96], [32, 160], [160, 224]],
            _ => &[[144, 80], [112, 176], [208, 144], [80, 48], [48, 208], [16, 112], [176, 240], [240, 16]],
        };
        let min_offset = offsets.iter().fold(SUBPIXELS, |least, offset| least.min(offset[0]));
        Self { offsets, min_offset, max_offset: SUBPIXELS - min_offset }
    }

    /// For samples that may lie anywhere in their pixels.
    pub fn scattered(self) -> Self {
        Self { min_offset: 0, max_offset: SUBPIXELS - 1, ..self }
    }

    pub fn count(&self) -> usize {
        self.offsets.len()
    }
}

/// A rectangle of pixels. Both ends are included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rect {
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

impl Rect {
    pub fn width(&self) -> usize {
        usize::from(self.right - self.left) + 1
    }

    pub fn height(&self) -> usize {
        usize::from(self.bottom - self.top) + 1
    }

    pub fn area(&self) -> usize {
        self.width() * self.height()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left <= other.right && other.left <= self.right && self.top <= other.bottom && other.top <= self.bottom
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        self.overlaps(other).then(|| self.within(other).on_screen(other))
    }

    /// Up to four parts, cut between blocks. A single block is its own only part.
    pub fn quarters(self) -> impl Iterator<Item = Self> {
        let halves = |first: u16, last: u16| {
            let block = BLOCK as u16;
            let cut = ((first / block).midpoint(last / block) + 1) * block;
            [(first, last.min(cut - 1)), (cut, last)].into_iter().filter(|(first, last)| first <= last)
        };
        halves(self.top, self.bottom).flat_map(move |(top, bottom)| {
            halves(self.left, self.right).map(move |(left, right)| Self { left, top, right, bottom })
        })
    }

    /// From a rectangle that is counted from a tile's corner.
    pub fn on_screen(self, tile: Self) -> Self {
        Self {
            left: tile.left + self.left,
            top: tile.top + self.top,
            right: tile.left + self.right,
            bottom: tile.top + self.bottom,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The part inside a tile that it overlaps, counted from the tile's corner.
    pub fn within(self, tile: Self) -> Self {
        Self {
            left: self.left.saturating_sub(tile.left),
            top: self.top.saturating_sub(tile.top),
            right: self.right.min(tile.right) - tile.left,
            bottom: self.bottom.min(tile.bottom) - tile.top,
        }
    }

    /// The numbers of the blocks that a rectangle within a tile touches, row by row.
    #[inline(always)]
    pub fn block_rows(self) -> impl Iterator<Item = Range<usize>> {
        let [left, top, right, bottom] =
            [self.left, self.top, self.right, self.bottom].map(|at| usize::from(at) / BLOCK);
        (top..bottom + 1).map(move |row| row * BLOCKS_ACROSS + left..row * BLOCKS_ACROSS + right + 1)
    }
}

/// How the picture is cut into tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub picture: Rect,
    /// A tile's side is 2 to this power.
    pub tile_bits: u32,
    pub columns: usize,
    pub rows: usize,
    /// How many will draw it.
    pub threads: usize,
}

impl Grid {
    /// Takes smaller tiles where large ones would leave threads idle.
    pub fn new(size: [u32; 2], threads: usize) -> Self {
        let (with, largest) = (|tile_bits| Self::with_tile_bits(size, threads, tile_bits), TILE.ilog2());
        [largest, largest - 1].map(with).into_iter().find(|grid| grid.len() >= 4 * threads).unwrap_or(with(largest - 2))
    }

    pub fn of_largest_tiles(size: [u32; 2], threads: usize) -> Self {
        Self::with_tile_bits(size, threads, TILE.ilog2())
    }

    fn with_tile_bits([width, height]: [u32; 2], threads: usize, tile_bits: u32) -> Self {
        Self {
            picture: Rect { left: 0, top: 0, right: (width - 1) as u16, bottom: (height - 1) as u16 },
            tile_bits,
            columns: width.div_ceil(1 << tile_bits) as usize,
            rows: height.div_ceil(1 << tile_bits) as usize,
            threads,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture.width() as u32, self.picture.height() as u32]
    }

    pub fn len(&self) -> usize {
        self.columns * self.rows
    }

    pub fn tile_side(&self) -> usize {
        1 << self.tile_bits
    }

    pub fn tile(&self, column: usize, row: usize) -> Rect {
        let (left, top, last) =
            ((column << self.tile_bits) as u16, (row << self.tile_bits) as u16, self.tile_side() as u16 - 1);
        Rect { left, top, right: (left + last).min(self.picture.right), bottom: (top + last).min(self.picture.bottom) }
    }

    /// The columns and rows of the tiles that a rectangle touches.
    pub fn tiles_under(&self, rect: Rect) -> Rect {
        let [left, top, right, bottom] = [rect.left, rect.top, rect.right, rect.bottom].map(|at| at >> self.tile_bits);
        Rect { left, top, right, bottom }
    }

    /// The numbers of those tiles.
    pub fn indices_under(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let Rect { left, top, right, bottom } = self.tiles_under(rect);
        (top..=bottom).flat_map(move |row| self.index(left, row)..self.index(right, row) + 1)
    }

    pub fn index(&self, column: u16, row: u16) -> usize {
        usize::from(row) * self.columns + usize::from(column)
    }
}
