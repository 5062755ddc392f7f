//! What can go wrong, and what was repaired.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written, or a scene not drawn.
///
/// Its text is one whole message for a person, with the file, the line and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened or read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file could not be written. Whatever was there before is unharmed.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file was read, but its content is wrong.
    #[error("{}{}: {cause}", path.display(), String::from_iter(line.iter().chain(column).map(|nth| format!(":{nth}"))))]
    #[non_exhaustive]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line, from 1, where the format has lines.
        line: Option<usize>,
        /// The column, from 1, in a shader.
        column: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// A file asks for more than the loader's `Limits` allow.
    #[error("{}: asks for at least {asked}, where the limit on {} is {allowed}", path.display(), limit.replace('_', " "))]
    #[non_exhaustive]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The name of the field of `Limits`.
        limit: &'static str,
        /// How much it had asked for when it was refused.
        asked: u64,
        /// The limit.
        allowed: u64,
    },
    /// A value given through the API cannot be used.
    #[error("{setting} {cause}")]
    #[non_exhaustive]
    Invalid {
        /// Where the value is, such as `camera.fov` or `object.2.scale`. Lists count from 1.
        setting: String,
        /// What it must be.
        cause: String,
    },
    /// The next step would take more memory than [is left](crate::memory::can_allocate). Nothing is harmed.
    #[error("there is not enough memory left for another {} MB", bytes / 1_000_000)]
    #[non_exhaustive]
    OutOfMemory {
        /// Roughly what it needed.
        bytes: u64,
    },
    /// An [`Interrupt`](crate::interrupt::Interrupt) was raised.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    #[doc(hidden)]
    pub fn read(path: &Path, cause: io::Error) -> Self {
        Self::Read { path: path.into(), cause }
    }

    #[doc(hidden)]
    pub fn too_large(path: &Path, limit: &'static str, asked: u64, allowed: u64) -> Self {
        Self::TooLarge { path: path.into(), limit, asked, allowed }
    }

    #[doc(hidden)]
    pub fn write(path: &Path, cause: io::Error) -> Self {
        Self::Write { path: path.into(), cause }
    }

    #[doc(hidden)]
    pub fn malformed(path: &Path, line: impl Into<Option<usize>>, cause: impl fmt::Display) -> Self {
        Self::Malformed { path: path.into(), line: line.into(), column: None, cause: cause.to_string() }
    }

    #[doc(hidden)]
    pub fn malformed_at(path: &Path, [line, column]: [usize; 2], cause: String) -> Self {
        Self::Malformed { path: path.into(), line: Some(line), column: Some(column), cause }
    }

    #[doc(hidden)]
    pub fn invalid(setting: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self::Invalid { setting: setting.into(), cause: cause.to_string() }
    }

    /// Gives an invalid setting the name that its user knows, if there is one.
    #[doc(hidden)]
    pub fn renamed<'a>(self, name_for: impl FnOnce(&str) -> Option<&'a str>) -> Self {
        match self {
            Self::Invalid { setting, cause } => {
                Self::Invalid { setting: name_for(&setting).map_or(setting, Into::into), cause }
            }
            other => other,
        }
    }

    /// Says which part of the scene an invalid setting belongs to.
    #[doc(hidden)]
    pub fn within(self, part: impl fmt::Display) -> Self {
        match self {
            Self::Invalid { setting, cause } => Self::Invalid { setting: format!("{part}.{setting}"), cause },
            other => other,
        }
    }
}

/// Fails with [`Error::Invalid`] unless the condition holds.
#[doc(hidden)]
pub fn require(holds: bool, setting: &str, cause: impl fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(setting, cause)) }
}

/// Something in a file that was skipped or repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The file.
    pub path: PathBuf,
    /// What was found, and what was done about it.
    pub message: String,
    /// How often it was found.
    pub count: usize,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.message)?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        Ok(())
    }
}
