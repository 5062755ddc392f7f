//! What a scene's coordinates count.

use crate::names::named;

/// A unit of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Unit {
    Micrometre,
    Millimetre,
    Centimetre,
    Metre,
    Inch,
    Foot,
}

named!(Unit, "unit", { "um" => Micrometre, "mm" => Millimetre, "cm" => Centimetre, "m" => Metre, "in" => Inch, "ft" => Foot });

impl Unit {
    /// Its length.
    pub fn millimetres(self) -> f64 {
        [0.001, 1.0, 10.0, 1000.0, 25.4, 304.8][self as usize]
    }
}
