//! How the shapes of two models differ.

use pyo3::prelude::*;

use crate::error::Result;
use crate::images::{Pixels, pixels};
use crate::interrupt;
use crate::scene::Scene;

/// Whether they match, the largest change and its place, the tolerance, whether material was added, removed and
/// hidden, the best sides, and all that in words.
type Summary = (bool, f64, Option<[f64; 3]>, f64, [bool; 3], Vec<String>, String);

#[pyclass(frozen, module = "softshade._native")]
pub struct ModelComparison(softshade::ModelComparison);

#[pymethods]
impl ModelComparison {
    #[new]
    fn new(py: Python<'_>, old: &Scene, new: &Scene, tolerance: Option<f64>) -> Result<Self> {
        interrupt::run(py, |renderer| softshade::ModelComparison::new(renderer, &old.0.scene, &new.0.scene, tolerance))
            .map(Self)
    }

    fn summary(&self) -> Summary {
        let Self(it) = self;
        let kinds = [it.has_added(), it.has_removed(), it.has_hidden()];
        (it.matches(), it.largest_change(), it.largest_change_at(), it.tolerance(), kinds, it.sides(), it.to_string())
    }

    fn pictures<'py>(&self, py: Python<'py>, size: [u32; 2]) -> Result<Vec<Pixels<'py>>> {
        let pictures = interrupt::run(py, |renderer| self.0.pictures(renderer, size))?;
        pictures.into_iter().map(|picture| pixels(py, picture)).collect()
    }
}
