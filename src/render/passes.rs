//! One view's passes, in order.

use super::frame::{Frame, Request};
use super::outputs::{Output, OutputSet};
use super::shade::background_pixel;
use super::strips::Attachment;
use super::workers::Workers;
use super::{overdraw, shadows};
use crate::error::Result;
use crate::simd::dispatch;

/// One view's part of an output.
pub(super) struct OutputSlice<'a> {
    pub output: Output,
    pub bytes: &'a mut [u8],
    pub row_bytes: usize,
}

/// The targets must be in the order of their outputs, and there must be one. None is touched if this fails.
pub(super) fn draw(workers: &mut Workers, request: Request<'_>, mut targets: Vec<OutputSlice<'_>>) -> Result<()> {
    // These aids change the geometry, and data must not show them.
    let aids = request.scene.aids;
    if (aids.normals || aids.backfaces) && targets.len() > 1 && targets[0].output == Output::Color {
        let data = targets.split_off(1);
        return draw(workers, request, targets).and_then(|()| draw(workers, request, data));
    }

    let cpu = workers.cpu;
    let mut frame = Frame::new(request, targets.iter().map(|target| target.output).collect::<OutputSet>())?;
    overdraw::check(cpu, &frame.pass, &frame.materials)?;
    shadows::draw_maps(workers, request.scene, &mut frame)?;

    let background = dispatch!(cpu, simd => background_pixel(simd, frame.background, frame.format));
    let attachments = targets.into_iter().map(|OutputSlice { output, bytes, row_bytes }| Attachment {
        bytes,
        row_bytes,
        pixel_bytes: output.pixel_bytes(),
        clear_value: if output == Output::Color { background } else { [0; 4] },
    });
    workers.run(&frame.pass, attachments.collect(), &|scratch, tile, attachments| {
        dispatch!(cpu, simd => scratch.draw(simd, &frame, tile, attachments));
    });
    shadows::recycle_maps(workers, &mut frame);
    Ok(())
}
