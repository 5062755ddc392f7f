//! Inputs × views × outputs, for the command, Rust and Python.
//!
//! A [`Job`] is one scene and its [`Views`]. It draws into the caller's memory, or [`writer`] sends it to
//! [`OutputFiles`], by way of a [`layout`] that says which file holds what. A [`Batch`] makes a job of each
//! of many inputs.

mod batch;
mod data_set;
mod error;
mod files;
mod format;
mod layout;
mod pattern;
mod pipeline;
pub mod saving;
mod side_by_side;
mod stream;
mod views;
mod writer;

use std::borrow::Cow;
use std::fmt;

use softshade_core::error::{Result, require};
use softshade_core::render::{Buffer, Output, Renderer};
use softshade_core::scene::{Scene, View};

use crate::views::Playback;
pub use batch::{Batch, MemoryBudget, Observer, Outcome, Report, Shard, each_in_parallel};
pub use error::JobError;
pub use files::{OutputFiles, Painter};
pub use format::FileFormat;
pub use layout::Input;
pub use pattern::Pattern;
pub use side_by_side::SideBySide;
pub use views::Views;

/// Several views of one scene or clip, to draw into memory or into files.
///
/// ```
/// use softshade::{Job, Output, OutputFiles, Renderer, Views};
///
/// let scene = softshade::load("scenes/torus.toml")?.scene;
/// # let folder = tempfile::tempdir().unwrap();
/// # std::env::set_current_dir(&folder).unwrap();
/// let files = OutputFiles::new("spin.gif").with_data(Output::Depth, "depth/{view}.npy");
/// Job::new(&scene, &Views::Turntable(4))?.save(&mut Renderer::new(), &files)?;
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// To cancel it, give the renderer an [interrupt](Renderer::with_interrupt). It then ends before its next view.
pub struct Job<'a> {
    scene: &'a Scene,
    playback: Option<&'a Playback>,
    views: Vec<View>,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Job<'a> {
    /// Fits the views to a scene that stands still.
    ///
    /// # Errors
    /// If they cannot be fitted to it, as when it is not [valid](Scene::validate).
    pub fn new(scene: &'a Scene, views: &Views) -> Result<Self> {
        Self::of(scene, None, views)
    }

    /// Each view shows the clip's next frame, and the clip goes round. [`Views::Own`] is a view for each frame.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn playing(playback: &'a Playback, views: &Views) -> Result<Self> {
        Self::of(playback.start(), Some(playback), views)
    }

    fn of(scene: &'a Scene, playback: Option<&'a Playback>, views: &Views) -> Result<Self> {
        Ok(Self { scene, playback, views: views.fitted_to(scene, playback)?, progress: None })
    }

    /// Calls this, on any thread, with the number of views that were done since the call before.
    #[must_use]
    pub fn with_progress(self, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// In the order of drawing. Those that had no name are [numbered](View::numbered_name).
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// Draws into the caller's memory: for each output, the bytes of all views, laid out as in a [`Buffer`].
    ///
    /// # Errors
    /// As for [`Renderer::render_views`], or if a frame cannot be posed.
    pub fn render(&self, renderer: &mut Renderer, buffers: &mut [(Output, &mut [u8])]) -> Result<()> {
        let pixels_of = |views: &[View]| views.iter().map(View::pixel_count).sum::<usize>();
        let (pixels, pixel_bytes) =
            (pixels_of(&self.views), |output: Output| output.pixel_bytes() * output.layers(self.scene));
        for (output, bytes) in &*buffers {
            let (held, needed) = (bytes.len(), pixels.saturating_mul(pixel_bytes(*output)));
            require(held == needed, "buffers", format_args!("must hold {needed} bytes for {output}, not {held}"))?;
        }
        let group = match (self.playback, self.progress) {
            (Some(_), _) => 1,
            (None, Some(_)) => pipeline::largest_group(),
            (None, None) => usize::MAX,
        };
        let mut start = 0;
        for (nth, views) in self.views.chunks(group).enumerate() {
            let end = start + pixels_of(views);
            let parts = buffers.iter_mut().map(|(output, bytes)| {
                Buffer::from_bytes(*output, &mut bytes[start * pixel_bytes(*output)..end * pixel_bytes(*output)])
            });
            renderer.render_views(&*self.scene_of(nth * group)?, views, parts)?;
            self.advance(views.len());
            start = end;
        }
        Ok(())
    }

    /// What the view of this number shows.
    fn scene_of(&self, view: usize) -> Result<Cow<'a, Scene>> {
        self.playback.map_or(Ok(Cow::Borrowed(self.scene)), |playback| playback.scene(view).map(Cow::Owned))
    }

    fn advance(&self, views: usize) {
        self.progress.inspect(|progress| progress(views));
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("views", &self.views.len()).finish_non_exhaustive()
    }
}
