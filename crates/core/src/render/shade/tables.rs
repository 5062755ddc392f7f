//! What shading needs to know about each visible triangle.

use glam::{Mat3, Vec3};

use super::fragments::Packet;
use crate::render::outputs::Output;
use crate::render::surface::{Plane, VaryingPlanes};
use crate::simd::*;

/// Four float4s per triangle, each triangle on a cache line of its own.
#[derive(Default)]
pub(super) struct PlaneTable(Vec<Line>);

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([Float4; 4]);

impl PlaneTable {
    /// Writes the first float4s of sixteen lines, whether or not all are wanted.
    #[simd]
    pub fn store<S: Simd>(&mut self, simd: S, first: usize, float4s: &[[F32s<S>; 4]]) {
        if self.0.len() < first + LANES {
            self.0.resize((first + LANES).next_power_of_two(), Line::default());
        }
        let lines = &mut self.0[first..first + LANES];
        for (float4, &parts) in (0..4).zip(float4s) {
            scatter!(simd, parts, |lane, values| lines[lane].0[float4] = values);
        }
    }

    /// Multiplies the vector that a record's first three planes give.
    pub fn transform(&mut self, record: usize, matrix: Mat3) {
        let planes = &mut self.0[record].0[..3];
        for part in 0..4 {
            let mixed = matrix * Vec3::new(planes[0][part], planes[1][part], planes[2][part]);
            planes.iter_mut().zip(mixed.to_array()).for_each(|(plane, value)| plane[part] = value);
        }
    }

    /// `N` float4s from the `first` on, of each lane's line.
    #[inline(always)]
    pub fn load<S: Simd, const N: usize>(&self, simd: S, packet: &Packet<'_>, first: usize) -> [[F32s<S>; 4]; N] {
        let (lines, mut float4s) = (&self.0[..], [[F32s::splat(simd, 0.0); 4]; N]);
        let Some(triangles) = packet.triangles else {
            for (parts, &float4) in float4s.iter_mut().zip(&lines[packet.triangle as usize].0[first..]) {
                *parts = splat_float4(simd, float4);
            }
            return float4s;
        };
        // The length is a power of two, so this changes no place, and spares sixteen branches.
        let mask = lines.len() - 1;
        let lines = &lines[..=mask];
        for (nth, parts) in float4s.iter_mut().enumerate() {
            *parts = gather!(simd, |lane| &lines[triangles.0[lane] as usize & mask].0[first + nth]);
        }
        float4s
    }

    /// Where each float4 is a plane.
    #[inline(always)]
    pub fn planes<S: Simd, const N: usize>(&self, simd: S, packet: &Packet<'_>, first: usize) -> [Plane<S>; N] {
        let mut planes = [Plane::constant(F32s::splat(simd, 0.0)); N];
        for (plane, &parts) in planes.iter_mut().zip(&self.load::<S, N>(simd, packet, first)) {
            *plane = Plane::from_float4s(parts);
        }
        planes
    }

    /// A whole line of planes, as a call: it is used in many places, and none is hot.
    #[simd]
    pub fn four_planes<S: Simd>(&self, simd: S, packet: &Packet<'_>) -> [Plane<S>; 4] {
        self.planes(simd, packet, 0)
    }
}

/// The planes that every fragment needs.
pub(super) struct SurfacePlanes<S: Simd> {
    pub inverse_depth: Plane<S>,
    /// Colour for flat and Gouraud shading, the normal for Phong, position for derivative.
    pub attribute: [Plane<S>; 3],
}

impl<S: Simd> SurfacePlanes<S> {
    #[inline(always)]
    pub fn pack(&self) -> [[F32s<S>; 4]; 3] {
        let Self { inverse_depth, attribute: [x, y, z] } = *self;
        [x.to_float4s(inverse_depth.per_x), y.to_float4s(inverse_depth.per_y), z.to_float4s(inverse_depth.at_origin)]
    }

    #[inline(always)]
    pub fn unpack([x, y, z]: [[F32s<S>; 4]; 3]) -> Self {
        let attribute = [Plane::from_float4s(x), Plane::from_float4s(y), Plane::from_float4s(z)];
        Self { inverse_depth: Plane { per_x: x[3], per_y: y[3], at_origin: z[3] }, attribute }
    }
}

/// What multisampling and the aids need besides.
pub(super) struct BarycentricPlanes<S: Simd> {
    /// Barycentric weights over depth.
    pub weights: [Plane<S>; 3],
    /// 1 where the edge on which that weight is zero belongs to the polygon, else 0.
    pub polygon_edges: [F32s<S>; 3],
    /// -1 for a back face, else 1.
    pub facing: F32s<S>,
}

impl<S: Simd> BarycentricPlanes<S> {
    #[inline(always)]
    pub fn pack(&self) -> [[F32s<S>; 4]; 4] {
        let Self { weights: [a, b, c], polygon_edges: edges, facing } = *self;
        [a.to_float4s(edges[0]), b.to_float4s(edges[1]), c.to_float4s(edges[2]), [facing; 4]]
    }

    #[inline(always)]
    pub fn unpack([a, b, c, [facing, ..]]: [[F32s<S>; 4]; 4]) -> Self {
        Self {
            weights: [Plane::from_float4s(a), Plane::from_float4s(b), Plane::from_float4s(c)],
            polygon_edges: [a[3], b[3], c[3]],
            facing,
        }
    }
}

/// A frame fills only the tables that it needs.
#[derive(Default)]
pub(super) struct PlaneTables {
    pub surfaces: PlaneTable,
    pub barycentrics: PlaneTable,
    /// Four planes each.
    pub uvs: PlaneTable,
    pub colors: PlaneTable,
    pub tangents: PlaneTable,
    /// For flat and Gouraud shading on the general path: the diffuse, specular and grazing light of each group of lights.
    pub light: Vec<[PlaneTable; 3]>,
    /// For a shader: four to a table, and the latest sixteen triangles' on their way there.
    pub varyings: Vec<PlaneTable>,
    pub latest_varyings: VaryingPlanes,
    /// For data, from corners that are not snapped: the plane of inverse depth, and then the least and greatest depth.
    pub exact_depths: PlaneTable,
    /// For data, from those corners: the three barycentric weights over depth.
    pub exact_barycentrics: PlaneTable,
    /// For data: each record's value in each of [these outputs](Self::NUMBERS).
    pub numbers: [Vec<u32>; 4],
}

impl PlaneTables {
    pub const NUMBERS: [Output; 4] = [Output::Ids, Output::Faces, Output::Triangles, Output::Labels];
}
