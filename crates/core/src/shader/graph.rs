//! A shader as a list of scalar values, each made once from earlier ones.
//!
//! Lanes never part ways: both sides of a branch are worked out, and a selection by a mask joins them. So a region that
//! no lane needs may be skipped, and a loop may go round more often than a lane needs, with no change in what it gets.

use super::op::Op;

/// A node's place in its list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Value(pub(super) u32);

impl Value {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub kind: Kind,
    pub operands: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Constant(u32),
    /// By its slot.
    Uniform(u32),
    Input(Input, Pixel),
    Apply(Op),
    /// Of an index and then a list. An index out of range takes the last.
    Pick,
    /// The difference from the neighbour in a pixel's quad.
    Derivative(Pixel),
    /// Of a sampler, and a channel. It takes u and v, and their derivatives along x and then y.
    Sample(u32, u8),
    /// Of a sampler. It takes a column and a row, and gives the texel's four bytes.
    Fetch(u32),
    /// A variable of the next loop, from its first value.
    Carry,
    /// Gives one of those its value for the next round.
    Assign,
    /// Begins a region that only the lanes of a mask need.
    If,
    /// Begins one that is repeated while a carried mask has any lane. It has its line in the source.
    Loop(u32),
    End,
}

/// What differs from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Input {
    /// A fragment's varying or a vertex's attribute, by its number.
    Varying(u32),
    /// Of the pixel's centre, along X or Y from the picture's bottom left.
    Coordinate(u8),
    FrontFacing,
    /// Whether the lane holds a fragment at all.
    Covered,
}

/// Where an input is read, on the fragment's own triangle: at its pixel, or at a neighbour in its quad of 2×2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Pixel {
    Own,
    Beside,
    AboveOrBelow,
}

impl Node {
    pub fn new(kind: Kind, operands: &[Value]) -> Self {
        Self { kind, operands: operands.into() }
    }

    /// Whether it is the same for all lanes, given which of the earlier nodes are.
    pub fn is_uniform(&self, is_uniform: &[bool]) -> bool {
        matches!(self.kind, Kind::Constant(_) | Kind::Uniform(_) | Kind::Apply(_) | Kind::Pick)
            && self.operands.iter().all(|operand| is_uniform[operand.index()])
    }
}

/// For each node, the beginning of the innermost region around it. A beginning lies outside its region, and an end within.
pub(super) fn regions(nodes: &[Node]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let region = |(nth, node): (usize, &Node)| {
        let around = open.last().copied();
        match node.kind {
            Kind::If | Kind::Loop(_) => open.push(nth),
            Kind::End => _ = open.pop(),
            _ => {}
        }
        around
    };
    nodes.iter().enumerate().map(region).collect()
}

pub(super) fn uniform_nodes(nodes: &[Node]) -> Vec<bool> {
    nodes.iter().fold(Vec::new(), |mut is_uniform, node| {
        is_uniform.push(node.is_uniform(&is_uniform));
        is_uniform
    })
}

/// All that some values depend on, with the regions that those lie in. `follows` tells whose operands count.
pub(super) fn needed_for(
    nodes: &[Node],
    values: impl IntoIterator<Item = Value>,
    follows: impl Fn(&Node) -> bool,
) -> Vec<bool> {
    let (regions, is_uniform) = (regions(nodes), uniform_nodes(nodes));
    // A carried variable needs its assignment, and a region its end.
    let mut partners = vec![None; nodes.len()];
    for (nth, node) in nodes.iter().enumerate() {
        match (node.kind, regions[nth]) {
            (Kind::Assign, _) => partners[node.operands[0].index()] = Some(nth),
            (Kind::End, Some(beginning)) => partners[beginning] = Some(nth),
            _ => {}
        }
    }
    let (mut is_needed, mut next) = (vec![false; nodes.len()], Vec::from_iter(values.into_iter().map(Value::index)));
    while let Some(nth) = next.pop() {
        if !std::mem::replace(&mut is_needed[nth], true) {
            next.extend(nodes[nth].operands.iter().filter(|_| follows(&nodes[nth])).map(|operand| operand.index()));
            let is_read_ahead = is_uniform[nth] || matches!(nodes[nth].kind, Kind::Input(..));
            next.extend(partners[nth].into_iter().chain(regions[nth].filter(|_| !is_read_ahead)));
        }
    }
    is_needed
}
