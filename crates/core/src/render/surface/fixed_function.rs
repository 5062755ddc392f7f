//! The lighting equation of OpenGL 1.x, with a local viewer and one side lit.

use glam::{DVec3, Vec3};

use super::light::BRIGHTEST;
use super::lighting::Lighting;
use super::material::MaterialState;
use crate::angle;
use crate::render::eye_space::EyeSpace;
use crate::scene::{Emitter, Falloff, FixedFunctionTerms, Light};
use crate::simd::*;

/// A lamp in eye space, with its colours in levels.
pub(crate) struct FixedLamp {
    ambient: Vec3,
    diffuse: Vec3,
    specular: Vec3,
    /// Toward it, if it is directional, and else its position.
    place: Vec3,
    /// Absent if it is directional.
    attenuation: Option<[f32; 3]>,
    /// Against the way that its light travels; the cosine at which that ends; and its exponent.
    spot: Option<(Vec3, f32, f32)>,
}

impl FixedLamp {
    /// `None` for an ambient light.
    pub fn new(light: &Light, eye: &EyeSpace) -> Option<Self> {
        let FixedFunctionTerms { ambient, specular, attenuation, exponent } = light.fixed_function;
        let against = |direction: DVec3| -(eye.rotation * direction.normalize()).as_vec3();
        let [constant, linear, quadratic] = attenuation.unwrap_or(match light.falloff {
            Falloff::None => [1.0, 0.0, 0.0],
            Falloff::Linear => [0.0, 1.0, 0.0],
            Falloff::Quadratic => [0.0, 0.0, 1.0],
        });
        let in_eye_units = [constant.into(), f64::from(linear) * eye.unit, f64::from(quadratic) * eye.unit * eye.unit];
        let local = |position| {
            (eye.point_to_eye(position).clamp_length_max(1e18).as_vec3(), Some(in_eye_units.map(|term| term as f32)))
        };
        let ((place, attenuation), spot) = match light.emitter {
            Emitter::Ambient => return None,
            Emitter::Directional { direction } => ((against(direction), None), None),
            Emitter::Point { position } => (local(position), None),
            Emitter::Spot { position, direction, cone: [_, outer] } => {
                (local(position), Some((against(direction), angle::cos(outer) as f32, exponent)))
            }
        };
        let [ambient, diffuse, specular] = [ambient, Some(light.color), specular.or(Some(light.color))].map(|color| {
            (color.map_or(Vec3::ZERO, |color| color.levels()) * light.intensity).min(Vec3::splat(BRIGHTEST))
        });
        Some(Self { ambient, diffuse, specular, place, attenuation, spot })
    }

    /// The unit vector toward it, and the fraction of its light that arrives.
    #[inline(always)]
    fn reach<S: Simd>(&self, simd: S, position: Vec3s<S>) -> (Vec3s<S>, F32s<S>) {
        let Some(attenuation) = self.attenuation else {
            return (Vec3s::splat(simd, self.place), F32s::splat(simd, 1.0));
        };
        let way = Vec3s::splat(simd, self.place) - position;
        let distance = way.length();
        let (to_light, mut fraction) =
            (way * distance.recip(), polynomial(distance, attenuation).at_least(1e-12).recip());
        if let Some((axis, least_cosine, exponent)) = self.spot {
            let cosine = to_light.dot(Vec3s::splat(simd, axis));
            fraction = (fraction * power(cosine, exponent)).only(cosine.simd_ge(least_cosine));
        }
        (to_light, fraction)
    }
}

/// The corners of sixteen triangles, ready to be lit.
pub(crate) struct LitCorners<S: Simd> {
    positions: [Vec3s<S>; 3],
    normals: [Vec3s<S>; 3],
    to_viewer: [Vec3s<S>; 3],
}

impl<S: Simd> LitCorners<S> {
    #[inline(always)]
    pub fn new(simd: S, lighting: &Lighting<'_>, positions: [Vec3s<S>; 3], normals: [Vec3s<S>; 3]) -> Self {
        Self { positions, normals, to_viewer: unrolled!(3, |corner| lighting.to_viewer(simd, positions[corner])) }
    }

    /// What some lamps add to a colour, clamped.
    #[simd]
    pub fn colors(&self, simd: S, material: &MaterialState, base: Vec3, lamps: &[FixedLamp]) -> [Vec3s<S>; 3] {
        let mut sums = [Vec3s::splat(simd, base); 3];
        for lamp in lamps {
            let [ambient, diffuse, specular] =
                [lamp.ambient * material.ambient, lamp.diffuse * material.diffuse, lamp.specular * material.specular];
            for (corner, sum) in sums.iter_mut().enumerate() {
                let (normal, (to_light, fraction)) = (self.normals[corner], lamp.reach(simd, self.positions[corner]));
                let n_dot_l = normal.dot(to_light).at_least(0.0);
                let mut color = Vec3s::splat(simd, diffuse).fma(n_dot_l, Vec3s::splat(simd, ambient));
                if specular != Vec3::ZERO {
                    let half = to_light + self.to_viewer[corner];
                    let highlight = power(normal.dot(half) / half.length(), material.shininess);
                    color = Vec3s::splat(simd, specular).fma(highlight.only(n_dot_l.simd_gt(0.0)), color);
                }
                *sum = color.fma(fraction, *sum);
            }
        }
        unrolled!(3, |corner| sums[corner].saturate())
    }
}

/// Of a cosine, which counts as zero where it is negative.
#[inline(always)]
fn power<S: Simd>(cosine: F32s<S>, exponent: f32) -> F32s<S> {
    exp2((log2(cosine.at_least(1e-30).at_most(1.0)) * exponent).at_least(-100.0))
}
