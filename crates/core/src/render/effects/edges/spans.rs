//! Clipping lines, cutting them into short spans, and listing those for each tile.

use std::sync::atomic::{AtomicU32, AtomicU64};

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::render::geometry::Pass;
use crate::render::screen::{Rect, SUBPIXELS};

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub instance: u32,
    /// Whether two faces meet smoothly there.
    pub is_tangent: bool,
}

/// A piece of a line, made of equal steps up to a pixel long, with a probe in the middle of each.
pub(super) struct Span {
    /// In pixels, with inverse depth as z.
    pub ends: [Vec3; 2],
    pub probes: u32,
    pub line: Line,
    /// Whether it is its line's first. The others follow it.
    pub is_first: bool,
    /// The pixels that it may ink or ask.
    pub rect: Rect,
    /// Four bits for each probe: which of the samples around it show a surface that passes in front of it.
    pub blocked: AtomicU64,
    /// One bit for each probe that a triangle is known to cover.
    pub covered: AtomicU32,
}

impl Span {
    const MOST_PROBES: u32 = 16;

    /// The point so many steps from its start.
    #[inline(always)]
    pub fn at(&self, steps: f32) -> Vec3 {
        self.ends[0] + (self.ends[1] - self.ends[0]) * (steps / self.probes as f32)
    }
}

pub(super) struct SpanBins {
    pub spans: Vec<Span>,
    /// Places in `spans`, tile after tile, and where each tile's begin.
    by_tile: Vec<u32>,
    starts: Vec<u32>,
}

impl SpanBins {
    pub fn of_tile(&self, tile: usize) -> impl Iterator<Item = &Span> {
        let listed = &self.by_tile[self.starts[tile] as usize..self.starts[tile + 1] as usize];
        listed.iter().map(|&place| &self.spans[place as usize])
    }
}

pub(super) struct SpanCutter<'a> {
    pass: &'a Pass<'a>,
    /// How many pixels from its middle a line inks or asks.
    reach: f32,
    spans: Vec<Span>,
}

impl<'a> SpanCutter<'a> {
    pub fn new(pass: &'a Pass<'a>, width: f32) -> Self {
        Self { pass, reach: (width / 2.0 + 0.5).max(1.5), spans: Vec::new() }
    }

    /// The ends are in the space of the instance's mesh.
    pub fn add(&mut self, line: Line, ends: [Vec3; 2]) {
        let instance = &self.pass.instances[line.instance as usize];
        let Some([from, to]) = self.on_screen(ends.map(|end| (instance.linear * end + instance.offset).as_dvec3()))
        else {
            return;
        };
        let picture = self.pass.grid.picture;
        let last_pixel = Vec2::new(picture.right.into(), picture.bottom.into());
        let probes = from.truncate().distance(to.truncate()) as u32 + 1;
        for first in (0..probes).step_by(Span::MOST_PROBES as usize) {
            let last = probes.min(first + Span::MOST_PROBES);
            let ends = [first, last].map(|step| from.lerp(to, f64::from(step) / f64::from(probes)).as_vec3());
            let [a, b] = ends.map(Vec3::truncate);
            let [least, greatest] = [a.min(b) - self.reach, a.max(b) + self.reach].map(|at| at.min(last_pixel));
            let [left, top, right, bottom] = [least.x, least.y, greatest.x, greatest.y].map(|at| at as u16);
            let (rect, blocked, covered) = (Rect { left, top, right, bottom }, 0.into(), 0.into());
            self.spans.push(Span { ends, probes: last - first, line, is_first: first == 0, rect, blocked, covered });
        }
    }

    /// The part of a line in eye space that lies between the near and far planes, and can ink the picture.
    fn on_screen(&self, ends: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let (projection, subpixels) = (&self.pass.projection, f64::from(SUBPIXELS));
        let (focal, centre) = (projection.focal.as_dvec2() / subpixels, projection.centre.as_dvec2() / subpixels);
        let project = |eye: DVec3| {
            let inverse_depth = if projection.perspective { -eye.z.recip() } else { eye.z };
            let scale = if projection.perspective { inverse_depth } else { 1.0 };
            (eye.truncate() * scale * focal + centre).extend(inverse_depth)
        };
        let mut ends = keep(ends, |eye| -eye.z - f64::from(projection.near))?.map(project);
        if projection.beyond_far.is_finite() {
            ends = keep(ends, |end| end.z - f64::from(projection.beyond_far))?;
        }
        let (size, reach): (DVec2, _) = (2.0 * projection.middle.as_dvec2() / subpixels, f64::from(self.reach));
        for axis in 0..2 {
            ends = keep(keep(ends, |end| end[axis] + reach)?, |end| size[axis] + reach - end[axis])?;
        }
        // Rounding may leave the cut end of a vast line far from where it belongs.
        ends.iter().all(|end| end.truncate().abs().cmple(size + 2.0 * reach).all()).then_some(ends)
    }

    /// A counting sort by tile.
    pub fn into_bins(self) -> SpanBins {
        let (grid, spans) = (self.pass.grid, self.spans);
        let for_each_link = |visit: &mut dyn FnMut(usize, u32)| {
            for (place, span) in (0..).zip(&spans) {
                let tiles = grid.tiles_under(span.rect);
                for row in tiles.top..tiles.bottom + 1 {
                    (tiles.left..tiles.right + 1).for_each(|column| visit(grid.index(column, row), place));
                }
            }
        };
        // Offset by two, so that filling leaves each tile's start in its place.
        let mut starts = vec![0; grid.len() + 2];
        for_each_link(&mut |tile, _| starts[tile + 2] += 1);
        (1..starts.len()).for_each(|tile| starts[tile] += starts[tile - 1]);
        let mut by_tile = vec![0; starts[grid.len() + 1] as usize];
        for_each_link(&mut |tile, place| {
            by_tile[starts[tile + 1] as usize] = place;
            starts[tile + 1] += 1;
        });
        SpanBins { spans, by_tile, starts }
    }
}

/// The part of a line where `height` is not negative.
fn keep(ends @ [from, to]: [DVec3; 2], height: impl Fn(DVec3) -> f64) -> Option<[DVec3; 2]> {
    let [first, second] = ends.map(height);
    match (first >= 0.0, second >= 0.0) {
        (true, true) => Some(ends),
        (true, false) => Some([from, from.lerp(to, first / (first - second))]),
        (false, true) => Some([to.lerp(from, second / (second - first)), to]),
        (false, false) => None,
    }
}
