//! Order-independent transparency: giving each blended fragment its weight in a pixel.
//!
//! Compositing front to back with the *over* operator gives each surface the weight of its alpha times the
//! transmittance of those before it. That needs no colours, so once the weights are known, blended fragments
//! are shaded and summed like all others. For each block:
//!
//! 1. Sort its layers by their depth at one sample. Nearly always, that is their order at every sample.
//! 2. Composite each sample in that order, sixteen pixels at once, and note where depth runs backward.
//! 3. Only there, where surfaces cross, sort and composite pixel by pixel.
//! 4. Sum each layer's weights over the samples, into one fragment a pixel.

use super::film::ROUNDER;
use super::fragments::Fragments;
use crate::render::raster::{DepthTieBreak, LayerSamples, Layers};
use crate::render::screen::{Rect, TILE_BLOCKS};
use crate::simd::*;

#[derive(Default)]
pub(super) struct Compositor {
    /// For each sample of each block that has layers, the weight that is left for what lies behind them.
    pub transmittance: Vec<Stored<f32>>,
    /// One block's layers, front to back.
    sorted: Vec<Layer>,
    /// For each of those, each sample's weight.
    weights: Vec<Stored<f32>>,
    /// One sample's layers, as places in `sorted`.
    at_sample: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Layer {
    /// A place in [`Layers::samples`].
    first_sample: usize,
    id: u32,
    inverse_depth: f32,
}

impl Compositor {
    /// Adds the blended fragments of a region of the tile, and finds the transmittance.
    pub fn composite<S: Simd>(
        &mut self,
        simd: S,
        layers: &Layers,
        region: Rect,
        sample_count: usize,
        tie_break: &DepthTieBreak<'_>,
        fragments: &mut Fragments,
    ) {
        match sample_count {
            1 => self.composite_samples::<S, 1>(simd, layers, region, tie_break, fragments),
            4 => self.composite_samples::<S, 4>(simd, layers, region, tie_break, fragments),
            _ => self.composite_samples::<S, 8>(simd, layers, region, tie_break, fragments),
        }
    }

    #[simd]
    fn composite_samples<S: Simd, const SAMPLES: usize>(
        &mut self,
        simd: S,
        layers: &Layers,
        region: Rect,
        tie_break: &DepthTieBreak<'_>,
        fragments: &mut Fragments,
    ) {
        let (all, sample_count) = (layers.samples(), SAMPLES);
        self.transmittance.resize(TILE_BLOCKS * sample_count, Stored::default());
        for block in region.block_rows().flatten().filter(|&block| layers.has_any_in(block)) {
            self.sort(layers, block, sample_count, tie_break);
            for sample in 0..sample_count {
                let crossed = self.composite_in_order(simd, all, (block, sample, sample_count), tie_break);
                for lane in set_bits(crossed) {
                    self.composite_one_pixel(all, (block, sample, sample_count), lane, tie_break);
                }
            }
            for (nth, layer) in self.sorted.iter().enumerate() {
                let (mut samples, mut weight) = (U32s::splat(simd, 0), F32s::splat(simd, 0.0));
                for sample in 0..sample_count {
                    let shows = all[layer.first_sample + sample].alpha.load(simd).simd_gt(0.0);
                    samples = shows.select(samples | (1 << sample), samples);
                    weight += self.weights[nth * sample_count + sample].load(simd);
                }
                fragments.add_layer(simd, block, layer.id, samples, weight);
            }
        }
    }

    #[inline(always)]
    fn sort(&mut self, layers: &Layers, block: usize, sample_count: usize, tie_break: &DepthTieBreak<'_>) {
        const NEAR_THE_MIDDLE: usize = 5;
        self.sorted.clear();
        for (number, id) in layers.in_block(block) {
            let first_sample = number as usize * sample_count;
            let inverse_depth = layers.samples()[first_sample].inverse_depth.0[NEAR_THE_MIDDLE];
            self.sorted.push(Layer { first_sample, id, inverse_depth });
        }
        // They were drawn roughly front to back.
        self.sorted.reverse();
        if !self.sorted.is_sorted_by(|a, b| a.inverse_depth > b.inverse_depth) {
            sort_front_to_back(&mut self.sorted, tie_break);
        }
        if self.weights.len() < self.sorted.len() * sample_count {
            self.weights.resize(self.sorted.len() * sample_count, Stored::default());
        }
    }

    /// Gives the lanes in which the order was wrong.
    #[inline(always)]
    fn composite_in_order<S: Simd>(
        &mut self,
        simd: S,
        all: &[LayerSamples],
        (block, sample, sample_count): (usize, usize, usize),
        tie_break: &DepthTieBreak<'_>,
    ) -> Bits {
        let mut transmittance = F32s::splat(simd, 1.0 / sample_count as f32);
        let (mut last_depth, mut last_id) = (F32s::splat(simd, f32::INFINITY), U32s::splat(simd, 0));
        let mut crossed = 0;
        for (nth, layer) in self.sorted.iter().enumerate() {
            let samples = &all[layer.first_sample + sample];
            let (inverse_depth, alpha) = (samples.inverse_depth.load(simd), samples.alpha.load(simd));
            let shows = alpha.simd_gt(0.0);
            if (shows & inverse_depth.simd_ge(last_depth)).any_true() {
                let (nearer, tied) =
                    (shows & inverse_depth.simd_gt(last_depth), shows & inverse_depth.simd_eq(last_depth));
                crossed |= nearer.bits() | tie_break.lanes_won(layer.id, &last_id.into(), tied.bits());
            }
            last_depth = shows.select(inverse_depth, last_depth);
            last_id = shows.select(U32s::splat(simd, layer.id), last_id);

            let weight = (alpha * transmittance + ROUNDER) - ROUNDER;
            transmittance -= weight;
            self.weights[nth * sample_count + sample] = weight.into();
        }
        self.transmittance[block * sample_count + sample] = transmittance.into();
        crossed
    }

    #[cold]
    fn composite_one_pixel(
        &mut self,
        all: &[LayerSamples],
        (block, sample, sample_count): (usize, usize, usize),
        lane: usize,
        tie_break: &DepthTieBreak<'_>,
    ) {
        let Self { sorted, weights, at_sample, .. } = self;
        let samples = |nth: usize| &all[sorted[nth].first_sample + sample];
        at_sample.clear();
        at_sample.extend((0..sorted.len()).filter(|&nth| samples(nth).alpha.0[lane] > 0.0));
        at_sample.sort_unstable_by(|&a, &b| {
            let by_depth = samples(b).inverse_depth.0[lane].total_cmp(&samples(a).inverse_depth.0[lane]);
            by_depth.then_with(|| tie_break.rank(sorted[a].id).cmp(&tie_break.rank(sorted[b].id)))
        });
        let mut transmittance = 1.0 / sample_count as f32;
        for &nth in &*at_sample {
            let weight = (samples(nth).alpha.0[lane] * transmittance + ROUNDER) - ROUNDER;
            transmittance -= weight;
            weights[nth * sample_count + sample].0[lane] = weight;
        }
        self.transmittance[block * sample_count + sample].0[lane] = transmittance;
    }
}

fn sort_front_to_back(layers: &mut [Layer], tie_break: &DepthTieBreak<'_>) {
    layers.sort_unstable_by(|a, b| {
        b.inverse_depth.total_cmp(&a.inverse_depth).then_with(|| tie_break.rank(a.id).cmp(&tie_break.rank(b.id)))
    });
}
