//! Pixel values worked out on paper. The pixel looks straight down on the origin, where the normal is +Z.

use softshade::*;

use crate::support::*;

fn pixel(material: Material, lights: impl IntoIterator<Item = Light>) -> [u8; 4] {
    let mut scene = flat_view([1, 1], [Object::new(rectangle([-5.0; 2], [5.0; 2], 0.0)).with_material(material)]);
    scene.lights = lights.into_iter().collect();
    middle(&render(&scene))
}

fn white() -> Material {
    Material::matte(Color::WHITE)
}

/// Its light arrives 60° from the normal.
fn slanting_sun() -> Light {
    Light::directional([-3f64.sqrt(), 0.0, -1.0])
}

#[test]
fn emission_needs_no_light() {
    assert_pixel(pixel(glowing([0.5, 0.002, 2.0]), [Light::ambient().with_intensity(0.0)]), [0.5, 0.002, 1.0]);
}

#[test]
fn ambient_lights_add_up_and_meet_the_ambient_or_else_the_diffuse_colour() {
    let lights = [Light::ambient().with_intensity(0.25), Light::ambient().with_color([0.25, 0.0, 0.75])];
    let mut material = Material::matte([0.8, 0.4, 0.2]);
    assert_pixel(pixel(material.clone(), lights.clone()), [0.4, 0.1, 0.2]);
    material.ambient = Some([0.2, 1.0, 0.5].into());
    assert_pixel(pixel(material, lights), [0.1, 0.25, 0.5]);
}

#[test]
fn diffuse_light_follows_the_cosine() {
    assert_pixel(
        pixel(Material::matte([0.8, 0.4, 0.2]), [slanting_sun().with_color([1.0, 0.5, 1.0])]),
        [0.4, 0.1, 0.1],
    );
}

#[test]
fn highlights_use_the_half_vector_or_the_mirror_vector() {
    // The half vector is 30° from the normal, and the mirror vector 60° from the viewer.
    let mut material = Material::matte(Color::BLACK).with_highlight([1.0, 0.5, 0.0], 4.0);
    assert_pixel(pixel(material.clone(), [slanting_sun()]), [0.5625, 0.28125, 0.0]);
    material.reflection = Reflection::Phong;
    assert_pixel(pixel(material.clone(), [slanting_sun()]), [0.0625, 0.03125, 0.0]);
    material.shininess = 1.5;
    assert_pixel(pixel(material, [slanting_sun()]), [0.353_553, 0.176_777, 0.0]);
}

#[test]
fn a_light_behind_the_surface_gives_no_highlight() {
    let material = white().with_highlight(Color::WHITE, 1.0);
    assert_pixel(pixel(material, [Light::directional([-1.0, 0.0, 0.01])]), [0.0; 3]);
}

#[test]
fn point_lights_fall_off_as_chosen() {
    // At distance 5, with a cosine of 0.8.
    for (falloff, expected) in [(Falloff::None, 0.8), (Falloff::Linear, 0.16), (Falloff::Quadratic, 0.032)] {
        assert_pixel(pixel(white(), [Light::point([3.0, 0.0, 4.0]).with_falloff(falloff)]), [expected; 3]);
    }
}

#[test]
fn a_spot_fades_between_its_cones() {
    // The point is 60° off the axis, and cos 60° lies halfway between cos 90° and cos 0°.
    let spot = |cone| pixel(white(), [Light::spot([0.0, 0.0, 2.0], [3f64.sqrt(), 0.0, -1.0], cone)]);
    assert_pixel(spot([0.0, 90.0]), [0.25; 3]);
    assert_pixel(spot([61.0, 70.0]), [1.0; 3]);
    assert_pixel(spot([20.0, 59.0]), [0.0; 3]);
    assert_pixel(spot([61.0, 61.0]), [1.0; 3]);
}

#[test]
fn any_number_of_lights_add_up() {
    assert_pixel(pixel(white(), vec![slanting_sun().with_intensity(0.004); 300]), [0.6; 3]);
}

#[test]
fn a_light_on_the_surface_itself_leaves_the_other_lights_alone() {
    assert_pixel(pixel(white(), [Light::point([0.0; 3]).with_falloff(Falloff::Quadratic), slanting_sun()]), [0.5; 3]);
}

#[test]
fn a_back_face_is_lit_with_its_normal_flipped_in_every_mode() {
    for shading in [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative] {
        let turned = Transform::IDENTITY.rotated([0.0, 180.0, 0.0]);
        let object = Object::new(rectangle([-5.0; 2], [5.0; 2], 0.0)).with_material(white()).with_transform(turned);
        let mut scene = flat_view([1, 1], [object.with_shading(shading)]);
        scene.lights = vec![slanting_sun()];
        assert_pixel(middle(&render(&scene)), [0.5; 3]);
        scene.objects[0].cull = Cull::Back;
        assert_pixel(middle(&render(&scene)), [0.0; 3]);
    }
}

#[test]
fn normals_go_through_the_inverse_transpose() {
    // Stretching a 45° slope to twice its run leaves the normal (1, 0, 2) / √5.
    let slope = Transform::IDENTITY.rotated([0.0, 45.0, 0.0]).scaled([2.0, 1.0, 1.0]);
    let mut scene = flat_view(
        [1, 1],
        [Object::new(rectangle([-5.0; 2], [5.0; 2], 0.0)).with_material(white()).with_transform(slope)],
    );
    scene.lights = vec![Light::directional([0.0, 0.0, -1.0])];
    assert_pixel(middle(&render(&scene)), [2.0 / 5f64.sqrt(); 3]);
}

#[test]
fn a_light_fades_to_nothing_at_its_range() {
    let at_range = |range| pixel(white(), [Light::point([0.0, 0.0, 2.0]).with_range(range)]);
    assert_pixel(at_range(2.5), [1.0 - 0.8_f64.powi(4); 3]);
    assert_pixel(at_range(1.99), [0.0; 3]);
}
