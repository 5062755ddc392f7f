//! A convex part of a triangle.

use glam::DVec3;
use smallvec::SmallVec;

use super::triangle::Triangle;

pub(super) struct Polygon(SmallVec<[DVec3; 6]>);

impl From<&Triangle> for Polygon {
    fn from(triangle: &Triangle) -> Self {
        Self(SmallVec::from_slice(&triangle.0))
    }
}

impl Polygon {
    /// The mean of the corners, and the distance from there to the farthest.
    pub fn ball(&self) -> (DVec3, f64) {
        let centre = self.0.iter().sum::<DVec3>() / self.0.len() as f64;
        (centre, self.greatest(|corner| corner.distance_squared(centre)).1.sqrt())
    }

    /// The corner at which a function is greatest, and its value there.
    pub fn greatest(&self, value_at: impl Fn(DVec3) -> f64) -> (DVec3, f64) {
        let valued = self.0.iter().map(|&corner| (corner, value_at(corner)));
        valued.reduce(|best, next| if next.1 > best.1 { next } else { best }).expect("a polygon has corners")
    }

    pub fn is_within(&self, distance: f64, triangle: &Triangle) -> bool {
        self.0.iter().all(|&corner| triangle.distance_squared(corner) <= distance * distance)
    }

    /// The parts below and above zero, if there are both, of a function that is taken to be linear along each edge.
    /// Whether or not it is, the two are convex and cover the whole.
    pub fn split(&self, value_at: impl Fn(DVec3) -> f64) -> Option<[Self; 2]> {
        let values: SmallVec<[f64; 8]> = self.0.iter().map(|&corner| value_at(corner)).collect();
        if !values.iter().any(|&value| value < 0.0) || !values.iter().any(|&value| value > 0.0) {
            return None;
        }
        let [mut below, mut above] = [(); 2].map(|()| SmallVec::new());
        let (mut from, mut at_from) = (self.0[self.0.len() - 1], values[values.len() - 1]);
        for (&to, &at_to) in self.0.iter().zip(&values) {
            if at_from.min(at_to) < 0.0 && at_from.max(at_to) > 0.0 {
                let crossing = from + (to - from) * (at_from / (at_from - at_to));
                below.push(crossing);
                above.push(crossing);
            }
            if at_to <= 0.0 {
                below.push(to);
            }
            if at_to >= 0.0 {
                above.push(to);
            }
            (from, at_from) = (to, at_to);
        }
        Some([Self(below), Self(above)])
    }

    /// Across its length.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let farthest_from = |point: DVec3| self.greatest(|corner| corner.distance_squared(point)).0;
        let end = farthest_from(self.0[0]);
        let other_end = farthest_from(end);
        self.split(|corner| (corner - end.midpoint(other_end)).dot(end - other_end))
    }
}
