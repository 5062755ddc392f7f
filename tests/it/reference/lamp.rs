//! Directional, point and spot lights.

use glam::DVec3;
use softshade::Falloff;

pub struct Lamp {
    pub color: DVec3,
    /// `None` for a directional light.
    pub position: Option<DVec3>,
    pub direction: DVec3,
    pub falloff: Falloff,
    /// Inner and outer half-angle in degrees, for a spot.
    pub cone: Option<[f64; 2]>,
    pub shadows: bool,
}

impl Lamp {
    /// The unit vector toward it.
    pub fn seen_from(&self, point: DVec3) -> DVec3 {
        self.position.map_or(-self.direction, |lamp| lamp - point).normalize()
    }

    /// What arrives at a point, if nothing is in the way.
    pub fn light_at(&self, point: DVec3) -> DVec3 {
        let falloff = match (self.position, self.falloff) {
            (Some(lamp), Falloff::Linear) => 1.0 / lamp.distance(point),
            (Some(lamp), Falloff::Quadratic) => 1.0 / lamp.distance_squared(point),
            _ => 1.0,
        };
        let spot = self.cone.map_or(1.0, |cone| {
            let [inner, outer] = cone.map(|degrees| degrees.to_radians().cos());
            let cosine = -self.seen_from(point).dot(self.direction.normalize());
            ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
        });
        self.color * falloff * spot
    }
}
