//! Surfaces that can be seen through.
//!
//! Their alpha is found while rasterizing, for each sample. A cut-out then goes into the depth buffer
//! like any other surface. Blended samples are listed, once everything opaque is drawn.

use super::target::{DepthTieBreak, Target};
use super::visibility::{Layer, Samples};
use crate::render::geometry::Pass;
use crate::render::surface::{AlphaMode, Corners, FetchScratch, Interpolator, MaterialState, Plane, plane_origin};
use crate::simd::*;

/// What alpha is found from, for sixteen triangles of one cluster.
pub(super) struct AlphaPlanes<'a, S: Simd> {
    material: &'a MaterialState<'a>,
    opacity: AlphaMode,
    /// Absent where alpha is the same all over.
    varying: Option<Varying<S>>,
    fetches: &'a mut FetchScratch,
}

struct Varying<S: Simd> {
    origin: [f32; 2],
    divisor: Plane<S>,
    uvs: [Plane<S>; 4],
    vertex_alpha: Plane<S>,
}

impl<'a, S: Simd> AlphaPlanes<'a, S> {
    /// The triangles must be of the tile's latest span.
    #[simd]
    pub fn new(
        simd: S,
        pass: &Pass<'_>,
        material: &'a MaterialState<'a>,
        target: &Target<'_>,
        (first_id, present): (usize, Bits),
        fetches: &'a mut FetchScratch,
    ) -> Self {
        let mut planes = Self { material, opacity: material.alpha_mode_in(pass.kind), varying: None, fetches };
        let primitives = target.tie_break.primitives;
        if material.textures.reads_uvs_for_alpha() || material.textures.vertex_alpha {
            let (instance, cluster) = pass.cluster(primitives.spans[primitives.spans.len() - 1].item);
            let rows = [primitives.ids.load(simd, first_id)[0], U32s::splat(simd, cluster.vertices.start)];
            let corners = Corners::new(simd, &pass.projection, instance, cluster.primitive, rows, present);
            let origin = plane_origin(target.tile);
            let barycentrics = corners.barycentrics(simd, &pass.projection, origin, true);
            let divisor = barycentrics.total;
            planes.varying = Some(Varying {
                origin,
                divisor,
                uvs: if material.textures.reads_uvs_for_alpha() {
                    barycentrics.interpolate_four(simd, &corners.uvs(simd))
                } else {
                    [divisor; 4]
                },
                vertex_alpha: if material.textures.vertex_alpha {
                    barycentrics.interpolate_four(simd, &corners.colors(simd))[3]
                } else {
                    divisor
                },
            });
        }
        planes
    }

    #[simd]
    pub fn draw(
        &mut self,
        simd: S,
        block: &Block<S>,
        samples: &mut Samples,
        layers: &mut Vec<Layer>,
        tie_break: &DepthTieBreak<'_>,
    ) {
        let &Block { inverse_depth, id, triangle, .. } = block;
        let visible = block.covered & inverse_depth.simd_ge(samples.inverse_depth.load(simd));
        if !visible.any_true() {
            return;
        }
        let mut alpha = F32s::splat(simd, self.material.opacity);
        if let Some(Varying { origin, divisor, uvs: [a, b, c, d], vertex_alpha }) = &self.varying {
            let interpolator =
                Interpolator::new([block.at[0] - origin[0], block.at[1] - origin[1]], divisor.broadcast(triangle));
            let uvs = [[a.broadcast(triangle), b.broadcast(triangle)], [c.broadcast(triangle), d.broadcast(triangle)]];
            alpha *= self.material.textures.alpha(&interpolator, &uvs, &vertex_alpha.broadcast(triangle), self.fetches);
        }
        if let AlphaMode::Cutout(threshold) = self.opacity {
            return samples.draw(simd, visible & alpha.simd_ge(threshold), inverse_depth, id, tie_break);
        }
        for lane in set_bits((visible & alpha.simd_gt(0.0)).bits()) {
            if inverse_depth[lane] > samples.inverse_depth.0[lane] || tie_break.prefers(id, samples.ids.0[lane]) {
                let (pixel, sample) = ((block.number * LANES + lane) as u16, block.sample as u8);
                layers.push(Layer {
                    pixel,
                    sample,
                    inverse_depth: inverse_depth[lane],
                    alpha: alpha[lane].min(1.0),
                    id,
                });
            }
        }
    }
}

/// A triangle's samples in one block.
pub(super) struct Block<S: Simd> {
    pub sample: usize,
    pub number: usize,
    pub at: [F32s<S>; 2],
    pub covered: Mask<S>,
    pub inverse_depth: F32s<S>,
    pub id: u32,
    /// Its lane among the sixteen.
    pub triangle: usize,
}
