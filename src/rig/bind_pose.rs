//! A mesh before its morphs and its skin, with tangents that can follow them.

use std::collections::HashMap;

use glam::DVec3;

use super::vertices::Vertices;
use crate::error::Result;
use crate::mesh::{Faces, Mesh, NormalOptions, Tangents};

pub(crate) struct BindPose {
    pub vertices: Vertices,
    /// Without normals and tangents.
    pub faces: Faces,
}

impl BindPose {
    /// Drops the values that a file has past its last vertex.
    pub fn new(mut vertices: Vertices, mut faces: Faces) -> Self {
        let count = vertices.positions.len();
        vertices.normals.truncate(count);
        vertices.tangents.truncate(count);
        vertices.handedness.truncate(count);
        faces.colors.truncate(count);
        faces.second_uvs.truncate(count);
        Self { vertices, faces }
    }

    pub(super) fn mesh(&self, mut faces: Faces) -> Result<Mesh> {
        self.vertices.attach_to(&mut faces);
        build(&Vec::from_iter(self.vertices.positions.iter().map(DVec3::to_array)), faces)
    }

    /// Runs MikkTSpace, whose tangents are by corner, and splits each vertex at which they differ. Gives the vertex
    /// that each new one is a copy of.
    pub(super) fn generate_tangents(&mut self, uv_set: usize) -> Result<Vec<u32>> {
        let mesh = self.mesh(self.faces.clone())?;
        let (topology, normals) = (&mesh.0.topology, mesh.normals(NormalOptions::default())?);
        let Tangents::ByCorner(generated) = normals.tangents(&mesh.0, uv_set) else { return Ok(Vec::new()) };
        let corners =
            topology.clusters.source_triangles.iter().flat_map(|&nth| topology.triangles[nth as usize].corners);

        let Self { vertices, faces } = self;
        let mut tangents = vec![None; vertices.positions.len()];
        let (mut copies, mut originals) = (HashMap::new(), Vec::new());
        for (corner, &tangent) in corners.zip(generated.as_flattened()) {
            let vertex = topology.faces.vertex_of_corner[corner as usize];
            if *tangents[vertex as usize].get_or_insert(tangent) != tangent {
                let copy = copies.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
                    originals.push(vertex);
                    tangents.push(Some(tangent));
                    tangents.len() as u32 - 1
                });
                faces.vertex_of_corner[corner as usize] = *copy;
            }
        }
        append_copies(&mut vertices.positions, &originals);
        append_copies(&mut vertices.normals, &originals);
        append_copies(&mut faces.colors, &originals);
        append_copies(&mut faces.second_uvs, &originals);
        let tangents = tangents.into_iter().map(Option::unwrap_or_default);
        (vertices.tangents, vertices.handedness) =
            tangents.map(|[x, y, z, sign]| (DVec3::new(x.into(), y.into(), z.into()), sign)).unzip();
        Ok(originals)
    }
}

/// A whole new mesh, without the faces whose positions are not finite.
pub(super) fn build(positions: &[[f64; 3]], faces: Faces) -> Result<Mesh> {
    let (origin, positions) = Mesh::about_origin(positions);
    Mesh::from_faces(origin, positions, faces)
}

/// An empty list stays empty.
fn append_copies<T: Copy>(values: &mut Vec<T>, originals: &[u32]) {
    for &original in originals {
        values.extend(values.get(original as usize).copied());
    }
}
