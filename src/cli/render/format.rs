//! The kinds of file that a picture can be.

use std::path::Path;

use anyhow::{Result, ensure};
use softshade::AnimatedFormat;

use crate::cli::output::has_extension;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Png,
    Apng,
    Gif,
}

impl Format {
    /// By the extension. Whether any other name will do for a PNG is left to the caller.
    pub fn of(path: &Path) -> Result<Self> {
        let is_video = ["mp4", "m4v", "mov", "mkv", "webm", "avi"].iter().any(|video| has_extension(path, video));
        ensure!(
            !is_video,
            "will not write {0}: softshade encodes no video; write --turntable or --cameras to a .gif or .apng, \
             and convert that, as in `ffmpeg -i spin.apng -pix_fmt yuv420p {0}`",
            path.display()
        );
        Ok([Self::Apng, Self::Gif]
            .into_iter()
            .find(|format| has_extension(path, format.extension()))
            .unwrap_or(Self::Png))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Apng => "apng",
            Self::Gif => "gif",
        }
    }

    pub fn animation(self) -> Option<AnimatedFormat> {
        match self {
            Self::Png => None,
            Self::Apng => Some(AnimatedFormat::Apng),
            Self::Gif => Some(AnimatedFormat::Gif),
        }
    }
}
