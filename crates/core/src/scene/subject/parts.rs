//! A scene as a list of boxes in upright space, one for each connected piece.

use glam::{DAffine3, DMat3, DVec3};

use super::placement;
use crate::mesh::Piece;
use crate::scene::{Object, Scene, Transparency};

/// An object with more than its share of these counts as one part, which bounds the work on a forest of instances.
const MOST_PARTS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub bounds: Aabb,
    pub primitives: u64,
    /// Whether what lies behind it shows through.
    pub is_blended: bool,
}

impl Part {
    /// How much of the model it is: roughly the length of all of its edges. By size alone a crude box would
    /// outweigh a figure, and by triangles alone a screw would outweigh the box.
    pub fn weight(&self) -> f64 {
        self.bounds.size().length() * (self.primitives as f64).sqrt()
    }
}

pub(super) fn of(scene: &Scene, to_upright: DMat3) -> Vec<Part> {
    let (share, mut parts) = (MOST_PARTS / scene.objects.len().max(1), Vec::new());
    for object in scene.framed() {
        let (mesh, placement) = (&*object.mesh.0, placement(object, to_upright));
        let part = |piece: &Piece| {
            let (min, max) = (piece.bounds.min.as_dvec3(), piece.bounds.max.as_dvec3());
            Part {
                bounds: Aabb::placed(&placement, min.midpoint(max), (max - min) / 2.0),
                primitives: piece.primitives.into(),
                is_blended: is_blended(object, piece),
            }
        };
        if let Some((_, cloud)) = mesh.splats() {
            parts.push(part(&Piece { bounds: cloud.core, primitives: mesh.positions.len() as u32, submesh: 0 }));
            continue;
        }
        match object.mesh.pieces() {
            pieces if pieces.len() <= share => parts.extend(pieces.iter().map(part)),
            pieces => {
                let primitives = mesh.topology.triangles.len() as u32;
                parts.push(part(&Piece { bounds: mesh.bounds, primitives, ..pieces[0] }));
            }
        }
    }
    parts
}

fn is_blended(object: &Object, piece: &Piece) -> bool {
    let submesh = object.mesh.0.topology.clusters.submeshes[piece.submesh as usize];
    let material = object.material(submesh.material);
    material.transparency == Transparency::Blend
        && (material.opacity < 1.0
            || material.opacity_map.is_some()
            || material.texture.as_ref().is_some_and(|texture| texture.image.is_translucent())
            || material.vertex_colors && submesh.has_alpha)
}

pub(super) fn around(parts: &[Part]) -> Aabb {
    parts.iter().map(|part| part.bounds).fold(Aabb::EMPTY, Aabb::union)
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub(super) struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Around a box of another space.
    pub fn placed(placement: &DAffine3, centre: DVec3, half_size: DVec3) -> Self {
        let (centre, half_size) = (placement.transform_point3(centre), placement.matrix3.abs() * half_size);
        Self { min: centre - half_size, max: centre + half_size }
    }

    /// Enough larger that rounding leaves no vertex outside.
    pub fn padded(self) -> Self {
        let margin = 1e-6 * self.longest_side() + 1e-13 * self.min.abs().max(self.max.abs()).max_element();
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    pub fn contains(self, point: DVec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn longest_side(self) -> f64 {
        self.size().max_element()
    }

    /// The distance between the two, or zero if they meet.
    pub fn gap(self, other: Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }

    pub fn support(self, direction: DVec3) -> f64 {
        (direction * self.min).max(direction * self.max).element_sum()
    }
}
