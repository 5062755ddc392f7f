//! An animated model where a scene has it.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use softshade_core::error::{Result, require};
use softshade_core::scene::{Camera, Light, Object, Scene, Transform};

use super::clip::Selection;
use super::hiding::tuck_away_hidden;
use super::scene_graph::ModelPose;
use super::source::AnimatedModel;

/// What a pose changes: a scene, and the cameras and lights that its file offers.
pub(crate) struct PoseTargets<'a> {
    pub scene: &'a mut Scene,
    pub cameras: &'a mut [(String, Camera)],
    pub lights: &'a mut [Light],
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub clip: Selection,
    pub seconds: f64,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub model: Arc<AnimatedModel>,
    /// The rest of its objects follow this one.
    pub first_object: usize,
    /// From the model to the scene: one for all objects, or one for each.
    pub placements: Vec<Transform>,
    /// Where playing starts.
    pub chosen: Moment,
    /// `None` in the file's default pose.
    pub shown: Option<Moment>,
    /// From the model to the cameras and lights on offer, if they are its own.
    pub to_cameras: Option<Transform>,
}

/// All that it takes to show a moment. Taking it cannot fail.
pub(super) struct Step {
    moment: Moment,
    pose: Arc<ModelPose>,
    /// The objects' transforms within the model, in the pose that is shown now.
    before: Vec<DAffine3>,
}

impl Instance {
    pub fn new(model: AnimatedModel) -> Self {
        let chosen = Moment { clip: model.default_selection(), seconds: 0.0 };
        let (model, placements) = (Arc::new(model), vec![Transform::IDENTITY]);
        Self { model, first_object: 0, placements, chosen, shown: None, to_cameras: Some(Transform::IDENTITY) }
    }

    pub fn transform(&mut self, next: Transform) {
        self.placements.iter_mut().for_each(|placement| *placement = placement.then(next));
    }

    pub fn check(&self, objects: &[Object]) -> Result<()> {
        let counts = &self.model.triangle_counts;
        let own = objects.iter().skip(self.first_object).take(counts.len());
        let are_there = own.map(|object| object.mesh.triangle_count()).eq(counts.iter().copied());
        require(are_there, "objects", "must begin with those that were loaded, in their order, to be posed")
    }

    pub fn step_to(&self, moment: Moment, pose: Arc<ModelPose>) -> Result<Step> {
        let channels = self.shown.map_or(Ok(&[][..]), |shown| self.model.channels(shown.clip))?;
        let before = self.model.graph.transforms(channels, self.shown.map_or(0.0, |shown| shown.seconds));
        Ok(Step { moment, pose, before })
    }

    pub fn take(&mut self, Step { moment, pose, before }: Step, targets: &mut PoseTargets<'_>) {
        self.shown = Some(moment);
        self.placements.resize(before.len(), self.placements[0]);
        let objects = targets.scene.objects[self.first_object..].iter_mut().zip(&mut self.placements);
        for (((object, placement), (after, mesh)), before) in objects.zip(&pose.objects).zip(before) {
            if let Some(mesh) = mesh {
                object.mesh = mesh.clone();
            }
            go_on(object, placement, before, *after);
        }
        tuck_away_hidden(&mut targets.scene.objects[self.first_object..][..pose.objects.len()]);
        if let Some(Transform(to_cameras)) = self.to_cameras {
            move_cameras(pose.cameras.iter().map(|&world| to_cameras * world), targets);
            move_lights(pose.lights.iter().map(|&world| to_cameras * world), targets);
        }
    }
}

/// Moves an object within its model. One that the caller has moved goes on from there.
pub(super) fn go_on(object: &mut Object, placement: &mut Transform, before: DAffine3, after: DAffine3) {
    if before != after {
        if object.transform != Transform(before).then(*placement) {
            *placement = Transform(before).inverse().map_or(*placement, |undo| undo.then(object.transform));
        }
        object.transform = Transform(after).then(*placement);
    }
}

/// Cameras and lights look along their node's -Z.
pub(crate) fn forward(world: DAffine3) -> DVec3 {
    -world.z_axis.normalize_or(DVec3::Z)
}

/// Stands a camera at its node, with its target so far ahead.
pub(crate) fn aim(camera: &mut Camera, world: DAffine3, distance: f64) {
    camera.position = Some(world.translation.into());
    camera.target = Some((world.translation + forward(world) * distance).into());
    camera.up = Some(world.y_axis.normalize_or(DVec3::Y).into());
}

/// The scene's camera goes along, if it stands as one of them does.
fn move_cameras(worlds: impl Iterator<Item = DAffine3>, PoseTargets { scene, cameras, .. }: &mut PoseTargets<'_>) {
    let stance = |camera: &Camera| (camera.position, camera.target, camera.up);
    let followed = cameras.iter().position(|(_, camera)| stance(camera) == stance(&scene.camera));
    for ((_, camera), world) in cameras.iter_mut().zip(worlds) {
        let [position, target] = [camera.position, camera.target].map(|point| DVec3::from(point.unwrap_or_default()));
        // Rounded, so that the poses on the way leave no trace in it.
        aim(camera, world, f64::from(position.distance(target) as f32));
    }
    if let Some(nth) = followed {
        (scene.camera.position, scene.camera.target, scene.camera.up) = stance(&cameras[nth].1);
    }
}

/// The scene's lights go along, if they stand as these do.
fn move_lights(worlds: impl Iterator<Item = DAffine3>, PoseTargets { scene, lights, .. }: &mut PoseTargets<'_>) {
    for (nth, (light, world)) in lights.iter_mut().zip(worlds).enumerate() {
        let in_scene = scene.lights.get_mut(nth).filter(|own| own.emitter == light.emitter);
        light.emitter.place(world.translation, forward(world));
        in_scene.into_iter().for_each(|own| own.emitter = light.emitter);
    }
}
