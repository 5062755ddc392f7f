//! Triangles that wait until there are sixteen to draw.

use super::alpha::{AlphaPlanes, AlphaScratch};
use super::fine::BlockList;
use super::primitive_table::PrimitiveRange;
use super::target::{DepthTieBreak, RenderTarget};
use super::triangle_setup::TriangleSetup;
use super::visibility::VisibilityBuffer;
use super::warped::{FloatEdges, WarpedSamples};
use super::{coarse, discs, tiny, warped};
use crate::render::geometry::{ClusterInstance, Pass, PassKind, PrimitiveId, ProjectedCluster, ScreenTriangles};
use crate::render::screen::{LANE_NUMBER, Rect};
use crate::render::surface::{AlphaMode, MaterialState};
use crate::simd::*;

#[derive(Default)]
pub(super) struct QueueScratch {
    /// x, y and inverse depth of each corner in turn.
    waiting: Columns<9>,
    blocks: BlockList,
    hits: tiny::Hits,
    discs: Vec<discs::Disc>,
    alphas: AlphaScratch,
    warped_blocks: Vec<warped::Listed>,
}

pub(super) struct TriangleQueue<'a> {
    pass: &'a Pass<'a>,
    pub visibility: &'a mut VisibilityBuffer,
    scratch: &'a mut QueueScratch,
    /// The part of the tile that is drawn, on the screen. Blocks that it touches are drawn whole.
    region: Rect,
    /// The same, or through a lens the face's pixels that the tile's samples lie in.
    pub scissor: Rect,
    warped: Option<&'a WarpedSamples<'a>>,
    /// Set if the triangles are not opaque. They are then all of the latest range.
    with_alpha: Option<&'a MaterialState>,
}

impl<'a> TriangleQueue<'a> {
    pub fn new(
        pass: &'a Pass<'a>,
        visibility: &'a mut VisibilityBuffer,
        scratch: &'a mut QueueScratch,
        region: Rect,
        warped: Option<&'a WarpedSamples<'a>>,
    ) -> Self {
        let scissor = warped.and_then(|warped| warped.tile.footprint(pass.grid.picture)).unwrap_or(region);
        Self { pass, visibility, scratch, region, scissor, warped, with_alpha: None }
    }

    /// Says where the next triangles come from.
    #[inline(always)]
    pub fn begin<S: Simd>(
        &mut self,
        simd: S,
        item: ClusterInstance,
        material_number: u32,
        material: &'a MaterialState,
    ) {
        if material.alpha_mode_in(self.pass) != AlphaMode::Opaque {
            self.flush(simd);
            self.with_alpha = Some(material);
        }
        let first = self.visibility.primitives.ids.len() as u32;
        self.visibility.primitives.ranges.push(PrimitiveRange { item, material: material_number, ids: first..first });
    }

    #[inline(always)]
    pub fn push(&mut self, [a, b, c]: &[Float4; 3], primitive_id: PrimitiveId) {
        self.scratch.waiting.push([a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]].map(f32::to_bits));
        self.visibility.primitives.ids.push([primitive_id.0]);
    }

    /// Adds the chosen ones of a mesh's sixteen triangles from `first` on.
    #[inline(always)]
    pub fn append<S: Simd>(
        &mut self,
        simd: S,
        triangles: &ScreenTriangles<S>,
        first: usize,
        chosen: Bits,
        backs: Bits,
    ) {
        let mut rows = [U32s::splat(simd, 0); 9];
        for (parts, corner) in rows.as_chunks_mut().0.iter_mut().zip(&triangles.0) {
            *parts = [corner.x.to_bits(), corner.y.to_bits(), corner.z.to_bits()];
        }
        self.scratch.waiting.append(simd, chosen, rows);
        let fronts = (LANE_NUMBER.load(simd) + first as u32) << 1;
        let ids = Mask::from_bitmask(simd, backs.into()).select(fronts | 1, fronts);
        self.visibility.primitives.ids.append(simd, chosen, [ids]);
    }

    /// Discs do not wait, and so no triangle may.
    pub fn draw_discs<S: Simd>(&mut self, simd: S, item: ClusterInstance, projected: &ProjectedCluster) {
        self.flush(simd);
        let QueueScratch { discs, alphas, .. } = self.scratch;
        let (warped, region) = (self.warped, self.region);
        let to_picture =
            |rect| warped.map_or(Some(rect), |warped| warped.tile.pixels_under(simd, rect)?.intersection(region));
        discs::list(self.pass, item, projected, self.scissor, to_picture, self.visibility, discs);
        discs::draw(simd, self.pass, discs, self.with_alpha, warped, self.visibility, alphas);
    }

    /// Closes what [`Self::begin`] began, and draws as many sixteens as there are.
    #[inline(always)]
    pub fn end<S: Simd>(&mut self, simd: S) {
        let primitives = &mut self.visibility.primitives;
        if let Some(range) = primitives.ranges.last_mut() {
            range.ids.end = primitives.ids.len() as u32;
        }
        let waiting = self.scratch.waiting.len();
        if self.with_alpha.is_some() {
            self.flush(simd);
            self.with_alpha = None;
        } else if waiting >= LANES {
            self.draw(simd, waiting / LANES * LANES);
        }
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S) {
        self.draw(simd, self.scratch.waiting.len());
    }

    /// Draws the first so many.
    #[simd]
    fn draw<S: Simd>(&mut self, simd: S, count: usize) {
        let QueueScratch { waiting, blocks, hits, alphas, warped_blocks, .. } = self.scratch;
        let (pass, pattern) = (self.pass, self.pass.sample_pattern);
        let VisibilityBuffer { tile, samples, peeled, primitives, layers, .. } = self.visibility;
        let tie_break = DepthTieBreak { primitives, instances: &pass.instances };
        let depth_only = matches!(pass.kind, PassKind::Shadow { .. });
        let mut target =
            RenderTarget { tile: *tile, offsets: pattern.offsets, samples, peeled, layers, depth_only, tie_break };

        for first in (0..count).step_by(LANES) {
            let (first_id, present) = (primitives.ids.len() - waiting.len() + first, lanes_of(count - first));
            let mut triangles = ScreenTriangles([Vec3s::splat(simd, glam::Vec3::ZERO); 3]);
            for (corner, [x, y, z]) in triangles.0.iter_mut().zip(waiting.load(simd, first).as_chunks().0) {
                *corner = Vec3s::new(x.bitcast(), y.bitcast(), z.bitcast());
            }
            let setup = TriangleSetup::new(&triangles, first_id as u32);
            if let Some(samples) = self.warped {
                let edges = FloatEdges::new(&setup);
                warped::list(simd, (&triangles, &edges), present, samples, warped_blocks);
                match self.with_alpha {
                    Some(material) => {
                        let planes = AlphaPlanes::new(simd, pass, material, &target, (first_id, present), alphas);
                        warped::draw_with_alpha(simd, (&setup, &edges), warped_blocks, samples, planes, &mut target);
                    }
                    None => warped::draw_opaque(simd, (&setup, &edges), warped_blocks, samples, &mut target),
                }
                continue;
            }

            let tiny = if self.with_alpha.is_none() { present & setup.tiny(pattern.count()) } else { 0 };
            if tiny != 0 {
                for (sample, &offset) in pattern.offsets.iter().enumerate() {
                    let boxes = triangles.pixel_boxes(offset, offset, target.tile);
                    tiny::draw(simd, &setup, &boxes, tiny & boxes.not_empty(), sample, hits, &mut target);
                }
            }
            if tiny == present {
                continue;
            }
            let mut planes;
            let alpha = match self.with_alpha {
                Some(material) => {
                    planes = AlphaPlanes::new(simd, pass, material, &target, (first_id, present), alphas);
                    Some(&mut planes)
                }
                None => None,
            };
            let boxes = triangles.pixel_boxes([pattern.min_offset; 2], [pattern.max_offset; 2], self.scissor);
            coarse::draw(simd, &setup, &boxes, present & !tiny & boxes.not_empty(), alpha, blocks, &mut target);
        }
        waiting.keep_from(simd, count);
    }
}
