//! The colour bar, drawn over a finished picture.

use glam::Vec2;

use crate::error::Result;
use crate::picture::text::{Align, TextStyle, figure};
use crate::picture::{Canvas, linear_to_srgb};
use crate::render::surface::ColorRamp;
use crate::scene::{ColorScale, Scene};

// Lengths are in ems of the lettering.
const MARGIN: f32 = 0.8;
const BAR_WIDTH: f32 = 0.9;
const TICK_LENGTH: f32 = 0.3;
const LABEL_GAP: f32 = 0.25;
/// Longer labels and titles are made smaller.
const WIDEST_LABEL: f32 = 6.0;
const WIDEST_TITLE: f32 = 14.0;
const LEAST_TICK_SPACING: f32 = 2.2;

/// If the scene asks for one, and has scalars.
pub(crate) fn draw(canvas: &mut Canvas<'_>, scene: &Scene) -> Result<()> {
    if scene.color_scale.colorbar
        && let Some(values) = scene.scalar_summary()?
    {
        draw_ramp(canvas, scene, &ColorRamp::new(&scene.color_scale, values));
    }
    Ok(())
}

/// Upright at the right edge, with the greater values above whichever way the map runs.
fn draw_ramp(canvas: &mut Canvas<'_>, scene: &Scene, ramp: &ColorRamp) {
    let (scale, [start, end]) = (&scene.color_scale, ramp.range);
    let (least, greatest) = (start.min(end), start.max(end));
    let (em, [width, height]) = (ColorScale::colorbar_em(canvas.size), canvas.size.map(|side| side as f32));
    let length = (0.6 * height).min(24.0 * em).round();
    let top = ((height - length) / 2.0).round();

    let ticks = ticks(least, greatest, (length / (LEAST_TICK_SPACING * em)).clamp(2.0, 8.0).into());
    let ink = canvas.ink_for(Vec2::new(width - 1.0, height / 2.0));
    let text = TextStyle { size: em, ink, align: Align::Left };
    let labels = || ticks.iter().map(|(_, label)| &**label).chain(ramp.has_nan.then_some("NaN"));
    let widest = labels().max_by(|a, b| text.width(a).total_cmp(&text.width(b))).unwrap_or_default();
    let label_style = text.within(widest, WIDEST_LABEL * em);
    let label_left = width - MARGIN * em - label_style.width(widest);
    let right = (label_left - (LABEL_GAP + TICK_LENGTH) * em).round();
    let (left, rule) = (right - (BAR_WIDTH * em).round(), (em / 20.0).round().max(1.0));

    // An outline keeps the map's ends apart from a background of their colour.
    let outlined = |canvas: &mut Canvas<'_>, top: f32, bottom: f32| {
        canvas.fill([Vec2::new(left, top) - rule, Vec2::new(right, bottom) + rule], ink);
    };
    outlined(canvas, top, top + length);
    for row in (0..length as u32).map(|row| row as f32) {
        let down = f64::from((row + 0.5) / length);
        let color = scale.colormap.at(if start < end { 1.0 - down } else { down });
        canvas.fill([Vec2::new(left, top + row), Vec2::new(right, top + row + 1.0)], color);
    }
    for (value, label) in &ticks {
        // The ticks at the ends continue the outline.
        let y = (top - rule + (length + rule) * ((greatest - value) / (greatest - least)) as f32).round();
        canvas.fill([Vec2::new(right, y), Vec2::new((right + TICK_LENGTH * em).round(), y + rule)], ink);
        canvas.write(label, Vec2::new(label_left, y + rule / 2.0), label_style);
    }
    if ramp.has_nan {
        let (top, side) = (top + length + (1.2 * em).round(), right - left);
        let color = scale.nan_color.0.to_array().map(|part| (255.0 * linear_to_srgb(part) + 0.5) as u8);
        outlined(canvas, top, top + side);
        canvas.fill([Vec2::new(left, top), Vec2::new(right, top + side)], color);
        canvas.write("NaN", Vec2::new(label_left, top + side / 2.0), label_style);
    }

    let name = || scene.objects.iter().find_map(|object| object.color_by.as_ref()?.name());
    if let Some(title) = scale.title.as_deref().or_else(name) {
        let style = TextStyle { align: Align::Centre, ..text }.within(title, (WIDEST_TITLE * em).min(width / 2.0));
        let centre = left.midpoint(right).min(width - MARGIN * em - style.width(title) / 2.0);
        canvas.write(title, Vec2::new(centre, top - 1.4 * em), style);
    }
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
