//! An OBJ's objects and groups, whose names may tell that they are not to be drawn.

use std::collections::HashSet;

use softshade_core::mesh::Faces;

use super::filter::Chunk;
use crate::asset::game_helpers::{self, Part};

/// An `o` or `g` line.
pub(super) struct Group {
    /// In its chunk.
    pub first_face: usize,
    pub name: String,
    pub is_object: bool,
}

/// Takes out the faces of collision hulls and coarser levels of detail, and says which those were.
pub(super) fn leave_out_helpers(faces: &mut Faces, chunks: &[Chunk]) -> Vec<String> {
    let (mut parts, mut starts) = (vec![Part { name: "", parent: None, draws: false }], vec![0]);
    let (mut earlier, mut object) = (0, None);
    // The last chunk holds the lines and points.
    for chunk in &chunks[..chunks.len() - 1] {
        for Group { first_face, name, is_object } in &chunk.groups {
            parts.push(Part { name, parent: object.filter(|_| !is_object), draws: false });
            starts.push(earlier + first_face);
            object = if *is_object { Some(parts.len() - 1) } else { object };
        }
        earlier += chunk.faces.len();
    }
    starts.push(earlier);
    parts.iter_mut().zip(starts.windows(2)).for_each(|(part, run)| part.draws = run[0] < run[1]);

    let helpers = game_helpers::among(&parts);
    let is_first = |part: &Part<'_>| part.parent.is_none_or(|parent| helpers[parent].is_none());
    let named = parts.iter().zip(&helpers).filter(|(part, _)| is_first(part));
    let (mut unused, mut seen) =
        (Vec::from_iter(named.filter_map(|(part, &it)| Some(it?.describe(part.name)))), HashSet::new());
    unused.retain(|words| seen.insert(words.clone()));
    if !unused.is_empty() {
        let kept =
            starts.windows(2).zip(&helpers).filter(|(_, helper)| helper.is_none()).flat_map(|(run, _)| run[0]..run[1]);
        *faces = faces.only(&Vec::from_iter(kept.chain(earlier..faces.len())));
    }
    unused
}
