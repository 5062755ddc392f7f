//! An element's spare numbers, kept to colour by.

use softshade_core::mesh::{Numbers, Scalars};

use super::body::Row;
use super::header::Element;
use crate::readers::scalar::Scalar;

/// Each with its name, and its place in a row.
#[derive(Default)]
pub(super) struct Properties(Vec<(String, usize, Numbers)>);

impl Properties {
    /// Those that are no lists, and that nothing has taken yet.
    pub fn of(element: &Element, prefix: &str) -> Self {
        let spare = element.properties.iter().enumerate().filter(|(_, it)| it.length.is_none() && it.is_spare());
        Self(Vec::from_iter(spare.map(|(place, property)| {
            let fits_f32 = property.scalar == Scalar::F32 || property.scalar.size() < 4;
            let numbers = if fits_f32 { Numbers::Single(Vec::new()) } else { Numbers::Double(Vec::new()) };
            (format!("{prefix}{}", property.name), place, numbers)
        })))
    }

    #[inline]
    pub fn push(&mut self, row: &Row) {
        for (_, place, numbers) in &mut self.0 {
            match numbers {
                Numbers::Single(numbers) => numbers.push(row.get(*place) as f32),
                Numbers::Double(numbers) => numbers.push(row.get(*place)),
            }
        }
    }

    /// With those of the rows that come next.
    pub fn followed_by(mut self, later: Self) -> Self {
        for ((.., numbers), (.., more)) in self.0.iter_mut().zip(later.0) {
            match (numbers, more) {
                (Numbers::Single(numbers), Numbers::Single(more)) => numbers.extend(more),
                (Numbers::Double(numbers), Numbers::Double(more)) => numbers.extend(more),
                _ => {}
            }
        }
        self
    }

    pub fn into_named(self) -> impl Iterator<Item = (String, Scalars)> {
        self.0.into_iter().map(|(name, _, numbers)| (name, numbers.into()))
    }
}
