//! A sheet's names, dimension lines and overall size, as marks for a picture or a drawing.

use glam::Vec2;

use super::layout::{Dimension, Layout};
use crate::picture::Canvas;
use crate::picture::text::{Align, TextStyle};

/// In pixels.
pub(in crate::render) enum Mark {
    /// The middle of its capitals is level with its anchor.
    Text(String, Vec2, Align),
    /// Level or upright, from left or top.
    Rule([Vec2; 2]),
    /// Its tip, and the unit vector from there to its base.
    Arrowhead(Vec2, Vec2),
}

impl Mark {
    /// In ems; and half its width over that.
    pub const ARROW_LENGTH: f32 = 0.7;
    pub const ARROW_SLOPE: f32 = 0.27;
}

impl Layout {
    /// In groups, each with a place that has its background.
    pub fn marks(&self) -> Vec<(Vec2, Vec<Mark>)> {
        let em = self.em as f32;
        let names = self.panels.iter().map(|panel| {
            (panel.label.as_vec2(), vec![Mark::Text(panel.view.name.clone(), panel.label.as_vec2(), Align::Centre)])
        });
        let dimensions =
            self.dimensions.iter().map(|it| ((it.ends[1] + it.outward * self.em).as_vec2(), dimension_line(it, em)));
        names.chain(dimensions).chain([(self.title_block.as_vec2(), self.title_block(em))]).collect()
    }

    fn title_block(&self, em: f32) -> Vec<Mark> {
        let (style, middle) = (TextStyle { size: em, ink: [0; 3], align: Align::Left }, self.title_block.as_vec2());
        let title = self.unit.map_or("Overall size, unit unknown".into(), |unit| {
            format!("Overall size in {unit}").replace(" um", " µm").replace("in in", "in inches")
        });
        let widths = self
            .dimensions
            .iter()
            .map(|Dimension { name, figure, .. }| style.width(name) + style.width(figure) + 2.0 * em);
        let half_width = widths.fold(style.width(&title), f32::max) / 2.0;
        let ends_of = |line: f32| [-half_width, half_width].map(|x| middle + Vec2::new(x, (line - 1.6) * 1.4 * em));
        let mut marks = vec![Mark::Text(title, ends_of(0.0)[0], Align::Left), Mark::Rule(ends_of(0.55))];
        for (Dimension { name, figure, .. }, [left, right]) in self.dimensions.iter().zip([1.2, 2.2, 3.2].map(ends_of))
        {
            marks
                .extend([Mark::Text(name.clone(), left, Align::Left), Mark::Text(figure.clone(), right, Align::Right)]);
        }
        marks
    }
}

/// Two extension lines, a line between them with an arrowhead at each end, and the figure beyond it.
fn dimension_line(dimension: &Dimension, em: f32) -> Vec<Mark> {
    let outward = dimension.outward.as_vec2();
    let (along, ends) = (Vec2::ONE - outward, dimension.ends.map(|end| end.as_vec2()));
    let [start, end] = ends.map(|end| end + outward * 1.1 * em);
    let [first, second] = ends.map(|end| Mark::Rule([end + outward * 0.3 * em, end + outward * 1.5 * em]));
    // Where there is no room between the extension lines, the arrows point at them from outside.
    let inward = if start.distance(end) > 2.0 * em { along } else { -along };
    let (gap, align) = if outward == Vec2::X { (0.7, Align::Left) } else { (1.1, Align::Centre) };
    let figure = Mark::Text(dimension.figure.clone(), start.midpoint(end) + outward * gap * em, align);
    vec![first, second, Mark::Rule([start, end]), Mark::Arrowhead(start, inward), Mark::Arrowhead(end, -inward), figure]
}

pub(super) fn draw(canvas: &mut Canvas<'_>, layout: &Layout) {
    let em = layout.em as f32;
    // Rules cover whole pixels.
    let half = (em / 16.0).round().max(1.0) / 2.0;
    let on_grid = |place: Vec2| (place - half).round() + half;
    for (place, marks) in layout.marks() {
        let ink = canvas.ink_for(place);
        for mark in marks {
            match mark {
                Mark::Text(text, anchor, align) => canvas.write(&text, anchor, TextStyle { size: em, ink, align }),
                Mark::Rule([start, end]) => canvas.fill([on_grid(start) - half, on_grid(end) + half], ink),
                Mark::Arrowhead(tip, back) => {
                    let (tip, length) = (on_grid(tip), Mark::ARROW_LENGTH * em);
                    canvas.paint([tip - length - 1.0, tip + length + 1.0], ink, |pixel| {
                        let (behind, aside) = ((pixel - tip).dot(back), (pixel - tip).perp_dot(back).abs());
                        (0.5 + (Mark::ARROW_SLOPE * behind - aside).min(length - behind).min(behind)).clamp(0.0, 1.0)
                    });
                }
            }
        }
    }
}
