//! One row of the table of settings.

use std::fmt;
use std::sync::Arc;

use softshade_core::error::Result;
use softshade_core::scene::{Camera, Light, Object, Scene, Transform};

use super::from_value::{FromValue, ReadFile};
use super::value::{Value, ValueKind};
use crate::rig::{PoseChange, Rig, Stage};

/// What a setting works on: a scene, and what its file offers besides.
pub(crate) struct Target<'a> {
    pub scene: &'a mut Scene,
    pub cameras: &'a mut [(String, Camera)],
    pub lights: &'a mut [Light],
    pub rig: Option<&'a mut Rig>,
    /// What the settings have asked of the rig so far.
    pub pose: Option<PoseChange>,
    /// How `fit` has moved the scene.
    pub fit: Option<Transform>,
}

impl<'a> From<&'a mut Scene> for Target<'a> {
    fn from(scene: &'a mut Scene) -> Self {
        Self { scene, cameras: &mut [], lights: &mut [], rig: None, pose: None, fit: None }
    }
}

impl Target<'_> {
    pub(super) fn take_pose(&mut self) -> Result<()> {
        let Self { scene, cameras, lights, rig, pose, .. } = self;
        let Some(change) = pose.take() else { return Ok(()) };
        rig.as_deref_mut().unwrap_or(&mut Rig::default()).pose(&change, &mut Stage { scene, cameras, lights })
    }
}

/// A setting with its value read, files and all, so that it costs little on each of many scenes.
pub(super) type Change = Arc<dyn Fn(&mut Target<'_>) -> Result<()> + Send + Sync>;
type Read = Box<dyn Fn(&Value, ReadFile<'_>) -> Result<Change> + Send + Sync>;

/// Describes one of the [`Settings`](super::Settings), for building a command line or a binding.
pub struct Setting {
    name: &'static str,
    kind: ValueKind,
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
impl Setting {
    pub(super) fn of_model<T: FromValue + Send + Sync + 'static>(
        name: &'static str,
        apply: impl Fn(&mut Target<'_>, &T) -> Result<()> + Copy + Send + Sync + 'static,
    ) -> Self {
        let read: Read = Box::new(move |value, files| {
            let value = T::from_value(value, files)?;
            Ok(Arc::new(move |target| apply(target, &value)))
        });
        let (heading, placeholder, help) = ("", "", "");
        let (key, rivals, implied) = (None, Vec::new(), None);
        Self { name, kind: T::KIND, heading, placeholder, help, key, rivals, implied, needs_model: true, read }
    }

    pub(super) fn of_scene<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: impl Fn(&mut Scene, T) + Copy + Send + Sync + 'static,
    ) -> Self {
        let apply = move |target: &mut Target<'_>, value: &T| {
            set(target.scene, value.clone());
            Ok(())
        };
        Self { needs_model: false, ..Self::of_model(name, apply) }
    }

    pub(super) fn of_camera<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: fn(&mut Camera, T),
    ) -> Self {
        Self::of_scene(name, move |scene, value| set(&mut scene.camera, value))
    }

    pub(super) fn of_objects<T: FromValue + Clone + Send + Sync + 'static>(
        name: &'static str,
        set: fn(&mut Object, T),
    ) -> Self {
        Self::of_scene(name, move |scene, value: T| {
            scene.objects.iter_mut().for_each(|object| set(object, value.clone()));
        })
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
