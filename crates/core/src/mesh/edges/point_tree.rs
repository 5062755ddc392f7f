//! Finding the points that lie near a point or a line segment.

use std::ops::ControlFlow;

use crate::parallel;
use glam::DVec3;

const LEAF: usize = 8;
/// A search gives up after so many nodes, so that a heap of points in one place cannot take quadratic time.
const MOST_NODES: usize = 1 << 12;

/// A k-d tree, kept as the order of its points: the middle one of each range splits the rest.
pub(crate) struct PointTree(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    position: DVec3,
    number: u32,
    axis: u8,
}

impl PointTree {
    /// Each point comes with a number, by which it is found.
    pub fn new(points: impl Iterator<Item = (u32, DVec3)>) -> Self {
        let mut nodes: Vec<Node> = points.map(|(number, position)| Node { position, number, axis: 0 }).collect();
        split(&mut nodes);
        Self(nodes)
    }

    /// Each point near the segment, with the fraction of the way along it at which it is nearest.
    pub fn near_segment(&self, ends: [DVec3; 2], radius: f64, mut visit: impl FnMut(u32, f64)) {
        let mut budget = MOST_NODES;
        let _ = search(&self.0, (ends, radius), [0.0, 1.0], &mut budget, &mut visit);
    }

    /// Welding with a tolerance: for each point, the one that stands for it. None moves farther than that.
    pub fn weld(points: &[DVec3], tolerance: f64) -> Vec<u32> {
        let tree = Self::new((0..).zip(points.iter().copied()));
        let first_nearby = |own: usize| {
            let mut first = own as u32;
            tree.near_segment([points[own]; 2], tolerance, |number, _| first = first.min(number));
            first
        };
        let firsts: Vec<u32> = parallel::from_fn(points.len(), first_nearby);
        (0..).zip(&firsts).map(|(own, &first)| if firsts[first as usize] == first { first } else { own }).collect()
    }
}

fn split(nodes: &mut [Node]) {
    if nodes.len() <= LEAF {
        return;
    }
    let around = |(min, max): (DVec3, DVec3), node: &Node| (min.min(node.position), max.max(node.position));
    let (min, max) = nodes.iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), around);
    let axis = (max - min).max_position();
    let along = |a: &Node, b: &Node| a.position[axis].total_cmp(&b.position[axis]).then(a.number.cmp(&b.number));
    let (before, middle, after) = nodes.select_nth_unstable_by(nodes.len() / 2, along);
    middle.axis = axis as u8;
    if before.len() > 1 << 12 {
        parallel::join(|| split(before), || split(after));
    } else {
        split(before);
        split(after);
    }
}

/// Only the part of the segment between the fractions `first` and `last` comes near these nodes.
fn search(
    nodes: &[Node],
    segment @ ([from, to], radius): ([DVec3; 2], f64),
    [first, last]: [f64; 2],
    budget: &mut usize,
    visit: &mut impl FnMut(u32, f64),
) -> ControlFlow<()> {
    *budget = budget.checked_sub(1).map_or(ControlFlow::Break(()), ControlFlow::Continue)?;
    let (along, middle) = (to - from, nodes.len() / 2);
    for node in if nodes.len() <= LEAF { nodes } else { &nodes[middle..=middle] } {
        let offset = node.position - from;
        let fraction = (offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        if offset.distance_squared(along * fraction) <= radius * radius {
            visit(node.number, fraction);
        }
    }
    if nodes.len() <= LEAF {
        return ControlFlow::Continue(());
    }
    let axis = usize::from(nodes[middle].axis);
    for (half, side) in [(&nodes[..middle], -1.0), (&nodes[middle + 1..], 1.0)] {
        // How far the segment reaches into this half, at its start and per unit of the way.
        let (start, rate) = (side * (from[axis] - nodes[middle].position[axis]) + radius, side * along[axis]);
        let part = match [first, last].map(|fraction| start + rate * fraction >= 0.0) {
            [false, false] => continue,
            [true, true] => [first, last],
            [true, false] => [first, -start / rate],
            [false, true] => [-start / rate, last],
        };
        search(half, segment, part, budget, visit)?;
    }
    ControlFlow::Continue(())
}
