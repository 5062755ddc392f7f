//! Not drawing what cannot be written.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use softshade_core::error::Error;

use crate::job::error::{JobError, Result};
use crate::job::saving::{is_stream, with_temporary_file};

/// So many files in a row that do not fit mean a full disk, and not just a large picture.
const MOST_MISFITS: usize = 8;

/// What the writes of a batch have shown so far.
#[derive(Default)]
pub(super) struct Disk {
    has_failed: AtomicBool,
    misfits: AtomicUsize,
}

impl Disk {
    /// Takes in how an input ended, and whether it wrote any file before that.
    pub fn note(&self, wrote: bool, error: Option<&JobError>) {
        if wrote {
            self.misfits.store(0, Relaxed);
        }
        if let Some(JobError::Output(Error::Write { cause, .. }) | JobError::Io { cause, .. }) = error {
            self.has_failed.store(true, Relaxed);
            let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
            self.misfits.fetch_add(full.contains(&cause.kind()).into(), Relaxed);
        }
    }

    /// Once a write has failed, each folder is tried first. One that is closed then costs no time, and
    /// costs the other folders no picture.
    pub fn admit(&self, output: &Path) -> Result<()> {
        if !self.has_failed.load(Relaxed) || is_stream(output) {
            return Ok(());
        }
        if self.misfits.load(Relaxed) >= MOST_MISFITS {
            return Err(JobError::DiskFull);
        }
        let folder = output.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
        let folder = folder.unwrap_or(".".as_ref());
        with_temporary_file(|| tempfile::tempfile_in(folder)?.write_all(&[0]))
            .map_err(|cause| JobError::ClosedFolder(folder.into(), cause.kind().into()))
    }
}
