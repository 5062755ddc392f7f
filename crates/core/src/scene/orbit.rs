//! Moving a camera about its target, as a viewer's mouse does.

use std::fmt::Write;

use glam::DVec3;

use crate::angle;
use crate::scene::{Camera, Projection, Scene};

/// A camera to turn, pan and zoom. It always has a position and a target, and a move that would spoil them is not made.
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// let mut scene = softshade::load("scenes/torus.toml")?.scene;
/// let mut orbit = softshade::Orbit::new(&scene);
/// orbit.turn([40.0, 10.0]);
/// orbit.zoom(1.5);
/// scene.camera = orbit.camera().clone();
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Orbit {
    camera: Camera,
}

impl Orbit {
    /// Starts from the scene's [fitted camera](Scene::fitted_camera), with its up axis kept; or, if the scene is
    /// not valid, from a look at the origin.
    pub fn new(scene: &Scene) -> Self {
        // A window has any shape.
        let scene = &Scene { camera: scene.camera.scaled_to(scene.size).into_owned(), ..scene.clone() };
        let fitted = scene.fitted_camera().map(|fitted| Camera { up: scene.view().camera.up, ..fitted });
        Self { camera: fitted.unwrap_or_else(|_| Camera::look_at([0.0, 0.0, 1.0], [0.0; 3])) }
    }

    /// The camera as it stands.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Turns the model so many degrees to the right and down, as if it were dragged. It stops short of the poles.
    pub fn turn(&mut self, [right, down]: [f64; 2]) {
        let ((target, offset), up) = (self.place(), self.camera.up_or_y().normalize());
        let from_pole = angle::atan2(offset.cross(up).length(), offset.dot(up));
        let rise = from_pole - (from_pole - down).clamp(0.01, 179.99);
        self.set_place(target, angle::rotation(up, -right) * angle::rotation(self.axes()[0], -rise) * offset);
    }

    /// Moves what is at the target's depth so many pixels to the right and down, in a picture so many rows high.
    pub fn pan(&mut self, [across, down]: [f64; 2], rows: u32) {
        let ((target, offset), [right, top]) = (self.place(), self.axes());
        self.set_place(target + (top * down - right * across) * self.height(rows) / f64::from(rows), offset);
    }

    /// Makes things at the target so many times larger, by moving nearer or, if orthographic, by showing less.
    pub fn zoom(&mut self, factor: f64) {
        let (target, offset) = self.place();
        match &mut self.camera.projection {
            _ if factor.is_nan() || factor <= 0.0 => {}
            Projection::Orthographic { height: Some(height) } => *height = (*height / factor).clamp(1e-30, 1e30),
            _ => self.set_place(target, offset / factor),
        }
    }

    /// Looks from an axis' positive end, or from its negative end if the camera is there already.
    pub fn look_along(&mut self, axis: impl Into<[f64; 3]>) {
        let ((target, offset), axis) = (self.place(), DVec3::from(axis.into()).normalize());
        let end = if offset.normalize().dot(axis) > 0.999_999 { -axis } else { axis };
        self.set_place(target, end * offset.length());
    }

    /// Goes from perspective to orthographic or back, in a picture so many rows high. Things at the target keep their size.
    pub fn toggle_orthographic(&mut self, rows: u32) {
        let (before, (target, offset)) = (self.height(rows), self.place());
        if matches!(self.camera.projection, Projection::Orthographic { .. }) {
            (self.camera.projection, self.camera.near) = (Camera::default().projection, None);
            self.set_place(target, offset * before / self.height(rows));
        } else {
            self.camera.projection = Projection::Orthographic { height: Some(before * self.camera.zoom) };
            (self.camera.lens, self.camera.distortion, self.camera.skew) = Default::default();
        }
    }

    /// Fits a scene into its size, as its own camera [frames](Camera::frame) it, from the same direction.
    pub fn frame(&mut self, scene: &Scene) {
        let (azimuth, elevation) = self.camera.bearing(Some(self.place().1));
        let projection = match self.camera.projection {
            Projection::Orthographic { .. } => Projection::Orthographic { height: None },
            perspective => perspective,
        };
        let (azimuth, elevation, up) = (Some(azimuth), Some(elevation), self.camera.up);
        let Camera { lens, distortion, skew, calibrated_size, .. } = self.camera;
        let optics = Camera { projection, lens, distortion, skew, calibrated_size, ..Camera::default() };
        let camera = Camera { azimuth, elevation, up, frame: scene.camera.frame, ..optics };
        *self = Self::new(&Scene { camera, ..scene.clone() });
    }

    /// The camera as a scene file's `[camera]` table, with every digit, so that it gives the very same pixels.
    pub fn to_toml(&self) -> String {
        let Camera { position, target, zoom, projection, lens, distortion, skew, near, far, .. } = self.camera;
        let up = self.camera.up_or_y().to_array();
        let [position, target] = [position, target].map(Option::unwrap_or_default);
        let mut table = format!("[camera]\nposition = {position:?}\ntarget = {target:?}\nup = {up:?}\n");
        _ = match projection {
            Projection::Perspective { fov } => writeln!(table, "fov = {fov:?}"),
            Projection::Orthographic { height: Some(height) } => writeln!(table, "orthographic_height = {height:?}"),
            Projection::Orthographic { height: None } => writeln!(table, "orthographic = true"),
            Projection::Pinhole { fx, fy, cx, cy } if skew != 0.0 => {
                writeln!(table, "intrinsics = {:?}", [fx, fy, cx, cy, skew])
            }
            Projection::Pinhole { fx, fy, cx, cy } => writeln!(table, "intrinsics = {:?}", [fx, fy, cx, cy]),
        };
        table.extend((lens != Default::default()).then(|| format!("lens = \"{lens}\"\n")));
        table.extend((distortion != [0.0; 8]).then(|| format!("distortion = {distortion:?}\n")));
        for (key, value) in [("zoom", Some(zoom).filter(|&zoom| zoom != 1.0)), ("near", near), ("far", far)] {
            _ = value.map(|value| writeln!(table, "{key} = {value:?}"));
        }
        table
    }

    /// The target, and the eye's offset from it.
    fn place(&self) -> (DVec3, DVec3) {
        let target = DVec3::from(self.camera.target.unwrap_or_default());
        (target, DVec3::from(self.camera.position.unwrap_or_default()) - target)
    }

    fn set_place(&mut self, target: DVec3, offset: DVec3) {
        // Else the offset would be lost to rounding, or overflow.
        if offset.length() > 1e-9 * target.length() && (1e-30..1e30).contains(&offset.length()) {
            (self.camera.target, self.camera.position) = (Some(target.into()), Some((target + offset).into()));
        }
    }

    /// Toward the picture's right and top.
    fn axes(&self) -> [DVec3; 2] {
        let [right, top, _] = Scene::default().fit_camera(&self.camera, [1, 1]).axes;
        [right, top]
    }

    /// The scene units that the picture's height spans at the target.
    fn height(&self, rows: u32) -> f64 {
        let distance = self.place().1.length();
        let unzoomed = match self.camera.projection {
            Projection::Perspective { fov } => 2.0 * distance * angle::tan(fov / 2.0),
            Projection::Orthographic { height } => height.unwrap_or(distance),
            Projection::Pinhole { fy, .. } => distance * f64::from(rows) / fy,
        };
        unzoomed / self.camera.zoom
    }
}
