//! One triangle of a model, in `f64`. Lines and points are triangles with no area.

use glam::{DMat3, DVec3};
use softshade_core::scene::Scene;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Triangle(pub [DVec3; 3]);

impl Triangle {
    pub fn count_in(scene: &Scene) -> usize {
        scene.objects.iter().map(|object| object.mesh.0.topology.triangles.len()).sum()
    }

    /// With their corners counted from `origin`, and wound as they are drawn.
    pub fn all_of(scene: &Scene, origin: DVec3) -> Vec<Self> {
        let mut triangles = Vec::with_capacity(Self::count_in(scene));
        for object in &scene.objects {
            let (mesh, placement, mirrors) = (&object.mesh, &object.transform.0, object.transform.mirrors());
            let offset = placement.transform_point3(mesh.0.origin) - origin;
            let place = |vertex: u32| offset + placement.matrix3 * mesh.0.positions[vertex as usize].as_dvec3();
            // A line or a point is stored with a corner repeated.
            let topology = &mesh.0.topology;
            let corners = topology
                .triangles
                .iter()
                .map(|it| it.corners.map(|corner| topology.faces.vertex_of_corner[corner as usize]));
            triangles.extend(corners.map(|[a, b, c]| Self(if mirrors { [a, c, b] } else { [a, b, c] }.map(place))));
        }
        triangles
    }

    /// Along the normal, and twice as long as the area.
    pub fn cross(&self) -> DVec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    /// A rotation whose columns lie along the longest edge, across it, and along the normal. A point has none.
    pub fn axes(&self) -> Option<DMat3> {
        let edges = self.edges().map(|[from, to]| to - from).into_iter();
        let along = edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
        // A sliver's normal is mostly rounding, and need not be square to its edge.
        let across = self.cross().cross(along).try_normalize().filter(|across| across.dot(along).abs() < 1e-14);
        let across = across.unwrap_or_else(|| along.any_orthonormal_vector());
        Some(DMat3::from_cols(along, across, along.cross(across)))
    }

    #[inline]
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        self.nearest(point).0.distance_squared(point)
    }

    /// Its nearest point, and whether that lies straight below, and not on an edge. It is made of the corners by
    /// weights from 0 to 1, so no rounding can put it off the triangle, and no distance comes out too short.
    #[inline]
    pub fn nearest(&self, point: DVec3) -> (DVec3, bool) {
        let [a, b, c] = self.0;
        let (ab, ac, ap) = (b - a, c - a, point - a);
        let normal = ab.cross(ac);
        let (of_b, of_c, whole) = (ap.cross(ac).dot(normal), ab.cross(ap).dot(normal), normal.length_squared());
        let on_edge = |from: DVec3, to: DVec3| {
            let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            from + (to - from) * along.clamp(0.0, 1.0)
        };
        let nearer = |one: DVec3, other: DVec3| {
            if point.distance_squared(other) < point.distance_squared(one) { other } else { one }
        };
        // A weight that is not positive puts the point beyond the opposite edge.
        let on_border = match [whole - of_b - of_c > 0.0, of_b > 0.0, of_c > 0.0] {
            [true, true, true] => return (a + (ab * of_b + ac * of_c) * whole.recip(), true),
            [false, true, true] => on_edge(b, c),
            [true, false, true] => on_edge(c, a),
            [true, true, false] => on_edge(a, b),
            _ => nearer(nearer(on_edge(a, b), on_edge(b, c)), on_edge(c, a)),
        };
        (on_border, false)
    }

    /// If a ray crosses it, whether it does so from behind.
    pub fn crossing(&self, origin: DVec3, direction: DVec3) -> Option<bool> {
        let [a, b, c] = self.0.map(|corner| corner - origin);
        let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(direction));
        // The volume under it, seen from the origin, has the sides' sign only if it lies ahead.
        let volume = a.dot(self.cross());
        let is_crossed = sides.iter().all(|side| side * volume >= 0.0) && sides.iter().sum::<f64>() * volume > 0.0;
        is_crossed.then_some(volume > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_point_is_on_the_face_an_edge_or_a_corner() {
        let triangle = Triangle([DVec3::ZERO, 4.0 * DVec3::X, 4.0 * DVec3::Y]);
        for (point, nearest) in
            [([1., 1., 5.], [1., 1., 0.]), ([4., 4., 1.], [2., 2., 0.]), ([-1., 9., 0.], [0., 4., 0.])]
        {
            assert_eq!(triangle.nearest(point.into()).0, nearest.into());
        }
        assert_eq!(Triangle([DVec3::ZERO, 4.0 * DVec3::X, 4.0 * DVec3::X]).nearest(DVec3::ONE).0, DVec3::X);
        assert_eq!(Triangle([DVec3::Y; 3]).nearest(DVec3::ONE).0, DVec3::Y);
    }
}
