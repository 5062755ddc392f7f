//! The command line: a file for each command. It uses only the library's public API.

mod bench;
mod check;
mod diff;
mod errors;
mod info;
mod input;
mod options;
mod output;
mod pool;
mod render;
mod root;
mod settings;
mod signals;
mod smooth;
mod text;
mod verdict;
#[cfg(feature = "preview")]
mod view;
mod walk;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use options::Machine;
use output::{BAD_INPUT, print, say};

/// Turns meshes into well-lit pictures, with no GPU, driver or display.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done or matching, 1 pictures or models differ, 2 bad usage or bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    #[cfg(feature = "preview")]
    View(view::Args),
    Diff(diff::Args),
    Check(check::Args),
    Smooth(smooth::Args),
    Info(info::Args),
    Bench(bench::Args),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    execute(&Cli::command().get_matches_from(arguments)).unwrap_or_else(|error| {
        say(format_args!("error: {error:#}"));
        BAD_INPUT.into()
    })
}

fn execute(matches: &ArgMatches) -> Result<ExitCode> {
    signals::admit_between_writes().context("cannot watch for signals")?;
    let mut renderer = Machine::from_arg_matches(matches)?.start()?;
    // Only now, since a setting may read a file on all threads.
    let Cli { command, .. } = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    match &command {
        Command::Render(args) => return render::run(args, &renderer),
        #[cfg(feature = "preview")]
        Command::View(args) => view::run(args, renderer)?,
        Command::Diff(args) => return diff::run(args, renderer.simd()),
        Command::Check(args) => return check::run(args, renderer.simd()),
        Command::Smooth(args) => smooth::run(args)?,
        Command::Info(args) => info::run(args)?,
        Command::Bench(args) => bench::run(args, &mut renderer)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "softshade", &mut script);
            print(String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
