//! Making a graph. Constants are folded, and no value is made twice.

use std::cell::RefCell;

use foldhash::HashMap;

use super::graph::{Input, Kind, Node, Pixel, Value};
use super::interface::{Interface, Interpolation, Scalar, UniformDeclaration, Varying};
use super::op::Op;

const TRUE: u32 = u32::MAX;
const ONE: u32 = 1f32.to_bits();

/// Its methods take `&self`, so that values can be combined with operators.
#[derive(Default)]
#[doc(hidden)]
pub struct Builder {
    graph: RefCell<Graph>,
    interface: RefCell<Interface>,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    is_uniform: Vec<bool>,
    /// Without those of regions that have ended, which may have been skipped.
    known: HashMap<Node, Value>,
    /// For each open region, the nodes that are known only within it.
    regions: Vec<Vec<Value>>,
}

impl Builder {
    pub fn bits(&self, bits: u32) -> Value {
        self.shared(Node::new(Kind::Constant(bits), &[]))
    }

    pub fn float(&self, number: f32) -> Value {
        self.bits(number.to_bits())
    }

    pub fn bool(&self, truth: bool) -> Value {
        self.bits(if truth { TRUE } else { 0 })
    }

    /// Its bits, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Kind::Constant(bits) = self.graph.borrow().nodes[value.index()].kind { Some(bits) } else { None }
    }

    pub fn apply(&self, op: Op, operands: &[Value]) -> Value {
        let bits = Vec::from_iter(operands.iter().map(|&operand| self.constant(operand)));
        if let Some(all) = bits.iter().copied().collect::<Option<Vec<_>>>() {
            return self.bits(op.of(&all));
        }
        match (op, operands, &bits[..]) {
            (Op::Select, &[_, yes, no], &[Some(mask), ..]) => {
                if mask == 0 {
                    no
                } else {
                    yes
                }
            }
            (Op::Select, &[_, yes, no], _) if yes == no => yes,
            (Op::Select, &[mask, yes, _], [_, _, Some(0)]) => self.apply(Op::And, &[mask, yes]),
            (Op::Select, &[mask, _, no], [_, Some(TRUE), _]) => self.apply(Op::Or, &[mask, no]),
            (Op::Select, &[mask, _, _], [_, Some(0), Some(TRUE)]) => self.not(mask),
            (
                Op::Add | Op::Multiply | Op::IntAdd | Op::IntMultiply | Op::And | Op::Or | Op::Xor,
                &[a, b],
                [Some(_), None],
            ) => self.apply(op, &[b, a]),
            (Op::Add | Op::Subtract | Op::IntAdd | Op::IntSubtract | Op::Or | Op::Xor, &[a, _], [_, Some(0)])
            | (Op::Multiply | Op::Divide, &[a, _], [_, Some(ONE)])
            | (Op::And, &[a, _], [_, Some(TRUE)]) => a,
            (Op::Multiply | Op::IntMultiply | Op::And, &[_, b], [_, Some(0)]) | (Op::Or, &[_, b], [_, Some(TRUE)]) => b,
            (Op::And | Op::Or, &[a, b], _) if a == b => a,
            // Only a power of two has an exact reciprocal.
            (Op::Divide, &[a, _], &[_, Some(bits)]) if bits << 9 == 0 && f32::from_bits(bits).recip().is_normal() => {
                self.apply(Op::Multiply, &[a, self.float(f32::from_bits(bits).recip())])
            }
            (Op::UintDivide, &[a, _], &[_, Some(by)]) if by.is_power_of_two() => {
                self.apply(Op::ShiftRight, &[a, self.bits(by.ilog2())])
            }
            _ => self.shared(Node::new(Kind::Apply(op), operands)),
        }
    }

    pub fn not(&self, value: Value) -> Value {
        self.apply(Op::Xor, &[value, self.bool(true)])
    }

    /// The list must not be empty. An index past its end, or a negative one, takes the last.
    pub fn pick(&self, index: Value, list: &[Value]) -> Value {
        /// Up to here, selections are quicker than a look at each lane.
        const SHORT: usize = 5;
        let (&last, others) = list.split_last().expect("arrays are never empty");
        match self.constant(index) {
            Some(index) => list.get(index as usize).copied().unwrap_or(last),
            None if list.len() <= SHORT => (0..).zip(others).fold(last, |otherwise, (nth, &value)| {
                self.apply(Op::Select, &[self.apply(Op::IntEqual, &[index, self.bits(nth)]), value, otherwise])
            }),
            None => self.shared(Node::new(Kind::Pick, &[&[index], list].concat())),
        }
    }

    pub fn input(&self, input: Input) -> Value {
        self.shared(Node::new(Kind::Input(input, Pixel::Own), &[]))
    }

    /// One number of a fragment's varying or a vertex's attribute.
    pub fn varying(&self, name: &str, part: u32, interpolation: Interpolation) -> Value {
        let number = self.interface.borrow_mut().add_varying(Varying { name: name.into(), part, interpolation });
        self.input(Input::Varying(number))
    }

    /// So many matrices or vectors, column by column. The defaults are their bits, or are empty.
    pub fn uniform(&self, name: &str, scalar: Scalar, shape: [usize; 3], defaults: Vec<u32>) -> Vec<Value> {
        let ([count, columns, rows], name) = (shape, name.into());
        let declared = UniformDeclaration { name, scalar, count, columns, rows, defaults, first_slot: 0 };
        let slots = self.interface.borrow_mut().add_uniform(declared);
        slots.map(|slot| self.shared(Node::new(Kind::Uniform(slot as u32), &[]))).collect()
    }

    /// Its number.
    pub fn sampler(&self, name: &str) -> u32 {
        self.interface.borrow_mut().add_sampler(name)
    }

    pub fn has_sampler(&self, number: u32) -> bool {
        (number as usize) < self.interface.borrow().samplers.len()
    }

    /// Its picture's width and height, as floats.
    pub fn size_of(&self, sampler: u32) -> [Value; 2] {
        let first = self.interface.borrow().samplers[sampler as usize].1 as u32;
        [first, first + 1].map(|slot| self.shared(Node::new(Kind::Uniform(slot), &[])))
    }

    /// At u and v, with their derivatives along x and then y.
    pub fn sample(&self, sampler: u32, footprint: [Value; 6]) -> [Value; 4] {
        [0, 1, 2, 3].map(|channel| self.shared(Node::new(Kind::Sample(sampler, channel), &footprint)))
    }

    /// The bytes of a texel, counted from the bottom left. Outside the picture they are 0.
    pub fn fetch(&self, sampler: u32, place: [Value; 2]) -> Value {
        self.shared(Node::new(Kind::Fetch(sampler), &place))
    }

    /// Toward the picture's right for [`Pixel::Beside`], or else its top.
    pub fn derivative(&self, value: Value, toward: Pixel) -> Value {
        let is_uniform = self.graph.borrow().is_uniform[value.index()];
        if is_uniform { self.float(0.0) } else { self.shared(Node::new(Kind::Derivative(toward), &[value])) }
    }

    /// What is made before the [end](Self::end) may be read after it only where the mask selects it.
    pub fn begin_if(&self, mask: Value) {
        self.add(Node::new(Kind::If, &[mask]));
    }

    /// A variable of the loop that begins next.
    pub fn carry(&self, first: Value) -> Value {
        self.add(Node::new(Kind::Carry, &[first]))
    }

    /// The mask is one of its carried variables.
    pub fn begin_loop(&self, mask: Value, line: u32) {
        self.add(Node::new(Kind::Loop(line), &[mask]));
    }

    /// With each carried variable, and its next value. Only those variables may be read afterwards.
    pub fn end_loop(&self, assignments: &[(Value, Value)]) {
        // One may take another's old value.
        let is_carried = |value: Value| self.graph.borrow().nodes[value.index()].kind == Kind::Carry;
        let apart = |next| if is_carried(next) { self.add(Node::new(Kind::Apply(Op::Copy), &[next])) } else { next };
        for operands in Vec::from_iter(assignments.iter().map(|&(carried, next)| [carried, apart(next)])) {
            self.add(Node::new(Kind::Assign, &operands));
        }
        self.end();
    }

    pub fn end(&self) {
        self.add(Node::new(Kind::End, &[]));
    }

    /// How many nodes there are.
    pub fn size(&self) -> usize {
        self.graph.borrow().nodes.len()
    }

    /// Forgets all but the first so many. Any region that began after those must have ended.
    pub fn truncate(&self, size: usize) {
        let Graph { nodes, is_uniform, known, regions } = &mut *self.graph.borrow_mut();
        for node in nodes.drain(size..) {
            if known.get(&node).is_some_and(|value| value.index() >= size) {
                known.remove(&node);
            }
        }
        is_uniform.truncate(size);
        regions.last_mut().into_iter().for_each(|own| own.retain(|value| value.index() < size));
    }

    pub(super) fn finish(self) -> (Vec<Node>, Interface) {
        (self.graph.into_inner().nodes, self.interface.into_inner())
    }

    /// Of a node that only gives a value.
    pub(super) fn shared(&self, node: Node) -> Value {
        let found = self.graph.borrow().known.get(&node).copied();
        found.unwrap_or_else(|| {
            let value = self.add(node.clone());
            let Graph { is_uniform, known, regions, .. } = &mut *self.graph.borrow_mut();
            let is_read_ahead = is_uniform[value.index()] || matches!(node.kind, Kind::Input(..));
            regions.last_mut().filter(|_| !is_read_ahead).into_iter().for_each(|own| own.push(value));
            *known.entry(node).or_insert(value)
        })
    }

    pub(super) fn add(&self, node: Node) -> Value {
        let Graph { nodes, is_uniform, known, regions } = &mut *self.graph.borrow_mut();
        match node.kind {
            Kind::If | Kind::Loop(_) => regions.push(Vec::new()),
            Kind::End => regions.pop().into_iter().flatten().for_each(|value| _ = known.remove(&nodes[value.index()])),
            _ => {}
        }
        is_uniform.push(node.is_uniform(is_uniform));
        nodes.push(node);
        Value(nodes.len() as u32 - 1)
    }
}
