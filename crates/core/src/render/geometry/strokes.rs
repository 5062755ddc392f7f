//! Lines and points, widened on the screen into two triangles each.

use glam::Vec2;

use super::clip;
use super::instance::ClusterInstance;
use super::instance::PrimitiveId;
use super::pass::Pass;
use super::projection::ScreenProjection;
use super::stroke_size::StrokeSize;
use super::triangles::ProjectedCluster;
use super::triangles::eye_position;
use crate::mesh::{Primitive, indices};
use crate::render::screen::{Rect, SUBPIXEL_BITS};
use crate::simd::{Float4, Simd};

/// Hands over the triangles that may touch `within`, each with its box there.
pub(crate) fn for_each_stroke_triangle<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &ProjectedCluster,
    within: Rect,
    take: &mut dyn FnMut([Float4; 3], PrimitiveId, Rect),
) {
    let (placed, strokes) = pass.cluster(item);
    let size = placed.stroke_size(item.cluster);
    for stroke in indices(&strokes.triangles) {
        let [from, to, ..] = placed.mesh.topology.clusters.local_vertices[stroke];
        let ends = [from, to].map(|vertex| projected.vertex(vertex));
        let ends = match strokes.primitive {
            _ if ends[0][3] + ends[1][3] == 0.0 => Some(ends),
            Primitive::Line => {
                clip::line(&pass.projection, [from, to].map(|vertex| eye_position(simd, placed, strokes, vertex)), ends)
            }
            _ => None,
        };
        let Some(corners @ [a, b, c, d]) = ends.map(|ends| widen(&pass.projection, strokes.primitive, ends, size))
        else {
            continue;
        };
        let Some(rect) = pixel_box(corners, within) else { continue };
        for triangle in [[a, b, c], [a, c, d]].into_iter().filter(has_area) {
            take(triangle, PrimitiveId::new(stroke, false), rect);
        }
    }
}

/// A square around a point, or a rectangle that ends where a line does.
fn widen(
    projection: &ScreenProjection,
    primitive: Primitive,
    [from, to]: [Float4; 2],
    size: StrokeSize,
) -> [Float4; 4] {
    let radius = size.radius(projection, from[2]);
    let (along, across) = if primitive == Primitive::Point {
        (Vec2::X * radius, Vec2::Y * radius)
    } else {
        (Vec2::ZERO, (Vec2::from_slice(&to) - Vec2::from_slice(&from)).normalize_or_zero().perp() * radius)
    };
    let corner = |[x, y, inverse_depth, _]: Float4, offset: Vec2| {
        [x + offset.x.round_ties_even(), y + offset.y.round_ties_even(), size.biased(projection, inverse_depth), 0.0]
    };
    [
        corner(from, -along - across),
        corner(to, along - across),
        corner(to, along + across),
        corner(from, across - along),
    ]
}

fn pixel_box(corners: [Float4; 4], within: Rect) -> Option<Rect> {
    let span = |axis: usize, first: u16, last: u16| {
        let [a, b, c, d] = corners.map(|corner| corner[axis] as i32 >> SUBPIXEL_BITS);
        let (least, greatest) = (a.min(b).min(c.min(d)).max(first.into()), a.max(b).max(c.max(d)).min(last.into()));
        (least <= greatest).then_some((least as u16, greatest as u16))
    };
    let ((left, right), (top, bottom)) = (span(0, within.left, within.right)?, span(1, within.top, within.bottom)?);
    Some(Rect { left, top, right, bottom })
}

fn has_area(corners: &[Float4; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| Vec2::from_slice(&corner).as_dvec2());
    (b - a).perp_dot(c - a) != 0.0
}
