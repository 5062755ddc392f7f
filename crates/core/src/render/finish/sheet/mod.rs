//! The sheet: six orthographic views at one scale, the scene's own view, and the overall dimensions.
//!
//! Each view is an ordinary frame, drawn straight into its rectangle of the outputs. So whatever works in a frame
//! works on a sheet, and data outputs line up with the picture.

mod layout;
mod lettering;

use crate::error::Result;
use crate::picture::Canvas;
use crate::render::outputs::{Output, OutputSlice};
use crate::render::setup::Request;
use crate::render::workers::Workers;
use crate::render::{Hit, pick};
pub(in crate::render) use layout::Layout;
use layout::Panel;
pub(in crate::render) use lettering::Mark;

/// `draw_view` draws one view's passes.
pub(in crate::render) fn draw(
    request: Request<'_>,
    mut targets: Vec<OutputSlice<'_>>,
    mut draw_view: impl FnMut(Request<'_>, Vec<OutputSlice<'_>>) -> Result<()>,
) -> Result<()> {
    let layout = Layout::new(request.prepared.whole, request.view);
    for panel in &layout.panels {
        draw_view(panel.request(request), targets.iter_mut().map(|target| panel.part_of(target)).collect())?;
    }
    if let Some(OutputSlice { output: Output::Color, bytes, row_bytes }) = targets.into_iter().next() {
        lettering::draw(&mut Canvas { bytes, size: request.view.size, row_bytes, format: request.format }, &layout);
    }
    Ok(())
}

pub(in crate::render) fn pick(workers: &mut Workers, request: Request<'_>, [x, y]: [u32; 2]) -> Result<Option<Hit>> {
    let layout = Layout::new(request.prepared.whole, request.view);
    let within = layout.panels.iter().find_map(|panel| {
        let pixel = [x.checked_sub(panel.corner[0])?, y.checked_sub(panel.corner[1])?];
        (pixel[0] < panel.view.size[0] && pixel[1] < panel.view.size[1]).then_some((panel, pixel))
    });
    within.map_or(Ok(None), |(panel, pixel)| pick::pick(workers, panel.request(request), pixel))
}

impl Panel {
    fn request<'a>(&'a self, sheet: Request<'a>) -> Request<'a> {
        // The ground's shadow would run out of one of the six views, and be cut off by the next.
        Request { view: &self.view, shows_ground: self.is_three_quarter, ..sheet }
    }

    fn part_of<'a>(&self, target: &'a mut OutputSlice<'_>) -> OutputSlice<'a> {
        let (output, row_bytes) = (target.output, target.row_bytes);
        let offset = |x: u32, y: u32| y as usize * row_bytes + x as usize * output.pixel_bytes();
        let ([left, top], [width, height]) = (self.corner, self.view.size);
        let bytes = &mut target.bytes[offset(left, top)..offset(left + width, top + height - 1)];
        OutputSlice { output, bytes, row_bytes }
    }
}
