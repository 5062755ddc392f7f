//! `softshade diff`

mod folders;
mod models;
mod pictures;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use softshade::saving::{has_extension, is_standard_stream};
use softshade::{MODEL_EXTENSIONS, SimdLevel, UNREAD_MODEL_EXTENSIONS};

use super::verdict::{Gallery, JudgeArgs};
use models::{ModelArgs, ModelDiff};
use pictures::{PictureDiff, pixels_in};

/// Tables of points and scene files have these extensions, and so has much else.
const MAYBE_MODELS: &[&str] = &["csv", "toml", "tsv", "txt"];

const TOLERANCE: &str = "Ignore differences of up to this many 8-bit levels [default: 0], or for models this many \
                         of their units [default: 1/10000 of their diagonal]";

/// Compare two pictures or two models, or two folders of them
#[derive(clap::Args)]
#[command(mut_arg("tolerance", |arg| arg.value_name("AMOUNT").help(TOLERANCE)))]
pub struct Args {
    /// The picture, model or folder that is old, or known to be right
    expected: PathBuf,
    /// The one to judge
    actual: PathBuf,
    /// Draw where they differ, or with --flip the heat map. For folders, a folder
    #[arg(short, long, value_name = "DIFF.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    models: ModelArgs,
}

impl Args {
    /// The old, and then the new.
    fn given(&self) -> [&Path; 2] {
        [&self.expected, &self.actual]
    }
}

pub fn run(args: &Args, simd: SimdLevel) -> Result<ExitCode> {
    ensure!(
        !args.output.as_deref().is_some_and(is_standard_stream),
        "the result goes to standard output, so -o must name a file"
    );
    let (gallery, root, given) = (Gallery::new(), args.models.root(), args.given());
    let verdicts = match given.map(|path| root.holds_folder(path)) {
        [true, true] => folders::compare(args, simd, &gallery)?,
        [false, false] if args.models.is_given() || are_models(given)? => {
            vec![gallery.take(ModelDiff::new(args, &args.judge)?.files(simd)?)?]
        }
        [false, false] => vec![gallery.take(PictureDiff::new(args, &args.judge)?.files()?)?],
        [first, _] => {
            given.iter().try_for_each(|path| root.admit_input(path))?;
            let (folder, other) = if first { (&args.expected, &args.actual) } else { (&args.actual, &args.expected) };
            bail!(
                "{} is a folder, and {} is {}",
                folder.display(),
                other.display(),
                if other.exists() { "not" } else { "missing" }
            )
        }
    };
    let title = format!("{} against {}", args.actual.display(), args.expected.display());
    args.judge.conclude(&title, verdicts, &gallery, &root)
}

/// One model's name is enough, since the other may be a pipe. A picture is known by its content, under any name.
fn are_models(files: [&Path; 2]) -> Result<bool> {
    if !files.into_iter().any(has_model_name) {
        return Ok(false);
    }
    let are_pictures = files.map(|file| pixels_in(file).is_some());
    let is_model = |nth: usize| has_model_name(files[nth]) && !are_pictures[nth];
    if let Some(model) = (0..2).find(|&nth| is_model(nth) && are_pictures[1 - nth] && files[nth].is_file()) {
        bail!(
            "{} is a model, and {} is a picture; `softshade check` compares those",
            files[model].display(),
            files[1 - model].display()
        );
    }
    Ok(are_pictures == [false; 2])
}

fn has_model_name(path: &Path) -> bool {
    [MODEL_EXTENSIONS, UNREAD_MODEL_EXTENSIONS, MAYBE_MODELS].iter().any(|list| has_extension(path, list))
}
