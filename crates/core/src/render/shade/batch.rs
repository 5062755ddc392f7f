//! A few packets' way from attribute planes to a textured surface.

use super::fragments::PacketHandle;
use super::shading_point::{Context, DepthPlane, find_points, steps_on_face};
use crate::render::geometry::PassKind;
use crate::render::surface::{
    BATCH, FetchScratch, Footprint, Interpolator, Plane, SurfacePoint, TexelBatch, TextureBindings,
};
use crate::scene::Slot;
use crate::simd::*;

/// What is known of the packets, between one step and the next.
pub(super) struct Batch<'a, S: Simd> {
    pub points: [SurfacePoint<S>; BATCH],
    depth_planes: [DepthPlane<S>; BATCH],
    /// Only where shadows fall, or occlusion.
    pub face_normals: [Vec3s<S>; BATCH],
    /// In each set of texture coordinates that is read.
    pub footprints: [[Footprint<S>; BATCH]; 2],
    /// Only where there is a normal map: the normals without the base's, and with the clear coat's.
    pub coat_normals: [Vec3s<S>; BATCH],
    pub texels: &'a mut TexelBatch,
}

impl<'a, S: Simd> Batch<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, texels: &'a mut TexelBatch) -> Self {
        let zero = F32s::splat(simd, 0.0);
        Self {
            points: [SurfacePoint::dark(simd); _],
            depth_planes: [([zero; 2], Plane::constant(zero)); _],
            face_normals: [Vec3s::new(zero, zero, zero); _],
            footprints: [[Footprint { uv: [zero; 2], ddx: [zero; 2], ddy: [zero; 2] }; _]; _],
            coat_normals: [Vec3s::new(zero, zero, zero); _],
            texels,
        }
    }

    /// Finds each fragment's position, normal and texels.
    pub fn load(
        &mut self,
        simd: S,
        context: &Context<'_>,
        textures: &TextureBindings,
        derivative: bool,
        handles: &[PacketHandle],
        fetches: &mut FetchScratch,
    ) {
        self.interpolate(simd, context, textures, derivative, handles);
        textures.sample(simd, self.footprints.each_ref().map(|set| &set[..handles.len()]), self.texels, fetches);
        if textures.vertex_colors || textures.tangent_uv_set.is_some() {
            self.apply_vertex_colors_and_normal_map(simd, context, textures, handles);
        }
    }

    /// Without the maps.
    #[simd]
    fn interpolate(
        &mut self,
        simd: S,
        context: &Context<'_>,
        textures: &TextureBindings,
        derivative: bool,
        handles: &[PacketHandle],
    ) {
        find_points(simd, context, derivative, handles, &mut self.points, Some(&mut self.depth_planes));
        if context.needs_face_normals {
            for (normal, &([x, y], plane)) in self.face_normals.iter_mut().zip(&self.depth_planes).take(handles.len()) {
                let ([left, top], slopes) = (context.origin, [plane.per_x, plane.per_y]);
                *normal = context.pass.projection.normal_of_plane(x + left, y + top, plane.at(x, y), slopes);
            }
        }
        for set in (0..2).filter(|&set| textures.uv_sets[set]) {
            for (nth, handle) in (0..BATCH).zip(handles) {
                if let Some(cube) = &textures.cube {
                    let planes = context.tables.uvs.four_planes(simd, &context.fragments.packet(handle));
                    self.footprints[set][nth] = cube.footprint(simd, &self.interpolator(context, nth), &planes);
                } else {
                    context.fragments.packet(handle).specialized(
                        #[inline(always)]
                        |packet| {
                            let uvs = context.tables.uvs.planes(simd, packet, 2 * set);
                            self.footprints[set][nth] = self.interpolator(context, nth).footprint(&uvs);
                        },
                    );
                }
                if let Some(on_face) = &context.on_face {
                    let steps = steps_on_face(simd, on_face, &context.fragments.packet(handle));
                    self.footprints[set][nth] = self.footprints[set][nth].along(steps);
                }
            }
        }
    }

    #[inline(always)]
    pub fn interpolator(&self, context: &Context<'_>, nth: usize) -> Interpolator<S> {
        let ((local, inverse_depth), depth) = (self.depth_planes[nth], -self.points[nth].position.z);
        let one = F32s::splat(depth.token(), 1.0);
        match context.pass.projection.perspective {
            true => Interpolator { local, inverse_w: inverse_depth, w: depth },
            false => Interpolator { local, inverse_w: Plane::constant(one), w: one },
        }
    }

    #[simd]
    fn apply_vertex_colors_and_normal_map(
        &mut self,
        simd: S,
        context: &Context<'_>,
        textures: &TextureBindings,
        handles: &[PacketHandle],
    ) {
        let mut tints = [Vec3s::splat(simd, glam::Vec3::ONE); BATCH];
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (packet, interpolator) = (&context.fragments.packet(handle), &self.interpolator(context, nth));
            if textures.vertex_colors {
                let mut color = interpolator.read_vector(&context.tables.colors.four_planes(simd, packet));
                if let Some(ramp) = context.frame.color_ramp.filter(|_| textures.scalars) {
                    color = ramp.look_up(simd, color);
                }
                tints[nth] = if context.pass.kind == PassKind::Color {
                    context.frame.color_space.of_linear(color)
                } else {
                    color
                };
            }
            if textures.tangent_uv_set.is_some() {
                let tangents = context.tables.tangents.four_planes(simd, packet);
                self.coat_normals[nth] = self.points[nth].normal;
                for (slot, normal) in
                    [(Slot::Normal, &mut self.points[nth].normal), (Slot::ClearcoatNormal, &mut self.coat_normals[nth])]
                {
                    if textures.has(slot) {
                        *normal = textures.apply_normal_map(
                            interpolator,
                            (self.texels.factors(nth), slot),
                            &tangents,
                            *normal,
                        );
                    }
                }
            }
        }
        if textures.vertex_colors {
            self.texels.tint_base_color(simd, &tints[..handles.len()]);
        }
    }
}
