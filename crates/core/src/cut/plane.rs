//! The cutting plane, with coordinates of its own.

use glam::{DVec2, DVec3};

use crate::scene::{Object, Scene, Subject};

#[derive(PartialEq)]
pub(crate) struct Plane {
    /// Of unit length, toward the side that is cut away.
    pub normal: DVec3,
    /// The point of the plane that is nearest the middle of the model.
    pub origin: DVec3,
    /// Counter-clockwise about the normal.
    axes: [DVec3; 2],
    /// The longest side of the model's box.
    pub model_size: f64,
}

impl Plane {
    /// The scene must have objects.
    pub fn new(scene: &Scene, [a, b, c, offset]: [f64; 4]) -> Self {
        let (normal, [min, max]) = (DVec3::new(a, b, c), Subject::framed_by(scene, &scene.camera).bounds());
        let (middle, across) = (min.midpoint(max), normal.any_orthonormal_vector());
        let origin = middle + normal * (offset - normal.dot(middle));
        Self { normal, origin, axes: [across, normal.cross(across)], model_size: (max - min).max_element() }
    }

    /// The gradient and offset of height above the plane, in the coordinates of an object's mesh.
    pub fn height_in(&self, object: &Object) -> (DVec3, f64) {
        let placement = &object.transform.0;
        (placement.matrix3.transpose() * self.normal, self.normal.dot(placement.translation - self.origin))
    }

    /// From one of the own positions of an object's mesh.
    pub fn project(&self, object: &Object, position: DVec3) -> DVec2 {
        let placement = &object.transform.0;
        let offset = placement.transform_point3(object.mesh.0.origin) - self.origin + placement.matrix3 * position;
        self.axes.map(|axis| axis.dot(offset)).into()
    }

    /// From the origin, in the scene.
    pub fn offset_to(&self, point: DVec2) -> DVec3 {
        self.axes[0] * point.x + self.axes[1] * point.y
    }
}
