//! Making something on first use, from inside rayon.

use std::sync::OnceLock;

/// Like `OnceLock::get_or_init`, but holds no lock while `make` runs. If `make` waits for rayon, its
/// thread may be handed another job that wants the same value, and would then wait for itself.
#[doc(hidden)]
pub fn made_once<T>(place: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    place.get().unwrap_or_else(|| {
        let made = make();
        place.get_or_init(|| made)
    })
}
