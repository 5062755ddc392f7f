//! Textures, maps and vertex colours, with answers known on paper.

use softshade::*;

use crate::compare::painted;
use crate::support::*;

const MODES: [Shading; 4] = [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative];

pub fn texture(size: [u32; 2], texels: &[[u8; 4]]) -> Texture {
    Texture::new(painted(size, |x, y| texels[(y * size[0] + x) as usize]))
}

fn black_then_white() -> Texture {
    texture([2, 1], &[[0, 0, 0, 255], [255; 4]])
}

/// A rectangle that fills the picture, with the texture's corners at the picture's, in white ambient light.
pub fn poster(size: [u32; 2], material: Material) -> Scene {
    let [x, y] = size.map(|side| side as f32 / 2.0);
    let mut scene = flat_view(size, [Object::new(rectangle([-x, -y], [x, y], 0.0)).with_material(material)]);
    scene.lights = vec![Light::ambient()];
    scene
}

#[track_caller]
fn assert_row(scene: &Scene, expected: &[f64]) {
    let picture = render(scene);
    (0..).zip(expected).for_each(|(x, &value)| assert_pixel(picture.pixel(x, 0), [value; 3]));
}

#[test]
fn at_one_texel_to_a_pixel_every_level_comes_back_the_right_way_up_in_every_mode() {
    let picture = painted([32, 8], |x, y| [(x + 32 * y) as u8, (255 - x - 32 * y) as u8, (8 * x + y) as u8, 255]);
    for shading in MODES {
        let mut scene = poster([32, 8], Material::textured(Texture::new(picture.clone())));
        scene.objects[0].shading = shading;
        assert!(render(&scene) == picture, "{shading}");
    }
}

#[test]
fn texels_mix_in_linear_light_and_wrap_as_chosen() {
    // Eight pixels over two repeats, each a quarter of a texel from a texel's centre.
    let row = |wrap, filter| {
        let mut texture = black_then_white();
        (texture.wrap, texture.filter, texture.transform[0][0]) = ([wrap; 2], softshade::Filters::from(filter), 2.0);
        poster([8, 1], Material::textured(texture))
    };
    assert_row(&row(Wrap::Repeat, Filter::Trilinear), &[0.25, 0.25, 0.75, 0.75, 0.25, 0.25, 0.75, 0.75]);
    assert_row(&row(Wrap::Clamp, Filter::Trilinear), &[0.0, 0.25, 0.75, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert_row(&row(Wrap::Mirror, Filter::Trilinear), &[0.0, 0.25, 0.75, 1.0, 1.0, 0.75, 0.25, 0.0]);
    assert_row(&row(Wrap::Repeat, Filter::Nearest), &[0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn the_mip_level_is_the_log_of_the_longer_gradient() {
    // Always on the black texel's centre, with so many texels to a pixel down the picture.
    let with_gradient = |texels: f32| {
        let mut texture = black_then_white();
        texture.transform = [[0.0, 0.0, 0.25], [0.0, texels, 0.0]];
        poster([1, 1], Material::textured(texture))
    };
    for (texels, expected) in [(1.0, 0.0), (std::f32::consts::SQRT_2, 0.25), (2.0, 0.5), (1e6, 0.5)] {
        assert_row(&with_gradient(texels), &[expected]);
    }
}

#[test]
fn texture_coordinates_are_perspective_correct() {
    // A floor from depth 1 to 3 under a 90° lens, 1 below the eye. Its middle, at depth 2, is 3/4 down the picture.
    let mut texture = texture([1, 2], &[[255; 4], [0, 0, 0, 255]]);
    texture.filter = Filter::Nearest.into();
    let floor = Object::new(Shape::Plane.mesh()).with_material(Material::textured(texture));
    let mut scene = flat_view([40, 40], [floor.with_transform(Transform::IDENTITY.translated([0.0, -1.0, 8.0]))]);
    (scene.camera.projection, scene.lights) = (Projection::Perspective { fov: 90.0 }, vec![Light::ambient()]);
    assert_eq!([29, 30].map(|y| render(&scene).pixel(20, y)[0]), [255, 0]);
}

#[test]
fn each_map_multiplies_its_own_term_in_every_mode() {
    let mut material = Material::textured(texture([1, 1], &[[255, 0, 0, 255]])).with_highlight(Color::grey(0.25), 8.0);
    (material.diffuse, material.emission) = (Color::grey(0.5), Color::grey(0.125));
    material.specular_map = Some(texture([1, 1], &[[0, 255, 0, 255]]));
    material.emission_map = Some(texture([1, 1], &[[0, 0, 255, 255]]));
    for shading in MODES {
        let mut scene = poster([1, 1], material.clone());
        (scene.lights, scene.objects[0].shading) = (vec![Light::directional([0.0, 0.0, -1.0])], shading);
        assert_pixel(middle(&render(&scene)), [0.5, 0.25, 0.125]);
    }
}

#[test]
fn a_normal_map_tilts_toward_u_and_v_even_mirrored_or_from_behind() {
    let mut material = Material::matte(Color::WHITE);
    // (0.6, 0.2, 0.776)
    material.normal_map = Some(texture([1, 1], &[[204, 153, 226, 255]]));
    for (scale, expected) in [
        ([1.0, 1.0, 1.0], [0.6, 0.2, 0.776]),
        ([-1.0, 1.0, 1.0], [-0.6, 0.2, 0.776]),
        ([1.0, 1.0, -1.0], [-0.6, -0.2, 0.776]),
    ] {
        let mut scene = poster([1, 1], material.clone());
        scene.objects[0].transform = Transform::IDENTITY.scaled(scale);
        scene.lights = vec![Light::directional([0.0, 0.0, -1.0])];
        assert!(angle_between(Renderer::new().normals(&scene)[0], expected) < 0.3, "{scale:?}");
        assert_pixel(middle(&render(&scene)), [0.774; 3]);
    }
}

#[test]
fn an_unlit_material_ignores_the_light() {
    let mut material = Material::matte([0.2, 0.4, 0.6]).with_highlight(Color::WHITE, 1.0);
    material.unlit = true;
    let mut scene = poster([1, 1], material);
    scene.lights = vec![Light::directional([0.0, 0.0, -1.0]).with_intensity(9.0)];
    assert_pixel(middle(&render(&scene)), [0.2, 0.4, 0.6]);
}

#[test]
fn vertex_colours_interpolate_in_linear_light_in_every_mode() {
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    let mesh = Mesh::builder(&[[-4.0, -4.0, 0.0], [4.0, -4.0, 0.0], [0.0, 4.0, 0.0]])
        .faces([[0, 1, 2]])
        .colors(&colors)
        .build()
        .unwrap();
    for shading in MODES {
        let mut scene = flat_view([1, 1], [Object::new(mesh.clone()).with_shading(shading)]);
        scene.lights = vec![Light::ambient()];
        assert_pixel(middle(&render(&scene)), [0.25, 0.25, 0.5]);
    }
}

#[test]
fn magnified_and_minified_texels_have_a_filter_each() {
    // A quarter of a texel from the black texel's centre, with so many texels to a pixel down the picture.
    let seen = |filter, min_filter: Option<Filter>, texels: f32| {
        let mut texture = black_then_white();
        texture.filter = softshade::Filters { magnified: filter, minified: min_filter.unwrap_or(filter) };
        texture.transform = [[0.0, 0.0, 0.375], [0.0, texels, 0.0]];
        poster([1, 1], Material::textured(texture))
    };
    for (filter, min_filter, magnified, minified) in [
        (Filter::Nearest, Some(Filter::Trilinear), 0.0, 0.5),
        (Filter::Nearest, Some(Filter::Bilinear), 0.0, 0.25),
        (Filter::Trilinear, Some(Filter::Nearest), 0.25, 0.0),
        (Filter::Bilinear, None, 0.25, 0.25),
    ] {
        assert_row(&seen(filter, min_filter, 0.5), &[magnified]);
        assert_row(&seen(filter, min_filter, 4.0), &[minified]);
    }
}

#[test]
fn every_texel_counts_in_the_mipmaps_of_odd_sizes() {
    for size @ [width, height] in [[3, 3], [5, 2], [1, 7], [12, 10], [25, 1]] {
        let last_is_white =
            painted(size, |x, y| if x + 1 == width || y + 1 == height { [255; 4] } else { [0, 0, 0, 255] });
        let mean = f64::from(width + height - 1) / f64::from(width * height);
        let [_, green, ..] = middle(&render(&poster([1, 1], Material::textured(Texture::new(last_is_white)))));
        assert_pixel([green; 4], [mean; 3]);
    }
}

#[test]
fn a_large_texture_comes_back_whole_beside_other_maps_of_its_size() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = || Vec::from_iter((0..200 * 130).map(|_| (random.u32(..) | 0xff << 24).to_le_bytes()));
    let [glow, first, second] = [(); 3].map(|()| texture([200, 130], &noise()));
    let mut renderer = Renderer::new();
    // The same picture in one group of maps after another.
    for (others, wrap) in [(None, Wrap::Repeat), (Some(first), Wrap::Mirror), (Some(second), Wrap::Clamp)] {
        let placed = |texture: &Texture| Texture { wrap: [wrap; 2], ..texture.clone() };
        let (mut material, others) = (glowing(Color::WHITE), others.as_ref().map(placed));
        (material.texture, material.normal_map, material.specular_map) = (others.clone(), others.clone(), others);
        material.emission_map = Some(placed(&glow));
        assert!(renderer.render(&poster([200, 130], material)).unwrap() == *glow.picture(), "{wrap}");
    }
}

#[test]
fn a_map_that_many_materials_share_gives_the_bytes_that_it_gave_the_first() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut noise =
        || texture([70, 70], &Vec::from_iter((0..70 * 70).map(|_| (random.u32(..) | 0xff << 24).to_le_bytes())));
    let [color, roughness, normals, occlusion] = [(); 4].map(|()| noise());
    let pictures = Vec::from_iter((0..6).map(|_| {
        let mut material = Material::pbr(Color::WHITE, 0.5, 0.8);
        (material.texture, material.occlusion_map) =
            (Some(Texture::new(color.picture().clone())), Some(occlusion.clone()));
        (material.metallic_roughness_map, material.normal_map) = (Some(roughness.clone()), Some(normals.clone()));
        render(&Scene { lights: Vec::new(), ..poster([45, 45], material) })
    }));
    assert!(pictures.iter().all(|picture| *picture == pictures[0]) && middle(&pictures[0])[..3] != [0; 3]);
}
