//! The library's job of views and outputs, into NumPy's memory or into a data set.

use std::path::PathBuf;

use numpy::PyReadwriteArray1;
use pyo3::prelude::*;
use softshade::{Buffer, Interrupt, Output, Playback, Renderer, SideBySide, Timing, View, Views};

use crate::cameras::{self, GivenView, NamedView};
use crate::error::{Failure, Result};
use crate::images::{Pixels, pixels};
use crate::pool;
use crate::poses::{GivenPoses, Poses};
use crate::snapshot::Snapshot;

#[pyclass(frozen, module = "softshade._native")]
pub struct Job {
    snapshot: Snapshot,
    playback: Option<Playback>,
    views: Vec<View>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(snapshot: PyRef<'_, Snapshot>, views: Vec<GivenView>) -> Result<Self> {
        let views =
            views.into_iter().map(|view| cameras::from_python(view, &snapshot.loaded.scene)).collect::<Result<_>>()?;
        Ok(Self { snapshot: snapshot.clone(), playback: None, views })
    }

    /// The views that a keyword of `render` asks for, such as a `turntable` of so many.
    #[staticmethod]
    fn series(snapshot: PyRef<'_, Snapshot>, keyword: &str, number: f64) -> Result<Self> {
        let (views, timing) = match keyword {
            "turntable" => (Views::Turntable(number as usize), None),
            "sphere" => (Views::Sphere(number as usize), None),
            "frames" => (Views::Own, Some(Timing::Frames(number as usize))),
            "fps" => (Views::Own, Some(Timing::Rate(number))),
            _ => return Err(Failure::invalid(format!("{keyword} gives no views"))),
        };
        let (py, snapshot) = (snapshot.py(), snapshot.clone());
        pool::run_interruptibly(py, move |interrupt| {
            let playback = timing.map(|timing| Playback::timed(&snapshot.loaded, timing, &interrupt)).transpose()?;
            let job = Self { snapshot, playback, views: Vec::new() };
            Ok(Self { views: job.of(&views)?.views().to_vec(), ..job })
        })
    }

    fn __len__(&self) -> usize {
        self.views.len()
    }

    fn views(&self) -> Vec<NamedView> {
        self.views.iter().cloned().map(cameras::to_python).collect()
    }

    /// The one that all views must have to fill an array.
    fn size(&self) -> Result<[u32; 2]> {
        let size = self.views.first().map_or(self.snapshot.loaded.scene.size, |view| view.size);
        self.views.iter().find(|view| view.size != size).map_or(Ok(size), |View { size: other, .. }| {
            let cause = format!("camera must be a list of one size, to fill one array, but has {size:?} and {other:?}");
            Err(Failure::invalid(cause))
        })
    }

    fn objects(&self) -> usize {
        self.snapshot.loaded.scene.objects.len()
    }

    /// Of the channels that were left out of the clips that have been read.
    fn warnings(&self) -> Vec<String> {
        let of_playing = self.playback.iter().flat_map(Playback::warnings);
        self.snapshot.loaded.warnings.iter().chain(of_playing).map(ToString::to_string).collect()
    }

    /// Each array holds the bytes of one output, for all of the views.
    fn render(
        &self,
        py: Python<'_>,
        mut arrays: Vec<(String, PyReadwriteArray1<'_, u8>)>,
        poses: Option<GivenPoses<'_>>,
    ) -> Result<()> {
        let mut buffers = Vec::new();
        for (output, array) in &mut arrays {
            buffers.push((output.parse()?, array.as_slice_mut().map_err(PyErr::from)?));
        }
        let Some(poses) = poses.as_ref().map(|poses| Poses::new(poses, self.views.len())).transpose()? else {
            return self.run(py, |job, renderer| job.render(renderer, &mut buffers));
        };
        let (scene, buffers) =
            (&self.snapshot.loaded.scene, buffers.into_iter().map(|(output, bytes)| Buffer::from_bytes(output, bytes)));
        self.run(py, |job, renderer| {
            renderer.render_poses(scene, job.views(), buffers, &|view, posed| poses.apply(view, scene, posed))
        })
    }

    fn save_data_set(&self, py: Python<'_>, folder: PathBuf, archived: Vec<String>, scale: Option<f64>) -> Result<()> {
        let archived = archived.iter().map(|output| output.parse()).collect::<softshade::Result<Vec<Output>>>()?;
        self.run(py, |job, renderer| job.save_data_set(renderer, &folder, &archived, scale))
    }
}

impl Job {
    fn of(&self, views: &Views) -> softshade::Result<softshade::Job<'_>> {
        match &self.playback {
            Some(playback) => softshade::Job::playing(playback, views),
            None => softshade::Job::new(&self.snapshot.loaded.scene, views),
        }
    }

    fn run(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&softshade::Job<'_>, &mut Renderer) -> softshade::Result<()> + Send,
    ) -> Result<()> {
        let work = |interrupt| {
            let job = self.of(&Views::Listed(self.views.clone()))?;
            self.snapshot.with_renderer(interrupt, |renderer| work(&job, renderer))
        };
        // One view cannot be stopped, and is spared the watching.
        if self.views.len() > 1 { pool::run_watched(py, work) } else { pool::run(py, || work(Interrupt::default())) }
    }
}

/// Each model comes with its caption, and the view is the first's.
#[pyfunction]
pub fn side_by_side<'py>(
    py: Python<'py>,
    models: Vec<(String, PyRef<'_, Snapshot>)>,
    columns: Option<usize>,
) -> Result<Pixels<'py>> {
    let models = Vec::from_iter(models.into_iter().map(|(caption, model)| (caption, model.clone())));
    let draw = move |interrupt| {
        let figure = SideBySide::new(
            models.iter().map(|(caption, model)| (caption.clone(), model.loaded.scene.clone())),
            columns,
        )?;
        figure.render(&Renderer::new().with_interrupt(interrupt), &figure.scene().view())
    };
    pixels(py, pool::run_interruptibly(py, draw)?)
}
