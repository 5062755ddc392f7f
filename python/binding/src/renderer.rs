//! Drawing into NumPy's memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::PyReadwriteArray1;
use pyo3::prelude::*;
use softshade::{Buffer, Hit, Output, View};

use crate::cameras::{self, NamedView};
use crate::error::Result;
use crate::parts::Camera;
use crate::pool;
use crate::scene::Scene;

type HitFields = (usize, usize, Option<usize>, [f32; 3], [f64; 3], [f32; 3], bool, bool);

/// A scene's renderers, which keep their buffers and caches between frames: one for each thread that draws at once.
#[pyclass(frozen, module = "softshade._native")]
pub struct Renderer {
    idle: Mutex<Vec<softshade::Renderer>>,
}

#[pymethods]
impl Renderer {
    #[new]
    fn new() -> Self {
        Self { idle: Mutex::default() }
    }

    /// Each array holds the bytes of one output, for all of the views.
    fn render(
        &self,
        py: Python<'_>,
        scene: &Scene,
        views: Vec<NamedView<Py<Camera>>>,
        mut arrays: Vec<(String, PyReadwriteArray1<'_, u8>)>,
    ) -> Result<()> {
        let views: Vec<View> = views.into_iter().map(cameras::from_python).collect();
        let mut buffers = Vec::new();
        for (output, array) in &mut arrays {
            buffers.push(Buffer::from_bytes(output.parse::<Output>()?, array.as_slice_mut().map_err(PyErr::from)?));
        }
        self.lend(py, |renderer| renderer.render_views(&scene.0.scene, &views, buffers))
    }

    fn pick(&self, py: Python<'_>, scene: &Scene, pixel: [u32; 2]) -> Result<Option<HitFields>> {
        let hit = self.lend(py, |renderer| renderer.pick(&scene.0.scene, pixel))?;
        Ok(hit.map(|Hit { object, face, triangle, weights, position, normal, back, .. }| {
            (object, face.unwrap_or(0), triangle, weights, position, normal, back, face.is_none())
        }))
    }

    fn prepare(&self, py: Python<'_>, scene: &Scene) -> Result<()> {
        let (mut renderer, scene) = (self.idle(py).pop().unwrap_or_default(), scene.0.scene.clone());
        let renderer = pool::run_interruptibly(py, move |_| renderer.prepare(&scene).map(|()| renderer))?;
        self.idle(py).push(renderer);
        Ok(())
    }
}

impl Renderer {
    fn lend<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut softshade::Renderer) -> softshade::Result<T> + Send,
    ) -> Result<T> {
        let mut renderer = self.idle(py).pop().unwrap_or_default();
        let result = pool::run(py, || work(&mut renderer));
        self.idle(py).push(renderer);
        result
    }

    /// Locked only with the GIL held, and so never across a fork.
    fn idle(&self, _: Python<'_>) -> MutexGuard<'_, Vec<softshade::Renderer>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
