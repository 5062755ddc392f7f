//! The keys of a scene file that are [`Settings`].

use std::collections::BTreeSet;
use std::path::Path;

use softshade_core::error::{Error, Result};

use super::paths;
use crate::files::Files;
use crate::settings::{Setting, Settings, Value};

/// Settings as a file has them, before their values are read.
pub(super) type Keys = Vec<(&'static Setting, Value)>;

/// The table whose settings apply to one object.
pub(super) const OBJECT: &str = "object";

/// Every table that holds a setting.
pub(super) fn tables() -> BTreeSet<&'static str> {
    Settings::all().iter().filter_map(|setting| Some(setting.key()?.split_once('.')?.0)).collect()
}

/// The settings of a table, each with its key there.
pub(super) fn keys_of(table: &str) -> impl Iterator<Item = (&'static str, &'static Setting)> {
    Settings::all()
        .iter()
        .filter_map(move |setting| Some((setting.key()?.strip_prefix(table)?.strip_prefix('.')?, setting)))
}

/// A file that a value names is sought as a mesh is.
pub(super) fn read(files: &mut Files, scene_file: &Path, keys: Keys) -> Result<Settings> {
    let mut settings = Settings::new();
    for (setting, value) in keys {
        let mut read_file = |written: &str| paths::read(files, scene_file, setting.name(), written);
        settings.set_with(setting.name(), value, &mut read_file)?;
    }
    Ok(settings)
}

/// Names a faulty setting by its table and key or, in an object, by its key alone.
pub(super) fn as_written(error: Error) -> Error {
    error.renamed(|name| {
        let key = Settings::all().iter().find(|setting| setting.name() == name)?.key()?;
        Some(key.split_once('.').filter(|&(table, _)| table == OBJECT).map_or(key, |(_, key)| key))
    })
}
