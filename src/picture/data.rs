//! Pictures of numbers, and their files.

use std::fmt;
use std::io::{self, Cursor, Write};
use std::path::Path;

use exr::prelude::{SpecificChannels, WritableImage};

use super::Picture;
use crate::error::{Error, Result};
use crate::output::write_whole;

/// One exact value for each pixel's centre: `f32` depths, `[f32; 3]` normals or `u32` numbers.
#[derive(Clone, PartialEq)]
pub struct DataImage<T> {
    pub(crate) size: [u32; 2],
    pub(crate) values: Vec<T>,
}

impl<T> DataImage<T> {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Row by row from the top left. Zero where there is nothing.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values, without a copy.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    fn save_by_extension(
        &self,
        path: &Path,
        npy: (&str, &str, &[u8]),
        exr: Option<WriteExr<T>>,
        to_look_at: impl Fn(&T) -> [u8; 3],
    ) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match (extension.to_str(), exr) {
            (Some("npy"), _) => write_whole(path, |file| self.write_npy(file, npy)),
            (Some("exr"), Some(write_exr)) => write_whole(path, |file| {
                let mut bytes = Cursor::new(Vec::new());
                write_exr(self, &mut bytes).map_err(io::Error::other)?;
                file.write_all(bytes.get_ref())
            }),
            (Some("png"), _) => {
                let pixels = self.values.iter().map(to_look_at).map(|[red, green, blue]| [red, green, blue, u8::MAX]);
                Picture::from_parts(self.size, pixels.collect()).save(path)
            }
            (_, exr) => {
                let cause = format!("end the name with .npy{} or .png", if exr.is_some() { ", .exr" } else { "" });
                Err(Error::write(path, io::Error::new(io::ErrorKind::InvalidInput, cause)))
            }
        }
    }

    /// NumPy's format 1.0. Both of our architectures are little-endian.
    fn write_npy(&self, file: &mut dyn Write, (element, last_axis, bytes): (&str, &str, &[u8])) -> io::Result<()> {
        let [width, height] = self.size;
        let description =
            format!("{{'descr': '<{element}', 'fortran_order': False, 'shape': ({height}, {width}{last_axis}), }}");
        // The header is padded to 128 bytes, 118 of them after its length.
        file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(file, "{description:117}")?;
        file.write_all(bytes)
    }

    fn at(&self, place: exr::math::Vec2<usize>) -> &T {
        &self.values[place.y() * self.size[0] as usize + place.x()]
    }

    fn exr_size(&self) -> (usize, usize) {
        (self.size[0] as usize, self.size[1] as usize)
    }
}

type WriteExr<T> = fn(&DataImage<T>, &mut Cursor<Vec<u8>>) -> exr::error::UnitResult;

impl DataImage<f32> {
    /// Saves `.npy` of shape H×W, `.exr` with it in both Y and Z, or `.png` to look at, in which nearer is brighter.
    ///
    /// # Errors
    /// If the extension is none of those, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let drawn = || self.values.iter().copied().filter(|&depth| depth != 0.0);
        let (nearest, farthest) = (drawn().fold(f32::INFINITY, f32::min), drawn().fold(f32::NEG_INFINITY, f32::max));
        let grey = |&depth: &f32| {
            [if depth == 0.0 { 0 } else { 255 - (215.0 * (depth - nearest) / (farthest - nearest)) as u8 }; 3]
        };
        let exr: WriteExr<f32> = |image, bytes| {
            // Compositors look for Z. OpenCV reads only colour, and Y is grey.
            let both = |place| (*image.at(place), *image.at(place));
            let channels = SpecificChannels::build().with_channel("Y").with_channel("Z").with_pixel_fn(both);
            exr::image::Image::from_encoded_channels(image.exr_size(), exr::image::Encoding::SMALL_LOSSLESS, channels)
                .write()
                .to_buffered(bytes)
        };
        self.save_by_extension(path.as_ref(), ("f4", "", bytemuck::cast_slice(&self.values)), Some(exr), grey)
    }
}

impl DataImage<[f32; 3]> {
    /// Saves `.npy` of shape H×W×3, `.exr` with X, Y and Z in R, G and B, or `.png` to look at.
    ///
    /// # Errors
    /// If the extension is none of those, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let color = |&normal: &[f32; 3]| {
            if normal == [0.0; 3] { [0; 3] } else { normal.map(|part| (127.5 * part + 128.0) as u8) }
        };
        let exr: WriteExr<[f32; 3]> = |image, bytes| {
            let channels = SpecificChannels::rgb(|place| <(f32, f32, f32)>::from(*image.at(place)));
            exr::image::Image::from_encoded_channels(image.exr_size(), exr::image::Encoding::SMALL_LOSSLESS, channels)
                .write()
                .to_buffered(bytes)
        };
        self.save_by_extension(path.as_ref(), ("f4", ", 3", bytemuck::cast_slice(&self.values)), Some(exr), color)
    }
}

impl DataImage<u32> {
    /// Saves `.npy` of shape H×W, or `.png` to look at, in which each number has its own colour.
    ///
    /// # Errors
    /// If the extension is neither, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        // Steps of an irrational share of the range keep neighbouring numbers far apart.
        let color = |&number: &u32| {
            [0xd1b5_4a33u32, 0xabc9_8389, 0x8cb9_2ba7].map(|step| match number {
                0 => 0,
                _ => 64 + (number.wrapping_mul(step) >> 24) as u8 / 4 * 3,
            })
        };
        self.save_by_extension(path.as_ref(), ("u4", "", bytemuck::cast_slice(&self.values)), None, color)
    }
}

impl<T> fmt::Debug for DataImage<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DataImage").field("size", &self.size).finish_non_exhaustive()
    }
}
