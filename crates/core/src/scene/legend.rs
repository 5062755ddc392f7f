//! The room that a colour bar, or a list of classes, takes at the right of a picture.

use super::{Coloring, Scene};
use crate::picture::text::{Align, TextStyle, figure};

/// Lengths are in pixels, and constants in ems of the lettering.
pub(crate) struct Legend {
    pub coloring: Coloring,
    pub em: f32,
    /// The height of the bar, or of all the classes.
    pub length: f32,
    /// Each tick's or class's value, and its text.
    pub labels: Vec<(f64, String)>,
    pub label_size: f32,
    /// Line by line.
    pub title: Vec<String>,
    pub title_size: f32,
    /// Of the bar with its labels, and of all with its margins.
    pub bar_width: f32,
    pub width: f32,
}

impl Legend {
    pub const BAR_WIDTH: f32 = 0.9;
    pub const TICK_LENGTH: f32 = 0.3;
    pub const LABEL_GAP: f32 = 0.25;
    const MARGIN: f32 = 0.8;
    /// Longer labels and words are made smaller.
    const WIDEST_LABEL: f32 = 6.0;
    const WIDEST_TITLE: f32 = 8.0;
    const LEAST_TICK_SPACING: f32 = 2.2;
    const CLASS_SPACING: f32 = 1.5;
}

impl Scene {
    /// If it asks for one, and has scalars that fit their meshes.
    pub(crate) fn legend(&self, [width, height]: [u32; 2]) -> Option<Legend> {
        let coloring = self.color_scale.colorbar.then(|| self.coloring().ok()).flatten()??;
        let (em, height) = ((width.min(height) as f32 / 40.0).max(10.0).round(), height as f32);
        let (text, [start, end]) = (TextStyle { size: em, ink: [0; 3], align: Align::Left }, coloring.range);
        let (length, labels, size) = if coloring.classes.is_empty() {
            let length = (0.6 * height).min(24.0 * em).round();
            let steps = (length / (Legend::LEAST_TICK_SPACING * em)).clamp(2.0, 8.0);
            (length, ticks(start.min(end), start.max(end), steps.into()), em)
        } else {
            let count = coloring.classes.len() as f32;
            let spacing = (Legend::CLASS_SPACING * em).min(0.75 * height / count).floor();
            let label = |&class: &f64| (class, figure(class, class.abs().max(1.0), 9).replace('-', "−"));
            (spacing * count, coloring.classes.iter().map(label).collect(), em.min(spacing))
        };
        let widest = |lines: &mut dyn Iterator<Item = &str>| lines.map(|line| text.width(line)).fold(0.0, f32::max);
        let label_width =
            widest(&mut labels.iter().map(|(_, label)| &**label).chain(coloring.has_nan.then_some("NaN")));
        let label_size = size.min(em * Legend::WIDEST_LABEL * em / label_width);
        let bar_width =
            (Legend::BAR_WIDTH + Legend::TICK_LENGTH + Legend::LABEL_GAP) * em + label_width * label_size / em;

        let name = || self.objects.iter().find_map(|object| object.color_by.as_ref()?.name());
        let (words, room) =
            (self.color_scale.title.as_deref().or_else(name).unwrap_or_default(), Legend::WIDEST_TITLE * em);
        // Three lines fit above the bar.
        let title = wrapped(words, text, room.max(text.width(words) / 2.2));
        let title_width = widest(&mut title.iter().map(String::as_str));
        let (title_size, width) =
            (em.min(em * room / title_width), bar_width.max(title_width.min(room)) + 2.0 * Legend::MARGIN * em);
        Some(Legend { coloring, em, length, labels, label_size, title, title_size, bar_width, width: width.ceil() })
    }

    /// How many pixels at the right of a picture its [colour bar](super::ColorScale::colorbar) takes.
    #[doc(hidden)]
    pub fn legend_width(&self, size: [u32; 2]) -> u32 {
        self.legend(size).map_or(0, |legend| legend.width as u32)
    }

    /// The share of a picture's width, about its middle, that this leaves free.
    pub(crate) fn width_beside_colorbar(&self, size: [u32; 2]) -> f64 {
        (1.0 - 2.0 * f64::from(self.legend_width(size)) / f64::from(size[0])).max(0.1)
    }
}

fn wrapped(text: &str, style: TextStyle, width: f32) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| style.width(&format!("{line} {word}")) <= width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

/// The multiples within a range of 1, 2 or 5 times a power of ten, the least that makes no more than so many steps.
/// Where that gives fewer than two, the range's own ends.
fn ticks(least: f64, greatest: f64, most_steps: f64) -> Vec<(f64, String)> {
    // What rounding has put a hair outside the range still counts.
    const SLACK: f64 = 1e-5;
    let exponent = |number: f64| libm::log10(number).floor();
    let finest = (greatest - least) / most_steps;
    let unit = libm::exp10(exponent(finest));
    let step = unit * [1.0, 2.0, 5.0].into_iter().find(|times| times * unit >= finest * (1.0 - SLACK)).unwrap_or(10.0);
    let scale = least.abs().max(greatest.abs());
    let digits = (exponent(scale) - exponent(unit) + 2.0).clamp(1.0, 17.0) as i32;

    let (first, last) = ((least / step - SLACK).ceil(), (greatest / step + SLACK).floor());
    let values = match last - first {
        steps @ 1.0..=10.0 => (0..=steps as u32).map(|nth| (first + f64::from(nth)) * step).collect(),
        _ => vec![least, greatest],
    };
    values.into_iter().map(|value| (value, figure(value, scale, digits).replace('-', "−"))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_round_numbers_that_can_be_told_apart() {
        for (least, greatest, steps, labels) in [
            (0.0, 1.0, 5.0, "0 0.2 0.4 0.6 0.8 1"),
            (-0.299_999_98, 0.3, 6.0, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"),
            (-13.0, 47.0, 4.0, "0 20 40"),
            (5_000_000.1, 5_000_001.2, 3.0, "5000000.5 5000001"),
            (0.0, 3e-7, 3.0, "0 1e−7 2e−7 3e−7"),
            (0.6, 1.45, 2.0, "0.6 1.45"),
        ] {
            let ticks = super::ticks(least, greatest, steps);
            assert_eq!(Vec::from_iter(ticks.into_iter().map(|(_, label)| label)).join(" "), labels);
        }
    }
}
