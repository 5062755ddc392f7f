//! A list that is written and read sixteen rows at a time.

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;

use super::lanes::{Bits, LANES, Mask, U32s};

/// Rows of `N` words, stored column by column. Floats are kept as their bits.
pub(crate) struct Columns<const N: usize> {
    cells: Vec<u32>,
    /// The length of a column, which always has sixteen cells to spare.
    room: usize,
    len: usize,
}

impl<const N: usize> Default for Columns<N> {
    fn default() -> Self {
        Self { cells: vec![0; N * LANES], room: LANES, len: 0 }
    }
}

impl<const N: usize> Columns<N> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[u32] {
        &self.cells[column * self.room..][..self.len]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, column: usize) -> &mut [u32] {
        &mut self.cells[column * self.room..][..self.len]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> [u32; N] {
        std::array::from_fn(|column| self.cells[column * self.room + row])
    }

    /// Sixteen rows from `first` on. Those past the end hold leftovers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> [U32s<S>; N] {
        let (mut rows, mut rest) = ([U32s::splat(simd, 0); N], &self.cells[..]);
        for lanes in &mut rows {
            let column;
            (column, rest) = rest.split_at(self.room);
            *lanes = U32s::from_slice(simd, &column[first..first + LANES]);
        }
        rows
    }

    #[inline(always)]
    pub fn push(&mut self, row: [u32; N]) {
        let at = self.lengthen(1);
        for (column, value) in row.into_iter().enumerate() {
            self.cells[column * self.room + at] = value;
        }
    }

    /// Adds the lanes whose bit is set, in order and without a branch.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, chosen: Bits, rows: [U32s<S>; N]) {
        let at = self.lengthen(chosen.count_ones() as usize);
        let (room, mut rest) = (self.room, &mut self.cells[..]);
        for &lanes in &rows {
            let column;
            (column, rest) = rest.split_at_mut(room);
            let place = &mut column[at..at + LANES];
            if S::u32s::LEN == LANES {
                lanes.compress(Mask::from_bitmask(simd, chosen.into())).store_slice(place);
            } else {
                // Storing each half where it belongs is cheaper than joining them in registers.
                let ((low, high), middle) = (lanes.split(), (chosen as u8).count_ones() as usize);
                low.compress(mask32x8::from_bitmask(simd, chosen.into())).store_slice(&mut place[..8]);
                high.compress(mask32x8::from_bitmask(simd, (chosen >> 8).into()))
                    .store_slice(&mut place[middle..middle + 8]);
            }
        }
    }

    /// Drops all rows before `first`, after which fewer than sixteen must remain.
    #[inline(always)]
    pub fn keep_from<S: Simd>(&mut self, simd: S, first: usize) {
        let (rows, count) = (self.load(simd, first), self.len - first);
        for (column, lanes) in rows.iter().enumerate() {
            lanes.store_slice(&mut self.cells[column * self.room..][..LANES]);
        }
        self.len = count;
    }

    pub fn sort_by_first_column(&mut self, scratch: &mut Vec<[u32; N]>) {
        scratch.clear();
        scratch.extend((0..self.len).map(|row| self.row(row)));
        scratch.sort_unstable_by_key(|row| row[0]);
        self.clear();
        scratch.iter().for_each(|&row| self.push(row));
    }

    /// Gives the old length.
    #[inline(always)]
    fn lengthen(&mut self, by: usize) -> usize {
        let before = self.len;
        if before + by + LANES > self.room {
            self.grow();
        }
        self.len = before + by;
        before
    }

    #[cold]
    fn grow(&mut self) {
        // Not a power of two, or all columns would compete for the same few cache sets.
        let room = 2 * self.room + LANES;
        let mut cells = vec![0; N * room];
        for (new, old) in cells.chunks_mut(room).zip(self.cells.chunks(self.room)) {
            new[..self.room].copy_from_slice(old);
        }
        (self.cells, self.room) = (cells, room);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch, set_bits};

    #[test]
    fn chosen_lanes_are_appended_in_order() {
        let choices = [0, 0xffff, 0x8001, 0x00f0, 0xff00, 0x5a3c, 0xffff, 0x0100];
        let expected: Vec<u32> = choices.into_iter().flat_map(set_bits).map(|lane| lane as u32).collect();
        for cpu in Cpu::available() {
            let mut columns = Columns::<2>::default();
            dispatch!(cpu, simd => {
                let numbers = U32s::from_fn(simd, |lane| lane as u32);
                choices.iter().for_each(|&chosen| columns.append(simd, chosen, [numbers + 100, numbers]));
            });
            assert_eq!(columns.column(1), expected);
            assert_eq!(columns.row(17), [115, 15]);
        }
    }
}
