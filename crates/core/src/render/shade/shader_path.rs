//! Shading by a user's own shader.

use super::film::Film;
use super::fragments::{Packet, PacketHandle};
use super::output_merger::write_color;
use super::shading_point::{Context, shading_position, steps_on_face};
use crate::render::screen::{LANE_NUMBER, Rect, columns_and_rows};
use crate::render::surface::{BoundShader, Fragments, Machine};
use crate::shader::WIDTH;
use crate::simd::*;

#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    (context, tile): (&Context<'_>, Rect),
    shader: &BoundShader,
    handles: &[PacketHandle],
    machine: &mut Machine,
    film: &mut Film,
) {
    let kernel = shader.binding.main();
    machine.bind(kernel);
    for handles in handles.chunks(WIDTH) {
        for (vector, handle) in handles.iter().enumerate() {
            context.fragments.packet(handle).specialized(
                #[inline(always)]
                |packet| {
                    shader.varyings.load(
                        simd,
                        (&mut *machine, kernel, vector),
                        &fragments_of(simd, context, tile, packet),
                        #[inline(always)]
                        |nth| context.tables.varyings[nth / 4].planes::<S, 1>(simd, packet, nth % 4)[0],
                    );
                },
            );
        }
        machine.run(simd, kernel, handles.len());
        for (vector, handle) in handles.iter().enumerate() {
            let [red, green, blue] = unrolled!(3, |part| machine.read(simd, kernel.kernel.outputs[part], vector));
            let color = context.frame.color_space.of_levels(Vec3s::new(red, green, blue).saturate());
            write_color(simd, context, &context.fragments.packet(handle), color, film);
        }
    }
}

#[inline(always)]
fn fragments_of<S: Simd>(simd: S, context: &Context<'_>, tile: Rect, packet: &Packet<'_>) -> Fragments<S> {
    let (pixels, covered) = match packet.coverage {
        Some(coverage) => (coverage.pixels.load(simd), coverage.weights.load(simd).simd_gt(0.0)),
        None => (
            LANE_NUMBER.load(simd) + u32::from(packet.block.unwrap_or_default()) * LANES as u32,
            Mask::splat(simd, true),
        ),
    };
    let ([column, row], [zero, one]) = (columns_and_rows(pixels), [F32s::splat(simd, 0.0), F32s::splat(simd, 1.0)]);
    Fragments {
        local: shading_position(simd, context, packet),
        pixel: [(column + i32::from(tile.left)).to_float(), (row + i32::from(tile.top)).to_float()],
        steps: match &context.on_face {
            Some(on_face) => steps_on_face(simd, on_face, packet),
            None => [one, zero, zero, one],
        },
        covered,
    }
}
