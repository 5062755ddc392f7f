//! The pass that draws a view's depth for eye-dome lighting, which reads across tiles.

use super::frame::{Frame, Request};
use super::outputs::{Output, OutputSet, OutputSlice};
use super::surface::EyeDome;
use super::workers::Workers;
use crate::error::Result;
use crate::memory;

pub(super) fn draw_depths(workers: &mut Workers, request: Request<'_>, frame: &mut Frame<'_>) -> Result<()> {
    if !frame.outputs.has_color() || !frame.materials.any_takes_eye_dome() {
        return Ok(());
    }
    memory::reserve_each(request.view.pixel_count(), 2 * size_of::<f32>())?;
    let mut depths = vec![0.0_f32; request.view.pixel_count()];
    let (bytes, row_bytes) = (bytemuck::cast_slice_mut(&mut depths), 4 * request.view.size[0] as usize);
    let of_depth = Frame::new(workers.cpu, request, OutputSet::from_iter([Output::Depth]))?;
    workers.draw_frame(&of_depth, vec![OutputSlice { output: Output::Depth, bytes, row_bytes }]);
    frame.eye_dome = Some(EyeDome::new(&depths, &frame.eye));
    Ok(())
}
