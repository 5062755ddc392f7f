//! Colouring by a scalar, and the colour bar.

use softshade::*;

use crate::formats::from_bytes;
use crate::support::*;

// Viridis at 0, a quarter, a half and 1, as it was published.
const START: [u8; 3] = [0x44, 0x01, 0x54];
const QUARTER: [u8; 3] = [0x3b, 0x52, 0x8b];
const HALF: [u8; 3] = [0x21, 0x91, 0x8c];
const END: [u8; 3] = [0xfd, 0xe7, 0x25];
const NAN: [u8; 3] = [0x99; 3];

fn unlit(mut object: Object) -> Object {
    let mut material = Material::matte([1.0, 0.0, 0.0]);
    material.unlit = true;
    object.materials = vec![material.into()];
    object
}

fn colored(mesh: Mesh, color_by: ColorBy) -> Object {
    let mut object = unlit(Object::new(mesh));
    object.color_by = Some(color_by);
    object
}

fn scalars<const N: usize>(values: [f64; N]) -> Scalars {
    values.into_iter().collect()
}

#[track_caller]
fn assert_color(pixel: [u8; 4], expected: [u8; 3]) {
    assert!((0..3).all(|part| pixel[part].abs_diff(expected[part]) <= 1), "{pixel:?} is not {expected:?}");
}

/// 101 pixels wide, and so the nth is centred at x = n - 50.
fn strip(color_by: ColorBy) -> Scene {
    flat_view([101, 4], [colored(rectangle([-100.0, -2.0], [100.0, 2.0], 0.0), color_by)])
}

#[test]
fn the_value_is_interpolated_and_not_the_colour() {
    let mut scene = strip(ColorBy::Vertices(scalars([-2.0, 2.0, 2.0, -2.0])));
    assert_eq!(scene.color_range().unwrap(), Some([-2.0, 2.0]));
    let picture = render(&scene);
    assert_color(picture.pixel(50, 1), HALF);
    assert_color(picture.pixel(0, 1), QUARTER);

    for (range, [left, right]) in [([-0.5, 0.5], [START, END]), ([0.5, -0.5], [END, START])] {
        scene.color_scale.range = Some(range);
        let picture = render(&scene);
        for (x, color) in [(0, left), (25, left), (50, HALF), (100, right)] {
            assert_color(picture.pixel(x, 2), color);
        }
    }
}

#[test]
fn a_coordinate_is_the_scenes_and_one_range_serves_all_objects() {
    let mut scene = strip(ColorBy::X);
    let far_off = scene.objects[0].clone().with_transform(Transform::IDENTITY.translated([200.0, 50.0, 0.0]));
    scene.objects.push(far_off);
    assert_eq!(scene.color_range().unwrap(), Some([-100.0, 300.0]));
    assert_color(middle(&render(&scene)), QUARTER);
    // A constant lies in the middle of the map.
    assert_color(middle(&render(&strip(ColorBy::Z))), HALF);
}

#[test]
fn nan_has_its_colour_and_infinity_an_ends_and_neither_sets_the_range() {
    let corners = [[-8.0, -8.0, 0.0], [8.0, -8.0, 0.0], [8.0, 8.0, 0.0], [-8.0, 8.0, 0.0]];
    let mesh = Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap();
    for (color_by, range, [lower, upper]) in [
        (ColorBy::Faces(scalars([1.7e9, 1.7e9 + 0.25])), [1.7e9, 1.7e9 + 0.25], [START, END]),
        (ColorBy::Faces(scalars([f64::NAN, f64::NEG_INFINITY])), [-1.0, 1.0], [NAN, START]),
        (ColorBy::Vertices(scalars([4.0, f64::INFINITY, 4.0, f64::NAN])), [2.0, 6.0], [END, NAN]),
    ] {
        let scene = flat_view([16, 16], [colored(mesh.clone(), color_by)]);
        assert_eq!(scene.color_range().unwrap(), Some(range));
        let picture = render(&Scene::from_bytes(&scene.to_bytes()).unwrap());
        assert_color(picture.pixel(12, 12), lower);
        assert_color(picture.pixel(3, 3), upper);
    }
}

#[test]
fn a_material_keeps_only_its_alpha_and_the_albedo_is_the_maps() {
    let mut scene = strip(ColorBy::X);
    let mut glass = Material::matte([0.0, 0.0, 1.0]);
    glass.opacity = 0.5;
    (scene.objects[0].materials, scene.background) = (vec![glass.into()], Background::Transparent);
    assert_eq!(middle(&render(&scene))[3], 128);
    let mut albedo = [[0.0; 3]; 404];
    Renderer::new().render_views(&scene, &[scene.view()], [Buffer::albedo(&mut albedo)]).unwrap();
    let [red, green, blue] = albedo[50].map(|part| level(part.into()).round() as u8);
    assert_color([red, green, blue, 255], HALF);
}

fn npy(kind: &str, shape: &str, numbers: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), numbers].concat()
}

/// The value that each of the model's vertices has.
fn at_vertices(object: &Object) -> Vec<f64> {
    let Some(ColorBy::Vertices(values)) = &object.color_by else { panic!("{:?}", object.color_by) };
    values.values().collect()
}

#[test]
fn a_list_goes_by_the_order_of_an_objs_lines() {
    // Enough for several stretches of text and several jobs. Vertex n lies at x = n, and the first is not used.
    let mut obj = String::from("v 0 0 0\nv 1 1 0\nv 2 0 1\n");
    for nth in 3..70_000 {
        let face = if nth % 2 == 0 { "f -1 -2 2".into() } else { format!("f {} 3 {nth}", nth + 1) };
        obj += &format!("v {nth} {} 0\n{face}\n", nth % 7);
    }
    for obj in [obj + "l 9 -3\np 5\n", "v 0 0 0\nv 1 5 0\nv 2 1 0\n".into()] {
        let values = Vec::from_iter((0..obj.matches("v ").count() as u32).map(f64::from));
        let mut loaded = from_bytes("m.obj", obj);
        loaded.apply(Settings::new().set("color_by", values).unwrap()).unwrap();
        let object = &loaded.scene.objects[0];
        assert!(at_vertices(object).into_iter().eq(object.mesh.positions().map(|[x, ..]| x)));
    }
}

const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property double Time\nproperty uchar quality\nelement face 2\nproperty list uchar int vertex_indices\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float quality\nproperty int label\nend_header\n\
    -8 -8 0 1700000000.5 1\n8 -8 0 1700000001.5 2\n8 8 0 nan 3\n-8 8 0 1700000003.5 4\n\
    3 2 0 1 9 9 9 0.5 7\n3 0 2 3 9 9 9 0.25 9\n";

#[test]
fn a_plys_properties_follow_its_vertices_and_faces() {
    let mut loaded = from_bytes("m.ply", PLY);
    let mesh = loaded.scene.objects[0].mesh.clone();
    let names = Vec::from_iter(mesh.properties().map(|(name, _)| name));
    assert_eq!(names, ["time", "quality", "face.quality", "face.label"]);
    assert!(mesh.properties().nth(1).unwrap().1.values().eq([1.0, 2.0, 3.0, 4.0]));
    for (name, range) in [
        ("TIME", [1_700_000_000.5, 1_700_000_003.5]),
        ("quality", [1.0, 4.0]),
        ("face.quality", [0.25, 0.5]),
        ("label", [7.0, 9.0]),
    ] {
        loaded.apply(Settings::new().set("color_by", name).unwrap()).unwrap();
        assert_eq!(loaded.scene.color_range().unwrap(), Some(range), "{name}");
    }
    let picture = render(&flat_view([16, 16], [unlit(loaded.scene.objects[0].clone())]));
    assert_color(picture.pixel(12, 12), START);
    assert_color(picture.pixel(3, 3), END);

    loaded.apply(Settings::new().set("color_by", [5, 6, 7, 8]).unwrap()).unwrap();
    assert_eq!(at_vertices(&loaded.scene.objects[0]), [5.0, 6.0, 7.0, 8.0]);
}

#[test]
fn an_npy_of_any_real_type_gives_the_same_picture() {
    let folder = Folder::new()
        .with("m.ply", PLY)
        .with("s.toml", "[[object]]\nmesh = 'm.ply'\ncolor_by = 'big.npy'")
        .with("single.npy", npy("<f4", "2,", [0.0_f32, 1.0].map(f32::to_le_bytes).as_flattened()))
        .with("big.npy", npy(">i8", "2, 1", [-1_i64, 256].map(i64::to_be_bytes).as_flattened()))
        .with("half.npy", npy("<f2", "1, 2", &[0, 0xbc, 0, 0x3c]))
        .with("mask.npy", npy("|b1", "2,", &[0, 1]));
    let picture = |arguments: &str| folder.succeed(&format!("render --size 32 -o - {arguments}"));
    let expected = picture("m.ply --color-by label");
    assert!(expected != picture("m.ply") && expected == picture("s.toml"));
    assert!(picture("s.toml --color #ff0000") == picture("m.ply --color #ff0000"));
    for name in ["single", "big", "half", "mask"] {
        assert!(picture(&format!("m.ply --color-by {name}.npy")) == expected, "{name}");
    }
}

#[test]
fn what_does_not_fit_is_refused_with_its_cause() {
    let folder = Folder::new()
        .with("m.ply", PLY)
        .with("three.npy", npy("|u1", "3,", &[0; 3]))
        .with("short.npy", npy("<f8", "99999999999999,", &[0; 16]))
        .with("rgb.npy", npy("|u1", "4, 3", &[0; 12]))
        .with("objects.npy", npy("|O", "4,", &[0; 32]))
        .with("text.npy", "1 2 3 4");
    for (arguments, mention) in [
        ("--color-by heat", "x, y, z, time, quality, face.quality, face.label"),
        ("--color-by three.npy", "3 values, but the mesh has 4 vertices and 2 faces"),
        ("--color-by short.npy", "cut short"),
        ("--color-by rgb.npy", "4 rows of 3"),
        ("--color-by objects.npy", "real numbers"),
        ("--color-by text.npy", "no NumPy array"),
        ("--color-by absent.npy", "absent.npy"),
        ("--color-range 1,1", "--color-range must be two finite, unequal"),
        ("--color-range 0,inf", "--color-range must be two finite, unequal"),
        ("--colormap jet", "turbo"),
    ] {
        assert_mentions(&folder.fail(&format!("render m.ply {arguments}")), &[mention]);
    }
    let error = Renderer::new().render(&strip(ColorBy::Faces(scalars([1.0, 2.0])))).unwrap_err();
    assert_mentions(&error.to_string(), &["color_by", "2 values", "1 faces"]);
}

#[test]
fn the_colour_bar_runs_up_the_map_beside_the_model_and_stays_out_of_data() {
    let mut scene = Scene::new([colored(rectangle([0.0, 0.0], [4.0, 1.0], 0.0), ColorBy::X)]);
    (scene.size, scene.background, scene.color_scale.colorbar) = ([300, 200], Background::Transparent, true);
    let (picture, ids) = (render(&scene), Renderer::new().ids(&scene));
    let model_ends = (0..300 * 200).filter(|&nth| ids[nth] > 0).map(|nth| nth as u32 % 300).max().unwrap();
    // It takes the middle three fifths of the height.
    let bar = (model_ends + 2..300).find(|&x| picture.pixel(x, 100)[3] > 0).unwrap() + 3;
    for (y, color) in [(40, END), (99, HALF), (129, QUARTER), (159, START)] {
        let pixel = picture.pixel(bar, y);
        assert!((0..3).all(|part| pixel[part].abs_diff(color[part]) <= 3), "{pixel:?} in row {y}");
    }

    // No size and no range is too odd for it.
    for (size, range) in [([1, 1], [0.0, 1.0]), ([3, 90], [1e300, -1e300]), ([90, 3], [1.0, 1.0_f64.next_up()])] {
        (scene.size, scene.color_scale.range) = (size, Some(range));
        assert_eq!(render(&scene).size(), size);
    }
}
