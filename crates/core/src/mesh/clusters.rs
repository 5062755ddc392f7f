//! The mesh as the renderer reads it: small patches that are culled and drawn as one.
//!
//! [`Clusters`] says which triangles and vertices belong together, and survives deformation.
//! [`ClusterGeometry`] holds what follows from the positions.

use std::ops::Range;

use glam::Vec3;

use super::bounds::Bounds;
use super::faces::{Faces, Primitive};
use super::spatial_order::{self, Keyed};
use super::triangulate::FaceTriangle;
use crate::simd::{Float4, LANES, Triple};
use crate::{parallel, sort};

/// So that a byte can name a vertex within its cluster.
const MAX_CLUSTER_VERTICES: usize = 256;
/// Larger clusters cull less exactly; smaller ones repeat more vertices along their borders.
const MAX_CLUSTER_TRIANGLES: usize = 160;

/// What the triangles of a cluster have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Submesh {
    pub material: u32,
    pub primitive: Primitive,
    /// Strokes without normals show their colour as it is.
    pub lit: bool,
    pub has_uvs: bool,
    pub has_colors: bool,
    /// Whether some vertex colour is not opaque.
    pub has_alpha: bool,
}

impl Submesh {
    fn of(faces: &Faces, face: usize) -> Self {
        let primitive = faces.primitive(face);
        let has_colors = !faces.colors.is_empty();
        Self {
            material: faces.material(face),
            primitive,
            lit: primitive == Primitive::Triangle || faces.has_usable_normals(face),
            has_uvs: faces.uvs.get(faces.corners(face).start).is_some(),
            has_colors,
            has_alpha: has_colors && faces.vertices(face).iter().any(|&vertex| faces.colors[vertex as usize][3] < 1.0),
        }
    }

    fn sort_key(self) -> u32 {
        [self.lit, self.has_uvs, self.has_alpha]
            .into_iter()
            .fold(self.material << 2 | self.primitive as u32, |key, flag| key << 1 | u32::from(flag))
    }
}

/// Neighbouring triangles of one submesh.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Cluster {
    /// A number in [`Clusters::submeshes`].
    pub submesh: u32,
    pub primitive: Primitive,
    pub triangles: Range<u32>,
    pub vertices: Range<u32>,
}

/// Per-triangle and per-vertex lists here are in cluster order.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Clusters {
    pub submeshes: Vec<Submesh>,
    pub list: Vec<Cluster>,
    /// Each triangle's vertices, counted within its cluster. Padded, so that any sixteen can be read.
    pub local_vertices: Vec<Triple>,
    /// Each triangle's number in file order.
    pub source_triangles: Vec<u32>,
    pub source_vertices: Vec<u32>,
}

impl Clusters {
    pub fn build(faces: &Faces, triangles: &[FaceTriangle], positions: &[Vec3]) -> Self {
        let vertices_of = |triangle: u32| {
            let ([a, b, c], vertices) = (triangles[triangle as usize].corners, &faces.vertex_of_corner);
            [vertices[a as usize], vertices[b as usize], vertices[c as usize]]
        };
        let submesh_of = |triangle: u32| Submesh::of(faces, triangles[triangle as usize].face as usize);
        // Three quarters of it, which cannot overflow.
        let centre = |triangle| {
            let [a, b, c] = vertices_of(triangle);
            positions[a as usize] * 0.25 + positions[b as usize] * 0.25 + positions[c as usize] * 0.25
        };

        // Once for each face, not for each of its triangles: it takes a look at every corner.
        let keys = parallel::from_fn(faces.len(), |face| Submesh::of(faces, face).sort_key());
        let keyed = |nth: usize| spatial_order::keyed(keys[triangles[nth].face as usize], nth as u32);
        let mut order: Vec<Keyed> = parallel::from_fn(triangles.len(), keyed);
        sort::in_parallel(&mut order);
        let (mut submeshes, mut lengths, mut submesh_of_group) = (Vec::new(), Vec::new(), Vec::new());
        for same_submesh in order.chunk_by_mut(|&a, &b| spatial_order::key(a) == spatial_order::key(b)) {
            spatial_order::group(same_submesh, MAX_CLUSTER_TRIANGLES, &centre, &mut lengths);
            submesh_of_group.resize(lengths.len(), submeshes.len());
            submeshes.push(submesh_of(spatial_order::triangle(same_submesh[0])));
        }

        let source_triangles: Vec<u32> = order.into_iter().map(spatial_order::triangle).collect();
        let mut rest = &source_triangles[..];
        let groups: Vec<(&[u32], usize)> =
            lengths.iter().filter_map(|&length| rest.split_off(..length)).zip(submesh_of_group).collect();
        let parts: Vec<Self> = parallel::map(groups.chunks(64), |groups| {
            let mut part = Self::default();
            for &(group, submesh) in groups {
                // Loaded ahead, their cache misses overlap.
                let mut vertices = [[0; 3]; MAX_CLUSTER_TRIANGLES];
                vertices.iter_mut().zip(group).for_each(|(vertices, &nth)| *vertices = vertices_of(nth));
                part.push_group(submesh as u32, submeshes[submesh].primitive, vertices[..group.len()].iter().copied());
            }
            part
        });

        let mut clusters = Self { submeshes, source_triangles, ..Self::default() };
        parts.into_iter().for_each(|part| clusters.append(part));
        clusters.local_vertices.extend([Triple::default(); LANES]);
        clusters
    }

    /// Adds the triangles as one cluster, or as more if they share too few vertices.
    fn push_group(
        &mut self,
        submesh: u32,
        primitive: Primitive,
        mut triangles: impl ExactSizeIterator<Item = [u32; 3]>,
    ) {
        while triangles.len() > 0 {
            let (first_triangle, first_vertex) = (self.local_vertices.len(), self.source_vertices.len());
            let mut numbering = LocalNumbering { slots: [0; _], first: first_vertex };
            while self.source_vertices.len() - first_vertex + 3 <= MAX_CLUSTER_VERTICES
                && let Some(triangle) = triangles.next()
            {
                let mut local = Triple::default();
                for (local, vertex) in local.iter_mut().zip(triangle) {
                    *local = numbering.number(vertex, &mut self.source_vertices);
                }
                self.local_vertices.push(local);
            }
            self.list.push(Cluster {
                submesh,
                primitive,
                triangles: first_triangle as u32..self.local_vertices.len() as u32,
                vertices: first_vertex as u32..self.source_vertices.len() as u32,
            });
        }
    }

    fn append(&mut self, part: Self) {
        let shifted = |range: Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
        self.list.extend(part.list.into_iter().map(|cluster| Cluster {
            triangles: shifted(cluster.triangles, self.local_vertices.len()),
            vertices: shifted(cluster.vertices, self.source_vertices.len()),
            ..cluster
        }));
        self.local_vertices.extend(part.local_vertices);
        self.source_vertices.extend(part.source_vertices);
    }
}

/// Numbers a cluster's vertices in order of first use: a hash table that is so empty that few collide.
struct LocalNumbering {
    /// One more than a vertex's number, or zero.
    slots: [u16; 8 * MAX_CLUSTER_VERTICES],
    /// Where the cluster's vertices begin in the list.
    first: usize,
}

impl LocalNumbering {
    #[inline]
    fn number(&mut self, vertex: u32, numbered: &mut Vec<u32>) -> u8 {
        let mut slot = (vertex.wrapping_mul(0x9e37_79b9) >> 21) as usize;
        loop {
            slot = (slot + 1) % self.slots.len();
            if self.slots[slot] == 0 {
                numbered.push(vertex);
                self.slots[slot] = (numbered.len() - self.first) as u16;
            }
            let number = usize::from(self.slots[slot]) - 1;
            if numbered[self.first + number] == vertex {
                return number as u8;
            }
        }
    }
}

/// Where a cluster lies and which way it faces, in the mesh's space.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct ClusterBounds {
    pub centre: Vec3,
    pub half_size: Vec3,
    pub cone_axis: Vec3,
    /// The sine of the widest angle between the axis and a triangle's normal; 1 from 90° on.
    pub cone_sine: f32,
}

#[derive(Debug)]
#[doc(hidden)]
pub struct ClusterGeometry {
    /// Positions in cluster order. Padded, so that any sixteen can be read.
    pub vertices: Vec<Float4>,
    pub bounds: Vec<ClusterBounds>,
}

impl ClusterGeometry {
    pub fn new(clusters: &Clusters, positions: &[Vec3]) -> Self {
        let used =
            |nth: usize| clusters.source_vertices.get(nth).map_or(Vec3::ZERO, |&vertex| positions[vertex as usize]);
        let padded = |Vec3 { x, y, z }| [x, y, z, 0.0];
        let vertices = parallel::from_fn(clusters.source_vertices.len() + LANES, |nth| padded(used(nth)));
        let bound = |cluster: &Cluster| {
            ClusterBounds::new(
                &vertices[indices(&cluster.vertices)],
                &clusters.local_vertices[indices(&cluster.triangles)],
            )
        };
        Self {
            bounds: parallel::map(clusters.list.chunks(32), |run| Vec::from_iter(run.iter().map(bound))).concat(),
            vertices,
        }
    }
}

impl ClusterBounds {
    fn new(vertices: &[Float4], triangles: &[Triple]) -> Self {
        let bounds = Bounds::around(vertices.iter().map(|vertex| Vec3::from_slice(vertex)));
        let mut normals = [Vec3::ZERO; MAX_CLUSTER_TRIANGLES];
        let mut count = 0;
        for &[a, b, c, _] in triangles {
            let position = |vertex: u8| Vec3::from_slice(&vertices[usize::from(vertex)]).as_dvec3();
            let (a, b, c) = (position(a), position(b), position(c));
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                normals[count] = normal.as_vec3();
                count += 1;
            }
        }
        let cone_axis = Bounds::around(normals[..count].iter().copied()).centre().normalize_or_zero();
        let cosine = normals[..count].iter().map(|normal| normal.dot(cone_axis)).fold(1.0, f32::min).max(0.0);
        Self {
            centre: bounds.centre(),
            half_size: bounds.half_size(),
            cone_axis,
            cone_sine: (1.0 - cosine * cosine).sqrt(),
        }
    }
}

pub(crate) fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
