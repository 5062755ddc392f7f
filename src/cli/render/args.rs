//! `render`'s own options.

use std::path::PathBuf;

use softshade::{FileFormat, Shard};

use super::data_outputs::DataArgs;
use super::views::ViewArgs;
use crate::cli::options::SceneArgs;

/// Draw models or scene files as pictures
#[derive(clap::Args)]
#[command(after_help = "In every output path, {name} stands for the input's name and {view} for the view's.")]
pub struct Args {
    /// Models, scene files, or folders of models at any depth; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// The picture, a folder for the pictures, or - for standard output [default: {name}.png]
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: Option<PathBuf>,
    /// The picture's format, whatever its name; svg holds lines, and exr and npy linear floats [default: by the extension]
    #[arg(long, ignore_case = true, value_parser = super::outputs::format_parser())]
    pub(super) format: Option<FileFormat>,
    /// A JPEG's quality, from 1 to 100 [default: 92]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    pub(super) quality: Option<u8>,
    /// Set flat, Gouraud, Phong and derivative shading side by side, each at the picture's size
    #[arg(long, conflicts_with = "shading")]
    pub(super) compare: bool,
    /// Set the inputs side by side in one picture, each at the picture's size, with one camera and one colour scale
    #[arg(long, conflicts_with_all = ["compare", "skip_existing", "shard", "json"], requires = "output")]
    pub(super) side_by_side: bool,
    /// Write this under the next of them [default: its file's name]
    #[arg(long, value_name = "TEXT", requires = "side_by_side")]
    pub(super) caption: Vec<String>,
    /// So many of them to a row [default: up to 4]
    #[arg(long, value_name = "N", requires = "side_by_side", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) columns: Option<u16>,
    /// Leave outputs that are there and no older than their input and its files, to resume a batch
    #[arg(long)]
    pub(super) skip_existing: bool,
    /// Draw only the Kth of N shares of the inputs, from 1/N to N/N
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    pub(super) shard: Option<Shard>,
    /// Print a line of JSON for each input
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) views: ViewArgs,
    #[command(flatten)]
    pub(super) scene: SceneArgs,
    #[command(flatten)]
    pub(super) data: DataArgs,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let shard = |(number, count): (&str, &str)| Shard::new(number.trim().parse().ok()?, count.trim().parse().ok()?);
    text.split_once('/').and_then(shard).ok_or("write K/N with K from 1 to N, as in 3/8")
}
