//! What `diff` and `check` share: tolerances, the verdict on each picture or model, and the reports.

mod escape;
mod gallery;
mod html;
mod junit;
mod models;
mod outcome;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use softshade::saving::{make_folder_for, protect, writing};
use softshade::{Comparison, Picture, Tolerance};

use super::output::{BAD_INPUT, print};
use super::root::Root;
use escape::printable;
pub use gallery::Gallery;
use outcome::summary;
pub use outcome::{Compared, Status, Verdict};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Comparison")]
pub struct JudgeArgs {
    /// Ignore differences of up to this many 8-bit levels [default: 0]
    #[arg(long, value_name = "LEVELS")]
    // Text, since only the inputs tell whether it is levels or a length.
    tolerance: Option<String>,
    /// Let this many pixels differ [default: 0]
    #[arg(long, value_name = "N")]
    max_pixels: Option<u64>,
    /// Also measure the perceptual FLIP error, and draw its heat map
    #[arg(long)]
    flip: bool,
    /// Judge by the mean FLIP error, from 0 to 1; and by pixels only if those options are given
    #[arg(long, value_name = "X", value_parser = fraction)]
    max_flip: Option<f64>,
    /// Write one self-contained page that lists every difference, and shows the worst
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the results for a CI dashboard
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("write a number from 0 to 1")
}

impl JudgeArgs {
    /// For pictures.
    pub fn tolerance(&self) -> Result<Tolerance> {
        let text = self.tolerance.as_deref().unwrap_or("0");
        let levels = text
            .parse()
            .map_err(|_| anyhow!("--tolerance must be a whole number of levels from 0 to 255, not {text:?}"))?;
        let by_flip_alone = self.max_flip.is_some() && self.tolerance.is_none();
        let mut tolerance = Tolerance::new(levels, self.max_pixels.unwrap_or(if by_flip_alone { u64::MAX } else { 0 }));
        tolerance.flip = self.max_flip;
        Ok(tolerance)
    }

    pub fn wants_flip(&self) -> bool {
        self.flip || self.max_flip.is_some()
    }

    /// How the count of differing pixels falls with the tolerance, up to where it reaches none.
    pub fn ladder(comparison: &Comparison) -> impl Iterator<Item = (u8, u64)> {
        let most = comparison.max_difference();
        let steps = [0, 1, 2, 4, 8, 16, 32, 64, 128].into_iter().filter(move |&levels| levels < most);
        steps.chain([most]).map(|levels| (levels, comparison.pixels_over(levels)))
    }

    pub fn judge(&self, name: &Path, comparison: &Comparison) -> Verdict {
        let flip_mean = self.wants_flip().then(|| comparison.flip_mean());
        let mut verdict =
            Verdict::new(name, if comparison.matches() { Status::Matches } else { Status::Differs }, comparison);
        let ladder: Vec<Value> = Self::ladder(comparison)
            .map(|(levels, pixels)| json!({ "tolerance": levels, "differing_pixels": pixels }))
            .collect();
        verdict.figures = json!({
            "differing_pixels": comparison.differing_pixels(),
            "max_difference": comparison.max_difference(),
            "region": comparison.region(),
            "by_tolerance": ladder,
            "expected_size": comparison.expected().size(),
            "actual_size": comparison.actual().size(),
        });
        if let Some(mean) = flip_mean {
            verdict.figures["flip_mean"] = json!(mean);
        }
        let mean_levels = (0..u8::MAX).map(|levels| comparison.pixels_over(levels)).sum::<u64>() as f64
            / comparison.actual().pixels().len() as f64;
        verdict.severity = flip_mean.map_or(mean_levels, |mean| mean.unwrap_or(1.0));
        if self.report.is_some() && comparison.max_difference() > 0 {
            verdict.pictures = vec![
                ("expected", comparison.expected().clone()),
                ("actual", comparison.actual().clone()),
                ("diff", comparison.diff_picture()),
            ];
            verdict.pictures.extend(self.heat_map(comparison).map(|heat| ("flip", heat)));
        }
        verdict
    }

    pub fn heat_map(&self, comparison: &Comparison) -> Option<Picture> {
        self.wants_flip().then(|| comparison.flip_picture()).flatten()
    }

    /// Keeps a picture for the report, if there is to be one.
    pub fn attach(&self, verdict: &mut Verdict, role: &'static str, picture: impl FnOnce() -> Picture) {
        verdict.pictures.extend(self.report.is_some().then(|| (role, picture())));
    }

    pub fn where_to_look(&self) -> String {
        let report = self.report.as_deref().unwrap_or("--report FILE.html".as_ref());
        format!("{} shows the differences", report.display())
    }

    /// Prints the one verdict on two files.
    pub fn announce(&self, verdict: &Verdict) -> Result<()> {
        if self.json {
            return print(verdict.to_json());
        }
        print(format_args!("{}: {}", verdict.status.word(), verdict.message))
    }

    /// Prints a line for each verdict and a summary, or else the JSON.
    pub fn list(&self, verdicts: &[Verdict]) -> Result<()> {
        if self.json {
            return print(self.all_as_json(verdicts));
        }
        for verdict in verdicts {
            print(format_args!(
                "{:8} {}: {}",
                verdict.status.word(),
                printable(&verdict.name),
                printable(&verdict.message)
            ))?;
        }
        print(summary(verdicts))
    }

    /// Pictures, models and other files each have their keys, if there are any.
    fn all_as_json(&self, verdicts: &[Verdict]) -> Value {
        let figure = |key: &'static str| verdicts.iter().filter_map(move |verdict| verdict.figures[key].as_f64());
        let mut object = json!({ "match": verdicts.iter().all(|verdict| !verdict.status.fails()) });
        for (compared, key) in
            [(Compared::Picture, "pictures"), (Compared::Model, "models"), (Compared::Other, "others")]
        {
            let list = Vec::from_iter(verdicts.iter().filter(|it| it.compared == compared).map(Verdict::to_json));
            if !list.is_empty() {
                object[key] = list.into();
            }
        }
        if object.get("pictures").is_some() {
            object["differing_pixels"] = json!(figure("differing_pixels").sum::<f64>() as u64);
            object["max_difference"] = json!(figure("max_difference").fold(0.0, f64::max) as u8);
        }
        if object.get("models").is_some() {
            object["largest_change"] = json!(figure("largest_change").fold(0.0, f64::max));
        }
        if self.wants_flip() {
            object["flip_mean"] = json!(figure("flip_mean").reduce(f64::max));
        }
        object
    }

    /// Writes the reports, and gives the exit status.
    pub fn conclude(
        &self,
        title: &str,
        mut verdicts: Vec<Verdict>,
        gallery: &Gallery,
        root: &Root,
    ) -> Result<ExitCode> {
        let inputs: Vec<PathBuf> = verdicts.iter().flat_map(|verdict| verdict.inputs.clone()).collect();
        let write = |path: &Path, text: String| -> Result<()> {
            root.admit_output(path)?;
            protect(&inputs, path)?;
            make_folder_for(path)?;
            Ok(writing(path, || softshade::write_whole(path, |file| file.write_all(text.as_bytes())))?)
        };
        if let Some(path) = &self.junit {
            write(path, junit::document(title, &verdicts))?;
        }
        verdicts.sort_by_cached_key(Verdict::rank);
        if let Some(path) = &self.report {
            write(path, html::page(title, &verdicts, gallery))?;
        }
        Ok(ExitCode::from(match verdicts.first().map(|worst| worst.status) {
            Some(Status::Broken) => BAD_INPUT,
            Some(status) => u8::from(status.fails()),
            None => 0,
        }))
    }
}
