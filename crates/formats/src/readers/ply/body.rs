//! A PLY's rows, as numbers.

use std::cmp::Ordering;
use std::ops::Range;
use std::path::Path;

use softshade_core::error::{Error, Result};

use super::header::{Element, Header, Layout};
use crate::readers::scalar::Scalar;
use crate::readers::statements::{not_a_number, number};

pub(super) struct Body<'a> {
    path: &'a Path,
    layout: Layout,
    rest: &'a [u8],
    line: usize,
    /// How an ASCII body's count of lines compares with its count of rows. With fewer, rows share lines.
    /// With more, they may be wrapped.
    lines_to_rows: Ordering,
    /// Lines that go on after their row.
    pub long_lines: usize,
}

#[derive(Default)]
pub(super) struct Row {
    numbers: Vec<f64>,
    /// Each property's place in `numbers`.
    spans: Vec<Range<usize>>,
}

impl Row {
    pub fn list(&self, property: usize) -> &[f64] {
        &self.numbers[self.spans[property].clone()]
    }

    pub fn get(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or_default()
    }
}

impl<'a> Body<'a> {
    pub fn new(path: &'a Path, header: &Header, bytes: &'a [u8]) -> Self {
        let filled = header.elements.iter().filter(|element| !element.properties.is_empty());
        let rows = filled.fold(0usize, |rows, element| rows.saturating_add(element.count));
        let text = if header.layout == Layout::Ascii { bytes } else { &[] };
        let lines = text.split(is_line_end).filter(|line| line.iter().any(u8::is_ascii_graphic)).count();
        let lines_to_rows = lines.cmp(&rows);
        Self { path, layout: header.layout, rest: bytes, line: header.lines + 1, lines_to_rows, long_lines: 0 }
    }

    /// Nothing is reserved for the stated count: every row takes up at least a byte of the file.
    pub fn rows(
        &mut self,
        element: &Element,
        mut take: impl FnMut(&Row) -> std::result::Result<(), String>,
    ) -> Result<()> {
        let mut row = Row::default();
        for nth in (0..element.count).take_while(|_| !element.properties.is_empty()) {
            self.row(element, &mut row).and_then(|()| take(&row)).map_err(|cause| {
                let line = (self.layout == Layout::Ascii).then_some(self.line);
                Error::malformed(
                    self.path,
                    line,
                    format_args!("{cause}, at {} {} of {}", element.name.escape_debug(), nth + 1, element.count),
                )
            })?;
        }
        Ok(())
    }

    fn row(&mut self, element: &Element, row: &mut Row) -> std::result::Result<(), String> {
        row.numbers.clear();
        row.spans.clear();
        if self.layout == Layout::Ascii {
            self.skip_space()?;
        }
        for property in &element.properties {
            let start = row.numbers.len();
            for _ in 0..property.length.map_or(Ok(1.0), |length| self.next(length))? as usize {
                row.numbers.push(self.next(property.scalar)?);
            }
            row.spans.push(start..row.numbers.len());
        }
        if self.lines_to_rows.is_ge() {
            let surplus = self.rest.split(is_line_end).next().unwrap_or_default();
            self.long_lines += usize::from(surplus.iter().any(u8::is_ascii_graphic));
            self.rest = &self.rest[surplus.len()..];
        }
        Ok(())
    }

    /// Tells whether a line ended.
    fn skip_space(&mut self) -> std::result::Result<bool, String> {
        let start = self.rest.iter().position(|byte| !byte.is_ascii_whitespace()).ok_or_else(cut_short)?;
        let (space, rest) = self.rest.split_at(start);
        self.line += space.iter().filter(|&&byte| byte == b'\n').count();
        self.rest = rest;
        Ok(space.iter().any(is_line_end))
    }

    #[inline]
    fn next(&mut self, scalar: Scalar) -> std::result::Result<f64, String> {
        if self.layout != Layout::Ascii {
            let value = scalar.read(self.rest, self.layout == Layout::BigEndian).ok_or_else(cut_short)?;
            self.rest = &self.rest[scalar.size()..];
            return Ok(value);
        }
        let line = self.line;
        if self.skip_space()? && self.lines_to_rows.is_eq() {
            self.line = line;
            return Err("the line has fewer values than the header lists".into());
        }
        let word = self.rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        self.rest = &self.rest[word.len()..];
        let word = String::from_utf8_lossy(word);
        number(&word).ok_or_else(|| not_a_number(&word))
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn cut_short() -> String {
    "the file is cut short".into()
}
