//! A mesh's separate bodies, and the faces of a CAD model.

use std::sync::Arc;

use super::points::weld;
use super::{Bounds, DisjointSets, Mesh, MeshData};

impl MeshData {
    /// For each vertex, the first that polygons join it to, once it stands for a point.
    pub(super) fn components(&self, point_of: impl Fn(u32) -> u32) -> Vec<u32> {
        let mut sets = DisjointSets::new(self.positions.len());
        (0..self.topology.triangles.len()).for_each(|triangle| sets.join(&self.vertices_of(triangle).map(&point_of)));
        (0..self.positions.len() as u32).map(|vertex| sets.root(point_of(vertex))).collect()
    }
}

impl Mesh {
    /// With each body moved away from the middle, by so many times its distance from there. A cloud is one body, as is
    /// what is deformed.
    pub(crate) fn exploded(&self, factor: f64) -> Self {
        let mesh = &*self.0;
        if self.triangle_count() == 0 || mesh.deformed.is_some() {
            return self.clone();
        }
        let points = weld(&mesh.positions);
        let (bodies, mut bounds) =
            (mesh.components(|vertex| points[vertex as usize]), vec![Bounds::EMPTY; points.len()]);
        for (&body, &position) in bodies.iter().zip(&mesh.positions) {
            bounds[body as usize] = bounds[body as usize].union(Bounds::point(position));
        }
        let away = |body: u32| (bounds[body as usize].centre() - mesh.bounds.centre()) * factor as f32;
        let positions = mesh.positions.iter().zip(bodies).map(|(position, body)| position + away(body)).collect();
        Self(Arc::new(MeshData::new(mesh.origin, positions, mesh.topology.clone(), None)))
    }
}
