//! What the faces of a chunk of OBJ text name.

use std::ops::Range;

/// An index that strays far, and where it stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Extreme {
    pub reach: i64,
    pub written: i64,
    pub line: usize,
}

/// One kind of thing that faces index: `v`, `vt` or `vn`.
#[derive(Clone, Copy, Default)]
pub(super) struct Indexed {
    pub count: usize,
    /// The highest positive index.
    pub forward: Extreme,
    /// The negative index that reaches farthest back before this chunk.
    pub backward: Extreme,
    /// The lowest positive index.
    pub lowest: Option<i64>,
    /// Of the positive indices.
    pub pages: Pages,
    pub counts_back: bool,
}

impl Indexed {
    /// The places in the file, from 0, among which lies all that the chunk names outside itself.
    pub fn named(&self, first_held: i64) -> Range<i64> {
        let forward = self.lowest.map(|lowest| lowest - 1..self.forward.reach);
        let backward = (self.backward.reach > 0).then(|| first_held - self.backward.reach..first_held);
        forward.into_iter().chain(backward).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    }

    pub fn note(&mut self, written: i64, line: usize) {
        if written > 0 {
            self.lowest = Some(self.lowest.map_or(written, |lowest| lowest.min(written)));
            self.pages.add(written - 1);
        }
        self.counts_back |= written < 0;
        let (extreme, reach) =
            if written < 0 { (&mut self.backward, -written - self.count as i64) } else { (&mut self.forward, written) };
        if reach > extreme.reach {
            *extreme = Extreme { reach, written, line };
        }
    }
}

/// A rough set of places. A closed surface ends on the vertices that it began with, which no range can tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Pages([u64; 16]);

impl Pages {
    const PLACES: usize = 1 << 13;

    fn word_and_bit(&self, page: usize) -> (usize, u64) {
        (page / 64 % self.0.len(), 1 << (page % 64))
    }

    fn add(&mut self, place: i64) {
        let (word, bit) = self.word_and_bit(place as usize / Self::PLACES);
        self.0[word] |= bit;
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn may_hold_any(&self, places: &Range<i64>) -> bool {
        let pages = places.start as usize / Self::PLACES..(places.end as usize).div_ceil(Self::PLACES);
        pages.map(|page| self.word_and_bit(page)).any(|(word, bit)| self.0[word] & bit != 0)
    }
}
