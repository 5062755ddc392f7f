//! From an `mjvScene` to a scene of ours.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use softshade::{Color, Cull, Mapping, Material, Mesh, Object, Result, Scene, Shading, Transform};
use softshade_core::parallel;

use super::assets::Assets;
use super::deformables::{Flex, RestPoses, Skin, SkinFaces};
use super::lights;
use super::materials::{Finish, Materials, color};
use super::records::{Flags, Frustum, Geom, Lamp, Visual, kind, vector};
use super::shapes::Shape;
use super::shot::{FLIP, Shot};

/// All that `mjr_render` is given.
pub struct Given {
    pub geoms: Vec<Geom>,
    pub lamps: Vec<Lamp>,
    pub flexes: Vec<Flex>,
    pub skins: Vec<Skin>,
    pub flags: Flags,
    /// Between the two eyes, if there are two.
    pub head: DVec3,
}

/// What a context keeps from frame to frame.
pub struct Stage {
    pub visual: Visual,
    pub assets: Assets,
    pub skin_faces: Vec<SkinFaces>,
    pub materials: Materials,
    shapes: HashMap<Shape, Mesh>,
    rest_poses: RestPoses,
}

/// A mesh, and its place in its geom.
type Piece = (Mesh, DAffine3);

impl Stage {
    pub fn new(visual: Visual, assets: Assets, skin_faces: Vec<SkinFaces>) -> Self {
        let (materials, shapes, rest_poses) = Default::default();
        Self { visual, assets, skin_faces, materials, shapes, rest_poses }
    }

    pub fn shot(&mut self, given: &Given, frustum: Frustum, size: [u32; 2]) -> Result<Shot> {
        let Given { geoms, lamps, flags, head, .. } = given;
        let shown = Vec::from_iter(geoms.iter().filter(|geom| geom.is_sound() && (geom.segid >= 0 || !flags.segment)));
        let cold =
            shown.iter().filter_map(|geom| self.assets.mesh(geom.r#type, geom.dataid)).filter(|mesh| !mesh.is_made());
        parallel::for_each(cold, |mesh| _ = mesh.get());
        self.materials.begin_frame();

        let (mut objects, mut blended, mut has_mirror) = (Vec::new(), Vec::new(), false);
        for geom in &shown {
            let is_seen_from_behind = geom.r#type == kind::PLANE && geom.height_of(*head) < 0.0;
            let alpha = geom.rgba[3] * if is_seen_from_behind { 0.3 } else { 1.0 };
            let alpha = (alpha < 0.995 && !flags.segment).then_some(alpha);
            let mut finish = Finish::of(geom, alpha, &self.assets, &self.visual);
            let mut materials = vec![self.materials.get(&finish, &self.assets)];

            // Only the first reflects, and of a box only the top.
            let is_mirror = !has_mirror
                && [kind::PLANE, kind::BOX].contains(&geom.r#type)
                && alpha.is_none()
                && geom.reflectance > 0.0;
            let top = if geom.r#type == kind::BOX { geom.size[2].into() } else { 0.0 };
            let reflects = is_mirror && flags.reflection && geom.height_of(*head) >= top;
            has_mirror |= is_mirror;
            if reflects {
                finish.reflectance = geom.reflectance;
                materials.truncate(usize::from(geom.r#type == kind::BOX));
                materials.push(self.materials.get(&finish, &self.assets));
            }

            let is_two_sided = !flags.cull_face || is_seen_from_behind || geom.r#type == kind::TRIANGLE;
            let template = |(mesh, within): Piece| Object {
                materials: materials.clone(),
                label: geom.segid.saturating_add(1).max(0) as u32,
                casts_shadow: geom.castshadow != 0
                    && !geom.is_decor()
                    && (geom.r#type != kind::PLANE || shades_any(geom, &shown, lamps)),
                cull: if is_two_sided { Cull::None } else { Cull::Back },
                line_width: (self.visual.line_width * if geom.r#type == kind::LINE { geom.size[0] } else { 1.5 })
                    .clamp(1.0, 256.0),
                ..placed(
                    mesh,
                    if [kind::FLEX, kind::SKIN].contains(&geom.r#type) { within } else { geom.placement() * within },
                )
            };
            let (first, mut shape) = (objects.len(), |shape| made(&mut self.shapes, shape, &self.visual));
            objects.extend(pieces(geom, reflects, &self.assets, &mut shape)?.into_iter().map(template));
            let (number, rest_poses) = (geom.objid as usize, &mut self.rest_poses);
            if let Some(flex) = given.flexes.get(number).filter(|_| geom.r#type == kind::FLEX) {
                objects.extend(rest_poses.flex(geom, flex).map(|mesh| template((mesh, DAffine3::IDENTITY))));
                finish.texture = None;
                let bare = self.materials.get(&finish, &self.assets);
                objects.extend(
                    balls_and_rods(geom, flex, &mut shape)?
                        .into_iter()
                        .map(|piece| template(piece).with_material(bare.clone())),
                );
            }
            if let Some((skin, faces)) =
                given.skins.get(number).zip(self.skin_faces.get(number)).filter(|_| geom.r#type == kind::SKIN)
            {
                objects.extend(rest_poses.skin(geom, skin, faces).map(|mesh| template((mesh, DAffine3::IDENTITY))));
            }
            blended.extend((first..objects.len()).filter(|_| alpha.is_some()));
        }
        if flags.skybox && !flags.segment {
            objects.extend(self.sky(given, 0.7 * frustum.frustum_far)?);
        }

        let Visual { samples, has_shadows, fog, fog_color, .. } = self.visual;
        let scene = Scene {
            size,
            samples: if samples < 2 {
                1
            } else if samples < 8 {
                4
            } else {
                8
            },
            background: Color::BLACK.into(),
            lights: lights::lights(lamps, &self.visual, (flags.shadow && has_shadows).then_some(frustum.frustum_near)),
            fixed_function: true,
            fog: (flags.fog && fog[0] < fog[1]).then_some(fog),
            fog_color: color(fog_color),
            ..Scene::new(objects)
        };
        Ok(Shot { scene, blended, frustum, flags: *flags })
    }

    /// A drum about the head, which is in the depth buffer too; and the haze where it meets the first endless plane.
    fn sky(&mut self, Given { geoms, flags, head, .. }: &Given, radius: f64) -> Result<Vec<Object>> {
        let Some(texture) = self.assets.skybox().cloned() else { return Ok(Vec::new()) };
        let mut backdrop = |shape, material: Material, linear: DMat3, position| -> Result<Object> {
            let object =
                placed(made(&mut self.shapes, shape, &self.visual)?, DAffine3::from_mat3_translation(linear, position));
            let materials = vec![Arc::new(Material { unlit: true, ..material })];
            Ok(Object { materials, casts_shadow: false, casts_reflection: false, shading: Shading::Flat, ..object })
        };
        let (material, y_to_z) = (
            Material { mapping: Mapping::Cube, ..Material::textured(texture) },
            DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
        );
        let mut objects = vec![backdrop(Shape::Sky, material, y_to_z * radius, *head)?];
        let ground =
            geoms.iter().find(|geom| geom.r#type == kind::PLANE && geom.size[..2] == [0.0; 2] && geom.is_sound());
        if let Some(ground) = ground.filter(|ground| flags.haze && ground.height_of(*head) > 0.0) {
            let (turn, height) = (ground.placement().matrix3, ground.height_of(*head));
            let (material, linear) = (
                Material::matte(color(self.visual.haze_color)),
                turn * DMat3::from_diagonal(DVec3::new(radius, radius, height)),
            );
            objects.push(backdrop(Shape::Haze, material, linear, *head - turn.z_axis * height)?);
        }
        Ok(objects)
    }
}

fn placed(mesh: Mesh, placement: DAffine3) -> Object {
    Object::new(mesh).with_transform(Transform(DAffine3::from_scale(FLIP) * placement))
}

fn made(shapes: &mut HashMap<Shape, Mesh>, shape: Shape, visual: &Visual) -> Result<Mesh> {
    /// Discs may come in ever new proportions.
    const MOST: usize = 256;
    if let Some(mesh) = shapes.get(&shape) {
        return Ok(mesh.clone());
    }
    if shapes.len() > MOST {
        shapes.clear();
    }
    shape.mesh(visual).inspect(|mesh| _ = shapes.insert(shape, mesh.clone()))
}

/// A floor is the costliest thing in a shadow map, and shades only what lies on its far side from a lamp.
fn shades_any(plane: &Geom, geoms: &[&Geom], lamps: &[Lamp]) -> bool {
    let sides = lights::drawn(lamps).filter(|lamp| lamp.castshadow != 0).map(|lamp| plane.height_of(lamp.source()));
    let is_solid = |geom: &&&Geom| ![kind::FLEX, kind::SKIN].contains(&geom.r#type);
    sides
        .into_iter()
        .any(|side| geoms.iter().filter(is_solid).any(|geom| plane.height_of(vector(geom.pos)) * side < 0.0))
}

/// Those that are rigid.
fn pieces(
    geom: &Geom,
    reflects: bool,
    assets: &Assets,
    shape: &mut dyn FnMut(Shape) -> Result<Mesh>,
) -> Result<Vec<Piece>> {
    let size @ DVec3 { x, y, z } = vector(geom.size);
    let raised =
        |height: f64, scale: DVec3| DAffine3::from_translation(DVec3::Z * height) * DAffine3::from_scale(scale);
    let (whole, radius, sixth) = (raised(0.0, size), x.midpoint(y), z / 6.0);
    let head = |width: f64| DVec3::new(width * x, width * y, sixth);
    let parts = match geom.r#type {
        kind::PLANE if geom.dataid < 0 => vec![(Shape::Plane, raised(0.0, size.with_z(1.0)))],
        kind::SPHERE | kind::ELLIPSOID => vec![(Shape::Sphere, whole)],
        kind::CAPSULE => vec![
            (Shape::Tube, whole),
            (Shape::TopDome, raised(z - radius, size.with_z(radius))),
            (Shape::BottomDome, raised(radius - z, size.with_z(radius))),
        ],
        kind::CYLINDER => vec![(Shape::Cylinder, whole)],
        kind::BOX => vec![(if reflects { Shape::MirrorBox } else { Shape::Box }, whole)],
        kind::ARROW => {
            vec![(Shape::Cylinder, raised(sixth, head(1.0))), (Shape::Cone, raised(2.0 * sixth, head(1.75)))]
        }
        kind::ARROW1 => {
            vec![(Shape::Cylinder, raised(sixth, head(1.0))), (Shape::Cone, raised(2.0 * sixth, head(1.0)))]
        }
        kind::ARROW2 => {
            let (tip, turned) = (
                raised(2.0 * sixth, head(1.75)),
                DAffine3::from_mat3(softshade_core::angle::rotation(DVec3::X, 180.0)),
            );
            vec![(Shape::Tube, raised(0.0, size.with_z(2.0 * sixth))), (Shape::Cone, tip), (Shape::Cone, turned * tip)]
        }
        kind::LINE => vec![(Shape::Line, raised(0.0, DVec3::new(1.0, 1.0, z)))],
        kind::LINEBOX => vec![(Shape::LineBox, whole)],
        kind::TRIANGLE => vec![(Shape::Triangle, raised(0.0, size.with_z(1.0)))],
        kind::DISC if (0.0..x).contains(&y) => {
            vec![(Shape::Disc(((y / x) as f32).to_bits()), raised(0.0, DVec3::new(x, x, 1.0)))]
        }
        _ => {
            let own = assets.mesh(geom.r#type, geom.dataid).and_then(|mesh| mesh.get());
            return Ok(Vec::from_iter(own.map(|mesh| (mesh.clone(), DAffine3::IDENTITY))));
        }
    };
    parts.into_iter().map(|(part, within)| Ok((shape(part)?, within))).collect()
}

/// A flex's vertices and edges, which go with the geom of its first material.
fn balls_and_rods(geom: &Geom, flex: &Flex, shape: &mut dyn FnMut(Shape) -> Result<Mesh>) -> Result<Vec<Piece>> {
    let radius = f64::from(geom.size[0]);
    if radius <= 0.0 || geom.dataid > 0 {
        return Ok(Vec::new());
    }
    let (sphere, tube) = (shape(Shape::Sphere)?, shape(Shape::Tube)?);
    let ball = |&at: &[f32; 3]| {
        (sphere.clone(), DAffine3::from_scale_rotation_translation(DVec3::splat(radius), DQuat::IDENTITY, vector(at)))
    };
    let rod = |ends: &[[f32; 3]; 2]| {
        let [from, to] = ends.map(vector);
        let (axis, half) = ((to - from).normalize_or(DVec3::Z), (to - from) / 2.0);
        let (right, top) = axis.any_orthonormal_pair();
        (tube.clone(), DAffine3::from_cols(right * radius, top * radius, half, from + half))
    };
    let pieces = flex.balls.0.iter().map(ball).chain(flex.rods.0.iter().map(rod));
    Ok(pieces.filter(|(_, within)| within.to_cols_array().iter().all(|number| number.abs() < 1e12)).collect())
}
