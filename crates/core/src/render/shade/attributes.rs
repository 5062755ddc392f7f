//! Attribute setup: the planes of the visible triangles, sixteen at a time.

use glam::Vec3;

use super::tables::{BarycentricPlanes, PlaneTable, PlaneTables, SurfacePlanes};
use super::visible_triangles::VisibleTriangles;
use crate::render::frame::Frame;
use crate::render::geometry::{Pass, PassKind, PrimitiveId, ScenePrimitive, ScreenProjection};
use crate::render::outputs::Output;
use crate::render::screen::Rect;
use crate::render::surface::{
    Barycentrics, Corners, LitCorners, MaterialState, Plane, ShadingMode, SurfacePoint, TextureBindings,
};
use crate::scene::Slot;
use crate::simd::*;

/// A mesh with more normals than this is unlikely to have them in the cache.
const CACHED_NORMALS: usize = 1 << 16;

/// Fills the tables that a pass will read.
#[simd]
pub(super) fn set_up<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    pass: &Pass<'_>,
    tile: Rect,
    triangles: &VisibleTriangles,
    tables: &mut PlaneTables,
) {
    let set_up = if pass.kind == PassKind::Color { for_color } else { for_data };
    let origin = pass.plane_origin(tile);
    for run in &triangles.runs {
        let (instance, material) = (&pass.instances[run.instance as usize], frame.materials.get(run.material));
        if let Some(normals) = instance.normals.as_ref().filter(|normals| normals.values.len() > CACHED_NORMALS) {
            let (values, of_triangle) = (&normals.values[..], normals.of_triangle());
            for &id in &triangles.rows.column(0)[run.records.clone()] {
                // An unlit stroke has no normal, and its place lies past the end.
                of_triangle[PrimitiveId(id).triangle()]
                    .iter()
                    .for_each(|&place| prefetch_at(simd, values, place as usize));
            }
        }
        for first in run.records.clone().step_by(LANES) {
            let ([ids, first_vertices, _], present) =
                (triangles.rows.load(simd, first), lanes_of(run.records.end - first));
            let corners =
                Corners::new(simd, &pass.projection, instance, material.primitive, [ids, first_vertices], present);
            set_up(simd, frame, material, &corners, origin, first, tables);
        }
    }
}

/// Fills the lists of numbers that the frame's outputs ask for.
pub(super) fn list_numbers(frame: &Frame<'_>, triangles: &VisibleTriangles, tables: &mut PlaneTables) {
    let instances = &frame.pass.instances[..];
    for (output, numbers) in PlaneTables::NUMBERS.into_iter().zip(&mut tables.numbers) {
        numbers.clear();
        for run in triangles.runs.iter().filter(|_| frame.outputs.contains(output)) {
            let of_mesh = &instances[run.instance as usize].mesh.topology.triangles;
            let in_file =
                |&id: &u32| ScenePrimitive { instance: run.instance, id: PrimitiveId(id) }.file_triangle(instances);
            let in_file = triangles.rows.column(0)[run.records.clone()].iter().map(in_file);
            match output {
                Output::Ids => numbers.resize(run.records.end, run.instance + 1),
                Output::Labels => numbers.resize(run.records.end, instances[run.instance as usize].label),
                Output::Faces => numbers.extend(in_file.map(|nth| of_mesh[nth as usize].face + 1)),
                _ => numbers.extend(in_file.map(|nth| if of_mesh[nth as usize].is_stroke() { 0 } else { nth + 1 })),
            }
        }
    }
    if !frame.parts.is_empty() {
        refer_to_sources(frame, triangles, tables);
    }
}

/// Under a section, numbers and barycentric weights are those of the objects as they were before it.
fn refer_to_sources(frame: &Frame<'_>, triangles: &VisibleTriangles, tables: &mut PlaneTables) {
    let from_one = |number: &mut u32, to_source: &dyn Fn(u32) -> Option<u32>| {
        *number = number.checked_sub(1).and_then(to_source).map_or(0, |source| source + 1);
    };
    let [objects, faces, file_triangles, _] = &mut tables.numbers;
    for run in &triangles.runs {
        let part = &frame.parts[run.instance as usize];
        for record in run.records.clone() {
            objects.get_mut(record).into_iter().for_each(|object| *object = part.source + 1);
            faces.get_mut(record).into_iter().for_each(|face| from_one(face, &|face| part.source_face(face)));
            file_triangles.get_mut(record).into_iter().for_each(|nth| from_one(nth, &|nth| part.source_triangle(nth)));
            let seen = ScenePrimitive { instance: run.instance, id: PrimitiveId(triangles.rows.column(0)[record]) };
            if frame.outputs.contains(Output::Barycentrics)
                && let Some(to_source) = part.source_weights(seen.file_triangle(&frame.pass.instances))
            {
                tables.exact_barycentrics.transform(record, to_source);
            }
        }
    }
}

#[simd]
fn for_color<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState,
    corners: &Corners<'_, S>,
    origin: [f32; 2],
    first: usize,
    tables: &mut PlaneTables,
) {
    let (projection, lighting, fast_path) = (&frame.pass.projection, frame.lighting, frame.takes_fast_path(material));
    let barycentrics = corners.barycentrics(simd, projection, origin, true);
    let ([a, b, c], zero) = (corners.positions, Vec3s::splat(simd, Vec3::ZERO));

    let attribute = match material.mode {
        ShadingMode::Unlit => Plane::constants(material.color(simd, &SurfacePoint::dark(simd))),
        ShadingMode::Shader => {
            store_varyings(simd, material, corners, &barycentrics, tables, first);
            Plane::constants(zero)
        }
        ShadingMode::FixedFunction => {
            light_in_passes(simd, frame, material, corners, &barycentrics, &mut tables.light, first)
        }
        ShadingMode::Flat | ShadingMode::Gouraud if !fast_path => {
            light_by_group(simd, frame, material, corners, &barycentrics, &mut tables.light, first);
            match (frame.has_varying_ambient(material), material.mode) {
                (false, _) => Plane::constants(zero),
                (true, ShadingMode::Flat) => Plane::constants(corners.face_normals()),
                (true, _) => barycentrics.interpolate_vector(corners.vertex_normals(simd)),
            }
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

    if frame.pass.sample_pattern.count() > 1 || frame.paints_aids() {
        let edges = if frame.aids.wireframe { corners.polygon_edges() } else { Default::default() };
        let planes = BarycentricPlanes {
            weights: [barycentrics.weight(0), barycentrics.weight(1), barycentrics.weight(2)],
            polygon_edges: [edges[0].load(simd), edges[1].load(simd), edges[2].load(simd)],
            facing: corners.facing,
        };
        tables.barycentrics.store(simd, first, &planes.pack());
    }
    for_textures(simd, &material.textures, corners, &barycentrics, first, tables);
}

#[simd]
fn for_data<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState,
    corners: &Corners<'_, S>,
    origin: [f32; 2],
    first: usize,
    tables: &mut PlaneTables,
) {
    let (projection, outputs, zero) = (&frame.pass.projection, frame.outputs, F32s::splat(simd, 0.0));
    if outputs.has_surface_attributes() {
        let snapped = corners.barycentrics(simd, projection, origin, true);
        let attribute = if outputs.has_normals() && material.smooth {
            snapped.interpolate_vector(corners.vertex_normals(simd))
        } else {
            Plane::constants(corners.face_normals())
        };
        let inverse_depth = inverse_depth_plane(projection, corners, &snapped);
        tables.surfaces.store(simd, first, &SurfacePlanes { inverse_depth, attribute }.pack());
        for_textures(simd, &material.data_textures, corners, &snapped, first, tables);
    }
    if [Output::Depth, Output::Range, Output::Positions, Output::Barycentrics]
        .iter()
        .any(|&output| outputs.contains(output))
    {
        let (exact, [a, b, c]) = (corners.barycentrics(simd, projection, origin, false), corners.positions);
        let range = [-a.z.at_least(b.z).at_least(c.z), -a.z.at_most(b.z).at_most(c.z), zero, zero];
        tables.exact_depths.store(
            simd,
            first,
            &[inverse_depth_plane(projection, corners, &exact).to_float4s(zero), range],
        );
        if outputs.contains(Output::Barycentrics) {
            tables.exact_barycentrics.store(simd, first, &unrolled!(3, |corner| exact.weight(corner).to_float4s(zero)));
        }
    }
}

#[inline(always)]
fn for_textures<S: Simd>(
    simd: S,
    textures: &TextureBindings,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    first: usize,
    tables: &mut PlaneTables,
) {
    if textures.reads_uvs() {
        let coordinates = match &textures.cube {
            Some(cube) => corners.in_mesh(simd, cube.scale),
            None => corners.uvs(simd),
        };
        store(simd, &mut tables.uvs, first, barycentrics, &coordinates);
    }
    if textures.vertex_colors {
        let colors = if textures.scalars { corners.scalars(simd) } else { corners.colors(simd) };
        store(simd, &mut tables.colors, first, barycentrics, &colors);
    }
    if let Some(uv_set) = textures.tangent_uv_set {
        store(simd, &mut tables.tangents, first, barycentrics, &corners.tangents(simd, uv_set));
    }
}

/// Lights the corners, and keeps each term of each group of lights apart for maps and shadows to act on.
#[simd]
fn light_by_group<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    tables: &mut Vec<[PlaneTable; 3]>,
    first: usize,
) {
    let lighting = frame.lighting;
    let mut points = points_to_light(simd, material, corners);
    tables.resize_with(lighting.casting().len() + 1, Default::default);
    for (lights, tables) in lighting.groups().zip(tables) {
        lights.illuminate(simd, material, &mut points, 3, &[]);
        for (term, table) in tables.iter_mut().enumerate().take(material.light_terms()) {
            let mut at_corners = [[corners.facing; 4]; 3];
            for (light, point) in at_corners.iter_mut().zip(&points) {
                *light = [point.diffuse_light, point.specular_light, point.grazing_light][term].extend(point.roughness);
            }
            store(simd, table, first, barycentrics, &at_corners);
        }
    }
}

/// For fixed-function shading. Gives the colour under the lamps that no shadow breaks, and stores that under each other.
#[simd]
fn light_in_passes<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    material: &MaterialState,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    tables: &mut Vec<[PlaneTable; 3]>,
    first: usize,
) -> [Plane<S>; 3] {
    let (lighting, casting) = (frame.lighting, frame.lighting.casting_on(material).len());
    let seen = if material.smooth { corners.vertex_normals(simd) } else { [corners.face_normals().normalize(); 3] };
    let at = LitCorners::new(simd, lighting, corners.positions, unrolled!(3, |corner| seen[corner] * corners.facing));
    let (unbroken, broken) = lighting.fixed_lamps.split_at(lighting.fixed_lamps.len() - casting);
    tables.resize_with(tables.len().max(casting), Default::default);
    for (lamp, [table, ..]) in broken.chunks(1).zip(tables) {
        let colors = at.colors(simd, material, Vec3::ZERO, lamp);
        store(simd, table, first, barycentrics, &unrolled!(3, |corner| colors[corner].extend(corners.facing)));
    }
    barycentrics.interpolate_vector(at.colors(simd, material, material.color_in_the_dark(), unbroken))
}

#[simd]
fn store_varyings<S: Simd>(
    simd: S,
    material: &MaterialState,
    corners: &Corners<'_, S>,
    barycentrics: &Barycentrics<S>,
    tables: &mut PlaneTables,
    first: usize,
) {
    let (PlaneTables { varyings, latest_varyings: planes, .. }, Some(shader)) = (tables, &material.shader) else {
        return;
    };
    shader.varyings.set_up(simd, corners, barycentrics, material.smooth, planes);
    let groups = planes.count().div_ceil(4);
    varyings.resize_with(varyings.len().max(groups), Default::default);
    for (group, table) in varyings[..groups].iter_mut().enumerate() {
        let four =
            unrolled!(4, |nth| planes.get(simd, (4 * group + nth).min(planes.count() - 1)).to_float4s(corners.facing));
        table.store(simd, first, &four[..(planes.count() - 4 * group).min(4)]);
    }
}

/// Each corner for Gouraud shading, and for flat shading the centroid three times. The fourth fills an interleaved group.
#[simd]
fn points_to_light<S: Simd>(simd: S, material: &MaterialState, corners: &Corners<'_, S>) -> [SurfacePoint<S>; 4] {
    // A corner has no texel of its own, and takes the mean of the map.
    let mean_texel = material.textures.mean(Slot::MetallicRoughness, 1);
    let roughness = material.pbr.as_ref().map_or(0.0, |pbr| pbr.roughness * mean_texel);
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
    table.store(simd, first, &[a.to_float4s(spare), b.to_float4s(spare), c.to_float4s(spare), d.to_float4s(spare)]);
}
