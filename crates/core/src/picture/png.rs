//! Writing PNG.

use std::io::{self, Write};

use super::{PICTURE_REVISION, Picture};

/// The keyword of the text chunk that holds the picture revision.
pub(super) const REVISION_KEYWORD: &str = "softshade picture revision";

pub(super) fn write(picture: &Picture, writer: impl Write) -> io::Result<()> {
    let [width, height] = picture.size;
    let opaque = picture.is_opaque();
    let mut encoder = png::Encoder::new(writer, width, height);
    encoder.set_color(if opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    // The next level up takes twenty times as long, which is many times the frame itself.
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Paeth);
    encoder.add_text_chunk(REVISION_KEYWORD.into(), PICTURE_REVISION.to_string())?;

    let mut file = encoder.write_header()?;
    let mut stream = file.stream_writer_with_size(1 << 18)?;
    let mut without_alpha = vec![0; 3 * width as usize + 1];
    for row in picture.pixels.chunks(width as usize) {
        if opaque {
            // Each pixel's alpha is overwritten by the next one's red.
            row.iter().enumerate().for_each(|(nth, pixel)| without_alpha[3 * nth..][..4].copy_from_slice(pixel));
            stream.write_all(&without_alpha[..3 * row.len()])?;
        } else {
            stream.write_all(row.as_flattened())?;
        }
    }
    stream.finish()?;
    Ok(file.finish()?)
}
