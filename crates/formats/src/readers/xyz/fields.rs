//! Cutting a table into lines, and those into fields.

use super::numbers::is_number;
use crate::readers::statements::{self, without_comment};

/// A comma comes late, because after any of the others it is within a number. A space stands for any white space.
const DELIMITERS: [char; 5] = [';', '\t', '|', ',', ' '];

/// Without the white space around them, but for tabs, which may stand for empty fields.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    statements::lines(text).map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], &text[start + line.len()..]);
        &text[before.trim_end_matches('\t').len()..text.len() - after.trim_start_matches('\t').len()]
    })
}

/// A spreadsheet's empty row keeps its delimiters.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;|\"[]".contains(c))
}

pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with(['#', '%']) && !line.starts_with("#N/A") || line.starts_with("//")
}

pub(super) fn begins_with_hash_label(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// PTS and others give the number of points first.
pub(super) fn is_count(line: &str) -> bool {
    line.trim_end_matches([',', ';', '\t']).parse::<u64>().is_ok()
}

/// Without their quotes and padding, or any empty ones at the end.
pub(super) fn split<'a>(line: &'a str, delimiter: char, fields: &mut Vec<&'a str>) {
    let mut in_quotes = false;
    let ends_field = |c: char| {
        in_quotes ^= c == '"';
        !in_quotes && if delimiter == ' ' { c.is_whitespace() } else { c == delimiter }
    };
    let all = line.split(ends_field).filter(|field| delimiter != ' ' || !field.is_empty());
    fields.clear();
    fields.extend(all.map(bare));
    if delimiter == ' ' {
        fields.retain(|field| !field.is_empty());
    }
    while fields.pop_if(|field| field.is_empty()).is_some() {}
}

/// NumPy and Python print rows in brackets. A pair within one field is part of it.
fn bare(field: &str) -> &str {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
    let field = field.trim_matches(is_padding);
    if field.ends_with(|c: char| c.is_ascii_digit()) && !field.starts_with(['(', '[']) {
        return field;
    }
    let is_paired = field.contains(['(', '[']) && field.contains([')', ']']);
    if is_paired { field } else { field.trim_matches(|c: char| is_padding(c) || "[]()".contains(c)) }
}

/// Where three numbers first stand in a row.
pub(super) fn first_triple(fields: &[&str]) -> Option<usize> {
    fields.windows(3).position(|three| three.iter().all(|field| is_number(field)))
}

/// Leaves the line cut by it.
pub(super) fn find_delimiter<'a>(
    line: &'a str,
    fields: &mut Vec<&'a str>,
    is_right: impl Fn(&[&str]) -> bool,
) -> Option<char> {
    DELIMITERS.into_iter().find(|&delimiter| {
        split(line, delimiter, fields);
        is_right(fields)
    })
}

/// Of a line with three numbers in a row. Leaves it cut by that.
pub(super) fn delimiter_of_point<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> Option<char> {
    // A `#` may begin a comment, or be part of a label.
    let mut find = |line: &'a str| {
        let delimiter = find_delimiter(line, fields, |fields| first_triple(fields).is_some())?;
        // `1,500 200,100 300,250` is three numbers, and not four with spaces between their thousands.
        let is_spaced = delimiter == ',' && fields.iter().any(|field| field.contains(' ') && is_number(field));
        Some(if is_spaced && line.split_whitespace().all(is_number) { ' ' } else { delimiter })
            .inspect(|&delimiter| split(line, delimiter, fields))
    };
    find(without_comment(line)).or_else(|| find(line))
}
