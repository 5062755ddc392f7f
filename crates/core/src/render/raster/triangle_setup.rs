//! Edge functions and depth planes for sixteen triangles.

use crate::render::geometry::ScreenTriangles;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

/// A tiny triangle's box holds at most this many pixels each way.
pub(super) const TINY: i32 = 5;
/// All sixteen wait for the largest, so unless several are larger than this, those are drawn by blocks.
const ALWAYS_TINY: i32 = 3;

/// `per_x * (x - from_x) + per_y * (y - from_y) + bias` is not negative where the edge lets a sample in.
///
/// Everything is in whole subpixels, so this is exact, and neighbours neither overlap nor leave gaps.
#[derive(Clone, Copy)]
pub(super) struct Edges<S: Simd> {
    pub from_x: I32s<S>,
    pub from_y: I32s<S>,
    pub per_x: I32s<S>,
    pub per_y: I32s<S>,
    /// 0 for a top or left edge, which owns the samples on it; else -1.
    pub bias: I32s<S>,
}

impl<S: Simd> Edges<S> {
    /// The inside is on the right, looking from `from` to `to` on the screen.
    #[inline(always)]
    fn new(from: Vec3s<S>, to: Vec3s<S>) -> Self {
        let per_x: I32s<S> = (from.y - to.y).to_int();
        let per_y: I32s<S> = (to.x - from.x).to_int();
        let top_left = per_x.simd_gt(0) | (per_x.simd_eq(0) & per_y.simd_gt(0));
        Self { from_x: from.x.to_int(), from_y: from.y.to_int(), per_x, per_y, bias: (!top_left).to_vector() }
    }
}

/// Inverse depth as a function of the way, on the screen, from the first corner.
#[derive(Clone, Copy)]
pub(super) struct DepthPlanes<S: Simd> {
    at_first_corner: F32s<S>,
    per_x: F32s<S>,
    per_y: F32s<S>,
    least: F32s<S>,
    greatest: F32s<S>,
}

impl<S: Simd> DepthPlanes<S> {
    /// The one formula for the depth test. It is never accumulated, so no tile or block boundary shows in
    /// it. The clamp keeps a sliver's rounding errors within the bounds that culling relies on.
    #[inline(always)]
    pub fn at(&self, x: F32s<S>, y: F32s<S>) -> F32s<S> {
        let inverse_depth = self.per_x.fma(x, self.per_y.fma(y, self.at_first_corner));
        inverse_depth.at_least(self.least).at_most(self.greatest)
    }

    /// One triangle's plane in every lane.
    #[inline(always)]
    pub fn broadcast(&self, simd: S, lane: usize) -> Self {
        Self {
            at_first_corner: F32s::splat(simd, self.at_first_corner[lane]),
            per_x: F32s::splat(simd, self.per_x[lane]),
            per_y: F32s::splat(simd, self.per_y[lane]),
            least: F32s::splat(simd, self.least[lane]),
            greatest: F32s::splat(simd, self.greatest[lane]),
        }
    }
}

pub(super) struct TriangleSetup<S: Simd> {
    /// The first starts at the first corner.
    pub edges: [Edges<S>; 3],
    pub depth: DepthPlanes<S>,
    /// The longer side of the box, in subpixels.
    extent: F32s<S>,
    /// Lane 0's id; the others follow.
    pub first_id: u32,
}

impl<S: Simd> TriangleSetup<S> {
    #[inline(always)]
    pub fn new(triangles: &ScreenTriangles<S>, first_id: u32) -> Self {
        let [least, greatest] = triangles.bounds();
        let ordered @ ScreenTriangles([a, b, c]) = clockwise_from_top(triangles);
        let (ab, ac) = (b - a, c - a);
        let inverse_area = ordered.area().recip();
        let per_x = ab.z.fma(ac.y, -(ac.z * ab.y)) * inverse_area;
        let per_y = ac.z.fma(ab.x, -(ab.z * ac.x)) * inverse_area;
        Self {
            edges: [Edges::new(a, b), Edges::new(b, c), Edges::new(c, a)],
            depth: DepthPlanes { at_first_corner: a.z, per_x, per_y, least: least.z, greatest: greatest.z },
            extent: (greatest.x - least.x).at_least(greatest.y - least.y),
            first_id,
        }
    }

    /// Those that are quicker to draw one to a lane, which takes a pass for each sample.
    #[inline(always)]
    pub fn tiny(&self, sample_count: usize) -> Bits {
        let [always, at_most] =
            unrolled!(2, |nth| self.extent.simd_lt(([ALWAYS_TINY, TINY][nth] * SUBPIXELS) as f32).bits());
        if sample_count == 1 && (at_most & !always).count_ones() >= 6 { at_most } else { always }
    }
}

/// One order of corners for a triangle however it was written, so that a doubled face, even a
/// reversed one, gets exactly the same depths.
#[inline(always)]
fn clockwise_from_top<S: Simd>(triangles: &ScreenTriangles<S>) -> ScreenTriangles<S> {
    let [a, b, c] = triangles.0;
    let clockwise = triangles.area().simd_gt(0.0);
    let (b, c) = (Vec3s::select(clockwise, b, c), Vec3s::select(clockwise, c, b));
    let b_first = precedes(b, a) & precedes(b, c);
    let c_first = precedes(c, a) & !precedes(b, c);
    ScreenTriangles([
        Vec3s::select(b_first, b, Vec3s::select(c_first, c, a)),
        Vec3s::select(b_first, c, Vec3s::select(c_first, a, b)),
        Vec3s::select(b_first, a, Vec3s::select(c_first, b, c)),
    ])
}

#[inline(always)]
fn precedes<S: Simd>(a: Vec3s<S>, b: Vec3s<S>) -> Mask<S> {
    a.y.simd_lt(b.y) | (a.y.simd_eq(b.y) & a.x.simd_lt(b.x))
}
