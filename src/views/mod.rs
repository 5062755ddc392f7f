//! Several views of a scene: where they come from, and their outputs as images.

mod camera_file;
mod orbit;
mod output_image;
mod output_layout;
mod sphere;
mod turntable;

pub use camera_file::{CameraFile, CameraFormat, DataSetFiles};
pub use orbit::Orbit;
pub use output_image::OutputImage;
