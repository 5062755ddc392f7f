//! The files that a scene file names.

use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::picture::Encoded;

use crate::files::Files;

/// The file that a key names.
pub(super) fn find(files: &Files, scene_file: &Path, key: &str, written: &str) -> Result<PathBuf> {
    let missing = || Error::invalid(key, format_args!("names {}, and there is no such file", files.sought(written)));
    files.find_as_written(scene_file, written).ok_or_else(missing)
}

/// With its content.
pub(super) fn read(files: &mut Files, scene_file: &Path, key: &str, written: &str) -> Result<(PathBuf, Vec<u8>)> {
    let path = find(files, scene_file, key, written)?;
    let bytes = files.read(&path)?;
    // A picture may become an environment, which has four floats to a pixel.
    Encoded::new(&path, &bytes).map_or(Ok(()), |encoded| files.admit_picture(&path, &encoded, 16))?;
    Ok((path, bytes))
}
