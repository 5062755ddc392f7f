//! Summing a fan's face normals into one.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::face_normals::FaceNormal;
use super::fans::{FaceOfCorner, Member, neighbours};
use super::options::Weighting;
use crate::angle;
use crate::mesh::MeshData;

/// Sums one fan after another.
pub(super) struct FanSummer<'a> {
    pub mesh: &'a MeshData,
    pub face_of_corner: &'a FaceOfCorner,
    pub face_normals: &'a [FaceNormal],
    pub weighting: Weighting,
    pub counted: Directions,
}

impl FanSummer<'_> {
    /// A unit vector, whatever the faces are like.
    pub fn normal(&mut self, fan: &[Member]) -> Vec3 {
        self.counted.clear();
        let (mut sum, mut total_weight, mut first) = (DVec3::ZERO, 0.0, None);
        for member in fan {
            let face = self.face_of_corner.get(member.corner());
            let normal = self.face_normals[face];
            if !normal.exists() {
                continue;
            }
            let unit = if member.is_reversed() { -normal.unit } else { normal.unit };
            let weight = match self.weighting {
                Weighting::Unique => f64::from(self.counted.insert(unit)),
                Weighting::Angle => self.corner_angle(face, member.corner()),
                Weighting::Area => f64::from(normal.area),
            };
            sum += unit.as_dvec3() * weight;
            total_weight += weight;
            first.get_or_insert(unit);
        }
        // Where the faces cancel, what is left of the sum is rounding error.
        let length = sum.length();
        if length > 1e-5 * total_weight { (sum / length).as_vec3() } else { first.unwrap_or(Vec3::Y) }
    }

    /// In degrees, and over 180 at a concave corner. A repeated vertex counts once.
    fn corner_angle(&self, face: usize, corner: usize) -> f64 {
        let faces = &self.mesh.topology.faces;
        let position = |corner: usize| self.mesh.positions[faces.vertex_of_corner[corner] as usize].as_dvec3();
        let here = position(corner);
        let [previous, mut next] = neighbours(faces, face, corner);
        if position(previous) == here {
            return 0.0;
        }
        while position(next) == here {
            next = neighbours(faces, face, next)[1];
        }
        let (ahead, behind) = (position(next) - here, position(previous) - here);
        let turn = ahead.cross(behind);
        let degrees = angle::atan2(turn.length(), ahead.dot(behind));
        if turn.dot(self.face_normals[face].unit.as_dvec3()) < 0.0 { 360.0 - degrees } else { degrees }
    }
}

/// A set of unit vectors, in which those within 0.1° of each other are the same.
#[derive(Default)]
pub(super) struct Directions {
    first: Vec<Vec3>,
    /// The rest, by grid cell, so that the tip of a fine cone takes linear time.
    rest: HashMap<[i16; 3], Vec<Vec3>>,
}

impl Directions {
    /// The chord of 0.1°.
    const SAME: f32 = 0.001_745_329;
    const SEARCHED_IN_TURN: usize = 32;

    fn clear(&mut self) {
        if self.first.len() == Self::SEARCHED_IN_TURN {
            self.rest = HashMap::new();
        }
        self.first.clear();
    }

    /// Whether the direction was new.
    #[inline(always)]
    fn insert(&mut self, direction: Vec3) -> bool {
        let has_it = |known: &Vec<Vec3>| {
            // With no early way out, which the CPU could not foresee.
            known.iter().fold(false, |any, known| any | (known.distance_squared(direction) <= Self::SAME * Self::SAME))
        };
        if has_it(&self.first) {
            return false;
        }
        if self.first.len() < Self::SEARCHED_IN_TURN {
            self.first.push(direction);
            return true;
        }
        self.insert_by_cell(direction, has_it)
    }

    #[cold]
    fn insert_by_cell(&mut self, direction: Vec3, has_it: impl Fn(&Vec<Vec3>) -> bool + Copy) -> bool {
        // Cells are over twice as wide as the tolerance, so it reaches into eight at most.
        let cell = |point: Vec3| (point / (2.5 * Self::SAME)).floor().to_array().map(|along| along as i16);
        let ends = [cell(direction - Self::SAME), cell(direction + Self::SAME)];
        let mut nearby = (0..8).map(|pick: usize| [0, 1, 2].map(|axis| ends[pick >> axis & 1][axis]));
        let new = !nearby.any(|cell| self.rest.get(&cell).is_some_and(has_it));
        if new {
            self.rest.entry(cell(direction)).or_default().push(direction);
        }
        new
    }
}
