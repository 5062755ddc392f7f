//! Cutting a triangle at the near plane, the guard band and a mirror. Few need it, so this is scalar, in `f64`.
//!
//! The far plane needs no cutting: the depth buffer starts there.

use glam::{DVec3, Vec3};

use super::projection::ScreenProjection;
use crate::render::eye_space::HalfSpace;
use crate::simd::{Float4, LANES};

/// Each of six planes can add one corner to a convex polygon. Rounding is given room to add more.
const MOST_CORNERS: usize = LANES;

/// The triangles that are left.
#[derive(Default)]
pub(super) struct ClippedTriangles {
    pub corners: [[Float4; 3]; LANES],
    pub count: usize,
}

#[derive(Clone, Copy, Default)]
struct Corner {
    eye: DVec3,
    /// An original corner that needs no clipping stays just where its neighbours draw it.
    projected: Option<Float4>,
}

#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [Corner; MOST_CORNERS],
    count: usize,
}

pub(super) fn triangle(
    projection: &ScreenProjection,
    kept: Option<HalfSpace>,
    eye: [Vec3; 3],
    projected: [Float4; 3],
) -> ClippedTriangles {
    fan(clip(projection, kept, eye, projected, &mut Default::default()))
}

/// The ends of what is left of a line.
pub(super) fn line(projection: &ScreenProjection, eye: [Vec3; 2], projected: [Float4; 2]) -> Option<[Float4; 2]> {
    let mut outline = Default::default();
    let outline = clip(projection, None, eye, projected, &mut outline);
    let first = *outline.first()?;
    let distance = |corner: &&Float4| ((corner[0] - first[0]).abs() + (corner[1] - first[1]).abs()) as u32;
    Some([first, *outline.iter().max_by_key(distance)?])
}

fn clip<'a, const N: usize>(
    projection: &ScreenProjection,
    kept: Option<HalfSpace>,
    eye: [Vec3; N],
    projected: [Float4; N],
    outline: &'a mut [Float4; MOST_CORNERS],
) -> &'a mut [Float4] {
    let mut polygon = Polygon::default();
    if eye.iter().all(|corner| corner.is_finite()) {
        for (eye, projected) in eye.into_iter().zip(projected) {
            polygon.push(Corner { eye: eye.as_dvec3(), projected: (projected[3] == 0.0).then_some(projected) });
        }
    }
    if let Some(HalfSpace { normal, offset }) = kept {
        polygon = polygon.keep(|eye| normal.as_dvec3().dot(eye) + f64::from(offset));
    }
    polygon = polygon.keep(|eye| -eye.z - f64::from(projection.near));
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        polygon = polygon.keep(|eye| {
            let w = if projection.perspective { -eye.z } else { 1.0 };
            let from_middle = eye[axis] * f64::from(projection.focal[axis])
                + f64::from(projection.centre[axis] - projection.middle[axis]) * w;
            f64::from(ScreenProjection::GUARD_BAND) * w - sign * from_middle
        });
    }

    let outline = &mut outline[..polygon.count];
    for (projected, corner) in outline.iter_mut().zip(&polygon.corners) {
        *projected = corner.projected.unwrap_or_else(|| project(projection, corner.eye));
    }
    outline
}

impl Polygon {
    fn push(&mut self, corner: Corner) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    /// Sutherland and Hodgman's step: the part where `height` is not negative.
    fn keep(&self, height: impl Fn(DVec3) -> f64) -> Self {
        let mut kept = Self::default();
        for nth in 0..self.count {
            let (from, to) = (self.corners[nth], self.corners[(nth + 1) % self.count]);
            let from_inside = height(from.eye) >= 0.0;
            if from_inside {
                kept.push(from);
            }
            if from_inside != (height(to.eye) >= 0.0) {
                // Always from the inside out, so that both triangles on an edge cut it at the same point.
                let (inside, outside) = if from_inside { (from.eye, to.eye) } else { (to.eye, from.eye) };
                let fraction = height(inside) / (height(inside) - height(outside));
                kept.push(Corner { eye: inside + (outside - inside) * fraction, projected: None });
            }
        }
        kept
    }
}

fn project(projection: &ScreenProjection, eye: DVec3) -> Float4 {
    let depth = (-eye.z).max(f64::from(projection.near));
    let (scale, inverse_depth) = if projection.perspective { (1.0 / depth, 1.0 / depth) } else { (1.0, -depth) };
    let screen = eye.truncate() * scale * projection.focal.as_dvec2() + projection.centre.as_dvec2();
    let in_band = screen
        .max((projection.middle - ScreenProjection::GUARD_BAND).as_dvec2())
        .min((projection.middle + ScreenProjection::GUARD_BAND).as_dvec2());
    [in_band.x.round_ties_even() as f32, in_band.y.round_ties_even() as f32, inverse_depth as f32, 0.0]
}

/// Fans out from the topmost corner, so that a doubled face gives the same pieces whatever its winding.
fn fan(outline: &mut [Float4]) -> ClippedTriangles {
    let top = (0..outline.len()).min_by_key(|&corner| (outline[corner][1] as i32, outline[corner][0] as i32));
    outline.rotate_left(top.unwrap_or(0));
    let mut pieces = ClippedTriangles::default();
    for edge in outline.windows(2).skip(1) {
        pieces.corners[pieces.count] = [outline[0], edge[0], edge[1]];
        pieces.count += 1;
    }
    pieces
}
