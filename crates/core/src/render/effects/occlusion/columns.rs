//! Numbering the lattice's columns: those along each axis in turn, in square tiles, so that neighbours lie together.

use crate::simd::*;

const TILE_BITS: u32 = 4;
const TILE: usize = 1 << TILE_BITS;

/// Along all three axes.
pub(super) fn column_count(side: usize) -> usize {
    3 * side.next_multiple_of(TILE).pow(2)
}

/// A column's place is along the next axis after its own, and then along the one after that.
#[inline]
pub(super) fn column_number(side: usize, axis: usize, [across, down]: [usize; 2]) -> u32 {
    let tiles = side.div_ceil(TILE);
    ((((axis * tiles + down / TILE) * tiles + across / TILE) * TILE + down % TILE) * TILE + across % TILE) as u32
}

/// The same for sixteen.
#[inline(always)]
pub(super) fn column_numbers<S: Simd>(side: usize, axis: I32s<S>, [across, down]: [I32s<S>; 2]) -> I32s<S> {
    let (tiles, within) = (side.div_ceil(TILE) as i32, TILE as i32 - 1);
    let tile = (axis * tiles + (down >> TILE_BITS)) * tiles + (across >> TILE_BITS);
    (tile << TILE_BITS | down & within) << TILE_BITS | across & within
}

/// The inverse.
#[inline]
pub(super) fn axis_and_place(side: usize, number: u32) -> (usize, [usize; 2]) {
    let (tiles, number) = (side.div_ceil(TILE), number as usize);
    let (band, across) = (number / (TILE * TILE) / tiles, number / (TILE * TILE) % tiles);
    (band / tiles, [across * TILE + number % TILE, band % tiles * TILE + number / TILE % TILE])
}
