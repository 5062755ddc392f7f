//! One view's passes, in order.

use super::edges::Lines;
use super::frame::{Frame, Request};
use super::outputs::{Output, OutputSet, OutputSlice};
use super::surface::ColorRamp;
use super::workers::Workers;
use super::{appetite, colorbar, eye_dome, glass, occlusion, overdraw, shadows, sheet};
use crate::error::Result;
use crate::picture::Canvas;

/// The targets must be in the order of their outputs, and there must be one.
pub(super) fn draw(workers: &mut Workers, request: Request<'_>, mut targets: Vec<OutputSlice<'_>>) -> Result<()> {
    let all = targets.iter_mut().map(OutputSlice::reborrow).collect();
    if request.scene.sheet {
        sheet::draw(request, all, |panel, targets| draw_view(workers, panel, targets))?;
    } else {
        draw_view(workers, request, all)?;
    }
    if request.scene.color_scale.colorbar
        && let OutputSlice { output: Output::Color, bytes, row_bytes } = targets.swap_remove(0)
        && let Some(values) = request.whole.scalar_summary()?
    {
        let mut canvas = Canvas { bytes, size: request.view.size, row_bytes, format: request.format };
        colorbar::draw(&mut canvas, request.whole, &ColorRamp::new(&request.scene.color_scale, values));
    }
    Ok(())
}

/// No target is touched if this fails.
fn draw_view(workers: &mut Workers, request: Request<'_>, mut targets: Vec<OutputSlice<'_>>) -> Result<()> {
    // These aids change the geometry, and data must not show them.
    let (aids, colors) = (request.scene.aids, targets.partition_point(|target| target.output <= Output::Linear));
    if (aids.normals || aids.backfaces) && (1..targets.len()).contains(&colors) {
        let data = targets.split_off(colors);
        return draw_view(workers, request, targets).and_then(|()| draw_view(workers, request, data));
    }

    appetite::reserve(request.scene)?;
    let mut frame =
        Frame::new(workers.cpu, request, targets.iter().map(|target| target.output).collect::<OutputSet>())?;
    overdraw::check(workers.cpu, &frame.pass, &frame.materials)?;
    shadows::attach_maps(workers, request, &mut frame)?;
    occlusion::draw_buffer(workers, &mut frame);
    eye_dome::draw_depths(workers, request, &mut frame)?;
    glass::draw_what_lies_behind(workers, &mut frame)?;
    frame.lines = Lines::find(request.scene, &frame)?;
    workers.draw_frame(&frame, targets.iter_mut().map(OutputSlice::reborrow).collect());
    if let Some(lines) = &frame.lines {
        lines.ink(workers.cpu, frame.format, targets.iter_mut().map(OutputSlice::reborrow).collect());
    }
    shadows::recycle_pages(workers, frame);
    Ok(())
}
