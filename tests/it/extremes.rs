//! Numbers that nobody should give, and sizes at the ends of the range.

use softshade::*;

use crate::support::*;

const EXTREMES: [f64; 12] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 1e39, -1e38, 1e19, 1e9, 1e-20, 1e-45, 0.0, -1.0];

type Change = fn(&mut Scene, f64) -> Result<()>;

fn material(scene: &mut Scene) -> &mut Material {
    std::sync::Arc::make_mut(&mut scene.objects[0].materials[0])
}

#[allow(clippy::unit_arg, reason = "it keeps a change to a line")]
const CHANGES: &[Change] = &[
    |scene, x| Ok(scene.camera.position = Some([x, 1.0, 3.0])),
    |scene, x| Ok(scene.camera.target = Some([0.0, x, 0.0])),
    |scene, x| Ok(scene.up = [x, 1.0, 0.0]),
    |scene, x| Ok(scene.camera.azimuth = Some(x)),
    |scene, x| Ok(scene.camera.zoom = x),
    |scene, x| Ok(scene.camera.near = Some(x)),
    |scene, x| Ok(scene.camera.far = Some(x)),
    |scene, x| Ok(scene.camera.projection = Projection::Perspective { fov: x }),
    |scene, x| Ok(scene.camera.projection = Projection::Orthographic { height: Some(x) }),
    |scene, x| Ok(scene.camera.projection = Projection::Pinhole { fx: x, fy: 30.0, cx: 9.0, cy: x }),
    |scene, x| Ok(scene.key_light = [x, x]),
    |scene, x| Ok(scene.background = Color::from([x as f32; 3]).into()),
    |scene, x| Ok(scene.lights.push(Light::point([x, 2.0, 0.0]))),
    |scene, x| Ok(scene.lights.push(Light::directional([x, -1.0, 0.0]))),
    |scene, x| Ok(scene.lights.push(Light::point([0.0, 2.0, 0.0]).with_intensity(x as f32))),
    |scene, x| Ok(scene.objects[0].transform = Transform::IDENTITY.scaled([x, 1.0, 1.0])),
    |scene, x| Ok(scene.objects[0].transform = Transform::IDENTITY.scaled([x; 3]).rotated([x; 3])),
    |scene, x| Ok(scene.objects[0].transform = Transform::IDENTITY.translated([x; 3])),
    |scene, x| Ok(scene.objects[0].normals.crease_angle = Some(x)),
    |scene, x| Ok(scene.objects[0].line_width = x as f32),
    |scene, x| Ok(material(scene).shininess = x as f32),
    |scene, x| Ok(material(scene).opacity = x as f32),
    |scene, x| Ok(material(scene).roughness = x as f32),
    |scene, x| Ok(material(scene).normal_scale = x as f32),
    |scene, x| Ok(material(scene).specular = [x as f32; 3].into()),
    |scene, x| {
        let (x, builder) = (x as f32, Mesh::builder(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]).faces([[0, 1, 2]]));
        Ok(scene.objects[0].mesh = builder.uvs(&[[x, 0.0], [0.0, x], [-x, x]]).normals(&[[x; 3]; 3]).build()?)
    },
    |scene, x| {
        Ok(scene.objects[0].mesh =
            Mesh::new(&[[0.0; 3], [x as f32, 0.0, 0.0], [-x as f32, x as f32, 1.0]], &[[0, 1, 2]])?)
    },
];

#[test]
fn extreme_numbers_give_an_error_or_the_same_picture_at_every_level() {
    let (mut widest, mut baseline) = (Renderer::new(), Renderer::with_simd(SimdLevel::Baseline).unwrap());
    let mut start = gallery("maps");
    start.objects.truncate(2);
    (start.size, start.camera) = ([20, 12], Camera::default());
    let (mut dice, mut drawn) = (fastrand::Rng::with_seed(9), 0);
    for (nth, (change, value)) in CHANGES.iter().flat_map(|change| EXTREMES.map(|value| (change, value))).enumerate() {
        let mut scene = start.clone();
        (scene.shadows, scene.samples) = (dice.u8(..8) == 0, [1, 4, 8][dice.usize(..3)]);
        scene.objects[0].shading =
            [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative][dice.usize(..4)];
        if dice.bool() {
            scene.camera = Camera::look_at([1.0, 2.0, 5.0], [0.0; 3]);
        }
        match change(&mut scene, value).and_then(|()| widest.render(&scene)) {
            Ok(picture) => {
                assert!(
                    value.is_finite()
                        || scene.camera.far == Some(f64::INFINITY)
                        || scene.objects[0].mesh != start.objects[0].mesh
                );
                assert!(picture == baseline.render(&scene).unwrap(), "change {} to {value:e}", nth / EXTREMES.len());
                drawn += 1;
            }
            Err(error) => assert!(matches!(error, Error::Invalid { .. }), "{error}"),
        }
    }
    assert!(drawn > 100, "only {drawn} were drawn");
}

#[test]
fn the_smallest_and_the_longest_pictures_are_covered_and_a_longer_one_is_refused() {
    for size in [[1, 1], [MAX_SIDE, 1], [3, MAX_SIDE]] {
        let sheet = Object::new(rectangle([-9000.0; 2], [9000.0; 2], 0.0)).with_material(glowing([1.0; 3]));
        let mut scene = flat_view(size, [sheet]);
        scene.samples = 4;
        assert!(render(&scene).pixels().iter().all(|&pixel| pixel == [255; 4]), "{size:?}");
        scene.size[0] = MAX_SIDE + 1;
        assert_mentions(&Renderer::new().render(&scene).unwrap_err().to_string(), &["size", "16384"]);
    }
}

#[test]
fn a_line_is_drawn_beside_more_normals_than_the_cache_holds() {
    let normals: String = (0..70_000).map(|nth| format!("vn {nth} 0 70000\nf 1//-1 2//-1 3//-1\n")).collect();
    let model = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 2 2 0\n{normals}l 2 4\nl 3 4\n");
    let mut scene = Folder::new().with("m.obj", model).load("m.obj").scene;
    scene.size = [24, 24];
    assert!(Renderer::new().faces(&scene).contains(&70_001));
    scene.background = Background::Transparent;
    assert!(render(&scene).pixels().iter().any(|pixel| pixel[3] == 255));
}

#[test]
fn shadow_maps_past_the_limit_are_refused_before_any_is_drawn() {
    let mut scene = Scene::new([Object::new(Shape::Sphere.mesh())]);
    (scene.lights, scene.shadows) = (vec![Light::directional([0.0, -1.0, 0.0]); 1000], true);
    assert_mentions(&Renderer::new().render(&scene).unwrap_err().to_string(), &["1000 lights", "2 GiB", "at most 250"]);
}
