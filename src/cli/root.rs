//! Keeping a stranger's paths and links from steering what is written, or from telling what lies outside `--root`.

use std::path::Path;

use anyhow::Result;
use softshade::Loader;
use softshade::saving::{is_standard_stream, refuse_links};

use super::errors::worded;

/// The folder of `--root`. The default is none, which shuts nothing out.
#[derive(Default)]
pub struct Root(pub Loader);

impl Root {
    /// Comes before the system is asked anything about an input.
    pub fn admit_input(&self, input: &Path) -> Result<()> {
        Ok(if is_standard_stream(input) { Ok(()) } else { self.0.admit(input) }?)
    }

    pub fn holds(&self, input: &Path) -> bool {
        self.admit_input(input).is_ok()
    }

    /// One that is shut out counts as a file, and is refused when it is read.
    pub fn holds_folder(&self, input: &Path) -> bool {
        self.holds(input) && input.is_dir()
    }

    /// Comes before anything is written, made or removed there.
    pub fn admit_output(&self, output: &Path) -> Result<()> {
        self.0
            .root()
            .map_or(Ok(()), |root| refuse_links(root, output))
            .map_err(|error| anyhow::anyhow!(worded(&error, output)))
    }
}
