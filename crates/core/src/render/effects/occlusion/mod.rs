//! Ambient occlusion: the pass that traces the sky's maps from a view's surfaces, into a buffer that is filtered.

mod buffer;
mod lookup;

use buffer::{OcclusionBuffer, OcclusionTexel};
pub(crate) use lookup::EyeOcclusion;

use super::Effects;
use super::sky::SkyMaps;
use crate::render::frame::Frame;
use crate::render::geometry::{Pass, ScreenProjection};
use crate::render::screen::Grid;
use crate::render::strips::Attachment;
use crate::render::surface::{BATCH, Occlusion, SurfacePoint};
use crate::render::workers::{EmptyTiles, Workers};
use crate::simd::*;

/// The buffer is never finer than this many texels, of which there are two copies while it is filtered: 128 MB.
const MOST_TEXELS: f64 = (1 << 21) as f64;

/// `None` if the eye sees too little of the sky.
pub(super) fn draw<'a>(workers: &mut Workers, sky: &'a SkyMaps, frame: Frame<'_>) -> Option<EyeOcclusion<'a>> {
    let cpu = workers.cpu;
    let traced = EyeOcclusion::new(cpu, sky, frame.eye)?;
    // A texel is about as wide as one of the sky's. From close by that would be many pixels, and lose small faces.
    let finest = (frame.pass.grid.picture.area() as f64 / MOST_TEXELS).sqrt().ceil();
    let eye = frame.eye.coarser(traced.pixels_per_texel(frame.eye).min(4.0).max(finest) as u32);
    let (projection, grid) = (ScreenProjection::new(&eye), Grid::new(eye.size, frame.pass.grid.threads));
    let pass = &Pass { projection, grid, ..frame.pass.in_color(1) };
    let coarse = Frame { pass, effects: Effects { occlusion: Some(&traced), ..frame.effects }, ..frame };

    let mut buffer = OcclusionBuffer::empty(projection, eye.size, traced.texel());
    let (bytes, row_bytes) = buffer.bytes_mut();
    let texels = Attachment { bytes, row_bytes, pixel_bytes: size_of::<OcclusionTexel>(), clear_value: [0; 4] };
    workers.run(pass, vec![texels], EmptyTiles::Cleared, &|scratch, tile, attachments| {
        dispatch!(cpu, simd => scratch.draw_lit_points(simd, &coarse, tile, &mut attachments[0], &|points, normals, texels| {
            trace(simd, &traced, eye.perspective, (points, normals), texels);
        }));
    });
    buffer.filter(cpu);
    Some(traced.with_buffer(buffer))
}

#[simd]
fn trace<S: Simd>(
    simd: S,
    occlusion: &EyeOcclusion<'_>,
    perspective: bool,
    (points, face_normals): (&[SurfacePoint<S>], &[Vec3s<S>]),
    texels: &mut [[OcclusionTexel; LANES]],
) {
    let mut found = [Occlusion::none(simd); BATCH];
    occlusion.trace(simd, points, face_normals, &mut found);
    for (nth, texels) in (0..points.len()).zip(texels) {
        let z = points[nth].position.z;
        let inverse_depth = if perspective { -z.recip() } else { z };
        scatter!(simd, found[nth].parts(), |lane, float4| texels[lane][0] = float4);
        scatter!(simd, face_normals[nth].extend(inverse_depth), |lane, float4| texels[lane][1] = float4);
    }
}
