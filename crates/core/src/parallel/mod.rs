//! Work on all cores. Everything is cut into jobs here, and rayon sees only their numbers: its adaptors are compiled
//! anew for each use, and were a third of the build.

#![doc(hidden)]

mod trace;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use bytemuck::Zeroable;
use rayon::prelude::*;

pub use trace::Trace;

/// The size of the pool that the caller runs in.
pub fn threads() -> usize {
    trace::threads().unwrap_or_else(rayon::current_num_threads)
}

/// The jobs are begun in their order, so the longest should come first.
pub fn map<Job: Send, Done: Send>(jobs: impl IntoIterator<Item = Job>, run: impl Fn(Job) -> Done + Sync) -> Vec<Done> {
    let slots = Vec::from_iter(jobs.into_iter().map(|job| Mutex::new((Some(job), None))));
    run_numbered(slots.len(), &|nth| {
        let mut slot = slots[nth].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&run);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// As [`map`], for jobs that give nothing.
pub fn for_each<Job: Send>(jobs: impl IntoIterator<Item = Job>, run: impl Fn(Job) + Sync) {
    let slots = Vec::from_iter(jobs.into_iter().map(|job| Mutex::new(Some(job))));
    run_numbered(slots.len(), &|nth| {
        if let Some(job) = slots[nth].lock().unwrap_or_else(PoisonError::into_inner).take() {
            run(job);
        }
    });
}

/// The numbers of the jobs that one worker gets.
pub type Jobs<'a> = &'a mut dyn Iterator<Item = usize>;

/// For jobs that need a worker's memory. Each worker is called once, and takes the next job until there are none.
pub fn share_out<Worker: Send>(
    workers: impl IntoIterator<Item = Worker>,
    jobs: usize,
    work: impl Fn(Worker, Jobs<'_>) + Sync,
) {
    let slots = Vec::from_iter(workers.into_iter().map(|worker| Mutex::new(Some(worker))));
    run_shares(slots.len(), jobs, &|nth, share| {
        if let Some(worker) = slots[nth].lock().unwrap_or_else(PoisonError::into_inner).take() {
            work(worker, share);
        }
    });
}

pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    run_both([&mut || a = first.take().map(|run| run()), &mut || b = second.take().map(|run| run())]);
    a.zip(b).expect("both have run")
}

/// How many small items make a job: enough to be worth a thread's waking, and few enough to even out the threads.
pub fn run_length(items: usize) -> usize {
    items.div_ceil(16 * threads()).max(256)
}

/// A job for each run of numbers below `count`. Where the runs end depends on the number of threads.
pub fn map_runs<Done: Send>(count: usize, run: impl Fn(Range<usize>) -> Done + Sync) -> Vec<Done> {
    let length = run_length(count);
    map(0..count.div_ceil(length), |nth| run(nth * length..count.min((nth + 1) * length)))
}

/// A job for each run of `items`, which is also told where it starts.
pub fn for_each_run<T: Send>(items: &mut [T], run: impl Fn(usize, &mut [T]) + Sync) {
    let length = run_length(items.len());
    for_each(items.chunks_mut(length).enumerate(), |(nth, items)| run(nth * length, items));
}

/// Runs of `items` for jobs, which part no neighbours that are of one group.
pub fn whole_groups<T>(mut items: &[T], are_grouped: impl Fn(&T, &T) -> bool) -> impl Iterator<Item = &[T]> {
    let least = run_length(items.len());
    std::iter::from_fn(move || {
        let end = (least..items.len()).find(|&end| !are_grouped(&items[end - 1], &items[end]));
        items.split_off(..end.unwrap_or(items.len())).filter(|run| !run.is_empty())
    })
}

/// Zeroed memory costs nothing until it is written, so the threads share its page faults too.
pub fn from_fn<T: Zeroable + Send>(count: usize, item: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(count);
    for_each_run(&mut items, |first, items| {
        for (nth, place) in (first..).zip(items) {
            *place = item(nth);
        }
    });
    items
}

pub fn map_slice<Source: Sync, T: Zeroable + Send>(sources: &[Source], item: impl Fn(&Source) -> T + Sync) -> Vec<T> {
    from_fn(sources.len(), |nth| item(&sources[nth]))
}

/// What each number below `count` gives, in order.
pub fn flat_map<Items: IntoIterator<Item: Copy + Send>>(
    count: usize,
    items: impl Fn(usize) -> Items + Sync,
) -> Vec<Items::Item> {
    let of_run = |run: Range<usize>| {
        let mut found = Vec::new();
        for nth in run {
            found.extend(items(nth));
        }
        found
    };
    map_runs(count, of_run).concat()
}

fn run_both(jobs: [&mut (dyn FnMut() + Send); 2]) {
    for_each(jobs, |job| job());
}

fn run_shares(workers: usize, jobs: usize, work: &(dyn Fn(usize, Jobs<'_>) + Sync)) {
    if workers > 1 && trace::threads().is_some() {
        // What a worker does after its last job counts as one more.
        let mut traces = Vec::from_iter((0..jobs + 2 * workers).map(|_| Trace::default()));
        for worker in 0..workers {
            let (mut own, mut place) = ((worker..jobs).step_by(workers), worker);
            trace::begin_job();
            let mut next = || {
                let job = own.next();
                traces[std::mem::replace(&mut place, workers + job.unwrap_or(jobs + worker))] = trace::end_job();
                trace::begin_job();
                job
            };
            work(worker, &mut std::iter::from_fn(&mut next));
            traces[place] = trace::end_job();
        }
        return trace::add_fork(traces);
    }
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < jobs);
    run_numbered(workers, &|worker| work(worker, &mut std::iter::from_fn(take)));
}

fn run_numbered(count: usize, run: &(dyn Fn(usize) + Sync)) {
    if count == 1 {
        return run(0);
    }
    if count > 0 && trace::threads().is_some() {
        let traced = |nth| {
            trace::begin_job();
            run(nth);
            trace::end_job()
        };
        return trace::add_fork((0..count).map(traced).collect());
    }
    let next = AtomicUsize::new(0);
    (0..count).into_par_iter().with_max_len(1).for_each(|_| run(next.fetch_add(1, Ordering::Relaxed)));
}
