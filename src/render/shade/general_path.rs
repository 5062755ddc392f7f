//! Shading where a material has textures, vertex colours or the metallic-roughness model, or where shadows fall.

use glam::Vec3;

use super::fast_path::{derivative_normal, finish};
use super::film::Film;
use super::fragments::{Packet, PacketHandle};
use super::shading_point::{Context, ShadingPoint};
use super::tables::PlaneTable;
use crate::render::geometry::PassKind;
use crate::render::surface::{
    BATCH, FetchScratch, Footprint, Interpolator, MaterialState, Plane, ShadingMode, SurfacePoint, TintBatch,
};
use crate::simd::*;

/// What is known of a few packets, between one step and the next.
struct Batch<S: Simd> {
    points: [SurfacePoint<S>; BATCH],
    interpolators: [Interpolator<S>; BATCH],
    /// Only where shadows fall.
    face_normals: [Vec3s<S>; BATCH],
    /// In each set of texture coordinates that is read.
    footprints: [[Footprint<S>; BATCH]; 2],
    texels: TintBatch<S>,
}

#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    fetches: &mut FetchScratch,
    film: &mut Film,
) {
    let (lighting, zero) = (&context.frame.lighting, F32s::splat(simd, 0.0));
    let mut batch = Batch {
        points: [SurfacePoint::dark(simd); _],
        interpolators: [Interpolator::new([zero; 2], Plane::constant(zero)); _],
        face_normals: [Vec3s::new(zero, zero, zero); _],
        footprints: [[Footprint { at: [zero; 2], across: [zero; 2], down: [zero; 2] }; _]; _],
        texels: TintBatch::white(simd),
    };
    let uv_sets = [0, 1].map(|set| material.textures.reads_uv_set(set));
    for handles in handles.chunks(BATCH) {
        let count = handles.len();
        batch.interpolate(simd, context, material, handles, uv_sets);
        material.textures.read_maps(
            simd,
            batch.footprints.each_ref().map(|set| &set[..count]),
            &mut batch.texels,
            fetches,
        );
        if material.textures.vertex_colors || material.textures.normal.is_some() || material.pbr.is_some() {
            batch.apply_details(simd, context, material, handles);
        }
        match material.mode {
            ShadingMode::Phong | ShadingMode::Derivative => {
                let face_normals = &batch.face_normals[..if lighting.casting().is_empty() { 0 } else { count }];
                lighting.all().illuminate(simd, material, &mut batch.points, count, face_normals);
            }
            ShadingMode::Flat | ShadingMode::Gouraud => batch.interpolate_light(simd, context, material, handles),
            ShadingMode::Unlit => {}
            ShadingMode::Normals => {
                batch.show_normals(simd, context, handles, film);
                continue;
            }
        }
        batch.color(simd, context, material, handles, film);
    }
}

impl<S: Simd> Batch<S> {
    #[simd]
    fn interpolate(
        &mut self,
        simd: S,
        context: &Context<'_>,
        material: &MaterialState<'_>,
        handles: &[PacketHandle],
        uv_sets: [bool; 2],
    ) {
        let projection = &context.frame.pass.projection;
        for (nth, handle) in (0..BATCH).zip(handles) {
            let packet = &context.fragments.packet(handle);
            let at = ShadingPoint::new(simd, context, packet);
            let (position, inverse_depth) =
                (projection.unproject(at.x, at.y, at.inverse_depth), at.planes.inverse_depth);
            self.points[nth].position = position;
            self.points[nth].normal = if material.mode == ShadingMode::Derivative {
                derivative_normal(projection, &at, position)
            } else {
                at.attribute
            };
            if !context.frame.lighting.casting().is_empty() {
                self.face_normals[nth] = projection.normal_of_plane(
                    at.x,
                    at.y,
                    at.inverse_depth,
                    [inverse_depth.per_x, inverse_depth.per_y],
                );
            }
            let interpolator = Interpolator::new(
                at.local,
                if projection.perspective { inverse_depth } else { Plane::constant(F32s::splat(simd, 1.0)) },
            );
            self.interpolators[nth] = interpolator;
            for set in (0..2).filter(|&set| uv_sets[set]) {
                self.footprints[set][nth] = interpolator.footprint(&context.tables.uvs.planes(simd, packet, 2 * set));
            }
        }
    }

    #[simd]
    fn apply_details(
        &mut self,
        simd: S,
        context: &Context<'_>,
        material: &MaterialState<'_>,
        handles: &[PacketHandle],
    ) {
        let (textures, tables) = (&material.textures, context.tables);
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (packet, interpolator, point) =
                (&context.fragments.packet(handle), &self.interpolators[nth], &mut self.points[nth]);
            if textures.vertex_colors {
                let color = interpolator.read_vector(&planes(simd, &tables.colors, packet));
                self.texels.base[nth] = if textures.has_base_map() { self.texels.base[nth] * color } else { color };
            }
            if textures.normal.is_some() {
                point.normal = textures.apply_normal_map(
                    interpolator,
                    self.texels.normal[nth],
                    &planes(simd, &tables.tangents, packet),
                    point.normal,
                );
            }
            if let Some(finish) = material.pbr {
                point.roughness = self.texels.finish[nth].y * finish.roughness;
            }
        }
    }

    /// The light was evaluated at the corners, but shadows still fall pixel by pixel.
    #[simd]
    fn interpolate_light(
        &mut self,
        simd: S,
        context: &Context<'_>,
        material: &MaterialState<'_>,
        handles: &[PacketHandle],
    ) {
        let casting = context.frame.lighting.casting();
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (packet, point) = (&context.fragments.packet(handle), &mut self.points[nth]);
            [point.diffuse_light, point.specular_light, point.grazing_light] = [Vec3s::splat(simd, Vec3::ZERO); 3];
            for (group, terms) in context.tables.light[..=casting.len()].iter().enumerate() {
                let visibility = match group {
                    0 => F32s::splat(simd, 1.0),
                    _ => casting[group - 1].shadow_visibility(simd, point.position, self.face_normals[nth]),
                };
                let sums = [&mut point.diffuse_light, &mut point.specular_light, &mut point.grazing_light];
                for (sum, table) in sums.into_iter().zip(terms).take(material.light_terms()) {
                    *sum = self.interpolators[nth].read_vector(&planes(simd, table, packet)).fma(visibility, *sum);
                }
            }
        }
    }

    #[simd]
    fn color(
        &self,
        simd: S,
        context: &Context<'_>,
        material: &MaterialState<'_>,
        handles: &[PacketHandle],
        film: &mut Film,
    ) {
        for (nth, handle) in (0..BATCH).zip(handles) {
            let (point, texels) = (&self.points[nth], &self.texels.get(nth));
            let color = match material.pbr {
                Some(finish) => material.pbr_color(simd, finish, point, texels),
                None => material.phong_color(simd, point, texels),
            };
            finish(simd, context, &context.fragments.packet(handle), color, film);
        }
    }

    /// As colour, or as data.
    #[simd]
    fn show_normals(&self, simd: S, context: &Context<'_>, handles: &[PacketHandle], film: &mut Film) {
        let to_scene = context.frame.view.rotation.transpose().as_mat3();
        for (point, handle) in self.points.iter().zip(handles) {
            let (packet, normal) =
                (&context.fragments.packet(handle), point.normal.normalize().transform(&to_scene, Vec3::ZERO));
            if context.frame.pass.kind == PassKind::Data {
                film.record(packet, normal.extend(exact_depth(simd, context, packet)));
            } else {
                let half = Vec3s::splat(simd, Vec3::splat(0.5));
                finish(simd, context, packet, linear_from_srgb(normal.mul_add(half, half)), film);
            }
        }
    }
}

#[simd]
fn planes<S: Simd>(simd: S, table: &PlaneTable, packet: &Packet<'_>) -> [Plane<S>; 4] {
    table.planes(simd, packet, 0)
}

/// In eye space, from the triangle's true plane and not its snapped one.
#[simd]
fn exact_depth<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>) -> F32s<S> {
    let [plane, [least, greatest, ..]] = context.tables.depths.load(simd, packet, 0);
    let at = ShadingPoint::new(simd, context, packet);
    let inverse_depth = Plane::from_quads(plane).at(at.local[0], at.local[1]);
    // The ray may pass a hair outside a triangle that is seen edge on.
    (-context.frame.pass.projection.unproject(at.x, at.y, inverse_depth).z).at_least(least).at_most(greatest)
}
