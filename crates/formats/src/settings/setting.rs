//! One row of the table of settings.

use std::fmt;
use std::sync::Arc;

use softshade_core::error::Result;
use softshade_core::scene::{Camera, Light, Object, Scene, Transform};

use super::from_value::{FromValue, ReadFile};
use super::value::{Value, ValueKind};
use crate::animation::{Animator, PoseChange, PoseTargets};

/// A scene while settings change it, with what its file offers besides.
pub(crate) struct Edit<'a> {
    pub scene: &'a mut Scene,
    pub cameras: &'a mut [(String, Camera)],
    pub lights: &'a mut [Light],
    pub animator: Option<&'a mut Animator>,
    /// What the settings have asked of the animator so far.
    pub pose: Option<PoseChange>,
    /// How `fit` has moved the scene.
    pub fit: Option<Transform>,
}

impl<'a> From<&'a mut Scene> for Edit<'a> {
    fn from(scene: &'a mut Scene) -> Self {
        Self { scene, cameras: &mut [], lights: &mut [], animator: None, pose: None, fit: None }
    }
}

impl Edit<'_> {
    pub(super) fn take_pose(&mut self) -> Result<()> {
        let Self { scene, cameras, lights, animator, pose, .. } = self;
        let Some(change) = pose.take() else { return Ok(()) };
        animator
            .as_deref_mut()
            .unwrap_or(&mut Animator::default())
            .pose(&change, &mut PoseTargets { scene, cameras, lights })
    }
}

/// A setting with its value read, files and all, so that it costs little on each of many scenes.
pub(super) type Change = Arc<dyn Fn(&mut Edit<'_>) -> Result<()> + Send + Sync>;
type Apply<T> = Arc<dyn Fn(&mut Edit<'_>, &T) -> Result<()> + Send + Sync>;
type Read = Box<dyn Fn(&Value, ReadFile<'_>) -> Result<Change> + Send + Sync>;

/// What a [`Setting`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ActsOn {
    /// The clip and the moment that a model is shown at. These apply first, as they move what the rest may measure.
    Pose,
    /// How the objects' normals are made. Like the pose, this changes the geometry, and not only a picture of it.
    Normals,
    /// How each object is drawn or where it stands, and perhaps the rest of the scene too.
    Objects,
    /// The camera, and which way is up for it.
    Camera,
    /// The scene's picture or light, and no object.
    Scene,
}

/// Describes one of the [`Settings`](super::Settings), for building a command line or a binding.
pub struct Setting {
    name: &'static str,
    kind: ValueKind,
    acts_on: ActsOn,
    heading: &'static str,
    placeholder: &'static str,
    help: &'static str,
    key: Option<&'static str>,
    /// Each with what both would decide.
    pub(super) rivals: Vec<(&'static str, &'static str)>,
    /// A switch that must not be off.
    pub(super) implied: Option<&'static str>,
    /// Whether it can be judged only on the scene that it is meant for.
    pub(super) needs_model: bool,
    pub(super) read: Read,
}

impl Setting {
    /// As a keyword, such as `crease_angle`. The command's option is `--crease-angle`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The sort of value that it takes.
    pub fn kind(&self) -> ValueKind {
        self.kind
    }

    /// What it changes.
    pub fn acts_on(&self) -> ActsOn {
        self.acts_on
    }

    /// One line for people, with the default.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// The heading under which help lists it, such as `Camera`.
    pub fn heading(&self) -> &'static str {
        self.heading
    }

    /// What stands for its value in help, such as `DEGREES`. A switch's is empty.
    pub fn placeholder(&self) -> &'static str {
        self.placeholder
    }

    /// Its table and key in a scene file, such as `image.size`, if it has them.
    pub fn key(&self) -> Option<&'static str> {
        self.key
    }

    /// The earlier settings that cannot be given with it.
    pub fn conflicts(&self) -> impl Iterator<Item = &'static str> {
        self.rivals.iter().map(|&(name, _)| name)
    }
}

/// Making rows. Each begins with what it changes, and the type that its function takes says how a value is read.
/// They take pointers to functions, so that each is compiled once for a type, and not once for a row.
impl Setting {
    fn new<T: FromValue + Send + Sync + 'static>(name: &'static str, acts_on: ActsOn, apply: Apply<T>) -> Self {
        let read: Read = Box::new(move |value, files| {
            let (value, apply) = (T::from_value(value, files)?, apply.clone());
            Ok(Arc::new(move |edit| apply(edit, &value)))
        });
        let (heading, placeholder, help, key, rivals, implied, needs_model) = Default::default();
        Self { name, kind: T::KIND, acts_on, heading, placeholder, help, key, rivals, implied, needs_model, read }
    }

    /// For one that can be judged only on the scene that it is meant for.
    pub(super) fn of_model<T: FromValue + Send + Sync + 'static>(
        name: &'static str,
        acts_on: ActsOn,
        apply: fn(&mut Edit<'_>, &T) -> Result<()>,
    ) -> Self {
        Self { needs_model: true, ..Self::new(name, acts_on, Arc::new(apply)) }
    }

    pub(super) fn of_scene<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: fn(&mut Scene, T),
    ) -> Self {
        let apply = move |edit: &mut Edit<'_>, value: &T| {
            set(edit.scene, value.clone());
            Ok(())
        };
        Self::new(name, ActsOn::Scene, Arc::new(apply))
    }

    pub(super) fn of_camera<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: fn(&mut Camera, T),
    ) -> Self {
        let apply = move |edit: &mut Edit<'_>, value: &T| {
            set(&mut edit.scene.camera, value.clone());
            Ok(())
        };
        Self::new(name, ActsOn::Camera, Arc::new(apply))
    }

    pub(super) fn of_objects<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: fn(&mut Object, T),
    ) -> Self {
        let apply = move |edit: &mut Edit<'_>, value: &T| {
            edit.scene.objects.iter_mut().for_each(|object| set(object, value.clone()));
            Ok(())
        };
        Self::new(name, ActsOn::Objects, Arc::new(apply))
    }

    /// Where what its function is handed says too little.
    pub(super) fn acting_on(self, acts_on: ActsOn) -> Self {
        Self { acts_on, ..self }
    }

    /// A key in `object` applies to that object alone. Any other table is made by naming it here.
    pub(super) fn at(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(super) fn about(self, placeholder: &'static str, help: &'static str) -> Self {
        Self { placeholder, help, ..self }
    }

    /// The first that is given stands.
    pub(super) fn under(self, heading: &'static str) -> Self {
        if self.heading.is_empty() { Self { heading, ..self } } else { self }
    }

    /// `question` ends the sentence "both say ...".
    pub(super) fn excludes(mut self, earlier: &[&'static str], question: &'static str) -> Self {
        self.rivals.extend(earlier.iter().map(|&name| (name, question)));
        self
    }

    pub(super) fn implies(self, switch: &'static str) -> Self {
        Self { implied: Some(switch), ..self }
    }
}

impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setting").field("name", &self.name).field("kind", &self.kind).finish_non_exhaustive()
    }
}
