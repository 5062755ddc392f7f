//! A JSON list of views, with OpenCV's matrices.

use serde::Deserialize;
use softshade_core::error::{Error, Result};
use softshade_core::scene::{Camera, Lens, View};

use super::Read;
use super::calibration::{Calibration, Optics, whole_size};
use super::distortion::{self, Distortions, OtherKeys};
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
    let mut distortions = Distortions::default();
    let view = |(nth, entry): (usize, &Entry)| {
        let name = entry.name.clone().unwrap_or_else(|| View::numbered_name(nth, entries.len()));
        entry.view(&name, &mut distortions).map_err(|error| format!("view {name:?}: {error}"))
    };
    let views = entries.iter().enumerate().map(view).collect::<std::result::Result<_, _>>()?;
    Ok((views, distortions.warning()))
}

impl Entry {
    fn view(&self, name: &str, distortions: &mut Distortions) -> Result<View> {
        let (optics, world_to_camera) = (self.optics(distortions)?, self.world_to_camera.affine("world_to_camera")?);
        Calibration { name: name.into(), size: whole_size(self.size)?, optics, world_to_camera }.into_view()
    }

    fn optics(&self, distortions: &mut Distortions) -> Result<Optics> {
        let lens = distortion::lens(&[&self.others])?;
        let distortion = distortions.read(&[&self.others], lens);
        if lens == Lens::Equirectangular {
            return Ok(Optics::Panorama);
        }
        let Some(intrinsics) = &self.intrinsics else {
            let neither = || Error::invalid("K", "is missing, and so is orthographic_height; give one");
            return self.orthographic_height.map(Optics::Orthographic).ok_or_else(neither);
        };
        let is_zero = |part: f64| part.abs() <= Camera::MATRIX_ROUNDING;
        match intrinsics.numbers(3)[..] {
            [fx, skew, cx, below, fy, cy, x, y, one] if [below, x, y, one - 1.0].into_iter().all(is_zero) => {
                let skew = if is_zero(skew) { 0.0 } else { skew };
                Ok(Optics::Central { intrinsics: [fx, fy, cx, cy], skew, lens, distortion })
            }
            _ => Err(Error::invalid("K", "must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], row by row")),
        }
    }
}

/// A view to a line.
pub(super) fn write(views: &[Calibration], depth_scale: Option<f64>) -> String {
    let depth_scale = depth_scale.map(|scale| format!(r#", "depth_scale": {scale:?}"#)).unwrap_or_default();
    let line = |Calibration { name, size, optics, world_to_camera: [a, b, c] }: &Calibration| {
        let lens = match *optics {
            Optics::Central { intrinsics: [fx, fy, cx, cy], skew, lens, distortion } => {
                let mut keys = format!(r#""K": {:?}"#, [[fx, skew, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]]);
                keys.extend((lens != Lens::Pinhole).then(|| format!(r#", "lens": "{lens}""#)));
                let terms = distortion::shortest(&distortion);
                keys.extend((!terms.is_empty()).then(|| format!(r#", "distortion": {terms:?}"#)));
                keys
            }
            Optics::Orthographic(height) => format!(r#""orthographic_height": {height:?}"#),
            Optics::Panorama => format!(r#""lens": "{}""#, Lens::Equirectangular),
        };
        let (name, matrix) = (serde_json::Value::from(name.as_str()), [a, b, c, &[0.0, 0.0, 0.0, 1.0]]);
        format!(r#"  {{"name": {name}, "size": {size:?}, {lens}, "world_to_camera": {matrix:?}{depth_scale}}}"#)
    };
    format!("[\n{}\n]\n", Vec::from_iter(views.iter().map(line)).join(",\n"))
}
