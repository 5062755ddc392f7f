//! Two models' shapes, and the size that their changes are judged by.

use std::sync::Arc;

use glam::DVec3;
use softshade_core::scene::{Material, Object, Scene, Shading, Subject};

use super::hausdorff::Thresholds;

/// As a share of the models' size. Text formats round coordinates by less.
const DEFAULT_TOLERANCE: f64 = 1e-4;
/// A part that is so many times as long as it is wide is a beam, whose size is that of its cross-section.
const SLENDER: f64 = 10.0;
/// A plate's default tolerance is at most this share of its thickness. One that is thinner than twice the usual
/// tolerance is a mere sheet, whose thickness may be all rounding.
const OF_THICKNESS: f64 = 0.01;
/// The least default tolerance of a beam or a plate, as a share of its length: what seven digits tell apart.
const FINEST_DEFAULT: f64 = 2e-6;
/// As a share of the coordinates: the most that two meshes of one surface differ, once each is rounded to `f32`.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// The old model and the new, in that order throughout.
pub(super) struct Pair {
    pub shapes: [Scene; 2],
    /// The box around both, without their far strays. Its middle is the origin of all that is measured.
    pub bounds: [DVec3; 2],
    pub diagonal: f64,
    pub tolerance: f64,
    pub thresholds: Thresholds,
}

impl Pair {
    /// Both scenes must be valid, and have objects.
    pub fn new(scenes: [&Scene; 2], tolerance: Option<f64>) -> Self {
        let shapes = scenes.map(|scene| shape_of(scene, scenes[1]));
        let bounds @ [min, max] = around(&shapes.each_ref().map(Subject::without_strays));
        let diagonal = diagonal_of(bounds);
        let tolerance = tolerance.unwrap_or_else(|| default_tolerance(&shapes.each_ref().map(Scene::subject)));

        // A mesh that lies over 16 times its size from zero has an origin of its own.
        let rounding = ROUNDING * (min.midpoint(max).length().min(16.0 * diagonal) + diagonal / 2.0);
        // A face that moved by just the tolerance is within it, whichever way its coordinates were rounded.
        let limit = if tolerance > 0.0 { tolerance + rounding.min(tolerance / 1000.0) } else { rounding };
        let limit = limit.max(rounding / 1000.0);
        Self { shapes, bounds, diagonal, tolerance, thresholds: Thresholds { limit, negligible: rounding.min(limit) } }
    }

    pub fn origin(&self) -> DVec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    pub fn up(&self) -> [f64; 3] {
        self.shapes[0].up
    }
}

/// A wide floor, like a far stray, must not make it coarse.
fn default_tolerance(subjects: &[Subject<'_>; 2]) -> f64 {
    let diagonal = diagonal_of(around(subjects));
    let usual = DEFAULT_TOLERANCE * diagonal;
    let [Some(old), Some(new)] = subjects.each_ref().map(Subject::cross_section) else { return usual };
    let section = old.max(new);
    let of_beam = if SLENDER * section.length() < diagonal { DEFAULT_TOLERANCE * section.length() } else { usual };
    let of_plate = if section.min_element() > 2.0 * usual { OF_THICKNESS * section.min_element() } else { usual };
    usual.min(of_beam).min(of_plate).max(FINEST_DEFAULT * diagonal)
}

fn around(subjects: &[Subject<'_>; 2]) -> [DVec3; 2] {
    let [old, new] = subjects.each_ref().map(Subject::bounds);
    [old[0].min(new[0]), old[1].max(new[1])]
}

fn diagonal_of([min, max]: [DVec3; 2]) -> f64 {
    Some(min.distance(max)).filter(|&length| length > 0.0).unwrap_or(1.0)
}

/// The objects alone, with the new model's unit and up.
fn shape_of(scene: &Scene, new: &Scene) -> Scene {
    let bare = |object: Object| Object::new(object.mesh).with_transform(object.transform);
    Scene { up: new.compass().y_axis.into(), ..plainly(scene.objects_in_unit_of(new).into_iter().map(bare)) }
}

/// Opaque, matte and faceted, with one sample to a pixel.
pub(super) fn plainly(objects: impl Iterator<Item = Object>) -> Scene {
    let plain = Arc::new(Material { vertex_colors: false, ..Material::matte([0.8; 3]) });
    let objects = objects.map(|object| object.with_material(plain.clone()).with_shading(Shading::Flat));
    Scene { samples: 1, ..Scene::new(objects) }
}
