//! How much a stranger's file may ask for.

use std::path::Path;

use softshade_core::error::{Error, Result};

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

/// `limit` names a field of [`Limits`].
pub(super) fn within(path: &Path, limit: &'static str, asked: u64, allowed: u64) -> Result<()> {
    if asked <= allowed { Ok(()) } else { Err(Error::too_large(path, limit, asked, allowed)) }
}
