//! Where a ray meets a triangle, in `f64`.

use glam::{DMat3, DVec3, Vec3};

use crate::cut::Part;
use crate::mesh::{Normals, blend};
use crate::scene::Object;
use crate::simd::unrolled;

/// The surface that a ray meets, from [`Renderer::pick`](super::Renderer::pick) or [`RayCaster::cast`](super::RayCaster::cast).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// A place in [`Scene::objects`](crate::scene::Scene::objects).
    pub object: usize,
    /// The face's place in its file or builder, from 0; `None` on the cap of a [`Section`](crate::scene::Section).
    pub face: Option<usize>,
    /// A place in [`Mesh::triangles`](crate::mesh::Mesh::triangles); `None` on a line, a point or a cap.
    pub triangle: Option<usize>,
    /// Barycentric weights for the triangle's three vertices. On a line, the first two are for its ends.
    pub weights: [f32; 3],
    /// From the ray's start, in scene units.
    pub distance: f64,
    /// In the scene's coordinates.
    pub position: [f64; 3],
    /// The unit normal that shading uses, in the scene's coordinates, on the side that is seen, before any normal map.
    pub normal: [f32; 3],
    /// Whether the face is seen from behind.
    pub back: bool,
}

/// What all hits on an object share.
pub(super) struct Surface {
    normals: Option<Normals>,
    normal_matrix: DMat3,
}

impl Surface {
    pub fn of(object: &Object, normals: Option<Normals>) -> Self {
        Self { normals, normal_matrix: object.transform.for_normals() }
    }
}

impl Hit {
    /// The object comes with its place, and `triangle` counts in file order. `is_back` is the rasterizer's verdict, if
    /// there is one.
    pub(super) fn new(
        (place, object): (usize, &Object),
        surface: &Surface,
        [start, direction]: [DVec3; 2],
        triangle: u32,
        is_back: Option<bool>,
    ) -> Self {
        let triangle = triangle as usize;
        let mesh = &object.mesh.0;
        let cut = &mesh.topology.triangles[triangle];
        let [a, b, c] = unrolled!(3, |corner| {
            let position = mesh.positions[mesh.topology.faces.vertex_of_corner[cut.corners[corner] as usize] as usize];
            object.transform.0.transform_point3(mesh.origin + position.as_dvec3()) - start
        });

        let face_normal = (b - a).cross(c - a);
        let weights = if cut.is_stroke() {
            let (from_ray, along) = (a.reject_from(direction), (b - a).reject_from(direction));
            let fraction = (-from_ray.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            DVec3::new(1.0 - fraction, fraction, 0.0)
        } else {
            // Coverage is snapped and the ray is not, so it may pass a hair outside.
            let volume = |from: DVec3, to: DVec3| direction.dot(from.cross(to - from));
            let volumes = [volume(b, c), volume(c, a), volume(a, b)];
            let weights =
                (DVec3::from(volumes) * direction.dot(face_normal).signum()).max(DVec3::splat(f64::MIN_POSITIVE));
            weights / weights.element_sum()
        };

        let back = is_back.unwrap_or_else(|| (direction.dot(face_normal) > 0.0) != object.transform.mirrors());
        let (side, way) = (if back { -1.0 } else { 1.0 }, a * weights.x + b * weights.y + c * weights.z);
        let normal = match &surface.normals {
            _ if cut.is_stroke() => -direction.normalize().as_vec3(),
            Some(normals) => {
                let placed = unrolled!(3, |corner| {
                    let normal = normals.of_corner(cut.corners[corner] as usize);
                    (surface.normal_matrix * normal.as_dvec3()).normalize_or_zero().as_vec3()
                });
                blend(placed, weights.as_vec3().into()) * side
            }
            None => (face_normal * -direction.dot(face_normal).signum()).normalize_or(-direction.normalize()).as_vec3(),
        };
        Self {
            object: place,
            distance: way.length(),
            face: Some(cut.face as usize),
            triangle: (!cut.is_stroke()).then_some(triangle),
            weights: weights.as_vec3().into(),
            position: (start + a * weights.x + b * weights.y + c * weights.z).into(),
            normal: normal.into(),
            back,
        }
    }

    /// With the numbers that the object had before a section cut it.
    pub(super) fn in_source(self, parts: &[Part], triangle: u32) -> Self {
        let Some(part) = parts.get(self.object) else { return self };
        let weights = part.source_weights(triangle).map(|to_source| (to_source * Vec3::from(self.weights)).into());
        Self {
            object: part.source as usize,
            face: self.face.and_then(|face| part.source_face(face as u32)).map(|face| face as usize),
            triangle: self.triangle.and(part.source_triangle(triangle)).map(|triangle| triangle as usize),
            weights: weights.unwrap_or(self.weights),
            ..self
        }
    }
}
