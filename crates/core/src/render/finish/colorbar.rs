//! The colour bar or the list of classes, drawn at the right of a finished picture.

use glam::Vec2;

use crate::picture::text::{Align, Ink, TextStyle};
use crate::picture::{Canvas, Color, linear_to_srgb};
use crate::scene::{Background, Camera, FittedCamera, Legend, Scene};

/// If the scene asks for one, and has scalars. A camera that was not fitted may put objects there, and those are cut off.
pub(crate) fn draw(canvas: &mut Canvas<'_>, scene: &Scene, camera: &Camera) {
    let Some(legend) = scene.legend(canvas.size) else { return };
    let left = canvas.size[0].saturating_sub(legend.width as u32);
    if !scene.sheet
        && (camera.is_warped() || reaches(scene, &scene.fit_camera(camera, canvas.size), f64::from(left) + 0.5))
    {
        match scene.background {
            Background::Color(color) => canvas.clear_from(left, Some(ink_of(color))),
            Background::Transparent => canvas.clear_from(left, None),
            _ => canvas.clear_from(left, Some([0xff; 3])),
        }
    }
    draw_legend(canvas, scene, &legend);
}

impl Canvas<'_> {
    /// Draws a scene's colour bar as it would be in a picture of another size.
    #[doc(hidden)]
    pub fn draw_legend(&mut self, scene: &Scene, size: [u32; 2]) {
        scene.legend(size).inspect(|legend| draw_legend(self, scene, legend));
    }
}

/// Whether any vertex lies to the right of a column.
fn reaches(scene: &Scene, camera: &FittedCamera, column: f64) -> bool {
    let ([right, _, back], sideways) = (camera.axes, (column - camera.centre.x) / camera.focal.x);
    let (normal, offset) = if camera.perspective { (right + back * sideways, 0.0) } else { (right, sideways) };
    scene.support(normal) - normal.dot(camera.position) > offset
}

/// The greater values are above, whichever way the map runs. Classes go down from the least.
fn draw_legend(canvas: &mut Canvas<'_>, scene: &Scene, legend: &Legend) {
    let &Legend { ref coloring, ref labels, em, length, .. } = legend;
    let [width, height] = canvas.size.map(|side| side as f32);
    let (middle, top) = (width - legend.width / 2.0, ((height - length) / 2.0).round());
    let left = (middle - legend.bar_width / 2.0).round();
    let (right, rule) = (left + (Legend::BAR_WIDTH * em).round(), (em / 20.0).round().max(1.0));
    let ink = canvas.ink_for(Vec2::new(width - 1.0, height / 2.0));
    let label = |canvas: &mut Canvas<'_>, text: &str, y: f32| {
        let place = Vec2::new(right + (Legend::TICK_LENGTH + Legend::LABEL_GAP) * em, y);
        canvas.write(text, place, TextStyle { size: legend.label_size, ink, align: Align::Left });
    };
    // An outline keeps a colour apart from a background that has it.
    let swatch = |canvas: &mut Canvas<'_>, top: f32, height: f32, color: Ink| {
        let [least, greatest] = [Vec2::new(left, top), Vec2::new(right, top + height)];
        canvas.fill([least - rule, greatest + rule], ink);
        canvas.fill([least, greatest], color);
    };

    if coloring.classes.is_empty() {
        let [start, end] = coloring.range;
        swatch(canvas, top, length, ink);
        for row in (0..length as u32).map(|row| row as f32) {
            let down = f64::from((row + 0.5) / length);
            let color = scene.color_scale.colormap.at(if start < end { 1.0 - down } else { down });
            canvas.fill([Vec2::new(left, top + row), Vec2::new(right, top + row + 1.0)], color);
        }
        for (value, text) in labels {
            // The ticks at the ends continue the outline.
            let y = (top - rule + (length + rule) * ((start.max(end) - value) / (end - start).abs()) as f32).round();
            canvas.fill([Vec2::new(right, y), Vec2::new((right + Legend::TICK_LENGTH * em).round(), y + rule)], ink);
            label(canvas, text, y + rule / 2.0);
        }
    } else {
        let spacing = length / labels.len() as f32;
        let side = (right - left).min(spacing - rule);
        for (nth, (_, text)) in labels.iter().enumerate() {
            swatch(canvas, top + nth as f32 * spacing, side, coloring.class_color(nth));
            label(canvas, text, top + nth as f32 * spacing + side / 2.0);
        }
    }
    if coloring.has_nan {
        let (top, side) = (top + length + (1.2 * em).round(), right - left);
        swatch(canvas, top, side, ink_of(scene.color_scale.nan_color));
        label(canvas, "NaN", top + side / 2.0);
    }
    for (nth, line) in legend.title.iter().rev().enumerate() {
        let place = Vec2::new(middle, top - 1.4 * em - 1.25 * legend.title_size * nth as f32);
        canvas.write(line, place, TextStyle { size: legend.title_size, ink, align: Align::Centre });
    }
}

pub(super) fn ink_of(color: Color) -> Ink {
    color.0.to_array().map(|part| (255.0 * linear_to_srgb(part) + 0.5) as u8)
}
