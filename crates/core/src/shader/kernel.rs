//! From a graph to the steps that a machine runs.
//!
//! 1. Fuse each product into the one sum that reads it.
//! 2. [Expand the derivatives](super::derivatives), and drop what the outputs do not need.
//! 3. Set apart what is uniform, to be worked out once.
//! 4. Give the rest rows, and use those again as soon as may be, so that they stay in the cache.

use super::derivatives;
use super::graph::{Input, Kind, Node, Pixel, Value, needed_for, regions, uniform_nodes};
use super::op::{Instruction, Op};

/// A region that costs fewer additions is not worth a look at its mask.
const WORTH_SKIPPING: usize = 8;

pub(crate) struct Kernel {
    pub steps: Vec<Step>,
    pub rows: usize,
    /// In order, each with its row.
    pub inputs: Vec<(Input, Pixel, u32)>,
    pub outputs: Vec<u32>,
    /// Their operands are places in this list. Each has a row if a step reads it.
    uniforms: Vec<(Node, Option<u32>)>,
}

/// Numbers are those of rows.
pub(crate) enum Step {
    Run(Vec<Instruction>),
    Pick { result: u32, index: u32, list: Vec<u32> },
    Sample { sampler: u32, footprint: Vec<u32>, channels: [Option<u32>; 4] },
    Fetch { sampler: u32, place: [u32; 2], result: u32 },
    If { mask: u32, steps: Vec<Step> },
    Loop { mask: u32, steps: Vec<Step>, line: u32, cost: usize },
}

impl Kernel {
    pub(super) fn new(nodes: &[Node], outputs: &[Value]) -> Self {
        let (nodes, outputs) = derivatives::expand(&fused(nodes, outputs), outputs);
        let (is_live, is_uniform) = (needed_for(&nodes, outputs.iter().copied(), |_| true), uniform_nodes(&nodes));
        let live = || nodes.iter().enumerate().filter(|&(nth, _)| is_live[nth]);
        let last_uses = last_uses(&nodes, &is_live, &is_uniform, &outputs);
        let mut rows = Rows { of_node: vec![None; nodes.len()], count: 0, free: Vec::new() };

        let (mut uniforms, mut inputs, mut places) = (Vec::new(), Vec::new(), vec![Value::default(); nodes.len()]);
        for (nth, node) in live() {
            if is_uniform[nth] {
                places[nth] = Value(uniforms.len() as u32);
                let operands = node.operands.iter().map(|operand| places[operand.index()]).collect();
                uniforms.push((Node { kind: node.kind, operands }, last_uses[nth].map(|_| rows.give(nth))));
            } else if let Kind::Input(input, pixel) = node.kind {
                inputs.push((input, pixel, rows.give(nth)));
            }
        }
        inputs.sort_unstable();

        let mut ending_at = vec![Vec::new(); nodes.len() + 1];
        live()
            .filter(|&(nth, _)| !is_uniform[nth])
            .for_each(|(nth, _)| ending_at[last_uses[nth].unwrap_or(nodes.len())].push(nth));
        // Each open region's beginning, and the steps before it.
        let (mut open, mut steps) = (Vec::<(&Node, Vec<Step>)>::new(), Vec::new());
        for (nth, node) in live().filter(|&(nth, node)| !is_uniform[nth] && !matches!(node.kind, Kind::Input(..))) {
            let operands = Vec::from_iter(node.operands.iter().map(|&operand| rows.of(operand)));
            rows.free.extend(ending_at[nth].iter().filter_map(|&ended| rows.of_node[ended]));
            match node.kind {
                Kind::Apply(op) => push(&mut steps, op, rows.give(nth), &operands),
                Kind::Carry => push(&mut steps, Op::Copy, rows.give(nth), &operands),
                Kind::Assign => push(&mut steps, Op::Copy, operands[0], &operands[1..]),
                Kind::Pick => {
                    steps.push(Step::Pick { result: rows.give(nth), index: operands[0], list: operands[1..].into() })
                }
                Kind::Fetch(sampler) => {
                    steps.push(Step::Fetch { sampler, place: [operands[0], operands[1]], result: rows.give(nth) })
                }
                // The first channel's step does for the others, which lie close behind it among their neighbours' copies.
                Kind::Sample(sampler, _) if rows.of_node[nth].is_none() => {
                    let mut channels = [None; 4];
                    for other in (nth..nodes.len().min(nth + 12))
                        .filter(|&other| is_live[other] && nodes[other].operands == node.operands)
                    {
                        if let Kind::Sample(own, channel) = nodes[other].kind
                            && own == sampler
                            && channels[usize::from(channel)].is_none()
                        {
                            channels[usize::from(channel)] = Some(rows.give(other));
                        }
                    }
                    steps.push(Step::Sample { sampler, footprint: operands, channels });
                }
                Kind::If | Kind::Loop(_) => open.push((node, std::mem::take(&mut steps))),
                Kind::End => {
                    let (beginning, before) = open.pop().expect("regions are balanced");
                    let (body, mask) = (std::mem::replace(&mut steps, before), rows.of(beginning.operands[0]));
                    close(&mut steps, beginning.kind, mask, body);
                }
                _ => {}
            }
        }
        Self {
            steps,
            rows: rows.count as usize,
            inputs,
            outputs: outputs.iter().map(|&output| rows.of(output)).collect(),
            uniforms,
        }
    }

    /// Each uniform row's number and bits, given the slots'.
    pub fn uniform_rows(&self, slots: &[u32]) -> Vec<(u32, u32)> {
        let mut values = Vec::with_capacity(self.uniforms.len());
        for (Node { kind, operands }, _) in &self.uniforms {
            let operands = Vec::from_iter(operands.iter().map(|operand| values[operand.index()]));
            values.push(match *kind {
                Kind::Constant(bits) => bits,
                Kind::Uniform(slot) => slots[slot as usize],
                Kind::Apply(op) => op.of(&operands),
                _ => operands[(operands[0] as usize).saturating_add(1).min(operands.len() - 1)],
            });
        }
        self.uniforms.iter().zip(values).filter_map(|((_, row), bits)| Some(((*row)?, bits))).collect()
    }
}

struct Rows {
    of_node: Vec<Option<u32>>,
    count: u32,
    free: Vec<u32>,
}

impl Rows {
    fn give(&mut self, node: usize) -> u32 {
        let row = self.free.pop().unwrap_or(self.count);
        self.count = self.count.max(row + 1);
        *self.of_node[node].insert(row)
    }

    fn of(&self, value: Value) -> u32 {
        self.of_node[value.index()].expect("a value is made before it is read")
    }
}

fn fused(nodes: &[Node], outputs: &[Value]) -> Vec<Node> {
    let (is_live, is_uniform) = (needed_for(nodes, outputs.iter().copied(), |_| true), uniform_nodes(nodes));
    let mut uses = vec![0_u32; nodes.len()];
    let operands = nodes.iter().zip(&is_live).filter(|&(_, &is_live)| is_live).flat_map(|(node, _)| &node.operands);
    operands.chain(outputs).for_each(|operand| uses[operand.index()] += 1);
    let fuse = |op, product: Value, term| {
        let Node { kind, operands } = &nodes[product.index()];
        let is_own = *kind == Kind::Apply(Op::Multiply) && uses[product.index()] == 1 && !is_uniform[product.index()];
        is_own.then(|| Node::new(Kind::Apply(op), &[operands[0], operands[1], term]))
    };
    let of_node = |node: &Node| match (node.kind, &node.operands[..]) {
        (Kind::Apply(Op::Add), &[a, b]) => fuse(Op::MultiplyAdd, b, a).or_else(|| fuse(Op::MultiplyAdd, a, b)),
        (Kind::Apply(Op::Subtract), &[a, b]) => {
            fuse(Op::SubtractProduct, b, a).or_else(|| fuse(Op::MultiplySubtract, a, b))
        }
        _ => None,
    };
    nodes.iter().map(|node| of_node(node).unwrap_or_else(|| node.clone())).collect()
}

/// The last step that reads each node. A loop reads what was made before it until its end.
fn last_uses(nodes: &[Node], is_live: &[bool], is_uniform: &[bool], outputs: &[Value]) -> Vec<Option<usize>> {
    let (regions, mut ends, mut last) = (regions(nodes), vec![0; nodes.len()], vec![None; nodes.len()]);
    (0..nodes.len()).filter_map(|nth| Some((regions[nth]?, nth))).for_each(|(beginning, nth)| ends[beginning] = nth);
    for (nth, node) in nodes.iter().enumerate().filter(|&(nth, _)| is_live[nth] && !is_uniform[nth]) {
        for operand in node.operands.iter().map(|operand| operand.index()) {
            let made = if matches!(nodes[operand].kind, Kind::Input(..)) { None } else { Some(operand) };
            let around = std::iter::successors(Some(nth), |&within| regions[within]).take_while(|&at| Some(at) > made);
            let outermost_loop = around.filter(|&at| matches!(nodes[at].kind, Kind::Loop(_))).last();
            last[operand] = last[operand].max(Some(outermost_loop.map_or(nth, |beginning| ends[beginning])));
        }
    }
    outputs.iter().for_each(|output| last[output.index()] = Some(nodes.len()));
    last
}

fn push(steps: &mut Vec<Step>, op: Op, result: u32, given: &[u32]) {
    if op == Op::Copy && given == [result] {
        return;
    }
    let instruction = Instruction { op, result, operands: [0, 1, 2].map(|nth| given.get(nth).copied().unwrap_or(0)) };
    match steps.last_mut() {
        Some(Step::Run(instructions)) => instructions.push(instruction),
        _ => steps.push(Step::Run(vec![instruction])),
    }
}

fn close(steps: &mut Vec<Step>, beginning: Kind, mask: u32, body: Vec<Step>) {
    match (beginning, &body[..]) {
        (Kind::Loop(line), _) => steps.push(Step::Loop { mask, line, cost: cost(&body), steps: body }),
        (_, [Step::Run(few)]) if cost(&body) < WORTH_SKIPPING => {
            few.iter().for_each(|it| push(steps, it.op, it.result, &it.operands))
        }
        (_, []) => {}
        _ => steps.push(Step::If { mask, steps: body }),
    }
}

/// Roughly, in additions. An inner loop counts for itself.
fn cost(steps: &[Step]) -> usize {
    let of_step = |step: &Step| match step {
        Step::Run(instructions) => instructions.iter().map(|instruction| instruction.op.cost()).sum(),
        Step::If { steps, .. } => 1 + cost(steps),
        Step::Sample { .. } => 100,
        Step::Pick { .. } | Step::Fetch { .. } | Step::Loop { .. } => 8,
    };
    steps.iter().map(of_step).sum()
}
