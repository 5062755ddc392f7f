//! The last step of a fragment, on either path.

use super::aids;
use super::film::Film;
use super::fragments::Packet;
use super::shading_point::{Context, ShadingPoint};
use super::tables::BarycentricPlanes;
use crate::simd::*;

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
    let planes = BarycentricPlanes::unpack(context.tables.barycentrics.load(simd, packet, 0));
    aids::paint(simd, context.frame.aids, &planes, ShadingPoint::new(simd, context, packet).local, color)
}
