//! A mesh's polygons as its file has them.
//!
//! A *vertex* is an entry in the list of positions. A *corner* is one face's use of a vertex, and
//! may bring a normal and texture coordinates of its own.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::file_order::FileOrder;
use super::scalars::Scalars;
use super::splats::Splats;
use crate::simd::Float4;

/// What a face is drawn as. Lines and points are *strokes*, with a size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Primitive {
    Triangle,
    Line,
    Point,
}

/// Marks a corner that lacks an attribute.
#[doc(hidden)]
pub const ABSENT: u32 = u32::MAX;

/// Values that corners refer to by number.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct CornerAttribute<T> {
    pub values: Vec<T>,
    /// Empty if no corner has one.
    pub of_corner: Vec<u32>,
}

impl<T: Copy> CornerAttribute<T> {
    pub fn get(&self, corner: usize) -> Option<T> {
        self.values.get(*self.of_corner.get(corner)? as usize).copied()
    }
}

/// What a file says about smoothing a face that has no normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub enum Smoothing {
    /// Nothing, so the crease angle decides.
    #[default]
    Unspecified,
    Faceted,
    /// Smooth with the other faces of this group, at any angle.
    Group(u32),
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Faces {
    /// Each face's first corner, and then the number of corners.
    pub starts: Vec<u32>,
    pub vertex_of_corner: Vec<u32>,
    pub normals: CornerAttribute<Vec3>,
    /// Whether they stand even where they oppose the winding.
    pub trusts_normals: bool,
    /// With (0, 0) at the bottom left.
    pub uvs: CornerAttribute<Vec2>,
    /// These three are per vertex, and empty if there are none. Colours are linear, with alpha.
    pub second_uvs: Vec<Vec2>,
    pub colors: Vec<Float4>,
    pub tangents: Vec<Float4>,
    /// What its points are drawn as, if they are no mere points.
    pub splats: Option<Arc<Splats>>,
    /// Per face; empty if all use material 0.
    pub materials: Vec<u32>,
    /// Per face; empty if none is specified.
    pub smoothing: Vec<Smoothing>,
    /// Whether polygons share vertices just where they are of one face of a CAD model.
    pub are_cad_patches: bool,
    /// In degrees; it depends on the file's format.
    pub default_crease_angle: f64,
    /// As [`Mesh::properties`](super::Mesh::properties) gives them.
    pub properties: Vec<(String, Scalars)>,
    /// `None` if the vertices are the file's own.
    pub file_order: Option<FileOrder>,
}

impl Faces {
    /// Keeps a cube's edges sharp, and lets a pentagonal tube be round.
    pub const USUAL_CREASE_ANGLE: f64 = 80.0;
    /// CAD formats have many shallow creases that are meant.
    pub const CAD_CREASE_ANGLE: f64 = 30.0;

    pub fn new(starts: Vec<u32>, vertex_of_corner: Vec<u32>) -> Self {
        Self {
            starts,
            vertex_of_corner,
            normals: CornerAttribute::default(),
            trusts_normals: false,
            uvs: CornerAttribute::default(),
            second_uvs: Vec::new(),
            colors: Vec::new(),
            tangents: Vec::new(),
            splats: None,
            materials: Vec::new(),
            smoothing: Vec::new(),
            are_cad_patches: false,
            default_crease_angle: Self::USUAL_CREASE_ANGLE,
            properties: Vec::new(),
            file_order: None,
        }
    }

    pub fn from_polygons<P: AsRef<[u32]>>(polygons: impl IntoIterator<Item = P>) -> Self {
        let mut faces = Self::new(vec![0], Vec::new());
        for polygon in polygons {
            faces.vertex_of_corner.extend(polygon.as_ref());
            faces.starts.push(faces.vertex_of_corner.len() as u32);
        }
        faces
    }

    /// An attribute from one value per vertex, or from none at all.
    pub fn per_vertex<T>(&self, values: Vec<T>) -> CornerAttribute<T> {
        CornerAttribute {
            of_corner: if values.is_empty() { Vec::new() } else { self.vertex_of_corner.clone() },
            values,
        }
    }

    /// Whether an attribute is as [`per_vertex`](Self::per_vertex) makes it, for so many vertices.
    pub fn is_per_vertex<T>(&self, attribute: &CornerAttribute<T>, vertices: usize) -> bool {
        attribute.values.len() == vertices && attribute.of_corner == self.vertex_of_corner
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn are_all_triangles(&self) -> bool {
        self.starts.iter().enumerate().all(|(face, &start)| start as usize == 3 * face)
    }

    #[inline]
    pub fn corners(&self, face: usize) -> Range<usize> {
        self.starts[face] as usize..self.starts[face + 1] as usize
    }

    #[inline]
    pub fn vertices(&self, face: usize) -> &[u32] {
        &self.vertex_of_corner[self.corners(face)]
    }

    #[inline]
    pub fn primitive(&self, face: usize) -> Primitive {
        match self.corners(face).len() {
            1 => Primitive::Point,
            2 => Primitive::Line,
            _ => Primitive::Triangle,
        }
    }

    #[inline]
    pub fn has_usable_normals(&self, face: usize) -> bool {
        self.corners(face)
            .all(|corner| self.normals.get(corner).is_some_and(|normal| normal.is_finite() && normal != Vec3::ZERO))
    }

    /// Zero where there is none, or it is not finite.
    pub fn uv(&self, set: usize, corner: usize) -> Vec2 {
        let uv = if set == 0 {
            self.uvs.get(corner)
        } else {
            self.second_uvs.get(self.vertex_of_corner[corner] as usize).copied()
        };
        uv.filter(|uv| uv.is_finite()).unwrap_or_default()
    }

    pub fn material(&self, face: usize) -> u32 {
        self.materials.get(face).copied().unwrap_or(0)
    }

    pub fn smoothing(&self, face: usize) -> Smoothing {
        self.smoothing.get(face).copied().unwrap_or_default()
    }

    /// Whether the file shades any face as curved, by a smoothing group or by its own normals.
    pub fn has_smoothing(&self) -> bool {
        let is_curved = |face: usize| {
            let mut normals = self.corners(face).filter_map(|corner| self.normals.get(corner)?.try_normalize());
            normals.next().is_some_and(|first| normals.any(|normal| normal.dot(first) < 0.999_99))
        };
        self.smoothing.iter().any(|smoothing| matches!(smoothing, Smoothing::Group(_)))
            || !self.normals.of_corner.is_empty() && (0..self.len()).any(is_curved)
    }

    /// The face's normal, twice as long as its area. It does not depend on any triangulation.
    #[inline]
    pub fn area_vector(&self, face: usize, positions: &[Vec3]) -> DVec3 {
        let vertices = self.vertices(face);
        let from_first =
            |vertex: u32| positions[vertex as usize].as_dvec3() - positions[vertices[0] as usize].as_dvec3();
        let mut sum = DVec3::ZERO;
        for nth in 2..vertices.len() {
            sum += from_first(vertices[nth - 1]).cross(from_first(vertices[nth]));
        }
        sum
    }

    /// The triangles that polygons make, or else as many as there are lines and points.
    pub fn most_primitives(&self) -> usize {
        self.vertex_of_corner.len().saturating_sub(2 * self.len()).max(self.len())
    }

    /// These faces, over the same vertices.
    pub fn only(&self, kept: &[usize]) -> Faces {
        let Faces { starts, vertex_of_corner, .. } = Faces::from_polygons(kept.iter().map(|&face| self.vertices(face)));
        let corners = || kept.iter().flat_map(|&face| self.corners(face));
        let mut fewer = Faces { starts, vertex_of_corner, ..self.clone() };
        for list in [&mut fewer.normals.of_corner, &mut fewer.uvs.of_corner] {
            *list = corners().filter_map(|corner| list.get(corner).copied()).collect();
        }
        fewer.materials = kept.iter().filter_map(|&face| self.materials.get(face).copied()).collect();
        fewer.smoothing = kept.iter().filter_map(|&face| self.smoothing.get(face).copied()).collect();
        fewer
    }
}
