//! The files that a scene file names.

use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};

use crate::load::model::Model;
use crate::load::sources::Sources;

pub(in crate::load) type ReadModel = fn(&mut Sources, &Path, Vec<u8>) -> Result<Model>;

/// The file that a key names.
pub(super) fn find(sources: &Sources, scene_file: &Path, key: &str, written: &str) -> Result<PathBuf> {
    let missing =
        || Error::invalid(key, format_args!("names {}, and there is no such file", sources.finder.sought(written)));
    sources.finder.find_as_written(scene_file, written).ok_or_else(missing)
}
