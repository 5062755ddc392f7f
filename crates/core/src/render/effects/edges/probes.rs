//! Hidden-line removal, from the visibility buffer.
//!
//! A depth bias large enough for a line to win on a slope would let it through a thin wall. So a probe is not held
//! against the samples' depths, but against the planes of the triangles that they show. A line lies *in* the planes
//! of its own faces, and behind a wall's, however thin or steep that is.
//!
//! A probe is hidden if one of those triangles covers it, or if all four planes pass in front of it. The first is
//! exact at a contour, and the second serves where triangles are too small for a sample to find the right one.
//! Both only set bits, so it does not matter which tiles the four samples lie in.

use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3};

use super::Lines;
use super::spans::Span;
use crate::render::geometry::{Pass, PrimitiveId};
use crate::render::raster::{EMPTY, VisibilityBuffer};
use crate::render::screen::{SUBPIXELS, block_and_lane};

/// How far behind a triangle a probe must lie to be covered, in the widths of a pixel at its depth.
const THINNEST_WALL: f32 = 0.02;
/// The same for the triangle's plane, which leaves a curved surface on its way to the probe.
const BULGE: f32 = 0.1;
/// A sample that is so much nearer than the probe blocks it, whatever its slope.
const FAR_IN_FRONT: f32 = 40.0;

impl Span {
    /// One bit for each probe that shows. All tiles must have been asked.
    pub fn visible(&self) -> u32 {
        let (blocked, covered) = (self.blocked.load(Relaxed), self.covered.load(Relaxed));
        let open = (0..self.probes).filter(|probe| blocked >> (4 * probe) & 0b1111 != 0b1111);
        open.fold(0, |bits, probe| bits | 1 << probe) & !covered
    }
}

impl Lines {
    /// Marks the probes that this tile's opaque surfaces hide.
    pub fn hide_behind(&self, pass: &Pass<'_>, visibility: &VisibilityBuffer) {
        let mut prober = Prober { pass, visibility, triangles: [(EMPTY, Occluder::default()); _] };
        self.spans_in(visibility.tile).for_each(|span| prober.probe(span));
    }
}

struct Prober<'a> {
    pass: &'a Pass<'a>,
    visibility: &'a VisibilityBuffer,
    /// A cache, by id.
    triangles: [(u32, Occluder); 64],
}

impl Prober<'_> {
    fn probe(&mut self, span: &Span) {
        let (projection, subpixels) = (&self.pass.projection, SUBPIXELS as f32);
        let (centre, pixel_size) = (projection.centre / subpixels, subpixels / projection.focal);
        let first_sample = Vec2::from(self.pass.sample_pattern.offsets[0].map(|offset| offset as f32 / subpixels));
        let (mut blocked, mut covered) = (0, 0);
        for probe in 0..span.probes {
            let at = span.at(probe as f32 + 0.5);
            let samples = self.samples_around(at.truncate() - first_sample);
            let far_in_front = projection.bias(at.z, FAR_IN_FRONT * subpixels);
            if samples.iter().all(|&(_, inverse_depth)| inverse_depth > far_in_front) {
                blocked |= 0b1111 << (4 * probe);
                continue;
            }
            let ray = ((at.truncate() - centre) * pixel_size).extend(-1.0);
            let (point, ray, pixel) = match projection.perspective {
                true => (ray / at.z, ray, pixel_size.x / at.z),
                false => (ray.with_z(at.z), Vec3::NEG_Z, pixel_size.x),
            };
            let rounding = 4.0 * f32::EPSILON * point.abs().element_sum();
            let (mut last_id, mut behind) = (EMPTY, 0.0);
            for (nth, (id, inverse_depth)) in (0..).zip(samples).filter(|&(_, (id, _))| id != EMPTY) {
                if std::mem::replace(&mut last_id, id) != id {
                    let triangle = self.triangle(id);
                    behind = triangle.depth_behind(point) - rounding;
                    covered |= u32::from(behind > THINNEST_WALL * pixel && triangle.is_hit(point, ray)) << probe;
                }
                blocked |= u64::from(behind > BULGE * pixel || inverse_depth > far_in_front) << (4 * probe + nth);
            }
        }
        if blocked != 0 {
            span.blocked.fetch_or(blocked, Relaxed);
        }
        if covered != 0 {
            span.covered.fetch_or(covered, Relaxed);
        }
    }

    /// The id and inverse depth of the first sample in each of two by two pixels. Other tiles' are empty.
    #[inline(always)]
    fn samples_around(&self, at: Vec2) -> [(u32, f32); 4] {
        // A cast rounds toward zero, and a line may lie a little outside the picture.
        const SHIFT: i32 = 64;
        let (VisibilityBuffer { tile, used, .. }, picture) = (self.visibility, self.pass.grid.picture);
        let in_tile = |at: f32, step: i32, last: u16, start: u16| {
            ((at + SHIFT as f32) as i32 - SHIFT + step).clamp(0, last.into()) - i32::from(start)
        };
        let (left, right) = (in_tile(at.x, 0, picture.right, tile.left), in_tile(at.x, 1, picture.right, tile.left));
        let (top, bottom) = (in_tile(at.y, 0, picture.bottom, tile.top), in_tile(at.y, 1, picture.bottom, tile.top));
        let mut found = [(EMPTY, f32::NEG_INFINITY); 4];
        for (found, (column, row)) in found.iter_mut().zip([(left, top), (right, top), (left, bottom), (right, bottom)])
        {
            if (used.left.into()..=used.right.into()).contains(&column)
                && (used.top.into()..=used.bottom.into()).contains(&row)
            {
                let (block, lane) = block_and_lane(column as usize, row as usize);
                let samples = &self.visibility.block(block)[0];
                *found = (samples.ids.0[lane], samples.inverse_depth.0[lane]);
            }
        }
        found
    }

    #[inline(always)]
    fn triangle(&mut self, id: u32) -> &Occluder {
        let (known, triangle) = &mut self.triangles[id as usize % self.triangles.len()];
        if std::mem::replace(known, id) != id {
            *triangle = Occluder::new(self.pass, self.visibility, id);
        }
        triangle
    }
}

/// A triangle in eye space.
#[derive(Clone, Copy, Default)]
struct Occluder {
    corner: Vec3,
    /// From there to the other two.
    sides: [Vec3; 2],
    /// Toward the eye. Zero for a line or a point.
    normal: Vec3,
}

impl Occluder {
    fn new(pass: &Pass<'_>, visibility: &VisibilityBuffer, id: u32) -> Self {
        let (instance, cluster) = pass.cluster(visibility.primitives.range_of(id).item);
        let triangle = PrimitiveId(visibility.primitives.ids.column(0)[id as usize]).triangle();
        let vertices = &instance.mesh.geometry.vertices[cluster.vertices.start as usize..];
        let [a, b, c, _] = instance.mesh.topology.clusters.local_vertices[triangle];
        let [a, b, c] = [a, b, c].map(|vertex| Vec3::from_slice(&vertices[usize::from(vertex)]));
        let (corner, sides) =
            (instance.linear * a + instance.offset, [b - a, c - a].map(|side| instance.linear * side));
        let normal = sides[0].as_dvec3().cross(sides[1].as_dvec3()).normalize_or_zero().as_vec3();
        let toward_eye = if pass.projection.perspective { -normal.dot(corner) } else { normal.z };
        Self { corner, sides, normal: if toward_eye < 0.0 { -normal } else { normal } }
    }

    /// Measured at a right angle to its plane.
    fn depth_behind(&self, point: Vec3) -> f32 {
        self.normal.dot(self.corner - point)
    }

    /// By the line through a point along a direction (Möller and Trumbore's test).
    fn is_hit(&self, point: Vec3, direction: Vec3) -> bool {
        let ([first, second], offset) = (self.sides, point - self.corner);
        let across = direction.cross(second);
        let weights = Vec2::new(offset.dot(across), direction.dot(offset.cross(first))) / first.dot(across);
        weights.x >= 0.0 && weights.y >= 0.0 && weights.element_sum() <= 1.0
    }
}
