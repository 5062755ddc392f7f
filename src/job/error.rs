//! Why files were not written.

use std::io;
use std::path::PathBuf;

use softshade_core::error::{Error, Warning};

pub(super) type Result<T> = std::result::Result<T, JobError>;

/// Why a job, or an input of a batch, did not give its files. `?` turns it into an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// An input could not be read or posed.
    #[error(transparent)]
    Input(Error),
    /// A view could not be drawn or saved.
    #[error(transparent)]
    Output(#[from] Error),
    /// A folder could not be made, or a stream not read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, such as `make the folder`.
        action: &'static str,
        /// The folder, or the stream's name.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The files cannot be made as they were asked for, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The pictures go into an animation or a stream, where a NeRF camera file cannot name them.
    #[error("a transforms.json names a picture file for each view")]
    UnnamedPictures,
    /// The pictures of several inputs would go down this stream.
    #[error("{} takes one picture, and there are several inputs", .0.display())]
    SharedStream(PathBuf),
    /// These two inputs would write this picture.
    #[error("{} and {} would both write {}; put {{name}} in its name", .0[0].display(), .0[1].display(), .1.display())]
    SharedPicture([PathBuf; 2], PathBuf),
    /// This camera file would be kept, and is not that of the views.
    #[error("{} holds other views, so keeping the files that are there would mix two sets", .0.display())]
    OtherViews(PathBuf),
    /// This output leads through this link, which may have come with the inputs.
    #[error("will not write {}: {} is a link under the root; remove it, or write elsewhere", .0.display(), .1.display())]
    Link(PathBuf, PathBuf),
    /// A strict batch had to skip or repair something.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("; "))]
    Strict(Vec<Warning>),
    /// The input was not drawn, since the files of many before it did not fit.
    #[error("the disk is full")]
    DiskFull,
    /// The input was not drawn, since this folder takes no file.
    #[error("nothing can be written in {}: {}", .0.display(), .1)]
    ClosedFolder(PathBuf, io::Error),
    /// The input needs another try with a larger budget. Nothing has been said or written.
    #[error("too large to work on beside others")]
    OverBudget,
    /// What a panic said.
    #[error("softshade has a bug that this input brings out, so please report it: {0}")]
    Bug(String),
}

impl JobError {
    pub(super) fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }
}

impl From<JobError> for Error {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Input(error) | JobError::Output(error) => error,
            JobError::Io { path, cause, .. } | JobError::ClosedFolder(path, cause) => Self::write(&path, cause),
            other => Self::invalid("the job", format_args!("cannot be done: {other}")),
        }
    }
}

/// Fails with [`JobError::Refused`] unless the condition holds.
pub(super) fn refuse_unless(holds: bool, cause: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(JobError::Refused(cause.to_string())) }
}
