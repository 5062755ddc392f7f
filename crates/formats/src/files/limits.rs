//! How much a stranger's file may ask for.

use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::memory::Forecast;
use softshade_core::picture::Encoded;
use softshade_core::scene::Object;

use super::Files;

/// What an object takes while a model is read: itself in a list that grows, its name, and its place.
const OBJECT_BYTES: u64 = 3 * size_of::<Object>() as u64;

/// Bounds on what a file may make the loader do. Each default lies above real use. A file past one
/// is refused before the memory is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Triangles, lines and points, with each instance counted. The default is 500 million.
    pub triangles: u64,
    /// Objects, such as glTF primitives, with each instance counted. In other formats, an instance
    /// counts once for each material that its mesh uses. The default is 2 million.
    pub objects: u64,
    /// Pixels in one texture. The default is 16384 × 16384, and four times that is the most that works.
    pub texture_pixels: u64,
    /// Bytes in the files that the input names, and that textures, archives and compressed meshes unpack to, in all.
    /// The default is 8 GiB.
    pub unpacked_bytes: u64,
    /// Levels of glTF, FBX or COLLADA nodes, or 3MF components. The default is 1024.
    pub node_depth: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            triangles: 500_000_000,
            objects: 2_000_000,
            texture_pixels: 1 << 28,
            unpacked_bytes: 8 << 30,
            node_depth: 1024,
        }
    }
}

/// What a load has taken so far.
#[derive(Default)]
pub(super) struct Tally {
    pub triangles: u64,
    unpacked_bytes: u64,
    /// Of the unpacked bytes, those that may not have been taken yet.
    pending_bytes: u64,
    unpacking: Forecast,
    objects: Forecast,
}

impl Tally {
    /// What was unpacked so far has its memory.
    pub fn settle(&mut self) {
        (self.pending_bytes, self.unpacking) = Default::default();
    }
}

impl Files {
    /// Refuses triangles that would pass the limit, without counting them yet.
    pub fn admit_triangles(&self, path: &Path, count: u64) -> Result<()> {
        within(path, "triangles", self.tally.triangles.saturating_add(count), self.limits.triangles)
    }

    /// Refuses so many objects in all, if they would pass the limit or exhaust memory.
    pub fn admit_objects(&self, path: &Path, count: u64) -> Result<()> {
        within(path, "objects", count, self.limits.objects)?;
        self.tally.objects.raise_to(count.saturating_mul(OBJECT_BYTES))
    }

    pub fn count_triangles(&mut self, path: &Path, count: u64) -> Result<()> {
        self.admit_triangles(path, count).map(|()| self.tally.triangles += count)
    }

    pub fn admit_depth(&self, path: &Path, levels: u64) -> Result<()> {
        within(path, "node_depth", levels, self.limits.node_depth)
    }

    /// Accounts for memory that is about to be filled from fewer bytes than it takes.
    pub fn unpack(&mut self, path: &Path, bytes: u64) -> Result<()> {
        self.tally.unpacked_bytes = self.tally.unpacked_bytes.saturating_add(bytes);
        within(path, "unpacked_bytes", self.tally.unpacked_bytes, self.limits.unpacked_bytes)?;
        // What is made of them takes about as much again.
        self.tally.pending_bytes = self.tally.pending_bytes.saturating_add(bytes);
        self.tally.unpacking.raise_to(self.tally.pending_bytes.saturating_mul(2))
    }

    /// How many more bytes may be unpacked.
    pub fn bytes_left(&self) -> u64 {
        self.limits.unpacked_bytes.saturating_sub(self.tally.unpacked_bytes)
    }

    /// Holds a picture that is about to be decoded against the limits.
    pub fn admit_picture(&mut self, path: &Path, encoded: &Encoded<'_>, bytes_per_pixel: u64) -> Result<()> {
        let pixels = u64::from(encoded.size[0]) * u64::from(encoded.size[1]);
        // A mipmap's pages are then counted exactly in floats.
        within(path, "texture_pixels", pixels, self.limits.texture_pixels.min(1 << 30))?;
        self.unpack(path, bytes_per_pixel * pixels)
    }
}

/// `limit` names a field of [`Limits`].
fn within(path: &Path, limit: &'static str, asked: u64, allowed: u64) -> Result<()> {
    if asked <= allowed { Ok(()) } else { Err(Error::too_large(path, limit, asked, allowed)) }
}
