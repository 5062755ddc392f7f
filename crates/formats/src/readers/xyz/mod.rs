//! Point clouds as a table of text, one point to a line. No standard says more, so this reads what scanners,
//! spreadsheets and scripts write.
//!
//! The [`preamble`] ends at the first point. A [`sample`] of the rows then settles how [`numbers`] are spelt and, unless
//! a [`header`] names them, what the [`columns`] hold. Only then are all [`rows`] read.

mod columns;
mod fields;
mod header;
mod numbers;
mod preamble;
mod ptx;
mod rows;
mod sample;

use std::path::Path;

use softshade_core::error::{Error, Result};

use crate::asset::Asset;
use crate::files::Files;
use crate::text::short_name;
use columns::Layout;
use fields::{delimiter_of_point, is_blank, is_comment, lines};
use header::Header;
use numbers::{half_width, is_number, is_whole};
use preamble::Preamble;
use rows::{Rows, SPLIT_VALUE};
use sample::Sample;

/// Whether a file that begins so is mostly rows of three numbers or more, or names its coordinates.
pub(super) fn looks_like_points(start: &str) -> bool {
    let start = half_width(start);
    let rows: Vec<&str> = lines(&start).filter(|line| !is_blank(line) && !is_comment(line)).take(64).collect();
    let points = rows.iter().filter(|line| delimiter_of_point(line, &mut Vec::new()).is_some()).count();
    2 * points >= rows.len().max(1) || rows.iter().take(1 + points).any(|line| Header::of(line).is_some())
}

pub(super) fn read(files: &mut Files, path: &Path, text: &str) -> Result<Asset> {
    let text = &*half_width(text);
    if ptx::has_header(text) || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ptx")) {
        return Ok(Asset {
            properties: vec!["intensity".into()],
            ..ptx::read(files, path, text)?.into_asset(files, path)?
        });
    }
    let preamble = Preamble::read(path, text)?;
    let mut sample = Sample::new(preamble.body, preamble.delimiter);
    let (rows, properties) = match &preamble.header {
        Some(header) => {
            named(header, &mut sample).map_err(|cause| Error::malformed(path, preamble.first_line, cause))?
        }
        None => unnamed(path, &mut sample, &preamble),
    };
    files.warn_of(path, "skipped what stands before the first point:", &preamble.titles);
    sample.doubts.into_iter().for_each(|doubt| files.warn(path, format!("took {doubt}"), 1));
    Ok(Asset { properties, ..rows.read(files, path, &preamble)?.into_asset(files, path)? })
}

/// Also gives the columns that are not used.
fn named(header: &Header<'_>, sample: &mut Sample<'_>) -> std::result::Result<(Rows, Vec<String>), String> {
    let Header { names, layout, is_open, doubt } = header;
    let width = sample.width().filter(|_| !is_open).unwrap_or(0).max(names.len());
    // R, and pandas if it is asked, write no name for their column of row numbers.
    let has_row_names = width == names.len() + 1 && columns::numbering(sample, 0).is_some();
    let has_text = sample.rows.iter().any(|row| !row[names.len().min(row.len())..].iter().all(|it| is_number(it)));
    if width > names.len() && !has_row_names && !has_text {
        if width == 2 * names.len() && sample.rows.iter().flatten().all(|field| field.bytes().all(|byte| byte != b'.'))
        {
            return Err(format!("this line has {width} values for {} columns; {SPLIT_VALUE}", names.len()));
        }
        sample.doubts.push(format!("the header's {} names as those of the first of {width} columns", names.len()));
    }
    sample.doubts.extend(doubt.clone());
    let spare = (0..names.len()).filter(|place| !layout.places().any(|used| used == *place));
    let spare = spare.map(|place| short_name(names[place])).filter(|name| !name.is_empty());
    let layout = layout.shifted(has_row_names.into());
    Ok((Rows { layout, notation: sample.notation, most_fields: (!is_open).then_some(width) }, spare.collect()))
}

fn unnamed(path: &Path, sample: &mut Sample<'_>, preamble: &Preamble<'_>) -> (Rows, Vec<String>) {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let layout = Layout::guess(sample, preamble.has_index, &extension);
    // A comma between thousands leaves rows of several lengths, and groups such as 050.
    let is_group = |field: &&str| field.split('.').next().is_some_and(|it| it.len() == 3 && is_whole(it));
    let shortest = sample.rows.iter().map(Vec::len).min().unwrap_or_default();
    let is_split =
        |row: &Vec<&str>| row.len() > shortest && row.iter().all(|it| is_number(it)) && row[1..].iter().any(is_group);
    if preamble.delimiter == ',' && sample.rows.iter().any(is_split) {
        sample.doubts.push(format!("each comma as the end of a value, though rows differ in length; {SPLIT_VALUE}"));
    }
    let spare = (0..sample.typical(|row| row.len())).filter(|place| !layout.places().any(|used| used == *place));
    let spare = spare.map(|place| format!("column {}", place + 1)).collect();
    (Rows { layout, notation: sample.notation, most_fields: None }, spare)
}
