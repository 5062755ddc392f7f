//! The surfels, and finding one.

use glam::{DVec3, Vec3};

use super::columns::{axis_and_place, column_number};
use crate::render::effects::sky::{Lattice, Links, Receiver, SideLight, WHOLE};
use crate::simd::{Float4, unrolled};

pub(crate) struct Surfels {
    pub(super) lattice: Lattice,
    /// Where each column's begin in the other lists, and then their number.
    pub(super) starts: Vec<u32>,
    /// Rising within a column.
    pub(super) heights: Vec<f32>,
    pub(super) links: Vec<Links>,
    /// On the side that faces up the column, and on the other.
    pub(super) lights: Vec<[SideLight; 2]>,
    pub bounced: Bounced,
}

/// For both sides of each surfel. Any of these may be empty, and all are where light does not bounce.
///
/// 1. The mean radiance of the surfaces that it sees.
/// 2. The radiance that a mirror there would most likely show of those.
/// 3. The irradiance over π from bright emitters, which is then no part of the others.
pub(crate) type Bounced = [Vec<[Float4; 2]>; 3];

impl Surfels {
    pub fn links(&self) -> &[Links] {
        &self.links
    }

    /// Its neighbours and, where those end, the surfel that carries its surface on along another axis.
    pub fn touching(&self, own: usize, receivers: &[Receiver]) -> impl Iterator<Item = usize> {
        let (Receiver { position, face_normal, .. }, links) =
            (receivers[own], unrolled!(4, |nth| self.links[own][nth] as usize));
        let along = move |axis: usize| {
            let is_steep = face_normal[axis].abs() > 0.6 * face_normal.abs().max_element();
            let (other, _) = is_steep.then(|| self.side_along(axis, position.as_dvec3(), face_normal.as_dvec3()))??;
            let way = receivers[other].position - position;
            (way.dot(face_normal).abs() < 0.3 && receivers[other].face_normal.dot(face_normal).abs() > 0.7)
                .then_some(other)
        };
        let axes = if links.contains(&own) { 0..3 } else { 0..0 };
        links.into_iter().chain(axes.filter_map(along))
    }

    /// From sky space to the lattice's coordinates.
    pub fn place_of(&self, position: DVec3) -> DVec3 {
        unrolled!(3, |axis| self.lattice.coordinate(axis, position[axis])).into()
    }

    /// The share of the sky's light that arrives.
    pub fn sky(&self, surfel: usize, side: usize) -> Vec3 {
        let [red, green, blue, ..] = self.lights[surfel][side];
        (1.0 - Vec3::new(red.into(), green.into(), blue.into()) / WHOLE).clamp(Vec3::ZERO, Vec3::ONE)
    }

    /// The share of the view that surfaces cover.
    pub fn cover(&self, surfel: usize, side: usize) -> f32 {
        (f32::from(self.lights[surfel][side][7]) / WHOLE).clamp(0.0, 1.0)
    }

    /// For each, a number that it shares with those in its square of so many columns a side.
    pub fn squares(&self, width: usize) -> Vec<u32> {
        let mut squares = Vec::with_capacity(self.heights.len());
        for (column, ends) in (0..).zip(self.starts.windows(2)).filter(|(_, ends)| ends[0] < ends[1]) {
            let (axis, place) = axis_and_place(self.lattice.side, column);
            squares.resize(ends[1] as usize, column_number(self.lattice.side, axis, place.map(|line| line / width)));
        }
        squares
    }

    /// The nearest to a point of sky space, and its side that a normal points to.
    pub fn side_at(&self, position: DVec3, normal: DVec3) -> Option<(usize, usize)> {
        self.side_along(normal.abs().max_position(), position, normal)
    }

    fn side_along(&self, axis: usize, position: DVec3, normal: DVec3) -> Option<(usize, usize)> {
        let (at, across) = (self.place_of(position), [(axis + 1) % 3, (axis + 2) % 3]);
        let place =
            unrolled!(2, |nth| ((at[across[nth]] + 0.5) as i32).clamp(0, self.lattice.side as i32 - 1) as usize);
        let rise: f64 = (0..2).map(|nth| normal[across[nth]] * (at[across[nth]] - place[nth] as f64)).sum();
        let column = column_number(self.lattice.side, axis, place) as usize;
        Some((self.nearest(column, (at[axis] + rise / normal[axis]) as f32)?, (normal[axis] < 0.0).into()))
    }

    #[inline(always)]
    pub(super) fn nearest(&self, column: usize, height: f32) -> Option<usize> {
        const FARTHEST: f32 = 4.0;
        let (start, end) = (self.starts[column] as usize, self.starts[column + 1] as usize);
        let (heights, mut nth) = (&self.heights[start..end], 0);
        // A binary search for the last that is nearer than the one before it.
        let mut count = heights.len();
        while count > 1 {
            let probe = nth + count / 2;
            nth = std::hint::select_unpredictable(heights[probe - 1] + heights[probe] < 2.0 * height, probe, nth);
            count -= count / 2;
        }
        ((heights.get(nth)? - height).abs() < FARTHEST).then_some(start + nth)
    }
}
