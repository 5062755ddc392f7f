//! The threads that all work runs on.
//!
//! Rayon's global pool cannot be rebuilt, and a forked child inherits it without its threads. So the package has a
//! pool of its own, which ends before a fork and starts again when it is next needed, on either side.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

/// Locked only with the GIL held, and so never across a fork.
static STATE: Mutex<State> = Mutex::new(State { wanted: 0, running: None });

struct State {
    /// 0 leaves the number of threads to rayon.
    wanted: usize,
    running: Option<Running>,
}

struct Running {
    process: u32,
    pool: Arc<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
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
        Ok(Self { process: std::process::id(), pool: Arc::new(pool), threads })
    }

    /// The threads end once the last piece of work lets go of the pool.
    fn finish(self) {
        drop(self.pool);
        self.threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

fn state(_: Python<'_>) -> MutexGuard<'static, State> {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // After a fork that Python's hooks did not see, there are no threads to end.
    std::mem::forget(state.running.take_if(|running| running.process != std::process::id()));
    state
}

pub fn pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut state = state(py);
    let running = state.running.take().map_or_else(|| Running::start(state.wanted), Ok)?;
    Ok(state.running.insert(running).pool.clone())
}

/// Does work in the pool, with the GIL released. Whatever may use rayon must go through here.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> softshade::Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    Ok(py.detach(move || pool.install(work))?)
}

#[pyfunction]
pub fn threads(py: Python<'_>) -> PyResult<usize> {
    Ok(pool(py)?.current_num_threads())
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, count: usize) {
    state(py).wanted = count;
    stop_threads(py);
}

/// Waits for all work, so that a child inherits no lock that is held. It keeps the GIL, so that no more can begin.
#[pyfunction]
pub fn stop_threads(py: Python<'_>) {
    let running = state(py).running.take();
    running.into_iter().for_each(Running::finish);
}
