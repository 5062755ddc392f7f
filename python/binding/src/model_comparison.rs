//! How the shapes of two models differ.

use std::sync::Arc;

use pyo3::prelude::*;
use softshade::Renderer;

use crate::error::Result;
use crate::images::{Pixels, pixels};
use crate::pool;
use crate::snapshot::Snapshot;

/// Whether they match, the largest change and its place, the tolerance, whether material was added, removed and
/// hidden, the best sides, and all that in words.
type Summary = (bool, f64, Option<[f64; 3]>, f64, [bool; 3], Vec<String>, String);

#[pyclass(frozen, module = "softshade._native")]
pub struct ModelComparison(Arc<softshade::ModelComparison>);

#[pymethods]
impl ModelComparison {
    #[new]
    fn new(py: Python<'_>, old: &Snapshot, new: &Snapshot, tolerance: Option<f64>) -> Result<Self> {
        let [old, new] = [old, new].map(Snapshot::clone);
        pool::run_interruptibly(py, move |interrupt| {
            let mut renderer = Renderer::new().with_interrupt(interrupt);
            let [old, new] = [&old, &new].map(|snapshot| &snapshot.loaded.scene);
            softshade::ModelComparison::new(&mut renderer, old, new, tolerance).map(|it| Self(it.into()))
        })
    }

    fn summary(&self) -> Summary {
        let Self(it) = self;
        let kinds = [it.has_added(), it.has_removed(), it.has_hidden()];
        (it.matches(), it.largest_change(), it.largest_change_at(), it.tolerance(), kinds, it.sides(), it.to_string())
    }

    fn pictures<'py>(&self, py: Python<'py>, size: [u32; 2]) -> Result<Vec<Pixels<'py>>> {
        let comparison = self.0.clone();
        let draw = move |interrupt| comparison.pictures(&mut Renderer::new().with_interrupt(interrupt), size);
        let pictures = pool::run_interruptibly(py, draw)?;
        pictures.into_iter().map(|picture| pixels(py, picture)).collect()
    }
}
