//! A frame's lights, in eye space.

use glam::Vec3;

use super::light::{BRIGHTEST, EyeLight};
use super::material::MaterialState;
use super::pbr;
use super::phong;
use super::point::{LightAccumulator, SurfacePoint};
use crate::render::eye_space::EyeSpace;
use crate::scene::{Emitter, Light, Pose, Scene};
use crate::simd::*;

pub(crate) struct Lighting {
    perspective: bool,
    studio: bool,
    /// Those that cast shadows come last.
    lights: Vec<EyeLight>,
    first_casting: usize,
    /// The sum of all ambient lights.
    pub ambient: Vec3,
}

impl Lighting {
    /// The shadow maps are still to be drawn.
    pub fn new(scene: &Scene, pose: &Pose, eye: &EyeSpace, with_shadows: bool) -> Self {
        let described = scene.lights_in_effect(pose);
        let casts = |light: &Light| with_shadows && light.shadows;
        let lights_that = |cast: bool| {
            described.iter().filter(move |light| casts(light) == cast).filter_map(|light| EyeLight::new(light, eye))
        };
        let mut lights: Vec<EyeLight> = lights_that(false).collect();
        let first_casting = lights.len();
        lights.extend(lights_that(true));
        let ambient = described
            .iter()
            .filter(|light| light.emitter == Emitter::Ambient)
            .map(|light| light.color.0 * light.intensity);
        Self {
            perspective: eye.perspective,
            studio: scene.lights.is_empty(),
            lights,
            first_casting,
            ambient: ambient.sum::<Vec3>().min(Vec3::splat(BRIGHTEST)),
        }
    }

    pub fn casting(&self) -> &[EyeLight] {
        &self.lights[self.first_casting..]
    }

    pub fn casting_mut(&mut self) -> &mut [EyeLight] {
        &mut self.lights[self.first_casting..]
    }

    /// The group of all lights that cast no shadows, and then each of the others by itself.
    pub fn groups(&self) -> impl Iterator<Item = LightGroup<'_>> {
        let steady = LightGroup { lights: &self.lights[..self.first_casting], ..self.all() };
        std::iter::once(steady).chain(self.casting().chunks(1).map(|lights| LightGroup {
            lights,
            with_surroundings: false,
            ..self.all()
        }))
    }

    pub fn all(&self) -> LightGroup<'_> {
        LightGroup { lighting: self, lights: &self.lights, with_surroundings: true }
    }
}

/// Some of a frame's light.
pub(crate) struct LightGroup<'a> {
    lighting: &'a Lighting,
    lights: &'a [EyeLight],
    /// Whether it includes what a metallic-roughness material mirrors.
    with_surroundings: bool,
}

impl LightGroup<'_> {
    /// Sums the light at the first `count` vectors of points, and at one more if that is odd. Shadows fall
    /// on those that have a face normal.
    #[inline(always)]
    pub fn illuminate<S: Simd>(
        &self,
        simd: S,
        material: &MaterialState<'_>,
        points: &mut [SurfacePoint<S>],
        count: usize,
        face_normals: &[Vec3s<S>],
    ) {
        let (extras, pairs) = (material.pbr.is_some() || !face_normals.is_empty(), count.next_multiple_of(2));
        // Where a vector takes several registers, those are interleaved already.
        if const { is_one_register::<S>() } {
            let sum = if extras { Self::sum::<S, 2, true> } else { Self::sum::<S, 2, false> };
            sum(self, simd, material, &mut points[..pairs], face_normals);
        } else {
            let sum = if extras { Self::sum::<S, 1, true> } else { Self::sum::<S, 1, false> };
            sum(self, simd, material, &mut points[..count], face_normals);
        }
    }

    /// Without `EXTRAS`, which are shadows and the metallic-roughness model, more stays in registers.
    #[simd]
    fn sum<S: Simd, const N: usize, const EXTRAS: bool>(
        &self,
        simd: S,
        material: &MaterialState<'_>,
        points: &mut [SurfacePoint<S>],
        face_normals: &[Vec3s<S>],
    ) {
        let is_pbr = EXTRAS && material.pbr.is_some();
        for (first, points) in (0..).step_by(N).zip(points.as_chunks_mut::<N>().0) {
            let mut accumulator = LightAccumulator::new(simd, points, self.lighting.perspective);
            let roughness = Interleaved(unrolled!(N, |nth| points[nth].roughness)).at_least(pbr::LEAST_ROUGHNESS);
            let specular = material.highlight.as_ref().map(
                #[inline(always)]
                |highlight| (highlight, highlight.least_n_dot_l(accumulator.n_dot_v)),
            );
            for source in self.lights {
                let mut light = source.sample(simd, &accumulator);
                if !light.irradiance.exceeds(0.0).any() {
                    continue;
                }
                if EXTRAS && !source.shadow_maps.is_empty() {
                    let mut visibility = Interleaved::splat(simd, 1.0);
                    for ((visibility, point), normal) in
                        visibility.0.iter_mut().zip(&*points).zip(face_normals.iter().skip(first))
                    {
                        *visibility = source.shadow_visibility(simd, point.position, *normal);
                    }
                    (light.attenuation, light.irradiance) =
                        (light.attenuation * visibility, light.irradiance * visibility);
                }
                if is_pbr {
                    pbr::reflect(&light, roughness, &mut accumulator);
                } else {
                    phong::reflect(&light, specular, &mut accumulator);
                }
            }
            if is_pbr && self.with_surroundings {
                pbr::mirror_surroundings(self.lighting.ambient, self.lighting.studio, roughness, &mut accumulator);
            }
            for (nth, point) in points.iter_mut().enumerate() {
                point.diffuse_light = accumulator.diffuse_light.vector(nth);
                point.specular_light = accumulator.specular_light.vector(nth);
                if is_pbr {
                    point.grazing_light = accumulator.grazing_light.vector(nth);
                }
            }
        }
    }
}
