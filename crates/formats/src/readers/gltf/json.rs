//! JSON as glTF allows it and exporters write it: `4.0` is an integer, the last of a repeated key counts, and `null`
//! is the same as no key. Serde's derive refuses all three.

use std::collections::BTreeMap;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, Unexpected};
use serde_json::Value;

pub(super) trait FromJson: Sized {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error>;
}

/// Hands a [`FromJson`] to serde.
pub(super) struct Lenient<T>(pub T);

impl<'de, T: FromJson> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        T::read(json).map(Self)
    }
}

impl FromJson for usize {
    /// Some exporters write -1 for "none". It becomes an index that no list reaches.
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        match f64::deserialize(json)? {
            -1.0 => Ok(Self::MAX),
            number @ 0.0..=1e18 if number.fract() == 0.0 => Ok(number as Self),
            number => Err(Error::invalid_value(Unexpected::Float(number), &"a whole number from 0")),
        }
    }
}

impl FromJson for u32 {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        usize::read(json).map(|number| number.try_into().unwrap_or(Self::MAX))
    }
}

impl FromJson for String {
    /// A part's number may stand as its name.
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        match Value::deserialize(json)? {
            Value::Number(number) => Ok(number.to_string()),
            Value::String(text) => Ok(text),
            _ => Err(Error::custom("expected a string")),
        }
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        T::read(json).map(Some)
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(json)?.into_iter().map(|Lenient(item)| item).collect())
    }
}

impl<T: FromJson> FromJson for BTreeMap<String, T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Ok(BTreeMap::<String, _>::deserialize(json)?.into_iter().map(|(key, Lenient(item))| (key, item)).collect())
    }
}

macro_rules! as_serde_reads {
    ($($kind:ty),*) => {$(
        impl FromJson for $kind {
            fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                Self::deserialize(json)
            }
        }
    )*};
}

as_serde_reads!(bool, f32, f64, [f32; 2], [f64; 3], [f64; 4], [f64; 16], Value, IgnoredAny);

/// Whether `key` is `field` in camel case.
pub(super) fn spells(key: &str, field: &str) -> bool {
    let (mut key, mut capital) = (key.bytes(), false);
    let same = field.trim_start_matches("r#").bytes().all(|letter| {
        let capital = std::mem::replace(&mut capital, letter == b'_');
        letter == b'_' || key.next() == Some(if capital { letter.to_ascii_uppercase() } else { letter })
    });
    same && key.next().is_none()
}

/// Declares objects in which every key may be left out. `as` gives a field further spellings.
macro_rules! objects {
    ($($name:ident { $($field:ident $(as $($key:literal)|+)?: $kind:ty),* $(,)? })*) => {$(
        #[derive(Default)]
        pub(super) struct $name { $(pub $field: $kind),* }

        impl super::json::FromJson for $name {
            fn read<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                json.deserialize_any(Self::default())
            }
        }

        impl<'de> serde::de::Visitor<'de> for $name {
            type Value = Self;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
                while let Some(key) = map.next_key::<String>()? {
                    $(if super::json::spells(&key, stringify!($field)) $($(|| key == $key)+)? {
                        let value = map.next_value::<Option<super::json::Lenient<$kind>>>()?;
                        self.$field = value.map(|value| value.0).unwrap_or_default();
                        continue;
                    })*
                    map.next_value::<serde::de::IgnoredAny>()?;
                }
                Ok(self)
            }

            /// PHP and Lua write an empty object as `[]`.
            fn visit_seq<S: serde::de::SeqAccess<'de>>(self, mut list: S) -> Result<Self, S::Error> {
                match list.next_element::<serde::de::IgnoredAny>()? {
                    None => Ok(self),
                    Some(_) => Err(serde::de::Error::invalid_type(serde::de::Unexpected::Seq, &self)),
                }
            }
        }
    )*};
}

pub(super) use objects;
