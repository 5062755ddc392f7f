//! The kinds of value in a scene file. Wherever a number stands, an integer and a float both do.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};
use toml::Value;

use crate::error::Error;
use crate::picture::Color;
use crate::scene::Background;

/// A value read with messages of our own: serde's speak of Rust's types.
#[derive(Clone, Copy)]
pub(super) struct Read<T>(pub T);

pub(super) trait FromValue: Sized {
    fn from_value(value: &Value) -> Result<Self, String>;
}

impl<'de, T: FromValue> Deserialize<'de> for Read<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::from_value(&Value::deserialize(deserializer)?).map(Read).map_err(de::Error::custom)
    }
}

/// The value of a key that may be left out.
pub(super) fn given<T>(key: Option<Read<T>>) -> Option<T> {
    key.map(|read| read.0)
}

impl FromValue for f64 {
    fn from_value(value: &Value) -> Result<Self, String> {
        let number = value.as_float().or(value.as_integer().map(|integer| integer as Self));
        number.filter(|number| !number.is_nan()).ok_or_else(|| "expected a number".into())
    }
}

impl FromValue for f32 {
    fn from_value(value: &Value) -> Result<Self, String> {
        f64::from_value(value).map(|number| number as Self)
    }
}

impl FromValue for u32 {
    fn from_value(value: &Value) -> Result<Self, String> {
        let number = f64::from_value(value)?;
        if f64::from(number as Self) == number {
            Ok(number as Self)
        } else {
            Err(format!("expected a whole number from 0 to {}", Self::MAX))
        }
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn from_value(value: &Value) -> Result<Self, String> {
        let expected = || format!("expected a list of {N} numbers");
        let items = value.as_array().ok_or_else(expected)?.iter().map(T::from_value);
        items.collect::<Result<Vec<T>, String>>()?.try_into().map_err(|_| expected())
    }
}

/// One number, or a list.
#[derive(Clone, Copy)]
pub(super) enum OneOr<T, const N: usize> {
    One(T),
    List([T; N]),
}

impl<T: FromValue, const N: usize> FromValue for OneOr<T, N> {
    fn from_value(value: &Value) -> Result<Self, String> {
        if value.is_array() { <[T; N]>::from_value(value).map(Self::List) } else { T::from_value(value).map(Self::One) }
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

/// The top three rows of a 4×4 matrix.
pub(super) struct Pose(pub [[f64; 4]; 3]);

impl FromValue for Pose {
    fn from_value(value: &Value) -> Result<Self, String> {
        match <[[f64; 4]; 4]>::from_value(value) {
            Ok([a, b, c, [0.0, 0.0, 0.0, 1.0]]) => Ok(Self([a, b, c])),
            Ok(_) => Err("expected [0, 0, 0, 1] as the last row; is the matrix transposed?".into()),
            Err(_) => {
                FromValue::from_value(value).map(Self).map_err(|_| "expected three or four rows of four numbers".into())
            }
        }
    }
}

impl FromValue for Color {
    fn from_value(value: &Value) -> Result<Self, String> {
        let expected = |_| "expected a colour: [r, g, b] in linear light, or \"#rrggbb\" in sRGB".into();
        if value.is_str() { word(value) } else { <[f32; 3]>::from_value(value).map(Self::from).map_err(expected) }
    }
}

impl FromValue for Background {
    fn from_value(value: &Value) -> Result<Self, String> {
        if value.is_str() { word(value) } else { Color::from_value(value).map(Self::Color) }
    }
}

fn word<T: FromStr<Err = Error>>(value: &Value) -> Result<T, String> {
    value.as_str().ok_or("expected a word in quotes")?.parse().map_err(|error: Error| error.to_string())
}

macro_rules! words {
    ($($choice:ty),*) => {$(
        impl FromValue for $choice {
            fn from_value(value: &Value) -> Result<Self, String> {
                word(value)
            }
        }
    )*};
}
words!(crate::mesh::Shape, crate::mesh::Weighting, crate::scene::Cull, crate::scene::Falloff);
words!(crate::scene::Reflection, crate::scene::Shading, crate::scene::Filter, crate::scene::Wrap, LightKind);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LightKind {
    Ambient,
    Directional,
    Point,
    Spot,
}

crate::names::named!(LightKind, "type", { "ambient" => Ambient, "directional" => Directional, "point" => Point, "spot" => Spot });
