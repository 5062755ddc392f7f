//! The files behind one load, and what there was to say about them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use softshade_core::error::{Error, Result, Warning};
use softshade_core::memory::{self, Forecast};
use softshade_core::picture::{Decoded, Encoded};
use softshade_core::scene::{Object, Texture};

use super::limits::{Limits, within};
use super::reach::Reach;
use super::references::{Finder, Scope};
use super::text::list;

/// What an object takes while a model is read: itself in a list that grows, its name, and its place.
const OBJECT_BYTES: u64 = 3 * size_of::<Object>() as u64;

pub(super) struct Sources {
    pub finder: Finder,
    pub limits: Limits,
    pub files: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    known_files: HashSet<PathBuf>,
    place_of_warning: HashMap<(PathBuf, String), usize>,
    /// `None` for a file that has been warned of.
    textures: HashMap<PathBuf, Option<Texture>>,
    unpacked_bytes: u64,
    triangles: u64,
    /// Of the unpacked bytes, those that may not have been taken yet.
    pending_bytes: u64,
    unpacking: Forecast,
    objects: Forecast,
}

impl Sources {
    pub fn new(finder: Finder, limits: Limits) -> Self {
        Self {
            finder,
            limits,
            files: Vec::new(),
            warnings: Vec::new(),
            known_files: HashSet::new(),
            place_of_warning: HashMap::new(),
            textures: HashMap::new(),
            unpacked_bytes: 0,
            triangles: 0,
            pending_bytes: 0,
            unpacking: Forecast::default(),
            objects: Forecast::default(),
            libraries: Vec::new(),
        }
    }

    /// For reading more of a file that is in memory.
    pub fn without_files(limits: Limits) -> Self {
        Self::new(Finder::new(Scope::Nowhere), limits)
    }

    /// Holds what `read` finds to a model's reach, unless it is confined already.
    pub fn near<T>(&mut self, model: &Path, read: impl FnOnce(&mut Self) -> T) -> T {
        if !matches!(self.finder.scope, Scope::Anywhere) {
            return read(self);
        }
        self.finder.scope = Scope::Near(model.with_file_name(""), Reach::of(model));
        let outcome = read(self);
        self.finder.scope = Scope::Anywhere;
        outcome
    }

    /// Reads a file that the caller named.
    pub fn read_input(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.finder.admit(path)?;
        if self.known_files.insert(path.into()) {
            self.files.push(path.into());
        }
        memory::reserve(self.finder.length(path))?;
        self.finder.read(path)
    }

    /// Reads a file that was found for another. A short document may name a huge one, or one many times over.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.unpack(path, self.finder.length(path))?;
        self.read_input(path)
    }

    /// Refuses triangles that would pass the limit, without counting them yet.
    pub fn admit_triangles(&self, path: &Path, count: u64) -> Result<()> {
        within(path, "triangles", self.triangles.saturating_add(count), self.limits.triangles)
    }

    /// Refuses so many objects in all, if they would pass the limit or exhaust memory.
    pub fn admit_objects(&self, path: &Path, count: u64) -> Result<()> {
        within(path, "objects", count, self.limits.objects)?;
        self.objects.raise_to(count.saturating_mul(OBJECT_BYTES))
    }

    pub fn count_triangles(&mut self, path: &Path, count: u64) -> Result<()> {
        self.admit_triangles(path, count).map(|()| self.triangles += count)
    }

    /// A template counts its input anew, once for each place that it puts it.
    pub fn forget_triangles(&mut self) {
        self.triangles = 0;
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

    /// Accounts for memory that is about to be filled from fewer bytes than it takes.
    pub fn unpack(&mut self, path: &Path, bytes: u64) -> Result<()> {
        self.unpacked_bytes = self.unpacked_bytes.saturating_add(bytes);
        within(path, "unpacked_bytes", self.unpacked_bytes, self.limits.unpacked_bytes)?;
        // What is made of them takes about as much again.
        self.pending_bytes = self.pending_bytes.saturating_add(bytes);
        self.unpacking.raise_to(self.pending_bytes.saturating_mul(2))
    }

    /// How many more bytes may be unpacked.
    #[cfg(feature = "fbx")]
    pub fn room_to_unpack(&self) -> u64 {
        self.limits.unpacked_bytes.saturating_sub(self.unpacked_bytes)
    }

    /// Holds a picture that is about to be decoded against the limits.
    pub fn admit_picture(&mut self, path: &Path, encoded: &Encoded<'_>, bytes_per_pixel: u64) -> Result<()> {
        let pixels = u64::from(encoded.size[0]) * u64::from(encoded.size[1]);
        // Texels are counted in 31 bits, mipmaps and padding included.
        within(path, "texture_pixels", pixels, self.limits.texture_pixels.min(1 << 30))?;
        self.unpack(path, bytes_per_pixel * pixels)
    }

    /// Decodes pictures on all cores. One past a limit fails them all; a broken one fails only itself.
    pub fn decode(&mut self, pictures: &[(&Path, &[u8])]) -> Result<Vec<Result<Texture>>> {
        (self.pending_bytes, self.unpacking) = Default::default();
        let headers: Vec<Result<Encoded<'_>>> =
            pictures.iter().map(|&(path, bytes)| Encoded::new(path, bytes)).collect();
        for (encoded, (path, _)) in headers.iter().zip(pictures) {
            encoded.as_ref().map_or(Ok(()), |encoded| self.admit_picture(path, encoded, 4))?;
        }
        // The largest go first, so that none is left to run alone at the end.
        let mut jobs: Vec<_> = headers.into_iter().enumerate().collect();
        jobs.sort_by_key(|&(nth, _)| Reverse(pictures[nth].1.len()));
        let decode =
            |encoded: Result<Encoded<'_>>| encoded?.decode().map(|Decoded { picture, .. }| Texture::new(picture));
        let mut done: Vec<_> = jobs.into_iter().par_bridge().map(|(nth, encoded)| (nth, decode(encoded))).collect();
        done.sort_by_key(|&(nth, _)| nth);
        (self.pending_bytes, self.unpacking) = Default::default();
        let unless_out_of_memory = |(_, texture)| match texture {
            Err(lack @ Error::OutOfMemory { .. }) => Err(lack),
            texture => Ok(texture),
        };
        done.into_iter().map(unless_out_of_memory).collect()
    }

    /// Reads each texture file that has not been read yet. Gives the faults of those that are unusable.
    pub fn read_textures<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) -> Result<Vec<Error>> {
        let (mut files, mut faults) = (Vec::new(), Vec::new());
        for path in paths {
            if !self.textures.contains_key(path) {
                self.textures.insert(path.into(), None);
                match self.read(path) {
                    Ok(bytes) => files.push((path, bytes)),
                    Err(refusal @ (Error::TooLarge { .. } | Error::OutOfMemory { .. })) => return Err(refusal),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        let decoded = self.decode(&files.iter().map(|(path, bytes)| (*path, &bytes[..])).collect::<Vec<_>>())?;
        for ((path, _), texture) in files.iter().zip(decoded) {
            self.textures.insert(path.into(), texture.map_err(|fault| faults.push(fault)).ok());
        }
        Ok(faults)
    }

    /// Takes each name as written and where it was found. A texture that is missing or broken is a
    /// warning, and the model still renders.
    pub fn read_optional_textures<'a>(
        &mut self,
        model: &Path,
        textures: impl Iterator<Item = (&'a str, Option<&'a Path>)>,
    ) -> Result<()> {
        let (found, lost): (Vec<_>, Vec<_>) = textures.partition(|(_, path)| path.is_some());
        let lost: BTreeSet<String> = lost.iter().map(|(written, _)| self.finder.sought(written)).collect();
        self.warn_of(model, "cannot find the texture", &Vec::from_iter(lost));
        let faults = self.read_textures(found.into_iter().filter_map(|(_, path)| path))?;
        self.warn_of(model, "skipped the texture", &faults.iter().map(Error::to_string).collect::<Vec<_>>());
        Ok(())
    }

    pub fn texture(&self, path: &Path) -> Option<Texture> {
        self.textures.get(path)?.clone()
    }
}
