//! Finding the file that another one names, perhaps on another system.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use softshade_core::error::{Error, Result};
use softshade_core::sort;

use super::{Files, InMemory, Reach, Root, whole};
use crate::text::excerpt;

/// Where files may be read from.
#[derive(Default)]
pub(crate) enum Scope {
    Anywhere,
    /// Around the model in this folder, as the user spelt it.
    Near(PathBuf, Reach),
    /// Outside it, a file or folder that exists looks just like one that does not.
    Within(Root),
    InMemory(Arc<InMemory>),
    #[default]
    Nowhere,
}

/// By canonical folder, and then by name in lower case. Each folder is listed once.
pub(super) type Listings = Mutex<HashMap<PathBuf, HashMap<String, OsString>>>;

impl Files {
    /// Tries the name as written, and then its last part beside `referrer`: exporters write the paths
    /// of their own machine. MeshLab writes `<this>` for the referrer's own name. A link's files may lie beside its
    /// target.
    pub fn find(&self, referrer: &Path, written: &str) -> Option<PathBuf> {
        let own_name = referrer.file_stem().unwrap_or_default().to_string_lossy();
        let name = written.trim().trim_matches(['"', '\'']).replacen("<this>", &own_name, 2);
        self.find_as_written(referrer, &name).or_else(|| self.find_as_written(referrer, last_part(&name))).or_else(
            || {
                let is_linked = matches!(self.scope, Scope::Near(..)) && referrer.is_symlink();
                self.find(&is_linked.then(|| referrer.canonicalize().ok())??, written)
            },
        )
    }

    /// By its last part, in the first of these folders beside `referrer` that has it.
    pub fn find_in(&self, referrer: &Path, folders: &[&str], written: &str) -> Option<PathBuf> {
        folders.iter().find_map(|folder| self.find_as_written(referrer, &format!("{folder}/{}", last_part(written))))
    }

    /// Backslashes and the wrong letter case are forgiven. Only a regular file counts: reading a pipe
    /// or a device might never end.
    pub fn find_as_written(&self, referrer: &Path, written: &str) -> Option<PathBuf> {
        let name = written.replace('\\', "/");
        // On Windows, that names another machine.
        if name.starts_with("//") {
            return None;
        }
        // `path` is spelt as the user knows it, and `place` is where that leads.
        let mut path = referrer.with_file_name("");
        let mut place = match &self.scope {
            Scope::Anywhere | Scope::Near(..) => path.clone(),
            Scope::Within(root) => root.locate(&path)?,
            Scope::InMemory(files) => return files.get(&path.join(name)).map(|(name, _)| name.into()),
            Scope::Nowhere => return None,
        };
        for part in Path::new(&name).components() {
            if let Some(next) = self.step(&place, part) {
                path.push(part);
                place = next;
            } else {
                let spelling = self.in_any_case(&place, part.as_os_str())?;
                place = self.step(&place, Component::Normal(&spelling))?;
                path.push(spelling);
            }
        }
        (self.allows(&place) && path.is_file()).then_some(path)
    }

    /// Names something that was not found, for a message.
    pub fn sought(&self, written: &str) -> String {
        match &self.scope {
            Scope::Within(root) => format!("{} within {}", excerpt(written), root.folder.display()),
            Scope::InMemory(_) => format!("{} among the files given", excerpt(written)),
            Scope::Near(folder, _) if may_lead_out(folder, written) => {
                format!("{} near the model (--root DIR lets it read further)", excerpt(written))
            }
            Scope::Anywhere | Scope::Near(..) | Scope::Nowhere => excerpt(written),
        }
    }

    /// The same for all ways of naming a file that has been found.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self.scope {
            Scope::InMemory(_) => path.into(),
            _ => path.canonicalize().unwrap_or_else(|_| path.into()),
        }
    }

    /// In bytes, of a file that has been found.
    pub(super) fn length(&self, path: &Path) -> u64 {
        match &self.scope {
            Scope::InMemory(files) => files.get(path).map_or(0, |(_, bytes)| bytes.len() as u64),
            _ => path.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    pub(super) fn content(&self, path: &Path) -> Result<Vec<u8>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not among the files given");
        match &self.scope {
            Scope::InMemory(files) => files.get(path).map(|(_, bytes)| bytes.into()).ok_or_else(missing),
            _ => whole::read(path),
        }
        .map_err(|cause| Error::read(path, cause))
    }

    pub fn admit(&self, path: &Path) -> Result<()> {
        match &self.scope {
            Scope::Within(root) if !root.locate(path).is_some_and(|place| root.holds(&place)) => {
                let backs_out = path.components().any(|part| part == Component::ParentDir);
                let hint = if backs_out { ", and `..` is not followed out of other folders" } else { "" };
                let cause = format!("there is no such file within {}{hint}", root.folder.display());
                Err(Error::read(path, io::Error::new(io::ErrorKind::NotFound, cause)))
            }
            _ => Ok(()),
        }
    }

    fn allows(&self, place: &Path) -> bool {
        match &self.scope {
            Scope::Anywhere => true,
            Scope::Near(_, reach) => place.canonicalize().is_ok_and(|place| reach.holds(&place)),
            Scope::Within(root) => root.holds(place),
            Scope::InMemory(_) | Scope::Nowhere => false,
        }
    }

    fn step(&self, place: &Path, part: Component<'_>) -> Option<PathBuf> {
        match &self.scope {
            Scope::Within(root) => root.step(place, part),
            _ => Some(place.join(part)).filter(|next| next.exists()),
        }
    }

    fn in_any_case(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        // The way to a folder of assets leads through one that is out of reach.
        let may_list = matches!(self.scope, Scope::Near(..)) || self.allows(folder);
        let folder = may_list.then(|| folder.join("."))?.canonicalize().ok()?;
        let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
        let mut listings = self.listings.lock().ok()?;
        let listing = listings.entry(folder).or_insert_with_key(|folder| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let mut names: Vec<OsString> = entries.map(|entry| entry.file_name()).collect();
            // The least wins, because the order of a listing differs between systems.
            sort::by(&mut names, Ord::cmp);
            names.into_iter().rev().map(|name| (lower(&name), name)).collect()
        });
        listing.get(&lower(name)).cloned()
    }
}

/// Of a path from any system.
pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// By the name and the model's own folder alone, so that no message tells whether a file out of reach exists.
fn may_lead_out(folder: &Path, written: &str) -> bool {
    let name = PathBuf::from(written.trim().trim_matches(['"', '\'']).trim_start_matches("file:").replace('\\', "/"));
    let is_link = |part: &Path| part != "" && folder.join(part).is_symlink();
    !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        || name.ancestors().any(is_link)
}
