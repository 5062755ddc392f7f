//! A picture as it is meant to be seen: turned by its EXIF orientation, and in sRGB.
//!
//! Textures get neither. Their coordinates refer to the pixels as they are stored, which may be no colours at all, and
//! glTF says to ignore a colour space, as the programs that models are made in do.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat};

use super::color_space::ColorSpace;
use super::decode::{Decoded, reader};
use super::srgb_to_linear;

/// What a file says about showing its pixels. What is damaged says nothing.
pub(super) struct Presentation {
    pub orientation: Orientation,
    pub color_space: Option<ColorSpace>,
}

impl Presentation {
    pub fn of(bytes: &[u8], format: Option<ImageFormat>) -> Self {
        let stated = || match format? {
            ImageFormat::Png => {
                let header = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
                let exif = header.info().exif_metadata.as_deref();
                Some((exif.and_then(Orientation::from_exif_chunk), ColorSpace::of_png(header.info())))
            }
            // The image crate's reader would leave a TIFF's tags no more room than its pixels take.
            #[cfg(feature = "tiff")]
            ImageFormat::Tiff => Some(stated_by(image::codecs::tiff::TiffDecoder::new(Cursor::new(bytes)).ok()?)),
            format @ (ImageFormat::Jpeg | ImageFormat::WebP) => {
                Some(stated_by(reader(bytes, format).into_decoder().ok()?))
            }
            _ => None,
        };
        let (orientation, color_space) = stated().unwrap_or_default();
        Self { orientation: orientation.unwrap_or(Orientation::NoTransforms), color_space }
    }
}

fn stated_by(mut decoder: impl ImageDecoder) -> (Option<Orientation>, Option<ColorSpace>) {
    let profile = decoder.icc_profile().ok().flatten();
    (decoder.orientation().ok(), profile.as_deref().and_then(ColorSpace::of_icc))
}

impl Decoded {
    pub(super) fn turned(mut self, orientation: Orientation) -> Self {
        use Orientation::*;
        // Whether rows become columns, and which of the stored axes run backward.
        let (transposed, backward) = match orientation {
            NoTransforms => return self,
            FlipHorizontal => (false, [true, false]),
            FlipVertical => (false, [false, true]),
            Rotate180 => (false, [true, true]),
            Rotate90FlipH => (true, [false, false]),
            Rotate90 => (true, [false, true]),
            Rotate270 => (true, [true, false]),
            Rotate270FlipH => (true, [true, true]),
        };
        let stored = self.picture.size.map(|side| side as usize);
        let swapped = |[x, y]: [usize; 2]| if transposed { [y, x] } else { [x, y] };
        let [width, height] = swapped(stored);
        let places = (0..height).flat_map(|y| (0..width).map(move |x| swapped([x, y]))).map(|at| {
            let [x, y] = [0, 1].map(|axis| if backward[axis] { stored[axis] - 1 - at[axis] } else { at[axis] });
            y * stored[0] + x
        });
        self.deep = self.deep.take().map(|deep| places.clone().map(|place| deep[place]).collect());
        self.picture.pixels = places.map(|place| self.picture.pixels[place]).collect();
        self.picture.size = [width as u32, height as u32];
        self
    }

    pub(super) fn in_srgb((mut decoded, space): (Self, Option<ColorSpace>)) -> Self {
        match (space, &mut decoded.deep) {
            (None, _) => {}
            (Some(space), None) => space.convert(&mut decoded.picture.pixels),
            (Some(space), Some(deep)) => {
                space.convert(deep);
                let rounded = |deep: &[u16; 4]| deep.map(|level| ((u32::from(level) + 128) / 257) as u8);
                decoded.picture.pixels = deep.iter().map(rounded).collect();
            }
        }
        decoded
    }

    /// From sRGB, at the file's full depth.
    pub(super) fn radiance(&self) -> Vec<[f32; 3]> {
        fn linear<T: Copy + Into<usize>>(pixels: &[[T; 4]], white: T) -> Vec<[f32; 3]> {
            let white = white.into();
            let table = Vec::from_iter((0..=white).map(|level| srgb_to_linear(level as f32 / white as f32)));
            pixels.iter().map(|&[red, green, blue, _]| [red, green, blue].map(|level| table[level.into()])).collect()
        }
        self.deep.as_ref().map_or_else(|| linear(&self.picture.pixels, u8::MAX), |deep| linear(deep, u16::MAX))
    }
}
