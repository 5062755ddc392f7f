//! A sheet's names, dimension lines and overall size.

use glam::Vec2;

use super::layout::{Dimension, Layout};
use crate::picture::Canvas;
use crate::picture::text::{Align, TextStyle};

pub(super) fn draw(canvas: &mut Canvas<'_>, layout: &Layout) {
    let em = layout.em as f32;
    let style_at =
        |canvas: &Canvas<'_>, place| TextStyle { size: em, ink: canvas.ink_for(place), align: Align::Centre };
    for panel in &layout.panels {
        let place = panel.label.as_vec2();
        canvas.write(&panel.view.name, place, style_at(canvas, place));
    }
    for dimension in &layout.dimensions {
        let beyond = dimension.ends[1] + dimension.outward * layout.em;
        dimension_line(canvas, dimension, style_at(canvas, beyond.as_vec2()));
    }
    let middle = layout.title_block.as_vec2();
    title_block(canvas, &layout.dimensions, middle, style_at(canvas, middle));
}

/// Two extension lines, a line between them with an arrowhead at each end, and the figure beyond it.
fn dimension_line(canvas: &mut Canvas<'_>, dimension: &Dimension, style: TextStyle) {
    let (em, outward) = (style.size, dimension.outward.as_vec2());
    let (along, ends) = (Vec2::ONE - outward, dimension.ends.map(|end| end.as_vec2()));
    let [start, end] = ends.map(|end| end + outward * 1.1 * em);
    for end in ends {
        rule(canvas, [end + outward * 0.3 * em, end + outward * 1.5 * em], style);
    }
    rule(canvas, [start, end], style);
    // Where there is no room between the extension lines, the arrows point at them from outside.
    let inward = if start.distance(end) > 2.0 * em { along } else { -along };
    arrowhead(canvas, on_grid(start, em), inward, style);
    arrowhead(canvas, on_grid(end, em), -inward, style);

    let (gap, align) = if outward == Vec2::X { (0.7, Align::Left) } else { (1.1, Align::Centre) };
    canvas.write(&dimension.figure, start.midpoint(end) + outward * gap * em, TextStyle { align, ..style });
}

fn title_block(canvas: &mut Canvas<'_>, dimensions: &[Dimension; 3], middle: Vec2, style: TextStyle) {
    let em = style.size;
    let widths = dimensions.iter().map(|Dimension { name, figure, .. }| style.width(name) + style.width(figure));
    let half_width = widths.fold(0.0, f32::max) / 2.0 + em;
    let ends_of = |line: f32| [-half_width, half_width].map(|x| middle + Vec2::new(x, (line - 1.6) * 1.4 * em));
    let [left, right] = [Align::Left, Align::Right].map(|align| TextStyle { align, ..style });
    canvas.write("Overall size", ends_of(0.0)[0], left);
    rule(canvas, ends_of(0.55), style);
    for (dimension, line) in dimensions.iter().zip([1.2, 2.2, 3.2]) {
        canvas.write(&dimension.name, ends_of(line)[0], left);
        canvas.write(&dimension.figure, ends_of(line)[1], right);
    }
}

/// A level or upright line, from left or top, that covers whole pixels.
fn rule(canvas: &mut Canvas<'_>, [start, end]: [Vec2; 2], TextStyle { size: em, ink, .. }: TextStyle) {
    let half = thickness(em) / 2.0;
    canvas.fill([on_grid(start, em) - half, on_grid(end, em) + half], ink);
}

/// `back` is the unit vector from its tip to its base.
fn arrowhead(canvas: &mut Canvas<'_>, tip: Vec2, back: Vec2, TextStyle { size: em, ink, .. }: TextStyle) {
    const SLOPE: f32 = 0.27;
    let length = 0.7 * em;
    canvas.paint([tip - length - 1.0, tip + length + 1.0], ink, |pixel| {
        let (behind, aside) = ((pixel - tip).dot(back), (pixel - tip).perp_dot(back).abs());
        (0.5 + (SLOPE * behind - aside).min(length - behind).min(behind)).clamp(0.0, 1.0)
    });
}

fn thickness(em: f32) -> f32 {
    (em / 16.0).round().max(1.0)
}

/// The nearest place for the middle of a rule.
fn on_grid(place: Vec2, em: f32) -> Vec2 {
    let half = thickness(em) / 2.0;
    (place - half).round() + half
}
