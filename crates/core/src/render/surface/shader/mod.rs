//! Running users' shaders: a [`binding`] gives one its uniforms, [`varyings`] its inputs, and a [`machine`] runs it.

mod binding;
mod machine;
mod varyings;

pub(crate) use binding::{Binding, ViewUniforms};
pub(crate) use machine::Machine;
pub(crate) use varyings::{BoundShader, Fragments, VaryingPlanes, Varyings};
