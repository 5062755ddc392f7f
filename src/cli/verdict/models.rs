//! Verdicts on models.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use softshade::{ModelComparison, Picture};

use super::{JudgeArgs, Status, Verdict};
use crate::cli::output::print;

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

    pub fn has_report(&self) -> bool {
        self.report.is_some()
    }

    pub fn judge_models(&self, name: &Path, comparison: &ModelComparison, pictures: Option<&[Picture; 3]>) -> Verdict {
        let status = if comparison.matches() { Status::Matches } else { Status::Differs };
        let mut verdict = Verdict::new(name, status, comparison).of_model();
        verdict.severity = comparison.largest_change();
        verdict.figures = json!({
            "largest_change": comparison.largest_change(),
            "largest_change_at": comparison.largest_change_at(),
            "tolerance": comparison.tolerance(),
            "added": comparison.has_added(),
            "removed": comparison.has_removed(),
            "sides": comparison.sides(),
        });
        for (role, picture) in ["expected", "actual", "diff"].into_iter().zip(pictures.into_iter().flatten()) {
            self.attach(&mut verdict, role, || picture.clone());
        }
        verdict
    }

    /// As [`list`](Self::list) does for pictures.
    pub fn list_models(&self, verdicts: &[Verdict]) -> Result<()> {
        if !self.json {
            return self.list(verdicts);
        }
        let changes = verdicts.iter().filter_map(|verdict| verdict.figures["largest_change"].as_f64());
        print(json!({
            "match": verdicts.iter().all(|verdict| !verdict.status.fails()),
            "largest_change": changes.fold(0.0, f64::max),
            "models": verdicts.iter().map(Verdict::to_json).collect::<Vec<_>>(),
        }))
    }
}
