//! What a pose changes in a mesh.

use glam::{DVec3, Vec3};
use softshade_core::mesh::Faces;
use softshade_core::simd::Float4;

/// Each list is by vertex, or empty.
#[derive(Clone)]
pub(crate) struct Vertices {
    pub positions: Vec<DVec3>,
    pub normals: Vec<DVec3>,
    pub tangents: Vec<DVec3>,
    /// The sign of each bitangent.
    pub handedness: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: DVec3,
    pub normal: Option<DVec3>,
    /// With its handedness.
    pub tangent: Option<(DVec3, f32)>,
}

impl Vertices {
    /// Gives the faces these normals and tangents.
    pub fn attach_to(&self, faces: &mut Faces) {
        faces.normals = faces.per_vertex(self.normals.iter().map(|normal| normal.as_vec3()).collect());
        faces.tangents = self.tangents.iter().copied().zip(self.handedness.iter().copied()).map(packed).collect();
    }

    pub fn morph(&mut self, target: &MorphTarget, weight: f64) {
        (0..self.positions.len()).for_each(|vertex| self.set(vertex, target.apply(vertex, weight, self.get(vertex))));
    }

    #[inline]
    pub(super) fn get(&self, vertex: usize) -> Vertex {
        Vertex {
            position: self.positions[vertex],
            normal: self.normals.get(vertex).copied(),
            tangent: self.tangents.get(vertex).map(|&tangent| (tangent, self.handedness[vertex])),
        }
    }

    pub(super) fn set(&mut self, vertex: usize, Vertex { position, normal, tangent }: Vertex) {
        self.positions[vertex] = position;
        if let Some(normal) = normal {
            self.normals[vertex] = normal;
        }
        if let Some(tangent) = tangent {
            (self.tangents[vertex], self.handedness[vertex]) = tangent;
        }
    }
}

/// A tangent and its handedness, as a mesh keeps them.
#[inline]
pub(super) fn packed((tangent, sign): (DVec3, f32)) -> Float4 {
    [tangent.x as f32, tangent.y as f32, tangent.z as f32, sign]
}

/// A blend shape: offsets by vertex, at a weight of 1. Where a list ends, they are zero.
#[derive(Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

impl MorphTarget {
    #[inline]
    pub(super) fn apply(&self, nth: usize, weight: f64, vertex: Vertex) -> Vertex {
        let shift = |value: DVec3, by: &[Vec3]| by.get(nth).map_or(value, |by| value + by.as_dvec3() * weight);
        Vertex {
            position: shift(vertex.position, &self.positions),
            normal: vertex.normal.map(|normal| shift(normal, &self.normals)),
            tangent: vertex.tangent.map(|(tangent, sign)| (shift(tangent, &self.tangents), sign)),
        }
    }
}
