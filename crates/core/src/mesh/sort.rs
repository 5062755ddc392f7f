//! Sorting millions of integers.

/// Splits at medians until each thread has a part. The standard library then sorts that over twice as fast as
/// rayon would.
pub(super) fn par_sort(items: &mut [u64]) {
    if !items.is_sorted() {
        sort_in_parts(items, rayon::current_num_threads());
    }
}

fn sort_in_parts(items: &mut [u64], parts: usize) {
    if parts < 2 || items.len() < 1 << 13 {
        return items.sort_unstable();
    }
    let (low, _, high) = items.select_nth_unstable(items.len() / parts * (parts / 2));
    rayon::join(|| sort_in_parts(low, parts / 2), || sort_in_parts(high, parts - parts / 2));
}
