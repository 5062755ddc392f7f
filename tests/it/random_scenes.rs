//! Seeded random scenes: right by the reference renderer, and the same bytes however they are drawn.

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use softshade::*;

use crate::reference::{Lamp, Map, Reference, Surface, Triangle};
use crate::support::{Data, gallery, level, render};

struct Dice(Rng);

impl Dice {
    fn number(&mut self, range: Range<f64>) -> f64 {
        range.start + self.0.f64() * (range.end - range.start)
    }

    /// Exact in `f32`, so that both renderers get the same numbers.
    fn vector(&mut self, range: Range<f64>) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.number(range.clone()))).as_vec3().as_dvec3()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }
}

fn color(linear: DVec3) -> Color {
    linear.as_vec3().to_array().into()
}

/// Scenes from earlier seeds are opaque and bare, which is a shading path of its own.
const FIRST_DRESSED_SEED: u64 = 48;

/// The same random scene, told to both renderers.
pub fn random_scene(seed: u64, size: [u32; 2]) -> (Scene, Reference) {
    let mut dice = Dice(Rng::with_seed(seed));
    // Often inside the objects, so that triangles cross the near plane and pass behind the eye.
    let (eye, target) = (dice.vector(-1.0..1.0).normalize() * dice.number(0.5..4.0), dice.vector(-0.2..0.2));
    let back = (eye - target).normalize();
    let right = DVec3::Y.cross(back).normalize();
    let to_eye = DAffine3::from_mat3_translation(DMat3::from_cols(right, back.cross(right), back), eye).inverse();

    let mut reference = Reference {
        size: size.map(f64::from).into(),
        samples: dice.pick(&[1, 1, 4, 8]),
        perspective: seed % 4 != 3,
        half_height: dice.number(0.3..1.2),
        near: dice.number(0.01..0.8),
        far: dice.number(3.0..8.0),
        background: dice.vector(0.0..0.5),
        ambient: dice.vector(0.0..0.2),
        lamps: Vec::new(),
        triangles: Vec::new(),
    };
    let mut scene = Scene::default();
    (scene.size, scene.samples, scene.background) =
        (size, reference.samples as u32, color(reference.background).into());
    scene.camera = Camera::look_at(eye, target);
    (scene.camera.near, scene.camera.far) = (Some(reference.near), Some(reference.far));
    scene.camera.projection = match reference.perspective {
        true => Projection::Perspective { fov: 2.0 * reference.half_height.atan().to_degrees() },
        false => Projection::Orthographic { height: Some(2.0 * reference.half_height) },
    };
    scene.lights.push(Light::ambient().with_color(color(reference.ambient)));
    for _ in 0..dice.0.usize(1..5) {
        let (light, lamp) = random_light(&mut dice, &to_eye);
        scene.lights.push(light);
        reference.lamps.push(lamp);
    }
    for _ in 0..dice.0.usize(1..5) {
        let (mut material, mut surface) = random_material(&mut dice);
        if seed >= FIRST_DRESSED_SEED {
            dress(&mut dice, &mut material, &mut surface);
        }
        let object = random_object(&mut dice, &to_eye, Rc::new(surface), &mut reference.triangles);
        scene.objects.push(object.with_material(material));
    }
    (scene, reference)
}

fn random_light(dice: &mut Dice, to_eye: &DAffine3) -> (Light, Lamp) {
    let (position, tint) = (dice.vector(-3.0..3.0), dice.vector(0.1..1.0));
    let direction = dice.vector(-0.5..0.5) - position;
    let falloff = dice.pick(&[Falloff::None, Falloff::Linear, Falloff::Quadratic]);
    let cone = [dice.number(0.0..15.0), dice.number(20.0..60.0)];
    let lamp = Lamp {
        color: tint,
        position: Some(to_eye.transform_point3(position)),
        direction: to_eye.matrix3 * direction,
        falloff,
        cone: None,
    };
    let (light, lamp) = match dice.0.u8(..3) {
        0 => (Light::directional(direction), Lamp { position: None, falloff: Falloff::None, ..lamp }),
        1 => (Light::point(position).with_falloff(falloff), lamp),
        _ => (Light::spot(position, direction, cone).with_falloff(falloff), Lamp { cone: Some(cone), ..lamp }),
    };
    (light.with_color(color(tint)), lamp)
}

fn random_material(dice: &mut Dice) -> (Material, Surface) {
    let surface = Surface {
        emission: dice.vector(0.0..0.1),
        ambient: dice.vector(0.0..1.0),
        diffuse: dice.vector(0.0..1.0),
        specular: dice.vector(0.0..1.0) * dice.pick(&[0.0, 1.0, 1.0]),
        shininess: dice.pick(&[1.0, 7.5, 16.0, 40.0, 90.25]),
        reflection: dice.pick(&[Reflection::BlinnPhong, Reflection::Phong]),
        shading: dice.pick(&[Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative]),
        cull_back: dice.0.bool(),
        texture: None,
        opacity: 1.0,
        transparency: Transparency::Blend,
    };
    let mut material =
        Material::matte(color(surface.diffuse)).with_highlight(color(surface.specular), surface.shininess as f32);
    (material.emission, material.ambient, material.reflection) =
        (color(surface.emission), Some(color(surface.ambient)), surface.reflection);
    (material, surface)
}

/// Adds blending or a cut-out, and mostly a texture of noise.
fn dress(dice: &mut Dice, material: &mut Material, surface: &mut Surface) {
    material.opacity = dice.pick(&[0.2, 0.55, 0.85, 1.0, 1.0]);
    material.transparency =
        dice.pick(&[Transparency::Blend, Transparency::Blend, Transparency::Cutout(0.4), Transparency::Opaque]);
    (surface.opacity, surface.transparency) = (material.opacity.into(), material.transparency);
    if dice.0.u8(..4) > 0 {
        let size = dice.pick(&[[1, 1], [2, 2], [16, 16], [32, 4], [1, 8], [3, 3], [7, 12], [27, 11]]);
        let (mut picture, has_alpha) = (Picture::new(size).unwrap(), dice.0.u8(..3) > 0);
        for pixel in picture.pixels_mut() {
            dice.0.fill(pixel);
            pixel[3] = if has_alpha { dice.pick(&[0, pixel[3], pixel[3], 255]) } else { 255 };
        }
        let mut texture = Texture::new(picture);
        texture.wrap = [(); 2].map(|()| dice.pick(&[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]));
        texture.filter = dice.pick(&[Filter::Trilinear, Filter::Trilinear, Filter::Bilinear, Filter::Nearest]).into();
        surface.texture = Some(Map::new(texture.picture(), texture.wrap, texture.filter.magnified));
        material.texture = Some(texture);
    }
}

fn random_object(dice: &mut Dice, to_eye: &DAffine3, surface: Rc<Surface>, triangles: &mut Vec<Triangle>) -> Object {
    let matrix = DMat3::from_cols(dice.vector(-0.5..0.5), dice.vector(-0.5..0.5), dice.vector(-0.5..0.5));
    let placement =
        DAffine3::from_mat3_translation(matrix + DMat3::IDENTITY * dice.pick(&[1.0, -1.0]), dice.vector(-0.4..0.4));
    let in_view = *to_eye * placement;

    // From under a pixel to far beyond the guard band.
    let (reach, count) = dice.pick(&[(0.04, 60), (0.3, 30), (1.5, 6), (900.0, 2)]);
    // Triangles mostly cross. Those of a stack are parallel panes, in no order.
    let is_stack = surface.opacity < 1.0 && dice.0.u8(..3) == 0;
    let stack = is_stack.then(|| (dice.vector(-reach..reach), dice.vector(-reach..reach)));
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..count {
        let centre = dice.vector(-1.0..1.0) * if is_stack { 0.2 } else { 1.0 };
        let (u, v) = stack.unwrap_or_else(|| (dice.vector(-reach..reach), dice.vector(-reach..reach)));
        let is_textured = surface.texture.is_some();
        let mapped = [(); 3].map(|()| if is_textured { dice.vector(-1.5..2.5).truncate() } else { DVec2::ZERO });
        uvs.extend(mapped.map(|uv| uv.as_vec2().to_array()));
        let corners = [u, v, -u - v].map(|offset| (centre + offset).as_vec3().as_dvec3());
        let at_corners = corners.map(|_| (u.cross(v).normalize() + dice.vector(-0.5..0.5)).as_vec3().as_dvec3());
        positions.extend(corners.map(|corner| corner.as_vec3().to_array()));
        normals.extend(at_corners.map(|normal| normal.as_vec3().to_array()));
        let order = if in_view.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        triangles.push(Triangle {
            positions: order.map(|nth| in_view.transform_point3(corners[nth])),
            normals: order.map(|nth| in_view.matrix3.inverse().transpose() * at_corners[nth]),
            uvs: order.map(|nth| mapped[nth]),
            surface: surface.clone(),
        });
    }
    let mesh = Mesh::builder(&positions)
        .normals(&normals)
        .uvs(&uvs)
        .faces((0..count).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]));

    let columns = placement.to_cols_array_2d();
    let transform = Transform::from_rows([0, 1, 2].map(|row| columns.map(|column| column[row])));
    let mut object = Object::new(mesh.build().unwrap()).with_transform(transform).with_shading(surface.shading);
    object.cull = if surface.cull_back { Cull::Back } else { Cull::None };
    object
}

#[test]
fn pictures_agree_with_the_reference_renderer() {
    assert_agree_with_the_reference(0..FIRST_DRESSED_SEED);
}

#[test]
fn textures_blending_and_cut_outs_agree_with_the_reference_renderer() {
    assert_agree_with_the_reference(FIRST_DRESSED_SEED..FIRST_DRESSED_SEED + 96);
}

fn assert_agree_with_the_reference(seeds: Range<u64>) {
    const SIZE: [u32; 2] = [70, 45];
    let mut drawn = 0;
    for seed in seeds {
        let (scene, reference) = random_scene(seed, SIZE);
        let picture = render(&scene);
        for (y, x) in (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (y, x))) {
            let found = DVec3::from([0, 1, 2].map(|part| f64::from(picture.pixel(x, y)[part])));
            let nudged = |nudge: [f64; 2]| {
                reference.pixel(DVec2::new(x.into(), y.into()), DVec2::from(nudge) / 128.0).map(level)
            };
            let expected = nudged([0.0; 2]);
            drawn += usize::from(!expected.abs_diff_eq(reference.background.map(level), 1e-6));
            if !found.abs_diff_eq(expected, 0.75) {
                // Snapping moves vertices a little, so anything that such a move could give is right.
                let nearby: [DVec3; 81] =
                    std::array::from_fn(|nth| nudged([nth % 9, nth / 9].map(|step| step as f64 / 8.0 - 0.5)));
                let (least, most) =
                    (nearby.into_iter().fold(expected, DVec3::min), nearby.into_iter().fold(expected, DVec3::max));
                assert!(
                    found.abs_diff_eq(found.clamp(least, most), 1.0),
                    "seed {seed}, pixel ({x}, {y}): {found}, not {expected}"
                );
            }
        }
    }
    assert!(drawn > 40_000, "only {drawn} pixels showed an object");
}

#[track_caller]
pub fn assert_same_everywhere(scene: &Scene) {
    let expected = render(scene);
    let levels = [SimdLevel::Avx512, SimdLevel::Avx2, SimdLevel::Baseline];
    for mut renderer in levels.into_iter().filter_map(|level| Renderer::with_simd(level).ok()) {
        assert!(renderer.render(scene).unwrap() == expected, "{:?} differs", renderer.simd());
    }
    // More threads also mean smaller tiles.
    let mut renderer = Renderer::new();
    for threads in [1, 3, 16] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| renderer.render(scene)).unwrap() == expected, "{threads} threads differ");
    }
}

#[test]
fn every_cpu_level_and_thread_count_gives_the_same_bytes() {
    for seed in 100..116 {
        let (mut scene, _) = random_scene(seed, [203, 131]);
        let mut torus = scene.objects[0].clone().with_transform(Transform::IDENTITY);
        torus.mesh = Shape::Torus.mesh();
        scene.objects.push(torus);
        assert_same_everywhere(&scene);
    }
}

#[test]
fn a_renderer_carries_nothing_from_one_frame_to_the_next() {
    let mut renderer = Renderer::new();
    for seed in 200..212 {
        let (scene, _) = random_scene(seed, [40 + 37 * (seed as u32 % 5), 90]);
        assert!(renderer.render(&scene).unwrap() == render(&scene), "seed {seed}");
    }
}

#[test]
fn nor_does_it_between_shadows_blending_and_data() {
    let mut renderer = Renderer::new();
    let names = ["shadows-point", "transparency", "maps", "shadows-directional", "transparency", "pbr", "shadows-spot"];
    for (nth, name) in (0..).zip(names) {
        let mut scene = gallery(name);
        (scene.size, scene.samples) = ([150 - 13 * nth, 60 + 9 * nth], [4, 8, 1][nth as usize % 3]);
        assert!(renderer.render(&scene).unwrap() == render(&scene), "{name}");
        assert!(renderer.normals(&scene) == Renderer::new().normals(&scene), "{name}");
        assert!(renderer.faces(&scene) == Renderer::new().faces(&scene), "{name}");
        assert!(renderer.depths(&scene) == Renderer::new().depths(&scene), "{name}");
    }
}
