//! Seeded random scenes: right by the reference renderer, and the same bytes however they are drawn.

mod dice;
mod scenes;
mod stage;

use std::ops::Range;

use glam::{DVec2, DVec3};
use softshade::*;

use crate::reference::{Estimate, Reference};
use crate::support::{Data, gallery, level, render};
use scenes::FIRST_DRESSED_SEED;
use stage::Stage;

#[test]
fn pictures_agree_with_the_reference_renderer() {
    assert_agree(0..FIRST_DRESSED_SEED, |seed| scenes::phong(seed, [70, 45]), 1, 40_000);
}

#[test]
fn textures_blending_and_cut_outs_agree_with_the_reference_renderer() {
    assert_agree(FIRST_DRESSED_SEED..FIRST_DRESSED_SEED + 96, |seed| scenes::phong(seed, [70, 45]), 1, 40_000);
}

const SHADOW_SEEDS: Range<u64> = 0..24;

#[test]
fn shadows_agree_with_the_reference_renderer() {
    assert_agree(SHADOW_SEEDS, scenes::shadows, 3, 100_000);
}

#[test]
fn the_reference_holds_most_pixels_tightly_in_shadow_and_out_of_it() {
    let (mut in_shadow, mut lit) = (Vec::new(), Vec::new());
    for seed in SHADOW_SEEDS {
        let (reference, mut shadowless) = (scenes::shadows(seed).reference, scenes::shadows(seed).reference);
        shadowless.lamps.iter_mut().for_each(|lamp| lamp.shadows = false);
        let mut dark = scenes::shadows(seed).reference;
        dark.lamps.retain(|lamp| !lamp.shadows);
        for pixel in pixels(&reference).step_by(13) {
            let expected = exact(&reference, pixel);
            if !expected.abs_diff_eq(exact(&shadowless, pixel), 4.0) {
                in_shadow.push(is_tight(&reference, pixel));
            } else if !expected.abs_diff_eq(exact(&dark, pixel), 4.0) {
                lit.push(is_tight(&reference, pixel));
            }
        }
    }
    assert_mostly(&in_shadow, 0.5);
    assert_mostly(&lit, 0.75);
}

#[test]
fn metallic_roughness_under_lamps_agrees_with_the_reference_renderer() {
    assert_agree(0..64, scenes::pbr_under_lamps, 1, 40_000);
    let mut tight = Vec::new();
    for Stage { reference, .. } in (0..64).map(scenes::pbr_under_lamps) {
        let drawn = pixels(&reference).step_by(13).filter(|&pixel| is_drawn(&reference, exact(&reference, pixel)));
        tight.extend(drawn.map(|pixel| is_tight(&reference, pixel)));
    }
    assert_mostly(&tight, 0.9);
}

#[test]
fn metallic_roughness_under_ambient_light_agrees_with_the_integral() {
    assert_agree(0..32, scenes::pbr_under_ambient_light, 1, 3_000);
}

#[test]
fn metallic_roughness_in_an_environment_agrees_with_the_integral() {
    assert_agree(0..12, scenes::pbr_in_an_environment, 1, 2_000);
}

/// Holds every `step`th pixel.
fn assert_agree(seeds: Range<u64>, stage: impl Fn(u64) -> Stage, step: usize, least_drawn: usize) {
    let mut drawn = 0;
    for seed in seeds {
        let Stage { scene, reference, .. } = stage(seed);
        for (pixel, found) in pixels(&reference).zip(render(&scene).pixels()).step_by(step) {
            let (found, expected) = (DVec3::from([0, 1, 2].map(|part| found[part].into())), exact(&reference, pixel));
            drawn += usize::from(is_drawn(&reference, expected));
            let is_right = found.abs_diff_eq(expected, 0.75) || is_allowed(&reference, pixel, found);
            assert!(is_right, "seed {seed}, pixel {pixel}: {found}, not {expected}");
        }
    }
    assert!(drawn > least_drawn, "only {drawn} pixels showed an object");
}

/// Snapping moves vertices a little, so anything within a level of what such a move could give is right.
fn is_allowed(reference: &Reference, pixel: DVec2, found: DVec3) -> bool {
    // From no move at all, which mostly settles it.
    let mut nudges = (40..121).map(|nth| (DVec2::new((nth % 9).into(), (nth / 9 % 9).into()) / 8.0 - 0.5) / 128.0);
    let (mut least, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    nudges.any(|nudge| {
        least = least.min(levels(reference, pixel, nudge, Estimate::Darkest));
        most = most.max(levels(reference, pixel, nudge, Estimate::Brightest));
        found.abs_diff_eq(found.max(least).min(most), 1.0)
    })
}

/// Whether the bounds on a pixel are within a level of each other.
fn is_tight(reference: &Reference, pixel: DVec2) -> bool {
    let [least, most] =
        [Estimate::Darkest, Estimate::Brightest].map(|bound| levels(reference, pixel, DVec2::ZERO, bound));
    least.abs_diff_eq(most, 1.0)
}

#[track_caller]
fn assert_mostly(tight: &[bool], least_share: f64) {
    let share = tight.iter().filter(|&&is_tight| is_tight).count() as f64 / tight.len() as f64;
    assert!(tight.len() > 1000 && share > least_share, "{share:.2} of {} pixels are held tightly", tight.len());
}

/// Their top left corners, row by row.
fn pixels(reference: &Reference) -> impl Iterator<Item = DVec2> {
    let [width, height] = reference.size.to_array().map(|side| side as u32);
    (0..width * height).map(move |nth| DVec2::new((nth % width).into(), (nth / width).into()))
}

fn levels(reference: &Reference, pixel: DVec2, nudge: DVec2, estimate: Estimate) -> DVec3 {
    reference.pixel(pixel, nudge, estimate).map(level)
}

fn exact(reference: &Reference, pixel: DVec2) -> DVec3 {
    levels(reference, pixel, DVec2::ZERO, Estimate::Exact)
}

fn is_drawn(reference: &Reference, levels: DVec3) -> bool {
    !levels.abs_diff_eq(reference.background.map(level), 1e-6)
}

#[track_caller]
pub fn assert_same_everywhere(scene: &Scene) {
    let expected = render(scene);
    let levels = [SimdLevel::Avx512, SimdLevel::Avx2, SimdLevel::Baseline];
    for mut renderer in levels.into_iter().filter_map(|level| Renderer::with_simd(level).ok()) {
        assert!(renderer.render(scene).unwrap() == expected, "{:?} differs", renderer.simd());
    }
    // More threads also mean smaller tiles.
    let mut renderer = Renderer::new();
    for threads in [1, 3, 16] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| renderer.render(scene)).unwrap() == expected, "{threads} threads differ");
    }
}

#[test]
fn every_cpu_level_and_thread_count_gives_the_same_bytes() {
    for seed in 100..116 {
        let mut scene = scenes::phong(seed, [203, 131]).scene;
        let mut torus = scene.objects[0].clone().with_transform(Transform::IDENTITY);
        torus.mesh = Shape::Torus.mesh();
        scene.objects.push(torus);
        assert_same_everywhere(&scene);
    }
}

#[test]
fn a_renderer_carries_nothing_from_one_frame_to_the_next() {
    let mut renderer = Renderer::new();
    for seed in 200..212 {
        let scene = scenes::phong(seed, [40 + 37 * (seed as u32 % 5), 90]).scene;
        assert!(renderer.render(&scene).unwrap() == render(&scene), "seed {seed}");
    }
}

#[test]
fn nor_does_it_between_shadows_blending_and_data() {
    let mut renderer = Renderer::new();
    let names = ["shadows-point", "transparency", "maps", "shadows-directional", "transparency", "pbr", "shadows-spot"];
    for (nth, name) in (0..).zip(names) {
        let mut scene = gallery(name);
        (scene.size, scene.samples) = ([150 - 13 * nth, 60 + 9 * nth], [4, 8, 1][nth as usize % 3]);
        assert!(renderer.render(&scene).unwrap() == render(&scene), "{name}");
        assert!(renderer.normals(&scene) == Renderer::new().normals(&scene), "{name}");
        assert!(renderer.faces(&scene) == Renderer::new().faces(&scene), "{name}");
        assert!(renderer.depths(&scene) == Renderer::new().depths(&scene), "{name}");
    }
}
