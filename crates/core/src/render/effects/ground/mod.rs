//! The shadow catcher: an unseen, endless floor. The sky's shadow on it is baked into a texture.

mod lookup;

use glam::{DMat3, Vec3};

pub(crate) use lookup::{EyeGround, GroundShadow};

use super::sky::{Receiver, SkyMaps};
use crate::parallel;
use crate::picture::FloatImage;
use crate::render::surface::{BATCH, LUMINANCE, Occlusion};
use crate::scene::Subject;
use crate::simd::*;

/// Under the objects, a texel is then about one and a half of the maps'.
const SIDE: usize = 3 * BATCH * LANES;

/// The compass's columns are the scene's right, up and front.
pub(crate) fn bake(cpu: Cpu, compass: DMat3, subject: &Subject<'_>, sky: &SkyMaps) -> GroundShadow {
    let ([min, max], up) = (subject.bounds(), compass.y_axis);
    let origin = sky.centre - up * (up.dot(sky.centre) - subject.ground_level());
    let radius = (min.distance(max) / 2.0).max(sky.texel);

    // In sky space. The outermost texels stand for infinity.
    let unsqueezed = |at: usize| {
        let squeezed = 2.0 * at as f64 / (SIDE - 1) as f64 - 1.0;
        radius * squeezed / (1.0 - squeezed * squeezed).max(1e-6).sqrt()
    };
    let position = |texel: usize| {
        let offset = compass.x_axis * unsqueezed(texel % SIDE) + compass.z_axis * unsqueezed(texel / SIDE);
        ((origin - sky.centre + offset) / sky.texel).as_vec3()
    };
    let mut visibility = vec![0.0; SIDE * SIDE];
    parallel::for_each(visibility.chunks_mut(BATCH * LANES).enumerate(), |(nth, texels)| {
        let positions =
            std::array::from_fn(|vector| StoredVec3::from_fn(|lane| position((nth * BATCH + vector) * LANES + lane)));
        dispatch!(cpu, simd => look_up(simd, sky, &positions, up.as_vec3(), texels));
    });
    let smooth = [1, 2, 4, 8, 1].into_iter().fold(visibility, |visibility, step| smoothed(&visibility, step));
    let texels = smooth.into_iter().map(|visibility| [visibility, 0.0, 0.0, 0.0]).collect();
    GroundShadow { compass, origin, radius, visibility: FloatImage { width: SIDE, texels } }
}

#[simd]
fn look_up<S: Simd>(simd: S, sky: &SkyMaps, positions: &[StoredVec3; BATCH], up: Vec3, texels: &mut [f32]) {
    let up = Vec3s::splat(simd, up);
    let receivers = unrolled!(BATCH, |nth| Receiver {
        position: positions[nth].load(simd),
        normal: up,
        face_normal: up,
        mirror_direction: up
    });
    let mut occlusions = [Occlusion::none(simd); BATCH];
    sky.occlusion(simd, &receivers, &mut occlusions);
    for (texels, occlusion) in texels.chunks_mut(LANES).zip(&occlusions) {
        occlusion.diffuse.dot(Vec3s::splat(simd, LUMINANCE)).store_slice(texels);
    }
}

/// One round of an edge-avoiding à-trous filter. Each direction leaves a faint streak, and those are evened out. A
/// sharp bend, as where an object meets the ground, is more than one direction could cause, and stays.
fn smoothed(visibility: &[f32], step: usize) -> Vec<f32> {
    const STREAK: f32 = 0.012;
    let texel = |nth: usize| {
        let inside = |at: usize| (step..SIDE - step).contains(&at);
        let own = visibility[nth];
        if !inside(nth % SIDE) || !inside(nth / SIDE) {
            return own;
        }
        // Opposite neighbours count as a pair, so that a slope is left as it is.
        let bends = [1, SIDE - 1, SIDE, SIDE + 1]
            .map(|way| visibility[nth - step * way].midpoint(visibility[nth + step * way]) - own);
        own + 0.2 * bends.into_iter().map(|bend| bend / (1.0 + (bend / STREAK) * (bend / STREAK))).sum::<f32>()
    };
    parallel::from_fn(SIDE * SIDE, texel)
}
