//! Mipmaps, filters and wrapping.

use glam::{DVec2, DVec4};
use softshade::{Filter, Texture, Wrap};

/// A texture: linear values and straight alpha at every scale, each with the bottom row first.
pub struct Map {
    levels: Vec<([usize; 2], Vec<DVec4>)>,
    wrap: [Wrap; 2],
    filter: Filter,
}

impl Map {
    /// Each level is half the last, rounded down, and each texel is the mean of the area under it.
    /// Alpha is stored in 11 bits, which a cut-out's threshold can tell. `decode` gives a byte's value.
    pub fn new(texture: &Texture, decode: fn(u8) -> f64) -> Self {
        let (picture, wrap, filter) = (texture.picture(), texture.wrap, texture.filter.magnified);
        let size = picture.size().map(|side| side as usize);
        let stored = |texel: DVec4| texel.with_w((texel.w * 2047.0).round() / 2047.0);
        let texel = |&[r, g, b, a]: &[u8; 4]| DVec4::new(decode(r), decode(g), decode(b), f64::from(a) / 255.0);
        let largest = (size, picture.pixels().rchunks(size[0]).flatten().map(texel).map(stored).collect());
        let halved = |(size, texels): &([usize; 2], Vec<DVec4>)| {
            let half = size.map(|side| (side / 2).max(1));
            let overlap = |axis: usize, small: usize, large: usize| {
                let scale = half[axis] as f64 / size[axis] as f64;
                let [from, to] = [large, large + 1].map(|edge| (edge as f64 * scale - small as f64).clamp(0.0, 1.0));
                to - from
            };
            let mean = |new: usize| {
                let area = |old| overlap(0, new % half[0], old % size[0]) * overlap(1, new / half[0], old / size[0]);
                texels.iter().enumerate().map(|(old, texel)| area(old) * texel).sum()
            };
            (half != *size).then(|| (half, (0..half[0] * half[1]).map(mean).map(stored).collect()))
        };
        Self { levels: std::iter::successors(Some(largest), halved).collect(), wrap, filter }
    }

    /// `gradients` are the changes in `uv` per pixel, across and down.
    pub fn sample(&self, uv: DVec2, gradients: [DVec2; 2]) -> DVec4 {
        let size = DVec2::from(self.levels[0].0.map(|side| side as f64));
        let [across, down] = gradients.map(|gradient| (gradient * size).length());
        let level = across.max(down).log2().clamp(0.0, self.levels.len() as f64 - 1.0);
        match self.filter {
            Filter::Nearest => self.texel(0, (uv * size).floor()),
            Filter::Bilinear => self.bilinear(0, uv),
            _ => self.bilinear(level as usize, uv).lerp(self.bilinear(level.ceil() as usize, uv), level.fract()),
        }
    }

    fn bilinear(&self, level: usize, uv: DVec2) -> DVec4 {
        let place = uv * DVec2::from(self.levels[level].0.map(|side| side as f64)) - 0.5;
        let (first, weights) = (place.floor(), place.fract_gl());
        let row = |left: DVec2| self.texel(level, left).lerp(self.texel(level, left + DVec2::X), weights.x);
        row(first).lerp(row(first + DVec2::Y), weights.y)
    }

    /// At a whole column and row, which may lie outside the level.
    fn texel(&self, level: usize, place: DVec2) -> DVec4 {
        let (size, texels) = &self.levels[level];
        let [column, row] = [0, 1].map(|axis| {
            let (nth, side) = (place[axis] as i64, size[axis] as i64);
            match self.wrap[axis] {
                Wrap::Repeat => nth.rem_euclid(side),
                Wrap::Mirror => nth.rem_euclid(2 * side).min((-1 - nth).rem_euclid(2 * side)),
                _ => nth.clamp(0, side - 1),
            }
        });
        texels[row as usize * size[0] + column as usize]
    }
}
