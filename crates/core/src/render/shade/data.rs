//! The data outputs. A pixel has one fragment, at its centre, so values go straight to their rows.

use bytemuck::Pod;
use glam::{Mat3, Vec3};

use super::batch::Batch;
use super::fragments::{Packet, PacketHandle};
use super::shading_point::{Context, pixel_centres};
use super::tables::PlaneTables;
use crate::mesh::Primitive;
use crate::render::outputs::Output;
use crate::render::screen::column_and_row;
use crate::render::strips::Rows;
use crate::render::surface::{BATCH, FetchScratch, MaterialState, Plane, TexelBatch};
use crate::scene::Slot;
use crate::simd::*;

/// `attachments` holds the tile's rows of each of the frame's data outputs.
#[simd]
pub(super) fn write<S: Simd>(
    simd: S,
    context: &Context<'_>,
    material: &MaterialState,
    handles: &[PacketHandle],
    (texels, fetches): (&mut TexelBatch, &mut FetchScratch),
    attachments: &mut [Rows<'_>],
) {
    let (outputs, eye) = (context.frame.outputs.data(), context.frame.eye);
    let to_scene = eye.rotation.transpose().as_mat3();
    let to_camera = context.pass.warp.and_then(|warp| warp.face.to_camera());
    let mut batch = Batch::new(simd, texels);
    for handles in handles.chunks(BATCH) {
        if outputs.has_surface_attributes() {
            batch.load(simd, context, &material.data_textures, false, handles, fetches);
        }
        for (output, rows) in outputs.iter().zip(&mut *attachments) {
            for (nth, handle) in (0..BATCH).zip(handles) {
                let packet = &context.fragments.packet(handle);
                let vector = match output {
                    Output::Color | Output::Linear | Output::Radiance | Output::Amodal => continue,
                    Output::Mask => {
                        store(rows, packet, &[1_u8; LANES]);
                        continue;
                    }
                    Output::Ids | Output::Faces | Output::Triangles | Output::Labels => {
                        store(rows, packet, &numbers(simd, context, packet, output));
                        continue;
                    }
                    Output::Depth => {
                        let position = turned(exact_position(simd, context, packet), &to_camera);
                        store(rows, packet, &(-position.z * eye.unit as f32).to_array());
                        continue;
                    }
                    Output::Range => {
                        let position = exact_position(simd, context, packet);
                        let range = if eye.perspective { position.length() } else { -position.z };
                        store(rows, packet, &(range * eye.unit as f32).to_array());
                        continue;
                    }
                    Output::Uv => {
                        let [u, v] = batch.footprints[0][nth].uv;
                        store(rows, packet, &interleave([u.to_array(), v.to_array()]));
                        continue;
                    }
                    Output::Normals => batch.points[nth].normal.normalize().transform(&to_scene, Vec3::ZERO),
                    Output::CameraNormals => {
                        turned(batch.points[nth].normal.normalize(), &to_camera)
                            * Vec3s::splat(simd, Vec3::new(1.0, -1.0, -1.0))
                    }
                    Output::Barycentrics => exact_barycentrics(simd, context, material.primitive, packet),
                    Output::Positions => exact_position(simd, context, packet)
                        .transform(&(to_scene * eye.unit as f32), eye.position.as_vec3()),
                    Output::Albedo => {
                        batch.texels.factors(nth).get(simd, Slot::BaseColor) * Vec3s::splat(simd, material.albedo)
                    }
                };
                // Adding zero turns -0 into 0.
                let Vec3s { x, y, z } = vector + Vec3s::splat(simd, Vec3::ZERO);
                store(rows, packet, &interleave([x.to_array(), y.to_array(), z.to_array()]));
            }
        }
    }
}

#[inline(always)]
fn turned<S: Simd>(vector: Vec3s<S>, turn: &Option<Mat3>) -> Vec3s<S> {
    match turn {
        Some(turn) => vector.transform(turn, Vec3::ZERO),
        None => vector,
    }
}

/// In eye space, on the triangle's true plane and not its snapped one.
#[inline(always)]
fn exact_position<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>) -> Vec3s<S> {
    let [plane, [least, greatest, ..]] = context.tables.exact_depths.load(simd, packet, 0);
    let (projection, [x, y]) = (&context.pass.projection, pixel_centres(simd, context, packet));
    let on_plane =
        projection.unproject(x + context.origin[0], y + context.origin[1], Plane::from_float4s(plane).at(x, y));
    // The ray may pass a hair outside a triangle that is seen edge on.
    let depth = (-on_plane.z).at_least(least).at_most(greatest);
    let along_ray = if projection.perspective { depth / -on_plane.z } else { F32s::splat(simd, 1.0) };
    Vec3s::new(on_plane.x * along_ray, on_plane.y * along_ray, -depth)
}

/// Coverage is snapped and these weights are not, so they are clamped into the triangle.
#[simd]
fn exact_barycentrics<S: Simd>(simd: S, context: &Context<'_>, primitive: Primitive, packet: &Packet<'_>) -> Vec3s<S> {
    let [x, y] = pixel_centres(simd, context, packet);
    let [a, b, c] = context.tables.exact_barycentrics.planes(simd, packet, 0);
    let (a, b, c, zero) = (a.at(x, y), b.at(x, y), c.at(x, y), F32s::splat(simd, 0.0));
    match primitive {
        Primitive::Triangle => {
            let (a, b, c) = (a.at_least(f32::MIN_POSITIVE), b.at_least(0.0), c.at_least(0.0));
            Vec3s::new(a, b, c) * (a + b + c).recip()
        }
        // A line's third corner stands for its first.
        Primitive::Line => {
            let along = (b / (a + b + c)).saturate();
            Vec3s::new(-along + 1.0, along, zero)
        }
        Primitive::Point => Vec3s::splat(simd, Vec3::X),
    }
}

#[inline(always)]
fn numbers<S: Simd>(simd: S, context: &Context<'_>, packet: &Packet<'_>, output: Output) -> [u32; LANES] {
    let of_record = &context.tables.numbers[PlaneTables::NUMBERS.partition_point(|&other| other < output)][..];
    match packet.triangles {
        Some(records) => look_up(simd, bytemuck::cast_slice(of_record), records).to_array(),
        None => [of_record[packet.triangle as usize]; LANES],
    }
}

/// Writes the packet's fragments. A block may reach past the picture.
fn store<T: Pod>(rows: &mut Rows<'_>, packet: &Packet<'_>, values: &[T; LANES]) {
    let Some(coverage) = packet.coverage else {
        return rows.store_block(packet.block.unwrap_or_default().into(), values);
    };
    let (rows, size) = (&mut rows.rows, size_of::<T>());
    for ((&pixel, &weight), value) in coverage.pixels.0.iter().zip(&coverage.weights.0).zip(values) {
        let [column, row] = column_and_row(pixel);
        if let Some(place) = rows[row].get_mut(column * size..(column + 1) * size).filter(|_| weight > 0.0) {
            place.copy_from_slice(bytemuck::bytes_of(value));
        }
    }
}
