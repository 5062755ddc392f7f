//! The light from all around.

use glam::DVec3;

use super::microfacets::{distribution, integral};

pub struct Surroundings {
    pub ambient: DVec3,
    /// The radiance that comes from each direction. Only metallic-roughness surfaces are lit by it here.
    pub environment: Option<Box<dyn Fn(DVec3) -> DVec3>>,
}

impl Surroundings {
    pub fn is_dark(&self) -> bool {
        self.ambient == DVec3::ZERO && self.environment.is_none()
    }

    /// The first of Karis's split sums: the mean over a GGX lobe that is seen head on. At roughness 1 that is the
    /// irradiance over π.
    pub fn mean_about(&self, axis: DVec3, roughness: f64) -> DVec3 {
        let Some(radiance) = &self.environment else { return self.ambient };
        let weight = |l: DVec3| DVec3::splat(distribution(roughness, axis.dot((l + axis).normalize())));
        let sum = integral(roughness, axis, axis, |l| weight(l) * radiance(l));
        self.ambient + sum / integral(roughness, axis, axis, weight)
    }

    /// The share by which a renderer's tables may be off, in the light that a surface returns of this.
    pub fn tolerance(&self) -> f64 {
        if self.environment.is_some() { 0.05 } else { 0.03 }
    }
}
