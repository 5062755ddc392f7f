//! Pictures of two models and their difference: a panel for each of the best sides, and a key.

use glam::{DVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::ModelComparison;
use super::sides::Side;
use super::surface::Surface;
use super::survey::{ADDED, Sight};
use crate::error::Result;
use crate::picture::text::{Align, Ink, TextStyle};
use crate::picture::{Canvas, Color, Picture, linear_to_srgb};
use crate::render::{Buffer, Renderer};
use crate::scene::{Light, Scene};

/// Blue and orange, which differ in lightness too, for eyes of any colour vision: added, and then removed.
const KINDS: [(&str, Ink); 2] = [("Added", [0x00, 0x72, 0xd8]), ("Removed", [0xff, 0x9d, 0x00])];
const UNCHANGED: Ink = [0xe4; 3];
const LETTERING: Ink = [0x22; 3];
/// A larger panel is smooth enough at one sample to a pixel, and would take gigabytes at four.
const LARGEST_SUPERSAMPLED: f32 = 2048.0;

/// One side's three pictures.
struct Panel {
    pixels: Vec<[[u8; 4]; 3]>,
    /// Where something has changed, in pixels.
    changed: Vec<Vec2>,
}

pub(super) fn draw(comparison: &ModelComparison, renderer: &mut Renderer, size: [u32; 2]) -> Result<[Picture; 3]> {
    let (pair, whole) = (&comparison.pair, Vec2::from(size.map(|side| side as f32)));
    let sides = if comparison.best_sides.is_empty() { &[Side::THREE_QUARTER] } else { &comparison.best_sides[..] };
    let em = (whole.min_element() / 48.0).max(11.0).min(whole.min_element() / 16.0);
    let (room, name_band) = (whole - Vec2::Y * 2.6 * em, Vec2::Y * (2.0 * em).floor());

    // All panels share a scale. Of one, two or more columns, take what gives the largest.
    let outlines = Vec::from_iter(sides.iter().map(|&side| pair.outline(side)));
    let extent = outlines.iter().fold(DVec2::splat(pair.diagonal / 100.0), |most, &(extent, _)| most.max(extent));
    let cell_in = |columns: usize| (room / Vec2::new(columns as f32, sides.len().div_ceil(columns) as f32)).floor();
    let pixel_in = |columns| (extent / (0.9 * (cell_in(columns) - name_band).max(Vec2::ZERO).as_dvec2())).max_element();
    let columns = (1..=sides.len()).min_by(|&a, &b| pixel_in(a).total_cmp(&pixel_in(b))).unwrap_or(1);
    let inner = cell_in(columns) - name_band;

    let blank = Picture::from_parts(size, vec![[255; 4]; size[0] as usize * size[1] as usize]);
    let mut pictures = [blank.clone(), blank.clone(), blank];
    let style = TextStyle { size: em, ink: LETTERING, align: Align::Centre };
    for (nth, &side) in sides.iter().enumerate().filter(|_| inner.min_element() >= 1.0) {
        let corner = cell_in(columns) * Vec2::new((nth % columns) as f32, (nth / columns) as f32) + name_band;
        let samples = if inner.max_element() <= LARGEST_SUPERSAMPLED { 2 } else { 1 };
        let panel_size = inner.to_array().map(|side| side as u32 * samples);
        let sight = pair.sight(side, outlines[nth].1, panel_size, pixel_in(columns) / f64::from(samples));
        let panel = Panel::draw(comparison, renderer, &sight, samples)?;
        let name = format!("From the {side}");
        for (which, picture) in pictures.iter_mut().enumerate() {
            let rows = picture.pixels_mut().chunks_mut(size[0] as usize).skip(corner.y as usize);
            for (row, drawn) in rows.zip(panel.pixels.chunks(inner.x as usize)) {
                row[corner.x as usize..].iter_mut().zip(drawn).for_each(|(place, pixel)| *place = pixel[which]);
            }
            let anchor = corner + Vec2::new(inner.x / 2.0, -0.7 * em);
            picture.canvas().write(&name, anchor, style.within(&name, 0.95 * inner.x));
        }
        ring_small_changes(&mut pictures[2].canvas(), &panel.changed, corner, em);
    }

    let ([old, new, difference], foot) = (&mut pictures, Vec2::new(em, whole.y - 1.4 * em));
    let style = TextStyle { align: Align::Left, ..style };
    old.canvas().write("Old", foot, style);
    new.canvas().write("New", foot, style);
    key(&mut difference.canvas(), comparison, foot, style);
    Ok(pictures)
}

impl Panel {
    /// Which model shows is settled sample by sample, so the sight has so many each way to a pixel.
    fn draw(comparison: &ModelComparison, renderer: &mut Renderer, sight: &Sight, samples: u32) -> Result<Self> {
        let (pair, count) = (&comparison.pair, sight.view.pixel_count());
        let (mut depths, mut lights) = ([(); 2].map(|()| vec![0.0; count]), [(); 2].map(|()| vec![[0.0; 4]; count]));
        for ((shape, depths), lights) in pair.shapes.iter().zip(&mut depths).zip(&mut lights) {
            let buffers = [Buffer::depth(depths), Buffer::linear(lights)];
            renderer.render_views(&lit(shape, sight), std::slice::from_ref(&sight.view), buffers)?;
        }

        let [added, removed, unchanged] = [KINDS[0].1, KINDS[1].1, UNCHANGED].map(|[r, g, b]| Color::srgb(r, g, b).0);
        let surfaces = (!comparison.matches()).then(|| pair.surfaces());
        let [width, height] = sight.view.size.map(|side| side / samples);
        let draw_row = |row: u32| {
            let (mut probes, mut changed) = (surfaces.map(|both| both.each_ref().map(Surface::probe)), Vec::new());
            let draw_pixel = |column: u32| {
                let (mut sums, mut has_changed) = ([Vec3::ZERO; 3], false);
                for sample in 0..samples * samples {
                    let place @ [x, y] = [column * samples + sample % samples, row * samples + sample / samples];
                    let nth = y as usize * sight.view.size[0] as usize + x as usize;
                    let shown = |model: usize, tint: Vec3| {
                        if depths[model][nth] == 0.0 { Vec3::ONE } else { tint * lights[model][nth][0] }
                    };
                    let mismatch = pair.mismatch(sight, &depths, place);
                    let change =
                        mismatch.filter(|it| probes.as_mut().is_some_and(|probes| pair.is_past_tolerance(it, probes)));
                    has_changed |= change.is_some();
                    sums[0] += shown(0, unchanged);
                    sums[1] += shown(1, unchanged);
                    sums[2] += match change.map(|change| change.kind()) {
                        None => shown(1, unchanged),
                        Some(ADDED) => shown(1, added),
                        Some(_) => shown(0, removed),
                    };
                }
                changed.extend(has_changed.then(|| Vec2::new(column as f32, row as f32) + 0.5));
                sums.map(|sum| encoded(sum / (samples * samples) as f32))
            };
            (Vec::from_iter((0..width).map(draw_pixel)), changed)
        };
        let (pixels, changed): (Vec<_>, Vec<_>) = (0..height).into_par_iter().map(draw_row).unzip();
        Ok(Self { pixels: pixels.concat(), changed: changed.concat() })
    }
}

/// White light from over the left shoulder, under which no face is dark enough to hide its colour.
fn lit(shape: &Scene, sight: &Sight) -> Scene {
    let [right, top, back] = sight.view.camera.axes();
    let key = Light::directional(0.4 * right - 0.65 * top - 0.65 * back).with_intensity(0.85);
    Scene { lights: vec![key, Light::ambient().with_intensity(0.4)], ..shape.clone() }
}

fn encoded(light: Vec3) -> [u8; 4] {
    let [red, green, blue] = light.to_array().map(|part| (255.0 * linear_to_srgb(part.min(1.0)) + 0.5) as u8);
    [red, green, blue, 255]
}

/// Draws a ring around each change that is small and stands alone, lest it be missed.
fn ring_small_changes(canvas: &mut Canvas<'_>, changed: &[Vec2], corner: Vec2, em: f32) {
    const MOST_RINGS: usize = 24;
    let mut groups: Vec<[Vec2; 2]> = Vec::new();
    for &pixel in changed {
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
    for (name, ink) in KINDS {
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
