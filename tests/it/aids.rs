//! Picking, and the aids for looking into a mesh.

use glam::{DVec3, Vec3};
use softshade::*;

use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

fn white_rectangle(corner: [f32; 2], opposite: [f32; 2], z: f32) -> Object {
    Object::new(rectangle(corner, opposite, z)).with_material(glowing(Color::WHITE))
}

#[test]
fn picking_gives_the_object_face_weights_position_and_normal() {
    let positions = [[0.0, 0.0, 0.0], [8.0, 0.0, 0.0], [8.0, 8.0, 4.0], [0.0, 8.0, 4.0]];
    let ramp = Mesh::builder(&positions).faces([&[0, 1, 1][..], &[0, 1, 2, 3]]).build().unwrap();
    let ramp = Object::new(ramp).with_transform(Transform::IDENTITY.translated([-0.5, -0.5, 1.0]));
    let scene = flat_view([20, 20], [white_rectangle([-9.0; 2], [9.0; 2], 0.0), ramp]);
    let pick = |pixel| Renderer::new().pick(&scene, pixel).unwrap();

    let hit = pick([11, 4]).unwrap();
    assert_eq!((hit.object, hit.face, hit.triangle, hit.back), (1, Some(1), Some(2), false));
    assert_eq!((hit.weights, hit.position), ([0.25, 0.25, 0.5], [1.5, 5.5, 4.0]));
    assert!(angle_between(hit.normal, [0.0, -1.0, 2.0]) < 1e-4);
    assert_eq!([[3, 3], [0, 0], [20, 0]].map(|pixel| pick(pixel).map(|hit| hit.object)), [Some(0), None, None]);
}

#[test]
fn a_pick_agrees_with_the_normal_shown_as_colour_and_with_the_mesh() {
    let mesh = Shape::Torus.mesh_with_segments([9, 5]).unwrap();
    let mut scene = Scene::new([Object::new(mesh.clone()).with_shading(Shading::Normals)]);
    (scene.size, scene.samples) = ([120, 90], 1);
    let (picture, mut renderer) = (render(&scene), Renderer::new());
    let (positions, triangles): (Vec<_>, Vec<_>) =
        (mesh.positions().map(DVec3::from).collect(), mesh.triangles().collect());
    let pixels = (0..400).map(|nth| [6 * (nth % 20), 4 * (nth / 20)]);
    let hits: Vec<_> = pixels.filter_map(|pixel| Some((pixel, renderer.pick(&scene, pixel).unwrap()?))).collect();
    assert!(hits.len() > 100);
    for ([x, y], hit) in hits {
        let triangle = hit.triangle.unwrap();
        let shown = Vec3::from([0, 1, 2].map(|part| f32::from(picture.pixel(x, y)[part]) / 127.5 - 1.0));
        assert!(shown.abs_diff_eq(hit.normal.into(), 0.01), "{shown} and {hit:?}");
        assert!(
            angle_between(mesh.normals(NormalOptions::default()).unwrap().at(triangle, hit.weights), hit.normal) < 1e-3
        );
        let point: DVec3 =
            (0..3).map(|nth| positions[triangles[triangle].vertices[nth] as usize] * f64::from(hit.weights[nth])).sum();
        assert!(point.abs_diff_eq(hit.position.into(), 1e-6));
    }
}

#[test]
fn a_wireframe_shows_visible_polygon_edges_only() {
    let hidden = white_rectangle([-2.5, -2.5], [2.5, 2.5], -1.0);
    let mut scene = flat_view([20, 20], [white_rectangle([-6.5; 2], [6.5; 2], 0.0), hidden]);
    scene.aids.wireframe = true;
    let picture = render(&scene);
    assert!(picture.pixel(3, 10)[0] < 8 && picture.pixel(3, 10)[2] > 64, "the left edge is a wire");
    assert!(
        (5..15).all(|x| (5..15).all(|y| picture.pixel(x, y) == WHITE)),
        "neither the diagonal nor the hidden square shows"
    );
}

#[test]
fn back_faces_show_in_magenta_even_when_culled() {
    let mut scene = flat_view(
        [20, 10],
        [white_rectangle([-9.0, -4.0], [-1.0, 4.0], 0.0), white_rectangle([9.0, -4.0], [1.0, 4.0], 0.0)],
    );
    (scene.aids.backfaces, scene.objects[1].cull) = (true, Cull::Back);
    let picture = render(&scene);
    assert_eq!([picture.pixel(5, 5), picture.pixel(15, 5)], [WHITE, [255, 0, 255, 255]]);
}

#[test]
fn normals_show_as_lines_from_the_vertices_and_are_not_picked() {
    // Seen edge on, the floor itself covers nothing.
    let floor = Object::new(Shape::Plane.mesh()).with_transform(Transform::IDENTITY.scaled([20.5; 3]));
    let mut scene = flat_view([60, 20], [floor]);
    scene.aids.normals = true;
    let picture = render(&scene);
    let drawn: Vec<(u32, u32)> =
        (0..1200).map(|nth| (nth % 60, nth / 60)).filter(|&(x, y)| picture.pixel(x, y)[2] > 0).collect();
    assert!(drawn.len() >= 6 && drawn.iter().all(|&(x, y)| (x == 9 || x == 50) && y < 10), "{drawn:?}");
    assert_eq!(Renderer::new().pick(&scene, [9, 9]).unwrap(), None);
}
