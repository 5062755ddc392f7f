//! The area that all solids from any one on cover together, as a few shapes.

use crate::parallel;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::float::simplify::SimplifyShape;

/// A counter-clockwise contour, and then its clockwise holes.
pub(super) type Shape = Vec<Vec<[f64; 2]>>;

/// A segment tree: each solid's shapes, then the union of each two, of each four, and so on.
pub(super) struct Unions(Vec<Vec<Vec<Shape>>>);

impl Unions {
    pub fn of(solids: Vec<Vec<Shape>>) -> Self {
        let merged = |level: &Vec<Vec<Shape>>| {
            (level.len() > 1)
                .then(|| parallel::map(level.chunks(2), |two| two.concat().simplify_shape(FillRule::NonZero)))
        };
        Self(std::iter::successors(Some(solids), merged).collect())
    }

    /// One run from each level at most. `first` must not be 0.
    pub fn from(&self, first: usize) -> impl Iterator<Item = &Shape> {
        let runs = self.0.iter().enumerate().filter_map(move |(height, level)| {
            let run = first.div_ceil(1 << height);
            // An even run is the first half of one on the next level.
            level.get(run).filter(|_| run % 2 == 1)
        });
        runs.flatten()
    }
}
