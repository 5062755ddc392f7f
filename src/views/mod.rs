//! Several views of a scene: where they come from, and their outputs as images.

mod camera_file;
mod orbit;
mod output_image;
mod output_layout;
mod turntable;

pub use camera_file::{CameraFile, CameraFormat};
pub use orbit::Orbit;
pub use output_image::OutputImage;
