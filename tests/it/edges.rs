//! Lines along creases, borders and silhouettes, measured by the ink that they leave.

use std::f64::consts::{SQRT_2, TAU};

use glam::{DVec3, Vec3};
use softshade::*;

use crate::support::*;

/// White objects on white, one unit to a pixel, so that only the black lines show. They are 2 wide.
fn drawing(meshes: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = flat_view([96, 96], meshes.into_iter().map(|object| object.with_material(glowing(Color::WHITE))));
    (scene.background, scene.camera.position) = (Color::WHITE.into(), Some([0.0, 0.0, 200.0]));
    (scene.edges, scene.edge_color, scene.edge_width) = (true, Color::BLACK, 2.0);
    scene
}

fn scaled(mesh: Mesh, factor: f64) -> Object {
    Object::new(mesh).with_transform(Transform::IDENTITY.scaled([factor; 3]))
}

#[track_caller]
fn assert_length(scene: &Scene, expected: f64) {
    let length = render(scene).pixels().iter().map(|pixel| 1.0 - linear(pixel[0])).sum::<f64>() / 2.0;
    assert!((length - expected).abs() <= 0.03 * expected, "the lines are {length} long, not {expected}");
}

/// Triangles that share no vertices.
fn soup(triangles: &[[Vec3; 3]]) -> Mesh {
    let positions: Vec<[f32; 3]> = triangles.as_flattened().iter().map(Vec3::to_array).collect();
    let faces = (0..triangles.len() as u32).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]);
    Mesh::builder(&positions).faces(faces).build().unwrap()
}

fn triangles(mesh: &Mesh) -> Vec<[Vec3; 3]> {
    let positions: Vec<Vec3> = mesh.positions().map(|position| DVec3::from(position).as_vec3()).collect();
    mesh.triangles().map(|triangle| triangle.vertices.map(|vertex| positions[vertex as usize])).collect()
}

const TURN: [f64; 3] = [25.0, 35.0, 10.0];

fn turned_cube(mesh: Mesh) -> Scene {
    drawing([Object::new(mesh).with_transform(Transform::IDENTITY.scaled([24.0; 3]).rotated(TURN))])
}

/// How many of the cube's twelve edges have ink in their middles.
fn edges_shown(scene: &Scene) -> usize {
    let (picture, place) = (render(scene), scene.objects[0].transform);
    let points = (0..27).map(|nth| [nth % 3, nth / 3 % 3, nth / 9].map(|step| f64::from(step - 1)));
    let middles = points.filter(|point| point.iter().filter(|&&part| part == 0.0).count() == 1);
    let inked = |[x, y, _]: &[f64; 3]| picture.pixel((48.0 + x) as u32, (48.0 - y) as u32)[0] < 140;
    middles.map(|middle| place.apply(middle)).filter(inked).count()
}

#[test]
fn a_cube_has_12_edges_and_shows_9() {
    let mut scene = turned_cube(Shape::Cube.mesh());
    let on_screen = |axis: DVec3| DVec3::from(scene.objects[0].transform.apply(2.0 * axis)).truncate().length();
    let one_of_each: f64 = DVec3::AXES.map(on_screen).iter().sum();
    for (samples, cull) in [(1, Cull::None), (4, Cull::Back), (8, Cull::None)] {
        (scene.samples, scene.objects[0].cull) = (samples, cull);
        assert_eq!(edges_shown(&scene), 9);
        assert_length(&scene, 3.0 * one_of_each);
    }
    let mut glass = glowing(Color::WHITE);
    glass.opacity = 0.5;
    scene.objects[0].materials = vec![glass.into()];
    assert_eq!(edges_shown(&scene), 12);
}

#[test]
fn no_triangulation_of_a_flat_face_shows() {
    let (clean, cube) = (render(&turned_cube(Shape::Cube.mesh())), triangles(&Shape::Cube.mesh()));
    let mut dice = fastrand::Rng::with_seed(1);
    let mut rounded = |triangles: Vec<[Vec3; 3]>| -> Vec<_> {
        let mut moved = |corner: Vec3| corner + Vec3::from([(); 3].map(|()| 4e-6 * (dice.f32() - 0.5)));
        triangles.into_iter().map(|triangle| triangle.map(&mut moved)).collect()
    };
    let split = |side: usize, plug: bool| -> Vec<_> {
        let pieces = |(nth, triangle): (usize, &[Vec3; 3])| {
            let [a, b, c] = [0, 1, 2].map(|corner| triangle[(corner + side) % 3]);
            let junction = a.lerp(b, 0.2 + 0.05 * nth as f32);
            [[a, junction, c], [junction, b, c], [a, b, junction]].into_iter().take(2 + usize::from(plug))
        };
        cube.iter().enumerate().flat_map(pieces).collect()
    };
    let reversed = cube.iter().map(|&[a, b, c]| [a, c, b]);
    let cases = [
        ("subdivided", triangles(&Shape::Cube.mesh_with_segments([5, 5]).unwrap())),
        ("unwelded", rounded(cube.clone())),
        ("T-junctions", split(0, false)),
        ("rounded T-junctions", rounded(split(2, false))),
        ("slivers", split(0, true)),
        ("rounded slivers", rounded(split(2, true))),
        ("doubled", cube.iter().copied().chain(reversed.clone()).collect()),
        ("half reversed", cube.iter().copied().step_by(2).chain(reversed.skip(1).step_by(2)).collect()),
    ];
    for (name, triangles) in cases {
        assert_eq!(count_differences(&render(&turned_cube(soup(&triangles))), &clean, 2), 0, "{name}");
    }
}

#[test]
fn a_crack_is_no_border_but_a_slot_is() {
    let sheets = |gap: f32| {
        let left = [[-40.0, -30.0, 0.0], [0.0, -30.0, 0.0], [0.0, 30.0, 0.0], [-40.0, 30.0, 0.0]];
        let right = [[gap, -30.0, 0.0], [40.0, -30.0, 0.0], [40.0, 30.0, 0.0], [gap, 30.0, 0.0], [1.5 * gap, 7.0, 0.0]];
        let positions = [&left[..], &right].concat();
        drawing([Object::new(Mesh::builder(&positions).faces([&[0, 1, 2, 3][..], &[4, 5, 6, 7, 8]]).build().unwrap())])
    };
    assert_length(&sheets(0.05), 280.0);
    assert_length(&sheets(-0.05), 280.0);
    assert_length(&sheets(4.0), 280.0 + 120.0 - 8.0);
}

#[test]
fn a_sheet_shows_its_border_and_a_ball_its_silhouette() {
    let mut sheet = drawing([Object::new(rectangle([-30.0, -20.0], [30.0, 20.0], 0.0))]);
    assert_length(&sheet, 200.0);
    (sheet.objects[0].cull, sheet.camera.position) = (Cull::Back, Some([0.0, 0.0, -200.0]));
    assert_length(&sheet, 0.0);

    let mut ball = drawing([scaled(Shape::Sphere.mesh(), 40.0)]);
    ball.camera.position = Some([70.0, 110.0, 200.0]);
    assert_length(&ball, TAU * 40.0);
    // From √2 radii away, it fills a right angle.
    ball.camera = Camera::look_at([24.0 * SQRT_2, 0.0, 32.0 * SQRT_2], [0.0; 3]);
    ball.camera.projection = Projection::Pinhole { fx: 40.0, fy: 40.0, cx: 47.5, cy: 47.5 };
    assert_length(&ball, TAU * 40.0);
}

#[test]
fn lines_neither_bleed_through_a_thin_wall_nor_break_on_it() {
    for (tilt, samples) in [(0.0, 1), (40.0, 4), (75.0, 1)] {
        let with_patch_at = |heights: &[f32]| {
            let patches = heights.iter().map(|&height| rectangle([-20.0; 2], [20.0; 2], height));
            let meshes = patches.chain([rectangle([-40.0; 2], [40.0; 2], 0.0)]);
            let turn = Transform::IDENTITY.rotated([tilt, 0.0, 8.0]);
            let mut scene = drawing(meshes.map(|mesh| Object::new(mesh).with_transform(turn)));
            scene.samples = samples;
            scene
        };
        // A twentieth of a pixel behind the wall, and then in it.
        assert_eq!(render(&with_patch_at(&[-0.05])), render(&with_patch_at(&[])), "{tilt}°");
        assert_length(&with_patch_at(&[0.0]), 240.0 * (1.0 + f64::to_radians(tilt).cos()));
    }
}

#[test]
fn the_crease_angle_decides_and_a_deformed_mesh_keeps_its_creases() {
    let roof = |rise: f32| [-30.0, 0.0, 30.0].map(|x: f32| [-30.0, 30.0].map(|y| [x, y, -rise * x.abs()])).concat();
    let mesh = Mesh::builder(&roof(0.4)).faces([[0, 2, 3, 1], [2, 4, 5, 3]]).build().unwrap();
    // Its sides meet at 43.6°.
    for (degrees, length) in [(45.0, 240.0), (42.0, 300.0)] {
        for mesh in [mesh.clone(), mesh.deform(&widened(&roof(0.1))).build().unwrap()] {
            let mut scene = drawing([Object::new(mesh)]);
            scene.objects[0].normals.crease_angle = Some(degrees);
            assert_length(&scene, length);
        }
    }
}

#[test]
fn a_faceted_export_is_not_lined_at_every_facet() {
    let cylinder = triangles(&Shape::Cylinder.mesh_with_segments([24, 1]).unwrap());
    let positions: Vec<[f32; 3]> = cylinder.as_flattened().iter().map(Vec3::to_array).collect();
    let normals: Vec<[f32; 3]> = cylinder.iter().flat_map(|&[a, b, c]| [(b - a).cross(c - a).into(); 3]).collect();
    let faces = (0..cylinder.len() as u32).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]);
    let mesh = Mesh::builder(&positions).faces(faces).normals(&normals).build().unwrap();
    assert_length(&drawing([scaled(mesh, 30.0)]), 240.0);
}

#[test]
fn a_line_that_passes_the_eye_is_clipped() {
    let floor = Transform::IDENTITY.scaled([1.0, 1.0, 1e4]).translated([0.0, -1.0, 0.0]);
    let mut scene = drawing([Object::new(Shape::Plane.mesh()).with_transform(floor)]);
    (scene.size, scene.camera) = ([240, 192], Camera::look_at([0.0; 3], [0.0, 0.0, -1.0]));
    // Its sides run at 45° from the middle of the picture to the bottom.
    assert_length(&scene, 2.0 * 96.0 * SQRT_2);
}

#[test]
fn edges_are_in_both_colour_outputs_and_in_no_data() {
    let mut scene = gallery("edges");
    (scene.size, scene.background) = ([121, 75], Background::Transparent);
    let draw = |scene: &Scene| {
        let (mut color, mut exact, mut depth) = (vec![[0; 4]; 121 * 75], vec![[0.0; 4]; 121 * 75], vec![0.0; 121 * 75]);
        let buffers = [Buffer::color(&mut color), Buffer::linear(&mut exact), Buffer::depth(&mut depth)];
        Renderer::new().render_views(scene, &[scene.view()], buffers).unwrap();
        (color, exact, depth)
    };
    let (color, exact, depth) = draw(&scene);
    assert_eq!(color, render(&scene).pixels());
    for (bytes, floats) in color.iter().zip(exact).filter(|(bytes, _)| bytes[3] > 0) {
        assert!((f64::from(bytes[1]) - level(floats[1].into())).abs() < 1.5, "{bytes:?} is not {floats:?}");
        assert!((f32::from(bytes[3]) - 255.0 * floats[3]).abs() < 1.5, "{bytes:?} is not {floats:?}");
    }
    scene.edges = false;
    let plain = draw(&scene);
    assert!(plain.0 != color && plain.2 == depth);
}

#[test]
fn edges_are_the_same_bytes_everywhere() {
    let mut scene = gallery("edges");
    scene.size = [150, 100];
    assert_same_everywhere(&scene);
}

#[test]
fn in_the_cad_style_pockets_show_from_above() {
    let scene = gallery("cad");
    assert!(scene.edges && matches!(scene.camera.projection, Projection::Orthographic { .. }));
    let (picture, mut renderer) = (render(&scene), Renderer::new());
    assert_eq!(picture.pixel(0, 0), [255; 4]);
    let floors = [([60, 130], 12.0), ([135, 88], 11.0), ([165, 175], 5.0), ([122, 174], 3.0)];
    let tones = floors.map(|(pixel @ [x, y], height)| {
        assert!((renderer.pick(&scene, pixel).unwrap().unwrap().position[2] - height).abs() < 1e-3);
        picture.pixel(x, y)[1]
    });
    assert!(tones.is_sorted_by(|above, below| above > below), "{tones:?}");
    // The pocket that is 1 mm deep has a shadow along its upper wall, at row 52.5.
    assert!(picture.pixel(135, 54)[1] + 20 < tones[1], "{:?}", picture.pixel(135, 54));
}
