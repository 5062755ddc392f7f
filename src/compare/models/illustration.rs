//! Pictures of two models and their difference: a panel for each of the best sides, a close-up of a small change, and a key.

use glam::{DVec2, DVec3, Vec2};
use softshade_core::error::Result;
use softshade_core::picture::text::{Align, Ink, TextStyle};
use softshade_core::picture::{Canvas, Picture};
use softshade_core::render::Renderer;

use super::ModelComparison;
use super::changes::{Kind, Spot};
use super::panel::{Hidden, Panel};
use super::sides::Side;
use super::stage::Stage;

const LETTERING: Ink = [0x22; 3];
/// A larger panel is smooth enough at one sample to a pixel, and would take gigabytes at four.
const LARGEST_SUPERSAMPLED: f32 = 2048.0;

/// Roughly what the three pictures take while they are made, with three layers of samples.
pub(super) fn bytes_per_pixel([width, height]: [u32; 2]) -> usize {
    if width.max(height) as f32 <= 2.0 * LARGEST_SUPERSAMPLED { 256 } else { 96 }
}

/// Where the panels go, in pixels.
struct Layout<'a> {
    /// Each one's side, the side of its pixels in the models' units, and the point that it is a close-up of.
    panels: Vec<(Side, f64, Option<DVec3>)>,
    stage: Stage<'a>,
    em: f32,
    columns: usize,
    cell: Vec2,
    /// That of a panel without its name.
    inner: Vec2,
}

impl<'a> Layout<'a> {
    fn new(comparison: &'a ModelComparison, size: [u32; 2]) -> Self {
        let (pair, changes) = (&comparison.pair, comparison.changes.as_ref());
        let (stage, whole) = (Stage::new(pair, changes), Vec2::from(size.map(|side| side as f32)));
        let sides = if changes.is_some() { &comparison.best_sides[..] } else { &Side::all()[..1] };
        let em = (whole.min_element() / 48.0).max(11.0).min(whole.min_element() / 16.0);
        let (room, name_band) = (whole - Vec2::Y * 2.6 * em, Vec2::Y * (2.0 * em).floor());

        // All sides share a scale. Of one, two or more columns, take what gives the largest.
        let extent = sides.iter().fold(DVec2::ZERO, |most, &side| most.max(stage.outline(side).0.truncate()));
        let small =
            changes.and_then(|changes| small_change(&changes.spots, comparison.largest_change(), extent.max_element()));
        let count = sides.len() + usize::from(small.is_some());
        let cell_in = |columns: usize| (room / Vec2::new(columns as f32, count.div_ceil(columns) as f32)).floor();
        let pixel_in =
            |columns| (extent / (0.9 * (cell_in(columns) - name_band).max(Vec2::ZERO).as_dvec2())).max_element();
        let columns = (1..=count).min_by(|&a, &b| pixel_in(a).total_cmp(&pixel_in(b))).unwrap_or(1);
        let (cell, inner) = (cell_in(columns), cell_in(columns) - name_band);

        let close_up = small.map(|(spot, middle, width)| {
            let side = sides.iter().find(|&&side| spot.shows_from(side)).unwrap_or(&sides[0]);
            (*side, (width / f64::from(inner.min_element())).min(pixel_in(columns) / 2.0), Some(middle))
        });
        let panels = sides.iter().map(|&side| (side, pixel_in(columns), None)).chain(close_up).collect();
        Self { panels, stage, em, columns, cell, inner }
    }

    fn corner(&self, nth: usize) -> Vec2 {
        self.cell * Vec2::new((nth % self.columns) as f32, (nth / self.columns + 1) as f32) - Vec2::Y * self.inner.y
    }
}

/// The largest change, if it stands alone and is small against the models' extent, with its middle and a width that shows it.
fn small_change(spots: &[Spot], depth: f64, extent: f64) -> Option<(&Spot, DVec3, f64)> {
    let largest = spots.first()?;
    let around = spots.iter().map(|spot| spot.point).filter(|point| point.distance(largest.point) < extent / 6.0);
    let [min, max] = around.fold([largest.point; 2], |[min, max], point| [min.min(point), max.max(point)]);
    let size = min.distance(max).max(depth);
    (size < extent / 16.0).then(|| (largest, min.midpoint(max), (4.0 * size).max(extent / 500.0)))
}

/// The first and last pixel of the close-up, if there is one.
pub(super) fn close_up(comparison: &ModelComparison, size: [u32; 2]) -> Option<[[u32; 2]; 2]> {
    let layout = Layout::new(comparison, size);
    let corner = layout.corner(layout.panels.iter().position(|(.., point)| point.is_some())?);
    Some([corner, corner + layout.inner - 1.0].map(|pixel| pixel.to_array().map(|at| at as u32)))
}

pub(super) fn draw(comparison: &ModelComparison, renderer: &mut Renderer, size: [u32; 2]) -> Result<[Picture; 3]> {
    let (pair, changes) = (&comparison.pair, comparison.changes.as_ref());
    let layout @ &Layout { em, inner, .. } = &Layout::new(comparison, size);
    let hidden = changes.and_then(|changes| Hidden::of(pair, changes));
    let blank = Picture::from_parts(size, vec![[255; 4]; size[0] as usize * size[1] as usize]);
    let mut pictures = [blank.clone(), blank.clone(), blank];
    let style = TextStyle { size: em, ink: LETTERING, align: Align::Centre };
    for (nth, &(side, pixel, point)) in layout.panels.iter().enumerate().filter(|_| inner.min_element() >= 1.0) {
        let corner = layout.corner(nth);
        let samples = if inner.max_element() <= LARGEST_SUPERSAMPLED { 2 } else { 1 };
        let panel_size = inner.to_array().map(|side| side as u32 * samples);
        let sight = layout.stage.sight(side, panel_size, pixel / f64::from(samples), point);
        let panel = Panel::draw(renderer, pair, changes.map(|changes| (changes, hidden.as_ref())), &sight, samples)?;
        for (which, picture) in pictures.iter_mut().enumerate() {
            let rows = picture.pixels_mut().chunks_mut(size[0] as usize).skip(corner.y as usize);
            for (row, drawn) in rows.zip(panel.pixels.chunks(inner.x as usize)) {
                row[corner.x as usize..].iter_mut().zip(drawn).for_each(|(place, pixel)| *place = pixel[which]);
            }
            let name =
                point.map_or(format!("From the {side}"), |_| format!("Close-up, {:.0}×", layout.panels[0].1 / pixel));
            let name = format!("{name}{}", if which == 2 && hidden.is_some() { ", see-through" } else { "" });
            let anchor = corner + Vec2::new(inner.x / 2.0, -0.7 * em);
            picture.canvas().write(&name, anchor, style.within(&name, 0.95 * inner.x));
        }
        let in_sight = changes.iter().flat_map(|changes| &changes.spots).filter(|spot| spot.shows_from(side));
        let spots = in_sight.map(|&Spot { point, kind, .. }| (sight.pixel_of(point) / samples as f32, kind));
        mark_small_changes(&mut pictures[2].canvas(), &panel, spots, corner, em);
    }

    let ([old, new, difference], foot) = (&mut pictures, Vec2::new(em, size[1] as f32 - 1.4 * em));
    let style = TextStyle { align: Align::Left, ..style };
    old.canvas().write("Old", foot, style);
    new.canvas().write("New", foot, style);
    key(&mut difference.canvas(), comparison, foot, style);
    Ok(pictures)
}

/// Puts a dot on each spot that fell between the samples, and a ring around each change that is small and stands alone.
fn mark_small_changes(
    canvas: &mut Canvas<'_>,
    panel: &Panel,
    spots: impl Iterator<Item = (Vec2, Kind)>,
    corner: Vec2,
    em: f32,
) {
    const MOST_RINGS: usize = 24;
    const DOT_RADIUS: f32 = 1.5;
    /// A spot has no dot if a pixel this near shows a change.
    const NEAR: usize = 3;

    let [width, height] = panel.size.map(|side| side as usize);
    let pixels = (0..width * height).filter(|&nth| panel.changed[nth]);
    let mut changed = Vec::from_iter(pixels.map(|nth| Vec2::new((nth % width) as f32, (nth / width) as f32) + 0.5));
    let is_inside = |pixel: Vec2| pixel.min_element() >= 0.0 && pixel.x < width as f32 && pixel.y < height as f32;
    for (pixel, kind) in spots.filter(|&(pixel, _)| is_inside(pixel)) {
        let around = |at: f32, end: usize| (at as usize).saturating_sub(NEAR)..end.min(at as usize + NEAR + 1);
        if !around(pixel.y, height).any(|row| panel.changed[row * width..][around(pixel.x, width)].contains(&true)) {
            let dot = |at: Vec2| (DOT_RADIUS + 0.5 - at.distance(corner + pixel)).clamp(0.0, 1.0);
            canvas.paint([corner + pixel - 2.0 * DOT_RADIUS, corner + pixel + 2.0 * DOT_RADIUS], kind.ink(), dot);
            changed.push(pixel);
        }
    }

    let mut groups: Vec<[Vec2; 2]> = Vec::new();
    for pixel in changed {
        let mut group = [pixel; 2];
        let touches = |[least, greatest]: &mut [Vec2; 2]| pixel.distance(pixel.clamp(*least, *greatest)) < em;
        groups
            .extract_if(.., touches)
            .for_each(|[least, greatest]| group = [group[0].min(least), group[1].max(greatest)]);
        groups.push(group);
    }
    let small = groups.iter().filter(|[least, greatest]| least.distance(*greatest) < 0.8 * em);
    for [least, greatest] in small.take(MOST_RINGS) {
        let (centre, half_width) = (corner + least.midpoint(*greatest), (em / 20.0).max(0.6));
        let ring = |pixel: Vec2| (half_width + 0.5 - (pixel.distance(centre) - em).abs()).clamp(0.0, 1.0);
        canvas.paint([centre - 1.2 * em - 1.0, centre + 1.2 * em + 1.0], LETTERING, ring);
    }
}

/// The two colours and the figures, in a line from `start`.
fn key(canvas: &mut Canvas<'_>, comparison: &ModelComparison, start: Vec2, style: TextStyle) {
    let (em, mut pen) = (style.size, start);
    for (name, ink) in [("Added", Kind::Added.ink()), ("Removed", Kind::Removed.ink())] {
        canvas.fill([(pen - Vec2::Y * em / 2.0).round(), (pen + Vec2::new(em, em / 2.0)).round()], ink);
        canvas.write(name, pen + Vec2::X * 1.4 * em, style);
        pen.x += style.width(name) + 2.6 * em;
    }
    let (largest, tolerance) = (comparison.figure(comparison.largest_change()), comparison.tolerance_figure());
    let (figures, end) = (format!("Largest change {largest}, tolerance {tolerance}"), canvas.size[0] as f32 - start.x);
    canvas.write(
        &figures,
        Vec2::new(end, start.y),
        TextStyle { align: Align::Right, ..style.within(&figures, end - pen.x) },
    );
}
