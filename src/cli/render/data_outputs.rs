//! `render`'s options for data: `--output-depth` and its like, one for each of the library's outputs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};
use softshade::saving::has_extension;
use softshade::{Output, Pattern};

const HEADING: &str = "Data, taken at pixel centres (0 where there is nothing; outputs can share one .npz)";
const DEPTH_SCALE: &str = "depth-scale";

pub struct DataArgs {
    files: Vec<(Output, PathBuf)>,
    /// Set if depth is a 16-bit PNG.
    pub depth_scale: Option<f64>,
}

impl DataArgs {
    pub fn files(&self) -> Result<Vec<(Output, Pattern)>> {
        let has_png = self.files.iter().any(|(output, path)| *output == Output::Depth && has_extension(path, &["png"]));
        ensure!(has_png || self.depth_scale.is_none(), "--depth-scale is for a PNG; add --output-depth FILE.png");
        Ok(self.files.iter().map(|(output, path)| (*output, path.into())).collect())
    }
}

fn options() -> impl Iterator<Item = (Output, String)> {
    Output::ALL.iter().filter(|&&output| output != Output::Color).map(|&output| (output, format!("output-{output}")))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_normal()).ok_or("write a number over 0")
}

impl clap::Args for DataArgs {
    fn augment_args(command: Command) -> Command {
        let file = |(output, name): (Output, String)| {
            let name: &str = name.leak();
            let help = format!("{}: .{}", output.help(), output.extensions().join(", ."));
            Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf)).help(help)
        };
        let scale = Arg::new(DEPTH_SCALE).long(DEPTH_SCALE).value_name("LEVELS").value_parser(positive).help(
            "Write a PNG of depth in 16 bits, with so many levels to a unit, such as 1000. Other PNGs are only to look at",
        );
        command.args(options().map(file).chain([scale]).map(|arg| arg.help_heading(HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DataArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(output, name): (Output, String)| Some((output, matches.get_one::<PathBuf>(&name)?.clone()));
        Ok(Self { files: options().filter_map(given).collect(), depth_scale: matches.get_one(DEPTH_SCALE).copied() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}
