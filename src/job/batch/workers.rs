//! Working on several files at once, in bounded memory.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use softshade_core::parallel;
use softshade_core::render::Renderer;

use super::MemoryBudget;
use crate::job::error::{JobError, Result};

/// Works on items side by side, as a [`Batch`](super::Batch) does, and gives the results in the items' order. Each worker
/// has a renderer with the instruction set and the interrupt of `like`.
///
/// At first one item is in hand per thread. Those that are [over their budget](JobError::OverBudget) are put off to a
/// round with a quarter as many, and so on down to one. `failed` makes a result of any other error, or of a panic.
///
/// # Errors
/// If it is interrupted, or threads cannot be started.
#[allow(clippy::type_complexity, reason = "`dyn` keeps the work from being compiled again for each caller")]
pub fn each_in_parallel<T: Sync, R: Send>(
    like: &Renderer,
    items: &[T],
    work: &(dyn Fn(&mut Renderer, &T, MemoryBudget) -> Result<R> + Sync),
    failed: &(dyn Fn(&T, JobError) -> R + Sync),
) -> Result<Vec<R>> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    let keep = |nth: usize, result| _ = results[nth].lock().map(|mut place| *place = Some(result));
    in_rounds(
        like,
        items.len(),
        &|renderer, nth, budget| work(renderer, &items[nth], budget).map(|result| keep(nth, result)),
        &|nth, error| keep(nth, failed(&items[nth], error)),
    )?;
    Ok(results.into_iter().filter_map(|result| result.into_inner().ok()?).collect())
}

fn in_rounds(
    like: &Renderer,
    items: usize,
    work: &(dyn Fn(&mut Renderer, usize, MemoryBudget) -> Result<()> + Sync),
    failed: &(dyn Fn(usize, JobError) + Sync),
) -> Result<()> {
    let (simd, interrupt) = (like.simd(), like.interrupt());
    let new_renderer = || Renderer::with_simd(simd).map(|renderer| renderer.with_interrupt(interrupt.clone()));
    let (mut waiting, mut workers) = (Vec::from_iter(0..items), parallel::threads());
    while !waiting.is_empty() {
        workers = workers.min(waiting.len());
        let (budget, taken) = (MemoryBudget::among(workers), AtomicUsize::new(0));
        let take_and_work = || {
            let (mut renderer, mut put_off) = (new_renderer()?, Vec::new());
            while let Some(&nth) = waiting.get(taken.fetch_add(1, Ordering::Relaxed)) {
                interrupt.check()?;
                match catch_unwind(AssertUnwindSafe(|| work(&mut renderer, nth, budget))) {
                    Ok(Err(JobError::OverBudget)) if workers > 1 => put_off.push(nth),
                    Ok(outcome) => outcome.unwrap_or_else(|error| failed(nth, error)),
                    Err(panic) => {
                        failed(nth, JobError::Bug(text_of(&*panic).into()));
                        // The panic may have left it half changed.
                        renderer = new_renderer()?;
                    }
                }
            }
            Ok(put_off)
        };
        waiting = on_workers(workers, &take_and_work)?.concat();
        waiting.sort_unstable();
        workers = workers.div_ceil(4);
    }
    Ok(interrupt.check()?)
}

/// Each worker has its own part of the threads: in one pool, a thread that waits inside one item would
/// start on another, and another.
fn on_workers(workers: usize, work: &(dyn Fn() -> Result<Vec<usize>> + Sync)) -> Result<Vec<Vec<usize>>> {
    if workers == 1 {
        return Ok(vec![work()?]);
    }
    let by_thread = rayon::broadcast(|thread| {
        let threads = (thread.index()..thread.num_threads()).step_by(workers).len();
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other);
        (thread.index() < workers).then(|| pool().map_err(JobError::io("start", "threads"))?.install(work))
    });
    by_thread.into_iter().flatten().collect()
}

fn text_of(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

#[cfg(test)]
mod tests {
    use softshade_core::interrupt::Interrupt;

    use super::*;

    fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn a_panic_on_any_thread_costs_only_its_own_item_and_its_workers_renderer() {
        let work = |renderer: &mut Renderer, &item: &u32, _| {
            // One that is interrupted stands for one that is half changed.
            renderer.interrupt().check()?;
            let spoilt = Renderer::new().with_interrupt(Interrupt::default());
            spoilt.interrupt().raise();
            let sound = std::mem::replace(renderer, spoilt);
            parallel::for_each(0..8, |part| assert!(item % 3 != 1 || part != 7, "part {part} broke"));
            *renderer = sound;
            Ok(item.to_string())
        };
        for threads in [1, 2, 16] {
            let each = || each_in_parallel(&Renderer::new(), &[0, 1, 2, 3, 4, 5], &work, &|_, error| error.to_string());
            let results = on_threads(threads, each).unwrap();
            assert_eq!([0, 2, 3, 5].map(|nth| &results[nth]), ["0", "2", "3", "5"]);
            assert!(results[4].starts_with("softshade has a bug") && results[4].ends_with("part 7 broke"));
        }
    }

    #[test]
    fn an_item_is_put_off_until_few_enough_are_in_hand() {
        // Each item is the most company that it bears.
        let items = [16, 1, 4, 99].repeat(8);
        let in_hand = AtomicUsize::new(0);
        let work = |_: &mut Renderer, &most: &usize, MemoryBudget { parts }| {
            if parts > most {
                return Err(JobError::OverBudget);
            }
            assert!(in_hand.fetch_add(1, Ordering::SeqCst) < parts);
            std::thread::yield_now();
            in_hand.fetch_sub(1, Ordering::SeqCst);
            Ok(parts)
        };
        let parts = on_threads(16, || each_in_parallel(&Renderer::new(), &items, &work, &|_, _| 0));
        assert_eq!(parts.unwrap(), [16, 1, 4, 16].repeat(8));
    }
}
