//! A few of a table's rows.

use glam::DVec3;

use super::fields::{first_triple, is_blank, is_comment, lines, split};
use super::numbers::Notation;

/// Rows from all over a table, in short runs, by which to tell its columns. A small table is here whole.
pub(super) struct Sample<'a> {
    pub rows: Vec<Vec<&'a str>>,
    pub notation: Notation,
    /// What had to be guessed.
    pub doubts: Vec<String>,
}

impl<'a> Sample<'a> {
    pub fn new(body: &'a str, delimiter: char) -> Self {
        const RUNS: usize = 64;
        const RUN_BYTES: usize = 2048;
        let run = |nth: usize| {
            let start = body.floor_char_boundary(body.len() / RUNS * nth);
            let end = body.floor_char_boundary(start + RUN_BYTES);
            // Whole lines only, and the first whatever its length.
            let start = if nth == 0 { 0 } else { start + body[start..end].find(['\n', '\r'])? };
            let end = body[start..end].rfind(['\n', '\r']).map(|at| start + at).or(body.find(['\n', '\r']));
            Some(&body[start..end.unwrap_or(body.len())])
        };
        let runs = if body.len() <= RUNS * RUN_BYTES { vec![body] } else { (0..RUNS).filter_map(run).collect() };
        let cut = |line| {
            let mut fields = Vec::new();
            split(line, delimiter, &mut fields);
            // After the position, a `#` begins a comment.
            let after = first_triple(&fields).map(|start| start + 3);
            let is_comment = |&place: &usize| is_comment(fields[place]) && delimiter == ' ';
            let end = (after?..fields.len()).find(is_comment).unwrap_or(fields.len());
            fields.truncate(end);
            Some(fields)
        };
        let lines = runs.into_iter().flat_map(lines).filter(|line| !is_blank(line) && !is_comment(line));
        let rows: Vec<_> = lines.filter_map(cut).collect();
        let (notation, doubt) = Notation::of(&rows, delimiter);
        Self { rows, notation, doubts: doubt.into_iter().collect() }
    }

    /// The number of fields, if all rows have the same.
    pub fn width(&self) -> Option<usize> {
        Some(self.rows.first()?.len()).filter(|&width| self.rows.iter().all(|row| row.len() == width))
    }

    /// The median over the rows.
    pub fn typical(&self, of_row: impl Fn(&[&str]) -> usize) -> usize {
        let mut all: Vec<usize> = self.rows.iter().map(|row| of_row(row)).collect();
        all.sort_unstable();
        all.get(all.len() / 2).copied().unwrap_or_default()
    }

    /// With NaN for what is no number.
    pub fn column(&self, place: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows.iter().map(move |row| row.get(place).and_then(|field| self.notation.value(field)).unwrap_or(f64::NAN))
    }

    /// Of three columns, from the rows that have all three.
    pub fn vectors(&self, start: usize) -> Vec<DVec3> {
        let [x, y, z] = [0, 1, 2].map(|nth| self.column(start + nth));
        x.zip(y).zip(z).map(|((x, y), z)| DVec3::new(x, y, z)).filter(|vector| !vector.is_nan()).collect()
    }

    /// The share of the rows in which a column differs from the row before.
    pub fn change(&self, place: usize) -> f64 {
        let changes = self.column(place).zip(self.column(place).skip(1)).filter(|(a, b)| a != b);
        changes.count() as f64 / self.rows.len() as f64
    }

    pub fn has_fractions(&self, place: usize) -> bool {
        self.column(place).any(|value| value.fract().abs() > 0.0)
    }
}
