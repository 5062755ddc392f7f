//! The sheet: six views at one scale, a three-quarter view and the dimensions.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};
use softshade::{Buffer, CameraFile, CameraFormat, Color, Object, Renderer, Scene, Shape, Transform};

use crate::support::*;

/// 6 along X, 2 along Y and 4 along Z, about (100, 200, 300).
fn block(size: [u32; 2]) -> Scene {
    let placed = Transform::IDENTITY.scaled([3.0, 1.0, 2.0]).translated([100.0, 200.0, 300.0]);
    let mut scene = Scene::new([Object::new(Shape::Cube.mesh()).with_transform(placed)]);
    (scene.size, scene.sheet, scene.background) = (size, true, Color::WHITE.into());
    scene
}

/// The box of pixels in which each face of the block is seen head on, by its normal.
fn faces_seen_head_on(scene: &Scene) -> BTreeMap<[i32; 3], [Vec2; 2]> {
    let [mut normals, mut seen] = [(); 2].map(|()| vec![[0.0; 3]; scene.view().pixel_count()]);
    let buffers = [Buffer::normals(&mut normals), Buffer::camera_normals(&mut seen)];
    Renderer::new().render_views(scene, &[scene.view()], buffers).unwrap();
    let mut boxes = BTreeMap::new();
    for nth in (0..seen.len()).filter(|&nth| seen[nth][2] < -0.9999) {
        let pixel = Vec2::new((nth as u32 % scene.size[0]) as f32, (nth as u32 / scene.size[0]) as f32);
        let [least, end] = boxes.entry(normals[nth].map(|part| part.round() as i32)).or_insert([pixel; 2]);
        (*least, *end) = (pixel.min(*least), (pixel + 1.0).max(*end));
    }
    boxes
}

#[test]
fn six_views_share_a_scale_and_line_up_in_third_angle() {
    let (x, y, z) = ([1, 0, 0], [0, 1, 0], [0, 0, 1]);
    for (up, [toward_right, toward_top, toward_front], [width, height, depth]) in
        [(y, [x, y, z], [6.0, 2.0, 4.0]), (z, [x, z, [0, -1, 0]], [6.0, 4.0, 2.0])]
    {
        let mut scene = block([800, 600]);
        scene.up = up.map(f64::from);
        let boxes = faces_seen_head_on(&scene);
        let both = |normal: [i32; 3]| [boxes[&normal], boxes[&normal.map(|part| -part)]];
        let ([front, back], [right, left], [top, bottom]) = (both(toward_front), both(toward_right), both(toward_top));

        let scale = (front[1].x - front[0].x) / width;
        assert!(scale > 25.0, "{scale}");
        for (views, extent) in
            [([front, back], [width, height]), ([right, left], [depth, height]), ([top, bottom], [width, depth])]
        {
            for [least, end] in views {
                assert!((end - least).abs_diff_eq(Vec2::from(extent) * scale, 2.0), "{least} to {end}");
            }
        }
        assert!([left, right, back].iter().all(|view| view[0].y == front[0].y && view[1].y == front[1].y));
        assert!([top, bottom].iter().all(|view| view[0].x == front[0].x && view[1].x == front[1].x));
        assert!([left, front, right, back].is_sorted_by(|a, b| a[1].x < b[0].x));
        assert!([top, front, bottom].is_sorted_by(|a, b| a[1].y < b[0].y));

        // The edges that the top and the right share with the front lie next to it.
        let pick =
            |pixel: Vec2| Renderer::new().pick(&scene, [pixel.x as u32, pixel.y as u32]).unwrap().unwrap().position;
        let corner = [Vec2::new(front[1].x - 1.0, front[0].y), top[1] - 1.0, right[0]].map(pick).map(DVec3::from);
        assert!(corner[0].distance(corner[1]) < 0.1 && corner[0].distance(corner[2]) < 0.1, "{corner:?}");
    }
}

#[test]
fn the_lettering_says_the_size_and_keeps_off_the_views() {
    let scene = block([640, 480]);
    let mut smaller = scene.clone();
    smaller.objects[0].transform = scene.objects[0].transform.scaled([0.5; 3]);
    let (picture, other, ids) = (render(&scene), render(&smaller), Renderer::new().ids(&scene));
    let differing = Vec::from_iter((0..640 * 480).filter(|&nth| picture.pixels()[nth] != other.pixels()[nth]));
    assert!(differing.len() > 50 && differing.iter().all(|&nth| ids[nth] == 0), "{}", differing.len());
}

#[test]
fn a_sheet_of_any_size_and_any_shape_covers_its_picture() {
    let flat = Scene::new([Object::new(Shape::Plane.mesh())]);
    for mut scene in [block([1, 1]), flat, Scene::default()] {
        for size in [[1, 1], [3, 2], [17, 300], [300, 9], [161, 121]] {
            (scene.size, scene.sheet) = (size, true);
            assert!(render(&scene).pixels().iter().all(|pixel| pixel[3] == 255), "{size:?}");
        }
    }
}

#[test]
fn no_camera_file_claims_to_describe_a_sheet() {
    let scene = block([64, 48]);
    let error = CameraFile::to_text(&scene, &[scene.view()], CameraFormat::OpenCv).unwrap_err();
    assert_mentions(&error.to_string(), &["sheet", "seven cameras"]);
}
