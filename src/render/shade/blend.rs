//! Giving blended fragments their share of a pixel.
//!
//! Laying surfaces over one another, front to back, gives each the weight of its alpha times the
//! transmittance of those before it. That needs no colours, so once it is known, blended fragments
//! are shaded and summed like all others.

use super::fragments::UnpackedFragments;
use crate::render::geometry::Pass;
use crate::render::raster::{Layer, VisibilityBuffer};
use crate::render::screen::{TILE, TILE_BLOCKS, TilePlane};
use crate::simd::{LANES, Stored};

#[derive(Default)]
pub(super) struct Blender {
    /// For each sample, the share of the pixel that is left for what lies behind its layers.
    remaining: Vec<TilePlane<f32>>,
    /// Where each pixel's layers end in `sorted`.
    ends: Vec<u32>,
    sorted: Vec<Layer>,
}

impl Blender {
    /// Adds the blended fragments. `None` if there are none, and every sample is left its whole share.
    pub fn weigh(
        &mut self,
        pass: &Pass<'_>,
        visibility: &VisibilityBuffer,
        fragments: &mut UnpackedFragments,
    ) -> Option<&[TilePlane<f32>]> {
        if visibility.layers.is_empty() {
            return None;
        }
        let whole_share = 1.0 / pass.samples.count() as f32;
        self.remaining.clear();
        self.remaining.resize(pass.samples.count(), [Stored([whole_share; LANES]); TILE_BLOCKS]);
        self.sort_by_pixel(&visibility.layers);

        let rank = |layer: &Layer| visibility.primitives.source(layer.id).rank(&pass.instances);
        for layers in self.sorted.chunk_by_mut(|a, b| a.pixel == b.pixel) {
            layers.sort_unstable_by(|a, b| {
                a.sample
                    .cmp(&b.sample)
                    .then(b.inverse_depth.total_cmp(&a.inverse_depth))
                    .then_with(|| rank(a).cmp(&rank(b)))
            });
            for layer in &mut *layers {
                let pixel = usize::from(layer.pixel);
                let remaining = &mut self.remaining[usize::from(layer.sample)][pixel / LANES].0[pixel % LANES];
                // From here on `alpha` holds the weight. Beside 2 it is rounded as the film rounds, so all stays exact.
                layer.alpha = (layer.alpha * *remaining + 2.0) - 2.0;
                *remaining -= layer.alpha;
            }
            layers.sort_unstable_by_key(|layer| layer.id);
            for layers in layers.chunk_by(|a, b| a.id == b.id) {
                let samples = layers.iter().fold(0, |bits, layer| bits | 1 << layer.sample);
                let weight: f32 = layers.iter().map(|layer| layer.alpha).sum();
                if weight > 0.0 {
                    fragments.push([layers[0].id, layers[0].pixel.into(), samples, weight.to_bits()]);
                }
            }
        }
        Some(&self.remaining)
    }

    /// A counting sort.
    fn sort_by_pixel(&mut self, layers: &[Layer]) {
        self.ends.clear();
        self.ends.resize(TILE * TILE + 1, 0);
        layers.iter().for_each(|layer| self.ends[usize::from(layer.pixel) + 1] += 1);
        (1..self.ends.len()).for_each(|pixel| self.ends[pixel] += self.ends[pixel - 1]);
        self.sorted.resize(layers.len(), layers[0]);
        for layer in layers {
            let end = &mut self.ends[usize::from(layer.pixel)];
            self.sorted[*end as usize] = *layer;
            *end += 1;
        }
    }
}
