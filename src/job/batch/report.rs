//! What a batch tells, as it goes and at its end.

use std::path::PathBuf;

use softshade_core::error::Warning;
use softshade_core::scene::{Scene, Transform};

use crate::job::{Input, JobError};

/// What came of one input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The one that it is about.
    pub input: &'a Input,
    /// After an error, some of its outputs may be there.
    pub outcome: Result<Outcome, JobError>,
    /// What was skipped or repaired, and what is likely not as it was meant.
    pub warnings: Vec<Warning>,
    /// As [`Loaded::fit`](crate::Loaded::fit), if it was read.
    pub fit: Option<Transform>,
}

/// How an input came to have all of its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// At least one was written.
    Rendered,
    /// All were there already.
    Skipped,
}

/// Follows a [`Batch`](super::Batch) as it goes, on any of its threads. `()` is one that does nothing.
#[allow(unused_variables, reason = "the names are documentation")]
pub trait Observer: Sync {
    /// So many more views are to be drawn: at the start, and when a clip turns out to have more frames than one.
    fn planned(&self, views: usize) {}

    /// So many more views were written, skipped or given up.
    fn advanced(&self, views: usize) {}

    /// A warning of the program's own about a scene that is to be drawn. It fails no strict batch.
    fn advice(&self, scene: &Scene) -> Option<String> {
        None
    }

    /// Something was found in an input. It is in the report too.
    fn warned(&self, warning: &Warning) {}

    /// An input is done with. `outputs` are all that belong to it.
    fn finished(&self, report: &Report<'_>, outputs: &[PathBuf]) {}
}

impl Observer for () {}
