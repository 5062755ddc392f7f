//! Framing.

use softshade::*;

use crate::support::*;

fn slab() -> Scene {
    let placed = Transform::IDENTITY.scaled([3.0, 1.0, 0.4]).translated([7.0, -2.0, 1.0]);
    let mut scene = Scene::new([Object::new(Shape::Cube.mesh()).with_transform(placed)]);
    (scene.size, scene.background) = ([200, 100], Background::Transparent);
    scene
}

/// The left, top, right and bottom of what is drawn, in pixels.
fn silhouette(scene: &Scene) -> [u32; 4] {
    let (picture, width) = (render(scene), scene.size[0]);
    let drawn =
        (0..).zip(picture.pixels()).filter(|(_, pixel)| pixel[3] > 0).map(|(nth, _)| (nth % width, nth / width));
    drawn.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y)| [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)])
}

#[test]
fn a_fitted_camera_fills_the_picture_and_crops_nothing() {
    for projection in [
        Camera::default().projection,
        Projection::Perspective { fov: 120.0 },
        Projection::Orthographic { height: None },
    ] {
        for (size, azimuth, elevation) in
            [([200, 100], 30.0, 20.0), ([60, 200], -100.0, 5.0), ([90, 90], 10.0, 90.0), ([90, 90], 0.0, -90.0)]
        {
            let mut scene = slab();
            (scene.size, scene.camera.projection) = (size, projection);
            (scene.camera.azimuth, scene.camera.elevation) = (Some(azimuth), Some(elevation));
            let [left, top, right, bottom] = silhouette(&scene);
            let fill = (f64::from(right - left) / f64::from(size[0])).max(f64::from(bottom - top) / f64::from(size[1]));
            assert!(
                left > 0 && top > 0 && right < size[0] && bottom < size[1] && fill > 0.75,
                "{:?} fills {fill}",
                scene.camera
            );
        }
    }
}

#[test]
fn the_default_view_is_from_the_front_right_and_above() {
    let offset = |up| {
        let mut scene = slab();
        scene.up = up;
        let camera = scene.fitted_camera().unwrap();
        [0, 1, 2].map(|axis| (camera.position.unwrap()[axis] - camera.target.unwrap()[axis]).signum())
    };
    assert_eq!(offset([0.0, 1.0, 0.0]), [1.0, 1.0, 1.0]);
    assert_eq!(offset([0.0, 0.0, 1.0]), [1.0, -1.0, 1.0]);
}

#[test]
fn zoom_two_doubles_the_size() {
    let width = |zoom| {
        let mut scene = slab();
        scene.camera.zoom = zoom;
        silhouette(&scene)[2] - silhouette(&scene)[0]
    };
    assert!(width(1.0).abs_diff(2 * width(0.5)) <= 3);
}

#[test]
fn a_fitted_camera_gives_the_same_picture_and_orbits_counter_clockwise() {
    let mut scene = slab();
    let before = render(&scene);
    scene.camera = scene.fitted_camera().unwrap();
    assert_eq!(count_differences(&render(&scene), &before, 0), 0);
    assert_eq!(Camera::look_at([1.0, 1.0, 5.0], [1.0, 0.0, 0.0]).orbited(90.0).position, Some([6.0, 1.0, 0.0]));
}

#[test]
fn units_and_distance_from_the_origin_do_not_matter() {
    for shading in [Shading::Flat, Shading::Phong, Shading::Derivative] {
        let picture = |scale: f64, offset: f64| {
            let placed = Transform::IDENTITY.scaled([scale; 3]).translated([offset; 3]);
            let mut scene = Scene::new([Object::new(Shape::Torus.mesh()).with_transform(placed).with_shading(shading)]);
            scene.size = [80, 60];
            render(&scene)
        };
        for (scale, offset) in [(1e-12, 0.0), (1e15, 0.0), (1.0, 6e6)] {
            assert!(
                count_differences(&picture(scale, offset), &picture(1.0, 0.0), 1) <= 4,
                "{shading} at {scale}, {offset}"
            );
        }
    }
}

#[test]
fn a_narrower_picture_crops_nothing_of_a_cameras_aspect() {
    // The view that was meant is 40 by 10 at the rectangle, which is 20 by 10.
    let fov = 2.0 * 0.5_f64.atan().to_degrees();
    for projection in [Projection::Orthographic { height: Some(10.0) }, Projection::Perspective { fov }] {
        let card = Object::new(rectangle([-10.0, -5.0], [10.0, 5.0], 0.0)).with_material(glowing(Color::WHITE));
        let mut scene = flat_view([40, 40], [card]);
        (scene.camera.projection, scene.camera.aspect) = (projection, Some(4.0));
        let lit = |scene: &Scene| render(scene).pixels().iter().filter(|pixel| pixel[0] > 0).count();
        assert_eq!(lit(&scene), 200);
        scene.camera = scene.fitted_camera().unwrap();
        assert_eq!(lit(&scene), 200);
    }
}

#[test]
fn results_do_not_depend_on_how_far_away_the_target_is() {
    let torus = Object::new(Shape::Torus.mesh()).with_transform(Transform::IDENTITY.translated([0.0, 1.0, 5.0]));
    let mut scene = Scene::new([torus]);
    (scene.size, scene.lights) = ([48, 48], vec![Light::point([0.0, -1.0, 4.0]).with_falloff(Falloff::Quadratic)]);
    let mut seen_by = |camera: Camera| {
        scene.camera = camera;
        (render(&scene), Renderer::new().depths(&scene))
    };
    let posed = |offset| {
        let rows = [[1.0, 0.0, 0.0, offset], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        Camera::default().with_world_to_camera(rows).unwrap()
    };
    let expected = seen_by(posed(0.0));
    assert!(expected.1.iter().any(|depth| (4.0..4.5).contains(depth)));
    for offset in [1e-300, 1e-16, 1e-12] {
        assert!(seen_by(posed(offset)) == expected, "an offset of {offset}");
    }
    for distance in [1e-30, 1e-9, 1e-3, 1e4, 1e12, 1e30] {
        let mut camera = posed(0.0);
        camera.target = Some([0.0, 0.0, distance]);
        assert!(seen_by(camera) == expected, "a target at {distance}");
    }
}
