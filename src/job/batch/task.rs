//! One input of a batch, from its file to its report.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use softshade_core::error::Warning;
use softshade_core::picture::{Picture, PictureFormat};
use softshade_core::render::Renderer;
use softshade_core::scene::{Background, Scene, Transform, View};
use softshade_formats::load::Loaded;

use super::freshness::{Changed, Freshness, last_changed, last_written};
use super::{MemoryBudget, Outcome, Report, Run};
use crate::job::error::{JobError, Result};
use crate::job::saving::{is_stream, protect};
use crate::job::writer::Writer;
use crate::job::{FileFormat, Input, Job, Views};
use crate::views::Playback;

pub(super) struct Task<'r, 'a> {
    run: &'r Run<'r>,
    input: &'a Input,
    /// The views' names. Where a clip's length sets their number, there are none until it is read.
    views: Cow<'r, [String]>,
    warnings: Vec<Warning>,
    fit: Option<Transform>,
    /// Of all that its outputs are known to be made from.
    sources_changed: Changed,
    views_done: AtomicUsize,
    wrote: bool,
}

impl<'r, 'a> Task<'r, 'a> {
    pub fn new(run: &'r Run<'r>, input: &'a Input) -> Self {
        Self {
            run,
            input,
            views: run.views.as_deref().unwrap_or_default().into(),
            warnings: run.batch.views.warnings().to_vec(),
            fit: None,
            sources_changed: run.freshness.as_ref().and_then(|freshness| freshness.of(input)),
            views_done: 0.into(),
            wrote: false,
        }
    }

    pub fn draw(&mut self, renderer: &mut Renderer, budget: MemoryBudget) -> Result<()> {
        let (Run { batch, layout, freshness, observer, .. }, input) = (self.run, self.input);
        let is_done = |freshness: &Freshness<'_>| freshness.vouches_for(input, &self.outputs());
        if self.run.views.is_some() && self.admit_outputs()?.is_empty() && freshness.as_ref().is_some_and(is_done) {
            return Ok(());
        }
        let (loaded, playback) = self.load(renderer, budget)?;
        let wanted = self.admit_outputs()?;
        if wanted.is_empty() {
            return Ok(());
        }
        wanted.iter().try_for_each(|path| protect(&loaded.files, path))?;

        let scene = &loaded.scene;
        observer.advice(scene).into_iter().for_each(|advice| self.advise(advice));
        if layout.format == FileFormat::Still(PictureFormat::Jpeg) && scene.background == Background::Transparent {
            self.advise("a JPEG has no alpha, so the background is white; a .png or .webp keeps it transparent".into());
        }
        let empty = self.write(renderer, Job::of(scene, playback.as_ref(), &batch.views)?, budget)?;
        if empty > 0 {
            let count = self.views.len();
            let which = if count == 1 { String::new() } else { format!(" in {empty} of {count} views") };
            let axes = match batch.views {
                Views::File(_) => "; OpenCV's cameras look along +Z, with Y down, and NeRF's along -Z",
                _ => "",
            };
            self.advise(format!("nothing shows{which}{axes}"));
        }
        Ok(())
    }

    pub fn finish(self, outcome: Result<()>) -> Report<'a> {
        let (Run { disk, observer, .. }, outputs) = (self.run, self.outputs());
        disk.note(self.wrote, outcome.as_ref().err());
        observer.advanced(self.views.len().max(1) - self.views_done.into_inner());
        let outcome = outcome.map(|()| if self.wrote { Outcome::Rendered } else { Outcome::Skipped });
        let report = Report { input: self.input, outcome, warnings: self.warnings, fit: self.fit };
        observer.finished(&report, &outputs);
        report
    }

    /// Says nothing of an input that is over its budget, since that is tried again.
    fn load(&mut self, renderer: &Renderer, budget: MemoryBudget) -> Result<(Loaded, Option<Playback>)> {
        let (Run { batch, observer, .. }, path) = (self.run, &self.input.path);
        let listed_pixels = batch.views.listed().iter().map(View::pixel_count).max().unwrap_or(0) as u64;
        budget.admit(path, self.pictures_in_hand().saturating_mul(listed_pixels))?;
        let loaded = budget.load(&batch.loader, path, self.pictures_in_hand())?;
        batch.refuse_if_strict(&loaded.warnings)?;

        let playback = batch.timing.map(|timing| Playback::timed(&loaded, timing, renderer.interrupt())).transpose();
        let playback = playback.map_err(|error| budget.blame(error));
        match &playback {
            Err(JobError::OverBudget) => return Err(JobError::OverBudget),
            Ok(Some(playback)) if self.views.is_empty() => {
                self.views = batch.views.names(playback.times().len()).into();
                budget.admit(path, self.pictures_in_hand() * loaded.scene.view().pixel_count() as u64)?;
                observer.planned(self.views.len() - 1);
            }
            _ => {}
        }
        loaded.warnings.iter().for_each(|warning| self.warn(warning.clone()));
        self.fit = loaded.fit;
        let playback = playback?;
        let skipped = playback.as_ref().map_or(&[][..], Playback::warnings);
        batch.refuse_if_strict(skipped)?;
        skipped.iter().for_each(|warning| self.warn(warning.clone()));
        self.sources_changed =
            self.sources_changed.max(last_changed(loaded.files.iter().filter(|_| batch.skip_existing)));
        Ok((loaded, playback))
    }

    /// Gives the number of pictures in which nothing shows.
    fn write(&mut self, renderer: &mut Renderer, job: Job<'_>, budget: MemoryBudget) -> Result<usize> {
        let (bare, empty) = (bare_pixel(renderer, job.scene)?, AtomicUsize::new(0));
        let progress = |views| {
            self.views_done.fetch_add(views, Relaxed);
            self.run.observer.advanced(views);
        };
        let writer = Writer {
            job: &job.with_progress(&progress),
            layout: &self.run.layout,
            name: &self.input.name,
            wants: &|path| self.wants(path),
            inspect: &|picture| _ = empty.fetch_add(bare.is_some_and(|bare| is_bare(picture, bare)).into(), Relaxed),
            inputs_in_hand: budget.parts,
            wrote: false.into(),
        };
        let written = writer.run(renderer);
        self.wrote = writer.wrote.into_inner();
        written.map(|()| empty.into_inner())
    }

    fn outputs(&self) -> Vec<PathBuf> {
        self.run.layout.paths(&self.input.name, &self.views)
    }

    /// Gives those that are still to be written.
    fn admit_outputs(&self) -> Result<Vec<PathBuf>> {
        let mut wanted = self.outputs();
        wanted.retain(|path| self.wants(path));
        for path in &wanted {
            self.run.protected.admit(path)?;
            self.run.disk.admit(path)?;
        }
        Ok(wanted)
    }

    fn wants(&self, path: &Path) -> bool {
        self.run.freshness.is_none()
            || is_stream(path)
            || last_written(path).is_none_or(|written| Some(written) < self.sources_changed)
    }

    /// Roughly how many pictures' worth of memory the outputs take at once. Small views take a little more.
    fn pictures_in_hand(&self) -> u64 {
        let (layout, views) = (&self.run.layout, self.views.len().max(1));
        // An animation's frames are kept compressed.
        let frames = if layout.format.is_animated() { views.div_ceil(8) } else { 0 };
        (frames + views.min(2)) as u64 * layout.pixel_bytes().div_ceil(4)
    }

    /// Nothing was skipped or repaired, so this fails no strict batch.
    fn advise(&mut self, message: String) {
        self.warn(Warning { path: self.input.path.clone(), message, count: 1 });
    }

    fn warn(&mut self, warning: Warning) {
        self.run.observer.warned(&warning);
        self.warnings.push(warning);
    }
}

/// What shows where there is nothing, unless that varies over the picture.
fn bare_pixel(renderer: &mut Renderer, scene: &Scene) -> Result<Option<[u8; 4]>> {
    if matches!(scene.background, Background::Environment | Background::Backdrop(_)) {
        return Ok(None);
    }
    let mut nothing = Scene::default();
    (nothing.size, nothing.background) = ([1, 1], scene.background.clone());
    Ok(Some(renderer.render(&nothing)?.pixel(0, 0)))
}

/// From the middle, where something most likely shows.
fn is_bare(picture: &Picture, bare: [u8; 4]) -> bool {
    let (upper, lower) = picture.pixels().split_at(picture.pixels().len() / 2);
    lower.iter().chain(upper).all(|&pixel| pixel == bare)
}
