//! A mesh as a reader has it.

use std::path::Path;

use glam::{DVec3, Vec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Faces, Mesh};
use softshade_core::scene::Object;

use crate::files::Files;

pub(super) fn nothing_to_draw(path: &Path) -> Error {
    Error::malformed(path, None, "has nothing to draw")
}

/// Before it is triangulated and clustered. Every index in `faces` must be in range.
pub struct RawMesh {
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    pub faces: Faces,
}

impl RawMesh {
    /// Keeps the detail of positions that lie far from zero.
    pub fn new(positions: Vec<DVec3>, faces: Faces) -> Self {
        let (origin, positions) = Mesh::about_origin(&positions);
        Self { origin, positions, faces }
    }

    /// How many faces will be left out for a position that is not finite.
    pub fn unusable_faces(&self) -> usize {
        let unusable = |vertex: &u32| !self.positions[*vertex as usize].is_finite();
        if self.positions.iter().all(|position| position.is_finite()) {
            return 0;
        }
        (0..self.faces.len()).filter(|&face| self.faces.vertices(face).iter().any(unusable)).count()
    }

    /// Takes the points at zero out of a cloud that lies far from there, and counts them. The others keep their numbers.
    fn skip_no_returns(&mut self) -> usize {
        if self.origin == DVec3::ZERO {
            return 0;
        }
        let zero = (-self.origin).as_vec3();
        self.positions.iter_mut().filter(|position| **position == zero).map(|position| *position = Vec3::NAN).count()
    }

    /// `None` if no face can be drawn.
    pub fn build(self) -> Result<Option<Mesh>> {
        match Mesh::from_faces(self.origin, self.positions, self.faces) {
            Err(lack @ Error::OutOfMemory { .. }) => Err(lack),
            mesh => Ok(mesh.ok()),
        }
    }

    /// The one object of a file that holds one mesh.
    pub fn into_object(self, files: &mut Files, path: &Path) -> Result<Object> {
        self.checked(files, path)?.into_named_object(path)
    }

    /// Counts it against the limits, and warns of what will be left out.
    pub fn checked(mut self, files: &mut Files, path: &Path) -> Result<Self> {
        let primitives =
            (0..self.faces.len()).map(|face| self.faces.corners(face).len().saturating_sub(2).max(1) as u64);
        files.count_triangles(path, primitives.sum())?;
        if self.faces.len() == self.faces.vertex_of_corner.len() {
            files.warn(path, "skipped a point whose position is missing or not a finite number", self.unusable_faces());
            files.warn(path, "skipped a point at 0 0 0, which a scanner writes for no return", self.skip_no_returns());
        } else {
            files.warn_of_unusable_faces(path, self.unusable_faces());
        }
        Ok(self)
    }

    /// Once it is checked.
    pub fn into_named_object(self, path: &Path) -> Result<Object> {
        let mesh = self.build()?.ok_or_else(|| nothing_to_draw(path))?;
        Ok(Object { name: path.file_name().unwrap_or_default().to_string_lossy().into(), ..Object::new(mesh) })
    }
}

/// Closes the gaps between material numbers, all under `count`, and gives each new number's old one.
/// Every instance of an object holds a list of materials, which should be no longer than it need be.
pub fn renumber_materials(of_face: &mut [u32], count: usize) -> Vec<usize> {
    let mut is_used = vec![false; count];
    of_face.iter().for_each(|&old| is_used[old as usize] = true);
    let used: Vec<usize> = (0..count).filter(|&old| is_used[old]).collect();
    if used.len() < count {
        of_face.iter_mut().for_each(|number| *number = used.partition_point(|&old| old < *number as usize) as u32);
    }
    used
}
