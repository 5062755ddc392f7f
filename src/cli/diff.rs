//! `softshade diff`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use softshade::{Comparison, Picture, SimdLevel};

use super::diff_models::{ModelArgs, ModelDiff, has_model_name};
use super::fence::Fence;
use super::folder::model_extensions;
use super::output::{check_png_path, is_standard_stream, make_folder_for, print, protect, save, say};
use super::pool::{each_in_parallel, naming};
use super::share::area;
use super::verdict::{Gallery, JudgeArgs, Status, Verdict};
use super::walk::{files_in, pictures_in, with_png_added};

const TOLERANCE: &str = "Ignore differences of up to this many 8-bit levels [default: 0], or for models this many \
                         of their units [default: 1/10000 of their diagonal]";

/// Compare two pictures or two models, or two folders of either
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

pub fn run(args: &Args, simd: SimdLevel) -> Result<ExitCode> {
    ensure!(
        !args.output.as_deref().is_some_and(is_standard_stream),
        "the result goes to standard output, so -o must name a file"
    );
    let (gallery, fence, given) = (Gallery::new(), args.models.fence(), [&*args.expected, &*args.actual]);
    let models = || ModelDiff::new(given, args.output.as_deref(), &args.judge, &args.models);
    let verdicts = match given.map(|path| fence.holds_folder(path)) {
        [true, true] if args.models.is_given() || hold_only_models(given)? => models()?.folders(simd, &gallery)?,
        [true, true] => folders(args, &gallery)?,
        [false, false] if args.models.is_given() || are_models(given)? => vec![gallery.take(models()?.files(simd)?)?],
        [false, false] => vec![gallery.take(files(args)?)?],
        [first, _] => {
            given.iter().try_for_each(|path| fence.admit_input(path))?;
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
    args.judge.conclude(&title, verdicts, &gallery, &fence)
}

/// Folders that hold a picture are folders of pictures, whatever else lies there.
fn hold_only_models(folders: [&Path; 2]) -> Result<bool> {
    let (fence, mut has_models) = (Fence::default(), false);
    for folder in folders {
        if !pictures_in(folder, &fence)?.is_empty() {
            return Ok(false);
        }
        has_models |= !files_in(folder, &model_extensions(), &fence)?.is_empty();
    }
    Ok(has_models)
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

fn files(args: &Args) -> Result<Verdict> {
    let inputs = vec![args.expected.clone(), args.actual.clone()];
    let comparison = Comparison::of_files(&args.expected, &args.actual, args.judge.tolerance()?)?;
    let mut verdict = args.judge.judge(&args.actual, &comparison);
    if let Some(output) = &args.output {
        check_png_path(&inputs, output)?;
        save(&illustration(args, &comparison), output)?;
    }
    if args.judge.json {
        print(verdict.to_json())?;
    } else {
        print(format_args!("{}: {}", verdict.status.word(), verdict.message))?;
        if comparison.max_difference() > 0 && comparison.expected().size() == comparison.actual().size() {
            print("tolerance  differing pixels")?;
            JudgeArgs::ladder(&comparison)
                .try_for_each(|(levels, pixels)| print(format_args!("{levels:>9}  {pixels}")))?;
        }
    }
    verdict.inputs = inputs;
    Ok(verdict)
}

fn illustration(args: &Args, comparison: &Comparison) -> Picture {
    args.judge.heat_map(comparison).unwrap_or_else(|| comparison.diff_picture())
}

fn folders(args: &Args, gallery: &Gallery) -> Result<Vec<Verdict>> {
    args.judge.tolerance()?;
    let pictures_in = |folder| pictures_in(folder, &Fence::default());
    let names: BTreeSet<PathBuf> = pictures_in(&args.expected)?.into_iter().chain(pictures_in(&args.actual)?).collect();
    ensure!(!names.is_empty(), "neither {} nor {} holds a picture", args.expected.display(), args.actual.display());
    let names = Vec::from_iter(names);
    let paths = |name: &Path| [args.expected.join(name), args.actual.join(name)];
    let mut verdicts = each_in_parallel(
        &names,
        || Ok(()),
        |(), name, share| {
            for path in paths(name) {
                // Both pictures, their differences and the illustration.
                share.admit(&path, 4 * pixels_in(&path).unwrap_or(0))?;
            }
            gallery.take(pair(args, name, &paths(name))?)
        },
        |name, error| Verdict::broken(name, naming(name, error)),
    )?;
    verdicts.iter_mut().zip(&names).for_each(|(verdict, name)| verdict.inputs = paths(name).into());
    args.judge.list(&verdicts)?;
    if !args.judge.json && verdicts.iter().any(|verdict| verdict.status == Status::Differs) {
        say(format_args!("note: {}", args.judge.where_to_look()));
    }
    Ok(verdicts)
}

/// From the header alone.
fn pixels_in(picture: &Path) -> Option<u64> {
    // A pipe could not be read again.
    let reader = image::ImageReader::open(picture.is_file().then_some(picture)?).ok()?;
    Some(area(reader.with_guessed_format().ok()?.into_dimensions().ok()?.into()))
}

fn pair(args: &Args, name: &Path, paths @ [expected, actual]: &[PathBuf; 2]) -> Result<Verdict> {
    for (absent, folder, present, role) in
        [(expected, &args.expected, actual, "actual"), (actual, &args.actual, expected, "expected")]
    {
        if absent.symlink_metadata().is_err() {
            let mut verdict = Verdict::new(name, Status::Missing, format_args!("not in {}", folder.display()));
            let picture = Picture::open(present)?;
            args.judge.attach(&mut verdict, role, || picture);
            return Ok(verdict);
        }
    }
    let comparison = Comparison::of_files(expected, actual, args.judge.tolerance()?)?;
    if let Some(folder) = &args.output {
        let stem = if name.extension().is_some_and(|extension| extension == "png") {
            name.to_owned()
        } else {
            with_png_added(name)
        };
        let output = folder.join(stem).with_extension("diff.png");
        protect(paths, &output)?;
        if comparison.matches() {
            _ = std::fs::remove_file(output);
        } else {
            make_folder_for(&output)?;
            save(&illustration(args, &comparison), &output)?;
        }
    }
    Ok(args.judge.judge(name, &comparison))
}
