//! A setting's value before it is given a meaning.

use std::fmt;

use softshade_core::environment::Environment;
use softshade_core::scene::Texture;
use softshade_core::shader::Shader;

/// A value as a scene file or another language gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// On or off.
    Bool(bool),
    /// Whole or not: `4` and `4.0` are the same.
    Number(f64),
    /// A word, a name, a colour or a path.
    Text(String),
    /// Numbers, or a matrix's rows.
    List(Vec<Value>),
    /// A picture that is in memory, in place of its path.
    Texture(Texture),
    /// An environment that is in memory, in place of its map's path.
    Environment(Environment),
    /// A shader that is compiled, in place of its source or path.
    Shader(Shader),
}

/// The sort of [`Value`] that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// On or off. As an option it takes no value.
    Switch,
    /// One number.
    Number,
    /// A list of numbers. Some have a short form in text, as `640x480` and `-z` are.
    Numbers,
    /// Text, or three numbers in linear light.
    Color,
    /// A word, a name or a path.
    Text,
    /// One name or several. As an option it may be repeated.
    Names,
    /// A list of names with their values. As an option it takes one, such as `bands=3`, and may be repeated.
    Assignments,
}

impl ValueKind {
    /// Reads command-line text. What is not of this kind stays text, for the setting to take or refuse.
    pub(super) fn parse(self, text: &str) -> Value {
        let number = |text: &str| text.trim().parse().ok().map(Value::Number);
        let value = match self {
            Self::Switch => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
            Self::Number => number(text),
            Self::Numbers if text.contains(',') => text.split(',').map(number).collect::<Option<_>>().map(Value::List),
            Self::Numbers | Self::Color | Self::Text | Self::Names | Self::Assignments => None,
        };
        value.unwrap_or_else(|| text.into())
    }
}

/// As a scene file would have it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(on) => write!(f, "{on}"),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e16 => write!(f, "{number}"),
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Texture(_) => f.write_str("a picture"),
            Self::Environment(_) => f.write_str("an environment"),
            Self::Shader(_) => f.write_str("a shader"),
        }
    }
}

impl From<bool> for Value {
    fn from(on: bool) -> Self {
        Self::Bool(on)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.map(Into::into).into())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
