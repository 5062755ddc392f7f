//! What the changed triangles come to: material added or removed, in sight or hidden.

use foldhash::{HashMap, HashSet};
use glam::DVec3;

use super::hausdorff::Findings;
use super::pair::Pair;
use super::sides::Side;
use super::surface::Surface;
use super::triangle::Triangle;
use softshade_core::parallel;

/// The changes are thinned to one spot in each cell of a grid, with so many cells along the diagonal of their box.
const CELLS_ACROSS: f64 = 32.0;
/// The cosine under which a face is seen too nearly edge on to count.
const GRAZING: f64 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Added,
    Removed,
}

/// A changed point, which stands for those around it.
pub(super) struct Spot {
    /// From the pair's origin.
    pub point: DVec3,
    pub kind: Kind,
    /// Whether its own model covers it from every side.
    pub is_hidden: bool,
    /// By [side](Side::all), roughly the area that shows. A hidden spot shows through from all of them.
    pub shown: [f64; Side::COUNT],
}

impl Spot {
    pub fn shows_from(&self, side: Side) -> bool {
        Side::all().iter().zip(self.shown).any(|(&other, area)| other == side && area > 0.0)
    }
}

pub(super) struct Changes {
    pub surfaces: [Surface; 2],
    /// The largest change is the first.
    pub spots: Vec<Spot>,
    /// For each model, the triangles of its hidden spots, each with a changed point.
    hidden: [Vec<(usize, DVec3)>; 2],
}

impl Changes {
    /// The largest change must be past the limit.
    pub fn new(pair: &Pair, surfaces: [Surface; 2], Findings { largest, changed }: Findings) -> Self {
        // Strays are gathered at the border, lest they leave the model in a single cell.
        let near = |point: DVec3| point.clamp(DVec3::splat(-pair.diagonal), DVec3::splat(pair.diagonal));
        let points = changed.iter().flatten().map(|&(_, point)| near(point));
        let [min, max] = points.fold([near(largest.point); 2], |[min, max], point| [min.min(point), max.max(point)]);
        let cell_size = min.distance(max).max(pair.thresholds.limit) / CELLS_ACROSS;
        let cell_of =
            |model: usize, point: DVec3| (model, ((near(point) - min) / cell_size).to_array().map(|part| part as u8));

        // Each is a model, a triangle, a point and an area.
        let (mut seeds, mut seed_of_cell) =
            (vec![(largest.model, largest.triangle, largest.point, 0.0)], HashMap::default());
        for (model, changed) in changed.iter().enumerate() {
            for &(place, point) in changed {
                let seed = *seed_of_cell.entry(cell_of(model, point)).or_insert_with(|| {
                    seeds.push((model, place, point, 0.0));
                    seeds.len() - 1
                });
                seeds[seed].3 += changed_area(&surfaces[model].triangles[place], point);
            }
        }

        let toward_sides = Side::all().map(|side| side.camera(pair.up()).axes()[2]);
        let spot = |(model, place, point, area): (usize, usize, DVec3, f64)| {
            let normal = surfaces[model].triangles[place].cross().try_normalize();
            let facing = |toward: DVec3| normal.map_or(1.0, |normal| normal.dot(toward).abs());
            let is_seen = toward_sides.map(|toward| {
                let start = point + toward * pair.thresholds.negligible / GRAZING;
                facing(toward) > GRAZING && !surfaces[model].blocks(start, toward)
            });
            let (is_hidden, area) = (!is_seen.contains(&true), area.max(pair.thresholds.limit * pair.thresholds.limit));
            let shown = |side: usize| {
                if is_seen[side] { area * facing(toward_sides[side]) } else { area * f64::from(is_hidden) }
            };
            Spot {
                point,
                kind: kind_at(&surfaces, model, (place, point)),
                is_hidden,
                shown: std::array::from_fn(shown),
            }
        };
        let spots: Vec<Spot> = parallel::map(seeds, spot);

        let mut hidden = changed;
        for (model, changed) in hidden.iter_mut().enumerate() {
            // With their neighbours, or a wall that peeps out would show as a wedge.
            let corners = |place: usize| surfaces[model].triangles[place].0.map(|at| at.to_array().map(f64::to_bits));
            let unseen = changed.iter().filter(|&&(_, point)| spots[seed_of_cell[&cell_of(model, point)]].is_hidden);
            let unseen: HashSet<_> = unseen.flat_map(|&(place, _)| corners(place)).collect();
            changed.retain(|&(place, _)| corners(place).iter().any(|corner| unseen.contains(corner)));
        }
        Self { surfaces, spots, hidden }
    }

    /// A model's hidden triangles that have changed: where material was added, and where it was removed.
    pub fn hidden_triangles(&self, model: usize) -> [Vec<Triangle>; 2] {
        let hidden = &self.hidden[model];
        let is_added = parallel::map_slice(hidden, |&witness| kind_at(&self.surfaces, model, witness) == Kind::Added);
        let mut sorted = [Vec::new(), Vec::new()];
        for (&(place, _), is_added) in hidden.iter().zip(is_added) {
            sorted[usize::from(!is_added)].push(self.surfaces[model].triangles[place]);
        }
        sorted
    }
}

/// A new face is the floor of a pocket if it lies in the old solid, and an old one is buried if it lies in the new.
/// But a face with its own model's material on both sides belongs to a part within another, and comes and goes with it.
fn kind_at(surfaces: &[Surface; 2], model: usize, (place, point): (usize, DVec3)) -> Kind {
    let (own, triangle) = (&surfaces[model], surfaces[model].triangles[place]);
    // The point may be a corner, beside which other faces begin.
    let (middle, cross) = (triangle.0.iter().sum::<DVec3>() / 3.0, triangle.cross());
    let aside = 1e-4 * cross.normalize_or_zero() * cross.length().sqrt();
    let is_inner_part = || own.encloses(middle + aside) && own.encloses(middle - aside);
    if (surfaces[1 - model].encloses(point) && !is_inner_part()) == (model == 1) { Kind::Removed } else { Kind::Added }
}

/// A triangle's middle is tried first, so a change that was found elsewhere is a small part of it.
fn changed_area(triangle: &Triangle, witness: DVec3) -> f64 {
    let is_whole = witness == triangle.0.iter().sum::<DVec3>() / 3.0;
    triangle.cross().length() * if is_whole { 0.5 } else { 0.005 }
}
