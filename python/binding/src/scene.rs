//! Scenes: read from files, taken apart for Python to hold, and put together again for each frame.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use softshade::{Background, ColorBy, Limits, Loaded, Loader, NormalOptions, Weighting};

use crate::cameras::{self, NamedView};
use crate::environment::Environment;
use crate::error::Result;
use crate::field::{self, Field, Value};
use crate::mesh::Mesh;
use crate::parts::{Camera, Light, Material, Object, no_mesh};
use crate::pool;
use crate::settings::Settings;

/// An object, its mesh, whether that has outgrown its own normals, and its materials unless they are the default.
type ObjectParts = (Py<Object>, Py<Mesh>, bool, Option<Vec<Py<Material>>>);

/// The distinct meshes and materials, each object with its places among those, the lights, and all the rest.
type Parts = (Vec<Mesh>, Vec<Material>, Vec<(Object, usize, Vec<usize>)>, Vec<Light>, Scene);

/// The objects that a pose changes, each with its place and any new mesh; the lights; and all the rest.
type Posed = (Vec<(usize, Rows, Option<Mesh>)>, Vec<Light>, Scene);

type Rows = [[f64; 4]; 3];

type Offered = (Vec<(String, Camera)>, Vec<Light>);

/// A scene, with the cameras and lights that its file offers.
#[pyclass(frozen, module = "softshade._native")]
pub struct Scene(pub Loaded);

#[pymethods]
impl Scene {
    /// An empty scene, or a pickled one.
    #[new]
    #[pyo3(signature = (bytes = None))]
    fn new(py: Python<'_>, bytes: Option<&[u8]>) -> Result<Self> {
        bytes.map_or_else(|| Ok(Loaded::default()), |bytes| pool::run(py, || Loaded::from_bytes(bytes))).map(Self)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
        let loaded = self.0.clone();
        pool::run_interruptibly(py, move |_| Ok((loaded.to_bytes(),)))
    }

    /// It never changes, so a copy need not read its clips.
    fn __deepcopy__(this: Py<Self>, _memo: Value<'_>) -> Py<Self> {
        this
    }

    fn fit(&self) -> Option<Rows> {
        self.0.fit.map(|fit| fit.rows())
    }

    fn offered(&self) -> Offered {
        let cameras = self.0.cameras.iter().map(|(name, camera)| (name.clone(), Camera(camera.clone())));
        (cameras.collect(), self.0.lights.iter().map(Light::of).collect())
    }

    fn parts(&self, py: Python<'_>) -> Result<Parts> {
        let mut rest = self.0.clone();
        let no_mesh = no_mesh(py)?;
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
        Ok((meshes.values, materials.values, objects, lights, Self(rest)))
    }

    /// This scene with objects and lights, changed by each of the settings in turn.
    fn assemble(
        &self,
        py: Python<'_>,
        objects: Vec<ObjectParts>,
        lights: Vec<Py<Light>>,
        settings: Vec<Py<Settings>>,
    ) -> Result<Self> {
        let mut loaded = self.0.clone();
        loaded.scene.objects.extend(objects.iter().map(put_together));
        loaded.scene.lights.extend(lights.iter().map(|light| light.get().light()));
        if !settings.is_empty() {
            pool::run(py, || settings.iter().try_for_each(|settings| loaded.apply(&settings.get().0)))?;
        }
        Ok(Self(loaded))
    }

    fn animations(&self) -> Vec<(String, f64)> {
        self.0.animations.clone()
    }

    fn duration(&self) -> Option<f64> {
        self.0.duration()
    }

    /// This assembled scene under settings that pose it, taken apart again.
    fn posed(&self, py: Python<'_>, settings: &Settings) -> Result<Posed> {
        let mut rest = self.0.clone();
        pool::run(py, || rest.apply(&settings.0))?;
        let change = |(nth, (now, before)): (usize, (softshade::Object, &softshade::Object))| {
            let mesh = (now.mesh != before.mesh).then_some(Mesh(now.mesh));
            (mesh.is_some() || now.transform != before.transform).then(|| (nth, now.transform.rows(), mesh))
        };
        let changes = rest.scene.objects.drain(..).zip(&self.0.scene.objects).enumerate().filter_map(change).collect();
        let lights = rest.scene.lights.drain(..).map(|light| Light::of(&light)).collect();
        Ok((changes, lights, Self(rest)))
    }

    /// Of the channels that were left out of the clips that have been read.
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(ToString::to_string).collect()
    }

    fn with_view(&self, view: NamedView<Py<Camera>>) -> Self {
        let (mut loaded, mut view) = (self.0.clone(), cameras::from_python(view));
        if loaded.scene.camera.up.is_none() {
            loaded.scene.up = view.camera.up.take().unwrap_or(loaded.scene.up);
        }
        (loaded.scene.camera, loaded.scene.size) = (view.camera, view.size);
        Self(loaded)
    }

    fn view(&self) -> NamedView<Camera> {
        cameras::to_python(self.0.scene.view())
    }

    /// A field of the library's needs its name here, and a line in `_scene_settings.py`.
    fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Value<'py>> {
        let scene = &self.0.scene;
        let environment = scene.environment.as_ref();
        macro_rules! fields {
            ($($field:ident),*) => {
                match name {
                    $(stringify!($field) => return scene.$field.to_python(py),)*
                    _ => {}
                }
            };
        }
        fields!(samples, key_light, shadows, fixed_rig, exposure, tone_map, occlusion, ground, vignette, pbr);
        fields!(rig, edges, edge_width, edge_color, eye_dome, sheet);
        match name {
            "size" => scene.size.to_python(py),
            "section" => scene.section_plane().to_python(py),
            "background" => field::background(py, &scene.background),
            "backdrop" => {
                if let Background::Backdrop(it) = &scene.background {
                    it.to_python(py)
                } else {
                    Ok(py.None().into_bound(py))
                }
            }
            "world_up" => scene.up.to_python(py),
            "variants" => scene.variants().into_bound_py_any(py),
            "colormap" => scene.color_scale.colormap.to_python(py),
            "color_range" => pool::run(py, || scene.color_range())?.or(scene.color_scale.range).to_python(py),
            "nan_color" => scene.color_scale.nan_color.to_python(py),
            "colorbar" => scene.color_scale.colorbar.to_python(py),
            "colorbar_title" => scene.color_scale.title.to_python(py),
            "wireframe" => scene.aids.wireframe.to_python(py),
            "show_normals" => scene.aids.normals.to_python(py),
            "show_backfaces" => scene.aids.backfaces.to_python(py),
            "environment" => environment.map(Environment::map_of).into_bound_py_any(py),
            "environment_rotation" => environment.map(|environment| environment.rotation).to_python(py),
            "environment_intensity" => environment.map(|environment| environment.intensity).to_python(py),
            _ => Err(PyAttributeError::new_err(name.to_owned())),
        }
    }

    /// This scene with a change that no option makes.
    fn replace(&self, name: &str, value: Value<'_>) -> Result<Self> {
        let mut loaded = self.0.clone();
        match name {
            "world_up" => {
                // The camera keeps the up that it had; with no value, the world takes that again.
                let softshade::Scene { up, camera, .. } = &mut loaded.scene;
                let (given, own): (Option<_>, _) = (Field::from_python(name, &value)?, camera.up.unwrap_or(*up));
                (*up, camera.up) = (given.unwrap_or(own), given.and(Some(own)));
            }
            "environment" if value.is_none() => loaded.scene.environment = None,
            "color_range" if value.is_none() => loaded.scene.color_scale.range = None,
            "colorbar_title" if value.is_none() => loaded.scene.color_scale.title = None,
            "section" if value.is_none() => loaded.scene.section = None,
            "backdrop" if value.is_none() && matches!(loaded.scene.background, Background::Backdrop(_)) => {
                loaded.scene.background = softshade::Scene::default().background
            }
            _ => {}
        }
        Ok(Self(loaded))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<[[f64; 3]; 2]>> {
        pool::run(py, || Ok(self.0.scene.bounds()))
    }

    fn subject_bounds(&self, py: Python<'_>) -> Result<Option<[[f64; 3]; 2]>> {
        pool::run(py, || Ok(self.0.scene.subject_bounds()))
    }

    fn fitted_camera(&self, py: Python<'_>) -> Result<Camera> {
        pool::run(py, || self.0.scene.fitted_camera().map(Camera))
    }

    fn turntable(&self, py: Python<'_>, count: usize) -> Result<Vec<NamedView<Camera>>> {
        let scene = self.0.scene.clone();
        let views = pool::run_interruptibly(py, move |_| scene.turntable_views(count))?;
        Ok(views.into_iter().map(cameras::to_python).collect())
    }

    fn sphere(&self, py: Python<'_>, count: usize) -> Result<Vec<NamedView<Camera>>> {
        let scene = self.0.scene.clone();
        let views = pool::run_interruptibly(py, move |_| scene.sphere_views(count))?;
        Ok(views.into_iter().map(cameras::to_python).collect())
    }

    fn save_obj(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        pool::run(py, || self.0.save_obj(path))
    }
}

fn put_together((object, mesh, stale_normals, materials): &ObjectParts) -> softshade::Object {
    let mut object = object.get().0.clone();
    object.mesh = mesh.get().0.clone();
    object.materials = match materials {
        Some(materials) => materials.iter().map(|material| material.get().0.clone()).collect(),
        None => softshade::Object::new(object.mesh.clone()).materials,
    };
    if let Some(ColorBy::Vertices(values)) = &object.color_by
        && values.values().len() != object.mesh.positions().len()
        && values.values().len() == object.mesh.faces().len()
    {
        object.color_by = Some(ColorBy::Faces(values.clone()));
    }
    if *stale_normals && object.normals == NormalOptions::default() {
        // Any option has normals generated, whatever the mesh brought.
        object.normals.weighting = Some(Weighting::default());
    }
    object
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
    given_limits: [Option<u64>; 5],
    settings: Bound<'_, Settings>,
) -> Result<(Scene, Vec<String>)> {
    let mut limits = Limits::default();
    let Limits { triangles, objects, texture_pixels, unpacked_bytes, node_depth, .. } = &mut limits;
    for (limit, given) in [triangles, objects, texture_pixels, unpacked_bytes, node_depth].into_iter().zip(given_limits)
    {
        *limit = given.unwrap_or(*limit);
    }
    let loader = template.into_iter().fold(Loader::new().with_limits(limits), Loader::with_template);
    let loader = root.into_iter().fold(loader, Loader::with_root);
    let loader = files.into_iter().fold(loader, Loader::with_files);
    let (py, settings) = (settings.py(), settings.get());
    let loader = loader.with_settings(settings.0.clone());
    pool::run_interruptibly(py, move |_| {
        let mut loaded = content.map_or_else(|| loader.load(&path), |content| loader.load_bytes(&path, content))?;
        let warnings = loaded.warnings.drain(..).map(|warning| warning.to_string()).collect();
        Ok((Scene(loaded), warnings))
    })
}
