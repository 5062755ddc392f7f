//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};

/// A flag that its clones share. Once it is raised, the work of a [`Renderer`](crate::render::Renderer::with_interrupt) that
/// holds it ends soon with [`Error::Interrupted`].
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// It stays raised.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether any clone has raised it.
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }
}
