//! Image-based lighting: the light from all around, in eye space.

use glam::{DMat3, Mat3, Vec3};

use crate::environment::Environment;
use crate::simd::*;

/// The ambient lights, which are an environment of one colour, plus any map.
#[derive(Clone)]
pub(crate) struct AmbientLight {
    pub constant: Vec3,
    /// With the rotation from eye space to its map.
    environment: Option<(Environment, Mat3)>,
}

impl AmbientLight {
    /// Prefilters the map now, so that no tile has to.
    pub fn new(constant: Vec3, environment: Option<Environment>, eye_to_map: DMat3) -> Self {
        environment.iter().for_each(|environment| _ = environment.prefiltered());
        Self { constant, environment: environment.map(|environment| (environment, eye_to_map.as_mat3())) }
    }

    pub fn has_map(&self) -> bool {
        self.environment.is_some()
    }

    /// Over π, on surfaces with these normals.
    #[inline(always)]
    pub fn irradiance<S: Simd>(&self, simd: S, normal: Vec3s<S>) -> Vec3s<S> {
        let constant = Vec3s::splat(simd, self.constant);
        let Some((environment, to_map)) = &self.environment else { return constant };
        let mapped = environment.prefiltered().irradiance(simd, normal.transform(to_map, Vec3::ZERO));
        mapped.fma(F32s::splat(simd, environment.intensity), constant)
    }

    /// The mean over the GGX lobe about each direction.
    #[inline(always)]
    pub fn radiance<S: Simd>(&self, simd: S, direction: Vec3s<S>, roughness: F32s<S>) -> Vec3s<S> {
        let constant = Vec3s::splat(simd, self.constant);
        let Some((environment, to_map)) = &self.environment else { return constant };
        let mapped = environment.prefiltered().radiance(simd, direction.transform(to_map, Vec3::ZERO), roughness);
        mapped.fma(F32s::splat(simd, environment.intensity), constant)
    }

    /// The map alone, at its full resolution.
    #[inline(always)]
    pub fn panorama<S: Simd>(&self, simd: S, direction: Vec3s<S>) -> Vec3s<S> {
        let Some((environment, to_map)) = &self.environment else { return Vec3s::splat(simd, Vec3::ZERO) };
        environment.panorama().radiance(simd, direction.transform(to_map, Vec3::ZERO))
            * F32s::splat(simd, environment.intensity)
    }
}
