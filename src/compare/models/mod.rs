//! Comparing two models by their shapes.
//!
//! Both are drawn by the same orthographic cameras from all [`sides`], and only pixels whose depths differ are
//! looked into. A difference in depth does not say how much changed: beside a wall that moved by a hair, it is the
//! wall's whole height. So what such a pixel shows of each model is measured to the nearest point of the other's
//! [`surface`]. The greatest of those lengths is the Hausdorff distance between what can be seen of the two.

mod illustration;
mod sides;
mod surface;
mod survey;

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use crate::error::{Result, require};
use crate::picture::text::figure;
use crate::picture::{Picture, check_size};
use crate::render::Renderer;
use crate::scene::{Material, Object, Scene, Shading};
use sides::Side;
use survey::{Change, Pair};

/// As a share of the diagonal of the box around both models. Text formats round coordinates by less.
const DEFAULT_TOLERANCE: f64 = 1e-4;

/// How the shape of a new model differs from an old one's. Its text is a summary for people.
///
/// Only the scenes' objects count, where they lie, and not their materials, triangulation or order. It sees
/// what a camera outside can: a change inside a closed part is no change.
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
    /// Whether material was added, and whether any was removed.
    kinds: [bool; 2],
    best_sides: Vec<Side>,
}

impl ModelComparison {
    /// Compares two models in the same coordinates. Their surfaces may lie `tolerance` apart, in the models' units:
    /// by default 1/10000 of the diagonal of the box around both. Up is that of `new`.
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
        let up = new.compass().y_axis;
        let pair = Pair::new([old, new].map(|scene| shape_of(scene, up)), |diagonal| {
            tolerance.unwrap_or(DEFAULT_TOLERANCE * diagonal)
        });

        let (mut largest, mut sightings) = (None, Vec::new());
        for side in Side::all() {
            sightings.push((side, pair.survey(renderer, side, &mut largest)?));
        }
        let mut comparison = Self { pair, largest, kinds: [false; 2], best_sides: Vec::new() };
        if !comparison.matches() {
            comparison.kinds = [0, 1].map(|kind| sightings.iter().any(|(_, seen)| seen.has(kind)));
            comparison.best_sides = sides::best(&sightings);
        }
        Ok(comparison)
    }

    /// Whether the largest change is within the tolerance.
    pub fn matches(&self) -> bool {
        self.largest_change() <= self.tolerance()
    }

    /// The one that was given, or else the default.
    pub fn tolerance(&self) -> f64 {
        self.pair.tolerance
    }

    /// How far, at most, a point that is seen of either model lies from the other's surface. A length under
    /// 1/100000 of the diagonal is taken for rounding, and gives 0.
    pub fn largest_change(&self) -> f64 {
        self.largest.map_or(0.0, |change| change.distance)
    }

    /// That point.
    pub fn largest_change_at(&self) -> Option<[f64; 3]> {
        self.largest.map(|change| change.point.into())
    }

    /// Whether the new model stands out from the old anywhere, by more than the tolerance.
    pub fn has_added(&self) -> bool {
        self.kinds[0]
    }

    /// Whether the old model stands out from the new anywhere, by more than the tolerance.
    pub fn has_removed(&self) -> bool {
        self.kinds[1]
    }

    /// Up to four sides that together show the changes best, such as `top front right`; none if the models match.
    pub fn sides(&self) -> Vec<String> {
        self.best_sides.iter().map(Side::to_string).collect()
    }

    /// Three pictures from those sides, which lie over each other: the old model, the new one, and the difference,
    /// with added material in blue and removed material in orange.
    ///
    /// # Errors
    /// If a side of the picture is zero or over [`MAX_SIDE`](crate::MAX_SIDE).
    pub fn pictures(&self, renderer: &mut Renderer, size: [u32; 2]) -> Result<[Picture; 3]> {
        check_size(size)?;
        illustration::draw(self, renderer, size)
    }

    /// To the digits that rounding leaves.
    fn figure(&self, length: f64) -> String {
        figure(length, self.pair.diagonal, 6)
    }

    fn tolerance_figure(&self) -> String {
        figure(self.tolerance(), self.tolerance(), 3)
    }
}

/// The objects alone, opaque and seen from both sides.
fn shape_of(scene: &Scene, up: DVec3) -> Scene {
    let plain = Arc::new(Material { vertex_colors: false, ..Material::matte([0.8; 3]) });
    let bare = |object: &Object| {
        Object::new(object.mesh.clone())
            .with_transform(object.transform)
            .with_material(plain.clone())
            .with_shading(Shading::Flat)
    };
    let mut shape = Scene::new(scene.objects.iter().map(bare));
    (shape.samples, shape.camera.up) = (1, up.into());
    shape
}

impl fmt::Display for ModelComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Change { distance, point }) = self.largest else {
            return f.write_str("the surfaces are the same, as far as they can be seen from outside");
        };
        let (largest, tolerance) = (self.figure(distance), self.tolerance_figure());
        if self.matches() {
            return write!(
                f,
                "the largest change that can be seen from outside is {largest}, within the tolerance of {tolerance}"
            );
        }
        let what = match self.kinds {
            [true, true] => "added and removed",
            [true, false] => "added",
            [false, _] => "removed",
        };
        let place = point.to_array().map(|part| figure(part, self.pair.diagonal, 4)).join(", ");
        write!(f, "material was {what}; the largest change is {largest}, at ({place}), and the tolerance {tolerance}")
    }
}

impl fmt::Debug for ModelComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelComparison").field("largest_change", &self.largest_change()).finish_non_exhaustive()
    }
}
