//! Two models' depths from one side, and what they say has changed.

use std::sync::OnceLock;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::sides::{Side, Sightings};
use super::surface::{Probe, Surface};
use crate::error::Result;
use crate::lazy::made_once;
use crate::render::{Buffer, Renderer};
use crate::scene::{Camera, Projection, Scene, View};

/// The pixels across the diagonal of the box around both models.
const RESOLUTION: f64 = 1000.0;
/// As a share of that diagonal: a hundredth of a pixel, which is more than `f32` depths and snapped vertices are off.
const ROUNDING: f64 = 1e-5;

pub(super) const ADDED: usize = 0;
pub(super) const REMOVED: usize = 1;

/// The old model and the new, in that order throughout.
pub(super) struct Pair {
    pub shapes: [Scene; 2],
    bounds: [DVec3; 2],
    pub diagonal: f64,
    pub tolerance: f64,
    /// Made once a depth differs.
    surfaces: OnceLock<[Surface; 2]>,
}

/// A point of one model, and its distance from the other.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub distance: f64,
    pub point: DVec3,
}

/// An orthographic view, and the way back from its pixels.
pub(super) struct Sight {
    pub view: View,
    /// The eye's plane at the picture's top left corner.
    corner: DVec3,
    /// One pixel across, one pixel down, and one unit deep.
    steps: [DVec3; 3],
}

/// What one pixel shows of the two models, where their depths differ.
pub(super) struct Mismatch {
    points: [Option<DVec3>; 2],
    /// Infinite if only one is there.
    gap: f64,
    /// The model that is in front.
    nearer: usize,
}

impl Pair {
    /// Both scenes must have objects. `tolerance` is given the diagonal.
    pub fn new(shapes: [Scene; 2], tolerance: impl FnOnce(f64) -> f64) -> Self {
        let corners = || shapes.iter().filter_map(Scene::bounds).flatten().map(DVec3::from);
        let bounds = [corners().fold(DVec3::INFINITY, DVec3::min), corners().fold(DVec3::NEG_INFINITY, DVec3::max)];
        let diagonal = Some(bounds[0].distance(bounds[1])).filter(|&length| length > 0.0).unwrap_or(1.0);
        Self { shapes, bounds, diagonal, tolerance: tolerance(diagonal), surfaces: OnceLock::new() }
    }

    /// The width and height of both models from a side, and the point in the middle of them.
    pub fn outline(&self, side: Side) -> (DVec2, DVec3) {
        let axes @ [right, top, _] = side.camera(self.shapes[0].camera.up).axes();
        let support = |axis: DVec3| self.shapes[0].support(axis).max(self.shapes[1].support(axis));
        let middle = axes.map(|axis| axis * (support(axis) - support(-axis)) / 2.0).iter().sum();
        ([right, top].map(|axis| support(axis) + support(-axis)).into(), middle)
    }

    /// `pixel` is a pixel's side, in the models' units.
    pub fn sight(&self, side: Side, target: DVec3, size: [u32; 2], pixel: f64) -> Sight {
        let turned = side.camera(self.shapes[0].camera.up);
        let ([right, top, back], [width, height]) = (turned.axes(), size.map(f64::from));
        let position = target + back * self.diagonal;
        let camera = Camera {
            up: top.into(),
            projection: Projection::Orthographic { height: Some(height * pixel) },
            ..Camera::look_at(position, target)
        };
        let steps = [right * pixel, -top * pixel, -back];
        Sight { view: View::new(camera, size), corner: position - (steps[0] * width + steps[1] * height) / 2.0, steps }
    }

    /// Counts the changed pixels, and raises `largest` to the largest change that this side shows.
    pub fn survey(&self, renderer: &mut Renderer, side: Side, largest: &mut Option<Change>) -> Result<Sightings> {
        let ((extent, middle), pixel) = (self.outline(side), self.diagonal / RESOLUTION);
        let sight = self.sight(side, middle, extent.to_array().map(|side| (side / pixel) as u32 + 4), pixel);
        let mut depths = [(); 2].map(|()| vec![0.0; sight.view.pixel_count()]);
        for (shape, depths) in self.shapes.iter().zip(&mut depths) {
            renderer.render_views(shape, std::slice::from_ref(&sight.view), [Buffer::depth(depths)])?;
        }
        let mut sightings = Sightings::new();
        if depths[0] == depths[1] {
            return Ok(sightings);
        }

        // Each row starts from the largest change of the earlier sides, so that no thread's result steers another's.
        let (surfaces, earlier) = (self.surfaces(), *largest);
        let survey_row = |row: u32| {
            let (mut probes, mut largest, mut changed) = (surfaces.each_ref().map(Surface::probe), earlier, Vec::new());
            for mismatch in (0..sight.view.size[0]).filter_map(|column| self.mismatch(&sight, &depths, [column, row])) {
                let raised =
                    self.raise(&mut largest, &mismatch, &mut probes).is_some_and(|distance| distance > self.tolerance);
                if raised || self.is_past_tolerance(&mismatch, &mut probes) {
                    let place = mismatch.points[mismatch.nearer].unwrap_or_default() - self.bounds[0];
                    changed.push((Sightings::cell_of(place / (self.bounds[1] - self.bounds[0])), mismatch.kind()));
                }
            }
            (largest, changed)
        };
        for (of_row, changed) in (0..sight.view.size[1]).into_par_iter().map(survey_row).collect::<Vec<_>>() {
            if of_row.is_some_and(|change| largest.is_none_or(|largest| change.distance > largest.distance)) {
                *largest = of_row;
            }
            changed.into_iter().for_each(|(cell, kind)| sightings.add(cell, kind));
        }
        Ok(sightings)
    }

    pub fn surfaces(&self) -> &[Surface; 2] {
        let centre = self.bounds[0].midpoint(self.bounds[1]);
        made_once(&self.surfaces, || self.shapes.each_ref().map(|shape| Surface::new(shape, centre, self.diagonal)))
    }

    pub fn mismatch(&self, sight: &Sight, depths: &[Vec<f32>; 2], [column, row]: [u32; 2]) -> Option<Mismatch> {
        let nth = row as usize * sight.view.size[0] as usize + column as usize;
        let [old, new] =
            [depths[0][nth], depths[1][nth]].map(|depth| if depth == 0.0 { f64::INFINITY } else { depth.into() });
        let gap = (old - new).abs();
        (gap > ROUNDING * self.diagonal).then(|| {
            let [across, down, deep] = sight.steps;
            let start = sight.corner + across * (f64::from(column) + 0.5) + down * (f64::from(row) + 0.5);
            let points = [old, new].map(|depth| depth.is_finite().then(|| start + deep * depth));
            Mismatch { points, gap, nearer: usize::from(new < old) }
        })
    }

    pub fn is_past_tolerance(&self, mismatch: &Mismatch, probes: &mut [Probe<'_>; 2]) -> bool {
        let allowed = self.tolerance.max(ROUNDING * self.diagonal);
        let is_past = |(own, point): (usize, DVec3)| {
            !probes[1 - own].is_within(point, allowed) && {
                let settled = self.settle(point, &mut probes[own]);
                settled == point || !probes[1 - own].is_within(settled, allowed)
            }
        };
        mismatch.gap > allowed && mismatch.seen().any(is_past)
    }

    /// Gives the new largest distance, if this pixel has it.
    fn raise(&self, largest: &mut Option<Change>, mismatch: &Mismatch, probes: &mut [Probe<'_>; 2]) -> Option<f64> {
        let mut raised = None;
        for (own, point) in mismatch.seen() {
            let to_beat = largest.map_or(ROUNDING * self.diagonal, |change| change.distance);
            // The other model's point on the same ray is `gap` away, so its nearest can be no farther.
            if mismatch.gap > to_beat && probes[1 - own].nearest(point, to_beat).distance(point) > to_beat {
                let point = probes[own].nearest(point, 0.0);
                let distance = probes[1 - own].nearest(point, to_beat).distance(point);
                if distance > to_beat {
                    (*largest, raised) = (Some(Change { distance, point }), Some(distance));
                }
            }
        }
        raised
    }

    /// Moves a pixel's point onto its own model, unless it is there but for rounding. It may lie well off a triangle
    /// that is seen edge on, or a line or point that is some pixels wide.
    fn settle(&self, point: DVec3, own: &mut Probe<'_>) -> DVec3 {
        let rounding = ROUNDING * self.diagonal / 2.0;
        if own.is_within(point, rounding) { point } else { own.nearest(point, 0.0) }
    }
}

impl Mismatch {
    /// What is in front is what was added, or removed.
    pub fn kind(&self) -> usize {
        if self.nearer == 1 { ADDED } else { REMOVED }
    }

    /// Each model that is there, the nearer first, and its point.
    fn seen(&self) -> impl Iterator<Item = (usize, DVec3)> {
        [self.nearer, 1 - self.nearer].into_iter().filter_map(|model| Some((model, self.points[model]?)))
    }
}
