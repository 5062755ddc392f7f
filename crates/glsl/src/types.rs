//! Types, and values as lists of scalars.

use std::fmt;
use std::rc::Rc;

use softshade_core::shader::{Scalar, Value};

#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    /// With its columns and rows. A vector is one column.
    Basic(Scalar, usize, usize),
    /// Its one scalar is its number.
    Sampler,
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

pub struct Struct {
    pub name: String,
    pub fields: Vec<(String, Type)>,
    pub size: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// What an expression gives. Matrices go column by column.
#[derive(Clone)]
pub struct Term {
    pub ty: Type,
    pub parts: Vec<Value>,
}

impl Type {
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    const PREFIXES: [(Scalar, &str, &str); 4] = [
        (Scalar::Float, "float", ""),
        (Scalar::Int, "int", "i"),
        (Scalar::Uint, "uint", "u"),
        (Scalar::Bool, "bool", "b"),
    ];

    pub const fn vector(scalar: Scalar, length: usize) -> Self {
        Self::Basic(scalar, 1, length)
    }

    /// In lower case, with `mat23` for `mat2x3`.
    pub fn named(name: &str) -> Option<Self> {
        let word = name.trim_end_matches(['2', '3', '4']);
        let sides = Vec::from_iter(name[word.len()..].bytes().map(|digit| usize::from(digit - b'0')));
        match (word, &sides[..]) {
            ("void", []) => Some(Self::Void),
            ("sampler2d", []) => Some(Self::Sampler),
            ("mat", [columns, ..]) => Some(Self::Basic(Scalar::Float, *columns, sides[sides.len() - 1])),
            (_, []) => Self::PREFIXES.iter().find(|it| it.1 == word).map(|it| Self::vector(it.0, 1)),
            (_, [length, ..]) => Self::PREFIXES
                .iter()
                .find(|it| word.strip_suffix("vec") == Some(it.2))
                .map(|it| Self::vector(it.0, *length)),
        }
    }

    /// In scalars.
    pub fn size(&self) -> usize {
        match self {
            Self::Void => 0,
            Self::Basic(_, columns, rows) => columns * rows,
            Self::Sampler => 1,
            Self::Array(element, count) => element.size().saturating_mul(*count),
            Self::Struct(own) => own.size,
        }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        if let Self::Basic(scalar, ..) = *self { Some(scalar) } else { None }
    }

    /// Each of its scalars' kind. A sampler's is a number.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Array(element, count) => element.scalars().repeat(*count),
            Self::Struct(own) => own.fields.iter().flat_map(|(_, ty)| ty.scalars()).collect(),
            _ => vec![self.scalar().unwrap_or(Scalar::Uint); self.size()],
        }
    }

    /// What an index gives of it, and how many of those it has.
    pub fn element(&self) -> Option<(Self, usize)> {
        match *self {
            Self::Basic(scalar, 1, rows @ 2..) => Some((Self::vector(scalar, 1), rows)),
            Self::Basic(scalar, columns @ 2.., rows) => Some((Self::vector(scalar, rows), columns)),
            Self::Array(ref element, count) => Some((Self::clone(element), count)),
            _ => None,
        }
    }

    /// A field or a swizzle: its type, and the places of its scalars.
    pub fn member(&self, name: &str) -> Option<(Self, Vec<usize>)> {
        match *self {
            Self::Struct(ref own) => {
                let nth = own.fields.iter().position(|(field, _)| field == name)?;
                let (first, ty) = (own.fields[..nth].iter().map(|(_, ty)| ty.size()).sum(), &own.fields[nth].1);
                Some((ty.clone(), (first..first + ty.size()).collect()))
            }
            Self::Basic(scalar, 1, rows) if name.len() <= 4 => {
                let places =
                    |letters: &str| name.chars().map(|letter| letters[..rows].find(letter)).collect::<Option<Vec<_>>>();
                Some((Self::vector(scalar, name.len()), ["xyzw", "rgba", "stpq"].into_iter().find_map(places)?))
            }
            _ => None,
        }
    }

    /// Without being told to.
    pub fn converts_to(&self, other: &Self) -> bool {
        match (self, other) {
            (&Self::Basic(from, a, b), &Self::Basic(to, c, d)) if (a, b) == (c, d) && from != to => {
                matches!((from, to), (Scalar::Int, Scalar::Uint) | (Scalar::Int | Scalar::Uint, Scalar::Float))
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Basic(scalar, 1, 1) => f.write_str(Self::PREFIXES[*scalar as usize].1),
            Self::Basic(scalar, 1, rows) => write!(f, "{}vec{rows}", Self::PREFIXES[*scalar as usize].2),
            Self::Basic(_, columns, rows) if columns == rows => write!(f, "mat{rows}"),
            Self::Basic(_, columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Sampler => f.write_str("sampler2D"),
            Self::Array(element, count) => write!(f, "{element}[{count}]"),
            Self::Struct(own) => f.write_str(&own.name),
        }
    }
}

impl Term {
    pub const VOID: Self = Self { ty: Type::Void, parts: Vec::new() };

    pub fn vector(scalar: Scalar, parts: impl Into<Vec<Value>>) -> Self {
        let parts = parts.into();
        Self { ty: Type::vector(scalar, parts.len()), parts }
    }
}

/// As a call's are written.
pub fn list_of_types<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    Vec::from_iter(terms.into_iter().map(|term| term.ty.to_string())).join(", ")
}
