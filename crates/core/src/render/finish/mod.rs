//! What is laid out around finished frames, or lettered over them.

pub(super) mod colorbar;
pub(super) mod sheet;
pub(super) mod svg;
