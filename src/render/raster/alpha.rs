//! The alpha of cut-outs and blended surfaces. It is found while rasterizing, at each sample.

use super::target::RenderTarget;
use crate::render::geometry::Pass;
use crate::render::surface::{
    AlphaMode, AlphaSources, Corners, FetchScratch, Interpolator, MaterialState, Plane, plane_origin,
};
use crate::simd::*;

/// What alpha is found from, for sixteen triangles of one cluster.
pub(super) struct AlphaPlanes<'a, S: Simd> {
    pub mode: AlphaMode,
    /// Whether only what lies behind the peeled depth is drawn.
    pub peeled: bool,
    sources: &'a AlphaSources<'a>,
    /// Absent where alpha is the same all over.
    varying: Option<Varying<S>>,
    fetches: &'a mut FetchScratch,
}

struct Varying<S: Simd> {
    origin: [f32; 2],
    inverse_w: Plane<S>,
    uvs: [Plane<S>; 4],
    vertex_alpha: Plane<S>,
}

impl<'a, S: Simd> AlphaPlanes<'a, S> {
    /// The triangles must be of the tile's latest range.
    #[simd]
    pub fn new(
        simd: S,
        pass: &Pass<'_>,
        material: &'a MaterialState<'a>,
        target: &RenderTarget<'_>,
        (first_id, present): (usize, Bits),
        fetches: &'a mut FetchScratch,
    ) -> Self {
        let (sources, primitives) = (&material.alpha, target.tie_break.primitives);
        let mut planes = Self {
            mode: material.alpha_mode_in(pass),
            peeled: material.is_glass() && !target.peeled.is_empty(),
            sources,
            varying: None,
            fetches,
        };
        if sources.reads_uvs() || sources.vertex_alpha {
            let (instance, cluster) = pass.cluster(primitives.ranges[primitives.ranges.len() - 1].item);
            let rows = [primitives.ids.load(simd, first_id)[0], U32s::splat(simd, cluster.vertices.start)];
            let corners = Corners::new(simd, &pass.projection, instance, cluster.primitive, rows, present);
            let origin = plane_origin(target.tile);
            let barycentrics = corners.barycentrics(simd, &pass.projection, origin, true);
            let inverse_w = barycentrics.total;
            let mut varying = Varying { origin, inverse_w, uvs: [inverse_w; 4], vertex_alpha: inverse_w };
            if sources.reads_uvs() {
                varying.uvs = barycentrics.interpolate_four(simd, &corners.uvs(simd));
            }
            if sources.vertex_alpha {
                varying.vertex_alpha = barycentrics.interpolate_four(simd, &corners.colors(simd))[3];
            }
            planes.varying = Some(varying);
        }
        planes
    }

    /// Of one of the sixteen triangles, at points of the screen in subpixels.
    #[inline(always)]
    pub fn alpha(&mut self, simd: S, triangle: usize, [x, y]: [F32s<S>; 2]) -> F32s<S> {
        let opacity = F32s::splat(simd, self.sources.opacity);
        let Some(Varying { origin, inverse_w, uvs: [a, b, c, d], vertex_alpha }) = &self.varying else {
            return opacity;
        };
        let interpolator = Interpolator::new([x - origin[0], y - origin[1]], inverse_w.broadcast(triangle));
        let uvs = [[a.broadcast(triangle), b.broadcast(triangle)], [c.broadcast(triangle), d.broadcast(triangle)]];
        opacity * self.sources.factor(simd, &interpolator, &uvs, &vertex_alpha.broadcast(triangle), self.fetches)
    }
}
