//! What glTF's extensions add to the metallic-roughness model: specular, clear coat, sheen and glass.

use softshade::*;

use crate::environment::{assert_light, sky, wall};
use crate::random_scenes::assert_same_everywhere;
use crate::support::*;
use crate::textures::texture;

fn changed(mut material: Material, change: impl Fn(&mut Material)) -> Material {
    change(&mut material);
    material
}

/// Head on, under a white sky.
fn in_furnace(material: Material) -> [u8; 4] {
    let mut scene = wall(material);
    scene.environment = Some(sky(|_| [1.0; 3]));
    middle(&render(&scene))
}

fn black_mirror() -> Material {
    Material::pbr(Color::BLACK, 0.0, 0.0)
}

#[test]
fn a_normal_that_faces_away_shows_no_highlight_of_a_light_behind_it() {
    let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
    let mesh = Mesh::builder(&corners).faces([[0, 1, 2]]).normals(&[[0.0, 0.985, -0.174]; 3]).build().unwrap();
    let mut scene = Scene::new([Object::new(mesh).with_material(Material::pbr(Color::BLACK, 0.0, 0.2))]);
    (scene.size, scene.camera) = ([8, 8], Camera::look_at([0.0, 0.0, 500.0], [0.0; 3]));
    scene.camera.zoom = 100.0;
    scene.lights = vec![Light::directional([0.0, -0.707, 0.707]).with_intensity(0.01)];
    assert!(middle(&render(&scene))[0] <= 1);
}

#[test]
fn a_non_metal_mirrors_what_its_index_and_specular_factors_say() {
    assert_light(in_furnace(black_mirror()), [0.04; 3], 0.002);
    assert_light(in_furnace(changed(black_mirror(), |it| it.ior = 3.0)), [0.25; 3], 0.005);
    let tinted = changed(black_mirror(), |it| (it.specular_weight, it.specular_tint) = (0.5, [2.0, 1.0, 0.0].into()));
    assert_light(in_furnace(tinted), [0.04, 0.02, 0.0], 0.002);
}

#[test]
fn a_clear_coat_takes_its_fresnel_share_from_the_base() {
    let coated = changed(Material::pbr([0.5, 0.0, 0.0], 1.0, 0.0), |it| it.clearcoat = 1.0);
    assert_light(in_furnace(coated), [0.04 + 0.96 * 0.5, 0.04, 0.04], 0.005);
}

#[test]
fn sheen_shows_at_a_glance_in_its_own_colour() {
    let cloth = changed(black_mirror(), |it| {
        (it.specular_weight, it.sheen, it.sheen_roughness) = (0.0, [0.0, 1.0, 0.0].into(), 0.5);
    });
    let mut scene = wall(cloth);
    scene.environment = Some(sky(|_| [1.0; 3]));
    let head_on = middle(&render(&scene));
    scene.camera.position = Some([10.0, 0.0, 2.0]);
    let glancing = middle(&render(&scene));
    assert!(glancing[0] == 0 && linear(glancing[1]) > 3.0 * linear(head_on[1]), "{head_on:?} and {glancing:?}");
}

#[test]
fn an_occlusion_map_dims_ambient_light_and_not_a_lamp() {
    let baked = changed(Material::pbr(Color::WHITE, 0.0, 1.0), |it| {
        (it.occlusion_map, it.occlusion_strength) = (Some(texture([1, 1], &[[0, 255, 255, 255]])), 0.75);
    });
    assert_light(in_furnace(baked.clone()), [0.25; 3], 0.005);
    let under_lamp = |material| {
        let mut scene = wall(material);
        scene.lights = vec![Light::directional([0.0, 0.0, -1.0]).with_intensity(0.5)];
        middle(&render(&scene))
    };
    assert_eq!(under_lamp(baked), under_lamp(Material::pbr(Color::WHITE, 0.0, 1.0)));
}

fn glass(color: [f32; 3]) -> Material {
    changed(Material::pbr(color, 0.0, 0.0), |it| it.transmission = 1.0)
}

/// Panes over the whole picture, in the dark, before a background that is white.
fn behind_panes(panes: &[Material]) -> Scene {
    let pane = |(z, material): (u8, &Material)| {
        Object::new(rectangle([-40.0; 2], [40.0; 2], z.into())).with_material(material.clone())
    };
    let mut scene = flat_view([32, 32], (1..).zip(panes).map(pane));
    (scene.lights, scene.background) = (vec![Light::ambient().with_intensity(0.0)], Color::WHITE.into());
    scene
}

#[test]
fn each_pane_tints_what_lies_behind_and_loses_its_reflection() {
    let (amber, blue) = (glass([1.0, 0.8, 0.2]), glass([0.5, 0.5, 1.0]));
    assert_light(middle(&render(&behind_panes(std::slice::from_ref(&amber)))), [0.96, 0.768, 0.192], 0.006);
    assert_light(middle(&render(&behind_panes(&[amber, blue]))), [0.5, 0.4, 0.2].map(|part| part * 0.96 * 0.96), 0.006);
}

#[test]
fn a_volume_absorbs_by_beer_and_lambert() {
    let thick = changed(glass([1.0; 3]), |it| {
        (it.thickness, it.attenuation_distance, it.attenuation_color) = (2.0, 1.0, [1.0, 0.5, 0.25].into());
    });
    assert_light(middle(&render(&behind_panes(&[thick]))), [1.0, 0.25, 0.0625].map(|left| left * 0.96 * 0.96), 0.006);
}

#[test]
fn a_slab_shifts_what_lies_behind_by_snell_and_roughness_blurs_it() {
    let row_through = |material: Material| {
        let mut scene = behind_panes(&[material]);
        scene.objects[0].mesh = rectangle([-8.0; 2], [8.0; 2], 0.0);
        scene.objects[0].transform = Transform::IDENTITY.rotated([0.0, 45.0, 0.0]);
        scene.objects.push(Object::new(rectangle([0.0, -40.0], [40.0; 2], -20.0)).with_material(glowing(Color::BLACK)));
        let picture = render(&scene);
        Vec::from_iter((11..21).map(|x| linear(picture.pixel(x, 16)[1])))
    };
    let bright = |row: Vec<f64>| row.iter().sum::<f64>() / row[0];
    assert!((bright(row_through(glass([1.0; 3]))) - 5.0).abs() < 0.05);
    // The ray turns by 45° - asin(sin 45° / 1.5) = 16.87° toward -X, and goes on for ten units.
    let shift = bright(row_through(changed(glass([1.0; 3]), |it| it.thickness = 10.0))) - 5.0;
    assert!((shift - 2.9).abs() < 0.1, "{shift}");
    let frosted = row_through(changed(glass([1.0; 3]), |it| it.roughness = 0.8));
    assert!(frosted.windows(2).all(|pair| (0.0..0.25).contains(&(pair[0] - pair[1]))), "{frosted:.2?}");
}

#[test]
fn glass_on_no_background_lets_the_page_through() {
    let mut scene = behind_panes(&[glass([0.5; 3])]);
    scene.background = Background::Transparent;
    let alpha = f64::from(middle(&render(&scene))[3]) / 255.0;
    assert!((alpha - (1.0 - 0.48)).abs() < 0.005, "{alpha}");
}

#[test]
fn every_layer_gives_the_same_bytes_everywhere() {
    let layered = changed(Material::pbr([0.6, 0.1, 0.1], 0.3, 0.4), |it| {
        (it.clearcoat, it.clearcoat_roughness, it.sheen, it.sheen_roughness) = (0.8, 0.1, Color::grey(0.5), 0.4);
    });
    let frosted = changed(glass([0.8, 0.9, 1.0]), |it| (it.thickness, it.roughness) = (0.5, 0.2));
    let placed = |x, z| Transform::IDENTITY.translated([x, 0.0, z]);
    let mut scene = Scene::new([
        Object::new(Shape::Torus.mesh()).with_material(layered),
        Object::new(Shape::Sphere.mesh()).with_material(frosted).with_transform(placed(1.0, 2.0)),
        Object::new(Shape::Cube.mesh()).with_material(glass([1.0, 0.7, 0.3])).with_transform(placed(0.0, -2.5)),
    ]);
    (scene.size, scene.shadows, scene.background) = ([101, 75], true, Background::Transparent);
    assert_same_everywhere(&scene);
}
