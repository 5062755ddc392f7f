//! A picture of floats at every scale, for light beyond white.

use crate::parallel;
use crate::render::surface::Footprint;
use crate::simd::*;

/// Each level's size and rows, largest first. Alpha is premultiplied.
pub(crate) struct Pyramid(Vec<([usize; 2], Vec<Float4>)>);

impl Pyramid {
    pub(super) fn new(size: [u32; 2], pixels: Vec<Float4>) -> Self {
        let mut levels = vec![(size.map(|side| side as usize), pixels)];
        while let Some((size @ [width, height], pixels)) = levels.last().filter(|(size, _)| *size != [1, 1]) {
            let half @ [across, down] = size.map(|side| side.div_ceil(2));
            let mean = |nth: usize| {
                let at = |right: usize, lower: usize| {
                    pixels[(2 * (nth / across) + lower).min(height - 1) * width
                        + (2 * (nth % across) + right).min(width - 1)]
                };
                let [a, b, c, d] = [at(0, 0), at(1, 0), at(0, 1), at(1, 1)];
                [0, 1, 2, 3].map(|part| 0.25 * ((a[part] + b[part]) + (c[part] + d[part])))
            };
            levels.push((half, parallel::from_fn(across * down, mean)));
        }
        Self(levels)
    }

    /// Trilinear, for taps that are alike in size.
    #[simd]
    pub(super) fn mean_of_taps<S: Simd>(&self, simd: S, taps: &[Footprint<S>]) -> [F32s<S>; 4] {
        let [width, height] = self.0[0].0.map(|side| side as f32);
        let texels = (taps[0].ddx[0] * width).at_least(taps[0].ddy[1] * height).at_least(1.0);
        let (level, mut sum) = (log2(texels).at_most((self.0.len() - 1) as f32), [F32s::splat(simd, 0.0); 4]);
        for (number, (size, pixels)) in self.0.iter().enumerate() {
            let weight = (-(level - number as f32).abs() + 1.0).at_least(0.0) / taps.len() as f32;
            for tap in taps.iter().filter(|_| weight.simd_gt(0.0).any_true()) {
                let scale = ((1 << number) as f32).recip();
                let at = [tap.uv[0] * width, tap.uv[1].fma(-height, height)];
                let [x, y] =
                    unrolled!(2, |axis| at[axis].fma(scale, -0.5).at_least(0.0).at_most((size[axis] - 1) as f32));
                let [left, top] = unrolled!(2, |axis| Stored::from([x, y][axis].floor().to_int::<I32s<S>>()));
                for [right, lower] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                    let parts = gather!(simd, |lane| {
                        let [column, row] = [left.0[lane] as usize + right, top.0[lane] as usize + lower];
                        &pixels[row.min(size[1] - 1) * size[0] + column.min(size[0] - 1)]
                    });
                    let share = (x - x.floor() - (1 - right) as f32).abs() * (y - y.floor() - (1 - lower) as f32).abs();
                    sum = unrolled!(4, |part| parts[part].fma(share * weight, sum[part]));
                }
            }
        }
        sum
    }
}
