//! Projecting a cluster, and testing its triangles sixteen at a time.

use glam::Vec3;

use super::instance::Instance;
use super::projection::ScreenProjection;
use crate::mesh::{Cluster, indices};
use crate::render::screen::{Rect, SUBPIXEL_BITS, SUBPIXELS};
use crate::simd::*;

/// One cluster's vertices as [`ScreenProjection::project`] gives them. Each is transformed once, however many
/// triangles share it.
#[derive(Default)]
pub(crate) struct ProjectedCluster(Box<PointTable>);

impl ProjectedCluster {
    #[simd]
    pub fn project<S: Simd>(
        &mut self,
        simd: S,
        projection: &ScreenProjection,
        instance: &Instance<'_>,
        cluster: &Cluster,
    ) {
        let vertices = indices(&cluster.vertices);
        let positions = instance.mesh.geometry.vertices[vertices.start..].as_chunks().0;
        for (nth, positions) in positions[..vertices.len().div_ceil(LANES)].iter().enumerate() {
            let eye = Vec3s::truncate(gather_float4s(simd, positions)).transform(&instance.linear, instance.offset);
            self.0.store(simd, nth, projection.project(simd, eye));
        }
    }

    #[inline(always)]
    pub fn vertex(&self, vertex: u8) -> Float4 {
        *self.0.get(vertex)
    }

    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S, vertices: &[Triple; LANES]) -> ScreenTriangles<S> {
        ScreenTriangles(self.0.look_up(simd, vertices))
    }

    /// Also gives the sum of each triangle's outcodes.
    #[inline(always)]
    pub fn triangles_with_outcodes<S: Simd>(
        &self,
        simd: S,
        vertices: &[Triple; LANES],
    ) -> (ScreenTriangles<S>, F32s<S>) {
        ScreenTriangles::gather(simd, |lane, corner| self.0.get(vertices[lane][corner]))
    }
}

/// A vertex in eye space, with the very bits that projection started from.
#[simd]
pub(super) fn eye_position<S: Simd>(simd: S, instance: &Instance<'_>, cluster: &Cluster, vertex: u8) -> Vec3 {
    let position = instance.mesh.geometry.vertices[cluster.vertices.start as usize + usize::from(vertex)];
    let eye = Vec3s::splat(simd, Vec3::from_slice(&position)).transform(&instance.linear, instance.offset);
    Vec3::new(eye.x[0], eye.y[0], eye.z[0])
}

/// Sixteen triangles. A corner's x and y are whole subpixels, and its z is inverse depth.
#[derive(Clone, Copy)]
pub(crate) struct ScreenTriangles<S: Simd>(pub [Vec3s<S>; 3]);

impl<S: Simd> ScreenTriangles<S> {
    /// From `corner(lane, which)`. Also gives the sum of the corners' fourth parts.
    #[inline(always)]
    pub fn gather<'a>(simd: S, corner: impl Fn(usize, usize) -> &'a Float4) -> (Self, F32s<S>) {
        let a = gather!(simd, |lane| corner(lane, 0),);
        let b = gather!(simd, |lane| corner(lane, 1),);
        let c = gather!(simd, |lane| corner(lane, 2),);
        (Self([Vec3s::truncate(a), Vec3s::truncate(b), Vec3s::truncate(c)]), a[3] + b[3] + c[3])
    }

    /// Twice the area, with its exact sign: positive for a triangle that looks clockwise.
    #[inline(always)]
    pub fn area(&self) -> F32s<S> {
        let [a, b, c] = self.0;
        F32s::difference_of_products(b.x - a.x, c.y - a.y, c.x - a.x, b.y - a.y)
    }

    /// Which triangles have an area and are not culled, and which are seen from behind.
    #[inline(always)]
    pub fn facing(&self, instance: &Instance<'_>) -> (Bits, Bits) {
        let area = self.area();
        let (counter_clockwise, clockwise) = (area.simd_lt(0.0).bits(), area.simd_gt(0.0).bits());
        let (fronts, backs) =
            if instance.mirrored { (clockwise, counter_clockwise) } else { (counter_clockwise, clockwise) };
        (if instance.cull_back { fronts } else { fronts | backs }, backs)
    }

    /// The least and greatest x, y and inverse depth.
    #[inline(always)]
    pub fn bounds(&self) -> [Vec3s<S>; 2] {
        let [a, b, c] = self.0;
        [
            Vec3s::new(a.x.at_most(b.x).at_most(c.x), a.y.at_most(b.y).at_most(c.y), a.z.at_most(b.z).at_most(c.z)),
            Vec3s::new(
                a.x.at_least(b.x).at_least(c.x),
                a.y.at_least(b.y).at_least(c.y),
                a.z.at_least(b.z).at_least(c.z),
            ),
        ]
    }

    /// The pixels of `within` whose samples may lie in each triangle's bounding box, given the
    /// least and greatest offset of a sample in its pixel.
    #[inline(always)]
    pub fn pixel_boxes(&self, first: [i32; 2], last: [i32; 2], within: Rect) -> PixelBoxes<S> {
        let [least, greatest] = self.bounds();
        PixelBoxes {
            left: pixel(least.x, last[0] - (SUBPIXELS - 1)).at_least(i32::from(within.left)),
            top: pixel(least.y, last[1] - (SUBPIXELS - 1)).at_least(i32::from(within.top)),
            right: pixel(greatest.x, first[0]).at_most(i32::from(within.right)),
            bottom: pixel(greatest.y, first[1]).at_most(i32::from(within.bottom)),
        }
    }
}

#[inline(always)]
fn pixel<S: Simd>(subpixel: F32s<S>, offset: i32) -> I32s<S> {
    (subpixel.to_int::<I32s<S>>() - offset) >> SUBPIXEL_BITS
}

/// Both ends are included.
#[derive(Clone, Copy)]
pub(crate) struct PixelBoxes<S: Simd> {
    pub left: I32s<S>,
    pub top: I32s<S>,
    pub right: I32s<S>,
    pub bottom: I32s<S>,
}

impl<S: Simd> PixelBoxes<S> {
    #[inline(always)]
    pub fn not_empty(&self) -> Bits {
        !((self.right - self.left) | (self.bottom - self.top)).sign_bits() & lanes_of(LANES)
    }

    #[inline(always)]
    pub fn rect(&self, lane: usize) -> Rect {
        Rect {
            left: self.left[lane] as u16,
            top: self.top[lane] as u16,
            right: self.right[lane] as u16,
            bottom: self.bottom[lane] as u16,
        }
    }
}
