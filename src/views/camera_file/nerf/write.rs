//! Writing a `transforms.json`.

use std::path::{Component, Path, PathBuf};

use glam::DVec3;
use serde_json::Value;
use softshade_core::error::{Error, Result, require};
use softshade_core::scene::Lens;

use super::ORTHOGRAPHIC;
use crate::views::camera_file::DataSetFiles;
use crate::views::camera_file::calibration::{Calibration, Optics};
use crate::views::camera_file::distortion;

/// A key to a line at the top, and then a view to a line.
pub fn write(views: &[Calibration], files: &DataSetFiles) -> Result<String> {
    let Some(first) = views.first() else { return Err(Error::invalid("views", "must hold at least one")) };
    // A plain lens is a rational one too.
    let model = views.iter().map(model_of).find(|&model| model == "FULL_OPENCV").unwrap_or(model_of(first));
    let other = views.iter().map(model_of).find(|other| !model.ends_with(other));
    let cause = format_args!(
        "are {model} and {}, but a transforms.json has one camera_model; write two files",
        other.unwrap_or("")
    );
    require(other.is_none(), "the views", cause)?;

    let mut top = vec![entry("camera_model", model)];
    let share_a_lens = views.iter().all(|view| (view.size, view.optics) == (first.size, first.optics));
    top.extend(if share_a_lens { lens_entries(first) } else { Vec::new() });
    if !files.depths.is_empty() {
        top.push(entry("depth_unit_scale_factor", 1.0 / files.depth_scale.unwrap_or(1.0)));
    }

    let is_for_nerf = files.cameras.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"transforms_"));
    let line = |(nth, view): (usize, &Calibration)| {
        let listed = |paths: &[PathBuf]| paths.get(nth).map(|path| path_from(&files.cameras, path)).transpose();
        let picture = listed(&files.pictures)?.unwrap_or_else(|| format!("{}.png", view.name));
        let picture = picture.strip_suffix(".png").filter(|_| is_for_nerf).unwrap_or(&picture);
        let mut entries = vec![entry("name", &*view.name), entry("file_path", picture)];
        entries.extend(listed(&files.depths)?.map(|depth| entry("depth_file_path", depth)));
        entries.extend(if share_a_lens { Vec::new() } else { lens_entries(view) });
        entries.push(format!(r#""transform_matrix": {:?}"#, camera_to_world(view)));
        Ok(format!("    {{{}}}", entries.join(", ")))
    };
    let lines = views.iter().enumerate().map(line).collect::<Result<Vec<_>>>()?;
    Ok(format!("{{\n  {},\n  \"frames\": [\n{}\n  ]\n}}\n", top.join(",\n  "), lines.join(",\n")))
}

fn entry(key: &str, value: impl Into<Value>) -> String {
    format!(r#""{key}": {}"#, value.into())
}

fn model_of(view: &Calibration) -> &'static str {
    match view.optics {
        Optics::Central { lens: Lens::Fisheye, .. } => "OPENCV_FISHEYE",
        Optics::Central { distortion, .. } if distortion[5..] != [0.0; 3] => "FULL_OPENCV",
        Optics::Central { .. } => "OPENCV",
        Optics::Orthographic(_) => ORTHOGRAPHIC,
        Optics::Panorama => "EQUIRECTANGULAR",
    }
}

fn lens_entries(view: &Calibration) -> Vec<String> {
    let [width, height] = view.size.map(f64::from);
    let numbers @ [fx, ..] = match view.optics {
        Optics::Central { intrinsics: [fx, fy, cx, cy], .. } => [fx, fy, cx + 0.5, cy + 0.5],
        Optics::Orthographic(units) => [height / units, height / units, width / 2.0, height / 2.0],
        // For nerfstudio, the pixels to half a turn.
        Optics::Panorama => [width / 2.0, height, width / 2.0, height / 2.0],
    };
    let mut entries = vec![entry("w", view.size[0]), entry("h", view.size[1])];
    entries.extend(["fl_x", "fl_y", "cx", "cy"].into_iter().zip(numbers).map(|(key, value)| entry(key, value)));
    let Optics::Central { skew, lens, distortion, .. } = view.optics else { return entries };
    let terms = distortion::shortest(&distortion);
    entries.extend(distortion::term_names(lens).iter().zip(terms).map(|(key, &value)| entry(key, value)));
    entries.extend((skew != 0.0).then(|| entry("skew", skew)));
    // NeRF reads this alone. Where it would not be the whole lens, a missing key is better than wrong rays.
    if (lens, skew, terms.len(), numbers) == (Lens::Pinhole, 0.0, 0, [fx, fx, width / 2.0, height / 2.0]) {
        entries.push(entry("camera_angle_x", 2.0 * libm::atan(width / 2.0 / fx)));
    }
    entries
}

fn camera_to_world(view: &Calibration) -> [[f64; 4]; 4] {
    let [right, down, forward] = view.world_to_camera.map(|row| DVec3::from_slice(&row));
    let [x, y, z] = view.world_to_camera.map(|row| row[3]);
    let columns = [right, -down, -forward, -(right * x + down * y + forward * z)];
    let [a, b, c] = [0, 1, 2].map(|row| columns.map(|column| column[row] + 0.0));
    [a, b, c, [0.0, 0.0, 0.0, 1.0]]
}

/// The way from the camera file's folder to a file, with `/` on any system. Neither need be there yet.
fn path_from(cameras: &Path, file: &Path) -> Result<String> {
    let plain = |path: &Path| -> Result<PathBuf> {
        let mut plain = PathBuf::new();
        for part in std::path::absolute(path).map_err(|cause| Error::write(path, cause))?.components() {
            match part {
                Component::ParentDir => _ = plain.pop(),
                part => plain.push(part),
            }
        }
        Ok(plain)
    };
    let (folder, file) = (plain(&cameras.with_file_name("."))?, plain(file)?);
    let way = pathdiff::diff_paths(&file, folder).unwrap_or(file);
    let not_text = || Error::invalid(way.display().to_string(), "is not Unicode, so JSON cannot hold it");
    Ok(way.to_str().ok_or_else(not_text)?.replace(std::path::MAIN_SEPARATOR, "/"))
}
