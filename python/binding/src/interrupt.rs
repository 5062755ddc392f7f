//! Ctrl-C during one long call, which Python would otherwise see only when that had ended.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use softshade::{Interrupt, Renderer};

use crate::error::Result;
use crate::pool;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// As [`pool::run`], and stops the renderer if a signal's handler raises an exception.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&mut Renderer) -> softshade::Result<T> + Send) -> Result<T> {
    let (pool, interrupt) = (pool::pool(py)?, Interrupt::default());
    let mut renderer = Renderer::new().with_interrupt(interrupt.clone());
    let (sender, receiver) = channel();
    // Only the work holds the pool, so a fork that waits for its threads does not wait for the GIL as well.
    let outcome = py.detach(move || {
        std::thread::scope(|scope| {
            scope.spawn(move || sender.send(pool.install(|| work(&mut renderer))).is_ok());
            loop {
                match receiver.recv_timeout(BETWEEN_LOOKS) {
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.raise())?;
                    }
                    outcome => return PyResult::Ok(outcome),
                }
            }
        })
    });
    Ok(outcome?.expect("a panic in the work has ended the scope")?)
}
