//! Axis-aligned boxes.

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(Self::point).fold(Self::EMPTY, Self::union)
    }

    pub fn point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn centre(&self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    pub fn half_size(&self) -> Vec3 {
        0.5 * self.max - 0.5 * self.min
    }
}
