//! Which triangles meet along which edges, in meshes as files really have them.
//!
//! Most edges are found by their ends, once vertices at one position are welded. Those that find no partner are
//! *stitched*: ends that differ only by rounding are welded too, and an edge is split wherever another's end lies
//! on it, which closes T-junctions. A sliver is too thin to have a normal worth asking, and stitching joins the
//! triangles on either side of it.

use glam::DVec3;

use super::point_tree::PointTree;
use crate::mesh::points::weld;
use crate::mesh::{FaceTriangle, MeshData};
use crate::{parallel, sort};

/// One triangle's side of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HalfEdge {
    /// The vertices that stand for the edge's two points, the lower first.
    pub ends: [u32; 2],
    /// Slivers come last among those of an edge.
    pub of_sliver: bool,
    /// In cluster order.
    pub triangle: u32,
    /// It runs from this corner of the triangle to the next.
    pub side: u8,
    /// Whether that is from the second end to the first.
    pub backward: bool,
}

impl HalfEdge {
    /// From the edge to the triangle's third corner, at a right angle.
    pub(super) fn inward(&self, mesh: &MeshData) -> DVec3 {
        let (corners, side) = (mesh.vertices_of(self.triangle as usize), usize::from(self.side));
        let [from, to, apex] = [0, 1, 2].map(|step| mesh.position(corners[(side + step) % 3]));
        (apex - from).reject_from(to - from)
    }

    /// The same side of the same triangle, between two points that are given in its direction.
    fn between(self, [from, to]: [u32; 2]) -> Option<Self> {
        (from != to).then_some(Self { ends: [from.min(to), from.max(to)], backward: from > to, ..self })
    }
}

impl MeshData {
    /// How far the rounding in a file may have moved a vertex: text often has only six digits.
    pub(crate) fn tolerance(&self) -> f64 {
        let farthest = self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        1e-5 * f64::from(self.bounds.half_size().max_element()) + 5e-6 * f64::from(farthest)
    }

    /// By its number in cluster order.
    pub(crate) fn triangle(&self, triangle: usize) -> &FaceTriangle {
        &self.topology.triangles[self.topology.clusters.source_triangles[triangle] as usize]
    }

    pub(crate) fn vertices_of(&self, triangle: usize) -> [u32; 3] {
        self.triangle(triangle).corners.map(|corner| self.topology.faces.vertex_of_corner[corner as usize])
    }

    pub(crate) fn position(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize].as_dvec3()
    }
}

/// All of a mesh's half-edges, with those of each edge side by side.
pub(crate) fn half_edges(mesh: &MeshData) -> Vec<HalfEdge> {
    let (point_of_vertex, tolerance) = (&weld(&mesh.positions), mesh.tolerance());
    let sides = |triangle: usize| {
        let points = mesh.vertices_of(triangle).map(|vertex| point_of_vertex[vertex as usize]);
        let of_sliver = is_sliver(points.map(|point| mesh.position(point)), tolerance);
        (0..3).filter_map(move |side| {
            HalfEdge { ends: [0; 2], of_sliver, triangle: triangle as u32, side: side as u8, backward: false }
                .between([points[side], points[(side + 1) % 3]])
        })
    };
    let of_surface = |triangle| (!mesh.triangle(triangle).is_stroke()).then(|| sides(triangle)).into_iter().flatten();
    let mut all = parallel::flat_map(mesh.topology.triangles.len(), of_surface);
    sort::in_parallel(&mut all);

    let (mut paired, mut loose) = (Vec::with_capacity(all.len()), Vec::new());
    for edge in by_edge(&all) {
        if without_slivers(edge).len() >= 2 { &mut paired } else { &mut loose }.extend_from_slice(edge);
    }
    drop(all);
    if !loose.is_empty() {
        paired.extend(stitch(&loose, |vertex| mesh.position(vertex), tolerance));
        // A stable sort merges the two runs.
        sort::in_parallel(&mut paired);
    }
    paired
}

pub(crate) fn by_edge(half_edges: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    half_edges.chunk_by(|a, b| a.ends == b.ends)
}

pub(crate) fn without_slivers(edge: &[HalfEdge]) -> &[HalfEdge] {
    &edge[..edge.partition_point(|half| !half.of_sliver)]
}

/// Whether the surface ends here. A sliver that was stitched shut lies on the edge twice, and one that was not
/// carries the surface on.
pub(crate) fn is_border(edge: &[HalfEdge]) -> bool {
    without_slivers(edge).len() == 1 && edge.len() % 2 == 1
}

fn is_sliver([a, b, c]: [DVec3; 3], tolerance: f64) -> bool {
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    (b - a).cross(c - a).length() <= longest * tolerance.min(longest / 50.0)
}

/// Half-edges that lie along one another become pieces with the same ends. They come sorted.
pub(crate) fn stitch(loose: &[HalfEdge], position: impl Fn(u32) -> DVec3 + Sync, tolerance: f64) -> Vec<HalfEdge> {
    let mut vertices: Vec<u32> = loose.iter().flat_map(|half| half.ends).collect();
    vertices.sort_unstable();
    vertices.dedup();
    let positions: Vec<DVec3> = vertices.iter().map(|&vertex| position(vertex)).collect();
    let welded = PointTree::weld(&positions, tolerance);
    let point_of = |vertex: u32| vertices[welded[vertices.partition_point(|&known| known < vertex)] as usize];
    let points = (0..welded.len()).filter(|&nth| welded[nth] as usize == nth);
    let tree = PointTree::new(points.map(|nth| (vertices[nth], positions[nth])));

    // So that edges which all overlap cannot fill the memory.
    let most_splits = ((1 << 24) / loose.len().max(1)).max(8);
    let pieces = |half: &HalfEdge| {
        // Both sides of an edge must split it alike, so the search always runs from its lower end.
        let [a, b] = half.ends.map(point_of);
        let (ends, backward) = ([a.min(b), a.max(b)], half.backward != (a > b));
        let mut stops = Vec::new();
        tree.near_segment(ends.map(&position), 2.0 * tolerance, |point, fraction| {
            if 0.0 < fraction && fraction < 1.0 && !ends.contains(&point) && stops.len() < most_splits {
                stops.push((fraction, point));
            }
        });
        sort::by(&mut stops, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (half, mut last) = (*half, ends[0]);
        stops.into_iter().map(|(_, point)| point).chain([ends[1]]).filter_map(move |next| {
            let from = std::mem::replace(&mut last, next);
            half.between(if backward { [next, from] } else { [from, next] })
        })
    };
    let mut stitched: Vec<HalfEdge> = parallel::flat_map(loose.len(), |nth| pieces(&loose[nth]));
    sort::in_parallel(&mut stitched);
    stitched
}
