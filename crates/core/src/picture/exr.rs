//! OpenEXR pictures, whose linear light becomes sRGB, and float outputs as OpenEXR files.

use std::error::Error;
use std::io::{self, Cursor, Write};

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::header::Header;
use exr::prelude::{Encoding, Image, MetaData, SampleType, SpecificChannels, Text, Vec2, WritableImage, f16};
use glam::{Mat3, Vec3};

use super::array::{Array, floats};
use super::color::encode_srgb;
use super::color_space::to_srgb;
use super::{Picture, unit_range};

/// The channels of a picture, among a file's other layers and passes.
struct Layer {
    /// The part of the file that holds it, and that one's header.
    part: usize,
    header: Header,
    /// The places of red, green, blue and alpha among the part's channels.
    channels: [Option<usize>; 4],
}

impl Layer {
    /// The unnamed layer, or else the one that is named as a finished picture is, or else the first with colour.
    fn find(bytes: &[u8]) -> Result<Self, Box<dyn Error>> {
        const FINISHED: [&str; 5] = ["composite", "combined", "beauty", "rgb", "color"];
        let headers = MetaData::read_from_buffered(bytes, false)?.headers;
        let flat = headers.iter().enumerate().filter(|(_, header)| !header.deep);
        let names = |header: &Header| Vec::from_iter(header.channels.list.iter().map(|it| it.name.to_string()));
        let channels = flat.flat_map(|(part, header)| names(header).into_iter().map(move |name| (part, name)));
        let candidates = channels.filter_map(|(part, name)| {
            let (layer, channel) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
            let wanted = match channel {
                "R" | "G" | "B" => ["R", "G", "B", "A"],
                "r" | "g" | "b" => ["r", "g", "b", "a"],
                "red" | "green" | "blue" => ["red", "green", "blue", "alpha"],
                "Y" => ["Y", "Y", "Y", "A"],
                _ => return None,
            };
            let title = headers[part].own_attributes.layer_name.as_ref().map(Text::to_string).unwrap_or_default();
            let title = (title + layer).to_lowercase();
            let finished = FINISHED.iter().position(|word| title.contains(word)).unwrap_or(FINISHED.len());
            // Y is luminance, but beside colours it is more often part of a vector.
            Some(((channel == "Y", !layer.is_empty(), finished), part, wanted.map(|name| format!("{layer}{name}"))))
        });
        let (_, part, wanted) =
            candidates.min_by_key(|&(rank, ..)| rank).ok_or("it has no flat channel R, G, B or Y")?;
        let held = names(&headers[part]);
        let channels = wanted.map(|wanted| held.iter().position(|name| *name == wanted));
        Ok(Self { part, header: headers[part].clone(), channels })
    }
}

pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Box<dyn Error>> {
    let Layer { header, .. } = Layer::find(bytes)?;
    // Every channel is unpacked, a block at a time, and only pixels are held against the limits. So a block may take
    // as much as sixteen float channels of the whole picture, or 64 MiB, and there may be 256 such channels.
    let room = header.layer_size.area().saturating_mul(64).max(64 << 20);
    if header.channels.bytes_per_pixel > 1024 || header.max_block_byte_size() > room {
        return Err(format!("it has {} channels; save the colour alone", header.channels.list.len()).into());
    }
    Ok([header.layer_size.width().try_into()?, header.layer_size.height().try_into()?])
}

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Picture, Box<dyn Error>> {
    let pixels = read_pixels(bytes, &Layer::find(bytes)?, |[red, green, blue, alpha]| {
        // EXR's alpha is premultiplied.
        let alpha = unit_range(alpha);
        let divisor = if alpha > 0.0 { alpha } else { 1.0 };
        encode_srgb([red / divisor, green / divisor, blue / divisor, alpha])
    });
    Ok(Picture::from_parts(size, pixels?))
}

/// In sRGB's primaries.
pub(super) fn radiance(bytes: &[u8]) -> Result<Vec<[f32; 3]>, Box<dyn Error>> {
    let layer = Layer::find(bytes)?;
    let mut radiance = read_pixels(bytes, &layer, |[red, green, blue, _]| [red, green, blue])?;
    let matrix = layer.header.shared_attributes.chromaticities.map(|stated| {
        to_srgb([stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x.into(), y.into()]))
    });
    if let Some(matrix) = matrix.filter(|&matrix| matrix != Mat3::IDENTITY) {
        // Mixed with the others, an infinite part would become NaN.
        let finite = radiance.iter_mut().filter(|pixel| Vec3::from(**pixel).is_finite());
        finite.for_each(|pixel| *pixel = (matrix * Vec3::from(*pixel)).into());
    }
    Ok(radiance)
}

/// `convert` is given red, green, blue and alpha as they are stored.
fn read_pixels<T: Copy + Default>(
    bytes: &[u8],
    &Layer { part, ref header, channels }: &Layer,
    convert: fn([f32; 4]) -> T,
) -> Result<Vec<T>, Box<dyn Error>> {
    let (width, mut pixels) = (header.layer_size.width(), vec![T::default(); header.layer_size.area()]);
    let file = exr::block::read(Cursor::new(bytes), false)?;
    let chunks = file.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
    for block in chunks.sequential_decompressor(false) {
        let block = block?;
        let (Vec2(left, top), size) = (block.index.pixel_position, block.index.pixel_size);
        let is_inside = left + size.width() <= width && top + size.height() <= header.layer_size.height();
        if block.index.layer != part || !is_inside || block.data.len() != size.area() * header.channels.bytes_per_pixel
        {
            return Err("a block of its pixels is out of place".into());
        }
        let mut stored = vec![[0.0, 0.0, 0.0, 1.0]; size.area()];
        for line in block.lines(&header.channels) {
            let (channel, row) = (line.location.channel, line.location.position.y() - top);
            for nth in (0..4).filter(|&nth| channels[nth] == Some(channel)) {
                let values = samples(&line, header.channels.list[channel].sample_type)?;
                stored[row * size.width()..].iter_mut().zip(values).for_each(|(pixel, value)| pixel[nth] = value);
            }
        }
        for (row, stored) in pixels.chunks_mut(width).skip(top).zip(stored.chunks(size.width().max(1))) {
            row[left..].iter_mut().zip(stored).for_each(|(pixel, &stored)| *pixel = convert(stored));
        }
    }
    Ok(pixels)
}

fn samples(line: &LineRef<'_>, kind: SampleType) -> exr::error::Result<Vec<f32>> {
    match kind {
        SampleType::F16 => line.read_samples().map(|sample| sample.map(f16::to_f32)).collect(),
        SampleType::F32 => line.read_samples().collect(),
        SampleType::U32 => line.read_samples().map(|sample| sample.map(|whole: u32| whole as f32)).collect(),
    }
}

impl Array<'_> {
    /// For floats alone.
    pub(crate) fn write_exr(&self, file: &mut dyn Write) -> io::Result<()> {
        let (size, stride) = ((self.size[0] as usize, self.size[1] as usize), 4 * self.channels);
        let pixel = |place: Vec2<usize>| &self.bytes[(place.y() * size.0 + place.x()) * stride..][..stride];
        let at = |place| floats::<3>(pixel(place));
        let mut bytes = Cursor::new(Vec::new());
        let written = if self.channels == 1 {
            // Compositors look for Z. OpenCV reads only colour, and Y is grey.
            let both = |place| (at(place)[0], at(place)[0]);
            let channels = SpecificChannels::build().with_channel("Y").with_channel("Z").with_pixel_fn(both);
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels).write().to_buffered(&mut bytes)
        } else if self.channels == 4 {
            // EXR's alpha is premultiplied.
            let channels = SpecificChannels::rgba(|place: Vec2<usize>| {
                let [red, green, blue, alpha] = floats(pixel(place));
                (red * alpha, green * alpha, blue * alpha, alpha)
            });
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels).write().to_buffered(&mut bytes)
        } else {
            let channels = SpecificChannels::rgb(|place| <(f32, f32, f32)>::from(at(place)));
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels).write().to_buffered(&mut bytes)
        };
        written.map_err(io::Error::other)?;
        file.write_all(bytes.get_ref())
    }
}
