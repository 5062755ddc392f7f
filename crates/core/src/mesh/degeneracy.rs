//! Telling when a rest pose is no guide to a mesh's new shape.
//!
//! A deformed mesh takes its welds, creases and triangles from its rest pose. An optimiser's first guess, or a part that
//! grows from nothing, has all of those wrong. What is suspect is noted once, so that each new shape checks only that.

use glam::{DVec3, Vec3};

use super::points::weld;
use super::{Bounds, Faces, MeshData, Primitive};
use crate::parallel;

/// As a share of the mesh's size: far over the rounding of an `f32`, and under a pixel.
const HAIRLINE: f32 = 1e-4;

/// All lists are empty for most meshes.
pub(super) struct Degeneracy {
    /// Pairs of vertices in one place.
    twins: Vec<[u32; 2]>,
    /// Polygons without area.
    slivers: Vec<usize>,
    /// Pairs of neighbouring faces that lie back to back, if the mesh is crumpled or pressed flat.
    folds: Vec<[usize; 2]>,
}

impl Degeneracy {
    pub fn of(rest_pose: &MeshData) -> Self {
        let (faces, positions) = (&rest_pose.topology.faces, &rest_pose.positions[..]);
        let twins = (0..).zip(weld(positions)).filter(|(vertex, first)| vertex != first).map(Into::into).collect();
        let normals: Vec<_> = parallel::from_fn(faces.len(), |face| normal(faces, face, positions));
        let polygons = (0..faces.len()).filter(|&face| faces.primitive(face) == Primitive::Triangle);
        let (slivers, sound): (Vec<_>, Vec<_>) = polygons.partition(|&face| normals[face] == DVec3::ZERO);

        let (mut first_at, mut folds) = (vec![None; positions.len()], Vec::new());
        for &face in &sound {
            let neighbours = faces.vertices(face).iter().map(|&vertex| *first_at[vertex as usize].get_or_insert(face));
            folds.extend(neighbours.filter(|&other| is_fold(normals[face], normals[other])).map(|other| [face, other]));
        }
        // Over half of all faces in a random mesh have a fold at a corner. A hinge or a blade has few, and keeps them.
        let is_crumpled = folds.len() > sound.len().max(32) / 4;
        let is_flat = sound.iter().all(|&face| normals[face].dot(normals[sound[0]]).abs() > 0.9999);
        Self { twins, slivers, folds: if is_crumpled || is_flat { folds } else { Vec::new() } }
    }

    /// Whether in these positions any twins part, any sliver opens, or most folds do.
    pub fn is_outgrown(&self, faces: &Faces, positions: &[Vec3]) -> bool {
        if self.twins.is_empty() && self.slivers.is_empty() && self.folds.is_empty() {
            return false;
        }
        let at = |vertex: &u32| positions[*vertex as usize];
        let size = |bounds: Bounds| bounds.half_size().max_element();
        let hairline = HAIRLINE * size(Bounds::around(positions.iter().copied()));
        let parts = |[a, b]: &[u32; 2]| (at(a) - at(b)).abs().max_element() > hairline;
        let opens = |&face: &usize| {
            let length = size(Bounds::around(faces.vertices(face).iter().map(at)));
            faces.area_vector(face, positions).length() > f64::from(length) * f64::from(hairline)
        };
        let stays = |&&[a, b]: &&[usize; 2]| is_fold(normal(faces, a, positions), normal(faces, b, positions));
        self.twins.iter().any(parts)
            || self.slivers.iter().any(opens)
            || 2 * self.folds.iter().filter(stays).count() < self.folds.len()
    }
}

/// Zero for a face so thin that rounding gave it its area.
fn normal(faces: &Faces, face: usize, positions: &[Vec3]) -> DVec3 {
    let bounds = Bounds::around(faces.vertices(face).iter().map(|&vertex| positions[vertex as usize]));
    let rounding = 4.0 * f32::EPSILON * bounds.min.abs().max(bounds.max.abs()).max_element();
    let area = faces.area_vector(face, positions);
    let has_area = area.length() > f64::from(rounding) * f64::from(bounds.half_size().max_element());
    if has_area { area.normalize_or_zero() } else { DVec3::ZERO }
}

/// Over 120°, which a tetrahedron's edges are not.
fn is_fold(a: DVec3, b: DVec3) -> bool {
    a.dot(b) < -0.5
}
