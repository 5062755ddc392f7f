//! Tangents for normal maps, by MikkTSpace: the convention that such maps are baked in.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use rayon::prelude::*;

use super::{MeshData, Normals};
use crate::simd::Float4;

/// For each triangle in cluster order, each corner's tangent and the sign of its bitangent.
pub(super) fn tangents(mesh: &MeshData, normals: &Normals, uv_set: usize) -> Vec<[Float4; 3]> {
    let (faces, triangles) = (&mesh.topology.faces, &mesh.topology.triangles);
    let mut surface = Surface { mesh, normals, uv_set, tangents: vec![[[1.0, 0.0, 0.0, 1.0]; 3]; triangles.len()] };
    // A file's tangents belong with its normals.
    let own = mesh.own_tangents();
    if own.is_empty() || normals.were_generated() {
        // Its error type has no variants.
        _ = bevy_mikktspace::generate_tangents(&mut surface);
    } else {
        for (tangents, triangle) in surface.tangents.iter_mut().zip(triangles) {
            *tangents = triangle.corners.map(|corner| own[faces.vertex_of_corner[corner as usize] as usize]);
        }
    }
    mesh.topology.clusters.source_triangles.par_iter().map(|&nth| surface.tangents[nth as usize]).collect()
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
