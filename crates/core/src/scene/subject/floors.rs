//! Leaving out floors and baked shadow planes.
//!
//! A floor is a layer of level parts: one quad, a field of tiles, a grid of lines, or the faces of a slab. The
//! more it looks like a real part, the wider it must be than what stands on it. Whatever else lies below it counts
//! toward the subject, which is why a table keeps its top.

use glam::Vec3Swizzles;

use super::parts::{Aabb, Part, around};
use super::strays;
use crate::sort;

/// A part is level if its height is at most this share of its width.
const LEVEL: f64 = 0.02;
/// A floor with less than this share is a sheet, and any other a slab.
const SHEET: f64 = 0.002;
/// How many heights are tried: a slab's two faces, a floor and a shadow on it make four.
const HEIGHTS: usize = 4;

/// How many times wider than the subject a floor is at least: one that is blended, a plain sheet, and a slab or a
/// sheet that cuts through the subject, as a planet's ring does.
const SHADOW_WIDTH: f64 = 1.2;
const SHEET_WIDTH: f64 = 3.0;
const SLAB_WIDTH: f64 = 8.0;

pub(super) fn left_out(mut parts: Vec<Part>) -> Vec<Part> {
    for top in heights(&parts) {
        let width = width(around(&parts));
        let layer = top - LEVEL * width..=top + 1e-6 * width;
        let (floor, rest): (Vec<Part>, Vec<Part>) =
            parts.iter().partition(|part| is_level(part.bounds) && layer.contains(&part.bounds.max.y));
        if floor.is_empty() || rest.is_empty() {
            continue;
        }
        // A floor has kept within reach all that lies on it, however far off.
        let rest = strays::left_out(rest);
        if is_floor_of(&floor, &rest) {
            parts = rest;
        }
    }
    parts
}

/// The tops of the widest level parts, from the lowest.
fn heights(parts: &[Part]) -> Vec<f64> {
    let mut level: Vec<Aabb> = parts.iter().map(|part| part.bounds).filter(|&bounds| is_level(bounds)).collect();
    sort::by(&mut level, |&a, &b| width(b).total_cmp(&width(a)).then(a.max.y.total_cmp(&b.max.y)));
    let mut tops = Vec::new();
    for bounds in level {
        if tops.len() < HEIGHTS && !tops.contains(&bounds.max.y) {
            tops.push(bounds.max.y);
        }
    }
    sort::by(&mut tops, f64::total_cmp);
    tops
}

fn is_floor_of(floor_parts: &[Part], subject_parts: &[Part]) -> bool {
    let (floor, subject) = (around(floor_parts), around(subject_parts));
    let primitives = |parts: &[Part]| parts.iter().map(|part| part.primitives).sum::<u64>();
    let (thickness, height) = (floor.size().y, subject.size().y);
    let is_sheet = thickness <= SHEET * width(floor);
    let is_underfoot = subject.min.y >= floor.max.y - 0.1 * height;
    let widest = floor_parts.iter().max_by(|a, b| width(a.bounds).total_cmp(&width(b.bounds)));
    let times = match is_sheet && is_underfoot {
        true if widest.is_some_and(|part| part.is_blended) => SHADOW_WIDTH,
        true => SHEET_WIDTH,
        false => SLAB_WIDTH,
    };
    // A shadow is as wide as what casts it, however tall that is.
    let size = if times == SHADOW_WIDTH { width(subject) } else { subject.longest_side() };
    let middle = subject.min.midpoint(subject.max).with_y(floor.max.y);

    width(floor) >= times * size
        && floor.contains(middle)
        && floor.size().xz().min_element() >= subject.size().xz().min_element()
        // It stands out from the floor, unlike a label on a sign or a chip on a board.
        && subject.max.y - floor.max.y > (2.0 * thickness).max(LEVEL * width(subject))
        // Rolling ground that has most of the detail is a terrain, and the subject itself.
        && (thickness <= 1e-5 * width(floor) || primitives(floor_parts) <= primitives(subject_parts))
}

fn is_level(bounds: Aabb) -> bool {
    width(bounds) > 0.0 && bounds.size().y <= LEVEL * width(bounds)
}

fn width(bounds: Aabb) -> f64 {
    bounds.size().xz().max_element()
}
