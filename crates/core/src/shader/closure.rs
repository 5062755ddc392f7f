//! Shaders as Rust closures.

use std::cell::{Cell, RefCell};
use std::fmt;

use super::builder::Builder;
use super::graph::{Input, Value};
use super::interface::{Interpolation, Scalar};
use super::lanes::{Condition, IntoLanes, Lanes};
use super::op::Op;
use super::{POSITION, Shader};

/// What a shader's closure reads and writes. The names are those that GLSL shaders have.
pub struct Stage<'a> {
    builder: &'a Builder,
    discarded: Cell<Value>,
    outputs: RefCell<Vec<(String, Vec<Value>)>>,
}

impl Shader {
    /// A fragment shader, whose closure gives a grey, a colour, or a colour and its alpha.
    ///
    /// The closure is called once, and what it does to its [`Lanes`] is then done for every fragment, at the widest
    /// instructions that the CPU has. So Rust's own `if` and `for` shape the shader, and a [`Condition`] tells lanes apart.
    ///
    /// ```
    /// use softshade::{Material, Object, Renderer, Scene, Shader, Shape};
    ///
    /// let toon = Shader::fragment(|stage| {
    ///     let light = stage.input("eye_normal", 3).normalize().dot([-0.4, 0.7, 0.6]).max(0.0);
    ///     (light * 3.0).ceil().mix(4.0, 0.2) / 4.0 * [1.0, 0.6, 0.2]
    /// });
    /// let material = Material { shader: Some(toon), ..Material::default() };
    /// let picture = Renderer::new().render(&Scene::new([Object::new(Shape::Torus.mesh()).with_material(material)]))?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    pub fn fragment(shade: impl for<'a> FnOnce(&Stage<'a>) -> Lanes<'a>) -> Self {
        let builder = Builder::default();
        let stage = Stage::new(&builder);
        let color = shade(&stage);
        let color = if color.values().len() < 3 { color.swizzle([0; 3]) } else { color };
        let part = |nth: usize| color.values().get(nth).copied().unwrap_or_else(|| builder.float(1.0));
        let (color, discarded) = ([0, 1, 2, 3].map(part), stage.discarded.get());
        Self::of_fragments("a closure", builder, color, discarded)
    }

    /// A vertex shader, whose closure gives the four clip coordinates. See [`fragment`](Self::fragment).
    ///
    /// # Panics
    /// If it gives fewer.
    pub fn vertex(place: impl for<'a> FnOnce(&Stage<'a>) -> Lanes<'a>) -> Self {
        let builder = Builder::default();
        let stage = Stage::new(&builder);
        stage.output(POSITION, place(&stage).swizzle([0, 1, 2, 3]));
        let outputs = stage.outputs.into_inner();
        Self::of_vertices("a closure", builder, outputs)
    }
}

impl<'a> Stage<'a> {
    fn new(builder: &'a Builder) -> Self {
        Self { builder, discarded: builder.bool(false).into(), outputs: RefCell::default() }
    }

    /// The first so many parts of a vertex's attribute or a fragment's varying, such as `position` or `eye_normal`.
    pub fn input(&self, name: &str, parts: u32) -> Lanes<'a> {
        Lanes::new(
            self.builder,
            &Vec::from_iter((0..parts).map(|part| self.builder.varying(name, part, Interpolation::Smooth))),
        )
    }

    /// In a vertex shader, sets a varying.
    pub fn output(&self, name: &str, value: impl IntoLanes<'a>) {
        self.outputs.borrow_mut().push((name.into(), value.into_lanes(self.builder).values().into()));
    }

    /// One of a material's [uniforms](crate::scene::Material::uniforms), or `time` or `resolution`.
    pub fn uniform(&self, name: &str, parts: usize) -> Lanes<'a> {
        Lanes::new(self.builder, &self.builder.uniform(name, Scalar::Float, [1, 1, parts], Vec::new()))
    }

    /// A vector times the square matrix of a uniform, such as `model`, `view`, `projection` or `normal_matrix`.
    pub fn transform(&self, matrix: &str, vector: Lanes<'a>) -> Lanes<'a> {
        let side = vector.values().len();
        let columns = self.builder.uniform(matrix, Scalar::Float, [1, side, side], Vec::new());
        let term = |nth: usize| Lanes::new(self.builder, &columns[nth * side..][..side]) * vector.part(nth);
        (1..side).fold(term(0), |sum, nth| sum + term(nth))
    }

    /// The four levels of a uniform's picture, at a u and a v.
    pub fn texture(&self, name: &str, uv: Lanes<'a>) -> Lanes<'a> {
        let parts = [uv, uv.ddx(), uv.ddy()].map(|pair| [pair.values()[0], pair.values()[1]]);
        let footprint = std::array::from_fn(|nth| parts.as_flattened()[nth]);
        Lanes::new(self.builder, &self.builder.sample(self.builder.sampler(name), footprint))
    }

    /// The pixel's centre, from the picture's bottom left.
    pub fn frag_coord(&self) -> Lanes<'a> {
        Lanes::new(self.builder, &[0, 1].map(|axis| self.builder.input(Input::Coordinate(axis))))
    }

    /// Whether the fragment's face is seen from its front.
    pub fn front_facing(&self) -> Condition<'a> {
        Condition(Lanes::new(self.builder, &[self.builder.input(Input::FrontFacing)]))
    }

    /// Leaves out the fragments for which any part holds.
    pub fn discard(&self, condition: Condition<'a>) {
        let or = |any, &part| self.builder.apply(Op::Or, &[any, part]);
        self.discarded.set(condition.0.values().iter().fold(self.discarded.get(), or));
    }
}

impl fmt::Debug for Stage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stage").finish_non_exhaustive()
    }
}
