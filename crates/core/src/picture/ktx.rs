//! KTX2 textures in the two Basis Universal codings that glTF allows. Only the largest level is read.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ktx2::{ColorModel, Reader, SupercompressionScheme};

use super::Picture;

type Fault = Box<dyn std::error::Error>;

const DAMAGED: &str = "its Basis Universal data is damaged";

/// Also holds the other sizes in the header to this one, as the transcoder believes them.
pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let file = Reader::new(bytes).map_err(|cause| format!("its KTX2 header is damaged: {cause}"))?;
    let header = file.header();
    if !matches!(file.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC)) {
        return Err("it is a KTX2 in neither ETC1S nor UASTC; encode it as one of those, or use PNG".into());
    }
    if header.pixel_depth > 0 || header.layer_count > 1 || header.face_count > 1 {
        return Err("it is a KTX2 volume, array or cube map".into());
    }
    let size = [header.pixel_width, header.pixel_height];
    let blocks = size.map(|side| u64::from(side.div_ceil(4)));
    let unpacked = file.levels().next().map(|level| level.uncompressed_byte_length);
    let is_packed = header.supercompression_scheme == Some(SupercompressionScheme::Zstandard);
    if is_packed && unpacked != (blocks[0] * blocks[1]).checked_mul(16) {
        return Err(DAMAGED.into());
    }
    Ok(size)
}

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Picture, Fault> {
    let mut pixels = vec![[0; 4]; size[0] as usize * size[1] as usize];
    Transcoder::new(bytes)
        .and_then(|file| file.transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, pixels.as_flattened_mut()))
        .map_err(|_| DAMAGED)?;
    if keeps_green_in_alpha(&Reader::new(bytes)?) {
        pixels.iter_mut().for_each(|pixel| *pixel = [pixel[0], pixel[3], 0, u8::MAX]);
    }
    Ok(Picture::from_parts(size, pixels))
}

/// Two unrelated channels compress better so. Grey with alpha is stored alike, but comes with a swizzle.
fn keeps_green_in_alpha(file: &Reader<&[u8]>) -> bool {
    const ETC1S_GGG: u8 = 4;
    const UASTC_RRRG: u8 = 5;
    let mut samples = file.basic_dfd().into_iter().flat_map(|format| &format.sample_information);
    let channel = if file.color_model() == Some(ColorModel::ETC1S) { ETC1S_GGG } else { UASTC_RRRG };
    samples.any(|sample| sample.channel_type == channel)
        && !file.key_value_data().any(|(key, value)| key == "KTXswizzle" && value.starts_with(b"rrr"))
}
