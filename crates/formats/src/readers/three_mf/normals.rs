//! The normals of triangles that are about to be cut up.

use glam::{DVec3, Vec3};
use softshade_core::mesh::{Faces, NormalOptions};

use crate::asset::RawMesh;

/// By triangle. Normals made from the pieces would be flat within each triangle, and show facets along each cut.
pub(super) fn uncut_normals(positions: &[DVec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<[Vec3; 3]> {
    let faces = Faces { default_crease_angle: Faces::CAD_CREASE_ANGLE, ..Faces::from_polygons(triangles) };
    let mut of_triangle = vec![[Vec3::Z; 3]; faces.len()];
    let mesh = RawMesh::new(positions.into(), faces).build().ok().flatten();
    if let Some((normals, mesh)) = mesh.and_then(|mesh| Some((mesh.normals(NormalOptions::default()).ok()?, mesh))) {
        mesh.triangles().enumerate().for_each(|(nth, drawn)| of_triangle[drawn.face] = normals.at_corners(nth));
    }
    of_triangle
}
