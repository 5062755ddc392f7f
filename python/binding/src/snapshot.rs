//! A scene as it stood at one moment, which later changes do not reach.
//!
//! A snapshot borrows a list of objects from its scene, and gives it back at its end. So there is one list for each
//! thread that draws at once, and no frame copies one unless a setting is to change it.

use std::mem::take;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use softshade::{Background, Hit, Interrupt, Loaded, Renderer, Settings};

use crate::cameras::{self, GivenView, NamedView};
use crate::environment::Environment;
use crate::error::Result;
use crate::field::{self, Field, Value};
use crate::objects::Objects;
use crate::parts::Camera;
use crate::pool::{self, lock};

pub type Rows = [[f64; 4]; 3];

type HitFields = (usize, usize, Option<usize>, [f32; 3], [f64; 3], [f32; 3], bool, bool);

/// What a scene keeps from frame to frame, while no frame is using it.
#[derive(Default)]
pub struct Kept {
    objects: Mutex<Vec<Objects>>,
    renderers: Mutex<Vec<Renderer>>,
    pub objects_made: AtomicUsize,
}

/// Cloning it is cheap.
#[pyclass(module = "softshade._native")]
#[derive(Clone)]
pub struct Snapshot(Arc<Loan>);

pub struct Loan {
    pub loaded: Loaded,
    /// Its `made` are in the scene, unless that has a copy.
    objects: Objects,
    kept: Arc<Kept>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if self.objects.made.is_empty() {
            self.objects.made = take(&mut self.loaded.scene.objects);
        }
        lock(&self.kept.objects).push(take(&mut self.objects));
    }
}

impl Loan {
    /// Does work with one of the scene's renderers.
    pub fn with_renderer<T>(&self, interrupt: Interrupt, work: impl FnOnce(&mut Renderer) -> T) -> T {
        let idle = lock(&self.kept.renderers).pop();
        let mut renderer = idle.unwrap_or_default().with_interrupt(interrupt);
        let result = work(&mut renderer);
        lock(&self.kept.renderers).push(renderer);
        result
    }
}

impl Deref for Snapshot {
    type Target = Loan;

    fn deref(&self) -> &Loan {
        &self.0
    }
}

impl Snapshot {
    pub fn new(rest: Loaded, kept: &Arc<Kept>, list: &Bound<'_, PyList>, settings: &[&Settings]) -> Result<Self> {
        let mut objects = lock(&kept.objects).pop().unwrap_or_default();
        kept.objects_made.fetch_add(objects.follow(list)?, Relaxed);
        let mut loan = Loan { loaded: rest, objects, kept: kept.clone() };
        let Loan { loaded, objects, .. } = &mut loan;
        let needs_copy = settings.iter().any(|settings| settings.touch_objects());
        if needs_copy {
            loaded.scene.objects = objects.made.clone();
            kept.objects_made.fetch_add(objects.made.len(), Relaxed);
        }
        if !settings.is_empty() {
            pool::run(list.py(), || settings.iter().try_for_each(|settings| loaded.apply(settings)))?;
        }
        if !needs_copy {
            loaded.scene.objects = take(&mut objects.made);
        }
        Ok(Self(Arc::new(loan)))
    }
}

#[pymethods]
impl Snapshot {
    fn set_view(&mut self, view: GivenView) {
        let loan = Arc::get_mut(&mut self.0).expect("a view is set before any work shares the snapshot");
        cameras::look_through(&mut loan.loaded.scene, view);
    }

    fn view(&self) -> NamedView {
        cameras::to_python(self.loaded.scene.view())
    }

    fn fit(&self) -> Option<Rows> {
        self.loaded.fit.map(|fit| fit.rows())
    }

    fn duration(&self) -> Option<f64> {
        self.loaded.duration()
    }

    /// A field of the library's needs its name here, and a line in `_scene_settings.py`.
    fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Value<'py>> {
        let scene = &self.loaded.scene;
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
        fields!(
            rig,
            edges,
            edge_width,
            edge_color,
            eye_dome,
            sheet,
            fixed_function,
            fog,
            fog_color,
            bounce,
            supersample
        );
        fields!(unit, hidden_lines, tangent_edges, wireframe_width, wireframe_color);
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
            "classes" => scene.color_scale.classes.to_python(py),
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

    fn bounds(&self, py: Python<'_>) -> Result<Option<[[f64; 3]; 2]>> {
        pool::run(py, || Ok(self.loaded.scene.bounds()))
    }

    fn subject_bounds(&self, py: Python<'_>) -> Result<Option<[[f64; 3]; 2]>> {
        pool::run(py, || Ok(self.loaded.scene.subject_bounds()))
    }

    fn fitted_camera(&self, py: Python<'_>) -> Result<Camera> {
        pool::run(py, || self.loaded.scene.fitted_camera().map(Camera))
    }

    fn save_obj(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        pool::run(py, || self.loaded.save_obj(path))
    }

    fn svg(&self, py: Python<'_>) -> Result<String> {
        let scene = &self.loaded.scene;
        pool::run(py, || self.with_renderer(Interrupt::default(), |renderer| renderer.render_svg(scene, &scene.view())))
    }

    fn pick(&self, py: Python<'_>, pixel: [u32; 2]) -> Result<Option<HitFields>> {
        let pick = |renderer: &mut Renderer| renderer.pick(&self.loaded.scene, pixel);
        let hit = pool::run(py, || self.with_renderer(Interrupt::default(), pick))?;
        Ok(hit.map(|Hit { object, face, triangle, weights, position, normal, back, .. }| {
            (object, face.unwrap_or(0), triangle, weights, position, normal, back, face.is_none())
        }))
    }

    fn prepare(&self, py: Python<'_>) -> Result<()> {
        let this = self.clone();
        pool::run_interruptibly(py, move |interrupt| {
            this.with_renderer(interrupt, |renderer| renderer.prepare(&this.loaded.scene))
        })
    }
}
