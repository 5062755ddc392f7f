//! The files that the arguments stand for, and their names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use softshade::Input;
use softshade::saving::is_standard_stream;

use crate::cli::output::say;
use crate::cli::root::Root;
use crate::cli::walk::{models_in, scenes_in};

/// A file is named by its last part, and one in a folder by its path from there.
pub fn list(given: &[PathBuf], template: Option<&Path>, root: &Root) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in given {
        if is_standard_stream(path) || !root.holds_folder(path) {
            inputs.push(Input::new(path));
            continue;
        }
        let (models, scenes) = (models_in(path, root)?, scenes_in(path, template, root)?);
        if !models.is_empty() && !scenes.is_empty() {
            say(format_args!("note: {} stands for its models; to draw its .toml files, name them", path.display()));
        }
        let input = |name: PathBuf| Input { path: path.join(&name), name };
        inputs.extend(if models.is_empty() { scenes } else { models }.into_iter().map(input));
    }
    ensure!(!inputs.is_empty(), "{} holds no model and no scene file", given[0].display());
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(input.clone()));
    Ok(inputs)
}
