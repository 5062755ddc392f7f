//! How the shapes of two models differ.

use pyo3::prelude::*;
use softshade::Renderer;

use crate::error::Result;
use crate::images::{Pixels, pixels};
use crate::pool;
use crate::scene::Scene;

/// Whether they match, the largest change and its place, the tolerance, whether material was added and whether any
/// was removed, the best sides, and all that in words.
type Summary = (bool, f64, Option<[f64; 3]>, f64, [bool; 2], Vec<String>, String);

#[pyclass(frozen, module = "softshade._native")]
pub struct ModelComparison(softshade::ModelComparison);

#[pymethods]
impl ModelComparison {
    #[new]
    fn new(py: Python<'_>, old: &Scene, new: &Scene, tolerance: Option<f64>) -> Result<Self> {
        let compare = || softshade::ModelComparison::new(&mut Renderer::new(), &old.0.scene, &new.0.scene, tolerance);
        pool::run(py, compare).map(Self)
    }

    fn summary(&self) -> Summary {
        let Self(it) = self;
        let kinds = [it.has_added(), it.has_removed()];
        (it.matches(), it.largest_change(), it.largest_change_at(), it.tolerance(), kinds, it.sides(), it.to_string())
    }

    fn pictures<'py>(&self, py: Python<'py>, size: [u32; 2]) -> Result<Vec<Pixels<'py>>> {
        let pictures = pool::run(py, || self.0.pictures(&mut Renderer::new(), size))?;
        pictures.into_iter().map(|picture| pixels(py, picture)).collect()
    }
}
