//! The folder that a load may not leave.
//!
//! The system would resolve `../private/../root/a.obj` only if `private` exists, and so tell a stranger
//! that it does. Paths are therefore walked here, part by part, and a walk ends where it would learn
//! anything of what lies outside.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

pub(crate) struct Root {
    /// Canonical, as is every place that a walk reaches.
    pub folder: PathBuf,
    /// The folders and links on the way to the root, as it was given and as it really is.
    approach: HashSet<PathBuf>,
}

impl Root {
    /// As many as Linux follows.
    const MOST_LINKS: u32 = 40;

    pub fn new(given: &Path) -> io::Result<Self> {
        let (folder, given) = (given.canonicalize()?, std::path::absolute(given)?);
        let mut approach = HashSet::new();
        for ancestor in given.ancestors() {
            approach.extend(ancestor.canonicalize()?.ancestors().map(PathBuf::from));
            if let Some((parent, name)) = ancestor.parent().zip(ancestor.file_name()) {
                approach.insert(parent.canonicalize()?.join(name));
            }
        }
        Ok(Self { folder, approach })
    }

    pub fn holds(&self, place: &Path) -> bool {
        place.starts_with(&self.folder)
    }

    /// Where the caller's own path leads. It may come by any link, but may not back out of a folder
    /// unless that is known to exist.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let start = if path.is_relative() { Path::new(".").canonicalize().ok()? } else { PathBuf::new() };
        path.components().try_fold(start.clone(), |here, part| match part {
            _ if self.holds(&here) => self.step(&here, part),
            Component::Normal(name) => here.join(name).canonicalize().ok(),
            Component::ParentDir if !self.approach.contains(&here) && !start.starts_with(&here) => None,
            _ => self.step(&here, part),
        })
    }

    /// Where one part of a stranger's path leads. Outside the root, only its approach can be walked.
    pub fn step(&self, here: &Path, part: Component<'_>) -> Option<PathBuf> {
        self.follow(here, part, &mut 0)
    }

    fn follow(&self, here: &Path, part: Component<'_>, links: &mut u32) -> Option<PathBuf> {
        let next = here.join(part);
        match part {
            Component::Prefix(_) => Some(next),
            Component::RootDir => next.canonicalize().ok(),
            Component::CurDir => Some(here.into()),
            Component::ParentDir => Some(here.parent().unwrap_or(here).into()),
            Component::Normal(_) if !self.holds(here) => self.approach.get(&next)?.canonicalize().ok(),
            Component::Normal(_) if next.symlink_metadata().ok()?.is_symlink() => {
                *links += 1;
                let target = next.read_link().ok().filter(|_| *links <= Self::MOST_LINKS)?;
                target.components().try_fold(here.into(), |here: PathBuf, part| self.follow(&here, part, links))
            }
            Component::Normal(_) => Some(next),
        }
    }
}
