//! OpenGL's fixed-function light, fog and the mirror.

use softshade::*;

use crate::support::*;

fn wall(material: Material) -> Scene {
    let wall = Object::new(rectangle([-4.0; 2], [4.0; 2], 0.0)).with_material(material);
    Scene { fixed_function: true, ..flat_view([8, 8], [wall]) }
}

fn grey(level: u8) -> Color {
    Color::srgb(level, level, level)
}

fn assert_level(scene: &Scene, expected: f64) {
    let found = middle(&render(scene))[0];
    assert!((f64::from(found) - expected).abs() <= 1.0, "{found} is not {expected}");
}

#[test]
fn light_is_summed_in_displayed_levels_at_the_vertices() {
    let mut scene = wall(Material::matte(grey(204)));
    scene.lights =
        vec![Light::directional([0.0, -4.0, -3.0]).with_color(grey(153)), Light::ambient().with_color(grey(51))];
    assert_level(&scene, 204.0 * (0.6 * 0.6 + 0.2));

    // From 7 above the middle, each corner is 9 away.
    let terms = FixedFunctionTerms { attenuation: Some([1.0, 0.0, 0.01]), exponent: 2.0, ..Default::default() };
    scene.lights = vec![Light::spot([0.0, 0.0, 7.0], [0.0, 0.0, -1.0], [60.0; 2]).with_fixed_function(terms)];
    assert_level(&scene, 204.0 * 343.0 / 729.0 / 1.81);
}

#[test]
fn fog_grows_evenly_with_depth() {
    let mut scene = Scene { fog: Some([5.0, 25.0]), fog_color: grey(40), ..wall(glowing(grey(200))) };
    assert_level(&scene, 0.75 * 200.0 + 0.25 * 40.0);
    scene.fixed_function = false;
    assert_level(&scene, level(0.75 * linear(200) + 0.25 * linear(40)));
}

#[test]
fn a_mirror_adds_its_share_of_what_stands_before_it() {
    let mut scene = wall(Material { reflectance: 0.5, ..glowing(grey(20)) });
    scene.objects.push(Object::new(rectangle([-4.0; 2], [4.0; 2], 12.0)).with_material(glowing(grey(100))));
    (scene.camera.near, scene.camera.far) = (Some(1.0), Some(100.0));
    assert_level(&scene, 70.0);
    scene.objects[1].casts_reflection = false;
    assert_level(&scene, 20.0);
}

#[test]
fn it_gives_the_same_bytes_everywhere() {
    assert_same_everywhere(&gallery("fixed-function"));
    assert_same_everywhere(&Scene { fixed_function: false, ..gallery("fixed-function") });
}
