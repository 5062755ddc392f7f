//! Linear fog.

use glam::Vec3;

use crate::render::frame::Frame;
use crate::scene::Scene;
use crate::simd::*;

#[derive(Clone, Copy)]
pub(crate) struct Fog {
    color: Vec3,
    /// In eye space.
    start: f32,
    per_depth: f32,
    /// A wide lens has no one axis to measure along.
    is_radial: bool,
}

impl Fog {
    pub(super) fn of(scene: &Scene, frame: &Frame<'_>) -> Option<Self> {
        let ([start, end], unit) = (scene.fog?, frame.eye.unit);
        Some(Self {
            color: frame.color_space.color(scene.fog_color),
            start: (start / unit) as f32,
            per_depth: (unit / (end - start)) as f32,
            is_radial: frame.warp.is_some_and(|warp| warp.face.has_limits()),
        })
    }

    #[inline(always)]
    pub(super) fn over<S: Simd>(&self, simd: S, position: Vec3s<S>, color: Vec3s<S>) -> Vec3s<S> {
        let depth = if self.is_radial { position.length() } else { -position.z };
        color.lerp(Vec3s::splat(simd, self.color), ((depth - self.start) * self.per_depth).saturate())
    }
}
