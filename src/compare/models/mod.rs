//! Comparing two models by their shapes.
//!
//! 1. [`pair`] takes their size, and from that the tolerance.
//! 2. [`hausdorff`] measures every point of each [`surface`] to the other, and lists the triangles that changed.
//! 3. [`changes`] tells added material from removed, and finds the [`sides`] that each change shows from.
//! 4. [`illustration`] draws a [`panel`] from each of the [`best_sides`].

mod best_sides;
mod changes;
mod hausdorff;
mod illustration;
mod pair;
mod panel;
mod polygon;
mod sides;
mod stage;
mod surface;
mod triangle;

use std::fmt;

use softshade_core::error::{Result, require};
use softshade_core::memory;
use softshade_core::parallel;
use softshade_core::picture::text::figure;
use softshade_core::picture::{Picture, check_size};
use softshade_core::render::Renderer;
use softshade_core::scene::Scene;

use changes::{Changes, Kind, Spot};
use hausdorff::Change;
use pair::Pair;
use sides::Side;
use surface::Surface;
use triangle::Triangle;

/// How the shape of a new model differs from an old one's. Its text is a summary for people.
///
/// Only the scenes' objects count, where they lie, and not their materials, triangulation or order. Every point of
/// both surfaces is measured, inside and out.
///
/// ```
/// use softshade::{ModelComparison, Renderer};
///
/// let old = softshade::load("scenes/revisions/old.obj")?.scene;
/// let new = softshade::load("scenes/revisions/new.obj")?.scene;
/// let comparison = ModelComparison::new(&mut Renderer::new(), &old, &new, Some(0.01))?;
/// assert!(!comparison.matches() && comparison.largest_change() > 1.0);
/// # Ok::<(), softshade::Error>(())
/// ```
pub struct ModelComparison {
    pair: Pair,
    largest: Option<Change>,
    /// `None` if they match.
    changes: Option<Changes>,
    best_sides: Vec<Side>,
}

impl ModelComparison {
    /// Compares two models in the same coordinates. Their surfaces may lie `tolerance` apart, in the models' units:
    /// by default 1/10000 of the diagonal of the box around both, without strays and floors, and less for a beam or a plate.
    /// Up and the unit are those of `new`. The renderer can [interrupt](Renderer::with_interrupt) it.
    ///
    /// # Errors
    /// If a scene is not [valid](Scene::validate) or has no objects, or the tolerance is negative.
    pub fn new(renderer: &mut Renderer, old: &Scene, new: &Scene, tolerance: Option<f64>) -> Result<Self> {
        if let Some(length) = tolerance {
            let cause = format_args!("must be a length of 0 or more, not {length:?}");
            require(length >= 0.0 && length.is_finite(), "tolerance", cause)?;
        }
        for (name, scene) in [("old", old), ("new", new)] {
            require(!scene.objects.is_empty(), name, "has no objects to compare")?;
            scene.validate().map_err(|error| error.within(name))?;
        }
        let mut comparison =
            Self { pair: Pair::new([old, new], tolerance), largest: None, changes: None, best_sides: Vec::new() };
        let pair = &comparison.pair;
        let counts = pair.shapes.each_ref().map(Triangle::count_in);
        memory::reserve(counts.map(|count| Surface::bytes_for(count) + 32 * count as u64).iter().sum())?;
        let [old, new] = pair.shapes.each_ref().map(|shape| Triangle::all_of(shape, pair.origin()));
        if old == new {
            return Ok(comparison);
        }
        let surfaces = parallel::join(|| Surface::new(old), || Surface::new(new)).into();
        let findings = hausdorff::measure(&surfaces, pair.thresholds, renderer.interrupt())?;
        comparison.largest = Some(findings.largest).filter(|largest| largest.distance > pair.thresholds.negligible);
        if findings.largest.distance > pair.thresholds.limit {
            let changes = comparison.changes.insert(Changes::new(pair, surfaces, findings));
            comparison.best_sides = best_sides::choose(&changes.spots, pair.diagonal);
        }
        Ok(comparison)
    }

    /// Whether every point of either model lies within the tolerance of the other.
    pub fn matches(&self) -> bool {
        self.changes.is_none()
    }

    /// The one that was given, or else the default.
    pub fn tolerance(&self) -> f64 {
        self.pair.tolerance
    }

    /// How far, at most, a point of either model lies from the other's surface: their Hausdorff distance, to one part
    /// in 10,000. What the rounding of coordinates to `f32` explains gives 0, unless the tolerance is finer.
    pub fn largest_change(&self) -> f64 {
        self.largest.map_or(0.0, |change| change.distance)
    }

    /// That point.
    pub fn largest_change_at(&self) -> Option<[f64; 3]> {
        self.largest.map(|change| (change.point + self.pair.origin()).into())
    }

    /// Whether material was added anywhere, by more than the tolerance.
    pub fn has_added(&self) -> bool {
        self.spots().any(|spot| spot.kind == Kind::Added)
    }

    /// Whether material was removed anywhere, by more than the tolerance.
    pub fn has_removed(&self) -> bool {
        self.spots().any(|spot| spot.kind == Kind::Removed)
    }

    /// Whether some change cannot be seen from outside, as one in a cavity cannot.
    pub fn has_hidden(&self) -> bool {
        self.spots().any(|spot| spot.is_hidden)
    }

    /// Up to four sides that together show the changes best, such as `top front right`; none if the models match.
    pub fn sides(&self) -> Vec<String> {
        self.best_sides.iter().map(Side::to_string).collect()
    }

    /// Three pictures from those sides, which lie over each other: the old model, the new one, and the difference,
    /// with added material in blue and removed material in orange. Hidden changes show through, and a small one gets a
    /// close-up.
    ///
    /// # Errors
    /// If a side of the picture is zero or over [`MAX_SIDE`](crate::MAX_SIDE).
    pub fn pictures(&self, renderer: &mut Renderer, size: [u32; 2]) -> Result<[Picture; 3]> {
        check_size(size)?;
        memory::reserve_each(size[0] as usize * size[1] as usize, illustration::bytes_per_pixel(size))?;
        illustration::draw(self, renderer, size)
    }

    /// The first and last pixel of the close-up in [pictures](Self::pictures) of a size, if they have one.
    pub fn close_up(&self, size: [u32; 2]) -> Option<[[u32; 2]; 2]> {
        illustration::close_up(self, size)
    }

    fn spots(&self) -> impl Iterator<Item = &Spot> {
        self.changes.iter().flat_map(|changes| &changes.spots)
    }

    /// To the digits that the search and rounding leave.
    fn figure(&self, length: f64) -> String {
        figure(length, length.max(1000.0 * self.pair.thresholds.negligible.min(length / 100.0)), 4)
    }

    fn tolerance_figure(&self) -> String {
        figure(self.tolerance(), self.tolerance(), 3)
    }
}

impl fmt::Display for ModelComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(point) = self.largest_change_at() else { return f.write_str("the surfaces are the same") };
        let (largest, tolerance) = (self.figure(self.largest_change()), self.tolerance_figure());
        if self.matches() {
            return write!(f, "the largest change is {largest}, within the tolerance of {tolerance}");
        }
        let what = match [self.has_added(), self.has_removed()] {
            [true, true] => "added and removed",
            [true, false] => "added",
            [false, _] => "removed",
        };
        let inside = if self.spots().all(|spot| spot.is_hidden) { " inside" } else { "" };
        let place = point.map(|part| figure(part, self.pair.diagonal, 4)).join(", ");
        write!(
            f,
            "material was {what}{inside}; the largest change is {largest}, at ({place}), and the tolerance {tolerance}"
        )
    }
}

impl fmt::Debug for ModelComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelComparison").field("largest_change", &self.largest_change()).finish_non_exhaustive()
    }
}
