//! Working out the planes of the visible triangles, sixteen at a time.

use glam::Vec3;

use super::tables::{PlaneTable, PlaneTables, SurfacePlanes, WeightPlanes};
use super::visible_triangles::VisibleTriangles;
use crate::render::frame::Frame;
use crate::render::geometry::PassKind;
use crate::render::geometry::{PrimitiveId, ScreenProjection};
use crate::render::screen::Rect;
use crate::render::surface::{Barycentrics, Corners, MaterialState, Plane, ShadingMode, SurfacePoint, plane_origin};
use crate::simd::*;

#[simd]
pub(super) fn fill<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    tile: Rect,
    records: &VisibleTriangles,
    tables: &mut PlaneTables,
) {
    for run in &records.runs {
        let (instance, material) = (&frame.pass.instances[run.instance as usize], frame.materials.get(run.material));
        if let Some(normals) = instance.normals.as_ref().filter(|normals| normals.values.len() > CACHED_NORMALS) {
            let (values, of_triangle) = (&normals.values[..], normals.of_triangle());
            // An unlit stroke has no normal, and its place lies past the end.
            for &side in &records.rows.column(0)[run.records.clone()] {
                of_triangle[PrimitiveId(side).triangle()]
                    .iter()
                    .for_each(|&normal| prefetch_at(simd, values, normal as usize));
            }
        }
        for first in run.records.clone().step_by(LANES) {
            let ([sides, first_vertices, _], present) =
                (records.rows.load(simd, first), lanes_of(run.records.end - first));
            let corners = Corners::new(
                simd,
                &frame.pass.projection,
                instance,
                material.primitive,
                [sides, first_vertices],
                present,
            );
            set_up(simd, frame, material, &corners, plane_origin(tile), first, tables);
        }
    }
}

/// A mesh with more normals than this is unlikely to have them in the cache.
const CACHED_NORMALS: usize = 1 << 16;

#[simd]
fn set_up<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState<'_>,
    corners: &Corners<'_, S>,
    origin: [f32; 2],
    first: usize,
    tables: &mut PlaneTables,
) {
    let (projection, lighting, fast_path) = (&frame.pass.projection, &frame.lighting, frame.takes_fast_path(material));
    let barycentrics = corners.barycentrics(simd, projection, origin, true);
    let ([a, b, c], zero) = (corners.positions, Vec3s::splat(simd, Vec3::ZERO));

    let attribute = match material.mode {
        ShadingMode::Unlit => Plane::constants(material.color(simd, &SurfacePoint::dark(simd))),
        ShadingMode::Flat | ShadingMode::Gouraud if !fast_path => {
            light_by_group(simd, frame, material, corners, &barycentrics, &mut tables.light, first);
            Plane::constants(zero)
        }
        ShadingMode::Flat => {
            let mut points = points_to_light(simd, material, corners);
            lighting.all().illuminate(simd, material, &mut points, 1, &[]);
            Plane::constants(material.color(simd, &points[0]))
        }
        ShadingMode::Gouraud => {
            let mut points = points_to_light(simd, material, corners);
            lighting.all().illuminate(simd, material, &mut points, 3, &[]);
            barycentrics.interpolate_vector(unrolled!(3, |corner| material.color(simd, &points[corner])))
        }
        ShadingMode::Normals if !material.smooth => Plane::constants(corners.face_normals()),
        ShadingMode::Phong | ShadingMode::Normals => barycentrics.interpolate_vector(corners.vertex_normals(simd)),
        // Only differences of position are taken, and they are more precise counted from a corner.
        ShadingMode::Derivative => barycentrics.interpolate_vector([zero, b - a, c - a]),
    };
    let inverse_depth = inverse_depth_plane(projection, corners, &barycentrics);
    tables.surfaces.store(simd, first, &SurfacePlanes { inverse_depth, attribute }.pack());

    if frame.pass.samples.count() > 1 || frame.paints_aids() {
        let edges = if frame.aids.wireframe { corners.polygon_edges() } else { Default::default() };
        let planes = WeightPlanes {
            weights: [barycentrics.weight(0), barycentrics.weight(1), barycentrics.weight(2)],
            polygon_edges: [edges[0].load(simd), edges[1].load(simd), edges[2].load(simd)],
            sides: corners.sides,
        };
        tables.weights.store(simd, first, &planes.pack());
    }
    if material.textures.reads_uvs() {
        store(simd, &mut tables.uvs, first, &barycentrics, &corners.uvs(simd));
    }
    if material.textures.vertex_colors {
        store(simd, &mut tables.colors, first, &barycentrics, &corners.colors(simd));
    }
    if let Some(map) = &material.textures.normal {
        store(simd, &mut tables.tangents, first, &barycentrics, &corners.tangents(simd, map.uv_set()));
    }
    if frame.pass.kind == PassKind::Data {
        let plane = inverse_depth_plane(projection, corners, &corners.barycentrics(simd, projection, origin, false))
            .to_quads(zero.x);
        let range = [-a.z.at_least(b.z).at_least(c.z), -a.z.at_most(b.z).at_most(c.z), zero.x, zero.x];
        tables.depths.store(simd, first, &[plane, range]);
    }
}

/// Lights the corners, and keeps each term of each group of lights apart for maps and shadows to act on.
#[simd]
fn light_by_group<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState<'_>,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    tables: &mut Vec<[PlaneTable; 3]>,
    first: usize,
) {
    let lighting = &frame.lighting;
    let mut points = points_to_light(simd, material, corners);
    tables.resize_with(lighting.casting().len() + 1, Default::default);
    for (lights, tables) in lighting.groups().zip(tables) {
        lights.illuminate(simd, material, &mut points, 3, &[]);
        for (term, table) in tables.iter_mut().enumerate().take(material.light_terms()) {
            let mut at_corners = [[corners.sides; 4]; 3];
            for (light, point) in at_corners.iter_mut().zip(&points) {
                *light = [point.diffuse_light, point.specular_light, point.grazing_light][term].extend(point.roughness);
            }
            store(simd, table, first, barycentrics, &at_corners);
        }
    }
}

/// Each corner for Gouraud shading, and for flat shading the centroid three times. The fourth fills an interleaved group.
#[simd]
fn points_to_light<S: Simd>(simd: S, material: &MaterialState<'_>, corners: &Corners<'_, S>) -> [SurfacePoint<S>; 4] {
    let roughness = material.pbr.map_or(0.0, |pbr| pbr.roughness * material.textures.mean_roughness_factor());
    let ([a, b, c], dark) =
        (corners.positions, SurfacePoint { roughness: F32s::splat(simd, roughness), ..SurfacePoint::dark(simd) });
    if material.mode == ShadingMode::Flat {
        let position = (a + b + c) * F32s::splat(simd, 1.0 / 3.0);
        return [SurfacePoint { position, normal: corners.face_normals(), ..dark }; 4];
    }
    let normals = corners.vertex_normals(simd);
    unrolled!(4, |nth| SurfacePoint { position: corners.positions[nth % 3], normal: normals[nth % 3], ..dark })
}

#[inline(always)]
fn inverse_depth_plane<S: Simd>(
    projection: &ScreenProjection,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
) -> Plane<S> {
    let [a, b, c] = corners.positions;
    if projection.perspective {
        return barycentrics.total;
    }
    // Counted from a corner, so that the slopes of a small, distant triangle are not lost to rounding.
    let from_first = barycentrics.interpolate([F32s::splat(a.z.token(), 0.0), b.z - a.z, c.z - a.z]);
    Plane { at_origin: from_first.at_origin + a.z, ..from_first }
}

/// Stores the planes of four values that are given at each corner.
#[simd]
fn store<S: Simd>(
    simd: S,
    table: &mut PlaneTable,
    first: usize,
    barycentrics: &Barycentrics<S>,
    at_corners: &[[F32s<S>; 4]; 3],
) {
    let ([a, b, c, d], spare) = (barycentrics.interpolate_four(simd, at_corners), F32s::splat(simd, 0.0));
    table.store(simd, first, &[a.to_quads(spare), b.to_quads(spare), c.to_quads(spare), d.to_quads(spare)]);
}
