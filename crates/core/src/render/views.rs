//! A list of views: large ones in turn on all threads, and small ones side by side.

use super::outputs::{Buffer, Output, OutputSlice};
use super::passes;
use super::prepared::Prepared;
use super::setup::Request;
use super::workers::{self, Workers};
use crate::error::{Result, require};
use crate::scene::{Scene, View};
use crate::{parallel, sort};

/// Up to this many pixels, a frame's serial start and its waits for the last tile outweigh what threads gain by
/// sharing it.
const SMALL_VIEW: usize = 640 * 480;
/// Views side by side each have shadow maps of their own: up to this many texels in all.
const SIDE_BY_SIDE_SHADOW_TEXELS: u64 = 1 << 27;

/// Draws the view of a number, on so many threads.
type DrawView<'a, 'b> = &'b (dyn Fn(&mut Workers, usize, usize, Vec<OutputSlice<'a>>) -> Result<()> + Sync);

/// `teams` holds the workers that use all threads, and then as many more as there have been views side by side.
pub(super) fn draw<'a>(
    teams: &mut Vec<Workers>,
    prepared: &Prepared<'_>,
    views: &[View],
    mut buffers: Vec<Buffer<'a>>,
    draw_view: DrawView<'a, '_>,
) -> Result<()> {
    let threads = parallel::threads();
    let draw = |workers: &mut Workers, threads, (nth, targets)| draw_view(workers, threads, nth, targets);
    let (outputs, at_once) = (
        buffers.iter().map(|buffer| buffer.output).filter(|&output| output != Output::Amodal).collect(),
        threads.min(views.len()),
    );
    let mut jobs = views.iter().map(|view| split_off(&mut buffers, prepared.whole, view)).enumerate();
    // Otherwise each thread would make the normals and the occlusion for itself.
    let shadow_texels = || passes::prepare(&teams[0], Request::new(prepared, &views[0]), outputs);
    let side_by_side = at_once > 1
        && 2 * at_once > threads
        && views.iter().all(|view| view.pixel_count() <= SMALL_VIEW)
        && at_once as u64 * shadow_texels()? <= SIDE_BY_SIDE_SHADOW_TEXELS;
    if !side_by_side {
        return jobs.try_for_each(|job| draw(&mut teams[0], threads, job));
    }
    workers::side_by_side(teams, jobs, |workers, job| draw(workers, 1, job))
}

/// In the order of their outputs.
pub(super) fn sorted_and_checked<'a>(
    scene: &Scene,
    views: &[View],
    mut buffers: Vec<Buffer<'a>>,
) -> Result<Vec<Buffer<'a>>> {
    sort::by_key(&mut buffers, |buffer| buffer.output);
    for (number, view) in (1..).zip(views) {
        view.check().map_err(|error| error.within(format_args!("view.{number}")))?;
    }
    let pixels: usize = views.iter().map(View::pixel_count).sum();
    for (nth, Buffer { output, bytes }) in buffers.iter().enumerate() {
        require(nth == 0 || buffers[nth - 1].output != *output, "buffers", format_args!("hold {output} twice"))?;
        let (pixels, held) = (pixels * output.layers(scene), bytes.len() as f64 / output.pixel_bytes() as f64);
        require(
            bytes.len() == pixels * output.pixel_bytes(),
            "buffers",
            format_args!("must hold the views' {pixels} pixels, and that for {output} holds {held}"),
        )?;
    }
    Ok(buffers)
}

/// Takes a view's parts from the front.
fn split_off<'a>(buffers: &mut [Buffer<'a>], scene: &Scene, view: &View) -> Vec<OutputSlice<'a>> {
    let ([width, height], mut targets) = (view.size.map(|side| side as usize), Vec::new());
    for Buffer { output, bytes } in buffers {
        let row_bytes = width * output.pixel_bytes();
        let layers = bytes.split_off_mut(..row_bytes * height * output.layers(scene)).expect("its length was checked");
        targets.extend(layers.chunks_mut(row_bytes * height).map(|bytes| OutputSlice {
            output: *output,
            bytes,
            row_bytes,
        }));
    }
    targets
}
