//! The camera as the renderer needs it.
//!
//! *Eye space* has the eye at its origin, X to the right, Y up, and looks along -Z. Its unit is a
//! power of two near the distance of what is seen, so that squares and cubes of its lengths fit an
//! `f32` whether the scene is measured in nanometres or light years. Scaling by it is exact.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3};

use crate::scene::{Camera, FittedCamera, Scene};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EyeSpace {
    pub size: [u32; 2],
    /// That of the view, of which this may be one face.
    pub picture: [u32; 2],
    pub position: DVec3,
    /// Turns the world's directions into eye space.
    pub rotation: DMat3,
    /// Scene units per eye-space unit.
    pub unit: f64,
    pub perspective: bool,
    /// Pixels per unit of eye-space X and Y, at depth 1 under perspective. Y's is negative: rows run down.
    pub focal: DVec2,
    /// Where the view axis meets the picture, in pixels.
    pub centre: DVec2,
    /// Depths in eye space.
    pub near: f64,
    pub far: f64,
}

/// The points of eye space whose `normal · point + offset` is not negative.
#[derive(Clone, Copy)]
pub(crate) struct HalfSpace {
    pub normal: Vec3,
    pub offset: f32,
}

impl EyeSpace {
    pub fn new(scene: &Scene, camera: &Camera, fitted: &FittedCamera, size: [u32; 2]) -> Self {
        let perspective = fitted.perspective;
        let [closest, farthest] = object_distances(scene, fitted.position);
        // The target tells the scale best, as a floor may be vast. But any point of the view axis may be the
        // target: that of an OpenCV pose is 1e-16 away if the pose is nearly the identity, and 1e6 in a survey.
        let distance =
            fitted.position.distance(fitted.target).clamp((closest / 256.0).max(farthest * 1e-7), 16.0 * farthest);
        let unit = libm::ldexp(1.0, libm::frexp(distance).1);
        // Depth is kept as its reciprocal, so a very near plane costs no precision.
        let near = camera.near.unwrap_or(if perspective { 1e-5 * distance.min(closest) } else { 0.0 }) / unit;
        Self {
            size,
            picture: size,
            position: fitted.position,
            rotation: fitted.eye_to_scene().transpose(),
            unit,
            perspective,
            focal: fitted.focal * DVec2::new(1.0, -1.0) * if perspective { 1.0 } else { unit },
            centre: fitted.centre,
            near: if perspective { near.max(1e-9) } else { near },
            far: camera.far.map_or(f64::INFINITY, |far| far / unit),
        }
    }

    /// What a mirror shows, as the eye's own image would see it. The plane is a unit normal and a point on it.
    pub fn mirrored(&self, [normal, point]: [DVec3; 2]) -> Self {
        let reflection =
            DMat3::IDENTITY - DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * 2.0;
        Self {
            position: point + reflection * (self.position - point),
            rotation: self.rotation * reflection,
            ..self.clone()
        }
    }

    /// Such a plane, as the height of a point of eye space above it.
    pub fn plane_to_eye(&self, [normal, point]: [DVec3; 2]) -> HalfSpace {
        let normal = self.rotation * normal;
        HalfSpace { normal: normal.as_vec3(), offset: -normal.dot(self.point_to_eye(point)) as f32 }
    }

    /// In scene units, at so many of those from the eye.
    pub fn pixel_size(&self, distance: f64) -> f64 {
        (if self.perspective { distance } else { self.unit }) / self.focal.x.max(-self.focal.y)
    }

    pub fn point_to_eye(&self, point: DVec3) -> DVec3 {
        self.rotation * (point - self.position) / self.unit
    }

    /// The start and direction, in the scene, of the ray through a point of the picture. One step
    /// along it goes one scene unit deeper.
    pub fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let (to_scene, offset) = (self.rotation.transpose(), (pixel - self.centre) / self.focal);
        if self.perspective {
            (self.position, to_scene * offset.extend(-1.0))
        } else {
            (self.position + to_scene * offset.extend(0.0) * self.unit, to_scene * DVec3::NEG_Z)
        }
    }

    /// From a space that `to_world` places in the scene, with `origin` as its zero.
    pub fn to_eye(&self, to_world: &DAffine3, origin: DVec3) -> DAffine3 {
        let linear = self.rotation * to_world.matrix3 / self.unit;
        DAffine3::from_mat3_translation(linear, self.point_to_eye(to_world.transform_point3(origin)))
    }
}

/// From the eye to the far corner of each object's box: the least and the greatest. Both are 1 if there is no such distance.
fn object_distances(scene: &Scene, eye: DVec3) -> [f64; 2] {
    let corners = scene.objects.iter().map(|object| object.loose_bounds().map(|corner| (corner - eye).abs()));
    let distances = corners.map(|[a, b]| a.max(b).length()).filter(|&distance| distance > 0.0);
    distances.map(|distance| [distance; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([1.0; 2])
}
