//! Distortion, fisheyes and panoramas, with no picture resampled.
//!
//! The scene is projected, clipped and binned for a plain pinhole, the *face*: one along the axis or, for a wide lens,
//! up to six on a cube. What the lens changes is where on that face each pixel's samples lie. The rasterizer tests those
//! very points, as in an irregular Z-buffer (Johnson et al. 2005), and shading reads its planes there. So each pixel
//! shows its own ray, with the usual exact coverage.
//!
//! [`optics`] gives a pixel's ray, [`face`] keeps where the rays meet a face, and [`tile`] reads that for one tile.

mod face;
mod optics;
mod tile;

use std::sync::{Arc, Mutex, PoisonError};

pub(super) use face::Face;
pub(super) use optics::Optics;
pub(super) use tile::FaceTile;

use crate::error::Result;
use crate::simd::Cpu;

/// The faces of the optics that were asked for last.
#[derive(Default)]
pub(super) struct KeptLenses(Mutex<Vec<(Optics, Arc<[Face]>)>>);

impl KeptLenses {
    /// Enough for a vehicle's ring of cameras.
    const MOST: usize = 8;
    /// Older ones are dropped past so many pixels in all, which take nine bytes each.
    const MOST_PIXELS: usize = 1 << 25;

    pub fn get(&self, cpu: Cpu, optics: &Optics) -> Result<Arc<[Face]>> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = latest().iter().find(|(kept, _)| kept == optics).map(|(_, faces)| faces.clone());
        // Not under the lock: while this waits for rayon, its thread may be handed another view.
        let faces = known.map_or_else(|| face::faces_of(cpu, optics).map(Arc::from), Ok)?;
        let (mut latest, mut pixels) = (latest(), optics.pixel_count());
        latest.retain(|(kept, _)| {
            pixels += if kept == optics { 0 } else { kept.pixel_count() };
            kept != optics && pixels <= Self::MOST_PIXELS
        });
        latest.truncate(Self::MOST - 1);
        latest.insert(0, (*optics, faces.clone()));
        Ok(faces)
    }
}
