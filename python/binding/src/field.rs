//! The types of the library's fields, to and from plain Python values.

use std::str::FromStr;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};
use softshade::{
    Background, Color, ColorBy, Colormap, Cull, Falloff, Filter, Framing, Lens, LightKind, LightRig, Mapping,
    Projection, Reflection, Shading, ToneMap, Transform, Transparency, Unit, Weighting, Wrap,
};

use crate::error::{Failure, Result};

pub type Value<'py> = Bound<'py, PyAny>;

pub trait Field: Sized {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>>;

    /// `name` is for messages.
    fn from_python(name: &str, value: &Value<'_>) -> Result<Self>;
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
                self.into_bound_py_any(py)
            }

            fn from_python(_: &str, value: &Value<'_>) -> Result<Self> {
                Ok(value.extract()?)
            }
        }
    )*};
}

macro_rules! words {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
                self.to_string().into_bound_py_any(py)
            }

            fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
                parse(name, value)
            }
        }
    )*};
}

plain!(bool, u32, usize, f32, f64, String);
words!(
    Colormap, Cull, Falloff, Filter, Framing, Lens, LightKind, LightRig, Mapping, Reflection, Shading, ToneMap, Unit,
    Weighting, Wrap
);

fn parse<T: FromStr<Err = softshade::Error>>(name: &str, value: &Value<'_>) -> Result<T> {
    value.extract::<String>()?.parse().map_err(|error| Failure::renamed(error, |_| name.into()))
}

impl<T: Field> Field for Option<T> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.as_ref().map_or_else(|| Ok(py.None().into_bound(py)), |value| value.to_python(py))
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        (!value.is_none()).then(|| T::from_python(name, value)).transpose()
    }
}

impl<T: Field, const N: usize> Field for [T; N] {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        let items = self.iter().map(|item| item.to_python(py)).collect::<PyResult<Vec<_>>>()?;
        PyTuple::new(py, items).map(Bound::into_any)
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        let items = value.try_iter()?.map(|item| T::from_python(name, &item?)).collect::<Result<Vec<_>>>()?;
        items.try_into().map_err(|_| Failure::invalid(format!("{name} must have {N} parts")))
    }
}

impl Field for Color {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        <[f32; 3]>::from(*self).to_python(py)
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            parse(name, value)
        } else {
            <[f32; 3]>::from_python(name, value).map(Self::from)
        }
    }
}

impl Field for Transform {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.rows().to_python(py)
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        Field::from_python(name, value).map(Self::from_rows)
    }
}

/// A name, or the bytes of `f64` values, which are the vertices' until they meet a mesh that says otherwise.
impl Field for ColorBy {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        match self {
            Self::Vertices(values) | Self::Faces(values) => {
                Ok(PyBytes::new(py, &Vec::from_iter(values.values().flat_map(f64::to_ne_bytes))).into_any())
            }
            named => named.name().into_bound_py_any(py),
        }
    }

    fn from_python(_: &str, value: &Value<'_>) -> Result<Self> {
        Ok(match value.cast::<PyBytes>() {
            Ok(bytes) => {
                Self::Vertices(bytes.as_bytes().as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
            }
            Err(_) => value.extract::<String>()?.as_str().into(),
        })
    }
}

/// Pixels, or "auto".
impl Field for softshade::PointSize {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        if let Self::Pixels(pixels) = self { pixels.to_python(py) } else { "auto".into_bound_py_any(py) }
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        if value.eq("auto")? { Ok(Self::Auto) } else { f32::from_python(name, value).map(Self::Pixels) }
    }
}

/// A word, or a cut-out's threshold.
impl Field for Transparency {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        match self {
            Self::Cutout(threshold) => threshold.to_python(py),
            other => variant_name(other).to_python(py),
        }
    }

    fn from_python(name: &str, value: &Value<'_>) -> Result<Self> {
        match value.extract::<String>().as_deref() {
            Ok("blend") => Ok(Self::Blend),
            Ok("opaque") => Ok(Self::Opaque),
            Ok(word) => Err(Failure::invalid(format!("{name} must be blend, opaque or a threshold, not {word:?}"))),
            Err(_) => f32::from_python(name, value).map(Self::Cutout),
        }
    }
}

/// A colour, or a word.
pub fn background<'py>(py: Python<'py>, background: &Background) -> PyResult<Value<'py>> {
    match background {
        Background::Color(color) => color.to_python(py),
        Background::Backdrop(_) => "backdrop".into_bound_py_any(py),
        other => variant_name(other).to_python(py),
    }
}

/// The setting that makes this lens, and its value.
pub fn lens<'py>(py: Python<'py>, projection: &Projection) -> PyResult<Value<'py>> {
    match *projection {
        Projection::Perspective { fov } => ("fov", fov).into_bound_py_any(py),
        Projection::Orthographic { height } => ("orthographic_height", height).into_bound_py_any(py),
        Projection::Pinhole { fx, fy, cx, cy } => ("intrinsics", (fx, fy, cx, cy)).into_bound_py_any(py),
        other => (variant_name(&other), true).into_bound_py_any(py),
    }
}

fn variant_name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}
