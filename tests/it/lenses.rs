//! Skew, distortion, fisheyes and panoramas, against OpenCV's formulas.

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3, Vec3};
use softshade::*;

use crate::support::*;

const SIZE: [u32; 2] = [96, 72];

fn lens(lens: Lens, focal: f64, skew: f64, distortion: [f64; 8]) -> Camera {
    let projection = Projection::Pinhole { fx: focal, fy: 0.97 * focal, cx: 49.2, cy: 34.9 };
    Camera { projection, lens, skew, distortion, ..Camera::look_at([0.3, 0.2, 0.1], [1.0, 0.1, -2.0]) }
}

pub fn cameras() -> [Camera; 5] {
    [
        lens(Lens::Pinhole, 80.0, 4.0, [0.0; 8]),
        lens(Lens::Pinhole, 70.0, 0.0, [-0.28, 0.09, 0.002, -0.001, -0.01, 0.0, 0.0, 0.0]),
        lens(Lens::Pinhole, 95.0, -2.0, [0.5, -0.2, 0.0, 0.003, 0.02, 0.7, -0.1, 0.05]),
        lens(Lens::Fisheye, 26.0, 1.0, [0.02, -0.004, 0.001, 0.0, 0.0, 0.0, 0.0, 0.0]),
        Camera { lens: Lens::Equirectangular, ..Camera::look_at([0.3, 0.2, 0.1], [1.0, 0.1, -2.0]) },
    ]
}

/// A torus in a closed room.
fn room(camera: Camera) -> Scene {
    let walls = Object::new(Shape::Cube.mesh()).with_transform(Transform::IDENTITY.scaled([4.0; 3]));
    let torus = Object::new(Shape::Torus.mesh()).with_transform(Transform::IDENTITY.translated([1.5, -0.3, -2.0]));
    Scene { size: SIZE, camera, ..Scene::new([walls, torus]) }
}

fn project(camera: &Camera, point: DVec3) -> DVec2 {
    let Projection::Pinhole { fx, fy, cx, cy } = camera.projection else {
        let angles = DVec2::new(point.x.atan2(point.z) / 2.0, point.y.atan2(point.x.hypot(point.z)));
        return DVec2::from(SIZE.map(f64::from)) * (0.5 + angles / PI) - 0.5;
    };
    let series = |square: f64, terms: &[f64]| 1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) * square);
    let DVec2 { x, y } = if camera.lens == Lens::Fisheye {
        let angle = point.truncate().length().atan2(point.z);
        point.truncate().normalize() * angle * series(angle * angle, &camera.distortion[..4])
    } else {
        let (flat @ DVec2 { x, y }, [k1, k2, p1, p2, k3, k4, k5, k6]) = (point.truncate() / point.z, camera.distortion);
        let square = flat.length_squared();
        let tangential =
            DVec2::new(2.0 * p1 * x * y + p2 * (square + 2.0 * x * x), p1 * (square + 2.0 * y * y) + 2.0 * p2 * x * y);
        flat * series(square, &[k1, k2, k3]) / series(square, &[k4, k5, k6]) + tangential
    };
    DVec2::new(fx * x + camera.skew * y + cx, fy * y + cy)
}

#[test]
fn each_pixel_holds_what_its_own_ray_meets() {
    for camera in cameras() {
        let (scene, count) = (room(camera.clone()), (SIZE[0] * SIZE[1]) as usize);
        let (mut positions, mut ids, mut ranges) = (vec![[0.0; 3]; count], vec![0; count], vec![0.0; count]);
        let buffers = [Buffer::positions(&mut positions), Buffer::ids(&mut ids), Buffer::range(&mut ranges)];
        let mut renderer = Renderer::new();
        renderer.render_views(&scene, &[scene.view()], buffers).unwrap();

        let [eye, target] = [camera.position, camera.target].map(|point| DVec3::from(point.unwrap()));
        let (forward, right) = ((target - eye).normalize(), (target - eye).cross(DVec3::Y).normalize());
        let to_camera = DMat3::from_cols(right, forward.cross(right), forward).transpose();
        let caster = renderer.ray_caster(&scene).unwrap();
        for (nth, &position) in (0..).zip(&positions) {
            let point = Vec3::from(position).as_dvec3();
            let landed = project(&camera, to_camera * (point - eye));
            let error = landed.distance(DVec2::new((nth % SIZE[0]).into(), (nth / SIZE[0]).into()));
            assert!(error < 0.02, "pixel {nth} is {error} off through {camera:?}");
            assert!((f64::from(ranges[nth as usize]) - point.distance(eye)).abs() < 1e-4);
        }
        let agrees = |nth: &usize| {
            let way = Vec3::from(positions[*nth]).as_dvec3() - eye;
            caster.cast(eye.into(), way.into(), 0.0..=f64::MAX).unwrap().object as u32 + 1 == ids[*nth]
        };
        assert!((0..count).filter(agrees).count() >= count - 2 && ids.contains(&2));
    }
}

#[test]
fn a_lens_gives_the_same_bytes_everywhere_with_every_effect() {
    for (camera, name) in cameras().into_iter().zip(["glass", "strokes", "transparency", "clay", "shadows-point"]) {
        let mut scene = gallery(name);
        let Camera { position, target, .. } = scene.fitted_camera().unwrap();
        (scene.camera, scene.size) = (Camera { position, target, ..camera }, SIZE);
        assert_same_everywhere(&scene);
    }
}

#[test]
fn a_lens_that_hardly_bends_draws_what_a_pinhole_does() {
    for name in ["maps", "pbr", "shadows-spot", "transparency", "edges", "glass", "clay", "strokes", "point-cloud"] {
        let mut scene = gallery(name);
        let Some([fx, fy, cx, cy]) = scene.intrinsics().unwrap() else { continue };
        scene.camera = Camera { projection: Projection::Pinhole { fx, fy, cx, cy }, ..scene.fitted_camera().unwrap() };
        let plain = render(&scene);
        scene.camera.distortion[0] = 1e-9;
        let differing = count_differences(&plain, &render(&scene), 24);
        assert!(differing < plain.pixels().len() / 100, "{name}: {differing}");
    }
}

#[test]
fn coefficients_that_fold_the_picture_are_refused() {
    for kind in [Lens::Pinhole, Lens::Fisheye] {
        let scene = room(lens(kind, 60.0, 0.0, [-0.9, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]));
        assert_mentions(&Renderer::new().render(&scene).unwrap_err().to_string(), &["distortion", "fold"]);
    }
    // This one turns back within a pixel of a corner.
    let Camera { distortion, .. } = cameras()[2];
    let scene = Scene { background: Background::Transparent, ..room(lens(Lens::Pinhole, 74.0, 0.0, distortion)) };
    assert!(render(&scene).pixels().iter().all(|pixel| pixel[3] == 255));
}

#[test]
fn intrinsics_follow_a_size_of_their_shape_and_refuse_another() {
    let mut scene = gallery("pinhole");
    Settings::new().set("size", [320, 240]).unwrap().apply(&mut scene).unwrap();
    assert_eq!(scene.intrinsics().unwrap(), Some([300.0, 300.0, 119.5, 99.5]));
    let refusal = Settings::new().set("size", [200, 200]).unwrap().apply(&mut scene).unwrap_err();
    assert_mentions(&refusal.to_string(), &["160x120"]);
}

#[test]
fn intrinsics_with_no_size_are_not_put_to_the_default_one_in_silence() {
    let text = "[camera]\nintrinsics = [600, 600, 319.5, 239.5]\n[[object]]\nshape = 'cube'";
    let warnings = |settings: &Settings| {
        Loader::new().with_settings(settings.clone()).load_bytes("s.toml", text).unwrap().warnings
    };
    assert_mentions(&warnings(&Settings::new())[0].to_string(), &["give the size"]);
    assert_eq!(warnings(Settings::new().set("size", [640, 480]).unwrap()), []);
    assert!(Settings::new().parse("intrinsics", "600,600,319.5,239.5").unwrap().apply(&mut gallery("cube")).is_ok());
    assert!(Settings::new().parse("intrinsics", "600,600,319.5,239.5").unwrap().apply(&mut Scene::default()).is_err());
}

#[test]
fn both_camera_files_keep_every_lens() {
    for (camera, format) in
        cameras().iter().flat_map(|camera| [(camera, CameraFormat::OpenCv), (camera, CameraFormat::Nerf)])
    {
        let scene = room(camera.clone());
        let file = CameraFile::parse("c.json", &CameraFile::to_text(&scene, &[scene.view()], format).unwrap()).unwrap();
        let read = &file.views()[0].camera;
        assert_eq!((read.lens, read.skew, read.distortion), (camera.lens, camera.skew, camera.distortion));
        assert_eq!(file.warnings(), []);
        assert!(project(read, DVec3::new(0.3, 0.2, 1.0)).abs_diff_eq(project(camera, DVec3::new(0.3, 0.2, 1.0)), 1e-9));
    }
}
