//! Environment light, exposure, tone maps and backgrounds.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use softshade::*;

use crate::random_scenes::assert_same_everywhere;
use crate::support::*;

/// A map of a function of the direction.
pub fn sky(radiance: impl Fn(DVec3) -> [f32; 3]) -> Environment {
    let pixel = |nth: u32| {
        let (around, down) =
            (TAU * ((f64::from(nth % 128) + 0.5) / 128.0 - 0.5), PI * (f64::from(nth / 128) + 0.5) / 64.0);
        radiance(DVec3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin()))
    };
    Environment::new([128, 64], &Vec::from_iter((0..128 * 64).map(pixel))).unwrap()
}

/// Red toward +X, green toward +Y and blue toward +Z, each from 0 to 1.
fn compass_sky() -> Environment {
    sky(|direction| (0.5 + 0.5 * direction).as_vec3().into())
}

/// A wall that faces +Z and fills the picture.
pub fn wall(material: Material) -> Scene {
    flat_view([8, 8], [Object::new(rectangle([-9.0; 2], [9.0; 2], 0.0)).with_material(material)])
}

#[track_caller]
pub fn assert_light(pixel: [u8; 4], expected: [f64; 3], tolerance: f64) {
    let found = [0, 1, 2].map(|part| linear(pixel[part]));
    assert!((0..3).all(|part| (found[part] - expected[part]).abs() <= tolerance), "{found:.3?} is not {expected:.3?}");
}

#[test]
fn a_map_of_one_colour_lights_as_ambient_light_does() {
    for material in
        [Material::studio(), Material::pbr([0.8, 0.4, 0.1], 0.0, 0.3), Material::pbr([0.8, 0.4, 0.1], 1.0, 0.6)]
    {
        let mut ambient = Scene::new([Object::new(Shape::Torus.mesh()).with_material(material)]);
        ambient.size = [64, 48];
        let mut mapped = ambient.clone();
        (ambient.lights, mapped.environment) = (vec![Light::ambient()], Some(sky(|_| [1.0; 3])));
        assert_eq!(count_differences(&render(&ambient), &render(&mapped), 1), 0);
    }
}

#[test]
fn a_matte_wall_takes_the_cosine_weighted_mean_of_the_sky() {
    // The mean of a direction over the cosine lobe is two thirds of the normal.
    let mut scene = wall(Material::matte(Color::WHITE));
    scene.environment = Some(compass_sky());
    assert_light(middle(&render(&scene)), [0.5, 0.5, 0.5 + 1.0 / 3.0], 0.012);

    // A quarter turn counter-clockwise about +Y takes the map's -X to +Z.
    let environment = scene.environment.as_mut().unwrap();
    (environment.rotation, environment.intensity) = (90.0, 0.5);
    assert_light(middle(&render(&scene)), [0.25 - 1.0 / 6.0, 0.25, 0.25], 0.008);
}

#[test]
fn the_map_turns_with_up_and_stays_put_when_the_camera_moves() {
    let mut scene = wall(Material::matte(Color::WHITE));
    scene.environment = Some(compass_sky());
    let head_on = middle(&render(&scene));
    scene.camera.position = Some([5.0, 3.0, 10.0]);
    assert_eq!(middle(&render(&scene)), head_on);
    scene.up = [0.0, 0.0, 1.0];
    assert_light(middle(&render(&scene)), [0.5, 0.5 + 1.0 / 3.0, 0.5], 0.012);
}

#[test]
fn polished_metal_mirrors_the_map() {
    let mut scene = wall(Material::pbr(Color::WHITE, 1.0, 0.0));
    (scene.environment, scene.camera.position) = (Some(compass_sky()), Some([6.0, 0.0, 8.0]));
    assert_light(middle(&render(&scene)), [0.2, 0.5, 0.9], 0.015);
}

#[test]
fn white_neither_gains_nor_loses_light_in_a_furnace() {
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 0.9), (1.0, 0.1), (1.0, 0.5), (1.0, 1.0)] {
        let mut scene = wall(Material::pbr(Color::WHITE, metallic, roughness));
        (scene.environment, scene.camera.position) = (Some(sky(|_| [0.5; 3])), Some([6.0, 0.0, 8.0]));
        assert_light(middle(&render(&scene)), [0.5; 3], 0.01);
    }
}

#[test]
fn the_background_shows_the_map_untouched_by_exposure() {
    let mut scene = Scene::default();
    (scene.size, scene.environment, scene.background) = ([9, 9], Some(compass_sky()), Background::Environment);
    (scene.camera, scene.exposure) = (Camera::look_at([0.0; 3], [0.6, 0.0, -0.8]), 2.0);
    assert_light(middle(&render(&scene)), [0.8, 0.5, 0.1], 0.01);
    scene.environment = None;
    assert_mentions(&scene.validate().unwrap_err().to_string(), &["background", "there is none"]);
}

#[test]
fn a_backdrop_keeps_its_bytes_around_the_objects() {
    let mut photograph = Picture::new([33, 17]).unwrap();
    fastrand::Rng::with_seed(1).fill(photograph.pixels_mut().as_flattened_mut());
    photograph.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = 255);
    let patch = Object::new(rectangle([-0.5; 2], [1.5, 0.5], 0.0)).with_material(glowing(Color::WHITE));
    let mut scene = flat_view([33, 17], [patch]);
    scene.background = Background::Backdrop(Texture::new(photograph.clone()));
    assert_eq!(count_differences(&render(&scene), &photograph, 0), 2);
}

fn exposed(color: [f32; 3], exposure: f32, tone_map: ToneMap) -> [u8; 4] {
    let mut scene = wall(Material::matte(color));
    (scene.lights, scene.exposure, scene.tone_map) = (vec![Light::ambient()], exposure, tone_map);
    middle(&render(&scene))
}

#[test]
fn exposure_counts_in_stops_and_leaves_unlit_materials_alone() {
    assert_pixel(exposed([0.1, 0.2, 0.05], 2.0, ToneMap::None), [0.4, 0.8, 0.2]);
    let mut unlit = Material::matte([0.1, 0.2, 0.9]);
    unlit.unlit = true;
    let mut scene = wall(unlit);
    (scene.exposure, scene.tone_map) = (2.0, ToneMap::Aces);
    assert_pixel(middle(&render(&scene)), [0.1, 0.2, 0.9]);
}

#[test]
fn the_tone_maps_follow_their_formulas() {
    // Under the knee, Khronos's curve only takes off 0.04. Grey over it becomes 1 - 0.24² / (peak - 0.52).
    assert_pixel(exposed([0.5, 0.3, 0.1], 0.0, ToneMap::Neutral), [0.46, 0.26, 0.06]);
    assert_pixel(exposed([0.5; 3], 2.0, ToneMap::Neutral), [1.0 - 0.0576 / 1.44; 3]);
    // ACES's matrices keep grey.
    let v = 0.3 / 0.6;
    let fitted = (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (0.983_729 * v + 0.432_951) + 0.238_081);
    assert_pixel(exposed([0.3; 3], 0.0, ToneMap::Aces), [fitted; 3]);
}

#[test]
fn white_does_not_burn_out_and_black_keeps_its_shape() {
    for style in [None, Some(Style::Product)] {
        for (grey, least_range) in [(1.0, 30), (0.0, 15)] {
            let ball = Object::new(Shape::Sphere.mesh()).with_material(Material::pbr(Color::grey(grey), 0.0, 0.5));
            let mut scene = Scene::new([ball]);
            style.inspect(|style| style.apply(&mut scene));
            (scene.size, scene.background, scene.ground) = ([64, 64], Background::Transparent, false);
            let picture = render(&scene);
            let mut levels: Vec<u8> =
                picture.pixels().iter().filter(|pixel| pixel[3] == 255).map(|pixel| pixel[1]).collect();
            levels.sort_unstable();
            let [low, high] = [2, 98].map(|percent| levels[levels.len() * percent / 100]);
            assert!(high < 255 && high - low >= least_range, "{grey} in {style:?} spans {low} to {high}");
        }
    }
}

#[test]
fn a_hostile_map_gives_a_picture() {
    let mut scene = wall(Material::studio());
    scene.environment =
        Some(Environment::new([2, 1], &[[f32::NAN, -1.0, 0.0], [f32::NAN, -1.0, f32::INFINITY]]).unwrap());
    assert_eq!(middle(&render(&scene)), [0, 0, 255, 255]);
    assert_mentions(&Environment::new([2, 2], &[[0.0; 3]]).unwrap_err().to_string(), &["radiance", "4 pixels"]);
}

#[test]
fn environment_light_gives_the_same_bytes_everywhere() {
    let beside = Transform::IDENTITY.translated([2.0, 0.0, 0.0]);
    let mut scene = Scene::new([
        Object::new(Shape::Torus.mesh()).with_material(Material::pbr([1.0, 0.8, 0.3], 1.0, 0.3)),
        Object::new(Shape::Sphere.mesh()).with_transform(beside).with_shading(Shading::Gouraud),
    ]);
    (scene.size, scene.environment, scene.background) =
        ([131, 67], Some(Environment::studio()), Background::Environment);
    for tone_map in [ToneMap::Neutral, ToneMap::Aces] {
        scene.tone_map = tone_map;
        assert_same_everywhere(&scene);
    }
}
