//! Light that bounces, against answers that are known on paper.

use softshade::*;

use crate::support::*;

fn radiance(scene: &Scene) -> Vec<[f32; 4]> {
    Renderer::new().data(scene, Output::Radiance)
}

fn at_middle(scene: &Scene) -> [f32; 4] {
    radiance(scene)[(scene.size[1] / 2 * scene.size[0] + scene.size[0] / 2) as usize]
}

fn bouncing(objects: impl IntoIterator<Item = Object>, lights: impl Into<Vec<Light>>) -> Scene {
    Scene { size: [160, 120], occlusion: true, bounce: true, lights: lights.into(), ..Scene::new(objects) }
}

/// A square of side 2 at this height.
fn plane(z: f32, material: Material) -> Object {
    Object::new(rectangle([-1.0; 2], [1.0; 2], z)).with_material(material)
}

#[track_caller]
fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not {expected}");
}

#[test]
fn a_white_mug_vanishes_in_a_furnace() {
    let mut mug = load("scenes/mug.obj").unwrap().scene.objects.remove(0);
    for material in [Material::matte(Color::WHITE), Material::pbr(Color::WHITE, 0.0, 0.6)] {
        mug = mug.with_material(material);
        let mut scene = bouncing([mug.clone()], [Light::ambient().with_intensity(0.5)]);
        (scene.background, scene.camera.elevation) = (Color::linear(0.5, 0.5, 0.5).into(), Some(70.0));
        let worst =
            |scene: &Scene| radiance(scene).iter().map(|pixel| (pixel[1] / 0.5 - 1.0).abs()).fold(0.0, f32::max);
        assert!(worst(&scene) < 0.03, "{}", worst(&scene));
        assert!(worst(&Scene { bounce: false, ..scene }) > 0.6);
    }
}

/// The form factor from a point to a square of side 2 whose middle is so far straight ahead.
fn form_factor(distance: f32) -> f32 {
    let slope = 1.0 / (1.0 + distance * distance).sqrt();
    4.0 / std::f32::consts::PI * slope * slope.atan()
}

#[test]
fn a_plane_gets_of_another_its_form_factor_times_its_light() {
    let grey = plane(0.0, Material::matte([0.5; 3]));
    let between = |scene: Scene| Scene { camera: Camera::look_at([3.0, 0.0, 0.9], [0.0; 3]), ..scene };
    let glowing =
        bouncing([grey.clone(), plane(1.0, glowing([4.0, 2.0, 1.0]))], [Light::ambient().with_intensity(0.0)]);
    let [red, _, blue, _] = at_middle(&between(glowing));
    assert_near(red, 0.5 * 4.0 * form_factor(1.0), 0.04);
    assert_near(blue, 0.5 * form_factor(1.0), 0.04);

    // The lamp is under a dark floor, casts no shadow, and so lights only the ceiling.
    let planes = [plane(0.0, Material::matte([0.02; 3])), plane(1.0, Material::matte([0.8, 0.4, 0.0]))];
    let [red, green, blue, _] = at_middle(&between(bouncing(planes, [Light::directional([0.0, 0.0, 1.0])])));
    assert_near(red, 0.02 * 0.8 * form_factor(1.0), 0.05);
    assert_near(green, red / 2.0, 0.01);
    assert_eq!(blue, 0.0);
}

#[test]
fn a_closed_room_sums_all_bounces_and_lets_no_sky_in() {
    let walls = Material { emission: Color::linear(0.1, 0.1, 0.0), ..Material::matte([0.8, 0.5, 0.8]) };
    let mut scene = bouncing([Object::new(Shape::Cube.mesh()).with_material(walls)], [Light::ambient()]);
    scene.camera = Camera::look_at([0.0, 0.0, 0.5], [0.1, 0.0, -1.0]);
    let [red, green, blue, _] = at_middle(&scene);
    assert_near(red, 0.1 / (1.0 - 0.8), 0.03);
    assert_near(green, 0.1 / (1.0 - 0.5), 0.03);
    assert!(blue < 0.02, "{blue}");
}

#[test]
fn light_reaches_what_a_jar_holds() {
    let ball = Object::new(Shape::Sphere.mesh()).with_material(Material::matte([0.8; 3]));
    let jar = Object::new(Shape::Sphere.mesh()).with_transform(Transform::IDENTITY.scaled([2.0; 3]));
    let glass = Material { transmission: 1.0, ..Material::pbr(Color::WHITE, 0.0, 0.0) };
    let mut scene = bouncing([ball, jar.with_material(glass)], [Light::ambient()]);
    scene.camera = Camera::look_at([0.0, 0.0, 1.8], [0.0; 3]);
    assert_near(at_middle(&scene)[0], 0.8, 0.04);
}

#[test]
fn bounced_light_is_the_same_everywhere_and_in_every_view() {
    let mut scene = gallery("tableware");
    scene.size = [120, 60];
    scene.lights.push(Light::point([0.0, 3.0, 2.0]).with_shadows(true));
    scene.objects[4] = scene.objects[4].clone().with_material(glowing([90.5; 3]));
    assert_same_everywhere(&scene);
    let views = scene.turntable_views(3).unwrap();
    let all = Renderer::new().render_images(&scene, &views, &[Output::Color]).unwrap();
    assert!(all[2] == Renderer::new().render_images(&scene, &views[2..], &[Output::Color]).unwrap()[0]);
}

#[test]
fn a_panel_thinner_than_the_surfels_has_the_light_of_any_other() {
    let board = |size: [f64; 3], place: [f64; 3]| {
        let placed = Transform::IDENTITY.scaled(size).translated(place);
        Object::new(Shape::Cube.mesh()).with_transform(placed).with_material(Material::matte([0.7; 3]))
    };
    let light_on = |thickness: f64| {
        let pair = |at| [board([0.02, 0.5, 0.25], [at, 0.0, 0.25]), board([0.5, 0.02, 0.25], [0.0, at, 0.25])];
        let tray = [-0.5, 0.5].into_iter().flat_map(pair).chain([board([0.5, 0.5, thickness], [0.0; 3])]);
        let camera = Camera::look_at([0.0, 0.0, 2.0], [0.0; 3]);
        at_middle(&Scene { camera, ..bouncing(tray, [Light::ambient()]) })[1]
    };
    let usual = light_on(0.01);
    [0.002, 0.004, 0.005, 0.006].into_iter().for_each(|thickness| assert_near(light_on(thickness), usual, 0.02));
}
