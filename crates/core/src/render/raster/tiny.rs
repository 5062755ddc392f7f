//! Drawing triangles of a few pixels, one to a lane.

use super::target::RenderTarget;
use super::triangle_setup::{Edges, TINY, TriangleSetup};
use crate::render::geometry::PixelBoxes;
use crate::render::screen::{LANE_NUMBER, SUBPIXEL_BITS, pixel_numbers};
use crate::simd::*;

/// The pixel, inverse depth and id of each covered sample.
pub(super) type Hits = Columns<3>;

/// Visits the pixels of all the boxes in step. Two triangles may cover the same sample, so the depth
/// test comes after, one hit at a time.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    setup: &TriangleSetup<S>,
    boxes: &PixelBoxes<S>,
    lanes: Bits,
    sample: usize,
    hits: &mut Hits,
    target: &mut RenderTarget<'_>,
) {
    let x = (boxes.left << SUBPIXEL_BITS) + target.offsets[sample][0];
    let y = (boxes.top << SUBPIXEL_BITS) + target.offsets[sample][1];
    let [a, b, c] = &setup.edges;
    let mut row_start = [edge_at(a, x, y), edge_at(b, x, y), edge_at(c, x, y)];
    let (left, top) = (boxes.left - i32::from(target.tile.left), boxes.top - i32::from(target.tile.top));
    let ids = LANE_NUMBER.load(simd) + setup.first_id;

    hits.clear();
    for down in 0..TINY {
        let in_row = lanes & !(boxes.bottom - boxes.top - down).sign_bits();
        if in_row == 0 {
            break;
        }
        let mut edges = row_start;
        for across in 0..TINY {
            let in_box = in_row & !(boxes.right - boxes.left - across).sign_bits();
            if in_box == 0 {
                break;
            }
            let covered = in_box & !(edges[0] | edges[1] | edges[2]).sign_bits();
            let inverse_depth = setup.depth.at(
                (x + (across << SUBPIXEL_BITS) - a.from_x).to_float(),
                (y + (down << SUBPIXEL_BITS) - a.from_y).to_float(),
            );
            hits.append(simd, covered, [pixel_numbers(left + across, top + down), inverse_depth.to_bits(), ids]);
            edges = [edges[0] + a.per_x, edges[1] + b.per_x, edges[2] + c.per_x];
        }
        row_start = [row_start[0] + a.per_y, row_start[1] + b.per_y, row_start[2] + c.per_y];
    }

    let (samples, sample_count) = (&mut target.samples[sample..], target.offsets.len());
    for ((&pixel, &inverse_depth), &id) in hits.column(0).iter().zip(hits.column(1)).zip(hits.column(2)) {
        let (block, lane) = (pixel as usize / LANES, pixel as usize % LANES);
        samples[block * sample_count].draw_one(lane, f32::from_bits(inverse_depth), id, &target.tie_break);
    }
}

/// The edge function over 256, rounded down: its sign is kept, and a pixel's step is `per_x` or
/// `per_y`. A tiny triangle's products are under 2^22.
#[inline(always)]
fn edge_at<S: Simd>(edge: &Edges<S>, x: I32s<S>, y: I32s<S>) -> I32s<S> {
    (edge.per_x * (x - edge.from_x) + edge.per_y * (y - edge.from_y) + edge.bias) >> SUBPIXEL_BITS
}
