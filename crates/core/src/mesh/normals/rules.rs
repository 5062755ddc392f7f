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

/// One for each face, or just one where all faces have the same, as in most meshes.
pub(super) struct Rules(Vec<Rule>);

impl Rules {
    pub fn all(rule: Rule) -> Self {
        Self(vec![rule])
    }

    pub fn any(&self, test: impl Fn(Rule) -> bool) -> bool {
        self.0.iter().copied().any(test)
    }
}

impl std::ops::Index<usize> for Rules {
    type Output = Rule;

    #[inline]
    fn index(&self, face: usize) -> &Rule {
        &self.0[face.min(self.0.len() - 1)]
    }
}

pub(super) fn rules(faces: &Faces, options: NormalOptions) -> Rules {
    let generate_all = options != NormalOptions::default();
    let rule = |face| match (faces.primitive(face), faces.has_usable_normals(face)) {
        (Primitive::Triangle, _) if generate_all => Rule::Generate(Smoothing::Unspecified),
        (_, true) => Rule::Keep,
        (Primitive::Triangle, false) => Rule::Generate(faces.smoothing(face)),
        (Primitive::Line | Primitive::Point, false) => Rule::Unlit,
    };
    let first = rule(0);
    let differ = parallel::map_runs(faces.len(), |run| run.map(rule).any(|other| other != first)).contains(&true);
    if differ { Rules(parallel::flat_map(faces.len(), |face| [rule(face)])) } else { Rules::all(first) }
}
