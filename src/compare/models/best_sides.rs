//! Choosing the few sides that together show the changes.

use std::collections::BTreeMap;

use super::changes::Spot;
use super::sides::Side;

const MOST_SHOWN: usize = 4;
/// Spots of one kind count as one change within each cell of a grid, with so many cells along the models' diagonal.
const CELLS_ACROSS: f64 = 6.0;

/// A greedy cover: each time, the side that shows the most of those changes that are hardly shown yet.
pub(super) fn choose(spots: &[Spot], diagonal: f64) -> Vec<Side> {
    let mut changes = BTreeMap::new();
    for spot in spots {
        let cell = (spot.point * CELLS_ACROSS / diagonal).round().to_array().map(|part| part as i64);
        let areas = changes.entry((cell, spot.kind, spot.is_hidden)).or_insert([0.0; Side::COUNT]);
        areas.iter_mut().zip(spot.shown).for_each(|(area, shown)| *area += shown);
    }
    let is_shown = |areas: &[f64; Side::COUNT], side: usize| areas.iter().all(|&other| 4.0 * areas[side] >= other);
    let (sides, mut unshown, mut chosen) = (Side::all(), Vec::from_iter(changes.into_values()), Vec::new());
    while !unshown.is_empty() && chosen.len() < MOST_SHOWN {
        // The square root lets several small changes outweigh one large one.
        let gain = |side: usize| {
            let shown = unshown.iter().filter(|areas| is_shown(areas, side));
            sides[side].appeal() * shown.map(|areas| areas[side].sqrt()).sum::<f64>()
        };
        // Of sides that are about as good, the first is the most usual.
        let best = (0..Side::COUNT).fold(0, |best, side| if gain(side) > 1.1 * gain(best) { side } else { best });
        unshown.retain(|areas| !is_shown(areas, best));
        chosen.push(sides[best]);
    }
    chosen
}
