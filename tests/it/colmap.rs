//! COLMAP's cameras.

use softshade::*;

use crate::support::*;

const CAMERAS: &str =
    "# Camera list\n1 SIMPLE_RADIAL 64 48 50 32 24 0.1\r\n7 OPENCV_FISHEYE 64 48 30 31 32.5 24 0.01 0 0 0.001\n";
const IMAGES: &str = "# Image list\n2 0 1 0 0 0 0 5 7 b side.jpg\n\n1 1 0 0 0 1 2 3 1 left/a.JPG\n1.5 2.5 -1 3 4 17\n";

fn binary() -> [Vec<u8>; 2] {
    let doubles = |numbers: &[f64]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let (short, long) = (|number: u32| number.to_le_bytes().to_vec(), |number: u64| number.to_le_bytes().to_vec());
    let camera = |id, model, numbers: &[f64]| [short(id), short(model), long(64), long(48), doubles(numbers)].concat();
    let image = |pose: &[f64], camera, name: &str, points| {
        [short(9), doubles(pose), short(camera), name.into(), vec![0], long(points), vec![1; 24 * points as usize]]
            .concat()
    };
    [
        [
            long(2),
            camera(1, 2, &[50.0, 32.0, 24.0, 0.1]),
            camera(7, 5, &[30.0, 31.0, 32.5, 24.0, 0.01, 0.0, 0.0, 0.001]),
        ]
        .concat(),
        [
            long(2),
            image(&[1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0], 1, "left/a.JPG", 2),
            image(&[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 5.0], 7, "b side.jpg", 0),
        ]
        .concat(),
    ]
}

#[test]
fn text_and_binary_give_the_same_views_by_any_path() {
    let [cameras, images] = binary();
    let folder = Folder::new().with("text/cameras.txt", CAMERAS).with("text/images.txt", IMAGES);
    let folder = folder.with("scan/sparse/0/cameras.bin", cameras).with("scan/sparse/0/images.bin", images);
    let file = CameraFile::open(folder.path("text")).unwrap();
    for path in ["text/cameras.txt", "text/images.txt", "scan", "scan/sparse", "scan/sparse/0/cameras.bin"] {
        assert_eq!(CameraFile::open(folder.path(path)).unwrap(), file, "{path}");
    }
    let [a, b] = file.views() else { panic!("{file:?}") };
    assert_eq!((&*a.name, &*b.name, a.size), ("b side", "a", [64, 48]));
    assert_eq!(
        (a.camera.lens, a.camera.position, a.camera.distortion[3]),
        (Lens::Fisheye, Some([0.0, 0.0, 5.0]), 0.001)
    );
    assert_eq!(b.camera.projection, Projection::Pinhole { fx: 50.0, fy: 50.0, cx: 31.5, cy: 23.5 });
    assert_eq!((b.camera.position, b.camera.distortion[0]), (Some([-1.0, -2.0, -3.0]), 0.1));

    let halved = CameraFile::open_with_size(folder.path("text"), [32, 24]).unwrap();
    assert_eq!(halved.views()[1].camera.projection, Projection::Pinhole { fx: 25.0, fy: 25.0, cx: 15.5, cy: 11.5 });
}

#[test]
fn a_broken_model_is_refused_by_name() {
    let refusal = |ending: &str, cameras: &[u8], images: &[u8]| {
        let folder =
            Folder::new().with(&format!("m/cameras.{ending}"), cameras).with(&format!("m/images.{ending}"), images);
        CameraFile::open(folder.path("m")).unwrap_err().to_string()
    };
    for (cameras, mention) in
        [("1 FOV 64 48 50 50 32 24 0.9", "FOV"), ("1 PINHOLE 64 48 50", "cameras.txt"), ("", "camera 1")]
    {
        assert_mentions(&refusal("txt", cameras.as_bytes(), b"1 1 0 0 0 0 0 0 1 a.png"), &[mention]);
    }
    let [cameras, images] = binary();
    for length in 0..cameras.len() {
        assert_mentions(&refusal("bin", &cameras[..length], &images), &["cameras.bin", "cut short"]);
    }
    for length in (0..images.len()).step_by(7) {
        assert_mentions(&refusal("bin", &cameras, &images[..length]), &["images.bin", "cut short"]);
    }
}
