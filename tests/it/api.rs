//! The library as a program uses it.

use softshade::*;

use crate::support::*;

fn torus() -> Scene {
    let mut scene = Scene::new([Object::new(Shape::Torus.mesh()).with_material(Material::matte([0.9, 0.3, 0.1]))]);
    scene.size = [75, 50];
    scene
}

#[test]
fn drawing_into_padded_bgra_rows_gives_the_same_pixels_and_leaves_the_padding() {
    let (scene, row_bytes) = (torus(), 75 * 4 + 7);
    let mut bytes = vec![0xab; 50 * row_bytes];
    Renderer::new()
        .render_into(&scene, Canvas::new(&mut bytes, [75, 50], row_bytes, PixelFormat::Bgra8).unwrap())
        .unwrap();
    for (row, expected) in bytes.chunks(row_bytes).zip(render(&scene).pixels().chunks(75)) {
        let swapped = expected.iter().flat_map(|&[red, green, blue, alpha]| [blue, green, red, alpha]);
        assert_eq!(row, swapped.chain([0xab; 7]).collect::<Vec<u8>>());
    }
}

#[test]
fn a_canvas_that_is_too_small_is_refused() {
    let message = |length, row_bytes| {
        Canvas::new(&mut vec![0; length], [4, 4], row_bytes, PixelFormat::Rgba8).unwrap_err().to_string()
    };
    assert_mentions(&message(63, 16), &["64", "63"]);
    assert_mentions(&message(64, 15), &["row_bytes"]);
}

#[test]
fn an_invalid_scene_names_its_setting() {
    type Spoil = fn(&mut Scene);
    let faults: [(&str, Spoil); 9] = [
        ("size", |scene| scene.size = [0, 5]),
        ("size", |scene| scene.size = [MAX_SIDE + 1, 5]),
        ("samples", |scene| scene.samples = 2),
        ("camera.position", |scene| scene.camera = Camera::look_at([1.0; 3], [1.0; 3])),
        ("up", |scene| scene.up = [0.0; 3]),
        ("camera.far", |scene| (scene.camera.near, scene.camera.far) = (Some(2.0), Some(1.0))),
        ("light.1.direction", |scene| scene.lights = vec![Light::directional([f64::NAN; 3])]),
        ("object.1.transform", |scene| scene.objects[0].transform = Transform::IDENTITY.scaled([f64::INFINITY; 3])),
        ("object.1.material.diffuse", |scene| scene.objects[0].materials = vec![Material::matte([-1.0; 3]).into()]),
    ];
    for (expected, spoil) in faults {
        let mut scene = torus();
        spoil(&mut scene);
        let error = Renderer::new().render(&scene).unwrap_err();
        assert!(matches!(&error, Error::Invalid { setting, .. } if setting == expected), "{error}");
    }
}

#[test]
fn a_faulty_mesh_is_refused() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let message = |builder: MeshBuilder| builder.build().unwrap_err().to_string();
    assert_mentions(&message(Mesh::builder(&corners)), &["faces"]);
    assert_mentions(&message(Mesh::builder(&corners).faces([[0, 1, 3]])), &["vertex 3"]);
    assert_mentions(&message(Mesh::builder(&corners).faces([[0; 0]])), &["has none"]);
    assert_mentions(&message(Mesh::builder(&corners).faces([[0, 1, 2]]).normals(&corners[..2])), &["normals", "3"]);
    assert_mentions(&message(Mesh::builder(&[[f32::NAN; 3]]).faces([[0, 0, 0]])), &["finite"]);
}

#[test]
fn a_scene_without_objects_is_its_background() {
    assert!(render(&Scene::default()).pixels().iter().all(|&pixel| pixel == [0x26, 0x26, 0x2e, 255]));
}

#[test]
fn shapes_have_the_chosen_tessellation() {
    let shapes = [Shape::Cube, Shape::Sphere, Shape::Torus, Shape::Cylinder, Shape::Plane, Shape::Slat];
    assert_eq!(
        shapes.map(|shape| shape.mesh_with_segments([5, 3]).unwrap().triangle_count()),
        [180, 20, 30, 40, 30, 30]
    );
    assert!(Shape::Torus.mesh_with_segments([2, 8]).is_err() && Shape::Cube.mesh_with_segments([u32::MAX; 2]).is_err());
}

#[test]
fn a_saved_png_holds_the_pixels() {
    for background in [Background::Transparent, Color::WHITE.into()] {
        let (folder, mut scene) = (Folder::new(), torus());
        scene.background = background;
        let picture = render(&scene);
        picture.save(folder.path("out.png")).unwrap();
        assert_eq!(*image::open(folder.path("out.png")).unwrap().to_rgba8(), *picture.pixels().as_flattened());
    }
}

#[test]
fn scenes_sharing_a_mesh_can_be_drawn_from_inside_a_rayon_pool() {
    use rayon::prelude::*;
    let scene = torus();
    let renderers: Vec<Renderer> = (0..8).map(|_| Renderer::new()).collect();
    let pictures: Vec<Picture> =
        renderers.into_par_iter().map(|mut renderer| renderer.render(&scene).unwrap()).collect();
    assert!(pictures.iter().all(|picture| *picture == render(&scene)));
}

#[test]
fn a_picture_goes_from_and_into_pixels_and_a_file_s_bytes() {
    let pixels: Vec<[u8; 4]> = (0..6).map(|nth| [nth, 10 * nth, 20 * nth, 255 - nth]).collect();
    let picture = Picture::from_pixels([3, 2], pixels.clone()).unwrap();
    assert_eq!(picture.pixel(0, 1), pixels[3]);
    let mut png = Vec::new();
    picture.write(softshade::PictureFormat::Png, &mut png).unwrap();
    assert_eq!(Texture::new(picture.clone()).picture(), &picture);
    assert_eq!(Picture::from_bytes("upload", &png).unwrap().into_pixels(), pixels);

    assert_mentions(&Picture::from_pixels([2, 2], pixels).unwrap_err().to_string(), &["pixels", "4", "6"]);
    assert_mentions(&Picture::from_pixels([0, 2], []).unwrap_err().to_string(), &["size"]);
    assert_mentions(&Picture::from_bytes("upload", &png[..50]).unwrap_err().to_string(), &["upload", "cut short"]);
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?} is not {expected:?}");
}

#[test]
fn a_transform_gives_its_rows_and_its_inverse() {
    let placed = Transform::IDENTITY.scaled([2.0, 4.0, 8.0]).rotated([0.0, 0.0, 90.0]).translated([1.0, 2.0, 3.0]);
    assert_eq!(placed.rows(), [[0.0, -4.0, 0.0, 1.0], [2.0, 0.0, 0.0, 2.0], [0.0, 0.0, 8.0, 3.0]]);
    assert_eq!(Transform::from_rows(placed.rows()), placed);
    assert_eq!(placed.then(placed.inverse().unwrap()), Transform::IDENTITY);

    let askew = Transform::IDENTITY.rotated([10.0, 20.0, 30.0]);
    let tiny = askew.scaled([1e-30; 3]);
    assert_close(&tiny.then(tiny.inverse().unwrap()).apply([1.0, 2.0, 3.0]), &[1.0, 2.0, 3.0]);
    assert_eq!(askew.scaled([1.0, 0.0, 1.0]).then(askew).inverse(), None);
    assert_eq!(askew.translated([f64::NAN; 3]).inverse(), None);
}

#[test]
fn a_transform_goes_from_and_to_a_quaternion() {
    // A third of a turn about the diagonal takes X to Y.
    let turn = Transform::from_quaternion([-3.0; 4]).unwrap();
    assert_close(&turn.apply([1.0, 0.0, 0.0]), &[0.0, 1.0, 0.0]);
    let placed = Transform::IDENTITY.scaled([2.0, 3.0, 4.0]).then(turn).translated([5.0; 3]);
    assert_close(&placed.quaternion().unwrap(), &[0.5; 4]);
    let (sin, cos) = 80f64.to_radians().sin_cos();
    assert_close(&Transform::IDENTITY.rotated([0.0, 0.0, -160.0]).quaternion().unwrap(), &[0.0, 0.0, -sin, cos]);

    for factors in [[-1.0, 1.0, 1.0], [0.0, 1.0, 1.0], [2.0, 1.0, 1.0]] {
        assert_eq!(Transform::IDENTITY.rotated([0.0, 0.0, 45.0]).scaled(factors).quaternion(), None);
    }
    assert!([[0.0; 4], [f64::NAN; 4]].into_iter().all(|xyzw| Transform::from_quaternion(xyzw).is_err()));
}

#[test]
fn a_light_tells_what_it_was_given() {
    let (position, direction, cone) = ([1.0, 2.0, 3.0], [0.0, -2.0, 0.0], [10.0, 20.0]);
    let shape = |light: Light| (light.kind(), light.position(), light.direction(), light.cone());
    assert_eq!(shape(Light::ambient()), (LightKind::Ambient, None, None, None));
    assert_eq!(shape(Light::directional(direction)), (LightKind::Directional, None, Some(direction), None));
    assert_eq!(shape(Light::point(position)), (LightKind::Point, Some(position), None, None));
    let spot = Light::spot(position, direction, cone).with_color([0.1, 0.2, 0.3]).with_intensity(4.0);
    let spot = spot.with_falloff(Falloff::Linear).with_range(9.0).with_shadows(true);
    assert_eq!(
        (spot.color(), spot.intensity(), spot.falloff(), spot.range(), spot.shadows()),
        (Color::linear(0.1, 0.2, 0.3), 4.0, Falloff::Linear, Some(9.0), true)
    );
    assert_eq!(shape(spot), (LightKind::Spot, Some(position), Some(direction), Some(cone)));
}

#[test]
fn a_pbr_material_is_shaded_as_one() {
    let mut by_hand = Material::matte([0.9, 0.6, 0.2]);
    (by_hand.reflection, by_hand.metallic, by_hand.roughness) = (Reflection::Pbr, 1.0, 0.25);
    assert_eq!(Material::pbr([0.9, 0.6, 0.2], 1.0, 0.25), by_hand);
}

#[test]
fn tiles_without_glass_are_those_of_a_frame_that_draws_them_all() {
    let mut scene = gallery("glass");
    (scene.size, scene.camera.projection) = ([320, 256], Projection::Perspective { fov: 50.0 });
    // A second output has every tile drawn.
    let (mut drawn, mut mask, mut copied) = (vec![[0; 4]; 320 * 256], vec![0; 320 * 256], vec![[0; 4]; 320 * 256]);
    let mut renderer = Renderer::new();
    renderer.render_views(&scene, &[scene.view()], [Buffer::color(&mut drawn), Buffer::ids(&mut mask)]).unwrap();
    let canvas = Canvas::new(copied.as_flattened_mut(), scene.size, 4 * 320, PixelFormat::Bgra8).unwrap();
    renderer.render_into(&scene, canvas).unwrap();
    assert!(copied.iter().map(|&[blue, green, red, alpha]| [red, green, blue, alpha]).eq(drawn));
}
