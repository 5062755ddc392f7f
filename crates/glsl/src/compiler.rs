//! The state of a shader while it is gone through, and its limits.

use std::fmt::Display;

use foldhash::HashMap;
use glsl_lang::ast::{FunctionDefinition, Node, NodeContent};
use softshade_core::names::nearest;
use softshade_core::shader::{Builder, Op, Value};

use crate::memory::Memory;
use crate::types::{Term, Type};

/// Operations on scalars, once calls are inlined.
const MOST_NODES: usize = 1 << 17;
/// Expressions and scalars gone through, which takes about a second.
const MOST_WORK: usize = 1 << 24;
/// Of calls, blocks, branches and loops within one another.
const DEEPEST: usize = 200;

/// The cell that tells whether a lane goes on to the next statement.
pub const RUNNING: usize = 0;
pub const DISCARDED: usize = 1;

pub struct Fault {
    /// In bytes. The innermost expression or statement around it fills that in.
    pub offset: Option<usize>,
    pub message: String,
}

pub type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn at(offset: usize, message: impl Display) -> Self {
        Self { offset: Some(offset), message: message.to_string() }
    }

    pub fn within<T: NodeContent>(self, node: &Node<T>) -> Self {
        Self { offset: self.offset.or(offset_of(node)), ..self }
    }
}

pub fn offset_of<T: NodeContent>(node: &Node<T>) -> Option<usize> {
    node.span.map(|span| span.range().start().into())
}

pub fn fault<T>(message: impl Display) -> Outcome<T> {
    Err(Fault { offset: None, message: message.to_string() })
}

#[derive(Clone)]
pub enum Symbol {
    /// With its first cell.
    Variable {
        ty: Type,
        first: usize,
        is_writable: bool,
    },
    Type(Type),
}

pub struct Function<'a> {
    pub definition: &'a FunctionDefinition,
    pub result: Type,
    pub parameters: Vec<Parameter<'a>>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub is_read: bool,
    pub is_written: bool,
}

/// A function that is being inlined.
pub struct Call<'a> {
    pub definition: &'a FunctionDefinition,
    pub result: Type,
    /// This cell tells whether a lane has returned, and the result's follow.
    pub returned: usize,
    pub first_scope: usize,
    /// The loops and switches around the present statement: whether each is a loop, and the cell that tells whether a
    /// lane has left it.
    pub exits: Vec<(bool, usize)>,
}

pub struct Compiler<'a> {
    pub builder: &'a Builder,
    pub source: &'a str,
    pub is_vertex: bool,
    pub memory: Memory,
    /// The first is the globals'.
    pub scopes: Vec<HashMap<String, Symbol>>,
    pub functions: HashMap<&'a str, Vec<std::rc::Rc<Function<'a>>>>,
    pub calls: Vec<Call<'a>>,
    /// The lanes that reach the present statement.
    pub mask: Value,
    pub work: usize,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(builder: &'a Builder, source: &'a str, is_vertex: bool) -> Self {
        let (mut memory, functions, calls, work, depth): (Memory, _, _, _, _) = Default::default();
        memory.push([true, false].map(|truth| Some(builder.bool(truth))));
        Self {
            builder,
            source,
            is_vertex,
            memory,
            scopes: vec![HashMap::default()],
            functions,
            calls,
            mask: builder.bool(true),
            work,
            depth,
        }
    }

    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work += work;
        if self.work > MOST_WORK || self.builder.size() > MOST_NODES {
            return fault(format_args!(
                "is too large: with its calls inlined, a shader may have {MOST_NODES} operations"
            ));
        }
        Ok(())
    }

    pub fn scoped<T>(&mut self, within: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let mark = self.memory.mark();
        self.scopes.push(HashMap::default());
        let outcome = self.nested(within);
        self.scopes.pop();
        self.memory.pop_to(mark);
        outcome
    }

    pub fn nested<T>(&mut self, within: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == DEEPEST {
            return fault(format_args!("is too large: calls, blocks and early exits may lie {DEEPEST} deep"));
        }
        self.depth += 1;
        let outcome = within(self);
        self.depth -= 1;
        outcome
    }

    pub fn define(&mut self, name: &str, symbol: Symbol) {
        self.scopes.last_mut().into_iter().for_each(|scope| _ = scope.insert(name.into(), symbol.clone()));
    }

    /// Gives its first cell.
    pub fn add_variable(&mut self, name: &str, Term { ty, parts }: Term, is_writable: bool) -> usize {
        let first = self.memory.push(parts.into_iter().map(Some));
        self.define(name, Symbol::Variable { ty, first, is_writable });
        first
    }

    pub fn look_up(&self, name: &str) -> Outcome<Symbol> {
        let own = &self.scopes[self.calls.last().map_or(0, |call| call.first_scope)..];
        let in_sight = || own.iter().rev().chain(&self.scopes[..1]);
        in_sight().find_map(|scope| scope.get(name).cloned()).map_or_else(
            || {
                let mut names = Vec::from_iter(in_sight().flat_map(|scope| scope.keys().map(String::as_str)));
                names.sort_unstable();
                match nearest(name, names) {
                    _ if name.starts_with("gl_") => {
                        fault(format_args!("`{name}` is not supported in this kind of shader"))
                    }
                    Some(known) => fault(format_args!("`{name}` is not declared; the nearest is `{known}`")),
                    None => fault(format_args!("`{name}` is not declared")),
                }
            },
            Ok,
        )
    }

    pub fn read(&self, cell: usize) -> Value {
        self.memory.get(cell).unwrap_or_else(|| self.builder.bits(0))
    }

    pub fn read_all(&self, ty: &Type, first: usize) -> Term {
        Term { ty: ty.clone(), parts: (first..first + ty.size()).map(|cell| self.read(cell)).collect() }
    }

    pub fn zero(&self, ty: &Type) -> Term {
        Term { ty: ty.clone(), parts: vec![self.builder.bits(0); ty.size()] }
    }

    pub fn and(&self, a: Value, b: Value) -> Value {
        self.builder.apply(Op::And, &[a, b])
    }

    pub fn or(&self, a: Value, b: Value) -> Value {
        self.builder.apply(Op::Or, &[a, b])
    }

    pub fn select(&self, mask: Value, yes: Value, no: Value) -> Value {
        self.builder.apply(Op::Select, &[mask, yes, no])
    }
}
