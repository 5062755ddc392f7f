//! Views from all directions.

use glam::{DVec2, DVec3};

use crate::angle;
use crate::error::Result;
use crate::scene::{Camera, Projection, Scene, View};

/// How much of the picture's shorter side the ball around the objects spans.
const FILL: f64 = 0.95;
/// 360° / φ²: of all steps, the one whose multiples keep farthest apart.
const GOLDEN_ANGLE: f64 = 137.507_764_050_037_85;

impl Scene {
    /// So many [numbered](View::numbered_name) views, spread evenly over all directions: a Fibonacci spiral from
    /// above to below, which starts at the camera's azimuth.
    ///
    /// They share a target, a lens and a distance from which the ball around the objects fits the picture. So
    /// all scenes that were [fitted](Self::fit) get the same cameras. A position that the scene's camera gives
    /// sets the distance.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn sphere_views(&self, count: usize) -> Result<Vec<View>> {
        self.validate()?;
        let start = self.camera_around_ball();
        let view = |nth: usize| {
            // Bands of equal height have equal area.
            let height = 1.0 - (2 * nth + 1) as f64 / count as f64;
            let camera = Camera {
                azimuth: start.azimuth.map(|first| first + GOLDEN_ANGLE * nth as f64),
                elevation: Some(angle::atan2(height, (1.0 - height * height).sqrt())),
                ..start.clone()
            };
            // Nothing is left to fit, so no object is looked at.
            let camera = Scene::default().fit_camera(&camera, self.size).camera(&camera);
            View { name: View::numbered_name(nth, count), camera, size: self.size }
        };
        Ok((0..count).map(view).collect())
    }

    /// With a position, a target, an azimuth and a whole lens.
    fn camera_around_ball(&self) -> Camera {
        let shown = self.worth_showing();
        let target = self.camera.target.map_or_else(|| shown.centre(), DVec3::from);
        let radius = Some(shown.farthest_from(target)).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        let offset = self.camera.position.map(|eye| DVec3::from(eye) - target).filter(|offset| offset.length() > 0.0);

        let (mut camera, size) = (self.camera.standing_in(self), DVec2::from(self.size.map(f64::from)));
        let distance = if let Projection::Orthographic { height } = &mut camera.projection {
            height.get_or_insert(2.0 * radius / FILL * size.y / size.min_element());
            2.0 * radius
        } else {
            // A ball of radius r touches a cone of slope s from r √(1 + 1/s²) away.
            let lens = Scene::default().fit_camera(&Camera { zoom: 1.0, ..camera.clone() }, self.size);
            let slope = FILL * (lens.centre.min(size - lens.centre).max(DVec2::ONE) / lens.focal).min_element();
            radius * (1.0 + 1.0 / (slope * slope)).sqrt()
        };
        Camera {
            position: Some((target + offset.unwrap_or(DVec3::Z * distance)).into()),
            target: Some(target.into()),
            azimuth: Some(camera.bearing(offset).0),
            ..camera
        }
    }
}
