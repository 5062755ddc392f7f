//! Verdicts on models.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use softshade::{ModelComparison, Picture};

use super::{Compared, JudgeArgs, Status, Verdict};
use crate::cli::output::say;

impl JudgeArgs {
    /// The tolerance in the models' units. Refuses the options that only pictures have.
    pub fn length(&self) -> Result<Option<f64>> {
        ensure!(
            self.max_pixels.is_none() && !self.wants_flip(),
            "--max-pixels, --flip and --max-flip are for pictures; for models, give --tolerance in their units"
        );
        let length = |text: &String| {
            let length = text.parse().ok().filter(|length: &f64| *length >= 0.0 && length.is_finite());
            length.with_context(|| {
                format!("--tolerance must be a length of 0 or more in the models' units, not {text:?}")
            })
        };
        self.tolerance.as_ref().map(length).transpose()
    }

    /// The options for the pictures, and those for the models, of folders that hold both. The tolerance goes to only
    /// one of them: two levels that were taken for two metres would let any change pass.
    pub fn divided(&self, has_model_options: bool) -> (Self, Self) {
        let (mut for_pictures, mut for_models) =
            (self.clone(), Self { max_pixels: None, flip: false, max_flip: None, ..self.clone() });
        match self.tolerance.as_deref().map(str::parse::<u8>) {
            None | Some(Ok(0)) => {}
            Some(Ok(levels)) if !has_model_options => {
                say(format_args!(
                    "note: --tolerance counts the pictures' levels; for the models' units, write {levels}.0"
                ));
                for_models.tolerance = None;
            }
            Some(_) => for_pictures.tolerance = None,
        }
        (for_pictures, for_models)
    }

    pub fn has_report(&self) -> bool {
        self.report.is_some()
    }

    pub fn judge_models(&self, name: &Path, comparison: &ModelComparison, pictures: Option<&[Picture; 3]>) -> Verdict {
        let status = if comparison.matches() { Status::Matches } else { Status::Differs };
        let mut verdict = Verdict::new(name, status, comparison).of(Compared::Model);
        verdict.severity = comparison.largest_change();
        verdict.figures = json!({
            "largest_change": comparison.largest_change(),
            "largest_change_at": comparison.largest_change_at(),
            "tolerance": comparison.tolerance(),
            "added": comparison.has_added(),
            "removed": comparison.has_removed(),
            "hidden": comparison.has_hidden(),
            "sides": comparison.sides(),
            "region": pictures.and_then(|[picture, ..]| comparison.close_up(picture.size())),
        });
        for (role, picture) in ["expected", "actual", "diff"].into_iter().zip(pictures.into_iter().flatten()) {
            self.attach(&mut verdict, role, || picture.clone());
        }
        verdict
    }
}
