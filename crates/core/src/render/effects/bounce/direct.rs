//! The light that reaches a patch straight from the sky and the lamps.

use glam::{DMat3, Vec3};

use super::patches::{Patches, sign_of};
use super::rays::Tracer;
use crate::environment::Environment;
use crate::parallel;
use crate::render::effects::sky::SkyMaps;
use crate::render::surface::EyeLight;
use crate::scene::{Light, Object};
use crate::simd::*;

/// What gives light, and what passes it on.
pub(in crate::render) struct Sources<'a> {
    pub objects: &'a [Object],
    pub all_pbr: bool,
    pub ambient: Vec3,
    /// With the rotation from the scene to its map.
    pub environment: Option<(&'a Environment, DMat3)>,
    pub lamps: &'a [Light],
}

impl Sources<'_> {
    pub(super) fn is_sky_lit(&self) -> bool {
        self.lamps.is_empty() && (self.environment.is_some() || self.ambient != Vec3::ZERO)
    }
}

/// By side: irradiance over π.
pub(super) fn light(sources: &Sources<'_>, sky: &SkyMaps, tracer: &Tracer<'_>, patches: &Patches) -> Vec<Vec3> {
    let space = sky.space.as_eye_space();
    let lamps =
        Vec::from_iter(sources.lamps.iter().filter_map(|lamp| Some((EyeLight::new(lamp, &space)?, lamp.shadows))));
    let mut light = patches.sky.clone();
    parallel::for_each(light.chunks_mut(LANES).enumerate(), |(nth, light)| {
        let side = |lane: usize| (nth * LANES + lane).min(patches.sky.len() - 1);
        let normals = StoredVec3::from_fn(|lane| patches.normals[side(lane) / 2] * sign_of(side(lane)));
        let open: StoredVec3 = dispatch!(sky.cpu, simd => tracer.around.irradiance(simd, normals.load(simd)).into());
        for (lane, light) in light.iter_mut().enumerate() {
            // The maps let some sky in along the edges of a thin wall, and a room's bounces would multiply it.
            let is_leak =
                sky.space.detail.is_indoors() && patches.cover[side(lane)] < 0.95 && !tracer.sees_sky(side(lane));
            *light *= if is_leak { Vec3::ZERO } else { open.lane(lane) };
        }

        // A shadow's edge may cross the patch.
        const POINTS: u32 = 4;
        for ((lamp, has_shadows), point) in lamps.iter().flat_map(|lamp| (0..POINTS).map(move |point| (lamp, point))) {
            let positions = StoredVec3::from_fn(|lane| tracer.start(side(lane), point).position);
            let [arriving, to_lamp] = dispatch!(sky.cpu, simd => lamp.on(simd, &positions, &normals));
            for (lane, light) in light.iter_mut().enumerate().filter(|(lane, _)| arriving.lane(*lane) != Vec3::ZERO) {
                if !has_shadows || tracer.reaches(positions.lane(lane), to_lamp.lane(lane), lamp.is_distant()) {
                    *light += arriving.lane(lane) / POINTS as f32;
                }
            }
        }
    });
    light
}
