//! Cutting a line of a table into fields, and reading numbers from them.

use crate::load::statements::number;

/// A comma comes late, because after any of the others it is a decimal one. A space stands for any white space.
const DELIMITERS: [char; 5] = [';', '\t', '|', ',', ' '];

/// Without their quotes and padding, or any empty ones at the end.
pub(super) fn split<'a>(line: &'a str, delimiter: char, fields: &mut Vec<&'a str>) {
    let mut in_quotes = false;
    let ends_field = |c: char| {
        in_quotes ^= c == '"';
        !in_quotes && if delimiter == ' ' { c.is_whitespace() } else { c == delimiter }
    };
    let all = line.split(ends_field).filter(|field| delimiter != ' ' || !field.is_empty());
    fields.clear();
    // NumPy and Python print rows in brackets.
    fields.extend(all.map(|field| field.trim_matches(|c: char| c.is_whitespace() || "\"'[]()".contains(c))));
    if delimiter == ' ' {
        fields.retain(|field| !field.is_empty());
    }
    while fields.pop_if(|field| field.is_empty()).is_some() {}
}

/// With a decimal point or comma.
pub(super) fn value(field: &str) -> Option<f64> {
    number(field).or_else(|| {
        // Fortran writes 1.5D+03, and word processors a true minus.
        let spelt = field.replacen(',', ".", 1).replace(['D', 'd'], "e").replace('−', "-");
        spelt.parse().ok().filter(|_| !field.ends_with(','))
    })
}

/// Where three numbers first stand in a row.
pub(super) fn first_triple(fields: &[&str]) -> Option<usize> {
    fields.windows(3).position(|three| three.iter().all(|field| value(field).is_some()))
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
