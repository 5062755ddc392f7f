//! `softshade diff` of two pictures, or of those in two folders.

use std::path::Path;

use anyhow::Result;
use softshade::saving::{make_folder_for, protect};
use softshade::{Comparison, MemoryBudget, Picture, SimdLevel, Tolerance};

use super::Args;
use super::folders::Entry;
use crate::cli::output::{check_png_path, print, save};
use crate::cli::pool::{each_in_parallel, naming};
use crate::cli::root::Root;
use crate::cli::verdict::{Gallery, JudgeArgs, Status, Verdict};
use crate::cli::walk::with_png_added;

pub struct PictureDiff<'a> {
    given: [&'a Path; 2],
    output: Option<&'a Path>,
    judge: &'a JudgeArgs,
    tolerance: Tolerance,
    root: Root,
}

impl<'a> PictureDiff<'a> {
    pub fn new(args: &'a Args, judge: &'a JudgeArgs) -> Result<Self> {
        let (tolerance, root) = (judge.tolerance()?, args.models.root());
        Ok(Self { given: args.given(), output: args.output.as_deref(), judge, tolerance, root })
    }

    pub fn files(&self) -> Result<Verdict> {
        let [expected, actual] = self.given;
        let comparison = Comparison::of_files(expected, actual, self.tolerance)?;
        let verdict = self.judge.judge(actual, &comparison).having_read(self.given);
        if let Some(output) = self.output {
            check_png_path(&verdict.inputs, output)?;
            save(&self.illustration(&comparison), output)?;
        }
        self.judge.announce(&verdict)?;
        let has_one_size = comparison.expected().size() == comparison.actual().size();
        if !self.judge.json && comparison.max_difference() > 0 && has_one_size {
            print("tolerance  differing pixels")?;
            JudgeArgs::ladder(&comparison)
                .try_for_each(|(levels, pixels)| print(format_args!("{levels:>9}  {pixels}")))?;
        }
        Ok(verdict)
    }

    pub fn folders(&self, entries: &[Entry], gallery: &Gallery) -> Result<Vec<Verdict>> {
        let verdicts = each_in_parallel(
            entries,
            SimdLevel::Auto,
            |_, entry, budget| gallery.take(self.entry(entry, budget)?),
            |entry, error| Verdict::broken(&entry.name, naming(&entry.name, error)),
        )?;
        let with_inputs = |(verdict, entry): (Verdict, &Entry)| {
            verdict.having_read(entry.paths.iter().flatten().filter(|path| self.root.holds(path)))
        };
        Ok(verdicts.into_iter().zip(entries).map(with_inputs).collect())
    }

    fn entry(&self, Entry { name, paths }: &Entry, budget: MemoryBudget) -> Result<Verdict> {
        for path in paths.iter().flatten() {
            self.root.admit_input(path)?;
            // Both pictures, their differences and the illustration.
            budget.admit(path, 4 * pixels_in(path).unwrap_or(0))?;
        }
        let [Some(expected), Some(actual)] = paths else {
            let (lacking, role) = if paths[0].is_none() { (0, "actual") } else { (1, "expected") };
            let mut verdict =
                Verdict::new(name, Status::Missing, format_args!("not in {}", self.given[lacking].display()));
            let picture = Picture::open(self.given[1 - lacking].join(name))?;
            self.judge.attach(&mut verdict, role, || picture);
            return Ok(verdict);
        };
        let comparison = Comparison::of_files(expected, actual, self.tolerance)?;
        if let Some(folder) = self.output {
            let is_png = name.extension().is_some_and(|extension| extension == "png");
            let output =
                folder.join(if is_png { name.clone() } else { with_png_added(name) }).with_extension("diff.png");
            self.root.admit_output(&output)?;
            protect(&[expected.clone(), actual.clone()], &output)?;
            if comparison.matches() {
                _ = std::fs::remove_file(output);
            } else {
                make_folder_for(&output)?;
                save(&self.illustration(&comparison), &output)?;
            }
        }
        Ok(self.judge.judge(name, &comparison))
    }

    fn illustration(&self, comparison: &Comparison) -> Picture {
        self.judge.heat_map(comparison).unwrap_or_else(|| comparison.diff_picture())
    }
}

/// From the header alone.
pub fn pixels_in(picture: &Path) -> Option<u64> {
    // A pipe could not be read again.
    let reader = image::ImageReader::open(picture.is_file().then_some(picture)?).ok()?;
    let (width, height) = reader.with_guessed_format().ok()?.into_dimensions().ok()?;
    Some(u64::from(width) * u64::from(height))
}
