//! Several views of a scene: those of a camera file, and the frames of a clip.

mod camera_file;
mod playback;
mod swept_volume;

pub use camera_file::{CameraFile, CameraFormat, DataSetFiles};
pub use playback::{Playback, Timing};
