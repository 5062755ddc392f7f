//! Expressions, and the places that they assign to.

use glsl_lang::ast::{
    AssignmentOpData, BinaryOpData, Expr, ExprData, FunIdentifierData, TypeSpecifierNonArrayData, UnaryOpData,
};
use softshade_core::shader::{Op, Scalar, Value};

use crate::compiler::{Compiler, Outcome, Symbol, fault};
use crate::types::{Term, Type};

/// What can be assigned to.
pub struct Place {
    ty: Type,
    /// Each list of cells that it may be, with the lanes in which it is. An index out of range leaves none.
    choices: Vec<(Value, Vec<usize>)>,
}

impl<'a> Compiler<'a> {
    pub fn evaluate(&mut self, expression: &'a Expr) -> Outcome<Term> {
        let term = self.term_of(expression).and_then(|term| self.spend(1 + term.parts.len() / 8).map(|()| term));
        term.map_err(|fault| fault.within(expression))
    }

    fn term_of(&mut self, expression: &'a Expr) -> Outcome<Term> {
        let constant = |scalar, bits| Ok(Term::vector(scalar, [self.builder.bits(bits)]));
        match &expression.content {
            ExprData::IntConst(number) => constant(Scalar::Int, number.cast_unsigned()),
            ExprData::UIntConst(number) => constant(Scalar::Uint, *number),
            ExprData::BoolConst(truth) => constant(Scalar::Bool, u32::from(*truth).wrapping_neg()),
            ExprData::FloatConst(number) => constant(Scalar::Float, number.to_bits()),
            ExprData::DoubleConst(_) => fault("the type `double` is not supported"),
            ExprData::Variable(name) => match self.look_up(&name.0)? {
                Symbol::Variable { ty, first, .. } => Ok(self.read_all(&ty, first)),
                Symbol::Type(ty) => fault(format_args!("`{ty}` is a type")),
            },
            ExprData::Unary(op, operand) => match op.content {
                UnaryOpData::Inc => Ok(self.step(operand, &BinaryOpData::Add)?.1),
                UnaryOpData::Dec => Ok(self.step(operand, &BinaryOpData::Sub)?.1),
                _ => self.evaluate(operand).and_then(|term| self.unary(op, term)),
            },
            ExprData::PostInc(operand) => Ok(self.step(operand, &BinaryOpData::Add)?.0),
            ExprData::PostDec(operand) => Ok(self.step(operand, &BinaryOpData::Sub)?.0),
            ExprData::Binary(op, left, right) if matches!(op.content, BinaryOpData::And | BinaryOpData::Or) => {
                let (left, is_and) = (self.condition(left)?, op.content == BinaryOpData::And);
                let right = self.only_where(if is_and { left } else { self.builder.not(left) }, right)?;
                let right = right.map_or(Ok(left), |right| Ok(self.converted(right, &Type::BOOL)?.parts[0]))?;
                Ok(Term::vector(Scalar::Bool, [if is_and { self.and(left, right) } else { self.or(left, right) }]))
            }
            ExprData::Binary(op, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                self.binary(op, left, right).map_err(|fault| fault.within(op))
            }
            ExprData::Ternary(condition, yes, no) => {
                let condition = self.condition(condition)?;
                match (self.only_where(condition, yes)?, self.only_where(self.builder.not(condition), no)?) {
                    (Some(yes), Some(no)) => {
                        let [yes, no] = self.of_one_type(yes, no)?;
                        let parts =
                            yes.parts.iter().zip(no.parts).map(|(&yes, no)| self.select(condition, yes, no)).collect();
                        Ok(Term { parts, ..yes })
                    }
                    (yes, no) => Ok(yes.or(no).unwrap_or(Term::VOID)),
                }
            }
            ExprData::Assignment(target, op, given) => {
                let (place, given) = (self.place(target)?, self.evaluate(given)?);
                let term = match combining(op) {
                    Some(op) => self.binary(&op, self.load(&place), given)?,
                    None => given,
                };
                self.store(&place, term)
            }
            ExprData::Bracket(whole, index) => {
                let (whole, index) = (self.evaluate(whole)?, self.index(index)?);
                let ((ty, count), all) = (element_of(&whole.ty)?, &whole.parts);
                let part = |part: usize| {
                    self.builder.pick(index, &Vec::from_iter((0..count).map(|nth| all[nth * ty.size() + part])))
                };
                Ok(Term { parts: (0..ty.size()).map(part).collect(), ty })
            }
            ExprData::Dot(whole, name) => {
                let whole = self.evaluate(whole)?;
                let (ty, places) = member_of(&whole.ty, &name.0).map_err(|fault| fault.within(name))?;
                Ok(Term { ty, parts: places.into_iter().map(|place| whole.parts[place]).collect() })
            }
            ExprData::FunCall(callee, arguments) => match &callee.content {
                FunIdentifierData::TypeSpecifier(written) => {
                    let ty = self.type_of(written)?;
                    let terms = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Outcome<_>>()?;
                    self.construct(ty, terms)
                }
                FunIdentifierData::Expr(callee) => match &callee.content {
                    ExprData::Variable(name) => self.call(&name.0, arguments),
                    ExprData::Dot(whole, method) if method.0 == "length" && arguments.is_empty() => {
                        let (_, count) = element_of(&self.evaluate(whole)?.ty)?;
                        Ok(Term::vector(Scalar::Int, [self.builder.bits(count as u32)]))
                    }
                    _ => fault("this is no function"),
                },
            },
            ExprData::Comma(first, second) => self.evaluate(first).and_then(|_| self.evaluate(second)),
        }
    }

    /// With its effects only in the lanes of a condition. `None` if it has effects, and there are no such lanes.
    fn only_where(&mut self, condition: Value, expression: &'a Expr) -> Outcome<Option<Term>> {
        if self.is_plain(expression) {
            return self.evaluate(expression).map(Some);
        }
        let (mut found, mask) = (None, self.and(self.mask, condition));
        self.branch(condition, |this| this.evaluate(expression).map(|term| found = Some(term)))?;
        let is_skippable = self.builder.constant(condition).is_none();
        let kept = |part| if is_skippable { self.and(mask, part) } else { part };
        Ok(found.map(|Term { ty, parts }| Term { ty, parts: parts.into_iter().map(kept).collect() }))
    }

    /// Whether it neither assigns nor calls any of the shader's own functions.
    fn is_plain(&mut self, expression: &Expr) -> bool {
        self.work += 1;
        match &expression.content {
            ExprData::Assignment(..) | ExprData::PostInc(_) | ExprData::PostDec(_) => false,
            ExprData::Unary(op, operand) => {
                !matches!(op.content, UnaryOpData::Inc | UnaryOpData::Dec) && self.is_plain(operand)
            }
            ExprData::Binary(_, a, b) | ExprData::Bracket(a, b) | ExprData::Comma(a, b) => {
                self.is_plain(a) && self.is_plain(b)
            }
            ExprData::Ternary(a, b, c) => [a, b, c].into_iter().all(|part| self.is_plain(part)),
            ExprData::Dot(whole, _) => self.is_plain(whole),
            ExprData::FunCall(callee, arguments) => {
                let is_built_in = match &callee.content {
                    FunIdentifierData::TypeSpecifier(ty) => {
                        !matches!(ty.ty.content, TypeSpecifierNonArrayData::Struct(_))
                    }
                    FunIdentifierData::Expr(callee) => {
                        matches!(&callee.content, ExprData::Variable(name) if name.0 != "modf" && !self.functions.contains_key(name.0.as_str()))
                    }
                };
                is_built_in && arguments.iter().all(|argument| self.is_plain(argument))
            }
            _ => true,
        }
    }

    /// Adds or subtracts 1, and gives the values before and after.
    fn step(&mut self, operand: &'a Expr, op: &BinaryOpData) -> Outcome<(Term, Term)> {
        let place = self.place(operand)?;
        let before = self.load(&place);
        let after = self.binary(op, before.clone(), Term::vector(Scalar::Int, [self.builder.bits(1)]))?;
        Ok((before, self.store(&place, after)?))
    }

    fn index(&mut self, expression: &'a Expr) -> Outcome<Value> {
        match self.evaluate(expression)? {
            Term { ty: Type::Basic(Scalar::Int | Scalar::Uint, 1, 1), parts } => Ok(parts[0]),
            Term { ty, .. } => fault(format_args!("an index must be an integer, and not {ty}"))
                .map_err(|fault| fault.within(expression)),
        }
    }

    pub fn is_place(&self, expression: &Expr) -> bool {
        match &expression.content {
            ExprData::Variable(name) => matches!(self.look_up(&name.0), Ok(Symbol::Variable { is_writable: true, .. })),
            ExprData::Dot(whole, _) | ExprData::Bracket(whole, _) => self.is_place(whole),
            _ => false,
        }
    }

    pub fn place(&mut self, expression: &'a Expr) -> Outcome<Place> {
        let place = match &expression.content {
            ExprData::Variable(name) => match self.look_up(&name.0).map_err(|fault| fault.within(expression))? {
                Symbol::Variable { ty, first, is_writable: true } => {
                    Ok(Place { choices: vec![(self.builder.bool(true), (first..first + ty.size()).collect())], ty })
                }
                _ => fault(format_args!("`{}` cannot be changed", name.0)),
            },
            ExprData::Dot(whole, name) => {
                let whole = self.place(whole)?;
                let (ty, places) = member_of(&whole.ty, &name.0).map_err(|fault| fault.within(name))?;
                let of_choice =
                    |(lanes, cells): (Value, Vec<usize>)| (lanes, places.iter().map(|&place| cells[place]).collect());
                Ok(Place { ty, choices: whole.choices.into_iter().map(of_choice).collect() })
            }
            ExprData::Bracket(whole, index) => {
                let (whole, index) = (self.place(whole)?, self.index(index)?);
                let (ty, known, mut choices) = (element_of(&whole.ty)?.0, self.builder.constant(index), Vec::new());
                for (lanes, cells) in &whole.choices {
                    for (nth, own) in
                        (0..).zip(cells.chunks(ty.size())).filter(|&(nth, _)| known.is_none_or(|known| known == nth))
                    {
                        choices.push((
                            self.and(*lanes, self.builder.apply(Op::IntEqual, &[index, self.builder.bits(nth)])),
                            own.into(),
                        ));
                    }
                }
                self.spend(whole.ty.size() / 8).map(|()| Place { ty, choices })
            }
            _ => fault("only a variable, or a part of one, can be changed"),
        };
        place.map_err(|fault| fault.within(expression))
    }

    pub fn load(&self, Place { ty, choices }: &Place) -> Term {
        let part = |part: usize| {
            choices
                .iter()
                .fold(self.builder.bits(0), |other, (lanes, cells)| self.select(*lanes, self.read(cells[part]), other))
        };
        Term { ty: ty.clone(), parts: (0..ty.size()).map(part).collect() }
    }

    /// Gives what was stored.
    pub fn store(&mut self, Place { ty, choices }: &Place, term: Term) -> Outcome<Term> {
        let term = self.converted(term, ty)?;
        for (lanes, cells) in choices {
            for (&cell, &value) in cells.iter().zip(&term.parts) {
                self.memory.set(cell, self.select(*lanes, value, self.read(cell)));
            }
        }
        self.spend(choices.len() * ty.size()).map(|()| term)
    }
}

fn element_of(ty: &Type) -> Outcome<(Type, usize)> {
    ty.element().map_or_else(|| fault(format_args!("a {ty} has no elements")), Ok)
}

fn member_of(ty: &Type, name: &str) -> Outcome<(Type, Vec<usize>)> {
    ty.member(name).map_or_else(|| fault(format_args!("a {ty} has no `{name}`")), Ok)
}

fn combining(op: &AssignmentOpData) -> Option<BinaryOpData> {
    Some(match op {
        AssignmentOpData::Equal => return None,
        AssignmentOpData::Mult => BinaryOpData::Mult,
        AssignmentOpData::Div => BinaryOpData::Div,
        AssignmentOpData::Mod => BinaryOpData::Mod,
        AssignmentOpData::Add => BinaryOpData::Add,
        AssignmentOpData::Sub => BinaryOpData::Sub,
        AssignmentOpData::LShift => BinaryOpData::LShift,
        AssignmentOpData::RShift => BinaryOpData::RShift,
        AssignmentOpData::And => BinaryOpData::BitAnd,
        AssignmentOpData::Xor => BinaryOpData::BitXor,
        AssignmentOpData::Or => BinaryOpData::BitOr,
    })
}
