//! Derivatives with no neighbouring lanes.
//!
//! A GPU shades quads of 2×2 pixels, and fills those at a triangle's edge with helpers. Here sixteen lanes may hold
//! sixteen triangles. So just that part of a shader which a derivative depends on is copied, and reads its inputs at the
//! pixel's neighbour on the same triangle. The differences are a GPU's, and each fragment is still shaded once.

use super::builder::Builder;
use super::graph::{Input, Kind, Node, Pixel, Value, needed_for, uniform_nodes};
use super::op::Op;

const PIXELS: [Pixel; 3] = [Pixel::Own, Pixel::Beside, Pixel::AboveOrBelow];

/// The nodes that the outputs need, with no derivative left; and the outputs among them.
pub(super) fn expand(nodes: &[Node], outputs: &[Value]) -> (Vec<Node>, Vec<Value>) {
    let (is_live, is_uniform) = (needed_for(nodes, outputs.iter().copied(), |_| true), uniform_nodes(nodes));
    // A neighbour shares the pixel's own derivatives.
    let is_derivative = |node: &Node| matches!(node.kind, Kind::Derivative(_));
    let is_needed = PIXELS.map(|pixel| {
        let of_pixel =
            nodes.iter().zip(&is_live).filter(|&(node, &is_live)| is_live && node.kind == Kind::Derivative(pixel));
        needed_for(nodes, of_pixel.map(|(node, _)| node.operands[0]), |node| !is_derivative(node))
    });

    let (builder, mut copies) = (Builder::default(), vec![[Value::default(); 3]; nodes.len()]);
    // For each open region, if it is a loop that neighbours take too: the union of all masks, and those.
    let mut unions: Vec<Option<(Value, Vec<Value>)>> = Vec::new();
    let mut latest = foldhash::HashMap::default();
    for (nth, node) in nodes.iter().enumerate().filter(|&(nth, _)| is_live[nth]) {
        let pixels = Vec::from_iter((0..3).filter(|&pixel| pixel == 0 || is_needed[pixel][nth]));
        let operands =
            |pixel: usize| Vec::from_iter(node.operands.iter().map(|operand| copies[operand.index()][pixel]));
        let union =
            |masks: &[Value]| masks[1..].iter().fold(masks[0], |all, &mask| builder.apply(Op::Or, &[all, mask]));
        let masks = || Vec::from_iter(pixels.iter().map(|&pixel| operands(pixel)[0]));
        let mut made = [Value::default(); 3];
        match node.kind {
            Kind::If => {
                builder.begin_if(union(&masks()));
                unions.push(None);
            }
            Kind::Loop(line) => {
                let joint = (pixels.len() > 1).then(|| (builder.carry(union(&masks())), masks()));
                builder.begin_loop(joint.as_ref().map_or(masks()[0], |joint| joint.0), line);
                unions.push(joint);
            }
            Kind::End => {
                let next = |(joint, masks): (Value, Vec<Value>)| {
                    (joint, union(&Vec::from_iter(masks.iter().map(|mask| latest[mask]))))
                };
                builder.end_loop(unions.pop().flatten().map(next).as_slice());
            }
            Kind::Derivative(toward) => {
                let [value, axis] = [
                    copies[node.operands[0].index()],
                    [Pixel::Own, toward, toward].map(|pixel| {
                        builder.shared(Node::new(Kind::Input(Input::Coordinate(toward as u8 - 1), pixel), &[]))
                    }),
                ];
                let step = |of: [Value; 3]| builder.apply(Op::Subtract, &[of[toward as usize], of[0]]);
                made = [builder.apply(Op::Multiply, &[step(value), step(axis)]); 3];
            }
            kind => {
                for &pixel in &pixels {
                    made[pixel] = match kind {
                        _ if pixel > 0 && is_uniform[nth] => made[0],
                        Kind::Input(input @ (Input::Varying(_) | Input::Coordinate(_)), _) => {
                            builder.shared(Node::new(Kind::Input(input, PIXELS[pixel]), &[]))
                        }
                        Kind::Carry | Kind::Apply(Op::Copy) => builder.add(Node::new(kind, &operands(pixel))),
                        Kind::Assign => {
                            latest.insert(operands(pixel)[0], operands(pixel)[1]);
                            builder.add(Node::new(kind, &operands(pixel)))
                        }
                        _ => builder.shared(Node::new(kind, &operands(pixel))),
                    };
                }
            }
        }
        copies[nth] = made;
    }
    (builder.finish().0, outputs.iter().map(|output| copies[output.index()][0]).collect())
}
