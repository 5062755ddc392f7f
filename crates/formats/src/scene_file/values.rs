//! The kinds of value in a scene file. Wherever a number stands, an integer and a float both do.

use serde::{Deserialize, Deserializer, de};
use softshade_core::error::{Error, Result};

use crate::settings::{FromValue, ReadFile, Value};

/// A value read with messages of our own: serde's speak of Rust's types.
#[derive(Clone, Copy)]
pub(super) struct Read<T>(pub T);

impl<'de, T: FromValue> Deserialize<'de> for Read<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let mut no_files = |_: &str| Err(Error::invalid("the value", "cannot name a file"));
        let value = plain(toml::Value::deserialize(deserializer)?);
        value.and_then(|value| T::from_value(&value, &mut no_files)).map(Read).map_err(de::Error::custom)
    }
}

fn plain(value: toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::Boolean(on) => Value::Bool(on),
        toml::Value::Integer(number) => Value::Number(number as f64),
        toml::Value::Float(number) => Value::Number(number),
        toml::Value::String(text) => Value::Text(text),
        toml::Value::Array(items) => Value::List(items.into_iter().map(plain).collect::<Result<_>>()?),
        toml::Value::Table(keys) => {
            let pair = |(key, value)| Ok(Value::List(vec![Value::Text(key), plain(value)?]));
            Value::List(keys.into_iter().map(pair).collect::<Result<_>>()?)
        }
        other => return Err(Error::invalid("the value", format_args!("cannot be a {}", other.type_str()))),
    })
}

/// The value of a key that may be left out.
pub(super) fn given<T>(key: Option<Read<T>>) -> Option<T> {
    key.map(|read| read.0)
}

/// One number, or a list.
#[derive(Clone, Copy)]
pub(super) enum OneOr<T, const N: usize> {
    One(T),
    List([T; N]),
}

impl<T: FromValue, const N: usize> FromValue for OneOr<T, N> {
    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::List(_) => FromValue::from_value(value, files).map(Self::List),
            _ => T::from_value(value, files).map(Self::One),
        }
    }
}

impl<T: Copy, const N: usize> OneOr<T, N> {
    pub fn spread(self) -> [T; N] {
        match self {
            Self::One(value) => [value; N],
            Self::List(values) => values,
        }
    }
}
