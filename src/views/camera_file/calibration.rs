//! A view as the bare numbers that every format is made from.

use softshade_core::error::{Result, require};
use softshade_core::scene::{Camera, Projection, Scene, View};

/// In OpenCV's axes and pixels.
pub(super) struct Calibration {
    pub name: String,
    pub size: [u32; 2],
    pub lens: Lens,
    pub world_to_camera: [[f64; 4]; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lens {
    /// fx, fy, cx and cy.
    Pinhole([f64; 4]),
    /// The picture's height in scene units.
    Orthographic(f64),
}

impl Calibration {
    pub fn of_views(scene: &Scene, views: &[View]) -> Result<Vec<Self>> {
        scene.validate()?;
        let of_view = |(nth, view): (usize, &View)| {
            view.check()?;
            let placed = scene.fit_camera(&view.camera, view.size);
            let ([right, top, back], focal, centre) = (placed.axes, placed.focal, placed.centre - 0.5);
            Ok(Self {
                name: if view.name.is_empty() { View::numbered_name(nth, views.len()) } else { view.name.clone() },
                size: view.size,
                lens: match placed.camera(&view.camera).projection {
                    Projection::Orthographic { height: Some(height) } => Lens::Orthographic(height / view.camera.zoom),
                    _ => Lens::Pinhole([focal.x, focal.y, centre.x, centre.y]),
                },
                world_to_camera: [right, -top, -back]
                    .map(|axis| (axis.extend(-axis.dot(placed.position)) + 0.0).into()),
            })
        };
        views.iter().enumerate().map(of_view).collect()
    }

    pub fn into_view(self) -> Result<View> {
        let projection = match self.lens {
            Lens::Pinhole([fx, fy, cx, cy]) => Projection::Pinhole { fx, fy, cx, cy },
            Lens::Orthographic(height) => Projection::Orthographic { height: Some(height) },
        };
        let camera = Camera { projection, ..Camera::default() }.with_world_to_camera(self.world_to_camera)?;
        let view = View { name: self.name, camera, size: self.size };
        view.check().map(|()| view)
    }
}

/// Writers often give a size as floats.
pub(super) fn whole_size(size: [f64; 2]) -> Result<[u32; 2]> {
    require(size.iter().all(|side| side.fract() == 0.0), "size", "must be whole numbers of pixels")?;
    Ok(size.map(|side| side as u32))
}
