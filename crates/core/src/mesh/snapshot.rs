//! A mesh as bytes: what it was made from. Triangles, clusters and normals are made again, the same.

use glam::{DVec3, Vec2, Vec3};

use super::builder::check_faces;
use super::{ABSENT, CornerAttribute, Deformation, Faces, Mesh, Smoothing};
use crate::error::Result;
use crate::snapshot::{self, Reader, Snapshot, Writer, damaged, snapshot};

impl Mesh {
    /// All of the mesh, for handing to another process. Only the same version of softshade reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        snapshot::to_bytes("mesh", self)
    }

    /// A mesh that draws exactly like the one that gave [these bytes](Self::to_bytes).
    ///
    /// # Errors
    /// If they are from another version, cut short, or not those of a sound mesh.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        snapshot::from_bytes("mesh", bytes)
    }
}

type CornerNormals = CornerAttribute<Vec3>;
type CornerUvs = CornerAttribute<Vec2>;

snapshot!(struct CornerNormals { values, of_corner });
snapshot!(struct CornerUvs { values, of_corner });
snapshot!(
    enum Smoothing {
        Unspecified,
        Faceted,
        Group(number),
    }
);
snapshot!(struct Faces {
    starts, vertex_of_corner, normals, uvs, second_uvs, colors, tangents, materials, smoothing, default_crease_angle,
    properties, file_order, trusts_normals, splats, are_cad_patches,
});

impl Snapshot for Mesh {
    fn write(&self, writer: &mut Writer) {
        let Some(deformed) = &self.0.deformed else {
            false.write(writer);
            return write_at_rest(self, writer);
        };
        true.write(writer);
        writer.shared(&*self.0, |writer| {
            write_at_rest(&deformed.rest_pose, writer);
            self.0.origin.write(writer);
            self.0.positions.write(writer);
            deformed.normals.as_deref().cloned().write(writer);
            deformed.tangents.as_deref().cloned().write(writer);
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        if !reader.read::<bool>()? {
            return read_at_rest(reader);
        }
        reader.shared(|reader| {
            let (mesh, origin, positions) = (read_at_rest(reader)?, read_origin(reader)?, reader.read()?);
            let deformation =
                Deformation { mesh, origin, positions, normals: reader.read()?, tangents: reader.read()? };
            deformation.check(deformation.mesh.0.positions.len())?;
            deformation.finish()
        })
    }
}

fn write_at_rest(mesh: &Mesh, writer: &mut Writer) {
    writer.shared(&*mesh.0, |writer| {
        mesh.0.origin.write(writer);
        mesh.0.positions.write(writer);
        mesh.0.topology.faces.write(writer);
    });
}

fn read_at_rest(reader: &mut Reader<'_>) -> Result<Mesh> {
    reader.shared(|reader| {
        let (origin, positions, faces): (_, Vec<Vec3>, Faces) = (read_origin(reader)?, reader.read()?, reader.read()?);
        if faces.are_sound(positions.len()) { Mesh::from_faces(origin, positions, faces) } else { Err(damaged()) }
    })
}

fn read_origin(reader: &mut Reader<'_>) -> Result<DVec3> {
    Some(reader.read::<DVec3>()?).filter(|origin| origin.is_finite()).ok_or_else(damaged)
}

impl Faces {
    /// All that the loaders and the builder make sure of, for so many vertices.
    pub fn are_sound(&self, vertices: usize) -> bool {
        lists_agree(self, vertices)
            && check_faces(self, vertices).is_ok()
            && self.splats.iter().all(|splats| splats.are_sound(vertices))
            && self.file_order.iter().all(|order| order.is_sound(vertices))
    }
}

fn lists_agree(faces: &Faces, vertices: usize) -> bool {
    /// A cluster's sort key keeps five flags beside the number.
    const MOST_MATERIALS: u32 = 1 << 27;
    let Faces { starts, vertex_of_corner, normals, uvs, second_uvs, colors, tangents, materials, smoothing, .. } =
        faces;
    let corners = vertex_of_corner.len();
    let none_or = |length: usize, all: usize| length == 0 || length == all;
    let numbers_agree = |of_corner: &[u32], values: usize| {
        none_or(of_corner.len(), corners) && of_corner.iter().all(|&nth| nth == ABSENT || (nth as usize) < values)
    };
    starts.first() == Some(&0)
        && starts.is_sorted()
        && starts[faces.len()] as usize == corners
        && numbers_agree(&normals.of_corner, normals.values.len())
        && numbers_agree(&uvs.of_corner, uvs.values.len())
        && [second_uvs.len(), colors.len(), tangents.len()].into_iter().all(|length| none_or(length, vertices))
        && [materials.len(), smoothing.len()].into_iter().all(|length| length <= faces.len())
        && colors.as_flattened().iter().all(|part| (0.0..=1.0).contains(part))
        && materials.iter().all(|&material| material < MOST_MATERIALS)
        && (0.0..=180.0).contains(&faces.default_crease_angle)
}
