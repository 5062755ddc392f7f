//! The kinds of file that a job's pictures can be.

use std::path::Path;

use softshade_core::picture::{AnimatedFormat, PictureFormat};

use super::saving::is_stream;

/// The format of a job's [picture](super::OutputFiles::picture).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// Eight bits of sRGB.
    Still(PictureFormat),
    /// Linear floats, with premultiplied alpha.
    Exr,
    /// Linear floats, with straight alpha.
    Npy,
    /// [Edges as vectors](crate::Renderer::render_svg).
    Svg,
    /// All views in one file, as a loop.
    Animated(AnimatedFormat),
}

impl FileFormat {
    /// Each format under each of its extensions, with the usual one first.
    pub const EXTENSIONS: &[(&str, Self)] = &[
        ("png", Self::PNG),
        ("jpg", Self::Still(PictureFormat::Jpeg)),
        ("jpeg", Self::Still(PictureFormat::Jpeg)),
        ("webp", Self::Still(PictureFormat::WebP)),
        ("exr", Self::Exr),
        ("npy", Self::Npy),
        ("svg", Self::Svg),
        ("apng", Self::Animated(AnimatedFormat::Apng)),
        ("gif", Self::Animated(AnimatedFormat::Gif)),
    ];
    /// The default.
    pub const PNG: Self = Self::Still(PictureFormat::Png);

    /// By the extension. A [stream](is_stream) gets a PNG, unless its name is an animation's.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension().and_then(|extension| Self::of_extension(extension.to_str()?)) {
            Some(animated @ Self::Animated(_)) => Some(animated),
            _ if is_stream(path) => Some(Self::PNG),
            format => format,
        }
    }

    /// In any case, and without the dot.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Self::EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|&(_, format)| format)
    }

    /// The usual one.
    pub fn extension(self) -> &'static str {
        Self::EXTENSIONS.iter().find(|(_, format)| *format == self).map_or("", |&(extension, _)| extension)
    }

    /// Whether it holds floats.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Exr | Self::Npy)
    }

    /// Whether one file holds all views.
    pub fn is_animated(self) -> bool {
        matches!(self, Self::Animated(_))
    }
}
