//! Keeping a stranger's paths and links from steering what is written, or from telling what lies outside the root.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use softshade::Loader;

use super::output::is_standard_stream;

/// The folder of `--root`, if any. Links in it came with the inputs; those elsewhere are the user's own.
#[derive(Default)]
pub struct Fence {
    /// Canonical.
    root: Option<PathBuf>,
    loader: Loader,
}

impl Fence {
    pub fn around(root: Option<&Path>) -> Self {
        let loader = root.into_iter().fold(Loader::new(), Loader::with_root);
        Self { root: root.and_then(|root| root.canonicalize().ok()), loader }
    }

    /// Comes before the system is asked anything about an input.
    pub fn admit_input(&self, input: &Path) -> Result<()> {
        Ok(if is_standard_stream(input) { Ok(()) } else { self.loader.admit(input) }?)
    }

    pub fn holds(&self, input: &Path) -> bool {
        self.admit_input(input).is_ok()
    }

    /// One that is shut out counts as a file, and is refused when it is read.
    pub fn holds_folder(&self, input: &Path) -> bool {
        self.holds(input) && input.is_dir()
    }

    /// Comes before anything is written, made or removed at `output`.
    pub fn admit(&self, output: &Path) -> Result<()> {
        let Some(root) = &self.root else { return Ok(()) };
        // No system follows more.
        const MOST_LINKS: usize = 64;
        let mut path = std::path::absolute(output)?;
        for _ in 0..MOST_LINKS {
            let Some((link, rest)) = first_link(&path) else { break };
            let folder = link.with_file_name("").canonicalize()?;
            if folder.starts_with(root) {
                bail!(
                    "will not write {}: {} is a link under --root; remove it, or write elsewhere",
                    output.display(),
                    link.display()
                );
            }
            path = folder.join(link.read_link()?).join(rest);
        }
        Ok(())
    }
}

/// The first link on the way along an absolute path, and what follows it.
fn first_link(path: &Path) -> Option<(PathBuf, &Path)> {
    let (mut here, mut parts) = (PathBuf::new(), path.components());
    loop {
        match parts.next()? {
            // By hand, since the folder that it leaves may be yet to be made.
            Component::ParentDir => _ = here.pop(),
            part => here.push(part),
        }
        if here.is_symlink() {
            return Some((here, parts.as_path()));
        }
    }
}
