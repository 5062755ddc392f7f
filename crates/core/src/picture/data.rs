//! Pictures of numbers, and their files.

use std::fmt;
use std::io;
use std::path::Path;

use super::array::{Array, Element};
use super::preview::Preview;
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

    fn array(&self, element: Element, channels: usize) -> Array<'_>
    where
        T: bytemuck::Pod,
    {
        Array { size: self.size, element, channels, bytes: bytemuck::cast_slice(&self.values) }
    }
}

impl DataImage<f32> {
    /// Saves `.npy` of shape H×W, `.exr` with it in both Y and Z, or `.png` to look at, in which nearer is brighter.
    ///
    /// # Errors
    /// If the extension is none of those, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.array(Element::F32, 1).save(path.as_ref(), Preview::Depth)
    }
}

impl DataImage<[f32; 3]> {
    /// Saves `.npy` of shape H×W×3, `.exr` with X, Y and Z in R, G and B, or `.png` to look at.
    ///
    /// # Errors
    /// If the extension is none of those, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.array(Element::F32, 3).save(path.as_ref(), Preview::Direction)
    }
}

impl DataImage<u32> {
    /// Saves `.npy` of shape H×W, or `.png` to look at, in which each number has its own colour.
    ///
    /// # Errors
    /// If the extension is neither, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.array(Element::U32, 1).save(path.as_ref(), Preview::Label)
    }
}

impl Array<'_> {
    fn save(&self, path: &Path, preview: Preview) -> Result<()> {
        let is_float = self.element == Element::F32;
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => write_whole(path, |file| self.write_npy(file)),
            Some("exr") if is_float => write_whole(path, |file| self.write_exr(file)),
            Some("png") => preview.picture(self).save(path),
            _ => {
                let cause = format!("end the name with .npy{} or .png", if is_float { ", .exr" } else { "" });
                Err(Error::write(path, io::Error::new(io::ErrorKind::InvalidInput, cause)))
            }
        }
    }
}

impl<T> fmt::Debug for DataImage<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DataImage").field("size", &self.size).finish_non_exhaustive()
    }
}
