//! Fine rasterization: coverage and depth at the samples of a 4×4 block, a pixel to a lane.

use super::alpha::AlphaPlanes;
use super::layers::LayerSamples;
use super::target::RenderTarget;
use super::triangle_setup::TriangleSetup;
use crate::render::screen::{BLOCKS_ACROSS, LANE_COLUMN, LANE_ROW, SUBPIXEL_BITS, SamplePattern};
use crate::render::surface::AlphaMode;
use crate::simd::*;

/// The blocks that coarse rasterization could not reject, for sixteen triangles.
#[derive(Default)]
pub(super) struct BlockList {
    pub patches: Box<[Patch; LANES]>,
    pub patch_count: usize,
    /// Sixteen times a place in `patches`, plus the block's place in that patch.
    pub blocks: Columns<1>,
    /// For each edge of each triangle, how much less its function is at each sample than at the best.
    pub sample_deltas: Box<[[Stored<i32>; SamplePattern::MAX_SAMPLES]; 3]>,
    /// Where alpha varies, each block's samples that are covered and not behind what is drawn.
    may_show: Vec<Bits>,
}

/// 4×4 blocks of one triangle's box.
#[derive(Default)]
pub(super) struct Patch {
    /// Each edge's change from the first pixel of a block to each of the sixteen.
    pub steps: [Stored<i32>; 3],
    /// Each edge's value at each block's first pixel.
    pub at_blocks: [Stored<i32>; 3],
    /// Each block's corner, in subpixels from the triangle's first corner.
    pub corners: [Stored<f32>; 2],
    pub first_block: usize,
    /// Its lane among the sixteen.
    pub triangle: usize,
}

/// Draws the listed blocks, and empties the list. `alpha` is absent for opaque triangles.
#[inline(always)]
pub(super) fn draw<S: Simd>(
    simd: S,
    setup: &TriangleSetup<S>,
    alpha: Option<&mut AlphaPlanes<'_, S>>,
    list: &mut BlockList,
    target: &mut RenderTarget<'_>,
) {
    match (alpha, target.offsets.len()) {
        (Some(alpha), 1) => draw_in_steps::<S, 1>(simd, setup, alpha, list, target),
        (Some(alpha), 4) => draw_in_steps::<S, 4>(simd, setup, alpha, list, target),
        (Some(alpha), _) => draw_in_steps::<S, 8>(simd, setup, alpha, list, target),
        (None, _) if target.depth_only => draw_depth(simd, setup, list, target),
        (None, 1) => draw_opaque::<S, 1>(simd, setup, list, target),
        (None, 4) => draw_opaque::<S, 4>(simd, setup, list, target),
        (None, _) => draw_opaque::<S, 8>(simd, setup, list, target),
    }
    list.blocks.clear();
    list.patch_count = 0;
}

#[simd]
fn draw_opaque<S: Simd, const SAMPLES: usize>(
    simd: S,
    setup: &TriangleSetup<S>,
    list: &BlockList,
    target: &mut RenderTarget<'_>,
) {
    let in_block = unrolled!(SAMPLES, |sample| sample_positions(simd, target.offsets[sample]));
    let RenderTarget { samples, tie_break, .. } = target;
    let samples: &mut [[_; SAMPLES]] = samples.as_chunks_mut().0;
    let (patches, sample_deltas) = (&*list.patches, &*list.sample_deltas);
    for &listed in list.blocks.column(0) {
        let block = Block::new(patches, listed);
        let (depth, id) = (setup.depth.broadcast(simd, block.triangle), setup.first_id + block.triangle as u32);
        for (sample, (samples, &in_block)) in samples[block.number].iter_mut().zip(&in_block).enumerate() {
            let covered = block.coverage(simd, (SAMPLES > 1).then_some(sample_deltas), sample);
            let [x, y] = block.offset_from_first_corner(in_block);
            samples.draw(simd, covered, depth.at(x, y), id, tie_break);
        }
    }
}

/// At one sample to a pixel.
#[simd]
fn draw_depth<S: Simd>(simd: S, setup: &TriangleSetup<S>, list: &BlockList, target: &mut RenderTarget<'_>) {
    let (in_block, patches, samples) =
        (sample_positions(simd, target.offsets[0]), &*list.patches, &mut *target.samples);
    for &listed in list.blocks.column(0) {
        let block = Block::new(patches, listed);
        let ([x, y], drawn) = (block.offset_from_first_corner(in_block), &mut samples[block.number].inverse_depth);
        let nearer = setup.depth.broadcast(simd, block.triangle).at(x, y).at_least(drawn.load(simd));
        drawn.store_where(block.coverage(simd, None, 0), nearer);
    }
}

/// Alpha is found only for the samples that may show, all in one go.
fn draw_in_steps<S: Simd, const SAMPLES: usize>(
    simd: S,
    setup: &TriangleSetup<S>,
    planes: &mut AlphaPlanes<'_, S>,
    list: &mut BlockList,
    target: &mut RenderTarget<'_>,
) {
    if planes.varies() {
        request_alpha::<S, SAMPLES>(simd, setup, planes, list, target);
        planes.evaluate(simd);
    }
    draw_with_alpha::<S, SAMPLES>(simd, setup, planes, list, target);
}

/// Drops the blocks that are hidden, and asks for each sample of each of the others in turn.
#[simd]
fn request_alpha<S: Simd, const SAMPLES: usize>(
    simd: S,
    setup: &TriangleSetup<S>,
    planes: &mut AlphaPlanes<'_, S>,
    list: &mut BlockList,
    target: &RenderTarget<'_>,
) {
    let BlockList { patches, blocks, sample_deltas, may_show, .. } = list;
    let in_block = unrolled!(SAMPLES, |sample| sample_positions(simd, target.offsets[sample]));
    let (drawn, listed, mut kept) = (target.samples.as_chunks::<SAMPLES>().0, blocks.column_mut(0), 0);
    may_show.resize(may_show.len().max(listed.len() * SAMPLES), 0);
    let may_show = may_show.as_chunks_mut::<SAMPLES>().0;
    // With no branch, since the CPU could not foresee which are hidden.
    for nth in 0..listed.len() {
        let block = Block::new(patches, listed[nth]);
        let (depth, mut any) = (setup.depth.broadcast(simd, block.triangle), 0);
        for (sample, (lanes, drawn)) in may_show[kept].iter_mut().zip(&drawn[block.number]).enumerate() {
            let covered = block.coverage(simd, (SAMPLES > 1).then_some(sample_deltas), sample);
            let [x, y] = block.offset_from_first_corner(in_block[sample]);
            *lanes = (covered & depth.at(x, y).simd_ge(drawn.inverse_depth.load(simd))).bits();
            any |= *lanes;
        }
        listed[kept] = listed[nth];
        kept += usize::from(any != 0);
    }
    blocks.truncate(kept);

    let first_corner = &setup.edges[0];
    planes.forget_requests();
    for (&listed, may_show) in blocks.column(0).iter().zip(may_show) {
        let block @ Block { triangle, .. } = Block::new(patches, listed);
        for (&lanes, &in_block) in may_show.iter().zip(&in_block) {
            let [x, y] = block.offset_from_first_corner(in_block);
            let on_screen = [x + first_corner.from_x[triangle] as f32, y + first_corner.from_y[triangle] as f32];
            planes.request(simd, triangle, on_screen, lanes);
        }
    }
}

/// A cut-out goes into the depth buffer where it passes the alpha test. A blended triangle becomes a layer.
#[simd]
fn draw_with_alpha<S: Simd, const SAMPLES: usize>(
    simd: S,
    setup: &TriangleSetup<S>,
    planes: &mut AlphaPlanes<'_, S>,
    list: &BlockList,
    target: &mut RenderTarget<'_>,
) {
    let in_block = unrolled!(SAMPLES, |sample| sample_positions(simd, target.offsets[sample]));
    let RenderTarget { samples, peeled, layers, tie_break, .. } = target;
    let (samples, mode) = (samples.as_chunks_mut::<SAMPLES>().0, planes.mode);
    for &listed in list.blocks.column(0) {
        let block @ Block { number, triangle, .. } = Block::new(&list.patches, listed);
        let (depth, id) = (setup.depth.broadcast(simd, triangle), setup.first_id + triangle as u32);
        let mut layer = [LayerSamples { inverse_depth: Stored::default(), alpha: Stored::default() }; SAMPLES];
        let mut shows = Mask::splat(simd, false);
        for (sample, (opaque, layer)) in samples[number].iter_mut().zip(&mut layer).enumerate() {
            let mut covered = block.coverage(simd, (SAMPLES > 1).then_some(&list.sample_deltas), sample);
            let [x, y] = block.offset_from_first_corner(in_block[sample]);
            let inverse_depth = depth.at(x, y);
            if planes.peeled {
                covered &= inverse_depth.simd_lt(peeled[number * SAMPLES + sample].inverse_depth.load(simd));
            }
            let alpha = planes.next(simd);
            if let AlphaMode::Cutout(threshold) = mode {
                opaque.draw(simd, covered & alpha.simd_ge(threshold), inverse_depth, id, tie_break);
            } else {
                let visible = opaque.depth_test(simd, covered & alpha.simd_gt(0.0), inverse_depth, id, tie_break);
                *layer = LayerSamples {
                    inverse_depth: inverse_depth.into(),
                    alpha: alpha.at_most(1.0).only(visible).into(),
                };
                shows |= visible;
            }
        }
        if shows.any_true() {
            layers.push(number, id, &layer);
        }
    }
}

/// One sample of each pixel, in subpixels from the block's corner.
#[inline(always)]
pub(super) fn sample_positions<S: Simd>(simd: S, [x, y]: [i32; 2]) -> [F32s<S>; 2] {
    [
        ((LANE_COLUMN.load(simd) << SUBPIXEL_BITS) + x).to_float(),
        ((LANE_ROW.load(simd) << SUBPIXEL_BITS) + y).to_float(),
    ]
}

/// One block of one triangle.
#[derive(Clone, Copy)]
struct Block<'a> {
    patch: &'a Patch,
    /// In the patch.
    place: usize,
    /// In the tile.
    number: usize,
    triangle: usize,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn new(patches: &'a [Patch; LANES], listed: u32) -> Self {
        let (patch, place) = (&patches[listed as usize / LANES % LANES], listed as usize % LANES);
        let number = patch.first_block + place / 4 * BLOCKS_ACROSS + place % 4;
        Self { patch, place, number, triangle: patch.triangle % LANES }
    }

    /// Where no edge function is negative. A pixel's only sample needs no deltas.
    #[inline(always)]
    fn coverage<S: Simd>(
        &self,
        simd: S,
        sample_deltas: Option<&[[Stored<i32>; SamplePattern::MAX_SAMPLES]; 3]>,
        sample: usize,
    ) -> Mask<S> {
        let mut outside = I32s::splat(simd, 0);
        for edge in 0..3 {
            let at_best = self.patch.steps[edge].load(simd) + self.patch.at_blocks[edge].0[self.place];
            outside |= match sample_deltas {
                Some(deltas) => at_best - deltas[edge][sample].0[self.triangle],
                None => at_best,
            };
        }
        outside.simd_gt(-1)
    }

    #[inline(always)]
    fn offset_from_first_corner<S: Simd>(&self, [x, y]: [F32s<S>; 2]) -> [F32s<S>; 2] {
        [x + self.patch.corners[0].0[self.place], y + self.patch.corners[1].0[self.place]]
    }
}
