//! The four shading modes, for a Phong material of one colour where no shadow falls.

use super::film::Film;
use super::fragments::PacketHandle;
use super::output_merger::write_color;
use super::shading_point::{Context, ShadingPoint, find_points};
use crate::render::surface::{BATCH, MaterialState, ShadingMode, SurfacePoint};
use crate::simd::*;

pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    if matches!(material.mode, ShadingMode::Phong | ShadingMode::Derivative) {
        light_each_pixel(simd, context, material, handles, film);
    } else {
        interpolate_colors(simd, context, material, handles, film);
    }
}

/// The light was evaluated in attribute setup.
#[simd]
fn interpolate_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    let over_depth = material.mode == ShadingMode::Gouraud && context.pass.projection.perspective;
    let mut colors = [Vec3s::splat(simd, glam::Vec3::ZERO); BATCH];
    for handles in handles.chunks(BATCH) {
        for (color, handle) in colors.iter_mut().zip(handles) {
            context.fragments.packet(handle).specialized(
                #[inline(always)]
                |packet| {
                    let at = ShadingPoint::new(simd, context, packet);
                    *color = if over_depth { at.attribute * at.inverse_depth.recip() } else { at.attribute };
                },
            );
        }
        for (&color, handle) in colors.iter().zip(handles) {
            write_color(simd, context, &context.fragments.packet(handle), color, film);
        }
    }
}

#[simd]
fn light_each_pixel<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    let mut points = [SurfacePoint::dark(simd); BATCH];
    for handles in handles.chunks(BATCH) {
        find_points(simd, context, material.mode == ShadingMode::Derivative, handles, &mut points, None);
        context.frame.lighting.all().illuminate(simd, material, &mut points, handles.len(), &[]);
        for (point, handle) in points.iter().zip(handles) {
            write_color(simd, context, &context.fragments.packet(handle), material.color(simd, point), film);
        }
    }
}
