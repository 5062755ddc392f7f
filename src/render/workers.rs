//! Running one pass over a pass on all threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::geometry::{self, Bins, Pass, ProjectedCluster};
use super::raster::{MOST_BINS, Rasterizer, VisibilityBuffer};
use super::screen::Rect;
use super::shade::ShadingScratch;
use super::surface::MaterialStates;
use super::tiles::Strip;
use crate::simd::{Cpu, dispatch, prefetch_all};

/// Each thread's buffers, kept from pass to pass.
pub(super) struct Workers {
    pub cpu: Cpu,
    bins: Vec<Bins>,
    projected: Vec<ProjectedCluster>,
    scratch: Vec<(Rasterizer, ShadingScratch)>,
}

impl Workers {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, bins: Vec::new(), projected: Vec::new(), scratch: Vec::new() }
    }

    /// Bins the pass, and then has `finish` turn each tile's visibility into its rows of the output.
    /// Tiles that nothing touches are filled with `blank`.
    pub fn run<'a, T: Copy + Send + Sync + 'a>(
        &mut self,
        pass: &Pass<'_>,
        materials: &MaterialStates<'_>,
        strips: impl Iterator<Item = Strip<'a, T>> + Send,
        blank: T,
        finish: impl Fn(&mut ShadingScratch, &VisibilityBuffer, &mut [&mut [T]]) + Sync,
    ) {
        self.bin(pass);
        let strips = Mutex::new(strips);
        let next_strip = || strips.lock().unwrap_or_else(PoisonError::into_inner).next();
        let is_empty = |tile: usize| self.bins.iter().all(|bins| bins.of_tile(tile).is_empty());
        self.scratch.par_iter_mut().with_max_len(1).for_each(|(rasterizer, shading)| {
            while let Some(strip) = next_strip() {
                strip.draw(self.cpu, is_empty, blank, |tile, rows| {
                    let visibility = dispatch!(self.cpu, simd => {
                        // The output is far larger than the cache, and can arrive while the tile is drawn.
                        rows.iter().for_each(|row| prefetch_all(simd, row));
                        rasterizer.rasterize(simd, pass, materials, &self.bins, tile)
                    });
                    finish(shading, visibility, rows);
                });
            }
        });
    }

    pub fn one_tile(&mut self, pass: &Pass<'_>, materials: &MaterialStates<'_>, tile: Rect) -> &VisibilityBuffer {
        self.bin(pass);
        dispatch!(self.cpu, simd => self.scratch[0].0.rasterize(simd, pass, materials, &self.bins, tile))
    }

    fn bin(&mut self, pass: &Pass<'_>) {
        let threads = rayon::current_num_threads().min(MOST_BINS);
        self.bins.resize_with(threads, Bins::default);
        self.scratch.resize_with(threads, Default::default);
        self.projected.resize_with(threads, Default::default);
        geometry::bin(self.cpu, pass, &mut self.bins, &mut self.projected);
    }
}
