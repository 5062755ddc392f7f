//! The alpha of cut-outs and blended surfaces. It is found while rasterizing, at each sample.
//!
//! Where it varies, the samples that pass the depth test are first packed into full vectors. In foliage most
//! blocks have only a few.

use super::target::RenderTarget;
use crate::render::geometry::Pass;
use crate::render::screen::SUBPIXELS;
use crate::render::surface::{
    AlphaMode, AlphaSources, BATCH, BoundShader, Corners, FetchScratch, Footprint, Fragments, Interpolator, Machine,
    MaterialState, Plane, TexelRow, VaryingPlanes,
};
use crate::shader::WIDTH;
use crate::simd::*;

/// Samples that wait for their alpha, and then the alphas in the same order.
#[derive(Default)]
pub(super) struct AlphaScratch {
    /// On the screen in subpixels, and the triangle's lane.
    points: Columns<3>,
    /// For each sample of each block in turn, the lanes that are among those.
    masks: Vec<Bits>,
    alphas: Vec<f32>,
    masks_taken: usize,
    alphas_taken: usize,
    texels: [TexelRow; 3],
    fetches: FetchScratch,
    varyings: VaryingPlanes,
    machine: Machine,
}

/// What alpha is found from, for sixteen triangles of one cluster.
pub(super) struct AlphaPlanes<'a, S: Simd> {
    pub mode: AlphaMode,
    /// Whether only what lies behind the peeled depth is drawn.
    pub peeled: bool,
    sources: &'a AlphaSources,
    shader: Option<&'a BoundShader>,
    /// Absent where alpha is the same all over.
    varying: Option<Varying<S>>,
    scratch: &'a mut AlphaScratch,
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
        material: &'a MaterialState,
        target: &RenderTarget<'_>,
        (first_id, present): (usize, Bits),
        scratch: &'a mut AlphaScratch,
    ) -> Self {
        let (sources, primitives) = (&material.alpha, target.tie_break.primitives);
        let mut planes = Self {
            mode: material.alpha_mode_in(pass),
            peeled: material.is_glass() && !target.peeled.is_empty(),
            sources,
            shader: material.shader.as_deref(),
            varying: None,
            scratch,
        };
        if sources.reads_uvs() || sources.vertex_alpha || planes.shader.is_some() {
            let (instance, cluster) = pass.cluster(primitives.ranges[primitives.ranges.len() - 1].item);
            let rows = [primitives.ids.load(simd, first_id)[0], U32s::splat(simd, cluster.vertices.start)];
            let corners = Corners::new(simd, &pass.projection, instance, cluster.primitive, rows, present);
            let origin = pass.plane_origin(target.tile);
            let barycentrics = corners.barycentrics(simd, &pass.projection, origin, true);
            let inverse_w = barycentrics.total;
            let mut varying = Varying { origin, inverse_w, uvs: [inverse_w; 4], vertex_alpha: inverse_w };
            if sources.reads_uvs() {
                varying.uvs = barycentrics.interpolate_four(simd, &corners.uvs(simd));
            }
            if sources.vertex_alpha {
                varying.vertex_alpha = barycentrics.interpolate_four(simd, &corners.colors(simd))[3];
            }
            if let Some(shader) = planes.shader {
                shader.varyings.set_up(simd, &corners, &barycentrics, material.smooth, &mut planes.scratch.varyings);
            }
            planes.varying = Some(varying);
        }
        planes
    }

    pub fn varies(&self) -> bool {
        self.varying.is_some()
    }

    pub fn forget_requests(&mut self) {
        self.scratch.points.clear();
        self.scratch.masks.clear();
        (self.scratch.masks_taken, self.scratch.alphas_taken) = (0, 0);
    }

    /// Asks for one triangle's alpha at some of sixteen points of the screen.
    #[inline(always)]
    pub fn request(&mut self, simd: S, triangle: usize, [x, y]: [F32s<S>; 2], lanes: Bits) {
        self.scratch.points.append(simd, lanes, [x.to_bits(), y.to_bits(), U32s::splat(simd, triangle as u32)]);
        self.scratch.masks.push(lanes);
    }

    /// Answers all requests.
    #[simd]
    pub fn evaluate(&mut self, simd: S) {
        let Some(Varying { origin, inverse_w, uvs, vertex_alpha }) = &self.varying else { return };
        if let Some(shader) = self.shader {
            return self.scratch.evaluate_shader(simd, shader, *origin, self.sources.opacity);
        }
        let (AlphaScratch { points, alphas, texels, fetches, .. }, sources) = (&mut *self.scratch, self.sources);
        let (vectors, one) = (points.len().div_ceil(LANES), F32s::splat(simd, 1.0));
        alphas.resize(alphas.len().max((vectors + 1) * LANES), 0.0);
        let mut footprints = [Footprint { uv: [one; 2], ddx: [one; 2], ddy: [one; 2] }; BATCH];

        for (first, alphas) in (0..).step_by(BATCH).zip(alphas.as_chunks_mut::<LANES>().0[..vectors].chunks_mut(BATCH))
        {
            let mut products = [one; BATCH];
            if sources.vertex_alpha {
                for (nth, product) in products[..alphas.len()].iter_mut().enumerate() {
                    let (interpolator, triangles) = interpolator(simd, points, first + nth, origin, inverse_w);
                    *product = interpolator.read(&vertex_alpha.of_triangles(triangles)).saturate();
                }
            }
            for sampler in sources.maps.iter().flatten() {
                let (footprints, [u, v]) = (&mut footprints[..alphas.len()], &uvs.as_chunks().0[sampler.uv_set()]);
                for (nth, footprint) in footprints.iter_mut().enumerate() {
                    let (interpolator, triangles) = interpolator(simd, points, first + nth, origin, inverse_w);
                    *footprint = interpolator.footprint(&[u.of_triangles(triangles), v.of_triangles(triangles)]);
                }
                sampler.sample(simd, footprints, texels, fetches);
                for (product, texel) in products[..alphas.len()].iter_mut().zip(&texels[0]) {
                    *product *= texel.load(simd);
                }
            }
            for (alphas, &product) in alphas.iter_mut().zip(&products) {
                *alphas = (product * sources.opacity).to_array();
            }
        }
    }

    /// The answer to the next request, which is zero in the lanes that it left out.
    #[inline(always)]
    pub fn next(&mut self, simd: S) -> F32s<S> {
        if !self.varies() {
            return F32s::splat(simd, self.sources.opacity);
        }
        let AlphaScratch { masks, alphas, masks_taken, alphas_taken, .. } = &mut *self.scratch;
        let (lanes, packed) = (masks[*masks_taken], F32s::from_slice(simd, &alphas[*alphas_taken..][..LANES]));
        (*masks_taken, *alphas_taken) = (*masks_taken + 1, *alphas_taken + lanes.count_ones() as usize);
        packed.expand(Mask::from_bitmask(simd, lanes.into()))
    }
}

impl AlphaScratch {
    /// A discarded sample gets -1.
    #[simd]
    fn evaluate_shader<S: Simd>(&mut self, simd: S, shader: &BoundShader, origin: [f32; 2], opacity: f32) {
        let (Self { points, alphas, varyings, machine, .. }, kernel) = (self, shader.binding.coverage());
        let (vectors, [zero, one]) = (points.len().div_ceil(LANES), [F32s::splat(simd, 0.0), F32s::splat(simd, 1.0)]);
        alphas.resize(alphas.len().max((vectors + 1) * LANES), 0.0);
        machine.bind(kernel);
        for (first, alphas) in (0..).step_by(WIDTH).zip(alphas.as_chunks_mut::<LANES>().0[..vectors].chunks_mut(WIDTH))
        {
            for vector in 0..alphas.len() {
                let (on_screen, triangles) = sixteen_points(simd, points, first + vector);
                let fragments = Fragments {
                    local: unrolled!(2, |axis| on_screen[axis] - origin[axis]),
                    pixel: unrolled!(2, |axis| (on_screen[axis] * (1.0 / SUBPIXELS as f32)).floor()),
                    steps: [one, zero, zero, one],
                    covered: Mask::splat(simd, true),
                };
                shader.varyings.load(
                    simd,
                    (&mut *machine, kernel, vector),
                    &fragments,
                    #[inline(always)]
                    |nth| varyings.get(simd, nth).of_triangles(triangles),
                );
            }
            machine.run(simd, kernel, alphas.len());
            for (vector, alphas) in alphas.iter_mut().enumerate() {
                let [alpha, discarded] = unrolled!(2, |nth| machine.read(simd, kernel.kernel.outputs[nth], vector));
                *alphas = discarded.bitcast::<I32s<S>>().simd_lt(0).select(-one, alpha.saturate() * opacity).to_array();
            }
        }
    }
}

/// The nth sixteen, with the lanes of their triangles. Past the last point, the first is repeated.
#[inline(always)]
fn sixteen_points<S: Simd>(simd: S, points: &Columns<3>, nth: usize) -> ([F32s<S>; 2], U32s<S>) {
    let present = Mask::from_bitmask(simd, lanes_of(points.len() - nth * LANES).into());
    let rows = points.load(simd, nth * LANES);
    let [x, y, triangles] = unrolled!(3, |row| present.select(rows[row], U32s::splat(simd, rows[row][0])));
    ([x.bitcast(), y.bitcast()], triangles)
}

#[inline(always)]
fn interpolator<S: Simd>(
    simd: S,
    points: &Columns<3>,
    nth: usize,
    origin: &[f32; 2],
    inverse_w: &Plane<S>,
) -> (Interpolator<S>, U32s<S>) {
    let ([x, y], triangles) = sixteen_points(simd, points, nth);
    (Interpolator::new([x - origin[0], y - origin[1]], inverse_w.of_triangles(triangles)), triangles)
}
