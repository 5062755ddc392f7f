//! The files of a batch, their names, and their shards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use softshade::Reach;

use crate::cli::fence::Fence;
use crate::cli::output::{has_extension, is_standard_stream, say};
use crate::cli::walk::{models_in, scenes_in};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub path: PathBuf,
    /// What `{name}` stands for.
    pub name: PathBuf,
}

impl Input {
    pub fn may_refer_to_others(&self) -> bool {
        !is_standard_stream(&self.path) && !has_extension(&self.path, "stl") && !has_extension(&self.path, "3mf")
    }

    /// `None` if it may be a scene file, which can name any file.
    pub fn reach(&self) -> Option<Reach> {
        (!has_extension(&self.path, "toml")).then(|| Reach::of(&self.path))
    }
}

/// A file is named by its last part, and one in a folder by its path from there.
pub fn list(given: &[PathBuf], template: Option<&Path>, fence: &Fence) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in given {
        if is_standard_stream(path) || !fence.holds_folder(path) {
            let name = if is_standard_stream(path) { "stdin".as_ref() } else { path.file_name().unwrap_or_default() };
            inputs.push(Input { path: path.clone(), name: name.into() });
            continue;
        }
        let (models, scenes) = (models_in(path, fence)?, scenes_in(path, template, fence)?);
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

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: u32,
    count: u32,
}

impl Shard {
    /// By the CRC-32 of the name, so an input keeps its shard as others come and go.
    pub fn holds(self, input: &Input) -> bool {
        let parts: Vec<&[u8]> = input.name.iter().map(|part| part.as_encoded_bytes()).collect();
        let mut checksum = flate2::Crc::new();
        checksum.update(&parts.join(&b'/'));
        checksum.sum() % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        let shard =
            number.trim().parse().ok().zip(count.trim().parse().ok()).map(|(number, count)| Self { number, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .context("write K/N with K from 1 to N, as in 3/8")
    }
}
