//! Sizing a cloud's points so that they just close into a surface.
//!
//! A scan is dense near the scanner and sparse far from it, so each cluster gets a size of its own. It is found
//! within the cluster, whose points are neighbours already, and needs no search tree.

use glam::Vec3;

use super::clusters::{Submesh, indices};
use super::faces::Primitive;
use super::{Mesh, MeshData};
use crate::lazy::made_once;
use crate::parallel;
use crate::simd::Float4;

/// A point reaches to this neighbour. The nearest would lie along a scan line, or be a chance twin. The sixth lies
/// across the gaps: even a random scatter then has holes in under 1% of its area.
const NEIGHBOUR: usize = 6;
/// How many of a cluster's points are measured, for their median.
const PROBES: usize = 7;
/// A radius is at most so many times the mesh's median, lest outliers become blots.
const MOST_SPREAD: f32 = 3.0;
/// And at most this share of the diagonal of the mesh's box: a few points are no surface.
const LARGEST: f32 = 0.01;

impl Mesh {
    /// Whether it is all points, with no normals and no more than one colour, and too many to be markers.
    pub(crate) fn is_bare_cloud(&self) -> bool {
        let is_bare = |submesh: &Submesh| submesh.primitive == Primitive::Point && !submesh.lit;
        let colors = &self.0.topology.faces.colors;
        self.0.topology.triangles.len() >= 256
            && !self.has_splats()
            && self.0.topology.clusters.submeshes.iter().all(is_bare)
            && colors.iter().all(|color| *color == colors[0])
    }

    /// For each cluster, the radius of its points in the mesh's units. Empty if the mesh has no points.
    pub(crate) fn point_radii(&self) -> &[f32] {
        made_once(&self.0.point_radii, || radii(&self.0)).as_slice()
    }
}

fn radii(mesh: &MeshData) -> Vec<f32> {
    let clusters = &mesh.topology.clusters;
    if clusters.submeshes.iter().all(|submesh| submesh.primitive != Primitive::Point) {
        return Vec::new();
    }
    let radii = parallel::map(&clusters.list, |cluster| match cluster.primitive {
        Primitive::Point => spacing(&mesh.geometry.vertices[indices(&cluster.vertices)]),
        _ => None,
    });
    let largest = (2.0 * f64::from(LARGEST) * mesh.bounds.half_size().as_dvec3().length()) as f32;
    let typical = median(radii.iter().flatten().copied().collect()).unwrap_or(largest);
    radii.into_iter().map(|radius| radius.unwrap_or(typical).min(MOST_SPREAD * typical).min(largest)).collect()
}

/// `None` if there are too few points to tell: most would lie at the cluster's border, and miss their neighbours.
fn spacing(points: &[Float4]) -> Option<f32> {
    if points.len() < 4 * NEIGHBOUR {
        return None;
    }
    let position = |point: &Float4| Vec3::from_slice(point).as_dvec3();
    let mut squares = Vec::with_capacity(points.len());
    let to_neighbour = |nth: usize| {
        let probe = position(&points[(2 * nth + 1) * points.len() / (2 * PROBES)]);
        squares.clear();
        squares
            .extend(points.iter().map(|point| position(point).distance_squared(probe)).filter(|&square| square > 0.0));
        (squares.len() >= NEIGHBOUR)
            .then(|| squares.select_nth_unstable_by(NEIGHBOUR - 1, f64::total_cmp).1.sqrt() as f32)
    };
    median((0..PROBES).filter_map(to_neighbour).collect())
}

fn median(mut values: Vec<f32>) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
