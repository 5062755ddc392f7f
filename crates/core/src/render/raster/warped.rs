//! Rasterizing through a [lens](crate::render::lens), where each sample has a place of its own on the face.
//!
//! A triangle's box is held against the boxes of a tile's sixteen patches, then against those of each patch's blocks,
//! and last its edges against the samples. Samples are snapped as vertices are, and edge functions have exact signs.

use super::alpha::AlphaPlanes;
use super::target::RenderTarget;
use super::triangle_setup::TriangleSetup;
use super::visibility::VisibilityBuffer;
use crate::render::geometry::{Pass, ScreenTriangles};
use crate::render::lens::FaceTile;
use crate::render::screen::{Rect, SUBPIXELS, cells_between};
use crate::simd::*;

/// Up to this far apart in subpixels, a sample and a triangle's corners give products that an `f32` holds exactly.
const EXACT_REACH: f32 = 4096.0;

/// A tile's samples.
pub(super) struct WarpedSamples<'a> {
    pub tile: FaceTile<'a>,
    pass: &'a Pass<'a>,
    /// For each patch, the blocks that are drawn.
    drawn: [Bits; LANES],
}

/// One block of one triangle.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    triangle: u8,
    block: u8,
    test: EdgeTest,
}

#[derive(Clone, Copy, PartialEq)]
enum EdgeTest {
    /// All of the block lies inside.
    None,
    Near,
    Far,
}

/// What a block's samples are found from.
pub(super) struct BlockSamples<S: Simd> {
    centres: [F32s<S>; 2],
    steps: [F32s<S>; 4],
    /// The greatest inverse depth that is drawn, where the near plane does not see to that.
    nearest: Option<F32s<S>>,
}

impl<'a> WarpedSamples<'a> {
    /// `None` without a lens. Only the blocks that the scissor touches are drawn.
    pub fn new(pass: &'a Pass<'a>, tile: Rect, scissor: Rect) -> Option<Self> {
        let (face, Rect { left, top, right, bottom }) = (pass.warp?.face, scissor.within(tile));
        let drawn = std::array::from_fn(|patch| {
            let in_patch = |at: u16, first: usize| i32::from(at / 4) - 4 * first as i32;
            let ([left, right], [top, bottom]) =
                ([left, right].map(|at| in_patch(at, patch % 4)), [top, bottom].map(|at| in_patch(at, patch / 4)));
            let meets = left < 4 && top < 4 && right >= 0 && bottom >= 0;
            if meets { cells_between([left.max(0), top.max(0)], [right, bottom]) } else { 0 }
        });
        Some(Self { tile: FaceTile::new(face, tile), pass, drawn })
    }

    /// Of a buffer that was just cleared. Nothing is nearer than the pixels of other faces.
    #[simd]
    pub fn limit_depths<S: Simd>(&self, simd: S, visibility: &mut VisibilityBuffer) {
        let limits = self.pass.warp.and_then(|warp| warp.limits).filter(|[_, far]| far.is_finite());
        for block in visibility.used.block_rows().flatten() {
            let own = self.tile.own(block);
            if own != lanes_of(LANES) || limits.is_some() {
                let farthest = match limits {
                    Some(limits) => self.limits(limits, self.tile.centres(simd, block))[1],
                    None => F32s::splat(simd, self.pass.projection.beyond_far),
                };
                let depths = Mask::from_bitmask(simd, own.into()).select(farthest, F32s::splat(simd, f32::INFINITY));
                let samples = &mut visibility.samples[block * visibility.sample_count..][..visibility.sample_count];
                samples.iter_mut().for_each(|samples| samples.inverse_depth = depths.into());
            }
        }
    }

    #[inline(always)]
    fn limits<S: Simd>(&self, limits: [f32; 2], [x, y]: [F32s<S>; 2]) -> [F32s<S>; 2] {
        self.tile.face.limits(limits, self.pass.projection.unproject(x, y, F32s::splat(x.token(), 1.0)))
    }

    #[inline(always)]
    pub fn of_block<S: Simd>(&self, simd: S, block: usize) -> BlockSamples<S> {
        let centres = self.tile.centres(simd, block);
        #[allow(clippy::manual_map, reason = "a closure would not have the CPU level's instructions")]
        let nearest = match self.pass.warp.and_then(|warp| warp.limits) {
            Some(limits) => Some(self.limits(limits, centres)[0]),
            None => None,
        };
        BlockSamples { centres, steps: splat_float4(simd, self.tile.steps(block)), nearest }
    }
}

impl<S: Simd> BlockSamples<S> {
    /// In whole subpixels on the face, from a sample's offset in its pixel.
    #[inline(always)]
    pub fn at(&self, offset: [i32; 2]) -> [F32s<S>; 2] {
        let [right, down] = unrolled!(2, |axis| (offset[axis] - SUBPIXELS / 2) as f32 * (1.0 / SUBPIXELS as f32));
        unrolled!(2, |axis| self.steps[axis]
            .fma(right, self.steps[2 + axis].fma(down, self.centres[axis]))
            .round_ties_even())
    }

    #[inline(always)]
    pub fn beyond_near(&self, covered: Mask<S>, inverse_depth: F32s<S>) -> Mask<S> {
        match self.nearest {
            Some(nearest) => covered & inverse_depth.simd_le(nearest),
            None => covered,
        }
    }
}

/// For each edge of sixteen triangles: the x and y that it starts from, its function's slopes, and the value that the
/// function must exceed.
pub(super) struct FloatEdges([[Stored<f32>; 5]; 3]);

impl FloatEdges {
    #[inline(always)]
    pub fn new<S: Simd>(setup: &TriangleSetup<S>) -> Self {
        Self(unrolled!(3, |edge| {
            let edge = &setup.edges[edge];
            let [x, y, per_x, per_y, bias]: [F32s<S>; 5] =
                unrolled!(5, |nth| [edge.from_x, edge.from_y, edge.per_x, edge.per_y, edge.bias][nth].to_float());
            [x.into(), y.into(), per_x.into(), per_y.into(), (-bias - 0.5).into()]
        }))
    }

    #[inline(always)]
    fn of(&self, edge: usize, triangle: usize) -> [f32; 5] {
        unrolled!(5, |nth| self.0[edge][nth].0[triangle % LANES])
    }

    #[inline(always)]
    fn cover<S: Simd>(&self, Listed { triangle, test, .. }: Listed, [x, y]: [F32s<S>; 2]) -> Mask<S> {
        let (simd, mut covered) = (x.token(), Mask::splat(x.token(), true));
        for edge in (0..3).filter(|_| test != EdgeTest::None) {
            let [from_x, from_y, per_x, per_y, bar] = self.of(edge, triangle.into());
            let (x, y) = (x - from_x, y - from_y);
            let value = match test {
                EdgeTest::Far => {
                    F32s::difference_of_products(x, F32s::splat(simd, per_x), y, F32s::splat(simd, -per_y))
                }
                _ => x.fma(per_x, y * per_y),
            };
            covered &= value.simd_gt(bar);
        }
        covered
    }

    /// Of sixteen boxes, those that no edge shuts out, and those that all let in whole.
    #[inline(always)]
    fn judge<S: Simd>(&self, triangle: usize, [left, top, right, bottom]: &[F32s<S>; 4]) -> [Bits; 2] {
        // The slack outweighs rounding.
        let (half_width, half_height) = ((*right - *left).fma(0.5, 4.0), (*bottom - *top).fma(0.5, 4.0));
        let (x, y, mut verdict) = (*left + *right, *top + *bottom, [lanes_of(LANES); 2]);
        for edge in 0..3 {
            let [from_x, from_y, per_x, per_y, _] = self.of(edge, triangle);
            let at_middle = x.fma(0.5, -from_x).fma(per_x, y.fma(0.5, -from_y) * per_y);
            let spread = half_width.fma(per_x.abs(), half_height * per_y.abs());
            verdict = [verdict[0] & at_middle.simd_ge(-spread).bits(), verdict[1] & at_middle.simd_gt(spread).bits()];
        }
        verdict
    }
}

/// Lists the blocks that the chosen triangles may cover.
#[simd]
pub(super) fn list<S: Simd>(
    simd: S,
    (triangles, edges): (&ScreenTriangles<S>, &FloatEdges),
    chosen: Bits,
    WarpedSamples { tile, drawn, .. }: &WarpedSamples<'_>,
    listed: &mut Vec<Listed>,
) {
    let ([least, greatest], patch_boxes) = (triangles.bounds(), tile.patch_boxes(simd));
    let sides: [Stored<f32>; 4] = [least.x.into(), least.y.into(), greatest.x.into(), greatest.y.into()];
    listed.clear();
    for triangle in set_bits(chosen) {
        let own @ [left, top, right, bottom] = unrolled!(4, |side| sides[side].0[triangle]);
        let is_large = (right - left).max(bottom - top) > EXACT_REACH / 2.0;
        for patch in set_bits(FaceTile::meeting(&patch_boxes, own)) {
            let boxes = tile.block_boxes(simd, patch);
            let [touched, inside] = if is_large { edges.judge(triangle, &boxes) } else { [lanes_of(LANES), 0] };
            let width = boxes[2].at_least(right) - boxes[0].at_most(left);
            let near = width.at_least(boxes[3].at_least(bottom) - boxes[1].at_most(top)).simd_lt(EXACT_REACH).bits();
            for place in set_bits(FaceTile::meeting(&boxes, own) & touched & drawn[patch]) {
                let test = match (inside >> place & 1, near >> place & 1) {
                    (1, _) => EdgeTest::None,
                    (_, 1) => EdgeTest::Near,
                    _ => EdgeTest::Far,
                };
                listed.push(Listed { triangle: triangle as u8, block: FaceTile::block(patch, place) as u8, test });
            }
        }
    }
}

#[simd]
pub(super) fn draw_opaque<S: Simd>(
    simd: S,
    (setup, edges): (&TriangleSetup<S>, &FloatEdges),
    listed: &[Listed],
    warped: &WarpedSamples<'_>,
    target: &mut RenderTarget<'_>,
) {
    let RenderTarget { offsets, samples, tie_break, .. } = target;
    for &listed in listed {
        let (block, triangle) = (usize::from(listed.block), usize::from(listed.triangle) % LANES);
        let (places, depth) = (warped.of_block(simd, block), setup.depth.broadcast(simd, triangle));
        let [first_x, first_y, ..] = edges.of(0, triangle);
        for (samples, &offset) in samples[block * offsets.len()..].iter_mut().zip(*offsets) {
            let at = places.at(offset);
            let inverse_depth = depth.at(at[0] - first_x, at[1] - first_y);
            let covered = places.beyond_near(edges.cover(listed, at), inverse_depth);
            samples.draw(simd, covered, inverse_depth, setup.first_id + triangle as u32, tie_break);
        }
    }
}

/// The first round asks for alpha where it varies, and the second draws.
#[simd]
pub(super) fn draw_with_alpha<S: Simd>(
    simd: S,
    (setup, edges): (&TriangleSetup<S>, &FloatEdges),
    listed: &[Listed],
    warped: &WarpedSamples<'_>,
    mut planes: AlphaPlanes<'_, S>,
    target: &mut RenderTarget<'_>,
) {
    let (offsets, mut layer) = (target.offsets, target.new_layer());
    planes.forget_requests();
    for is_asking in [true, false].into_iter().skip(usize::from(!planes.varies())) {
        for &listed in listed {
            let (block, triangle) = (usize::from(listed.block), usize::from(listed.triangle) % LANES);
            let (places, depth) = (warped.of_block(simd, block), setup.depth.broadcast(simd, triangle));
            let ([first_x, first_y, ..], id) = (edges.of(0, triangle), setup.first_id + triangle as u32);
            for (sample, &offset) in offsets.iter().enumerate() {
                let at = places.at(offset);
                let inverse_depth = depth.at(at[0] - first_x, at[1] - first_y);
                let covered = places.beyond_near(edges.cover(listed, at), inverse_depth);
                if is_asking {
                    let drawn = target.samples[block * offsets.len() + sample].inverse_depth.load(simd);
                    planes.request(simd, triangle, at, (covered & inverse_depth.simd_ge(drawn)).bits());
                } else {
                    let alpha = planes.next(simd);
                    target.draw_with_alpha(&planes, [block, sample], covered, [inverse_depth, alpha], id, &mut layer);
                }
            }
            target.finish_layer(block, id, &mut layer);
        }
        if is_asking {
            planes.evaluate(simd);
        }
    }
}
