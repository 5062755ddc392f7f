//! The report: one page with its pictures, style and script inside it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::escape::escape;
use super::gallery::{Figures, Gallery};
use super::outcome::{Verdict, summary};

pub(super) fn page(title: &str, verdicts: &[Verdict], gallery: &Gallery) -> String {
    let (mut sections, mut full, mut small, mut bare) = (String::new(), 0, 0, 0);
    for verdict in verdicts {
        let pictures = if let Some(figures) = gallery.full.remove(verdict) {
            full += 1;
            panes(verdict, &figures)
        } else if let Some(figures) = gallery.thumbnails.remove(verdict) {
            small += 1;
            figures.iter().map(|(role, png)| format!(r#"<div class="thumbnail">{}</div>"#, image(role, png))).collect()
        } else {
            bare += usize::from(verdict.has_pictures);
            String::new()
        };
        let (status, name, message) = (verdict.status.word(), escape(&verdict.name), escape(&verdict.message));
        sections += &format!(
            "<section class=\"{status}\"><h2><span>{status}</span> {name}</h2><p>{message}</p>{pictures}</section>\n"
        );
    }
    format!(
        include_str!("report.html"),
        title = escape(title),
        summary = summary(verdicts),
        left_out = left_out(full, small, bare),
        sections = sections,
        style = include_str!("report.css"),
        script = include_str!("report.js"),
    )
}

fn left_out(full: usize, small: usize, bare: usize) -> String {
    if small + bare == 0 {
        return String::new();
    }
    let counts = [(full, "in full"), (small, "as a thumbnail"), (bare, "without a picture")];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{count} {how}"));
    format!(
        "<p>To stay small enough to open, this page shows {}. For every picture in full, use \
         <code>check --out DIR</code> or <code>diff -o DIR</code>, or make a report of fewer files.</p>",
        Vec::from_iter(counts).join(", then ")
    )
}

fn panes(verdict: &Verdict, figures: &Figures) -> String {
    let figure = |(role, png): &(&str, Vec<u8>)| {
        let image = image(role, png);
        format!(r#"<figure data-role="{role}"><figcaption>{role}</figcaption><div class="pane">{image}</div></figure>"#)
    };
    let figures: String = figures.iter().map(figure).collect();
    format!(r#"<div class="pictures" data-region="{}">{figures}</div>"#, verdict.figures["region"])
}

fn image(role: &str, png: &[u8]) -> String {
    format!(r#"<img alt="{role}" draggable="false" src="data:image/png;base64,{}">"#, BASE64_STANDARD.encode(png))
}
