//! An XML document as a flat tree, with its elements found by `id`. Namespaces are passed over.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use quick_xml::{Reader, XmlVersion};
use softshade_core::error::{Error, Result};

use crate::files::Files;
use crate::readers::statements::number;
use crate::text::excerpt;

/// Not counting nodes. Real files need a dozen, and each level may be searched on behalf of every one above it.
const MOST_LEVELS: usize = 64;

pub(super) struct Document<'a> {
    pub path: &'a Path,
    text: &'a str,
    /// In the order in which they begin, so each is followed by its descendants.
    elements: Vec<Entry<'a>>,
    /// By name and id, as exporters give a material and its mesh the same id.
    ids: HashMap<(&'a str, Cow<'a, str>), usize>,
}

struct Entry<'a> {
    name: &'a str,
    /// As they are written.
    attributes: &'a str,
    /// Empty if it has children.
    text: Cow<'a, str>,
    offset: usize,
    /// The place after its last descendant.
    end: usize,
}

impl<'a> Document<'a> {
    pub fn parse(files: &mut Files, path: &'a Path, text: &'a str) -> Result<Self> {
        let mut document = Self { path, text, elements: Vec::new(), ids: HashMap::new() };
        // Each with its level.
        let (mut reader, mut open) = (Reader::from_str(text), Vec::<(usize, usize)>::new());
        reader.config_mut().expand_empty_elements = true;
        while document.elements.is_empty() || !open.is_empty() {
            let offset = reader.buffer_position() as usize;
            let fault = |cause: &dyn Display| fault_at(path, text, offset, cause);
            let not_xml = |cause: &dyn Display| fault(&format_args!("is not whole XML: {}", excerpt_of(cause)));
            let piece = match reader.read_event().map_err(|cause| not_xml(&cause))? {
                Event::Start(start) => {
                    files.unpack(path, size_of::<Entry<'_>>() as u64)?;
                    // Events borrow from the reader. These slices of the text outlive it.
                    let tag = text.get(..reader.buffer_position() as usize).unwrap_or_default();
                    let tag = tag.get(offset..).unwrap_or_default().trim_start_matches(['<', '\u{feff}']);
                    let (name, attributes) = tag.split_at_checked(start.name().into_inner().len()).unwrap_or_default();
                    let level = open.last().map_or(0, |parent| parent.1) + usize::from(local(name) != "node");
                    if level > MOST_LEVELS {
                        return Err(fault(&format_args!("nests its elements more than {MOST_LEVELS} deep")));
                    }
                    open.push((document.elements.len(), level));
                    document.add(local(name), attributes.trim_end_matches(['/', '>']), offset);
                    continue;
                }
                Event::End(_) => {
                    let end = document.elements.len();
                    open.pop().into_iter().for_each(|(closed, _)| document.elements[closed].end = end);
                    continue;
                }
                Event::Text(piece) => piece.into_inner(),
                Event::CData(piece) => piece.into_inner(),
                Event::GeneralRef(name) => {
                    let written = format!("&{};", name.into_inner());
                    Cow::Owned(unescape(&written).map_or_else(|_| written.clone(), Into::into))
                }
                Event::Eof if open.is_empty() => return Err(Error::malformed(path, None, "holds no XML element")),
                Event::Eof => return Err(fault(&"is cut short")),
                _ => continue,
            };
            if open.last().is_some_and(|&(innermost, _)| innermost + 1 == document.elements.len()) {
                document.elements.last_mut().into_iter().for_each(|entry| entry.text += piece.clone());
            }
        }
        Ok(document)
    }

    fn add(&mut self, name: &'a str, attributes: &'a str, offset: usize) {
        if let Some(id) = attribute(attributes, "id") {
            self.ids.entry((name, id)).or_insert(self.elements.len());
        }
        self.elements.push(Entry { name, attributes, text: Cow::default(), offset, end: 0 });
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, place: 0 }
    }

    /// By an id, or a URL within this file.
    pub fn find(&self, name: &str, url: &str) -> Option<Element<'_>> {
        let id = url.trim().trim_start_matches('#');
        let decoded = || percent_encoding::percent_decode_str(id).decode_utf8_lossy();
        let ids: &HashMap<(&str, Cow<'_, str>), usize> = &self.ids;
        let place = ids.get(&(name, id.into())).or_else(|| ids.get(&(name, decoded())))?;
        Some(Element { document: self, place: *place })
    }
}

/// White space parts numbers, so a comma within one is a decimal comma, from an exporter that follows its locale.
pub(super) fn decimal(word: &str) -> Option<f64> {
    number(word).or_else(|| word.trim_end_matches(',').replacen(',', ".", 1).parse().ok())
}

/// A parser's message may quote any amount of the file.
fn excerpt_of(cause: &dyn Display) -> String {
    cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect()
}

/// Without its prefix.
fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn fault_at(path: &Path, text: &str, offset: usize, cause: impl Display) -> Error {
    Error::malformed(path, 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), cause)
}

fn attribute<'a>(written: &'a str, name: &str) -> Option<Cow<'a, str>> {
    let mut all = Attributes::new(written, 0);
    let found = all.with_checks(false).map_while(|found| found.ok()).find(|found| found.key.into_inner() == name)?;
    // Exporters leave a name's `&` bare.
    Some(found.normalized_value(XmlVersion::Implicit1_0).unwrap_or(found.value))
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub document: &'a Document<'a>,
    /// Tells it from all others.
    pub place: usize,
}

impl<'a> Element<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.document.elements[self.place]
    }

    pub fn name(self) -> &'a str {
        self.entry().name
    }

    /// Whether its name is written with this one before a colon.
    pub fn has_prefix(self, prefix: &str) -> bool {
        let tag = self.document.text.get(self.entry().offset..).unwrap_or_default();
        tag.trim_start_matches('<').strip_prefix(prefix).is_some_and(|rest| rest.starts_with(':'))
    }

    pub fn text(self) -> &'a str {
        self.entry().text.trim()
    }

    /// Empty if there is none.
    pub fn attribute(self, name: &str) -> Cow<'a, str> {
        attribute(self.entry().attributes, name).unwrap_or_default()
    }

    /// An attribute that is a count or a place.
    pub fn count(self, name: &str) -> Result<Option<usize>> {
        let written = self.attribute(name);
        let fault = |_| self.fault(format_args!("has {} for its `{name}`, which is no count", excerpt(&written)));
        (!written.is_empty())
            .then(|| written.trim().parse::<u32>().map(|count| count as usize).map_err(fault))
            .transpose()
    }

    /// What people know it by.
    pub fn title(self) -> Cow<'a, str> {
        Some(self.attribute("name")).filter(|name| !name.is_empty()).unwrap_or_else(|| self.attribute("id"))
    }

    /// Its own place, and those of its descendants.
    pub fn span(self) -> std::ops::Range<usize> {
        self.place..self.entry().end
    }

    /// About how much of the file it takes.
    pub fn byte_length(self) -> u64 {
        let next = self.document.elements.get(self.entry().end);
        (next.map_or(self.document.text.len(), |next| next.offset) - self.entry().offset) as u64
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |place: usize| (place < self.entry().end).then_some(Self { place, ..self });
        std::iter::successors(at(self.place + 1), move |sibling| at(sibling.entry().end))
    }

    pub fn all(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &'a str) -> Option<Self> {
        self.all(name).next()
    }

    /// A `<source>` by its URL. One of its own comes first, as exporters use the same ids in every mesh.
    pub fn source(self, url: &str) -> Option<Self> {
        let own = self.all("source").find(|source| source.attribute("id") == url.trim_start_matches('#'));
        own.or_else(|| self.document.find("source", url))
    }

    pub fn descendants(self, name: &'a str) -> impl Iterator<Item = Self> {
        let all = (self.place + 1..self.entry().end).map(move |place| Self { place, ..self });
        all.filter(move |element| element.name() == name)
    }

    pub fn numbers(self) -> Result<Vec<f64>> {
        let read = |word: &str| {
            decimal(word).ok_or_else(|| self.fault(format_args!("holds {}, which is not a number", excerpt(word))))
        };
        self.text().split_ascii_whitespace().map(read).collect()
    }

    /// -1, which exporters write for none, becomes the greatest.
    pub fn indices(self) -> Result<Vec<u32>> {
        let read = |word: &str| {
            let value = word.parse().ok().or((word == "-1").then_some(u32::MAX));
            value.ok_or_else(|| self.fault(format_args!("holds {}, which is not an index", excerpt(word))))
        };
        self.text().split_ascii_whitespace().map(read).collect()
    }

    /// `cause` goes on from the element's name.
    pub fn fault(self, cause: impl Display) -> Error {
        let Document { path, text, .. } = self.document;
        fault_at(path, text, self.entry().offset, format_args!("<{}> {cause}", self.name()))
    }
}
