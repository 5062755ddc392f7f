//! A shader as bytes: its graph, from which its kernels are made again.

use super::graph::{Input, Kind, Node, Pixel, Value};
use super::interface::{Interface, Interpolation, Scalar, UniformDeclaration, Varying};
use super::op::Op;
use super::{POSITION, Program, Shader};
use crate::error::Result;
use crate::snapshot::{Reader, Snapshot, Writer, damaged, snapshot};

snapshot!(Value as u32, |value| value.0, Value);
snapshot!(Op as u8, |&op| op as u8, |number| Op::ALL[usize::from(number) % Op::ALL.len()]);
snapshot!(struct Node { kind, operands });
snapshot!(
    enum Kind {
        Constant(bits),
        Uniform(slot),
        Input(input, pixel),
        Apply(op),
        Pick,
        Derivative(pixel),
        Sample(sampler, channel),
        Fetch(sampler),
        Carry,
        Assign,
        If,
        Loop(line),
        End,
    }
);
snapshot!(
    enum Input {
        Varying(number),
        Coordinate(axis),
        FrontFacing,
        Covered,
    }
);
snapshot!(
    enum Pixel {
        Own,
        Beside,
        AboveOrBelow,
    }
);
snapshot!(
    enum Scalar {
        Float,
        Int,
        Uint,
        Bool,
    }
);
snapshot!(
    enum Interpolation {
        Smooth,
        Flat,
        NoPerspective,
    }
);
snapshot!(struct Varying { name, part, interpolation });
snapshot!(struct UniformDeclaration { name, scalar, count, columns, rows, first_slot, defaults });

impl Snapshot for Shader {
    fn write(&self, writer: &mut Writer) {
        writer.shared(&*self.0, |writer| {
            let Program { name, is_vertex, interface, outputs, nodes, .. } = &*self.0;
            name.write(writer);
            is_vertex.write(writer);
            interface.uniforms.write(writer);
            interface.samplers.write(writer);
            interface.slots.write(writer);
            interface.varyings.write(writer);
            outputs.write(writer);
            nodes.write(writer);
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.shared(|reader| {
            let (name, is_vertex) = reader.read()?;
            let ((uniforms, samplers), (slots, varyings)) = reader.read()?;
            let interface = Interface { uniforms, samplers, slots, varyings, ..Interface::default() };
            let (outputs, nodes): (Vec<(String, Vec<Value>)>, Vec<Node>) = reader.read()?;
            let lengths = Vec::from_iter(outputs.iter().map(|(_, values)| values.len()));
            let has_position = || outputs.iter().any(|(name, values)| name == POSITION && values.len() == 4);
            let is_sound = (if is_vertex { has_position() } else { lengths == [3, 2] })
                && interface_is_sound(&interface)
                && graph_is_sound(&nodes, &interface)
                && outputs.iter().flat_map(|(_, values)| values).all(|&value| gives_value(&nodes, value));
            is_sound.then(|| Self::new(name, is_vertex, (nodes, interface), outputs)).ok_or_else(damaged)
        })
    }
}

fn interface_is_sound(Interface { uniforms, samplers, slots, .. }: &Interface) -> bool {
    const MOST: usize = 1 << 20;
    let fits = |uniform: &UniformDeclaration| {
        [uniform.columns, uniform.rows].iter().all(|side| (1..=4).contains(side))
            && uniform.count.max(uniform.first_slot) <= MOST
            && uniform.slots().end <= *slots
    };
    *slots <= MOST && uniforms.iter().all(fits) && samplers.iter().all(|&(_, first)| first < slots.saturating_sub(1))
}

fn gives_value(nodes: &[Node], value: Value) -> bool {
    nodes
        .get(value.index())
        .is_some_and(|node| !matches!(node.kind, Kind::Assign | Kind::If | Kind::Loop(_) | Kind::End))
}

fn graph_is_sound(nodes: &[Node], interface: &Interface) -> bool {
    let (mut open, mut assigned) = (Vec::new(), vec![false; nodes.len()]);
    let is_sound = nodes.iter().enumerate().all(|(nth, Node { kind, operands })| {
        let is_carried =
            || operands.first().and_then(|first| nodes.get(first.index())).is_some_and(|it| it.kind == Kind::Carry);
        let (count, fits) = match *kind {
            Kind::Constant(_) => (0, true),
            Kind::Uniform(slot) => (0, (slot as usize) < interface.slots),
            Kind::Input(Input::Varying(number), _) => (0, (number as usize) < interface.varyings.len()),
            Kind::Input(input, _) => (0, !matches!(input, Input::Coordinate(2..))),
            Kind::Apply(op) => (op.operand_count(), true),
            Kind::Pick => (operands.len().max(2), true),
            Kind::Derivative(pixel) => (1, pixel != Pixel::Own),
            Kind::Sample(sampler, channel) => (6, (sampler as usize) < interface.samplers.len() && channel < 4),
            Kind::Fetch(sampler) => (2, (sampler as usize) < interface.samplers.len()),
            Kind::Carry | Kind::If => (1, true),
            Kind::Loop(_) => (1, is_carried()),
            Kind::Assign => (2, is_carried() && !std::mem::replace(&mut assigned[operands[0].index()], true)),
            Kind::End => (
                0,
                open.pop().is_some_and(|begun: usize| {
                    nodes[begun].kind == Kind::If || assigned[nodes[begun].operands[0].index()]
                }),
            ),
        };
        open.extend(matches!(kind, Kind::If | Kind::Loop(_)).then_some(nth));
        fits && operands.len() == count && operands.iter().all(|&operand| gives_value(&nodes[..nth], operand))
    });
    is_sound && open.is_empty()
}
