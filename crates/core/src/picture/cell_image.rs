//! A small image that is read bilinearly with one load: each cell between four texels holds all four.

use crate::simd::*;

pub(crate) struct CellImage {
    /// In texels, which is one more than in cells.
    side: usize,
    cells: Vec<Cell>,
}

/// The bits of the upper left and right texels, and then of the lower two.
pub(crate) type Cell = Float4;

/// Of a square image, row by row.
pub(crate) fn cells_of(side: usize, texels: &[u32]) -> impl Iterator<Item = Cell> {
    let rows = texels.chunks(side).zip(texels.chunks(side).skip(1));
    let pairs = rows.flat_map(|(upper, lower)| upper.windows(2).zip(lower.windows(2)));
    pairs.map(|(upper, lower)| [upper[0], upper[1], lower[0], lower[1]].map(f32::from_bits))
}

/// The four texels around each of sixteen points.
pub(crate) struct Quad<S: Simd> {
    pub texels: [U32s<S>; 4],
    /// Across and down.
    pub fractions: [F32s<S>; 2],
}

/// Where a quad lies. Finding several before any is loaded lets their waits overlap.
pub(crate) struct QuadPlace<S: Simd> {
    cells: Stored<i32>,
    fractions: [F32s<S>; 2],
}

impl<S: Simd> QuadPlace<S> {
    /// In square images with so many cells along a side, which begin at `first`. Whole coordinates are texels'
    /// centres. Any others, even NaN, are held within the outermost centres.
    #[inline(always)]
    pub fn new(first: F32s<S>, side: F32s<S>, at: [F32s<S>; 2]) -> Self {
        let at = unrolled!(2, |axis| at[axis].at_least(0.0).at_most(side));
        let [left, top] = unrolled!(2, |axis| at[axis].floor().at_most(side - 1.0));
        Self { cells: top.fma(side, left + first).to_int::<I32s<S>>().into(), fractions: [at[0] - left, at[1] - top] }
    }

    #[inline(always)]
    pub fn load(&self, simd: S, cells: &[Cell]) -> Quad<S> {
        let texels = gather!(simd, |lane| &cells[self.cells.0[lane] as u32 as usize]);
        Quad { texels: unrolled!(4, |corner| texels[corner].to_bits()), fractions: self.fractions }
    }
}

impl<S: Simd> Quad<S> {
    /// Mixes one value of each texel.
    #[inline(always)]
    pub fn mix(&self, [a, b, c, d]: [F32s<S>; 4]) -> F32s<S> {
        let [across, down] = self.fractions;
        a.lerp(b, across).lerp(c.lerp(d, across), down)
    }

    /// For texels that are floats.
    #[inline(always)]
    pub fn float(&self) -> F32s<S> {
        self.mix(unrolled!(4, |corner| self.texels[corner].bitcast()))
    }
}

impl CellImage {
    pub fn new(side: usize, texels: &[u32]) -> Self {
        Self { side, cells: cells_of(side, texels).collect() }
    }

    /// Coordinates run from 0 at the first texel's centre to 1 at the last's.
    #[inline(always)]
    pub fn quad<S: Simd>(&self, simd: S, [x, y]: [F32s<S>; 2]) -> Quad<S> {
        let cells = F32s::splat(simd, (self.side - 1) as f32);
        QuadPlace::new(F32s::splat(simd, 0.0), cells, [x * cells, y * cells]).load(simd, &self.cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_read_back_and_held_at_its_edges() {
        let plane = |x: f32, y: f32| 2.0 * x - y;
        let texels = Vec::from_iter((0..25).map(|nth| plane((nth % 5) as f32, (nth / 5) as f32).to_bits()));
        let (image, at) = (CellImage::new(5, &texels), |lane: usize| [0.375 * lane as f32, 2.75 - 0.25 * lane as f32]);
        for cpu in Cpu::available() {
            let found = dispatch!(cpu, simd => {
                image.quad(simd, [0, 1].map(|axis| F32s::from_fn(simd, |lane| at(lane)[axis] / 4.0))).float().to_array()
            });
            assert_eq!(found, std::array::from_fn(|lane| plane(at(lane)[0].min(4.0), at(lane)[1].max(0.0))));
        }
    }
}
