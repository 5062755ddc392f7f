//! The library's objects for a list of Python's, kept from frame to frame, and made again only where they changed.
//!
//! An object, a mesh or a material may be in any number of scenes, and a list tells nobody when it changes. So each
//! counts its own changes, and a scene compares the counts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use softshade::{ColorBy, NormalOptions, Weighting};

use crate::field::Value;
use crate::mesh::Mesh;
use crate::parts::{Material, Object};

/// The base of Python's objects, meshes and materials.
#[pyclass(frozen, subclass, module = "softshade._native")]
pub struct Tracked {
    changes: Arc<AtomicU64>,
}

#[pymethods]
impl Tracked {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self { changes: Arc::default() }
    }

    /// A copy counts for itself.
    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Bound<'py, PyTuple> {
        PyTuple::empty(py)
    }

    /// To be called after each change.
    fn _changed(&self) {
        self.changes.fetch_add(1, Relaxed);
    }
}

/// Something that an object was made from, with its count of changes at the time.
struct Source {
    changes: Arc<AtomicU64>,
    seen: u64,
}

impl Source {
    fn of(part: &Value<'_>) -> PyResult<Self> {
        let changes = part.cast::<Tracked>()?.get().changes.clone();
        Ok(Self { seen: changes.load(Relaxed), changes })
    }
}

#[derive(Default)]
pub struct Objects {
    pub made: Vec<softshade::Object>,
    /// For each of those: Python's object, and then its mesh and materials.
    sources: Vec<Vec<Source>>,
}

impl Objects {
    /// Gives the number that it had to make. It runs no Python, so no other thread changes anything meanwhile.
    pub fn follow(&mut self, list: &Bound<'_, PyList>) -> PyResult<usize> {
        self.made.truncate(list.len());
        self.sources.truncate(list.len());
        let mut count = 0;
        for (nth, item) in list.iter().enumerate() {
            if self.sources.get(nth).is_some_and(|sources| are_current(sources, &item)) {
                continue;
            }
            let (object, sources) = make(&item).map_err(|_| not_an_object(nth, &item))?;
            if nth < self.made.len() {
                (self.made[nth], self.sources[nth]) = (object, sources);
            } else {
                self.made.push(object);
                self.sources.push(sources);
            }
            count += 1;
        }
        Ok(count)
    }
}

fn are_current(sources: &[Source], item: &Value<'_>) -> bool {
    item.cast::<Tracked>().is_ok_and(|item| Arc::ptr_eq(&item.get().changes, &sources[0].changes))
        && sources.iter().all(|source| source.changes.load(Relaxed) == source.seen)
}

/// From the attributes of `_object.py` and `_mesh.py`.
fn make<'py>(item: &Value<'py>) -> PyResult<(softshade::Object, Vec<Source>)> {
    let (py, mut sources) = (item.py(), Vec::new());
    let mut native = |part: &Value<'py>| {
        sources.push(Source::of(part)?);
        part.getattr(intern!(py, "_native"))
    };
    let mut object = native(item)?.cast::<Object>()?.get().0.clone();
    let mesh = item.getattr(intern!(py, "_mesh"))?;
    object.mesh = native(&mesh)?.cast::<Mesh>()?.get().0.clone();
    object.materials = match item.getattr(intern!(py, "_materials"))?.extract::<Option<Vec<Value<'py>>>>()? {
        Some(materials) => {
            materials.iter().map(|it| Ok(native(it)?.cast::<Material>()?.get().0.clone())).collect::<PyResult<_>>()?
        }
        None => softshade::Object::new(object.mesh.clone()).materials,
    };
    if let Some(ColorBy::Vertices(values)) = &object.color_by
        && values.values().len() != object.mesh.positions().len()
        && values.values().len() == object.mesh.faces().len()
    {
        object.color_by = Some(ColorBy::Faces(values.clone()));
    }
    if object.normals == NormalOptions::default() && mesh.getattr(intern!(py, "_has_stale_normals"))?.is_truthy()? {
        // Any option has normals generated, whatever the mesh brought.
        object.normals.weighting = Some(Weighting::default());
    }
    Ok((object, sources))
}

fn not_an_object(nth: usize, item: &Value<'_>) -> PyErr {
    let kind = item.get_type().name().map_or_else(|_| "that".into(), |name| name.to_string());
    PyTypeError::new_err(format!("objects[{nth}] must be a softshade.Object, not {kind}"))
}
