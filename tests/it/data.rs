//! Depth, normals, numbers, and OpenCV cameras.

use glam::{DMat3, DVec3};
use softshade::*;

use crate::support::*;

#[test]
fn the_depth_of_a_tilted_plane_matches_the_formula() {
    let tilt = Transform::IDENTITY.rotated([55.0, 25.0, 0.0]);
    let normal = DVec3::from(tilt.apply([0.0, 1.0, 0.0]));
    for (segments, reach, perspective) in [(1, 500.0, true), (400, 12.0, true), (1, 500.0, false), (400, 12.0, false)] {
        let plane = Object::new(Shape::Plane.mesh_with_segments([segments; 2]).unwrap());
        let mut scene =
            flat_view([160, 120], [plane.with_transform(Transform::IDENTITY.scaled([reach; 3]).then(tilt))]);
        scene.samples = 8;
        scene.camera.projection = if perspective {
            Projection::Pinhole { fx: 200.0, fy: 200.0, cx: 79.5, cy: 59.5 }
        } else {
            Projection::Orthographic { height: Some(6.0) }
        };
        let mut renderer = Renderer::new();
        let (depths, normals) = (renderer.depths(&scene), renderer.normals(&scene));
        for (nth, (&depth, found)) in (0..).zip(depths.iter().zip(normals)) {
            let offset = DVec3::new(f64::from(nth % 160) - 79.5, 59.5 - f64::from(nth / 160), 0.0);
            let (start, direction) =
                if perspective { (DVec3::ZERO, offset / 200.0 - DVec3::Z) } else { (offset / 20.0, -DVec3::Z) };
            let expected = -(start + 10.0 * DVec3::Z).dot(normal) / direction.dot(normal);
            assert!(
                (f64::from(depth) / expected - 1.0).abs() < 1e-5,
                "{depth}, not {expected}, with {segments} segments"
            );
            assert!(normal.as_vec3().abs_diff_eq(found.into(), 1e-5), "{found:?}");
        }
    }
}

#[test]
fn data_is_never_blended_and_is_zero_where_there_is_nothing() {
    let corners = [[-1.3, -2.0, 3.0], [0.2, -2.0, 3.0], [0.2, 2.0, 3.0], [-1.3, 2.0, 3.0]];
    let glass = Material { opacity: 0.1, ..Material::default() };
    let front = Object::new(Mesh::builder(&corners).faces([&[0, 0, 0][..], &[0, 1, 2, 3]]).build().unwrap())
        .with_material(glass);
    let mut scene =
        flat_view([4, 1], [Object::new(rectangle([1.2, -2.0], [-1.2, 2.0], 0.0)).with_shading(Shading::Flat), front]);
    (scene.samples, scene.aids.normals) = (8, true);
    let mut renderer = Renderer::new();
    assert_eq!(renderer.depths(&scene), [0.0, 7.0, 10.0, 0.0]);
    assert_eq!(renderer.normals(&scene), [[0.0; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]]);
    assert_eq!(renderer.ids(&scene), [0, 2, 1, 0]);
    assert_eq!(renderer.faces(&scene), [0, 2, 1, 0]);
}

#[test]
fn a_known_point_lands_on_the_pixel_that_the_pinhole_formula_gives() {
    let (fx, fy, cx, cy) = (310.0, 290.0, 70.25, 41.0);
    let (rotation, translation) =
        (DMat3::from_axis_angle(DVec3::new(1.0, 2.0, -2.0) / 3.0, 2.0), DVec3::new(0.3, -7.0, 4.0));
    let rows = [0, 1, 2].map(|row| rotation.row(row).extend(translation[row]).to_array());
    for (column, row, depth) in [(0, 0, 2.0), (159, 119, 30.0), (37, 90, 5.0)] {
        // A square a fiftieth of a pixel wide, so that any slip misses the pixel's centre.
        let corner = |[right, down]: [f64; 2]| {
            let in_camera =
                DVec3::new((f64::from(column) + right - cx) / fx, (f64::from(row) + down - cy) / fy, 1.0) * depth;
            (rotation.transpose() * (in_camera - translation)).as_vec3().to_array()
        };
        let speck = Mesh::builder(&[[-0.01, -0.01], [0.01, -0.01], [0.01, 0.01], [-0.01, 0.01]].map(corner))
            .faces([[0, 1, 2, 3]]);
        let mut scene = Scene::new([Object::new(speck.build().unwrap())]);
        (scene.size, scene.camera) = ([160, 120], Camera::default().with_world_to_camera(rows).unwrap());
        scene.camera.projection = Projection::Pinhole { fx, fy, cx, cy };
        let depths = Renderer::new().depths(&scene);
        assert_eq!(depths.iter().filter(|&&depth| depth > 0.0).count(), 1);
        assert!((f64::from(depths[(160 * row + column) as usize]) / depth - 1.0).abs() < 1e-5);
    }
    assert!(
        Camera::default()
            .with_world_to_camera([[2.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0], [0.0, 0.0, 2.0, 0.0]])
            .is_err()
    );
}

#[test]
fn data_is_the_same_at_every_level_and_thread_count() {
    let scene = gallery("maps");
    let data = |mut renderer: Renderer| (renderer.depths(&scene), renderer.normals(&scene), renderer.faces(&scene));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(9).build().unwrap();
    assert!(pool.install(|| data(Renderer::with_simd(SimdLevel::Baseline).unwrap())) == data(Renderer::new()));
}

#[cfg(feature = "cli")]
#[test]
fn the_extension_picks_the_format() {
    let folder = Folder::new().with("s.toml", std::fs::read("scenes/pinhole.toml").unwrap());
    folder.succeed("render s.toml --output-depth d.npy --output-normals n.npy --output-ids i.npy --output-faces f.png");
    folder.succeed("render s.toml --output-depth d.exr --output-normals n.exr");
    let (scene, mut renderer) = (gallery("pinhole"), Renderer::new());
    let (depths, normals) = (renderer.depths(&scene), renderer.normals(&scene));

    for (name, kind, shape, values) in [
        ("d.npy", "<f4", "(120, 160)", bytemuck::cast_slice(&depths)),
        ("n.npy", "<f4", "(120, 160, 3)", bytemuck::cast_slice(&normals)),
    ] {
        let bytes = folder.bytes(name);
        let (header, body): (_, &[u8]) = bytes.split_at(10 + usize::from(bytes[8]));
        assert_mentions(&String::from_utf8_lossy(header), &["NUMPY", kind, shape, " \n"]);
        assert!(body == values as &[u8]);
    }
    assert_mentions(&String::from_utf8_lossy(&folder.bytes("i.npy")[..128]), &["<u4"]);
    let first_channel = |name| {
        let image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
        image.layer_data.channel_data.list[0].sample_data.values_as_f32().collect::<Vec<f32>>()
    };
    assert!(
        first_channel("d.exr") == depths && first_channel("n.exr").iter().eq(normals.iter().map(|normal| &normal[2]))
    );
    assert_eq!(Picture::open(folder.path("f.png")).unwrap().size(), [160, 120]);
    assert_mentions(&folder.fail("render s.toml --output-ids i.exr"), &["i.exr", "npy, npz, png"]);
    assert_mentions(&folder.fail("render s.toml -o a.png --output-depth a.png"), &["both"]);
}

#[test]
fn a_depth_exr_has_it_in_y_for_opencv_and_in_z() {
    let scene = flat_view([2, 2], [Object::new(rectangle([-1.0; 2], [1.0; 2], 3.0))]);
    let folder = Folder::new();
    Renderer::new().render_images(&scene, &[scene.view()], &[Output::Depth]).unwrap()[0][0]
        .save(folder.path("d.exr"))
        .unwrap();
    let file = exr::prelude::read_first_flat_layer_from_file(folder.path("d.exr")).unwrap();
    let channels = file.layer_data.channel_data.list.iter();
    let read: Vec<(String, Vec<f32>)> =
        channels.map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect())).collect();
    assert_eq!(read, ["Y", "Z"].map(|name| (name.to_owned(), vec![7.0; 4])));
}
