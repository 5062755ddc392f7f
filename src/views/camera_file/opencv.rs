//! A JSON list of views, with OpenCV's matrices.

use serde::Deserialize;
use softshade_core::error::{Error, Result};
use softshade_core::scene::{Camera, View};

use super::Read;
use super::calibration::{Calibration, Lens, whole_size};
use super::distortion::{self, OtherKeys};
use super::matrix::Matrix;

#[derive(Deserialize)]
#[serde(expecting = "a view, with size, K and world_to_camera")]
struct Entry {
    name: Option<String>,
    size: [f64; 2],
    #[serde(rename = "K")]
    intrinsics: Option<Matrix>,
    orthographic_height: Option<f64>,
    world_to_camera: Matrix,
    /// Data sets add their own.
    #[serde(flatten)]
    others: OtherKeys,
}

pub(super) fn read(text: &str) -> Read {
    let entries: Vec<Entry> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let view = |(nth, entry): (usize, &Entry)| {
        let name = entry.name.clone().unwrap_or_else(|| View::numbered_name(nth, entries.len()));
        entry.view(&name).map_err(|error| format!("view {name:?}: {error}"))
    };
    let views = entries.iter().enumerate().map(view).collect::<std::result::Result<_, _>>()?;
    Ok((views, distortion::warning(entries.iter().map(|entry| &entry.others))))
}

impl Entry {
    fn view(&self, name: &str) -> Result<View> {
        let (lens, world_to_camera) = (self.lens()?, self.world_to_camera.affine("world_to_camera")?);
        Calibration { name: name.into(), size: whole_size(self.size)?, lens, world_to_camera }.into_view()
    }

    fn lens(&self) -> Result<Lens> {
        distortion::refuse_wide_lens(&self.others)?;
        let Some(intrinsics) = &self.intrinsics else {
            let neither = || Error::invalid("K", "is missing, and so is orthographic_height; give one");
            return self.orthographic_height.map(Lens::Orthographic).ok_or_else(neither);
        };
        let are_zero = |parts: [f64; 5]| parts.iter().all(|part| part.abs() <= Camera::MATRIX_ROUNDING);
        match intrinsics.numbers(3)[..] {
            [fx, skew, cx, below, fy, cy, x, y, one] if are_zero([skew, below, x, y, one - 1.0]) => {
                Ok(Lens::Pinhole([fx, fy, cx, cy]))
            }
            _ => Err(Error::invalid("K", "must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], row by row and with no skew")),
        }
    }
}

/// A view to a line.
pub(super) fn write(views: &[Calibration], depth_scale: Option<f64>) -> String {
    let depth_scale = depth_scale.map(|scale| format!(r#", "depth_scale": {scale:?}"#)).unwrap_or_default();
    let line = |Calibration { name, size, lens, world_to_camera: [a, b, c] }: &Calibration| {
        let lens = match *lens {
            Lens::Pinhole([fx, fy, cx, cy]) => format!(r#""K": {:?}"#, [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]]),
            Lens::Orthographic(height) => format!(r#""orthographic_height": {height:?}"#),
        };
        let (name, matrix) = (serde_json::Value::from(name.as_str()), [a, b, c, &[0.0, 0.0, 0.0, 1.0]]);
        format!(r#"  {{"name": {name}, "size": {size:?}, {lens}, "world_to_camera": {matrix:?}{depth_scale}}}"#)
    };
    format!("[\n{}\n]\n", Vec::from_iter(views.iter().map(line)).join(",\n"))
}
