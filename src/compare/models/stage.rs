//! What the pictures of a comparison frame, and the way between their pixels and the models.

use glam::{DVec2, DVec3, Vec2};
use softshade_core::scene::{Camera, Projection, Subject, View};

use super::changes::Changes;
use super::pair::Pair;
use super::sides::Side;

pub(super) struct Stage<'a> {
    pair: &'a Pair,
    subjects: [Subject<'a>; 2],
}

/// An orthographic view. Its points are counted from the pair's origin.
pub(super) struct Sight {
    pub view: View,
    /// The eye's plane at the picture's top left corner.
    corner: DVec3,
    /// One pixel across, one pixel down, and one unit deep.
    steps: [DVec3; 3],
}

impl<'a> Stage<'a> {
    /// Far strays are left out of the picture, unless nothing else has changed.
    pub fn new(pair: &'a Pair, changes: Option<&Changes>) -> Self {
        let is_stray = |point: DVec3| point.length() > pair.diagonal;
        let needs_all = changes.is_some_and(|changes| changes.spots.iter().all(|spot| is_stray(spot.point)));
        Self {
            pair,
            subjects: pair.shapes.each_ref().map(if needs_all { Subject::all } else { Subject::without_strays }),
        }
    }

    /// The width, height and depth of both models from a side, and the point in the middle of them.
    pub fn outline(&self, side: Side) -> (DVec3, DVec3) {
        let axes = side.camera(self.pair.up()).axes();
        let support = |axis: DVec3| self.subjects[0].support(axis).max(self.subjects[1].support(axis));
        let reaches = axes.map(|axis| [support(axis), support(-axis)]);
        let middle = axes.iter().zip(reaches).map(|(&axis, [ahead, behind])| axis * (ahead - behind) / 2.0).sum();
        (
            DVec3::from(reaches.map(|[ahead, behind]| ahead + behind)).max(DVec3::splat(self.pair.diagonal / 100.0)),
            middle,
        )
    }

    /// `pixel` is a pixel's side, in the models' units. In the middle is a point, or else the models.
    pub fn sight(&self, side: Side, size: [u32; 2], pixel: f64, point: Option<DVec3>) -> Sight {
        let ([right, top, back], (extent, middle)) = (side.camera(self.pair.up()).axes(), self.outline(side));
        let target = point.map_or(middle, |point| middle + (point + self.pair.origin() - middle).reject_from(back));
        let (position, span) = (target + back * extent.z, DVec2::from(size.map(f64::from)) * pixel);
        let camera = Camera {
            up: Some(top.into()),
            projection: Projection::Orthographic { height: Some(span.y) },
            ..Camera::look_at(position, target)
        };
        let corner = position - self.pair.origin() + (top * span.y - right * span.x) / 2.0;
        Sight { view: View::new(camera, size), corner, steps: [right * pixel, -top * pixel, -back] }
    }
}

impl Sight {
    pub fn point_at(&self, [column, row]: [u32; 2], depth: f32) -> DVec3 {
        let [across, down, deep] = self.steps;
        self.corner + across * (f64::from(column) + 0.5) + down * (f64::from(row) + 0.5) + deep * f64::from(depth)
    }

    /// From the picture's corner.
    pub fn pixel_of(&self, point: DVec3) -> Vec2 {
        [0, 1]
            .map(|axis| ((point - self.corner).dot(self.steps[axis]) / self.steps[axis].length_squared()) as f32)
            .into()
    }
}
