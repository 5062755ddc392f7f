//! The one native scene that a Python scene holds and changes.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyList;
use softshade::{Background, Limits, Loaded, Loader};

use crate::cameras::{self, GivenView};
use crate::error::Result;
use crate::field::{Field, Value};
use crate::mesh::Mesh;
use crate::parts::{Camera, Light, Material, Object, no_mesh};
use crate::pool::{self, lock};
use crate::settings::Settings;
use crate::snapshot::{Kept, Rows, Snapshot};

/// The distinct meshes and materials, each object with its places among those, and the lights.
type Parts = (Vec<Mesh>, Vec<Material>, Vec<(Object, usize, Vec<usize>)>, Vec<Light>);

/// The objects that a clip has moved, each with its place and any new mesh; the lights; and the clip's warnings.
type Moved = (Vec<(usize, Rows, Option<Mesh>)>, Vec<Light>, Vec<String>);

type Offered = (Vec<(String, Camera)>, Vec<Light>);

/// A scene, with the cameras, lights and clips that its file offers.
#[pyclass(frozen, module = "softshade._native")]
pub struct Scene {
    /// All but the objects and lights, whose lists are Python's.
    rest: Mutex<Loaded>,
    kept: Arc<Kept>,
}

impl From<Loaded> for Scene {
    fn from(rest: Loaded) -> Self {
        Self { rest: rest.into(), kept: Arc::default() }
    }
}

#[pymethods]
impl Scene {
    /// An empty scene, or a pickled one.
    #[new]
    #[pyo3(signature = (bytes = None))]
    fn new(py: Python<'_>, bytes: Option<&[u8]>) -> Result<Self> {
        bytes.map_or_else(|| Ok(Loaded::default()), |bytes| pool::run(py, || Loaded::from_bytes(bytes))).map(Self::from)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
        let rest = lock(&self.rest).clone();
        pool::run_interruptibly(py, move |_| Ok((rest.to_bytes(),)))
    }

    /// Unlike a pickle, a copy need not read its clips.
    fn __deepcopy__(&self, _memo: Value<'_>) -> Self {
        lock(&self.rest).clone().into()
    }

    /// This scene with these objects and lights, and changed by each of the settings in turn.
    fn snapshot(
        &self,
        objects: &Bound<'_, PyList>,
        lights: Vec<Py<Light>>,
        settings: Vec<Py<Settings>>,
    ) -> Result<Snapshot> {
        let mut rest = lock(&self.rest).clone();
        rest.scene.lights.extend(lights.iter().map(|light| light.get().light()));
        Snapshot::new(rest, &self.kept, objects, &Vec::from_iter(settings.iter().map(|settings| &settings.get().0)))
    }

    /// How many objects its snapshots have made or copied, for tests.
    fn objects_made(&self) -> usize {
        self.kept.objects_made.load(Relaxed)
    }

    fn offered(&self) -> Offered {
        let rest = lock(&self.rest);
        let cameras = rest.cameras.iter().map(|(name, camera)| (name.clone(), Camera(camera.clone())));
        (cameras.collect(), rest.lights.iter().map(Light::of).collect())
    }

    fn animations(&self) -> Vec<(String, f64)> {
        lock(&self.rest).animations.clone()
    }

    fn joints(&self) -> Vec<(String, f64)> {
        lock(&self.rest).joints().into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// Hands the objects and lights that were loaded over to Python.
    fn take_parts(&self, py: Python<'_>) -> Result<Parts> {
        let (no_mesh, mut rest) = (no_mesh(py)?, lock(&self.rest));
        let (mut meshes, mut materials) = (Distinct::default(), Distinct::default());
        let take_apart = |mut object: softshade::Object| {
            let bare = softshade::Object::new(no_mesh.clone());
            let mesh = std::mem::replace(&mut object.mesh, bare.mesh);
            let own = std::mem::replace(&mut object.materials, bare.materials).into_iter();
            let own = own.map(|material| materials.place(Arc::as_ptr(&material), Material(material))).collect();
            (Object(object), meshes.place(mesh.clone(), Mesh(mesh)), own)
        };
        let objects = rest.scene.objects.drain(..).map(take_apart).collect();
        let lights = rest.scene.lights.drain(..).map(|light| Light::of(&light)).collect();
        Ok((meshes.values, materials.values, objects, lights))
    }

    /// Goes to the moment of a clip that the settings choose, from a snapshot of this scene that has had no settings.
    fn go_to_moment(&self, py: Python<'_>, before: &Snapshot, settings: &Settings) -> Result<Moved> {
        let mut rest = before.loaded.clone();
        pool::run(py, || rest.apply(&settings.0))?;
        let change = |(nth, (now, before)): (usize, (softshade::Object, &softshade::Object))| {
            let mesh = (now.mesh != before.mesh).then_some(Mesh(now.mesh));
            (mesh.is_some() || now.transform != before.transform).then(|| (nth, now.transform.rows(), mesh))
        };
        let changes =
            rest.scene.objects.drain(..).zip(&before.loaded.scene.objects).enumerate().filter_map(change).collect();
        let lights = rest.scene.lights.drain(..).map(|light| Light::of(&light)).collect();
        let warnings = rest.warnings.iter().map(ToString::to_string).collect();
        *lock(&self.rest) = rest;
        Ok((changes, lights, warnings))
    }

    fn set_view(&self, view: GivenView) {
        cameras::look_through(&mut lock(&self.rest).scene, view);
    }

    /// The camera keeps the up that it had. With none given, the world takes that again.
    fn set_world_up(&self, given: Value<'_>) -> Result<()> {
        let given: Option<_> = Field::from_python("world_up", &given)?;
        let softshade::Scene { up, camera, .. } = &mut lock(&self.rest).scene;
        let own = camera.up.unwrap_or(*up);
        (*up, camera.up) = (given.unwrap_or(own), given.and(Some(own)));
        Ok(())
    }

    /// Takes away what a file set, which no option does.
    fn unset(&self, name: &str) {
        let scene = &mut lock(&self.rest).scene;
        match name {
            "environment" => scene.environment = None,
            "color_range" => scene.color_scale.range = None,
            "colorbar_title" => scene.color_scale.title = None,
            "section" => scene.section = None,
            "backdrop" if matches!(scene.background, Background::Backdrop(_)) => {
                scene.background = softshade::Scene::default().background;
            }
            _ => {}
        }
    }
}

struct Distinct<K, T> {
    places: HashMap<K, usize>,
    values: Vec<T>,
}

impl<K, T> Default for Distinct<K, T> {
    fn default() -> Self {
        Self { places: HashMap::new(), values: Vec::new() }
    }
}

impl<K: Eq + Hash, T> Distinct<K, T> {
    fn place(&mut self, key: K, value: T) -> usize {
        *self.places.entry(key).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

/// The scene of a file, or of `content` under that name; and its warnings.
#[pyfunction]
pub fn load(
    path: PathBuf,
    content: Option<Vec<u8>>,
    files: Option<Vec<(PathBuf, Vec<u8>)>>,
    template: Option<PathBuf>,
    root: Option<PathBuf>,
    limits_and_fineness: ([Option<u64>; 5], bool),
    settings: Bound<'_, Settings>,
) -> Result<(Scene, Vec<String>)> {
    let ((given_limits, fine_surfaces), mut limits) = (limits_and_fineness, Limits::default());
    let Limits { triangles, objects, texture_pixels, unpacked_bytes, node_depth, .. } = &mut limits;
    for (limit, given) in [triangles, objects, texture_pixels, unpacked_bytes, node_depth].into_iter().zip(given_limits)
    {
        *limit = given.unwrap_or(*limit);
    }
    let loader = template.into_iter().fold(Loader::new().with_limits(limits), Loader::with_template);
    let loader = root.into_iter().fold(loader, Loader::with_root);
    let loader = if fine_surfaces { loader.with_fine_surfaces() } else { loader };
    let loader = files.into_iter().fold(loader, Loader::with_files);
    let (py, settings) = (settings.py(), settings.get());
    let loader = loader.with_settings(settings.0.clone());
    pool::run_interruptibly(py, move |_| {
        let mut loaded = content.map_or_else(|| loader.load(&path), |content| loader.load_bytes(&path, content))?;
        let warnings = loaded.warnings.drain(..).map(|warning| warning.to_string()).collect();
        Ok((loaded.into(), warnings))
    })
}
