//! From an asset to a flat list of objects.

use std::path::Path;

use glam::{DAffine3, DVec3};
use softshade_core::error::{Error, Result};
use softshade_core::scene::{Scene, Transform};

use super::raw_mesh::nothing_to_draw;
use super::{Anchor, Asset, Clips, NodeMesh, Tree, back_to_back, cameras_and_lights, mend};
use crate::animation::{Animator, Attachment, SceneGraph, tuck_away_hidden};
use crate::files::Files;
use crate::loaded::Loaded;

impl Asset {
    pub fn flatten(mut self, files: &mut Files, path: &Path) -> Result<Loaded> {
        let mended = mend::materials(files, path, self.materials)?;
        for NodeMesh { object, materials, .. } in self.meshes.iter_mut().flatten().filter(|it| !it.materials.is_empty())
        {
            let material = |number: &Option<usize>| number.map_or(&object.materials[0], |nth| &mended[nth]).clone();
            object.materials = materials.iter().map(material).collect();
        }

        let (tree, mut objects, mut attachments) = (self.tree, Vec::new(), Vec::new());
        let is_animated = self.clips.as_ref().is_some_and(|clips| !clips.list.is_empty());
        let to_metres = self.metres_per_unit.map(|metres| DAffine3::from_scale(DVec3::splat(metres)));
        for &(node, place) in &tree.drawn {
            for NodeMesh { object, anchor, offsets, deformable, .. } in &self.meshes[node] {
                let is_skinned = *anchor != Anchor::Node;
                for &offset in offsets {
                    let offset =
                        if *anchor == Anchor::JointsAtFirstPlace { from_first(&tree, node, place) } else { offset };
                    let attachment = Attachment { place, is_skinned, offset, mesh: *deformable };
                    let world = attachment.transform(&tree.world, &tree.visible);
                    objects
                        .push(object.clone().with_transform(Transform(to_metres.map_or(world, |scale| scale * world))));
                    attachments.extend(is_animated.then_some(attachment));
                }
            }
        }
        drop(self.meshes);
        if objects.is_empty() {
            return Err(nothing_to_draw(path));
        }
        if self.clips.is_some() {
            tuck_away_hidden(&mut objects);
        }
        if self.may_double_faces {
            back_to_back::show_one_side(&mut objects);
        }
        let mut scene = Scene { objects, up: self.up.unwrap_or([0.0, 1.0, 0.0]), unit: self.unit, ..Scene::default() };
        scene.camera.azimuth = self.azimuth;
        scene.validate().map_err(|fault| Error::malformed(path, None, fault))?;

        let graph = SceneGraph {
            hierarchy: tree.hierarchy,
            objects: attachments,
            cameras: self.cameras.iter().map(|camera| camera.0).collect(),
            lights: self.lights.iter().map(|light| light.0).collect(),
        };
        let animate = |Clips { list, source }| Animator::new(list, &scene.objects, graph, source);
        Ok(Loaded {
            animator: self.clips.filter(|_| is_animated).map(animate).unwrap_or_default(),
            cameras: cameras_and_lights::place_cameras(self.cameras, &tree.world, &scene),
            lights: cameras_and_lights::place_lights(self.lights, &tree.world, &scene),
            properties: self.properties,
            unused: self.unused,
            scene,
            ..Loaded::default()
        })
    }
}

/// From where a node first stands to this place of it.
fn from_first(tree: &Tree, node: usize, place: usize) -> DAffine3 {
    let (first, here) = (tree.world[tree.first_place[node]], tree.world[place]);
    Transform(first).inverse().filter(|_| first != here).map_or(DAffine3::IDENTITY, |undo| here * undo.0)
}
