//! Choosing the directions that stand for the sky, by importance sampling.
//!
//! A Fibonacci lattice on the unit square is warped by the light's marginal and conditional distributions, over
//! height and longitude. Under a uniform sky that is the spherical Fibonacci set, and a soft box gets so many
//! directions that its shadow is soft.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::render::surface::LUMINANCE;
use crate::scene::Scene;
use crate::simd::*;

/// Cells of equal solid angle.
const ROWS: usize = 32;
const COLUMNS: usize = 64;

pub(crate) struct SkyLight {
    /// Toward it, in the scene.
    pub direction: DVec3,
    /// Each of these up to a factor that all share.
    pub power: Vec3,
    pub solid_angle: f32,
}

pub(crate) fn sample(cpu: Cpu, scene: &Scene, ambient: Vec3, count: usize) -> Vec<SkyLight> {
    let radiance = radiance_of_cells(cpu, scene, ambient);
    let brightness = radiance.iter().map(|radiance| f64::from(radiance.dot(LUMINANCE)));
    let mean = brightness.clone().sum::<f64>() / radiance.len() as f64;
    // A dim part of the sky is all that some surfaces see, so a third of the directions are spread evenly.
    let density: Vec<f64> = brightness.map(|brightness| brightness / mean + 0.5).collect();
    let of_rows: Vec<f64> = density.chunks(COLUMNS).map(|row| row.iter().sum()).collect();

    let (map_to_scene, golden) = (scene.scene_to_map().transpose(), (5.0_f64.sqrt() - 1.0) / 2.0);
    let light = |nth: usize| {
        let (row, down) = invert(&of_rows, (nth as f64 + 0.5) / count as f64);
        let (column, around) = invert(&density[row * COLUMNS..][..COLUMNS], (nth as f64 * golden).fract());
        let cell = row * COLUMNS + column;
        SkyLight {
            direction: map_to_scene * direction(around, down),
            power: (radiance[cell].as_dvec3() / (mean * density[cell])).as_vec3(),
            solid_angle: density[cell].recip() as f32,
        }
    };
    (0..count).map(light).collect()
}

/// In the map's space, from a point of the unit square.
fn direction(around: f64, down: f64) -> DVec3 {
    let (height, (sin, cos)) = (1.0 - 2.0 * down, libm::sincos(TAU * around));
    let level = (1.0 - height * height).max(0.0).sqrt();
    DVec3::new(level * cos, height, level * sin)
}

/// The inverse of a piecewise constant distribution's integral: the piece, and the place in 0..1.
fn invert(density: &[f64], fraction: f64) -> (usize, f64) {
    let (mut rest, mut piece) = (fraction * density.iter().sum::<f64>(), 0);
    while piece + 1 < density.len() && rest >= density[piece] {
        (rest, piece) = (rest - density[piece], piece + 1);
    }
    (piece, (piece as f64 + rest / density[piece]) / density.len() as f64)
}

/// Blurred to about a cell's width, so that none misses the sun. With no map or no light, it is white.
fn radiance_of_cells(cpu: Cpu, scene: &Scene, ambient: Vec3) -> Vec<Vec3> {
    let white = vec![Vec3::ONE; ROWS * COLUMNS];
    let Some(environment) = &scene.environment else { return white };
    let centre = |cell: usize| {
        direction(((cell % COLUMNS) as f64 + 0.5) / COLUMNS as f64, ((cell / COLUMNS) as f64 + 0.5) / ROWS as f64)
            .as_vec3()
    };
    let sixteen = |first: usize| {
        let (directions, map) = (StoredVec3::from_fn(|lane| centre(first + lane)), environment.prefiltered());
        let found: StoredVec3 =
            dispatch!(cpu, simd => map.radiance(simd, directions.load(simd), F32s::splat(simd, 0.25)).into());
        (0..LANES).map(move |lane| found.lane(lane) * environment.intensity + ambient.min(Vec3::splat(1e12)))
    };
    let radiance: Vec<Vec3> = (0..ROWS * COLUMNS).step_by(LANES).flat_map(sixteen).collect();
    if radiance.iter().any(|radiance| radiance.dot(LUMINANCE) > 0.0) { radiance } else { white }
}
