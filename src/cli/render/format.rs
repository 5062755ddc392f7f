//! The kinds of file that a picture can be.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use softshade::{AnimatedFormat, PictureFormat};

use crate::cli::output::{has_extension, is_stream};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Png,
    #[value(alias = "jpeg")]
    Jpg,
    Webp,
    Exr,
    Npy,
    Apng,
    Gif,
}

impl Format {
    /// By the extension. A device or a pipe gets a PNG, unless its name is an animation's.
    pub fn of(path: &Path) -> Result<Self> {
        let is_video = ["mp4", "m4v", "mov", "mkv", "webm", "avi"].iter().any(|video| has_extension(path, video));
        ensure!(
            !is_video,
            "will not write {0}: softshade encodes no video; stream the frames of --fps, --frames or --turntable to ffmpeg, \
             as in `-o - | ffmpeg -f image2pipe -framerate 25 -i - -vf scale=out_color_matrix=bt709,format=yuv420p,\
             setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 {0}`, or write a .gif or .apng",
            path.display()
        );
        match path.extension().and_then(|extension| Self::from_str(extension.to_str()?, true).ok()) {
            Some(format) if format.animation().is_some() || !is_stream(path) => Ok(format),
            _ if is_stream(path) => Ok(Self::Png),
            _ => bail!(
                "will not write {}: pictures are PNG, JPEG, WebP or floats, so end the name with .png, .jpg, .webp, \
                 .exr or .npy{}",
                path.display(),
                if path.extension().is_none() { ", or a folder's with /, or add --format png" } else { "" }
            ),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpg => "jpg",
            Self::Webp => "webp",
            Self::Exr => "exr",
            Self::Npy => "npy",
            Self::Apng => "apng",
            Self::Gif => "gif",
        }
    }

    /// `None` for floats and animations.
    pub fn still(self) -> Option<PictureFormat> {
        match self {
            Self::Png => Some(PictureFormat::Png),
            Self::Jpg => Some(PictureFormat::Jpeg),
            Self::Webp => Some(PictureFormat::WebP),
            _ => None,
        }
    }

    pub fn is_linear(self) -> bool {
        matches!(self, Self::Exr | Self::Npy)
    }

    pub fn animation(self) -> Option<AnimatedFormat> {
        match self {
            Self::Apng => Some(AnimatedFormat::Apng),
            Self::Gif => Some(AnimatedFormat::Gif),
            _ => None,
        }
    }
}
