//! The edges of a mesh that may be drawn as lines.
//!
//! Creases and borders always are. Any other edge is a silhouette while one of its triangles faces the eye and the
//! other does not. [`EdgeList`] says which is which, and survives deformation. [`Edges`] adds what follows from the
//! positions.

pub(super) mod adjacency;
mod cracks;
mod point_tree;

use std::sync::Arc;

use glam::{DVec3, Vec3};

pub(crate) use adjacency::HalfEdge;
use adjacency::{half_edges, is_border, without_slivers};
pub(crate) use point_tree::PointTree;

use super::{Bounds, MeshData, indices};
use crate::{parallel, sort};

/// The sine of the angle within which a triangle counts as seen edge on, as a wall is from straight above.
const EDGE_ON: f32 = 1e-4;

#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
struct Edge {
    ends: [u32; 2],
    /// In cluster order. A border has its one triangle twice.
    triangles: [u32; 2],
    /// Whether the second is wound against the first.
    reversed: bool,
}

impl Edge {
    fn between([a, b]: [HalfEdge; 2]) -> Self {
        let reversed = a.triangle != b.triangle && a.backward == b.backward;
        Self { ends: a.ends, triangles: [a.triangle, b.triangle], reversed }
    }
}

/// Edges, each in the cluster of its first triangle.
struct ByCluster {
    edges: Vec<Edge>,
    /// Where each cluster's begin, and then their number.
    starts: Vec<u32>,
}

impl ByCluster {
    fn new(mesh: &MeshData, edges: Vec<Edge>) -> Self {
        let mut order = parallel::from_fn(edges.len(), |nth| u64::from(edges[nth].triangles[0]) << 32 | nth as u64);
        sort::in_parallel(&mut order);
        let edges = parallel::map_slice(&order, |&keyed| edges[keyed as u32 as usize]);
        let firsts = mesh.topology.clusters.list.iter().map(|cluster| cluster.triangles.start).chain([u32::MAX]);
        let starts = firsts.map(|first| edges.partition_point(|edge| edge.triangles[0] < first) as u32).collect();
        Self { edges, starts }
    }

    fn of(&self, cluster: usize) -> &[Edge] {
        &self.edges[indices(&(self.starts[cluster]..self.starts[cluster + 1]))]
    }
}

pub(super) struct EdgeList {
    sharp: ByCluster,
    smooth: ByCluster,
    /// Those of the smooth ones that part two faces of a CAD model.
    tangent: ByCluster,
}

impl EdgeList {
    pub fn new(mesh: &MeshData, is_crease: impl Fn([HalfEdge; 2]) -> bool + Sync) -> Self {
        let half_edges = half_edges(mesh);
        let classify = |mut found: Found, edge: &[HalfEdge]| {
            let halves = without_slivers(edge);
            match two_sides(mesh, halves) {
                Some(pair) if !is_crease(pair) => found.smooth.push(Edge::between(pair)),
                Some(pair) if halves.len() == 2 => found.sharp.push(Edge::between(pair)),
                _ if is_border(edge) => found.borders.push(halves[0]),
                _ if halves.len() > 1 => found.sharp.extend(halves.iter().map(|&half| Edge::between([half; 2]))),
                _ => {}
            }
            found
        };
        let is_same = |a: &HalfEdge, b: &HalfEdge| a.ends == b.ends;
        let of_run = |run: &[HalfEdge]| run.chunk_by(is_same).fold(Found::default(), classify);
        let parts = parallel::map(parallel::whole_groups(&half_edges, is_same), of_run);
        let Found { mut sharp, mut smooth, borders } = parts.into_iter().fold(Found::default(), Found::append);
        for (&border, other_lip) in borders.iter().zip(cracks::other_lips(mesh, &borders, &is_crease)) {
            let list = if other_lip.is_some() { &mut smooth } else { &mut sharp };
            list.push(Edge::between([border, other_lip.unwrap_or(border)]));
        }
        let patches = mesh.topology.faces.are_cad_patches.then(|| mesh.components(|vertex| vertex));
        let patch_of =
            |triangle: u32| patches.as_ref().map(|patches| patches[mesh.vertices_of(triangle as usize)[0] as usize]);
        let tangent =
            smooth.iter().copied().filter(|edge| patch_of(edge.triangles[0]) != patch_of(edge.triangles[1])).collect();
        let [sharp, smooth, tangent] = [sharp, smooth, tangent].map(|edges| ByCluster::new(mesh, edges));
        Self { sharp, smooth, tangent }
    }
}

#[derive(Default)]
struct Found {
    sharp: Vec<Edge>,
    smooth: Vec<Edge>,
    borders: Vec<HalfEdge>,
}

impl Found {
    fn append(mut self, later: Self) -> Self {
        self.sharp.extend(later.sharp);
        self.smooth.extend(later.smooth);
        self.borders.extend(later.borders);
        self
    }
}

/// One triangle on each side of an edge, if just two sheets meet there. Doubled faces are one sheet.
fn two_sides(mesh: &MeshData, halves: &[HalfEdge]) -> Option<[HalfEdge; 2]> {
    let (&first, rest) = halves.split_first()?;
    let coincide = |a: &HalfEdge, b: &HalfEdge| {
        let [a, b] = [a, b].map(|half| half.inward(mesh));
        a.dot(b) > 0.9999 * (a.length_squared() * b.length_squared()).sqrt()
    };
    let mut others = rest.iter().filter(|half| !coincide(half, &first));
    let second = others.next()?;
    others.all(|half| coincide(half, second)).then_some([first, *second])
}

/// Where a mesh is seen from, in its own space.
#[derive(Clone, Copy)]
pub(crate) struct Eye {
    /// A point or, if the weight is 0, the unit vector toward an eye that is infinitely far away.
    pub position: Vec3,
    pub weight: f32,
}

pub(crate) struct Edges {
    list: Arc<EdgeList>,
    /// For each triangle in cluster order, its unit normal and its plane's distance from the origin.
    planes: Vec<(Vec3, f32)>,
    /// For each cluster, an axis, and the sine of the widest angle from it to a normal beside a smooth edge.
    cones: Vec<(Vec3, f32)>,
}

impl Edges {
    pub(super) fn new(mesh: &MeshData, list: Arc<EdgeList>) -> Self {
        let plane = |triangle: usize| {
            let [a, b, c]: [DVec3; 3] = mesh.vertices_of(triangle).map(|vertex| mesh.position(vertex));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            (normal.as_vec3(), normal.dot(a) as f32)
        };
        let planes: Vec<_> = parallel::from_fn(mesh.topology.triangles.len(), plane);
        let cone = |cluster: usize| {
            let normals = list.smooth.of(cluster).iter().flat_map(|edge| {
                let [first, second] = edge.triangles.map(|triangle| planes[triangle as usize].0);
                [first, if edge.reversed { -second } else { second }]
            });
            let axis = Bounds::around(normals.clone()).centre().normalize_or_zero();
            let cosine = normals.map(|normal| normal.dot(axis)).fold(1.0, f32::min).max(0.0);
            (axis, (1.0 - cosine * cosine).sqrt())
        };
        let cones = parallel::from_fn(mesh.topology.clusters.list.len(), cone);
        Self { list, planes, cones }
    }

    pub(super) fn list(&self) -> Arc<EdgeList> {
        self.list.clone()
    }

    /// The ends of a cluster's edges where two faces of a CAD model meet smoothly.
    pub fn tangent(&self, mesh: &MeshData, cluster: usize) -> impl Iterator<Item = [Vec3; 2]> {
        self.list.tangent.of(cluster).iter().map(|edge| edge.ends.map(|end| mesh.positions[end as usize]))
    }

    /// Hands over the ends of each of a cluster's creases, borders and silhouettes, hidden or not.
    pub fn for_each_line(
        &self,
        mesh: &MeshData,
        cluster: usize,
        (eye, cull_back): (Eye, bool),
        mut take: impl FnMut([Vec3; 2]),
    ) {
        let bounds = &mesh.geometry.bounds[cluster];
        let sight = eye.position - bounds.centre * eye.weight;
        let (distance, radius) = (sight.as_dvec3().length() as f32, bounds.half_size.element_sum() * eye.weight);
        // 1 from the front, -1 from behind, and 0 edge on.
        let facing = |triangle: u32| {
            let (normal, offset) = self.planes[triangle as usize];
            let height = normal.dot(eye.position) - offset * eye.weight;
            i8::from(height > EDGE_ON * distance) - i8::from(height < -EDGE_ON * distance)
        };
        let mut take = |edge: &Edge| {
            if !cull_back || edge.triangles.into_iter().any(|triangle| facing(triangle) >= 0) {
                take(edge.ends.map(|end| mesh.positions[end as usize]));
            }
        };
        self.list.sharp.of(cluster).iter().for_each(&mut take);

        let (axis, sine) = self.cones[cluster];
        if axis.dot(sight).abs() > (sine + 10.0 * EDGE_ON) * distance + radius {
            return;
        }
        for edge in self.list.smooth.of(cluster) {
            let (first, second) = (facing(edge.triangles[0]), facing(edge.triangles[1]));
            if first != if edge.reversed { -second } else { second } {
                take(edge);
            }
        }
    }
}
