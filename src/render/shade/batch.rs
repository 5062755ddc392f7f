//! A few packets' way from attribute planes to a textured surface.

use super::fragments::PacketHandle;
use super::shading_point::{Context, ShadingPoint, derivative_normal};
use crate::render::surface::{
    BATCH, FetchScratch, Footprint, Interpolator, Plane, SurfacePoint, TexelBatch, TextureBindings,
};
use crate::scene::Slot;
use crate::simd::*;

/// What is known of the packets, between one step and the next.
pub(super) struct Batch<'a, S: Simd> {
    pub points: [SurfacePoint<S>; BATCH],
    pub interpolators: [Interpolator<S>; BATCH],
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
            interpolators: [Interpolator::new([zero; 2], Plane::constant(zero)); _],
            face_normals: [Vec3s::new(zero, zero, zero); _],
            footprints: [[Footprint { uv: [zero; 2], ddx: [zero; 2], ddy: [zero; 2] }; _]; _],
            coat_normals: [Vec3s::new(zero, zero, zero); _],
            texels,
        }
    }

    /// Finds each fragment's position, normal and texels. The tables' attribute is the normal, or with
    /// `derivative` the position.
    pub fn load(
        &mut self,
        simd: S,
        context: &Context<'_>,
        textures: &TextureBindings<'_>,
        derivative: bool,
        handles: &[PacketHandle],
        fetches: &mut FetchScratch,
    ) {
        self.interpolate(simd, context, textures.uv_sets, derivative, handles);
        textures.sample(simd, self.footprints.each_ref().map(|set| &set[..handles.len()]), self.texels, fetches);
        if textures.vertex_colors || textures.tangent_map().is_some() {
            self.apply_vertex_colors_and_normal_map(simd, context, textures, handles);
        }
    }

    /// Without the maps.
    #[simd]
    pub fn interpolate(
        &mut self,
        simd: S,
        context: &Context<'_>,
        uv_sets: [bool; 2],
        derivative: bool,
        handles: &[PacketHandle],
    ) {
        let projection = &context.pass.projection;
        for (nth, handle) in (0..BATCH).zip(handles) {
            let packet = &context.fragments.packet(handle);
            let at = ShadingPoint::new(simd, context, packet);
            let (position, plane) = (projection.unproject(at.x, at.y, at.inverse_depth), at.planes.inverse_depth);
            self.points[nth].position = position;
            self.points[nth].normal =
                if derivative { derivative_normal(projection, &at, position) } else { at.attribute };
            if context.needs_face_normals {
                self.face_normals[nth] =
                    projection.normal_of_plane(at.x, at.y, at.inverse_depth, [plane.per_x, plane.per_y]);
            }
            let inverse_w = if projection.perspective { plane } else { Plane::constant(F32s::splat(simd, 1.0)) };
            let interpolator = Interpolator::new(at.local, inverse_w);
            self.interpolators[nth] = interpolator;
            for set in (0..2).filter(|&set| uv_sets[set]) {
                self.footprints[set][nth] = interpolator.footprint(&context.tables.uvs.planes(simd, packet, 2 * set));
            }
        }
    }

    #[simd]
    fn apply_vertex_colors_and_normal_map(
        &mut self,
        simd: S,
        context: &Context<'_>,
        textures: &TextureBindings<'_>,
        handles: &[PacketHandle],
    ) {
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (packet, interpolator) = (&context.fragments.packet(handle), &self.interpolators[nth]);
            if textures.vertex_colors {
                let mut color = interpolator.read_vector(&context.tables.colors.four_planes(simd, packet));
                if let Some(ramp) = context.frame.color_ramp.as_ref().filter(|_| textures.scalars) {
                    color = ramp.look_up(simd, color.x, color.y);
                }
                let texel = self.texels.factors(nth).get(simd, Slot::BaseColor);
                self.texels.set_base_color(
                    nth,
                    if textures.get(Slot::BaseColor).is_some() { texel * color } else { color }.into(),
                );
            }
            if textures.tangent_map().is_some() {
                let tangents = context.tables.tangents.four_planes(simd, packet);
                self.coat_normals[nth] = self.points[nth].normal;
                for (slot, normal) in
                    [(Slot::Normal, &mut self.points[nth].normal), (Slot::ClearcoatNormal, &mut self.coat_normals[nth])]
                {
                    if textures.get(slot).is_some() {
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
    }
}
