//! A mesh as a vertex shader takes it: with a vertex for each position, normal and texture coordinate that corners share.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;

use super::{Deformed, Faces, Mesh, MeshData, Normals};
use crate::error::Result;
use crate::memory;
use crate::picture::linear_to_srgb;
use crate::simd::Float4;

pub(crate) struct VertexList {
    /// With the faces and triangles of the mesh that it comes from.
    pub mesh: Mesh,
    /// Each vertex's position, normal, texture coordinates, colour in displayed levels, and number as an integer's bits.
    pub attributes: Vec<[Float4; 5]>,
    /// Each material's number, and its own vertices.
    pub materials: Vec<(u32, Range<usize>)>,
}

impl VertexList {
    /// Without normals, each face has its own.
    pub fn new(Mesh(mesh): &Mesh, normals: Option<&Normals>) -> Result<Self> {
        let (faces, triangles) = (&mesh.topology.faces, &mesh.topology.triangles);
        memory::reserve_each(faces.vertex_of_corner.len(), 160)?;
        let position = |corner: usize| mesh.positions[faces.vertex_of_corner[corner] as usize];
        let mut order = Vec::from_iter(0..faces.starts.len() - 1);
        order.sort_by_key(|&face| faces.material(face));

        let (mut known, mut corners, mut vertex_of_corner) =
            (HashMap::default(), Vec::new(), vec![0; faces.vertex_of_corner.len()]);
        let (mut attributes, mut materials) = (Vec::new(), Vec::new());
        for alike in order.chunk_by(|&a, &b| faces.material(a) == faces.material(b)) {
            let first = corners.len();
            known.clear();
            for own in alike.iter().map(|&face| faces.corners(face)) {
                let fan = own
                    .clone()
                    .skip(2)
                    .map(|next| (position(next - 1) - position(own.start)).cross(position(next) - position(own.start)));
                let of_face = normals.map_or_else(|| fan.sum::<Vec3>().normalize_or(Vec3::Z), |_| Vec3::ZERO);
                for corner in own {
                    let (vertex, uv) = (faces.vertex_of_corner[corner], faces.uv(0, corner));
                    let normal = normals.map_or(of_face, |normals| normals.of_corner(corner));
                    let key = (vertex, [normal.x, normal.y, normal.z, uv.x, uv.y].map(f32::to_bits));
                    vertex_of_corner[corner] = *known.entry(key).or_insert_with(|| {
                        let [red, green, blue, alpha] = faces.colors.get(vertex as usize).copied().unwrap_or([1.0; 4]);
                        let ([x, y, z], [red, green, blue]) = (
                            (mesh.origin + position(corner).as_dvec3()).as_vec3().into(),
                            [red, green, blue].map(linear_to_srgb),
                        );
                        let normal = [normal.x, normal.y, normal.z, 1.0];
                        attributes.push([
                            [x, y, z, 1.0],
                            normal,
                            [uv.x, uv.y, 0.0, 1.0],
                            [red, green, blue, alpha],
                            [f32::from_bits(vertex); 4],
                        ]);
                        corners.push(corner);
                        corners.len() as u32 - 1
                    });
                }
            }
            materials.push((faces.material(alike[0]), first..corners.len()));
        }

        fn by_corner<T: Copy>(of_vertex: &[T], corners: &[usize], faces: &Faces) -> Vec<T> {
            corners
                .iter()
                .filter_map(|&corner| of_vertex.get(faces.vertex_of_corner[corner] as usize).copied())
                .collect()
        }
        let split = Faces {
            vertex_of_corner,
            second_uvs: by_corner(&faces.second_uvs, &corners, faces),
            colors: by_corner(&faces.colors, &corners, faces),
            tangents: Vec::new(),
            properties: Vec::new(),
            file_order: None,
            ..faces.clone()
        };
        let mesh =
            Mesh::from_triangles(mesh.origin, by_corner(&mesh.positions, &corners, faces), split, triangles.clone());
        Ok(Self { mesh, attributes, materials })
    }
}

impl Mesh {
    /// With its vertices moved, and as many varyings for each.
    pub(crate) fn with_varyings(&self, positions: Vec<Vec3>, varyings: Vec<Float4>) -> Self {
        let deformed = Deformed { rest_pose: self.clone(), normals: None, tangents: None };
        let moved = MeshData::new(self.0.origin, positions, self.0.topology.clone(), Some(deformed));
        Self(Arc::new(MeshData { varyings, ..moved }))
    }
}
