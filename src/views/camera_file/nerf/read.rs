//! Reading a `transforms.json`.

use std::collections::HashSet;
use std::path::Path;

use glam::{DMat3, DVec3};
use serde::Deserialize;
use softshade_core::error::{Error, Result, require};
use softshade_core::scene::{Transform, View};

use super::ORTHOGRAPHIC;
use crate::views::camera_file::Read;
use crate::views::camera_file::calibration::{Calibration, Lens, whole_size};
use crate::views::camera_file::distortion::{self, OtherKeys};
use crate::views::camera_file::matrix::Matrix;

/// That of NeRF's own synthetic scenes, whose files state none.
const NERF_SIZE: [u32; 2] = [800, 800];

#[derive(Deserialize)]
struct File {
    #[serde(rename = "frames")]
    entries: Option<Vec<Entry>>,
    #[serde(flatten)]
    lens: LensKeys,
}

#[derive(Deserialize)]
#[serde(expecting = "a frame, with a transform_matrix")]
struct Entry {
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
    #[serde(flatten)]
    others: OtherKeys,
}

/// An entry that states no size takes `size`, or else that of its picture in `folder`.
pub fn read(text: &str, size: Option<[u32; 2]>, folder: Option<&Path>) -> Read {
    let File { entries, lens: shared } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let entries = entries.ok_or("must be a list of views, in [ and ], or a transforms.json, which has `frames`")?;
    let view = |(entry, name): (&Entry, String)| {
        entry
            .view(&name, &shared, || size.or_else(|| entry.picture_size(folder?)))
            .map_err(|error| format!("view {name:?}: {error}"))
    };
    let views = entries.iter().zip(names(&entries)).map(view).collect::<std::result::Result<_, _>>()?;
    Ok((views, distortion::warning(entries.iter().map(|entry| &entry.lens.others).chain([&shared.others]))))
}

/// The first of these that tells all entries apart: their own names, their pictures' names, those pictures' whole
/// paths, and numbers.
fn names(entries: &[Entry]) -> Vec<String> {
    let ways: [fn(&Entry) -> Option<String>; 3] = [
        |entry| entry.name.clone(),
        |entry| Some(entry.path_parts()?.pop()?.into()),
        |entry| Some(entry.path_parts()?.join("_")),
    ];
    let mut lists = ways.into_iter().filter_map(|way| entries.iter().map(way).collect::<Option<Vec<_>>>());
    let numbers = || (0..entries.len()).map(|nth| View::numbered_name(nth, entries.len())).collect();
    lists.find(|names| HashSet::<&String>::from_iter(names).len() == names.len()).unwrap_or_else(numbers)
}

impl Entry {
    /// Without a picture's extension. NeRF's own paths have none, and may have other dots.
    fn path_parts(&self) -> Option<Vec<&str>> {
        let path = self.file_path.as_deref()?;
        let is_picture = |extension: &str| image::ImageFormat::from_extension(extension).is_some();
        let stem = path.rsplit_once('.').filter(|(_, extension)| is_picture(extension)).map_or(path, |(stem, _)| stem);
        let parts = Vec::from_iter(stem.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)));
        (!parts.is_empty()).then_some(parts)
    }

    /// A stranger's file must not learn of pictures outside its folder.
    fn picture_size(&self, folder: &Path) -> Option<[u32; 2]> {
        let (folder, named) = (folder.canonicalize().ok()?, self.file_path.as_deref()?.replace('\\', "/"));
        ["", ".png"].into_iter().find_map(|ending| {
            let file = folder.join(format!("{named}{ending}")).canonicalize().ok()?;
            (file.starts_with(&folder) && file.is_file()).then(|| image::image_dimensions(file).ok())?.map(Into::into)
        })
    }

    fn view(&self, name: &str, shared: &LensKeys, other_size: impl Fn() -> Option<[u32; 2]>) -> Result<View> {
        let key = |get: fn(&LensKeys) -> Option<f64>| get(&self.lens).or(get(shared));
        let is_only_angles = key(|lens| lens.fl_x.or(lens.fl_y).or(lens.cx).or(lens.cy)).is_none();
        let size = match (key(|lens| lens.w), key(|lens| lens.h)) {
            (Some(width), Some(height)) => Some(whole_size([width, height])?),
            (None, None) => other_size().or(is_only_angles.then_some(NERF_SIZE)),
            _ => None,
        };
        let size =
            size.ok_or_else(|| Error::invalid("w and h", "must both be there, or else the pictures' size be given"))?;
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
        [&self.lens, shared].into_iter().try_for_each(|lens| distortion::refuse_wide_lens(&lens.others))?;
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
            other => return Err(Error::invalid("camera_model", distortion::cannot_be_drawn(other))),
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
