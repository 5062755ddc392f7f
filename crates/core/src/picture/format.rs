//! The kinds of file that a picture can be saved as.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
#[cfg(feature = "webp")]
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageError};

use super::{Picture, png};
use crate::error::require;

/// High enough that edges on a plain background show no ringing. The encoder keeps colour at full resolution.
const JPEG_QUALITY: u8 = 92;

/// A file format for still pictures. Each gives the same bytes on every CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureFormat {
    /// Exact, with alpha and the [picture revision](crate::picture::PICTURE_REVISION).
    Png,
    /// Quality 92 unless one is [given](Picture::write_jpeg), without chroma subsampling. It has no alpha, so what is
    /// transparent is laid over white.
    Jpeg,
    /// Exact, with alpha.
    WebP,
}

impl PictureFormat {
    /// The format that a name's extension stands for, in any case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Self::of_extension(path.as_ref().extension()?.to_str()?)
    }

    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "webp" => Some(Self::WebP),
            _ => None,
        }
    }

    /// Refuses a quality that a file of this format, or of none, cannot have.
    #[doc(hidden)]
    pub fn check_quality(format: Option<Self>, quality: u8) -> crate::error::Result<()> {
        require((1..=100).contains(&quality), "quality", format_args!("must be from 1 to 100, not {quality}"))?;
        require(format == Some(Self::Jpeg), "quality", "is for a JPEG; the other formats are exact")
    }

    pub(super) fn write(self, picture: &Picture, quality: Option<u8>, mut writer: impl Write) -> io::Result<()> {
        let ([width, height], mut bytes) = (picture.size, Vec::new());
        let rgb = || picture.pixels.iter().copied().map(over_white).collect::<Vec<_>>().into_flattened();
        let encoded: Result<(), ImageError> = match self {
            Self::Png => return png::write(picture, writer),
            Self::Jpeg => JpegEncoder::new_with_quality(&mut bytes, quality.unwrap_or(JPEG_QUALITY)).encode(
                &rgb(),
                width,
                height,
                ExtendedColorType::Rgb8,
            ),
            #[cfg(feature = "webp")]
            Self::WebP if picture.is_opaque() => {
                WebPEncoder::new_lossless(&mut bytes).encode(&rgb(), width, height, ExtendedColorType::Rgb8)
            }
            #[cfg(not(feature = "webp"))]
            Self::WebP => return super::require_feature("webp"),
            #[cfg(feature = "webp")]
            Self::WebP => {
                let rgba = picture.pixels.as_flattened();
                WebPEncoder::new_lossless(&mut bytes).encode(rgba, width, height, ExtendedColorType::Rgba8)
            }
        };
        encoded.map_err(io::Error::other)?;
        writer.write_all(&bytes)
    }
}

/// Mixed in sRGB, so that it looks as the PNG does on a white page.
fn over_white([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    [red, green, blue].map(|level| u8::MAX - ((u16::from(u8::MAX - level) * u16::from(alpha) + 127) / 255) as u8)
}
