//! Tangents for normal maps, by MikkTSpace: the convention that such maps are baked in.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};

use super::{MeshData, Normals};
use crate::parallel;
use crate::simd::Float4;

/// Tangents, each with the sign of its bitangent.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Tangents<'a> {
    /// The mesh's own.
    ByVertex(&'a [Float4]),
    /// Generated, for each triangle in cluster order.
    ByCorner(&'a [[Float4; 3]]),
}

/// For each triangle in cluster order.
pub(super) fn generate(mesh: &MeshData, normals: &Normals, uv_set: usize) -> Vec<[Float4; 3]> {
    let tangents = vec![[[1.0, 0.0, 0.0, 1.0]; 3]; mesh.topology.triangles.len()];
    let mut surface = Surface { mesh, normals, uv_set, tangents };
    // Its error type has no variants.
    _ = bevy_mikktspace::generate_tangents(&mut surface);
    parallel::map_slice(&mesh.topology.clusters.source_triangles, |&nth| surface.tangents[nth as usize])
}

struct Surface<'a> {
    mesh: &'a MeshData,
    normals: &'a Normals,
    uv_set: usize,
    tangents: Vec<[Float4; 3]>,
}

impl Surface<'_> {
    fn corner(&self, triangle: usize, nth: usize) -> usize {
        self.mesh.topology.triangles[triangle].corners[nth] as usize
    }
}

/// The crate's default takes `acos` from the platform.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Portable> for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.topology.triangles.partition_point(|triangle| !triangle.is_stroke())
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, triangle: usize, nth: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.topology.faces.vertex_of_corner[self.corner(triangle, nth)] as usize].into()
    }

    fn normal(&self, triangle: usize, nth: usize) -> [f32; 3] {
        self.normals.of_corner(self.corner(triangle, nth)).into()
    }

    fn tex_coord(&self, triangle: usize, nth: usize) -> [f32; 2] {
        self.mesh.topology.faces.uv(self.uv_set, self.corner(triangle, nth)).into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, triangle: usize, nth: usize) {
        self.tangents[triangle][nth] = space.unwrap_or_default().tangent_encoded();
    }
}
