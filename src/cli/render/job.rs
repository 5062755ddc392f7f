//! One input, from its file to all of its outputs.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use softshade::{Picture, Renderer, Scene};

use super::animation::Animation;
use super::args::Args;
use super::data_outputs::Data;
use super::inputs::Input;
use super::outputs::{Guard, Outputs, Pattern};
use super::room::Room;
use super::side_by_side;
use super::views::{self, Views};
use crate::cli::output::{Progress, is_stream, make_folder_for, protect, save, save_bytes, say};
use crate::cli::share::Share;

/// What the jobs of one command have in common.
pub struct Batch<'a> {
    pub args: &'a Args,
    pub views: &'a Views,
    pub outputs: Outputs<'a>,
    pub guard: Guard,
    pub room: Room,
    pub progress: Progress,
}

pub struct Job<'a> {
    batch: &'a Batch<'a>,
    input: &'a Input,
    wrote: bool,
    warnings: Vec<String>,
    views_done: usize,
}

#[derive(Serialize)]
pub struct Report<'a> {
    input: String,
    status: &'static str,
    outputs: Vec<String>,
    warnings: &'a [String],
    error: Option<String>,
}

impl<'a> Job<'a> {
    pub fn new(batch: &'a Batch<'a>, input: &'a Input) -> Self {
        Self { batch, input, wrote: false, warnings: Vec::new(), views_done: 0 }
    }

    /// Also counts the views that were not drawn as done.
    pub fn finish(&self, outcome: &Result<()>) -> Report<'_> {
        self.batch.progress.advance(self.batch.views.len() - self.views_done);
        Report {
            input: self.input.path.display().to_string(),
            status: match outcome {
                Err(_) => "failed",
                Ok(()) if !self.wrote => "skipped",
                Ok(()) => "rendered",
            },
            outputs: self.batch.outputs.of(self.input).iter().map(|path| path.display().to_string()).collect(),
            warnings: &self.warnings,
            error: outcome.as_ref().err().map(|error| format!("{error:#}")),
        }
    }

    pub fn draw(&mut self, renderer: &mut Renderer, share: Share) -> Result<()> {
        let (Batch { args, views, outputs, guard, room, progress }, input) = (self.batch, self.input);
        let mut wanted = outputs.of(input);
        wanted.retain(|path| self.wants(path));
        if wanted.is_empty() {
            return Ok(());
        }
        for path in &wanted {
            guard.admit(path)?;
            room.admit(path)?;
        }
        let pictures = self.pictures_in_hand();
        share.admit(&input.path, pictures * views.most_pixels())?;
        let loaded = args.scene.load_within(&input.path, share, pictures)?;
        self.warnings.extend(loaded.warnings.iter().map(ToString::to_string));
        wanted.iter().try_for_each(|path| protect(&loaded.files, path))?;

        let mut scene = loaded.scene;
        let views = views.of(&scene).with_context(|| input.path.display().to_string())?;
        if let Some(pattern) = &outputs.cameras {
            let (json, path) = (views::to_json(&mut scene, &views)?, pattern.fill(input, ""));
            let is_other = !self.wants(&path) && std::fs::read(&path).is_ok_and(|earlier| earlier != json.as_bytes());
            ensure!(!is_other, "{} holds other views, so --skip-existing would mix two sets", path.display());
            self.write(pattern, "", || Ok(json), |json, path| save_bytes(path, json.as_bytes()))?;
        }
        let mut animation = match outputs.animation.filter(|_| self.wants(&outputs.picture.fill(input, ""))) {
            Some(container) => {
                let mut frame = |nth: usize| picture(args, renderer, views[nth].of(&mut scene));
                Some(Animation::new(container, views.len(), args.views.fps, &mut frame)?)
            }
            None => None,
        };
        let (bare, mut empty) = (bare_pixel(renderer, &scene)?, 0);
        for view in &views {
            let scene = view.of(&mut scene);
            for (channel, pattern) in &outputs.data {
                self.write(pattern, &view.name, || channel.draw(renderer, scene), Data::save)?;
            }
            let mut draw =
                || picture(args, renderer, scene).inspect(|picture| empty += usize::from(is_bare(picture, bare)));
            if let Some(animation) = &mut animation {
                animation.add(&draw()?)?;
            } else if outputs.animation.is_none() {
                self.write(&outputs.picture, &view.name, draw, |picture, path| save(&picture, path))?;
            }
            self.views_done += 1;
            progress.advance(1);
        }
        if empty > 0 {
            let which = if views.len() == 1 { String::new() } else { format!(" in {empty} of {} views", views.len()) };
            let axes = if args.views.cameras.is_some() { "; OpenCV's cameras look along +Z, with Y down" } else { "" };
            let warning = format!("{}: nothing shows{which}{axes}", input.path.display());
            say(format_args!("warning: {warning}"));
            self.warnings.push(warning);
        }
        let Some(animation) = animation else { return Ok(()) };
        self.write(&outputs.picture, "", || animation.finish(), |bytes, path| save_bytes(path, &bytes))
    }

    /// Roughly how many pictures' worth of memory the outputs take at once.
    fn pictures_in_hand(&self) -> u64 {
        let Batch { args, views, outputs, .. } = self.batch;
        // An animation's frames are kept compressed.
        let frames = if outputs.animation.is_some() { views.len().div_ceil(8) as u64 } else { 1 };
        let panels = if args.compare { 5 } else { 1 };
        frames * panels + if outputs.data.is_empty() { 0 } else { 3 }
    }

    fn wants(&self, path: &Path) -> bool {
        !self.batch.args.skip_existing || is_stream(path) || !path.is_file()
    }

    fn write<T>(
        &mut self,
        pattern: &Pattern,
        view: &str,
        make: impl FnOnce() -> Result<T>,
        save: impl FnOnce(T, &Path) -> Result<()>,
    ) -> Result<()> {
        let path = pattern.fill(self.input, view);
        if self.wants(&path) {
            let content = make()?;
            let written = make_folder_for(&path).and_then(|()| save(content, &path));
            self.batch.room.note(&written);
            written?;
            self.wrote = true;
        }
        Ok(())
    }
}

fn picture(args: &Args, renderer: &mut Renderer, scene: &Scene) -> Result<Picture> {
    if args.compare { side_by_side::render(renderer, scene) } else { Ok(renderer.render(scene)?) }
}

fn bare_pixel(renderer: &mut Renderer, scene: &Scene) -> Result<[u8; 4]> {
    let mut nothing = Scene::default();
    (nothing.size, nothing.background) = ([1, 1], scene.background);
    Ok(renderer.render(&nothing)?.pixel(0, 0))
}

/// From the middle, where something most likely shows.
fn is_bare(picture: &Picture, bare: [u8; 4]) -> bool {
    let (upper, lower) = picture.pixels().split_at(picture.pixels().len() / 2);
    lower.iter().chain(upper).all(|&pixel| pixel == bare)
}
