//! Writing PNG, in strips that are filtered and compressed side by side.

use std::io::{self, Write};

use super::{PICTURE_REVISION, Picture};
use crate::parallel;

/// The keyword of the text chunk that holds the picture revision.
pub(super) const REVISION_KEYWORD: &str = "softshade picture revision";

/// In pixels. It does not depend on the threads, and so neither does the file.
const STRIP: usize = 1 << 16;
/// So many are held at once.
const STRIPS_IN_HAND: usize = 256;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// Adler-32's modulus.
const PRIME: u64 = 65521;

pub(super) fn write(picture: &Picture, writer: impl Write) -> io::Result<()> {
    let [width, height] = picture.size;
    let channels = if picture.is_opaque() { 3 } else { 4 };
    let mut encoder = png::Encoder::new(writer, width, height);
    encoder.set_color(if channels == 3 { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.add_text_chunk(REVISION_KEYWORD.into(), PICTURE_REVISION.to_string())?;
    let mut file = encoder.write_header()?;

    let (rows, height) = (STRIP.div_ceil(width as usize), height as usize);
    let (strips, mut checksum) = (Vec::from_iter((0..height).step_by(rows)), 1);
    for tops in strips.chunks(STRIPS_IN_HAND) {
        for strip in parallel::map(tops, |&top| Strip::new(picture, channels, top..height.min(top + rows))) {
            let Strip { mut bytes, rows, checksum: own } = strip?;
            checksum = join_checksums(checksum, own, rows.len() * (1 + channels * width as usize));
            bytes.extend(checksum.to_be_bytes().into_iter().filter(|_| rows.end == height));
            file.write_chunk(png::chunk::IDAT, &bytes[if rows.start == 0 { 0 } else { ZLIB_HEADER.len() }..])?;
        }
    }
    Ok(file.finish()?)
}

struct Strip {
    rows: std::ops::Range<usize>,
    /// A zlib stream without its checksum. The next strip's blocks can follow it.
    bytes: Vec<u8>,
    checksum: u32,
}

impl Strip {
    /// The next level of compression takes twenty times as long, which is many times the frame itself.
    fn new(picture: &Picture, channels: usize, rows: std::ops::Range<usize>) -> io::Result<Self> {
        const PAETH: u8 = 4;
        let (width, mut compressor) = (picture.size[0] as usize, fdeflate::Compressor::new(Vec::new())?);
        // Each with a pixel of zeros before it, and a spare byte after.
        let [mut above, mut row] = [(); 2].map(|()| vec![0; channels * (width + 1) + 1]);
        let mut filtered = vec![PAETH; 1 + channels * width];
        for y in rows.start.saturating_sub(1)..rows.end {
            let pixels = &picture.pixels[y * width..][..width];
            match channels {
                // Each pixel's alpha is overwritten by the next one's red.
                3 => (1..).zip(pixels).for_each(|(nth, pixel)| row[3 * nth..][..4].copy_from_slice(pixel)),
                _ => row[4..][..4 * width].copy_from_slice(pixels.as_flattened()),
            }
            if y >= rows.start {
                filter(&mut filtered[1..], [&row[channels..], &row, &above[channels..], &above]);
                compressor.write_data(&filtered)?;
            }
            std::mem::swap(&mut above, &mut row);
        }
        let mut bytes = compressor.finish()?;
        let checksum = bytes.drain(bytes.len() - 4..).fold(0, |sum, byte| sum << 8 | u32::from(byte));
        if rows.end < picture.size[1] as usize {
            // fdeflate writes one block, whose last bit is set. It is marked as not final, and an empty stored block
            // brings the stream to a whole byte. That one's header is three zeros, which may fit in the padding.
            bytes[ZLIB_HEADER.len()] &= !1;
            let fits = bytes[bytes.len() - 1].leading_zeros() >= 3;
            bytes.extend(&[0, 0, 0, 0xff, 0xff][usize::from(fits)..]);
        }
        Ok(Self { rows, bytes, checksum })
    }
}

/// Paeth's filter: each byte, less the neighbour that is nearest to left + above - corner.
fn filter(filtered: &mut [u8], sources: [&[u8]; 4]) {
    let [own, left, above, corner] = sources.map(|bytes| &bytes[..filtered.len()]);
    for (nth, filtered) in filtered.iter_mut().enumerate() {
        let (left, above, corner) = (left[nth], above[nth], corner[nth]);
        // In bytes throughout, so that it is compiled to wide vectors. Unless the corner lies between the other two,
        // it is the farthest.
        let (to_left, to_above) = (above.abs_diff(corner), left.abs_diff(corner));
        let to_corner = if (left < corner) == (corner < above) { to_left.abs_diff(to_above) } else { u8::MAX };
        let other = if to_above <= to_corner { above } else { corner };
        *filtered = own[nth].wrapping_sub(if to_left <= to_above.min(to_corner) { left } else { other });
    }
}

/// The Adler-32 of two runs of bytes, from those of each and the second's length.
fn join_checksums(first: u32, second: u32, length: usize) -> u32 {
    let [(sum, sums), (next_sum, next_sums)] =
        [first, second].map(|both| (u64::from(both & 0xffff), u64::from(both >> 16)));
    let carried = sum + PRIME - 1;
    ((((sums + next_sums + carried * (length as u64 % PRIME)) % PRIME) << 16) | ((carried + next_sum) % PRIME)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_join_into_one_sound_stream() {
        let mut random = fastrand::Rng::with_seed(1);
        // Forty strips end on every bit of a byte.
        for (size, opaque) in [([1, 1], true), ([3, 50_000], false), ([16_384, 160], true), ([257, 600], false)] {
            let mut pixel = |_| [0, 1, 2, 3].map(|part| if part == 3 && opaque { 255 } else { random.u8(..) & 0xe3 });
            let (picture, mut file) =
                (Picture::from_parts(size, (0..size[0] * size[1]).map(&mut pixel).collect()), Vec::new());
            write(&picture, &mut file).unwrap();
            let mut options = png::DecodeOptions::default();
            options.set_ignore_adler32(false);
            let mut reader = png::Decoder::new_with_options(io::Cursor::new(file), options).read_info().unwrap();
            let mut decoded = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut decoded).unwrap();
            let channels = if opaque { 3 } else { 4 };
            assert!(decoded.chunks(channels).eq(picture.pixels.iter().map(|pixel| &pixel[..channels])), "{size:?}");
        }
    }
}
