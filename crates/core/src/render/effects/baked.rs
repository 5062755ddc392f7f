//! Occlusion and the ground's shadow, which no camera changes. They are made at the detail that a view can resolve,
//! when the first such view is drawn.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::ground::{self, EyeGround, GroundShadow};
use super::occlusion::{self, EyeOcclusion, Surfels};
use super::shadows::Casters;
use super::sky::{self, Detail, SkyMaps, SkySpace};
use crate::environment::Environment;
use crate::error::Result;
use crate::lazy::made_once;
use crate::render::eye_space::EyeSpace;
use crate::render::surface::MaterialStates;
use crate::scene::{Camera, Framing, Object, Scene, Subject};
use crate::simd::Cpu;

/// All that they are made from.
#[derive(PartialEq)]
pub(in crate::render) struct Surroundings {
    pub objects: Vec<Object>,
    pub all_pbr: bool,
    /// The maps are fitted to these objects' subject, if they are others.
    pub framed: Option<Vec<Object>>,
    pub framing: Framing,
    pub up: [f64; 3],
    pub environment: Option<Environment>,
    pub ambient: Vec3,
    pub occlusion: bool,
    pub ground: bool,
    pub ground_level: Option<f64>,
}

pub(in crate::render) struct Baked {
    cpu: Cpu,
    of: Arc<Surroundings>,
    /// With no objects.
    scene: Scene,
    bounds: [DVec3; 2],
    ground_level: f64,
    details: [AtDetail; Detail::ALL.len()],
}

#[derive(Default)]
struct AtDetail {
    maps: OnceLock<SkyMaps>,
    surfels: OnceLock<Surfels>,
    ground: OnceLock<GroundShadow>,
}

impl Baked {
    pub fn new(cpu: Cpu, of: &Arc<Surroundings>) -> Self {
        let &Surroundings { up, ground_level, framing, ref environment, .. } = &**of;
        let objects = of.framed.as_ref().unwrap_or(&of.objects).clone();
        let scene = Scene { up, ground_level, environment: environment.clone(), ..Scene::new(objects) };
        let subject = Subject::framed_by(&scene, &Camera { frame: framing, ..Camera::default() });
        let (bounds, ground_level) = (subject.bounds(), subject.ground_level());
        let scene = Scene { objects: Vec::new(), ..scene };
        Self { cpu, of: of.clone(), scene, bounds, ground_level, details: Default::default() }
    }

    /// `None` if it is off, or the eye sees too little of the sky.
    pub fn occlusion(&self, eye: &EyeSpace) -> Result<Option<EyeOcclusion<'_>>> {
        let Some((detail, maps)) = self.of.occlusion.then(|| self.detail_for(eye)) else { return Ok(None) };
        let Some(strength) = EyeOcclusion::strength(maps, eye) else { return Ok(None) };
        if detail.surfels.get().is_none() {
            _ = detail.surfels.set(occlusion::bake(self.cpu, &self.of.objects, maps)?);
        }
        Ok(detail.surfels.get().map(|surfels| EyeOcclusion::new(surfels, maps, eye, strength)))
    }

    pub fn ground(&self, eye: &EyeSpace, vignette: bool) -> Option<EyeGround<'_>> {
        let (detail, maps) = self.of.ground.then(|| self.detail_for(eye))?;
        let shadow = made_once(&detail.ground, || ground::bake(self.cpu, self.ground_level, maps));
        Some(EyeGround::new(shadow, eye, vignette))
    }

    fn detail_for(&self, eye: &EyeSpace) -> (&AtDetail, &SkyMaps) {
        let (nth, of) = (Detail::for_view(self.bounds, eye), &*self.of);
        let draw = || {
            let detail =
                Detail::ALL[nth].for_triangles(of.objects.iter().map(|object| object.mesh.triangle_count()).sum());
            let mut lights = sky::sample(self.cpu, &self.scene, of.ambient, detail.directions);
            // The ground sees only the upper half.
            lights.retain(|light| of.occlusion || light.direction.dot(self.scene.compass().y_axis) > 0.0);
            let materials = MaterialStates::for_shadows(&of.objects, of.all_pbr);
            let space = SkySpace::new(self.scene.compass(), self.bounds, detail);
            SkyMaps::draw(self.cpu, Casters { objects: &of.objects, materials: &materials }, space, &lights)
        };
        (&self.details[nth], made_once(&self.details[nth].maps, draw))
    }
}
