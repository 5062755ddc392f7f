//! Sorting triangles into small, compact groups.
//!
//! Triangles are sorted along a Morton curve, and the curve is cut where it crosses the boundary
//! of the largest cell, so that no group straddles a jump in the curve.

use glam::Vec3;

use super::bounds::Bounds;
use crate::{parallel, sort};

/// Fewer triangles are not worth another thread.
const JOB: usize = 1 << 12;

/// A sort key in the high half, and a triangle's number in the low half.
pub(super) type Keyed = u64;

pub(super) fn keyed(key: u32, triangle: u32) -> Keyed {
    u64::from(key) << 32 | u64::from(triangle)
}

pub(super) fn key(item: Keyed) -> u32 {
    (item >> 32) as u32
}

pub(super) fn triangle(item: Keyed) -> u32 {
    item as u32
}

/// Reorders `items`, and appends the lengths of the groups that they then form, each at most `most`.
pub(super) fn group(
    items: &mut [Keyed],
    most: usize,
    centre: &(impl Fn(u32) -> Vec3 + Sync),
    lengths: &mut Vec<usize>,
) {
    if items.len() > most {
        sort_along_curve(items, centre);
        if key(items[0]) != key(items[items.len() - 1]) {
            return cut(items, most, centre, lengths);
        }
    }
    lengths.extend(items.chunks(most).map(<[Keyed]>::len));
}

fn cut(items: &mut [Keyed], most: usize, centre: &(impl Fn(u32) -> Vec3 + Sync), lengths: &mut Vec<usize>) {
    let differing = key(items[0]) ^ key(items[items.len() - 1]);
    if items.len() <= most || differing == 0 {
        // A crowded cell, such as a detailed model on a vast floor, gets a finer curve of its own.
        return group(items, most, centre, lengths);
    }
    let boundary = items.partition_point(|&item| key(item) >> differing.ilog2() & 1 == 0);
    let (before, after) = items.split_at_mut(boundary);
    if after.len() < JOB {
        cut(before, most, centre, lengths);
        return cut(after, most, centre, lengths);
    }
    let mut later = Vec::new();
    parallel::join(|| cut(before, most, centre, lengths), || cut(after, most, centre, &mut later));
    lengths.append(&mut later);
}

fn sort_along_curve(items: &mut [Keyed], centre: &(impl Fn(u32) -> Vec3 + Sync)) {
    const CELLS: f32 = 1024.0;
    // A sample serves: what lies outside it shares the outermost cells, and those are cut again.
    let around = |step: usize| Bounds::around(items.iter().step_by(step).map(|&item| centre(triangle(item))));
    let bounds = Some(around((items.len() / JOB) | 1)).filter(|it| it.min != it.max).unwrap_or_else(|| around(1));
    let cells_per_unit = (CELLS - 1.0) / (bounds.max - bounds.min).max_element();
    parallel::for_each(items.chunks_mut(JOB), |items| {
        for item in items {
            let cell = (centre(triangle(*item)) - bounds.min) * cells_per_unit;
            let [x, y, z] = cell.to_array().map(|along| spread_bits(along.min(CELLS - 1.0) as u32));
            *item = keyed(x | y << 1 | z << 2, triangle(*item));
        }
    });
    sort::in_parallel(items);
}

/// Puts two zeros between each of ten bits.
fn spread_bits(bits: u32) -> u32 {
    let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
    steps.into_iter().fold(bits, |bits, (shift, keep)| (bits | bits << shift) & keep)
}
