//! Several views down one pipe, as a video encoder reads them.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::error::{JobError, Result};
use super::saving::is_standard_stream;

/// Whole picture files, one after another. It stays open, since a named pipe ends when its writer closes it.
pub(super) struct Stream<'a> {
    writer: Box<dyn Write + Send>,
    /// For messages.
    name: &'a Path,
}

impl<'a> Stream<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self { writer: Box::new(io::stdout()), name: "standard output".as_ref() });
        }
        let file = File::options().append(true).open(path).map_err(JobError::io("write to", path))?;
        Ok(Self { writer: Box::new(file), name: path })
    }

    pub fn add(&mut self, files: Vec<io::Result<Vec<u8>>>) -> Result<()> {
        let written = files.into_iter().try_for_each(|file| self.writer.write_all(&file?));
        written.and_then(|()| self.writer.flush()).map_err(JobError::io("write to", self.name))
    }
}
