//! The Hausdorff distance between two surfaces, by branch and bound.
//!
//! The distance to one triangle is a convex function, so over a convex polygon it is greatest at a corner. A polygon
//! whose corners all lie within some length of one triangle therefore lies within that length of the surface, at
//! every point. Each triangle of one model is cut until each part is *covered* like that by the other, within a bar
//! just over the greatest distance found so far. Points that are measured on the way raise the bar.
//!
//! Any cut is sound, and good ones are only quicker:
//!
//! 1. Where a polygon reaches over an edge of the triangle below its middle, it is cut along that edge. So a face
//!    costs as many parts as it overlaps triangles, however fine the tolerance.
//! 2. Where two triangles are nearest at its two ends, it is cut where they are equally far. That finds the ridge
//!    halfway down a new hole's wall.
//! 3. Otherwise it is halved. So is one that has been cut often without that, which makes sure of an end.

use glam::DVec3;
use softshade_core::error::Result;
use softshade_core::interrupt::Interrupt;
use softshade_core::parallel;

use super::polygon::Polygon;
use super::surface::{Enough, Probe, Surface};
use super::triangle::Triangle;

/// The greatest distance is found to within this share of itself.
const PRECISION: f64 = 1e-4;
/// No point lies past the limit by more than this share of it, unless one is found past it.
const PRECISION_AT_LIMIT: f64 = 1e-6;
/// As a share of a point's coordinates: a length that `f64` can hardly tell from none.
const NOISE: f64 = 1e-14;
/// Each surface is searched in about so many jobs, whatever the number of threads.
const JOBS: usize = 512;
/// So many triangles' corners are measured first, to set the bar that every job starts from.
const SAMPLES: usize = 1024;

/// How often a polygon may be cut along edges before it is halved.
const CUTS_PER_HALVING: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// A point that is farther from the other surface has changed. It is greater than zero.
    pub limit: f64,
    /// Up to the limit: a distance that is not worth measuring.
    pub negligible: f64,
}

/// A point of one model, and its distance from the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub distance: f64,
    pub point: DVec3,
    pub model: usize,
    /// The place in that model's surface of a triangle that the point lies on.
    pub triangle: usize,
}

impl Change {
    fn or_larger(self, other: Self) -> Self {
        if other.distance > self.distance { other } else { self }
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub largest: Change,
    /// For each model, every triangle that has a point past the limit: its place, and such a point.
    pub changed: [Vec<(usize, DVec3)>; 2],
}

pub(super) fn measure(surfaces: &[Surface; 2], thresholds: Thresholds, interrupt: &Interrupt) -> Result<Findings> {
    let search = |model: usize, largest: Change| Search {
        model,
        own: &surfaces[model].triangles,
        other: surfaces[1 - model].probe(),
        thresholds,
        largest,
        place: 0,
        witness: None,
        uncovered: Vec::new(),
    };
    let sample = |model: usize| {
        let mut search = search(model, Change::default());
        let count = search.own.len();
        (0..count).step_by(count.div_ceil(SAMPLES)).for_each(|place| search.measure_corners(place));
        search.largest
    };
    let (of_old, of_new) = parallel::join(|| sample(0), || sample(1));
    let start = of_new.or_larger(of_old);

    // No job sees another's bar, so that no result depends on which ran first.
    let mut findings = Findings { largest: start, ..Findings::default() };
    for model in [1, 0] {
        let count = surfaces[model].triangles.len();
        let length = count.div_ceil(JOBS);
        let job = |first: usize| {
            let (mut search, mut changed) = (search(model, start), Vec::new());
            for place in first..count.min(first + length) {
                changed.extend(search.examine(place, interrupt)?.map(|witness| (place, witness)));
            }
            Ok((search.largest, changed))
        };
        let jobs = parallel::map((0..count).step_by(length.max(1)), job);
        for (largest, changed) in jobs.into_iter().collect::<Result<Vec<_>>>()? {
            findings.largest = findings.largest.or_larger(largest);
            findings.changed[model].extend(changed);
        }
    }
    Ok(findings)
}

struct Search<'a> {
    model: usize,
    own: &'a [Triangle],
    other: Probe<'a>,
    thresholds: Thresholds,
    largest: Change,
    /// The triangle in hand, and a point of it that is past the limit.
    place: usize,
    witness: Option<DVec3>,
    /// Its parts, each with the number of cuts that it may take before it is halved.
    uncovered: Vec<(Polygon, u32)>,
}

impl Search<'_> {
    /// Covers a whole triangle. Gives a point of it that is past the limit, if it has one.
    fn examine(&mut self, place: usize, interrupt: &Interrupt) -> Result<Option<DVec3>> {
        let before = self.largest.distance;
        (self.place, self.witness) = (place, None);
        self.uncovered.push(((&self.own[place]).into(), CUTS_PER_HALVING));
        while let Some((polygon, cuts_left)) = self.uncovered.pop() {
            interrupt.check()?;
            self.cover_or_cut(polygon, cuts_left);
        }
        let witness = self.witness;
        // A corner is likely to have the very greatest, and to give it as a round number.
        if self.largest.distance > before {
            self.measure_corners(place);
        }
        Ok(witness.or(self.witness))
    }

    /// Until the triangle is known to have changed, its parts are held to the limit too.
    fn bar(&self) -> f64 {
        let Thresholds { limit, negligible } = self.thresholds;
        let bar = self.largest.distance.max(negligible) * (1.0 + PRECISION);
        if self.witness.is_some() { bar } else { bar.min(limit * (1.0 + PRECISION_AT_LIMIT)) }
    }

    fn cover_or_cut(&mut self, polygon: Polygon, cuts_left: u32) {
        if polygon.is_within(self.bar(), self.other.triangle()) {
            return;
        }
        let (centre, radius) = polygon.ball();
        // A triangle will do that is near enough to cover it all, or that lies below the middle and under the bar.
        let nearby = radius / 64.0;
        let distance = self.measure(centre, |bar| {
            let anywhere = (bar - radius).max(nearby.min(bar / 2.0));
            Enough { anywhere, below: anywhere.max(bar / (1.0 + PRECISION)) }
        });
        let (bar, below, noise) = (self.bar(), self.other.triangle(), NOISE * (centre.length() + radius));
        if distance + radius <= bar || radius <= noise || polygon.is_within(bar, below) {
            return;
        }

        // So far beyond its edges, a triangle still covers what is as high above it as the middle.
        let margin = (bar * bar - distance * distance).max(0.0).sqrt() / 2.0 + noise;
        let Some(polygon) = self.cut_along_edges((polygon, cuts_left), below, centre, [margin, margin.max(nearby)])
        else {
            return;
        };

        let (corner, _) = polygon.greatest(|corner| below.distance_squared(corner));
        self.measure(corner, |_| Enough::NONE);
        if polygon.is_within(self.bar(), below) {
            return;
        }
        let rival = self.other.triangle();
        let nearer_by = |point| below.distance_squared(point).sqrt() - rival.distance_squared(point).sqrt();
        // This may take off next to nothing, so it is not done twice in a row.
        let parted = polygon.split(nearer_by).filter(|_| cuts_left > 1).map(|parts| parts.map(|part| (part, 1)));
        let halved = || polygon.halves().map(|halves| halves.map(|half| (half, CUTS_PER_HALVING)));
        self.uncovered.extend(parted.or_else(halved).into_iter().flatten());
    }

    /// Cuts off what lies over `margin` beyond each edge of a triangle, if the middle lies within `reach` of them all.
    /// Gives the polygon back if it is not cut.
    fn cut_along_edges(
        &mut self,
        (mut polygon, cuts_left): (Polygon, u32),
        triangle: &Triangle,
        centre: DVec3,
        [margin, reach]: [f64; 2],
    ) -> Option<Polygon> {
        let normal = triangle.cross();
        let edges = triangle.edges().map(|[from, to]| (from, (to - from).cross(normal).normalize_or_zero()));
        if cuts_left == 0 || edges.iter().any(|&(from, outward)| outward.dot(centre - from) > reach) {
            return Some(polygon);
        }
        let waiting = self.uncovered.len();
        for (from, outward) in edges {
            let beyond = |point: DVec3| outward.dot(point - from) - margin;
            // What an earlier cut left along this line straddles it only by rounding.
            if polygon.greatest(beyond).1 > margin / 2.0
                && polygon.greatest(|point| -beyond(point)).1 > margin / 2.0
                && let Some([inner, outer]) = polygon.split(beyond)
            {
                self.uncovered.push((outer, cuts_left - 1));
                polygon = inner;
            }
        }
        if self.uncovered.len() == waiting {
            return Some(polygon);
        }
        self.uncovered.push((polygon, cuts_left - 1));
        None
    }

    fn measure_corners(&mut self, place: usize) {
        self.place = place;
        for corner in self.own[place].0 {
            let enough = self.largest.distance.max(self.thresholds.negligible);
            self.measure_farther_than(Enough::within(enough), corner);
        }
    }

    /// The distance from a point to the other surface, or to a triangle that is near `enough` for the bar.
    fn measure(&mut self, point: DVec3, enough: impl Fn(f64) -> Enough) -> f64 {
        let limit = self.thresholds.limit;
        // Where a larger change is known, it is enough to learn that this is one too.
        if self.witness.is_none() && self.largest.distance > limit {
            match self.other.distance_up_to(point, enough(self.bar()), limit) {
                Some(distance) => return distance,
                None => self.witness = Some(point),
            }
        }
        self.measure_farther_than(enough(self.bar()), point)
    }

    fn measure_farther_than(&mut self, enough: Enough, point: DVec3) -> f64 {
        let distance = self.other.distance(point, enough);
        if distance > enough.below {
            self.largest = self.largest.or_larger(Change { distance, point, model: self.model, triangle: self.place });
            self.witness = self.witness.or((distance > self.thresholds.limit).then_some(point));
        }
        distance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_point_of_two_random_soups_lies_farther_off_than_the_distance_found() {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..120 {
            // As in CAD, half of the soups have edges that coincide, or miss each other by a hair.
            let on_grid =
                |at: f64, shift: f64| if round % 4 < 2 { at } else { (4.0 * at).round() / 4.0 + 0.001 * shift.round() };
            let mut corner = || {
                DVec3::from([(); 3].map(|()| on_grid(random.f64(), random.f64())))
                    * DVec3::new(1.0, 1.0, f64::from(round % 2))
            };
            let mut triangle = |nth: usize| {
                let [a, b, c] = [(); 3].map(|()| corner());
                Triangle([[a, b, c], [a, b, c], [a, b, b], [a; 3]][nth % 4])
            };
            let surfaces = [(); 2].map(|()| Surface::new((0..12).map(&mut triangle).collect()));
            let thresholds = Thresholds { limit: 0.1, negligible: 1e-7 };
            let Findings { largest, changed } = measure(&surfaces, thresholds, &Interrupt::default()).unwrap();
            let distance = |model: usize, point| surfaces[1 - model].probe().distance(point, Enough::NONE);
            assert_eq!(distance(largest.model, largest.point), largest.distance);

            for (model, surface) in surfaces.iter().enumerate() {
                assert!(changed[model].iter().all(|&(_, witness)| distance(model, witness) > 0.1));
                for (place, &Triangle([a, b, c])) in surface.triangles.iter().enumerate() {
                    let has_changed = changed[model].iter().any(|&(changed, _)| changed == place);
                    let bound = if has_changed { largest.distance } else { largest.distance.min(0.1) };
                    for [u, v] in (0..=144).map(|nth| [nth / 13, nth % 13].map(|step| f64::from(step) / 12.0)) {
                        assert!(distance(model, a.lerp(b.lerp(c, v), u)) <= bound * (1.0 + PRECISION), "round {round}");
                    }
                }
            }
        }
    }
}
