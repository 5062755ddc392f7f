//! Triangulating a polygon in O(n log n): a sweep cuts it into monotone pieces, and a stack cuts each of
//! those into triangles (de Berg et al., Computational Geometry, chapter 3).

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::sort;
use glam::DVec2;

/// Positive for a counter-clockwise triangle.
pub(super) fn turn([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a)
}

/// Takes a counter-clockwise outline, which may touch itself. Where it crosses itself, some triangles
/// come out clockwise.
pub(super) fn triangulate(outline: &[DVec2]) -> Vec<[u32; 3]> {
    let corners: Vec<usize> =
        (0..outline.len()).filter(|&nth| outline[nth] != outline[(nth + 1) % outline.len()]).collect();
    if corners.len() < 3 {
        return Vec::new();
    }
    let sweep = Sweep::new(inset(&corners.iter().map(|&nth| outline[nth] - outline[0]).collect::<Vec<_>>()));
    let mut diagonals = sweep.diagonals();
    sort::by_key(&mut diagonals, |&[from, to]| (to, to - from));

    // Diagonals nest like brackets, and each closes a piece.
    let (mut triangles, mut open, mut diagonals) = (Vec::new(), Vec::new(), diagonals.into_iter().peekable());
    for corner in 0..corners.len() {
        open.push(corner);
        while let Some([from, _]) = diagonals.next_if(|&[_, to]| to == corner) {
            if let Ok(start) = open.binary_search(&from) {
                sweep.cut_piece(&open[start..], &mut triangles);
                open.drain(start + 1..open.len() - 1);
            }
        }
    }
    sweep.cut_piece(&open, &mut triangles);
    let in_outline = |mut triangle: [usize; 3]| {
        triangle.sort_unstable();
        triangle.map(|corner| corners[corner] as u32)
    };
    triangles.into_iter().map(in_outline).collect()
}

/// Parts the edges that coincide, as they do on the way to a hole. The step is far under the detail of
/// `f32` positions, and far over the rounding of `f64`.
fn inset(outline: &[DVec2]) -> Vec<DVec2> {
    let (count, step) = (outline.len(), 1e-12 * outline.iter().map(|at| at.abs().max_element()).fold(0.0, f64::max));
    let heading = |nth: usize| (outline[(nth + 1) % count] - outline[nth]).normalize_or_zero();
    let moved = |nth: usize| {
        let (arriving, leaving) = (heading((nth + count - 1) % count), heading(nth));
        outline[nth] + step * (arriving + leaving).perp().normalize_or(arriving)
    };
    (0..count).map(moved).collect()
}

struct Sweep {
    points: Vec<DVec2>,
    /// The corners from top to bottom, and each corner's place among them.
    order: Vec<usize>,
    rank: Vec<usize>,
}

impl Sweep {
    fn new(points: Vec<DVec2>) -> Self {
        let (mut order, mut rank) = (Vec::from_iter(0..points.len()), vec![0; points.len()]);
        sort::by(&mut order, |&a, &b| points[b].y.total_cmp(&points[a].y).then(points[a].x.total_cmp(&points[b].x)));
        order.iter().enumerate().for_each(|(place, &corner)| rank[corner] = place);
        Self { points, order, rank }
    }

    /// Those that leave only monotone pieces, each with its lesser corner first.
    fn diagonals(&self) -> Vec<[usize; 2]> {
        let edge =
            |top: usize, bottom: usize| Edge { rank: self.rank[top], ends: [top, bottom].map(|end| self.points[end]) };
        // The edges that have the polygon to their right, each with the last corner seen there, and whether
        // two arms merged at that corner.
        let mut helpers = BTreeMap::<Edge, (usize, bool)>::new();
        let (mut diagonals, count) = (Vec::new(), self.points.len());
        for &corner in &self.order {
            let mut join = |other: usize| diagonals.push([other.min(corner), other.max(corner)]);
            let [previous, next] = [(corner + count - 1) % count, (corner + 1) % count];
            let [from_above, goes_up] = [previous, next].map(|other| self.rank[other] < self.rank[corner]);
            let is_reflex = turn([previous, corner, next].map(|nth| self.points[nth])) <= 0.0;
            let (splits, merges) = (is_reflex && !from_above && !goes_up, is_reflex && from_above && goes_up);
            if from_above && let Some((helper, true)) = helpers.remove(&edge(previous, corner)) {
                join(helper);
            }
            if (splits || merges || goes_up && !from_above)
                && let Some((_, helper)) = helpers.range_mut(..edge(corner, corner)).next_back()
            {
                if splits || helper.1 {
                    join(helper.0);
                }
                *helper = (corner, merges);
            }
            if !goes_up {
                helpers.insert(edge(corner, next), (corner, false));
            }
        }
        diagonals
    }

    fn cut_piece(&self, piece: &[usize], triangles: &mut Vec<[usize; 3]>) {
        let is_on_left = |nth: usize| self.rank[piece[nth]] < self.rank[piece[(nth + 1) % piece.len()]];
        let mut downward: Vec<(usize, bool)> = (0..piece.len()).map(|nth| (piece[nth], is_on_left(nth))).collect();
        sort::by_key(&mut downward, |&(corner, _)| self.rank[corner]);
        // The corners above that still lack triangles. They form a reflex chain along one side.
        let (mut chain, mut chain_on_left) = (Vec::<usize>::new(), false);
        for (nth, &(corner, on_left)) in downward.iter().enumerate() {
            if on_left != chain_on_left || nth + 1 == piece.len() {
                triangles.extend(chain.windows(2).map(|pair| [pair[0], pair[1], corner]));
                chain.drain(..chain.len().saturating_sub(1));
            }
            while let [.., upper, lower] = chain[..]
                && turn([upper, lower, corner].map(|nth| self.points[nth])) * if on_left { 1.0 } else { -1.0 } > 0.0
            {
                triangles.push([upper, lower, corner]);
                chain.pop();
            }
            chain.push(corner);
            chain_on_left = on_left;
        }
    }
}

/// Edges that the sweep line crosses together are ordered from left to right.
struct Edge {
    /// Of its top.
    rank: usize,
    ends: [DVec2; 2],
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.rank.cmp(&other.rank) {
            Ordering::Equal => Ordering::Equal,
            Ordering::Less => other.cmp(self).reverse(),
            Ordering::Greater if turn([other.ends[0], other.ends[1], self.ends[0]]) > 0.0 => Ordering::Greater,
            Ordering::Greater => Ordering::Less,
        }
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Edge {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Edge {}
