//! One picture's worth of camera.

use super::Camera;
use crate::error::Result;
use crate::picture::check_size;

/// A camera and a picture size, to stand in for a scene's own.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// For people and for file names; it does not affect the picture.
    pub name: String,
    /// What it leaves out is fitted to the scene.
    pub camera: Camera,
    /// Width and height in pixels.
    pub size: [u32; 2],
}

impl View {
    /// A view without a name.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self { name: String::new(), camera, size }
    }

    /// The number of its pixels.
    pub fn pixel_count(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        check_size(self.size)?;
        self.camera.check().map_err(|error| error.within("camera"))?;
        self.camera.check_size(self.size)
    }
}
