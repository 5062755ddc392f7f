//! The models that a folder stands for.
//!
//! Scripts and CI jobs name folders that hold more than softshade read when they were written. So a new format never
//! adds to a run unasked: it counts only with `--all-formats`, or where the run would otherwise fail for lack of input.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::fence::Fence;
use super::output::{has_extension, say};
use super::walk::files_in;

/// Those of release 1. This list never grows.
const FIRST_FORMATS: &[&str] = &["obj", "stl", "ply", "3mf", "gltf", "glb"];
const LATER_FORMATS: &[&str] = &["fbx", "dae", "zae", "off", "xyz", "xyzn", "xyzrgb", "pts"];

/// The extensions of every format.
pub fn model_extensions() -> Vec<&'static str> {
    [FIRST_FORMATS, LATER_FORMATS].concat()
}

#[derive(clap::Args)]
pub struct FolderArgs {
    /// In a folder, take every format, and not only OBJ, STL, PLY, 3MF and glTF
    #[arg(long)]
    all_formats: bool,
}

/// Sorted, as paths from their folder.
pub struct Models {
    pub taken: Vec<PathBuf>,
    /// For want of anything else.
    pub in_reserve: Vec<PathBuf>,
}

impl FolderArgs {
    pub fn models_in(&self, folder: &Path, fence: &Fence) -> Result<Models> {
        let all = files_in(folder, &model_extensions(), fence)?;
        let is_taken = |name: &PathBuf| self.all_formats || FIRST_FORMATS.iter().any(|end| has_extension(name, end));
        let (taken, in_reserve) = all.into_iter().partition(is_taken);
        Ok(Models { taken, in_reserve })
    }
}

pub fn note_passed_over(mut paths: impl Iterator<Item = PathBuf>) {
    let Some(first) = paths.next() else { return };
    let more = match paths.count() {
        0 => String::new(),
        rest => format!(" and {rest} more"),
    };
    say(format_args!("note: passed over {}{more}; --all-formats takes every format", first.display()));
}
