//! A PLY's rows, as numbers.

use std::cmp::Ordering;
use std::ops::Range;
use std::path::Path;

use softshade_core::error::{Error, Result};

use super::header::{Element, Header, Layout, Property};
use crate::readers::scalar::Scalar;
use crate::readers::statements::{not_a_number, number};

#[derive(Clone)]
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
    /// Added to those, where `numbers` holds several rows.
    first: usize,
}

impl Row {
    pub fn list(&self, property: usize) -> &[f64] {
        &self.numbers[self.first..][self.spans[property].clone()]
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

    /// An element's rows in parts that can be read side by side, each with its count. Only binary rows of one length have
    /// several, all of a multiple of 16 but the last.
    pub fn runs(&self, element: &Element) -> Vec<(Self, usize)> {
        const RUN: usize = 1 << 14;
        let stride: usize = element.properties.iter().map(|property| property.scalar.size()).sum();
        let is_even =
            self.layout != Layout::Ascii && element.properties.iter().all(|property| property.length.is_none());
        if !is_even || self.rest.len() < stride.saturating_mul(element.count) {
            return vec![(self.clone(), element.count)];
        }
        let run = |first: usize| (Self { rest: &self.rest[first * stride..], ..*self }, RUN.min(element.count - first));
        (0..element.count).step_by(RUN).map(run).collect()
    }

    /// Nothing is reserved for the stated count: every row takes up at least a byte of the file.
    pub fn rows(&mut self, element: &Element, take: impl FnMut(&Row) -> std::result::Result<(), String>) -> Result<()> {
        self.some_rows(element, element.count, take)
    }

    pub fn some_rows(
        &mut self,
        element: &Element,
        count: usize,
        mut take: impl FnMut(&Row) -> std::result::Result<(), String>,
    ) -> Result<()> {
        let (mut row, mut nth, mut like_the_last) = (Row::default(), 0, 0);
        while nth < count && !element.properties.is_empty() {
            let taken = self.row(element, &mut row).and_then(|()| take(&row)).and_then(|()| {
                let width = row.numbers.len();
                // Where rows keep changing, as with mixed triangles and quads, short runs waste little.
                like_the_last =
                    self.rows_like(element, &mut row, (2 * like_the_last).clamp(1, 256).min(count - nth - 1));
                (0..like_the_last).try_for_each(|step| {
                    (nth, row.first) = (nth + 1, step * width);
                    take(&row)
                })
            });
            nth += 1;
            taken.map_err(|cause| {
                let line = (self.layout == Layout::Ascii).then_some(self.line);
                let name = element.name.escape_debug();
                Error::malformed(self.path, line, format_args!("{cause}, at {name} {nth} of {count}"))
            })?;
        }
        Ok(())
    }

    /// Reads the binary rows that follow with lists as long as this one's, up to so many, and counts them. They have a
    /// fixed stride, and so go column by column, with one choice of type for each.
    fn rows_like(&mut self, element: &Element, row: &mut Row, most: usize) -> usize {
        let (is_big_endian, width) = (self.layout == Layout::BigEndian, row.numbers.len());
        if self.layout == Layout::Ascii || width == 0 || width > 256 {
            return 0;
        }
        let properties = || element.properties.iter().zip(&row.spans);
        let prefix = |property: &Property| property.length.map_or(0, Scalar::size);
        let size =
            |(property, span): (&Property, &Range<usize>)| prefix(property) + span.len() * property.scalar.size();
        let stride: usize = properties().map(size).sum();
        let (mut count, mut offset) = (most.min(self.rest.len() / stride), 0);
        for (property, span) in properties() {
            if let Some(length) = property.length {
                let is_alike = |row: &&[u8]| length.read(&row[offset..], is_big_endian) == Some(span.len() as f64);
                count = self.rest.chunks(stride).take(count).take_while(is_alike).count();
            }
            offset += size((property, span));
        }
        row.numbers.resize(count.max(1) * width, 0.0);
        let (block, mut offset) = (self.rest.split_off(..count * stride).unwrap_or_default(), 0);
        for (property, span) in properties().filter(|_| count > 0) {
            offset += prefix(property);
            for column in span.clone() {
                property.scalar.read_each(
                    block[offset..].chunks(stride),
                    is_big_endian,
                    &mut row.numbers[column..],
                    width,
                );
                offset += property.scalar.size();
            }
        }
        count
    }

    fn row(&mut self, element: &Element, row: &mut Row) -> std::result::Result<(), String> {
        row.numbers.clear();
        row.spans.clear();
        row.first = 0;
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
