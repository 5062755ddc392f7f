//! Reading a `transforms.json`.

use std::path::Path;

use glam::{DMat3, DVec3};
use serde::Deserialize;
use softshade_core::error::{Error, Result, require};
use softshade_core::scene::{Lens, Transform, View};

use super::ORTHOGRAPHIC;
use crate::views::camera_file::Read;
use crate::views::camera_file::calibration::{Calibration, Optics, are_distinct, names_of_pictures, whole_size};
use crate::views::camera_file::distortion::{self, Distortions, OtherKeys};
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
    w: Option<f64>,
    h: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    skew: Option<f64>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    #[serde(flatten)]
    others: OtherKeys,
}

/// An entry that states no size takes `size`, or else that of its picture in `folder`.
pub fn read(text: &str, size: Option<[u32; 2]>, folder: Option<&Path>) -> Read {
    let File { entries, lens: shared } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let entries = entries.ok_or("must be a list of views, in [ and ], or a transforms.json, which has `frames`")?;
    let mut distortions = Distortions::default();
    let view = |(entry, name): (&Entry, String)| {
        entry
            .view(&name, &shared, &mut distortions, || size.or_else(|| entry.picture_size(folder?)))
            .map_err(|error| format!("view {name:?}: {error}"))
    };
    let views = entries.iter().zip(names(&entries)).map(view).collect::<std::result::Result<_, _>>()?;
    Ok((views, distortions.warning()))
}

/// Their own, if those tell them apart.
fn names(entries: &[Entry]) -> Vec<String> {
    let own = entries.iter().map(|entry| entry.name.clone()).collect::<Option<Vec<_>>>();
    let pictures = Vec::from_iter(entries.iter().map(|entry| entry.file_path.as_deref()));
    own.filter(|names| are_distinct(names)).unwrap_or_else(|| names_of_pictures(&pictures))
}

impl Entry {
    /// A stranger's file must not learn of pictures outside its folder.
    fn picture_size(&self, folder: &Path) -> Option<[u32; 2]> {
        let (folder, named) = (folder.canonicalize().ok()?, self.file_path.as_deref()?.replace('\\', "/"));
        ["", ".png"].into_iter().find_map(|ending| {
            let file = folder.join(format!("{named}{ending}")).canonicalize().ok()?;
            (file.starts_with(&folder) && file.is_file()).then(|| image::image_dimensions(file).ok())?.map(Into::into)
        })
    }

    fn view(
        &self,
        name: &str,
        shared: &LensKeys,
        distortions: &mut Distortions,
        other_size: impl Fn() -> Option<[u32; 2]>,
    ) -> Result<View> {
        let key = |get: fn(&LensKeys) -> Option<f64>| get(&self.lens).or(get(shared));
        let is_only_angles = key(|lens| lens.fl_x.or(lens.fl_y).or(lens.cx).or(lens.cy)).is_none();
        let size = match (key(|lens| lens.w), key(|lens| lens.h)) {
            (Some(width), Some(height)) => Some(whole_size([width, height])?),
            (None, None) => other_size().or(is_only_angles.then_some(NERF_SIZE)),
            _ => None,
        };
        let size =
            size.ok_or_else(|| Error::invalid("w and h", "must both be there, or else the pictures' size be given"))?;
        let (layers, mut world_to_camera) = ([&self.lens.others, &shared.others], self.world_to_camera()?);
        let model = layers.iter().find_map(|keys| keys.get("camera_model")?.as_str()).unwrap_or("PINHOLE");
        // A frame's own model stands in place of the file's.
        let lens = distortion::lens(&layers[..if layers[0].contains_key("camera_model") { 1 } else { 2 }])?;
        let distortion = distortions.read(&layers, lens);
        let view = |optics, world_to_camera| {
            let view = Calibration { name: name.into(), size, optics, world_to_camera }.into_view();
            view.map_err(|error| error.renamed(|key| (key == "world_to_camera").then_some("transform_matrix")))
        };
        if lens == Lens::Equirectangular {
            return view(Optics::Panorama, world_to_camera);
        }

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
        let central = Optics::Central {
            intrinsics: [fx, fy, cx - 0.5, cy - 0.5],
            skew: key(|lens| lens.skew).unwrap_or(0.0),
            lens,
            distortion,
        };
        let optics = match model {
            _ if lens == Lens::Fisheye => central,
            "PINHOLE" | "SIMPLE_PINHOLE" | "OPENCV" | "FULL_OPENCV" | "RADIAL" | "SIMPLE_RADIAL" => central,
            ORTHOGRAPHIC => {
                require((fx / fy - 1.0).abs() < 1e-6, "fl_x", "must equal fl_y in an orthographic view")?;
                // Under parallel rays, a principal point off the middle is a step to the side.
                world_to_camera[0][3] += (cx - width / 2.0) / fx;
                world_to_camera[1][3] += (cy - height / 2.0) / fy;
                Optics::Orthographic(height / fy)
            }
            other => return Err(distortion::cannot_be_drawn("camera_model", other)),
        };
        view(optics, world_to_camera)
    }

    fn world_to_camera(&self) -> Result<[[f64; 4]; 3]> {
        let to_world = Transform::from_rows(self.transform_matrix.affine("transform_matrix")?).0;
        // A camera that was scaled in Blender keeps that in its matrix, and sees the same.
        let DMat3 { x_axis: right, y_axis: top, z_axis: back } = to_world.matrix3;
        let axes = [right, -top, -back].map(DVec3::normalize_or_zero);
        Ok(axes.map(|axis| axis.extend(-axis.dot(to_world.translation)).into()))
    }
}
