//! Working out the planes of the visible triangles, sixteen at a time.

use glam::Vec3;

use super::records::Records;
use super::tables::{SurfacePlanes, Table, Tables, WeightPlanes};
use crate::render::frame::Frame;
use crate::render::geometry::{Lens, Side};
use crate::render::screen::Rect;
use crate::render::surface::{Barycentrics, Corners, Look, Method, Plane, SurfacePoint, plane_origin};
use crate::scene::Purpose;
use crate::simd::*;

#[simd]
pub(super) fn fill<S: Simd>(simd: S, frame: &Frame<'_>, tile: Rect, records: &Records, tables: &mut Tables) {
    for run in &records.runs {
        let (instance, look) = (&frame.stage.instances[run.instance as usize], frame.looks.get(run.look));
        if let Some(normals) = instance.normals.as_ref().filter(|normals| normals.values.len() > CACHED_NORMALS) {
            let (values, of_triangle) = (&normals.values[..], normals.of_triangle());
            // An unlit stroke has no normal, and its place lies past the end.
            for &side in &records.rows.column(0)[run.records.clone()] {
                of_triangle[Side(side).triangle()]
                    .iter()
                    .for_each(|&normal| prefetch_at(simd, values, normal as usize));
            }
        }
        for first in run.records.clone().step_by(LANES) {
            let ([sides, first_vertices, _], present) =
                (records.rows.load(simd, first), lanes_of(run.records.end - first));
            let corners =
                Corners::new(simd, &frame.stage.lens, instance, look.primitive, [sides, first_vertices], present);
            set_up(simd, frame, look, &corners, plane_origin(tile), first, tables);
        }
    }
}

/// A mesh with more normals than this is unlikely to have them in the cache.
const CACHED_NORMALS: usize = 1 << 16;

#[simd]
fn set_up<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    look: &Look<'_>,
    corners: &Corners<'_, S>,
    origin: [f32; 2],
    first: usize,
    tables: &mut Tables,
) {
    let (lens, lighting, plain) = (&frame.stage.lens, &frame.lighting, frame.is_plain(look));
    let barycentrics = corners.barycentrics(simd, lens, origin, true);
    let ([a, b, c], zero) = (corners.positions, Vec3s::splat(simd, Vec3::ZERO));

    let attribute = match look.method {
        Method::Unlit => Plane::constants(look.color(simd, &SurfacePoint::dark(simd))),
        Method::Flat | Method::Gouraud if !plain => {
            light_by_group(simd, frame, look, corners, &barycentrics, &mut tables.light, first);
            Plane::constants(zero)
        }
        Method::Flat => {
            let mut points = points_to_light(simd, look, corners);
            lighting.all().illuminate(simd, look, &mut points, 1, &[]);
            Plane::constants(look.color(simd, &points[0]))
        }
        Method::Gouraud => {
            let mut points = points_to_light(simd, look, corners);
            lighting.all().illuminate(simd, look, &mut points, 3, &[]);
            barycentrics.interpolate_vector(strands!(3, |corner| look.color(simd, &points[corner])))
        }
        Method::Normals if !look.smooth => Plane::constants(corners.face_normals()),
        Method::Phong | Method::Normals => barycentrics.interpolate_vector(corners.vertex_normals(simd)),
        // Only differences of position are taken, and they are more precise counted from a corner.
        Method::Derivative => barycentrics.interpolate_vector([zero, b - a, c - a]),
    };
    let nearness = nearness_plane(lens, corners, &barycentrics);
    tables.surfaces.store(simd, first, &SurfacePlanes { nearness, attribute }.pack());

    if frame.stage.samples.count() > 1 || frame.paints_aids() {
        let edges = if frame.aids.wireframe { corners.polygon_edges() } else { Default::default() };
        let planes = WeightPlanes {
            weights: [barycentrics.weight(0), barycentrics.weight(1), barycentrics.weight(2)],
            polygon_edges: [edges[0].load(simd), edges[1].load(simd), edges[2].load(simd)],
            sides: corners.sides,
        };
        tables.weights.store(simd, first, &planes.pack());
    }
    if look.detail.reads_uvs() {
        store(simd, &mut tables.uvs, first, &barycentrics, &corners.uvs(simd));
    }
    if look.detail.vertex_colors {
        store(simd, &mut tables.colors, first, &barycentrics, &corners.colors(simd));
    }
    if let Some(map) = &look.detail.normal {
        store(simd, &mut tables.tangents, first, &barycentrics, &corners.tangents(simd, map.uv_set()));
    }
    if frame.stage.purpose == Purpose::Data {
        let plane = nearness_plane(lens, corners, &corners.barycentrics(simd, lens, origin, false)).to_quads(zero.x);
        let range = [-a.z.at_least(b.z).at_least(c.z), -a.z.at_most(b.z).at_most(c.z), zero.x, zero.x];
        tables.depths.store(simd, first, &[plane, range]);
    }
}

/// Lights the corners, and keeps each term of each group of lamps apart for maps and shadows to act on.
#[simd]
fn light_by_group<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    look: &Look<'_>,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    tables: &mut Vec<[Table; 3]>,
    first: usize,
) {
    let lighting = &frame.lighting;
    let mut points = points_to_light(simd, look, corners);
    tables.resize_with(lighting.casting().len() + 1, Default::default);
    for (lamps, tables) in lighting.groups().zip(tables) {
        lamps.illuminate(simd, look, &mut points, 3, &[]);
        for (term, table) in tables.iter_mut().enumerate().take(look.light_terms()) {
            let mut at_corners = [[corners.sides; 4]; 3];
            for (light, point) in at_corners.iter_mut().zip(&points) {
                *light = [point.diffuse_light, point.specular_light, point.grazing_light][term].extend(point.roughness);
            }
            store(simd, table, first, barycentrics, &at_corners);
        }
    }
}

/// Each corner for Gouraud shading, and for flat shading the centroid three times. The fourth fills a braid.
#[simd]
fn points_to_light<S: Simd>(simd: S, look: &Look<'_>, corners: &Corners<'_, S>) -> [SurfacePoint<S>; 4] {
    let roughness = look.finish.map_or(0.0, |finish| finish.roughness * look.detail.mean_roughness_factor());
    let ([a, b, c], dark) =
        (corners.positions, SurfacePoint { roughness: F32s::splat(simd, roughness), ..SurfacePoint::dark(simd) });
    if look.method == Method::Flat {
        let position = (a + b + c) * F32s::splat(simd, 1.0 / 3.0);
        return [SurfacePoint { position, normal: corners.face_normals(), ..dark }; 4];
    }
    let normals = corners.vertex_normals(simd);
    strands!(4, |nth| SurfacePoint { position: corners.positions[nth % 3], normal: normals[nth % 3], ..dark })
}

#[inline(always)]
fn nearness_plane<S: Simd>(lens: &Lens, corners: &Corners<'_, S>, barycentrics: &Barycentrics<S>) -> Plane<S> {
    let [a, b, c] = corners.positions;
    if lens.perspective {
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
    table: &mut Table,
    first: usize,
    barycentrics: &Barycentrics<S>,
    at_corners: &[[F32s<S>; 4]; 3],
) {
    let ([a, b, c, d], spare) = (barycentrics.interpolate_four(simd, at_corners), F32s::splat(simd, 0.0));
    table.store(simd, first, &[a.to_quads(spare), b.to_quads(spare), c.to_quads(spare), d.to_quads(spare)]);
}
