//! OpenEXR pictures, whose linear light becomes sRGB.

use std::error::Error;
use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2, read};

use super::color::encode_srgb;
use super::{Picture, unit_range};

/// Sixteen float channels. Every channel is unpacked, and only pixels are held against the limits.
const MOST_BYTES_PER_PIXEL: usize = 64;

/// Of the first layer that is not deep.
pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Box<dyn Error>> {
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    let header = headers.iter().find(|header| !header.deep).ok_or("it holds only deep data")?;
    if !["R", "G", "B", "Y"].into_iter().any(|name| header.channels.find_index_of_channel(&Text::from(name)).is_some())
    {
        return Err("it has no channel R, G, B or Y".into());
    }
    if header.channels.bytes_per_pixel > MOST_BYTES_PER_PIXEL {
        return Err(format!("it has {} channels; save the colour alone", header.channels.list.len()).into());
    }
    Ok([header.layer_size.width().try_into()?, header.layer_size.height().try_into()?])
}

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Picture, Box<dyn Error>> {
    let pixels = read_pixels(bytes, size, |[red, green, blue, alpha]| {
        // EXR's alpha is premultiplied.
        let alpha = unit_range(alpha);
        let divisor = if alpha > 0.0 { alpha } else { 1.0 };
        encode_srgb([red / divisor, green / divisor, blue / divisor, alpha])
    });
    Ok(Picture::from_parts(size, pixels?))
}

/// `convert` is given red, green, blue and alpha as they are stored.
pub(super) fn read_pixels<T: Copy + Default + 'static>(
    bytes: &[u8],
    size: [u32; 2],
    convert: fn([f32; 4]) -> T,
) -> Result<Vec<T>, Box<dyn Error>> {
    let width = size[0] as usize;
    let store = move |pixels: &mut Vec<T>, place: Vec2<usize>, (r, g, b, y, alpha): (f32, f32, f32, f32, f32)| {
        let [r, g, b] = [r, g, b].map(|part| if part.is_nan() { y } else { part });
        pixels[place.y() * width + place.x()] = convert([r, g, b, alpha]);
    };
    let channels = read().no_deep_data().largest_resolution_level().specific_channels();
    // NaN marks a missing colour, for which the luminance stands in.
    let channels = channels.optional("R", f32::NAN).optional("G", f32::NAN).optional("B", f32::NAN);
    let image = channels
        .optional("Y", 0.0)
        .optional("A", 1.0)
        .collect_pixels(|size, _| vec![T::default(); size.area()], store)
        .first_valid_layer()
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes))?;
    Ok(image.layer_data.channel_data.pixels)
}
