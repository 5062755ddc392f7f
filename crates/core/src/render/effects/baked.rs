//! Occlusion, bounced light and the ground's shadow, which no camera changes. They are made at the detail that a view can resolve,
//! when the first such view is drawn.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::bounce::{self, Sources};
use super::ground::{self, EyeGround, GroundShadow};
use super::occlusion::{self, EyeOcclusion, Surfels};
use super::shadows::Casters;
use super::sky::{self, Detail, SkyMaps, SkySpace};
use crate::environment::Environment;
use crate::error::Result;
use crate::lazy::made_once;
use crate::render::eye_space::EyeSpace;
use crate::render::surface::MaterialStates;
use crate::scene::{Camera, Framing, Light, Object, Scene, Subject};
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
    pub bounce: Option<Bounce>,
    pub ground: bool,
    pub ground_level: Option<f64>,
}

#[derive(PartialEq)]
pub(in crate::render) enum Bounce {
    /// Of the sky and these lamps.
    Lamps(Vec<Light>),
    /// Of a white sky in its place.
    Rig,
}

pub(in crate::render) struct Baked {
    cpu: Cpu,
    of: Arc<Surroundings>,
    /// With no objects.
    scene: Scene,
    bounds: [DVec3; 2],
    ground_level: f64,
    details: [AtDetail; Detail::ALL.len()],
    indoors: AtDetail,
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
        Self {
            cpu,
            of: of.clone(),
            scene,
            bounds,
            ground_level,
            details: Default::default(),
            indoors: AtDetail::default(),
        }
    }

    /// `None` if it is off, or fades out.
    pub fn occlusion(&self, eye: &EyeSpace, supersample: u32) -> Result<Option<EyeOcclusion<'_>>> {
        if !self.of.occlusion {
            return Ok(None);
        }
        let (mut detail, mut maps) = self.detail_for(eye, supersample);
        let mut strength = EyeOcclusion::strength(maps, eye);
        let is_relative = self.of.bounce == Some(Bounce::Rig);
        if self.of.bounce.is_some() && !is_relative && strength.replace(1.0) != Some(1.0) {
            (detail, maps) = self.made(&self.indoors, Detail::INDOORS);
        }
        let Some(strength) = strength else { return Ok(None) };
        if detail.surfels.get().is_none() {
            _ = detail.surfels.set(self.surfels(maps)?);
        }
        Ok(detail.surfels.get().map(|surfels| EyeOcclusion::new(surfels, maps, eye, strength, is_relative)))
    }

    pub fn ground(&self, eye: &EyeSpace, supersample: u32, vignette: bool) -> Option<EyeGround<'_>> {
        let (detail, maps) = self.of.ground.then(|| self.detail_for(eye, supersample))?;
        let shadow = made_once(&detail.ground, || ground::bake(self.cpu, self.ground_level, maps));
        Some(EyeGround::new(shadow, eye, vignette))
    }

    fn surfels(&self, maps: &SkyMaps) -> Result<Surfels> {
        let &Surroundings { ref objects, all_pbr, ambient, ref environment, ref bounce, .. } = &*self.of;
        let (mut surfels, receivers) = occlusion::bake(self.cpu, objects, maps, bounce.is_some())?;
        let (lamps, ambient) = match bounce {
            None => return Ok(surfels),
            Some(Bounce::Lamps(lamps)) => (&lamps[..], ambient.min(Vec3::splat(1e9))),
            Some(Bounce::Rig) => (&[][..], Vec3::ONE),
        };
        let environment = environment.as_ref().map(|map| (map, self.scene.scene_to_map()));
        surfels.bounced =
            bounce::bake(&Sources { objects, all_pbr, ambient, environment, lamps }, maps, &surfels, &receivers)?;
        Ok(surfels)
    }

    fn detail_for(&self, eye: &EyeSpace, supersample: u32) -> (&AtDetail, &SkyMaps) {
        // Bounced light fills the shadows in, and leaves less contrast to resolve.
        let nth = Detail::for_view(self.bounds, eye, supersample).saturating_sub(self.of.bounce.is_some().into());
        self.made(&self.details[nth], Detail::ALL[nth])
    }

    fn made<'a>(&self, at: &'a AtDetail, detail: Detail) -> (&'a AtDetail, &'a SkyMaps) {
        let of = &*self.of;
        let draw = || {
            let detail = detail.for_triangles(of.objects.iter().map(|object| object.mesh.triangle_count()).sum());
            let mut lights = sky::sample(self.cpu, &self.scene, of.ambient, detail.directions);
            // The ground sees only the upper half.
            lights.retain(|light| of.occlusion || light.direction.dot(self.scene.compass().y_axis) > 0.0);
            let materials = MaterialStates::for_shadows(&of.objects, of.all_pbr);
            let space = SkySpace::new(self.scene.compass(), self.bounds, detail);
            SkyMaps::draw(self.cpu, Casters { objects: &of.objects, materials: &materials }, space, &lights)
        };
        (at, made_once(&at.maps, draw))
    }
}
