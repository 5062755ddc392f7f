//! The normals of smooth shading.
//!
//! Each face either keeps its file's normals, on its front ([`opposed`]), or has them generated ([`rules`]). For that,
//! corners at one position are welded into a point ([`points`]), the faces around each point are
//! joined into fans ([`fans`]), and each fan's face normals are summed ([`weighting`]).
//!
//! Everything but the last step is the [`Layout`], which a deforming mesh keeps.

mod creases;
mod face_normals;
mod fans;
mod layout;
mod opposed;
mod options;
mod rules;
mod weighting;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use creases::Creases;
use face_normals::face_normals;
use layout::Layout;
pub use options::{NormalOptions, Weighting};

use glam::Vec3;

use super::edges::{EdgeList, Edges};
use super::tangent_fans::TangentFans;
use super::tangents::{self, Tangents};
use super::{Deformed, Mesh, MeshData, Topology, points};
use crate::lazy::made_once;
use crate::simd::Float4;

/// A unit normal for every corner of a mesh, from [`Mesh::normals`].
///
/// Cloning it is cheap.
#[derive(Clone)]
pub struct Normals {
    topology: Arc<Topology>,
    layout: Arc<Layout>,
    #[doc(hidden)]
    pub values: Arc<Vec<Float4>>,
    /// For each set of texture coordinates.
    tangents: Arc<[OnceLock<Vec<[Float4; 3]>>; 2]>,
    edges: Arc<OnceLock<Edges>>,
}

impl Normals {
    /// The unit normal that Phong shading uses at a point of one of the mesh's
    /// [`triangles`](Mesh::triangles), in the mesh's own coordinates.
    ///
    /// It is for ray tracers and light simulations that bring their own hit test. `weights` are
    /// the point's barycentric weights for the triangle's three vertices.
    ///
    /// ```
    /// let sphere = softshade::Shape::Sphere.mesh();
    /// let [x, y, z] = sphere.normals(Default::default())?.at(100, [0.2, 0.3, 0.5]);
    /// assert!((x * x + y * y + z * z - 1.0).abs() < 1e-6);
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the mesh has no such triangle.
    pub fn at(&self, triangle: usize, weights: impl Into<[f32; 3]>) -> [f32; 3] {
        blend(self.at_corners(triangle), weights.into()).into()
    }

    #[doc(hidden)]
    pub fn at_corners(&self, triangle: usize) -> [Vec3; 3] {
        self.topology.triangles[triangle].corners.map(|corner| self.of_corner(corner as usize))
    }

    pub(crate) fn of_corner(&self, corner: usize) -> Vec3 {
        self.values.get(self.number_of_corner(corner)).map_or(Vec3::Y, |normal| Vec3::from_slice(normal))
    }

    /// A place in `values`, unless the corner is an unlit stroke's.
    #[doc(hidden)]
    pub fn number_of_corner(&self, corner: usize) -> usize {
        self.layout.of_corner[corner] as usize
    }

    fn generate(mesh: &MeshData, options: NormalOptions) -> Self {
        let (layout, face_normals) = if let Some(Deformed { rest_pose, .. }) = &mesh.deformed {
            let layout = rest_pose.0.normal_cache.get(&rest_pose.0, options).layout;
            (layout.clone(), face_normals(mesh, &layout.rules))
        } else {
            let (layout, face_normals) = Layout::new(mesh, options);
            (Arc::new(layout), face_normals)
        };
        Self {
            topology: mesh.topology.clone(),
            values: Arc::new(layout.values(mesh, &face_normals)),
            layout,
            tangents: Arc::default(),
            edges: Arc::default(),
        }
    }

    /// For each triangle in cluster order, where its three normals are in `values`.
    pub(crate) fn of_triangle(&self) -> &[[u32; 3]] {
        &self.layout.of_triangle
    }

    /// A file's tangents belong with its normals.
    pub(super) fn keeps_tangents(&self, mesh: &MeshData) -> bool {
        !mesh.own_tangents().is_empty() && !self.layout.generates()
    }

    #[doc(hidden)]
    pub fn tangents<'a>(&'a self, mesh: &'a MeshData, uv_set: usize) -> Tangents<'a> {
        if self.keeps_tangents(mesh) {
            return Tangents::ByVertex(mesh.own_tangents());
        }
        let generate = || match &mesh.deformed {
            Some(Deformed { rest_pose: Mesh(rest_pose), .. }) => {
                let find =
                    || TangentFans::new(rest_pose, &rest_pose.normal_cache.get(rest_pose, self.layout.options), uv_set);
                made_once(&self.layout.tangent_fans[uv_set], find).tangents(mesh, self)
            }
            None => tangents::generate(mesh, self, uv_set),
        };
        Tangents::ByCorner(made_once(&self.tangents[uv_set], generate).as_slice())
    }

    /// A deformed mesh has the creases of its rest pose.
    pub(crate) fn edges(&self, mesh: &MeshData) -> &Edges {
        made_once(&self.edges, || {
            let list = match &mesh.deformed {
                Some(Deformed { rest_pose: Mesh(rest), .. }) => {
                    rest.normal_cache.get(rest, self.layout.options).edges(rest).list()
                }
                None => {
                    let creases = Creases::new(mesh, self);
                    Arc::new(EdgeList::new(mesh, |halves| creases.lies_between(halves)))
                }
            };
            Edges::new(mesh, list)
        })
    }

    /// The number of distinct pairs of position and normal.
    pub(crate) fn count_vertices(&self, mesh: &MeshData) -> usize {
        points::count_distinct(mesh, |corner| self.of_corner(corner))
    }
}

/// Unit normals, interpolated and normalised again. Where they cancel, the first stands.
#[doc(hidden)]
pub fn blend([a, b, c]: [Vec3; 3], [u, v, w]: [f32; 3]) -> Vec3 {
    (a * u + b * v + c * w).normalize_or(a)
}

impl fmt::Debug for Normals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Normals").field("options", &self.layout.options).finish_non_exhaustive()
    }
}

pub(super) fn count_points(mesh: &MeshData) -> usize {
    points::count_distinct(mesh, |_| Vec3::ZERO)
}

/// The normals made for a mesh so far, oldest first.
#[derive(Default)]
pub(super) struct NormalCache(Mutex<Vec<Normals>>);

impl NormalCache {
    /// Beyond this many, those that nobody holds are dropped.
    const CAPACITY: usize = 4;

    pub fn holds(&self, options: NormalOptions) -> bool {
        self.lock().iter().any(|known| known.layout.options == options)
    }

    pub fn get(&self, mesh: &MeshData, options: NormalOptions) -> Normals {
        if let Some(known) = self.lock().iter().find(|known| known.layout.options == options) {
            return known.clone();
        }
        // Not under the lock: while this waits for rayon, its thread may be handed a job that
        // wants the same normals.
        let normals = Normals::generate(mesh, options);
        let mut known = self.lock();
        if known.len() >= Self::CAPACITY
            && let Some(unused) = known.iter().position(|old| Arc::strong_count(&old.values) == 1)
        {
            known.remove(unused);
        }
        known.push(normals.clone());
        normals
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Normals>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
