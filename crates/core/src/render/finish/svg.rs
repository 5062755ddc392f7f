//! A view's or a sheet's lines as an SVG drawing. What is hidden is found in a larger picture, and corners keep their exact
//! places.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::Vec2;

use super::colorbar::ink_of;
use super::sheet::{Layout, Mark};
use crate::error::{Result, require};
use crate::picture::text::{Align, CAP_HEIGHT};
use crate::render::effects::edges::{Lines, Path, Stroke};
use crate::render::frame::Frame;
use crate::render::outputs::OutputSet;
use crate::render::setup::{Request, Setup};
use crate::render::surface::Lighting;
use crate::render::workers::Workers;
use crate::scene::{Scene, View};

/// The longer side of that picture, at most.
const FINEST: u32 = 6000;

/// The scene must have edges.
pub(in crate::render) fn draw(workers: &mut Workers, request: Request<'_>) -> Result<String> {
    let (scene, view) = (request.prepared.whole, request.view);
    require(!view.camera.is_warped(), "lens", "must be a plain pinhole for a drawing, whose lines are straight")?;
    let layout = scene.sheet.then(|| Layout::new(scene, view));
    let panels =
        layout.as_ref().map_or(vec![(view, [0; 2])], |it| it.panels.iter().map(|it| (&it.view, it.corner)).collect());
    // In perspective, the scale is true at the target's distance.
    let first = panels.first().map_or(view, |panel| panel.0);
    let camera = scene.fit_camera(&first.camera, first.size);
    let per_pixel = if camera.perspective { camera.position.distance(camera.target) } else { 1.0 } / camera.focal.y;
    let mut page = Page::new(view.size, scene.unit.map(|unit| unit.millimetres() * per_pixel), scene);

    let factor = (FINEST / view.size[0].max(view.size[1])).max(1);
    for (view, corner) in panels {
        let mut by_object = BTreeMap::<u32, Vec<Path>>::new();
        for path in paths(workers, request, view, factor)? {
            let object = request.prepared.parts.get(path.instance as usize).map_or(path.instance, |part| part.source);
            by_object.entry(object).or_default().push(path);
        }
        page.begin_group(if scene.sheet { &view.name } else { "" });
        for (object, paths) in by_object {
            page.begin_group(&scene.objects[object as usize].name);
            page.paths(&paths, |point| point / factor as f32 + Vec2::from(corner.map(|at| at as f32)));
            page.text += "</g>\n";
        }
        page.text += "</g>\n";
    }
    if let Some(layout) = layout {
        page.lettering(&layout);
    }
    Ok(page.text + "</g>\n</svg>\n")
}

/// In a picture that is so many times as wide as the view.
fn paths(workers: &mut Workers, request: Request<'_>, view: &View, factor: u32) -> Result<Vec<Path>> {
    let mut camera = request
        .prepared
        .whole
        .fit_camera(&view.camera, view.size)
        .camera(&view.camera.scaled_to(view.size).standing_in(request.prepared.whole));
    camera.calibrated_size = Some(view.size);
    let large = View::new(camera, view.size.map(|side| side * factor));
    let request = Request { view: &large, ..request };
    let setup = Setup::new(request, OutputSet::default())?;
    let lighting = Lighting::new(&setup.lights, Vec::new(), &setup.ambience, &setup.eye);
    let frame = Frame::new(request, &setup, &lighting);
    let lines = Lines::find(&request.prepared.scene, &frame)?;
    Ok(lines.inspect(|lines| lines.probe(workers, &frame)).map(|lines| lines.paths()).unwrap_or_default())
}

/// It is given pixels, and writes millimetres if it knows their size.
struct Page {
    text: String,
    scale: f64,
    decimals: usize,
    ink: String,
    line_width: f32,
}

impl Page {
    fn new(size: [u32; 2], millimetres: Option<f64>, scene: &Scene) -> Self {
        let (scale, [red, green, blue]) = (millimetres.unwrap_or(1.0), ink_of(scene.edge_color));
        let (decimals, ink) =
            ((3.0 - libm::log10(scale)).clamp(0.0, 40.0) as usize + 1, format!("#{red:02x}{green:02x}{blue:02x}"));
        let page = Self { text: String::new(), scale, decimals, ink, line_width: scene.edge_width };
        let ([width, height], unit) = (size.map(|side| page.length(side as f32)), millimetres.map_or("", |_| "mm"));
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}{unit}\" height=\"{height}{unit}\" viewBox=\"0 0 {width} {height}\">\n\
             <g fill=\"none\" stroke=\"{}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
            page.ink
        );
        Self { text, ..page }
    }

    fn length(&self, pixels: f32) -> String {
        let text = format!("{:.*}", self.decimals, f64::from(pixels) * self.scale);
        text.trim_end_matches('0').trim_end_matches('.').into()
    }

    fn data(&self, points: impl Iterator<Item = Vec2>) -> String {
        let mut points =
            Vec::from_iter(points.map(|point| format!("{} {}", self.length(point.x), self.length(point.y))));
        let is_loop = points.len() > 3 && points.first() == points.last();
        points.truncate(points.len() - usize::from(is_loop));
        format!("M{}{}", points.join("L"), if is_loop { "Z" } else { "" })
    }

    fn begin_group(&mut self, name: &str) {
        self.text += &if name.is_empty() { "<g>\n".into() } else { format!("<g><title>{}</title>\n", escaped(name)) };
    }

    /// The boldest must come first.
    fn paths(&mut self, paths: &[Path], to_page: impl Fn(Vec2) -> Vec2) {
        for alike in paths.chunk_by(|a, b| a.stroke == b.stroke) {
            let [bold, thin, dash, gap] = [1.0, 0.5, 4.0, 3.0].map(|widths| self.length(widths * self.line_width));
            _ = match alike[0].stroke {
                Stroke::Visible => writeln!(self.text, r#"<g class="visible" stroke-width="{bold}">"#),
                Stroke::Tangent => {
                    writeln!(self.text, r#"<g class="tangent" stroke-width="{thin}" stroke-opacity="0.6">"#)
                }
                Stroke::Hidden => {
                    writeln!(self.text, r#"<g class="hidden" stroke-width="{thin}" stroke-dasharray="{dash} {gap}">"#)
                }
            };
            for path in alike {
                self.text += &format!("<path d=\"{}\"/>\n", self.data(path.points.iter().copied().map(&to_page)));
            }
            self.text += "</g>\n";
        }
    }

    fn lettering(&mut self, layout: &Layout) {
        let (em, ink) = (layout.em as f32, self.ink.clone());
        let [size, width] = [em, em / 16.0].map(|pixels| self.length(pixels));
        _ = writeln!(
            self.text,
            r#"<g class="lettering" fill="{ink}" stroke="none" font-family="Noto Sans, sans-serif" font-size="{size}">"#
        );
        for mark in layout.marks().into_iter().flat_map(|(_, marks)| marks) {
            let element = match mark {
                Mark::Text(text, anchor, align) => {
                    let [x, y] = [anchor.x, anchor.y + CAP_HEIGHT * em / 2.0].map(|at| self.length(at));
                    let anchor = match align {
                        Align::Left => "start",
                        Align::Centre => "middle",
                        Align::Right => "end",
                    };
                    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{}</text>"#, escaped(&text))
                }
                Mark::Rule(ends) => {
                    format!(r#"<path stroke="{ink}" stroke-width="{width}" d="{}"/>"#, self.data(ends.into_iter()))
                }
                Mark::Arrowhead(tip, back) => {
                    let [left, right] = [-1.0, 1.0]
                        .map(|side| tip + (back + back.perp() * side * Mark::ARROW_SLOPE) * Mark::ARROW_LENGTH * em);
                    format!(r#"<path d="{}"/>"#, self.data([tip, left, right, tip].into_iter()))
                }
            };
            _ = writeln!(self.text, "{element}");
        }
        self.text += "</g>\n";
    }
}

/// XML has no way at all to write most control characters.
fn escaped(text: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_barred, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
