//! Several views down one pipe, as a video encoder reads them.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::cli::output::is_standard_stream;

/// Whole picture files, one after another. It stays open, since a named pipe ends when its writer closes it.
pub struct Stream {
    writer: Box<dyn Write + Send>,
    /// For messages.
    name: String,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self { writer: Box::new(io::stdout()), name: "standard output".into() });
        }
        let name = path.display().to_string();
        let file = File::options().append(true).open(path).with_context(|| format!("cannot write to {name}"))?;
        Ok(Self { writer: Box::new(file), name })
    }

    /// They are encoded side by side.
    pub fn add_in_order<T: Sync>(
        &mut self,
        frames: &[T],
        encode: impl Fn(&T, &mut dyn Write) -> io::Result<()> + Sync,
    ) -> Result<()> {
        let encoded = |frame: &T| {
            let mut file = Vec::new();
            encode(frame, &mut file).map(|()| file)
        };
        let files: Vec<io::Result<Vec<u8>>> = frames.par_iter().map(encoded).collect();
        let written = files.into_iter().try_for_each(|file| self.writer.write_all(&file?));
        written.and_then(|()| self.writer.flush()).with_context(|| format!("cannot write to {}", self.name))
    }
}
