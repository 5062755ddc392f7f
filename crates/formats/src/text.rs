//! A file's text, and how much of it a name or a message may keep.

use std::borrow::Cow;

/// UTF-8, or what a byte order mark says. Other bytes become U+FFFD, the same way in every file.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// In the encoding that its byte order mark or its declaration states.
#[cfg(any(feature = "3mf", feature = "collada", feature = "urdf"))]
pub(crate) fn xml_text(bytes: &[u8]) -> Cow<'_, str> {
    let stated = match quick_xml::Reader::from_reader(bytes).read_event() {
        // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
        Ok(quick_xml::events::Event::Decl(declaration)) => {
            declaration.encoder().map(encoding_rs::Encoding::output_encoding)
        }
        _ => quick_xml::encoding::detect_encoding(bytes).map(|detected| detected.encoding()),
    };
    stated.unwrap_or(encoding_rs::UTF_8).decode(bytes).0
}

/// A short, printable quotation from a file, for a message. Binary data is not quoted.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let start: String = text.chars().take(MOST).map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    // A name in Latin-1 has a few undecodable letters too.
    let undecodable = start.matches(char::REPLACEMENT_CHARACTER).count();
    if start.contains(char::is_control) || undecodable > 3.max(start.chars().count() / 4) {
        return "(binary data)".into();
    }
    format!("\"{start}{}\"", if text.chars().nth(MOST).is_some() { "…" } else { "" })
}

/// Says how a file of the wrong kind begins.
pub(crate) fn beginning(first_line: &str) -> String {
    let quoted = excerpt(first_line);
    if quoted.starts_with('"') && !quoted.contains(char::REPLACEMENT_CHARACTER) {
        format!("it begins {quoted}")
    } else {
        "it holds binary data".into()
    }
}

/// The first 256 bytes of a name. Each instance of an object holds a copy of its name.
pub(crate) fn short_name(name: &str) -> String {
    name[..name.floor_char_boundary(256)].into()
}

/// Each distinct name, in order. Past 2,000 bytes, the rest are counted.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    const MOST_BYTES: usize = 2000;
    let mut seen = std::collections::HashSet::new();
    let mut distinct = names.iter().map(AsRef::as_ref).filter(|&name| seen.insert(name));
    let mut list = String::new();
    while list.len() < MOST_BYTES
        && let Some(name) = distinct.next()
    {
        list.extend([if list.is_empty() { "" } else { ", " }, &name[..name.floor_char_boundary(MOST_BYTES)]]);
    }
    match distinct.count() {
        0 => list,
        rest => format!("{list} and {rest} more"),
    }
}
