//! Fitting a scene into the unit ball, views from all round it, and light that stays put.

use glam::{DVec3, dvec3};
use softshade::{
    Camera, Environment, Falloff, Light, Loader, Material, Object, Projection, Scene, Settings, Shape, Transform, View,
};

use crate::support::*;

/// 4 wide, 8 deep and 8 high about (10, 20, 30), with Z up. Its corners are 6 from the middle.
fn block() -> Scene {
    let place = Transform::IDENTITY.scaled([2.0, 4.0, 4.0]).translated([10.0, 20.0, 30.0]);
    let mut scene = Scene::new([Object::new(Shape::Cube.mesh()).with_transform(place)]);
    (scene.size, scene.up) = ([64, 48], [0.0, 0.0, 1.0]);
    scene
}

fn eye(view: &View) -> DVec3 {
    view.camera.position.unwrap().into()
}

#[test]
fn a_fit_centres_scales_and_stands_up() {
    let mut scene = block();
    let fit = scene.fit();
    // Up goes from +Z to +Y, and the front from -Y to +Z.
    for (from, to) in [([10.0, 20.0, 36.0], DVec3::Y), ([10.0, 14.0, 30.0], DVec3::Z), ([16.0, 20.0, 30.0], DVec3::X)] {
        assert!(to.abs_diff_eq(fit.apply(from).into(), 1e-12), "{from:?}");
    }
    assert!(DVec3::from(scene.bounds().unwrap()[1]).abs_diff_eq(dvec3(2.0, 4.0, 4.0) / 6.0, 1e-12));
    assert_eq!(scene.up, [0.0, 1.0, 0.0]);
}

#[test]
fn a_fit_leaves_the_picture_as_it_was() {
    let mut lit = block();
    lit.camera = Camera::look_at([25.0, 0.0, 40.0], [10.0, 20.0, 30.0]);
    (lit.up, lit.camera.far) = ([0.0, 0.0, 1.0], Some(27.0));
    lit.lights = vec![
        Light::point([20.0, 10.0, 40.0]).with_falloff(Falloff::Quadratic).with_intensity(90.0).with_range(25.0),
        Light::spot([10.0, 5.0, 30.0], [0.0, 1.0, 0.0], [5.0, 20.0]).with_falloff(Falloff::Linear).with_intensity(4.0),
        Light::directional([-1.0, 0.0, -2.0]).with_intensity(0.2),
    ];
    let mut flat = block();
    flat.camera.projection = Projection::Orthographic { height: Some(20.0) };
    let mut glass = Material::pbr([1.0; 3], 0.0, 0.1);
    (glass.transmission, glass.thickness) = (1.0, 1.0);
    (glass.attenuation_color, glass.attenuation_distance) = ([0.9, 0.3, 0.1].into(), 3.0);
    let mut tinted = block();
    (tinted.objects[0].materials[0], tinted.background) = (glass.into(), softshade::Color::WHITE.into());

    for (nth, mut scene) in [block(), lit, flat, tinted].into_iter().enumerate() {
        let before = render(&scene);
        _ = scene.fit();
        assert!(count_differences(&before, &render(&scene), 1) <= 2, "scene {nth}");
    }
}

#[test]
fn a_template_stands_still_while_its_input_is_fitted() {
    let template = "camera.position = [0, 1, 4]\n[[object]]\n[[object]]\nshape = 'plane'\ntranslate = [0, -1, 0]";
    let files = [("t.toml", template), ("m.obj", "v 5 5 0\nv 5 5 20\nv 5 7 10\nf 1 2 3")];
    let mut settings = Settings::new();
    settings.set("fit", true).unwrap().set("up", "z").unwrap();
    let loaded = Loader::new().with_files(files).with_template("t.toml").with_settings(settings).load("m.obj").unwrap();
    let [model, floor] = &loaded.scene.objects[..] else { panic!("{:?}", loaded.scene.objects) };
    assert_eq!((Some(model.transform), floor.transform.apply([0.0; 3])), (loaded.fit, [0.0, -1.0, 0.0]));
    assert!(dvec3(0.0, 10.0, 1.0).normalize().abs_diff_eq(model.transform.apply([5.0, 5.0, 20.0]).into(), 1e-12));
    assert_eq!((loaded.scene.camera.position, loaded.scene.up), (Some([0.0, 1.0, 4.0]), [0.0, 1.0, 0.0]));
}

#[test]
fn a_spheres_views_are_even_and_the_same_for_every_fitted_model() {
    let (mut scene, mut other) = (block(), Scene::new([Object::new(Shape::Torus.mesh())]));
    other.size = scene.size;
    _ = (scene.fit(), other.fit());
    let views = scene.sphere_views(200).unwrap();
    assert!(views.iter().zip(other.sphere_views(200).unwrap()).all(|(a, b)| eye(a).abs_diff_eq(eye(&b), 1e-9)));

    // The unit ball spans 95% of a 35° view.
    let distance = 1.0 / (0.95 * 17.5_f64.to_radians().tan()).atan().sin();
    assert!(views.iter().all(|view| (eye(view).length() - distance).abs() < 1e-9));
    // A cap of 60° is a quarter of the sphere, and no packing keeps 200 points 15.5° apart.
    for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let within = views.iter().filter(|view| eye(view).dot(axis) > 0.5 * distance).count();
        assert!(within.abs_diff(50) <= 2, "{within} about {axis}");
    }
    let apart = |a: &View, b: &View| angle_between(eye(a).as_vec3(), eye(b).as_vec3());
    assert!((0..200).all(|nth| views[..nth].iter().all(|earlier| apart(earlier, &views[nth]) > 12.0)));
}

#[test]
fn a_sphere_crops_nothing_through_any_lens_and_keeps_a_given_distance() {
    let pinhole = Projection::Pinhole { fx: 50.0, fy: 80.0, cx: 14.0, cy: 30.0 };
    for projection in [Camera::default().projection, Projection::Orthographic { height: None }, pinhole] {
        let mut scene = Scene::new([Object::new(Shape::Sphere.mesh())]);
        (scene.size, scene.samples, scene.camera.projection) = ([40, 90], 1, projection);
        for view in scene.sphere_views(5).unwrap() {
            scene.camera = view.camera;
            let depth = softshade::Renderer::new().depths(&scene);
            let columns = (0..40 * 90).filter(|&nth| depth[nth] > 0.0).map(|nth| nth % 40);
            assert_eq!(columns.map(|x| x.min(39 - x)).min(), Some(1), "{projection:?}");
        }
    }
    let mut scene = block();
    scene.camera.position = Some([10.0, 20.0, 80.0]);
    let centre = dvec3(10.0, 20.0, 30.0);
    assert!(scene.sphere_views(9).unwrap().iter().all(|view| (eye(view).distance(centre) - 50.0).abs() < 1e-9));
}

#[test]
fn under_a_fixed_rig_or_an_environment_a_matte_face_has_one_colour_in_every_view() {
    // The top of a block with Z up, from cameras whose own up tilts as OpenCV's poses do.
    let tops = |change: fn(&mut Scene)| {
        let mut scene = block();
        scene.objects[0].materials[0] = Material::matte([0.5; 3]).into();
        change(&mut scene);
        let mut tops = Vec::from_iter([[30.0, 0.0], [-20.0, 10.0], [5.0, -40.0]].map(|[x, y]| {
            let mut scene = scene.clone();
            scene.up = [0.0, 0.0, 1.0];
            scene.camera = Camera::look_at([10.0 + x, 20.0 + y, 60.0], [10.0, 20.0, 34.0]);
            scene.camera.up = Some([x, 1.0, y]);
            middle(&render(&scene))
        }));
        scene.camera.target = Some([10.0, 20.0, 34.0]);
        tops.push(middle(&render(&scene)));
        tops.dedup();
        tops
    };
    let following = tops(|_| {});
    assert!(following.len() > 2, "{following:?}");
    // It stands where it does for the default view.
    assert_eq!(tops(|scene| scene.fixed_rig = true), following[following.len() - 1..]);
    assert_eq!(tops(|scene| (scene.fixed_rig, scene.key_light) = (true, [40.0, 10.0])).len(), 1);
    assert_eq!(tops(|scene| scene.environment = Some(Environment::studio())).len(), 1);
}
