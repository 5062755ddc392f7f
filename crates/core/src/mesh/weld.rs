//! Finding the vertices that lie at one position.

use crate::{parallel, sort};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The bits of three coordinates.
pub(crate) type PositionBits = [u32; 3];

/// For each of so many vertices, the first that has the same position.
///
/// Sorting by a hash brings equal positions together. Unlike one large hash table, it uses all cores.
pub(super) fn first_at_position(count: usize, position: impl Fn(usize) -> PositionBits + Sync) -> Vec<u32> {
    let keyed = |vertex: usize| u64::from(hash(position(vertex))) << 32 | vertex as u64;
    let mut sorted = parallel::from_fn(count, keyed);
    sort::in_parallel(&mut sorted);

    let position = |keyed: &u64| position(*keyed as u32 as usize);
    let is_alike = |a: &u64, b: &u64| a >> 32 == b >> 32;
    let first = parallel::from_fn(count, |vertex| AtomicU32::new(vertex as u32));
    parallel::for_each(parallel::whole_groups(&sorted, is_alike), |run| {
        let mut by_position = Vec::new();
        for alike in run.chunk_by(is_alike).filter(|alike| alike.len() > 1) {
            by_position.clear();
            by_position.extend(alike.iter().map(|keyed| (position(keyed), *keyed as u32)));
            by_position.sort_unstable();
            for same in by_position.chunk_by(|a, b| a.0 == b.0) {
                same[1..].iter().for_each(|&(_, vertex)| first[vertex as usize].store(same[0].1, Relaxed));
            }
        }
    });
    first.into_iter().map(AtomicU32::into_inner).collect()
}

/// Indexes a triangle soup: gives its distinct positions in order of first use, and each corner's place among them.
#[doc(hidden)]
pub fn index_soup(
    triangles: usize,
    corners_of: impl Fn(usize) -> [PositionBits; 3] + Sync,
) -> (Vec<PositionBits>, Vec<u32>) {
    /// In triangles.
    const PART: usize = 1 << 14;
    // Most repeats lie close together. A cache of the latest position with each hash finds those.
    let mut vertex_of_corner = vec![0; 3 * triangles];
    let thin_out = |(part, vertices): (usize, &mut [u32])| {
        let (mut kept, mut latest) = (Vec::with_capacity(vertices.len()), vec![u16::MAX; vertices.len()]);
        let corners = (part * PART..).flat_map(&corners_of);
        for (vertex, position) in vertices.iter_mut().zip(corners) {
            let slot = ((u64::from(hash(position)) * latest.len() as u64) >> 32) as usize;
            if kept.get(usize::from(latest[slot])) != Some(&position) {
                latest[slot] = kept.len() as u16;
                kept.push(position);
            }
            *vertex = latest[slot].into();
        }
        kept.to_vec()
    };
    let parts: Vec<Vec<PositionBits>> = parallel::map(vertex_of_corner.chunks_mut(3 * PART).enumerate(), thin_out);
    let starts: Vec<usize> =
        parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.len()))).collect();
    let mut positions: Vec<PositionBits> = parts.concat();
    drop(parts);

    let (mut numbers, mut distinct) = (first_at_position(positions.len(), |nth| positions[nth]), 0);
    for nth in 0..numbers.len() {
        if numbers[nth] as usize == nth {
            (positions[distinct], numbers[nth]) = (positions[nth], distinct as u32);
            distinct += 1;
        } else {
            numbers[nth] = numbers[numbers[nth] as usize];
        }
    }
    positions.truncate(distinct);
    parallel::for_each(vertex_of_corner.chunks_mut(3 * PART).zip(starts), |(vertices, start)| {
        vertices.iter_mut().for_each(|vertex| *vertex = numbers[start + *vertex as usize]);
    });
    (positions, vertex_of_corner)
}

/// Fibonacci hashing. Positions that collide are only sorted a second time, so no file can make it slow.
#[inline]
fn hash(position: PositionBits) -> u32 {
    let mix = |hash: u64, bits: u32| (hash.rotate_left(32) ^ u64::from(bits)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (position.into_iter().fold(0, mix) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_soup_is_numbered_in_order_of_first_use() {
        let mut random = fastrand::Rng::with_seed(1);
        let soup: Vec<[PositionBits; 3]> =
            (0..40_000).map(|_| [(); 3].map(|()| [(); 3].map(|()| random.u32(..40)))).collect();
        let (positions, vertex_of_corner) = index_soup(soup.len(), |nth| soup[nth]);
        let mut numbers = HashMap::new();
        for (corner, &vertex) in soup.as_flattened().iter().zip(&vertex_of_corner) {
            let next = numbers.len() as u32;
            assert_eq!((vertex, &positions[vertex as usize]), (*numbers.entry(corner).or_insert(next), corner));
        }
        assert_eq!(positions.len(), numbers.len());
    }
}
