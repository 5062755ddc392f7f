//! A frame's lights, in eye space.

use glam::Vec3;

use super::ambient::Ambience;
use super::fixed_function::FixedLamp;
use super::light::EyeLight;
use super::material::{AlphaMode, MaterialState};
use super::point::{LightAccumulator, SurfacePoint};
use super::{pbr, phong};
use crate::render::effects::shadows::ShadowMap;
use crate::render::eye_space::EyeSpace;
use crate::scene::Light;
use crate::simd::*;

/// The weights of red, green and blue in brightness.
pub(crate) const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

pub(crate) struct Lighting<'a> {
    pub perspective: bool,
    /// Those that cast shadows come last.
    lights: Vec<EyeLight<'a>>,
    first_casting: usize,
    /// The same lights in the same order, for fixed-function shading.
    pub fixed_lamps: Vec<FixedLamp>,
    pub ambience: &'a Ambience,
}

/// What only some metallic-roughness materials have, and the lights are gone through again for.
#[derive(Clone, Copy)]
pub(super) enum Layer {
    /// The diffuse light that Fresnel's term takes at a slant, of which a weakened mirror leaves a part.
    GrazingDiffuse,
    /// All the light that falls on it.
    Diffuse,
    Sheen,
    Clearcoat,
}

impl<'a> Lighting<'a> {
    /// `shadows` holds the maps of each light that casts any.
    pub fn new(described: &[Light], shadows: Vec<Vec<ShadowMap<'a>>>, ambience: &'a Ambience, eye: &EyeSpace) -> Self {
        let lights_that = |cast: bool| described.iter().filter(move |light| light.shadows == cast);
        let in_eye_space = |light| EyeLight::new(light, eye);
        let mut lights: Vec<EyeLight<'a>> = lights_that(false).filter_map(in_eye_space).collect();
        let first_casting = lights.len();
        lights.extend(
            lights_that(true).filter_map(in_eye_space).zip(shadows).map(|(light, maps)| light.with_shadow_maps(maps)),
        );
        let fixed = lights_that(false).chain(lights_that(true));
        let fixed_lamps = fixed.filter_map(|light| FixedLamp::new(light, eye)).collect();
        Self { perspective: eye.perspective, lights, first_casting, fixed_lamps, ambience }
    }

    #[inline(always)]
    pub fn to_viewer<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        if self.perspective { -position.normalize() } else { Vec3s::splat(simd, Vec3::Z) }
    }

    pub fn casting(&self) -> &[EyeLight<'a>] {
        &self.lights[self.first_casting..]
    }

    /// Under fixed-function shading, where a blended surface is drawn in one pass.
    pub fn casting_on(&self, material: &MaterialState) -> &[EyeLight<'a>] {
        if material.alpha_mode == AlphaMode::Blend { &[] } else { self.casting() }
    }

    /// The group of all lights that cast no shadows, and then each of the others by itself.
    pub fn groups(&self) -> impl Iterator<Item = LightGroup<'_>> {
        let groups = std::iter::once(&self.lights[..self.first_casting]).chain(self.casting().chunks(1));
        groups.map(|lights| LightGroup { lights, ..self.all() })
    }

    pub fn all(&self) -> LightGroup<'_> {
        LightGroup { perspective: self.perspective, lights: &self.lights }
    }

    /// What a layer's lobe returns of all the lights, before its colour or Fresnel term. Shadows fall if there
    /// is a face normal.
    #[simd]
    pub(super) fn on_layer<S: Simd>(
        &self,
        simd: S,
        layer: Layer,
        point: &SurfacePoint<S>,
        face_normal: Option<&Vec3s<S>>,
    ) -> Vec3s<S> {
        let (at, roughness) =
            (LightAccumulator::new(simd, &[*point], self.perspective), Interleaved([point.roughness]));
        let mut sum = Vec3s::splat(simd, Vec3::ZERO);
        for source in &self.lights {
            let light = source.sample(simd, &at);
            let cosines = pbr::Cosines::new(&light, &at);
            let lobe = match layer {
                Layer::GrazingDiffuse => cosines.grazing(),
                Layer::Diffuse => Interleaved::splat(simd, 1.0),
                Layer::Sheen => cosines.charlie(roughness),
                Layer::Clearcoat => cosines.ggx(roughness.at_least(pbr::LEAST_ROUGHNESS)),
            };
            let mut returned = (lobe * light.irradiance).0[0] * self.ambience.pbr_gain;
            if let Some(&face_normal) = face_normal {
                returned *= source.shadow_visibility(simd, point.position, face_normal);
            }
            sum = Vec3s::splat(simd, source.color).fma(returned, sum);
        }
        sum
    }

    /// The specular and the grazing light of a lobe that is stretched along a unit tangent, with α along and across that.
    #[simd]
    pub(super) fn on_brushed<S: Simd>(
        &self,
        simd: S,
        point: &SurfacePoint<S>,
        (tangent, alphas): (Vec3s<S>, [F32s<S>; 2]),
        face_normal: Option<&Vec3s<S>>,
    ) -> [Vec3s<S>; 2] {
        let (at, to_viewer) =
            (LightAccumulator::new(simd, &[*point], self.perspective), self.to_viewer(simd, point.position));
        let (normal, mut sums) = (at.normal.vector(0), [Vec3s::splat(simd, Vec3::ZERO); 2]);
        for source in &self.lights {
            let light = source.sample(simd, &at);
            let lobe =
                pbr::anisotropic_ggx([tangent, normal.cross(tangent), normal], [light.direction(), to_viewer], alphas);
            let mut returned = lobe * light.irradiance.0[0];
            if let Some(&face_normal) = face_normal {
                returned *= source.shadow_visibility(simd, point.position, face_normal);
            }
            let (color, grazing) = (Vec3s::splat(simd, source.color), pbr::Cosines::new(&light, &at).grazing().0[0]);
            sums = [color.fma(returned.fma(-grazing, returned), sums[0]), color.fma(returned * grazing, sums[1])];
        }
        sums
    }

    /// Of all the light that would fall on a level floor, by brightness.
    #[simd]
    pub fn fraction_reaching<S: Simd>(
        &self,
        simd: S,
        position: Vec3s<S>,
        up: Vec3s<S>,
        sky_visibility: F32s<S>,
    ) -> F32s<S> {
        // The rig's lights stand for soft boxes. Those that cast no shadow of their own count as sky.
        let (lights, sky) = match self.ambience.has_rig {
            _ if self.casting().is_empty() && (self.ambience.has_rig || self.lights.is_empty()) => {
                return sky_visibility;
            }
            true => (self.casting(), F32s::splat(simd, 0.6)),
            false => (&self.lights[..], self.ambience.phong.irradiance(simd, up).dot(Vec3s::splat(simd, LUMINANCE))),
        };
        let at = LightAccumulator::new(
            simd,
            &[SurfacePoint { position, normal: up, ..SurfacePoint::dark(simd) }],
            self.perspective,
        );
        let (mut total, mut reaching) = (sky + f32::MIN_POSITIVE, sky.fma(sky_visibility, f32::MIN_POSITIVE));
        for source in lights {
            let brightness = source.sample(simd, &at).irradiance.0[0] * source.color.dot(LUMINANCE);
            (total, reaching) =
                (total + brightness, brightness.fma(source.shadow_visibility(simd, position, up), reaching));
        }
        reaching / total
    }
}

/// Some of a frame's lights.
pub(crate) struct LightGroup<'a> {
    perspective: bool,
    lights: &'a [EyeLight<'a>],
}

impl LightGroup<'_> {
    /// Sums the light at the first `count` vectors of points, and at one more if that is odd. Shadows fall
    /// on those that have a face normal.
    #[inline(always)]
    pub fn illuminate<S: Simd>(
        &self,
        simd: S,
        material: &MaterialState,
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
        material: &MaterialState,
        points: &mut [SurfacePoint<S>],
        face_normals: &[Vec3s<S>],
    ) {
        let is_pbr = EXTRAS && material.pbr.is_some();
        for (first, points) in (0..).step_by(N).zip(points.as_chunks_mut::<N>().0) {
            let mut accumulator = LightAccumulator::new(simd, points, self.perspective);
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
