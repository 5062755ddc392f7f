//! Multisampling, transparency, shadows, lines and points.

use softshade::*;

use crate::random_scenes::assert_same_everywhere;
use crate::support::*;
use crate::textures::{poster, texture};

fn pane(color: [f32; 3], opacity: f32, z: f32) -> Object {
    let mut material = glowing(color);
    material.opacity = opacity;
    Object::new(rectangle([-9.0; 2], [9.0; 2], z)).with_material(material)
}

#[test]
fn samples_lie_in_the_standard_patterns() {
    let patterns: [&[[i8; 2]]; 2] = [
        &[[6, 2], [14, 6], [2, 10], [10, 14]],
        &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
    ];
    for pattern in patterns {
        for &[x, y] in pattern {
            let [x, y] = [f32::from(x) / 16.0 - 0.5, 0.5 - f32::from(y) / 16.0];
            // Far too bright, to show that samples are clamped before they are averaged.
            let speck = Object::new(rectangle([x - 0.01, y - 0.01], [x + 0.01, y + 0.01], 0.0))
                .with_material(glowing(Color::grey(50.0)));
            let mut scene = flat_view([1, 1], [speck]);
            scene.samples = pattern.len() as u32;
            assert_pixel(middle(&render(&scene)), [1.0 / pattern.len() as f64; 3]);
        }
    }
}

#[test]
fn a_transparent_background_gives_straight_alpha_with_no_dark_fringe() {
    let mut scene = gallery("samples");
    scene.objects[0].materials = vec![glowing(Color::srgb(200, 100, 50)).into()];
    let picture = render(&scene);
    assert!(
        picture.pixels().iter().all(|&[red, green, blue, alpha]| alpha == 0 || [red, green, blue] == [200, 100, 50])
    );
    assert!([32, 128, 223].iter().all(|&alpha| picture.pixels().iter().any(|pixel| pixel[3] == alpha)));
}

#[test]
fn blending_is_right_in_any_order_of_objects() {
    let objects = [
        pane([1.0, 0.0, 0.0], 0.5, 2.0),
        pane([0.0, 1.0, 0.0], 0.25, 1.0),
        pane([0.0, 0.0, 1.0], 1.0, 0.0),
        pane([1.0; 3], 0.9, -1.0),
    ];
    for (order, samples) in [([0, 1, 2, 3], 1), ([3, 2, 1, 0], 4), ([1, 3, 0, 2], 8)] {
        let mut scene = flat_view([9, 9], order.map(|nth| objects[nth].clone()));
        scene.samples = samples;
        render(&scene).pixels().iter().for_each(|&pixel| assert_pixel(pixel, [0.5, 0.125, 0.375]));
    }
}

#[test]
fn intersecting_panes_swap_at_their_crossing_and_keep_straight_alpha() {
    let tilted = pane([0.0, 1.0, 0.0], 0.5, 0.0).with_transform(Transform::IDENTITY.rotated([0.0, 30.0, 0.0]));
    let mut scene = flat_view([2, 1], [pane([1.0, 0.0, 0.0], 0.5, 0.0), tilted]);
    scene.background = Background::Transparent;
    let picture = render(&scene);
    assert_pixel(picture.pixel(0, 0), [1.0 / 3.0, 2.0 / 3.0, 0.0]);
    assert_pixel(picture.pixel(1, 0), [2.0 / 3.0, 1.0 / 3.0, 0.0]);
    assert_eq!(picture.pixel(0, 0)[3], 191);
}

#[test]
fn no_layer_is_dropped_however_many_there_are() {
    let scene = flat_view([3, 3], (0..300u16).map(|nth| pane([1.0; 3], 0.004, -f32::from(nth % 150))));
    assert_pixel(middle(&render(&scene)), [1.0 - 0.996f64.powi(300); 3]);
}

#[test]
fn a_textures_alpha_blends_cuts_out_or_is_ignored() {
    for (transparency, expected, ids) in [
        (Transparency::Blend, [0.2, 0.8], [1, 1]),
        (Transparency::Cutout(0.5), [0.0, 1.0], [0, 1]),
        (Transparency::Opaque, [1.0; 2], [1, 1]),
    ] {
        let mut material = Material::textured(texture([2, 1], &[[255, 255, 255, 51], [255, 255, 255, 204]]));
        material.transparency = transparency;
        let scene = poster([2, 1], material);
        (0..).zip(expected).for_each(|(x, value)| assert_pixel(render(&scene).pixel(x, 0), [value; 3]));
        assert_eq!(Renderer::new().ids(&scene), ids);
    }
}

#[test]
fn a_shadow_falls_where_geometry_says_for_every_light_and_mode() {
    // A card at height 4 from x = -4 to 0. Each light throws its right edge to x = 4, and its left to 0 or -4.
    let lights = [
        (Light::directional([1.0, 0.0, -1.0]), 0),
        (Light::point([-4.0, 0.0, 8.0]), -4),
        (Light::spot([-4.0, 0.0, 8.0], [1.0, 0.0, -4.0], [55.0, 56.0]), -4),
    ];
    for ((light, left), shading) in lights.iter().flat_map(|light| {
        [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative].map(|mode| (light, mode))
    }) {
        let floor = Object::new(rectangle([-10.5, -3.0], [10.5, 3.0], 0.0)).with_shading(shading);
        let mut scene = flat_view([20, 1], [floor, Object::new(rectangle([-4.0, -3.0], [0.0, 3.0], 4.0))]);
        // The card is nearer than this, so it casts its shadow unseen.
        (scene.camera.near, scene.lights) = (Some(7.0), vec![light.clone()]);
        let unshadowed = render(&scene);
        scene.lights[0] = light.clone().with_shadows(true);
        for (x, (&pixel, &open)) in (-10..).zip(render(&scene).pixels().iter().zip(unshadowed.pixels())) {
            let expected = if (*left..4).contains(&x) { 0 } else { open[0] };
            assert!(pixel[0].abs_diff(expected) <= 1 && open[0] > 60, "{light:?}, {shading}, x = {x}: {pixel:?}");
        }
    }
}

#[test]
fn a_convex_object_has_no_acne() {
    for shape in [Shape::Cube, Shape::Sphere, Shape::Cylinder] {
        for light in [
            Light::directional([-0.3, -1.0, -0.1]),
            Light::point([1.3, 1.2, 1.4]),
            Light::spot([9.0, 2.0, 3.0], [-9.0, -2.0, -3.0], [30.0, 40.0]),
        ] {
            let mut scene = Scene::new([Object::new(shape.mesh()).with_shading(Shading::Derivative)]);
            (scene.size, scene.lights) = ([150, 150], vec![light]);
            let unshadowed = render(&scene);
            scene.shadows = true;
            assert_eq!(count_differences(&render(&scene), &unshadowed, 1), 0, "{shape} under {:?}", scene.lights);
        }
    }
}

#[test]
fn a_shadow_touches_its_object_even_on_a_vast_floor() {
    let cube = Object::new(Shape::Cube.mesh())
        .with_transform(Transform::IDENTITY.scaled([50.0; 3]).translated([-50.0, 0.0, 50.0]));
    let slab = Object::new(Shape::Cube.mesh())
        .with_transform(Transform::IDENTITY.scaled([1e5, 1e5, 1.0]).translated([0.0, 0.0, -1.0]));
    let mut scene = flat_view([240, 1], [cube, slab]);
    (scene.camera.position, scene.lights) =
        (Some([0.0, 0.0, 200.0]), vec![Light::directional([1.0, 0.0, -1.0]).with_shadows(true)]);
    let dark: Vec<i32> =
        (-120..).zip(render(&scene).pixels()).filter(|(_, pixel)| pixel[0] < 10).map(|(x, _)| x).collect();
    assert!(dark[0] == 0 && (96..=100).contains(&dark.len()), "{dark:?}");
}

#[test]
fn points_and_lines_have_their_size_in_pixels_at_any_distance_and_are_depth_tested() {
    for z in [0.0, -500.0] {
        let strokes = |positions: &[[f32; 3]], face: &[u32]| {
            let mut object = Object::new(Mesh::builder(positions).faces([face]).build().unwrap())
                .with_material(Material::matte(Color::WHITE));
            (object.point_size, object.line_width) = (softshade::PointSize::Pixels(6.0), 4.0);
            let mut scene = flat_view([40, 40], [object]);
            scene.camera.projection = Projection::Perspective { fov: 40.0 };
            scene
        };
        let white = |scene: &Scene| render(scene).pixels().iter().filter(|&&pixel| pixel == [255; 4]).count();
        assert_eq!(white(&strokes(&[[0.0, 0.0, z]], &[0])), 36);
        let mut line = strokes(&[[-1e6, 0.0, z], [1e6, 0.0, z]], &[0, 1]);
        assert_eq!(white(&line), 160);
        line.objects.push(Object::new(rectangle([0.0, -9.0], [9.0, 9.0], 5.0)).with_material(glowing(Color::BLACK)));
        assert_eq!(white(&line), 80);
    }
}

#[test]
fn a_line_that_passes_behind_the_eye_is_clipped() {
    let line = Mesh::builder(&[[0.0, -1.0, 0.0], [0.0, -1.0, 99.0]]).faces([[0, 1]]).build().unwrap();
    let mut scene = flat_view([21, 20], [Object::new(line)]);
    scene.camera.projection = Projection::Perspective { fov: 90.0 };
    let rows: Vec<u32> = (0..20).filter(|&y| render(&scene).pixel(10, y)[0] > 0).collect();
    assert_eq!(rows, Vec::from_iter(11..20));
}

#[test]
fn every_feature_gives_the_same_bytes_everywhere() {
    for name in [
        "textures",
        "maps",
        "transparency",
        "shadows-point",
        "shadows-spot",
        "shadows-directional",
        "pbr",
        "strokes",
        "aids",
    ] {
        let mut scene = gallery(name);
        scene.size = scene.size.map(|side| side / 2);
        assert_same_everywhere(&scene);
    }
}
