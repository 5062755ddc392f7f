//! Classes, the colour bar's room, wireframes, and models side by side.

use std::collections::HashSet;

use softshade::*;

use crate::formats::from_bytes;
use crate::support::*;

fn by_vertex(values: [f32; 4]) -> Scene {
    // Two rectangles, one above the other.
    let corners = [-20.0, 0.0]
        .map(|low| [[-20.0, low, 0.0], [20.0, low, 0.0], [20.0, low + 20.0, 0.0], [-20.0, low + 20.0, 0.0]]);
    let mesh = Mesh::builder(corners.as_flattened()).faces([[0, 1, 2, 3], [4, 5, 6, 7]]).build().unwrap();
    let square = Object::new(mesh).with_material(Material { unlit: true, ..Material::default() });
    let values = values.into_iter().chain(values).collect();
    flat_view([40, 40], [Object { color_by: Some(ColorBy::Vertices(values)), ..square }])
}

fn colors(picture: &Picture) -> HashSet<[u8; 4]> {
    picture.pixels().iter().copied().collect()
}

#[test]
fn classes_never_mix_and_a_map_or_a_range_makes_them_a_scale() {
    const BLUE: [u8; 4] = [0x4e, 0x79, 0xa7, 255];
    const GREEN: [u8; 4] = [0x59, 0xa1, 0x4f, 255];
    let scene = by_vertex([0.0, 4.0, 4.0, 0.0]);
    assert_eq!(colors(&render(&scene)), [BLUE, GREEN].into());
    assert_eq!([2, 37].map(|x| render(&scene).pixel(x, 20)), [BLUE, GREEN]);
    assert_same_everywhere(&scene);
    for (name, text) in [("colormap", "viridis"), ("color_range", "0,4"), ("classes", "false")] {
        let mut scene = scene.clone();
        Settings::new().parse(name, text).unwrap().apply(&mut scene).unwrap();
        assert!(colors(&render(&scene)).len() > 30, "{name}");
    }
    let mut listed = Scene { size: [200, 120], objects: scene.objects, ..Scene::default() };
    (listed.color_scale.colorbar, listed.objects[0].visible) = (true, false);
    assert!(colors(&render(&listed)).is_superset(&[BLUE, GREEN].into()));
}

#[test]
fn a_diverging_map_is_centred_on_zero() {
    let mut scene = by_vertex([-1.5, 0.0, 6.0, 2.0]);
    scene.color_scale.colormap = Colormap::BlueRed;
    assert_eq!(scene.color_range().unwrap(), Some([-6.0, 6.0]));
}

#[test]
fn the_colour_bar_never_lies_on_the_model() {
    for (zoom, title) in [(1.0, "T"), (1.0, "Distance from the reference surface (mm)"), (4.0, "T")] {
        let mut scene =
            Scene { size: [300, 400], objects: by_vertex([-123_456.7, 0.0, 0.5, 9.0]).objects, ..Scene::default() };
        (scene.color_scale.colorbar, scene.color_scale.title, scene.camera.zoom) = (true, Some(title.into()), zoom);
        let with_model = render(&scene);
        scene.objects[0].visible = false;
        let alone = render(&scene);
        let left = (0..300).find(|&x| (0..400).any(|y| alone.pixel(x, y) != alone.pixel(0, 0))).unwrap();
        assert!((left..300).all(|x| (0..400).all(|y| with_model.pixel(x, y) == alone.pixel(x, y))), "{zoom}, {title}");
        assert!(with_model != alone);
    }
}

#[test]
fn a_wireframe_has_a_colour_and_a_width() {
    let mut scene =
        flat_view([40, 40], [Object::new(rectangle([-20.0; 2], [20.0; 2], 0.0)).with_material(glowing(Color::WHITE))]);
    (scene.aids.wireframe, scene.wireframe_width, scene.wireframe_color) = (true, 8.0, Color::srgb(255, 0, 0));
    assert_eq!([2, 5].map(|x| render(&scene).pixel(x, 20)), [[255, 0, 0, 255], [255; 4]]);
}

#[test]
fn models_side_by_side_share_a_camera_and_a_colour_range() {
    let model = |size: f64| {
        let ball = Object::new(Shape::Sphere.mesh()).with_transform(Transform::IDENTITY.scaled([size; 3]));
        Scene { size: [80, 60], ..Scene::new([Object { color_by: Some(ColorBy::Y), ..ball }]) }
    };
    let figure = SideBySide::new([("small".into(), model(0.5)), ("large".into(), model(1.0))], None).unwrap();
    let picture = figure.render(&Renderer::new(), &figure.scene().view()).unwrap();
    assert_eq!(picture.size(), [160, 82]);
    let mut small = Scene { camera: model(1.0).fitted_camera().unwrap(), ..model(0.5) };
    small.color_scale.range = model(1.0).color_range().unwrap();
    for (left, alone) in [(0, render(&small)), (80, render(&model(1.0)))] {
        let is_alike =
            |x: u32, y: u32| picture.pixel(left + x, y).iter().zip(alone.pixel(x, y)).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!((0..80).all(|x| (0..60).all(|y| is_alike(x, y))), "at {left}");
        assert!((0..80).any(|x| picture.pixel(left + x, 68) != picture.pixel(0, 0)), "it has a caption");
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_sets_its_inputs_side_by_side() {
    let folder = crate::cli::wedge().with("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.succeed("render wedge.obj flat.obj --side-by-side --columns 1 --size 40 --turntable 2 -o {view}.png");
    assert_eq!(Picture::open(folder.path("001.png")).unwrap().size(), [40, 124]);
    assert_mentions(&folder.fail("render wedge.obj flat.obj --side-by-side --caption a -o m.png"), &["one for each"]);
    assert_mentions(
        &folder.fail("render wedge.obj flat.obj --side-by-side --format png -o wedge.mtl"),
        &["is an input"],
    );
}

#[test]
fn a_few_saturated_returns_do_not_set_the_range_of_intensity() {
    let rows: String = (0..1000).map(|nth| format!("{nth} 0 0 {0} {0}\n", if nth < 3 { 65535 } else { nth })).collect();
    let header = "FIELDS x y z intensity stress\nSIZE 4 4 4 4 4\nTYPE F F F F F\nWIDTH 1000\nHEIGHT 1\nPOINTS 1000";
    let mut scene = from_bytes("m.pcd", format!("{header}\nDATA ascii\n{rows}")).scene;
    for (name, range) in [("intensity", [13.0, 992.0]), ("stress", [3.0, 65535.0])] {
        scene.objects[0].color_by = Some(ColorBy::Property(name.into()));
        assert_eq!(scene.color_range().unwrap(), Some(range));
    }
}
