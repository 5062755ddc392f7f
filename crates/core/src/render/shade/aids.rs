//! The aids that are painted over a fragment's colour.

use glam::Vec3;

use super::tables::BarycentricPlanes;
use crate::render::frame::Frame;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

const MAGENTA: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// `x` and `y` are the shading points, from the planes' origin.
#[simd]
pub(super) fn paint<S: Simd>(
    simd: S,
    &Frame { aids, wire_width, wire_color, .. }: &Frame<'_>,
    planes: &BarycentricPlanes<S>,
    [x, y]: [F32s<S>; 2],
    mut color: Vec3s<S>,
) -> Vec3s<S> {
    if aids.backfaces {
        color = Vec3s::select(planes.facing.simd_lt(0.0), Vec3s::splat(simd, MAGENTA), color);
    }
    if aids.wireframe {
        // Each triangle paints its half of a line, so wires are depth-tested for free. One under a pixel wide is fainter.
        let (mut ink, reach) = (F32s::splat(simd, 0.0), 0.6 + wire_width.max(1.0) / 2.0);
        for (weight, &is_edge) in planes.weights.iter().zip(&planes.polygon_edges) {
            let per_pixel = weight.per_x.fma(weight.per_x, weight.per_y * weight.per_y).sqrt() * SUBPIXELS as f32;
            ink = ((-weight.at(x, y) / per_pixel + reach).saturate() * is_edge).at_least(ink);
        }
        let color_below = color.saturate();
        color = (Vec3s::splat(simd, wire_color) - color_below).fma(ink * wire_width.min(1.0), color_below);
    }
    color
}
