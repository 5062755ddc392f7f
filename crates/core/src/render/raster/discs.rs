//! Round points. A disc has one depth and one alpha all over, so it needs no edges and no planes: a sample is
//! covered if it lies within the radius.

use super::alpha::{AlphaPlanes, AlphaScratch};
use super::fine::sample_positions;
use super::target::{DepthTieBreak, RenderTarget};
use super::visibility::VisibilityBuffer;
use super::warped::WarpedSamples;
use crate::mesh::indices;
use crate::render::geometry::{ClusterInstance, Pass, PrimitiveId, ProjectedCluster};
use crate::render::screen::{Rect, SUBPIXEL_BITS, SUBPIXELS, SamplePattern, column_and_row};
use crate::render::surface::MaterialState;
use crate::simd::*;

pub(super) struct Disc {
    /// In whole subpixels. So the way to a sample is exact, and the same from any tile.
    centre: [f32; 2],
    radius: f32,
    inverse_depth: f32,
    /// Its pixels, counted from the tile's corner.
    rect: Rect,
}

/// Where a tile's samples lie.
struct Places<'a, S: Simd> {
    /// Of the tile, on the screen.
    corner: [f32; 2],
    in_block: [[F32s<S>; 2]; SamplePattern::MAX_SAMPLES],
    offsets: &'a [[i32; 2]],
    warped: Option<&'a WarpedSamples<'a>>,
}

/// Lists a cluster's discs that may touch the scissor, and gives them the ids of the tile's latest range.
pub(super) fn list(
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &ProjectedCluster,
    scissor: Rect,
    mut to_picture: impl FnMut(Rect) -> Option<Rect>,
    VisibilityBuffer { tile, primitives, .. }: &mut VisibilityBuffer,
    discs: &mut Vec<Disc>,
) {
    let ((instance, cluster), pattern) = (pass.cluster(item), pass.sample_pattern);
    let size = instance.stroke_size(item.cluster);
    discs.clear();
    for point in indices(&cluster.triangles) {
        let [x, y, inverse_depth, outcode] = projected.vertex(instance.mesh.topology.clusters.local_vertices[point][0]);
        if outcode != 0.0 {
            continue;
        }
        let radius = size.radius(&pass.projection, inverse_depth);
        let span = |at: f32, first: u16, last: u16| {
            let least = (at as i32 - radius as i32 - pattern.max_offset + SUBPIXELS - 1) >> SUBPIXEL_BITS;
            let greatest = (at as i32 + radius as i32 - pattern.min_offset) >> SUBPIXEL_BITS;
            (least.max(first.into()), greatest.min(last.into()))
        };
        let ((left, right), (top, bottom)) =
            (span(x, scissor.left, scissor.right), span(y, scissor.top, scissor.bottom));
        let on_screen = Rect { left: left as u16, top: top as u16, right: right as u16, bottom: bottom as u16 };
        if left <= right
            && top <= bottom
            && let Some(rect) = to_picture(on_screen)
        {
            discs.push(Disc {
                centre: [x, y],
                radius,
                inverse_depth: size.biased(&pass.projection, inverse_depth),
                rect: rect.within(*tile),
            });
            primitives.ids.push([PrimitiveId::new(point, false).0]);
        }
    }
    if let Some(range) = primitives.ranges.last_mut() {
        range.ids.end = primitives.ids.len() as u32;
    }
}

/// Draws those that were listed last. `with_alpha` is their material, unless it is opaque.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    discs: &[Disc],
    with_alpha: Option<&MaterialState>,
    warped: Option<&WarpedSamples<'_>>,
    visibility: &mut VisibilityBuffer,
    alphas: &mut AlphaScratch,
) {
    let VisibilityBuffer { tile, samples, peeled, primitives, layers, .. } = visibility;
    let (offsets, first_id) = (pass.sample_pattern.offsets, primitives.ids.len() - discs.len());
    let tie_break = DepthTieBreak { primitives, instances: &pass.instances };
    let mut in_block = [sample_positions(simd, offsets[0]); SamplePattern::MAX_SAMPLES];
    for (positions, &offset) in in_block.iter_mut().zip(offsets) {
        *positions = sample_positions(simd, offset);
    }
    let corner = [tile.left, tile.top].map(|at| f32::from(at) * SUBPIXELS as f32);
    let places = Places { corner, in_block, offsets, warped };

    if let Some(material) = with_alpha {
        let mut target = RenderTarget { tile: *tile, offsets, samples, peeled, layers, depth_only: false, tie_break };
        for (first_id, discs) in (first_id..).step_by(LANES).zip(discs.chunks(LANES)) {
            let planes = AlphaPlanes::new(simd, pass, material, &target, (first_id, lanes_of(discs.len())), alphas);
            draw_with_alpha(simd, discs, first_id as u32, &places, planes, &mut target);
        }
        return;
    }
    for (id, disc) in (first_id as u32..).zip(discs) {
        let inverse_depth = F32s::splat(simd, disc.inverse_depth);
        for blocks in disc.rect.block_rows() {
            for block in blocks {
                for (sample, samples) in samples[block * offsets.len()..][..offsets.len()].iter_mut().enumerate() {
                    samples.draw(simd, disc.covers(&places, block, sample), inverse_depth, id, &tie_break);
                }
            }
        }
    }
}

/// Up to sixteen. A cut-out is drawn whole or not at all, and a blended disc becomes a layer.
#[simd]
fn draw_with_alpha<S: Simd>(
    simd: S,
    discs: &[Disc],
    first_id: u32,
    places: &Places<'_, S>,
    mut planes: AlphaPlanes<'_, S>,
    target: &mut RenderTarget<'_>,
) {
    let mut layer = target.new_layer();
    planes.forget_requests();
    for (lane, disc) in discs.iter().enumerate() {
        planes.request(simd, lane, unrolled!(2, |axis| F32s::splat(simd, disc.centre[axis])), 1);
    }
    planes.evaluate(simd);
    for (id, disc) in (first_id..).zip(discs) {
        let values = [F32s::splat(simd, disc.inverse_depth), F32s::splat(simd, planes.next(simd)[0])];
        for block in disc.rect.block_rows().flatten() {
            for sample in 0..places.offsets.len() {
                target.draw_with_alpha(
                    &planes,
                    [block, sample],
                    disc.covers(places, block, sample),
                    values,
                    id,
                    &mut layer,
                );
            }
            target.finish_layer(block, id, &mut layer);
        }
    }
}

impl Disc {
    #[inline(always)]
    fn covers<S: Simd>(&self, places: &Places<'_, S>, block: usize, sample: usize) -> Mask<S> {
        let [x, y] = places.in_block[sample % SamplePattern::MAX_SAMPLES];
        if let Some(warped) = places.warped {
            return self.covers_warped(x.token(), warped, block, places.offsets[sample]);
        }
        let [left, top] = column_and_row((block * LANES) as u32);
        let x = x + ((left as i32 * SUBPIXELS) as f32 + places.corner[0] - self.centre[0]);
        let y = y + ((top as i32 * SUBPIXELS) as f32 + places.corner[1] - self.centre[1]);
        (x * x + y * y).simd_le(self.radius * self.radius)
    }

    #[simd]
    fn covers_warped<S: Simd>(&self, simd: S, warped: &WarpedSamples<'_>, block: usize, offset: [i32; 2]) -> Mask<S> {
        let places = warped.of_block(simd, block);
        let [x, y] = places.at(offset);
        let (x, y) = (x - self.centre[0], y - self.centre[1]);
        places.beyond_near((x * x + y * y).simd_le(self.radius * self.radius), F32s::splat(simd, self.inverse_depth))
    }
}
