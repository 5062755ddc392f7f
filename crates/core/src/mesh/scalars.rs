//! Numbers that go with a mesh's vertices or faces, such as an error or a temperature.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Mesh;
use crate::snapshot::snapshot;

/// A list of numbers to [colour by](crate::scene::ColorBy), from any iterator of `f32` or `f64`. NaN marks a missing one.
///
/// Cloning it is cheap, and clones share the numbers.
#[derive(Clone)]
pub struct Scalars(Arc<ScalarData>);

struct ScalarData {
    numbers: Numbers,
    summary: OnceLock<Summary>,
    classes: OnceLock<Option<Vec<f64>>>,
}

/// A scanner's time stamps need 64 bits, and its other properties should not pay for that.
#[derive(Clone, PartialEq)]
#[doc(hidden)]
pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Summary {
    /// Of the finite ones. With none, they are infinite and in the wrong order.
    pub least: f64,
    pub greatest: f64,
    pub has_nan: bool,
}

impl Summary {
    pub const EMPTY: Self = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY, has_nan: false };

    fn of(value: f64) -> Self {
        match value.is_finite() {
            true => Self { least: value, greatest: value, has_nan: false },
            false => Self { has_nan: value.is_nan(), ..Self::EMPTY },
        }
    }

    pub fn union(self, other: Self) -> Self {
        let has_nan = self.has_nan || other.has_nan;
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest), has_nan }
    }
}

impl Scalars {
    /// More could not be told apart by their colours.
    pub(crate) const MOST_CLASSES: usize = 30;

    /// The numbers, in order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> {
        let count = match &self.0.numbers {
            Numbers::Single(numbers) => numbers.len(),
            Numbers::Double(numbers) => numbers.len(),
        };
        (0..count).map(|nth| self.get(nth))
    }

    /// NaN past the end.
    #[inline]
    pub(crate) fn get(&self, nth: usize) -> f64 {
        match &self.0.numbers {
            Numbers::Single(numbers) => numbers.get(nth).map_or(f64::NAN, |&number| number.into()),
            Numbers::Double(numbers) => numbers.get(nth).copied().unwrap_or(f64::NAN),
        }
    }

    /// Their distinct values, rising, if those are a few whole numbers that repeat.
    pub(crate) fn classes(&self) -> Option<&[f64]> {
        let find = || {
            let mut classes = Vec::new();
            for value in self.values().filter(|value| !value.is_nan()) {
                let place = classes.partition_point(|&class| class < value);
                if classes.get(place) != Some(&value) {
                    (value.fract() == 0.0 && classes.len() < Self::MOST_CLASSES)
                        .then(|| classes.insert(place, value + 0.0))?;
                }
            }
            (2 * classes.len() <= self.values().len()).then_some(classes)
        };
        self.0.classes.get_or_init(find).as_deref()
    }

    /// The same without the lowest and the highest hundredth, if those take up most of the range.
    pub(crate) fn summary_without_outliers(&self) -> Summary {
        let (all, count) = (self.summary(), self.values().len());
        let sample = (0..count).step_by((count / 8192) | 1).map(|nth| self.get(nth));
        let mut sample = Vec::from_iter(sample.filter(|value| value.is_finite()));
        if sample.is_empty() {
            return all;
        }
        let [least, greatest] = [sample.len() / 100, sample.len() - 1 - sample.len() / 100]
            .map(|place| *sample.select_nth_unstable_by(place, f64::total_cmp).1);
        let is_flattened = least < greatest && 4.0 * (greatest - least) < all.greatest - all.least;
        if is_flattened { Summary { least, greatest, ..all } } else { all }
    }

    pub(crate) fn summary(&self) -> Summary {
        *self.0.summary.get_or_init(|| self.values().map(Summary::of).fold(Summary::EMPTY, Summary::union))
    }
}

impl From<Numbers> for Scalars {
    fn from(numbers: Numbers) -> Self {
        Self(Arc::new(ScalarData { numbers, summary: OnceLock::new(), classes: OnceLock::new() }))
    }
}

impl FromIterator<f32> for Scalars {
    fn from_iter<I: IntoIterator<Item = f32>>(values: I) -> Self {
        Numbers::Single(Vec::from_iter(values)).into()
    }
}

impl FromIterator<f64> for Scalars {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Numbers::Double(Vec::from_iter(values)).into()
    }
}

/// NaN equals itself here.
impl PartialEq for Scalars {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.values().map(f64::to_bits).eq(other.values().map(f64::to_bits))
    }
}

impl fmt::Debug for Scalars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scalars").field("count", &self.values().len()).finish_non_exhaustive()
    }
}

/// What begins the name of a property that is the faces', and not the vertices'.
#[doc(hidden)]
pub const FACE_PREFIX: &str = "face.";

impl Mesh {
    /// The numbers that its file gives each vertex or face besides those that are drawn, such as a PLY's
    /// `confidence`. They are in the order of [`positions`](Self::positions), or of [`faces`](Self::faces) if the name
    /// begins with `face.`.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &Scalars)> {
        self.0.topology.faces.properties.iter().map(|(name, values)| (&**name, values))
    }
}

snapshot!(Scalars as Numbers, |scalars| scalars.0.numbers.clone(), Scalars::from);
snapshot!(
    enum Numbers {
        Single(numbers),
        Double(numbers),
    }
);
