//! The `transforms.json` of NeRF, Instant NGP and nerfstudio.
//!
//! A matrix there is camera to world, in OpenGL's axes: X right, Y up, and looking along -Z. The principal point counts
//! from the picture's corner, which is half a pixel before OpenCV's zero. The lens stands at the top of the file
//! or in each view's entry. An orthographic one has its pixels per scene unit for a focal length.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// nerfstudio's name for an orthographic `camera_model`.
const ORTHOGRAPHIC: &str = "ORTHOPHOTO";
