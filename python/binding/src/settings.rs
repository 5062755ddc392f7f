//! The options that the command and the package share.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};
use softshade::Value;

use crate::environment::Environment;
use crate::error::Result;
use crate::parts::Texture;
use crate::pool;
use crate::shader::Shader;

#[pyclass(frozen, module = "softshade._native")]
pub struct Settings(pub softshade::Settings);

#[pymethods]
impl Settings {
    #[new]
    fn new() -> Self {
        Self(softshade::Settings::new())
    }

    /// These settings with more, whose values are booleans, numbers, strings, lists, textures and environments.
    fn replace(&self, options: &Bound<'_, PyDict>) -> Result<Self> {
        let named = |(name, given): (Bound<'_, PyAny>, _)| Ok((name.extract()?, value(&given)?));
        let given = options.iter().map(named).collect::<PyResult<Vec<(String, Value)>>>()?;
        // Text may name a file, which is read now.
        let has_text = given.iter().any(|(_, value)| matches!(value, Value::Text(_)));
        let set_all = || {
            let mut settings = self.0.clone();
            given.into_iter().try_for_each(|(name, value)| settings.set(&name, value).map(drop))?;
            Ok(Self(settings))
        };
        if has_text { pool::run(options.py(), set_all) } else { Ok(set_all()?) }
    }

    fn check(&self, py: Python<'_>) -> Result<()> {
        pool::run(py, || self.0.check())
    }
}

pub fn value(given: &Bound<'_, PyAny>) -> PyResult<Value> {
    if let Ok(items) = given.cast::<PyList>() {
        items.iter().map(|item| value(&item)).collect::<PyResult<_>>().map(Value::List)
    } else if let Ok(texture) = given.cast::<Texture>() {
        Ok(Value::Texture(texture.get().0.clone()))
    } else if let Ok(shader) = given.cast::<Shader>() {
        Ok(Value::Shader(shader.get().0.clone()))
    } else if let Ok(environment) = given.cast::<Environment>() {
        Ok(Value::Environment(environment.get().0.clone()))
    } else if given.is_instance_of::<PyBool>() {
        given.extract().map(Value::Bool)
    } else if given.is_instance_of::<PyString>() {
        given.extract().map(Value::Text)
    } else {
        given.extract().map(Value::Number)
    }
}

/// Each setting's name, what it acts on, its help, and the kind of its value.
#[pyfunction]
pub fn setting_table() -> Vec<(&'static str, String, &'static str, String)> {
    let rows = softshade::Settings::all().iter();
    rows.map(|row| (row.name(), format!("{:?}", row.acts_on()), row.help(), format!("{:?}", row.kind()))).collect()
}
