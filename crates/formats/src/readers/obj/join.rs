//! Joining tobj's meshes into one.

use glam::{Vec2, Vec3};
use softshade_core::mesh::{ABSENT, CornerAttribute, Faces};
use softshade_core::parallel::join;

/// Gives the positions too.
pub(super) fn join_meshes(meshes: &[tobj::Mesh]) -> (Vec<Vec3>, Faces) {
    let positions = || attribute::<Vec3, 3>(meshes, |mesh| (&mesh.positions, &mesh.indices));
    let normals = || attribute::<Vec3, 3>(meshes, |mesh| (&mesh.normals, &mesh.normal_indices));
    let uvs = || attribute::<Vec2, 2>(meshes, |mesh| (&mesh.texcoords, &mesh.texcoord_indices));
    let ((positions, starts), (normals, uvs)) = join(|| join(positions, || starts(meshes)), || join(normals, uvs));
    (positions.values, Faces { normals, uvs, ..Faces::new(starts, positions.of_corner) })
}

fn attribute<T: From<[f32; N]>, const N: usize>(
    meshes: &[tobj::Mesh],
    values_and_indices: fn(&tobj::Mesh) -> (&[f32], &[u32]),
) -> CornerAttribute<T> {
    let count = meshes.iter().map(|mesh| values_and_indices(mesh).0.len() / N).sum();
    let corners = if count == 0 { 0 } else { meshes.iter().map(|mesh| mesh.indices.len()).sum() };
    let mut joined = CornerAttribute { values: Vec::with_capacity(count), of_corner: Vec::with_capacity(corners) };
    for mesh in meshes.iter().filter(|_| count > 0) {
        let ((values, indices), earlier) = (values_and_indices(mesh), joined.values.len() as u32);
        let end = joined.of_corner.len() + mesh.indices.len();
        joined.of_corner.extend(indices.iter().map(|index| earlier + index));
        joined.of_corner.resize(end, ABSENT);
        joined.values.extend(values.as_chunks().0.iter().copied().map(T::from));
    }
    joined
}

fn starts(meshes: &[tobj::Mesh]) -> Vec<u32> {
    let arities = meshes.iter().flat_map(|mesh| {
        // tobj lists none if all are triangles.
        let triangles = if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 };
        mesh.face_arities.iter().copied().chain(std::iter::repeat_n(3, triangles))
    });
    let ends = arities.scan(0, |end, arity| {
        *end += arity;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
