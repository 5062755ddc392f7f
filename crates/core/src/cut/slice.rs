//! Clipping a scene's objects, and gathering the rim of each solid that the plane passes through.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::DVec2;

use super::part::{Part, PartKind};
use super::plane::Plane;
use crate::error::{Result, require};
use crate::memory;
use crate::mesh::{Clipped, Heights, Solids};
use crate::scene::{ColorBy, Object, ScalarField};
use crate::{parallel, sort};

/// Each object that is cut gets a mesh of its own. So many triangles may be copied for those that shared one.
const MOST_COPIED_TRIANGLES: usize = 1 << 24;

/// Roughly, for its shell, its normals and its copy.
const CUT_BYTES_PER_TRIANGLE: usize = 160;

/// Where the plane meets one closed solid, in the plane's coordinates.
#[derive(Default)]
pub(super) struct Rim {
    /// Solids have the same if their objects have one transform.
    pub group: usize,
    pub segments: Vec<Segment>,
    /// The solid's own triangles that lie in the plane, where it needs no cap. They are counter-clockwise.
    pub flush: Vec<[DVec2; 3]>,
    /// How far rounding may have moved a point.
    pub tolerance: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub ends: [DVec2; 2],
    pub object: u32,
    /// In file order.
    pub triangle: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Kept,
    Both,
    Removed,
}

/// What remains of the objects, in their order, and the rims.
pub(super) fn slice(objects: &[Object], plane: &Plane) -> Result<(Vec<Part>, Vec<Rim>)> {
    let sides: Vec<Side> = parallel::map(objects, |object| side(object, plane));
    let mut seen = HashSet::default();
    let again = objects.iter().zip(&sides).filter(|&(object, &side)| side == Side::Both && !seen.insert(&object.mesh));
    let copied: usize = again.map(|(object, _)| object.mesh.0.topology.triangles.len()).sum();
    require(
        copied <= MOST_COPIED_TRIANGLES,
        "section",
        format_args!("may cut {MOST_COPIED_TRIANGLES} triangles' worth of repeated meshes, not {copied}"),
    )?;

    // One solid may be split among the objects that share a transform, as glTF splits it by material.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (nth, object) in objects.iter().enumerate() {
        groups.entry(object.transform.0.to_cols_array().map(|number| (number + 0.0).to_bits())).or_default().push(nth);
    }
    let groups = groups.into_values().filter(|members| members.iter().any(|&nth| sides[nth] == Side::Both));
    let sliced = parallel::map(groups, |members| slice_group(objects, &sides, &members, plane));
    let (clipped, rims): (Vec<_>, Vec<_>) = sliced.into_iter().collect::<Result<_>>()?;

    let whole = (0..).zip(&sides).filter(|&(_, &side)| side == Side::Kept);
    let mut parts = Vec::from_iter(whole.map(|(source, _)| Part { source, kind: PartKind::Whole }));
    parts.extend(clipped.into_iter().flatten());
    sort::by_key(&mut parts, |part| part.source);
    Ok((parts, rims.into_iter().flatten().collect()))
}

fn side(object: &Object, plane: &Plane) -> Side {
    let (slack, level) = (2.0 * tolerance(object), plane.normal.dot(plane.origin));
    let reaches = |sign: f64| {
        let bar = sign * level - slack;
        object.support(sign * plane.normal, bar) > bar
    };
    match [-1.0, 1.0].map(reaches) {
        [true, true] => Side::Both,
        [true, false] => Side::Kept,
        [false, _] => Side::Removed,
    }
}

/// In the scene's units.
fn tolerance(object: &Object) -> f64 {
    let stretch = (0..3).map(|axis| object.transform.0.matrix3.col(axis).length()).fold(0.0, f64::max);
    stretch * object.mesh.0.tolerance()
}

fn slice_group(objects: &[Object], sides: &[Side], members: &[usize], plane: &Plane) -> Result<(Vec<Part>, Vec<Rim>)> {
    let triangles = members.iter().map(|&nth| objects[nth].mesh.0.topology.triangles.len()).sum();
    memory::reserve_each(triangles, CUT_BYTES_PER_TRIANGLE)?;
    let solids = Solids::find(&Vec::from_iter(members.iter().map(|&nth| &objects[nth].mesh)));
    let (mut parts, mut rims) = (Vec::new(), BTreeMap::<u32, Rim>::new());
    for (member, &nth) in members.iter().enumerate().filter(|&(_, &nth)| sides[nth] == Side::Both) {
        let (object, source) = (&objects[nth], nth as u32);
        let (gradient, offset) = plane.height_in(object);
        let (heights, tolerance) = (Heights::new(&object.mesh, gradient, offset), tolerance(object));
        let segments = heights.rim();
        let is_open = segments.iter().any(|segment| solids.of(member, segment.triangle).is_none());
        for segment in segments {
            let Some(solid) = solids.of(member, segment.triangle) else { continue };
            let rim = rims.entry(solid).or_default();
            let ends = segment.ends.map(|end| plane.project(object, end));
            rim.segments.push(Segment { ends, object: source, triangle: segment.triangle });
            (rim.group, rim.tolerance) = (members[0], rim.tolerance.max(tolerance));
        }
        for (triangle, corners) in heights.flush_triangles() {
            let Some(solid) = solids.of(member, triangle) else { continue };
            let [a, b, c] = corners.map(|corner| plane.project(object, corner));
            rims.entry(solid).or_default().flush.push(if object.transform.mirrors() { [a, c, b] } else { [a, b, c] });
        }
        let is_solid = |triangle| solids.of(member, triangle).is_some();
        if let Some(clipped) = object.mesh.clipped(&heights, object.normals, is_solid)? {
            parts.push(Part { source, kind: clipped_part(object, clipped, is_open)? });
        }
    }
    Ok((parts, rims.into_values().filter(|rim| !rim.segments.is_empty()).collect()))
}

fn clipped_part(source: &Object, Clipped { mesh, provenance }: Clipped, is_open: bool) -> Result<PartKind> {
    let color_by = match source.color_by.as_ref().map(|color_by| color_by.field(source)).transpose()? {
        Some(ScalarField::Vertices(values, order)) => {
            let stored = order.map_or_else(|| values.clone(), |order| order.spread_scalars(values));
            Some(ColorBy::Vertices(provenance.vertex_scalars(&stored)))
        }
        Some(ScalarField::Faces(values)) => Some(ColorBy::Faces(provenance.face_scalars(values))),
        Some(ScalarField::Coordinate { .. }) | None => source.color_by.clone(),
    };
    Ok(PartKind::Clipped { mesh, is_open, color_by, provenance: Box::new(provenance) })
}
