//! Round points, points sized by their spacing, and eye-dome lighting.

use std::f64::consts::{PI, SQRT_2};

use softshade::*;

use crate::support::*;

fn cloud(positions: impl IntoIterator<Item = [f32; 3]>) -> Object {
    let positions = Vec::from_iter(positions);
    let mesh = Mesh::builder(&positions).faces((0..positions.len() as u32).map(|nth| [nth])).build().unwrap();
    let mut object = Object::new(mesh).with_material(Material::matte(Color::WHITE));
    (object.round_points, object.point_size, object.eye_dome) = (true, PointSize::Pixels(3.0), false);
    object
}

/// 100×100 points about the origin, so far apart, each at the height that its x gives.
fn grid(spacing: f32, height: impl Fn(f32) -> f32) -> Object {
    let along = |nth: u16| (f32::from(nth) - 49.5) * spacing;
    let mut object = cloud((0..10_000).map(|nth| [along(nth % 100), along(nth / 100), height(along(nth % 100))]));
    object.point_size = PointSize::Auto;
    object
}

/// In pixels.
fn covered(scene: &Scene) -> f64 {
    let mut scene = scene.clone();
    (scene.samples, scene.background) = (8, Background::Transparent);
    render(&scene).pixels().iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

#[test]
fn a_round_point_covers_exactly_the_pixel_centres_within_its_radius() {
    // It lies across four tiles, or over the picture's edge.
    for [x, y] in [[0.25, -0.5], [-70.0, 60.25]] {
        let mut scene = flat_view([128, 128], [cloud([[x, y, 0.0]])]);
        scene.objects[0].point_size = softshade::PointSize::Pixels(41.0);
        let (picture, faces) = (render(&scene), Renderer::new().faces(&scene));
        for (nth, (pixel, face)) in picture.pixels().iter().zip(faces).enumerate() {
            let (right, up) = ((nth % 128) as f32 - 63.5 - x, 63.5 - (nth / 128) as f32 - y);
            let is_inside = right * right + up * up <= 20.5 * 20.5;
            assert_eq!((pixel[0], face), if is_inside { (255, 1) } else { (0, 0) }, "{right}, {up}");
        }
    }
}

#[test]
fn round_points_blend_and_are_cut_out() {
    let mut scene = flat_view([64, 64], [cloud([[0.0; 3], [0.0, 0.0, 1.0]])]);
    scene.objects[0].point_size = softshade::PointSize::Pixels(40.0);
    for (transparency, alpha) in
        [(Transparency::Blend, 0.75), (Transparency::Cutout(0.4), 1.0), (Transparency::Cutout(0.6), 0.0)]
    {
        let mut material = Material::matte(Color::WHITE);
        (material.opacity, material.transparency) = (0.5, transparency);
        scene.objects[0].materials = vec![material.into()];
        assert!((covered(&scene) - alpha * PI * 400.0).abs() < 4.0, "{transparency:?}: {}", covered(&scene));
    }
}

#[test]
fn round_points_show_when_the_eye_is_amid_their_cluster() {
    let mut scene = flat_view([64, 64], [cloud([[0.0; 3], [0.0, 0.0, 20.0], [1e6, 0.0, 0.0]])]);
    (scene.objects[0].point_size, scene.camera.projection) =
        (PointSize::Pixels(20.0), Projection::Perspective { fov: 40.0 });
    assert!((covered(&scene) - PI * 100.0).abs() < 2.0);
}

#[test]
fn points_sized_by_their_spacing_close_a_grid_at_any_distance() {
    for (distance, round) in [(20.0, true), (60.0, true), (20.0, false)] {
        let mut scene = flat_view([96, 96], [grid(1.0, |_| 0.0)]);
        scene.camera = Camera::look_at([0.0, 0.0, distance], [0.0; 3]);
        scene.objects[0].round_points = round;
        assert_eq!(covered(&scene), 96.0 * 96.0, "{distance}");
        scene.objects[0].point_size = softshade::PointSize::Pixels(1.5);
        assert!(covered(&scene) < 96.0 * 48.0);
    }
}

#[test]
fn a_lone_point_takes_the_clouds_size_and_scales_with_it() {
    // In a grid the sixth neighbour is a diagonal one.
    let grid = grid(1.0, |_| 0.0);
    let mut object = cloud(grid.mesh.positions().map(|at| at.map(|part| part as f32)).chain([[500.0, 0.0, 0.0]]));
    object.point_size = PointSize::Auto;
    for scale in [5.0, 15.0] {
        let placement = Transform::IDENTITY.translated([-500.0, 0.0, 0.0]).scaled([scale; 3]);
        let area = covered(&flat_view([64, 64], [object.clone().with_transform(placement)]));
        assert!((area / (PI * 2.0 * scale * scale) - 1.0).abs() < 0.02, "{area} at {scale}");
    }
}

/// The middle row, under eye-dome lighting.
fn middle_row(object: Object) -> Vec<[u8; 4]> {
    let mut scene = flat_view([64, 64], [object]);
    scene.eye_dome = true;
    render(&scene).pixels()[32 * 64..][..64].to_vec()
}

#[test]
fn eye_dome_lighting_darkens_by_slope_and_behind_a_step() {
    // A point to each pixel.
    let relief = |height: fn(f32) -> f32| {
        let mut object = grid(1.0, height);
        object.point_size = softshade::PointSize::Pixels(1.0);
        middle_row(object)
    };
    assert_eq!(relief(|_| 0.0), [[255; 4]; 64]);
    // Of each ring's eight neighbours, one lies straight uphill and two at 45°.
    assert_pixel(relief(|x| 0.5 * x)[32], [libm::exp2(-2.25 * 0.5 * (1.0 + SQRT_2) / 8.0); 3]);
    // Six neighbours of the last low pixel are high, and each counts as a slope of 2.
    let step = relief(|x| if x > 0.0 { 0.0 } else { -100.0 });
    assert_pixel(step[31], [libm::exp2(-2.25 * 12.0 / 16.0); 3]);
    assert_eq!([step[24], step[32]], [[255; 4]; 2]);
}

#[test]
fn eye_dome_lighting_leaves_alone_what_has_normals() {
    let positions = Vec::from_iter(grid(1.0, |x| -x.abs()).mesh.positions());
    let points = Mesh::builder_f64(&positions).faces((0..10_000).map(|nth| [nth])).normals(&[[0.0, 0.0, 1.0]; 10_000]);
    let mut scene = flat_view([64, 64], [points.build().unwrap(), rectangle([0.0; 2], [9.0; 2], 5.0)].map(Object::new));
    // One that has none, out of sight, so that the depth is drawn.
    scene.objects.push(cloud([[0.0, 0.0, -99.0]]));
    let plain = render(&scene);
    scene.eye_dome = true;
    assert_eq!(render(&scene), plain);
}

#[test]
fn the_styles_show_a_cloud_in_full_and_a_size_overrides_theirs() {
    let mut scene = Scene::new([Object::new(cloud([[0.0; 3], [1.0; 3]]).mesh)]);
    let state =
        |scene: &Scene| (scene.eye_dome, scene.objects[0].round_points, scene.objects[0].point_size == PointSize::Auto);
    assert_eq!(state(&scene), (false, false, false));
    let mut settings = Settings::new();
    settings.set("style", "clay").unwrap().apply(&mut scene).unwrap();
    assert_eq!(state(&scene), (true, true, true));
    settings.parse("point-size", "5").unwrap().apply(&mut scene).unwrap();
    assert_eq!((state(&scene), scene.objects[0].point_size), ((true, true, false), PointSize::Pixels(5.0)));
    settings.parse("point-size", "auto").unwrap().apply(&mut scene).unwrap();
    assert_eq!(state(&scene), (true, true, true));
}

#[test]
fn a_cloud_with_no_colours_or_normals_has_relief_unless_that_is_turned_off() {
    let step = || Object::new(grid(1.0, |x| if x > 0.0 { 0.0 } else { -100.0 }).mesh);
    let tones = |scene: &Scene| std::collections::BTreeSet::from_iter(render(scene).pixels().to_vec()).len();
    let (mut plain, mut asked) = (flat_view([64, 64], [step()]), flat_view([64, 64], [step()]));
    let mut settings = Settings::new();
    settings.set("eye_dome", true).unwrap().set("round_points", true).unwrap().set("point_size", "auto").unwrap();
    settings.apply(&mut asked).unwrap();
    assert!(render(&plain) == render(&asked) && tones(&plain) > 2);
    Settings::new().set("eye_dome", false).unwrap().apply(&mut plain).unwrap();
    assert_eq!(tones(&plain), 1);

    let mut unlit = Material::matte(Color::WHITE);
    unlit.unlit = true;
    assert_eq!(tones(&flat_view([64, 64], [step().with_material(unlit)])), 1);
}

#[test]
fn a_cloud_in_one_filler_colour_has_relief_too() {
    let positions = Vec::from_iter(grid(1.0, |x| if x > 0.0 { 0.0 } else { -100.0 }).mesh.positions());
    for level in [0.0, 1.0] {
        let cloud = Mesh::builder_f64(&positions)
            .faces((0..10_000).map(|nth| [nth]))
            .colors(&[[level, level, level, 1.0]; 10_000]);
        let picture = render(&flat_view([64, 64], [Object::new(cloud.build().unwrap())]));
        assert!(picture.pixel(28, 32)[0] + 40 < picture.pixel(40, 32)[0], "{level}");
    }
}
