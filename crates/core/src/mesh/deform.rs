//! Moving a mesh's vertices, and keeping all that does not depend on where they are.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::builder::{check_length, check_positions};
use super::{Degeneracy, Mesh, MeshData};
use crate::error::Result;
use crate::lazy::made_once;
use crate::simd::Float4;

/// What a deformed mesh has besides its positions.
#[derive(Clone)]
pub(super) struct Deformed {
    /// The mesh that it comes from, whose fans it keeps. That one is not deformed.
    pub rest_pose: Mesh,
    /// By vertex, in place of the rest pose's, which are by vertex too.
    pub normals: Option<Arc<Vec<Vec3>>>,
    /// By vertex, in place of the rest pose's.
    pub tangents: Option<Arc<Vec<Float4>>>,
}

/// Collects a mesh's new vertices, from [`Mesh::deform`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Deformation {
    pub(super) mesh: Mesh,
    pub(super) origin: DVec3,
    pub(super) positions: Vec<Vec3>,
    #[doc(hidden)]
    pub normals: Option<Vec<Vec3>>,
    #[doc(hidden)]
    pub tangents: Option<Vec<Float4>>,
}

impl Mesh {
    /// The same mesh with its vertices moved, in the order of [`positions`](Self::positions).
    ///
    /// This is much quicker than building a new mesh, and sharp edges stay where they were, so
    /// nothing flickers as the mesh bends. Generated normals and tangents follow the new shape. A file's own
    /// normals do not; set a crease angle to have them generated, or give the deformation [new ones](Deformation::normals).
    ///
    /// A mesh that was collapsed or crumpled has no edges to keep, and is built anew. Deform the result from then on.
    ///
    /// ```
    /// let sphere = softshade::Shape::Sphere.mesh();
    /// let far: Vec<[f64; 3]> = sphere.positions().map(|[x, y, z]| [x + 5e6, 2.0 * y, z]).collect();
    /// let egg = sphere.deform(&far).build()?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    pub fn deform(&self, positions: &[[f64; 3]]) -> Deformation {
        let (origin, positions) = Self::about_origin(positions);
        Deformation { mesh: self.clone(), origin, positions, normals: None, tangents: None }
    }
}

impl Deformation {
    /// A new normal per vertex, of any length. In place of a zero or NaN one, the vertex keeps the one it had.
    ///
    /// For a mesh that had no normal per vertex, this takes as long as building it. Deform the result from then on.
    pub fn normals(self, normals: &[[f32; 3]]) -> Self {
        Self { normals: Some(normals.iter().copied().map(Vec3::from).collect()), ..self }
    }

    /// A new tangent per vertex, as for [`MeshBuilder::tangents`](super::MeshBuilder::tangents).
    pub fn tangents(self, tangents: &[[f32; 4]]) -> Self {
        Self { tangents: Some(tangents.to_vec()), ..self }
    }

    #[doc(hidden)]
    pub fn is_finite(&self) -> bool {
        check_positions(&self.positions).is_ok()
    }

    /// The deformed mesh. It keeps whatever was not given.
    ///
    /// # Errors
    /// If a list's length is not the number of vertices, or a position is not finite.
    pub fn build(mut self) -> Result<Mesh> {
        self.check(self.mesh.0.listed_count())?;
        if let Some(order) = self.mesh.0.file_order() {
            self.positions = order.spread(&self.positions);
            self.normals = self.normals.map(|normals| order.spread(&normals));
            self.tangents = self.tangents.map(|tangents| order.spread(&tangents));
        }
        self.with_fit_rest_pose()?.finish()
    }

    /// For a rig, whose lists are by stored vertex. It starts from the bind pose each time, and so spares itself a new
    /// rest pose where it has normals of its own.
    #[doc(hidden)]
    pub fn build_pose(self) -> Result<Mesh> {
        self.check(self.mesh.0.positions.len())?;
        if self.normals.is_some() { self.finish() } else { self.with_fit_rest_pose()?.finish() }
    }

    pub(super) fn check(&self, vertices: usize) -> Result<()> {
        check_length("positions", self.positions.len(), vertices)?;
        check_positions(&self.positions)?;
        check_length("normals", self.normals.as_ref().map_or(vertices, Vec::len), vertices)?;
        check_length("tangents", self.tangents.as_ref().map_or(vertices, Vec::len), vertices)
    }

    /// The new shape takes the place of a rest pose that is no guide to it.
    fn with_fit_rest_pose(self) -> Result<Self> {
        let before = &*self.mesh.0;
        let rest_pose = before.deformed.as_ref().map_or(before, |deformed| &deformed.rest_pose.0);
        let degeneracy = made_once(&rest_pose.degeneracy, || Degeneracy::of(rest_pose));
        if !degeneracy.is_outgrown(&before.topology.faces, &self.positions) {
            return Ok(self);
        }
        let mut faces = before.topology.faces.clone();
        (faces.normals.values, faces.tangents) = (before.own_normals().into(), before.own_tangents().into());
        Ok(Self { mesh: Mesh::from_faces(self.origin, self.positions.clone(), faces)?, ..self })
    }

    pub(super) fn finish(self) -> Result<Mesh> {
        let Self { mesh, origin, positions, normals, tangents } = self;
        let at_rest = || Deformed { rest_pose: mesh.clone(), normals: None, tangents: None };
        let mut deformed = mesh.0.deformed.clone().unwrap_or_else(at_rest);
        normals.map_or(Ok(()), |normals| deformed.set_normals(&mesh.0, normals))?;
        deformed.tangents = tangents.map(Arc::new).or(deformed.tangents);
        let topology = deformed.rest_pose.0.topology.clone();
        Ok(Mesh(Arc::new(MeshData::new(origin, positions, topology, Some(deformed)))))
    }
}

impl Deformed {
    fn set_normals(&mut self, before: &MeshData, normals: Vec<Vec3>) -> Result<()> {
        let MeshData { origin, positions, topology, .. } = &*self.rest_pose.0;
        if topology.faces.is_per_vertex(&topology.faces.normals, positions.len()) {
            let usable = |(new, &old): (Vec3, &Vec3)| if new.is_finite() && new != Vec3::ZERO { new } else { old };
            self.normals = Some(Arc::new(normals.into_iter().zip(before.own_normals()).map(usable).collect()));
        } else {
            let mut faces = topology.faces.clone();
            faces.normals = faces.per_vertex(normals);
            self.rest_pose = Mesh::from_faces(*origin, positions.clone(), faces)?;
        }
        Ok(())
    }
}
