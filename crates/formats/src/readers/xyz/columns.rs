//! Which columns of a table hold a point's position, normal and colour.

use std::ops::Range;

use glam::DVec3;

use super::fields::first_triple;
use super::numbers::{is_missing, is_number, is_whole};
use super::sample::Sample;
use softshade_core::sort;

/// Without a header, no later column is looked at. A number, a position, a normal, a colour and a few scalars fit.
const MOST_COLUMNS: usize = 16;

/// By the place of each column.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub position: [usize; 3],
    /// Brings y and z to the unit of x.
    pub scale: [f64; 3],
    pub normal: Option<[usize; 3]>,
    pub color: Option<[usize; 3]>,
}

impl Layout {
    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        [Some(self.position), self.normal, self.color].into_iter().flatten().flatten()
    }

    pub fn shifted(self, columns: usize) -> Self {
        let shift = |places: [usize; 3]| places.map(|place| place + columns);
        Self { position: shift(self.position), normal: self.normal.map(shift), color: self.color.map(shift), ..self }
    }

    /// From the values of a table with no header. What was in doubt joins the sample's doubts.
    pub fn guess(sample: &mut Sample<'_>, has_index: bool, extension: &str) -> Self {
        let first = sample.typical(|row| first_triple(row).unwrap_or(0)).max(has_index.into());
        let (end, mut doubts) = (sample.typical(|row| row.len()).min(first + MOST_COLUMNS), Vec::new());
        let position = find_position(sample, first..end, &mut doubts);

        let starts = position + 3..end.saturating_sub(2);
        let may_be_normal = |&start: &usize| extension != "xyzrgb" || start >= position + 6;
        let normal = starts.clone().filter(may_be_normal).find(|&start| is_normal(&sample.vectors(start)));
        let starts = starts.filter(|&start| normal.is_none_or(|normal| normal.abs_diff(start) >= 3));
        let color = find_color(sample, starts, extension, &mut doubts);

        let advice = |doubt| format!("{doubt}; a first line such as `x y z r g b` would name the columns");
        sample.doubts.extend(doubts.into_iter().map(advice));
        Self { position: triple(position), scale: [1.0; 3], normal: normal.map(triple), color: color.map(triple) }
    }
}

/// The first of the columns that do not number the points.
fn find_position(sample: &Sample<'_>, Range { mut start, end }: Range<usize>, doubts: &mut Vec<String>) -> usize {
    let is_numeric = |place: usize| 2 * sample.column(place).filter(|it| !it.is_nan()).count() >= sample.rows.len();
    while start + 3 < end && is_numeric(start + 3) {
        // Six columns that end in a colour or a normal leave no room for a number.
        let next = sample.vectors(start + 3);
        let is_full = (end - start).is_multiple_of(3) && (is_normal(&next) || is_color(&next, 255.0));
        match numbering(sample, start).filter(|_| !is_full) {
            None => break,
            Some(Numbering::Sure) => {}
            Some(Numbering::Likely) => doubts.push(format!("column {} as the points' numbers", start + 1)),
            Some(Numbering::Possible) => {
                doubts.push(format!("column {} as x, and not as the points' numbers", start + 1));
                break;
            }
        }
        start += 1;
    }
    start
}

pub(super) enum Numbering {
    Sure,
    Likely,
    Possible,
}

/// Whether a column tells the points apart, and so is not their x. Text in it is passed over.
pub(super) fn numbering(sample: &Sample<'_>, place: usize) -> Option<Numbering> {
    let mut numbers: Vec<f64> = sample.column(place).filter(|number| !number.is_nan()).collect();
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let (ascends, steps_of_one) = (steps().all(|step| step > 0.0), steps().filter(|&step| step == 1.0).count());
    // Seconds since 1970.
    if ascends && numbers.iter().all(|&number| number > 1e9) {
        return Some(Numbering::Sure);
    }
    if numbers.iter().any(|number| number.fract() != 0.0 || *number < 0.0) {
        return None;
    }
    sort::by(&mut numbers, f64::total_cmp);
    let (is_distinct, are_many) = (numbers.windows(2).all(|pair| pair[0] != pair[1]), numbers.len() > 2);
    // Where files were joined, the count starts again. So does the x of a grid, but there y stands still.
    let counts = are_many && 2 * steps_of_one >= numbers.len() && (is_distinct || sample.change(place + 1) >= 0.5);
    // A program that writes y and z with fractions writes x so too.
    let is_written_whole = sample.rows.iter().filter_map(|row| row.get(place)).any(|field| is_whole(field));
    let [x, y, z] = triple(place + 1).map(|place| sample.has_fractions(place));
    let is_text = |field: &&str| !is_number(field) && !is_missing(field);
    let has_labels = sample.rows.iter().filter_map(|row| row.get(place)).any(is_text);
    match is_distinct {
        _ if counts => Some(Numbering::Sure),
        true if is_written_whole && ((x || y) && (z || has_labels) || are_many && ascends && x && y) => {
            Some(Numbering::Sure)
        }
        true if are_many && x && y || has_labels => Some(Numbering::Likely),
        true if are_many && ascends => Some(Numbering::Possible),
        _ => None,
    }
}

fn find_color(
    sample: &Sample<'_>,
    starts: impl Iterator<Item = usize> + Clone,
    extension: &str,
    doubts: &mut Vec<String>,
) -> Option<usize> {
    let up_to = |white: f64| Vec::from_iter(starts.clone().filter(|&start| is_color(&sample.vectors(start), white)));
    let candidates = [255.0, 65535.0].into_iter().map(up_to).find(|found| !found.is_empty())?;
    // Sixteen bits that were made from eight have the byte twice, or zeros after it.
    let is_widened = |place: usize| sample.column(place).all(|value| value % 257.0 == 0.0 || value % 256.0 == 0.0);
    Some(match *candidates.chunk_by(|a, b| a + 1 == *b).next()? {
        [only] => only,
        // An intensity before the colour is the rule in a PTS file, and an alpha after it is rarely of any use.
        [_, second] if extension == "pts" => second,
        [first, _] if sample.change(first + 3) == 0.0 => first,
        [first, second] if !is_widened(first) && (second..second + 3).all(is_widened) => second,
        _ => {
            doubts.push(format!("columns {} to {} as the colour", candidates[0] + 1, candidates[0] + 3));
            candidates[0]
        }
    })
}

/// Where a normal could not be found, it is zero.
fn is_normal(vectors: &[DVec3]) -> bool {
    let is_unit = |vector: &DVec3| (vector.length() - 1.0).abs() < 0.02;
    vectors.iter().any(is_unit) && vectors.iter().all(|vector| is_unit(vector) || *vector == DVec3::ZERO)
}

/// Fractions, or whole numbers to `white`.
fn is_color(vectors: &[DVec3], white: f64) -> bool {
    let greatest = vectors.iter().copied().fold(DVec3::ZERO, DVec3::max);
    let are_whole = vectors.iter().all(|vector| vector.fract() == DVec3::ZERO);
    // An intensity with a return's number and a class is no colour, though all three are under 65536.
    let uses_its_bits = white < 256.0 || greatest.to_array().iter().all(|&most| most == 0.0 || most >= 256.0);
    vectors.iter().all(|vector| vector.min_element() >= 0.0)
        && greatest != DVec3::ZERO
        && (greatest.max_element() <= 1.0 || greatest.max_element() <= white && are_whole && uses_its_bits)
}

fn triple(start: usize) -> [usize; 3] {
    [start, start + 1, start + 2]
}
