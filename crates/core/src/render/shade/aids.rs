//! The aids that are painted over a fragment's colour.

use glam::Vec3;

use super::tables::BarycentricPlanes;
use crate::render::screen::SUBPIXELS;
use crate::scene::Aids;
use crate::simd::*;

const MAGENTA: Vec3 = Vec3::new(1.0, 0.0, 1.0);
/// Dark enough to show on white, and blue enough to show on black.
const WIRE: Vec3 = Vec3::new(0.0, 0.02, 0.12);

/// `x` and `y` are the shading points, from the planes' origin.
#[simd]
pub(super) fn paint<S: Simd>(
    simd: S,
    aids: Aids,
    planes: &BarycentricPlanes<S>,
    [x, y]: [F32s<S>; 2],
    mut color: Vec3s<S>,
) -> Vec3s<S> {
    if aids.backfaces {
        color = Vec3s::select(planes.facing.simd_lt(0.0), Vec3s::splat(simd, MAGENTA), color);
    }
    if aids.wireframe {
        // Each triangle paints its half of a line one pixel wide, so wires are depth-tested for free.
        let mut ink = F32s::splat(simd, 0.0);
        for (weight, &is_edge) in planes.weights.iter().zip(&planes.polygon_edges) {
            let per_pixel = weight.per_x.fma(weight.per_x, weight.per_y * weight.per_y).sqrt() * SUBPIXELS as f32;
            ink = ((-weight.at(x, y) / per_pixel + 1.1).saturate() * is_edge).at_least(ink);
        }
        let color_below = color.saturate();
        color = (Vec3s::splat(simd, WIRE) - color_below).fma(ink, color_below);
    }
    color
}
