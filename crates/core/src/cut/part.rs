//! What a section makes of an object, and the way back to that object's numbers.

use glam::{Mat3, Vec3};

use crate::mesh::{Mesh, NormalOptions, Provenance};
use crate::scene::{ColorBy, Cull, Object};

/// One object of the scene that is drawn.
pub(crate) struct Part {
    /// The place of the object that it comes from.
    pub source: u32,
    pub(super) kind: PartKind,
}

pub(super) enum PartKind {
    Whole,
    /// `is_open` if the cut goes through a surface that gets no cap, and so lays its back bare.
    Clipped {
        mesh: Mesh,
        is_open: bool,
        color_by: Option<ColorBy>,
        provenance: Box<Provenance>,
    },
    Cap {
        object: Box<Object>,
        outline: Vec<[Vec3; 2]>,
    },
}

impl Part {
    /// All that the cut does not depend on comes from the source as it is now.
    pub(super) fn object(&self, source: &Object) -> Object {
        match &self.kind {
            PartKind::Whole => source.clone(),
            PartKind::Clipped { mesh, color_by, is_open, .. } => {
                let cull = if *is_open { Cull::None } else { source.cull };
                let (mesh, color_by) = (mesh.clone(), color_by.clone());
                Object { mesh, color_by, cull, normals: NormalOptions::default(), ..source.clone() }
            }
            PartKind::Cap { object, .. } => {
                let &Object { shading, visible, label, casts_shadow, casts_reflection, .. } = source;
                Object { shading, visible, label, casts_shadow, casts_reflection, ..(**object).clone() }
            }
        }
    }

    /// A cap's, in its mesh's own positions.
    pub fn outline(&self) -> Option<&[[Vec3; 2]]> {
        if let PartKind::Cap { outline, .. } = &self.kind { Some(outline) } else { None }
    }

    /// The source's face that one of this part's lies in. A cap lies in none.
    pub fn source_face(&self, face: u32) -> Option<u32> {
        match &self.kind {
            PartKind::Whole => Some(face),
            PartKind::Clipped { provenance, .. } => Some(provenance.faces[face as usize]),
            PartKind::Cap { .. } => None,
        }
    }

    /// The source's triangle that one of this part's lies in, both in file order. A cap lies in none.
    pub fn source_triangle(&self, triangle: u32) -> Option<u32> {
        match &self.kind {
            PartKind::Whole => Some(triangle),
            PartKind::Clipped { provenance, .. } => Some(provenance.triangle(triangle)),
            PartKind::Cap { .. } => None,
        }
    }

    /// From barycentric weights in a triangle to those in the source's, where they differ. A cap has 1, 0, 0.
    pub fn source_weights(&self, triangle: u32) -> Option<Mat3> {
        match &self.kind {
            PartKind::Whole => None,
            PartKind::Clipped { provenance, .. } => provenance.weights(triangle),
            PartKind::Cap { .. } => Some(Mat3::from_cols(Vec3::X, Vec3::X, Vec3::X)),
        }
    }
}
