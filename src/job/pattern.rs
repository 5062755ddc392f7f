//! Paths with `{name}` and `{view}` in them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::error::{Result, refuse_unless};

/// A path in which `{name}` stands for the input's name, and `{view}` for the view's. One with either gets its missing
/// folders made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    folder: PathBuf,
    rest: PathBuf,
}

impl<P: Into<PathBuf>> From<P> for Pattern {
    fn from(path: P) -> Self {
        Self { folder: PathBuf::new(), rest: path.into() }
    }
}

impl Pattern {
    /// A pattern within a folder whose own path is taken as it is, braces and all.
    pub fn in_folder(folder: &Path, pattern: &str) -> Self {
        Self { folder: folder.into(), rest: pattern.into() }
    }

    /// As it is written, with nothing filled in.
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.rest)
    }

    /// The file of one view of one input.
    pub fn fill(&self, name: &Path, view: &str) -> PathBuf {
        let Some(text) = self.rest.to_str() else { return self.path() };
        let pieces: Vec<OsString> = text.split("{name}").map(|piece| piece.replace("{view}", view).into()).collect();
        self.folder.join(pieces.join(name.as_os_str()))
    }

    pub(super) fn mentions(&self, placeholder: &str) -> bool {
        self.rest.to_str().is_some_and(|text| text.contains(placeholder))
    }

    /// A plain path's missing folder is more likely a slip of the hand.
    pub(super) fn makes_folders(&self) -> bool {
        self.mentions("{name}") || self.mentions("{view}")
    }

    pub(super) fn has_extension(&self, wanted: &str) -> bool {
        super::saving::has_extension(&self.rest, &[wanted])
    }

    /// Refuses to write a name that nobody meant.
    pub(super) fn check(&self) -> Result<()> {
        let text = self.rest.to_string_lossy();
        let words = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic)).try_for_each(|word| {
            let cause = format_args!("{text}: there is no {{{word}}}, only {{name}} and {{view}}");
            refuse_unless(["name", "view"].contains(&word), cause)
        })
    }
}
