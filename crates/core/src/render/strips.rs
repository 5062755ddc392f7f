//! Handing each job its own part of the outputs.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::screen::{BLOCK, BLOCKS_ACROSS, Grid, Rect, TILE, TILE_BLOCKS, column_and_row};
use crate::simd::*;

/// An image that a pass draws into.
pub(super) struct Attachment<'a> {
    pub bytes: &'a mut [u8],
    pub row_bytes: usize,
    pub pixel_bytes: usize,
    /// Repeated wherever nothing is drawn.
    pub clear_value: [u8; 4],
}

/// The part of an attachment under some tiles.
pub(super) struct Rows<'a> {
    /// Empty below the picture's or the tiles' last row.
    pub rows: [&'a mut [u8]; TILE],
    pixel_bytes: usize,
    clear_value: [u8; 4],
}

impl<'a> Rows<'a> {
    fn split_off_left(&mut self, pixels: usize) -> Self {
        let bytes = pixels * self.pixel_bytes;
        let left = |row: &mut &'a mut [u8]| row.split_off_mut(..bytes.min(row.len())).unwrap_or_default();
        Self { rows: self.rows.each_mut().map(left), ..*self }
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.rows.concat()
    }

    /// Takes some pixels, which are given by column and row, back from [such a copy](Self::to_vec).
    pub fn restore(&mut self, copy: &[u8], is_restored: impl Fn(usize, usize) -> bool) {
        let mut saved = copy.chunks(self.pixel_bytes);
        for (row, pixels) in self.rows.iter_mut().enumerate() {
            for (column, (pixel, saved)) in pixels.chunks_mut(self.pixel_bytes).zip(&mut saved).enumerate() {
                if is_restored(column, row) {
                    pixel.copy_from_slice(saved);
                }
            }
        }
    }

    /// Writes a block of the tile, which may reach past the picture.
    pub fn store_block<T: Pod>(&mut self, block: usize, values: &[T; LANES]) {
        let (size, [left, top]) = (size_of::<T>(), column_and_row((block * LANES) as u32));
        for (row, values) in self.rows[top..].iter_mut().zip(values.as_chunks::<BLOCK>().0) {
            let (rest, bytes) = (row.get_mut(left * size..).unwrap_or_default(), bytemuck::cast_slice(values));
            match rest.get_mut(..BLOCK * size) {
                Some(place) => place.copy_from_slice(bytes),
                None => copy_what_fits(rest, bytes),
            }
        }
    }

    /// Reads a block of the tile, with zeros past the picture.
    #[inline(always)]
    pub fn load_block<T: Pod>(&self, block: usize) -> [T; LANES] {
        let (size, [left, top]) = (size_of::<T>(), column_and_row((block * LANES) as u32));
        let mut values = [T::zeroed(); LANES];
        for (row, values) in self.rows[top..].iter().zip(values.as_chunks_mut::<BLOCK>().0) {
            let (rest, bytes) = (row.get(left * size..).unwrap_or_default(), bytemuck::cast_slice_mut(values));
            match rest.get(..BLOCK * size) {
                Some(whole) => bytes.copy_from_slice(whole),
                None => copy_what_fits(bytes, rest),
            }
        }
        values
    }

    /// In each row of blocks, from the first to the last that will not be filled.
    pub fn zero_besides(&mut self, filled: &[bool; TILE_BLOCKS]) {
        let block_bytes = BLOCK * self.pixel_bytes;
        for (rows, filled) in self.rows.chunks_mut(BLOCK).zip(filled.chunks(BLOCKS_ACROSS)) {
            let (first, last) = (filled.iter().position(|filled| !filled), filled.iter().rposition(|filled| !filled));
            let Some((first, last)) = first.zip(last) else { continue };
            for row in rows {
                let [start, end] = [first, last + 1].map(|block| row.len().min(block * block_bytes));
                row[start..end].fill(0);
            }
        }
    }

    /// Wide stores keep more cache misses under way at once.
    #[simd]
    pub fn clear<S: Simd>(&mut self, _simd: S) {
        let line: [u8; 4 * LANES] = bytemuck::cast([self.clear_value; LANES]);
        for row in &mut self.rows {
            let (lines, rest) = row.as_chunks_mut();
            lines.iter_mut().for_each(|place| *place = line);
            if !rest.is_empty() {
                rest.copy_from_slice(&line[..rest.len()]);
            }
        }
    }
}

/// Out of line, or the compiler merges the usual copy of a known length with this one, into a call to `memcpy`.
#[cold]
#[inline(never)]
fn copy_what_fits(to: &mut [u8], from: &[u8]) {
    let length = to.len().min(from.len());
    to[..length].copy_from_slice(&from[..length]);
}

/// Tiles side by side. They share clusters, textures and pages of the output, so one thread draws them.
pub(super) struct Strip<'a> {
    grid: Grid,
    row: usize,
    columns: Range<usize>,
    attachments: Vec<Rows<'a>>,
}

impl<'a> Strip<'a> {
    /// Splits off the first few tiles, if any are left, and adds their rows to a list.
    fn take(&mut self, most: usize, taken: &mut Vec<Rows<'a>>) -> Option<Range<usize>> {
        let columns = self.columns.start..self.columns.end.min(self.columns.start + most);
        if columns.is_empty() {
            return None;
        }
        self.columns.start = columns.end;
        let width = columns.len() * self.grid.tile_side();
        taken.extend(self.attachments.iter_mut().map(|rows| rows.split_off_left(width)));
        Some(columns)
    }

    /// Clears the tiles that are empty, several at a time, and hands over each of the others with its rows.
    pub fn draw(mut self, cpu: Cpu, is_empty: impl Fn(usize) -> bool, mut draw: impl FnMut(Rect, &mut [Rows<'a>])) {
        let (first_of_row, mut taken) = (self.row * self.grid.columns, Vec::with_capacity(self.attachments.len()));
        loop {
            let empty = self.columns.clone().take_while(|column| is_empty(first_of_row + column)).count();
            let Some(columns) = self.take(empty.max(1), &mut taken) else { return };
            if empty > 0 {
                taken.iter_mut().for_each(|rows| dispatch!(cpu, simd => rows.clear(simd)));
            } else {
                draw(self.grid.tile(columns.start, self.row), &mut taken);
            }
            taken.clear();
        }
    }
}

/// A pass's jobs. Each row of tiles has a lock of its own, so that many threads do not queue for one.
pub(super) struct Strips<'a> {
    grid: Grid,
    bands: Vec<Mutex<Band<'a>>>,
    /// The number of jobs up to the end of each row.
    ends: Vec<usize>,
}

/// One row of tiles. It is cut into rows of pixels by the first job that wants it.
struct Band<'a> {
    whole: Vec<Attachment<'a>>,
    rest: Option<Strip<'a>>,
}

impl<'a> Strips<'a> {
    pub fn new(mut attachments: Vec<Attachment<'a>>, grid: Grid) -> Self {
        let split_off = |attachment: &mut Attachment<'a>| {
            let length = attachment.bytes.len().min(attachment.row_bytes.saturating_mul(grid.tile_side()));
            Attachment { bytes: attachment.bytes.split_off_mut(..length).unwrap_or_default(), ..*attachment }
        };
        let band = |_| Mutex::new(Band { whole: attachments.iter_mut().map(split_off).collect(), rest: None });
        let mut end = 0;
        let count = |row| {
            end += grid.columns.div_ceil(strip_length(grid, row));
            end
        };
        Self { grid, bands: (0..grid.rows).map(band).collect(), ends: (0..grid.rows).map(count).collect() }
    }

    pub fn count(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    /// Each job's, once.
    pub fn take(&self, job: usize) -> Option<Strip<'a>> {
        let (grid, row) = (self.grid, self.ends.partition_point(|&end| end <= job));
        let Band { whole, rest } = &mut *self.bands[row].lock().unwrap_or_else(PoisonError::into_inner);
        let rest = rest.get_or_insert_with(|| {
            let attachments = whole.drain(..).map(|band| rows_of(band, grid.picture.width())).collect();
            Strip { grid, row, columns: 0..grid.columns, attachments }
        });
        let mut attachments = Vec::with_capacity(rest.attachments.len());
        let columns = rest.take(strip_length(grid, row), &mut attachments)?;
        Some(Strip { grid, row, columns, attachments })
    }
}

/// Strips grow shorter toward the end, so that all threads finish together.
fn strip_length(grid: Grid, row: usize) -> usize {
    ((grid.rows - 1 - row) * grid.columns / (16 * grid.threads)).clamp(1, 8)
}

fn rows_of(Attachment { bytes, row_bytes, pixel_bytes, clear_value }: Attachment<'_>, width: usize) -> Rows<'_> {
    let mut rows = bytes.chunks_mut(row_bytes).map(|row| &mut row[..width * pixel_bytes]);
    Rows { rows: std::array::from_fn(|_| rows.next().unwrap_or_default()), pixel_bytes, clear_value }
}
