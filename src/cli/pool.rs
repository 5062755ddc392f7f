//! Working on several files at once, in bounded memory, and so that none can cost another its result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow};
use softshade::Error;

use super::share::{Share, TooSmall};

/// The results in the items' order. Each worker keeps a state of its own, such as a renderer.
///
/// At first one item is in hand per thread. Those whose share is [`TooSmall`] are put off to a round with a
/// quarter as many, and so on down to one. `failed` makes a result of any other error, or of a panic.
pub fn each_in_parallel<T: Sync, State, R: Send>(
    items: &[T],
    state: impl Fn() -> Result<State> + Sync,
    work: impl Fn(&mut State, &T, Share) -> Result<R> + Sync,
    failed: impl Fn(&T, anyhow::Error) -> R + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let (mut waiting, mut workers) = (Vec::from_iter(0..items.len()), rayon::current_num_threads());
    while !waiting.is_empty() {
        workers = workers.min(waiting.len());
        let share = Share::among(workers);
        let taken = AtomicUsize::new(0);
        let take_and_work = || {
            let (mut own, mut done) = (state()?, Vec::new());
            while let Some(&nth) = waiting.get(taken.fetch_add(1, Ordering::Relaxed)) {
                let item = &items[nth];
                match catch_unwind(AssertUnwindSafe(|| work(&mut own, item, share))) {
                    Ok(Err(error)) if error.is::<TooSmall>() && workers > 1 => {}
                    Ok(outcome) => done.push((nth, outcome.unwrap_or_else(|error| failed(item, error)))),
                    Err(panic) => {
                        done.push((nth, failed(item, anyhow!(Bug::of(&*panic)))));
                        // The panic may have left it half changed.
                        own = state()?;
                    }
                }
            }
            Ok(done)
        };
        on_workers(workers, take_and_work)?.into_iter().flatten().for_each(|(nth, result)| results[nth] = Some(result));
        waiting.retain(|&nth| results[nth].is_none());
        workers = workers.div_ceil(4);
    }
    Ok(results.into_iter().flatten().collect())
}

/// Each worker has its own part of the threads: in one pool, a thread that waits inside one item would
/// start on another, and another.
fn on_workers<R: Send>(workers: usize, work: impl Fn() -> Result<R> + Sync) -> Result<Vec<R>> {
    if workers == 1 {
        return Ok(vec![work()?]);
    }
    let by_thread = rayon::broadcast(|thread| {
        let threads = (thread.index()..thread.num_threads()).step_by(workers).len();
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().context("cannot start threads");
        (thread.index() < workers).then(|| pool()?.install(&work))
    });
    by_thread.into_iter().flatten().collect()
}

/// What a panic said. Unlike other errors, it does not name the file.
#[derive(Debug, thiserror::Error)]
#[error("softshade has a bug that this input brings out, so please report it: {0}")]
struct Bug(String);

impl Bug {
    fn of(panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self(text.unwrap_or("a panic").into())
    }
}

/// Makes sure that an error given to `failed` names its input.
pub fn naming(input: &std::path::Path, error: anyhow::Error) -> anyhow::Error {
    let is_nameless =
        error.is::<Bug>() || matches!(error.downcast_ref(), Some(Error::Invalid { .. } | Error::OutOfMemory { .. }));
    if is_nameless { error.context(input.display().to_string()) } else { error }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;
    use rayon::prelude::*;

    use super::*;

    fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn a_panic_on_any_thread_costs_only_its_own_item_and_its_workers_state() {
        let work = |is_spoilt: &mut bool, &item: &u32, _| {
            ensure!(!std::mem::replace(is_spoilt, true), "a spoilt state was used");
            (0..8).into_par_iter().for_each(|part| assert!(item % 3 != 1 || part != 7, "part {part} broke"));
            *is_spoilt = false;
            Ok(item.to_string())
        };
        let failed = |item: &u32, error| format!("{:#}", naming(format!("{item}.obj").as_ref(), error));
        for threads in [1, 2, 16] {
            let results = on_threads(threads, || each_in_parallel(&[0, 1, 2, 3, 4, 5], || Ok(false), work, failed));
            let results = results.unwrap();
            assert_eq!([0, 2, 3, 5].map(|nth| &results[nth]), ["0", "2", "3", "5"]);
            assert!(results[4].starts_with("4.obj: softshade has a bug") && results[4].ends_with("part 7 broke"));
        }
    }

    #[test]
    fn an_item_is_put_off_until_few_enough_are_in_hand() {
        // Each item is the most company that it bears.
        let items = [16, 1, 4, 99].repeat(8);
        let in_hand = AtomicUsize::new(0);
        let work = |(): &mut (), &most: &usize, Share(parts)| {
            ensure!(parts <= most, TooSmall);
            assert!(in_hand.fetch_add(1, Ordering::SeqCst) < parts);
            std::thread::yield_now();
            in_hand.fetch_sub(1, Ordering::SeqCst);
            Ok(parts)
        };
        let shares = on_threads(16, || each_in_parallel(&items, || Ok(()), work, |_, _| 0));
        assert_eq!(shares.unwrap(), [16, 1, 4, 16].repeat(8));
    }
}
