//! The threads that all work runs on.
//!
//! Rayon's global pool cannot be rebuilt, and a forked child inherits it without its threads. So the package has a
//! pool of its own, which ends before a fork and starts again when it is next needed, on either side.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use softshade::Interrupt;

use crate::error::Result;

/// How long Ctrl-C may go unseen.
const SIGNAL_WAIT: Duration = Duration::from_millis(50);

static STATE: Mutex<State> = Mutex::new(State { wanted: 0, running: None, abandoned: Vec::new() });

struct State {
    /// 0 leaves the number of threads to rayon.
    wanted: usize,
    running: Option<Running>,
    /// Pools that were left to end some interrupted work, so that new work need not wait for it.
    abandoned: Vec<Threads>,
}

struct Running {
    pool: Arc<ThreadPool>,
    threads: Threads,
}

struct Threads {
    process: u32,
    handles: Vec<JoinHandle<()>>,
}

impl Running {
    fn start(count: usize) -> PyResult<Self> {
        let mut threads = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            // As much stack as the command's main thread has, since files are read here.
            let thread = std::thread::Builder::new().name("softshade".into()).stack_size(8 << 20);
            thread.spawn(|| worker.run()).map(|thread| threads.push(thread))
        });
        let pool =
            builder.build().map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
        Ok(Self { pool: Arc::new(pool), threads: Threads { process: std::process::id(), handles: threads } })
    }

    /// The threads end once the last piece of work lets go of the pool.
    fn released(self) -> Threads {
        self.threads
    }
}

impl Threads {
    fn join(self) {
        self.handles.into_iter().for_each(|thread| _ = thread.join());
    }

    fn are_inherited(&self) -> bool {
        self.process != std::process::id()
    }
}

/// Lock only with the GIL held or within the pool. A fork has the one and waits for the other, so no child finds it locked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn state(_: Python<'_>) -> MutexGuard<'static, State> {
    let mut state = lock(&STATE);
    // After a fork that Python's hooks did not see, there are no threads to end.
    std::mem::forget(state.running.take_if(|running| running.threads.are_inherited()));
    state.abandoned.extract_if(.., |threads| threads.are_inherited()).for_each(std::mem::forget);
    state
}

fn pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut state = state(py);
    let running = state.running.take().map_or_else(|| Running::start(state.wanted), Ok)?;
    Ok(state.running.insert(running).pool.clone())
}

/// Does work in the pool, with the GIL released. Whatever may use rayon must go through here.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> softshade::Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    Ok(py.detach(move || pool.install(work))?)
}

/// Like [`run`], and Ctrl-C interrupts the work. It is waited for even then, and so may write to the caller's memory.
pub fn run_watched<T: Send>(py: Python<'_>, work: impl FnOnce(Interrupt) -> softshade::Result<T> + Send) -> Result<T> {
    let ((sender, receiver), interrupt, pool) = (mpsc::channel(), Interrupt::default(), pool(py)?);
    let works_own = interrupt.clone();
    std::thread::scope(|scope| {
        // This thread must not hold the pool while it waits for the GIL, as a fork holds that and waits for the pool.
        let send = move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| pool.install(|| work(works_own)))));
        let waiter = std::thread::Builder::new().spawn_scoped(scope, send).map_err(PyErr::from)?;
        let outcome = wait(py, receiver).inspect_err(|_| interrupt.raise());
        py.detach(|| _ = waiter.join());
        Ok(outcome??)
    })
}

/// Like [`run`], and gives way at once to Ctrl-C. The work then goes on unseen, until it ends or finds itself interrupted, and
/// so it must change nothing outside itself.
pub fn run_interruptibly<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Interrupt) -> softshade::Result<T> + Send + 'static,
) -> Result<T> {
    let ((sender, receiver), interrupt) = (mpsc::channel(), Interrupt::default());
    let works_own = interrupt.clone();
    pool(py)?.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(works_own)))));
    let outcome = wait(py, receiver).inspect_err(|_| {
        interrupt.raise();
        let State { running, abandoned, .. } = &mut *state(py);
        abandoned.extend(running.take().map(Running::released));
    });
    Ok(outcome??)
}

/// What the work sends, unless a signal's handler raises first.
fn wait<T: Send>(py: Python<'_>, mut receiver: mpsc::Receiver<std::thread::Result<T>>) -> PyResult<T> {
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(SIGNAL_WAIT)) {
            return Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        py.check_signals()?;
    }
}

#[pyfunction]
pub fn threads(py: Python<'_>) -> PyResult<usize> {
    Ok(pool(py)?.current_num_threads())
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, count: usize) {
    let State { wanted, running, .. } = &mut *state(py);
    *wanted = count;
    running.take().map(Running::released).into_iter().for_each(Threads::join);
}

/// Waits for all work, so that a child inherits no lock that is held. It keeps the GIL, so that no more can begin.
#[pyfunction]
pub fn stop_threads(py: Python<'_>) {
    let State { running, abandoned, .. } = &mut *state(py);
    abandoned.drain(..).chain(running.take().map(Running::released)).for_each(Threads::join);
}
