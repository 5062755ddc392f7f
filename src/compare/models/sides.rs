//! The directions that two models are seen from, and which of them show a change best.

use std::fmt;

use glam::DVec3;

use crate::angle;
use crate::scene::Camera;

/// The box around the models is cut into so many cells along each axis, to tell one change from another.
const CELLS_ACROSS: usize = 6;
const MOST_SHOWN: usize = 4;

/// A face, edge or corner of a cube: -1, 0 or 1 toward each of the top, the front and the right.
#[derive(Clone, Copy)]
pub(super) struct Side([i8; 3]);

impl Side {
    pub const THREE_QUARTER: Self = Self([1; 3]);

    /// All 26, from the three-quarter view on.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..27).map(|nth| [nth / 9, nth / 3 % 3, nth % 3].map(|digit| 1 - digit)).filter(|&way| way != [0; 3]).map(Self)
    }

    /// With no lens or target yet. Oblique sides are off 45°, at which a part's edges hide behind one another.
    pub fn camera(self, up: [f64; 3]) -> Camera {
        let [top, front, right] = self.0.map(f64::from);
        let (top, right) = (0.7 * top, 0.7 * right);
        let elevation = angle::atan2(top, libm::hypot(right, front));
        Camera { up, azimuth: Some(angle::atan2(right, front)), elevation: Some(elevation), ..Camera::default() }
    }

    /// A shape is easier to read from a corner than head on, and from above than from below.
    fn appeal(self) -> u64 {
        let weight = [0, 2, 3, 6][self.0.iter().filter(|&&way| way != 0).count()];
        weight * if self.0[0] < 0 { 2 } else { 3 }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = [["bottom", "top"], ["back", "front"], ["left", "right"]].into_iter().zip(self.0);
        let words = pairs.filter(|&(_, way)| way != 0).map(|(words, way)| words[usize::from(way > 0)]);
        f.write_str(&Vec::from_iter(words).join(" "))
    }
}

/// For each cell, how many pixels of one side show material added there, and how many show it removed.
pub(super) struct Sightings(Vec<[u64; 2]>);

impl Sightings {
    pub fn new() -> Self {
        Self(vec![[0; 2]; CELLS_ACROSS * CELLS_ACROSS * CELLS_ACROSS])
    }

    /// `place` runs from 0 to 1 along each axis.
    pub fn cell_of(place: DVec3) -> usize {
        let cell = |along: f64| ((along * CELLS_ACROSS as f64) as usize).min(CELLS_ACROSS - 1);
        place.to_array().into_iter().fold(0, |number, along| number * CELLS_ACROSS + cell(along))
    }

    pub fn add(&mut self, cell: usize, kind: usize) {
        self.0[cell][kind] += 1;
    }

    pub fn has(&self, kind: usize) -> bool {
        self.0.iter().any(|counts| counts[kind] > 0)
    }
}

/// A greedy cover: each time, the side that shows the most of those changes that are hardly shown yet.
pub(super) fn best(sightings: &[(Side, Sightings)]) -> Vec<Side> {
    let count = |seen: &Sightings, nth: usize| seen.0.as_flattened()[nth];
    let at_best = |nth: usize| sightings.iter().map(|(_, seen)| count(seen, nth)).max().unwrap_or(0);
    let is_shown = |seen: &Sightings, nth: usize| 4 * count(seen, nth) >= at_best(nth);
    let mut unshown =
        Vec::from_iter((0..2 * CELLS_ACROSS * CELLS_ACROSS * CELLS_ACROSS).filter(|&nth| at_best(nth) > 0));
    let mut chosen = Vec::new();
    while !unshown.is_empty() && chosen.len() < MOST_SHOWN {
        // The square root lets several small changes outweigh one large one.
        let gain = |(side, seen): &&(Side, Sightings)| {
            let shown = unshown.iter().filter(|&&nth| is_shown(seen, nth));
            side.appeal() * shown.map(|&nth| (256 * count(seen, nth)).isqrt()).sum::<u64>()
        };
        let Some((side, seen)) = sightings.iter().rev().max_by_key(gain) else { break };
        unshown.retain(|&nth| !is_shown(seen, nth));
        chosen.push(*side);
    }
    chosen
}
