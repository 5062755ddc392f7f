//! Round points. A disc has one depth and one alpha all over, so it needs no edges and no planes: a sample is
//! covered if it lies within the radius.

use super::alpha::{AlphaPlanes, AlphaScratch};
use super::fine::sample_positions;
use super::layers::LayerSamples;
use super::target::{DepthTieBreak, RenderTarget};
use super::visibility::VisibilityBuffer;
use crate::mesh::indices;
use crate::render::geometry::{ClusterInstance, Pass, PrimitiveId, ProjectedCluster};
use crate::render::screen::{Rect, SUBPIXEL_BITS, SUBPIXELS, SamplePattern, column_and_row};
use crate::render::surface::{AlphaMode, MaterialState};
use crate::simd::*;

pub(super) struct Disc {
    /// In whole subpixels from the tile's corner. So the way to a sample is exact, and the same from any tile.
    centre: [f32; 2],
    radius: f32,
    inverse_depth: f32,
    /// Its pixels, counted from the tile's corner.
    rect: Rect,
}

/// Lists a cluster's discs that may touch the scissor, and gives them the ids of the tile's latest range.
pub(super) fn list(
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &ProjectedCluster,
    scissor: Rect,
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
        if left <= right && top <= bottom {
            let [left, top, right, bottom] = [left, top, right, bottom].map(|at| at as u16);
            discs.push(Disc {
                centre: [x - f32::from(tile.left) * SUBPIXELS as f32, y - f32::from(tile.top) * SUBPIXELS as f32],
                radius,
                inverse_depth: size.biased(&pass.projection, inverse_depth),
                rect: Rect { left, top, right, bottom }.within(*tile),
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
    let in_block = &in_block[..offsets.len()];

    if let Some(material) = with_alpha {
        let mut target = RenderTarget { tile: *tile, offsets, samples, peeled, layers, depth_only: false, tie_break };
        for (first_id, discs) in (first_id..).step_by(LANES).zip(discs.chunks(LANES)) {
            let planes = AlphaPlanes::new(simd, pass, material, &target, (first_id, lanes_of(discs.len())), alphas);
            draw_with_alpha(simd, discs, first_id as u32, in_block, planes, &mut target);
        }
        return;
    }
    for (id, disc) in (first_id as u32..).zip(discs) {
        let inverse_depth = F32s::splat(simd, disc.inverse_depth);
        for blocks in disc.rect.block_rows() {
            for block in blocks {
                for (samples, &positions) in samples[block * in_block.len()..].iter_mut().zip(in_block) {
                    samples.draw(simd, disc.covers(block, positions), inverse_depth, id, &tie_break);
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
    in_block: &[[F32s<S>; 2]],
    mut planes: AlphaPlanes<'_, S>,
    target: &mut RenderTarget<'_>,
) {
    let RenderTarget { tile, samples, peeled, layers, tie_break, .. } = target;
    let (count, corner) = (in_block.len(), [tile.left, tile.top].map(|at| f32::from(at) * SUBPIXELS as f32));
    let mut layer =
        [LayerSamples { inverse_depth: Stored::default(), alpha: Stored::default() }; SamplePattern::MAX_SAMPLES];
    planes.forget_requests();
    for (lane, disc) in discs.iter().enumerate() {
        planes.request(simd, lane, unrolled!(2, |axis| F32s::splat(simd, disc.centre[axis] + corner[axis])), 1);
    }
    planes.evaluate(simd);
    for (lane, disc) in discs.iter().enumerate() {
        let (id, inverse_depth) = (first_id + lane as u32, F32s::splat(simd, disc.inverse_depth));
        let alpha = F32s::splat(simd, planes.next(simd)[0]);
        for block in disc.rect.block_rows().flatten() {
            let mut shows = Mask::splat(simd, false);
            for (sample, (layer, &positions)) in layer.iter_mut().zip(in_block).enumerate() {
                let opaque = &mut samples[block * count + sample];
                let mut visible = opaque.depth_test(simd, disc.covers(block, positions), inverse_depth, id, tie_break);
                if planes.peeled {
                    visible &= inverse_depth.simd_lt(peeled[block * count + sample].inverse_depth.load(simd));
                }
                if let AlphaMode::Cutout(threshold) = planes.mode {
                    opaque.write(simd, visible & alpha.simd_ge(threshold), inverse_depth, id);
                } else {
                    visible &= alpha.simd_gt(0.0);
                    let alpha = alpha.at_most(1.0).only(visible);
                    *layer = LayerSamples { inverse_depth: inverse_depth.into(), alpha: alpha.into() };
                    shows |= visible;
                }
            }
            if shows.any_true() {
                layers.push(block, id, &layer[..count]);
            }
        }
    }
}

impl Disc {
    /// Which of a block's samples, whose positions count from its corner.
    #[inline(always)]
    fn covers<S: Simd>(&self, block: usize, [x, y]: [F32s<S>; 2]) -> Mask<S> {
        let [left, top] = column_and_row((block * LANES) as u32);
        let x = x + ((left as i32 * SUBPIXELS) as f32 - self.centre[0]);
        let y = y + ((top as i32 * SUBPIXELS) as f32 - self.centre[1]);
        (x * x + y * y).simd_le(self.radius * self.radius)
    }
}
