//! Keeping users' text as text.

/// A file's name can hold characters that steer a terminal, and that XML cannot hold at all.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// Safe between tags and in quoted attributes, in HTML and XML.
pub(super) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}
