//! Leaving out parts that are both slight and far from the rest.
//!
//! The *core* is the box that holds nearly all of the weight, so a pair of shoes or a tray of scattered parts is
//! all core. The subject grows from it by whatever lies within reach, so an antenna or a chain stays to its end.

use glam::DVec3;

use super::parts::{Aabb, Part};
use crate::sort;

/// The share of the weight that may lie beyond each side of the core.
const SLIGHT: f64 = 0.05;
/// The widest gap within a subject, as a multiple of the size of its core or of its largest part.
const REACH: f64 = 1.5;

pub(super) fn left_out(mut parts: Vec<Part>) -> Vec<Part> {
    let weight = |parts: &[Part]| parts.iter().map(Part::weight).sum::<f64>();
    let total = weight(&parts);
    if parts.len() < 2 || !total.is_normal() {
        return parts;
    }
    let core = core(&parts, SLIGHT * total);
    let is_near = |part: &Part| core.gap(part.bounds) <= REACH * core.longest_side();
    if parts.iter().all(is_near) {
        return parts;
    }
    sort::by(&mut parts, |a, b| core.gap(a.bounds).total_cmp(&core.gap(b.bounds)));

    let (mut grown, mut scale, mut kept) = (core, core.longest_side(), 0);
    for (nth, part) in parts.iter().enumerate() {
        let with_it = scale.max(part.bounds.longest_side());
        if grown.gap(part.bounds) <= REACH * with_it {
            (grown, scale, kept) = (grown.union(part.bounds), with_it, nth + 1);
        }
    }
    if weight(&parts[kept..]) <= 2.0 * SLIGHT * total {
        parts.truncate(kept);
    }
    parts
}

/// Each side is moved in past as many parts as weigh no more than `slight`.
fn core(parts: &[Part], slight: f64) -> Aabb {
    let side = |axis: DVec3| {
        let mut ends: Vec<[f64; 2]> = parts.iter().map(|part| [part.bounds.support(axis), part.weight()]).collect();
        // Ties go by weight, so that the sum below has one order.
        sort::by(&mut ends, |a, b| b[0].total_cmp(&a[0]).then(a[1].total_cmp(&b[1])));
        let mut passed = 0.0;
        let first_heavy = ends.iter().find(|[_, weight]| {
            passed += weight;
            passed > slight
        });
        first_heavy.unwrap_or(&ends[0])[0]
    };
    Aabb { min: DVec3::AXES.map(|axis| -side(-axis)).into(), max: DVec3::AXES.map(side).into() }
}
