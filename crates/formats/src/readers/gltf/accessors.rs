//! The one way that numbers leave a glTF's buffers: strided, sparse, normalised or quantized.

use super::buffers::Buffers;
use super::document::{Accessor, Checked, Document, pick};
use crate::readers::scalar::Scalar;
use crate::text::excerpt;

/// Each element's first `N` numbers. Those that it lacks are 1, as a colour's alpha is.
pub(super) fn read<const N: usize, T>(
    document: &Document,
    buffers: &Buffers<'_>,
    number: usize,
    convert: impl Fn([f64; N]) -> T,
) -> Checked<Vec<T>> {
    let accessor = pick(&document.accessors, number, "accessor")?;
    let (scalar, width) = (scalar(accessor.component_type)?, width(accessor)?);
    let fault = |cause: &str| format!("accessor {number} {cause}");
    if width < N.min(3) {
        return Err(fault(&format!("is of type {}, too short for its use", accessor.r#type)));
    }
    let element = |bytes: &[u8]| {
        convert(std::array::from_fn(|part| {
            if part < width {
                normalized(accessor, scalar.read(&bytes[part * scalar.size()..], false).unwrap_or(0.0))
            } else {
                1.0
            }
        }))
    };
    let size = width * scalar.size();
    let elements = |view: usize, offset: usize, count: usize, size: usize, stride: usize| {
        let bytes = buffers.view(view)?.get(offset..).unwrap_or_default();
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        Checked::Ok(bytes.get(..needed).ok_or_else(|| fault("reaches past the end of its buffer view"))?.chunks(stride))
    };

    let mut values: Vec<T> = match accessor.buffer_view {
        Some(view) => {
            let stride = pick(&document.buffer_views, view, "buffer view")?.byte_stride.max(size);
            elements(view, accessor.byte_offset, accessor.count, size, stride)?.map(element).collect()
        }
        // No bytes back these zeros, so the file's own size bounds them.
        None if accessor.count > 64 * buffers.total_bytes => {
            return Err(fault("states more elements than the file could describe"));
        }
        None => (0..accessor.count).map(|_| convert([0.0; N])).collect(),
    };
    if let Some(sparse) = &accessor.sparse {
        let index = self::scalar(sparse.indices.component_type)?;
        let places =
            elements(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count, index.size(), index.size())?;
        for (place, bytes) in
            places.zip(elements(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count, size, size)?)
        {
            let place = index.read(place, false).unwrap_or(0.0) as usize;
            *values.get_mut(place).ok_or_else(|| fault("has a sparse index out of range"))? = element(bytes);
        }
    }
    Ok(values)
}

/// The last number of a scalar accessor, without reading the rest.
pub(super) fn last(document: &Document, buffers: &Buffers<'_>, number: usize) -> Option<f64> {
    let accessor = document.accessors.get(number)?;
    let (view, scalar) = (accessor.buffer_view?, scalar(accessor.component_type).ok()?);
    let stride = document.buffer_views.get(view)?.byte_stride.max(scalar.size());
    let offset = accessor.count.checked_sub(1)?.checked_mul(stride)?.checked_add(accessor.byte_offset)?;
    scalar.read(buffers.view(view).ok()?.get(offset..)?, false)
}

/// How many elements reading it takes.
pub(super) fn cost(document: &Document, number: usize) -> Checked<u64> {
    let accessor = pick(&document.accessors, number, "accessor")?;
    Ok(accessor.count.max(accessor.sparse.as_ref().map_or(0, |sparse| sparse.count)) as u64)
}

pub(super) fn normalized(accessor: &Accessor, value: f64) -> f64 {
    match scalar(accessor.component_type).ok().and_then(Scalar::whole) {
        Some(whole) if accessor.normalized => (value / whole).max(-1.0),
        _ => value,
    }
}

fn scalar(component_type: u32) -> Checked<Scalar> {
    Ok(match component_type {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5124 => Scalar::I32,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        other => return Err(format!("has an accessor of the unknown component type {other}")),
    })
}

pub(super) fn width(accessor: &Accessor) -> Checked<usize> {
    Ok(match accessor.r#type.as_str() {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" => 4,
        "MAT4" => 16,
        other => return Err(format!("has an accessor of the unusable type {}", excerpt(other))),
    })
}
