//! A directional, point or spot light in eye space.

use glam::{DVec3, Vec3};

use super::point::{LightAccumulator, SurfacePoint};
use crate::angle;
use crate::render::effects::shadows::{ShadowMap, shadow_visibility};
use crate::render::eye_space::EyeSpace;
use crate::scene::{Emitter, Falloff, Light};
use crate::simd::*;

/// Colours are held to this, and distances to at least its reciprocal root, so that light stays
/// finite. A light that is skipped then gives the same bits as one that adds nothing.
pub(super) const BRIGHTEST: f32 = 1e12;

pub(crate) struct EyeLight<'a> {
    pub shadow_maps: Vec<ShadowMap<'a>>,
    pub color: Vec3,
    kind: LightKind,
}

enum LightKind {
    Distant { to_light: Vec3 },
    Local { position: Vec3, falloff: Falloff, range: Option<f32>, cone: Option<Cone> },
}

struct Cone {
    /// Against the way that the light travels.
    axis: Vec3,
    outer_cosine: f32,
    /// 1 / (cos inner - cos outer).
    sharpness: f32,
}

impl<'a> EyeLight<'a> {
    /// `None` for an ambient light.
    pub fn new(light: &Light, eye: &EyeSpace) -> Option<Self> {
        let against = |direction: DVec3| -(eye.rotation * direction.normalize()).as_vec3();
        let local = |position: DVec3, cone| {
            // Falloff counts in scene units.
            let scale = match light.falloff {
                Falloff::None => 1.0,
                Falloff::Linear => eye.unit,
                Falloff::Quadratic => eye.unit * eye.unit,
            };
            let position = eye.point_to_eye(position).clamp_length_max(1e18).as_vec3();
            let range = light.range.map(|range| (range / eye.unit) as f32);
            (LightKind::Local { position, falloff: light.falloff, range, cone }, scale)
        };
        let (kind, scale) = match light.emitter {
            Emitter::Ambient => return None,
            Emitter::Directional { direction } => (LightKind::Distant { to_light: against(direction) }, 1.0),
            Emitter::Point { position } => local(position, None),
            Emitter::Spot { position, direction, cone } => {
                let [inner, outer] = cone.map(angle::cos);
                let sharpness = (1.0 / (inner - outer).max(1e-9)) as f32;
                local(position, Some(Cone { axis: against(direction), outer_cosine: outer as f32, sharpness }))
            }
        };
        let color = light.color.0.as_dvec3() * f64::from(light.intensity) / scale;
        Some(Self { shadow_maps: Vec::new(), color: color.as_vec3().min(Vec3::splat(BRIGHTEST)), kind })
    }

    pub fn with_shadow_maps(self, shadow_maps: Vec<ShadowMap<'a>>) -> Self {
        Self { shadow_maps, ..self }
    }

    pub fn is_distant(&self) -> bool {
        matches!(self.kind, LightKind::Distant { .. })
    }

    /// Its light on some points if nothing is in the way, and the way to it from each.
    #[simd]
    pub fn on<S: Simd>(&self, simd: S, positions: &StoredVec3, normals: &StoredVec3) -> [StoredVec3; 2] {
        let point =
            SurfacePoint { position: positions.load(simd), normal: normals.load(simd), ..SurfacePoint::dark(simd) };
        let light = self.sample(simd, &LightAccumulator::new(simd, &[point], false));
        [(light.color.vector(0) * light.irradiance.0[0]).into(), light.to_light.vector(0).into()]
    }

    /// The fraction of the light that no shadow takes away.
    #[inline(always)]
    pub fn shadow_visibility<S: Simd>(&self, simd: S, position: Vec3s<S>, face_normal: Vec3s<S>) -> F32s<S> {
        shadow_visibility(simd, &self.shadow_maps, position, face_normal)
    }

    #[inline(always)]
    pub(super) fn sample<S: Simd, const N: usize>(
        &self,
        simd: S,
        points: &LightAccumulator<S, N>,
    ) -> LightSample<S, N> {
        let whole = Interleaved::splat(simd, 1.0);
        let (to_light, inverse_distance, attenuation) = match &self.kind {
            LightKind::Distant { to_light } => (InterleavedVec3::splat(simd, *to_light), whole, whole),
            LightKind::Local { position, falloff, range, cone } => {
                let to_light = InterleavedVec3::splat(simd, *position) - points.position;
                let inverse_distance = to_light.length_over(1.0 / BRIGHTEST).recip();
                let mut attenuation = match falloff {
                    Falloff::None => whole,
                    Falloff::Linear => inverse_distance,
                    Falloff::Quadratic => inverse_distance * inverse_distance,
                };
                if let Some(range) = range {
                    let out = (inverse_distance * *range).recip();
                    attenuation = attenuation * (out * out).fma(-(out * out), 1.0).saturate();
                }
                if let Some(cone) = cone {
                    let along_axis = to_light.dot(InterleavedVec3::splat(simd, cone.axis));
                    let inside = (along_axis.fma(inverse_distance, -cone.outer_cosine) * cone.sharpness).saturate();
                    attenuation = attenuation * (inside * inside);
                }
                (to_light, inverse_distance, attenuation)
            }
        };
        let n_dot_l = points.normal.dot(to_light) * inverse_distance;
        let irradiance = (attenuation * n_dot_l).at_least(0.0);
        LightSample {
            color: InterleavedVec3::splat(simd, self.color),
            to_light,
            inverse_distance,
            n_dot_l,
            attenuation,
            irradiance,
        }
    }
}

/// What one light brings to some points, with l the unit vector toward it.
pub(super) struct LightSample<S: Simd, const N: usize> {
    pub color: InterleavedVec3<S, N>,
    /// The product of these two is l.
    to_light: InterleavedVec3<S, N>,
    inverse_distance: Interleaved<S, N>,
    /// normal · l
    pub n_dot_l: Interleaved<S, N>,
    /// The fraction that is left after falloff and cone.
    pub attenuation: Interleaved<S, N>,
    /// The product of those two, or zero where the light is behind the surface.
    pub irradiance: Interleaved<S, N>,
}

impl<S: Simd, const N: usize> LightSample<S, N> {
    /// l, for the first vector of points.
    #[inline(always)]
    pub fn direction(&self) -> Vec3s<S> {
        self.to_light.vector(0) * self.inverse_distance.0[0]
    }

    /// |l + v|², which is 2 + 2 l · v.
    #[inline(always)]
    pub fn half_length_squared(&self, points: &LightAccumulator<S, N>) -> Interleaved<S, N> {
        points.twice_to_viewer.dot(self.to_light).fma(self.inverse_distance, 2.0)
    }
}
