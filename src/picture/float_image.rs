//! A grid of four floats to a texel, read bilinearly at sixteen points.

use crate::simd::*;

pub(crate) struct FloatImage {
    pub width: usize,
    /// Row by row.
    pub texels: Vec<Float4>,
}

impl FloatImage {
    pub fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    /// Whole coordinates are texels' centres. Any others, even NaN, are held within the outermost centres.
    #[simd]
    pub fn bilinear<S: Simd>(&self, simd: S, x: F32s<S>, y: F32s<S>) -> [F32s<S>; 4] {
        let (last_column, last_row) = ((self.width - 1) as f32, (self.height() - 1) as f32);
        let (x, y) = (x.at_least(0.0).at_most(last_column), y.at_least(0.0).at_most(last_row));
        let (left, top) = (x.floor().at_most(last_column - 1.0), y.floor().at_most(last_row - 1.0));
        let first = Stored::from(top.to_int::<I32s<S>>() * self.width as i32 + left.to_int::<I32s<S>>());
        let mut rows = [[x; 4]; 2];
        for (row, texels) in rows.iter_mut().zip([&self.texels[..], &self.texels[self.width..]]) {
            let mut pair = [[x; 4]; 2];
            gather_several(
                simd,
                &mut pair,
                #[inline(always)]
                |lane| texels[first.0[lane] as u32 as usize..].first_chunk().expect("a texel lies to its right"),
            );
            *row = unrolled!(4, |part| (pair[1][part] - pair[0][part]).fma(x - left, pair[0][part]));
        }
        unrolled!(4, |part| (rows[1][part] - rows[0][part]).fma(y - top, rows[0][part]))
    }
}
