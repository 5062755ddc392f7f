//! Asking for memory before it is needed.

use fearless_simd::prelude::*;

/// Starts a value's first cache line on its way.
#[inline(always)]
fn prefetch<S: Simd, T>(simd: S, value: &T) {
    prefetch_at(simd, std::slice::from_ref(value), 0);
}

/// A place past the end does no harm. Only x86 has a stable way to ask.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, reason = "nothing to do"))]
pub(crate) fn prefetch_at<S: Simd, T>(simd: S, values: &[T], place: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn request(_proof: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address)
            }
        );
        request(sse2, values.as_ptr().wrapping_add(place).cast());
    }
}

#[inline(always)]
pub(crate) fn prefetch_all<S: Simd, T>(simd: S, values: &[T]) {
    const CACHE_LINE: usize = 64;
    let mut next = 0;
    while let Some(value) = values.get(next) {
        prefetch(simd, value);
        next += CACHE_LINE / size_of::<T>();
    }
    values.last().inspect(|last| prefetch(simd, *last));
}
