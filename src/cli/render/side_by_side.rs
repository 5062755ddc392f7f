//! `render --side-by-side`: all inputs in one picture.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use softshade::saving::{protect, refuse_links};
use softshade::{Input, Job, OutputFiles, Renderer, SideBySide, Views};

use super::Args;
use crate::cli::errors::worded;

pub fn run(args: &Args, inputs: &[Input], views: &Views, mut files: OutputFiles, like: &Renderer) -> Result<()> {
    let (captions, count) = (args.caption.len(), inputs.len());
    ensure!(
        captions == 0 || captions == count,
        "--caption is given {captions} times for {count} inputs; give one for each"
    );
    ensure!(
        files.data.is_empty(),
        "--side-by-side makes a picture to look at; for data outputs, render each input alone"
    );
    ensure!(
        !files.picture.path().to_string_lossy().contains("{name}"),
        "--side-by-side makes one picture; give -o its name"
    );
    let (mut models, mut sources) = (Vec::new(), Vec::new());
    for (nth, input) in inputs.iter().enumerate() {
        let loaded = args.scene.load(&input.path)?;
        models.push((args.caption.get(nth).cloned().unwrap_or_else(|| caption(input, inputs)), loaded.scene));
        sources.extend(loaded.files);
    }
    let figure = Arc::new(SideBySide::new(models, args.columns.map(usize::from))?);
    let job = Job::new(figure.scene(), views)?;
    for pattern in files.cameras.iter().map(|(pattern, _)| pattern).chain([&files.picture]) {
        for path in job.views().iter().map(|view| pattern.fill(Path::new(""), &view.name)) {
            protect(&sources, &path)?;
            args.scene.loader().root().map_or(Ok(()), |root| refuse_links(root, &path))?;
        }
    }
    files.painter = Some(figure.clone());
    job.save(&mut Renderer::with_simd(like.simd())?, &files).map_err(|error| anyhow!(worded(&error, Path::new(""))))
}

/// The least of its path that tells it from the others: results often differ only in their folder.
fn caption(input: &Input, all: &[Input]) -> String {
    let forms: [fn(&Path) -> Option<&std::ffi::OsStr>; 3] =
        [Path::file_stem, Path::file_name, |path| path.parent()?.file_name()];
    let is_own = |form: &&fn(&Path) -> Option<&std::ffi::OsStr>| {
        all.iter().filter(|other| form(&other.path) == form(&input.path)).count() == 1
    };
    forms
        .iter()
        .find(is_own)
        .and_then(|form| form(&input.path))
        .unwrap_or(input.path.as_os_str())
        .to_string_lossy()
        .into()
}
