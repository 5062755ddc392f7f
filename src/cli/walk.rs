//! Listing the files in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glob::MatchOptions;
use softshade::MODEL_EXTENSIONS;
use softshade::saving::has_extension;
use walkdir::{DirEntry, WalkDir};

use super::root::Root;

pub const PICTURES: &[&str] = &["png", "apng", "jpg", "jpeg", "webp", "bmp", "tga", "ppm", "pgm", "pnm"];

/// Windows' shells leave `*` and `?` to the program. A path that exists, or that matches nothing, stays as it is.
pub fn expand_wildcards(given: &[PathBuf], root: &Root) -> Vec<PathBuf> {
    let options =
        MatchOptions { case_sensitive: !cfg!(windows), require_literal_leading_dot: true, ..MatchOptions::new() };
    let matches = |path: &PathBuf| {
        let is_there = || root.holds(path) && path.exists();
        // Brackets are common in names, and no wildcard on Windows.
        let pattern = path.to_str().filter(|text| text.contains(['*', '?']) && !is_there())?.replace('[', "[[]");
        let found = Vec::from_iter(glob::glob_with(&pattern, options).ok()?.flatten().filter(|path| root.holds(path)));
        (!found.is_empty()).then_some(found)
    };
    given.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}

/// The files at any depth that are wanted, sorted, as paths from `folder`. Hidden ones are left out.
fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool, root: &Root) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in visible_entries(folder) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let is_folder = || kind.is_dir() || kind.is_symlink() && root.holds_folder(path);
        if is_wanted(path) && !is_folder() {
            files.push(path.strip_prefix(folder)?.into());
        }
    }
    Ok(files)
}

/// All files but [evidence](is_evidence), in linked folders too: a comparison must pass over nothing.
pub fn all_files_in(folder: &Path, root: &Root) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting) = (Vec::new(), vec![(PathBuf::new(), Vec::new())]);
    while let Some((name, mut above)) = waiting.pop() {
        let place = folder.join(&name);
        above.push(place.canonicalize()?);
        for entry in visible_entries(&place) {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type());
            if kind.is_symlink() && entry.depth() > 0 && root.holds_folder(path) {
                let target = path.canonicalize()?;
                // One that leads back up would never end, and one within leads to what is listed anyway.
                if !above.iter().any(|above| above.starts_with(&target) || target.starts_with(above)) {
                    waiting.push((path.strip_prefix(folder)?.into(), above.clone()));
                }
            } else if !kind.is_dir() && entry.depth() > 0 && !is_evidence(path) {
                files.push(path.strip_prefix(folder)?.into());
            }
        }
    }
    Ok(files)
}

fn visible_entries(folder: &Path) -> impl Iterator<Item = Result<DirEntry>> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible);
    entries.map(move |entry| entry.with_context(|| format!("cannot list {}", folder.display())))
}

/// Like [`files_in`] for models.
pub fn models_in(folder: &Path, root: &Root) -> Result<Vec<PathBuf>> {
    files_in(folder, |path| has_extension(path, MODEL_EXTENSIONS), root)
}

/// Like [`files_in`] for scene files, without the template.
pub fn scenes_in(folder: &Path, template: Option<&Path>, root: &Root) -> Result<Vec<PathBuf>> {
    let mut names = files_in(folder, |path| has_extension(path, &["toml"]), root)?;
    let template = template.and_then(|template| template.canonicalize().ok());
    let is_template = |path: PathBuf| root.holds(&path) && path.canonicalize().ok() == template;
    names.retain(|name| template.is_none() || !is_template(folder.join(name)));
    Ok(names)
}

/// Like [`files_in`] for pictures.
pub fn pictures_in(folder: &Path, root: &Root) -> Result<Vec<PathBuf>> {
    files_in(folder, |path| has_extension(path, PICTURES) && !is_evidence(path), root)
}

/// Whether it is named as the pictures are that an earlier failure left.
fn is_evidence(path: &Path) -> bool {
    has_extension(path, PICTURES) && has_extension(&path.with_extension(""), &["actual", "diff", "flip"])
}

pub fn with_png_added(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".png");
    name.into()
}
