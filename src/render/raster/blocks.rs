//! Drawing triangles a 4×4 block of pixels to a vector.
//!
//! The same 4×4 test runs at three scales: over the 16×16-pixel patches of a triangle's box, over
//! the blocks of each patch that passes, and over the pixels of each block that passes. The blocks of
//! many triangles are listed before any is drawn, since a short loop per triangle would end where the
//! CPU cannot foresee.

use super::alpha::{AlphaPlanes, Block};
use super::target::Target;
use super::triangle_setup::{Edges, TriangleSetup};
use crate::render::geometry::PixelBoxes;
use crate::render::screen::{
    BLOCK, BLOCKS_ACROSS, LANE_COLUMN, LANE_NUMBER, LANE_ROW, PATCH, SUBPIXEL_BITS, SUBPIXELS, SamplePattern,
    cells_between,
};
use crate::simd::*;

const BLOCK_BITS: u32 = BLOCK.ilog2();
const PATCH_BITS: u32 = PATCH.ilog2();

/// Blocks that wait to be drawn.
#[derive(Default)]
pub(super) struct BlockList {
    list: Box<[Patch; LANES]>,
    count: usize,
    /// Sixteen times a place in `list`, plus the block's place in that patch.
    blocks: Columns<1>,
    /// For each edge of each triangle, how much less its function is at each sample than at the best.
    sample_deltas: Box<[[Stored<i32>; SamplePattern::MOST]; 3]>,
}

/// 4×4 blocks of one triangle's box.
#[derive(Default)]
struct Patch {
    /// Each edge's change from the first pixel of a block to each of the sixteen.
    steps: [Stored<i32>; 3],
    /// Each edge's value at each block's first pixel.
    at_blocks: [Stored<i32>; 3],
    /// Each block's corner, in subpixels from the triangle's first corner.
    corners: [Stored<f32>; 2],
    first_block: usize,
    triangle: usize,
}

#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    setup: &TriangleSetup<S>,
    boxes: &PixelBoxes<S>,
    lanes: Bits,
    mut alpha: Option<&mut AlphaPlanes<'_, S>>,
    patches: &mut BlockList,
    target: &mut Target<'_>,
) {
    // Start at the corner of the block that holds the corner of the box.
    let (left, top) = (boxes.left & -(BLOCK as i32), boxes.top & -(BLOCK as i32));
    let (last_across, last_down) = (boxes.right - left, boxes.bottom - top);
    let mut at_start = [left; 3];
    for ((value, edge), sample_deltas) in at_start.iter_mut().zip(&setup.edges).zip(&mut *patches.sample_deltas) {
        *value = edge_at_best_sample(simd, edge, [left, top], target.offsets, sample_deltas);
    }
    let from_corner = [(left << SUBPIXEL_BITS) - setup.edges[0].from_x, (top << SUBPIXEL_BITS) - setup.edges[0].from_y];
    let first_block = ((top - i32::from(target.tile.top)) >> BLOCK_BITS) * BLOCKS_ACROSS as i32
        + ((left - i32::from(target.tile.left)) >> BLOCK_BITS);
    let mut corner_steps = at_start;
    for (rise, edge) in corner_steps.iter_mut().zip(&setup.edges) {
        *rise = edge.per_x.greater(0) + edge.per_y.greater(0);
    }
    let draw_listed = match target.offsets.len() {
        1 => draw_listed::<S, 1>,
        4 => draw_listed::<S, 4>,
        _ => draw_listed::<S, 8>,
    };

    let (lane_column, lane_row) = (LANE_COLUMN.load(simd), LANE_ROW.load(simd));
    let mut at_patches = [Stored::default(); 3];
    for triangle in set_bits(lanes) {
        let mut walk = Walk { steps: at_start, at_start: [0; 3], corner_steps: [0; 3] };
        for (nth, edge) in setup.edges.iter().enumerate() {
            walk.steps[nth] = lane_column * edge.per_x[triangle] + lane_row * edge.per_y[triangle];
            (walk.at_start[nth], walk.corner_steps[nth]) = (at_start[nth][triangle], corner_steps[nth][triangle]);
        }
        let (last_across, last_down) = (last_across[triangle], last_down[triangle]);
        let mut touched = 1;
        if (last_across | last_down) >> PATCH_BITS != 0 {
            let cells = walk.cells(PATCH_BITS, &mut at_patches);
            touched = cells & cells_between([0, 0], [last_across >> PATCH_BITS, last_down >> PATCH_BITS]);
        }
        for place in set_bits(touched) {
            if place != 0 {
                walk.at_start = [at_patches[0].0[place], at_patches[1].0[place], at_patches[2].0[place]];
            }
            let (across, down) = (LANE_COLUMN.0[place] << PATCH_BITS, LANE_ROW.0[place] << PATCH_BITS);
            let patch = &mut patches.list[patches.count % LANES];
            let in_box =
                cells_between([0, 0], [(last_across - across) >> BLOCK_BITS, (last_down - down) >> BLOCK_BITS]);
            let blocks = walk.cells(BLOCK_BITS, &mut patch.at_blocks) & in_box;
            patch.steps = [walk.steps[0].into(), walk.steps[1].into(), walk.steps[2].into()];
            let x = (lane_column << (BLOCK_BITS + SUBPIXEL_BITS)) + (from_corner[0][triangle] + across * SUBPIXELS);
            let y = (lane_row << (BLOCK_BITS + SUBPIXEL_BITS)) + (from_corner[1][triangle] + down * SUBPIXELS);
            patch.corners = [x.to_float::<F32s<S>>().into(), y.to_float::<F32s<S>>().into()];
            patch.first_block =
                (first_block[triangle] + ((down * BLOCKS_ACROSS as i32 + across) >> BLOCK_BITS)) as usize;
            patch.triangle = triangle;
            patches.blocks.append(simd, blocks, [LANE_NUMBER.load(simd) + (patches.count * LANES) as u32]);
            patches.count += 1;
            if patches.count == LANES {
                draw_listed(simd, setup, alpha.as_deref_mut(), patches, target);
            }
        }
    }
    draw_listed(simd, setup, alpha, patches, target);
}

#[simd]
fn draw_listed<S: Simd, const SAMPLES: usize>(
    simd: S,
    setup: &TriangleSetup<S>,
    mut alpha: Option<&mut AlphaPlanes<'_, S>>,
    patches: &mut BlockList,
    target: &mut Target<'_>,
) {
    let mut in_block = [[F32s::splat(simd, 0.0); 2]; SAMPLES];
    for (at, offset) in in_block.iter_mut().zip(target.offsets) {
        *at = [
            ((LANE_COLUMN.load(simd) << SUBPIXEL_BITS) + offset[0]).to_float(),
            ((LANE_ROW.load(simd) << SUBPIXEL_BITS) + offset[1]).to_float(),
        ];
    }
    let Target { samples, layers, tie_break, .. } = target;
    let samples: &mut [[_; SAMPLES]] = samples.as_chunks_mut().0;
    let (list, sample_deltas) = (&*patches.list, &*patches.sample_deltas);
    for &listed in patches.blocks.column(0) {
        let (patch, place) = (&list[listed as usize / LANES % LANES], listed as usize % LANES);
        let (number, triangle) = (patch.first_block + place / 4 * BLOCKS_ACROSS + place % 4, patch.triangle % LANES);
        let (depth, id) = (setup.depth.broadcast(simd, triangle), setup.first_id + triangle as u32);
        for (sample, (samples, [x, y])) in samples[number].iter_mut().zip(&in_block).enumerate() {
            let mut outside = I32s::splat(simd, 0);
            for (edge, sample_deltas) in sample_deltas.iter().enumerate() {
                let at_best = patch.steps[edge].load(simd) + patch.at_blocks[edge].0[place];
                outside |= if SAMPLES == 1 { at_best } else { at_best - sample_deltas[sample].0[triangle] };
            }
            let covered = outside.simd_gt(-1);
            let (x, y) = (*x + patch.corners[0].0[place], *y + patch.corners[1].0[place]);
            let inverse_depth = depth.at(x, y);
            match &mut alpha {
                None => samples.draw(simd, covered, inverse_depth, id, tie_break),
                Some(alpha) => {
                    let [a, ..] = &setup.edges;
                    let at = [x + a.from_x[triangle] as f32, y + a.from_y[triangle] as f32];
                    let block = Block { sample, number, at, covered, inverse_depth, id, triangle };
                    alpha.draw(simd, &block, samples, layers, tie_break);
                }
            }
        }
    }
    patches.blocks.clear();
    patches.count = 0;
}

/// The edge function in a pixel, over 256 and rounded down. That keeps its sign, and makes a pixel's
/// step `per_x` or `per_y`.
///
/// It is given for the sample that lies farthest inside, so that one test of a cell serves all samples.
#[inline(always)]
fn edge_at_best_sample<S: Simd>(
    simd: S,
    edge: &Edges<S>,
    [column, row]: [I32s<S>; 2],
    offsets: &[[i32; 2]],
    sample_deltas: &mut [Stored<i32>; SamplePattern::MOST],
) -> I32s<S> {
    const HALF: i32 = SUBPIXELS / 2;
    /// Within a tile the value changes by under 2^30, so one beyond that keeps its sign throughout.
    const FAR: i32 = 1 << 30;
    // Split the way to the pixel's centre into whole pixels, and a rest within ±128 whose part fits 32 bits.
    let (across, down) = (column - (edge.from_x >> SUBPIXEL_BITS), row - (edge.from_y >> SUBPIXEL_BITS));
    let (rest_x, rest_y) = (-(edge.from_x & (SUBPIXELS - 1)) + HALF, -(edge.from_y & (SUBPIXELS - 1)) + HALF);
    let rest = edge.per_x * rest_x + edge.per_y * rest_y + edge.bias;
    let wrapped = edge.per_x * across + edge.per_y * down + (rest >> SUBPIXEL_BITS);
    // The whole may not fit, and floats tell when.
    let rough = edge
        .per_x
        .to_float::<F32s<S>>()
        .fma(across.to_float::<F32s<S>>(), edge.per_y.to_float::<F32s<S>>() * down.to_float::<F32s<S>>());
    let far = rough.simd_gt(0.0).select(I32s::splat(simd, FAR), I32s::splat(simd, -FAR));
    let at_centre = rough.abs().simd_gt(FAR as f32).select(far, wrapped);
    if offsets.len() == 1 {
        return at_centre;
    }

    let mut best = I32s::splat(simd, i32::MIN);
    for (gain, [x, y]) in sample_deltas.iter_mut().zip(offsets) {
        let exact = (rest & (SUBPIXELS - 1)) + edge.per_x * (x - HALF) + edge.per_y * (y - HALF);
        (*gain, best) = ((exact >> SUBPIXEL_BITS).into(), best.greater(exact >> SUBPIXEL_BITS));
    }
    for gain in &mut sample_deltas[..offsets.len()] {
        *gain = (best - gain.load(simd)).into();
    }
    at_centre + best
}

/// One triangle's three edge functions.
struct Walk<S: Simd> {
    at_start: [i32; 3],
    /// Their change from the first pixel of a block to each of the sixteen.
    steps: [I32s<S>; 3],
    /// The most that they grow in a step across and a step down.
    corner_steps: [i32; 3],
}

impl<S: Simd> Walk<S> {
    /// Of a 4×4 grid of square cells from the start, those that no edge shuts out wholly. Also finds
    /// the values at each cell's first pixel.
    #[inline(always)]
    fn cells(&self, cell_bits: u32, at_cells: &mut [Stored<i32>; 3]) -> Bits {
        let mut outside = I32s::splat(self.steps[0].token(), 0);
        for (edge, at_cells) in at_cells.iter_mut().enumerate() {
            let values = (self.steps[edge] << cell_bits) + self.at_start[edge];
            outside |= values + ((1 << cell_bits) - 1) * self.corner_steps[edge];
            *at_cells = values.into();
        }
        !outside.sign_bits()
    }
}
