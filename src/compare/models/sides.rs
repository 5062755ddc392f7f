//! The directions that two models are seen from.

use std::fmt;

use softshade_core::angle;
use softshade_core::scene::Camera;

/// A face, edge or corner of a cube: -1, 0 or 1 toward each of the top, the front and the right.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Side([i8; 3]);

impl Side {
    pub const COUNT: usize = 26;

    /// From the three-quarter view on.
    pub fn all() -> [Self; Self::COUNT] {
        // The cube's middle, which is no side, would be the fourteenth.
        let numbers = std::array::from_fn(|nth| nth as i8 + i8::from(nth >= 13));
        numbers.map(|number| Self([number / 9, number / 3 % 3, number % 3].map(|digit| 1 - digit)))
    }

    /// With no lens or target yet. Oblique sides are off 45°, at which a part's edges hide behind one another.
    pub fn camera(self, up: [f64; 3]) -> Camera {
        let [top, front, right] = self.0.map(f64::from);
        let (top, right) = (0.7 * top, 0.7 * right);
        let elevation = angle::atan2(top, libm::hypot(right, front));
        Camera {
            up: Some(up),
            azimuth: Some(angle::atan2(right, front)),
            elevation: Some(elevation),
            ..Camera::default()
        }
    }

    /// A shape is easier to read from a corner than head on, and from above than from below.
    pub fn appeal(self) -> f64 {
        let weight = [0.0, 2.0, 3.0, 6.0][self.0.iter().filter(|&&way| way != 0).count()];
        weight * if self.0[0] < 0 { 2.0 } else { 3.0 }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = [["bottom", "top"], ["back", "front"], ["left", "right"]].into_iter().zip(self.0);
        let words = pairs.filter(|&(_, way)| way != 0).map(|(words, way)| words[usize::from(way > 0)]);
        f.write_str(&Vec::from_iter(words).join(" "))
    }
}
