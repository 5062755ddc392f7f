//! Coarse rasterization: finding the 4×4 blocks that a triangle may cover, by Pineda's edge functions.
//!
//! It is a hierarchical descent, as in Larrabee. One vector tests a 4×4 grid of cells, each at its *trivial
//! reject corner*: the one where an edge's function is greatest.
//!
//! 1. For all sixteen triangles at once, evaluate the edges at the first block of the box.
//! 2. For each triangle, test the 16×16-pixel *patches* of its box, unless one holds it all.
//! 3. For each patch that passes, test its blocks, and list those that pass.
//! 4. Hand the list to [`fine`] when it is full. A short loop per triangle would end where the CPU cannot
//!    foresee, so the blocks of many are drawn in one.

use super::alpha::AlphaPlanes;
use super::fine::{self, BlockList};
use super::target::RenderTarget;
use super::triangle_setup::{Edges, TriangleSetup};
use crate::render::geometry::PixelBoxes;
use crate::render::screen::{
    BLOCK, BLOCKS_ACROSS, LANE_COLUMN, LANE_NUMBER, LANE_ROW, PATCH, SUBPIXEL_BITS, SUBPIXELS, SamplePattern,
    cells_between,
};
use crate::simd::*;

const BLOCK_BITS: u32 = BLOCK.ilog2();
const PATCH_BITS: u32 = PATCH.ilog2();

#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    setup: &TriangleSetup<S>,
    boxes: &PixelBoxes<S>,
    lanes: Bits,
    mut alpha: Option<&mut AlphaPlanes<'_, S>>,
    list: &mut BlockList,
    target: &mut RenderTarget<'_>,
) {
    // Evaluate the edges at the block that holds each box's corner.
    let (left, top) = (boxes.left & -(BLOCK as i32), boxes.top & -(BLOCK as i32));
    let (last_across, last_down) = (boxes.right - left, boxes.bottom - top);
    let (mut at_start, mut to_reject_corner) = ([left; 3], [left; 3]);
    for (nth, edge) in setup.edges.iter().enumerate() {
        at_start[nth] = edge_at_best_sample(simd, edge, [left, top], target.offsets, &mut list.sample_deltas[nth]);
        to_reject_corner[nth] = edge.per_x.at_least(0) + edge.per_y.at_least(0);
    }
    let from_corner = [(left << SUBPIXEL_BITS) - setup.edges[0].from_x, (top << SUBPIXEL_BITS) - setup.edges[0].from_y];
    let first_block = ((top - i32::from(target.tile.top)) >> BLOCK_BITS) * BLOCKS_ACROSS as i32
        + ((left - i32::from(target.tile.left)) >> BLOCK_BITS);

    let (lane_column, lane_row) = (LANE_COLUMN.load(simd), LANE_ROW.load(simd));
    let mut at_patches = [Stored::default(); 3];
    for triangle in set_bits(lanes) {
        let mut edges = TriangleEdges { steps: at_start, at_start: [0; 3], to_reject_corner: [0; 3] };
        for (nth, edge) in setup.edges.iter().enumerate() {
            edges.steps[nth] = lane_column * edge.per_x[triangle] + lane_row * edge.per_y[triangle];
            edges.at_start[nth] = at_start[nth][triangle];
            edges.to_reject_corner[nth] = to_reject_corner[nth][triangle];
        }

        // Test the patches.
        let (last_across, last_down) = (last_across[triangle], last_down[triangle]);
        let mut patches = 1;
        if (last_across | last_down) >> PATCH_BITS != 0 {
            let in_box = cells_between([0, 0], [last_across >> PATCH_BITS, last_down >> PATCH_BITS]);
            patches = edges.test_cells(PATCH_BITS, &mut at_patches) & in_box;
        }
        for place in set_bits(patches) {
            // Test this patch's blocks.
            if place != 0 {
                edges.at_start = [at_patches[0].0[place], at_patches[1].0[place], at_patches[2].0[place]];
            }
            let (across, down) = (LANE_COLUMN.0[place] << PATCH_BITS, LANE_ROW.0[place] << PATCH_BITS);
            let patch = &mut list.patches[list.patch_count % LANES];
            let in_box =
                cells_between([0, 0], [(last_across - across) >> BLOCK_BITS, (last_down - down) >> BLOCK_BITS]);
            let blocks = edges.test_cells(BLOCK_BITS, &mut patch.at_blocks) & in_box;

            // List them, with what fine rasterization will need.
            patch.steps = [edges.steps[0].into(), edges.steps[1].into(), edges.steps[2].into()];
            let x = (lane_column << (BLOCK_BITS + SUBPIXEL_BITS)) + (from_corner[0][triangle] + across * SUBPIXELS);
            let y = (lane_row << (BLOCK_BITS + SUBPIXEL_BITS)) + (from_corner[1][triangle] + down * SUBPIXELS);
            patch.corners = [x.to_float::<F32s<S>>().into(), y.to_float::<F32s<S>>().into()];
            patch.first_block =
                (first_block[triangle] + ((down * BLOCKS_ACROSS as i32 + across) >> BLOCK_BITS)) as usize;
            patch.triangle = triangle;
            list.blocks.append(simd, blocks, [LANE_NUMBER.load(simd) + (list.patch_count * LANES) as u32]);
            list.patch_count += 1;
            if list.patch_count == LANES {
                fine::draw(simd, setup, alpha.as_deref_mut(), list, target);
            }
        }
    }
    fine::draw(simd, setup, alpha, list, target);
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
    sample_deltas: &mut [Stored<i32>; SamplePattern::MAX_SAMPLES],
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
    for (delta, [x, y]) in sample_deltas.iter_mut().zip(offsets) {
        let exact = (rest & (SUBPIXELS - 1)) + edge.per_x * (x - HALF) + edge.per_y * (y - HALF);
        (*delta, best) = ((exact >> SUBPIXEL_BITS).into(), best.at_least(exact >> SUBPIXEL_BITS));
    }
    for delta in &mut sample_deltas[..offsets.len()] {
        *delta = (best - delta.load(simd)).into();
    }
    at_centre + best
}

/// One triangle's three edge functions.
struct TriangleEdges<S: Simd> {
    at_start: [i32; 3],
    /// Their change from the first pixel of a block to each of the sixteen.
    steps: [I32s<S>; 3],
    /// Their change per pixel of a cell's side, from its first pixel to its trivial reject corner.
    to_reject_corner: [i32; 3],
}

impl<S: Simd> TriangleEdges<S> {
    /// Of a 4×4 grid of square cells from the start, those that no edge rejects. Also finds
    /// the values at each cell's first pixel.
    #[inline(always)]
    fn test_cells(&self, cell_bits: u32, at_cells: &mut [Stored<i32>; 3]) -> Bits {
        let mut outside = I32s::splat(self.steps[0].token(), 0);
        for (edge, at_cells) in at_cells.iter_mut().enumerate() {
            let values = (self.steps[edge] << cell_bits) + self.at_start[edge];
            outside |= values + ((1 << cell_bits) - 1) * self.to_reject_corner[edge];
            *at_cells = values.into();
        }
        !outside.sign_bits()
    }
}
