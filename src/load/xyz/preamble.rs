//! The lines of a table that are not points.

use std::path::Path;

use super::columns::Header;
use super::fields::{find_delimiter, first_triple};
use crate::error::{Error, Result};
use crate::load::statements::{lines, without_comment};
use crate::load::text::{beginning, excerpt};

const MOLECULE: &str = "is a molecule in the chemists' XYZ format, not a point cloud; export a mesh of it from a \
    molecule viewer, or delete its first two lines to draw its atoms as points";

/// All up to the first point.
pub(super) struct Preamble<'a> {
    pub header: Option<Header<'a>>,
    /// The lines that are not understood, quoted.
    pub titles: Vec<String>,
    /// From 1.
    pub first_line: usize,
    pub first_fields: Vec<&'a str>,
    pub delimiter: char,
}

impl<'a> Preamble<'a> {
    pub fn read(path: &Path, text: &'a str) -> Result<Self> {
        let (mut header, mut titles, mut first_fields) = (None, Vec::new(), Vec::new());
        for (first_line, line) in (1..).zip(lines(text)) {
            if !is_comment(line)
                && let Some(delimiter) = delimiter_of_point(without_comment(line), &mut first_fields)
            {
                if header.is_none() && is_molecule(text, first_fields[0]) {
                    return Err(Error::malformed(path, None, MOLECULE));
                }
                // A comment may speak of x, y and z without being a header.
                let header = header.filter(|(header, is_comment): &(Header<'_>, bool)| {
                    !is_comment || header.names.len() == first_fields.len()
                });
                return Ok(Self {
                    header: header.map(|(header, _)| header),
                    titles,
                    first_line,
                    first_fields,
                    delimiter,
                });
            }
            match Header::of(line) {
                Some(names) => header = Some((names, is_comment(line))),
                // Excel reads the delimiter from `sep=`.
                None if is_blank(line) || is_comment(line) || is_count(line) || line.starts_with("sep=") => {}
                None => titles.push(excerpt(line)),
            }
        }
        let first = lines(text).find(|line| !line.is_empty()).unwrap_or_default();
        Err(Error::malformed(path, None, format_args!("has no line with three coordinates: {}", beginning(first))))
    }
}

/// Leaves the line cut by it.
pub(super) fn delimiter_of_point<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> Option<char> {
    find_delimiter(line, fields, |fields| first_triple(fields).is_some())
}

/// A spreadsheet's empty row keeps its delimiters.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;|\"[]".contains(c))
}

pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.starts_with("//")
}

/// PTS and others give the number of points first.
pub(super) fn is_count(line: &str) -> bool {
    line.trim_end_matches([',', ';']).parse::<u64>().is_ok()
}

/// A count, a title, and then each atom after its element's symbol.
fn is_molecule(text: &str, label: &str) -> bool {
    let is_symbol = label.len() <= 2 && label.chars().all(|c| c.is_ascii_alphabetic());
    is_symbol && lines(text).next().is_some_and(is_count)
}
