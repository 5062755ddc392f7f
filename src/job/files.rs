//! Where a job's outputs go.

use std::fmt::Debug;
use std::sync::Arc;

use softshade_core::picture::Picture;
use softshade_core::render::{Output, Renderer};
use softshade_core::scene::{Scene, View};

use super::{FileFormat, JobError, Pattern};
use crate::views::CameraFormat;

/// The files that a [`Job`](super::Job) saves. Each appears whole or not at all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputFiles {
    /// A picture for each view, or one `.gif` or `.apng` of them all. A [stream](super::saving::is_stream) takes the
    /// views' pictures one after another, as a video encoder reads them.
    pub picture: Pattern,
    /// The picture's, whatever its name. The default is [by the name](FileFormat::of).
    pub format: Option<FileFormat>,
    /// From 1 to 100, for a JPEG. The default is 92.
    pub quality: Option<u8>,
    /// The frames to a second of a GIF or APNG. The default is a clip's own pace, or else 25.
    pub fps: Option<f64>,
    /// A file for each view, in the format of its [extension](Output::extensions). Outputs can share one `.npz`.
    pub data: Vec<(Output, Pattern)>,
    /// Makes a PNG of depth one of [16 bits](crate::OutputImage::save_depth_png), with so many levels to a unit.
    pub depth_scale: Option<f64>,
    /// One [camera file](crate::CameraFile) of all views, which is written first.
    pub cameras: Option<(Pattern, CameraFormat)>,
    /// Makes each view's picture in place of [`Renderer::render`].
    pub painter: Option<Arc<dyn Painter>>,
}

/// A program's own way to make the picture of a view.
pub trait Painter: Debug + Send + Sync {
    /// The scene is posed, and the view's camera and size stand in for its own.
    ///
    /// # Errors
    /// They end the job.
    fn paint(&self, renderer: &mut Renderer, scene: &Scene, view: &View) -> Result<Picture, JobError>;

    /// The memory that this takes, in pictures of the view's size.
    fn pictures(&self) -> u64;
}

impl OutputFiles {
    /// The picture alone.
    pub fn new(picture: impl Into<Pattern>) -> Self {
        let picture = picture.into();
        Self {
            picture,
            format: None,
            quality: None,
            fps: None,
            data: Vec::new(),
            depth_scale: None,
            cameras: None,
            painter: None,
        }
    }

    /// Adds to the [`data`](Self::data).
    #[must_use]
    pub fn with_data(mut self, output: Output, files: impl Into<Pattern>) -> Self {
        self.data.push((output, files.into()));
        self
    }

    /// Sets the [camera file](Self::cameras).
    #[must_use]
    pub fn with_cameras(self, file: impl Into<Pattern>, format: CameraFormat) -> Self {
        Self { cameras: Some((file.into(), format)), ..self }
    }
}
