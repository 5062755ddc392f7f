//! Buffer views that meshopt has compressed.

use meshoptimizer_rs::{Limits, Workspace, codec};

use super::document::{Checked, Meshopt};

/// The caller has checked the size.
pub(super) fn decode(packed: &Meshopt, bytes: &[u8]) -> Checked<Vec<u8>> {
    let (count, stride) = (packed.count, packed.byte_stride);
    // Even a constant stream takes a byte for every thousand.
    if count.saturating_mul(stride) > 1024 * bytes.len() {
        return Err("has meshopt data that states more than its bytes could hold".into());
    }
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let fault = |cause| format!("has broken meshopt data: {cause}");
    let mut data = match packed.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, bytes, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, bytes, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, bytes, workspace),
        other => return Err(format!("has the unknown meshopt mode {other:?}")),
    }
    .map_err(fault)?;
    match packed.filter.as_str() {
        "" | "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut data, count, stride, workspace),
        "QUATERNION" => codec::decode_filter_quat(&mut data, count, stride, workspace),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut data, count, stride, workspace),
        "COLOR" => codec::decode_filter_color(&mut data, count, stride, workspace),
        other => return Err(format!("has the unknown meshopt filter {other:?}")),
    }
    .map_err(fault)?;
    Ok(data)
}
