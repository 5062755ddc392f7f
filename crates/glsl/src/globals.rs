//! A whole shader: its uniforms, inputs and outputs, and then its `main`.

use glsl_lang::ast::{
    self, DeclarationData, ExprData, ExternalDeclarationData, InterpolationQualifierData, LayoutQualifierSpecData,
    StorageQualifierData as Storage, TranslationUnit, TypeQualifierSpecData,
};
use softshade_core::shader::{Builder, Input, Interpolation, Lanes, POSITION, Scalar, Shader, Value};

use crate::compiler::{Compiler, DISCARDED, Fault, Outcome, Symbol, fault, offset_of};
use crate::declarations::{declarators, has_storage, qualifiers, sized};
use crate::parse::parse;
use crate::types::{Term, Type};

const SHADERTOY: &str = "
    uniform float iTime;
    uniform vec3 iResolution = vec3(1);
    uniform vec4 iMouse, iDate;
    uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
    const float iFrameRate = 60.0, iTimeDelta = 1.0 / iFrameRate;
    int iFrame = int(iTime * iFrameRate + 0.5);
    vec3 iChannelResolution[] = vec3[](vec3(textureSize(iChannel0, 0), 1), vec3(textureSize(iChannel1, 0), 1),
        vec3(textureSize(iChannel2, 0), 1), vec3(textureSize(iChannel3, 0), 1));
    void main() {
        mainImage(gl_FragColor, gl_FragCoord.xy);
        gl_FragColor.a = 1.0;
    }";

/// A variable that is read when `main` has ended.
struct Output {
    name: String,
    ty: Type,
    first: usize,
    location: i32,
}

pub fn shader(name: &str, source: &str, is_vertex: bool) -> Outcome<Shader> {
    let (unit, builder) = (parse(source)?, Builder::default());
    let is_toy = !is_vertex && defined(&unit, "main").is_none() && defined(&unit, "mainImage").is_some();
    let prelude = parse(if is_toy { SHADERTOY } else { ";" }).unwrap_or(TranslationUnit(Vec::new()));
    let mut compiler = Compiler::new(&builder, source, is_vertex);
    let mut outputs = vec![compiler.add_built_in_variables()];
    for declaration in prelude.0.iter().chain(&unit.0) {
        let outcome = match &declaration.content {
            ExternalDeclarationData::Preprocessor(_) => Ok(()),
            ExternalDeclarationData::FunctionDefinition(definition) => compiler.add_function(definition),
            ExternalDeclarationData::Declaration(declaration) => compiler.declare_globals(declaration, &mut outputs),
        };
        outcome.map_err(|fault| fault.within(declaration))?;
    }
    if let Some(offset) = defined(&unit, "mainImage").filter(|_| is_toy) {
        let wanted = [4, 2].map(|length| Type::vector(Scalar::Float, length));
        let fits = compiler.functions["mainImage"]
            .iter()
            .any(|own| own.parameters.iter().map(|it| &it.ty).eq(&wanted) && !own.parameters[1].is_written);
        fits.then_some(()).ok_or_else(|| Fault::at(offset, "`mainImage` must take `out vec4` and `vec2`"))?;
    } else if defined(&unit, "main").is_none() {
        return Err(Fault::at(0, "has no function `main`"));
    }
    compiler.call("main", &[])?;

    let values = |output: &Output| compiler.read_all(&output.ty, output.first).parts;
    if is_vertex {
        let outputs = outputs.iter().map(|output| (output.name.clone(), values(output))).collect();
        return Ok(Shader::of_vertices(name, builder, outputs));
    }
    let own = outputs[1..].iter().min_by_key(|output| output.location).filter(|_| !is_toy);
    let (color, discarded) = (values(own.unwrap_or(&outputs[0])), compiler.read(DISCARDED));
    let color = [0.0, 0.0, 0.0, 1.0]
        .map(|default| builder.float(default))
        .into_iter()
        .enumerate()
        .map(|(nth, default)| color.get(nth).copied().unwrap_or(default));
    let color = Vec::from_iter(color);
    Ok(Shader::of_fragments(name, builder, [color[0], color[1], color[2], color[3]], discarded))
}

/// Where a function is.
fn defined(unit: &TranslationUnit, name: &str) -> Option<usize> {
    unit.0.iter().find_map(|declaration| match &declaration.content {
        ExternalDeclarationData::FunctionDefinition(own) if own.prototype.name.0 == name => offset_of(own).or(Some(0)),
        _ => None,
    })
}

impl<'a> Compiler<'a> {
    /// Gives the output among them.
    fn add_built_in_variables(&mut self) -> Output {
        let builder = self.builder;
        if self.is_vertex {
            let vertex = builder.varying("gl_VertexID", 0, Interpolation::Flat);
            self.add_variable("gl_VertexID", Term::vector(Scalar::Int, [vertex]), false);
            self.add_variable("gl_InstanceID", Term::vector(Scalar::Int, [builder.bits(0)]), false);
            self.add_variable("gl_PointSize", Term::vector(Scalar::Float, [builder.bits(0)]), true);
        } else {
            let [z, w] =
                [2, 3].map(|part| Lanes::new(builder, &[builder.varying(POSITION, part, Interpolation::Smooth)]));
            let pixel = Lanes::new(builder, &[0, 1].map(|axis| builder.input(Input::Coordinate(axis))));
            self.add_variable(
                "gl_FragCoord",
                Term::vector(Scalar::Float, pixel.extend(z / w * 0.5 + 0.5).extend(1.0 / w).values()),
                false,
            );
            self.add_variable("gl_FrontFacing", Term::vector(Scalar::Bool, [builder.input(Input::FrontFacing)]), false);
        }
        self.add_output(if self.is_vertex { POSITION } else { "gl_FragColor" }, Type::vector(Scalar::Float, 4), 0)
    }

    /// An alpha that is not written is 1.
    fn add_output(&mut self, name: &str, ty: Type, location: i32) -> Output {
        let mut term = self.zero(&ty);
        term.parts
            .get_mut(3)
            .filter(|_| !self.is_vertex)
            .into_iter()
            .for_each(|alpha| *alpha = self.builder.float(1.0));
        Output { name: name.into(), ty, first: self.add_variable(name, term, true), location }
    }

    fn declare_globals(&mut self, declaration: &'a ast::Declaration, outputs: &mut Vec<Output>) -> Outcome<()> {
        match &declaration.content {
            DeclarationData::InitDeclaratorList(list) => {
                let (shared, qualifier) = (self.type_of(&list.head.ty.ty)?, list.head.ty.qualifier.as_ref());
                for (name, brackets, initializer) in declarators(list) {
                    let ty = self.with_brackets(shared.clone(), brackets)?;
                    let declared = self
                        .initial_value(ty, initializer)
                        .and_then(|term| self.declare_global(&name.0, [qualifier, None], term, outputs));
                    declared.map_err(|fault| fault.within(name))?;
                }
                Ok(())
            }
            DeclarationData::Block(block) if block.name.0 != "gl_PerVertex" => self.declare_block(block, outputs),
            _ => Ok(()),
        }
    }

    /// Its members are loose variables, whose names outside the shader begin with the block's if it has an instance.
    fn declare_block(&mut self, block: &'a ast::Block, outputs: &mut Vec<Output>) -> Outcome<()> {
        let ty = self.struct_of(&block.name.0, &block.fields)?;
        let (Type::Struct(members), first) = (&ty, self.memory.push([])) else { return Ok(()) };
        let own_qualifiers =
            block.fields.iter().flat_map(|field| field.identifiers.iter().map(|_| field.qualifier.as_ref()));
        for ((name, ty), own) in members.fields.iter().zip(own_qualifiers) {
            let outside = if block.identifier.is_some() { format!("{}.{name}", block.name.0) } else { name.clone() };
            self.declare_global(&outside, [Some(&block.qualifier), own], self.zero(ty), outputs)?;
        }
        match &block.identifier {
            Some(instance) if instance.array_spec.is_some() => return fault("an array of blocks is not supported"),
            Some(instance) => {
                let is_writable = has_storage(Some(&block.qualifier), &[Storage::Out]);
                self.define(&instance.ident.0, Symbol::Variable { ty: ty.clone(), first, is_writable });
            }
            None => {}
        }
        Ok(())
    }

    /// `written` are its qualifiers, and `initial` its type and any value.
    fn declare_global(
        &mut self,
        name: &str,
        written: [Option<&ast::TypeQualifier>; 2],
        initial: Term,
        outputs: &mut Vec<Output>,
    ) -> Outcome<()> {
        let has = |any_of: &[Storage]| has_storage(written[0], any_of);
        let (all, is_varying) = (|| written.into_iter().flat_map(qualifiers), has(&[Storage::Varying]));
        if has(&[Storage::Buffer, Storage::Shared]) {
            return fault("`buffer` and `shared` variables are not supported");
        } else if has(&[Storage::Uniform]) {
            let parts = self.uniform(name, &initial.ty, &initial.parts)?;
            self.add_variable(name, Term { parts, ..initial }, false);
        } else if has(&[Storage::Out]) || is_varying && self.is_vertex {
            if !self.is_vertex && !matches!(initial.ty, Type::Basic(Scalar::Float, 1, _)) {
                return fault(format_args!(
                    "a fragment's output must be a float or a vector of those, and not {}",
                    initial.ty
                ));
            }
            outputs.push(self.add_output(name, sized(initial.ty)?, all().find_map(location).unwrap_or(0)));
        } else if has(&[Storage::In, Storage::Attribute]) || is_varying {
            let stated = all().find_map(|qualifier| match qualifier {
                TypeQualifierSpecData::Interpolation(own) if **own == InterpolationQualifierData::Flat => {
                    Some(Interpolation::Flat)
                }
                TypeQualifierSpecData::Interpolation(own) if **own == InterpolationQualifierData::NoPerspective => {
                    Some(Interpolation::NoPerspective)
                }
                _ => None,
            });
            let of_part = |(part, scalar)| {
                let interpolation =
                    if scalar == Scalar::Float { stated.unwrap_or(Interpolation::Smooth) } else { Interpolation::Flat };
                self.builder.varying(name, part, interpolation)
            };
            let parts = (0..).zip(initial.ty.scalars()).map(of_part).collect();
            self.add_variable(name, Term { parts, ..initial }, false);
        } else {
            self.add_variable(name, initial, !has(&[Storage::Const]));
        }
        Ok(())
    }

    /// As in OpenGL, a struct's fields are uniforms of their own, such as `lights[1].color`.
    fn uniform(&mut self, name: &str, ty: &Type, defaults: &[Value]) -> Outcome<Vec<Value>> {
        let (element, count) = if let Type::Array(element, count) = ty { (&**element, *count) } else { (ty, 1) };
        let members = match (ty, element) {
            (_, &Type::Basic(scalar, columns, rows)) => {
                let bits = defaults.iter().map(|&value| self.builder.constant(value)).collect::<Option<_>>();
                let bits = bits.map_or_else(|| fault("a uniform's initializer must be constant"), Ok)?;
                return Ok(self.builder.uniform(name, scalar, [count, columns, rows], bits));
            }
            (Type::Struct(own), _) => own.fields.iter().map(|(field, ty)| (format!("{name}.{field}"), ty)).collect(),
            (Type::Array(..), _) => Vec::from_iter((0..count).map(|nth| (format!("{name}[{nth}]"), element))),
            _ => return Ok(vec![self.builder.bits(self.builder.sampler(name))]),
        };
        let mut parts = Vec::new();
        for (name, ty) in members {
            parts.extend(self.uniform(&name, ty, &defaults[parts.len()..][..ty.size()])?);
        }
        Ok(parts)
    }
}

fn location(qualifier: &TypeQualifierSpecData) -> Option<i32> {
    let TypeQualifierSpecData::Layout(layout) = qualifier else { return None };
    layout.ids.iter().find_map(|id| match &id.content {
        LayoutQualifierSpecData::Identifier(name, Some(value)) if name.0 == "location" => {
            if let ExprData::IntConst(number) = value.content { Some(number) } else { None }
        }
        _ => None,
    })
}
