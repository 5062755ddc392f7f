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
        let places = top.to_int::<I32s<S>>() * self.width as i32 + left.to_int::<I32s<S>>();
        // The image from each corner of a cell. They are of equal length, so that one bounds check serves all.
        let (cells, upper, lower) = (self.texels.len() - self.width - 1, &self.texels[..], &self.texels[self.width..]);
        let corners = [&upper[..cells], &upper[1..][..cells], &lower[..cells], &lower[1..][..cells]];

        // On a smooth surface, neighbours mostly fall in one cell.
        if places.simd_eq(places[0]).all_true() {
            let texels = unrolled!(4, |nth| splat_float4(simd, corners[nth][places[0] as usize]));
            return unrolled!(4, |part| mix(unrolled!(4, |nth| texels[nth][part]), x - left, y - top));
        }

        // Otherwise whole texels are mixed, four to a vector, and so only the result has to be transposed.
        let (across, down) = (transpose(simd, [x - left; 4]), transpose(simd, [y - top; 4]));
        let (places, mut mixed) = (Stored::from(places), across);
        for (row, mixed) in mixed.iter_mut().enumerate() {
            let [i, j, k, l] = unrolled!(4, |nth| places.0[row + 4 * nth] as u32 as usize);
            let texels = unrolled!(4, |nth| {
                let texels = corners[nth];
                join(simd, [&texels[i], &texels[j], &texels[k], &texels[l]])
            });
            *mixed = mix(texels, across[row], down[row]);
        }
        transpose(simd, mixed)
    }
}

#[inline(always)]
fn mix<S: Simd>([a, b, c, d]: [F32s<S>; 4], across: F32s<S>, down: F32s<S>) -> F32s<S> {
    a.lerp(b, across).lerp(c.lerp(d, across), down)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_read_back_whether_or_not_the_lanes_share_a_cell() {
        let plane = |x: f32, y: f32| [x, y, 2.0 * x - y, 1.0];
        let image =
            FloatImage { width: 5, texels: (0..20).map(|nth| plane((nth % 5) as f32, (nth / 5) as f32)).collect() };
        for (cpu, step) in Cpu::available().flat_map(|cpu| [(cpu, 1.0 / 32.0), (cpu, 0.375)]) {
            let at = |lane: usize| [1.0 + step * lane as f32, 2.75 - step * lane as f32];
            let found = dispatch!(cpu, simd => {
                let [x, y] = [0, 1].map(|axis| F32s::from_fn(simd, |lane| at(lane)[axis]));
                interleave(image.bilinear(simd, x, y).map(|part| part.to_array()))
            });
            assert_eq!(found, std::array::from_fn(|lane| plane(at(lane)[0].min(4.0), at(lane)[1].max(0.0))));
        }
    }
}
