//! The verdict on one picture, model or other file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use softshade::Picture;

use crate::cli::output::say;

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Broken,
    Differs,
    Missing,
    Updated,
    /// A golden that no scene draws. It is reported, and fails nothing.
    Unused,
    /// A document that has changed. It is reported too.
    Skipped,
    Matches,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Broken => "error",
            Self::Differs => "differs",
            Self::Missing => "missing",
            Self::Updated => "updated",
            Self::Unused => "unused",
            Self::Skipped => "skipped",
            Self::Matches => "ok",
        }
    }

    /// What to say of one picture, and of several.
    fn predicates(self) -> [&'static str; 2] {
        match self {
            Self::Broken => ["has an error", "have errors"],
            Self::Differs => ["differs", "differ"],
            Self::Missing => ["is missing", "are missing"],
            Self::Updated => ["was updated", "were updated"],
            Self::Unused => ["is unused", "are unused"],
            Self::Skipped => ["was skipped", "were skipped"],
            Self::Matches => ["matches", "match"],
        }
    }

    pub(super) fn fails(self) -> bool {
        self <= Self::Missing
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compared {
    Picture,
    Model,
    Other,
}

/// All that is kept of one comparison, so that a long run holds few pixels.
pub struct Verdict {
    pub name: String,
    pub status: Status,
    pub message: String,
    /// The files that were read for it.
    pub inputs: Vec<PathBuf>,
    pub(super) compared: Compared,
    pub(super) figures: Value,
    /// Orders verdicts of one status.
    pub(super) severity: f64,
    /// For the report, each with its role, until the [`Gallery`] takes them.
    pub(super) pictures: Vec<(&'static str, Picture)>,
    pub(super) has_pictures: bool,
}

/// Sorts the worst first.
pub(super) type Rank = (Status, Reverse<u64>, PathBuf);

impl Verdict {
    pub fn new(name: &Path, status: Status, message: impl std::fmt::Display) -> Self {
        let name = name.to_string_lossy().into();
        Self {
            name,
            status,
            message: format!("{message:#}"),
            inputs: Vec::new(),
            compared: Compared::Picture,
            figures: json!({}),
            severity: 0.0,
            pictures: Vec::new(),
            has_pictures: false,
        }
    }

    pub fn of(self, compared: Compared) -> Self {
        Self { compared, ..self }
    }

    pub fn having_read(mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(files.into_iter().map(Into::into));
        self
    }

    /// Also says the error.
    pub fn broken(name: &Path, error: anyhow::Error) -> Self {
        say(format_args!("error: {error:#}"));
        Self::new(name, Status::Broken, error)
    }

    pub(super) fn rank(&self) -> Rank {
        // Floats that are not negative sort as their bits do.
        (self.status, Reverse(self.severity.to_bits()), self.name.clone().into())
    }

    pub fn to_json(&self) -> Value {
        let mut object = self.figures.clone();
        (object["name"], object["status"], object["message"]) =
            (json!(self.name), json!(self.status.word()), json!(self.message));
        object["match"] = json!(!self.status.fails());
        object
    }
}

/// As in "22 pictures differ, 1 is missing, 277 match".
pub(super) fn summary(verdicts: &[Verdict]) -> String {
    let mut statuses: Vec<Status> = verdicts.iter().map(|verdict| verdict.status).collect();
    statuses.sort();
    let all_are = |compared| verdicts.iter().all(|verdict| verdict.compared == compared);
    let noun = [(Compared::Picture, "picture"), (Compared::Model, "model")].into_iter().find(|&(it, _)| all_are(it));
    let noun = noun.map_or("file", |(_, noun)| noun);
    let clause = |(nth, same): (usize, &[Status])| {
        let number = usize::from(same.len() > 1);
        let noun = if nth == 0 { format!(" {noun}{}", ["", "s"][number]) } else { String::new() };
        format!("{}{noun} {}", same.len(), same[0].predicates()[number])
    };
    statuses.chunk_by(PartialEq::eq).enumerate().map(clause).collect::<Vec<_>>().join(", ")
}
