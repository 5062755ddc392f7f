//! All that no camera changes, kept from one call to the next.
//!
//! There is one rule: an entry is made from its key alone, and is kept for as long as the scene gives an equal key.
//! Meshes and pictures cannot change, so keys share them with the scene, and are quick to copy and compare. For the
//! same reason normals, edges, mipmaps and prefiltered light need no key, and stay with what they are made from.

use std::borrow::Cow;
use std::sync::Arc;

use super::effects::baked::{Baked, Surroundings};
use super::effects::shadows::KeptShadows;
use super::lens::KeptLenses;
use super::normal_lines::normal_lines;
use super::workers::Workers;
use crate::cut::{self, Part, Plane};
use crate::error::Result;
use crate::mesh::NormalOptions;
use crate::scene::{Cull, Framing, Object, Scene, Shading, ShadowLight, Subject, View};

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
    pub baked: Option<&'a Baked>,
    /// Of lights that no camera moves.
    pub shadows: Option<&'a KeptShadows>,
    /// These depend on no scene at all.
    pub lenses: &'a KeptLenses,
}

/// What a renderer keeps of the last scene.
#[derive(Default)]
pub(super) struct Cache {
    section: Entry<(Plane, Vec<Object>), Vec<Part>>,
    normal_lines: Entry<Vec<Object>, Vec<Object>>,
    baked: Entry<Arc<Surroundings>, Baked>,
    shadows: Entry<(Blockers, Vec<ShadowLight>), KeptShadows>,
    lenses: KeptLenses,
}

impl Cache {
    /// There must be a view. Without `color`, what only colour needs is neither made nor forgotten.
    pub fn prepare<'a>(
        &'a mut self,
        workers: &Workers,
        whole: &'a Scene,
        views: &[View],
        color: bool,
    ) -> Result<Prepared<'a>> {
        let plane =
            whole.section_plane_for(views.iter().map(|view| &view.camera)).filter(|_| !whole.objects.is_empty());
        let solid =
            |object| Object { shading: Shading::default(), visible: true, casts_shadow: true, ..unnamed(object) };
        let key = plane.map(|plane| (Plane::new(whole, plane), whole.objects.iter().map(solid).collect()));
        let parts = self.section.get(workers, key, |_, (plane, objects)| cut::parts(objects, plane))?;
        let scene = parts.map_or(Cow::Borrowed(whole), |parts| Cow::Owned(cut::scene_of(whole, parts)));
        let (parts, lenses) = (parts.map_or(&[][..], Vec::as_slice), &self.lenses);
        if !color {
            return Ok(Prepared { scene, whole, parts, normal_lines: &[], baked: None, shadows: None, lenses });
        }

        let key = scene.aids.normals.then(|| scene.objects.iter().map(unnamed).collect());
        let normal_lines = self.normal_lines.get(workers, key, |_, objects| normal_lines(objects))?;

        let key = surroundings(whole, &scene, parts.is_empty());
        let baked = self.baked.get(workers, key, |workers, key| Ok(Baked::new(workers.cpu, key)))?;

        let lamps = Some(scene.fixed_shadow_lights()).filter(|lamps| !lamps.is_empty());
        let key = lamps.map(|lamps| (Blockers::of(&scene), lamps));
        let shadows = self.shadows.get(workers, key, |_, (blockers, lamps)| {
            Ok(KeptShadows::new(&blockers.objects, blockers.has_ground, lamps))
        })?;
        Ok(Prepared {
            scene,
            whole,
            parts,
            normal_lines: normal_lines.map_or(&[], Vec::as_slice),
            baked,
            shadows,
            lenses,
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
        workers: &Workers,
        key: Option<Key>,
        make: fn(&Workers, &Key) -> Result<Value>,
    ) -> Result<Option<&Value>> {
        if self.0.as_ref().map(|(kept, _)| kept) != key.as_ref() {
            // The old value is freed before the new one is made.
            self.0 = None;
            self.0 = key.map(|key| make(workers, &key).map(|value| (key, value))).transpose()?;
        }
        Ok(self.0.as_ref().map(|(_, value)| value))
    }
}

/// Without what no entry depends on.
fn unnamed(object: &Object) -> Object {
    Object { name: String::new(), variants: None, label: 0, casts_reflection: true, cull: Cull::None, ..object.clone() }
}

/// What casts shadows.
#[derive(PartialEq)]
struct Blockers {
    objects: Vec<Object>,
    all_pbr: bool,
    fixed_function: bool,
    has_ground: bool,
}

impl Blockers {
    fn of(scene: &Scene) -> Self {
        let blocker = |object| Object { normals: NormalOptions::default(), ..unnamed(object) };
        Self {
            objects: scene.objects.iter().map(blocker).collect(),
            all_pbr: scene.pbr,
            fixed_function: scene.fixed_function,
            has_ground: scene.ground,
        }
    }
}

fn surroundings(whole: &Scene, drawn: &Scene, is_whole: bool) -> Option<Arc<Surroundings>> {
    let &Scene { up, occlusion, ground, ground_level, pbr, ref camera, .. } = whole;
    let occlusion = occlusion && !whole.fixed_function;
    let framing =
        || if camera.frame == Framing::Auto { Subject::framed_by(whole, camera).framing } else { camera.frame };
    let visible = |scene: &Scene| scene.objects.iter().filter(|object| object.visible).map(unnamed).collect();
    ((occlusion || ground) && drawn.objects.iter().any(|object| object.visible)).then(|| {
        Arc::new(Surroundings {
            objects: visible(drawn),
            all_pbr: pbr,
            framed: (!is_whole).then(|| visible(whole)),
            framing: framing(),
            up,
            environment: whole.environment.clone(),
            ambient: Scene::ambient_light(&whole.lights),
            occlusion,
            ground,
            ground_level,
        })
    })
}
