//! Running a pass on several threads.

use std::sync::{Arc, Mutex, PoisonError};

use super::effects::shadows::Page;
use super::frame::Frame;
use super::geometry::{self, Bins, Pass, ProjectedCluster};
use super::outputs::{Output, OutputSlice};
use super::raster::{BinnedTile, MOST_BINS, VisibilityBuffer};
use super::screen::Rect;
use super::shade::background_pixel;
use super::strips::{Attachment, Rows, Strips};
use super::surface::MaterialStates;
use super::tile::TileScratch;
use crate::error::Result;
use crate::parallel;
use crate::simd::{Cpu, dispatch, prefetch_all};

/// What a pass does with a tile. It must write all of the rows.
pub(super) type DrawTile<'a> = &'a (dyn Fn(&mut TileScratch, BinnedTile<'_>, &mut [Rows<'_>]) + Sync);

/// What becomes of the tiles that nothing touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EmptyTiles {
    Cleared,
    Drawn,
}

pub(super) type SparePages = Arc<Mutex<Vec<Box<Page>>>>;

/// Each thread's buffers, kept from pass to pass.
pub(super) struct Workers {
    pub cpu: Cpu,
    bins: Vec<Bins>,
    projected: Vec<ProjectedCluster>,
    scratch: Vec<TileScratch>,
    /// The memory of the last frame's shadow maps.
    pub spare_pages: SparePages,
}

impl Workers {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, bins: Vec::new(), projected: Vec::new(), scratch: Vec::new(), spare_pages: Arc::default() }
    }

    /// Draws a frame to the picture, through its lens if it has one.
    pub fn draw_picture(&mut self, frame: &Frame<'_>, targets: Vec<OutputSlice<'_>>) {
        let Some(warp) = frame.warp else { return self.draw_frame(frame, targets) };
        let [pass, data_pass] = &[frame.pass, frame.data_pass].map(|pass| pass.through(warp));
        self.draw_frame(&Frame { pass, data_pass, ..*frame }, targets);
    }

    /// Draws its passes as they are, into one slice for each of its outputs.
    pub fn draw_frame(&mut self, frame: &Frame<'_>, targets: Vec<OutputSlice<'_>>) {
        let (cpu, background) = (self.cpu, frame.plain_background());
        let pixel =
            dispatch!(cpu, simd => background_pixel(simd, frame.color_space, background.flatten(), frame.format));
        let attachments = targets.into_iter().map(|OutputSlice { output, bytes, row_bytes }| Attachment {
            bytes,
            row_bytes,
            pixel_bytes: output.pixel_bytes(),
            clear_value: if output == Output::Color { pixel } else { [0; 4] },
        });
        let empty_tiles = if background.is_some() { EmptyTiles::Cleared } else { EmptyTiles::Drawn };
        self.run(frame.pass, attachments.collect(), empty_tiles, &|scratch, tile, attachments| {
            dispatch!(cpu, simd => scratch.draw(simd, frame, tile, attachments));
        });
    }

    /// Bins the pass, and then draws its tiles, on as many threads as its grid is cut for.
    pub fn run(
        &mut self,
        pass: &Pass<'_>,
        attachments: Vec<Attachment<'_>>,
        empty_tiles: EmptyTiles,
        draw_tile: DrawTile<'_>,
    ) {
        let threads = self.bin(pass);
        let (cpu, bins) = (self.cpu, &self.bins[..threads]);
        let strips = Strips::new(attachments, pass.tiles());
        let is_clear =
            |tile: usize| empty_tiles == EmptyTiles::Cleared && bins.iter().all(|bins| bins.of_tile(tile).is_empty());
        let is_empty = |tile: usize| pass.warp.is_none() && is_clear(tile);
        parallel::share_out(&mut self.scratch[..threads], strips.count(), |scratch, jobs| {
            for strip in jobs.filter_map(|job| strips.take(job)) {
                strip.draw(cpu, is_empty, |rect, attachments| {
                    // The output is far larger than the cache, and can arrive while the tile is drawn.
                    for row in attachments.iter().take(1).flat_map(|first| &first.rows) {
                        dispatch!(cpu, simd => prefetch_all(simd, row));
                    }
                    let Some(on_face) = pass.face_tile(rect) else {
                        return draw_tile(scratch, BinnedTile { rect, bins }, attachments);
                    };
                    on_face.draw_own_pixels(cpu, attachments, |attachments| {
                        match pass.bins_under(rect).all(is_clear) {
                            true => attachments.iter_mut().for_each(|rows| dispatch!(cpu, simd => rows.clear(simd))),
                            false => draw_tile(scratch, BinnedTile { rect, bins }, attachments),
                        }
                    });
                });
            }
        });
    }

    /// Bins the pass, and rasterizes just one tile.
    pub fn one_tile(&mut self, pass: &Pass<'_>, materials: &MaterialStates, rect: Rect) -> &VisibilityBuffer {
        let threads = self.bin(pass);
        let (tile, rasterizer) = (BinnedTile { rect, bins: &self.bins[..threads] }, &mut self.scratch[0].rasterizer);
        dispatch!(self.cpu, simd => rasterizer.draw_opaque(simd, pass, materials, tile));
        &rasterizer.visibility
    }

    /// Bins a pass whose tiles are drawn later.
    pub fn bins_of(&mut self, pass: &Pass<'_>) -> Vec<Bins> {
        let threads = self.bin(pass);
        self.bins[..threads].to_vec()
    }

    /// Gives the number of threads that took part.
    fn bin(&mut self, pass: &Pass<'_>) -> usize {
        let threads = pass.grid.threads.min(MOST_BINS);
        if self.bins.len() < threads {
            self.bins.resize_with(threads, Default::default);
            self.projected.resize_with(threads, Default::default);
            self.scratch.resize_with(threads, Default::default);
        }
        geometry::bin(self.cpu, pass, &mut self.bins[..threads], &mut self.projected[..threads]);
        threads
    }
}

/// Runs whole passes side by side, each on one thread with workers of its own, which are added to `teams`.
pub(super) fn side_by_side<Job: Send>(
    teams: &mut Vec<Workers>,
    jobs: impl ExactSizeIterator<Item = Job>,
    run: impl Fn(&mut Workers, Job) -> Result<()> + Sync,
) -> Result<()> {
    let (cpu, at_once) = (teams[0].cpu, parallel::threads().min(jobs.len()));
    teams.resize_with(teams.len().max(at_once), || Workers::new(cpu));
    let (jobs, mut results) = (Vec::from_iter(jobs.map(|job| Mutex::new(Some(job)))), Vec::new());
    results.resize_with(at_once, || Ok(()));
    parallel::share_out(teams.iter_mut().zip(&mut results), jobs.len(), |(workers, result), numbers| {
        let mut own = numbers.filter_map(|nth| jobs[nth].lock().unwrap_or_else(PoisonError::into_inner).take());
        *result = own.try_for_each(|job| run(workers, job));
    });
    results.into_iter().collect()
}
