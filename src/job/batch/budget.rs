//! How much memory an input may take while others are in hand beside it.

use std::io::Read;
use std::path::Path;

use softshade_core::error::Error;
use softshade_core::memory::can_allocate;
use softshade_formats::load::{Loaded, Loader};
use softshade_formats::settings::Settings;

use crate::job::error::{JobError, Result};
use crate::job::saving::is_standard_stream;

// Each is divided among the inputs in hand. The memory taken is a few times as much.
const FILE_AND_PICTURE_BYTES: u64 = 1 << 28;
const UNPACKED_BYTES: u64 = 1 << 29;
const TRIANGLES: u64 = 1 << 23;
const OBJECTS: u64 = 1 << 19;
/// Roughly what inputs take that use up one of those.
const ALL_IN_HAND: u64 = 1 << 31;

/// The memory that one input may take while [others are in hand](super::each_in_parallel) beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryBudget {
    /// It is one of so many equal parts.
    pub(super) parts: usize,
}

impl MemoryBudget {
    /// That of an input alone: only the loader's own limits hold.
    pub const UNLIMITED: Self = Self { parts: 1 };

    /// That of each of so many inputs. Where memory is short it is smaller, so that together they cannot exhaust that.
    pub(super) fn among(inputs: usize) -> Self {
        let mut shortages = (0..8).map(|doublings| 1 << doublings);
        let shortage = (inputs > 1).then(|| shortages.find(|&by| can_allocate(ALL_IN_HAND / by)).unwrap_or(256));
        Self { parts: inputs * shortage.unwrap_or(1) as usize }
    }

    /// Holds a file, and so many pixels of pictures, against this budget.
    ///
    /// # Errors
    /// [`JobError::OverBudget`] unless they fit.
    pub fn admit(self, file: &Path, pixels: u64) -> Result<()> {
        let bytes = match file.metadata() {
            // A pipe's length is unknown, and it cannot be read a second time.
            _ if is_standard_stream(file) => u64::MAX,
            Ok(file) if !file.is_file() => u64::MAX,
            file => file.map_or(0, |file| file.len()).saturating_add(pixels.saturating_mul(4)),
        };
        if bytes <= self.of(FILE_AND_PICTURE_BYTES) { Ok(()) } else { Err(JobError::OverBudget) }
    }

    /// Reads an input, and leaves room for so many pictures of its scene's size. `-` is standard input, and the files
    /// that it names are sought in the root or else the current folder.
    ///
    /// # Errors
    /// [`JobError::OverBudget`] unless it fits, and those of [`Loader::load`].
    pub fn load(self, loader: &Loader, input: &Path, pictures: u64) -> Result<Loaded> {
        let admit = |[width, height]: [u32; 2]| self.admit(input, pictures * u64::from(width) * u64::from(height));
        if !is_standard_stream(input) {
            loader.admit(input).map_err(JobError::Input)?;
        }
        admit(loader.settings().and_then(Settings::size).unwrap_or_default())?;
        let mut limits = loader.limits();
        limits.unpacked_bytes = limits.unpacked_bytes.min(self.of(UNPACKED_BYTES));
        limits.triangles = limits.triangles.min(self.of(TRIANGLES));
        limits.objects = limits.objects.min(self.of(OBJECTS));
        let narrowed = loader.clone().with_limits(limits);
        let loaded = if is_standard_stream(input) {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).map_err(JobError::io("read", "standard input"))?;
            narrowed.with_root(loader.root().unwrap_or(Path::new("."))).load_bytes("stdin", bytes)
        } else {
            narrowed.load(input)
        };
        let loaded = loaded.map_err(|error| self.blame(error))?;
        admit(loaded.scene.size).map(|()| loaded)
    }

    /// Whether a fault in reading or posing is the input's own, or may be this budget's.
    pub(super) fn blame(self, error: Error) -> JobError {
        match error {
            Error::TooLarge { .. } | Error::OutOfMemory { .. } if self != Self::UNLIMITED => JobError::OverBudget,
            error => JobError::Input(error),
        }
    }

    fn of(self, whole: u64) -> u64 {
        if self == Self::UNLIMITED { u64::MAX } else { whole / self.parts as u64 }
    }
}
