//! Running a kernel on eight vectors at a time.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::binding::{Binding, BoundKernel};
use crate::render::surface::interpolator::Footprint;
use crate::render::surface::sampler::{FetchScratch, TexelRow};
use crate::shader::{ALL_VECTORS, Row, Step, WIDTH, run};
use crate::simd::*;

/// What loops may cost in one run, in additions. It takes some hundredths of a second, and no real shader needs a tenth.
const MOST_COST: usize = 1 << 23;

/// One thread's memory for one kernel after another.
#[derive(Default)]
pub(crate) struct Machine {
    vectors: Vec<Stored<u32>>,
    /// Of the uniform rows that it holds.
    bound: u64,
    texels: Vec<TexelRow>,
    fetches: FetchScratch,
}

/// What the steps of one run share.
struct Run<'a> {
    binding: &'a Binding,
    rows: &'a [Row],
    texels: &'a mut [TexelRow],
    fetches: &'a mut FetchScratch,
    cost: usize,
}

impl Machine {
    /// Before any input is written.
    pub fn bind(&mut self, BoundKernel { kernel, uniforms, .. }: BoundKernel<'_>) {
        if std::mem::replace(&mut self.bound, uniforms.id) != uniforms.id {
            self.vectors.resize(self.vectors.len().max(kernel.rows.max(1) * WIDTH), Stored::default());
            self.texels.resize(6, TexelRow::default());
            for &(row, bits) in &uniforms.rows {
                self.vectors[row as usize * WIDTH..][..WIDTH].fill(Stored([bits; LANES]));
            }
        }
    }

    #[inline(always)]
    pub fn write<S: Simd>(&mut self, row: u32, vector: usize, lanes: F32s<S>) {
        self.vectors[row as usize * WIDTH + vector] = lanes.bitcast::<U32s<S>>().into();
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, row: u32, vector: usize) -> F32s<S> {
        self.vectors[row as usize * WIDTH + vector].load(simd).bitcast()
    }

    /// On the first so many vectors. Once a loop has stuck, the outputs mean nothing.
    pub fn run<S: Simd>(&mut self, simd: S, BoundKernel { binding, kernel, .. }: BoundKernel<'_>, vectors: usize) {
        if binding.stuck_at.load(Relaxed) == 0 {
            let rows = Cell::from_mut(&mut self.vectors[..]).as_slice_of_cells().as_chunks().0;
            let mut run = Run { binding, rows, texels: &mut self.texels, fetches: &mut self.fetches, cost: 0 };
            run.steps(simd, &kernel.steps, lanes_of(vectors) & ALL_VECTORS);
        }
    }
}

impl Run<'_> {
    /// `active` has a bit for each vector that needs them.
    #[simd]
    fn steps<S: Simd>(&mut self, simd: S, steps: &[Step], active: Bits) {
        for step in steps {
            match step {
                Step::Run(instructions) => run(simd, instructions, self.rows, active),
                Step::Pick { result, index, list } => self.by_lane(*result, active, &|vector, lane| {
                    let index = self.lane(*index, vector, lane) as usize;
                    self.lane(list[index.min(list.len() - 1)], vector, lane)
                }),
                Step::Fetch { sampler, place, result } => {
                    let Some((_, texture)) = &self.binding.samplers[*sampler as usize] else { continue };
                    let ([width, height], pixels) = (texture.picture().size(), texture.picture().pixels());
                    self.by_lane(
                        *result,
                        active,
                        &|vector, lane| match place.map(|row| self.lane(row, vector, lane)) {
                            [x, y] if x < width && y < height => {
                                u32::from_le_bytes(pixels[(height - 1 - y) as usize * width as usize + x as usize])
                            }
                            _ => 0,
                        },
                    );
                }
                Step::Sample { sampler, footprint, channels } => {
                    self.sample(simd, *sampler, footprint, channels, active)
                }
                Step::If { mask, steps } => {
                    let taking = self.with_any(simd, *mask, active);
                    if taking != 0 {
                        self.steps(simd, steps, taking);
                    }
                }
                Step::Loop { mask, steps, line, cost } => {
                    let mut taking = self.with_any(simd, *mask, active);
                    while taking != 0 {
                        self.steps(simd, steps, taking);
                        self.cost += cost + 4;
                        if self.cost > MOST_COST {
                            // The outermost loop tells last.
                            return self.binding.stuck_at.store(line + 1, Relaxed);
                        }
                        taking = self.with_any(simd, *mask, taking);
                    }
                }
            }
        }
    }

    /// The active vectors in which a mask has any lane.
    #[inline(always)]
    fn with_any<S: Simd>(&self, simd: S, mask: u32, active: Bits) -> Bits {
        let mut any = 0;
        for (nth, vector) in self.rows[mask as usize].iter().enumerate() {
            any |= Bits::from(vector.get().load(simd).sign_bits() != 0) << nth;
        }
        any & active
    }

    #[inline(always)]
    fn lane(&self, row: u32, vector: usize, lane: usize) -> u32 {
        self.rows[row as usize][vector].get().0[lane]
    }

    #[inline(always)]
    fn by_lane(&self, result: u32, active: Bits, of: &impl Fn(usize, usize) -> u32) {
        for vector in set_bits(active) {
            self.rows[result as usize][vector].set(Stored(std::array::from_fn(|lane| of(vector, lane))));
        }
    }

    #[simd]
    fn sample<S: Simd>(&mut self, simd: S, sampler: u32, footprint: &[u32], channels: &[Option<u32>; 4], active: Bits) {
        let Some((sampler, _)) = &self.binding.samplers[sampler as usize] else { return };
        let zero = [F32s::splat(simd, 0.0); 2];
        let mut footprints = [Footprint { uv: zero, ddx: zero, ddy: zero }; WIDTH];
        for (packed, vector) in footprints.iter_mut().zip(set_bits(active)) {
            let [u, v, a, b, c, d] = unrolled!(6, |nth| {
                let part: F32s<S> = self.rows[footprint[nth] as usize][vector].get().load(simd).bitcast();
                part.at_least(-1e9).at_most(1e9)
            });
            *packed = Footprint { uv: [u, v], ddx: [a, b], ddy: [c, d] };
        }
        sampler.sample(simd, &footprints[..active.count_ones() as usize], self.texels, self.fetches);
        for (channel, row) in channels.iter().enumerate().filter_map(|(channel, row)| Some((channel, (*row)?))) {
            for (texels, vector) in self.texels[channel].iter().zip(set_bits(active)) {
                let level = if channel < sampler.row_count() { texels.load(simd) } else { F32s::splat(simd, 1.0) };
                self.rows[row as usize][vector].set(level.bitcast::<U32s<S>>().into());
            }
        }
    }
}
