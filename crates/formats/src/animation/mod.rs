//! Animation: an [`Animator`] stands beside a flat scene, and poses its objects. It knows of no file format.
//!
//! A clip's [`keyframes`] move the nodes of a [`hierarchy`]. A rigid object takes its node's transform. A
//! [`deformer`] gives any other a new mesh, by morph targets and then by [`skinning`].
//!
//! A [`robot`] has no clips, and is posed by its joints.
//!
//! Most files are never posed, so deformers and clips are read from their [`source`] only for the first pose.

mod bind_pose;
mod clip;
mod deformer;
mod hiding;
mod hierarchy;
mod instance;
mod keyframes;
mod robot;
mod scene_graph;
mod skinning;
mod snapshot;
mod source;
mod vertices;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

pub(crate) use bind_pose::BindPose;
pub use clip::Clip;
use clip::Selection;
pub(crate) use deformer::Deformer;
pub(crate) use hiding::tuck_away_hidden;
pub(crate) use hierarchy::{Channel, Hierarchy, Local, Place, Property, Trs};
use instance::{Instance, Moment};
pub(crate) use instance::{PoseTargets, aim, forward};
pub(crate) use keyframes::{Interpolation, Keyframes};
use robot::Articulation;
pub(crate) use robot::{Drive, Motion, Robot, RobotJoint};
pub(crate) use scene_graph::{Attachment, DeformableMesh, Deformers, SceneGraph};
pub(crate) use skinning::{Influences, Joint, Skin, skin};
use source::AnimatedModel;
pub(crate) use source::{AnimationSource, Channels};
pub(crate) use vertices::{MorphTarget, Vertices};

use softshade_core::error::{Error, Result, Warning, require};
use softshade_core::names::nearest;
use softshade_core::scene::{Object, Transform};

/// The animated models of a scene. Without any, it is an empty list.
#[derive(Clone, Default)]
pub(crate) struct Animator {
    /// In the order of their objects.
    instances: Vec<Instance>,
    robots: Vec<Articulation>,
    /// The latest time that a pose was given. Shaders go by it.
    pub seconds: Option<f64>,
}

/// A change of pose. A model keeps what is left out, which at first is its default clip and time 0.
#[derive(Default)]
pub(crate) struct PoseChange {
    pub clip: Option<Clip>,
    pub seconds: Option<f64>,
}

impl Animator {
    /// For a scene of one model's objects. There is at least one clip, with a name and a length in seconds.
    pub fn new(
        clips: Vec<(String, f64)>,
        objects: &[Object],
        graph: SceneGraph,
        source: Box<dyn AnimationSource>,
    ) -> Self {
        let triangle_counts = objects.iter().map(|object| object.mesh.triangle_count()).collect();
        Self {
            instances: vec![Instance::new(AnimatedModel::new(clips, triangle_counts, graph, source))],
            ..Self::default()
        }
    }

    /// For a scene of one robot's objects, which it takes from their links' frames to the robot's.
    pub fn of_robot(robot: Robot, link_of_object: Vec<usize>, objects: &mut [Object]) -> Self {
        Self { robots: vec![Articulation::new(robot, link_of_object, objects)], ..Self::default() }
    }

    /// For a model that a scene file names, whose cameras and lights are not on offer.
    pub fn without_cameras_and_lights(mut self) -> Self {
        self.instances.iter_mut().for_each(|instance| instance.to_cameras = None);
        self
    }

    /// Follows its objects, which have all been moved.
    pub fn transform(&mut self, next: Transform) {
        self.instances.iter_mut().for_each(|instance| instance.transform(next));
        self.robots.iter_mut().for_each(|robot| robot.transform(next));
    }

    /// Follows a [fit](softshade_core::scene::Scene::fit), which has moved the cameras and lights too.
    pub fn follow(&mut self, fit: Transform) {
        self.transform(fit);
        self.instances.iter_mut().flat_map(|instance| &mut instance.to_cameras).for_each(|now| *now = now.then(fit));
    }

    /// Takes in the animation of other objects, which now begin at `first_object`.
    pub fn append(&mut self, mut other: Self, first_object: usize) {
        other.instances.iter_mut().for_each(|instance| instance.first_object += first_object);
        self.instances.append(&mut other.instances);
        other.robots.iter_mut().for_each(|robot| robot.first_object += first_object);
        self.robots.append(&mut other.robots);
        self.seconds = other.seconds.or(self.seconds);
    }

    /// The robots' joints that can be set, with their values.
    pub fn joints(&self) -> impl Iterator<Item = (&str, f64)> {
        self.robots.iter().flat_map(Articulation::joints)
    }

    /// In each robot that has them. After an error, nothing has changed.
    pub fn set_joints(&mut self, given: &[(String, f64)], objects: &mut [Object]) -> Result<()> {
        for (name, value) in given {
            require(
                value.abs() <= 1e12,
                "joints",
                format_args!("must be within ±1e12, unlike {value:?} for {name:?}"),
            )?;
        }
        let mut is_known = vec![false; given.len()];
        let values = |robot: &Articulation| robot.check(objects).and_then(|()| robot.values_with(given, &mut is_known));
        let values = self.robots.iter().map(values).collect::<Result<Vec<_>>>()?;
        if let Some(((name, _), _)) = given.iter().zip(is_known).find(|(_, is_known)| !is_known) {
            let known = Vec::from_iter(self.joints().map(|(name, _)| name));
            let hint = match nearest(name, known.iter().copied()) {
                Some(nearest) => format!("the nearest is {nearest:?}, and `softshade info` lists them"),
                None => "the model has none to set".into(),
            };
            return Err(Error::invalid("joints", format_args!("names {name:?}, which is no joint; {hint}")));
        }
        self.robots.iter_mut().zip(values).for_each(|(robot, values)| robot.take(values, objects));
        Ok(())
    }

    /// Each one's name and length, once for each model.
    pub fn clips(&self) -> Vec<(String, f64)> {
        self.models().flat_map(|model| model.clips.clone()).collect()
    }

    /// What was left out of the clips that have been played.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.models().flat_map(AnimatedModel::warnings)
    }

    /// About how much memory the meshes of the present pose take.
    pub fn pose_bytes(&self) -> u64 {
        self.instances.iter().filter(|instance| instance.shown.is_some()).map(|posed| posed.model.pose_bytes()).sum()
    }

    /// The length of the longest of the chosen clips.
    pub fn duration(&self) -> Option<f64> {
        self.instances.iter().map(|instance| instance.model.length(instance.chosen.clip)).reduce(f64::max)
    }

    /// The first model's clip, and seconds.
    pub fn shown(&self) -> Option<(Clip, f64)> {
        let Moment { clip, seconds } = self.instances.first()?.shown?;
        Some((if let Selection::One(index) = clip { Clip::Number(index + 1) } else { Clip::All }, seconds))
    }

    /// Poses each model that has the clip.
    pub fn pose(&mut self, PoseChange { clip, seconds }: &PoseChange, targets: &mut PoseTargets<'_>) -> Result<()> {
        check_time(seconds.unwrap_or(0.0))?;
        let mut found = HashMap::new();
        let moment = |(nth, Instance { model, chosen, .. }): (usize, &Instance)| {
            let find = |clip: &Clip| *found.entry(Arc::as_ptr(model)).or_insert_with(|| clip.among(&model.clips));
            let clip = clip.as_ref().map_or(Some(chosen.clip), find)?;
            Some((nth, Moment { clip, seconds: seconds.unwrap_or(chosen.seconds) }))
        };
        let moments: Vec<_> = self.instances.iter().enumerate().filter_map(moment).collect();
        if let Some(clip) = clip.as_ref().filter(|_| moments.is_empty()) {
            return Err(clip.not_among(&self.clips()));
        }
        self.show(&moments, targets)?;
        moments.into_iter().for_each(|(nth, moment)| self.instances[nth].chosen = moment);
        self.seconds = seconds.or(self.seconds);
        targets.scene.time = self.seconds.unwrap_or(targets.scene.time);
        Ok(())
    }

    /// Shows each model so long after its chosen moment, with its clip going round and round.
    pub fn play(&mut self, elapsed: f64, targets: &mut PoseTargets<'_>) -> Result<()> {
        check_time(elapsed)?;
        let later = |instance: &Instance| {
            let Moment { clip, seconds } = instance.chosen;
            let length = instance.model.length(clip);
            Moment { clip, seconds: if length > 0.0 { (seconds + elapsed).rem_euclid(length) } else { 0.0 } }
        };
        self.show(&Vec::from_iter(self.instances.iter().map(later).enumerate()), targets)?;
        targets.scene.time = self.seconds.unwrap_or(0.0) + elapsed;
        Ok(())
    }

    /// After an error, nothing has changed.
    fn show(&mut self, moments: &[(usize, Moment)], targets: &mut PoseTargets<'_>) -> Result<()> {
        // A crowd in step shares its meshes.
        let (mut known, mut steps) = (HashMap::new(), Vec::new());
        for &(nth, moment) in moments {
            let instance = &self.instances[nth];
            instance.check(&targets.scene.objects)?;
            let key = (Arc::as_ptr(&instance.model), moment.clip, moment.seconds.to_bits());
            let pose = known.remove(&key).map_or_else(|| instance.model.pose(moment.clip, moment.seconds), Ok)?;
            steps.push(instance.step_to(moment, known.entry(key).or_insert(pose).clone())?);
        }
        moments.iter().zip(steps).for_each(|(&(nth, _), step)| self.instances[nth].take(step, targets));
        Ok(())
    }

    fn models(&self) -> impl Iterator<Item = &AnimatedModel> {
        let mut seen = HashSet::new();
        self.instances
            .iter()
            .map(|instance| &*instance.model)
            .filter(move |&model| seen.insert(std::ptr::from_ref(model)))
    }
}

fn check_time(seconds: f64) -> Result<()> {
    require(seconds.abs() <= 1e12, "time", format_args!("must be a number of seconds within ±1e12, not {seconds:?}"))
}

impl fmt::Debug for Animator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animator").field("models", &self.instances.len()).finish_non_exhaustive()
    }
}
