//! Finding a lens's distortion among the keys that a camera file has besides ours. No two tools name it alike.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use softshade_core::error::{Error, Result};

pub(super) type OtherKeys = BTreeMap<String, Value>;

/// For views that have these keys, if any coefficient is not zero.
pub(super) fn warning<'a>(views: impl IntoIterator<Item = &'a OtherKeys>) -> Option<String> {
    let all = views.into_iter().flat_map(nested);
    let keys = BTreeSet::from_iter(all.filter(|&(key, value)| distorts(key, value)).map(|(key, _)| key));
    let keys = Vec::from_iter(keys.into_iter().take(16).map(|key| format!("{:.40}", key.escape_debug().to_string())));
    let message = "which cannot be drawn, so the views match only undistorted photographs";
    (!keys.is_empty()).then(|| format!("ignored the lens distortion {}, {message}", keys.join(", ")))
}

/// A fisheye or a panorama is no pinhole even where its coefficients are zero.
pub(super) fn refuse_wide_lens(view: &OtherKeys) -> Result<()> {
    const WIDE: [&str; 9] =
        ["fisheye", "equidist", "kannala", "equirect", "panoram", "spherical", "omni", "doublesphere", "latlong"];
    for (key, value) in nested(view) {
        let (name, is_wide) = (plain(key), |text: &str| WIDE.iter().any(|word| text.contains(word)));
        let says_so = match value {
            Value::Bool(is_so) => *is_so && is_wide(&name),
            Value::String(model) => {
                ["model", "type", "lens", "projection"].iter().any(|end| name.ends_with(end)) && is_wide(&plain(model))
            }
            _ => false,
        };
        if says_so {
            return Err(Error::invalid(key.escape_debug().to_string(), cannot_be_drawn(&value.to_string())));
        }
    }
    Ok(())
}

pub(super) fn cannot_be_drawn(model: &str) -> String {
    format!("is {model:.40}, and only pinhole and orthographic views can be drawn")
}

/// With the keys of the objects within, as in `"intrinsics": {"k1": 0.1}`.
fn nested(keys: &OtherKeys) -> Vec<(&str, &Value)> {
    let (mut all, mut next) = (Vec::from_iter(keys.iter().map(|(key, value)| (key.as_str(), value))), 0);
    while let Some(&(_, value)) = all.get(next) {
        all.extend(value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value)));
        next += 1;
    }
    all
}

fn distorts(key: &str, value: &Value) -> bool {
    let (name, numbers) = (plain(key), numbers(value));
    let is_named = match name.as_bytes() {
        [b'k' | b'p' | b's', b'1'..=b'6'] if numbers.len() == 1 => true,
        b"sx1" | b"sy1" | b"taux" | b"tauy" | b"xi" | b"kc" | b"radial" | b"tangential" => true,
        // One number under these is a distance, nine under `k` a camera matrix, and three under `p` a point.
        b"d" | b"dist" | b"dists" | b"camd" | b"camdist" | b"coeffs" => numbers.len() > 1,
        b"k" => (2..9).contains(&numbers.len()),
        b"p" => numbers.len() == 2,
        _ => {
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            has(&["distort", "distcoef", "distparam", "distvec", "radialcoef", "tangentialcoef"])
                && !has(&["undistort"])
        }
    };
    is_named && numbers.iter().any(|&number| number != 0.0)
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        // OpenCV and ROS write a matrix as its `rows`, `cols` and `data`.
        Value::Object(keys) => keys.get("data").map_or_else(|| keys.values().flat_map(numbers).collect(), numbers),
        Value::String(text) => text.split([' ', ',', '[', ']']).flat_map(str::parse).collect(),
        _ => Vec::from_iter(value.as_f64()),
    }
}

/// `distCoeffs` is `dist_coeffs`.
fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
