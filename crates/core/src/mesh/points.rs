//! Welding: all vertices at one position are one point.

use glam::Vec3;

use super::MeshData;
use super::weld::first_at_position;
use crate::{parallel, sort};

/// For each vertex, the first vertex at the same position, which stands for the point.
pub(super) fn weld(positions: &[Vec3]) -> Vec<u32> {
    first_at_position(positions.len(), |vertex| positions[vertex].to_array().map(bits))
}

/// The number of distinct pairs of point and `attribute` among the corners that are drawn.
pub(super) fn count_distinct(mesh: &MeshData, attribute: impl Fn(usize) -> Vec3 + Sync) -> usize {
    let point_of_vertex = weld(&mesh.positions);
    let pair = |corner: u32| {
        let [x, y, z] = attribute(corner as usize).to_array().map(bits);
        [point_of_vertex[mesh.topology.faces.vertex_of_corner[corner as usize] as usize], x, y, z]
    };
    let mut pairs: Vec<[u32; 4]> =
        parallel::map_slice(&mesh.topology.triangles, |triangle| triangle.corners.map(pair)).into_flattened();
    sort::in_parallel(&mut pairs);
    pairs.dedup();
    pairs.len()
}

/// Adding zero turns -0 into 0.
fn bits(coordinate: f32) -> u32 {
    (coordinate + 0.0).to_bits()
}

/// The corners at each point, in file order.
pub(super) struct CornersByPoint {
    /// Where each point's corners begin, and then their number.
    pub starts: Vec<u32>,
    pub corners: Vec<u32>,
}

impl CornersByPoint {
    /// A counting sort of `(corner, point)` pairs.
    pub fn new(point_count: usize, pairs: impl Iterator<Item = (usize, u32)> + Clone) -> Self {
        // Offset by two, so that filling leaves each point's start in its place.
        let mut starts = vec![0; point_count + 2];
        pairs.clone().for_each(|(_, point)| starts[point as usize + 2] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        let mut corners = vec![0; starts[point_count + 1] as usize];
        pairs.for_each(|(corner, point)| {
            let next = &mut starts[point as usize + 1];
            corners[*next as usize] = corner as u32;
            *next += 1;
        });
        starts.pop();
        Self { starts, corners }
    }
}
