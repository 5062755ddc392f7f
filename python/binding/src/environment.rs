//! Environment maps.

use numpy::{IntoPyArray, PyArray3, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::mesh::rows;
use crate::pool;

/// The map alone: its rotation and intensity are a scene's options.
#[pyclass(frozen, module = "softshade._native")]
pub struct Environment(pub softshade::Environment);

#[pymethods]
impl Environment {
    #[new]
    fn new(py: Python<'_>, size: [u32; 2], radiance: PyReadonlyArray1<'_, f32>) -> Result<Self> {
        let radiance = rows(&radiance)?;
        pool::run(py, || softshade::Environment::new(size, radiance).map(Self))
    }

    /// Whatever the option names. That remembers the latest file, and so prefilters it once.
    #[staticmethod]
    fn named(py: Python<'_>, name: &str) -> Result<Self> {
        let mut scene = softshade::Scene::default();
        pool::run(py, || softshade::Settings::new().set("environment", name)?.apply(&mut scene))?;
        scene.environment.map(Self).ok_or_else(|| Failure::invalid("environment must name a map"))
    }

    fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    fn radiance<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<f32>>> {
        let [width, height] = self.0.size().map(|side| side as usize);
        self.0.radiance().collect::<Vec<_>>().into_flattened().into_pyarray(py).reshape([height, width, 3])
    }
}

impl Environment {
    pub fn map_of(environment: &softshade::Environment) -> Self {
        let mut map = environment.clone();
        (map.rotation, map.intensity) = (0.0, 1.0);
        Self(map)
    }
}
