//! Pictures in memory and in files.

mod animated;
mod array;
mod canvas;
mod cell_image;
mod color;
mod color_space;
mod decode;
mod depth_png;
#[cfg(feature = "exr")]
mod exr;
mod features;
mod float_image;
mod format;
#[cfg(feature = "ktx2")]
mod ktx;
mod mipmap;
mod photograph;
mod png;
mod preview;
pub mod text;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

pub use animated::{AnimatedFormat, AnimatedPicture};
pub(crate) use array::Array;
pub use array::Element;
pub use canvas::{Canvas, PixelFormat};
pub(crate) use cell_image::{Cell, CellImage, Quad, QuadPlace, cells_of};
pub use color::{Color, linear_to_srgb, srgb_to_linear, unit_range};
pub use decode::{Decoded, Encoded};
pub use depth_png::check_depth_scale;
pub(crate) use features::require_feature;
pub(crate) use float_image::FloatImage;
pub use format::PictureFormat;
pub use mipmap::Encoding;
pub(crate) use mipmap::{Channel, Level, Mipmap};
pub(crate) use preview::Preview;

use crate::error::{Error, Result, require};
use crate::memory;
use crate::output::write_whole;

/// The most pixels that a picture may have along either side.
///
/// With a guard band around it and 8 bits of fraction, a coordinate then still fits an `f32` exactly.
pub const MAX_SIDE: u32 = 16384;

/// Numbers the renderer's output. The same scene gives the same pixels until this changes.
///
/// Every PNG that softshade draws records it.
pub const PICTURE_REVISION: u32 = 3;

/// Rows of 8-bit sRGB pixels with straight alpha, the top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// A transparent picture.
    ///
    /// # Errors
    /// If a side is zero or over [`MAX_SIDE`].
    pub fn new(size: [u32; 2]) -> Result<Self> {
        check_size(size)?;
        memory::reserve_each(size[0] as usize * size[1] as usize, 4)?;
        Ok(Self { size, pixels: vec![[0; 4]; size[0] as usize * size[1] as usize] })
    }

    /// Reads a PNG, JPEG, WebP, BMP, TGA, PNM, TIFF or EXR file, or a GIF's first frame. Deeper values are rounded
    /// to 8 bits, and an EXR's linear light is clipped to white.
    ///
    /// # Errors
    /// If it is unreadable, cut short, an animated PNG, or over [`MAX_SIDE`] along a side.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&path, &decode::read(path.as_ref())?)
    }

    /// Reads a picture file that is in memory. The content tells the format. `name` is for messages, and must
    /// end in `.tga` for a TGA, which has no signature.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        Ok(Encoded::still(name.as_ref(), bytes)?.decode()?.picture)
    }

    /// Reads a picture as a viewer shows it, for a [backdrop](crate::scene::Background::Backdrop): turned by its EXIF orientation,
    /// and converted from its colour profile. [`open`](Self::open) gives the stored pixels, as a texture needs them.
    ///
    /// # Errors
    /// As for `open`.
    pub fn open_photograph(path: impl AsRef<Path>) -> Result<Self> {
        Self::photograph_from_bytes(&path, &decode::read(path.as_ref())?)
    }

    /// Like [`open_photograph`](Self::open_photograph), for a file that is [in memory](Self::from_bytes).
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn photograph_from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        Ok(Encoded::still(name.as_ref(), bytes)?.decode_photograph()?.picture)
    }

    /// A picture of these [`pixels`](Self::pixels).
    ///
    /// # Errors
    /// If a side is zero or over [`MAX_SIDE`], or there are not width × height pixels.
    pub fn from_pixels(size: [u32; 2], pixels: impl Into<Vec<[u8; 4]>>) -> Result<Self> {
        check_size(size)?;
        let (pixels, expected) = (pixels.into(), size[0] as usize * size[1] as usize);
        require(pixels.len() == expected, "pixels", format_args!("must number {expected}, not {}", pixels.len()))?;
        Ok(Self { size, pixels })
    }

    #[doc(hidden)]
    pub fn from_parts(size: [u32; 2], pixels: Vec<[u8; 4]>) -> Self {
        assert_eq!(pixels.len(), size[0] as usize * size[1] as usize);
        Self { size, pixels }
    }

    #[doc(hidden)]
    pub fn is_opaque(&self) -> bool {
        // With no branch for each pixel, it is compiled to vectors.
        let common_bits =
            |pixels: &[[u8; 4]]| pixels.iter().fold(u32::MAX, |bits, &pixel| bits & u32::from_le_bytes(pixel));
        self.pixels.chunks(1 << 10).all(|pixels| common_bits(pixels) >> 24 == 0xff)
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every pixel as red, green, blue and alpha, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixels, to change.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }

    /// The pixels, without a copy.
    pub fn into_pixels(self) -> Vec<[u8; 4]> {
        self.pixels
    }

    /// One pixel, counted from the top left.
    ///
    /// # Panics
    /// If it lies outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let [width, height] = self.size;
        assert!(x < width && y < height, "pixel ({x}, {y}) lies outside {width}x{height}");
        self.pixels[y as usize * width as usize + x as usize]
    }

    /// The picture as a place to draw, for reusing its memory.
    pub fn canvas(&mut self) -> Canvas<'_> {
        let row_bytes = 4 * self.size[0] as usize;
        Canvas { bytes: self.pixels.as_flattened_mut(), size: self.size, row_bytes, format: PixelFormat::Rgba8 }
    }

    /// Saves a file, which appears whole or not at all, in the [format](PictureFormat::of) of its extension.
    ///
    /// # Errors
    /// If that is not `.png`, `.jpg`, `.jpeg` or `.webp`, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let unknown = || io::Error::new(io::ErrorKind::InvalidInput, "end the name with .png, .jpg or .webp");
        let format = PictureFormat::of(&path).ok_or_else(|| Error::write(path.as_ref(), unknown()))?;
        write_whole(&path, |file| self.write(format, file))
    }

    /// Writes the bytes of a file.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn write(&self, format: PictureFormat, writer: impl Write) -> io::Result<()> {
        format.write(self, None, writer)
    }

    /// Writes a JPEG at a quality from 1 to 100.
    ///
    /// # Errors
    /// For any other quality, and those of the writer.
    pub fn write_jpeg(&self, quality: u8, writer: impl Write) -> io::Result<()> {
        PictureFormat::check_quality(Some(PictureFormat::Jpeg), quality).map_err(io::Error::other)?;
        PictureFormat::Jpeg.write(self, Some(quality), writer)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

#[doc(hidden)]
pub fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let fits = |side| (1..=MAX_SIDE).contains(&side);
    require(
        fits(width) && fits(height),
        "size",
        format_args!("must be from 1x1 to {MAX_SIDE}x{MAX_SIDE}, not {width}x{height}"),
    )
}
