//! Reading a `transforms.json`.

use std::collections::{BTreeSet, HashSet};

use glam::{DMat3, DVec3};
use serde::Deserialize;

use super::ORTHOGRAPHIC;
use crate::error::{Error, Result, require};
use crate::scene::{Transform, View};
use crate::views::camera_file::calibration::{Calibration, Lens, whole_size};
use crate::views::camera_file::matrix::Matrix;

/// That of NeRF's own synthetic scenes, whose files state none.
const NERF_SIZE: [u32; 2] = [800, 800];

#[derive(Deserialize)]
struct File {
    frames: Option<Vec<Frame>>,
    #[serde(flatten)]
    lens: LensKeys,
}

#[derive(Deserialize)]
#[serde(expecting = "a frame, with a transform_matrix")]
struct Frame {
    name: Option<String>,
    file_path: Option<String>,
    transform_matrix: Matrix,
    #[serde(flatten)]
    lens: LensKeys,
}

#[derive(Deserialize)]
struct LensKeys {
    camera_model: Option<String>,
    is_fisheye: Option<bool>,
    w: Option<f64>,
    h: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    k1: Option<f64>,
    k2: Option<f64>,
    k3: Option<f64>,
    k4: Option<f64>,
    p1: Option<f64>,
    p2: Option<f64>,
}

/// `size` is for frames that state none.
pub fn read(text: &str, size: Option<[u32; 2]>, warn: impl FnOnce(String)) -> std::result::Result<Vec<View>, String> {
    let File { frames, lens: shared } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let frames = frames.ok_or("must be a list of views, in [ and ], or a transforms.json, which has `frames`")?;
    let lenses = frames.iter().map(|frame| &frame.lens).chain([&shared]);
    let distortion = Vec::from_iter(BTreeSet::from_iter(lenses.flat_map(LensKeys::distortion)));
    if !distortion.is_empty() {
        warn(format!(
            "ignored the lens distortion {}, so the views match undistorted photographs",
            distortion.join(", ")
        ));
    }
    let view = |(frame, name): (&Frame, String)| {
        frame.view(&name, &shared, size).map_err(|error| format!("view {name:?}: {error}"))
    };
    frames.iter().zip(names(&frames)).map(view).collect()
}

/// The first of these that tells all frames apart: their own names, their pictures' names, those pictures' whole
/// paths, and numbers.
fn names(frames: &[Frame]) -> Vec<String> {
    let ways: [fn(&Frame) -> Option<String>; 3] = [
        |frame| frame.name.clone(),
        |frame| Some(frame.path_parts()?.pop()?.into()),
        |frame| Some(frame.path_parts()?.join("_")),
    ];
    let mut lists = ways.into_iter().filter_map(|way| frames.iter().map(way).collect::<Option<Vec<_>>>());
    let numbers = || (0..frames.len()).map(|nth| View::numbered_name(nth, frames.len())).collect();
    lists.find(|names| HashSet::<&String>::from_iter(names).len() == names.len()).unwrap_or_else(numbers)
}

impl Frame {
    /// Without a picture's extension. NeRF's own paths have none, and may have other dots.
    fn path_parts(&self) -> Option<Vec<&str>> {
        let path = self.file_path.as_deref()?;
        let is_picture = |extension: &str| image::ImageFormat::from_extension(extension).is_some();
        let stem = path.rsplit_once('.').filter(|(_, extension)| is_picture(extension)).map_or(path, |(stem, _)| stem);
        let parts = Vec::from_iter(stem.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)));
        (!parts.is_empty()).then_some(parts)
    }

    fn view(&self, name: &str, shared: &LensKeys, size: Option<[u32; 2]>) -> Result<View> {
        let key = |get: fn(&LensKeys) -> Option<f64>| get(&self.lens).or(get(shared));
        let size = match (key(|lens| lens.w), key(|lens| lens.h), size) {
            (Some(width), Some(height), _) => whole_size([width, height])?,
            (None, None, Some(size)) => size,
            (None, None, None) if key(|lens| lens.fl_x.or(lens.fl_y).or(lens.cx).or(lens.cy)).is_none() => NERF_SIZE,
            _ => return Err(Error::invalid("w and h", "must both be there, or else the pictures' size be given")),
        };
        let [width, height] = size.map(f64::from);
        let focal = |side: f64, radians: Option<f64>| Some(side / 2.0 / libm::tan(radians? / 2.0));
        let [fx, fy] = [&self.lens, shared]
            .into_iter()
            .find_map(|lens| {
                let fx = lens.fl_x.or(focal(width, lens.camera_angle_x));
                let fy = lens.fl_y.or(focal(height, lens.camera_angle_y));
                Some([fx.or(fy)?, fy.or(fx)?])
            })
            .ok_or_else(|| Error::invalid("fl_x", "is missing, and so is camera_angle_x; give one"))?;
        let (cx, cy) = (key(|lens| lens.cx).unwrap_or(width / 2.0), key(|lens| lens.cy).unwrap_or(height / 2.0));

        let mut world_to_camera = self.world_to_camera()?;
        let is_fisheye = self.lens.is_fisheye.or(shared.is_fisheye) == Some(true);
        let model = self.lens.camera_model.as_deref().or(shared.camera_model.as_deref());
        let lens = match if is_fisheye { "OPENCV_FISHEYE" } else { model.unwrap_or("PINHOLE") } {
            "PINHOLE" | "SIMPLE_PINHOLE" | "OPENCV" | "FULL_OPENCV" | "RADIAL" | "SIMPLE_RADIAL" => {
                Lens::Pinhole([fx, fy, cx - 0.5, cy - 0.5])
            }
            ORTHOGRAPHIC => {
                require((fx / fy - 1.0).abs() < 1e-6, "fl_x", "must equal fl_y in an orthographic view")?;
                // Under parallel rays, a principal point off the middle is a step to the side.
                world_to_camera[0][3] += (cx - width / 2.0) / fx;
                world_to_camera[1][3] += (cy - height / 2.0) / fy;
                Lens::Orthographic(height / fy)
            }
            other => {
                let cause = format_args!("is {other:.40}, and only pinhole and orthographic views can be drawn");
                return Err(Error::invalid("camera_model", cause));
            }
        };
        let view = Calibration { name: name.into(), size, lens, world_to_camera }.into_view();
        view.map_err(|error| error.renamed(|key| (key == "world_to_camera").then_some("transform_matrix")))
    }

    fn world_to_camera(&self) -> Result<[[f64; 4]; 3]> {
        let to_world = Transform::from_rows(self.transform_matrix.affine("transform_matrix")?).0;
        // A camera that was scaled in Blender keeps that in its matrix, and sees the same.
        let DMat3 { x_axis: right, y_axis: top, z_axis: back } = to_world.matrix3;
        let axes = [right, -top, -back].map(DVec3::normalize_or_zero);
        Ok(axes.map(|axis| axis.extend(-axis.dot(to_world.translation)).into()))
    }
}

impl LensKeys {
    /// The coefficients that are not zero.
    fn distortion(&self) -> impl Iterator<Item = &'static str> {
        let all =
            [("k1", self.k1), ("k2", self.k2), ("k3", self.k3), ("k4", self.k4), ("p1", self.p1), ("p2", self.p2)];
        all.into_iter().filter(|(_, value)| value.is_some_and(|value| value != 0.0)).map(|(key, _)| key)
    }
}
