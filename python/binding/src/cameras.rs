//! Cameras from settings and files, and their matrices.

use std::path::PathBuf;

use pyo3::prelude::*;
use softshade::{CameraFile, DataSetFiles, Projection, View};

use crate::error::Result;
use crate::parts::Camera;
use crate::pool;
use crate::settings::Settings;
use crate::snapshot::Snapshot;

/// A camera, its picture's size and its name.
pub type NamedView = (Camera, [u32; 2], String);

/// One that may leave its size to the scene.
pub type GivenView = (Py<Camera>, Option<[u32; 2]>, String);

pub fn to_python(View { camera, size, name }: View) -> NamedView {
    (Camera(camera), size, name)
}

pub fn from_python((camera, size, name): GivenView, scene: &softshade::Scene) -> Result<View> {
    let camera = camera.get().0.clone();
    size.map_or_else(|| camera.check_unsized(scene.size), |_| Ok(()))?;
    Ok(View { camera, size: size.unwrap_or(scene.size), name })
}

/// Makes it the scene's own view. Its up becomes the world's, unless that was set apart.
pub fn look_through(scene: &mut softshade::Scene, (camera, size, _): GivenView) {
    let (mut camera, size) = (camera.get().0.clone(), size.unwrap_or(scene.size));
    if scene.camera.up.is_none() {
        scene.up = camera.up.take().unwrap_or(scene.up);
    }
    (scene.camera, scene.size) = (camera, size);
}

fn alone(camera: &Camera, size: Option<[u32; 2]>) -> softshade::Scene {
    let mut scene = softshade::Scene::default();
    (scene.camera, scene.size) = (camera.0.clone(), size.or(camera.0.calibrated_size).unwrap_or(scene.size));
    scene
}

/// The camera as the settings change it, and the size that they give. Its intrinsics are for its own size, if it has one.
#[pyfunction]
pub fn configured_camera(
    camera: &Camera,
    size: Option<[u32; 2]>,
    settings: &Settings,
) -> Result<(Camera, Option<[u32; 2]>)> {
    // Any but the default, at which intrinsics would be judged.
    let mut scene = alone(camera, size.or(camera.0.calibrated_size).or(Some([1; 2])));
    settings.0.apply(&mut scene)?;
    let (mut camera, size) = (scene.view().camera, settings.0.value("size").map(|_| scene.size).or(size));
    if let Some(size) = size.filter(|_| matches!(camera.projection, Projection::Pinhole { .. })) {
        camera = softshade::Camera { calibrated_size: Some(size), ..camera.scaled_to(size).into_owned() };
    }
    Ok((Camera(camera), size))
}

#[pyfunction]
pub fn world_to_camera(camera: &Camera) -> Result<[[f64; 4]; 3]> {
    Ok(alone(camera, None).world_to_camera()?)
}

#[pyfunction]
pub fn intrinsics(camera: &Camera, size: Option<[u32; 2]>) -> Result<Option<[f64; 4]>> {
    Ok(alone(camera, size).intrinsics()?)
}

/// The views and the warnings. With a scene, the views take its near and far limits.
#[pyfunction]
pub fn camera_file(
    py: Python<'_>,
    path: PathBuf,
    size: Option<[u32; 2]>,
    scene: Option<PyRef<'_, Snapshot>>,
) -> Result<(Vec<NamedView>, Vec<String>)> {
    let open = || size.map_or_else(|| CameraFile::open(&path), |size| CameraFile::open_with_size(&path, size));
    let file = pool::run(py, open)?;
    let views = scene.map_or_else(|| file.views().to_vec(), |scene| file.views_in(&scene.loaded.scene));
    Ok((views.into_iter().map(to_python).collect(), file.warnings().iter().map(ToString::to_string).collect()))
}

/// `named` has the fields of [`DataSetFiles`].
#[pyfunction]
pub fn camera_file_text(
    py: Python<'_>,
    scene: &Snapshot,
    views: Vec<GivenView>,
    format: &str,
    named: (PathBuf, Vec<PathBuf>, Vec<PathBuf>, Option<f64>),
) -> Result<String> {
    let (scene, mut files) = (&scene.loaded.scene, DataSetFiles::default());
    let views = views.into_iter().map(|view| from_python(view, scene)).collect::<Result<Vec<_>>>()?;
    (files.cameras, files.pictures, files.depths, files.depth_scale) = named;
    pool::run(py, || CameraFile::to_text_with_files(scene, &views, format.parse()?, &files))
}
