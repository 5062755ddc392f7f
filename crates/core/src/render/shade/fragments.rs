//! From samples to packets of fragments.

use crate::render::raster::{EMPTY, SampleBlock, VisibilityBuffer};
use crate::render::screen::{LANE_NUMBER, Rect, TILE_BLOCKS};
use crate::simd::*;

/// A block with fewer fragments than this gives them up, to be packed with others.
const WORTH_A_PACKET: u32 = 10;

/// Sixteen fragments of one material. Unused lanes have no weight, and repeat a used lane's triangle.
#[derive(Clone, Copy)]
pub(super) struct Packet<'a> {
    /// The record of the first lane's triangle.
    pub triangle: u32,
    /// Absent if all lanes have that one.
    pub triangles: Option<&'a Stored<u32>>,
    /// Set if the lanes are the pixels of one block.
    pub block: Option<u8>,
    /// Absent if the packet covers its block fully.
    pub coverage: Option<&'a Coverage>,
}

impl Packet<'_> {
    /// Compiles `work` twice: for one triangle, whose planes are broadcast as they are used, and for several. Shared
    /// code would hold all planes as vectors, which is more than there are registers.
    #[inline(always)]
    pub fn specialized(self, mut work: impl FnMut(&Self)) {
        match self.triangles {
            None => work(&Self { triangles: None, ..self }),
            triangles @ Some(_) => work(&Self { triangles, ..self }),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Coverage {
    /// Sixteen times the block's number, plus the lane.
    pub pixels: Stored<u32>,
    /// One bit for each sample at which the triangle is visible.
    pub sample_masks: Stored<u32>,
    /// Each fragment's weight in its pixel.
    pub weights: Stored<f32>,
}

/// A [`Packet`] at rest. Most need no lanes of their own, and so leave the cache alone.
#[derive(Clone, Copy)]
pub(super) struct PacketHandle {
    /// The first lane's: the rasterizer's id, until records are assigned.
    triangle: u32,
    /// Places in the lists of [`Fragments`], or `NONE`.
    triangles_index: u32,
    coverage_index: u32,
    block: Option<u8>,
    material: u32,
}

const NONE: u32 = u32::MAX;

/// Each fragment's triangle, pixel, samples and weight.
type UnpackedFragments = Columns<4>;

/// The records from the previous run's `end` up to this one's have one material.
#[derive(Clone, Copy)]
pub(super) struct MaterialRun {
    pub material: u32,
    pub end: u32,
}

/// Triangles are named by the rasterizer's ids at first, and then by their records.
#[derive(Default)]
pub(super) struct Fragments {
    handles: Vec<PacketHandle>,
    triangles: Vec<Stored<u32>>,
    coverage: Vec<Coverage>,
    /// Those not yet in a packet.
    unpacked: UnpackedFragments,
    sorting: Vec<[u32; 4]>,
    distinct: Columns<1>,
}

impl Fragments {
    pub fn clear(&mut self) {
        self.handles.clear();
        self.triangles.clear();
        self.coverage.clear();
        self.unpacked.clear();
    }

    /// Adds a region's opaque fragments. In blocks that have layers, a sample weighs its transmittance.
    pub fn collect_opaque<S: Simd>(
        &mut self,
        simd: S,
        visibility: &VisibilityBuffer,
        region: Rect,
        transmittance: &[Stored<f32>],
    ) {
        match visibility.sample_count {
            1 => self.collect::<S, 1>(simd, visibility, region, transmittance),
            4 => self.collect::<S, 4>(simd, visibility, region, transmittance),
            _ => self.collect::<S, 8>(simd, visibility, region, transmittance),
        }
    }

    #[simd]
    fn collect<S: Simd, const SAMPLES: usize>(
        &mut self,
        simd: S,
        visibility: &VisibilityBuffer,
        region: Rect,
        transmittance: &[Stored<f32>],
    ) {
        let (full_weight, empty) = (F32s::splat(simd, 1.0 / SAMPLES as f32), U32s::splat(simd, EMPTY));
        let blocks: &[[SampleBlock; SAMPLES]] = visibility.samples.as_chunks().0;
        for row in region.block_rows() {
            for block in row {
                let (mut ids, mut alike) = ([empty; SAMPLES], Mask::splat(simd, true));
                for (sample, samples) in blocks[block].iter().enumerate() {
                    ids[sample] = samples.ids.load(simd);
                    alike &= ids[sample].simd_eq(ids[0]);
                }
                let behind_layers = visibility.layers.has_any_in(block);
                if !behind_layers && (alike & ids[0].simd_ne(empty)).all_true() {
                    self.push_packet(simd, ids[0], NONE, Some(block as u8));
                    continue;
                }
                // Each round takes one triangle from every pixel, with all of that triangle's samples.
                loop {
                    let mut triangles = empty;
                    for &ids in &ids {
                        triangles = triangles.at_most(ids);
                    }
                    let present = triangles.simd_ne(empty);
                    if !present.any_true() {
                        break;
                    }
                    let (mut samples, mut weights) = (U32s::splat(simd, 0), F32s::splat(simd, 0.0));
                    for (sample, ids) in ids.iter_mut().enumerate() {
                        let weight = if behind_layers {
                            transmittance[block * SAMPLES + sample].load(simd)
                        } else {
                            full_weight
                        };
                        let same = ids.simd_eq(triangles);
                        weights = same.select(weights + weight, weights);
                        samples = same.select(samples | (1 << sample), samples);
                        *ids = same.select(empty, *ids);
                    }
                    self.add(simd, block, triangles, samples, weights.only(present));
                }
            }
        }
    }

    /// Adds the fragments of one block that have any weight.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, block: usize, triangles: U32s<S>, samples: U32s<S>, weights: F32s<S>) {
        if let Some(coverage) = self.cover(simd, block, triangles, samples, weights) {
            let any = U32s::splat(simd, triangles.reduce_min());
            self.push_packet(simd, weights.simd_gt(0.0).select(triangles, any), coverage, Some(block as u8));
        }
    }

    /// The same, where all are of one triangle.
    #[inline(always)]
    pub fn add_layer<S: Simd>(&mut self, simd: S, block: usize, triangle: u32, samples: U32s<S>, weights: F32s<S>) {
        if let Some(coverage_index) = self.cover(simd, block, U32s::splat(simd, triangle), samples, weights) {
            let block = Some(block as u8);
            self.handles.push(PacketHandle { triangle, triangles_index: NONE, coverage_index, block, material: 0 });
        }
    }

    /// Gives the place of a new [`Coverage`], unless the fragments are so few that they are left unpacked.
    #[inline(always)]
    fn cover<S: Simd>(
        &mut self,
        simd: S,
        block: usize,
        triangles: U32s<S>,
        samples: U32s<S>,
        weights: F32s<S>,
    ) -> Option<u32> {
        let (lanes, pixels) = (weights.simd_gt(0.0).bits(), LANE_NUMBER.load(simd) + (block * LANES) as u32);
        if lanes.count_ones() < WORTH_A_PACKET {
            self.unpacked.append(simd, lanes, [triangles, pixels, samples, weights.to_bits()]);
            return None;
        }
        self.coverage.push(Coverage { pixels: pixels.into(), sample_masks: samples.into(), weights: weights.into() });
        Some(self.coverage.len() as u32 - 1)
    }

    #[inline(always)]
    fn push_packet<S: Simd>(&mut self, _simd: S, triangles: U32s<S>, coverage: u32, block: Option<u8>) {
        let mut handle = PacketHandle {
            triangle: triangles[0],
            triangles_index: NONE,
            coverage_index: coverage,
            block,
            material: 0,
        };
        if !triangles.simd_eq(handle.triangle).all_true() {
            handle.triangles_index = self.triangles.len() as u32;
            self.triangles.push(triangles.into());
        }
        self.handles.push(handle);
    }

    /// Visits each triangle that has a fragment, once or a few times.
    #[inline(always)]
    pub fn list_triangles<S: Simd>(&mut self, simd: S, visit: impl FnMut(u32)) {
        self.distinct.clear();
        for triangles in &self.triangles {
            // Leave out those that are as in the lane before, or the lane above.
            let (lanes, none) = (triangles.load(simd), EMPTY);
            let new = lanes.simd_ne(lanes.shift_elements_right::<1>(none))
                & lanes.simd_ne(lanes.shift_elements_right::<4>(none));
            self.distinct.append(simd, new.bits(), [lanes]);
        }
        let of_handles = self.handles.iter().map(|handle| &handle.triangle);
        of_handles.chain(self.distinct.column(0)).chain(self.unpacked.column(0)).copied().for_each(visit);
    }

    /// Visits every fragment's triangle.
    #[inline(always)]
    pub fn for_each_triangle(&mut self, mut visit: impl FnMut(&mut u32)) {
        self.handles.iter_mut().for_each(|handle| visit(&mut handle.triangle));
        self.triangles.iter_mut().for_each(|triangles| triangles.0.iter_mut().for_each(&mut visit));
        self.unpacked.column_mut(0).iter_mut().for_each(visit);
    }

    /// Makes every packet of one material, and orders them by it.
    ///
    /// 1. Break up the packets that mix materials.
    /// 2. Sort the unpacked fragments by record, which is also by material.
    /// 3. Pack each material's by sixteen.
    /// 4. Sort the packets.
    #[simd]
    pub fn group_by_material<S: Simd>(&mut self, simd: S, runs: &[MaterialRun], sample_count: usize) {
        if let [only] = runs {
            self.handles.iter_mut().for_each(|handle| handle.material = only.material);
        } else {
            self.break_up_mixed_packets(simd, runs, sample_count);
            self.unpacked.sort_by_first_column(&mut self.sorting);
        }
        let mut start = 0;
        for run in runs {
            let end = self.unpacked.column(0).partition_point(|&triangle| triangle < run.end);
            for first in (start..end).step_by(LANES) {
                let [triangles, pixels, samples, weights] = self.unpacked.load(simd, first);
                let present = Mask::from_bitmask(simd, lanes_of(end - first).into());
                self.coverage.push(Coverage {
                    pixels: present.select(pixels, U32s::splat(simd, pixels[0])).into(),
                    sample_masks: samples.only(present).into(),
                    weights: weights.only(present).bitcast::<F32s<S>>().into(),
                });
                let triangles = present.select(triangles, U32s::splat(simd, triangles[0]));
                self.push_packet(simd, triangles, self.coverage.len() as u32 - 1, None);
                let latest = self.handles.len() - 1;
                self.handles[latest].material = run.material;
            }
            start = end;
        }
        if runs.len() > 1 {
            self.handles.sort_unstable_by_key(|handle| handle.material);
        }
    }

    #[inline(always)]
    fn break_up_mixed_packets<S: Simd>(&mut self, simd: S, runs: &[MaterialRun], sample_count: usize) {
        let mut nth = 0;
        while let Some(handle) = self.handles.get_mut(nth) {
            let run = runs.partition_point(|run| run.end <= handle.triangle);
            let start = if run == 0 { 0 } else { runs[run - 1].end };
            handle.material = runs[run].material;
            match self.triangles.get(handle.triangles_index as usize) {
                Some(triangles) if !(triangles.load(simd) - start).simd_lt(runs[run].end - start).all_true() => {
                    let handle = self.handles.swap_remove(nth);
                    let whole = Coverage::whole(handle.block.unwrap_or_default(), sample_count);
                    let Coverage { pixels, sample_masks: samples, weights } =
                        self.coverage.get(handle.coverage_index as usize).unwrap_or(&whole);
                    let weights = weights.load(simd);
                    let rows = [triangles.load(simd), pixels.load(simd), samples.load(simd), weights.to_bits()];
                    self.unpacked.append(simd, weights.simd_gt(0.0).bits(), rows);
                }
                _ => nth += 1,
            }
        }
    }

    /// The blocks that one packet fills.
    pub fn filled_blocks(&self) -> [bool; TILE_BLOCKS] {
        let mut filled = [false; _];
        for packet in self.handles.iter().map(|handle| self.packet(handle)).filter(|packet| packet.coverage.is_none()) {
            filled[usize::from(packet.block.unwrap_or_default())] = true;
        }
        filled
    }

    pub fn by_material(&self) -> impl Iterator<Item = (u32, &[PacketHandle])> {
        self.handles.chunk_by(|a, b| a.material == b.material).map(|handles| (handles[0].material, handles))
    }

    #[inline(always)]
    pub fn packet(&self, handle: &PacketHandle) -> Packet<'_> {
        Packet {
            triangle: handle.triangle,
            triangles: self.triangles.get(handle.triangles_index as usize),
            block: handle.block,
            coverage: self.coverage.get(handle.coverage_index as usize),
        }
    }
}

impl Coverage {
    /// What a packet without coverage stands for.
    pub fn whole(block: u8, sample_count: usize) -> Self {
        Self {
            pixels: Stored(LANE_NUMBER.0.map(|lane| u32::from(block) * LANES as u32 + lane)),
            sample_masks: Stored([(1 << sample_count) - 1; LANES]),
            weights: Stored([1.0; LANES]),
        }
    }
}
