//! Reading a list of numbers from NumPy's .npy format.

use half::f16;
use softshade_core::mesh::Scalars;

/// Takes an array of any real type and byte order, with at most one axis longer than 1. A fault is a sentence's end.
pub(super) fn read(bytes: &[u8]) -> Result<Scalars, String> {
    let (header, body) = split(bytes).ok_or("is no NumPy array, as `numpy.save` writes")?;
    let entry = |key: &str, [open, close]: [char; 2]| {
        let (_, rest) = header.split_once(&format!("'{key}':"))?;
        Some(rest.trim_start().strip_prefix(open)?.split_once(close)?.0)
    };
    let sides = entry("shape", ['(', ')']).and_then(|shape| {
        let sides = shape.split(',').map(|side| side.trim().trim_end_matches('L')).filter(|side| !side.is_empty());
        sides.map(|side| side.parse().ok()).collect::<Option<Vec<usize>>>()
    });
    let count = match *Vec::from_iter(sides.ok_or("has a damaged header")?.into_iter().filter(|&side| side != 1)) {
        [] => 1,
        [count] => count,
        [rows, columns, ..] => return Err(format!("must hold one number to a row, not {rows} rows of {columns}")),
    };

    let (order, kind) = entry("descr", ['\''; 2]).and_then(|kind| kind.split_at_checked(1)).unwrap_or_default();
    macro_rules! numbers {
        ($type:ty, $to_float:expr) => {{
            let from_bytes = if order == ">" { <$type>::from_be_bytes } else { <$type>::from_le_bytes };
            let numbers = body.as_chunks().0.get(..count).ok_or("is cut short")?;
            numbers.iter().copied().map(from_bytes).map($to_float).collect()
        }};
    }
    Ok(match kind {
        "b1" | "u1" => numbers!(u8, f32::from),
        "i1" => numbers!(i8, f32::from),
        "u2" => numbers!(u16, f32::from),
        "i2" => numbers!(i16, f32::from),
        "u4" => numbers!(u32, f64::from),
        "i4" => numbers!(i32, f64::from),
        "u8" => numbers!(u64, |number| number as f64),
        "i8" => numbers!(i64, |number| number as f64),
        "f2" => numbers!(f16, f32::from),
        "f4" => numbers!(f32, f32::from),
        "f8" => numbers!(f64, f64::from),
        _ => return Err("must hold plain real numbers, as `array.astype(float)` gives".into()),
    })
}

/// The header's text, and the numbers.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, body) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, body))
}
