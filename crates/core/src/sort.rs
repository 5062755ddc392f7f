//! Sorting very long lists, and short ones.

#![doc(hidden)]

use std::cmp::Ordering;

use crate::parallel;

/// Splits at medians until each thread has a part. The standard library then sorts that over twice as fast as
/// rayon would.
pub fn in_parallel<T: Ord + Send>(items: &mut [T]) {
    if !items.is_sorted() {
        in_parts(items, parallel::threads());
    }
}

fn in_parts<T: Ord + Send>(items: &mut [T], parts: usize) {
    if parts < 2 || items.len() < 1 << 13 {
        return items.sort_unstable();
    }
    let (low, _, high) = items.select_nth_unstable(items.len() / parts * (parts / 2));
    parallel::join(|| in_parts(low, parts / 2), || in_parts(high, parts - parts / 2));
}

/// A stable sort for lists that no frame waits for. The standard library's is compiled anew for each use, to 15 kB, so
/// this one sorts places, and then moves the items there.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (place, from) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])).into_iter().enumerate() {
        items.swap(place, from);
    }
}

pub fn by_key<T, Key: Ord>(items: &mut [T], key: impl Fn(&T) -> Key) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// For each place in turn, the one to swap it with.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item before this place has been swapped away by now.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_sorts_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 2, 50, 40_000] {
            let items = Vec::from_iter((0..count).map(|nth| (random.u8(..), nth)));
            let [mut expected, mut by_key, mut in_parallel] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            super::by_key(&mut by_key, |item| item.0);
            super::in_parallel(&mut in_parallel);
            assert!(by_key == expected && in_parallel == expected);
        }
    }
}
