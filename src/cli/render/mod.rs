//! `softshade render`: the options as a [`Batch`], and its reports as messages and JSON.

mod args;
mod data_outputs;
mod inputs;
mod outputs;
mod section;
mod shading_modes;
mod side_by_side;
mod views;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use softshade::{Batch, JobError, Observer, Outcome, Renderer, Report, Scene, Views, Warning};

use super::errors::{is_nameless, worded};
use super::output::{BAD_INPUT, Progress, print, say};
use super::walk::expand_wildcards;
pub use args::Args;

pub fn run(args: &Args, renderer: &Renderer) -> Result<ExitCode> {
    args.scene.check()?;
    let root = args.scene.root();
    let inputs = inputs::list(&expand_wildcards(&args.inputs, &root), args.scene.template(), &root)?;
    let (views, timing) = args.views.read(args.scene.size())?;
    let has_one_view = matches!(views, Views::Own) && timing.is_none();
    let files = outputs::files(args, has_one_view)?;
    if args.side_by_side {
        ensure!(timing.is_none(), "--side-by-side plays no clip; --time poses its inputs");
        return side_by_side::run(args, &inputs, &views, files, renderer).map(|()| ExitCode::SUCCESS);
    }
    let mut batch = Batch::new(files);
    (batch.loader, batch.views, batch.timing) = (args.scene.loader(), views, timing);
    (batch.strict, batch.skip_existing, batch.shard) = (args.scene.is_strict(), args.skip_existing, args.shard);

    let printer = Printer { json: args.json, has_one_view, progress: Progress, fault: OnceLock::new() };
    let reports = batch.run(renderer, &inputs, &printer).map_err(|error| anyhow!(worded(&error, Path::new(""))))?;
    drop(printer.progress);
    printer.fault.into_inner().map_or_else(|| Ok(sum_up(&reports)), Err)
}

struct Printer {
    json: bool,
    has_one_view: bool,
    progress: Progress,
    /// The first in printing a line.
    fault: OnceLock<anyhow::Error>,
}

#[derive(Serialize)]
struct JsonLine {
    input: String,
    status: &'static str,
    outputs: Vec<String>,
    warnings: Vec<String>,
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fit: Option<[[f64; 4]; 4]>,
}

impl Observer for Printer {
    fn planned(&self, views: usize) {
        self.progress.extend(views);
    }

    fn advanced(&self, views: usize) {
        self.progress.advance(views);
    }

    fn advice(&self, scene: &Scene) -> Option<String> {
        section::advice(scene, self.has_one_view && !scene.sheet)
    }

    fn warned(&self, warning: &Warning) {
        say(format_args!("warning: {warning}"));
    }

    fn finished(&self, Report { input, outcome, warnings, fit, .. }: &Report<'_>, outputs: &[PathBuf]) {
        let name = input.path.display();
        let error = outcome.as_ref().err().map(|error| {
            let message = if is_nameless(error) { format!("{name}: {error}") } else { worded(error, &input.path) };
            if !is_given_up(error) {
                say(format_args!("error: {message}"));
            }
            message
        });
        if self.json {
            let line = JsonLine {
                input: name.to_string(),
                status: match outcome {
                    Ok(Outcome::Rendered) => "rendered",
                    Ok(Outcome::Skipped) => "skipped",
                    Err(_) => "failed",
                },
                outputs: outputs.iter().map(|path| path.display().to_string()).collect(),
                warnings: warnings.iter().map(ToString::to_string).collect(),
                error,
                fit: fit.map(|fit| fit.rows()).map(|[a, b, c]| [a, b, c, [0.0, 0.0, 0.0, 1.0]]),
            };
            _ = serde_json::to_string(&line).map_err(Into::into).and_then(print).map_err(|fault| self.fault.set(fault));
        }
    }
}

/// These are told of once, at the end.
fn is_given_up(error: &JobError) -> bool {
    matches!(error, JobError::DiskFull | JobError::ClosedFolder(..))
}

fn sum_up(reports: &[Report<'_>]) -> ExitCode {
    let failures = Vec::from_iter(reports.iter().filter_map(|report| report.outcome.as_ref().err()));
    let given_up = Vec::from_iter(failures.iter().filter(|error| is_given_up(error)));
    if let Some(cause) = given_up.first() {
        say(format_args!("error: gave up on {} more, as {}", given_up.len(), worded(cause, Path::new(""))));
    }
    if !failures.is_empty() && reports.len() > 1 {
        say(format_args!("{} of {} inputs failed", failures.len(), reports.len()));
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { BAD_INPUT.into() }
}
