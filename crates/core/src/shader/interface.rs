//! What a shader is given: uniforms, samplers and varyings.

use std::ops::Range;

use foldhash::HashMap;

use crate::error::{Result, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Interpolation {
    Smooth,
    /// From a triangle's last corner.
    Flat,
    NoPerspective,
}

/// One number of a named input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Varying {
    pub name: String,
    pub part: u32,
    pub interpolation: Interpolation,
}

/// So many matrices or vectors. Their slots go column by column.
#[derive(Clone, Debug)]
pub(crate) struct UniformDeclaration {
    pub name: String,
    pub scalar: Scalar,
    pub count: usize,
    pub columns: usize,
    pub rows: usize,
    pub first_slot: usize,
    /// Empty for zeros.
    pub defaults: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Interface {
    pub uniforms: Vec<UniformDeclaration>,
    /// Each one's name, and the first of two slots that hold its picture's size.
    pub samplers: Vec<(String, usize)>,
    pub slots: usize,
    pub varyings: Vec<Varying>,
    pub(super) varying_numbers: HashMap<Varying, u32>,
}

impl Interface {
    pub fn add_varying(&mut self, varying: Varying) -> u32 {
        *self.varying_numbers.entry(varying).or_insert_with_key(|varying| {
            self.varyings.push(varying.clone());
            self.varyings.len() as u32 - 1
        })
    }

    /// Gives its slots.
    pub fn add_uniform(&mut self, uniform: UniformDeclaration) -> Range<usize> {
        let uniform = UniformDeclaration { first_slot: self.slots, ..uniform };
        let slots = uniform.slots();
        self.uniforms.push(uniform);
        self.slots = slots.end;
        slots
    }

    pub fn add_sampler(&mut self, name: &str) -> u32 {
        self.samplers.push((name.into(), self.slots));
        self.slots += 2;
        self.samplers.len() as u32 - 1
    }
}

impl UniformDeclaration {
    pub fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.count * self.columns * self.rows
    }

    /// Whether numbers can be its value. An array may be left short.
    pub fn check(&self, numbers: &[f64]) -> Result<()> {
        let (each, all) = (self.columns * self.rows, self.slots().len());
        let fits = (1..=all).contains(&numbers.len()) && numbers.len().is_multiple_of(each);
        require(
            fits,
            &self.name,
            format_args!("must have {all} number(s), as the shader declares it, not {}", numbers.len()),
        )?;
        let is_whole = self.scalar == Scalar::Float || numbers.iter().all(|number| number.fract() == 0.0);
        require(is_whole, &self.name, "must be whole, as the shader declares it")
    }

    /// Fills its slots from numbers in which matrices go row by row.
    pub fn store(&self, numbers: &[f64], slots: &mut [u32]) {
        let (each, own) = (self.columns * self.rows, &mut slots[self.slots()]);
        for (nth, &number) in numbers.iter().enumerate().take(own.len()) {
            let (row, column) = (nth % each / self.columns, nth % self.columns);
            own[nth / each * each + column * self.rows + row] = match self.scalar {
                Scalar::Float => (number as f32).to_bits(),
                Scalar::Int | Scalar::Uint => number as i64 as u32,
                Scalar::Bool => u32::from(number != 0.0).wrapping_neg(),
            };
        }
    }
}
