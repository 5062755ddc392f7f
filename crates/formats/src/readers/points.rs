//! A point cloud as a reader has it.

use std::path::Path;

use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::mesh::{Faces, Scalars};
use softshade_core::simd::Float4;

use super::vertex_colors::into_linear;
use crate::asset::{Asset, RawMesh};
use crate::files::Files;

/// Each list is empty, or has an entry for every point.
#[derive(Default)]
pub(super) struct Points {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    /// As they are written, with no alpha.
    pub colors: Vec<Float4>,
    pub properties: Vec<(String, Scalars)>,
}

impl Points {
    /// Roughly, until they are a mesh.
    pub const BYTES_EACH: u64 = 64;

    pub fn into_asset(self, files: &mut Files, path: &Path) -> Result<Asset> {
        let all = 0..self.positions.len() as u32;
        self.into_asset_of(all, files, path)
    }

    /// All keep their numbers, and some are drawn.
    pub fn into_asset_of(self, drawn: impl IntoIterator<Item = u32>, files: &mut Files, path: &Path) -> Result<Asset> {
        let properties = self.properties.iter().map(|(name, _)| name.clone()).collect();
        let mut faces = Faces::from_polygons(drawn.into_iter().map(|vertex| [vertex]));
        (faces.normals, faces.colors) = (faces.per_vertex(self.normals), into_linear(self.colors, false));
        faces.properties = self.properties;
        Ok(Asset { properties, ..Asset::of_object(RawMesh::new(self.positions, faces).into_object(files, path)?) })
    }
}
