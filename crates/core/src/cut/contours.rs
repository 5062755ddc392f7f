//! Chaining a rim's segments into closed contours.

use glam::{DVec2, DVec3};

use super::slice::Rim;
use crate::mesh::PointTree;

/// Beyond so many loose chains, each is closed on itself: finding the nearest takes quadratic time.
const MOST_LOOSE_CHAINS: usize = 1 << 13;

pub(super) struct Contours {
    pub list: Vec<Vec<DVec2>>,
    /// Whether all segments ran head to tail, so that their direction tells inside from outside.
    pub is_oriented: bool,
}

impl Contours {
    pub fn of(rim: &Rim) -> Self {
        // End 2n is the tail of segment n, and 2n + 1 its head.
        let ends: Vec<DVec3> =
            rim.segments.iter().flat_map(|segment| segment.ends).map(|end| end.extend(0.0)).collect();
        let point_of = PointTree::weld(&ends, rim.tolerance);
        let mut at_point = vec![[Vec::new(), Vec::new()]; ends.len()];
        let mut is_used = Vec::from_iter(point_of.as_chunks().0.iter().map(|[tail, head]| tail == head));
        (0..ends.len()).for_each(|end| at_point[point_of[end] as usize][end % 2].push(end));

        let (mut contours, mut loose) = (Self { list: Vec::new(), is_oriented: true }, Vec::new());
        for first in 0..is_used.len() {
            let (mut chain, mut next) = (vec![point_of[2 * first]], (!is_used[first]).then_some(2 * first));
            while let Some(end) = next {
                is_used[end / 2] = true;
                contours.is_oriented &= end % 2 == 0;
                let reached = point_of[end ^ 1];
                chain.push(reached);
                // A tail if there is one, and else a head, where a face is wound against its neighbours.
                let unused =
                    |waiting: &mut Vec<usize>| std::iter::from_fn(|| waiting.pop()).find(|end| !is_used[end / 2]);
                next = if reached == chain[0] { None } else { at_point[reached as usize].iter_mut().find_map(unused) };
            }
            if chain.len() > 1 {
                let list = if chain.first() == chain.last() { &mut contours.list } else { &mut loose };
                list.push(chain.iter().map(|&point| ends[point as usize].truncate()).collect());
            }
        }
        contours.list.extend(bridge(loose));
        contours
    }

    /// Positive if the outer contours are counter-clockwise.
    pub fn signed_area(&self) -> f64 {
        self.list.iter().map(|contour| signed_area(contour)).sum()
    }
}

pub(super) fn signed_area(contour: &[DVec2]) -> f64 {
    contour.windows(2).map(|side| (side[0] - contour[0]).perp_dot(side[1] - contour[0]) / 2.0).sum()
}

/// Across cracks, each chain goes on with the one that begins nearest its end, until that is its own beginning.
fn bridge(mut loose: Vec<Vec<DVec2>>) -> Vec<Vec<DVec2>> {
    if loose.len() > MOST_LOOSE_CHAINS {
        return loose;
    }
    let mut closed = Vec::new();
    while let Some(mut chain) = loose.pop() {
        let gap = |to: &[DVec2]| to[0].distance_squared(chain[chain.len() - 1]);
        let nearest = (0..loose.len()).min_by(|&a, &b| gap(&loose[a]).total_cmp(&gap(&loose[b])));
        match nearest.filter(|&nearest| gap(&loose[nearest]) < gap(&chain)) {
            Some(nearest) => {
                chain.extend(loose.swap_remove(nearest));
                loose.push(chain);
            }
            None => closed.push(chain),
        }
    }
    closed
}
