//! Several views of a scene: where they come from, and their outputs as images.

mod camera_file;
mod orbit;
mod output_image;
mod output_layout;
mod playback;
mod sphere;
mod swept_volume;
mod turntable;

pub use camera_file::{CameraFile, CameraFormat, DataSetFiles};
pub use orbit::Orbit;
pub use output_image::OutputImage;
pub use playback::Playback;
