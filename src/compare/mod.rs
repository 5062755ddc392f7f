//! Comparing pictures or models, and holding pictures against goldens.

mod flip;
mod golden;
mod highlight;
mod models;

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use softshade_core::error::Result;
use softshade_core::lazy::made_once;
use softshade_core::parallel;
use softshade_core::picture::{Decoded, PICTURE_REVISION, Picture};

pub use golden::{assert_golden, assert_golden_within, check_golden};
pub use models::ModelComparison;

/// How different two pictures may be and still match. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    /// A pixel differs if a channel is off by more than this many 8-bit levels.
    pub levels: u8,
    /// This many pixels may differ.
    pub pixels: u64,
    /// The greatest mean FLIP error, if that is to be judged as well.
    pub flip: Option<f64>,
}

impl Tolerance {
    /// Every pixel must be the same.
    pub const EXACT: Self = Self { levels: 0, pixels: 0, flip: None };

    /// Lets `pixels` pixels be off by more than `levels`.
    pub const fn new(levels: u8, pixels: u64) -> Self {
        Self { levels, pixels, flip: None }
    }

    /// Judges by the mean FLIP error alone.
    pub const fn perceptual(mean: f64) -> Self {
        Self { levels: 0, pixels: u64::MAX, flip: Some(mean) }
    }
}

/// How an actual picture differs from the expected one. Its text is a summary for people.
///
/// Pixels compare by value, and colour under zero alpha is ignored. Where sizes differ, the pictures
/// are laid over each other at their top left, and pixels that only one has differ fully.
pub struct Comparison {
    pictures: [Picture; 2],
    revisions: [Option<u32>; 2],
    tolerance: Tolerance,
    size: [u32; 2],
    /// Each pixel's greatest difference in any channel, in 8-bit levels, rounded up.
    differences: Vec<u8>,
    /// How many pixels have each difference.
    histogram: [u64; 256],
    flip: OnceLock<Vec<f32>>,
}

impl Comparison {
    /// Compares two pictures in memory.
    pub fn new(expected: Picture, actual: Picture, tolerance: Tolerance) -> Self {
        Self::of_decoded([expected, actual].map(|picture| Decoded { picture, deep: None, revision: None }), tolerance)
    }

    /// Compares two picture files from any program, 16-bit ones at their full depth.
    ///
    /// # Errors
    /// If either is unreadable or cut short.
    pub fn of_files(expected: impl AsRef<Path>, actual: impl AsRef<Path>, tolerance: Tolerance) -> Result<Self> {
        Ok(Self::of_decoded(Decoded::open_pair(expected.as_ref(), actual.as_ref())?, tolerance))
    }

    /// Compares a golden file with a picture that this version of softshade drew.
    ///
    /// # Errors
    /// If the golden is unreadable or cut short.
    pub fn with_golden(golden: impl AsRef<Path>, actual: Picture, tolerance: Tolerance) -> Result<Self> {
        let actual = Decoded { picture: actual, deep: None, revision: Some(PICTURE_REVISION) };
        Ok(Self::of_decoded([Decoded::open(golden.as_ref())?, actual], tolerance))
    }

    fn of_decoded([expected, actual]: [Decoded; 2], tolerance: Tolerance) -> Self {
        let size = [0, 1].map(|axis| expected.picture.size()[axis].max(actual.picture.size()[axis]));
        let mut differences = vec![u8::MAX; size[0] as usize * size[1] as usize];
        let count_row = |mut histogram: [u64; 256], (y, row): (usize, &mut [u8])| {
            if compare_row(&expected, &actual, y, row) {
                histogram[0] += row.len() as u64;
            } else {
                row.iter().for_each(|&difference| histogram[usize::from(difference)] += 1);
            }
            histogram
        };
        const BAND: usize = 64;
        let bands = differences.chunks_mut(BAND * size[0] as usize).enumerate();
        let histograms = parallel::map(bands, |(band, rows)| {
            (band * BAND..).zip(rows.chunks_mut(size[0] as usize)).fold([0; 256], count_row)
        });
        let histogram = std::array::from_fn(|level| histograms.iter().map(|band| band[level]).sum());
        let revisions = [expected.revision, actual.revision];
        Self {
            pictures: [expected.picture, actual.picture],
            revisions,
            tolerance,
            size,
            differences,
            histogram,
            flip: OnceLock::new(),
        }
    }

    /// Whether the sizes are the same and the differences within the tolerance.
    pub fn matches(&self) -> bool {
        let flip_passes = |most| self.flip_mean().is_some_and(|mean| mean <= most);
        self.same_size()
            && self.differing_pixels() <= self.tolerance.pixels
            && self.tolerance.flip.is_none_or(flip_passes)
    }

    /// The expected picture.
    pub fn expected(&self) -> &Picture {
        &self.pictures[0]
    }

    /// The actual picture.
    pub fn actual(&self) -> &Picture {
        &self.pictures[1]
    }

    /// How many pixels are off by more than the tolerance's levels.
    pub fn differing_pixels(&self) -> u64 {
        self.pixels_over(self.tolerance.levels)
    }

    /// How many pixels are off by more than this many levels.
    pub fn pixels_over(&self, levels: u8) -> u64 {
        self.histogram[usize::from(levels) + 1..].iter().sum()
    }

    /// The greatest difference in any channel of any pixel, in 8-bit levels.
    pub fn max_difference(&self) -> u8 {
        self.histogram.iter().rposition(|&count| count > 0).unwrap_or(0) as u8
    }

    /// The top left and bottom right pixel of the box around those that differ.
    pub fn region(&self) -> Option<[[u32; 2]; 2]> {
        let differs = |&difference: &u8| difference > self.tolerance.levels;
        let rows =
            (0..).zip(self.differences.chunks(self.size[0] as usize)).take_while(|_| self.differing_pixels() > 0);
        let spans = rows.filter_map(|(y, row)| {
            Some([[row.iter().position(differs)? as u32, y], [row.iter().rposition(differs)? as u32, y]])
        });
        spans
            .reduce(|[[left, top], [right, _]], [[first, _], [last, y]]| [[left.min(first), top], [right.max(last), y]])
    }

    /// The expected and the actual picture's revisions, if softshade drew both and they differ.
    pub fn changed_revision(&self) -> Option<[u32; 2]> {
        let [Some(expected), Some(actual)] = self.revisions else { return None };
        (expected != actual).then_some([expected, actual])
    }

    /// The actual picture, greyed, with differing pixels in red and a frame around each group of them.
    /// Pixels that changed within the tolerance are yellow.
    pub fn diff_picture(&self) -> Picture {
        highlight::draw(self.actual(), self.size, &self.differences, self.tolerance.levels)
    }

    /// The mean perceptual error by LDR-FLIP at 67 pixels per degree, from 0 to 1. `None` if the sizes differ.
    pub fn flip_mean(&self) -> Option<f64> {
        self.flip_errors().map(|errors| errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64)
    }

    /// Each pixel's FLIP error, from black through purple and orange to white. `None` if the sizes differ.
    pub fn flip_picture(&self) -> Option<Picture> {
        self.flip_errors().map(|errors| highlight::heat_map(self.size, errors))
    }

    fn flip_errors(&self) -> Option<&[f32]> {
        let errors = || match self.max_difference() {
            0 => vec![0.0; self.differences.len()],
            _ => flip::errors(self.expected(), self.actual()),
        };
        self.same_size().then(|| made_once(&self.flip, errors).as_slice())
    }

    fn same_size(&self) -> bool {
        self.expected().size() == self.actual().size()
    }
}

/// Fills in the differences where both pictures have pixels. True if the whole row is the same.
fn compare_row(expected: &Decoded, actual: &Decoded, y: usize, differences: &mut [u8]) -> bool {
    let span = |side: &Decoded| {
        let [width, height] = side.picture.size().map(|side| side as usize);
        if y < height { y * width..(y + 1) * width } else { 0..0 }
    };
    let (ours, theirs) = (span(expected), span(actual));
    let shallow = expected.deep.is_none() && actual.deep.is_none();
    if shallow
        && ours.len() == differences.len()
        && expected.picture.pixels()[ours.clone()] == actual.picture.pixels()[theirs.clone()]
    {
        differences.fill(0);
        return true;
    }
    let value = |side: &Decoded, nth: usize| {
        side.deep
            .as_ref()
            .map_or_else(|| side.picture.pixels()[nth].map(|level| 257 * u16::from(level)), |deep| deep[nth])
    };
    for (difference, (ours, theirs)) in differences.iter_mut().zip(ours.zip(theirs)) {
        let (a, b) = (value(expected, ours), value(actual, theirs));
        let first_channel = if a[3] == 0 || b[3] == 0 { 3 } else { 0 };
        *difference =
            (first_channel..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u16::max).div_ceil(257) as u8;
    }
    false
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], [actual_width, actual_height]) = (self.expected().size(), self.actual().size());
        let (count, most) = (self.differing_pixels(), self.max_difference());
        if !self.same_size() {
            write!(f, "sizes differ: expected {width}x{height}, actual {actual_width}x{actual_height}")?;
        } else if let Some([[left, top], [right, bottom]]) = self.region() {
            let percent = 100.0 * count as f64 / self.differences.len() as f64;
            let share = if percent < 0.01 { "under 0.01".into() } else { format!("{percent:.2}") };
            write!(f, "{count} of {} pixels differ ({share}%), by up to {most} of 255, ", self.differences.len())?;
            if count == 1 {
                write!(f, "at ({left}, {top})")?
            } else {
                write!(f, "from ({left}, {top}) to ({right}, {bottom})")?
            }
        } else if most > 0 {
            write!(f, "no pixel differs by more than {most} of 255")?;
        } else {
            write!(f, "identical")?;
        }
        if self.tolerance.flip.is_some() || self.flip.get().is_some() {
            self.flip_mean().map_or(Ok(()), |mean| write!(f, "; mean FLIP error {mean:.6}"))?;
        }
        if let Some([expected, actual]) = self.changed_revision().filter(|_| !self.matches()) {
            write!(
                f,
                "; softshade's picture revision is {expected} in the expected picture and {actual} in the actual one, so see the upgrade notes, docs/upgrading.md"
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Comparison({self})")
    }
}
