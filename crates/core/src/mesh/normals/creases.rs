//! Telling the edges at which shading breaks, by the rules that make the normals.

use glam::{DVec3, Vec3};

use super::Normals;
use super::face_normals::{FaceNormal, face_normals};
use super::fans::Surroundings;
use super::rules::{Rule, Rules};
use crate::mesh::edges::HalfEdge;
use crate::mesh::{Faces, MeshData, Smoothing};

/// Faces within so many degrees of each other are one flat face, whatever their normals say.
const FLAT: f64 = 1.0;
/// A file's own normals may differ by this much across a smooth seam, where each side was averaged by itself.
const SEAM: f64 = 10.0;

pub(super) struct Creases<'a> {
    mesh: &'a MeshData,
    normals: &'a Normals,
    face_normals: Vec<FaceNormal>,
    /// The cosines of the angles beyond which there is a crease: between any faces, between faces that the crease
    /// angle decides on, and between the normals of the others.
    flat: f32,
    between_faces: f32,
    between_normals: f32,
}

impl<'a> Creases<'a> {
    pub fn new(mesh: &'a MeshData, normals: &'a Normals) -> Self {
        let faces = &mesh.topology.faces;
        let crease_angle = normals.layout.options.crease_angle.unwrap_or(faces.default_crease_angle);
        // A file that is faceted all over does not say which of its edges are meant.
        let seam = if faces.has_smoothing() { SEAM } else { Faces::CAD_CREASE_ANGLE };
        // A clipped mesh has its source's normals as its own, and that one's crease angle as its default.
        let seam = seam.min(faces.default_crease_angle);
        let [flat, between_faces, between_normals] = [FLAT, crease_angle, seam].map(Surroundings::crease_cosine);
        let face_normals = face_normals(mesh, &Rules::all(Rule::Generate(Smoothing::Unspecified)));
        Self { mesh, normals, face_normals, flat, between_faces, between_normals }
    }

    pub fn lies_between(&self, halves @ [a, b]: [HalfEdge; 2]) -> bool {
        let faces = halves.map(|half| self.mesh.triangle(half.triangle as usize).face as usize);
        let [here, there] = faces.map(|face| self.face_normals[face]);
        // As in a fan, a face that is wound against its neighbour counts as turned over.
        let sign = if a.backward == b.backward { -1.0 } else { 1.0 };
        let cosine = sign * here.unit.dot(there.unit);
        if faces[0] == faces[1] || !here.exists() || !there.exists() || cosine >= self.flat {
            return false;
        }
        match faces.map(|face| self.normals.layout.rules[face]) {
            [Rule::Generate(Smoothing::Unspecified), Rule::Generate(Smoothing::Unspecified)] => {
                cosine < self.between_faces
            }
            [Rule::Generate(Smoothing::Group(one)), Rule::Generate(Smoothing::Group(other))] if one == other => false,
            _ => {
                let middle = self.mesh.position(a.ends[0]).midpoint(self.mesh.position(a.ends[1]));
                let agreement = self.normal_at(a, middle).dot(self.normal_at(b, middle));
                // A reversed face may or may not have had its normals turned with it.
                (if sign < 0.0 { agreement.abs() } else { agreement }) < self.between_normals
            }
        }
    }

    /// The normal that shades a point of a triangle's side.
    fn normal_at(&self, half: HalfEdge, point: DVec3) -> Vec3 {
        let (corners, side) = (self.mesh.triangle(half.triangle as usize).corners, usize::from(half.side));
        let corners = [corners[side], corners[(side + 1) % 3]].map(|corner| corner as usize);
        let [from, to] = corners.map(|corner| self.mesh.position(self.mesh.topology.faces.vertex_of_corner[corner]));
        let fraction = (point - from).dot(to - from) / from.distance_squared(to);
        let [first, second] = corners.map(|corner| self.normals.of_corner(corner));
        first.lerp(second, fraction.clamp(0.0, 1.0) as f32).normalize_or(first)
    }
}
