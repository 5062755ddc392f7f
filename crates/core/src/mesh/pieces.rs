//! A mesh's connected pieces, for telling a subject from what lies around it.

use glam::Vec3;

use super::bounds::Bounds;
use super::clusters::indices;
use super::disjoint_sets::DisjointSets;
use super::faces::Primitive;
use super::{Mesh, MeshData};
use crate::lazy::made_once;
use crate::sort;

/// A mesh of more pieces, such as foliage or a soup of triangles, has its neighbours taken together.
const MANY: usize = 4096;
/// The most clusters of such a mesh that are left in their separate pieces.
const MOST_SCATTERED_CLUSTERS: usize = 256;

/// Triangles, lines or points that hang together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub bounds: Bounds,
    pub primitives: u32,
    /// That of its first triangle, as a number in [`Clusters::submeshes`](super::clusters::Clusters::submeshes).
    pub submesh: u32,
}

impl Mesh {
    pub(crate) fn pieces(&self) -> &[Piece] {
        made_once(&self.0.pieces, || find(&self.0)).as_slice()
    }
}

fn find(mesh: &MeshData) -> Vec<Piece> {
    let clusters = &mesh.topology.clusters;
    let mut sets = DisjointSets::new(mesh.positions.len());
    for cluster in &clusters.list {
        let vertices = &clusters.source_vertices[indices(&cluster.vertices)];
        for &[a, b, c, _] in &clusters.local_vertices[indices(&cluster.triangles)] {
            sets.join(&[a, b, c].map(|local| vertices[usize::from(local)]));
        }
    }
    let are_many = clusters.source_vertices.iter().filter(|&&vertex| sets.is_root(vertex)).nth(MANY).is_some();
    let compact = compact_size(mesh);
    for (cluster, bounds) in clusters.list.iter().zip(&mesh.geometry.bounds) {
        if (are_many || cluster.primitive == Primitive::Point) && bounds.half_size.max_element() <= compact {
            sets.join(&clusters.source_vertices[indices(&cluster.vertices)]);
        }
    }

    let (mut pieces, mut piece_of_root) = (Vec::new(), vec![u32::MAX; mesh.positions.len()]);
    for cluster in &clusters.list {
        let mut piece_of_local = [0; 256];
        for (piece, nth) in piece_of_local.iter_mut().zip(indices(&cluster.vertices)) {
            let number = &mut piece_of_root[sets.root(clusters.source_vertices[nth]) as usize];
            if *number == u32::MAX {
                *number = pieces.len() as u32;
                pieces.push(Piece { bounds: Bounds::EMPTY, primitives: 0, submesh: cluster.submesh });
            }
            *piece = *number as usize;
            let bounds = &mut pieces[*piece].bounds;
            *bounds = bounds.union(Bounds::point(Vec3::from_slice(&mesh.geometry.vertices[nth])));
        }
        for triangle in &clusters.local_vertices[indices(&cluster.triangles)] {
            pieces[piece_of_local[usize::from(triangle[0])]].primitives += 1;
        }
    }
    pieces
}

/// The half size up to which a cluster holds only neighbours. A larger one may hold a stray or a floor as well.
fn compact_size(mesh: &MeshData) -> f32 {
    let sizes = mesh.geometry.bounds.iter().map(|bounds| bounds.half_size.max_element());
    let mut sizes: Vec<f32> = sizes.filter(|&size| size > 0.0).collect();
    sort::by(&mut sizes, |a, b| b.total_cmp(a));
    let nth_largest = |nth: usize| sizes.get(nth).copied().unwrap_or(0.0);
    (3.0 * nth_largest(sizes.len() / 2)).max(nth_largest(MOST_SCATTERED_CLUSTERS))
}
