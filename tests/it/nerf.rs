//! Reading and writing `transforms.json`.

use serde_json::{Value, json};
use softshade::{
    Camera, CameraFile, CameraFormat, DataSetFiles, Mesh, Object, Projection, Renderer, Scene, Shape, View,
};

use crate::support::*;

/// From (5, 0, 0) toward the origin, with Z up: the picture's right is +Y.
const POSE: [[f64; 4]; 4] = [[0., 0., 1., 5.], [1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 0., 1.]];

fn file(mut top: Value, frame: Value) -> softshade::Result<CameraFile> {
    top["frames"] = json!([{ "transform_matrix": POSE }]);
    frame.as_object().unwrap().iter().for_each(|(key, value)| top["frames"][0][key] = value.clone());
    CameraFile::parse("transforms.json", &top.to_string())
}

/// The pixel on which a view puts (0, 1, 0.5): one to the right and a half up, five away.
fn pixel_of_dot(view: &View) -> [usize; 2] {
    let mut dot = Object::new(Mesh::builder(&[[0.0, 1.0, 0.5]]).faces([[0]]).build().unwrap());
    dot.point_size = softshade::PointSize::Pixels(1.0);
    let mut scene = Scene::new([dot]);
    (scene.camera, scene.size) = (view.camera.clone(), view.size);
    let at = Renderer::new().depths(&scene).iter().position(|&depth| depth > 0.0).unwrap();
    [at % view.size[0] as usize, at / view.size[0] as usize]
}

#[test]
fn each_dialect_puts_a_point_where_its_formula_does() {
    let lens = json!({ "w": 40.0, "h": 30, "fl_x": 50, "fl_y": 100, "cx": 12.5, "cy": 20.5 });
    let scaled = POSE.map(|[a, b, c, d]| [3.0 * a, 3.0 * b, 3.0 * c, d]);
    let flat = json!({ "camera_model": "ORTHOPHOTO", "w": 40, "h": 30, "fl_x": 8, "cx": 12.5, "cy": 20.5 });
    for (top, frame, pixel) in [
        // (12.5 + 50 × 1/5, 20.5 - 100 × 0.5/5) is the centre of pixel (22, 10).
        (lens.clone(), json!({}), [22, 10]),
        (json!({ "w": 9, "h": 9, "camera_angle_x": 1, "aabb_scale": 4 }), lens.clone(), [22, 10]),
        (lens, json!({ "transform_matrix": scaled[..3] }), [22, 10]),
        // A focal length of 1002.5 in NeRF's 800×800.
        (json!({ "camera_angle_x": 2.0 * (400.0_f64 / 1002.5).atan() }), json!({ "rotation": 0.1 }), [600, 299]),
        (flat, json!({}), [20, 16]),
    ] {
        let file = file(top.clone(), frame).unwrap();
        assert_eq!((pixel_of_dot(&file.views()[0]), file.warnings()), (pixel, &[][..]), "{top}");
    }
}

#[test]
fn views_are_named_after_their_pictures() {
    for (paths, names) in [
        (["./train/r_0", "./train/r_0.5"], ["r_0", "r_0.5"]),
        (["images\\a.JPG", "../b.png"], ["a", "b"]),
        (["left/1.png", "right/1.png"], ["left_1", "right_1"]),
        (["a.png", "a.png"], ["000", "001"]),
    ] {
        let frames = paths.map(|path| json!({ "file_path": path, "transform_matrix": POSE }));
        let file = CameraFile::parse("t.json", &json!({ "camera_angle_x": 1, "frames": frames }).to_string()).unwrap();
        assert_eq!(Vec::from_iter(file.views().iter().map(|view| &view.name)), names);
    }
}

#[test]
fn what_cannot_be_drawn_is_said() {
    let angle = || json!({ "camera_angle_x": 1 });
    let mirrored = POSE.map(|[a, b, c, d]| [-a, b, c, d]);
    for (top, frame, mention) in [
        (json!({}), json!({}), "camera_angle_x"),
        (json!({ "fl_x": 500 }), json!({}), "w and h"),
        (angle(), json!({ "camera_model": "THIN_PRISM_FISHEYE" }), "THIN_PRISM_FISHEYE"),
        (angle(), json!({ "camera_model": "FOV" }), "FOV"),
        (angle(), json!({ "transform_matrix": mirrored }), "transform_matrix must have a rotation"),
        (angle(), json!({ "transform_matrix": [[1, 0, 0]] }), "rows of 4"),
        (angle(), json!({ "name": "../a" }), "a path"),
    ] {
        assert_mentions(&file(top, frame).unwrap_err().to_string(), &["transforms.json", mention]);
    }
    assert_mentions(&CameraFile::parse("c.json", "{}").unwrap_err().to_string(), &["`frames`"]);
    let distorted = file(json!({ "camera_angle_x": 1, "k1": 0.1, "k2": 0 }), json!({ "p2": -0.01 })).unwrap();
    assert_eq!(distorted.views()[0].camera.distortion[..4], [0.1, 0.0, 0.0, -0.01]);
}

#[test]
fn a_written_file_has_opengls_axes_and_the_paths_that_its_reader_wants() {
    let mut camera = Camera::look_at([5.0, 0.0, 0.0], [0.0; 3]);
    (camera.up, camera.projection) =
        (Some([0.0, 0.0, 1.0]), Projection::Pinhole { fx: 20.0, fy: 20.0, cx: 19.5, cy: 14.5 });
    let write = |name: &str, views: &[View]| -> Value {
        let mut files = DataSetFiles::default();
        (files.cameras, files.depth_scale) = (name.into(), Some(500.0));
        (files.pictures, files.depths) =
            (vec!["set/train/a.png".into(); views.len()], vec!["d/a.png".into(); views.len()]);
        let text = CameraFile::to_text_with_files(&Scene::default(), views, CameraFormat::Nerf, &files);
        serde_json::from_str(&text.unwrap()).unwrap()
    };
    let views = [View::new(camera.clone(), [40, 30]), View::new(camera, [50, 30])];
    let frame =
        json!({ "name": "000", "file_path": "train/a.png", "depth_file_path": "../d/a.png", "transform_matrix": POSE });
    let expected = json!({
        "camera_model": "OPENCV", "w": 40, "h": 30, "fl_x": 20.0, "fl_y": 20.0, "cx": 20.0, "cy": 15.0,
        "camera_angle_x": std::f64::consts::FRAC_PI_2, "depth_unit_scale_factor": 0.002, "frames": [frame],
    });
    assert_eq!(write("set/x/../transforms.json", &views[..1]), expected);
    assert_eq!(write("set/transforms_train.json", &views[..1])["frames"][0]["file_path"], "train/a");

    // The second is off centre, which an angle cannot say.
    let both = write("transforms.json", &views);
    assert!(both["w"].is_null() && both["frames"][1]["w"] == 50 && both["frames"][1]["camera_angle_x"].is_null());
}

#[test]
fn either_format_gives_back_the_views_of_either_projection() {
    let mut scene = Scene::new([Object::new(Shape::Cube.mesh())]);
    (scene.size, scene.camera.zoom) = ([48, 36], 1.2);
    let mut mixed = Vec::new();
    for projection in [Camera::default().projection, Projection::Orthographic { height: None }] {
        scene.camera.projection = projection;
        let views = scene.sphere_views(3).unwrap();
        for format in [CameraFormat::OpenCv, CameraFormat::Nerf] {
            let file = CameraFile::parse("c.json", &CameraFile::to_text(&scene, &views, format).unwrap()).unwrap();
            assert_eq!(file.views().len(), 3);
            for (written, read) in views.iter().zip(file.views()) {
                let [before, after] = [written, read].map(|view| {
                    let mut scene = scene.clone();
                    (scene.camera, scene.size) = (view.camera.clone(), view.size);
                    render(&scene)
                });
                assert_eq!((&read.name, count_differences(&before, &after, 1)), (&written.name, 0), "{format}");
            }
        }
        mixed.extend(views);
    }
    assert_mentions(&CameraFile::to_text(&scene, &mixed, CameraFormat::Nerf).unwrap_err().to_string(), &["two files"]);
}

/// In OpenCV's format, with further keys.
fn listed(mut view: Value) -> softshade::Result<CameraFile> {
    let own = json!({ "size": [4, 3], "K": [9, 0, 2, 0, 9, 1, 0, 0, 1], "world_to_camera": POSE });
    own.as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| _ = view.as_object_mut().unwrap().entry(key).or_insert(value.clone()));
    CameraFile::parse("cameras.json", &json!([view]).to_string())
}

/// The keys in a list of views, at the top of a transforms.json, and in one of its frames.
fn in_each_place(keys: &Value) -> [softshade::Result<CameraFile>; 3] {
    let mut top = keys.clone();
    top["camera_angle_x"] = json!(1);
    [listed(keys.clone()), file(top, json!({})), file(json!({ "camera_angle_x": 1 }), keys.clone())]
}

#[test]
fn distortion_is_read_under_any_name_or_else_told() {
    let five = json!([-0.03, 0.01, 0.002, 0, 0.001]);
    let stored = |data: &Value| json!({ "type_id": "opencv-matrix", "rows": 1, "cols": 5, "data": data });
    let lists = ["dist", "D", "distCoeffs", "dist_coeff", "distortion", "distortion_params", "kc"];
    let others = [
        json!({ "distCoef": [five] }),
        json!({ "distortion_coefficients": stored(&five) }),
        json!({ "intrinsics": { "k1": -0.03, "k2": "0.01", "k3": 0.001, "p1": 0.002 } }),
        json!({ "radial_distortion": [-0.03, 0.01, 0.001], "tangential_distortion": [0.002, 0] }),
        json!({ "distortion_params": [-0.03, 0.01, 0.001, 0, 0.002, 0] }),
    ];
    for keys in lists.map(|key| json!({ key: five })).into_iter().chain(others) {
        for file in in_each_place(&keys).into_iter().map(Result::unwrap) {
            assert_eq!(file.views()[0].camera.distortion, [-0.03, 0.01, 0.002, 0.0, 0.001, 0.0, 0.0, 0.0], "{keys}");
            assert_eq!(file.warnings(), []);
        }
    }
    for (keys, key) in [
        (json!({ "k": five }), "k"),
        (json!({ "k4": 0.2 }), "k4"),
        (json!({ "xi": 0.2 }), "xi"),
        (json!({ "coeffs": five, "model": "inverse_brown_conrady" }), "coeffs"),
        (json!({ "color": { "k1": 0.2 }, "depth": { "k1": 0.1 } }), "k1"),
    ] {
        for file in in_each_place(&keys).into_iter().map(Result::unwrap) {
            assert_mentions(&file.warnings()[0].to_string(), &[&format!("lens distortion {key},")]);
            assert_eq!(file.views()[0].camera.distortion, [0.0; 8]);
        }
    }
    let harmless = json!({
        "dist": 2.7, "distance": [1, 2], "D": [0, 0, 0, 0], "distortion": stored(&json!([0, 0])), "undistorted": 1,
        "k": [9, 0, 2, 0, 9, 1, 0, 0, 1], "distortion_model": "plumb_bob", "fisheye": false,
    });
    in_each_place(&harmless).into_iter().for_each(|file| assert_eq!(file.unwrap().warnings(), []));
    for wide in [json!({ "distortion_model": "equidistant" }), json!({ "camera_model": "OPENCV_FISHEYE" })] {
        in_each_place(&wide)
            .into_iter()
            .for_each(|file| assert_eq!(file.unwrap().views()[0].camera.lens, softshade::Lens::Fisheye));
    }
}

#[test]
fn a_matrix_is_right_to_within_rounding() {
    let with_last = |last: [f64; 4]| [POSE[0], POSE[1], POSE[2], last];
    let nerf = |pose| file(json!({ "camera_angle_x": 1 }), json!({ "transform_matrix": pose }));
    let (rounded, wrong) = (with_last([1e-8, 0.0, -3e-7, 0.999_999_94]), with_last([0.0, 0.0, 0.5, 1.0]));
    assert_eq!(nerf(rounded).unwrap(), nerf(POSE).unwrap());
    let inexact = json!({ "world_to_camera": rounded, "K": [9, 1e-9, 2, 0, 9, 1, 0, 0, 1.000_000_1] });
    assert_eq!(listed(inexact).unwrap(), listed(json!({})).unwrap());
    assert!(nerf(wrong).is_err() && listed(json!({ "world_to_camera": wrong })).is_err());

    let in_scene_file = |pose: [[f64; 4]; 4]| {
        let text = format!("[camera]\nworld_to_camera = {pose:?}\n[[object]]\nshape = \"cube\"\n");
        softshade::Loader::new().load_bytes("s.toml", text).map(|loaded| loaded.scene.camera)
    };
    assert_eq!(in_scene_file(rounded).unwrap(), in_scene_file(POSE).unwrap());
    assert_mentions(&in_scene_file(wrong).unwrap_err().to_string(), &["last row"]);
}

#[test]
fn a_file_without_a_size_takes_that_of_its_own_pictures() {
    let frame = |path: &str| json!({ "file_path": path, "transform_matrix": POSE });
    let frames = ["./train/a", "train/a.png", "train/missing", "../outside.png"].map(frame);
    let folder = Folder::new().with("set/t.json", json!({ "camera_angle_x": 1, "frames": frames }).to_string());
    std::fs::create_dir(folder.path("set/train")).unwrap();
    for name in ["set/train/a.png", "outside.png"] {
        softshade::Picture::new([6, 4]).unwrap().save(folder.path(name)).unwrap();
    }
    let sizes =
        |file: softshade::Result<CameraFile>| Vec::from_iter(file.unwrap().views().iter().map(|view| view.size));
    assert_eq!(sizes(CameraFile::open(folder.path("set/t.json"))), [[6, 4], [6, 4], [800, 800], [800, 800]]);
    assert_eq!(sizes(CameraFile::open_with_size(folder.path("set/t.json"), [9, 9])), [[9, 9]; 4]);
}
