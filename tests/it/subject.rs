//! Framing the subject: what is left out, what never is, and how a flat part is faced.

use glam::DVec3;
use softshade::{Camera, Framing, Material, Mesh, Object, Orbit, Projection, Scene, Shape, Style, Transform};

use crate::support::*;

const UNIT: [[f64; 3]; 2] = [[-1.0; 3], [1.0; 3]];

fn fitted_to(shape: Shape, [min, max]: [[f64; 3]; 2]) -> Object {
    let object = Object::new(shape.mesh());
    let [own_min, own_max] = Scene::new([object.clone()]).bounds().unwrap().map(DVec3::from);
    let scale = (DVec3::from(max) - DVec3::from(min)) / (own_max - own_min);
    let scale = DVec3::select(scale.is_finite_mask(), scale, DVec3::ONE);
    object.with_transform(Transform::IDENTITY.translated(-own_min).scaled(scale).translated(min))
}

fn block(min: [f64; 3], max: [f64; 3]) -> Object {
    fitted_to(Shape::Cube, [min, max])
}

/// It fills [`UNIT`].
fn ball() -> Object {
    fitted_to(Shape::Sphere, UNIT)
}

fn sheet(half_width: f64, y: f64) -> Object {
    fitted_to(Shape::Plane, [[-half_width, y, -half_width], [half_width, y, half_width]])
}

fn blended(object: Object) -> Object {
    let mut material = Material::matte([0.0; 3]);
    material.opacity = 0.5;
    object.with_material(material)
}

/// Cells of one unit around the origin.
fn ground(side: u32, height: impl Fn(f32, f32) -> f32) -> Object {
    let at = |nth: u32| nth as f32 - side as f32 / 2.0;
    let rows = (0..=side).flat_map(|z| (0..=side).map(move |x| (at(x), at(z))));
    let positions: Vec<_> = rows.map(|(x, z)| [x, height(x, z), z]).collect();
    let corners = (0..side * side).map(|cell| cell + cell / side);
    let faces = corners.map(|first| [first, first + side + 1, first + side + 2, first + 1]);
    Object::new(Mesh::builder(&positions).faces(faces).build().unwrap())
}

/// One mesh, whose triangles share no vertex.
fn soup(objects: &[Object]) -> Object {
    let mut corners = Vec::new();
    for object in objects {
        let positions: Vec<_> = object.mesh.positions().map(|at| object.transform.apply(at)).collect();
        corners
            .extend(object.mesh.triangles().flat_map(|triangle| triangle.vertices).map(|nth| positions[nth as usize]));
    }
    let faces = (0..corners.len() as u32 / 3).map(|nth| [0, 1, 2].map(|corner| 3 * nth + corner));
    Object::new(Mesh::builder_f64(&corners).faces(faces).build().unwrap())
}

fn on_subject(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new(objects);
    scene.camera.frame = Framing::Subject;
    scene
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], case: &str) {
    assert!((0..N).all(|nth| (found[nth] - expected[nth]).abs() < 0.01), "{case}: {found:?} is not {expected:?}");
}

/// From the target to the eye.
fn back(camera: &Camera) -> DVec3 {
    (DVec3::from(camera.position.unwrap()) - DVec3::from(camera.target.unwrap())).normalize()
}

#[test]
fn strays_floors_and_shadow_planes_are_left_out() {
    let speck = |x: f64, y: f64, z: f64| block([x, y, z], [x + 0.05, y + 0.05, z + 0.05]);
    let tile = |nth: i32| {
        let [x, z] = [nth % 10, nth / 10].map(|at| f64::from(2 * at - 10));
        fitted_to(Shape::Plane, [[x, -1.0, z], [x + 2.0, -1.0, z + 2.0]])
    };
    let cases = [
        ("a stray", vec![speck(900.0, 0.0, 300.0)]),
        ("strays all around", vec![speck(40.0, 0.0, 0.0), speck(-9.0, 5.0, 0.0), speck(0.0, -70.0, 3e4)]),
        ("a crude box far off", vec![block([500.0; 3], [501.0; 3])]),
        ("a floor", vec![sheet(50.0, -1.0)]),
        ("a floor well below", vec![sheet(50.0, -5.0)]),
        ("water through the middle", vec![sheet(50.0, 0.0)]),
        ("a slab", vec![block([-50.0, -1.5, -50.0], [50.0, -1.0, 50.0])]),
        ("tiles", (0..100).map(tile).collect()),
        ("a finely cut floor", vec![ground(80, |_, _| -1.0)]),
        ("a shadow on a floor, and a pebble", vec![sheet(50.0, -1.01), sheet(4.0, -1.0), speck(30.0, -1.0, 0.0)]),
    ];
    for (case, mut objects) in cases {
        objects.push(ball());
        for scene in [Scene::new([soup(&objects)]), Scene::new(objects)] {
            let [min, max] = scene.subject_bounds().unwrap();
            assert_near(min, UNIT[0], case);
            assert_near(max, UNIT[1], case);
            assert!(scene.subject_is_speck(), "{case}");
        }
    }
    let shadowed = Scene::new([ball(), blended(sheet(1.5, -1.0))]);
    assert_near(shadowed.subject_bounds().unwrap()[1], UNIT[1], "a shadow plane");
    assert!(!shadowed.subject_is_speck());
}

#[test]
fn real_parts_are_never_left_out() {
    let leg = |[x, z]: [f64; 2]| block([x, -16.0, z], [x + 1.0, -1.3, z + 1.0]);
    let legs = [[-12.0, -12.0], [11.0, -12.0], [-12.0, 11.0], [11.0, 11.0]].map(leg);
    let mut random = fastrand::Rng::with_seed(4);
    let mut anywhere = || Transform::IDENTITY.translated([(); 3].map(|()| 200.0 * random.f64()));
    let link = |nth: i32| block([f64::from(nth), 0.0, 0.0], [f64::from(nth) + 0.02, 0.02, 0.02]);
    let cases = [
        (
            "an antenna with a tip",
            vec![block([0.0, 1.0, 0.0], [0.01, 9.0, 0.01]), block([0.0, 9.1, 0.0], [0.1, 9.2, 0.1])],
        ),
        ("a table under it", [block([-12.0, -1.3, -12.0], [12.0, -1.0, 12.0])].into_iter().chain(legs).collect()),
        ("the other of a pair", vec![fitted_to(Shape::Sphere, [[30.0; 3], [32.0; 3]])]),
        ("scattered parts", (0..40).map(|_| Object::new(Shape::Torus.mesh()).with_transform(anywhere())).collect()),
        ("a screw drawn out", vec![block([3.0, 0.0, 0.0], [3.1, 0.1, 0.1])]),
        ("a dotted line", (1..20).map(link).collect()),
        ("hills", vec![ground(60, |x, z| 3.0 * (x / 7.0).sin() * (z / 5.0).cos())]),
        ("gentle ground", vec![ground(120, |x, z| 0.1 * (x / 7.0).sin() * (z / 5.0).cos() - 1.0)]),
        ("a ring around it", vec![blended(sheet(2.5, 0.0))]),
        ("a base", vec![block([-5.0, -1.1, -5.0], [5.0, -1.0, 5.0])]),
        ("a mat", vec![sheet(2.0, -1.0)]),
        ("a canopy", vec![sheet(20.0, 1.0)]),
    ];
    for (case, mut objects) in cases {
        objects.push(ball());
        let scene = Scene::new(objects);
        assert_eq!(scene.subject_bounds(), scene.bounds(), "{case}");
        assert!(!scene.subject_is_speck(), "{case}");
    }
    let plain_with_a_hill = Scene::new([ground(60, |x, z| (3.0 - x.abs() - z.abs()).max(0.0))]);
    assert_eq!(plain_with_a_hill.subject_bounds(), plain_with_a_hill.bounds());
}

#[test]
fn a_scan_loses_its_outliers_and_no_other_point() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut within = |size: f32| [(); 3].map(|()| size * (2.0 * random.f32() - 1.0));
    let points: Vec<_> = (0..150_030).map(|nth| within(if nth < 150_000 { 1.0 } else { 300.0 })).collect();
    let cloud = |points: &[[f32; 3]]| {
        Scene::new([Object::new(
            Mesh::builder(points).faces((0..points.len() as u32).map(|nth| [nth])).build().unwrap(),
        )])
    };
    let (clean, noisy) = (cloud(&points[..150_000]), cloud(&points));
    assert_eq!(noisy.subject_bounds(), clean.bounds());
    assert_eq!([clean.subject_is_speck(), noisy.subject_is_speck()], [false, true]);
}

#[test]
fn the_floor_lies_across_whichever_axis_is_up() {
    let stood_up = |object: Object| {
        let transform = object.transform.rotated([90.0, 0.0, 0.0]).translated([1e6, 0.0, 0.0]);
        object.with_transform(transform)
    };
    let mut scene = Scene::new([ball(), sheet(50.0, -1.0)].map(stood_up));
    assert_eq!(scene.subject_bounds(), scene.bounds(), "with Y up it is a wall");
    scene.up = [0.0, 0.0, 1.0];
    assert_near(scene.subject_bounds().unwrap()[1], [1e6 + 1.0, 1.0, 1.0], "Z up");
}

#[test]
fn stills_turntables_and_the_window_see_the_subject_as_if_it_were_alone() {
    let (alone, mut scene) = (Scene::new([ball()]), on_subject([ball(), sheet(50.0, -1.0)]));
    let place = |camera: &Camera| camera.position.unwrap();
    assert_near(place(&scene.fitted_camera().unwrap()), place(&alone.fitted_camera().unwrap()), "a still");
    for (found, expected) in scene
        .turntable_views(5)
        .unwrap()
        .into_iter()
        .map(|view| view.camera)
        .collect::<Vec<_>>()
        .iter()
        .zip(&alone.turntable_views(5).unwrap().into_iter().map(|view| view.camera).collect::<Vec<_>>())
    {
        assert_near(place(found), place(expected), "a turntable");
    }
    let mut orbit = Orbit::new(&scene);
    orbit.zoom(0.1);
    scene.camera = orbit.camera().clone();
    orbit.frame(&scene);
    assert_near(place(orbit.camera()), place(&alone.fitted_camera().unwrap()), "the window");

    assert_eq!(on_subject([ball()]).world_to_camera().unwrap(), alone.world_to_camera().unwrap());
    assert_eq!(Scene::from_bytes(&scene.to_bytes()).unwrap().camera.frame, Framing::Subject);
    assert!(on_subject([]).fitted_camera().is_ok() && Scene::default().subject_bounds().is_none());
}

#[test]
fn an_orthographic_view_does_not_cut_the_floor_short() {
    let mut scene = on_subject([ball(), sheet(50.0, -1.0)]);
    (scene.size, scene.background) = ([32, 32], softshade::Background::Transparent);
    (scene.camera.projection, scene.camera.elevation) = (Projection::Orthographic { height: None }, Some(1.0));
    // The floor's near edge, 50 away, is then 0.87 below the ball's foot.
    scene.camera.zoom = 0.7;
    assert_eq!(render(&scene).pixel(3, 31)[3], 255);
}

#[test]
fn a_flat_part_is_faced_unless_the_bearing_is_given() {
    let plate = |turn: [f64; 3]| {
        let plate = block([-5.0, -0.1, -4.0], [5.0, 0.1, 4.0]);
        let turned = Transform::IDENTITY.rotated(turn);
        (
            on_subject([plate.clone().with_transform(plate.transform.rotated(turn))]),
            DVec3::from(turned.apply([0.0, 1.0, 0.0])),
        )
    };
    for turn in [[0.0; 3], [0.0, 0.0, 90.0], [90.0, 120.0, 0.0], [-25.0, 30.0, 0.0]] {
        let (scene, normal) = plate(turn);
        let back = back(&scene.fitted_camera().unwrap());
        assert_near([back.dot(normal).abs().acos().to_degrees()], [36.0], &format!("{turn:?}"));
        assert!(back.y > 0.0);
    }
    let elevation = |camera: &Camera| [back(camera).y.asin().to_degrees()];
    let mut level = plate([0.0; 3]).0;
    level
        .turntable_views(4)
        .unwrap()
        .into_iter()
        .map(|view| view.camera)
        .collect::<Vec<_>>()
        .iter()
        .for_each(|camera| assert_near(elevation(camera), [54.0], "a turntable"));
    level.camera.azimuth = Some(10.0);
    assert_near(elevation(&level.fitted_camera().unwrap()), [20.0], "a given azimuth");

    let (rod, upright) = (on_subject([block([0.0; 3], [9.0, 0.1, 0.1])]), plate([90.0, 0.0, 0.0]).0);
    for scene in [rod, upright] {
        assert_near(elevation(&scene.fitted_camera().unwrap()), [20.0], "no need");
    }
}

#[test]
fn the_styles_frame_the_subject() {
    for style in [Style::Product, Style::Clay] {
        let mut scene = Scene::new([ball()]);
        style.apply(&mut scene);
        assert_eq!(scene.camera.frame, Framing::Subject);
    }
}

#[test]
fn a_speck_is_framed_by_default_unless_the_camera_is_placed() {
    let with = |change: &dyn Fn(&mut Camera)| {
        let mut scene = Scene::new([ball(), sheet(50.0, -1.0)]);
        (scene.size, scene.ground) = ([32, 32], true);
        change(&mut scene.camera);
        scene
    };
    let (auto, all) = (with(&|_| {}), with(&|camera| camera.frame = Framing::All));
    assert!(render(&auto) == render(&with(&|camera| camera.frame = Framing::Subject)) && render(&auto) != render(&all));
    let zoomed = |frame| render(&with(&|camera| (camera.zoom, camera.frame) = (9.0, frame)));
    assert!(zoomed(Framing::Auto) == zoomed(Framing::All));
    assert_eq!(auto.fitted_camera().unwrap().frame, Framing::Subject);

    let distance = |scene: &Scene| DVec3::from(scene.sphere_views(1).unwrap()[0].camera.position.unwrap()).length();
    assert!(distance(&auto) < 4.0 && distance(&all) > 200.0);
    let scale = |mut scene: Scene| [scene.fit().rows()[0][0]];
    assert_near(scale(auto), [1.0], "a fit");
    assert_near(scale(all), [0.02 / 2.0_f64.sqrt()], "a fit of all");
}

#[test]
fn a_stray_spoils_neither_a_sheet_nor_a_colour_range() {
    let [mut clean, mut odd] = [Scene::new([ball()]), Scene::new([ball(), block([90.0; 3], [90.01; 3])])];
    for scene in [&mut clean, &mut odd] {
        (scene.sheet, scene.size) = (true, [160, 120]);
        scene.objects.iter_mut().for_each(|object| object.color_by = Some(softshade::ColorBy::X));
    }
    assert_eq!(odd.color_range().unwrap(), clean.color_range().unwrap());
    assert!(count_differences(&render(&odd), &render(&clean), 8) < 20);
}
