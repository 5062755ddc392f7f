//! The built-in functions, but for those of textures.

use glsl_lang::ast::BinaryOpData as Binary;
use softshade_core::shader::Scalar::{Bool, Float, Int, Uint};
use softshade_core::shader::{Lanes, Op, Value};

use crate::compiler::{Compiler, Outcome, fault};
use crate::operators::common_scalar;
use crate::types::{Term, Type};

/// Those that GLSL has, and this does not.
const LEFT_OUT: [&str; 8] = ["pack", "unpack", "noise", "bitfield", "bitCount", "find", "interpolateAt", "image"];

impl<'a> Compiler<'a> {
    /// `None` if there is none that takes these.
    pub fn built_in(&self, name: &str, arguments: &[Term]) -> Outcome<Option<Term>> {
        if name.starts_with("tex") && matches!(arguments.first(), Some(Term { ty: Type::Sampler, .. })) {
            return self.of_texture(name, arguments);
        }
        if !self.functions.contains_key(name) && LEFT_OUT.iter().any(|start| name.starts_with(start)) {
            return fault(format_args!("`{name}` is not supported"));
        }
        Ok(self.of_matrices(name, arguments).or_else(|| self.of_vectors(name, arguments)))
    }

    pub fn lanes(&self, term: &Term) -> Lanes<'a> {
        Lanes::new(self.builder, &self.with_scalar(term, Float).parts)
    }

    fn of_vectors(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        let length = arguments.iter().map(|argument| argument.parts.len()).max()?;
        let fits = |term: &Term| matches!(term.ty, Type::Basic(_, 1, rows) if rows == 1 || rows == length);
        let at = |nth: usize, part: usize| arguments[nth].parts[part % arguments[nth].parts.len()];
        let each = |scalar, of: &dyn Fn(usize) -> Option<Value>| {
            Some(Term::vector(scalar, (0..length).map(of).collect::<Option<Vec<_>>>()?))
        };
        let first = arguments.iter().all(fits).then(|| arguments[0].ty.scalar())??;
        match (name, first, arguments) {
            ("mix", _, [a, b, Term { ty: Type::Basic(Bool, ..), .. }]) if a.ty == b.ty => {
                return each(first, &|part| Some(self.select(at(2, part), at(1, part), at(0, part))));
            }
            ("any", Bool, [all]) => {
                return Some(Term::vector(Bool, [all.parts.iter().copied().reduce(|a, b| self.or(a, b))?]));
            }
            ("all", Bool, [all]) => {
                return Some(Term::vector(Bool, [all.parts.iter().copied().reduce(|a, b| self.and(a, b))?]));
            }
            ("not", Bool, [_]) => return each(Bool, &|part| Some(self.builder.not(at(0, part)))),
            ("intBitsToFloat" | "uintBitsToFloat", Int | Uint, [bits]) => {
                return Some(Term::vector(Float, bits.parts.clone()));
            }
            ("floatBitsToInt" | "floatBitsToUint", Float, [_]) => {
                return each(if name.ends_with("Int") { Int } else { Uint }, &|part| {
                    Some(self.builder.apply(Op::ToBits, &[at(0, part)]))
                });
            }
            _ => {}
        }

        let scalar = common_scalar(arguments)?;
        let at = |nth: usize, part| self.cast(at(nth, part), arguments[nth].ty.scalar().unwrap_or(scalar), scalar);
        let of = |op, a, b| self.of_scalars(&op, scalar, a, b);
        let compared = |op: Binary| each(Bool, &|part| of(op.clone(), at(0, part), at(1, part)));
        let (min, max) = (
            |a, b| Some(self.select(of(Binary::Lt, a, b)?, a, b)),
            |a, b| Some(self.select(of(Binary::Lt, a, b)?, b, a)),
        );
        let number = |number: i32| self.builder.bits(number.cast_unsigned());
        match (name, scalar, arguments.len()) {
            ("equal", _, 2) => compared(Binary::Equal),
            ("notEqual", _, 2) => compared(Binary::NonEqual),
            (_, Bool, _) => None,
            ("lessThan", _, 2) => compared(Binary::Lt),
            ("lessThanEqual", _, 2) => compared(Binary::Lte),
            ("greaterThan", _, 2) => compared(Binary::Gt),
            ("greaterThanEqual", _, 2) => compared(Binary::Gte),
            ("isnan", Float, 1) => each(Bool, &|part| of(Binary::NonEqual, at(0, part), at(0, part))),
            ("isinf", Float, 1) => each(Bool, &|part| {
                of(Binary::Equal, self.and(at(0, part), number(i32::MAX)), self.builder.float(f32::INFINITY))
            }),
            ("min", Int | Uint, 2) => each(scalar, &|part| min(at(0, part), at(1, part))),
            ("max", Int | Uint, 2) => each(scalar, &|part| max(at(0, part), at(1, part))),
            ("clamp", Int | Uint, 3) => each(scalar, &|part| min(max(at(0, part), at(1, part))?, at(2, part))),
            ("abs", Int, 1) => each(Int, &|part| max(at(0, part), of(Binary::Sub, number(0), at(0, part))?)),
            ("sign", Int, 1) => each(Int, &|part| min(max(at(0, part), number(-1))?, number(1))),
            _ => of_floats(name, &Vec::from_iter(arguments.iter().map(|argument| self.lanes(argument))))
                .map(|lanes| Term::vector(Float, lanes.values())),
        }
    }

    fn of_matrices(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        let Type::Basic(Float, columns, rows) = arguments.first()?.ty else { return None };
        let entry = |column: usize, row: usize| Lanes::new(self.builder, &[arguments[0].parts[column * rows + row]]);
        let matrix = |columns: usize, rows: usize, entry: &dyn Fn(usize, usize) -> Lanes<'a>| {
            let parts = (0..columns * rows).map(|nth| entry(nth / rows, nth % rows).values()[0]).collect();
            Some(Term { ty: Type::Basic(Float, columns, rows), parts })
        };
        let all = Vec::from_iter(0..rows);
        let without = |left_out: usize| Vec::from_iter((0..rows).filter(|&nth| nth != left_out));
        match (name, columns, &arguments[1..]) {
            ("outerProduct", 1, [row @ Term { ty: Type::Basic(Float, 1, length @ 2..), .. }]) if rows > 1 => {
                matrix(*length, rows, &|x, y| entry(0, y) * self.lanes(row).part(x))
            }
            ("matrixCompMult", 2.., [other]) if other.ty == arguments[0].ty => {
                matrix(columns, rows, &|x, y| entry(x, y) * Lanes::new(self.builder, &[other.parts[x * rows + y]]))
            }
            ("transpose", 2.., []) => matrix(rows, columns, &|x, y| entry(y, x)),
            ("determinant", 2.., []) if columns == rows => matrix(1, 1, &|_, _| minor(&entry, &all, &all)),
            ("inverse", 2.., []) if columns == rows => {
                let scale = 1.0 / minor(&entry, &all, &all);
                matrix(rows, rows, &|x, y| {
                    minor(&entry, &without(y), &without(x)) * if (x + y) % 2 == 0 { scale } else { -scale }
                })
            }
            _ => None,
        }
    }
}

/// The determinant of some columns and rows, by Laplace's expansion.
fn minor<'a>(entry: &dyn Fn(usize, usize) -> Lanes<'a>, columns: &[usize], rows: &[usize]) -> Lanes<'a> {
    let term = |nth: usize| match rows {
        [row] => entry(columns[0], *row),
        _ => entry(columns[0], rows[nth]) * minor(entry, &columns[1..], &[&rows[..nth], &rows[nth + 1..]].concat()),
    };
    (1..rows.len()).fold(term(0), |sum, nth| if nth % 2 == 0 { sum + term(nth) } else { sum - term(nth) })
}

/// Each has one length, or the length 1.
fn of_floats<'a>(name: &str, arguments: &[Lanes<'a>]) -> Option<Lanes<'a>> {
    let cosine_of = |sine: Lanes<'a>| ((1.0 - sine) * (1.0 + sine)).max(0.0).sqrt();
    let name = name.trim_end_matches("Fine").trim_end_matches("Coarse");
    Some(match (name, arguments) {
        ("radians", &[x]) => x * 1f32.to_radians(),
        ("degrees", &[x]) => x * 1f32.to_degrees(),
        ("sin", &[x]) => x.sin(),
        ("cos", &[x]) => x.cos(),
        ("tan", &[x]) => x.sin() / x.cos(),
        ("asin", &[x]) => x.atan2(cosine_of(x)),
        ("acos", &[x]) => cosine_of(x).atan2(x),
        ("atan", &[x]) => x.clamp(-1e30, 1e30).atan2(1.0),
        ("atan", &[y, x]) => y.atan2(x),
        ("sinh", &[x]) => (x.exp() - (-x).exp()) * 0.5,
        ("cosh", &[x]) => (x.exp() + (-x).exp()) * 0.5,
        ("tanh", &[x]) => 1.0 - 2.0 / ((x * 2.0).exp() + 1.0),
        ("asinh", &[x]) => x.sign() * (x.abs() + (x * x + 1.0).sqrt()).log(),
        ("acosh", &[x]) => (x + (x * x - 1.0).sqrt()).log(),
        ("atanh", &[x]) => ((1.0 + x) / (1.0 - x)).log() * 0.5,
        ("pow", &[x, exponent]) => x.pow(exponent),
        ("exp", &[x]) => x.exp(),
        ("log", &[x]) => x.log(),
        ("exp2", &[x]) => x.exp2(),
        ("log2", &[x]) => x.log2(),
        ("sqrt", &[x]) => x.sqrt(),
        ("inversesqrt", &[x]) => 1.0 / x.sqrt(),
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => x.sign(),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("trunc", &[x]) => x.trunc(),
        ("round" | "roundEven", &[x]) => x.round(),
        ("fract", &[x]) => x.fract(),
        ("mod", &[x, by]) => x.modulo(by),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[x, least, most]) => x.clamp(least, most),
        ("mix", &[a, b, share]) => a.mix(b, share),
        ("step", &[edge, x]) => x.step(edge),
        ("smoothstep", &[from, to, x]) => x.smoothstep(from, to),
        ("fma", &[a, b, c]) => a * b + c,
        ("length", &[x]) => x.length(),
        ("distance", &[a, b]) => (a - b).length(),
        ("dot", &[a, b]) if a.values().len() == b.values().len() => a.dot(b),
        ("cross", &[a, b]) if [a, b].iter().all(|vector| vector.values().len() == 3) => a.cross(b),
        ("normalize", &[x]) => x.normalize(),
        ("faceforward", &[normal, incident, reference]) => {
            reference.dot(incident).less_than(0.0).select(normal, -normal)
        }
        ("reflect", &[incident, normal]) => incident.reflect(normal),
        ("refract", &[incident, normal, eta]) => {
            let cosine = normal.dot(incident);
            let square = 1.0 - eta * eta * (1.0 - cosine * cosine);
            square.less_than(0.0).select(0.0, incident * eta - normal * (eta * cosine + square.sqrt()))
        }
        ("dFdx", &[x]) => x.ddx(),
        ("dFdy", &[x]) => x.ddy(),
        ("fwidth", &[x]) => x.fwidth(),
        _ => return None,
    })
}
