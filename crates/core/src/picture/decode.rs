//! Reading picture files from any program.

use std::io::Cursor;
use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::color::encode_srgb;
use super::color_space::ColorSpace;
#[cfg(feature = "exr")]
use super::exr;
#[cfg(feature = "ktx2")]
use super::ktx;
use super::photograph::Presentation;
use super::png::REVISION_KEYWORD;
use super::{Picture, check_size, require_feature};
use crate::error::{Error, Result};
use crate::memory;
use crate::parallel;

/// A picture file's pixels, whatever its colour type.
#[doc(hidden)]
pub struct Decoded {
    pub picture: Picture,
    /// The full values, if the file has more than 8 bits of them.
    pub deep: Option<Vec<[u16; 4]>>,
    /// If softshade wrote it.
    pub revision: Option<u32>,
}

type Fault = Box<dyn std::error::Error>;

impl Decoded {
    /// As a viewer shows it, for comparing. There it would be wrong to pass over later frames, pages or light beyond
    /// white.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_unconverted(path).map(Self::in_srgb)
    }

    /// Two to compare. If they have one colour space they stay in it, lest sRGB clip their differences away.
    pub fn open_pair(first: &Path, second: &Path) -> Result<[Self; 2]> {
        let (first, second) = parallel::join(|| Self::open_unconverted(first), || Self::open_unconverted(second));
        let pair = [first?, second?];
        Ok(if pair[0].1 == pair[1].1 { pair.map(|(decoded, _)| decoded) } else { pair.map(Self::in_srgb) })
    }

    fn open_unconverted(path: &Path) -> Result<(Self, Option<ColorSpace>)> {
        let bytes = read(path)?;
        let encoded = Encoded::still(path, &bytes)?;
        if let Some(ImageFormat::Gif | ImageFormat::Tiff | ImageFormat::OpenExr | ImageFormat::Hdr) = encoded.format {
            let cause = "GIF, TIFF, HDR and EXR are read as textures, but not compared; use PNG";
            return Err(unreadable(path, cause.into()));
        }
        // For the other picture too, which another thread decodes.
        encoded.reserve(16)?;
        encoded.decode_upright()
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::read(path, cause))
}

/// A picture file whose size is known, so that it can be refused before it is decoded.
#[doc(hidden)]
pub struct Encoded<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    /// `None` for KTX2, which the image crate has no name for.
    format: Option<ImageFormat>,
    pub size: [u32; 2],
    frames: u32,
    revision: Option<u32>,
}

impl<'a> Encoded<'a> {
    /// The content tells the format. Only TGA, which has no signature, is told by `path`.
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let inspect = || -> std::result::Result<Self, Fault> {
            if bytes.starts_with(b"version https://git-lfs") {
                return Err("it is a Git LFS pointer; fetch the file with `git lfs pull`".into());
            }
            let named_tga = ImageFormat::from_path(path).ok().filter(|&format| format == ImageFormat::Tga);
            // The program that wrote a Radiance picture puts its own name after `#?`.
            let radiance = bytes.starts_with(b"#?").then_some(ImageFormat::Hdr);
            let format = image::guess_format(bytes).ok().or(radiance).or(named_tga);
            let is_ktx2 = bytes.starts_with(b"\xabKTX 20");
            require_feature(if is_ktx2 { "ktx2" } else { format.map_or("", |format| format.extensions_str()[0]) })?;
            let (frames, revision) = match format {
                Some(ImageFormat::Png) => png_frames_and_revision(bytes)?,
                Some(ImageFormat::Jpeg) if !jpeg_is_whole(bytes) => return Err("it is cut short".into()),
                _ => (1, None),
            };
            let size: [u32; 2] = match format {
                #[cfg(feature = "exr")]
                Some(ImageFormat::OpenExr) => exr::size(bytes)?,
                Some(ImageFormat::Hdr) => HdrDecoder::new_nonstrict(bytes)?.dimensions().into(),
                Some(ImageFormat::Gif) => {
                    gif::Decoder::new(bytes).map(|gif| [gif.width(), gif.height()].map(u32::from))?
                }
                Some(format) => reader(bytes, format).into_dimensions()?.into(),
                #[cfg(feature = "ktx2")]
                None if is_ktx2 => ktx::size(bytes)?,
                None => return Err("it is no PNG, JPEG, WebP, BMP, TGA, PNM, TIFF, EXR, HDR, GIF or KTX2".into()),
            };
            if size.iter().any(|side| !(1..=1 << 20).contains(side)) {
                return Err(format!("it claims to be {}x{}", size[0], size[1]).into());
            }
            Ok(Self { path, bytes, format, size, frames, revision })
        };
        inspect().map_err(|cause| unreadable(path, cause))
    }

    /// Refuses what cannot be one [`Picture`].
    pub(super) fn still(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let encoded = Self::new(path, bytes)?;
        check_size(encoded.size).map_err(|cause| unreadable(path, cause.into()))?;
        if encoded.frames > 1 {
            return Err(unreadable(path, format!("it is an animation of {} frames", encoded.frames).into()));
        }
        Ok(encoded)
    }

    /// The pixels as they are stored.
    pub fn decode(self) -> Result<Decoded> {
        self.reserve(8)?;
        let shallow = |picture| Decoded { picture, deep: None, revision: None };
        match self.format {
            #[cfg(feature = "exr")]
            Some(ImageFormat::OpenExr) => exr::decode(self.bytes, self.size).map(shallow),
            Some(ImageFormat::Hdr) => self.decode_hdr().map(|radiance| {
                let pixels = radiance.into_iter().map(|[red, green, blue]| encode_srgb([red, green, blue, 1.0]));
                shallow(Picture::from_parts(self.size, pixels.collect()))
            }),
            Some(ImageFormat::Gif) => decode_gif(self.bytes, self.size).map(shallow),
            Some(format) => self.decode_with_image_crate(format),
            #[cfg(feature = "ktx2")]
            None => ktx::decode(self.bytes, self.size).map(shallow),
            #[cfg(not(feature = "ktx2"))]
            None => unreachable!("it was refused"),
        }
        .map_err(|cause| unreadable(self.path, cause))
    }

    /// Upright and in sRGB.
    pub fn decode_photograph(self) -> Result<Decoded> {
        self.decode_upright().map(Decoded::in_srgb)
    }

    fn decode_upright(self) -> Result<(Decoded, Option<ColorSpace>)> {
        let Presentation { orientation, color_space } = Presentation::of(self.bytes, self.format);
        Ok((self.decode()?.turned(orientation), color_space))
    }

    /// Its upright size, and its pixels in linear light, with nothing clamped. Alpha is passed over.
    pub fn decode_radiance(self) -> Result<([u32; 2], Vec<[f32; 3]>)> {
        self.reserve(32)?;
        let has_floats = || {
            let color = reader(self.bytes, ImageFormat::Tiff).into_decoder().map(|decoder| decoder.color_type());
            matches!(color, Ok(ColorType::Rgb32F | ColorType::Rgba32F))
        };
        let radiance = match self.format {
            #[cfg(feature = "exr")]
            Some(ImageFormat::OpenExr) => exr::radiance(self.bytes),
            Some(ImageFormat::Hdr) => self.decode_hdr(),
            Some(ImageFormat::Tiff) if has_floats() => {
                self.decoder(ImageFormat::Tiff).and_then(|decoder| Ok(floats(DynamicImage::from_decoder(decoder)?)))
            }
            _ => return self.decode_photograph().map(|photograph| (photograph.picture.size, photograph.radiance())),
        };
        Ok((self.size, radiance.map_err(|cause| unreadable(self.path, cause))?))
    }

    fn reserve(&self, bytes_per_pixel: usize) -> Result<()> {
        memory::reserve_each(self.size[0] as usize * self.size[1] as usize, bytes_per_pixel)
    }

    fn decode_hdr(&self) -> std::result::Result<Vec<[f32; 3]>, Fault> {
        Ok(floats(DynamicImage::from_decoder(HdrDecoder::new_nonstrict(self.bytes)?)?))
    }

    fn decoder(&self, format: ImageFormat) -> std::result::Result<impl ImageDecoder + 'a, Fault> {
        let mut reader = reader(self.bytes, format);
        if format == ImageFormat::Tiff {
            // Its tiles and tables state sizes of their own. This is room for float pixels three times over.
            let mut limits = image::Limits::no_limits();
            limits.max_alloc = Some(48 * u64::from(self.size[0]) * u64::from(self.size[1]) + (16 << 20));
            reader.limits(limits);
        }
        Ok(reader.into_decoder()?)
    }

    fn decode_with_image_crate(&self, format: ImageFormat) -> std::result::Result<Decoded, Fault> {
        let decoder = self.decoder(format)?;
        if decoder.color_type() == ColorType::Rgb8 {
            let picture = Picture { size: self.size, pixels: read_rgb(decoder)? };
            return Ok(Decoded { picture, deep: None, revision: self.revision });
        }
        let mut image = DynamicImage::from_decoder(decoder)?;
        if format == ImageFormat::Tga && !tga_has_alpha(self.bytes) {
            image.as_mut_rgba8().into_iter().flat_map(|image| image.pixels_mut()).for_each(|pixel| pixel[3] = u8::MAX);
        }
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        let deep = is_deep.then(|| image.to_rgba16().as_chunks().0.to_vec());
        let size = [image.width(), image.height()];
        let pixels = bytemuck::try_cast_vec(image.into_rgba8().into_raw())
            .unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(Decoded { picture: Picture { size, pixels }, deep, revision: self.revision })
    }
}

pub(super) fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // The caller's check on the size bounds the memory.
    reader.no_limits();
    reader
}

/// Most textures. They are decoded into the memory that they will keep, and spread out there from the end.
fn read_rgb(decoder: impl ImageDecoder) -> std::result::Result<Vec<[u8; 4]>, Fault> {
    const RUN: usize = 1 << 10;
    let count = usize::try_from(decoder.total_bytes())? / 3;
    let mut pixels = vec![[0; 4]; count];
    decoder.read_image(&mut pixels.as_flattened_mut()[..3 * count])?;
    let mut packed = [0; 3 * RUN + 1];
    for first in (0..count).step_by(RUN).rev() {
        let length = RUN.min(count - first);
        packed[..3 * length].copy_from_slice(&pixels.as_flattened()[3 * first..][..3 * length]);
        for (pixel, bytes) in pixels[first..first + length].iter_mut().zip(packed.windows(4).step_by(3)) {
            *pixel =
                (bytemuck::pod_read_unaligned::<u32>(bytes) | u32::from_ne_bytes([0, 0, 0, u8::MAX])).to_ne_bytes();
        }
    }
    Ok(pixels)
}

fn floats(image: DynamicImage) -> Vec<[f32; 3]> {
    image.into_rgb32f().as_chunks().0.to_vec()
}

fn unreadable(path: &Path, cause: Fault) -> Error {
    Error::malformed(path, None, format_args!("is not a readable picture: {cause}"))
}

/// Also makes sure that the file reaches its last chunk: the decoder stops after the last pixel.
fn png_frames_and_revision(bytes: &[u8]) -> std::result::Result<(u32, Option<u32>), Fault> {
    const LAST_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
    memchr::memmem::rfind(bytes, LAST_CHUNK).ok_or("it is cut short")?;
    let header = png::Decoder::new(Cursor::new(bytes)).read_info()?;
    let text = header.info().uncompressed_latin1_text.iter().find(|text| text.keyword == REVISION_KEYWORD);
    Ok((
        header.info().animation_control.map_or(1, |control| control.num_frames),
        text.and_then(|text| text.text.parse().ok()),
    ))
}

/// Whether the first picture's segments lead to its end marker. The decoder would fill in what is missing.
///
/// Markers also turn up in a thumbnail before the picture, and in the video that phones put after it.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    while let Some(start) = memchr::memchr(0xff, bytes) {
        bytes = &bytes[start + 1..];
        match *bytes {
            [0xd9, ..] => return true,
            // Stuffing, fill, and the markers that have no length.
            [0x00 | 0x01 | 0xd0..=0xd8 | 0xff, ..] => {}
            [_, high, low, ..] => {
                bytes = bytes.get(1 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            _ => break,
        }
    }
    false
}

/// The image descriptor's low bits count the bits of alpha. With none, a fourth byte is padding.
fn tga_has_alpha(bytes: &[u8]) -> bool {
    bytes.get(17).is_some_and(|descriptor| descriptor & 0xf != 0)
}

/// The first frame, on a clear canvas.
fn decode_gif(bytes: &[u8], size: [u32; 2]) -> std::result::Result<Picture, Fault> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(bytes)?;
    let frame = decoder.next_frame_info()?.ok_or("it has no frame")?;
    let [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(usize::from);
    let mut frame = vec![[0; 4]; width * height];
    decoder.read_into_buffer(frame.as_flattened_mut())?;
    let mut pixels = vec![[0; 4]; size[0] as usize * size[1] as usize];
    for (row, drawn) in pixels.chunks_mut(size[0] as usize).skip(top).zip(frame.chunks(width.max(1))) {
        row[left..left + width].copy_from_slice(drawn);
    }
    Ok(Picture { size, pixels })
}
