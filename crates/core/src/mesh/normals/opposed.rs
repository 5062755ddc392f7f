//! A file's normals that point to the back of their faces.
//!
//! A face is lit on the side that is seen, and its winding tells which that is. So whether the normals or the winding
//! are the wrong way round, it is enough to make the normals agree with the winding.

use glam::DVec3;

use super::rules::{Rule, Rules};
use crate::mesh::{Mesh, MeshData, Primitive, Solids};
use crate::parallel;

/// The cosine of 120°. Up to there, a normal may be meant: smoothed over a thin rim, or bent to soften foliage.
const CLEARLY_OPPOSED: f64 = -0.5;
/// Where one corner in so many is clearly opposed, the file is at fault, and gets no benefit of the doubt.
const AT_FAULT: usize = 10;

/// In order, the corners whose own normals are to be negated.
pub(super) fn opposed_corners(mesh: &MeshData, rules: &Rules) -> Vec<u32> {
    let of_run = |run: std::ops::Range<usize>| {
        let mut behind = Vec::new();
        for face in run.filter(|&face| rules[face] == Rule::Keep) {
            for (corner, normal, front) in normals_and_front(mesh, face) {
                if normal.dot(front) < 0.0 {
                    behind.extend(Some((corner, cosine(normal, front))).filter(|&(_, cosine)| cosine < 0.0));
                }
            }
        }
        behind
    };
    let behind = parallel::map_runs(mesh.topology.faces.len(), of_run).concat();
    let clear = behind.iter().filter(|&&(_, cosine)| cosine < CLEARLY_OPPOSED).count();
    let limit = if AT_FAULT * clear >= mesh.topology.faces.vertex_of_corner.len() { 0.0 } else { CLEARLY_OPPOSED };
    behind.into_iter().filter(|&(_, cosine)| cosine < limit).map(|(corner, _)| corner as u32).collect()
}

/// NaN if either is lacking.
fn cosine(normal: DVec3, front: DVec3) -> f64 {
    normal.dot(front) / (normal.length_squared() * front.length_squared()).sqrt()
}

/// Each corner, with its own normal and the face's, of any length.
#[inline(always)]
fn normals_and_front(mesh: &MeshData, face: usize) -> impl Iterator<Item = (usize, DVec3, DVec3)> {
    let faces = &mesh.topology.faces;
    let is_polygon = faces.primitive(face) == Primitive::Triangle;
    let front = if is_polygon { faces.area_vector(face, &mesh.positions) } else { DVec3::ZERO };
    faces.corners(face).map(move |corner| (corner, faces.normals.get(corner).unwrap_or_default().as_dvec3(), front))
}

impl Mesh {
    /// Whether it is a closed solid whose normals point out, while many of its faces are wound to face in. To cull
    /// their backs would open it.
    #[doc(hidden)]
    pub fn is_wound_against_its_normals(&self) -> bool {
        const SAMPLES: usize = 128;
        let (mesh, faces) = (&*self.0, &self.0.topology.faces);
        let is_opposed = |face: &usize| {
            normals_and_front(mesh, *face).all(|(_, normal, front)| cosine(normal, front) < CLEARLY_OPPOSED)
        };
        let sample = (0..faces.len()).step_by((faces.len() / SAMPLES) | 1);
        if faces.normals.values.is_empty() || AT_FAULT * sample.clone().filter(is_opposed).count() < sample.len() {
            return false;
        }
        // Six times the volume that each face spans with the centre, by its normals and by its winding.
        let centre = mesh.bounds.min.midpoint(mesh.bounds.max).as_dvec3();
        let (mut by_normals, mut by_winding) = (0.0, 0.0);
        for face in 0..faces.len() {
            let corner = mesh.positions[faces.vertices(face)[0] as usize].as_dvec3();
            let volume = faces.area_vector(face, &mesh.positions).dot(corner - centre);
            by_normals += if is_opposed(&face) { -volume } else { volume };
            by_winding += volume;
        }
        by_normals > by_winding.max(0.0) && {
            let solids = Solids::find(&[self]);
            (0..self.triangle_count() as u32).all(|triangle| solids.of(0, triangle).is_some())
        }
    }
}
