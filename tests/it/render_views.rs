//! Many views and outputs in one call.

use bytemuck::Pod;
use glam::{DVec3, Vec3};
use softshade::*;

use crate::support::*;
use crate::textures::texture;

/// Into memory that is not zero to begin with.
fn draw(renderer: &mut Renderer, scene: &Scene, views: &[View], outputs: &[Output]) -> Vec<Vec<u8>> {
    let pixels: usize = views.iter().map(View::pixel_count).sum();
    let mut memory =
        Vec::from_iter(outputs.iter().map(|output| vec![0xa5; pixels * output.layers(scene) * output.pixel_bytes()]));
    let buffers = outputs.iter().zip(&mut memory).map(|(&output, bytes)| Buffer::from_bytes(output, bytes));
    renderer.render_views(scene, views, buffers).unwrap();
    memory
}

fn values<T: Pod>(scene: &Scene, output: Output) -> Vec<T> {
    bytemuck::pod_collect_to_vec(&draw(&mut Renderer::new(), scene, &[scene.view()], &[output])[0])
}

#[test]
fn one_call_gives_the_bytes_of_a_call_for_each_at_every_level_and_thread_count() {
    for (name, samples) in [("maps", 1), ("transparency", 1), ("aids", 4), ("strokes", 8), ("shadows-spot", 4)] {
        let mut scene = gallery(name);
        scene.samples = samples;
        let sizes = [[70, 41], [33, 66], [1, 1], [64, 64], [130, 9]];
        let views: Vec<View> = scene
            .turntable_views(5)
            .unwrap()
            .into_iter()
            .map(|view| view.camera)
            .zip(sizes)
            .map(|(a, b)| View::new(a, b))
            .collect();
        let mut renderer = Renderer::new();
        let mut singly = |&output: &Output| -> Vec<u8> {
            views.chunks(1).flat_map(|view| draw(&mut renderer, &scene, view, &[output]).concat()).collect()
        };
        let outputs: Vec<Output> = Output::ALL.iter().rev().copied().collect();
        let expected: Vec<Vec<u8>> = outputs.iter().map(&mut singly).collect();

        for mut renderer in [SimdLevel::Avx2, SimdLevel::Baseline].into_iter().flat_map(Renderer::with_simd) {
            assert!(draw(&mut renderer, &scene, &views, &outputs) == expected, "{name} at {}", renderer.simd());
        }
        for threads in [3, 1, 16] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let together = pool.install(|| draw(&mut renderer, &scene, &views, &outputs));
            assert!(together == expected, "{name} on {threads} threads");
        }
        (scene.camera, scene.size) = (views[0].camera.clone(), views[0].size);
        assert!(expected[outputs.len() - 1].starts_with(render(&scene).pixels().as_flattened()), "{name}");
    }
}

#[test]
fn each_output_has_its_value_on_paper() {
    let mut material = Material::textured(texture([1, 1], &[[255, 0, 255, 255]]));
    material.diffuse = [0.5, 0.5, 0.25].into();
    let corners = [[-2.0, -1.0, 3.0], [2.0, -1.0, 3.0], [-2.0, 3.0, 3.0]];
    let uvs = [[0.0, 0.0], [4.0, 0.0], [0.0, 2.0]];
    let mesh = Mesh::builder(&corners).faces([[1, 2, 0]]).uvs(&uvs).colors(&[[0.5, 1.0, 1.0, 1.0]; 3]).build().unwrap();
    // The first pixel's centre is at x = 0, y = 0, and the second's is past the triangle.
    let mut scene = flat_view([2, 1], [Object::new(mesh).with_material(material)]);
    scene.camera = Camera::look_at([1.0, 0.0, 10.0], [1.0, 0.0, 0.0]);
    scene.camera.projection = Projection::Orthographic { height: Some(2.0) };
    let expected: [(Output, &[f32]); 7] = [
        (Output::Depth, &[7.0]),
        (Output::Normals, &[0.0, 0.0, 1.0]),
        (Output::CameraNormals, &[0.0, 0.0, -1.0]),
        (Output::Barycentrics, &[0.5, 0.25, 0.25]),
        (Output::Positions, &[0.0, 0.0, 3.0]),
        (Output::Uv, &[2.0, 0.5]),
        (Output::Albedo, &[0.25, 0.0, 0.25]),
    ];
    for (output, expected) in expected {
        let found: Vec<f32> = values(&scene, output);
        let (seen, empty) = found.split_at(expected.len());
        assert!(seen.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{output}: {seen:?}");
        assert!(empty.iter().all(|value| value.to_bits() == 0), "{output}: {empty:?}");
    }
    for output in [Output::Ids, Output::Faces, Output::Triangles] {
        assert_eq!(values::<u32>(&scene, output), [1, 0], "{output}");
    }
    assert_eq!(values::<u8>(&scene, Output::Mask), [1, 0]);
}

#[test]
fn weights_positions_and_camera_normals_agree_with_the_mesh_and_the_pose() {
    let placement =
        Transform::IDENTITY.scaled([-1.0, 2.0, 1.0]).rotated([20.0, 0.0, 30.0]).translated([5.0, 0.0, -3.0]);
    let mesh = Shape::Torus.mesh_with_segments([24, 12]).unwrap();
    let mut scene = Scene::new([Object::new(mesh.clone()).with_transform(placement)]);
    scene.size = [90, 70];
    let (vertices, triangles) = (Vec::from_iter(mesh.positions()), Vec::from_iter(mesh.triangles()));
    let [weights, positions, normals, in_camera] =
        [Output::Barycentrics, Output::Positions, Output::Normals, Output::CameraNormals].map(|output| {
            values::<[f32; 3]>(&scene, output).into_iter().map(|v| Vec3::from(v).as_dvec3()).collect::<Vec<_>>()
        });
    let [numbers, faces] = [Output::Triangles, Output::Faces].map(|output| values::<u32>(&scene, output));
    let rotation = scene.world_to_camera().unwrap().map(|row| DVec3::from_slice(&row));

    let seen: Vec<usize> = (0..numbers.len()).filter(|&pixel| numbers[pixel] > 0).collect();
    assert!(seen.len() > 1000);
    for pixel in seen {
        let triangle = triangles[numbers[pixel] as usize - 1];
        assert_eq!(triangle.face + 1, faces[pixel] as usize);
        let corner = |nth: usize| DVec3::from(placement.apply(vertices[triangle.vertices[nth] as usize]));
        let mixed: DVec3 = (0..3).map(|nth| corner(nth) * weights[pixel][nth]).sum();
        // Where snapping lets a ray pass outside its triangle, the two clamp it differently.
        let slack = if weights[pixel].min_element() > 1e-6 { 1e-3 } else { 0.02 };
        assert!(mixed.distance(positions[pixel]) < slack, "{mixed} is not {}", positions[pixel]);
        assert!(DVec3::from(rotation.map(|axis| axis.dot(normals[pixel]))).distance(in_camera[pixel]) < 1e-5);
    }
}

#[test]
fn wrong_buffers_and_views_are_refused_by_name() {
    let scene = gallery("torus");
    let refusal = |views: &[View], buffers: Vec<Buffer<'_>>| {
        Renderer::new().render_views(&scene, views, buffers).unwrap_err().to_string()
    };
    let view = View::new(Camera::default(), [2, 2]);
    let twice = [view.clone(), view.clone()];
    assert_mentions(&refusal(&twice, vec![Buffer::depth(&mut [0.0; 4])]), &["8 pixels", "depth holds 4"]);
    assert_mentions(&refusal(&twice, vec![Buffer::mask(&mut [0; 8]), Buffer::mask(&mut [0; 8])]), &["mask twice"]);
    assert_mentions(&refusal(&[view, View::new(Camera::default(), [0, 2])], vec![]), &["view.2.size"]);
}
