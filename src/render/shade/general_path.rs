//! Shading where a material has textures, vertex colours or the metallic-roughness model, or where shadows fall.

use glam::Vec3;

use super::batch::Batch;
use super::film::Film;
use super::fragments::PacketHandle;
use super::output_merger::write_color;
use super::shading_point::Context;
use crate::render::surface::{BATCH, FetchScratch, MaterialState, ShadingMode};
use crate::scene::Slot;
use crate::simd::*;

/// Each batch is textured, then lit, and then the two are combined.
#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    fetches: &mut FetchScratch,
    film: &mut Film,
) {
    let mut batch = Batch::new(simd);
    for handles in handles.chunks(BATCH) {
        batch.load(simd, context, &material.textures, material.mode == ShadingMode::Derivative, handles, fetches);
        if let Some(pbr) = material.pbr {
            for (point, texel) in batch.points.iter_mut().zip(&batch.texels[Slot::MetallicRoughness]) {
                point.roughness = texel.y * pbr.roughness;
            }
        }
        match material.mode {
            ShadingMode::Phong | ShadingMode::Derivative => {
                let face_normals = &batch.face_normals[..if context.has_shadows { handles.len() } else { 0 }];
                context.frame.lighting.all().illuminate(simd, material, &mut batch.points, handles.len(), face_normals);
            }
            ShadingMode::Flat | ShadingMode::Gouraud => interpolate_light(simd, context, material, handles, &mut batch),
            ShadingMode::Unlit => {}
            ShadingMode::Normals => {
                write_normals_as_colors(simd, context, handles, &batch, film);
                continue;
            }
        }
        write_colors(simd, context, material, handles, &batch, film);
    }
}

/// The light was evaluated at the corners, but shadows still fall pixel by pixel.
#[simd]
fn interpolate_light<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    batch: &mut Batch<S>,
) {
    let casting = context.frame.lighting.casting();
    for (nth, handle) in (0..BATCH).zip(handles) {
        let (packet, point) = (&context.fragments.packet(handle), &mut batch.points[nth]);
        [point.diffuse_light, point.specular_light, point.grazing_light] = [Vec3s::splat(simd, Vec3::ZERO); 3];
        for (group, terms) in context.tables.light[..=casting.len()].iter().enumerate() {
            let visibility = match group {
                0 => F32s::splat(simd, 1.0),
                _ => casting[group - 1].shadow_visibility(simd, point.position, batch.face_normals[nth]),
            };
            let sums = [&mut point.diffuse_light, &mut point.specular_light, &mut point.grazing_light];
            for (sum, table) in sums.into_iter().zip(terms).take(material.light_terms()) {
                *sum = batch.interpolators[nth].read_vector(&table.four_planes(simd, packet)).fma(visibility, *sum);
            }
        }
    }
}

#[simd]
fn write_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState<'_>,
    handles: &[PacketHandle],
    batch: &Batch<S>,
    film: &mut Film,
) {
    for (nth, handle) in (0..BATCH).zip(handles) {
        let (point, texels) = (&batch.points[nth], batch.texels.factors(nth));
        let color = match material.pbr {
            Some(pbr) => material.pbr_color(simd, pbr, point, texels),
            None => material.phong_color(simd, point, texels),
        };
        write_color(simd, context, &context.fragments.packet(handle), color, film);
    }
}

#[simd]
fn write_normals_as_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    handles: &[PacketHandle],
    batch: &Batch<S>,
    film: &mut Film,
) {
    let (to_scene, half) = (context.frame.eye.rotation.transpose().as_mat3(), Vec3s::splat(simd, Vec3::splat(0.5)));
    for (point, handle) in batch.points.iter().zip(handles) {
        let normal = point.normal.normalize().transform(&to_scene, Vec3::ZERO);
        write_color(
            simd,
            context,
            &context.fragments.packet(handle),
            linear_from_srgb(normal.mul_add(half, half)),
            film,
        );
    }
}
