//! The nearest point of a model's surface, by a bounding volume hierarchy.

use glam::{DVec3, Vec3};

use crate::mesh::Bounds;
use crate::scene::Scene;

const LEAF_TRIANGLES: usize = 4;

/// Every triangle of a scene. Lines and points are triangles with no area.
pub(super) struct Surface {
    /// Corners are counted from here in this unit, so that `f32` serves a model of any size and place.
    origin: DVec3,
    unit: f64,
    /// Each node's are a run, whose halves are its children's.
    triangles: Vec<[Vec3; 3]>,
    /// Depth first: a node, the nodes of its first half, and those of its second.
    nodes: Vec<Bounds>,
}

/// A series of queries. Neighbouring pixels mostly share a triangle, so each starts with the last one's.
pub(super) struct Probe<'a> {
    surface: &'a Surface,
    triangle: usize,
    query: DVec3,
    nearest: DVec3,
    /// Squared: the distance to beat, and one at which to stop.
    best: f64,
    enough: f64,
}

impl Surface {
    /// The scene must have an object, and lie within about `unit` of `origin`.
    pub fn new(scene: &Scene, origin: DVec3, unit: f64) -> Self {
        let mut triangles = Vec::new();
        for object in &scene.objects {
            let place = |position| ((DVec3::from(object.transform.apply(position)) - origin) / unit).as_vec3();
            let (mesh, positions) = (&object.mesh, Vec::from_iter(object.mesh.positions().map(place)));
            let strokes = mesh.lines().map(|[a, b]| [a, b, b]).chain(mesh.points().map(|point| [point; 3]));
            let corners = mesh.triangles().map(|triangle| triangle.vertices).chain(strokes);
            triangles.extend(corners.map(|vertices| vertices.map(|vertex| positions[vertex as usize])));
        }
        let levels = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let mut nodes = vec![Bounds::EMPTY; 2 * levels - 1];
        build(&mut nodes, &mut triangles);
        Self { origin, unit, triangles, nodes }
    }

    pub fn probe(&self) -> Probe<'_> {
        Probe { surface: self, triangle: 0, query: DVec3::ZERO, nearest: DVec3::ZERO, best: 0.0, enough: 0.0 }
    }
}

/// Splits at the median of the centroids, along the axis on which they spread farthest.
fn build(nodes: &mut [Bounds], triangles: &mut [[Vec3; 3]]) {
    let [node, children @ ..] = nodes else { return };
    if children.is_empty() {
        *node = Bounds::around(triangles.as_flattened().iter().copied());
        return;
    }
    let centroid = |[a, b, c]: &[Vec3; 3]| *a + *b + *c;
    let (axis, half) = (Bounds::around(triangles.iter().map(centroid)).half_size().max_position(), triangles.len() / 2);
    triangles.select_nth_unstable_by(half, |a, b| centroid(a)[axis].total_cmp(&centroid(b)[axis]));
    let ((first, second), (first_run, second_run)) =
        (children.split_at_mut(children.len() / 2), triangles.split_at_mut(half));
    if half > 1 << 12 {
        rayon::join(|| build(first, first_run), || build(second, second_run));
    } else {
        build(first, first_run);
        build(second, second_run);
    }
    *node = first[0].union(second[0]);
}

impl Probe<'_> {
    /// The surface's nearest point, or the first that is found within `enough`.
    pub fn nearest(&mut self, point: DVec3, enough: f64) -> DVec3 {
        self.search(point, enough, f64::INFINITY);
        self.surface.origin + self.nearest * self.surface.unit
    }

    /// Whether any of the surface is that near. Where none is, this is much quicker than finding the nearest.
    pub fn is_within(&mut self, point: DVec3, distance: f64) -> bool {
        self.search(point, distance, distance);
        self.best <= self.enough
    }

    fn search(&mut self, point: DVec3, enough: f64, limit: f64) {
        let Surface { origin, unit, triangles, nodes } = self.surface;
        let squared = |length: f64| (length / unit) * (length / unit);
        (self.query, self.enough, self.best) = ((point - origin) / unit, squared(enough), squared(limit).next_up());
        self.try_triangle(self.triangle);
        self.visit(nodes, 0..triangles.len());
    }

    fn visit(&mut self, nodes: &[Bounds], run: std::ops::Range<usize>) {
        if nodes.len() == 1 {
            return run.for_each(|triangle| self.try_triangle(triangle));
        }
        let ((first, second), middle) = (nodes[1..].split_at(nodes.len() / 2), run.start + run.len() / 2);
        let mut halves = [(first, run.start..middle), (second, middle..run.end)].map(|(nodes, run)| {
            let Bounds { min, max } = nodes[0];
            (self.query.distance_squared(self.query.max(min.as_dvec3()).min(max.as_dvec3())), nodes, run)
        });
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (to_box, nodes, run) in halves {
            if to_box < self.best && self.best > self.enough {
                self.visit(nodes, run);
            }
        }
    }

    fn try_triangle(&mut self, triangle: usize) {
        let nearest = nearest_on_triangle(self.query, self.surface.triangles[triangle].map(|corner| corner.as_dvec3()));
        let squared = nearest.distance_squared(self.query);
        if squared < self.best {
            (self.best, self.nearest, self.triangle) = (squared, nearest, triangle);
        }
    }
}

/// Straight above the face, or else on one of the edges that the point lies beyond.
fn nearest_on_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let beyond =
        [(a, b), (b, c), (c, a)].into_iter().filter(|&(from, to)| (to - from).cross(point - from).dot(normal) <= 0.0);
    let on_edge = |(from, to): (DVec3, DVec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from + (to - from) * along.clamp(0.0, 1.0)
    };
    let nearer = |one: DVec3, other: DVec3| {
        if point.distance_squared(other) < point.distance_squared(one) { other } else { one }
    };
    beyond.map(on_edge).reduce(nearer).unwrap_or_else(|| point - (point - a).project_onto(normal))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Shape;
    use crate::scene::Object;

    #[test]
    fn the_nearest_point_is_on_the_face_an_edge_or_a_corner() {
        let triangle = [DVec3::ZERO, 4.0 * DVec3::X, 4.0 * DVec3::Y];
        for (point, nearest) in
            [([1., 1., 5.], [1., 1., 0.]), ([4., 4., 1.], [2., 2., 0.]), ([-1., 9., 0.], [0., 4., 0.])]
        {
            assert_eq!(nearest_on_triangle(point.into(), triangle), nearest.into());
        }
        assert_eq!(nearest_on_triangle(DVec3::ONE, [DVec3::ZERO, 4.0 * DVec3::X, 4.0 * DVec3::X]), DVec3::X);
        assert_eq!(nearest_on_triangle(DVec3::ONE, [DVec3::Y; 3]), DVec3::Y);
    }

    #[test]
    fn the_hierarchy_finds_what_trying_every_triangle_does() {
        let surface = Surface::new(&Scene::new([Object::new(Shape::Torus.mesh())]), DVec3::ZERO, 1.0);
        let (mut random, mut probe) = (fastrand::Rng::with_seed(1), surface.probe());
        for _ in 0..50 {
            let point = DVec3::from([(); 3].map(|()| 4.0 * random.f64() - 2.0));
            let distance_to = |corners: &[Vec3; 3]| {
                nearest_on_triangle(point, corners.map(|corner| corner.as_dvec3())).distance(point)
            };
            let least = surface.triangles.iter().map(distance_to).fold(f64::INFINITY, f64::min);
            assert!(probe.is_within(point, least * 1.001) && !probe.is_within(point, least * 0.999));
            assert!((probe.nearest(point, 0.0).distance(point) - least).abs() < 1e-12);
        }
    }
}
