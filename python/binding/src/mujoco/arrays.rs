//! Copies of MuJoCo's arrays.

use bytemuck::Pod;
use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;

/// From a contiguous array that was viewed as bytes.
#[derive(Clone, Default)]
pub struct Rows<T>(pub Vec<T>);

impl<'py, T: Pod> FromPyObject<'_, 'py> for Rows<T> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(bytemuck::pod_collect_to_vec(array.extract::<PyReadonlyArrayDyn<'py, u8>>()?.as_slice()?)))
    }
}
