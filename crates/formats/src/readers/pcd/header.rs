//! A PCD's header, of any version.

use std::collections::BTreeMap;
use std::path::Path;

use softshade_core::error::{Error, Result};

use crate::readers::scalar::Scalar;
use crate::text::{excerpt, short_name, text};

pub(super) enum Encoding {
    Text,
    Rows,
    CompressedColumns,
}

pub(super) struct Field {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    count: usize,
    /// How many bytes of a row, or words of a line, come before it.
    pub offset: usize,
    pub word: usize,
}

impl Field {
    pub fn bytes(&self) -> usize {
        self.count * self.scalar.size()
    }

    pub fn is_packed_color(&self) -> bool {
        matches!(&*self.name, "rgb" | "rgba") && self.scalar.size() == 4
    }
}

pub(super) struct Header {
    fields: Vec<Field>,
    pub row_bytes: usize,
    pub count: usize,
    /// Over 1 if the points are a picture's pixels.
    pub height: usize,
    pub encoding: Encoding,
    pub lines: usize,
}

pub(in crate::readers) fn has_signature(start: &str) -> bool {
    let first = start.lines().find(|line| !line.starts_with('#')).unwrap_or_default();
    start.starts_with("# .PCD") || ["VERSION .", "VERSION 0.", "FIELDS "].iter().any(|word| first.starts_with(word))
}

impl Header {
    /// Also gives the body.
    pub fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Self, &'a [u8])> {
        let (mut entries, mut rest, mut lines) = (BTreeMap::new(), bytes, 0);
        while !entries.contains_key("data") {
            let line = memchr::memchr(b'\n', rest).and_then(|end| rest.split_off(..=end));
            let line =
                text(line.ok_or_else(|| Error::malformed(path, None, "is no whole PCD file: there is no DATA line"))?)
                    .to_lowercase();
            let mut words = line.split('#').next().unwrap_or_default().split_whitespace().map(String::from);
            entries.extend(words.next().map(|key| (key, Vec::from_iter(words))));
            lines += 1;
        }
        Ok((Self::of(&entries, lines).map_err(|cause| Error::malformed(path, None, cause))?, rest))
    }

    fn of(entries: &BTreeMap<String, Vec<String>>, lines: usize) -> std::result::Result<Self, String> {
        let word = |key: &str, nth: usize| entries.get(key).and_then(|words| words.get(nth)).map(String::as_str);
        let number = |key: &str, nth: usize| {
            let parsed = |word: &str| {
                word.parse::<u32>()
                    .map_err(|_| format!("its {} has {}, which is no count", key.to_uppercase(), excerpt(word)))
            };
            word(key, nth).map(|word| parsed(word).map(|count| count as usize)).transpose()
        };
        let (mut fields, mut offset, mut words) = (Vec::new(), 0, 0);
        for (nth, name) in
            entries.get("fields").or(entries.get("columns")).ok_or("has no FIELDS line")?.iter().enumerate()
        {
            let scalar = match (word("type", nth).unwrap_or("f"), number("size", nth)?.unwrap_or(4)) {
                ("f", 4) => Scalar::F32,
                ("f", 8) => Scalar::F64,
                ("i", 1) => Scalar::I8,
                ("i", 2) => Scalar::I16,
                ("i", 4) => Scalar::I32,
                ("u", 1) => Scalar::U8,
                ("u", 2) => Scalar::U16,
                ("u", 4) => Scalar::U32,
                ("i" | "u", 8) => Scalar::I64,
                (kind, size) => {
                    return Err(format!(
                        "its field {} has the unknown type {} of size {size}",
                        excerpt(name),
                        excerpt(kind)
                    ));
                }
            };
            let field = Field {
                name: short_name(name),
                scalar,
                count: number("count", nth)?.unwrap_or(1),
                offset,
                word: words,
            };
            (offset, words) = (offset + field.bytes(), words + field.count);
            fields.push(field);
        }
        let height = number("height", 0)?.unwrap_or(1);
        let count =
            number("points", 0)?.or(number("width", 0)?.map(|width| width * height)).ok_or("states no POINTS")?;
        let encoding = match word("data", 0).unwrap_or_default() {
            "ascii" => Encoding::Text,
            "binary" => Encoding::Rows,
            "binary_compressed" => Encoding::CompressedColumns,
            other => {
                return Err(format!("its DATA is {}, and must be ascii, binary or binary_compressed", excerpt(other)));
            }
        };
        Ok(Self { fields, row_bytes: offset.max(1), count, height, encoding, lines })
    }

    /// Those of one number, but for padding.
    pub fn single_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.count == 1 && field.name != "_")
    }
}
