//! A PLY's header. Blank lines, free text and any encoding are all met in real ones.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use softshade_core::error::{Error, Result};

use crate::readers::scalar::Scalar;
use crate::text::{beginning, excerpt, short_name, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// Set for a list: the type of its length.
    pub length: Option<Scalar>,
    is_read: AtomicBool,
}

impl Property {
    /// Whether nothing has [taken](Element::take) it.
    pub fn is_spare(&self) -> bool {
        !self.is_read.load(Ordering::Relaxed)
    }
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The place of the first property with one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.properties.iter().position(|property| property.name == *name))
    }

    /// Finds properties that are of use only together, each by any of its names, and notes that they are read.
    pub fn take<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let places: Vec<usize> = names.iter().map(|names| self.find(names)).collect::<Option<_>>()?;
        places.iter().for_each(|&place| self.properties[place].is_read.store(true, Ordering::Relaxed));
        places.try_into().ok()
    }

    pub fn take_one(&self, names: &[&str]) -> Option<usize> {
        self.take([names]).map(|[place]| place)
    }
}

pub(super) struct Header {
    pub layout: Layout,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    pub lines: usize,
}

impl Header {
    /// Also gives the body.
    pub fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Self, &'a [u8])> {
        let mut header = Self { layout: Layout::Ascii, elements: Vec::new(), textures: Vec::new(), lines: 0 };
        let (mut rest, mut bare_returns) = (bytes, None);
        loop {
            let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let line = text(&rest[..end]);
            // Exactly one line end, of the first line's kind: binary data may begin with the same byte.
            let paired = rest[end..].starts_with(b"\r\n");
            let bare_returns = *bare_returns.get_or_insert(rest[end..].starts_with(b"\r") && !paired);
            let is_last = end == rest.len();
            rest = rest.get(end + 1 + usize::from(paired && !bare_returns)..).unwrap_or_default();
            header.lines += 1;
            if header.lines == 1 && !line.trim().eq_ignore_ascii_case("ply") {
                return Err(Error::malformed(path, None, format_args!("is not a PLY file: {}", beginning(&line))));
            }
            if line.trim().eq_ignore_ascii_case("end_header") {
                return Ok((header, rest));
            }
            if is_last {
                return Err(Error::malformed(path, None, "is cut short: there is no `end_header`"));
            }
            header.take(&line).ok_or_else(|| {
                Error::malformed(path, header.lines, format_args!("cannot make sense of {}", excerpt(&line)))
            })?;
        }
    }

    /// Those that nothing has [taken](Element::take): a vertex's by name, and others' as `element.name`.
    pub fn spare_properties(&self) -> Vec<String> {
        let mut spare = Vec::new();
        for element in self.elements.iter().filter(|element| element.count > 0) {
            let prefix = if element.name == "vertex" { String::new() } else { short_name(&element.name) + "." };
            let unread = element.properties.iter().filter(|property| property.is_spare());
            spare.extend(unread.map(|property| format!("{prefix}{}", property.name)));
        }
        spare
    }

    fn take(&mut self, line: &str) -> Option<()> {
        let lower = line.to_ascii_lowercase();
        match lower.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["format", "ascii", ..] => self.layout = Layout::Ascii,
            ["format", "binary_little_endian", ..] => self.layout = Layout::LittleEndian,
            ["format", "binary_big_endian", ..] => self.layout = Layout::BigEndian,
            ["comment" | "obj_info", word @ "texturefile", _, ..] => {
                self.textures.push(line[lower.find(word)? + word.len()..].trim().into())
            }
            ["element", name, count, ..] => {
                self.elements.push(Element { name: name.into(), count: count.parse().ok()?, properties: Vec::new() })
            }
            ["property", "list", length, kind, name, ..] => self.add(name, scalar(kind)?, Some(scalar(length)?))?,
            ["property", kind, name, ..] => self.add(name, scalar(kind)?, None)?,
            ["format" | "element" | "property", ..] => return None,
            _ => {}
        }
        Some(())
    }

    fn add(&mut self, name: &str, scalar: Scalar, length: Option<Scalar>) -> Option<()> {
        self.elements.last_mut()?.properties.push(Property {
            name: name.into(),
            scalar,
            length,
            is_read: false.into(),
        });
        Some(())
    }
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "long" | "int64" | "ulong" | "uint64" => Scalar::I64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return None,
    })
}
