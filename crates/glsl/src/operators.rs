//! Operators, conversions and constructors.

use glsl_lang::ast::{BinaryOpData as Binary, UnaryOpData as Unary};
use softshade_core::shader::Scalar::{self, Bool, Float, Int, Uint};
use softshade_core::shader::{Op, Value};

use crate::compiler::{Compiler, Outcome, fault};
use crate::declarations::sized;
use crate::types::{Term, Type, list_of_types};

impl Compiler<'_> {
    pub fn cast(&self, value: Value, from: Scalar, to: Scalar) -> Value {
        let (builder, zero) = (self.builder, self.builder.bits(0));
        match (from, to) {
            (Float, Int) => builder.apply(Op::ToInt, &[value]),
            (Float, Uint) => builder.apply(Op::ToUint, &[value]),
            (Int, Float) => builder.apply(Op::FromInt, &[value]),
            (Uint, Float) => builder.apply(Op::FromUint, &[value]),
            (Float | Int | Uint, Bool) => builder.not(self.scalars_equal(from, value, zero)),
            (Bool, Float) => self.and(value, builder.float(1.0)),
            (Bool, Int | Uint) => self.and(value, builder.bits(1)),
            _ => value,
        }
    }

    /// As an assignment does it.
    pub fn converted(&self, term: Term, ty: &Type) -> Outcome<Term> {
        if !term.ty.converts_to(ty) {
            return fault(format_args!("this is a {}, where a {ty} is needed", term.ty));
        }
        Ok(ty.scalar().map_or_else(|| term.clone(), |scalar| self.with_scalar(&term, scalar)))
    }

    pub fn with_scalar(&self, term: &Term, to: Scalar) -> Term {
        let Type::Basic(from, columns, rows) = term.ty else { return term.clone() };
        Term {
            ty: Type::Basic(to, columns, rows),
            parts: term.parts.iter().map(|&part| self.cast(part, from, to)).collect(),
        }
    }

    pub fn of_one_type(&self, a: Term, b: Term) -> Outcome<[Term; 2]> {
        let ty = if a.ty.converts_to(&b.ty) { b.ty.clone() } else { a.ty.clone() };
        Ok([self.converted(a, &ty)?, self.converted(b, &ty)?])
    }

    pub fn construct(&self, ty: Type, arguments: Vec<Term>) -> Outcome<Term> {
        let misfit = || fault(format_args!("a {ty} cannot be made of ({})", list_of_types(&arguments)));
        let members = match &ty {
            Type::Struct(own) => own.fields.iter().map(|(_, ty)| ty.clone()).collect(),
            Type::Array(element, count) => {
                vec![Type::clone(element); if *count == 0 { arguments.len() } else { *count }]
            }
            &Type::Basic(scalar, columns, rows) if arguments.iter().all(|it| it.ty.scalar().is_some()) => {
                let given =
                    Vec::from_iter(arguments.iter().flat_map(|argument| self.with_scalar(argument, scalar).parts));
                let diagonal = |nth: usize, value| if nth / rows == nth % rows { value } else { self.builder.bits(0) };
                let part = |nth: usize| match arguments[..] {
                    [_] if given.len() == 1 => Some(if columns == 1 { given[0] } else { diagonal(nth, given[0]) }),
                    [Term { ty: Type::Basic(_, 2.., height), .. }] if columns > 1 => {
                        let own = given.get(nth / rows * height + nth % rows).filter(|_| nth % rows < height);
                        Some(own.copied().unwrap_or_else(|| diagonal(nth, self.builder.float(1.0))))
                    }
                    [.., ref last] if given.len() - last.parts.len() < ty.size() => given.get(nth).copied(),
                    _ => None,
                };
                return (0..ty.size())
                    .map(part)
                    .collect::<Option<_>>()
                    .map_or_else(misfit, |parts| Ok(Term { ty: ty.clone(), parts }));
            }
            _ => return misfit(),
        };
        if members.len() != arguments.len() {
            return misfit();
        }
        let ty = sized(if let Type::Array(element, _) = &ty {
            Type::Array(element.clone(), members.len())
        } else {
            ty.clone()
        })?;
        let parts = arguments.into_iter().zip(&members).map(|(argument, ty)| Ok(self.converted(argument, ty)?.parts));
        Ok(Term { ty, parts: parts.collect::<Outcome<Vec<_>>>()?.concat() })
    }

    pub fn unary(&self, op: &Unary, Term { ty, parts }: Term) -> Outcome<Term> {
        let builder = self.builder;
        let of_part = |part| match (op, ty.scalar()?) {
            (Unary::Add, Float | Int | Uint) => Some(part),
            (Unary::Minus, Float) => Some(builder.apply(Op::Multiply, &[part, builder.float(-1.0)])),
            (Unary::Minus, Int | Uint) => Some(builder.apply(Op::IntSubtract, &[builder.bits(0), part])),
            (Unary::Not, Bool) | (Unary::Complement, Int | Uint) => Some(builder.not(part)),
            _ => None,
        };
        let parts = parts.into_iter().map(of_part).collect::<Option<_>>();
        parts.map_or_else(
            || fault(format_args!("this operator does not take a {ty}")),
            |parts| Ok(Term { ty: ty.clone(), parts }),
        )
    }

    pub fn binary(&self, op: &Binary, left: Term, right: Term) -> Outcome<Term> {
        let misfit = || fault(format_args!("this operator does not take a {} and a {}", left.ty, right.ty));
        if matches!(op, Binary::Equal | Binary::NonEqual) {
            let are_equal =
                self.equal(left.clone(), right.clone()).or_else(|_| misfit().map(|term: Term| term.parts[0]))?;
            return Ok(Term::vector(
                Bool,
                [if *op == Binary::Equal { are_equal } else { self.builder.not(are_equal) }],
            ));
        }
        let Some(scalar) = common_scalar([&left, &right]) else { return misfit() };
        let scalar = if matches!(op, Binary::LShift | Binary::RShift) && scalar != Float {
            left.ty.scalar().unwrap_or(Int)
        } else {
            scalar
        };
        let (a, b) = (self.with_scalar(&left, scalar), self.with_scalar(&right, scalar));
        let is_matrix = |term: &Term| matches!(term.ty, Type::Basic(_, 2.., _));
        if *op == Binary::Mult && (is_matrix(&a) || is_matrix(&b)) && a.parts.len().min(b.parts.len()) > 1 {
            return self.matrix_product(&a, &b).map_or_else(misfit, Ok);
        }
        let (ty, is_comparison) = (
            if a.parts.len() == 1 { &b.ty } else { &a.ty },
            matches!(op, Binary::Lt | Binary::Gt | Binary::Lte | Binary::Gte),
        );
        let fits = (b.parts.len() == 1 || b.ty == *ty) && (ty.size() == 1 || !is_comparison);
        let part = |nth: usize| self.of_scalars(op, scalar, a.parts[nth % a.parts.len()], b.parts[nth % b.parts.len()]);
        let parts = (0..ty.size()).map(part).collect::<Option<_>>().filter(|_| fits);
        parts.map_or_else(misfit, |parts| Ok(Term { ty: if is_comparison { Type::BOOL } else { ty.clone() }, parts }))
    }

    pub fn equal(&self, a: Term, b: Term) -> Outcome<Value> {
        let [a, b] = self.of_one_type(a, b)?;
        let each =
            a.ty.scalars()
                .into_iter()
                .zip(a.parts)
                .zip(b.parts)
                .map(|((scalar, a), b)| self.scalars_equal(scalar, a, b));
        Ok(each.fold(self.builder.bool(true), |all, equal| self.and(all, equal)))
    }

    fn scalars_equal(&self, scalar: Scalar, a: Value, b: Value) -> Value {
        self.builder.apply(if scalar == Float { Op::Equal } else { Op::IntEqual }, &[a, b])
    }

    pub fn of_scalars(&self, op: &Binary, scalar: Scalar, a: Value, b: Value) -> Option<Value> {
        let of = |op, a, b| self.of_scalars(&op, scalar, a, b);
        let op = match (op, scalar) {
            (Binary::Equal, _) => return Some(self.scalars_equal(scalar, a, b)),
            (Binary::NonEqual, _) => return Some(self.builder.not(self.scalars_equal(scalar, a, b))),
            (Binary::Xor, Bool) | (Binary::BitXor, Int | Uint) => Op::Xor,
            (_, Bool) => return None,
            (Binary::Gt, _) => return of(Binary::Lt, b, a),
            (Binary::Gte, _) => return of(Binary::Lte, b, a),
            (Binary::Add, Float) => Op::Add,
            (Binary::Sub, Float) => Op::Subtract,
            (Binary::Mult, Float) => Op::Multiply,
            (Binary::Div, Float) => Op::Divide,
            (Binary::Lt, Float) => Op::Less,
            (Binary::Lte, Float) => Op::LessOrEqual,
            (_, Float) => return None,
            (Binary::Lte, _) => return Some(self.builder.not(of(Binary::Lt, b, a)?)),
            (Binary::Mod, _) => return of(Binary::Sub, a, of(Binary::Mult, of(Binary::Div, a, b)?, b)?),
            (Binary::Add, _) => Op::IntAdd,
            (Binary::Sub, _) => Op::IntSubtract,
            (Binary::Mult, _) => Op::IntMultiply,
            (Binary::Div, Int) => Op::IntDivide,
            (Binary::Div, _) => Op::UintDivide,
            (Binary::Lt, Int) => Op::IntLess,
            (Binary::Lt, _) => Op::UintLess,
            (Binary::BitAnd, _) => Op::And,
            (Binary::BitOr, _) => Op::Or,
            (Binary::LShift, _) => Op::ShiftLeft,
            (Binary::RShift, Int) => Op::SignedShiftRight,
            (Binary::RShift, _) => Op::ShiftRight,
            _ => return None,
        };
        Some(self.builder.apply(op, &[a, b]))
    }

    /// A vector on the left is a row.
    fn matrix_product(&self, a: &Term, b: &Term) -> Option<Term> {
        let (&Type::Basic(_, inner, rows), &Type::Basic(_, columns, height)) = (&a.ty, &b.ty) else { return None };
        let (inner, rows) = if inner == 1 { (rows, 1) } else { (inner, rows) };
        let entry = |nth: usize| {
            let term = |k: usize| {
                self.builder.apply(Op::Multiply, &[a.parts[k * rows + nth % rows], b.parts[nth / rows * height + k]])
            };
            (1..inner).fold(term(0), |sum, k| self.builder.apply(Op::Add, &[sum, term(k)]))
        };
        let ty = if rows == 1 { Type::vector(Float, columns) } else { Type::Basic(Float, columns, rows) };
        (inner == height).then(|| Term { ty, parts: (0..columns * rows).map(entry).collect() })
    }
}

/// That to which all convert.
pub fn common_scalar<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Option<Scalar> {
    let scalars = terms.into_iter().map(|term| term.ty.scalar()).collect::<Option<Vec<_>>>()?;
    let takes_all = |&to: &Scalar| scalars.iter().all(|&from| Type::vector(from, 1).converts_to(&Type::vector(to, 1)));
    scalars.iter().copied().find(takes_all)
}
