//! Shading as OpenGL's fixed-function pipeline does, with a pass added for each lamp that casts shadows.

use super::batch::Batch;
use super::film::Film;
use super::fragments::PacketHandle;
use super::output_merger::write_color;
use super::shading_point::Context;
use crate::render::surface::{BATCH, FetchScratch, MaterialState, TexelBatch};
use crate::scene::Slot;
use crate::simd::*;

/// The colours were found in attribute setup. The first pass's is the tables' attribute.
#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    (texels, fetches): (&mut TexelBatch, &mut FetchScratch),
    film: &mut Film,
) {
    let (frame, mut batch) = (context.frame, Batch::new(simd, texels));
    let casting = frame.lighting.casting_on(material);
    for handles in handles.chunks(BATCH) {
        batch.load(simd, context, &material.textures, false, handles, fetches);
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (packet, interpolator) = (&context.fragments.packet(handle), batch.interpolator(context, nth));
            let (position, mut sum) = (batch.points[nth].position, batch.points[nth].normal * interpolator.w);
            for (lamp, [table, ..]) in casting.iter().zip(&context.tables.light) {
                let lit = interpolator.read_vector(&table.four_planes(simd, packet));
                if lit.max_element().simd_gt(0.0).any_true() {
                    sum = lit.fma(lamp.shadow_visibility(simd, position, batch.face_normals[nth]), sum);
                }
            }
            let color = sum * batch.texels.factors(nth).get(simd, Slot::BaseColor);
            let color = frame.effects.color(simd, &context.pass.projection, material, position, color);
            write_color(simd, context, packet, color, film);
        }
    }
}
