//! Gaussian splats, as Kerbl et al. (2023) draw them: sorted by their centres' depth, and composited in displayed levels.
//!
//! 1. [`projection`]: each splat becomes an [`Ellipse`] on the screen, with its colour from this viewpoint.
//! 2. [`bins`]: each ellipse is listed in a few cells, and each cell is sorted.
//! 3. [`layer`]: a tile merges its cells' lists, and composites them front to back until its pixels are opaque.
//! 4. [`data`]: a pixel's data is that of the splat that makes it half opaque.

mod bins;
mod data;
mod harmonics;
mod layer;
mod projection;

use bins::{Cells, Levels};
pub(crate) use layer::SplatLayer;
use projection::{Ellipse, Projector};

use crate::error::{Result, require};
use crate::render::frame::Frame;
use crate::render::geometry::Pass;
use crate::simd::*;
use crate::{memory, parallel};

/// A view's splats. They are numbered through all instances, each of which begins a block.
pub(crate) struct ScreenSplats {
    /// Only those in the bins mean anything.
    ellipses: Vec<[Ellipse; LANES]>,
    /// The instances that have splats, each with its first block.
    instances: Vec<(usize, usize)>,
    levels: Levels,
    cells: Cells,
}

impl ScreenSplats {
    /// `None` if the frame has none. `supersample` is how many of its pixels go across one of the finished picture.
    pub fn project(cpu: Cpu, frame: &Frame<'_>, supersample: u32) -> Result<Option<Self>> {
        /// In blocks.
        const JOB: usize = 256;
        let Pass { instances: all, grid, .. } = frame.pass;
        let (mut instances, mut projectors, mut blocks) = (Vec::new(), Vec::new(), 0);
        for (nth, instance) in all.iter().enumerate().filter(|(_, instance)| instance.shows_splats) {
            let Some(projector) = Projector::new(frame, instance, supersample) else { continue };
            instances.push((nth, blocks));
            blocks += projector.blocks();
            projectors.push(projector);
        }
        if instances.is_empty() {
            return Ok(None);
        }
        require(blocks * LANES <= u32::MAX as usize, "objects", format_args!("may have {} splats in all", u32::MAX))?;
        memory::reserve_each(blocks * LANES, size_of::<Ellipse>() + bins::BYTES_EACH)?;

        let (mut ellipses, levels) = (bytemuck::zeroed_vec(blocks), Levels::new(*grid));
        let (mut rest, mut jobs) = (&mut ellipses[..], Vec::new());
        for (projector, &(_, first)) in projectors.iter().zip(&instances) {
            let own = rest.split_off_mut(..projector.blocks()).unwrap_or_default();
            jobs.extend(own.chunks_mut(JOB).enumerate().map(|(nth, run)| (projector, first, nth * JOB, run)));
        }
        let entries = parallel::map(jobs, |(projector, first, start, run)| {
            let mut entries = Vec::with_capacity(2 * LANES * run.len());
            for (block, ellipses) in (start..).zip(run) {
                for lane in set_bits(dispatch!(cpu, simd => projector.project(simd, block, ellipses))) {
                    levels.add(&ellipses[lane], ((first + block) * LANES + lane) as u32, &mut entries);
                }
            }
            levels.by_cell(&entries)
        });
        Ok(Some(Self { cells: Cells::gather(&levels, &entries), ellipses, instances, levels }))
    }

    fn ellipses(&self) -> &[Ellipse] {
        self.ellipses.as_flattened()
    }

    /// A splat's instance, and its vertex there.
    fn source(&self, splat: u32) -> (usize, usize) {
        let (instance, first) =
            self.instances[self.instances.partition_point(|&(_, first)| first * LANES <= splat as usize) - 1];
        (instance, splat as usize - first * LANES)
    }
}
