//! A scene's clips as frames.

use pyo3::prelude::*;
use softshade::Loaded;

use crate::error::Result;
use crate::pool;
use crate::scene::Scene;

#[pyclass(frozen, module = "softshade._native")]
pub struct Playback(softshade::Playback);

#[pymethods]
impl Playback {
    /// So many frames or, without that, so many a second.
    #[new]
    fn new(py: Python<'_>, scene: &Scene, frames: Option<usize>, fps: f64) -> Result<Self> {
        let loaded = scene.0.clone();
        let times = match frames {
            Some(frames) => softshade::Playback::times_of_frames(&loaded, frames)?,
            None => softshade::Playback::times_at_rate(&loaded, fps)?,
        };
        pool::run_interruptibly(py, move |interrupt| {
            softshade::Playback::new(&loaded, times.into_iter().take_while(|_| !interrupt.is_raised())).map(Self)
        })
    }

    fn __len__(&self) -> usize {
        self.0.times().len()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn scene(&self, py: Python<'_>, frame: usize) -> Result<Scene> {
        let mut loaded = Loaded::default();
        loaded.scene = pool::run(py, || self.0.scene(frame))?;
        Ok(Scene(loaded))
    }
}
