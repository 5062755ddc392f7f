//! Listing the files in a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::fence::Fence;
use super::output::has_extension;

pub const PICTURES: &[&str] = &["png", "apng", "jpg", "jpeg", "webp", "bmp", "tga", "ppm", "pgm", "pnm"];

/// The files at any depth that have one of the extensions, sorted, as paths from `folder`. Hidden ones are left out.
pub fn files_in(folder: &Path, extensions: &[&str], fence: &Fence) -> Result<Vec<PathBuf>> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let is_folder = || kind.is_dir() || kind.is_symlink() && fence.holds_folder(path);
        if extensions.iter().any(|extension| has_extension(path, extension)) && !is_folder() {
            files.push(path.strip_prefix(folder)?.into());
        }
    }
    Ok(files)
}

/// Like [`files_in`] for scene files, without the template.
pub fn scenes_in(folder: &Path, template: Option<&Path>, fence: &Fence) -> Result<Vec<PathBuf>> {
    let mut names = files_in(folder, &["toml"], fence)?;
    let template = template.and_then(|template| template.canonicalize().ok());
    let is_template = |path: PathBuf| fence.holds(&path) && path.canonicalize().ok() == template;
    names.retain(|name| template.is_none() || !is_template(folder.join(name)));
    Ok(names)
}

/// Like [`files_in`], without the actual and diff pictures that an earlier failure left.
pub fn pictures_in(folder: &Path, fence: &Fence) -> Result<Vec<PathBuf>> {
    let is_evidence =
        |path: &Path| ["actual", "diff", "flip"].iter().any(|kind| has_extension(&path.with_extension(""), kind));
    Ok(files_in(folder, PICTURES, fence)?.into_iter().filter(|path| !is_evidence(path)).collect())
}

pub fn with_png_added(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".png");
    name.into()
}
