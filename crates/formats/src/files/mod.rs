//! Every file behind one load: [finding](find) it, confining it to a [`Scope`], counting it against the [`limits`], and
//! what there was to say about it. No reader touches the disk but through [`Files`].

#[cfg(any(feature = "3mf", feature = "collada"))]
mod archive;
mod find;
mod in_memory;
mod limits;
mod number_maps;
mod reach;
mod root;
mod textures;
mod whole;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

#[cfg(any(feature = "3mf", feature = "collada"))]
pub(crate) use archive::Archive;
use find::Listings;
pub(crate) use find::{Scope, last_part};
pub(crate) use in_memory::InMemory;
pub use limits::Limits;
use limits::Tally;
pub(crate) use reach::PACKAGE_LEVELS_UP;
pub use reach::Reach;
pub(crate) use root::Root;
use softshade_core::error::{Result, Warning};
use softshade_core::memory;
use softshade_core::scene::Texture;
pub(crate) use textures::Image;

use crate::text::list;

#[derive(Default)]
pub(crate) struct Files {
    pub limits: Limits,
    pub wants_fine_surfaces: bool,
    /// Of all that were read, in that order.
    pub paths: Vec<PathBuf>,
    /// Those of them that are MTL files.
    pub libraries: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    scope: Scope,
    listings: Listings,
    tally: Tally,
    known_paths: HashSet<PathBuf>,
    place_of_warning: HashMap<(PathBuf, String), usize>,
    /// `None` for a file that has been warned of.
    textures: HashMap<PathBuf, Option<Texture>>,
}

impl Files {
    pub fn new(scope: Scope, limits: Limits) -> Self {
        Self { scope, limits, ..Self::default() }
    }

    /// For reading more of a file that is in memory.
    pub fn none(limits: Limits) -> Self {
        Self::new(Scope::Nowhere, limits)
    }

    /// Holds what `read` finds to a model's reach, unless it is confined already.
    pub fn near<T>(&mut self, model: &Path, read: impl FnOnce(&mut Self) -> T) -> T {
        if !matches!(self.scope, Scope::Anywhere) {
            return read(self);
        }
        self.scope = Scope::Near(model.with_file_name(""), Reach::of(model));
        let outcome = read(self);
        self.scope = Scope::Anywhere;
        outcome
    }

    /// Reads a file that the caller named.
    pub fn read_input(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.admit(path)?;
        if self.known_paths.insert(path.into()) {
            self.paths.push(path.into());
        }
        memory::reserve(self.length(path))?;
        self.content(path)
    }

    /// Reads a file that was found for another. A short document may name a huge one, or one many times over.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.unpack(path, self.length(path))?;
        self.read_input(path)
    }

    /// A template is the user's own file. It counts its input's triangles anew, once for each place that it puts it.
    pub fn begin_template(&mut self) {
        if matches!(self.scope, Scope::Nowhere) {
            self.scope = Scope::Anywhere;
        }
        self.tally.triangles = 0;
    }

    pub fn warn_of_unusable_faces(&mut self, path: &Path, count: usize) {
        self.warn(path, "skipped a face with a position that is not a finite number", count);
    }

    /// Adds to the count of a kind of warning. A count of zero says nothing.
    pub fn warn(&mut self, path: &Path, message: impl Into<String>, count: usize) {
        if count > 0 {
            let place =
                *self.place_of_warning.entry((path.into(), message.into())).or_insert_with_key(|(path, message)| {
                    self.warnings.push(Warning { path: path.clone(), message: message.clone(), count: 0 });
                    self.warnings.len() - 1
                });
            self.warnings[place].count += count;
        }
    }

    /// Warns once of all the things of a kind, by name.
    pub fn warn_of(&mut self, path: &Path, kind: &str, things: &[impl AsRef<str>]) {
        self.warn(path, format!("{kind} {}", list(things)), things.len());
    }
}
