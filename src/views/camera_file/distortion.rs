//! Finding a lens and its distortion among the keys that a camera file has besides ours. No two tools name them alike.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use softshade_core::error::{Error, Result};
use softshade_core::scene::Lens;

pub(super) type OtherKeys = BTreeMap<String, Value>;

/// In the order of OpenCV's list.
pub(super) fn term_names(lens: Lens) -> &'static [&'static str] {
    if lens == Lens::Fisheye { &["k1", "k2", "k3", "k4"] } else { &["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"] }
}

/// As few as OpenCV takes.
pub(super) fn shortest(terms: &[f64; 8]) -> &[f64] {
    &terms[..[0, 4, 5].into_iter().find(|&count| terms[count..].iter().all(|&term| term == 0.0)).unwrap_or(8)]
}

/// The lens that the first key to speak of one names.
pub(super) fn lens(layers: &[&OtherKeys]) -> Result<Lens> {
    for (key, value) in layers.iter().flat_map(|keys| nested(keys)) {
        let (name, is_flag) = (plain(key), value.as_bool() == Some(true));
        let names_a_model = ["model", "type", "lens", "projection"].iter().any(|end| name.ends_with(end));
        let Some(text) = value.as_str().filter(|_| names_a_model).map(plain).or(is_flag.then_some(name)) else {
            continue;
        };
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if has(&["prism", "fisheye62", "omni", "doublesphere", "eucm", "division"]) {
            return Err(cannot_be_drawn(key, &value.to_string()));
        } else if has(&["fisheye", "equidist", "kannala"]) {
            return Ok(Lens::Fisheye);
        } else if has(&["equirect", "panoram", "spherical", "latlong"]) {
            return Ok(Lens::Equirectangular);
        }
    }
    Ok(Lens::Pinhole)
}

pub(super) fn cannot_be_drawn(key: &str, model: &str) -> Error {
    let known = "only OpenCV's pinhole and fisheye, panoramas and orthographic views can be drawn";
    Error::invalid(key.escape_debug().to_string(), format!("is {model:.40}, and {known}"))
}

/// Reads coefficients, and remembers the keys of those whose meaning is not sure.
#[derive(Default)]
pub(super) struct Distortions {
    ignored: BTreeSet<String>,
}

impl Distortions {
    /// An earlier layer of keys overrides a later one. Part of a distortion is no better than none.
    pub fn read(&mut self, layers: &[&OtherKeys], lens: Lens) -> [f64; 8] {
        let layers = Vec::from_iter(layers.iter().map(|keys| nested(keys)));
        let says = |word| {
            layers.iter().flatten().any(|(_, value)| value.as_str().is_some_and(|text| plain(text).contains(word)))
        };
        // In nerfstudio's model, k4 goes with the radius to the eighth. Only in OpenCV's is there a k5.
        let has = |name| layers.iter().flatten().any(|(key, _)| plain(key) == name);
        let is_k4_sure = lens == Lens::Fisheye || says("fullopencv") || says("rational") || has("k5") || has("k6");

        let (mut coefficients, mut keys) = ([0.0; 8], Vec::<&str>::new());
        let mut is_sure = lens != Lens::Equirectangular && !says("inverse");
        for layer in layers.iter().rev() {
            let mut stated = [false; 8];
            let lists = layer.iter().map(|(key, value)| (key, plain(key), numbers(value)));
            for (key, name, numbers) in lists.filter(|(_, name, numbers)| is_distortion(name, numbers.len())) {
                let names = terms(&name, numbers.len(), lens);
                for (nth, &number) in numbers.iter().enumerate() {
                    let term = names.get(nth).filter(|&&term| term != "k4" || is_k4_sure || numbers.len() >= 8);
                    match term_names(lens).iter().position(|known| term == Some(known)) {
                        Some(place) if !stated[place] => (coefficients[place], stated[place]) = (number + 0.0, true),
                        Some(place) => is_sure &= coefficients[place] == number,
                        None => is_sure &= number == 0.0,
                    }
                }
                keys.extend(numbers.iter().any(|&number| number != 0.0).then_some(*key));
            }
        }
        self.ignored
            .extend(keys.iter().filter(|_| !is_sure).map(|key| format!("{:.40}", key.escape_debug().to_string())));
        if is_sure { coefficients } else { [0.0; 8] }
    }

    pub fn warning(self) -> Option<String> {
        let keys = Vec::from_iter(self.ignored.into_iter().take(16));
        let message = "which is not plainly OpenCV's, so the views match only undistorted photographs";
        (!keys.is_empty()).then(|| format!("ignored the lens distortion {}, {message}", keys.join(", ")))
    }
}

/// What so many numbers under a key stand for, as far as that is known.
fn terms(name: &str, count: usize, lens: Lens) -> &'static [&'static str] {
    const SINGLE: [&str; 8] = ["k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2"];
    let (is_radial, most_radial) = (name == "k" || name.contains("radial"), if lens == Lens::Fisheye { 4 } else { 3 });
    match SINGLE.iter().position(|&term| term == name) {
        Some(place) => &SINGLE[place..=place],
        None if is_radial => &SINGLE[..if count <= most_radial { count } else { 0 }],
        None if name == "p" || name.contains("tangential") => &SINGLE[6..],
        // As nerfstudio orders them.
        None if name == "distortionparams" && count == 6 => &["k1", "k2", "k3", "k4", "p1", "p2"],
        None if [4, 5, 8, 12, 14].contains(&count) => term_names(lens),
        None => &[],
    }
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

/// Whether so many numbers under a key are coefficients of some kind.
fn is_distortion(name: &str, count: usize) -> bool {
    match name.as_bytes() {
        [b'k' | b'p' | b's', b'1'..=b'6'] if count == 1 => true,
        b"sx1" | b"sy1" | b"taux" | b"tauy" | b"xi" | b"kc" | b"radial" | b"tangential" => true,
        // One number under these is a distance, nine under `k` a camera matrix, and three under `p` a point.
        b"d" | b"dist" | b"dists" | b"camd" | b"camdist" | b"coeffs" => count > 1,
        b"k" => (2..9).contains(&count),
        b"p" => count == 2,
        _ => {
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            has(&["distort", "distcoef", "distparam", "distvec", "radialcoef", "tangentialcoef"])
                && !has(&["undistort"])
        }
    }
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
