//! The number types of binary files.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// From the start of `bytes`, if there are enough.
    #[inline]
    pub fn read(self, bytes: &[u8], big_endian: bool) -> Option<f64> {
        macro_rules! read {
            ($kind:ty) => {
                (if big_endian { <$kind>::from_be_bytes } else { <$kind>::from_le_bytes })(*bytes.first_chunk()?) as f64
            };
        }
        Some(match self {
            Self::I8 => read!(i8),
            Self::U8 => read!(u8),
            Self::I16 => read!(i16),
            Self::U16 => read!(u16),
            Self::I32 => read!(i32),
            Self::U32 => read!(u32),
            Self::I64 => read!(i64),
            Self::F32 => read!(f32),
            Self::F64 => read!(f64),
        })
    }

    /// From the start of each of `rows`, which must be long enough.
    pub fn read_each(self, rows: std::slice::Chunks<'_, u8>, big_endian: bool, values: &mut [f64], step: usize) {
        macro_rules! each {
            ($($kind:ident)*) => {
                match self {
                    $(Self::$kind => {
                        for (value, bytes) in values.iter_mut().step_by(step).zip(rows) {
                            *value = Self::$kind.read(bytes, big_endian).unwrap_or_default();
                        }
                    })*
                }
            };
        }
        each!(I8 U8 I16 U16 I32 U32 I64 F32 F64);
    }

    /// The value that stands for 1 where small integers are fractions.
    pub fn whole(self) -> Option<f64> {
        match self {
            Self::I8 => Some(127.0),
            Self::U8 => Some(255.0),
            Self::I16 => Some(32767.0),
            Self::U16 => Some(65535.0),
            _ => None,
        }
    }
}
