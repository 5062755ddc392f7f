//! JUnit XML, which CI dashboards read.

use super::escape::escape;
use super::outcome::{Status, Verdict};

pub(super) fn document(title: &str, verdicts: &[Verdict]) -> String {
    let element = |verdict: &Verdict| match verdict.status {
        Status::Broken => Some("error"),
        Status::Differs | Status::Missing => Some("failure"),
        Status::Unused | Status::Skipped => Some("skipped"),
        Status::Updated | Status::Matches => None,
    };
    let [errors, failures, skipped] = ["error", "failure", "skipped"]
        .map(|kind| verdicts.iter().filter(|verdict| element(verdict) == Some(kind)).count());
    let counts = format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, verdicts.len());
    let case = |verdict: &Verdict| {
        let message = escape(&verdict.message);
        let outcome = element(verdict)
            .map(|kind| format!(r#"<{kind} message="{message}">{message}</{kind}>"#))
            .unwrap_or_default();
        format!("    <testcase classname=\"softshade\" name=\"{}\">{outcome}</testcase>\n", escape(&verdict.name))
    };
    let (title, cases) = (escape(title), verdicts.iter().map(case).collect::<String>());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{title}\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
