//! Image-based lighting: the light from all around, in eye space.

use glam::{DMat3, Mat3, Vec3};

use super::light::BRIGHTEST;
use crate::environment::Environment;
use crate::picture::Color;
use crate::render::color_space::ColorSpace;
use crate::render::eye_space::EyeSpace;
use crate::scene::{FittedCamera, Light, LightRig, Scene, default_view_axes};
use crate::simd::*;

/// The light from all around, for each kind of material.
#[derive(Default)]
pub(crate) struct Ambience {
    pub phong: AmbientLight,
    /// It differs only under the studio rig, whose lights are then dimmed by the gain.
    pub pbr: AmbientLight,
    pub pbr_gain: f32,
    pub has_rig: bool,
}

impl Ambience {
    pub fn constant_of(lights: &[Light], space: ColorSpace) -> Vec3 {
        space.color(Color(Scene::ambient_light(lights))).min(Vec3::splat(BRIGHTEST))
    }

    /// Makes now the maps that [`new`](Self::new) will want.
    pub fn prefilter(scene: &Scene, any_pbr: bool) {
        let studio = Self::adds_studio(scene, any_pbr).then(Environment::studio);
        scene.environment.iter().chain(&studio).for_each(|environment| _ = environment.prefiltered());
    }

    fn adds_studio(scene: &Scene, any_pbr: bool) -> bool {
        any_pbr && scene.has_rig() && scene.rig == LightRig::Studio
    }

    pub fn new(scene: &Scene, fitted: &FittedCamera, eye: &EyeSpace, constant: Vec3, any_pbr: bool) -> Self {
        let phong =
            AmbientLight::new(constant, scene.environment.clone(), scene.scene_to_map() * eye.rotation.transpose());
        let has_rig = scene.has_rig();
        if !Self::adds_studio(scene, any_pbr) {
            return Self { pbr: phong.clone(), phong, pbr_gain: 1.0, has_rig };
        }
        // Metal needs something to mirror, so it also gets the studio environment, which moves with the rig. Both are
        // dimmed, so that together they do not burn white out.
        let mut studio = Environment::studio();
        studio.intensity = 0.6;
        let eye_to_map = default_view_axes() * scene.rig_to_scene(fitted).transpose() * eye.rotation.transpose();
        Self { phong, pbr: AmbientLight::new(Vec3::ZERO, Some(studio), eye_to_map), pbr_gain: 0.21, has_rig }
    }
}

/// The fraction of that light that arrives.
#[derive(Clone, Copy)]
pub(crate) struct Occlusion<S: Simd> {
    pub diffuse: Vec3s<S>,
    /// About the mirror direction.
    pub specular: F32s<S>,
    /// What other surfaces give in place of the rest, to each of those two.
    pub bounced: Option<[Vec3s<S>; 2]>,
}

impl<S: Simd> Occlusion<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self::from_parts([F32s::splat(simd, 1.0); 4])
    }

    #[inline(always)]
    pub fn from_parts(parts: [F32s<S>; 4]) -> Self {
        Self { diffuse: Vec3s::truncate(parts), specular: parts[3], bounced: None }
    }

    /// From that under an open sky.
    #[inline(always)]
    pub fn irradiance(&self, open: Vec3s<S>) -> Vec3s<S> {
        match self.bounced {
            Some([diffuse, _]) => open.mul_add(self.diffuse, diffuse),
            None => open * self.diffuse,
        }
    }

    #[inline(always)]
    pub fn mirrored(&self, open: Vec3s<S>) -> Vec3s<S> {
        match self.bounced {
            Some([_, specular]) => open.fma(self.specular, specular),
            None => open * self.specular,
        }
    }

    /// With a baked map's. That tells of the same hollows, so the darker stands.
    #[inline(always)]
    pub fn at_most(&self, baked: F32s<S>) -> Self {
        let mut bounced = self.bounced;
        for light in bounced.iter_mut().flatten() {
            *light = *light * (baked / self.diffuse.y.at_least(1e-3)).at_most(1.0);
        }
        Self { diffuse: self.diffuse.at_most(Vec3s::grey(baked)), specular: self.specular.at_most(baked), bounced }
    }
}

/// The ambient lights, which are an environment of one colour, plus any map.
#[derive(Clone, Default)]
pub(crate) struct AmbientLight {
    constant: Vec3,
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

    /// Irradiance on a normal, and radiance about a direction.
    #[inline(always)]
    pub fn both<S: Simd>(&self, simd: S, directions: [Vec3s<S>; 2], roughness: F32s<S>) -> [Vec3s<S>; 2] {
        let constant = Vec3s::splat(simd, self.constant);
        let Some((environment, to_map)) = &self.environment else { return [constant; 2] };
        let directions = unrolled!(2, |nth| directions[nth].transform(to_map, Vec3::ZERO));
        let mapped = environment.prefiltered().both(simd, &directions, roughness);
        unrolled!(2, |nth| mapped[nth].fma(F32s::splat(simd, environment.intensity), constant))
    }

    /// The map alone, at its full resolution.
    #[inline(always)]
    pub fn panorama<S: Simd>(&self, simd: S, direction: Vec3s<S>) -> Vec3s<S> {
        let Some((environment, to_map)) = &self.environment else { return Vec3s::splat(simd, Vec3::ZERO) };
        environment.panorama().radiance(simd, direction.transform(to_map, Vec3::ZERO))
            * F32s::splat(simd, environment.intensity)
    }
}
