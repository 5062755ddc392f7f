//! Where within its pixel a fragment is shaded.

use glam::Vec3;

use super::fragments::{Fragments, Packet, PacketHandle};
use super::tables::{PlaneTables, SurfacePlanes};
use crate::render::frame::Frame;
use crate::render::geometry::{Pass, PassKind, ScreenProjection};
use crate::render::lens::FaceTile;
use crate::render::screen::{
    BLOCK, BLOCKS_ACROSS, LANE_COLUMN, LANE_ROW, Rect, SUBPIXEL_BITS, SUBPIXELS, columns_and_rows,
};
use crate::render::surface::{BATCH, Plane, SurfacePoint};
use crate::simd::*;

/// What all packets of a tile share.
pub(super) struct Context<'a> {
    pub frame: &'a Frame<'a>,
    pub pass: &'a Pass<'a>,
    pub tables: &'a PlaneTables,
    pub fragments: &'a Fragments,
    pub needs_face_normals: bool,
    /// Of the planes.
    pub origin: [f32; 2],
    /// From there to the centre of the tile's first pixel.
    first_centre: [i32; 2],
    /// Through a lens.
    pub on_face: Option<FaceTile<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(
        frame: &'a Frame<'a>,
        pass: &'a Pass<'a>,
        tables: &'a PlaneTables,
        fragments: &'a Fragments,
        tile: Rect,
    ) -> Self {
        let origin = pass.plane_origin(tile);
        let centre = |edge: u16, origin: f32| i32::from(edge) * SUBPIXELS + SUBPIXELS / 2 - origin as i32;
        let first_centre = [centre(tile.left, origin[0]), centre(tile.top, origin[1])];
        let needs_face_normals =
            pass.kind == PassKind::Color && (!frame.lighting.casting().is_empty() || frame.effects.occlusion.is_some());
        Self { frame, pass, tables, fragments, needs_face_normals, origin, first_centre, on_face: pass.face_tile(tile) }
    }
}

/// Where on the screen a packet's fragments are shaded, and their triangles' planes there.
pub(super) struct ShadingPoint<S: Simd> {
    pub x: F32s<S>,
    pub y: F32s<S>,
    /// The same, from the planes' origin.
    pub local: [F32s<S>; 2],
    pub planes: SurfacePlanes<S>,
    pub inverse_depth: F32s<S>,
    pub attribute: Vec3s<S>,
}

impl<S: Simd> ShadingPoint<S> {
    #[inline(always)]
    pub fn new(simd: S, context: &Context<'_>, packet: &Packet<'_>) -> Self {
        let [x, y] = shading_position(simd, context, packet);
        let planes = SurfacePlanes::unpack(context.tables.surfaces.load(simd, packet, 0));
        let [a, b, c] = &planes.attribute;
        Self {
            x: x + context.origin[0],
            y: y + context.origin[1],
            local: [x, y],
            inverse_depth: planes.inverse_depth.at(x, y),
            attribute: Vec3s::new(a.at(x, y), b.at(x, y), c.at(x, y)),
            planes,
        }
    }
}

/// From the planes' origin.
#[inline(always)]
pub(super) fn shading_position<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>) -> [F32s<S>; 2] {
    let [mut x, mut y] = pixel_centres(simd, context, packet);
    let count = context.pass.sample_pattern.count();
    if let Some(coverage) = packet.coverage.filter(|_| count > 1)
        && coverage.sample_masks.load(simd).simd_ne((1 << count) - 1).any_true()
    {
        [x, y] = centroid_sample(simd, context, packet, &coverage.sample_masks, [x, y]);
    }
    [x, y]
}

/// Finds each packet's positions and normals, and its depth planes if those are wanted. The tables' attribute is the
/// normal, or with `derivative` the position. The normal is still divided by depth, but normalising undoes that too.
#[inline(always)]
pub(super) fn find_points<S: Simd>(
    simd: S,
    context: &Context<'_>,
    derivative: bool,
    handles: &[PacketHandle],
    points: &mut [SurfacePoint<S>; BATCH],
    planes: Option<&mut [DepthPlane<S>; BATCH]>,
) {
    let find = if derivative { find_points_by::<S, true> } else { find_points_by::<S, false> };
    find(simd, context, handles, points, planes);
}

/// Points from the planes' origin, and their triangles' inverse depth.
pub(super) type DepthPlane<S> = ([F32s<S>; 2], Plane<S>);

#[simd]
fn find_points_by<S: Simd, const DERIVATIVE: bool>(
    simd: S,
    context: &Context<'_>,
    handles: &[PacketHandle],
    points: &mut [SurfacePoint<S>; BATCH],
    mut planes: Option<&mut [DepthPlane<S>; BATCH]>,
) {
    let projection = &context.pass.projection;
    for (nth, (point, handle)) in points.iter_mut().zip(handles).enumerate() {
        context.fragments.packet(handle).specialized(
            #[inline(always)]
            |packet| {
                let at = ShadingPoint::new(simd, context, packet);
                point.normal = at.attribute;
                if let Some(planes) = &mut planes {
                    planes[nth] = (at.local, at.planes.inverse_depth);
                }
                point.position = projection.unproject(at.x, at.y, at.inverse_depth);
                if DERIVATIVE {
                    point.normal = derivative_normal(projection, &at, point.position);
                }
            },
        );
    }
}

/// In subpixels from the planes' origin.
#[inline(always)]
pub(super) fn pixel_centres<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>) -> [F32s<S>; 2] {
    if let Some(on_face) = &context.on_face {
        return centres_on_face(simd, on_face, packet, context.origin);
    }
    let [left, top] = context.first_centre;
    match (packet.block, packet.coverage) {
        (None, Some(coverage)) => {
            let [column, row] = columns_and_rows(coverage.pixels.load(simd));
            [((column << SUBPIXEL_BITS) + left).to_float(), ((row << SUBPIXEL_BITS) + top).to_float()]
        }
        (block, _) => {
            let (block, side) = (i32::from(block.unwrap_or_default()), BLOCK as i32 * SUBPIXELS);
            let (left, top) = (left + block % BLOCKS_ACROSS as i32 * side, top + block / BLOCKS_ACROSS as i32 * side);
            [
                ((LANE_COLUMN.load(simd) << SUBPIXEL_BITS) + left).to_float(),
                ((LANE_ROW.load(simd) << SUBPIXEL_BITS) + top).to_float(),
            ]
        }
    }
}

#[simd]
fn centres_on_face<S: Simd>(simd: S, tile: &FaceTile<'_>, packet: &Packet<'_>, origin: [f32; 2]) -> [F32s<S>; 2] {
    let centres = match (packet.block, packet.coverage) {
        (None, Some(coverage)) => {
            let mut centres = [Stored::<f32>::default(); 2];
            for (lane, &pixel) in coverage.pixels.0.iter().enumerate() {
                [centres[0].0[lane], centres[1].0[lane]] = tile.centre_of(pixel as usize).into();
            }
            [centres[0].load(simd), centres[1].load(simd)]
        }
        (block, _) => tile.centres(simd, block.unwrap_or_default().into()),
    };
    [centres[0] - origin[0], centres[1] - origin[1]]
}

/// How x and y on the face change along the picture's rows, and then down its columns, in pixels of each.
#[simd]
pub(super) fn steps_on_face<S: Simd>(simd: S, tile: &FaceTile<'_>, packet: &Packet<'_>) -> [F32s<S>; 4] {
    let steps = match (packet.block, packet.coverage) {
        (None, Some(coverage)) => {
            gather_float4s(simd, &coverage.pixels.0.map(|pixel| tile.steps(pixel as usize / LANES)))
        }
        (block, _) => splat_float4(simd, tile.steps(block.unwrap_or_default().into())),
    };
    unrolled!(4, |nth| steps[nth] * (1.0 / SUBPIXELS as f32))
}

/// Centroid sampling. Where a pixel's centre lies outside the triangle, moves from there toward the middle of the
/// fragment's samples, as far as the triangle's edge. Shading outside would extrapolate, and make
/// slivers sparkle.
#[simd]
fn centroid_sample<S: Simd>(
    simd: S,
    context: &Context<'_>,
    packet: &Packet<'_>,
    samples: &Stored<u32>,
    [x, y]: [F32s<S>; 2],
) -> [F32s<S>; 2] {
    // Across, down, and the number of samples.
    let mut sum = Vec3s::splat(simd, Vec3::ZERO);
    let offsets = context.pass.sample_pattern.offsets;
    for (sample, offset) in offsets.iter().enumerate() {
        let [right, down] = offset.map(|along| (along - SUBPIXELS / 2) as f32);
        let counts = F32s::splat(simd, 1.0).only((samples.load(simd) & (1 << sample)).simd_ne(0));
        sum = Vec3s::splat(simd, Vec3::new(right, down, 1.0)).fma(counts, sum);
    }
    if let Some(on_face) = &context.on_face {
        let steps = steps_on_face(simd, on_face, packet);
        [sum.x, sum.y] = unrolled!(2, |axis| steps[axis].fma(sum.x, steps[2 + axis] * sum.y));
    }

    // The multiple of the sum at which the last negative weight reaches zero.
    let mut step = F32s::splat(simd, 0.0);
    for weight in &context.tables.barycentrics.planes::<S, 3>(simd, packet, 0) {
        let at_centre = weight.at(x, y);
        let to_edge = -at_centre / weight.per_x.fma(sum.x, weight.per_y * sum.y);
        step = to_edge.only(at_centre.simd_lt(0.0)).at_least(step);
    }
    let step = step.at_most(sum.z.at_least(1.0).recip()).only(sum.z.simd_lt(offsets.len() as f32));
    [sum.x.fma(step, x), sum.y.fma(step, y)]
}

/// dP/dx × dP/dy, turned toward the viewer. The differences are those from this pixel's position P
/// to its neighbours' on the same triangle's plane, even where they lie past its edge.
#[inline(always)]
fn derivative_normal<S: Simd>(projection: &ScreenProjection, point: &ShadingPoint<S>, position: Vec3s<S>) -> Vec3s<S> {
    let SurfacePlanes { attribute: [x, y, z], inverse_depth, .. } = &point.planes;
    let (step_x, step_y) = (Vec3s::new(x.per_x, y.per_x, z.per_x), Vec3s::new(x.per_y, y.per_y, z.per_y));
    let (across, down) = if projection.perspective {
        // P = A / n, where the attribute A and the inverse depth n are linear on the screen. So
        //     P(next) - P = (A + ΔA) / (n + Δn) - A / n = (ΔA - P Δn) / (n + Δn).
        // The last form subtracts no nearly equal positions, and its divisor only scales the normal.
        let depth = -position.z;
        let here = point.attribute * depth;
        (here.fma(-inverse_depth.per_x, step_x), here.fma(-inverse_depth.per_y, step_y))
    } else {
        (step_x, step_y)
    };
    // The steps are per subpixel. Bring them near unit length, or their product's square could underflow.
    let scale = F32s::splat(position.x.token(), projection.focal.x);
    let normal = (across * scale).cross(down * scale);
    let toward_viewer = if projection.perspective { -normal.dot(position) } else { normal.z };
    Vec3s::select(toward_viewer.simd_lt(0.0), -normal, normal)
}
