//! The parts of a game asset that engines know by name and do not draw: collision hulls, and coarser levels of detail.

use std::collections::HashSet;

use crate::text::excerpt;

/// A node, or a group of faces. Parts come after their parents.
pub struct Part<'a> {
    pub name: &'a str,
    pub parent: Option<usize>,
    /// Whether it shows geometry of its own.
    pub draws: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    CollisionHull,
    CoarserLevel,
}

impl Helper {
    /// For the list of what goes unused.
    pub fn describe(self, name: &str) -> String {
        match self {
            Self::CollisionHull => format!("collision hull {}", excerpt(name)),
            Self::CoarserLevel => format!("coarser level of detail {}", excerpt(name)),
        }
    }
}

/// For each part, the kind of helper that it is or lies within. Where that would leave nothing to draw, none is one.
pub fn among(parts: &[Part<'_>]) -> Vec<Option<Helper>> {
    let mut holds_geometry: Vec<bool> = parts.iter().map(|part| part.draws).collect();
    for (nth, part) in parts.iter().enumerate().rev() {
        if let Some(parent) = part.parent {
            holds_geometry[parent] |= holds_geometry[nth];
        }
    }
    let (mut subjects, mut finest) = (HashSet::new(), HashSet::new());
    for (part, _) in parts.iter().zip(holds_geometry).filter(|&(_, holds)| holds) {
        let name = own_name(part.name);
        let (subject, level) = level_of_detail(name).unzip();
        subjects.insert(subject.unwrap_or(name));
        // `Rock` is the finest level of `Rock_LOD1`, unless it is only the group of the levels.
        if level.map_or(part.draws && !name.is_empty(), |level| level == 0) {
            finest.insert(subject.unwrap_or(name));
        }
    }

    let mut helpers: Vec<Option<Helper>> = Vec::with_capacity(parts.len());
    for part in parts {
        let name = own_name(part.name);
        let is_coarser = level_of_detail(name).is_some_and(|(subject, level)| level > 0 && finest.contains(subject));
        let own = is_hull(name, &subjects).then_some(Helper::CollisionHull);
        let inherited = part.parent.and_then(|parent| helpers[parent]);
        helpers.push(inherited.or(own).or(is_coarser.then_some(Helper::CoarserLevel)));
    }
    if !parts.iter().zip(&helpers).any(|(part, helper)| part.draws && helper.is_none()) {
        helpers.fill(None);
    }
    helpers
}

/// Without Maya's namespace or path. It is cut short, as any number of parts may share one long name.
fn own_name(name: &str) -> &str {
    let name = &name[..name.floor_char_boundary(256)];
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// Unreal has a prefix for each of convex hull, box, sphere and capsule. Godot has suffixes.
fn is_hull(name: &str, subjects: &HashSet<&str>) -> bool {
    let (prefix, rest) = name.split_at_checked(4).unwrap_or_default();
    let is_one_of = |prefixes: [&str; 2]| prefixes.iter().any(|known| known.eq_ignore_ascii_case(prefix));
    // These two are also pistols, so they must go on with the name of what they enclose.
    let names_its_subject =
        || rest.match_indices(['_', '.']).map(|(at, _)| &rest[..at]).chain([rest]).any(|name| subjects.contains(name));
    is_one_of(["UCX_", "UBX_"])
        || is_one_of(["USP_", "UCP_"]) && names_its_subject()
        || ["-colonly", "-convcolonly"].iter().any(|suffix| name.contains(suffix))
}

/// `Rock_LOD2` is level 2 of `Rock`. Exporters may add more after the number.
fn level_of_detail(name: &str) -> Option<(&str, u32)> {
    const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
    let mut starts = name.rmatch_indices(SEPARATORS).map(|(at, _)| (at, at + 1)).chain([(0, 0)]);
    starts.find_map(|(subject_end, start)| {
        let (mark, rest) = name[start..].split_at_checked(3)?;
        let number = rest.strip_prefix('_').unwrap_or(rest).split(SEPARATORS).next()?;
        Some((&name[..subject_end], number.parse().ok().filter(|_| mark.eq_ignore_ascii_case("LOD"))?))
    })
}
