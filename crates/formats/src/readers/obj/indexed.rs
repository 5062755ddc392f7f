//! What the faces of a chunk of OBJ text name.

use softshade_core::mesh::ABSENT;

/// An index that strays far, and where it stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Extreme {
    pub reach: i64,
    pub written: i64,
    pub line: usize,
}

/// One kind of thing that faces index: `v`, `vt` or `vn`.
#[derive(Default)]
pub(super) struct Indexed {
    /// How many the chunk has so far.
    pub count: usize,
    /// The highest positive index.
    pub forward: Extreme,
    /// The negative index that reaches farthest back before this chunk.
    pub backward: Extreme,
    /// For each corner up to the last that names one, its place from 0.
    places: Vec<u32>,
    /// The corners whose places count from the chunk's first, and not the file's. Those may wrap around.
    relative: Vec<u32>,
}

impl Indexed {
    /// An index as it is written, which is 0 if it is absent.
    #[inline]
    pub fn note(&mut self, written: i64, line: usize) {
        let (extreme, reach) =
            if written < 0 { (&mut self.backward, -written - self.count as i64) } else { (&mut self.forward, written) };
        if reach > extreme.reach {
            *extreme = Extreme { reach, written, line };
        }
    }

    /// The same for the chunk's nth corner.
    #[inline]
    pub fn push(&mut self, nth: usize, written: i64, line: usize) {
        if written == 0 {
            return;
        }
        self.note(written, line);
        if written < 0 {
            self.relative.push(nth as u32);
        }
        if self.places.len() < nth {
            self.places.resize(nth, ABSENT);
        }
        self.places.push((written + if written < 0 { self.count as i64 } else { -1 }) as u32);
    }

    /// The places in the file for all of the chunk's corners, given how many of this kind come before the chunk.
    pub fn resolve(&self, earlier: usize, of_corner: &mut [u32]) {
        let (named, rest) = of_corner.split_at_mut(self.places.len());
        named.copy_from_slice(&self.places);
        rest.fill(ABSENT);
        self.relative.iter().for_each(|&nth| named[nth as usize] = named[nth as usize].wrapping_add(earlier as u32));
    }
}
