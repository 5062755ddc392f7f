//! Primitive assembly: from a cluster to triangles on the screen, culled and clipped.

use glam::Vec3;

use super::clip;
use super::instance::{ClusterInstance, Instance, PrimitiveId};
use super::pass::Pass;
use super::projection::ScreenProjection;
use super::strokes::for_each_stroke_triangle;
use super::triangles::{ProjectedCluster, ScreenTriangles, eye_position};
use crate::mesh::{Cluster, Primitive, indices};
use crate::render::eye_space::HalfSpace;
use crate::render::screen::Rect;
use crate::simd::*;

/// Hands over each triangle that may cover a sample, with its box in the picture.
#[simd]
pub(super) fn for_each_screen_triangle<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &mut ProjectedCluster,
    take: &mut dyn FnMut([Float4; 3], PrimitiveId, Rect),
) {
    let (instance, cluster) = pass.cluster(item);
    projected.project(simd, &pass.projection, instance, cluster);
    if cluster.primitive != Primitive::Triangle {
        return for_each_stroke_triangle(simd, pass, item, projected, pass.grid.picture, take);
    }

    let triangles = indices(&cluster.triangles);
    for first in triangles.clone().step_by(LANES) {
        let local_vertices = instance.sixteen_triangles(first);
        let vertices = |lane: usize| [0, 1, 2].map(|corner| local_vertices[lane][corner]);
        let corners = |lane: usize| vertices(lane).map(|vertex| projected.vertex(vertex));
        let (batch, outcodes) = projected.triangles_with_outcodes(simd, local_vertices);
        let present = lanes_of(triangles.end - first);

        let [partly_out, wholly_out] =
            pass.clip.map_or([0; 2], |clip| outside_of(clip, instance, cluster, local_vertices, present));
        let present = present & !wholly_out;

        // Trivially accepted.
        let inside = present & !partly_out & outcodes.simd_eq(0.0).bits();
        let (drawn, backs) = batch.facing(instance);
        let boxes = batch.pixel_boxes(
            [pass.sample_pattern.min_offset; 2],
            [pass.sample_pattern.max_offset; 2],
            pass.grid.picture,
        );
        for lane in set_bits(inside & drawn & boxes.not_empty()) {
            take(corners(lane), PrimitiveId::new(first + lane, backs >> lane & 1 == 1), boxes.rect(lane));
        }

        // Neither that, nor trivially rejected by the near plane.
        let crossing = present & !inside & outcodes.simd_lt(3.0 * ScreenProjection::BEFORE_NEAR).bits();
        for lane in set_bits(crossing) {
            let eye_space = vertices(lane).map(|vertex| eye_position(simd, instance, cluster, vertex));
            take_clipped(
                simd,
                pass,
                instance,
                &clip::triangle(&pass.projection, pass.clip, eye_space, corners(lane)),
                first + lane,
                take,
            );
        }
    }
}

/// The triangles that have a corner outside a half-space, and those that have all three.
fn outside_of(
    clip: HalfSpace,
    instance: &Instance<'_>,
    cluster: &Cluster,
    triangles: &[Triple; LANES],
    present: Bits,
) -> [Bits; 2] {
    let (normal, offset) = (instance.linear.transpose() * clip.normal, clip.normal.dot(instance.offset) + clip.offset);
    let vertices = &instance.mesh.geometry.vertices[indices(&cluster.vertices)];
    let is_out = |&&vertex: &&u8| normal.dot(Vec3::from_slice(&vertices[usize::from(vertex)])) + offset < 0.0;
    set_bits(present).fold([0; 2], |[partly, wholly], lane| {
        let count = triangles[lane][..3].iter().filter(is_out).count();
        [partly | Bits::from(count > 0) << lane, wholly | Bits::from(count == 3) << lane]
    })
}

#[simd]
fn take_clipped<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    instance: &Instance<'_>,
    clipped: &clip::ClippedTriangles,
    triangle: usize,
    take: &mut dyn FnMut([Float4; 3], PrimitiveId, Rect),
) {
    let (batch, _) = ScreenTriangles::gather(simd, |lane, corner| &clipped.corners[lane][corner]);
    let (drawn, backs) = batch.facing(instance);
    let boxes =
        batch.pixel_boxes([pass.sample_pattern.min_offset; 2], [pass.sample_pattern.max_offset; 2], pass.grid.picture);
    for lane in set_bits(lanes_of(clipped.count) & drawn & boxes.not_empty()) {
        take(clipped.corners[lane], PrimitiveId::new(triangle, backs >> lane & 1 == 1), boxes.rect(lane));
    }
}
