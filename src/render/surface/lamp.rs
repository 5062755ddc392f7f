//! A directional, point or spot light in eye space.

use glam::{DVec3, Vec3};

use super::point::Exposure;
use super::shadow::{self, ShadowMap};
use crate::angle;
use crate::scene::{Emitter, Falloff, Light, View};
use crate::simd::*;

/// Colours are held to this, and distances to at least its reciprocal root, so that light stays
/// finite. A lamp that is skipped then gives the same bits as one that adds nothing.
pub(super) const BRIGHTEST: f32 = 1e12;

pub(crate) struct Lamp {
    /// In the scene's space, for fitting shadow maps.
    pub emitter: Emitter,
    pub shadow_maps: Vec<ShadowMap>,
    pub color: Vec3,
    source: Source,
}

enum Source {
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

impl Lamp {
    /// `None` for an ambient light.
    pub fn new(light: &Light, view: &View) -> Option<Self> {
        let against = |direction: DVec3| -(view.rotation * direction.normalize()).as_vec3();
        let local = |position: DVec3, cone| {
            // Falloff counts in scene units.
            let scale = match light.falloff {
                Falloff::None => 1.0,
                Falloff::Linear => view.unit,
                Falloff::Quadratic => view.unit * view.unit,
            };
            let position = view.point_to_eye(position).clamp_length_max(1e18).as_vec3();
            let range = light.range.map(|range| (range / view.unit) as f32);
            (Source::Local { position, falloff: light.falloff, range, cone }, scale)
        };
        let (source, scale) = match light.emitter {
            Emitter::Ambient => return None,
            Emitter::Directional { direction } => (Source::Distant { to_light: against(direction) }, 1.0),
            Emitter::Point { position } => local(position, None),
            Emitter::Spot { position, direction, cone } => {
                let [inner, outer] = cone.map(angle::cos);
                let sharpness = (1.0 / (inner - outer).max(1e-9)) as f32;
                local(position, Some(Cone { axis: against(direction), outer_cosine: outer as f32, sharpness }))
            }
        };
        let color = light.color.0.as_dvec3() * f64::from(light.intensity) / scale;
        Some(Self {
            emitter: light.emitter,
            shadow_maps: Vec::new(),
            color: color.as_vec3().min(Vec3::splat(BRIGHTEST)),
            source,
        })
    }

    /// The share of the light that no shadow takes away.
    #[inline(always)]
    pub fn lit_share<S: Simd>(&self, simd: S, position: Vec3s<S>, face_normal: Vec3s<S>) -> F32s<S> {
        shadow::lit_share(simd, &self.shadow_maps, position, face_normal)
    }

    #[inline(always)]
    pub(super) fn reach<S: Simd, const N: usize>(&self, simd: S, points: &Exposure<S, N>) -> Arrival<S, N> {
        let whole = Braid::splat(simd, 1.0);
        let (way, closeness, strength) = match &self.source {
            Source::Distant { to_light } => (Braid3::splat(simd, *to_light), whole, whole),
            Source::Local { position, falloff, range, cone } => {
                let way = Braid3::splat(simd, *position) - points.position;
                let closeness = way.length_over(1.0 / BRIGHTEST).recip();
                let mut strength = match falloff {
                    Falloff::None => whole,
                    Falloff::Linear => closeness,
                    Falloff::Quadratic => closeness * closeness,
                };
                if let Some(range) = range {
                    let out = (closeness * *range).recip();
                    strength = strength * (out * out).fma(-(out * out), 1.0).saturate();
                }
                if let Some(cone) = cone {
                    let along_axis = way.dot(Braid3::splat(simd, cone.axis));
                    let inside = (along_axis.fma(closeness, -cone.outer_cosine) * cone.sharpness).saturate();
                    strength = strength * (inside * inside);
                }
                (way, closeness, strength)
            }
        };
        let facing = points.normal.dot(way) * closeness;
        let irradiance = (strength * facing).at_least(0.0);
        Arrival { color: Braid3::splat(simd, self.color), way, closeness, facing, strength, irradiance }
    }
}

/// A lamp's light at some points, with l the unit vector toward it.
pub(super) struct Arrival<S: Simd, const N: usize> {
    pub color: Braid3<S, N>,
    /// The product of these two is l.
    way: Braid3<S, N>,
    closeness: Braid<S, N>,
    /// normal · l
    pub facing: Braid<S, N>,
    /// The share that is left after falloff and cone.
    pub strength: Braid<S, N>,
    /// The product of those two, or zero where the lamp is behind the surface.
    pub irradiance: Braid<S, N>,
}

impl<S: Simd, const N: usize> Arrival<S, N> {
    /// |l + v|², which is 2 + 2 l · v.
    #[inline(always)]
    pub fn span(&self, points: &Exposure<S, N>) -> Braid<S, N> {
        points.twice_to_viewer.dot(self.way).fma(self.closeness, 2.0)
    }
}
