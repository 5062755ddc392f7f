//! Handing each job its own part of the outputs.

use std::ops::Range;

use bytemuck::Pod;

use super::screen::{BLOCK, Grid, Rect, TILE, column_and_row};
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

/// Strips grow shorter toward the end, so that all threads finish together.
pub(super) fn strips_of(mut attachments: Vec<Attachment<'_>>, grid: Grid) -> impl Iterator<Item = Strip<'_>> {
    (0..grid.rows).flat_map(move |row| {
        let band = attachments.iter_mut().map(|attachment| next_rows(attachment, grid)).collect();
        let mut rest = Strip { grid, row, columns: 0..grid.columns, attachments: band };
        let length = ((grid.rows - 1 - row) * grid.columns / (16 * grid.threads)).clamp(1, 8);
        std::iter::from_fn(move || {
            let mut attachments = Vec::with_capacity(rest.attachments.len());
            let columns = rest.take(length, &mut attachments)?;
            Some(Strip { grid, row, columns, attachments })
        })
    })
}

/// Splits off one row of tiles.
fn next_rows<'a>(attachment: &mut Attachment<'a>, grid: Grid) -> Rows<'a> {
    let &mut Attachment { ref mut bytes, row_bytes, pixel_bytes, clear_value } = attachment;
    let band = bytes.split_off_mut(..bytes.len().min(row_bytes.saturating_mul(grid.tile_side()))).unwrap_or_default();
    let mut rows = band.chunks_mut(row_bytes).map(|row| &mut row[..grid.picture.width() * pixel_bytes]);
    Rows { rows: std::array::from_fn(|_| rows.next().unwrap_or_default()), pixel_bytes, clear_value }
}
