//! The four shading modes, for a Phong material of one colour where no shadow falls.

use super::aids;
use super::film::Film;
use super::fragments::{Packet, PacketHandle};
use super::shading_point::{Context, ShadingPoint};
use super::tables::{SurfacePlanes, WeightPlanes};
use crate::render::geometry::ScreenProjection;
use crate::render::surface::{BATCH, MaterialState, ShadingMode, SurfacePoint};
use crate::simd::*;

pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    if matches!(material.mode, ShadingMode::Phong | ShadingMode::Derivative) {
        light_each_pixel(simd, context, material, handles, film);
    } else {
        interpolate_colors(simd, context, material, handles, film);
    }
}

/// Paints the aids over the colour, and adds it to the film.
#[inline(always)]
pub(super) fn write_color<S: Simd>(
    simd: S,
    context: &Context<'_>,
    packet: &Packet<'_>,
    color: Vec3s<S>,
    film: &mut Film,
) {
    let color = if context.frame.paints_aids() { with_aids(simd, context, packet, color) } else { color };
    film.accumulate(simd, packet, color);
}

#[simd]
fn with_aids<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>, color: Vec3s<S>) -> Vec3s<S> {
    let planes = WeightPlanes::unpack(context.tables.weights.load(simd, packet, 0));
    aids::paint(simd, context.frame.aids, &planes, ShadingPoint::new(simd, context, packet).local, color)
}

/// The light was evaluated when the record was made.
#[simd]
fn interpolate_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    let over_depth = material.mode == ShadingMode::Gouraud && context.pass.projection.perspective;
    let mut colors = [Vec3s::splat(simd, glam::Vec3::ZERO); BATCH];
    for handles in handles.chunks(BATCH) {
        for (color, handle) in colors.iter_mut().zip(handles) {
            let at = ShadingPoint::new(simd, context, &context.fragments.packet(handle));
            *color = if over_depth { at.attribute * at.inverse_depth.recip() } else { at.attribute };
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
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    film: &mut Film,
) {
    let projection = &context.pass.projection;
    let mut points = [SurfacePoint::dark(simd); BATCH];
    for handles in handles.chunks(BATCH) {
        for (point, handle) in points.iter_mut().zip(handles) {
            let at = ShadingPoint::new(simd, context, &context.fragments.packet(handle));
            let position = projection.unproject(at.x, at.y, at.inverse_depth);
            // Phong's normal is still divided by depth, but normalising undoes that too.
            let normal = if material.mode == ShadingMode::Phong {
                at.attribute
            } else {
                derivative_normal(projection, &at, position)
            };
            (point.position, point.normal) = (position, normal);
        }
        context.frame.lighting.all().illuminate(simd, material, &mut points, handles.len(), &[]);
        for (point, handle) in points.iter().zip(handles) {
            write_color(simd, context, &context.fragments.packet(handle), material.color(simd, point), film);
        }
    }
}

/// dP/dx × dP/dy, turned toward the viewer. The differences are those from this pixel's position P
/// to its neighbours' on the same triangle's plane, even where they lie past its edge.
#[inline(always)]
pub(super) fn derivative_normal<S: Simd>(
    projection: &ScreenProjection,
    point: &ShadingPoint<S>,
    position: Vec3s<S>,
) -> Vec3s<S> {
    let SurfacePlanes { attribute: [x, y, z], inverse_depth, .. } = &point.planes;
    let (step_x, step_y) = (Vec3s::new(x.per_x, y.per_x, z.per_x), Vec3s::new(x.per_y, y.per_y, z.per_y));
    let (across, down) = if projection.perspective {
        // P = A / n, where the attribute A and the inverse depth n are linear on the screen. So
        //     P(next) - P = (A + ΔA) / (n + Δn) - A / n = (ΔA - P Δn) / (n + Δn).
        // The last form subtracts no nearly equal positions, and its divisor only scales the normal.
        let depth = -position.z;
        let here = point.attribute * depth;
        (here.fma(-inverse_depth.per_x, step_x), here.fma(-inverse_depth.per_y, step_y))
    } else {
        (step_x, step_y)
    };
    // The steps are per subpixel. Bring them near unit length, or their product's square could underflow.
    let scale = F32s::splat(position.x.token(), projection.focal.x);
    let normal = (across * scale).cross(down * scale);
    let toward_viewer = if projection.perspective { -normal.dot(position) } else { normal.z };
    Vec3s::select(toward_viewer.simd_lt(0.0), -normal, normal)
}
