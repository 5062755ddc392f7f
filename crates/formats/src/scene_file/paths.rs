//! The files that a scene file names.

use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};

use crate::files::Files;

/// The file that a key names.
pub(super) fn find(files: &Files, scene_file: &Path, key: &str, written: &str) -> Result<PathBuf> {
    let missing = || Error::invalid(key, format_args!("names {}, and there is no such file", files.sought(written)));
    files.find_as_written(scene_file, written).ok_or_else(missing)
}
