//! Files that the caller hands over, in place of the disk.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) struct InMemory {
    /// By plain name.
    files: BTreeMap<String, Vec<u8>>,
    /// Each plain name, by itself in lower case. The least wins, as on a disk.
    spellings: HashMap<String, String>,
}

impl InMemory {
    pub fn new(files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let files: BTreeMap<_, _> = files.map(|(name, bytes)| (plain(&name), bytes)).collect();
        Self { spellings: files.keys().rev().map(|name| (name.to_lowercase(), name.clone())).collect(), files }
    }

    /// The file's one name, and its content. The wrong letter case is forgiven.
    pub fn get(&self, path: &Path) -> Option<(&Path, &[u8])> {
        let name = plain(path);
        let in_any_case = || self.files.get_key_value(self.spellings.get(&name.to_lowercase())?);
        self.files.get_key_value(&name).or_else(in_any_case).map(|(name, bytes)| (name.as_ref(), &bytes[..]))
    }
}

/// With forward slashes, and no `.` or needless `..`.
fn plain(path: &Path) -> String {
    let (path, mut parts) = (path.to_string_lossy(), Vec::new());
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}
