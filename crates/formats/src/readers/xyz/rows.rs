//! The points' lines.

use std::path::Path;

use glam::DVec3;
use softshade_core::error::{Error, Result};

use super::columns::Layout;
use super::fields::{begins_with_hash_label, delimiter_of_point, is_blank, is_comment, is_count, lines, split};
use super::header::Header;
use super::numbers::{Notation, is_missing, is_number};
use super::preamble::Preamble;
use crate::files::Files;
use crate::readers::points::Points;
use crate::text::excerpt;

/// How to read a row.
pub(super) struct Rows {
    pub layout: Layout,
    pub notation: Notation,
    /// How many fields a row may have, if a header says.
    pub most_fields: Option<usize>,
}

impl Rows {
    pub fn read(&self, files: &mut Files, path: &Path, preamble: &Preamble<'_>) -> Result<Points> {
        let &Preamble { body, first_line, header_line, has_hash_labels, mut delimiter, .. } = preamble;
        let (mut points, mut fields) = (Points::default(), Vec::new());
        // Notes may follow the last point. If another point follows them, the first is a fault.
        let (mut notes, mut first_note) = (Vec::new(), None);
        for (number, line) in (first_line..).zip(lines(body)) {
            let is_comment = is_comment(line) && !(has_hash_labels && begins_with_hash_label(line));
            if is_blank(line) || is_comment || Some(line) == header_line.filter(|_| number > first_line) {
                continue;
            }
            split(line, delimiter, &mut fields);
            if is_summary(&fields) {
                notes.push(excerpt(line));
                continue;
            }
            if let Err(cause) = self.push(line, delimiter, &fields, &mut points) {
                // Files that were joined differ in their delimiters, and repeat their counts and headers.
                if is_count(line) || Header::of(line).is_some() {
                    continue;
                }
                let fault = Error::malformed(path, number, cause);
                let is_prose = fields.first().is_some_and(|first| !is_number(first) && !is_missing(first));
                let is_prose = is_prose
                    && self.layout.position.iter().filter_map(|&it| fields.get(it)).filter(|it| is_number(it)).count()
                        < 2;
                match delimiter_of_point(line, &mut fields)
                    .filter(|&own| self.push(line, own, &fields, &mut points).is_ok())
                {
                    Some(own) => delimiter = own,
                    None if is_prose => {
                        notes.push(excerpt(line));
                        first_note.get_or_insert(fault);
                        continue;
                    }
                    None => return Err(first_note.unwrap_or(fault)),
                }
            }
            if let Some(fault) = first_note {
                return Err(fault);
            }
            files.admit_triangles(path, points.positions.len() as u64)?;
        }
        if let (Some(fault), []) = (first_note, &points.positions[..]) {
            return Err(fault);
        }
        files.warn_of(path, "skipped a line that is no point:", &notes);
        Ok(points)
    }

    fn push(
        &self,
        line: &str,
        delimiter: char,
        fields: &[&str],
        points: &mut Points,
    ) -> std::result::Result<(), String> {
        let needed = self.layout.places().max().map_or(0, |last| last + 1);
        // Spreadsheets and pandas write a missing value as an empty field, even at the end of a line.
        if fields.len() < needed && (delimiter == ' ' || line.matches(delimiter).count() + 1 < needed) {
            return Err(format!("a point needs {needed} values here, and this line has {}", fields.len()));
        }
        // Text at the end may have any number of words.
        if let Some(most) = self.most_fields.filter(|&most| fields.len() > most)
            && fields[needed.min(most)..=most].iter().all(|field| is_number(field))
            && !line.contains(" #")
        {
            return Err(format!("this line has {} values for {most} columns; {SPLIT_VALUE}", fields.len()));
        }
        let value = |place: usize| {
            let field = fields.get(place).copied().unwrap_or_default();
            let value = self.notation.value(field).or_else(|| is_missing(field).then_some(f64::NAN));
            value.ok_or_else(|| format!("{} is not a number", excerpt(field)))
        };
        let vector = |[x, y, z]: [usize; 3]| Ok::<_, String>(DVec3::new(value(x)?, value(y)?, value(z)?));
        let Layout { position, scale, normal, color } = self.layout;
        let (position, normal, color) =
            (vector(position)?, normal.map(vector).transpose()?, color.map(vector).transpose()?);
        points.positions.push(position * DVec3::from(scale));
        points.normals.extend(normal.map(|normal| normal.as_vec3()));
        points.colors.extend(color.map(|color| [color.x, color.y, color.z, 0.0].map(|part| part as f32)));
        Ok(())
    }
}

pub(super) const SPLIT_VALUE: &str = "a number or label that holds the delimiter needs quotes around it";

/// A spreadsheet's row of totals has numbers in all the right columns.
fn is_summary(fields: &[&str]) -> bool {
    const WORDS: [&str; 10] =
        ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "avg", "summe", "gesamt"];
    let label = fields.first().map_or("", |first| first.trim_end_matches(':'));
    label.starts_with(char::is_alphabetic) && WORDS.iter().any(|word| label.eq_ignore_ascii_case(word))
}
