//! A few large jobs on all cores, such as a file's meshes or pictures.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// The jobs are begun in their order, so the longest should come first.
pub(crate) fn map<Job: Send, Done: Send>(
    jobs: impl IntoIterator<Item = Job>,
    run: impl Fn(Job) -> Done + Sync,
) -> Vec<Done> {
    let slots = Vec::from_iter(jobs.into_iter().map(|job| Mutex::new((Some(job), None))));
    for_each(slots.len(), &|nth| {
        if let Ok(mut slot) = slots[nth].lock() {
            slot.1 = slot.0.take().map(&run);
        }
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Not generic, so that rayon's splitting is compiled once.
fn for_each(count: usize, run: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    (0..count).into_par_iter().with_max_len(1).for_each(|_| run(next.fetch_add(1, Ordering::Relaxed)));
}
