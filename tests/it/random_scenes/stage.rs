//! One scene, told to both renderers.

use std::f64::consts::{PI, TAU};
use std::ops::Range;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use softshade::*;

use super::dice::{Dice, color};
use crate::reference::{Lamp, Reference, Surface, Surroundings, Triangle};

pub struct Stage {
    pub scene: Scene,
    pub reference: Reference,
    to_eye: DAffine3,
}

/// What a camera is chosen from.
pub struct Lens {
    pub perspective: bool,
    pub half_height: Range<f64>,
    pub near: Range<f64>,
    pub far: Range<f64>,
}

/// A position, a normal and texture coordinates.
pub type Corner = (DVec3, DVec3, DVec2);

impl Stage {
    /// Empty and dark, with the camera turned to about the origin.
    pub fn new(dice: &mut Dice, size: [u32; 2], eye: DVec3, lens: Lens) -> Self {
        let target = dice.vector(-0.2..0.2);
        let back = (eye - target).normalize();
        let right = DVec3::Y.cross(back).normalize();
        let to_eye = DAffine3::from_mat3_translation(DMat3::from_cols(right, back.cross(right), back), eye).inverse();

        let reference = Reference {
            size: size.map(f64::from).into(),
            samples: dice.pick(&[1, 1, 4, 8]),
            perspective: lens.perspective,
            half_height: dice.number(lens.half_height),
            near: dice.number(lens.near),
            far: dice.number(lens.far),
            background: dice.vector(0.0..0.5),
            surroundings: Surroundings { ambient: DVec3::ZERO, environment: None },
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
        Self { scene, reference, to_eye }
    }

    pub fn add_ambient(&mut self, ambient: DVec3) {
        self.scene.lights.push(Light::ambient().with_color(color(ambient)));
        self.reference.surroundings.ambient += ambient;
    }

    /// A dim sky with three coloured glows, from broad to some 30° wide.
    pub fn add_environment(&mut self, dice: &mut Dice) {
        let glows =
            [2.0, 8.0, 24.0].map(|sharpness| (dice.vector(-1.0..1.0).normalize(), dice.vector(0.0..1.5), sharpness));
        let radiance = move |toward: DVec3| {
            let glow =
                |(axis, tint, sharpness): (DVec3, DVec3, f64)| tint * (sharpness * (toward.dot(axis) - 1.0)).exp();
            0.2 + glows.into_iter().map(glow).sum::<DVec3>()
        };
        let texel = |nth: u32| {
            let (column, row) = ((f64::from(nth % 128) + 0.5) / 128.0, (f64::from(nth / 128) + 0.5) / 64.0);
            let ((z, x), (across, y)) = ((TAU * (column - 0.5)).sin_cos(), (PI * row).sin_cos());
            radiance(DVec3::new(across * x, y, across * z)).as_vec3().to_array()
        };
        let mut environment = Environment::new([128, 64], &Vec::from_iter((0..128 * 64).map(texel))).unwrap();
        (environment.rotation, environment.intensity) = (dice.number(0.0..360.0), dice.number(0.5..1.5) as f32);
        let to_map = DMat3::from_rotation_y(-environment.rotation.to_radians()) * self.to_eye.matrix3.transpose();
        let intensity = f64::from(environment.intensity);
        self.reference.surroundings.environment = Some(Box::new(move |toward| intensity * radiance(to_map * toward)));
        self.scene.environment = Some(environment);
    }

    /// Of any kind. It shines toward about the origin.
    pub fn add_lamp(&mut self, dice: &mut Dice, position: DVec3, shadows: bool) {
        let tint = dice.vector(0.1..1.0);
        let direction = dice.vector(-0.5..0.5) - position;
        let falloff = dice.pick(&[Falloff::None, Falloff::Linear, Falloff::Quadratic]);
        let cone = [dice.number(0.0..15.0), dice.number(20.0..60.0)];
        let lamp = Lamp {
            color: tint,
            position: Some(self.to_eye.transform_point3(position)),
            direction: self.to_eye.matrix3 * direction,
            falloff,
            cone: None,
            shadows,
        };
        let (light, lamp) = match dice.0.u8(..3) {
            0 => (Light::directional(direction), Lamp { position: None, falloff: Falloff::None, ..lamp }),
            1 => (Light::point(position).with_falloff(falloff), lamp),
            _ => (Light::spot(position, direction, cone).with_falloff(falloff), Lamp { cone: Some(cone), ..lamp }),
        };
        self.scene.lights.push(light.with_color(color(tint)).with_shadows(shadows));
        self.reference.lamps.push(lamp);
    }

    /// Triangles about the origin. Each choice is how far their corners reach from their middles, and their number.
    pub fn add_scattered(&mut self, dice: &mut Dice, surface: Surface, choices: &[(f64, usize)]) {
        let matrix = DMat3::from_cols(dice.vector(-0.5..0.5), dice.vector(-0.5..0.5), dice.vector(-0.5..0.5));
        let placement =
            DAffine3::from_mat3_translation(matrix + DMat3::IDENTITY * dice.pick(&[1.0, -1.0]), dice.vector(-0.4..0.4));
        let (reach, count) = dice.pick(choices);
        // Triangles mostly cross. Those of a stack are parallel panes, in no order.
        let is_stack = surface.material.opacity < 1.0 && dice.0.u8(..3) == 0;
        let stack = is_stack.then(|| (dice.vector(-reach..reach), dice.vector(-reach..reach)));
        let has_maps = surface.texture.is_some() || surface.material.reflection == Reflection::Pbr;
        let triangle = |_| {
            let centre = dice.vector(-1.0..1.0) * if is_stack { 0.2 } else { 1.0 };
            let (u, v) = stack.unwrap_or_else(|| (dice.vector(-reach..reach), dice.vector(-reach..reach)));
            let mapped = [(); 3].map(|()| if has_maps { dice.vector(-1.5..2.5).truncate() } else { DVec2::ZERO });
            let mut normal = || u.cross(v).normalize() + dice.vector(-0.5..0.5);
            [0, 1, 2].map(|nth| (centre + [u, v, -u - v][nth], normal(), mapped[nth]))
        };
        self.add_object(surface, placement, &Vec::from_iter((0..count).map(triangle)));
    }

    pub fn add_object(&mut self, surface: Surface, placement: DAffine3, triangles: &[[Corner; 3]]) {
        let corners = triangles.as_flattened();
        let positions = Vec::from_iter(corners.iter().map(|corner| corner.0.as_vec3().to_array()));
        let normals = Vec::from_iter(corners.iter().map(|corner| corner.1.as_vec3().to_array()));
        let uvs = Vec::from_iter(corners.iter().map(|corner| corner.2.as_vec2().to_array()));
        let faces = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
        let mesh = Mesh::builder(&positions).normals(&normals).uvs(&uvs).faces(faces).build().unwrap();
        let columns = placement.to_cols_array_2d();
        let transform = Transform::from_rows([0, 1, 2].map(|row| columns.map(|column| column[row])));
        let mut object = Object::new(mesh).with_transform(transform).with_shading(surface.shading);
        object.cull = if surface.cull_back { Cull::Back } else { Cull::None };
        self.scene.objects.push(object.with_material(surface.material.clone()));

        let (in_view, surface) = (self.to_eye * placement, Rc::new(surface));
        let order = if in_view.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        self.reference.triangles.extend(triangles.iter().map(|corners| Triangle {
            positions: order.map(|nth| in_view.transform_point3(corners[nth].0.as_vec3().as_dvec3())),
            normals: order.map(|nth| in_view.matrix3.inverse().transpose() * corners[nth].1.as_vec3().as_dvec3()),
            uvs: order.map(|nth| corners[nth].2),
            surface: surface.clone(),
        }));
    }
}
