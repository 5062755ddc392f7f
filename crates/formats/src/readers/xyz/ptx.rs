//! Leica's PTX: scans, each a header and then a grid of points in its scanner's coordinates.
//!
//! A header has ten lines: the grid's columns and rows, the scanner's place and three axes, and a 4×4 matrix that says
//! the same again. A point has x, y, z, an intensity and perhaps a colour, and is at zero if no light came back.

use std::path::Path;

use glam::{DAffine3, DVec3};
use softshade_core::error::{Error, Result};

use super::numbers::Notation;
use crate::files::Files;
use crate::readers::points::Points;
use crate::readers::statements::{Statements, not_a_number};

const HEADER_WIDTHS: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

pub(super) fn has_header(text: &str) -> bool {
    Statements::new(text).take(10).map(|line| line.text.split_whitespace().count()).eq(HEADER_WIDTHS)
}

pub(super) fn read(files: &mut Files, path: &Path, text: &str) -> Result<Points> {
    // For a scan without colours beside one with them.
    const PLAIN: [f32; 4] = [200.0, 200.0, 200.0, 0.0];
    let (mut lines, mut points) = (Lines { path, lines: Statements::new(text), values: Vec::new() }, Points::default());
    while let Some((count, to_world)) = lines.header()? {
        for nth in 0..count {
            let Some(values) = lines.next(3)? else {
                let cause = format_args!("is cut short: a scan states {count} points, and holds {nth}");
                return Err(Error::malformed(path, None, cause));
            };
            let position = DVec3::from_slice(values);
            if position == DVec3::ZERO {
                continue;
            }
            if let Some(&[red, green, blue]) = values.get(4..7) {
                points.colors.resize(points.positions.len(), PLAIN);
                points.colors.push([red, green, blue, 0.0].map(|part| part as f32));
            }
            points.positions.push(to_world.transform_point3(position));
            files.admit_triangles(path, points.positions.len() as u64)?;
        }
    }
    if !points.colors.is_empty() {
        points.colors.resize(points.positions.len(), PLAIN);
    }
    Ok(points)
}

struct Lines<'a> {
    path: &'a Path,
    lines: Statements<'a>,
    values: Vec<f64>,
}

impl Lines<'_> {
    /// A scan's number of points, and its place. `None` after the last.
    fn header(&mut self) -> Result<Option<(u64, DAffine3)>> {
        let mut numbers = Vec::new();
        for width in HEADER_WIDTHS {
            match self.next(0)? {
                Some(values) if values.len() == width => numbers.extend_from_slice(values),
                None if numbers.is_empty() => return Ok(None),
                _ => {
                    return Err(self.fault(
                        "this should be a line of a PTX scan's header; are the counts before it right?".into(),
                    ));
                }
            }
        }
        // The matrix is for row vectors, so its rows are our columns.
        let [x, y, z, place] = [14, 18, 22, 26].map(|start| DVec3::from_slice(&numbers[start..]));
        Ok(Some(((numbers[0] * numbers[1]) as u64, DAffine3::from_cols(x, y, z, place))))
    }

    fn next(&mut self, least: usize) -> Result<Option<&[f64]>> {
        let Some(line) = self.lines.next() else { return Ok(None) };
        self.values.clear();
        for word in line.text.split_whitespace() {
            self.values.push(Notation::default().value(word).ok_or_else(|| self.fault(not_a_number(word)))?);
        }
        match self.values.len() {
            count if count < least => Err(self.fault(format!("a point needs {least} values, and this has {count}"))),
            _ => Ok(Some(&self.values)),
        }
    }

    fn fault(&self, cause: String) -> Error {
        Error::malformed(self.path, self.lines.lines_read, cause)
    }
}
