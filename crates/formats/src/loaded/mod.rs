//! A scene with what its file offers besides.

mod posing;
mod snapshot;

use std::path::PathBuf;

use softshade_core::error::{Result, Warning};
use softshade_core::scene::{Camera, Light, Scene, Transform};

use crate::animation::Animator;
use crate::settings::{Edit, Settings};

/// What came of reading a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// Ready to render. A lone model gets the default camera and lights.
    pub scene: Scene,
    /// What was skipped or repaired, once per kind and file.
    pub warnings: Vec<Warning>,
    /// The input and every file that it refers to.
    pub files: Vec<PathBuf>,
    /// A glTF's own cameras, with their names, to put in the scene if wanted.
    pub cameras: Vec<(String, Camera)>,
    /// A glTF's own lights, to put in the scene if wanted.
    pub lights: Vec<Light>,
    /// The clips to [pose](Self::pose) it by: each one's name, and its length in seconds.
    pub animations: Vec<(String, f64)>,
    /// The names of a PLY's properties, or an XYZ's columns, that have no part in the picture, such as a scanner's
    /// `confidence`.
    pub properties: Vec<String>,
    /// The sound parts of a file that have no part in the picture, in words: spare attributes, meshes and scenes.
    pub unused: Vec<String>,
    /// From the input's coordinates to the scene's, if the setting `fit` has [moved](Scene::fit) it.
    pub fit: Option<Transform>,
    /// The MTL files on disk that an OBJ's materials came from.
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) animator: Animator,
}

impl Loaded {
    /// Changes the scene as [`Settings::apply`] does, with the file's own cameras, lights and clips to choose from. The
    /// files that the settings name join [`files`](Self::files).
    ///
    /// # Errors
    /// As for `Settings::apply`, or if the file lacks what is asked for.
    pub fn apply(&mut self, settings: &Settings) -> Result<()> {
        self.files.extend_from_slice(settings.files());
        let Self { scene, cameras, lights, animator, .. } = self;
        let mut edit = Edit { cameras, lights, animator: Some(animator), ..scene.into() };
        settings.apply_to(&mut edit)?;
        if let Some(fit) = edit.fit {
            self.cameras.iter_mut().for_each(|(_, camera)| camera.follow(fit));
            self.lights.iter_mut().for_each(|light| light.follow(fit));
            self.animator.follow(fit);
            self.fit = Some(self.fit.map_or(fit, |earlier| earlier.then(fit)));
        }
        self.note_skipped_channels();
        Ok(())
    }
}
