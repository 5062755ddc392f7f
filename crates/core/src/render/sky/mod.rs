//! What blocks the light from all around. No camera changes it, so it is worked out once, and kept until the
//! objects or that light change.

mod directions;
mod ground;
mod maps;

use std::cell::LazyCell;
use std::sync::Arc;

use glam::{DMat3, Vec3};

use super::surface::{GroundShadow, SkyMaps};
use super::workers::Workers;
use crate::cut::CutScene;
use crate::environment::Environment;
use crate::error::Result;
use crate::scene::{Framing, Object, Scene, Subject};

pub(super) struct Sky {
    objects: Vec<Object>,
    settings: Settings,
    /// Each is there if the scene asks for it.
    occlusion: Option<SkyMaps>,
    ground: Option<GroundShadow>,
}

/// All that it depends on but the objects.
#[derive(PartialEq)]
struct Settings {
    environment: Option<Environment>,
    ambient: Vec3,
    compass: DMat3,
    frame: Framing,
    occlusion: bool,
    ground: bool,
    ground_level: Option<f64>,
}

impl Sky {
    /// Makes what is kept right for a valid scene.
    pub fn update(kept: &mut Option<Self>, teams: &mut Vec<Workers>, cut: &CutScene<'_>) -> Result<()> {
        let scene = &*cut.drawn;
        if !(scene.occlusion || scene.ground) || scene.objects.is_empty() {
            *kept = None;
            return Ok(());
        }
        let subject = LazyCell::new(|| Subject::framed_by(cut.whole, &scene.camera));
        let settings = Settings {
            environment: scene.environment.clone(),
            ambient: Scene::ambient_light(&scene.lights),
            compass: scene.compass(),
            frame: if scene.camera.frame == Framing::Auto { subject.framing } else { scene.camera.frame },
            occlusion: scene.occlusion,
            ground: scene.ground,
            ground_level: scene.ground_level,
        };
        if kept.as_ref().is_some_and(|sky| sky.settings == settings && block_alike(&sky.objects, &scene.objects)) {
            return Ok(());
        }
        *kept = None;
        let (cpu, bounds) = (teams[0].cpu, subject.bounds());
        let mut lights = directions::sample(cpu, scene, settings.ambient, maps::count_for(scene));
        lights.retain(|light| scene.occlusion || light.direction.dot(settings.compass.y_axis) > 0.0);
        let maps = maps::draw(teams, cut, bounds, &lights)?;
        let ground = scene.ground.then(|| ground::bake(cpu, scene, &subject, &maps));
        *kept =
            Some(Self { objects: scene.objects.clone(), settings, occlusion: scene.occlusion.then_some(maps), ground });
        Ok(())
    }

    pub fn parts(kept: &Option<Self>) -> (Option<&SkyMaps>, Option<&GroundShadow>) {
        kept.as_ref().map_or((None, None), |sky| (sky.occlusion.as_ref(), sky.ground.as_ref()))
    }
}

fn block_alike(a: &[Object], b: &[Object]) -> bool {
    let alike = |(a, b): (&Object, &Object)| {
        let same_materials = a.materials.len() == b.materials.len()
            && a.materials.iter().zip(&b.materials).all(|(a, b)| Arc::ptr_eq(a, b) || a == b);
        (&a.mesh, a.transform, a.shading) == (&b.mesh, b.transform, b.shading) && same_materials
    };
    a.len() == b.len() && a.iter().zip(b).all(alike)
}
