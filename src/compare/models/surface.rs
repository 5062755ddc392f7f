//! A model's triangles in a bounding volume hierarchy, for nearest points and for rays.
//!
//! The boxes are oriented. A CAD face is often a fan of long slivers, and askew; boxes along the axes would each
//! cover most of it, and every query would try every sliver.

use std::ops::Range;

use glam::{DMat3, DVec3};

use super::triangle::Triangle;
use softshade_core::parallel;

const LEAF_TRIANGLES: usize = 4;

pub(super) struct Surface {
    /// Each node's are a run, whose halves are its children's.
    pub triangles: Vec<Triangle>,
    /// Depth first: a node, the nodes of its first half, and those of its second.
    nodes: Vec<OrientedBox>,
}

impl Surface {
    /// There must be triangles.
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let mut nodes = vec![OrientedBox::default(); Self::node_count(triangles.len())];
        build(&mut nodes, &mut triangles);
        Self { triangles, nodes }
    }

    /// What one of so many triangles takes.
    pub fn bytes_for(triangles: usize) -> u64 {
        Self::node_count(triangles) as u64 * size_of::<OrientedBox>() as u64
            + triangles as u64 * size_of::<Triangle>() as u64
    }

    fn node_count(triangles: usize) -> usize {
        2 * triangles.div_ceil(LEAF_TRIANGLES).next_power_of_two() - 1
    }

    pub fn probe(&self) -> Probe<'_> {
        Probe { surface: self, nearest: 0, point: DVec3::ZERO, best: 0.0, enough: Enough::NONE, is_done: false }
    }

    /// Whether a ray meets any triangle.
    pub fn blocks(&self, origin: DVec3, direction: DVec3) -> bool {
        self.root().any_crossing(origin, direction, &self.triangles, &mut |_| true)
    }

    /// Whether a point lies in a solid. Opposite rays must agree, so an open sheet has no inside.
    pub fn encloses(&self, point: DVec3) -> bool {
        // Askew to any edge that a designer would draw.
        const DIRECTION: DVec3 = DVec3::new(0.412_310_562_5, 0.734_846_922_8, 0.538_516_480_7);
        [DIRECTION, -DIRECTION].into_iter().all(|direction| {
            let mut winding_number = 0;
            self.root().any_crossing(point, direction, &self.triangles, &mut |leaves| {
                winding_number += if leaves { 1 } else { -1 };
                false
            });
            winding_number != 0
        })
    }

    fn root(&self) -> Subtree<'_> {
        Subtree { nodes: &self.nodes, run: 0..self.triangles.len() }
    }
}

/// Splits at the median of the centroids, along the axis on which they spread farthest.
fn build(nodes: &mut [OrientedBox], triangles: &mut [Triangle]) {
    let [node, children @ ..] = nodes else { return };
    let half = triangles.len() / 2;
    if !children.is_empty() {
        let sum = |Triangle([a, b, c]): &Triangle| *a + *b + *c;
        let [min, max] = extremes(triangles.iter().map(sum));
        let axis = (max - min).max_position();
        let key = |Triangle([a, b, c]): &Triangle| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
    }
    *node = OrientedBox::around(triangles);
    let ((first, second), (first_run, second_run)) =
        (children.split_at_mut(children.len() / 2), triangles.split_at_mut(half));
    if half > 1 << 12 {
        parallel::join(|| build(first, first_run), || build(second, second_run));
    } else {
        build(first, first_run);
        build(second, second_run);
    }
}

fn extremes(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

#[derive(Clone, Copy, Default)]
struct OrientedBox {
    /// A rotation into the box's own space.
    to_local: DMat3,
    min: DVec3,
    max: DVec3,
}

impl OrientedBox {
    /// It lies along the middle triangle, which fits a fan, a plane and a smooth patch. Any other turn would be
    /// as right, and only slower.
    fn around(triangles: &[Triangle]) -> Self {
        let to_local = triangles[triangles.len() / 2].axes().map_or(DMat3::IDENTITY, |axes| axes.transpose());
        let [min, max] = extremes(triangles.iter().flat_map(|triangle| triangle.0).map(|corner| to_local * corner));
        Self { to_local, min, max }
    }

    fn distance_squared(&self, point: DVec3) -> f64 {
        let local = self.to_local * point;
        (self.min - local).max(local - self.max).max(DVec3::ZERO).length_squared()
    }

    fn is_met_by(&self, origin: DVec3, direction: DVec3) -> bool {
        let (origin, direction) = (self.to_local * origin, self.to_local * direction);
        // Rounding must not let a ray slip between two boxes that meet at an edge.
        let padding = 1e-9 * (self.max - self.min).max_element();
        let [near, far] = [self.min - padding, self.max + padding].map(|side| (side - origin) / direction);
        near.min(far).max_element().max(0.0) <= near.max(far).min_element()
    }
}

struct Subtree<'a> {
    nodes: &'a [OrientedBox],
    run: Range<usize>,
}

impl Subtree<'_> {
    fn halves(&self) -> Option<[Self; 2]> {
        let (first, second) = self.nodes[1..].split_at(self.nodes.len() / 2);
        let (Range { start, end }, middle) = (self.run.clone(), self.run.start + self.run.len() / 2);
        (!first.is_empty())
            .then_some([Self { nodes: first, run: start..middle }, Self { nodes: second, run: middle..end }])
    }

    /// `stops` is told of each triangle that the ray crosses, and whether it does so from behind.
    fn any_crossing(
        &self,
        origin: DVec3,
        direction: DVec3,
        triangles: &[Triangle],
        stops: &mut impl FnMut(bool) -> bool,
    ) -> bool {
        self.nodes[0].is_met_by(origin, direction)
            && match self.halves() {
                Some(halves) => halves.iter().any(|half| half.any_crossing(origin, direction, triangles, stops)),
                None => triangles[self.run.clone()].iter().filter_map(|it| it.crossing(origin, direction)).any(stops),
            }
    }
}

/// A series of queries for the nearest triangle. Each starts from the last one's answer, which is mostly near.
pub(super) struct Probe<'a> {
    surface: &'a Surface,
    nearest: usize,
    point: DVec3,
    /// The square of the distance to beat.
    best: f64,
    enough: Enough,
    is_done: bool,
}

/// The distances within which a triangle ends a query, though another may be nearer.
#[derive(Clone, Copy)]
pub(super) struct Enough {
    pub anywhere: f64,
    /// For one that lies straight below the point.
    pub below: f64,
}

impl Enough {
    pub const NONE: Self = Self::within(0.0);

    pub const fn within(distance: f64) -> Self {
        Self { anywhere: distance, below: distance }
    }
}

impl<'a> Probe<'a> {
    /// The one that was last found.
    pub fn triangle(&self) -> &'a Triangle {
        &self.surface.triangles[self.nearest]
    }

    /// The distance to the surface, or to the first triangle that is found near `enough`.
    pub fn distance(&mut self, point: DVec3, enough: Enough) -> f64 {
        self.distance_up_to(point, enough, f64::INFINITY).unwrap_or(f64::INFINITY)
    }

    /// The same, unless it is over `most`. To learn that is much quicker than to find a far surface.
    pub fn distance_up_to(&mut self, point: DVec3, enough: Enough, most: f64) -> Option<f64> {
        (self.point, self.enough, self.best, self.is_done) = (point, enough, (most * most).next_up(), false);
        self.try_triangle(self.nearest);
        self.climb(&self.surface.root(), self.nearest);
        (self.best <= most * most).then(|| self.best.sqrt())
    }

    /// Searches the leaf of a triangle, and then ever wider around it.
    fn climb(&mut self, tree: &Subtree<'_>, start: usize) {
        let Some([first, second]) = tree.halves() else { return self.descend(tree) };
        let (own, other) = if start < second.run.start { (first, second) } else { (second, first) };
        self.climb(&own, start);
        if !self.is_done && other.nodes[0].distance_squared(self.point) < self.best {
            self.descend(&other);
        }
    }

    fn descend(&mut self, tree: &Subtree<'_>) {
        let Some(halves) = tree.halves() else { return tree.run.clone().for_each(|nth| self.try_triangle(nth)) };
        let gaps = halves.each_ref().map(|half| half.nodes[0].distance_squared(self.point));
        for nth in if gaps[1] < gaps[0] { [1, 0] } else { [0, 1] } {
            if !self.is_done && gaps[nth] < self.best {
                self.descend(&halves[nth]);
            }
        }
    }

    fn try_triangle(&mut self, nth: usize) {
        if self.is_done {
            return;
        }
        let (nearest, is_below) = self.surface.triangles[nth].nearest(self.point);
        let squared = nearest.distance_squared(self.point);
        if squared < self.best {
            let enough = if is_below { self.enough.below } else { self.enough.anywhere };
            (self.best, self.nearest, self.is_done) = (squared, nth, squared <= enough * enough);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use softshade_core::mesh::Shape;
    use softshade_core::scene::{Object, Scene};

    fn torus() -> Surface {
        Surface::new(Triangle::all_of(&Scene::new([Object::new(Shape::Torus.mesh())]), DVec3::ZERO))
    }

    #[test]
    fn the_hierarchy_finds_what_trying_every_triangle_does() {
        let surface = torus();
        let (mut random, mut probe) = (fastrand::Rng::with_seed(1), surface.probe());
        for _ in 0..50 {
            let point = DVec3::from([(); 3].map(|()| 4.0 * random.f64() - 2.0));
            let squares = surface.triangles.iter().map(|triangle| triangle.distance_squared(point));
            let least = squares.min_by(f64::total_cmp).unwrap().sqrt();
            assert_eq!(probe.distance_up_to(point, Enough::NONE, least * 0.999), None);
            assert!((probe.distance(point, Enough::NONE) - least).abs() < 1e-12);
        }
    }

    #[test]
    fn a_torus_encloses_its_tube_and_not_its_hole() {
        let surface = torus();
        assert_eq!([0.0, 0.75, 1.1].map(|x| surface.encloses(DVec3::X * x)), [false, true, false]);
        assert_eq!([DVec3::Y, DVec3::new(1.0, 0.01, 0.02)].map(|way| surface.blocks(DVec3::ZERO, way)), [false, true]);
    }
}
