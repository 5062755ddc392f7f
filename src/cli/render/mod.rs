//! `softshade render`

mod args;
mod data_outputs;
mod format;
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

use std::process::ExitCode;

use anyhow::Result;
use softshade::{Renderer, SimdLevel};

use super::output::{BAD_INPUT, Progress, print, say};
use super::pool::{each_in_parallel, naming};
use super::share::{Share, TooSmall};
pub use args::Args;
use inputs::Input;
use job::{Batch, Job};
use outputs::{Guard, Outputs};
use room::{NoRoom, Room};

pub fn run(args: &Args, simd: SimdLevel) -> Result<ExitCode> {
    args.scene.check()?;
    let fence = args.scene.fence();
    let (all, views) =
        (inputs::list(&args.inputs, args.scene.template(), &fence)?, args.views.read(args.scene.size())?);
    args.scene.refuse_if_strict(views.warnings())?;
    let outputs = Outputs::new(args, views.clone())?;
    outputs.refuse_missing_folders(&all)?;
    outputs.refuse_collisions(&all)?;
    let own: Vec<&Input> = all.iter().filter(|input| args.shard.is_none_or(|shard| shard.holds(input))).collect();

    let mut guard = Guard::new(args.scene.fence());
    guard.extend(all.iter().map(|input| &input.path).filter(|path| fence.holds(path)).chain(&args.views.cameras));
    // One input's picture may be another's texture, and only reading them all can tell.
    if all.len() > 1
        && !args.skip_existing
        && own.iter().any(|input| views.depend_on_input() || outputs.replaces_a_picture(input))
    {
        let referring: Vec<&Input> = all.iter().filter(|input| input.may_refer_to_others()).collect();
        let files_of = |(): &mut (), input: &&Input, share| args.scene.files_of(&input.path, share);
        guard.extend(each_in_parallel(&referring, || Ok(()), files_of, |_, _| Vec::new())?.iter().flatten());
    }

    let progress = Progress::start(own.len() * views.len());
    let batch = Batch { args, outputs, guard, room: Room::default(), progress };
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

fn sum_up(failures: &[anyhow::Error], inputs: usize) {
    let undrawn: Vec<&NoRoom> = failures.iter().filter_map(|error| error.downcast_ref()).collect();
    if let Some(cause) = undrawn.first() {
        say(format_args!("error: gave up on {} more, as {cause}", undrawn.len()));
    }
    if !failures.is_empty() && inputs > 1 {
        say(format_args!("{} of {inputs} inputs failed", failures.len()));
    }
}
