//! Tangents for a mesh that deforms.
//!
//! Most of MikkTSpace's time goes into finding which corners share a tangent. That is found once, in the rest pose.
//! Each shape then takes only the last step: the sum of its triangles' tangents, weighted by their corners' angles.

use glam::Vec3;

use super::{MeshData, Normals};
use crate::simd::Float4;
use crate::{parallel, sort};

/// A corner's number here is three times its triangle's, plus its place in that.
pub(super) struct TangentFans {
    corners: Vec<u32>,
    /// Where each fan begins in `corners`, and then their number.
    starts: Vec<u32>,
    /// The sign of each fan's bitangent.
    signs: Vec<f32>,
    fan_of_corner: Vec<u32>,
    uv_set: usize,
}

/// Which way round a triangle lies in its texture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
#[repr(u8)]
enum Winding {
    Mirrored,
    Upright,
    /// It has no tangent, and joins a neighbour's fan.
    NoArea,
}

impl TangentFans {
    /// A fan's corners have the same position, normal, texture coordinates and winding.
    pub fn new(rest_pose: &MeshData, normals: &Normals, uv_set: usize) -> Self {
        let (faces, triangles) = (&rest_pose.topology.faces, &rest_pose.topology.triangles);
        let count = 3 * triangles.partition_point(|triangle| !triangle.is_stroke());
        let key = |number: usize| {
            let corner = triangles[number / 3].corners[number % 3] as usize;
            let (position, normal) = (position(rest_pose, corner), normals.of_corner(corner));
            let [u, v] = faces.uv(uv_set, corner).to_array();
            // Adding zero makes -0 the same as 0.
            let values = [position.x, position.y, position.z, normal.x, normal.y, normal.z, u, v];
            (values.map(|value| (value + 0.0).to_bits()), face_tangent(rest_pose, number / 3, uv_set).1, number as u32)
        };
        let mut keys = parallel::from_fn(count, key);
        sort::in_parallel(&mut keys);

        let (mut starts, mut signs, mut fan_of_corner) = (vec![0], Vec::new(), vec![0; count]);
        for fan in keys.chunk_by(|a, b| a.0 == b.0 && (a.1 == b.1 || b.1 == Winding::NoArea)) {
            fan.iter().for_each(|&(.., number)| fan_of_corner[number as usize] = signs.len() as u32);
            starts.push(starts[signs.len()] + fan.len() as u32);
            signs.push(if fan[0].1 == Winding::Upright { 1.0 } else { -1.0 });
        }
        Self { corners: keys.into_iter().map(|(.., number)| number).collect(), starts, signs, fan_of_corner, uv_set }
    }

    /// For each triangle in cluster order, each corner's tangent and the sign of its bitangent.
    pub fn tangents(&self, mesh: &MeshData, normals: &Normals) -> Vec<[Float4; 3]> {
        let count = self.fan_of_corner.len() / 3;
        let of_face: Vec<Vec3> = parallel::from_fn(count, |nth| face_tangent(mesh, nth, self.uv_set).0);
        let weighted = |&number: &u32| {
            let (triangle, nth) = (number as usize / 3, number as usize % 3);
            let corner = |step: usize| mesh.topology.triangles[triangle].corners[(nth + step) % 3] as usize;
            let normal = normals.of_corner(corner(0));
            let in_plane = |vector: Vec3| vector.reject_from_normalized(normal).normalize_or_zero();
            let [next, previous] =
                [1, 2].map(|step| in_plane(position(mesh, corner(step)) - position(mesh, corner(0))));
            in_plane(of_face[triangle]) * libm::acosf(next.dot(previous).clamp(-1.0, 1.0))
        };
        let sum = |fan: usize| {
            let sum: Vec3 =
                self.corners[self.starts[fan] as usize..self.starts[fan + 1] as usize].iter().map(weighted).sum();
            let Vec3 { x, y, z } = sum.normalize_or(Vec3::X);
            [x, y, z, self.signs[fan]]
        };
        let of_fan: Vec<Float4> = parallel::from_fn(self.signs.len(), sum);
        let of_triangle = |&nth: &u32| match self.fan_of_corner.as_chunks::<3>().0.get(nth as usize) {
            Some(fans) => fans.map(|fan| of_fan[fan as usize]),
            None => [[1.0, 0.0, 0.0, 1.0]; 3],
        };
        parallel::map_slice(&mesh.topology.clusters.source_triangles, of_triangle)
    }
}

fn position(mesh: &MeshData, corner: usize) -> Vec3 {
    mesh.positions[mesh.topology.faces.vertex_of_corner[corner] as usize]
}

/// The unit direction in which u grows while v stays, or zero.
fn face_tangent(mesh: &MeshData, triangle: usize, uv_set: usize) -> (Vec3, Winding) {
    let corners = mesh.topology.triangles[triangle].corners.map(|corner| corner as usize);
    let [a, b, c] = corners.map(|corner| position(mesh, corner));
    let [at_a, at_b, at_c] = corners.map(|corner| mesh.topology.faces.uv(uv_set, corner));
    let (to_b, to_c) = (at_b - at_a, at_c - at_a);
    let direction = (to_c.y * (b - a) - to_b.y * (c - a)).normalize_or_zero();
    match to_b.perp_dot(to_c) {
        area if area > f32::MIN_POSITIVE => (direction, Winding::Upright),
        area if area < -f32::MIN_POSITIVE => (-direction, Winding::Mirrored),
        _ => (Vec3::ZERO, Winding::NoArea),
    }
}
