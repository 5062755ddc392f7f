//! Occlusion and the ground, against form factors that are known on paper.

use softshade::*;

use crate::environment::{assert_light, sky};
use crate::random_scenes::assert_same_everywhere;
use crate::support::*;

fn white(shape: Shape, transform: Transform) -> Object {
    Object::new(shape.mesh()).with_material(Material::matte(Color::WHITE)).with_transform(transform)
}

/// A ball of radius 1 that rests on the origin.
fn ball() -> Object {
    white(Shape::Sphere, Transform::IDENTITY.translated([0.0, 1.0, 0.0]))
}

fn floor() -> Object {
    white(Shape::Plane, Transform::IDENTITY.scaled([4.0; 3]))
}

/// Straight down, with 16 pixels to a unit and the origin in the middle of pixel (64, 64).
fn from_above(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new(objects);
    (scene.size, scene.samples, scene.lights) = ([129, 129], 1, vec![Light::ambient()]);
    scene.camera = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]);
    scene.camera.projection = Projection::Orthographic { height: Some(129.0 / 16.0) };
    scene
}

/// The ball hides (r / d)² cos θ of the sky's light from the floor.
fn hidden_by_ball(pixels_away: u32) -> f64 {
    (1.0 + (f64::from(pixels_away) / 16.0).powi(2)).powf(-1.5)
}

#[test]
fn a_ball_shades_a_floor_by_its_form_factor() {
    let mut scene = from_above([ball(), floor()]);
    scene.occlusion = true;
    let picture = render(&scene);
    for away in [18, 24, 32, 48] {
        for (x, y) in [(64 + away, 64), (64, 64 - away)] {
            assert_light(picture.pixel(x, y), [1.0 - hidden_by_ball(away); 3], 0.03);
        }
    }
    assert_eq!(middle(&picture), [255; 4]);
}

#[test]
fn what_the_camera_does_not_see_still_blocks() {
    let mut scene = from_above([ball(), floor()]);
    // The near plane cuts the ball away, all but its foot.
    (scene.occlusion, scene.camera.near) = (true, Some(8.99));
    assert_light(render(&scene).pixel(64 + 12, 64), [1.0 - hidden_by_ball(12); 3], 0.04);
}

#[test]
fn the_ground_shows_only_the_shadow_and_blocks_nothing() {
    let mut scene = from_above([ball()]);
    (scene.ground, scene.occlusion, scene.background) = (true, true, Background::Transparent);
    let picture = render(&scene);
    for away in [18, 24, 32, 48] {
        let [color @ .., alpha] = picture.pixel(64 - away, 64);
        assert_eq!(color, [0; 3]);
        assert!((f64::from(alpha) / 255.0 - hidden_by_ball(away)).abs() < 0.02, "{alpha} at {away}");
    }
    assert_eq!(picture.pixel(64 + 14, 64), [255; 4]);

    // Over a colour it is composed in linear light, and data do not have it.
    scene.background = Color::WHITE.into();
    assert_light(render(&scene).pixel(64 - 24, 64), [1.0 - hidden_by_ball(24); 3], 0.02);
    assert!(Renderer::new().pick(&scene, [64 - 24, 64]).unwrap().is_none());
}

#[test]
fn a_vignette_leaves_the_edges_of_the_picture_clean() {
    let mut scene = from_above([ball()]);
    (scene.ground, scene.background) = (true, Background::Transparent);
    let whole = render(&scene);
    scene.vignette = true;
    let faded = render(&scene);
    assert!(whole.pixel(0, 64)[3] > 0 && (0..129).all(|at| faded.pixel(0, at)[3] == 0 && faded.pixel(at, 128)[3] == 0));
    assert_eq!(faded.pixel(64 - 18, 64), whole.pixel(64 - 18, 64));
}

#[test]
fn shadows_fall_away_from_the_bright_side_of_the_sky() {
    let mut scene = from_above([ball()]);
    (scene.lights, scene.ground, scene.background) = (Vec::new(), true, Background::Transparent);
    scene.environment = Some(sky(|direction| [f32::from(u8::from(direction.x > 0.0)); 3]));
    let picture = render(&scene);
    // From beside it, the whole ball lies in one half of the sky.
    let [lee, lit] = [64 - 24, 64 + 24].map(|x| f64::from(picture.pixel(x, 64)[3]) / 255.0);
    assert!((lee - 2.0 * hidden_by_ball(24)).abs() < 0.03 && lit < 0.02, "{lee} and {lit}");
}

#[test]
fn a_dark_corner_has_no_bands() {
    // A lid just over the floor, out of the camera's sight. Light falls off steadily toward the middle.
    let lid = white(Shape::Plane, Transform::IDENTITY.scaled([3.0; 3]).translated([0.0, 1.0, 0.0]));
    let mut scene = from_above([lid, floor()]);
    (scene.size, scene.occlusion, scene.camera.near) = ([400, 400], true, Some(8.5));
    let picture = render(&scene);
    let level = |x: u32| i32::from(picture.pixel(x, 190)[1]);
    let sharpest = (100..300).map(|x| (level(x - 3) + level(x + 3) - 2 * level(x)).abs()).max().unwrap();
    assert!(sharpest <= 2 && level(200) < 110, "a bend of {sharpest}, down to {}", level(200));
}

#[test]
fn a_camera_inside_a_room_sees_it_lit() {
    let mut scene = Scene::new([white(Shape::Cube, Transform::IDENTITY)]);
    Style::Product.apply(&mut scene);
    (scene.size, scene.camera) = ([32, 32], Camera::look_at([0.2, 0.0, 0.5], [0.0; 3]));
    assert!(render(&scene).pixels().iter().all(|pixel| (120..255).contains(&pixel[1])));
}

#[test]
fn the_product_style_gives_the_same_bytes_everywhere() {
    let mut veil = Material::studio();
    veil.opacity = 0.5;
    let ring = Object::new(Shape::Torus.mesh_with_segments([16, 8]).unwrap());
    let mut scene = Scene::new([ring, white(Shape::Cube, Transform::IDENTITY.scaled([0.4; 3])).with_material(veil)]);
    Style::Product.apply(&mut scene);
    scene.size = [99, 70];
    assert_same_everywhere(&scene);
}

#[test]
fn a_far_stray_neither_coarsens_nor_lowers_the_subjects_ground() {
    let stray = white(Shape::Cube, Transform::IDENTITY.scaled([0.01; 3]).translated([900.0, -300.0, 0.0]));
    let mut scene = from_above([ball(), stray]);
    (scene.ground, scene.background, scene.camera.frame) = (true, Color::WHITE.into(), Framing::Subject);
    assert_light(render(&scene).pixel(64 + 24, 64), [1.0 - hidden_by_ball(24); 3], 0.03);
}

#[test]
fn solids_that_run_into_each_other_leave_no_black_seam() {
    // The floor goes on under the box, where no light comes. In sight, it sees about half of the sky at least.
    let block = white(Shape::Cube, Transform::IDENTITY.scaled([1.3, 0.6, 1.3]).rotated([0.0, 25.0, 0.0]));
    let mut scene = from_above([block, floor()]);
    (scene.size, scene.occlusion) = ([300, 300], true);
    let picture = render(&scene);
    let darkest = (20..280).flat_map(|y| (20..280).map(move |x| (x, y))).map(|(x, y)| picture.pixel(x, y)[1]).min();
    assert!((0.3..0.65).contains(&linear(darkest.unwrap())), "{darkest:?}");
}

#[test]
fn views_of_any_detail_are_the_same_from_one_renderer_as_from_their_own() {
    let mut scene = from_above([ball(), floor()]);
    scene.lights.push(Light::directional([1.0, -2.0, 0.0]));
    (scene.occlusion, scene.ground, scene.shadows) = (true, true, true);
    let views = [40, 300, 150, 40, 300].map(|side| View::new(scene.camera.clone(), [side; 2]));
    let mut together = vec![[0; 4]; views.iter().map(|view| view.size[0].pow(2) as usize).sum()];
    Renderer::new().render_views(&scene, &views, [Buffer::color(&mut together)]).unwrap();
    let alone = views.iter().flat_map(|view| render(&Scene { size: view.size, ..scene.clone() }).into_pixels());
    assert!(alone.eq(together));
}

#[test]
fn a_flat_sign_casts_a_lamps_shadow_on_the_ground() {
    let mut scene = from_above([Object::new(rectangle([-1.0, 0.0], [1.0, 2.0], 0.0))]);
    scene.lights = vec![Light::directional([0.0, -1.0, 1.0])];
    (scene.ground, scene.shadows, scene.background) = (true, true, Color::WHITE.into());
    let picture = render(&scene);
    // The picture's top is at -Z.
    assert_eq!([picture.pixel(64, 64 - 16)[1], picture.pixel(64, 64 + 16)[1]], [255, 0]);
}
