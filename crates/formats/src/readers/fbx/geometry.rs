//! A mesh's polygons and attributes.

use glam::{DVec3, Vec2};
use softshade_core::mesh::{CornerAttribute, Faces};
use softshade_core::simd::Float4;

use super::transforms::vector;
use crate::animation::BindPose;
use crate::asset::{RawMesh, renumber_materials};
use crate::readers::vertex_colors::{color_corners, into_linear};

pub(super) struct Geometry {
    positions: Vec<DVec3>,
    faces: Faces,
    /// By corner, or empty.
    colors: Vec<Float4>,
    /// For each material number, the place in a node's list of materials.
    pub material_slots: Vec<usize>,
}

/// Lines and points count as triangles.
pub(super) fn triangle_count(mesh: &ufbx::Mesh) -> u64 {
    (mesh.num_triangles + mesh.num_line_faces + mesh.num_point_faces) as u64
}

impl Geometry {
    /// Takes the texture coordinates of this name, or else the first.
    pub fn read(mesh: &ufbx::Mesh, uv_set: &str) -> Result<Self, String> {
        let range = |face: &ufbx::Face| face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
        let mut faces = Faces::from_polygons(mesh.faces.iter().map(|face| &mesh.vertex_indices.as_ref()[range(face)]));
        if faces.vertex_of_corner.iter().any(|&vertex| vertex as usize >= mesh.vertices.len()) {
            return Err(format!("names a vertex past the {} that it has", mesh.vertices.len()));
        }
        let corners = || mesh.faces.iter().flat_map(range);
        let by_corner = |indices: &[u32]| corners().map_while(|corner| indices.get(corner).copied()).collect();

        let normals = &mesh.vertex_normal;
        faces.normals.values = normals.values.iter().map(|normal| vector(normal).as_vec3()).collect();
        faces.normals.of_corner = by_corner(&normals.indices);
        let uvs = mesh.uv_sets.iter().find(|set| set.name == uv_set).map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
        faces.uvs.values = uvs.values.iter().map(|uv| Vec2::new(uv.x as f32, uv.y as f32)).collect();
        faces.uvs.of_corner = by_corner(&uvs.indices);

        // Games keep masks in the alpha, and exporters write black where nothing was painted.
        let rgb = |color: &ufbx::Vec4| [color.x, color.y, color.z, 1.0].map(|part| part as f32);
        let values = into_linear(mesh.vertex_color.values.iter().map(rgb).collect(), false);
        let is_painted = values.iter().any(|color| color[..3] != [0.0; 3]);
        let painted = CornerAttribute { values, of_corner: by_corner(&mesh.vertex_color.indices) };
        let count = if is_painted { faces.vertex_of_corner.len() } else { 0 };
        let colors = (0..count).map(|corner| painted.get(corner).unwrap_or([1.0; 4])).collect();

        let slots = mesh.materials.len().max(1);
        let slot = |face: usize| mesh.face_material.get(face).map_or(0, |&slot| slot.min(slots as u32 - 1));
        faces.materials = (0..faces.len()).map(slot).collect();
        let material_slots = renumber_materials(&mut faces.materials, slots);
        Ok(Self { positions: mesh.vertices.iter().map(vector).collect(), faces, colors, material_slots })
    }

    pub fn into_raw_mesh(self) -> RawMesh {
        let Self { mut positions, mut faces, colors, .. } = self;
        if !colors.is_empty() {
            color_corners(&mut positions, &mut faces, colors);
        }
        RawMesh::new(positions, faces)
    }

    /// Also gives the file's vertex for each new one.
    pub fn into_bind_pose(self) -> (BindPose, Vec<usize>) {
        BindPose::from_corners(&self.positions, self.faces, &self.colors)
    }
}
