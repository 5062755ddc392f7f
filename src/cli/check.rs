//! `softshade check`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use softshade::saving::{has_extension, make_folder_for, protect};
use softshade::{Comparison, Loaded, Picture, Renderer, SimdLevel};

use super::options::SceneArgs;
use super::output::{save, say};
use super::pool::{each_in_parallel, naming};
use super::root::Root;
use super::verdict::{Gallery, JudgeArgs, Status, Verdict};
use super::walk::{expand_wildcards, models_in, pictures_in, scenes_in, with_png_added};

/// Render scenes and compare each with its golden picture
#[derive(clap::Args)]
pub struct Args {
    /// Scene files, models or folders. A folder stands for its scene files or, if it has none, its models
    #[arg(required = true, value_name = "SCENES")]
    inputs: Vec<PathBuf>,
    /// The folder of goldens: NAME.png for NAME.toml, and NAME.obj.png for NAME.obj
    #[arg(long, value_name = "DIR")]
    golden: PathBuf,
    /// Write the goldens that are missing or differ, and leave the others alone
    #[arg(long)]
    update: bool,
    /// Write NAME.actual.png and NAME.diff.png here for each that fails
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args, simd: SimdLevel) -> Result<ExitCode> {
    args.judge.tolerance()?;
    args.scene.check()?;
    let (root, gallery) = (args.scene.root(), Gallery::new());
    let cases = cases(args, &root)?;
    let broken = |input: &Path, error| Verdict::broken(input, naming(input, error));
    let mut verdicts = each_in_parallel(
        &Vec::from_iter(&cases),
        simd,
        |renderer, &(picture_name, input), budget| {
            // The picture, its golden, their copies and their differences.
            let loaded = args.scene.load_within(input, budget, 4)?;
            let verdict = check(args, &root, renderer, input, picture_name, &loaded);
            let mut verdict =
                verdict.and_then(|verdict| gallery.take(verdict)).unwrap_or_else(|error| broken(input, error));
            verdict.inputs = loaded.files;
            Ok(verdict)
        },
        |&(_, input), error| broken(input, error),
    )?;
    for (verdict, (picture_name, input)) in verdicts.iter_mut().zip(&cases) {
        verdict.inputs.extend(root.holds(input).then(|| input.clone()));
        verdict.inputs.push(args.golden.join(picture_name));
    }
    // Whoever names single files expects other goldens to be there.
    if args.golden.is_dir() && args.inputs.iter().any(|input| root.holds_folder(input)) {
        let unused = pictures_in(&args.golden, &Root::default())?.into_iter().filter(|name| !cases.contains_key(name));
        verdicts.extend(
            unused.map(|name| Verdict::new(&args.golden.join(name), Status::Unused, "no scene draws this golden")),
        );
    }
    args.judge.list(&verdicts)?;
    if !args.judge.json && verdicts.iter().any(|verdict| verdict.status == Status::Differs) {
        let how = args.judge.where_to_look();
        say(format_args!("note: {how}; if the new pictures are right, --update makes them the goldens"));
    }
    args.judge.conclude(&format!("Goldens in {}", args.golden.display()), verdicts, &gallery, &root)
}

/// Each golden's path within its folder, and the input that draws it.
fn cases(args: &Args, root: &Root) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut cases = BTreeMap::new();
    for given in &expand_wildcards(&args.inputs, root) {
        let found = if root.holds_folder(given) {
            in_folder(args, given, root)?
        } else {
            vec![(given.file_name().unwrap_or_default().into(), given.clone())]
        };
        for (name, input) in found {
            let name = if has_extension(&name, &["toml"]) { name.with_extension("png") } else { with_png_added(&name) };
            if let Some(other) = cases.insert(name.clone(), input.clone()).filter(|other| *other != input) {
                bail!("{} and {} would share the golden {}", other.display(), input.display(), name.display());
            }
        }
    }
    Ok(cases)
}

fn in_folder(args: &Args, folder: &Path, root: &Root) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut names = scenes_in(folder, args.scene.template(), root)?;
    if names.is_empty() {
        names = models_in(folder, root)?;
    }
    ensure!(!names.is_empty(), "{} holds no scene file and no model", folder.display());
    Ok(names.into_iter().map(|name| (name.clone(), folder.join(name))).collect())
}

fn check(
    args: &Args,
    root: &Root,
    renderer: &mut Renderer,
    input: &Path,
    picture_name: &Path,
    loaded: &Loaded,
) -> Result<Verdict> {
    let picture = renderer.render(&loaded.scene)?;
    let golden = args.golden.join(picture_name);
    let admit = |path: &Path| root.admit_output(path).and_then(|()| Ok(protect(&loaded.files, path)?));
    let save = |picture: &Picture, path: &Path| {
        admit(path)?;
        make_folder_for(path)?;
        save(picture, path)
    };

    let comparison = match Comparison::with_golden(&golden, picture.clone(), args.judge.tolerance()?) {
        Err(error) if golden.exists() && !args.update => return Err(error.into()),
        comparison => comparison.ok(),
    };
    let mut verdict = if let Some(comparison) = &comparison {
        args.judge.judge(input, comparison)
    } else {
        let message = if args.update {
            format!("wrote {}", golden.display())
        } else {
            format!("there is no {}; --update writes it", golden.display())
        };
        let mut verdict = Verdict::new(input, Status::Missing, message);
        args.judge.attach(&mut verdict, "actual", || picture.clone());
        verdict
    };
    if args.update && verdict.status != Status::Matches {
        save(&picture, &golden)?;
        verdict.status = Status::Updated;
    }

    if let Some(out) = &args.out {
        let failed = matches!(verdict.status, Status::Differs | Status::Missing);
        let comparison = comparison.as_ref().filter(|_| failed);
        let evidence = [
            ("actual.png", failed.then_some(picture)),
            ("diff.png", comparison.map(Comparison::diff_picture)),
            ("flip.png", comparison.and_then(|comparison| args.judge.heat_map(comparison))),
        ];
        for (extension, picture) in evidence {
            let path = out.join(picture_name).with_extension(extension);
            match picture {
                Some(picture) => save(&picture, &path)?,
                // What an earlier failure left would now mislead.
                None => admit(&path).map(|()| _ = std::fs::remove_file(&path))?,
            }
        }
    }
    Ok(verdict)
}
