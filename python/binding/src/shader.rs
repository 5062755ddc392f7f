//! Compiled shaders, and their uniforms' values.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use softshade::Uniform;
use softshade_core::snapshot;

use crate::error::Result;
use crate::field::{Field, Value};
use crate::{pool, settings};

#[pyclass(frozen, eq, module = "softshade._native")]
#[derive(PartialEq)]
pub struct Shader(pub softshade::Shader);

#[pymethods]
impl Shader {
    /// A pickled one.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        pool::run(py, || snapshot::from_bytes("shader", bytes)).map(Self)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (snapshot::to_bytes("shader", &self.0),)
    }

    /// From GLSL or its path. Source may have a name, for messages.
    #[staticmethod]
    #[pyo3(signature = (text, is_vertex, name = None))]
    fn compile(py: Python<'_>, text: &str, is_vertex: bool, name: Option<&str>) -> Result<Self> {
        let compile = || match name {
            Some(name) if is_vertex => softshade::vertex_shader(name, text),
            Some(name) => softshade::fragment_shader(name, text),
            None => softshade::Value::from(text).to_shader(is_vertex),
        };
        pool::run(py, compile).map(Self)
    }

    fn uniforms(&self) -> Vec<&str> {
        self.0.uniforms().collect()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

impl Field for softshade::Shader {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        Bound::new(py, Shader(self.clone())).map(Bound::into_any)
    }

    fn from_python(_: &str, value: &Value<'_>) -> Result<Self> {
        Ok(value.cast::<Shader>().map_err(PyErr::from)?.get().0.clone())
    }
}

/// They are given as for the setting, and read as a dict of numbers, tuples and textures.
impl Field for BTreeMap<String, Uniform> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        let all = PyDict::new(py);
        for (name, uniform) in self {
            match uniform {
                Uniform::Numbers(numbers) if numbers.len() == 1 => all.set_item(name, numbers[0])?,
                Uniform::Numbers(numbers) => all.set_item(name, PyTuple::new(py, numbers)?)?,
                Uniform::Texture(texture) => all.set_item(name, texture.to_python(py)?)?,
                _ => {}
            }
        }
        Ok(all.into_any())
    }

    fn from_python(_: &str, value: &Value<'_>) -> Result<Self> {
        Ok(settings::value(value)?.to_uniforms()?.into_iter().collect())
    }
}
