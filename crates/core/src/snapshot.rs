//! Values as bytes and back, with nothing lost, for handing them to another process.
//!
//! Fields follow one another in little-endian order, with no names. Serde would write a mesh once for
//! each object that shares it, and would make our private fields a public format.

use std::any::{Any, type_name};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};

use crate::error::{Error, Result, Warning, require};

#[doc(hidden)]
pub trait Snapshot: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader<'_>) -> Result<Self>;
}

fn header(kind: &str) -> String {
    format!("softshade {} {kind}\n", env!("CARGO_PKG_VERSION"))
}

#[doc(hidden)]
pub fn to_bytes(kind: &str, value: &impl Snapshot) -> Vec<u8> {
    let mut writer = Writer { bytes: header(kind).into(), shared: HashMap::new() };
    value.write(&mut writer);
    writer.bytes
}

#[doc(hidden)]
pub fn from_bytes<T: Snapshot>(kind: &str, bytes: &[u8]) -> Result<T> {
    let foreign = || Error::invalid("bytes", format_args!("must be those of a {kind}, from this version of softshade"));
    let rest = bytes.strip_prefix(header(kind).as_bytes()).ok_or_else(foreign)?;
    let mut reader = Reader { rest, shared: Vec::new() };
    let value = T::read(&mut reader)?;
    require(reader.rest.is_empty(), "bytes", format_args!("go on after the {kind}"))?;
    Ok(value)
}

#[doc(hidden)]
pub fn damaged() -> Error {
    Error::invalid("bytes", "are damaged or cut short")
}

#[doc(hidden)]
pub struct Writer {
    bytes: Vec<u8>,
    /// By address and type, the number of each shared value so far, from 1.
    shared: HashMap<(*const (), &'static str), usize>,
}

impl Writer {
    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.len().write(self);
        self.bytes.extend(bytes);
    }

    pub fn list<T: Snapshot>(&mut self, items: &[T]) {
        items.len().write(self);
        items.iter().for_each(|item| item.write(self));
    }

    /// Writes 0 and a value the first time that it is met, and from then on its number.
    pub fn shared<T: ?Sized>(&mut self, value: &T, write: impl FnOnce(&mut Self)) {
        let address = (std::ptr::from_ref(value).cast(), type_name::<T>());
        let known = self.shared.get(&address).copied();
        known.unwrap_or(0).write(self);
        if known.is_none() {
            write(self);
            self.shared.insert(address, self.shared.len() + 1);
        }
    }
}

#[doc(hidden)]
pub struct Reader<'a> {
    rest: &'a [u8],
    shared: Vec<Box<dyn Any>>,
}

impl<'a> Reader<'a> {
    pub fn read<T: Snapshot>(&mut self) -> Result<T> {
        T::read(self)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length: usize = self.read()?;
        self.rest.split_off(..length).ok_or_else(damaged)
    }

    pub fn shared<T: Any + Clone>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(known) = self.read::<usize>()?.checked_sub(1) {
            return self.shared.get(known).and_then(|value| value.downcast_ref()).cloned().ok_or_else(damaged);
        }
        let value = read(self)?;
        self.shared.push(Box::new(value.clone()));
        Ok(value)
    }
}

/// Implements [`Snapshot`] from a list of all fields, or of all variants. One left out does not compile.
/// After `if` comes a function that tells a sound struct from a damaged one.
#[doc(hidden)]
#[macro_export]
macro_rules! __snapshot {
    (struct $name:ident { $($field:ident),* $(,)? } $(if $is_sound:expr)?) => {
        impl $crate::snapshot::Snapshot for $name {
            fn write(&self, writer: &mut $crate::snapshot::Writer) {
                $($crate::snapshot::Snapshot::write(&self.$field, writer);)*
            }

            fn read(reader: &mut $crate::snapshot::Reader<'_>) -> $crate::error::Result<Self> {
                let value = Self { $($field: reader.read()?),* };
                $(if !$is_sound(&value) {
                    return Err($crate::snapshot::damaged());
                })?
                Ok(value)
            }
        }
    };
    (enum $name:ident { $($variant:ident $(($($value:ident),*))? $({ $($field:ident),* })?),* $(,)? }) => {
        const _: () = {
            use $crate::snapshot::{Reader, Snapshot, Writer, damaged};

            enum Tag {
                $($variant),*
            }

            impl Snapshot for $name {
                fn write(&self, writer: &mut Writer) {
                    match self {
                        $(Self::$variant $(($($value),*))? $({ $($field),* })? => {
                            (Tag::$variant as u8).write(writer);
                            $($($value.write(writer);)*)?
                            $($($field.write(writer);)*)?
                        })*
                    }
                }

                fn read(reader: &mut Reader<'_>) -> $crate::error::Result<Self> {
                    let tag: u8 = reader.read()?;
                    $(if tag == Tag::$variant as u8 {
                        $($(let $value = reader.read()?;)*)?
                        return Ok(Self::$variant $(($($value),*))? $({ $($field: reader.read()?),* })?);
                    })*
                    Err(damaged())
                }
            }
        };
    };
    // A value that goes as another.
    ($name:ty as $plain:ty, $to_plain:expr, $from_plain:expr) => {
        impl $crate::snapshot::Snapshot for $name {
            fn write(&self, writer: &mut $crate::snapshot::Writer) {
                let to_plain: fn(&Self) -> $plain = $to_plain;
                $crate::snapshot::Snapshot::write(&to_plain(self), writer);
            }

            fn read(reader: &mut $crate::snapshot::Reader<'_>) -> $crate::error::Result<Self> {
                reader.read::<$plain>().map($from_plain)
            }
        }
    };
}
#[doc(hidden)]
pub use __snapshot as snapshot;

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Snapshot for $number {
            fn write(&self, writer: &mut Writer) {
                writer.bytes.extend(self.to_le_bytes());
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self> {
                let (bytes, rest) = reader.rest.split_first_chunk().ok_or_else(damaged)?;
                reader.rest = rest;
                Ok(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}

numbers!(u8, i16, u32, u64, f32, f64);
snapshot!(bool as u8, |&flag| flag.into(), |byte| byte != 0);
snapshot!(usize as u64, |&count| count as u64, |count| count.try_into().unwrap_or(usize::MAX));
snapshot!(struct Vec2 { x, y });
snapshot!(struct Vec3 { x, y, z });
snapshot!(struct DVec3 { x, y, z });
snapshot!(DQuat as [f64; 4], DQuat::to_array, DQuat::from_array);
snapshot!(DAffine3 as [f64; 12], DAffine3::to_cols_array, |columns| DAffine3::from_cols_array(&columns));
snapshot!(PathBuf as String, |path| path.display().to_string(), PathBuf::from);
snapshot!(struct Warning { path, message, count });

impl Snapshot for String {
    fn write(&self, writer: &mut Writer) {
        writer.bytes(self.as_bytes());
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Self::from_utf8(reader.bytes()?.into()).map_err(|_| damaged())
    }
}

impl<T: Snapshot + Copy + Default, const N: usize> Snapshot for [T; N] {
    fn write(&self, writer: &mut Writer) {
        self.iter().for_each(|item| item.write(writer));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut items = [T::default(); N];
        items.iter_mut().try_for_each(|item| reader.read().map(|value| *item = value))?;
        Ok(items)
    }
}

impl<T: Snapshot> Snapshot for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    /// The list grows as its items are read, so a false length takes no memory.
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        (0..reader.read::<usize>()?).map(|_| reader.read()).collect()
    }
}

impl<T: Snapshot + Clone> Snapshot for BTreeMap<String, T> {
    fn write(&self, writer: &mut Writer) {
        Vec::from_iter(self.clone()).write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.read::<Vec<_>>().map(Self::from_iter)
    }
}

impl<A: Snapshot, B: Snapshot> Snapshot for (A, B) {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok((reader.read()?, reader.read()?))
    }
}

impl<T: Snapshot> Snapshot for Option<T> {
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        self.iter().for_each(|value| value.write(writer));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.read::<bool>()?.then(|| reader.read()).transpose()
    }
}

impl<T: Snapshot + 'static> Snapshot for Arc<T> {
    fn write(&self, writer: &mut Writer) {
        writer.shared(&**self, |writer| T::write(self, writer));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.shared(|reader| reader.read().map(Self::new))
    }
}

impl<T: Snapshot + 'static> Snapshot for Arc<[T]> {
    fn write(&self, writer: &mut Writer) {
        writer.shared(&**self, |writer| writer.list(self));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.shared(|reader| reader.read::<Vec<T>>().map(Self::from))
    }
}

/// What is made on first use is made again.
impl<T> Snapshot for OnceLock<T> {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader<'_>) -> Result<Self> {
        Ok(Self::new())
    }
}
