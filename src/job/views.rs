//! Which views of a scene are drawn.

use std::path::Path;

use softshade_core::error::{Result, Warning};
use softshade_core::scene::{Scene, View};

use crate::views::{CameraFile, Playback};

/// Which views a [`Job`](super::Job) draws.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Views {
    /// The scene's own camera: once, or for each frame of a clip.
    #[default]
    Own,
    /// So many, [around the up axis](Scene::turntable_views).
    Turntable(usize),
    /// So many, [over all directions](Scene::sphere_views).
    Sphere(usize),
    /// Those of a camera file, with the scene's near and far limits.
    File(CameraFile),
    /// These, as they are.
    Listed(Vec<View>),
}

impl Views {
    pub(super) fn fitted_to(&self, scene: &Scene, playback: Option<&Playback>) -> Result<Vec<View>> {
        let scene = playback.map_or(scene, Playback::sweep);
        let mut views = match self {
            Self::Own => playback.map_or_else(|| vec![scene.view()], |playback| playback.views().to_vec()),
            Self::Turntable(count) => scene.turntable_views(*count)?,
            Self::Sphere(count) => scene.sphere_views(*count)?,
            Self::File(file) => file.views_in(scene),
            Self::Listed(views) => views.clone(),
        };
        let count = views.len();
        for (nth, view) in views.iter_mut().enumerate().filter(|(_, view)| view.name.is_empty()) {
            view.name = View::numbered_name(nth, count);
        }
        Ok(views)
    }

    /// `None` if a clip's frames set it.
    pub(super) fn count(&self) -> Option<usize> {
        match self {
            Self::Own => None,
            Self::Turntable(count) | Self::Sphere(count) => Some(*count),
            Self::File(_) | Self::Listed(_) => Some(self.listed().len()),
        }
    }

    pub(super) fn file(&self) -> Option<&Path> {
        if let Self::File(file) = self { file.path() } else { None }
    }

    pub(super) fn warnings(&self) -> &[Warning] {
        if let Self::File(file) = self { file.warnings() } else { &[] }
    }

    /// The names that [`fitted_to`](Self::fitted_to) gives them in any scene, if there are so many.
    pub(super) fn names(&self, count: usize) -> Vec<String> {
        let given = |nth: usize| self.listed().get(nth).map(|view| view.name.clone()).filter(|name| !name.is_empty());
        (0..count).map(|nth| given(nth).unwrap_or_else(|| View::numbered_name(nth, count))).collect()
    }

    /// Those that have a size of their own.
    pub(super) fn listed(&self) -> &[View] {
        match self {
            Self::File(file) => file.views(),
            Self::Listed(views) => views,
            _ => &[],
        }
    }
}
