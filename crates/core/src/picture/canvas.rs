//! Someone else's memory, as a place to draw.

use std::fmt;

use super::check_size;
use crate::error::{Result, require};

/// The order of a pixel's four bytes. Colour is sRGB, and alpha is straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Red, green, blue, alpha.
    Rgba8,
    /// Blue, green, red, alpha: `0xAARRGGBB` on a little-endian CPU, as most windows want.
    Bgra8,
}

/// Borrowed rows of pixels, such as a window's buffer, for [`Renderer::render_into`](crate::render::Renderer::render_into).
pub struct Canvas<'a> {
    pub(crate) bytes: &'a mut [u8],
    #[doc(hidden)]
    pub size: [u32; 2],
    pub(crate) row_bytes: usize,
    pub(crate) format: PixelFormat,
}

impl<'a> Canvas<'a> {
    /// Rows start `row_bytes` apart, the top one first. Bytes between rows are left alone.
    ///
    /// # Errors
    /// If a side is zero or over [`MAX_SIDE`](crate::picture::MAX_SIDE), or the rows overlap or do not fit.
    pub fn new(bytes: &'a mut [u8], size: [u32; 2], row_bytes: usize, format: PixelFormat) -> Result<Self> {
        check_size(size).map_err(|error| error.within("canvas"))?;
        let pixel_bytes = 4 * size[0] as usize;
        require(
            row_bytes >= pixel_bytes,
            "canvas.row_bytes",
            format_args!("must be at least {pixel_bytes}, not {row_bytes}"),
        )?;
        let needed = row_bytes.saturating_mul(size[1] as usize - 1).saturating_add(pixel_bytes);
        require(
            bytes.len() >= needed,
            "canvas.bytes",
            format_args!("must number at least {needed}, not {}", bytes.len()),
        )?;
        Ok(Self { bytes: &mut bytes[..needed], size, row_bytes, format })
    }
}

impl fmt::Debug for Canvas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("size", &self.size).field("format", &self.format).finish_non_exhaustive()
    }
}
