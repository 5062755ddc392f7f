//! All that no camera changes, kept from one call to the next.
//!
//! There is one rule: an entry is made from its key alone, and is kept for as long as the scene gives an equal key.
//! Meshes and pictures cannot change, so keys share them with the scene, and are quick to copy and compare. For the
//! same reason normals, edges, mipmaps and prefiltered light need no key, and stay with what they are made from.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;

use super::effects::ground::{self, GroundShadow};
use super::effects::shadows::{Casters, ShadowMaps};
use super::effects::sky::{self, SkyMaps};
use super::normal_lines::normal_lines;
use super::surface::MaterialStates;
use super::workers::Workers;
use crate::cut::{self, Part, Plane};
use crate::environment::Environment;
use crate::error::Result;
use crate::mesh::NormalOptions;
use crate::scene::{Camera, Cull, Emitter, Framing, Object, Scene, Shading, Subject, View};

/// A valid scene, ready for any view. Each part is there only if the scene asks for it.
pub(super) struct Prepared<'a> {
    /// With its section made.
    pub scene: Cow<'a, Scene>,
    /// Before that. Framing and the colour scale go by it, so that they hold still as the plane moves.
    pub whole: &'a Scene,
    /// Where each of the section's objects is in the whole scene.
    pub parts: &'a [Part],
    /// Drawn in colour, but not framed.
    pub normal_lines: &'a [Object],
    pub occlusion: Option<&'a SkyMaps>,
    pub ground: Option<&'a GroundShadow>,
    /// Of lights that no camera moves, for the size of the first view.
    pub shadows: Option<&'a Arc<ShadowMaps>>,
}

/// What a renderer keeps of the last scene.
#[derive(Default)]
pub(super) struct Cache {
    section: Entry<(Plane, Vec<Object>), Vec<Part>>,
    normal_lines: Entry<Vec<Object>, Vec<Object>>,
    sky: Entry<SkyKey, (Option<SkyMaps>, Option<GroundShadow>)>,
    shadows: Entry<(Blockers, Vec<Emitter>, [u32; 2]), Arc<ShadowMaps>>,
}

impl Cache {
    /// There must be a view. Without `color`, what only colour needs is neither made nor forgotten.
    pub fn prepare<'a>(
        &'a mut self,
        teams: &mut Vec<Workers>,
        whole: &'a Scene,
        views: &[View],
        color: bool,
    ) -> Result<Prepared<'a>> {
        let plane =
            whole.section_plane_for(views.iter().map(|view| &view.camera)).filter(|_| !whole.objects.is_empty());
        let solid = |object| Object { shading: Shading::default(), ..unnamed(object) };
        let key = plane.map(|plane| (Plane::new(whole, plane), whole.objects.iter().map(solid).collect()));
        let parts = self.section.get(teams, key, |_, (plane, objects)| cut::parts(objects, plane))?;
        let scene = parts.map_or(Cow::Borrowed(whole), |parts| Cow::Owned(cut::scene_of(whole, parts)));
        let parts = parts.map_or(&[][..], Vec::as_slice);
        if !color {
            return Ok(Prepared {
                scene,
                whole,
                parts,
                normal_lines: &[],
                occlusion: None,
                ground: None,
                shadows: None,
            });
        }

        let key = scene.aids.normals.then(|| scene.objects.iter().map(unnamed).collect());
        let normal_lines = self.normal_lines.get(teams, key, |_, objects| normal_lines(objects))?;

        let sky = self.sky.get(teams, SkyKey::of(whole, &scene), |teams, key| key.draw(teams))?;

        // A sheet's views each have a size of their own.
        let lamps = Some(scene.fixed_shadow_lights()).filter(|lamps| !lamps.is_empty() && !scene.sheet);
        let key = lamps.map(|lamps| (Blockers::of(&scene), lamps, views[0].size));
        let shadows = self.shadows.get(teams, key, |teams, (blockers, lamps, size)| {
            ShadowMaps::fit(&teams[0], &blockers.objects, lamps, *size)
        })?;

        Ok(Prepared {
            scene,
            whole,
            parts,
            normal_lines: normal_lines.map_or(&[], Vec::as_slice),
            occlusion: sky.and_then(|(occlusion, _)| occlusion.as_ref()),
            ground: sky.and_then(|(_, ground)| ground.as_ref()),
            shadows,
        })
    }
}

struct Entry<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Entry<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Entry<Key, Value> {
    /// With no key, it is emptied. `make` is no closure, so that it can read nothing that is not in the key.
    fn get(
        &mut self,
        teams: &mut Vec<Workers>,
        key: Option<Key>,
        make: fn(&mut Vec<Workers>, &Key) -> Result<Value>,
    ) -> Result<Option<&Value>> {
        if self.0.as_ref().map(|(kept, _)| kept) != key.as_ref() {
            // The old value is freed before the new one is made.
            self.0 = None;
            self.0 = key.map(|key| make(teams, &key).map(|value| (key, value))).transpose()?;
        }
        Ok(self.0.as_ref().map(|(_, value)| value))
    }
}

/// Without what no entry depends on.
fn unnamed(object: &Object) -> Object {
    Object { name: String::new(), variants: None, cull: Cull::None, ..object.clone() }
}

/// What casts shadows.
#[derive(PartialEq)]
struct Blockers {
    objects: Vec<Object>,
    all_pbr: bool,
}

impl Blockers {
    fn of(scene: &Scene) -> Self {
        let blocker = |object| Object { normals: NormalOptions::default(), ..unnamed(object) };
        Self { objects: scene.objects.iter().map(blocker).collect(), all_pbr: scene.pbr }
    }
}

/// What occlusion and the ground's shadow are made from.
#[derive(PartialEq)]
struct SkyKey {
    blockers: Blockers,
    /// The maps are fitted to these objects' subject.
    framed: Vec<Object>,
    framing: Framing,
    up: [f64; 3],
    environment: Option<Environment>,
    ambient: Vec3,
    occlusion: bool,
    ground: bool,
    ground_level: Option<f64>,
}

impl SkyKey {
    fn of(whole: &Scene, drawn: &Scene) -> Option<Self> {
        let &Scene { up, occlusion, ground, ground_level, ref camera, .. } = whole;
        ((occlusion || ground) && !drawn.objects.is_empty()).then(|| Self {
            blockers: Blockers::of(drawn),
            framed: Blockers::of(whole).objects,
            framing: if camera.frame == Framing::Auto {
                Subject::framed_by(whole, camera).framing
            } else {
                camera.frame
            },
            up,
            environment: whole.environment.clone(),
            ambient: Scene::ambient_light(&whole.lights),
            occlusion,
            ground,
            ground_level,
        })
    }

    fn draw(&self, teams: &mut Vec<Workers>) -> Result<(Option<SkyMaps>, Option<GroundShadow>)> {
        let &Self { ref blockers, framing, up, ambient, ground_level, .. } = self;
        let scene =
            Scene { up, ground_level, environment: self.environment.clone(), ..Scene::new(self.framed.clone()) };
        let (cpu, subject) =
            (teams[0].cpu, Subject::framed_by(&scene, &Camera { frame: framing, ..Camera::default() }));

        let mut lights = sky::sample(cpu, &scene, ambient, sky::map_count(&blockers.objects));
        // The ground sees only the upper half.
        lights.retain(|light| self.occlusion || light.direction.dot(scene.compass().y_axis) > 0.0);
        let materials = MaterialStates::for_shadows(&blockers.objects, blockers.all_pbr);
        let casters = Casters { objects: &blockers.objects, materials: &materials };
        let maps = sky::draw(teams, casters, subject.bounds(), &lights)?;
        let ground = self.ground.then(|| ground::bake(cpu, scene.compass(), &subject, &maps));
        Ok((self.occlusion.then_some(maps), ground))
    }
}
