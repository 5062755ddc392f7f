//! Reading the corners of sixteen triangles from their mesh.

use glam::Vec3;

use super::planes::Barycentrics;
use crate::mesh::{Primitive, Tangents};
use crate::render::geometry::{Instance, ScreenProjection};
use crate::simd::*;

/// Sixteen triangles of one instance and one kind of primitive, with the first repeated if there are fewer.
pub(crate) struct Corners<'a, S: Simd> {
    pub instance: &'a Instance<'a>,
    /// In eye space. A stroke's are spread into a triangle that faces the viewer.
    pub positions: [Vec3s<S>; 3],
    /// -1 for a back face, else 1.
    pub facing: F32s<S>,
    primitive: Primitive,
    perspective: bool,
    /// In cluster order.
    numbers: Stored<u32>,
    /// For each corner, its place among the clusters' vertices.
    vertices: [Stored<u32>; 3],
}

impl<'a, S: Simd> Corners<'a, S> {
    /// From each present lane's [`PrimitiveId`](crate::render::geometry::PrimitiveId), and the first vertex of its cluster.
    #[simd]
    pub fn new(
        simd: S,
        projection: &ScreenProjection,
        instance: &'a Instance<'a>,
        primitive: Primitive,
        [primitive_ids, first_vertices]: [U32s<S>; 2],
        present: Bits,
    ) -> Self {
        let present = Mask::from_bitmask(simd, present.into());
        let primitive_ids = present.select(primitive_ids, U32s::splat(simd, primitive_ids[0]));
        let first_vertices = present.select(first_vertices, U32s::splat(simd, first_vertices[0]));
        let numbers = Stored::from(primitive_ids >> 1);
        let local = look_up(simd, &instance.mesh.topology.clusters.local_vertices, &numbers);
        let mut vertices = [numbers; 3];
        for (corner, vertices) in (0..).zip(&mut vertices) {
            *vertices = (first_vertices + (local >> (8 * corner) & 0xff)).into();
        }

        let in_mesh = &instance.mesh.geometry.vertices[..];
        let mut positions = [Vec3s::splat(simd, Vec3::ZERO); 3];
        for (position, vertices) in positions.iter_mut().zip(&vertices) {
            *position = Vec3s::truncate(gather!(simd, |lane| &in_mesh[vertices.0[lane] as usize]))
                .transform(&instance.linear, instance.offset);
        }
        if primitive != Primitive::Triangle {
            positions = spread(simd, projection.perspective, positions[0], positions[1]);
        }
        Self {
            instance,
            positions,
            facing: (primitive_ids << 31 | 1.0_f32.to_bits()).bitcast(),
            primitive,
            perspective: projection.perspective,
            numbers,
            vertices,
        }
    }

    /// The unit vertex normals in eye space, on the side that is seen.
    #[simd]
    pub fn vertex_normals(&self, simd: S) -> [Vec3s<S>; 3] {
        let normals = self.instance.normals.as_ref().expect("an instance has normals if its shading reads them");
        let (values, of_triangle) = (&normals.values[..], normals.of_triangle());
        let mut at_corners = [Vec3s::splat(simd, Vec3::ZERO); 3];
        for (corner, normal) in at_corners.iter_mut().enumerate() {
            let float4s = gather!(simd, |lane| &values[of_triangle[self.numbers.0[lane] as usize][corner] as usize]);
            let in_eye_space = Vec3s::truncate(float4s).transform(&self.instance.normal_matrix, Vec3::ZERO);
            let side = if self.primitive == Primitive::Triangle {
                self.facing
            } else {
                let toward_viewer =
                    if self.perspective { -in_eye_space.dot(self.positions[0]) } else { in_eye_space.z };
                self.facing.copysign(toward_viewer)
            };
            *normal = in_eye_space * (side / in_eye_space.length());
        }
        at_corners
    }

    /// In eye space, on the side that is seen, and no longer than 1.
    #[inline(always)]
    pub fn face_normals(&self) -> Vec3s<S> {
        let [a, b, c] = self.positions;
        let outward = if self.instance.mirrored && self.primitive == Primitive::Triangle { -1.0 } else { 1.0 };
        (b - a).normalize().cross((c - a).normalize()) * (self.facing * outward)
    }

    /// u and v of the first set, and then of the second.
    pub fn uvs(&self, simd: S) -> [[F32s<S>; 4]; 3] {
        self.per_corner(simd, self.instance.mesh.topology.uvs())
    }

    /// From the mesh's origin.
    #[simd]
    pub fn stored_positions(&self, simd: S) -> [Vec3s<S>; 3] {
        let (in_mesh, mut positions) = (&self.instance.mesh.geometry.vertices[..], self.positions);
        for (position, vertices) in positions.iter_mut().zip(&self.vertices) {
            *position = Vec3s::truncate(gather!(simd, |lane| &in_mesh[vertices.0[lane] as usize]));
        }
        positions
    }

    /// Of any length, and the face's unless they are smooth.
    #[simd]
    pub fn normals_in_mesh(&self, simd: S, is_smooth: bool) -> [Vec3s<S>; 3] {
        let Some(normals) = self.instance.normals.as_ref().filter(|_| is_smooth) else {
            let [a, b, c] = self.stored_positions(simd);
            return [(b - a).normalize().cross((c - a).normalize()); 3];
        };
        let (values, of_triangle, mut at_corners) = (&normals.values[..], normals.of_triangle(), self.positions);
        for (corner, normal) in at_corners.iter_mut().enumerate() {
            *normal = Vec3s::truncate(
                gather!(simd, |lane| &values[of_triangle[self.numbers.0[lane] as usize][corner] as usize])
            );
        }
        at_corners
    }

    /// One group of four of those that a vertex shader left.
    #[simd]
    pub fn stored_varyings(&self, simd: S, group: usize) -> [[F32s<S>; 4]; 3] {
        let mesh = self.instance.mesh;
        let (groups, sources) =
            (mesh.varyings.len() / mesh.positions.len(), &mesh.topology.clusters.source_vertices[..]);
        let mut values = [[self.facing; 4]; 3];
        for (values, vertices) in values.iter_mut().zip(&self.vertices).filter(|_| group < groups) {
            *values =
                gather!(simd, |lane| &mesh.varyings[sources[vertices.0[lane] as usize] as usize * groups + group]);
        }
        values
    }

    /// What each corner is divided by on its way to the screen.
    #[inline(always)]
    pub fn clip_ws(&self, simd: S) -> [F32s<S>; 3] {
        unrolled!(3, |corner| if self.perspective { -self.positions[corner].z } else { F32s::splat(simd, 1.0) })
    }

    /// The last corner that is not a repeat.
    #[inline(always)]
    pub fn provoking(&self) -> usize {
        if self.primitive == Primitive::Triangle { 2 } else { 1 }
    }

    /// Their positions in the mesh's own coordinates, scaled.
    #[simd]
    pub fn in_mesh(&self, simd: S, scale: Vec3) -> [[F32s<S>; 4]; 3] {
        let (stored, origin) = (self.stored_positions(simd), Vec3s::splat(simd, self.instance.mesh.origin.as_vec3()));
        unrolled!(3, |corner| ((stored[corner] + origin) * Vec3s::splat(simd, scale)).extend(self.facing))
    }

    /// In eye space, and then the sign of the bitangent.
    #[simd]
    pub fn tangents(&self, simd: S, uv_set: usize) -> [[F32s<S>; 4]; 3] {
        let normals = self.instance.normals.as_ref().expect("only shading that reads vertex normals bends them");
        let mut tangents = match normals.tangents(self.instance.mesh, uv_set) {
            Tangents::ByVertex(own) => self.per_vertex(simd, own),
            Tangents::ByCorner(generated) => self.per_corner(simd, generated),
        };
        let handedness = self.facing * if self.instance.mirrored { -1.0 } else { 1.0 };
        for tangent in &mut tangents {
            let in_eye_space = Vec3s::truncate(*tangent).transform(&self.instance.linear, Vec3::ZERO).normalize();
            *tangent = (in_eye_space * self.facing).extend(tangent[3] * handedness);
        }
        tangents
    }

    pub fn colors(&self, simd: S) -> [[F32s<S>; 4]; 3] {
        self.per_vertex(simd, &self.instance.mesh.topology.faces.colors)
    }

    #[simd]
    fn per_vertex(&self, simd: S, of_vertex: &[Float4]) -> [[F32s<S>; 4]; 3] {
        let source_vertices = &self.instance.mesh.topology.clusters.source_vertices[..];
        let mut values = [[self.facing; 4]; 3];
        for (values, vertices) in values.iter_mut().zip(&self.vertices) {
            *values = gather!(simd, |lane| &of_vertex[source_vertices[vertices.0[lane] as usize] as usize]);
        }
        values
    }

    /// In place of colours, [what the ramp takes](super::ColorRamp::at_corners).
    #[simd]
    pub fn scalars(&self, simd: S) -> [[F32s<S>; 4]; 3] {
        let (field, coloring) = self.instance.scalars.as_deref().expect("its material reads them");
        let (mesh, clusters) = (self.instance.mesh, &self.instance.mesh.topology.clusters);
        let mut corners = [Stored::<f32>::default(); 3];
        for (places, vertices) in corners.iter_mut().zip(&self.vertices) {
            for ((place, &vertex), &number) in places.0.iter_mut().zip(&vertices.0).zip(&self.numbers.0) {
                let value = field.at(
                    || Vec3::from_slice(&mesh.geometry.vertices[vertex as usize]),
                    || clusters.source_vertices[vertex as usize],
                    || mesh.topology.triangles[clusters.source_triangles[number as usize] as usize].face,
                );
                *place = coloring.place_of(value);
            }
        }
        super::ColorRamp::at_corners(simd, coloring, unrolled!(3, |corner| corners[corner].load(simd)))
    }

    #[simd]
    fn per_corner(&self, simd: S, of_triangle: &[[Float4; 3]]) -> [[F32s<S>; 4]; 3] {
        let mut values = [[self.facing; 4]; 3];
        for (corner, values) in values.iter_mut().enumerate() {
            *values = gather!(simd, |lane| &of_triangle[self.numbers.0[lane] as usize][corner]);
        }
        values
    }

    /// For each corner, 1 if the edge opposite is one of its polygon's own, and 0 if triangulation made it.
    pub fn polygon_edges(&self) -> [Stored<f32>; 3] {
        let topology = &self.instance.mesh.topology;
        let mut edges = [Stored::default(); 3];
        for (lane, &number) in self.numbers.0.iter().enumerate() {
            let triangle = &topology.triangles[topology.clusters.source_triangles[number as usize] as usize];
            let last = topology.faces.corners(triangle.face as usize).len() as u32 - 1;
            for (corner, edges) in edges.iter_mut().enumerate() {
                let apart = triangle.corners[(corner + 1) % 3].abs_diff(triangle.corners[(corner + 2) % 3]);
                edges.0[lane] = f32::from(!triangle.is_stroke() && (apart == 1 || apart == last));
            }
        }
        edges
    }

    /// Snapped corners keep the weights of every covered sample within 0..1, even in a sliver. A
    /// triangle that was clipped has none, and takes its true corners, as all do without `snap`.
    #[simd]
    pub fn barycentrics(
        &self,
        simd: S,
        projection: &ScreenProjection,
        [left, top]: [f32; 2],
        snap: bool,
    ) -> Barycentrics<S> {
        let [a, b, c] = self.positions;
        let one = F32s::splat(simd, 1.0);
        let projected = [projection.project(simd, a), projection.project(simd, b), projection.project(simd, c)];
        let unclipped = (projected[0][3] + projected[1][3] + projected[2][3]).simd_eq(0.0);
        let snapped = unclipped & Mask::splat(simd, snap && self.primitive == Primitive::Triangle);
        let origin = [
            snapped.select(projected[0][0], F32s::splat(simd, projection.centre.x)),
            snapped.select(projected[0][1], F32s::splat(simd, projection.centre.y)),
        ];
        let (mut corners, mut scales) = (self.positions, [one; 3]);
        for ((corner, scale), &[x, y, inverse_depth, _]) in corners.iter_mut().zip(&mut scales).zip(&projected) {
            *corner = Vec3s::select(
                snapped,
                Vec3s::new(x - origin[0], y - origin[1], one),
                projection.homogeneous(simd, *corner),
            );
            if projection.perspective {
                *scale = snapped.select(inverse_depth, one);
            }
        }
        Barycentrics::new([-origin[0] + left, -origin[1] + top], corners, scales)
    }
}

/// A counter-clockwise triangle with the stroke from `a` to `b` as its first side. Its third corner
/// stands for `a` again, so values change only along the stroke.
#[simd]
fn spread<S: Simd>(simd: S, perspective: bool, a: Vec3s<S>, b: Vec3s<S>) -> [Vec3s<S>; 3] {
    let to_viewer = if perspective { -a } else { Vec3s::splat(simd, Vec3::Z) };
    // A point, or a line seen end on, has no direction of its own.
    let plane = to_viewer.cross(b - a);
    let seen_end_on = plane.dot(plane).simd_lt(1e-14);
    let b = Vec3s::select(seen_end_on, a + Vec3s::splat(simd, Vec3::X), b);
    let plane = to_viewer.cross(b - a);
    [a, b, a + Vec3s::new(plane.x, plane.y, F32s::splat(simd, 0.0)).normalize()]
}
