//! How much memory an input may take while others are in hand beside it.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use softshade::Limits;

use super::output::is_standard_stream;

// Each is divided among the inputs in hand. The memory taken is a few times as much.
const FILE_AND_PICTURE_BYTES: u64 = 1 << 28;
const UNPACKED_BYTES: u64 = 1 << 29;
const TRIANGLES: u64 = 1 << 23;
const OBJECTS: u64 = 1 << 19;
/// Roughly what inputs take that use up one of those.
const ALL_IN_HAND: u64 = 1 << 31;

/// One of so many equal parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Share(pub usize);

impl Share {
    /// Only the user's own limits hold.
    pub const WHOLE: Self = Self(1);

    /// Each of so many inputs' share. Where memory is short it is smaller, so that together they cannot exhaust that.
    pub fn among(inputs: usize) -> Self {
        let mut shortages = (0..8).map(|doublings| 1 << doublings);
        let shortage =
            (inputs > 1).then(|| shortages.find(|&by| softshade::can_allocate(ALL_IN_HAND / by)).unwrap_or(256));
        Self(inputs * shortage.unwrap_or(1) as usize)
    }

    /// Fails with [`TooSmall`] unless the file fits, with so many pixels of pictures.
    pub fn admit(self, file: &Path, pixels: u64) -> Result<()> {
        let bytes = match file.metadata() {
            // A pipe's length is unknown, and it cannot be read a second time.
            _ if is_standard_stream(file) => u64::MAX,
            Ok(file) if !file.is_file() => u64::MAX,
            file => file.map_or(0, |file| file.len()).saturating_add(pixels.saturating_mul(4)),
        };
        ensure!(bytes <= self.of(FILE_AND_PICTURE_BYTES), TooSmall);
        Ok(())
    }

    pub fn narrow(self, mut limits: Limits) -> Limits {
        limits.unpacked_bytes = limits.unpacked_bytes.min(self.of(UNPACKED_BYTES));
        limits.triangles = limits.triangles.min(self.of(TRIANGLES));
        limits.objects = limits.objects.min(self.of(OBJECTS));
        limits
    }

    fn of(self, budget: u64) -> u64 {
        if self == Self::WHOLE { u64::MAX } else { budget / self.0 as u64 }
    }
}

pub fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Asks for another try with a larger share. It must come before anything is said or written.
#[derive(Debug)]
pub struct TooSmall;

impl fmt::Display for TooSmall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("too large to work on beside others")
    }
}

impl std::error::Error for TooSmall {}
