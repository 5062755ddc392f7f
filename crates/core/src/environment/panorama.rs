//! Radiance by longitude and latitude.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::parallel;
use crate::picture::FloatImage;
use crate::simd::*;

/// Keeps sums over a whole map finite. The sun is about 1e5 in the usual maps.
const BRIGHTEST: f32 = 1e9;
const GREATEST_HALF: f32 = 65504.0;

/// Each row has the far side's texel at either end, and the last row comes twice, so that any four can be mixed.
pub(crate) struct Panorama(FloatImage);

impl Panorama {
    pub(super) fn new(width: usize, radiance: &[[f32; 3]]) -> Self {
        let (stride, height) = (width + 2, radiance.len() / width);
        let mut texels = vec![[0.0; 4]; stride * (height + 1)];
        // A sun that overflowed its file's numbers was at least as bright as they go.
        let greatest = |parts: &[f32]| parts.iter().copied().filter(|part| part.is_finite()).fold(0.0, f32::max);
        let brightest = greatest(&parallel::map(radiance.chunks(width), |row| greatest(row.as_flattened())));
        let brightest = brightest.clamp(GREATEST_HALF, BRIGHTEST);
        parallel::for_each(texels.chunks_mut(stride).zip(radiance.chunks(width)), |(row, pixels)| {
            for (texel, pixel) in row[1..].iter_mut().zip(pixels) {
                let [red, green, blue] = pixel.map(|part| if part > 0.0 { part.min(brightest) } else { 0.0 });
                *texel = [red, green, blue, 0.0];
            }
            (row[0], row[width + 1]) = (row[width], row[1]);
        });
        texels.copy_within(stride * (height - 1)..stride * height, stride * height);
        Self(FloatImage { width: stride, texels })
    }

    pub(super) fn size(&self) -> [usize; 2] {
        [self.0.width - 2, self.0.height() - 1]
    }

    pub(super) fn pixels(&self) -> impl Iterator<Item = [f32; 3]> {
        let [width, height] = self.size();
        let rows = self.0.texels.chunks(self.0.width).take(height);
        rows.flat_map(move |row| row[1..=width].iter().map(|&[red, green, blue, _]| [red, green, blue]))
    }

    /// Box-filtered by whole factors to under twice this width and half that height, if it is larger.
    pub(super) fn reduced(&self, least_width: usize) -> Option<Self> {
        let [width, height] = self.size();
        let [new_width, new_height] =
            [(width, least_width), (height, least_width / 2)].map(|(side, least)| side / (side / least).max(1));
        let mean = |nth: usize| {
            let (x, y) = (nth % new_width, nth / new_width);
            let (columns, rows) = (
                x * width / new_width..(x + 1) * width / new_width,
                y * height / new_height..(y + 1) * height / new_height,
            );
            let count = (columns.len() * rows.len()) as f32;
            let under = rows.flat_map(|row| &self.0.texels[row * self.0.width + 1..][columns.clone()]);
            (under.map(|texel| Vec3::from_slice(texel)).sum::<Vec3>() / count).to_array()
        };
        ([new_width, new_height] != [width, height])
            .then(|| Self::new(new_width, &parallel::from_fn(new_width * new_height, mean)))
    }

    /// Directions may have any length.
    #[simd]
    pub fn radiance<S: Simd>(&self, simd: S, Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
        let [width, height] = self.size().map(|side| side as f32);
        let column = atan2(z, x).fma(width / TAU, width / 2.0 + 0.5);
        let row = atan2(x.fma(x, z * z).sqrt(), y).fma(height / PI, -0.5);
        Vec3s::truncate(self.0.bilinear(simd, column, row))
    }
}
