//! An object in eye space.

use std::sync::Arc;

use glam::{DMat3, Mat3, Vec3};

use super::stroke_size::StrokeSize;
use crate::mesh::{Cluster, MeshData, Normals, Primitive};
use crate::render::eye_space::EyeSpace;
use crate::render::screen::SUBPIXELS;
use crate::scene::{Coloring, Cull, Object, PointSize, ScalarField, Transform};
use crate::simd::{LANES, Triple};

pub(crate) struct Instance<'a> {
    pub mesh: &'a MeshData,
    /// The mesh's, or none if the pass leaves the object out.
    clusters: &'a [Cluster],
    /// Whether it is drawn as splats, in place of those.
    pub shows_splats: bool,
    pub label: u32,
    pub transform: &'a Transform,
    /// Absent where the pass reads none.
    pub normals: Option<Normals>,
    /// From the mesh's space to eye space.
    pub linear: Mat3,
    pub offset: Vec3,
    /// The inverse transpose of `linear`, scaled to entries of about 1.
    pub normal_matrix: Mat3,
    pub mirrored: bool,
    pub cull_back: bool,
    /// The eye in the mesh's space, where that can be used to cull back faces by the cluster.
    pub viewpoint: Option<Viewpoint>,
    /// Where the material states of this object's submeshes begin in the frame's list.
    pub first_material: usize,
    /// What it is coloured by, and how.
    pub scalars: Option<Box<(ScalarField<'a>, Arc<Coloring>)>>,
    line_width: f32,
    point_size: f32,
    /// By cluster, in the mesh's units. Empty unless its points are sized by their spacing.
    point_radii: &'a [f32],
    round_points: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Viewpoint {
    At(Vec3),
    /// Looking along this unit vector from infinitely far away.
    Along(Vec3),
}

impl<'a> Instance<'a> {
    pub fn new(
        object: &'a Object,
        normals: Option<Normals>,
        eye: &EyeSpace,
        cull: Cull,
        first_material: usize,
    ) -> Self {
        let mesh = &*object.mesh.0;
        let to_eye = eye.to_eye(&object.transform.0, mesh.origin);
        let largest = to_eye.matrix3.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        let well_shaped = to_eye.matrix3.determinant().abs() > 1e-6 * largest * largest * largest;
        let inverse = if well_shaped { to_eye.matrix3.inverse() } else { DMat3::ZERO };
        let viewpoint = if eye.perspective {
            Viewpoint::At((inverse * -to_eye.translation).as_vec3())
        } else {
            Viewpoint::Along(-inverse.z_axis.normalize_or_zero().as_vec3())
        };
        let cull_back = cull == Cull::Back;
        let (point_size, point_radii) = match object.point_size {
            PointSize::Pixels(pixels) => (pixels, &[][..]),
            PointSize::Auto => (0.0, object.mesh.point_radii()),
        };
        Self {
            mesh,
            clusters: if object.visible && !object.shows_splats() { &mesh.topology.clusters.list } else { &[] },
            shows_splats: object.visible && object.shows_splats(),
            label: object.label,
            transform: &object.transform,
            normals,
            linear: to_eye.matrix3.as_mat3(),
            offset: to_eye.translation.as_vec3(),
            normal_matrix: (eye.rotation * object.transform.for_normals()).as_mat3(),
            mirrored: object.transform.mirrors() != (eye.rotation.determinant() < 0.0),
            cull_back,
            viewpoint: (cull_back && well_shaped).then_some(viewpoint),
            first_material,
            scalars: None,
            line_width: object.line_width,
            point_size,
            point_radii,
            round_points: object.round_points,
        }
    }

    /// It keeps its place among the instances either way.
    pub fn drawn_if(self, is_drawn: bool) -> Self {
        if is_drawn { self } else { Self { clusters: &[], shows_splats: false, ..self } }
    }

    /// With no more than decides what it covers.
    pub fn silhouette(&self) -> Self {
        Self { normals: None, scalars: None, ..*self }
    }

    #[inline(always)]
    pub fn clusters(&self) -> &'a [Cluster] {
        self.clusters
    }

    /// That of a cluster's lines or points.
    #[inline]
    pub fn stroke_size(&self, cluster: u32) -> StrokeSize {
        match (self.clusters()[cluster as usize].primitive, self.point_radii.get(cluster as usize)) {
            (Primitive::Point, Some(radius)) => StrokeSize::InSpace(radius * self.scale()),
            (primitive, _) => StrokeSize::OnScreen(self.greatest_stroke_radius(primitive)),
        }
    }

    /// How far a stroke may spread from its middle, in subpixels.
    pub fn greatest_stroke_radius(&self, primitive: Primitive) -> f32 {
        let pixels = match primitive {
            Primitive::Triangle => 0.0,
            Primitive::Line => self.line_width,
            Primitive::Point if self.point_radii.is_empty() => self.point_size,
            Primitive::Point => return StrokeSize::GREATEST,
        };
        pixels * (SUBPIXELS / 2) as f32
    }

    #[inline(always)]
    pub fn has_discs(&self, cluster: &Cluster) -> bool {
        cluster.primitive == Primitive::Point && self.round_points
    }

    /// Along the mesh's axis that is stretched most.
    pub fn scale(&self) -> f32 {
        (0..3).map(|axis| self.linear.col(axis).as_dvec3().length()).fold(0.0, f64::max) as f32
    }

    /// The cluster-local vertices of triangles in cluster order.
    #[inline(always)]
    pub fn sixteen_triangles(&self, first: usize) -> &'a [Triple; LANES] {
        self.mesh.topology.clusters.local_vertices[first..].first_chunk().expect("the list is padded")
    }
}

/// Which triangle of a mesh something on screen came from, and which side of it shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrimitiveId(pub u32);

impl PrimitiveId {
    /// `triangle` counts in cluster order.
    #[inline(always)]
    pub fn new(triangle: usize, back: bool) -> Self {
        Self((triangle as u32) << 1 | u32::from(back))
    }

    #[inline(always)]
    pub fn triangle(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_back(self) -> bool {
        self.0 & 1 == 1
    }
}

/// One cluster of one instance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClusterInstance {
    pub instance: u32,
    pub cluster: u32,
}

/// Which triangle of the scene something on screen came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScenePrimitive {
    pub instance: u32,
    pub id: PrimitiveId,
}

impl ScenePrimitive {
    /// The triangle's number in its mesh's file order.
    pub fn file_triangle(&self, instances: &[Instance<'_>]) -> u32 {
        instances[self.instance as usize].mesh.topology.clusters.source_triangles[self.id.triangle()]
    }

    /// At equal depth the lower rank wins: a front face, then the earlier object, then the earlier face.
    pub fn rank(&self, instances: &[Instance<'_>]) -> (bool, u32, u32) {
        (self.id.is_back(), self.instance, self.file_triangle(instances))
    }
}
