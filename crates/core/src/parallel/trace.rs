//! Estimating the speed on more cores than there are, from the time of each job and of each stretch between them.

use std::cell::RefCell;
use std::time::Instant;

/// Waking a pool's threads and waiting for the last, in seconds.
const FORK: f64 = 10e-6;

/// A job's time in seconds: what it spends by itself, and the jobs of each fork within it.
#[derive(Default)]
pub struct Trace {
    serial: f64,
    forks: Vec<Vec<Trace>>,
}

struct Recorder {
    threads: usize,
    /// The jobs that are under way, outermost first.
    open: Vec<Trace>,
    since: Instant,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

impl Trace {
    /// Runs all jobs on this thread, cut as they would be for so many.
    pub fn record(threads: usize, work: impl FnOnce()) -> Self {
        RECORDER.set(Some(Recorder { threads, open: vec![Self::default()], since: Instant::now() }));
        work();
        let whole = end_job();
        RECORDER.set(None);
        whole
    }

    /// If each job goes to the thread that is free first. It knows nothing of caches, memory's bandwidth or clocks.
    pub fn seconds_on(&self, threads: usize) -> f64 {
        let of_fork = |jobs: &Vec<Self>| {
            let total: f64 = jobs.iter().map(|job| job.seconds_on(1)).sum();
            if threads == 1 {
                return total;
            }
            let mut busy_until = vec![0.0_f64; threads];
            for job in jobs {
                // A job's own forks get the threads that its share of the work is worth.
                let share = (threads as f64 * job.seconds_on(1) / total).round() as usize;
                let free = busy_until.iter_mut().min_by(|a, b| a.total_cmp(b)).expect("there is a thread");
                *free += job.seconds_on(share.max(1));
            }
            FORK + busy_until.into_iter().fold(total / threads as f64, f64::max)
        };
        self.serial + self.forks.iter().map(of_fork).sum::<f64>()
    }

    /// What lies outside every fork.
    pub fn serial_seconds(&self) -> f64 {
        self.serial
    }
}

/// `Some` while this thread records.
pub(super) fn threads() -> Option<usize> {
    RECORDER.with_borrow(|recorder| recorder.as_ref().map(|recorder| recorder.threads))
}

pub(super) fn begin_job() {
    switch(|open| open.push(Trace::default()));
}

pub(super) fn end_job() -> Trace {
    switch(|open| open.pop().unwrap_or_default())
}

pub(super) fn add_fork(jobs: Vec<Trace>) {
    switch(|open| open.last_mut().map(|job| job.forks.push(jobs)));
}

/// Charges the time so far to the innermost job.
fn switch<T>(change: impl FnOnce(&mut Vec<Trace>) -> T) -> T {
    RECORDER.with_borrow_mut(|recorder| {
        let Recorder { open, since, .. } = recorder.as_mut().expect("only called while recording");
        if let Some(job) = open.last_mut() {
            job.serial += since.elapsed().as_secs_f64();
        }
        let changed = change(open);
        *since = Instant::now();
        changed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_follows_amdahls_law_and_the_longest_job() {
        let job = |serial| Trace { serial, forks: Vec::new() };
        let trace = Trace { serial: 1.0, forks: vec![[4.0, 2.0, 1.0, 1.0].map(job).into()] };
        assert_eq!([1, 2, 64].map(|threads| trace.seconds_on(threads)), [9.0, 1.0 + (FORK + 4.0), 1.0 + (FORK + 4.0)]);
    }
}
