//! Rays, against a test of every triangle.

use glam::{DVec3, Vec3};
use softshade::*;

const ANY: std::ops::RangeInclusive<f64> = 0.0..=f64::INFINITY;

/// By Möller and Trumbore.
fn distance_to([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    let (across, back) = (direction.cross(c - a), (origin - a).cross(b - a));
    let [u, v, distance] =
        [(origin - a).dot(across), direction.dot(back), (c - a).dot(back)].map(|part| part / (b - a).dot(across));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

#[test]
fn a_ray_meets_the_nearest_of_all_triangles_at_every_level() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut vector = move || DVec3::from([(); 3].map(|()| 2.0 * random.f64() - 1.0));
    let corners = Vec::from_iter((0..200).flat_map(|_| {
        let centre = vector();
        [(); 3].map(|()| (centre + 0.3 * vector()).as_vec3().to_array())
    }));
    let faces = Vec::from_iter((0..200u32).map(|face| [0, 1, 2].map(|nth| 3 * face + nth)));
    let mesh = Mesh::builder(&corners).faces(faces).build().unwrap();
    let mut placed = || {
        Transform::IDENTITY
            .scaled((vector() + 1.5).to_array())
            .rotated((180.0 * vector()).to_array())
            .translated((2.0 * vector()).to_array())
    };
    let scene = Scene::new((0..20).map(|_| Object::new(mesh.clone()).with_transform(placed())));
    let rays = Vec::from_iter((0..300).map(|_| (4.0 * vector(), vector().normalize())));

    let cast = |mut renderer: Renderer| {
        let caster = renderer.ray_caster(&scene).unwrap();
        Vec::from_iter(rays.iter().map(|&(origin, way)| caster.cast(origin.into(), (3.0 * way).into(), ANY)))
    };
    let hits = cast(Renderer::new());
    for (&(origin, direction), hit) in rays.iter().zip(&hits) {
        let of_object = |(nth, object): (usize, &Object)| {
            let world = |corner| object.transform.0.transform_point3(Vec3::from(corner).as_dvec3());
            let distances =
                corners.as_chunks().0.iter().map(|triangle| distance_to(triangle.map(world), origin, direction));
            Vec::from_iter(distances.zip(0..).filter_map(|(distance, face)| Some((distance?, nth, face))))
        };
        let nearest = scene.objects.iter().enumerate().flat_map(of_object).min_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(
            hit.as_ref().map(|hit| (hit.object, hit.face)),
            nearest.map(|(_, object, face)| (object, Some(face)))
        );
        assert!(hit.iter().zip(nearest).all(|(hit, (distance, ..))| (hit.distance - distance).abs() < 1e-4));
    }
    assert!(hits.iter().flatten().count() > 100);
    for renderer in [SimdLevel::Avx2, SimdLevel::Baseline].into_iter().flat_map(Renderer::with_simd) {
        assert_eq!(cast(renderer), hits);
    }
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_closed_mesh() {
    let (scene, mut renderer) = (Scene::new([Object::new(Shape::Sphere.mesh())]), Renderer::new());
    let caster = renderer.ray_caster(&scene).unwrap();
    for origin in [DVec3::ZERO, DVec3::new(0.1, -0.3, 0.2)] {
        for vertex in scene.objects[0].mesh.positions() {
            assert!(caster.cast(origin.into(), (DVec3::from(vertex) - origin).into(), ANY).is_some_and(|hit| hit.back));
        }
    }
}

#[test]
fn rays_follow_what_moves_or_hides_and_keep_to_their_range() {
    let (mut scene, mut renderer) = (Scene::new([Object::new(Shape::Cube.mesh())]), Renderer::new());
    let mut distance = |scene: &Scene, range| {
        renderer
            .ray_caster(scene)
            .unwrap()
            .cast([0.25, 0.5, 5.0], [0.0, 0.0, -2.0], range)
            .map(|hit| hit.distance as f32)
    };
    assert_eq!([ANY, 4.5..=9.0, 0.0..=3.9].map(|range| distance(&scene, range)), [Some(4.0), Some(6.0), None]);
    scene.objects[0].transform = Transform::IDENTITY.translated([0.0, 0.0, 1.0]);
    assert_eq!(distance(&scene, ANY), Some(3.0));
    scene.objects[0].visible = false;
    assert_eq!(distance(&scene, ANY), None);
}
