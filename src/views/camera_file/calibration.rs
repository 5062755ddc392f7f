//! A view as the bare numbers that every format is made from.

use std::collections::HashSet;

use softshade_core::error::{Result, require};
use softshade_core::scene::{Camera, Lens, Projection, Scene, View};

/// In OpenCV's axes and pixels.
pub(super) struct Calibration {
    pub name: String,
    pub size: [u32; 2],
    pub optics: Optics,
    pub world_to_camera: [[f64; 4]; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Optics {
    /// Through a pinhole or a fisheye. The intrinsics are fx, fy, cx and cy.
    Central {
        intrinsics: [f64; 4],
        skew: f64,
        lens: Lens,
        distortion: [f64; 8],
    },
    /// The picture's height in scene units.
    Orthographic(f64),
    Panorama,
}

impl Calibration {
    pub fn of_views(scene: &Scene, views: &[View]) -> Result<Vec<Self>> {
        scene.validate()?;
        let of_view = |(nth, view): (usize, &View)| {
            view.check()?;
            let placed = scene.fit_camera(&view.camera, view.size);
            let ([right, top, back], focal, centre) = (placed.axes, placed.focal, placed.centre - 0.5);
            let Camera { projection, lens, distortion, skew, .. } = placed.camera(&view.camera);
            Ok(Self {
                name: if view.name.is_empty() { View::numbered_name(nth, views.len()) } else { view.name.clone() },
                size: view.size,
                optics: match projection {
                    _ if lens == Lens::Equirectangular => Optics::Panorama,
                    Projection::Orthographic { height: Some(height) } => {
                        Optics::Orthographic(height / view.camera.zoom)
                    }
                    _ => Optics::Central { intrinsics: [focal.x, focal.y, centre.x, centre.y], skew, lens, distortion },
                },
                world_to_camera: [right, -top, -back]
                    .map(|axis| (axis.extend(-axis.dot(placed.position)) + 0.0).into()),
            })
        };
        views.iter().enumerate().map(of_view).collect()
    }

    pub fn into_view(self) -> Result<View> {
        let camera = match self.optics {
            Optics::Central { intrinsics: [fx, fy, cx, cy], skew, lens, distortion } => {
                let (projection, calibrated_size) = (Projection::Pinhole { fx, fy, cx, cy }, Some(self.size));
                Camera { projection, calibrated_size, skew, lens, distortion, ..Camera::default() }
            }
            Optics::Orthographic(height) => {
                Camera { projection: Projection::Orthographic { height: Some(height) }, ..Camera::default() }
            }
            Optics::Panorama => Camera { lens: Lens::Equirectangular, ..Camera::default() },
        };
        let camera = camera.with_world_to_camera(self.world_to_camera)?;
        let view = View { name: self.name, camera, size: self.size };
        view.check().map(|()| view)
    }
}

/// Writers often give a size as floats.
pub(super) fn whole_size(size: [f64; 2]) -> Result<[u32; 2]> {
    require(size.iter().all(|side| side.fract() == 0.0), "size", "must be whole numbers of pixels")?;
    Ok(size.map(|side| side as u32))
}

/// The first of these that tells all views apart: their pictures' names, those pictures' whole paths, and numbers.
pub(super) fn names_of_pictures(paths: &[Option<&str>]) -> Vec<String> {
    let ways: [fn(Vec<&str>) -> _; 2] =
        [|parts| Some((*parts.last()?).into()), |parts| (!parts.is_empty()).then(|| parts.join("_"))];
    let names = |way: fn(Vec<&str>) -> _| paths.iter().map(|&path| way(path_parts(path?))).collect::<Option<Vec<_>>>();
    let numbers = || (0..paths.len()).map(|nth| View::numbered_name(nth, paths.len())).collect();
    ways.into_iter().filter_map(names).find(|names| are_distinct(names)).unwrap_or_else(numbers)
}

pub(super) fn are_distinct(names: &[String]) -> bool {
    HashSet::<&String>::from_iter(names).len() == names.len()
}

/// Without a picture's extension. NeRF's own paths have none, and may have other dots.
fn path_parts(path: &str) -> Vec<&str> {
    let is_picture = |extension: &str| image::ImageFormat::from_extension(extension).is_some();
    let stem = path.rsplit_once('.').filter(|(_, extension)| is_picture(extension)).map_or(path, |(stem, _)| stem);
    stem.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).collect()
}
