//! Indexed meshes, their normals, and the built-in shapes.

mod bodies;
mod bounds;
mod builder;
mod bvh;
mod clip;
mod clusters;
mod contents;
mod deform;
mod degeneracy;
mod disjoint_sets;
mod edges;
mod faces;
mod file_order;
mod heights;
mod monotone;
mod normals;
mod origin;
mod pieces;
mod points;
mod ray_tree;
mod scalars;
mod shapes;
mod shells;
mod snapshot;
mod spacing;
mod spatial_order;
mod splats;
mod tangent_fans;
mod tangents;
mod triangulate;
mod vertex_list;
mod weld;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec3};

pub use bounds::Bounds;
pub use builder::MeshBuilder;
pub(crate) use bvh::Bvh;
pub(crate) use clip::{Clipped, Provenance};
pub(crate) use clusters::indices;
pub use clusters::{Cluster, ClusterBounds, Submesh};
use clusters::{ClusterGeometry, Clusters};
pub use contents::Triangle;
pub use deform::Deformation;
use deform::Deformed;
use degeneracy::Degeneracy;
pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use edges::{Eye, PointTree};
pub use faces::{ABSENT, CornerAttribute, Faces, Primitive, Smoothing};
pub use file_order::FileOrder;
use file_order::Listing;
pub(crate) use heights::Heights;
use normals::NormalCache;
pub use normals::{NormalOptions, Normals, Weighting, blend};
pub(crate) use pieces::Piece;
pub(crate) use ray_tree::RayTree;
pub use scalars::{FACE_PREFIX, Numbers, Scalars, Summary};
pub use shapes::Shape;
use shells::Shells;
pub(crate) use shells::Solids;
pub(crate) use splats::{Shapes, SplatCloud};
pub use splats::{Splat, Splats};
pub use tangents::Tangents;
use triangulate::{FaceTriangle, triangulate};
pub(crate) use vertex_list::VertexList;
pub use weld::index_soup;

use crate::error::{Result, require};
use crate::lazy::made_once;
use crate::memory;
use crate::parallel;
use crate::simd::Float4;

/// Polygons over shared vertices, prepared for drawing.
///
/// A mesh never changes. Cloning it is cheap, and that is how many objects share one.
#[derive(Clone)]
pub struct Mesh(#[doc(hidden)] pub Arc<MeshData>);

#[doc(hidden)]
pub struct MeshData {
    /// Positions are relative to this, so that a mesh far from zero keeps its detail in `f32`.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    /// Around the positions that are drawn.
    pub bounds: Bounds,
    pub topology: Arc<Topology>,
    pub geometry: ClusterGeometry,
    /// What a vertex shader left: so many for each vertex.
    pub(crate) varyings: Vec<Float4>,
    deformed: Option<Deformed>,
    degeneracy: OnceLock<Degeneracy>,
    normal_cache: NormalCache,
    listing: OnceLock<Listing>,
    pieces: OnceLock<Vec<Piece>>,
    point_radii: OnceLock<Vec<f32>>,
    ray_tree: OnceLock<RayTree>,
    shells: OnceLock<Shells>,
    splat_cloud: OnceLock<SplatCloud>,
}

/// Everything about a mesh that stays when its vertices move.
#[doc(hidden)]
pub struct Topology {
    pub faces: Faces,
    pub triangles: Vec<FaceTriangle>,
    pub clusters: Clusters,
    uvs: OnceLock<Vec<[Float4; 3]>>,
}

impl Topology {
    /// For each triangle in cluster order, each corner's two sets of texture coordinates.
    pub fn uvs(&self) -> &[[Float4; 3]] {
        let both_sets = |corner: u32| bytemuck::cast([0, 1].map(|set| self.faces.uv(set, corner as usize).to_array()));
        let of_triangle = |&nth: &u32| self.triangles[nth as usize].corners.map(both_sets);
        made_once(&self.uvs, || parallel::map_slice(&self.clusters.source_triangles, of_triangle)).as_slice()
    }
}

impl Mesh {
    /// The most corners that a mesh's faces may have in all: 358 million triangles' worth.
    /// Normal generation keeps two flags beside each corner's number.
    pub(crate) const MAX_CORNERS: usize = 1 << 30;

    /// Roughly what cutting and clustering take at their peak.
    pub(crate) const BYTES_PER_TRIANGLE: usize = 80;

    /// A mesh of counter-clockwise triangles, whose normals will be generated.
    ///
    /// # Errors
    /// As for [`MeshBuilder::build`].
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        Self::builder(positions).faces(triangles).build()
    }

    /// Starts a mesh with polygons, or with normals or materials of its own.
    pub fn builder(positions: &[[f32; 3]]) -> MeshBuilder {
        MeshBuilder::new(DVec3::ZERO, positions.iter().copied().map(Vec3::from).collect())
    }

    /// Like [`builder`](Self::builder), and keeps the detail of a mesh that lies far from zero, such as a survey.
    pub fn builder_f64(positions: &[[f64; 3]]) -> MeshBuilder {
        let (origin, positions) = Self::about_origin(positions);
        MeshBuilder::new(origin, positions)
    }

    /// Every index in `faces` must be in range.
    #[doc(hidden)]
    pub fn from_faces(origin: DVec3, positions: Vec<Vec3>, faces: Faces) -> Result<Self> {
        let corners = faces.vertex_of_corner.len();
        require(
            corners <= Self::MAX_CORNERS,
            "faces",
            format_args!("may have {} corners in all, not {corners}", Self::MAX_CORNERS),
        )?;
        memory::reserve_each(faces.most_primitives(), Self::BYTES_PER_TRIANGLE)?;
        let triangles = triangulate(&faces, &positions);
        require(!triangles.is_empty(), "faces", "must include one that can be drawn")?;
        Ok(Self::from_triangles(origin, positions, faces, triangles))
    }

    /// There must be triangles, and strokes must come last among them.
    fn from_triangles(origin: DVec3, positions: Vec<Vec3>, faces: Faces, triangles: Vec<FaceTriangle>) -> Self {
        let clusters = Clusters::build(&faces, &triangles, &positions);
        let topology = Arc::new(Topology { faces, triangles, clusters, uvs: OnceLock::new() });
        Self(Arc::new(MeshData::new(origin, positions, topology, None)))
    }

    /// The normals that smooth shading uses under these options. The mesh remembers the latest few.
    ///
    /// # Errors
    /// If the crease angle is outside 0 to 180.
    pub fn normals(&self, options: NormalOptions) -> Result<Normals> {
        options.check()?;
        if !self.has_normals(options) {
            // With the tangents or the edges that may be made of them.
            memory::reserve_each(self.0.topology.faces.vertex_of_corner.len(), 32)?;
        }
        Ok(self.0.normal_cache.get(&self.0, options))
    }

    /// Whether they are made already.
    pub(crate) fn has_normals(&self, options: NormalOptions) -> bool {
        self.0.normal_cache.holds(options)
    }

    /// The number of distinct materials that faces use.
    #[doc(hidden)]
    pub fn material_count(&self) -> usize {
        self.0.topology.clusters.submeshes.chunk_by(|a, b| a.material == b.material).count()
    }

    /// The number of distinct positions that faces use.
    pub(crate) fn point_count(&self) -> usize {
        normals::count_points(&self.0)
    }

    /// The support function: the greatest `direction · position` of any drawn vertex, or `to_beat` if that is greater.
    pub(crate) fn support(&self, direction: DVec3, to_beat: f64) -> f64 {
        let mesh = &*self.0;
        let offset = direction.dot(mesh.origin);
        let box_support = |centre: Vec3, half_size: Vec3| {
            let padded = half_size + (centre.abs() + half_size) * f32::EPSILON;
            offset + direction.dot(centre.as_dvec3()) + direction.abs().dot(padded.as_dvec3())
        };
        if box_support(mesh.bounds.centre(), mesh.bounds.half_size()) <= to_beat {
            return to_beat;
        }
        let clusters = || mesh.topology.clusters.list.iter().zip(&mesh.geometry.bounds);
        let vertex_support = |vertex: &[f32; 4]| offset + direction.dot(Vec3::from_slice(vertex).as_dvec3());
        // One vertex of each cluster sets a bar that few clusters' boxes clear.
        let first_vertices = clusters().map(|(cluster, _)| &mesh.geometry.vertices[cluster.vertices.start as usize]);
        let mut best = first_vertices.map(vertex_support).fold(to_beat, f64::max);
        for (cluster, bounds) in clusters() {
            if box_support(bounds.centre, bounds.half_size) > best {
                best =
                    mesh.geometry.vertices[indices(&cluster.vertices)].iter().map(vertex_support).fold(best, f64::max);
            }
        }
        best
    }

    /// The distance from a point to the farthest drawn vertex, once the mesh is placed.
    pub(crate) fn farthest_from(&self, point: DVec3, placement: &DAffine3) -> f64 {
        let offset = placement.transform_point3(self.0.origin) - point;
        let squared = |position: Vec3| (placement.matrix3 * position.as_dvec3() + offset).length_squared();
        self.0.fold_drawn(0.0, squared, f64::max).sqrt()
    }
}

/// Meshes are equal if one is a clone of the other.
impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Mesh {}

impl Hash for Mesh {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl MeshData {
    fn new(origin: DVec3, positions: Vec<Vec3>, topology: Arc<Topology>, deformed: Option<Deformed>) -> Self {
        let geometry = ClusterGeometry::new(&topology.clusters, &positions);
        let mut mesh = Self {
            origin,
            positions,
            bounds: Bounds::EMPTY,
            topology,
            geometry,
            varyings: Vec::new(),
            deformed,
            degeneracy: OnceLock::new(),
            normal_cache: NormalCache::default(),
            listing: OnceLock::new(),
            pieces: OnceLock::new(),
            point_radii: OnceLock::new(),
            ray_tree: OnceLock::new(),
            shells: OnceLock::new(),
            splat_cloud: OnceLock::new(),
        };
        mesh.bounds = mesh.fold_drawn(Bounds::EMPTY, Bounds::point, Bounds::union);
        mesh
    }

    /// What the faces' corners number: the normals that the mesh was given.
    fn own_normals(&self) -> &[Vec3] {
        let given = self.deformed.as_ref().and_then(|deformed| deformed.normals.as_deref());
        given.unwrap_or(&self.topology.faces.normals.values)
    }

    /// By vertex, or empty.
    fn own_tangents(&self) -> &[Float4] {
        let given = self.deformed.as_ref().and_then(|deformed| deformed.tangents.as_deref());
        given.unwrap_or(&self.topology.faces.tangents)
    }

    /// Over the drawn positions, with repeats along the borders of clusters.
    fn fold_drawn<T: Copy + Send + Sync>(
        &self,
        none: T,
        value: impl Fn(Vec3) -> T + Sync,
        union: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let runs = parallel::map_runs(self.topology.clusters.source_vertices.len(), |run| {
            self.geometry.vertices[run].iter().map(|vertex| value(Vec3::from_slice(vertex))).fold(none, &union)
        });
        runs.into_iter().fold(none, union)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh").field("triangles", &self.triangle_count()).finish_non_exhaustive()
    }
}
