//! What a scene's coordinates count.

use glam::DVec3;

use super::{Object, Scene};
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

impl Scene {
    /// Its objects, in the unit of a model that it is compared with. Exporters often state a wrong unit, so they are
    /// converted only if that brings the two nearer in size.
    #[doc(hidden)]
    pub fn objects_in_unit_of(&self, other: &Self) -> Vec<Object> {
        let size = |scene: &Self| scene.bounds().map(|[min, max]| DVec3::from(min).distance(max.into()));
        let factor = || {
            let factor = Some(self.unit?.millimetres() / other.unit?.millimetres()).filter(|&factor| factor != 1.0)?;
            let (ratio, mismatch) = (size(self)? / size(other)?, |ratio: f64| ratio.max(ratio.recip()));
            (mismatch(ratio * factor) < mismatch(ratio)).then_some(factor)
        };
        let mut objects = self.objects.clone();
        if let Some(factor) = factor() {
            objects.iter_mut().for_each(|object| object.transform = object.transform.scaled([factor; 3]));
        }
        objects
    }
}
