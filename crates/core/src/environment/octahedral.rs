//! The sphere as a square: projected onto an octahedron, whose lower half is folded out into the corners.
//!
//! Unlike a panorama it needs no trigonometry, and unlike a cube map it is one image.

use glam::Vec3;

use crate::simd::*;

/// Radiance over the square, row by row.
pub(super) struct OctahedralMap {
    pub side: usize,
    pub texels: Vec<Vec3>,
}

/// From directions of any length to the square from -1 to 1.
#[inline(always)]
pub(super) fn encode<S: Simd>(Vec3s { x, y, z }: Vec3s<S>) -> [F32s<S>; 2] {
    let scale = (x.abs() + y.abs() + z.abs()).at_least(f32::MIN_POSITIVE).recip();
    let (u, v, below) = (x * scale, z * scale, y.simd_lt(0.0));
    [below.select((-v.abs() + 1.0).copysign(u), u), below.select((-u.abs() + 1.0).copysign(v), v)]
}

/// The point of the octahedron at a texel's centre.
pub(super) fn on_octahedron(side: usize, texel: usize) -> Vec3 {
    let [u, v] = [texel % side, texel / side].map(|at| (2 * at + 1) as f32 / side as f32 - 1.0);
    let y = 1.0 - u.abs() - v.abs();
    if y < 0.0 { Vec3::new((1.0 - v.abs()).copysign(u), y, (1.0 - u.abs()).copysign(v)) } else { Vec3::new(u, y, v) }
}

/// Of a texel, up to a constant.
pub(super) fn solid_angle(side: usize, texel: usize) -> f32 {
    let distance = on_octahedron(side, texel).length();
    1.0 / (distance * distance * distance)
}

impl OctahedralMap {
    /// Also one texel past any edge, where the square meets itself mirrored. Texels count from 1.
    pub fn with_border(&self, x: usize, y: usize) -> Vec3 {
        let (inside, mirrored) = (|at: usize| at.clamp(1, self.side), |at: usize| self.side + 1 - at);
        let (x, y) = if x != inside(x) { (inside(x), mirrored(y)) } else { (x, y) };
        let (x, y) = if y != inside(y) { (mirrored(x), inside(y)) } else { (x, y) };
        self.texels[(y - 1) * self.side + x - 1]
    }

    /// Halved until it has this side.
    pub fn reduced(&self, side: usize) -> Self {
        let factor = self.side / side;
        let mean = |nth: usize| {
            let corner = (nth / side * self.side + nth % side) * factor;
            let under = (0..factor * factor).map(|step| corner + step / factor * self.side + step % factor);
            let weighted = under.map(|texel| (self.texels[texel], solid_angle(self.side, texel)));
            let (sum, total) = weighted
                .fold((Vec3::ZERO, 0.0), |(sum, total), (texel, weight)| (sum + texel * weight, total + weight));
            sum / total
        };
        Self { side, texels: (0..side * side).map(mean).collect() }
    }

    /// By the 3×3 binomial kernel.
    pub fn blurred(&self) -> Self {
        let mean = |nth: usize| {
            let (x, y) = (nth % self.side, nth / self.side);
            let row =
                |y| 0.25 * (self.with_border(x, y) + self.with_border(x + 2, y)) + 0.5 * self.with_border(x + 1, y);
            0.25 * (row(y) + row(y + 2)) + 0.5 * row(y + 1)
        };
        Self { side: self.side, texels: (0..self.texels.len()).map(mean).collect() }
    }
}
