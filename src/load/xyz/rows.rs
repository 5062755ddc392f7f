//! The points' lines, as a table of numbers.

use std::path::Path;

use super::columns::{Header, Table};
use super::fields::{first_triple, split, value};
use super::preamble::{Preamble, delimiter_of_point, is_blank, is_comment, is_count};
use crate::error::{Error, Result};
use crate::load::sources::Sources;
use crate::load::statements::{lines, without_comment};
use crate::load::text::excerpt;

/// Without a header, no later column is looked at. A number, a position, a normal, a colour and a few scalars fit.
const MOST_COLUMNS: usize = 16;

/// The table has the columns that the header gives a use or, with no header, those after any labels.
pub(super) fn read(sources: &Sources, path: &Path, text: &str, preamble: &Preamble<'_>) -> Result<Table> {
    let &Preamble { ref header, ref first_fields, first_line, mut delimiter, .. } = preamble;
    let first_number = first_triple(first_fields).unwrap_or(0);
    // R writes no name for its column of row numbers.
    let unnamed = header.as_ref().map_or(0, |header| {
        usize::from(first_fields.len() == header.names.len() + 1 && text.trim_start().starts_with('"'))
    });
    let kept: Vec<usize> = match header {
        Some(header) => header.layout.places().map(|place| place + unnamed).collect(),
        None => (first_number..first_fields.len()).take(MOST_COLUMNS).collect(),
    };
    // A label may be left out, or a scalar left empty.
    let is_needed = |nth: usize| header.is_some() || nth < 3;
    let needed_fields = match header {
        Some(_) => kept.iter().max().map_or(0, |last| last + 1),
        None => first_fields.iter().rposition(|field| value(field).is_some()).map_or(0, |last| last + 1),
    };
    let read_row = |line: &str, delimiter: char, fields: &[&str], values: &mut Vec<f64>| {
        // Spreadsheets and pandas write a missing value as an empty field, even at the end of a line.
        let ends_in_empty_fields = || delimiter != ' ' && line.matches(delimiter).count() + 1 >= needed_fields;
        if fields.len() < needed_fields
            && (kept[..3].iter().any(|&place| place >= fields.len()) || !ends_in_empty_fields())
        {
            return Err(format!("a point needs {needed_fields} values here, and this line has {}", fields.len()));
        }
        for (nth, field) in kept.iter().map(|&place| fields.get(place).copied().unwrap_or_default()).enumerate() {
            let other = (!is_needed(nth) || (field.is_empty() && nth >= 3)).then_some(f64::NAN);
            values.push(value(field).or(other).ok_or_else(|| format!("{} is not a number", excerpt(field)))?);
        }
        Ok(())
    };

    let (mut table, mut fields) = (Table { width: kept.len(), values: Vec::new() }, Vec::new());
    let (mut points, mut decimal_marks) = (0, [false; 2]);
    for (number, line) in (1..).zip(lines(text)).skip(first_line - 1).filter(|(_, line)| !is_comment(line)) {
        let (line, filled) = (without_comment(line), table.values.len());
        split(line, delimiter, &mut fields);
        if let Err(cause) = read_row(line, delimiter, &fields, &mut table.values) {
            table.values.truncate(filled);
            // Files that were joined differ in their delimiters, and repeat their counts and headers.
            if is_blank(line) || is_count(line) || Header::of(line).is_some() {
                continue;
            }
            let fault = || Error::malformed(path, number, &cause);
            delimiter = delimiter_of_point(line, &mut fields).ok_or_else(fault)?;
            read_row(line, delimiter, &fields, &mut table.values).map_err(|_| fault())?;
        }
        for field in kept[..3].iter().map(|&place| fields[place]) {
            decimal_marks[0] |= field.contains('.');
            decimal_marks[1] |= field.contains(',');
        }
        if decimal_marks == [true; 2] {
            let cause = "both commas and points stand within numbers; save the file without thousands separators";
            return Err(Error::malformed(path, number, cause));
        }
        points += 1;
        sources.admit_triangles(path, points)?;
    }

    Ok(table)
}
