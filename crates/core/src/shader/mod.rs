//! Users' own shaders, from GLSL or from closures.
//!
//! Either makes a [`graph`] of scalar values with a [`builder`]. A [`kernel`] is that graph as [operations](op) on rows
//! of 128 lanes, which `render/surface/shader/` runs. Machine code would spare the loads and stores between operations.
//! But it takes `unsafe` and a compiler for each CPU, and the same bytes would then rest on those.

mod builder;
mod closure;
mod derivatives;
mod graph;
mod interface;
mod kernel;
mod lanes;
mod op;
mod snapshot;

use std::fmt;
use std::sync::Arc;

pub use builder::Builder;
pub use closure::Stage;
pub use graph::{Input, Pixel, Value};
use graph::{Kind, Node, needed_for};
pub(crate) use interface::{Interface, Varying};
pub use interface::{Interpolation, Scalar};
pub(crate) use kernel::{Kernel, Step};
pub use lanes::{Condition, IntoLanes, Lanes};
pub use op::Op;
pub(crate) use op::{ALL_VECTORS, Row, WIDTH, run};

/// A vertex shader's output of clip coordinates.
#[doc(hidden)]
pub const POSITION: &str = "gl_Position";

/// The names of the time: ours, Shadertoy's, and The Book of Shaders'.
pub(crate) const TIME: [&str; 3] = ["time", "iTime", "u_time"];

/// A fragment or a vertex shader, for a [`Material`](crate::scene::Material). Cloning it is cheap.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<Program>);

pub(crate) struct Program {
    /// For messages.
    pub name: String,
    pub is_vertex: bool,
    /// Its varyings are those that are read.
    pub interface: Interface,
    /// A vertex shader's, by name. A fragment shader has its colour, and then its alpha and whether it discards.
    pub outputs: Vec<(String, Vec<Value>)>,
    nodes: Vec<Node>,
    /// Of all of a vertex's outputs, or of a fragment's colour.
    pub main: Kernel,
    /// Of a fragment's other two.
    pub coverage: Kernel,
    /// The uniforms' slots and the samplers that the outputs depend on.
    pub reads_slot: Vec<bool>,
    pub reads_sampler: Vec<bool>,
}

impl Shader {
    /// `discarded` is a mask.
    #[doc(hidden)]
    pub fn of_fragments(name: &str, builder: Builder, [red, green, blue, alpha]: [Value; 4], discarded: Value) -> Self {
        let outputs = vec![("color".into(), vec![red, green, blue]), ("coverage".into(), vec![alpha, discarded])];
        Self::new(name.into(), false, builder.finish(), outputs)
    }

    /// Among the outputs is [`POSITION`].
    #[doc(hidden)]
    pub fn of_vertices(name: &str, builder: Builder, outputs: Vec<(String, Vec<Value>)>) -> Self {
        Self::new(name.into(), true, builder.finish(), outputs)
    }

    fn new(
        name: String,
        is_vertex: bool,
        (mut nodes, mut interface): (Vec<Node>, Interface),
        outputs: Vec<(String, Vec<Value>)>,
    ) -> Self {
        let all = Vec::from_iter(outputs.iter().flat_map(|(_, values)| values).copied());
        let (mut reads_slot, mut reads_sampler) = (vec![false; interface.slots], vec![false; interface.samplers.len()]);
        let (is_live, declared) =
            (needed_for(&nodes, all.iter().copied(), |_| true), std::mem::take(&mut interface.varyings));
        interface.varying_numbers.clear();
        for (Node { kind, .. }, is_live) in nodes.iter_mut().zip(is_live) {
            match kind {
                Kind::Input(Input::Varying(_), _) if !is_live => *kind = Kind::Constant(0),
                Kind::Input(Input::Varying(nth), _) => *nth = interface.add_varying(declared[*nth as usize].clone()),
                Kind::Uniform(slot) => reads_slot[*slot as usize] |= is_live,
                Kind::Sample(sampler, _) | Kind::Fetch(sampler) => reads_sampler[*sampler as usize] |= is_live,
                _ => {}
            }
        }
        let (main, coverage) = all.split_at(if is_vertex { all.len() } else { 3 });
        let [main, coverage] = [main, coverage].map(|outputs| Kernel::new(&nodes, outputs));
        Self(Arc::new(Program {
            name,
            is_vertex,
            interface,
            outputs,
            nodes,
            main,
            coverage,
            reads_slot,
            reads_sampler,
        }))
    }

    /// Whether it is for a material's [`vertex_shader`](crate::scene::Material::vertex_shader).
    pub fn is_vertex(&self) -> bool {
        self.0.is_vertex
    }

    /// The names of the uniforms that it declares, its samplers among them.
    pub fn uniforms(&self) -> impl Iterator<Item = &str> {
        let Interface { uniforms, samplers, .. } = &self.0.interface;
        uniforms.iter().map(|uniform| uniform.name.as_str()).chain(samplers.iter().map(|(name, _)| name.as_str()))
    }

    /// The attributes or varyings that it reads.
    #[doc(hidden)]
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.0.interface.varyings.iter().map(|varying| varying.name.as_str())
    }

    /// Whether its outputs depend on a uniform.
    pub(crate) fn reads(&self, name: &str) -> bool {
        let Program { interface, reads_slot, .. } = &*self.0;
        interface.uniforms.iter().any(|uniform| uniform.name == name && reads_slot[uniform.slots()].contains(&true))
    }
}

impl Program {
    /// Of a fragment shader: whether its alpha may be other than 1, and whether it may discard.
    pub fn may_cover_partly(&self) -> [bool; 2] {
        let is_other = |nth: usize, bits| self.nodes[self.outputs[1].1[nth].index()].kind != Kind::Constant(bits);
        [is_other(0, 1f32.to_bits()), is_other(1, 0)]
    }

    /// Among a vertex shader's outputs, that of a varying.
    pub fn output_of(&self, name: &str, part: u32) -> Option<usize> {
        let place = self.outputs.iter().position(|(own, values)| own == name && (part as usize) < values.len())?;
        Some(self.outputs[..place].iter().map(|(_, values)| values.len()).sum::<usize>() + part as usize)
    }
}

/// Shaders are equal if one is a clone of the other.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shader").field(&self.0.name).finish()
    }
}
