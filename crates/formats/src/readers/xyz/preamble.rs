//! The lines of a table that come before its points.

use std::path::Path;

use softshade_core::error::{Error, Result};

use super::fields::{
    begins_with_hash_label, delimiter_of_point, find_delimiter, first_triple, is_blank, is_comment, is_count, lines,
};
use super::header::{Header, says_nothing};
use super::numbers::{Notation, is_number, is_whole};
use crate::text::{beginning, excerpt};

const MOLECULE: &str = "is a molecule in the chemists' XYZ format, not a point cloud; export a mesh of it from a \
    molecule viewer, or delete its first two lines to draw its atoms as points";

/// How many lines are held against those that follow them, and against how many.
const LOOK_AHEAD: usize = 32;

pub(super) struct Preamble<'a> {
    pub header: Option<Header<'a>>,
    /// The line that names or numbers the columns. Where files were joined, it comes again.
    pub header_line: Option<&'a str>,
    /// The lines that are not understood, quoted.
    pub titles: Vec<String>,
    /// From the first point on, and that line's number from 1.
    pub body: &'a str,
    pub first_line: usize,
    pub delimiter: char,
    /// Whether the first column is pandas's index, by the line that numbers the others.
    pub has_index: bool,
    /// Whether `#1` is a label, by the first row under a header.
    pub has_hash_labels: bool,
}

impl<'a> Preamble<'a> {
    pub fn read(path: &Path, text: &'a str) -> Result<Self> {
        let (mut header, mut header_line) = (None::<Header<'_>>, None::<&str>);
        let (mut titles, mut fields, mut doubt) = (Vec::new(), Vec::new(), None);
        let mut has_index = false;
        for (first_line, line) in (1..).zip(lines(text)) {
            let body = &text[line.as_ptr().addr() - text.as_ptr().addr()..];
            let is_named = header.is_some() && !header_line.is_some_and(is_comment);
            let by_names = |fields: &[&str]| {
                let is_there = |place: &usize| fields.get(*place).is_some_and(|field| is_number(field));
                header.as_ref().is_some_and(|header| is_named && header.layout.position.iter().all(is_there))
            };
            let delimiter =
                delimiter_of_point(line, &mut fields).or_else(|| find_delimiter(line, &mut fields, by_names));
            let has_labels = is_named && header.as_ref().is_some_and(|header| !header.layout.position.contains(&0));
            let has_hash_labels = has_labels && begins_with_hash_label(line);
            let Some(delimiter) = delimiter.filter(|_| !is_comment(line) || has_hash_labels) else {
                match Header::of(line) {
                    Some(names) => (header, header_line) = (Some(names), Some(line)),
                    // Excel reads the delimiter from `sep=`.
                    None if is_blank(line) || is_comment(line) || is_count(line) || line.starts_with("sep=") => {}
                    None => titles.push(line),
                }
                continue;
            };
            if !is_named && first_line <= LOOK_AHEAD {
                let next = Following::new(body);
                if let Some(is_sure) = next.is_numbered_by(&fields, delimiter).filter(|_| header_line.is_none()) {
                    (header_line, doubt) = (Some(line), (!is_sure).then_some(line));
                    has_index = fields[0] != "0";
                    continue;
                }
                if next.has_title(&fields) {
                    titles.push(line);
                    continue;
                }
            }
            if header.is_none() && is_molecule(text, fields[0]) {
                return Err(Error::malformed(path, None, MOLECULE));
            }
            // A comment may speak of x, y and z without being a header. Between spaces, a name may have two words.
            let is_unfit = |Header { names, is_open, layout, .. }: &mut Header<'_>| match is_named {
                true => delimiter == ' ' && layout.places().any(|place| place >= fields.len()),
                false => names.len() != fields.len() && !*is_open,
            };
            titles.extend(header.take_if(is_unfit).and(header_line).filter(|_| is_named));
            titles.retain(|title| !says_nothing(title, delimiter, fields.len()));
            let titles = titles.into_iter().chain(doubt).map(excerpt).collect();
            return Ok(Self { header, header_line, titles, body, first_line, delimiter, has_index, has_hash_labels });
        }
        let first = lines(text).find(|line| !line.is_empty()).unwrap_or_default();
        Err(Error::malformed(path, None, format_args!("has no line with three coordinates: {}", beginning(first))))
    }
}

/// What comes after a line that may be the first point.
struct Following<'a> {
    points: Vec<Vec<&'a str>>,
    has_header: bool,
}

impl<'a> Following<'a> {
    fn new(body: &'a str) -> Self {
        let next = || lines(body).skip(1).take(LOOK_AHEAD).filter(|line| !is_comment(line));
        let point = |line| {
            let mut fields = Vec::new();
            delimiter_of_point(line, &mut fields).map(|_| fields)
        };
        Self { points: next().filter_map(point).collect(), has_header: next().any(|line| Header::of(line).is_some()) }
    }

    /// pandas heads columns that have no names with 0, 1, 2. Tells whether it is sure that this is no point.
    fn is_numbered_by(&self, fields: &[&str], delimiter: char) -> Option<bool> {
        // The index's name is empty, or text over a column of numbers.
        let is_index = fields[0].is_empty() || !is_number(fields[0]) && self.points.iter().all(|row| is_number(row[0]));
        let numbers = &fields[usize::from(is_index)..];
        if self.points.is_empty() || !numbers.iter().enumerate().all(|(nth, field)| *field == nth.to_string()) {
            return None;
        }
        let has_fractions = self.points.iter().flatten().any(|field| is_number(field) && !is_whole(field));
        let is_far_from = |column: usize| {
            let values = self.points.iter().filter_map(|row| Notation::default().value(row.get(column)?));
            let (min, max) = values.fold((f64::MAX, f64::MIN), |(min, max), it| (min.min(it), max.max(it)));
            (min.midpoint(max) - column as f64).abs() > 4.0 * (max - min).max(1.0)
        };
        let is_sure = is_index || delimiter != ' ' && (has_fractions || numbers.len() >= 6);
        (is_sure || (0..3).any(is_far_from) || delimiter == ',').then_some(is_sure)
    }

    /// A title may hold three numbers too, such as a date. It lacks the shape of the rows.
    fn has_title(&self, fields: &[&str]) -> bool {
        let most =
            |test: &dyn Fn(&[&str]) -> bool| 2 * self.points.iter().filter(|row| test(row)).count() > self.points.len();
        let (start, are_whole) = (first_triple(fields).unwrap_or(0), fields.iter().all(|field| is_whole(field)));
        let has_fractions = |row: &[&str]| row.iter().any(|field| is_number(field) && !is_whole(field));
        if start == 0 {
            return are_whole
                && (self.has_header
                    || most(&|row| row.len() != fields.len() && has_fractions(row)) && !self.is_ragged());
        }
        // Surveyors name a few points, and number the rest.
        let is_numbered = |row: &[&str]| row.len() >= start + 3 && is_whole(row[start - 1]);
        let is_labelled = |row: &[&str]| first_triple(row) == Some(start);
        let fits_in = self.points.iter().all(|row| is_labelled(row) || is_numbered(row)) || most(&is_labelled);
        self.has_header && !has_fractions(fields) || !fits_in
    }

    fn is_ragged(&self) -> bool {
        self.points.iter().any(|row| row.len() != self.points[0].len())
    }
}

/// A count, a title, and then each atom after its element's symbol.
fn is_molecule(text: &str, label: &str) -> bool {
    let is_symbol = (1..=2).contains(&label.len()) && label.chars().all(|c| c.is_ascii_alphabetic());
    is_symbol && lines(text).next().is_some_and(is_count)
}
