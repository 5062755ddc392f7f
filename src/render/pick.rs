//! What lies under a pixel.

use glam::{DVec2, DVec3};

use super::eye_space::EyeSpace;
use super::geometry::ScenePrimitive;
use crate::error::Result;
use crate::mesh::blend;
use crate::scene::Scene;

/// The surface at a pixel's centre, from [`Renderer::pick`](super::Renderer::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// A place in [`Scene::objects`].
    pub object: usize,
    /// The face's place in its file or builder, from 0.
    pub face: usize,
    /// A place in [`Mesh::triangles`](crate::Mesh::triangles); `None` on a line or point.
    pub triangle: Option<usize>,
    /// Barycentric weights for the triangle's three vertices. On a line, the first two are for its ends.
    pub weights: [f32; 3],
    /// In the scene's coordinates.
    pub position: [f64; 3],
    /// The unit normal that shading uses, in the scene's coordinates, on the side that is seen, before any normal map.
    pub normal: [f32; 3],
    /// Whether the face is seen from behind.
    pub back: bool,
}

impl Hit {
    /// `triangle` counts in file order.
    pub(super) fn new(
        scene: &Scene,
        view: &EyeSpace,
        pixel: [u32; 2],
        source: ScenePrimitive,
        triangle: usize,
    ) -> Result<Self> {
        let object = &scene.objects[source.instance as usize];
        let mesh = &object.mesh.0;
        let cut = &mesh.topology.triangles[triangle];
        let (start, direction) = view.ray(DVec2::from(pixel.map(f64::from)) + 0.5);
        let [a, b, c] = cut.corners.map(|corner| {
            let position = mesh.positions[mesh.topology.faces.vertex_of_corner[corner as usize] as usize];
            object.transform.0.transform_point3(mesh.origin + position.as_dvec3()) - start
        });

        let face_normal = (b - a).cross(c - a);
        let weights = if cut.is_stroke() {
            let (from_ray, along) = (a.reject_from(direction), (b - a).reject_from(direction));
            let share = (-from_ray.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            DVec3::new(1.0 - share, share, 0.0)
        } else {
            // Coverage is snapped and the ray is not, so it may pass a hair outside.
            let volumes = [(b, c), (c, a), (a, b)].map(|(from, to)| direction.dot(from.cross(to - from)));
            let weights =
                (DVec3::from(volumes) * direction.dot(face_normal).signum()).max(DVec3::splat(f64::MIN_POSITIVE));
            weights / weights.element_sum()
        };

        let side = if source.id.is_back() { -1.0 } else { 1.0 };
        let normal = match object.vertex_normals()? {
            _ if cut.is_stroke() => -direction.normalize().as_vec3(),
            Some(normals) => {
                let placed =
                    normals.at_corners(triangle).map(|normal| object.transform.for_normals() * normal.as_dvec3());
                blend(placed.map(|normal| normal.normalize_or_zero().as_vec3()), weights.as_vec3().into()) * side
            }
            None => (face_normal * -direction.dot(face_normal).signum()).normalize_or(-direction.normalize()).as_vec3(),
        };
        Ok(Self {
            object: source.instance as usize,
            face: cut.face as usize,
            triangle: (!cut.is_stroke()).then_some(triangle),
            weights: weights.as_vec3().into(),
            position: (start + a * weights.x + b * weights.y + c * weights.z).into(),
            normal: normal.into(),
            back: source.id.is_back(),
        })
    }
}
