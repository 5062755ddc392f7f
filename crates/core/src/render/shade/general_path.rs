//! Shading for all that the fast path lacks: textures, vertex colours, the metallic-roughness model, shadows,
//! environment light, occlusion and tone mapping.

use glam::Vec3;

use super::batch::Batch;
use super::film::Film;
use super::fragments::PacketHandle;
use super::output_merger::{write_color, write_glass};
use super::shading_point::Context;
use crate::mesh::Primitive;
use crate::render::surface::{
    BATCH, FetchScratch, MaterialState, Occlusion, PbrPoint, Radiance, ShadingMode, TexelBatch,
};
use crate::scene::Slot;
use crate::simd::*;

/// Each batch is textured, then lit by the lights, and then those two and the light from all around are combined.
#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    (texels, fetches): (&mut TexelBatch, &mut FetchScratch),
    film: &mut Film,
) {
    let (lighting, mut batch) = (context.frame.lighting, Batch::new(simd, texels));
    for handles in handles.chunks(BATCH) {
        batch.load(simd, context, &material.textures, material.mode == ShadingMode::Derivative, handles, fetches);
        if let Some(pbr) = &material.pbr {
            for (nth, point) in batch.points.iter_mut().enumerate() {
                point.roughness = batch.texels.factors(nth).get(simd, Slot::MetallicRoughness).y * pbr.roughness;
            }
        }
        match material.mode {
            ShadingMode::Phong | ShadingMode::Derivative => {
                let face_normals = &batch.face_normals[..if lighting.casting().is_empty() { 0 } else { handles.len() }];
                lighting.all().illuminate(simd, material, &mut batch.points, handles.len(), face_normals);
            }
            ShadingMode::Flat | ShadingMode::Gouraud => interpolate_light(simd, context, material, handles, &mut batch),
            ShadingMode::Unlit | ShadingMode::FixedFunction | ShadingMode::Shader => {}
            ShadingMode::Normals => {
                write_normals_as_colors(simd, context, handles, &batch, film);
                continue;
            }
        }
        if context.frame.has_varying_ambient(material) {
            write_in_surroundings(simd, context, material, handles, &batch, fetches, film);
        } else {
            write_phong_colors(simd, context, material, handles, &batch, film);
        }
    }
}

/// The light was evaluated at the corners, but shadows still fall pixel by pixel.
#[simd]
fn interpolate_light<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    batch: &mut Batch<'_, S>,
) {
    let casting = context.frame.lighting.casting();
    for (nth, handle) in (0..BATCH).zip(handles) {
        let (packet, interpolator) = (&context.fragments.packet(handle), batch.interpolator(context, nth));
        let point = &mut batch.points[nth];
        [point.diffuse_light, point.specular_light, point.grazing_light] = [Vec3s::splat(simd, Vec3::ZERO); 3];
        for (group, terms) in context.tables.light[..=casting.len()].iter().enumerate() {
            let visibility = match group {
                0 => F32s::splat(simd, 1.0),
                _ => casting[group - 1].shadow_visibility(simd, point.position, batch.face_normals[nth]),
            };
            let sums = [&mut point.diffuse_light, &mut point.specular_light, &mut point.grazing_light];
            for (sum, table) in sums.into_iter().zip(terms).take(material.light_terms()) {
                *sum = interpolator.read_vector(&table.four_planes(simd, packet)).fma(visibility, *sum);
            }
        }
    }
}

#[simd]
fn write_phong_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    batch: &Batch<'_, S>,
    film: &mut Film,
) {
    // A loop for each step keeps the chains short enough for the CPU to overlap.
    let (frame, mut colors) = (context.frame, [Vec3s::splat(simd, Vec3::ZERO); BATCH]);
    let colors = &mut colors[..handles.len().min(BATCH)];
    for (nth, (color, point)) in colors.iter_mut().zip(&batch.points).enumerate() {
        *color = material.phong_color(simd, point, batch.texels.factors(nth));
    }
    for (color, point) in colors.iter_mut().zip(&batch.points) {
        *color = frame.effects.color(simd, &context.pass.projection, material, point.position, *color);
    }
    if let Some(tone_mapping) = frame.tone_mapping.filter(|_| material.is_lit()) {
        for color in &mut *colors {
            *color = tone_mapping.apply(simd, *color);
        }
    }
    for (handle, &color) in handles.iter().zip(&*colors) {
        write_color(simd, context, &context.fragments.packet(handle), color, film);
    }
}

/// The light from all around is found at each pixel, in every shading mode.
#[simd]
fn write_in_surroundings<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    batch: &Batch<'_, S>,
    fetches: &mut FetchScratch,
    film: &mut Film,
) {
    let (frame, lighting) = (context.frame, context.frame.lighting);
    for (nth, handle) in (0..BATCH).zip(handles) {
        let (packet, point, texels) =
            (&context.fragments.packet(handle), &batch.points[nth], batch.texels.factors(nth));
        // A stroke's plane is the screen's.
        let facing = if material.primitive == Primitive::Triangle { &batch.face_normals[nth] } else { &point.normal };
        let occlusion = match frame.effects.occlusion {
            Some(occlusion) => occlusion.find(simd, point, facing),
            None => Occlusion::none(simd),
        };
        let light = if let Some(pbr) = &material.pbr {
            let coat_normal =
                if material.textures.tangent_uv_set.is_some() { batch.coat_normals[nth] } else { point.normal };
            let face_normal = context.needs_face_normals.then_some(&batch.face_normals[nth]);
            let behind = match frame.effects.occlusion.filter(|_| pbr.diffuse_transmission > 0.0) {
                Some(occlusion) => Some(occlusion.find(simd, point, &-*facing)),
                None => None,
            };
            let tangent = match material.textures.tangent_uv_set {
                _ if pbr.anisotropy == 0.0 => [point.roughness; 4],
                Some(_) => {
                    let (planes, interpolator) =
                        (context.tables.tangents.four_planes(simd, packet), batch.interpolator(context, nth));
                    interpolator.read_vector(&planes).extend(interpolator.read(&planes[3]))
                }
                // With no texture coordinates, it runs round the scene's Y axis, as on a sphere.
                None => {
                    let pole = (frame.eye.rotation * glam::DVec3::new(1e-4, 1.0, 0.0)).as_vec3();
                    Vec3s::splat(simd, pole).cross(point.normal).normalize().extend(F32s::splat(simd, 1.0))
                }
            };
            let at = PbrPoint {
                point,
                coat_normal,
                face_normal,
                occlusion,
                occlusion_behind: behind.as_ref(),
                tangent: &tangent,
                texels,
            };
            let Radiance { light, transmittance } = pbr.shade(simd, lighting, &at);
            if let Some((volume, picture)) = material.volume.as_ref().zip(frame.effects.behind_glass) {
                let thickness = texels.get(simd, Slot::Thickness).y;
                let ray = (point, lighting.to_viewer(simd, point.position), thickness);
                let behind = volume.seen_through(simd, picture, &context.pass.projection, ray, fetches);
                let light = frame.effects.color(simd, &context.pass.projection, material, point.position, light);
                let radiance = Radiance { light, transmittance: transmittance * volume.attenuation(thickness) };
                write_glass(simd, context, packet, &radiance, &behind, film);
                continue;
            }
            light
        } else {
            let to_viewer = lighting.to_viewer(simd, point.position);
            material.phong_color_in(simd, &lighting.ambience.phong, (point, to_viewer), &occlusion, texels)
        };
        let light = frame.effects.color(simd, &context.pass.projection, material, point.position, light);
        let color = match frame.tone_mapping {
            Some(tone_mapping) => tone_mapping.apply(simd, light),
            None => light,
        };
        write_color(simd, context, packet, color, film);
    }
}

#[simd]
fn write_normals_as_colors<S: Simd>(
    simd: S,
    context: &Context<'_>,
    handles: &[PacketHandle],
    batch: &Batch<'_, S>,
    film: &mut Film,
) {
    let (to_scene, half) = (context.frame.eye.rotation.transpose().as_mat3(), Vec3s::splat(simd, Vec3::splat(0.5)));
    for (point, handle) in batch.points.iter().zip(handles) {
        let normal = point.normal.normalize().transform(&to_scene, Vec3::ZERO);
        write_color(
            simd,
            context,
            &context.fragments.packet(handle),
            context.frame.color_space.of_levels(normal.mul_add(half, half)),
            film,
        );
    }
}
