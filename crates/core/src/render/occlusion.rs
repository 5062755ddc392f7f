//! The pass that fills a view's occlusion buffer, ahead of the frame.

use std::mem::replace;

use super::frame::Frame;
use super::geometry::{Pass, ScreenProjection};
use super::screen::Grid;
use super::strips::Attachment;
use super::surface::{OcclusionBuffer, OcclusionTexel};
use super::workers::{EmptyTiles, Workers};
use crate::simd::dispatch;

/// The buffer is never finer than this many texels, of which there are two copies while it is filtered: 128 MB.
const MOST_TEXELS: f64 = (1 << 21) as f64;

pub(super) fn draw_buffer(workers: &mut Workers, frame: &mut Frame<'_>) {
    let Some(occlusion) = &frame.occlusion else { return };
    // A texel is about as wide as one of the sky's. From close by that would be many pixels, and lose small faces.
    let finest = (frame.pass.grid.picture.area() as f64 / MOST_TEXELS).sqrt().ceil();
    let eye = frame.eye.coarser(occlusion.pixels_per_texel(&frame.eye).min(4.0).max(finest) as u32);
    let (projection, grid) = (ScreenProjection::new(&eye), Grid::new(eye.size, frame.pass.grid.threads));
    let mut buffer = OcclusionBuffer::empty(projection, eye.size, occlusion.texel());

    let coarse = Pass { projection, grid, ..frame.pass.in_color(1) };
    let (cpu, full) = (workers.cpu, replace(&mut frame.pass, coarse));
    let (bytes, row_bytes) = buffer.bytes_mut();
    let texels = Attachment { bytes, row_bytes, pixel_bytes: size_of::<OcclusionTexel>(), clear_value: [0; 4] };
    workers.run(&frame.pass, vec![texels], EmptyTiles::Cleared, &|scratch, tile, attachments| {
        dispatch!(cpu, simd => scratch.draw_occlusion(simd, frame, tile, &mut attachments[0]));
    });
    buffer.filter(cpu);

    frame.pass = full;
    if let Some(occlusion) = &mut frame.occlusion {
        occlusion.buffer = Some(buffer);
    }
}
