//! The last step of a fragment, on either path.

use super::aids;
use super::film::Film;
use super::fragments::Packet;
use super::shading_point::{Context, ShadingPoint};
use super::tables::BarycentricPlanes;
use crate::render::effects::glass::SeenThrough;
use crate::render::surface::Radiance;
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
    if context.frame.paints_aids() {
        // Out of line to the end, so that the usual colour stays in registers.
        return write_with_aids(simd, context, packet, [color.x, color.y, color.z], film);
    }
    film.accumulate(simd, packet, color);
}

#[simd]
fn write_with_aids<S: Simd>(
    simd: S,
    context: &Context<'_>,
    packet: &Packet<'_>,
    [r, g, b]: [F32s<S>; 3],
    film: &mut Film,
) {
    film.accumulate(simd, packet, with_aids(simd, context, packet, Vec3s::new(r, g, b)));
}

/// Lays glass over the premultiplied colour and alpha that show through it.
#[simd]
pub(super) fn write_glass<S: Simd>(
    simd: S,
    context: &Context<'_>,
    packet: &Packet<'_>,
    &Radiance { light, transmittance }: &Radiance<S>,
    &SeenThrough { parts: behind @ [.., behind_alpha], glare }: &SeenThrough<S>,
    film: &mut Film,
) {
    // One alpha can let through only what all three channels do. The rest of the tint is given as if over white.
    let (gap, grey) = (-behind_alpha + 1.0, transmittance.min_element());
    let through = (transmittance - Vec3s::grey(grey)).fma(gap, Vec3s::truncate(behind) * transmittance);
    let mut color = match (context.frame.tone_mapping, glare) {
        (None, None) => light + through,
        (None, Some(glare)) => Vec3s::truncate(glare).mul_add(transmittance, light + through),
        (Some(tone_mapping), None) => tone_mapping.add(simd, light, through),
        (Some(tone_mapping), Some(glare)) => {
            let whole = tone_mapping.apply_with(simd, light, Vec3s::truncate(glare).mul_add(transmittance, through));
            tone_mapping.add(simd, light, through).lerp(whole, glare[3])
        }
    };
    if context.frame.paints_aids() {
        color = with_aids(simd, context, packet, color);
    }
    // Straight alpha cannot hold a colour that is brighter than it.
    film.accumulate_with_alpha(simd, packet, color, gap.fma(-grey, 1.0).at_least(color.max_element()).saturate());
}

#[simd]
fn with_aids<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>, color: Vec3s<S>) -> Vec3s<S> {
    let planes = BarycentricPlanes::unpack(context.tables.barycentrics.load(simd, packet, 0));
    aids::paint(simd, context.frame, &planes, ShadingPoint::new(simd, context, packet).local, color)
}
