//! Lambert's diffuse term, and the highlight of Blinn-Phong or Phong.

use super::ambient::AmbientLight;
use super::light::LightSample;
use super::point::LightAccumulator;
use crate::scene::Reflection;
use crate::simd::*;

/// Adds one light. A highlight comes with its [`Highlight::least_n_dot_l`].
#[inline(always)]
pub(super) fn reflect<S: Simd, const N: usize>(
    light: &LightSample<S, N>,
    specular: Option<(&Highlight, Interleaved<S, N>)>,
    points: &mut LightAccumulator<S, N>,
) {
    points.diffuse_light = light.color.fma(light.irradiance, points.diffuse_light);

    let Some((highlight, least_n_dot_l)) = specular else { return };
    let step = highlight.lobe_less_one(points, light);
    // Most points are far from any highlight.
    let in_highlight = light.n_dot_l.exceeds(least_n_dot_l).and(step.exceeds(highlight.exponent.negligible_step));
    if in_highlight.any() {
        let power = highlight.exponent.raise(step.at_most(0.0).only(in_highlight));
        points.specular_light = light.color.fma((light.attenuation * power).only(in_highlight), points.specular_light);
    }
}

pub(super) struct Highlight {
    by_half_vector: bool,
    /// The power to which the lobe is raised.
    exponent: Exponent,
    /// Of the GGX lobe that is as wide.
    roughness: f32,
    /// The lobe's integral over π: what it returns of a uniform light.
    albedo: f32,
}

/// The exponent on the half vector's cosine that gives as wide a highlight.
fn blinn_exponent(reflection: Reflection, shininess: f32) -> f32 {
    if reflection == Reflection::Phong { 4.0 * shininess } else { shininess }
}

/// By Walter et al.'s rule, α² = 2 / (exponent + 2).
pub(super) fn roughness_of(reflection: Reflection, shininess: f32) -> f32 {
    (2.0 / (blinn_exponent(reflection, shininess) + 2.0)).sqrt().sqrt()
}

impl Highlight {
    pub fn new(reflection: Reflection, shininess: f32) -> Self {
        let by_half_vector = reflection != Reflection::Phong;
        Self {
            by_half_vector,
            exponent: Exponent::new(if by_half_vector { shininess / 2.0 } else { shininess }),
            roughness: roughness_of(reflection, shininess),
            albedo: (8.0 / (blinn_exponent(reflection, shininess) + 2.0)).min(1.0),
        }
    }

    /// The specular light from an environment. Ambient light gives no highlight, and a map of one colour must light
    /// as that does. So only what stands out from its surroundings counts.
    #[simd]
    pub fn of_environment<S: Simd>(&self, simd: S, ambient: &AmbientLight, mirror_direction: Vec3s<S>) -> Vec3s<S> {
        let lobe = ambient.radiance(simd, mirror_direction, F32s::splat(simd, self.roughness));
        (lobe - lobe.at_most(ambient.irradiance(simd, mirror_direction))) * F32s::splat(simd, self.albedo)
    }

    /// The least n · l at which there is a highlight. The half vector too must be on the lit side.
    #[inline(always)]
    pub fn least_n_dot_l<S: Simd, const N: usize>(&self, n_dot_v: Interleaved<S, N>) -> Interleaved<S, N> {
        (n_dot_v * if self.by_half_vector { -1.0 } else { 0.0 }).at_least(0.0)
    }

    /// Both cosines follow from the dot products of n, l and v, with no vector to build or normalise.
    #[inline(always)]
    fn lobe_less_one<S: Simd, const N: usize>(
        &self,
        points: &LightAccumulator<S, N>,
        light: &LightSample<S, N>,
    ) -> Interleaved<S, N> {
        let half_length_squared = light.half_length_squared(points);
        if self.by_half_vector {
            // (n · h)², as h = (l + v) / |l + v|.
            let along_half = light.n_dot_l + points.n_dot_v;
            along_half.fma(along_half, -half_length_squared) / half_length_squared
        } else {
            // r · v, as r = 2 (n · l) n - l.
            (light.n_dot_l + light.n_dot_l).fma(points.n_dot_v, half_length_squared * -0.5)
        }
    }
}
