//! The normal and area of each polygon.

use glam::Vec3;

use super::rules::Rules;
use crate::mesh::{Bounds, MeshData};
use crate::parallel;

#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct FaceNormal {
    /// Zero for a face without area.
    pub unit: Vec3,
    /// As a share of the square on the mesh's size, so that any units fit an `f32`.
    pub area: f32,
}

impl FaceNormal {
    pub fn exists(&self) -> bool {
        self.unit != Vec3::ZERO
    }
}

/// Faces whose normals are not generated are left at zero.
pub(super) fn face_normals(mesh: &MeshData, rules: &Rules) -> Vec<FaceNormal> {
    let size = f64::from(mesh.bounds.half_size().max_element());
    let one = |face: usize| if rules[face].generates() { face_normal(mesh, face, size) } else { FaceNormal::default() };
    parallel::from_fn(mesh.topology.faces.len(), one)
}

fn face_normal(mesh: &MeshData, face: usize, mesh_size: f64) -> FaceNormal {
    let faces = &mesh.topology.faces;
    let area_vector = faces.area_vector(face, &mesh.positions);
    let mut bounds = Bounds::EMPTY;
    for &vertex in faces.vertices(face) {
        bounds = bounds.union(Bounds::point(mesh.positions[vertex as usize]));
    }
    // Rounding moves each coordinate by up to half a unit in its last place, and so lends a face
    // that has no area about this much, in a direction that means nothing.
    let rounding = (bounds.min.abs().max(bounds.max.abs()) * f32::EPSILON).as_dvec3();
    let span = bounds.max.as_dvec3() - bounds.min.as_dvec3();
    let noise = |a: usize, b: usize| rounding[a] * span[b] + rounding[b] * span[a];
    let has_area = area_vector.abs().cmpgt([noise(1, 2), noise(2, 0), noise(0, 1)].into()).any();

    match area_vector.try_normalize() {
        Some(unit) if has_area => {
            FaceNormal { unit: unit.as_vec3(), area: (area_vector.length() / (mesh_size * mesh_size)) as f32 }
        }
        _ => FaceNormal::default(),
    }
}
