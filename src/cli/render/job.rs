//! One input, from its file to all of its outputs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use softshade::{
    AnimatedPicture, Background, CameraFile, Loaded, Output, OutputImage, Picture, Playback, Renderer, Scene,
    Transform, View,
};

use super::args::Args;
use super::format::Format;
use super::freshness::{Changed, Freshness, last_changed, last_written};
use super::guard::Guard;
use super::inputs::Input;
use super::outputs::{Outputs, Pattern};
use super::pipeline::Pipeline;
use super::playing::{self, Playing};
use super::room::Room;
use super::stream::Stream;
use super::views::Views;
use super::{section, side_by_side};
use crate::cli::output::{Progress, is_stream, make_folder_for, protect, save_bytes, save_with, say, writing};
use crate::cli::share::{Share, area};

/// What the jobs of one command have in common.
pub struct Batch<'a> {
    pub args: &'a Args,
    pub outputs: Outputs,
    pub guard: Guard<'a>,
    /// Under `--skip-existing`.
    pub freshness: Option<Freshness<'a>>,
    pub room: Room,
    pub progress: Progress,
}

pub struct Job<'a> {
    batch: &'a Batch<'a>,
    input: &'a Input,
    /// The batch's, unless this input's clip sets the number of views.
    outputs: Outputs,
    playback: Option<Box<Playback>>,
    warnings: Vec<String>,
    fit: Option<Transform>,
    /// Of all that its outputs are known to be made from.
    sources_changed: Changed,
    // Views are saved on any thread.
    wrote: AtomicBool,
    views_done: AtomicUsize,
}

/// What is wanted of one view.
struct Drawn<'a> {
    view: &'a View,
    picture: Option<Picture>,
    data: Vec<OutputImage>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    input: String,
    status: &'static str,
    outputs: Vec<String>,
    warnings: &'a [String],
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fit: Option<[[f64; 4]; 4]>,
}

impl<'a> Job<'a> {
    pub fn new(batch: &'a Batch<'a>, input: &'a Input) -> Self {
        let warnings = batch.outputs.views.warnings().iter().map(ToString::to_string).collect();
        Self {
            batch,
            input,
            outputs: batch.outputs.clone(),
            playback: None,
            warnings,
            fit: None,
            sources_changed: batch.freshness.as_ref().and_then(|freshness| freshness.of(input)),
            wrote: false.into(),
            views_done: 0.into(),
        }
    }

    /// Also counts the views that were not drawn as done.
    pub fn finish(&self, outcome: &Result<()>) -> Report<'_> {
        self.batch.progress.advance(self.outputs.views.len() - self.views_done.load(Relaxed));
        Report {
            input: self.input.path.display().to_string(),
            status: match outcome {
                Err(_) => "failed",
                Ok(()) if !self.wrote.load(Relaxed) => "skipped",
                Ok(()) => "rendered",
            },
            outputs: self.outputs.of(self.input).iter().map(|path| path.display().to_string()).collect(),
            warnings: &self.warnings,
            error: outcome.as_ref().err().map(|error| format!("{error:#}")),
            fit: self.fit.map(|fit| fit.rows()).map(|[a, b, c]| [a, b, c, [0.0, 0.0, 0.0, 1.0]]),
        }
    }

    pub fn draw(&mut self, renderer: &mut Renderer, share: Share) -> Result<()> {
        let (args, input) = (self.batch.args, self.input);
        let is_done = |freshness: &Freshness<'_>| freshness.vouches_for(input, &self.outputs.of(input));
        if !self.outputs.views.depend_on_input()
            && self.admit_outputs()?.is_empty()
            && self.batch.freshness.as_ref().is_some_and(is_done)
        {
            return Ok(());
        }
        let pictures = self.pictures_in_hand();
        share.admit(&input.path, pictures * self.outputs.views.most_pixels())?;
        let loaded = args.scene.load_within(&input.path, share, pictures)?;
        self.warnings.extend(loaded.warnings.iter().map(ToString::to_string));
        self.fit = loaded.fit;
        self.start_playing(&loaded, share)?;
        self.sources_changed =
            self.sources_changed.max(last_changed(loaded.files.iter().filter(|_| args.skip_existing)));
        let wanted = self.admit_outputs()?;
        if wanted.is_empty() {
            return Ok(());
        }
        wanted.iter().try_for_each(|path| protect(&loaded.files, path))?;

        let scene = &loaded.scene;
        // Nothing was skipped or repaired, so these are no errors under --strict.
        if let Some(advice) = section::advice(scene, matches!(self.outputs.views, Views::Own) && !scene.sheet) {
            self.warn(&advice);
        }
        if self.outputs.format == Format::Jpg && scene.background == Background::Transparent {
            self.warn("a JPEG has no alpha, so the background is white; a .png or .webp keeps it transparent");
        }
        let outputs = &self.outputs;
        let views =
            outputs.views.of(scene, self.playback.as_deref()).with_context(|| input.path.display().to_string())?;
        if let Some(pattern) = &outputs.cameras {
            let (format, path) = (args.views.camera_format.unwrap_or_default(), pattern.fill(input, ""));
            let files = outputs.data_set_files(input, &views, args.data.depth_scale);
            let json = CameraFile::to_text_with_files(scene, &views, format, &files)?;
            let is_other = !self.wants(&path) && std::fs::read(&path).is_ok_and(|earlier| earlier != json.as_bytes());
            ensure!(!is_other, "{} holds other views, so --skip-existing would mix two sets", path.display());
            self.noted(self.write(pattern, "", |path| save_bytes(path, json.as_bytes())))?;
        }
        let mut animation = match outputs.animation.filter(|_| self.wants(&outputs.picture.fill(input, ""))) {
            Some(format) => {
                let peek = |nth: usize| -> Result<Picture> {
                    let drawn = self.render_frames(renderer, scene, nth, &views[nth..=nth], &[Output::Color])?.pop();
                    drawn.and_then(|drawn| drawn.picture).context("no frame was drawn")
                };
                Some(AnimatedPicture::new(format, views.len(), playing::frame_rate(args, &loaded), peek)?)
            }
            None => None,
        };
        let empty = self.draw_views(renderer, scene, &views, animation.as_mut(), share)?;
        if empty > 0 {
            let which = if views.len() == 1 { String::new() } else { format!(" in {empty} of {} views", views.len()) };
            let axes = if args.views.cameras.is_some() {
                "; OpenCV's cameras look along +Z, with Y down, and NeRF's along -Z"
            } else {
                ""
            };
            self.warn(&format!("nothing shows{which}{axes}"));
        }
        let Some(bytes) = animation.map(AnimatedPicture::finish).transpose()? else { return Ok(()) };
        self.noted(self.write(&self.outputs.picture, "", |path| save_bytes(path, &bytes)))
    }

    /// Gives those that are still to be written.
    fn admit_outputs(&self) -> Result<Vec<PathBuf>> {
        let mut wanted = self.outputs.of(self.input);
        wanted.retain(|path| self.wants(path));
        for path in &wanted {
            self.batch.guard.admit(path)?;
            self.batch.room.admit(path)?;
        }
        Ok(wanted)
    }

    fn start_playing(&mut self, loaded: &Loaded, share: Share) -> Result<()> {
        match playing::start(self.batch.args, self.input, loaded, &mut self.outputs, share)? {
            Playing::No => {}
            Playing::Cannot(cause) => self.warn(&cause),
            Playing::Yes(playback) => {
                share.admit(&self.input.path, self.pictures_in_hand() * area(loaded.scene.size))?;
                self.batch.progress.extend(self.outputs.views.len() - self.batch.outputs.views.len());
                playback.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
                self.warnings.extend(playback.warnings().iter().map(ToString::to_string));
                self.playback = Some(playback);
            }
        }
        Ok(())
    }

    fn warn(&mut self, cause: &str) {
        let warning = format!("{}: {cause}", self.input.path.display());
        say(format_args!("warning: {warning}"));
        self.warnings.push(warning);
    }

    /// Gives the number of pictures in which nothing shows.
    fn draw_views(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        views: &[View],
        mut animation: Option<&mut AnimatedPicture>,
        share: Share,
    ) -> Result<usize> {
        let most_pixels = views.iter().map(|view| area(view.size)).max().unwrap_or(0);
        let pipeline = Pipeline::new(most_pixels * self.bytes_per_pixel(), share);
        let wanted: Vec<Vec<Output>> = views.iter().map(|view| self.wanted_of(view, animation.is_some())).collect();
        // The views of one call share their outputs, which --skip-existing may have thinned.
        let (runs, mut rest) = (wanted.chunk_by(PartialEq::eq).flat_map(|run| run.chunks(pipeline.group)), views);
        let groups = runs.filter_map(|run| Some((views.len() - rest.len(), rest.split_off(..run.len())?, &run[0])));
        let pipe = self.outputs.streams().then(|| self.outputs.picture.fill(self.input, ""));
        let mut stream = pipe.as_deref().map(Stream::open).transpose()?;

        let (bare, mut empty) = (bare_pixel(renderer, scene)?, 0);
        let store = |group: Vec<Drawn<'_>>| {
            let pictures = || group.iter().filter_map(|drawn| drawn.picture.as_ref());
            empty += pictures().filter(|picture| bare.is_some_and(|bare| is_bare(picture, bare))).count();
            let saved: Vec<Result<()>> = group.par_iter().map(|drawn| self.save_view(drawn, pipe.is_none())).collect();
            self.noted(saved.into_iter().collect())?;
            if let Some(stream) = &mut stream {
                stream.add_in_order(&group, |drawn, file| self.encode(drawn, file))?;
                self.wrote.store(true, Relaxed);
            }
            if let Some(animation) = &mut animation {
                pictures().try_for_each(|picture| animation.add(picture))?;
            }
            self.views_done.fetch_add(group.len(), Relaxed);
            self.batch.progress.advance(group.len());
            Ok(())
        };
        pipeline.run(
            groups,
            |(first, views, wanted)| self.render_frames(renderer, scene, first, views, wanted),
            store,
        )?;
        Ok(empty)
    }

    fn wanted_of(&self, view: &View, is_frame: bool) -> Vec<Output> {
        let Outputs { picture, format, animation, data, .. } = &self.outputs;
        let wants = |pattern: &Pattern| self.wants(&pattern.fill(self.input, &view.name));
        let color = (is_frame || animation.is_none() && wants(picture)).then_some(Output::Color);
        let mut wanted: Vec<_> =
            data.iter().filter(|(_, pattern)| wants(pattern)).flat_map(|(outputs, _)| outputs).copied().collect();
        if color.is_some() && format.is_linear() && !wanted.contains(&Output::Linear) {
            wanted.push(Output::Linear);
        }
        wanted.extend(color);
        wanted
    }

    /// The views from number `first` on. While a clip plays, each has a pose of its own.
    fn render_frames<'v>(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        first: usize,
        views: &'v [View],
        wanted: &[Output],
    ) -> Result<Vec<Drawn<'v>>> {
        let Some(playback) = &self.playback else { return self.render(renderer, scene, views, wanted) };
        let mut drawn = Vec::new();
        for (frame, view) in (first..).zip(views.chunks(1)) {
            drawn.append(&mut self.render(renderer, &playback.scene(frame)?, view, wanted)?);
        }
        Ok(drawn)
    }

    /// Colour, if it is wanted, must come last.
    fn render<'v>(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        views: &'v [View],
        wanted: &[Output],
    ) -> Result<Vec<Drawn<'v>>> {
        let panels = wanted.strip_suffix(&[Output::Color]).filter(|_| self.batch.args.compare);
        let images = renderer.render_images(scene, views, panels.unwrap_or(wanted))?;
        let drawn = |(view, mut data): (&'v View, Vec<OutputImage>)| {
            let picture = match panels {
                Some(_) => Some(side_by_side::render(renderer, scene, view)?),
                None => data.pop_if(|image| image.output() == Output::Color).map(OutputImage::into_picture),
            };
            Ok(Drawn { view, picture, data })
        };
        views.iter().zip(images).map(drawn).collect()
    }

    fn save_view(&self, drawn @ Drawn { view, picture, data }: &Drawn<'_>, with_picture: bool) -> Result<()> {
        let outputs = &self.outputs;
        for (held, pattern) in &outputs.data {
            let images = Vec::from_iter(data.iter().filter(|image| held.contains(&image.output())));
            let save = |path: &Path| match (&images[..], self.batch.args.data.depth_scale) {
                ([depth], Some(scale)) if depth.output() == Output::Depth => depth.save_depth_png(path, scale),
                ([image], _) => image.save(path),
                _ => OutputImage::save_npz(path, images.iter().copied()),
            };
            if !images.is_empty() {
                self.write(pattern, &view.name, |path| writing(path, || save(path)))?;
            }
        }
        if with_picture && picture.is_some() && outputs.animation.is_none() {
            self.write(&outputs.picture, &view.name, |path| save_with(path, |file| self.encode(drawn, file)))?;
        }
        Ok(())
    }

    /// A view's picture, as a file of its own.
    fn encode(&self, Drawn { picture, data, .. }: &Drawn<'_>, file: &mut dyn Write) -> io::Result<()> {
        let format = self.outputs.format;
        match (picture, format.still(), data.iter().find(|image| image.output() == Output::Linear)) {
            (Some(picture), Some(still), _) => picture.write(still, file),
            (_, None, Some(linear)) => linear.write(format.extension(), file),
            _ => Ok(()),
        }
    }

    fn bytes_per_pixel(&self) -> u64 {
        let panels = if self.batch.args.compare { 5 } else { 1 };
        let outputs = self.outputs.data.iter().flat_map(|(outputs, _)| outputs);
        let data: usize = outputs.map(|output| output.pixel_bytes()).sum();
        let linear = if self.outputs.format.is_linear() { Output::Linear.pixel_bytes() } else { 0 };
        4 * panels + (linear + data) as u64
    }

    /// Roughly how many pictures' worth of memory the outputs take at once. Small views take [a little more](Pipeline).
    fn pictures_in_hand(&self) -> u64 {
        let (outputs, views) = (&self.outputs, &self.outputs.views);
        // An animation's frames are kept compressed.
        let frames = if outputs.animation.is_some() { views.len().div_ceil(8) } else { 0 };
        (frames + views.len().min(2)) as u64 * self.bytes_per_pixel().div_ceil(4)
    }

    fn wants(&self, path: &Path) -> bool {
        self.batch.freshness.is_none()
            || is_stream(path)
            || last_written(path).is_none()
            || last_written(path) < self.sources_changed
    }

    fn write(&self, pattern: &Pattern, view: &str, save: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let path = pattern.fill(self.input, view);
        if self.wants(&path) {
            make_folder_for(&path).and_then(|()| save(&path))?;
            self.batch.room.note_success();
            self.wrote.store(true, Relaxed);
        }
        Ok(())
    }

    /// Views that fail together count as one failure.
    fn noted(&self, written: Result<()>) -> Result<()> {
        written.inspect_err(|error| self.batch.room.note_failure(error))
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
