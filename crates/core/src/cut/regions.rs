//! The area of the plane that each solid fills.
//!
//! Parts of real assemblies overlap, as a screw does its unthreaded hole. Two caps in one place would fight for
//! depth, so the smaller solid takes it.

use std::sync::OnceLock;

use glam::DVec2;
use i_triangle::float::triangulatable::Triangulatable;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay_rule::OverlayRule;
use i_triangle::i_overlay::float::simplify::SimplifyShape;
use i_triangle::i_overlay::float::single::SingleFloatOverlay;

use super::contours::{Contours, signed_area};
use super::slice::Rim;
use super::unions::{Shape, Unions};
use crate::lazy::made_once;
use crate::{parallel, sort};

/// A solid that more than this many overlap takes them away as unions. The crossings among them would else be found
/// again for each, in a time that grows with the cube of their number.
const CROWD: usize = 16;

pub(super) struct Region {
    pub rim: Rim,
    pub points: Vec<DVec2>,
    /// Counter-clockwise.
    pub triangles: Vec<[u32; 3]>,
    pub outline: Vec<[DVec2; 2]>,
}

struct Solid {
    rim: Rim,
    shapes: Vec<Shape>,
    /// Negative for a cavity's surface, and for a solid that is inside out or mirrored.
    signed_area: f64,
    bounds: [DVec2; 2],
}

/// From the largest to the smallest.
pub(super) fn fill(rims: Vec<Rim>) -> Vec<Region> {
    let mut solids: Vec<Solid> = parallel::map(rims, Solid::new);
    solids.retain(|solid| !solid.shapes.is_empty());
    sort::by(&mut solids, |a, b| b.signed_area.abs().total_cmp(&a.signed_area.abs()));

    // A cavity is a surface of its own, wound against the one around it.
    let around = |nth: usize| solids[..nth].iter().rposition(|outer| outer.encloses(&solids[nth]));
    let mut is_cavity: Vec<bool> = Vec::new();
    for (solid, outer) in solids.iter().zip(parallel::map(0..solids.len(), around)) {
        let is_against = |outer: usize| !is_cavity[outer] && solids[outer].signed_area * solid.signed_area < 0.0;
        is_cavity.push(outer.is_some_and(is_against));
    }
    let unions = OnceLock::new();
    let smaller_than = |nth: usize| {
        let solid = &solids[nth];
        let overlapping = solids[nth + 1..].iter().filter(|other| solid.overlaps(other.bounds));
        if overlapping.clone().nth(CROWD).is_none() {
            return overlapping.flat_map(|other| other.shapes.clone()).collect();
        }
        let unions = made_once(&unions, || Unions::of(solids.iter().map(|solid| solid.shapes.clone()).collect()));
        let outline_overlaps = |shape: &&Shape| solid.overlaps(bounds_of(shape[0].iter().copied().map(DVec2::from)));
        unions.from(nth + 1).filter(outline_overlaps).cloned().collect()
    };
    let remainder = |nth: usize| if is_cavity[nth] { Vec::new() } else { solids[nth].without(smaller_than(nth)) };
    let remainders: Vec<Vec<Shape>> = parallel::map(0..solids.len(), remainder);
    let regions = parallel::map(solids.into_iter().zip(remainders), |(solid, shapes)| Region::new(solid.rim, &shapes));
    regions.into_iter().filter(|region| !region.triangles.is_empty()).collect()
}

impl Solid {
    fn new(rim: Rim) -> Self {
        let contours = Contours::of(&rim);
        let bounds = bounds_of(contours.list.iter().flatten().copied());
        let shape: Shape = contours.list.iter().map(|contour| contour.iter().map(DVec2::to_array).collect()).collect();
        let shapes = shape.simplify_shape(if contours.is_oriented { FillRule::NonZero } else { FillRule::EvenOdd });
        Self { rim, shapes, signed_area: contours.signed_area(), bounds }
    }

    /// By their boxes.
    fn encloses(&self, inner: &Self) -> bool {
        let ([min, max], [inner_min, inner_max]) = (self.bounds, inner.bounds);
        self.rim.group == inner.rim.group && min.cmplt(inner_min).all() && inner_max.cmplt(max).all()
    }

    fn overlaps(&self, [min, max]: [DVec2; 2]) -> bool {
        self.bounds[0].cmplt(max).all() && min.cmplt(self.bounds[1]).all()
    }

    fn without(&self, mut taken: Vec<Shape>) -> Vec<Shape> {
        taken.extend(self.rim.flush.iter().map(|corners| vec![corners.map(Into::into).to_vec()]));
        let mut shapes = match taken.is_empty() {
            true => self.shapes.clone(),
            false => self.shapes.overlay(&taken, OverlayRule::Difference, FillRule::NonZero),
        };
        // Rounding leaves slivers where contours coincide, and those would be outlined.
        shapes.retain(|shape| {
            let area = |contour: &Vec<[f64; 2]>| signed_area(&Vec::from_iter(contour.iter().copied().map(DVec2::from)));
            let length: f64 = sides(shape).map(|[from, to]| from.distance(to)).sum();
            shape.iter().map(area).sum::<f64>() > self.rim.tolerance * length / 2.0
        });
        shapes
    }
}

impl Region {
    fn new(rim: Rim, shapes: &[Shape]) -> Self {
        let filled = shapes.triangulate().to_triangulation::<u32>();
        let points = filled.points.into_iter().map(DVec2::from).collect();
        let outline = shapes.iter().flat_map(sides).collect();
        Self { rim, points, triangles: filled.indices.as_chunks().0.to_vec(), outline }
    }
}

fn bounds_of(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

fn sides(shape: &Shape) -> impl Iterator<Item = [DVec2; 2]> {
    let pairs = shape.iter().flat_map(|contour| contour.iter().zip(contour.iter().cycle().skip(1)));
    pairs.map(|(&from, &to)| [from.into(), to.into()])
}
