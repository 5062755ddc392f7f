//! All that no camera changes, kept from one call to the next.
//!
//! There is one rule: an entry is made from its key alone, and is kept for as long as the scene gives an equal key.
//! Meshes and pictures cannot change, so keys share them with the scene, and are quick to copy and compare. For the
//! same reason normals, edges, mipmaps and prefiltered light need no key, and stay with what they are made from.

use std::borrow::Cow;
use std::sync::Arc;

use super::effects::baked::{Baked, Bounce, Surroundings};
use super::effects::shadows::KeptShadows;
use super::eye_space::EyeSpace;
use super::lens::KeptLenses;
use super::normal_lines::normal_lines;
use super::outputs::OutputSet;
use super::surface::ViewUniforms;
use super::vertex_stage;
use super::workers::Workers;
use crate::cut::{self, Part, Plane};
use crate::error::Result;
use crate::mesh::{Mesh, NormalOptions, VertexList};
use crate::scene::{Cull, Framing, Object, Scene, Shading, ShadowLight, Subject, View};
use crate::simd::Cpu;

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
    /// By object, if any has a vertex shader. Such a scene is [moved](Self::moved) for each view, and has nothing baked.
    vertex_lists: &'a [Option<Arc<VertexList>>],
    /// These depend on no scene at all.
    pub lenses: &'a KeptLenses,
}

/// A scene where its vertex shaders put it for one view.
pub(super) struct Moved {
    pub scene: Scene,
    baked: Option<Baked>,
}

impl<'a> Prepared<'a> {
    /// `None` if it has no vertex shader.
    pub fn moved(&self, cpu: Cpu, view: &View, outputs: OutputSet) -> Result<Option<Moved>> {
        if self.vertex_lists.is_empty() {
            return Ok(None);
        }
        let eye = EyeSpace::new(&self.scene, &view.camera, &self.whole.fit_camera(&view.camera, view.size), view.size);
        let (uniforms, mut scene) =
            (ViewUniforms::new(&eye, &view.camera, self.whole.time), self.scene.clone().into_owned());
        for (object, list) in scene.objects.iter_mut().zip(self.vertex_lists) {
            if let Some(list) = list.as_ref().filter(|_| object.visible) {
                *object = vertex_stage::moved(cpu, object, list, &uniforms, outputs.has_normals())?;
            }
        }
        let around = surroundings(self.whole, &scene, self.parts.is_empty()).filter(|_| outputs.has_color());
        Ok(Some(Moved { baked: around.map(|around| Baked::new(cpu, &around)), scene }))
    }

    pub fn with_scene(&self, scene: Cow<'a, Scene>) -> Self {
        Self { scene, ..*self }
    }

    pub fn as_moved(&self, Moved { scene, baked }: &'a Moved) -> Self {
        Self { scene: Cow::Borrowed(scene), baked: baked.as_ref(), vertex_lists: &[], ..*self }
    }
}

/// A mesh, how its normals are made, and whether they are read.
type ListedMesh = (Mesh, NormalOptions, bool);

/// What a renderer keeps of the last scene.
#[derive(Default)]
pub(super) struct Cache {
    section: Entry<(Plane, Vec<Object>), Vec<Part>>,
    normal_lines: Entry<Vec<Object>, Vec<Object>>,
    baked: Entry<Arc<Surroundings>, Baked>,
    shadows: Entry<(Blockers, Vec<ShadowLight>), KeptShadows>,
    vertex_lists: Entry<Vec<Option<ListedMesh>>, Vec<Option<Arc<VertexList>>>>,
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

        let listed = |it: &Object| {
            it.has_vertex_shader().then(|| (it.mesh.clone(), it.normals, it.shading.reads_vertex_normals()))
        };
        let key =
            scene.objects.iter().any(Object::has_vertex_shader).then(|| scene.objects.iter().map(listed).collect());
        let vertex_lists =
            self.vertex_lists.get(workers, key, |_, meshes| vertex_lists(meshes))?.map_or(&[][..], Vec::as_slice);
        if !color {
            return Ok(Prepared {
                scene,
                whole,
                parts,
                normal_lines: &[],
                baked: None,
                shadows: None,
                vertex_lists,
                lenses,
            });
        }

        let key = scene.aids.normals.then(|| scene.objects.iter().map(unnamed).collect());
        let normal_lines = self.normal_lines.get(workers, key, |_, objects| normal_lines(objects))?;

        let key = surroundings(whole, &scene, parts.is_empty()).filter(|_| vertex_lists.is_empty());
        let baked = self.baked.get(workers, key, |workers, key| Ok(Baked::new(workers.cpu, key)))?;

        // What a shader covers may change with the view.
        let has_shaders =
            || scene.objects.iter().flat_map(|object| &object.materials).any(|it| it.shaders().next().is_some());
        let lamps = Some(scene.fixed_shadow_lights()).filter(|lamps| !lamps.is_empty() && !has_shaders());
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
            vertex_lists,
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

fn vertex_lists(meshes: &[Option<ListedMesh>]) -> Result<Vec<Option<Arc<VertexList>>>> {
    let mut made = foldhash::HashMap::<&Mesh, Vec<(&ListedMesh, Arc<VertexList>)>>::default();
    let mut lists = Vec::new();
    for listed in meshes {
        let Some(key @ (mesh, options, is_smooth)) = listed else {
            lists.push(None);
            continue;
        };
        let of_mesh = made.entry(mesh).or_default();
        if !of_mesh.iter().any(|(known, _)| *known == key) {
            let normals = is_smooth.then(|| mesh.normals(*options)).transpose()?;
            of_mesh.push((key, VertexList::new(mesh, normals.as_ref())?.into()));
        }
        lists.push(of_mesh.iter().find(|(known, _)| *known == key).map(|(_, list)| list.clone()));
    }
    Ok(lists)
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
            bounce: (occlusion && whole.bounce).then(|| whole.own_lamps().map_or(Bounce::Rig, Bounce::Lamps)),
            ground,
            ground_level,
        })
    })
}
