//! A bounding volume hierarchy with sixteen children to a node, so that one ray meets all their boxes in one vector.
//!
//! Items are split at medians, into full leaves. That is quick to build, and leaves no lane idle.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use super::Bounds;
use crate::parallel;
use crate::simd::*;

pub(crate) struct Bvh {
    /// The root is last.
    nodes: Vec<Node>,
    /// Rays and boxes count from here.
    pub centre: DVec3,
    radius: f64,
}

struct Node {
    /// Along each axis, the children's least and greatest coordinate. They are crossed where there is no child.
    sides: [[Stored<f32>; 2]; 3],
    /// A node's place, or a leaf's with [`LEAF`].
    children: [u32; LANES],
}

const LEAF: u32 = 1 << 31;

#[derive(Clone, Copy)]
struct Item {
    centre: Vec3,
    number: u32,
}

/// A ray as a tree takes it: of unit length, and starting no sooner than it must, so that an `f32` is precise enough.
pub(crate) struct LocalRay {
    pub origin: Vec3,
    pub direction: Vec3,
    /// The given ray's parameter at the origin, and its change for a unit of length.
    start: f64,
    per_length: f64,
}

impl LocalRay {
    /// From the given ray's parameter.
    #[inline(always)]
    pub fn length_at(&self, parameter: f64) -> f32 {
        ((parameter - self.start) / self.per_length) as f32
    }

    #[inline(always)]
    pub fn parameter_at(&self, length: f32) -> f64 {
        self.start + f64::from(length) * self.per_length
    }
}

impl Bvh {
    /// The boxes count from `centre`, and there must be one. Also gives the items' numbers, leaf after leaf.
    pub fn new(boxes: &[Bounds], centre: DVec3, leaf_size: usize) -> (Self, Vec<u32>) {
        let mut items =
            Vec::from_iter((0..).zip(boxes).map(|(number, bounds)| Item { centre: bounds.centre(), number }));
        arrange(&mut items, leaf_size);
        let order = Vec::from_iter(items.iter().map(|item| item.number));
        let all = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let radius = (all.centre().abs() + all.half_size()).as_dvec3().length();
        let mut tree = Self { nodes: Vec::new(), centre, radius };
        // More than rounding can move a ray within the tree.
        let padding = (radius * 4e-6) as f32;
        let of_leaf =
            |leaf: &[u32]| leaf.iter().map(|&number| boxes[number as usize]).fold(Bounds::EMPTY, Bounds::union);
        tree.add_node(&Vec::from_iter(order.chunks(leaf_size).map(of_leaf)), 0, padding);
        (tree, order)
    }

    /// Over some leaves, from the `first` on.
    fn add_node(&mut self, leaves: &[Bounds], first: usize, padding: f32) -> Bounds {
        let mut node =
            Node { sides: [[Stored([f32::MAX; LANES]), Stored([f32::MIN; LANES])]; 3], children: [0; LANES] };
        let (mut all, mut start) = (Bounds::EMPTY, 0);
        for (lane, end) in ends_of_children(leaves.len()).into_iter().enumerate() {
            let is_leaf = end - start == 1;
            let bounds =
                if is_leaf { leaves[start] } else { self.add_node(&leaves[start..end], first + start, padding) };
            node.children[lane] = if is_leaf { LEAF | (first + start) as u32 } else { self.nodes.len() as u32 - 1 };
            for (axis, [least, greatest]) in node.sides.iter_mut().enumerate() {
                (least.0[lane], greatest.0[lane]) = (bounds.min[axis] - padding, bounds.max[axis] + padding);
            }
            (all, start) = (all.union(bounds), end);
        }
        self.nodes.push(node);
        all
    }

    #[inline(always)]
    pub fn local_ray(&self, origin: DVec3, direction: DVec3) -> LocalRay {
        let per_length = direction.length().recip();
        let (origin, direction) = (origin - self.centre, direction * per_length);
        let skipped = (-origin.dot(direction) - self.radius).max(0.0);
        LocalRay {
            origin: (origin + direction * skipped).as_vec3(),
            direction: direction.as_vec3(),
            start: skipped * per_length,
            per_length,
        }
    }

    /// Visits the leaves that a ray may meet within a length, nearer ones mostly first. Each visit gives the length that
    /// is left to search.
    #[inline(always)]
    pub fn traverse<S: Simd>(&self, simd: S, ray: &LocalRay, mut length: f32, mut visit: impl FnMut(usize) -> f32) {
        /// Each of at most nine levels leaves up to fifteen children waiting.
        const DEEPEST: usize = 9 * LANES;
        let per_length = ray.direction.map(|part| part.abs().max(1e-20).copysign(part).recip());
        let mut waiting = ArrayVec::<(f32, u32), DEEPEST>::new();
        waiting.push((0.0, self.nodes.len() as u32 - 1));
        while let Some((entry, child)) = waiting.pop() {
            if entry > length {
                continue;
            }
            if child & LEAF != 0 {
                length = visit((child & !LEAF) as usize);
                continue;
            }
            let node = &self.nodes[child as usize];
            let (mut enters, mut leaves) = (F32s::splat(simd, 0.0), F32s::splat(simd, length));
            for (axis, sides) in node.sides.iter().enumerate() {
                let first = usize::from(per_length[axis] < 0.0);
                enters = ((sides[first].load(simd) - ray.origin[axis]) * per_length[axis]).at_least(enters);
                leaves = ((sides[1 - first].load(simd) - ray.origin[axis]) * per_length[axis]).at_most(leaves);
            }
            // The nearest goes on top.
            let (entries, bottom) = (Stored::from(enters), waiting.len());
            for lane in set_bits(enters.simd_le(leaves).bits()) {
                let (mut place, met) = (waiting.len(), (entries.0[lane], node.children[lane]));
                waiting.push(met);
                while place > bottom && waiting[place - 1].0 < entries.0[lane] {
                    waiting[place] = waiting[place - 1];
                    place -= 1;
                }
                waiting[place] = met;
            }
        }
    }
}

/// Where each child of a node over so many leaves ends. The lowest nodes are filled.
fn ends_of_children(leaves: usize) -> Vec<usize> {
    let unit = if leaves <= LANES { 1 } else { LANES };
    let (units, children) = (leaves.div_ceil(unit), leaves.div_ceil(unit).min(LANES));
    (1..=children).map(|child| (units * child / children * unit).min(leaves)).collect()
}

/// Puts items in the order of their leaves.
fn arrange(items: &mut [Item], leaf_size: usize) {
    if items.len() > leaf_size {
        let ends =
            Vec::from_iter(ends_of_children(items.len().div_ceil(leaf_size)).into_iter().map(|end| end * leaf_size));
        split(items, 0, &ends, leaf_size);
    }
}

/// Halves a run of a node's children across its longest side. The ends count from `start` items before the run.
fn split(items: &mut [Item], start: usize, ends: &[usize], leaf_size: usize) {
    const WORTH_A_JOB: usize = 1 << 13;
    let (before, after) = ends.split_at(ends.len() / 2);
    let Some(&middle) = before.last() else { return arrange(items, leaf_size) };
    let spread = items.iter().map(|item| Bounds::point(item.centre)).fold(Bounds::EMPTY, Bounds::union);
    let (axis, is_long) = (spread.half_size().max_position(), items.len() > WORTH_A_JOB);
    items.select_nth_unstable_by(middle - start, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (first, second) = items.split_at_mut(middle - start);
    let (mut first, mut second) =
        (|| split(first, start, before, leaf_size), || split(second, middle, after, leaf_size));
    if is_long { _ = parallel::join(first, second) } else { _ = (first(), second()) }
}
