//! Deciding, face by face, where normals come from.

use super::options::NormalOptions;
use crate::mesh::{Faces, Primitive, Smoothing};
use crate::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// Take the file's normals.
    Keep,
    Generate(Smoothing),
    /// A stroke without normals needs none.
    Unlit,
}

impl Rule {
    pub fn generates(self) -> bool {
        matches!(self, Self::Generate(_))
    }
}

pub(super) fn rules(faces: &Faces, options: NormalOptions) -> Vec<Rule> {
    let generate_all = options != NormalOptions::default();
    let rule = |face| match (faces.primitive(face), faces.has_usable_normals(face)) {
        (Primitive::Triangle, _) if generate_all => Rule::Generate(Smoothing::Unspecified),
        (_, true) => Rule::Keep,
        (Primitive::Triangle, false) => Rule::Generate(faces.smoothing(face)),
        (Primitive::Line | Primitive::Point, false) => Rule::Unlit,
    };
    parallel::flat_map(faces.len(), |face| [rule(face)])
}
