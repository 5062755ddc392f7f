//! `softshade diff` of two folders: their pictures, their models, and whatever else has changed.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use softshade::saving::has_extension;
use softshade::{MODEL_EXTENSIONS, SimdLevel, UNREAD_MODEL_EXTENSIONS};

use super::models::ModelDiff;
use super::pictures::PictureDiff;
use super::{Args, MAYBE_MODELS};
use crate::cli::output::say;
use crate::cli::verdict::{Compared, Gallery, Status, Verdict};
use crate::cli::walk::{PICTURES, all_files_in};

/// Text that holds no shape and no picture, so that a change to it fails nothing.
const DOCUMENTS: &[&str] =
    &["htm", "html", "ini", "json", "jsonl", "log", "md", "mtl", "pdf", "py", "rst", "sh", "xml", "yaml", "yml"];

/// A name, and its path in the old folder and in the new, where it has one.
pub struct Entry {
    pub name: PathBuf,
    pub paths: [Option<PathBuf>; 2],
}

pub fn compare(args: &Args, simd: SimdLevel, gallery: &Gallery) -> Result<Vec<Verdict>> {
    let (given, root) = (args.given(), args.models.root());
    let [old, new] = given.map(|folder| all_files_in(folder, &root).map(BTreeSet::from_iter));
    let listed = [old?, new?];
    let entries = listed[0].union(&listed[1]).map(|name| Entry {
        name: name.clone(),
        paths: [0, 1].map(|side| listed[side].contains(name).then(|| given[side].join(name))),
    });
    let (mut pictures, rest): (Vec<_>, Vec<_>) = entries.partition(|entry| has_extension(&entry.name, PICTURES));
    let (models, others): (Vec<_>, Vec<_>) = rest.into_iter().partition(|it| has_extension(&it.name, MODEL_EXTENSIONS));
    pictures.retain(|_| !args.models.are_alone);

    let (for_pictures, for_models) = match [pictures.is_empty(), models.is_empty()] {
        [false, false] => args.judge.divided(args.models.is_given()),
        _ => (args.judge.clone(), args.judge.clone()),
    };
    let mut verdicts = Vec::new();
    if !pictures.is_empty() {
        verdicts = PictureDiff::new(args, &for_pictures)?.folders(&pictures, gallery)?;
    }
    let model_diff =
        (pictures.is_empty() || !models.is_empty()).then(|| ModelDiff::new(args, &for_models)).transpose()?;
    if let Some(model_diff) = &model_diff {
        verdicts.extend(model_diff.folders(&models, simd, gallery)?);
    }

    // A buffer or a texture has had its say in its model's verdict.
    let used: HashSet<PathBuf> =
        verdicts.iter().flat_map(|it| &it.inputs).flat_map(|path| path.canonicalize()).collect();
    let is_used =
        |entry: &Entry| entry.paths.iter().flatten().flat_map(|path| path.canonicalize()).any(|it| used.contains(&it));
    for entry in others.iter().filter(|entry| !is_used(entry)) {
        let admitted = entry.paths.iter().flatten().try_for_each(|path| root.admit_input(path));
        let judged = admitted.and_then(|()| judge_other(entry, model_diff.as_ref(), simd, gallery));
        let verdict = judged.unwrap_or_else(|error| Some(Verdict::broken(&entry.name, error).of(Compared::Other)));
        verdicts.extend(
            verdict.map(|verdict| verdict.having_read(entry.paths.iter().flatten().filter(|it| root.holds(it)))),
        );
    }
    ensure!(
        verdicts.iter().any(|verdict| verdict.status != Status::Skipped),
        "neither {} nor {} holds a {}",
        given[0].display(),
        given[1].display(),
        if args.models.are_alone { "model" } else { "picture or a model" }
    );

    args.judge.list(&verdicts)?;
    if !args.judge.json && verdicts.iter().any(|verdict| verdict.status == Status::Differs) {
        say(format_args!("note: {}", args.judge.where_to_look()));
    }
    Ok(verdicts)
}

/// The verdict on a file that is named as neither a picture nor a model, if there is anything to say.
fn judge_other(
    entry: &Entry,
    models: Option<&ModelDiff<'_>>,
    simd: SimdLevel,
    gallery: &Gallery,
) -> Result<Option<Verdict>> {
    let (name, is_model) = (&entry.name, has_extension(&entry.name, UNREAD_MODEL_EXTENSIONS));
    let is_maybe_model = has_extension(name, MAYBE_MODELS);
    if let Some(models) =
        models.filter(|models| is_maybe_model && entry.paths.iter().flatten().any(|path| models.can_read(path)))
    {
        return models.entry_alone(entry, simd, gallery).map(Some);
    }
    let verdict = |status, message: &str| Some(Verdict::new(name, status, message).of(Compared::Other));
    let [old, new] = match &entry.paths {
        [Some(old), Some(new)] => [old, new],
        [None, _] => return Ok(verdict(Status::Missing, "there is no old model").filter(|_| is_model)),
        [_, None] => return Ok(verdict(Status::Missing, "there is no new model").filter(|_| is_model)),
    };
    if have_the_same_bytes(old, new).map_err(|cause| anyhow!("cannot read {}: {cause}", name.display()))? {
        return Ok(verdict(Status::Matches, "the bytes are the same").filter(|_| is_model));
    }
    if is_maybe_model || has_extension(name, DOCUMENTS) || name.extension().is_none() && is_text(old) && is_text(new) {
        return Ok(verdict(Status::Skipped, "has changed, and is neither a picture nor a model"));
    }
    let lost = format!("{} has changed, and cannot be compared", name.display());
    models.context(lost.clone())?.entry_alone(entry, simd, gallery).map(Some).context(lost)
}

/// As a README or a Makefile is.
fn is_text(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| BufReader::new(file).fill_buf().is_ok_and(|start| !start.contains(&0)))
}

/// A pipe or a device has none to compare, and might never end.
fn have_the_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let (of_a, of_b) = (a.metadata()?, b.metadata()?);
    if !of_a.is_file() || !of_b.is_file() {
        return Ok(of_a.file_type() == of_b.file_type());
    }
    if of_a.len() != of_b.len() {
        return Ok(false);
    }
    let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
    loop {
        let (next_a, next_b) = (a.fill_buf()?, b.fill_buf()?);
        let length = next_a.len().min(next_b.len());
        if length == 0 || next_a[..length] != next_b[..length] {
            return Ok(next_a.is_empty() && next_b.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}
