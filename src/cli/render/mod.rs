//! `softshade render`

mod args;
mod data_outputs;
mod format;
mod freshness;
mod guard;
mod inputs;
mod job;
mod outputs;
mod pipeline;
mod playing;
mod room;
mod section;
mod side_by_side;
mod stream;
mod views;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use softshade::{Renderer, SimdLevel};

use super::output::{BAD_INPUT, Progress, print, say};
use super::pool::{each_in_parallel, naming};
use super::share::{Share, TooSmall};
use super::walk::expand_wildcards;
pub use args::Args;
use freshness::Freshness;
use guard::Guard;
use inputs::Input;
use job::{Batch, Job};
use outputs::Outputs;
use room::{NoRoom, Room};

pub fn run(args: &Args, simd: SimdLevel) -> Result<ExitCode> {
    args.scene.check()?;
    let fence = args.scene.fence();
    let (all, views) = (
        inputs::list(&expand_wildcards(&args.inputs, &fence), args.scene.template(), &fence)?,
        args.views.read(args.scene.size())?,
    );
    args.scene.refuse_if_strict(views.warnings())?;
    let outputs = Outputs::new(args, views.clone())?;
    outputs.refuse_missing_folders(&all)?;
    let is_own = |input: &&Input| args.shard.is_none_or(|shard| shard.holds(input));
    let own: Vec<&Input> = all.iter().filter(is_own).collect();
    // Inputs of one name are in one shard, and any two others show up a path that lacks {name}.
    let others = all.iter().filter(|input| !is_own(input)).take(2);
    outputs.refuse_collisions(&Vec::from_iter(own.iter().copied().chain(others)))?;

    let freshness = args.skip_existing.then(|| Freshness::new(args));
    let replaced = own.iter().flat_map(|input| places_replaced(input, &outputs, freshness.as_ref()));
    let guard = Guard::new(args, &all, replaced)?;

    let progress = Progress::start(own.len() * views.len());
    let batch = Batch { args, outputs, guard, freshness, room: Room::default(), progress };
    let finish = |job: Job<'_>, input: &Input, outcome: Result<()>| {
        let outcome = outcome.map_err(|error| naming(&input.path, error));
        // Those without room are summed up at the end.
        if let Some(error) = outcome.as_ref().err().filter(|error| !error.is::<NoRoom>()) {
            say(format_args!("error: {error:#}"));
        }
        let report = job.finish(&outcome);
        if args.json {
            print(serde_json::to_string(&report)?)?;
        }
        Ok(outcome.err())
    };
    let draw = |renderer: &mut Renderer, input: &&Input, share: Share| {
        let mut job = Job::new(&batch, input);
        match job.draw(renderer, share) {
            Err(error) if error.is::<TooSmall>() => Err(error),
            outcome => Ok(finish(job, input, outcome)),
        }
    };
    let failed = |input: &&Input, error| finish(Job::new(&batch, input), input, Err(error));
    let outcomes = each_in_parallel(&own, || Ok(Renderer::with_simd(simd)?), draw, failed)?;
    drop(batch);
    let failures: Vec<anyhow::Error> = outcomes.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    sum_up(&failures, own.len());
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { BAD_INPUT.into() })
}

/// The files that are there and that an input may write again or, if only its clip can tell, the folders that hold them.
fn places_replaced(input: &Input, outputs: &Outputs, freshness: Option<&Freshness<'_>>) -> Vec<PathBuf> {
    let mut paths = outputs.of(input);
    if outputs.views.depend_on_input() {
        let folder =
            |path: &PathBuf| path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref()).into();
        return paths.iter().map(folder).collect();
    }
    paths.retain(|path| path.is_file());
    if paths.is_empty() || freshness.is_some_and(|freshness| freshness.vouches_for(input, &paths)) {
        Vec::new()
    } else {
        paths
    }
}

fn sum_up(failures: &[anyhow::Error], inputs: usize) {
    let undrawn: Vec<&NoRoom> = failures.iter().filter_map(|error| error.downcast_ref()).collect();
    if let Some(cause) = undrawn.first() {
        say(format_args!("error: gave up on {} more, as {cause}", undrawn.len()));
    }
    if !failures.is_empty() && inputs > 1 {
        say(format_args!("{} of {inputs} inputs failed", failures.len()));
    }
}
