//! Not drawing what cannot be written.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use crate::cli::output::is_stream;
use crate::cli::signals;

/// So many files in a row that do not fit mean a full disk, and not just a large picture.
const MOST_MISFITS: usize = 8;

/// What the writes of a batch have shown so far.
#[derive(Default)]
pub struct Room {
    has_failed: AtomicBool,
    misfits: AtomicUsize,
}

/// Why an input was not drawn.
#[derive(Debug, thiserror::Error)]
pub enum NoRoom {
    #[error("the disk is full; make room, and resume with --skip-existing")]
    Full,
    #[error("nothing can be written in {0}: {1}")]
    Closed(String, io::Error),
}

impl Room {
    pub fn note_success(&self) {
        self.misfits.store(0, Relaxed);
    }

    pub fn note_failure(&self, error: &anyhow::Error) {
        self.has_failed.store(true, Relaxed);
        let cause = match error.downcast_ref() {
            Some(softshade::Error::Write { cause, .. }) => Some(cause),
            _ => error.downcast_ref::<io::Error>(),
        };
        let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
        self.misfits.fetch_add(cause.is_some_and(|cause| full.contains(&cause.kind())).into(), Relaxed);
    }

    /// Once a write has failed, each folder is tried first. One that is closed then costs no time, and
    /// costs the other folders no picture.
    pub fn admit(&self, output: &Path) -> Result<(), NoRoom> {
        if !self.has_failed.load(Relaxed) || is_stream(output) {
            return Ok(());
        }
        if self.misfits.load(Relaxed) >= MOST_MISFITS {
            return Err(NoRoom::Full);
        }
        let folder = output.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
        let folder = folder.unwrap_or(".".as_ref());
        signals::held_off(|| tempfile::tempfile_in(folder)?.write_all(&[0]))
            .map_err(|cause| NoRoom::Closed(folder.display().to_string(), cause.kind().into()))
    }
}
