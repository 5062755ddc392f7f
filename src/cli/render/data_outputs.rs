//! `render`'s options for data: `--output-depth` and its like, one for each of the library's outputs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};
use softshade::Output;

use crate::cli::output::has_extension;

pub struct DataArgs(Vec<(Output, PathBuf)>);

impl DataArgs {
    /// Refuses a wrong extension before anything is drawn.
    pub fn wanted(&self) -> Result<&[(Output, PathBuf)]> {
        for (output, path) in &self.0 {
            ensure!(
                output.extensions().iter().any(|extension| has_extension(path, extension)),
                "will not write {}: the extension picks the format, and must be one of {}",
                path.display(),
                output.extensions().join(", ")
            );
        }
        Ok(&self.0)
    }
}

fn options() -> impl Iterator<Item = (Output, String)> {
    Output::ALL.iter().filter(|&&output| output != Output::Color).map(|&output| (output, format!("output-{output}")))
}

impl clap::Args for DataArgs {
    fn augment_args(command: Command) -> Command {
        command.args(options().map(|(output, name)| {
            let name: &str = name.leak();
            Arg::new(name)
                .long(name)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help(format!("{}: .{}", output.help(), output.extensions().join(", .")))
                .help_heading("Data, taken at pixel centres (0 where there is nothing; a PNG is only to look at)")
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DataArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(output, name): (Output, String)| Some((output, matches.get_one::<PathBuf>(&name)?.clone()));
        Ok(Self(options().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}
