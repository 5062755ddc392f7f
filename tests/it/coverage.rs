//! Which samples a triangle owns, and which triangle wins.

use softshade::*;

use crate::support::*;

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

fn lit(mesh: Mesh, color: [f32; 3]) -> Object {
    Object::new(mesh).with_material(glowing(color))
}

/// A grid over ±`reach` whose inner vertices are moved by whole multiples of `step`.
fn jittered_grid(cells: u32, reach: f32, step: f32, seed: u64) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let cell = 2.0 * reach / cells as f32;
    let mut coordinate = |nth: u32| {
        let jitter = if nth == 0 || nth == cells { 0.0 } else { (random.f32() - 0.5) * 0.4 * cell };
        ((nth as f32 * cell - reach + jitter) / step).round() * step
    };
    let positions = (0..(cells + 1).pow(2))
        .map(|nth| [coordinate(nth % (cells + 1)), coordinate(nth / (cells + 1)), 0.0])
        .collect();
    let corners = (0..cells * cells).map(|nth| nth + nth / cells);
    (positions, corners.flat_map(|a| [[a, a + 1, a + cells + 2], [a, a + cells + 2, a + cells + 1]]).collect())
}

#[test]
fn a_tessellated_plane_covers_every_sample_exactly_once() {
    // Coarse steps put many vertices and edges right on samples. The grids reach all three ways of drawing.
    for (samples, cells, step) in
        [(1, 3, 0.5), (1, 10, 0.5), (1, 20, 0.25), (4, 9, 0.125), (8, 16, 0.0625), (4, 12, 0.001)]
    {
        let (positions, triangles) = jittered_grid(cells, 20.0, step, cells.into());
        let mut renderer = Renderer::new();
        let mut covered = vec![0; 40 * 40];
        for triangle in &triangles {
            let mut scene = flat_view([40, 40], [Object::new(Mesh::new(&positions, &[*triangle]).unwrap())]);
            (scene.samples, scene.background) = (samples, Background::Transparent);
            for (count, pixel) in covered.iter_mut().zip(renderer.render(&scene).unwrap().pixels()) {
                *count += (f64::from(pixel[3]) * f64::from(samples) / 255.0).round() as u32;
            }
        }
        assert_eq!(covered, vec![samples; 40 * 40], "{cells} cells, {samples} samples");
    }
}

#[test]
fn clipping_opens_no_cracks() {
    for (seed, cells, reach) in [(1, 4, 1e4), (2, 40, 300.0), (3, 150, 30.0)] {
        let (positions, triangles) = jittered_grid(cells, reach, 1e-3, seed);
        let mut scene = Scene::new([Object::new(Mesh::new(&positions, &triangles).unwrap())]);
        (scene.size, scene.samples, scene.background) = ([300, 200], 8, Background::Transparent);
        scene.camera = Camera::look_at([0.3, 0.1, 1.0], [1.0, 1.3, 0.0]);
        scene.up = [0.0, 0.0, 1.0];
        assert!(render(&scene).pixels().iter().all(|pixel| pixel[3] == 255), "{cells} cells");
    }
}

#[test]
fn top_and_left_edges_own_the_samples_on_them() {
    // The edges run through the centres of columns 2 and 5, and rows 1 and 4.
    let picture = render(&flat_view([8, 8], [lit(rectangle([-1.5, -0.5], [1.5, 2.5], 0.0), RED)]));
    for (x, y) in (0..64).map(|nth| (nth % 8, nth / 8)) {
        assert_eq!(picture.pixel(x, y)[0] == 255, (2..5).contains(&x) && (1..4).contains(&y), "({x}, {y})");
    }
}

#[test]
fn vertices_snap_to_the_nearest_256th_with_ties_to_even() {
    // A left edge on the middle pixel's centre covers it, and one a subpixel to the right does not.
    let covers = |subpixels: f32| {
        middle(&render(&flat_view([1, 1], [lit(rectangle([subpixels / 256.0, -2.0], [2.0, 2.0], 0.0), RED)])))[0] == 255
    };
    assert_eq!([0.0, 0.49, 0.5, 0.51, 1.0].map(covers), [true, true, true, false, false]);
}

#[test]
fn at_equal_depth_front_beats_back_and_then_the_earlier_object_wins() {
    let tilt = Transform::IDENTITY.rotated([31.0, 17.0, 5.0]);
    for reach in [0.3, 3.0, 1e5] {
        let corners = [[-reach, -reach, 0.0], [reach, -reach, 0.0], [0.0, reach, 0.0]];
        let side = |order, color| lit(Mesh::new(&corners, &[order]).unwrap(), color).with_transform(tilt);
        for (objects, why) in [
            ([side([0, 1, 2], RED), side([1, 2, 0], GREEN)], "the earlier"),
            ([side([2, 1, 0], GREEN), side([0, 1, 2], RED)], "the front"),
            ([side([0, 2, 1], RED), side([2, 1, 0], GREEN)], "the earlier back"),
        ] {
            let mut scene = flat_view([33, 33], objects);
            scene.camera.projection = Projection::Perspective { fov: 50.0 };
            let picture = render(&scene);
            assert!(
                middle(&picture)[0] == 255 && picture.pixels().iter().all(|pixel| pixel[1] == 0),
                "{why}, at size {reach}"
            );
        }
    }
}

#[test]
fn at_equal_depth_the_earlier_face_wins() {
    let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
    // Material 1 comes later among the clusters, but its face comes first in the mesh.
    let mut object = Object::new(Mesh::builder(&corners).faces([[0, 1, 2]; 2]).materials(&[1, 0]).build().unwrap());
    object.materials = vec![glowing(GREEN).into(), glowing(RED).into()];
    assert_eq!(middle(&render(&flat_view([9, 9], [object]))), [255, 0, 0, 255]);
}

#[test]
fn near_and_far_are_measured_along_the_view_axis() {
    let covered = |z: f32| {
        let mut scene = flat_view([16, 16], [lit(rectangle([-99.0; 2], [99.0; 2], z), RED)]);
        scene.camera.projection = Projection::Perspective { fov: 120.0 };
        (scene.camera.near, scene.camera.far) = (Some(2.0), Some(8.0));
        render(&scene).pixels().iter().filter(|pixel| pixel[0] == 255).count()
    };
    assert_eq!([8.01, 8.0, 2.0, 1.99].map(covered), [0, 256, 256, 0]);
}

#[test]
fn a_mirror_keeps_the_outside_outside() {
    let mut sphere = Object::new(Shape::Sphere.mesh());
    sphere.cull = Cull::Back;
    let picture = |scale: [f64; 3]| {
        render(&flat_view([40, 40], [sphere.clone().with_transform(Transform::IDENTITY.scaled(scale))]))
    };
    assert_eq!(count_differences(&picture([9.0; 3]), &picture([-9.0, 9.0, 9.0]), 1), 0);
}

#[test]
fn culling_changes_nothing_on_a_closed_shape() {
    for shape in [Shape::Cube, Shape::Sphere, Shape::Torus, Shape::Cylinder] {
        let mut scene =
            Scene::new([Object::new(shape.mesh()).with_transform(Transform::IDENTITY.scaled([1.0, 0.4, -2.0]))]);
        (scene.size, scene.samples) = ([160, 120], 1);
        let two_sided = render(&scene);
        scene.objects[0].cull = Cull::Back;
        assert!(render(&scene) == two_sided, "{shape}");
    }
}
