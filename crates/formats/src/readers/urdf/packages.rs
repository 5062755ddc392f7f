//! Finding what a URDF names, with no ROS to ask where a package is.

use std::path::{Path, PathBuf};

use crate::files::{Files, PACKAGE_LEVELS_UP};

/// The package's name, and the path within it.
pub fn in_package(written: &str) -> Option<(&str, &str)> {
    let written = written.trim().trim_start_matches("file://");
    let of_url =
        || ["package://", "model://"].into_iter().find_map(|scheme| written.strip_prefix(scheme))?.split_once('/');
    written.strip_prefix("$(find ").and_then(|rest| rest.split_once(")/")).or_else(of_url)
}

/// A package is a folder of its name, in or above the URDF's. Failing that, the URDF's own has been renamed.
pub fn find(files: &Files, urdf: &Path, written: &str) -> Option<PathBuf> {
    let upward = |path: &str, levels| {
        (0..=levels).find_map(|up| files.find_as_written(urdf, &format!("{}{path}", "../".repeat(up))))
    };
    let found = match in_package(written) {
        Some((package, path)) => {
            upward(&format!("{package}/{path}"), PACKAGE_LEVELS_UP + 1).or_else(|| upward(path, PACKAGE_LEVELS_UP))
        }
        None => files
            .find_as_written(urdf, written.trim().trim_start_matches("file://"))
            .or_else(|| upward(written.trim(), 2)),
    };
    found.or_else(|| files.find_in(urdf, &[".", "meshes", "../meshes"], written))
}
