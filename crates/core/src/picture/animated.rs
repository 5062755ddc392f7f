//! Frames into one looping APNG or GIF.

use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use color_quant::NeuQuant;

use super::png::REVISION_KEYWORD;
use super::{PICTURE_REVISION, Picture};
use crate::error::{Error, Result, require};
use crate::parallel;

/// The kinds of [`AnimatedPicture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnimatedFormat {
    /// Exact, with alpha.
    Apng,
    /// One palette of 255 colours, and each pixel opaque or clear.
    Gif,
}

/// A looping picture in the making. Frames are compressed as they come, and only the file's bytes are kept.
///
/// ```
/// use softshade::{AnimatedFormat, AnimatedPicture, Picture};
///
/// let frames = [Picture::new([32, 24])?, Picture::new([32, 24])?];
/// let bytes = AnimatedPicture::encode(AnimatedFormat::Gif, &frames, 25)?;
/// assert!(bytes.starts_with(b"GIF89a"));
/// # Ok::<(), softshade::Error>(())
/// ```
pub struct AnimatedPicture {
    encoder: Encoder,
    size: [u32; 2],
    frames: usize,
    added: usize,
}

enum Encoder {
    Apng(png::Writer<SharedBytes>, SharedBytes),
    Gif { encoder: gif::Encoder<Vec<u8>>, palette: Box<Palette>, rate: Rate },
}

impl AnimatedPicture {
    /// The most frames a second. Viewers slow down a GIF that is any faster.
    pub const MAX_FPS: u16 = 50;
    /// The fewest.
    pub const MIN_FPS: f64 = 0.01;

    /// Begins a picture of so many frames, at so many a second. `peek` gives the frame of a number, from 0: the
    /// first sets the size, and a GIF learns its palette from a few. They must still be [added](Self::add).
    ///
    /// # Errors
    /// Those of `peek`; or if there is no frame, or `fps` is not from 0.01 to 50.
    pub fn new<E: From<Error>>(
        format: AnimatedFormat,
        frames: usize,
        fps: impl Into<f64>,
        mut peek: impl FnMut(usize) -> std::result::Result<Picture, E>,
    ) -> std::result::Result<Self, E> {
        require((1..=u32::MAX as usize).contains(&frames), "an animation", "must have from 1 to 4294967295 frames")?;
        let rate = Rate::new(fps.into())?;
        let first = peek(0)?;
        let size = first.size();
        let encoder = match format {
            AnimatedFormat::Apng => Encoder::apng(size, frames as u32, rate).map_err(unencodable)?,
            AnimatedFormat::Gif => {
                let others = (0..frames).step_by(frames.div_ceil(4)).skip(1).map(peek);
                let palette = Palette::new(first.pixel(0, 0), [Ok(first)].into_iter().chain(others))?;
                Encoder::gif(size, palette, rate).map_err(unencodable)?
            }
        };
        Ok(Self { encoder, size, frames, added: 0 })
    }

    /// The file's bytes, from frames that are all in memory.
    ///
    /// # Errors
    /// As for [`new`](Self::new) and [`add`](Self::add).
    pub fn encode(format: AnimatedFormat, frames: &[Picture], fps: impl Into<f64>) -> Result<Vec<u8>> {
        let mut animated = Self::new(format, frames.len(), fps, |nth| Ok::<_, Error>(frames[nth].clone()))?;
        frames.iter().try_for_each(|frame| animated.add(frame))?;
        animated.finish()
    }

    /// Adds the next frame.
    ///
    /// # Errors
    /// If it has another size than the first, or is one too many.
    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        require(picture.size() == self.size, "an animation", "must have frames of one size")?;
        self.require_frames(self.added < self.frames, self.added + 1)?;
        match &mut self.encoder {
            Encoder::Apng(writer, _) => {
                writer.write_image_data(picture.pixels().as_flattened()).map_err(unencodable)?
            }
            Encoder::Gif { encoder, palette, rate } => {
                let [width, height] = picture.size().map(|side| side as u16);
                let indices = parallel::from_fn(picture.pixels().len(), |nth| palette.index(dithered(picture, nth)));
                let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(Palette::CLEAR));
                // A GIF counts in hundredths of a second. Rounding the time, not the delay, keeps the pace.
                let time = |frames: usize| 100 * frames as u64 * u64::from(rate.seconds) / u64::from(rate.frames);
                frame.delay = (time(self.added + 1) - time(self.added)) as u16;
                frame.dispose = gif::DisposalMethod::Background;
                encoder.write_frame(&frame).map_err(unencodable)?;
            }
        }
        self.added += 1;
        Ok(())
    }

    /// The file's bytes, as for [`write_whole`](crate::output::write_whole).
    ///
    /// # Errors
    /// If a frame is missing.
    pub fn finish(self) -> Result<Vec<u8>> {
        self.require_frames(self.added == self.frames, self.added)?;
        match self.encoder {
            Encoder::Apng(writer, bytes) => writer.finish().map(|()| bytes.with(std::mem::take)).map_err(unencodable),
            Encoder::Gif { encoder, .. } => encoder.into_inner().map_err(unencodable),
        }
    }

    fn require_frames(&self, holds: bool, given: usize) -> Result<()> {
        require(holds, "an animation", format_args!("of {} frames was given {given}", self.frames))
    }
}

impl fmt::Debug for AnimatedPicture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnimatedPicture")
            .field("size", &self.size)
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}

fn unencodable(cause: impl fmt::Display) -> Error {
    Error::invalid("an animation", format_args!("cannot be encoded: {cause}"))
}

impl Encoder {
    fn apng([width, height]: [u32; 2], frames: u32, rate: Rate) -> std::result::Result<Self, png::EncodingError> {
        let bytes = SharedBytes::default();
        let mut encoder = png::Encoder::new(bytes.clone(), width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.add_text_chunk(REVISION_KEYWORD.into(), PICTURE_REVISION.to_string())?;
        encoder.set_animated(frames, 0)?;
        encoder.set_frame_delay(rate.seconds, rate.frames)?;
        Ok(Self::Apng(encoder.write_header()?, bytes))
    }

    fn gif([width, height]: [u32; 2], palette: Palette, rate: Rate) -> std::result::Result<Self, gif::EncodingError> {
        let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &palette.colors())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self::Gif { encoder, palette: Box::new(palette), rate })
    }
}

/// So many frames in so many seconds, as an APNG states it.
#[derive(Clone, Copy)]
struct Rate {
    frames: u16,
    seconds: u16,
}

impl Rate {
    /// The nearest, in lowest terms. 1,001 seconds hold 23.976 and 30000/1001 exactly, and their frames fit 16 bits.
    fn new(fps: f64) -> Result<Self> {
        let (least, most) = (AnimatedPicture::MIN_FPS, AnimatedPicture::MAX_FPS);
        require(
            (least..=most.into()).contains(&fps),
            "fps",
            format_args!("must be from {least} to {most}, not {fps}"),
        )?;
        let in_seconds = |seconds: u16| Self { frames: (fps * f64::from(seconds)).round() as u16, seconds };
        let error = |rate: Self| (f64::from(rate.frames) / f64::from(rate.seconds) - fps).abs();
        Ok((2..=1001)
            .map(in_seconds)
            .fold(in_seconds(1), |best, rate| if error(rate) < error(best) { rate } else { best }))
    }
}

/// One for all frames, so that nothing flickers. The background is kept exactly, and takes one colour
/// however much of the picture it fills.
struct Palette {
    background: [u8; 4],
    learned: NeuQuant,
}

impl Palette {
    const BACKGROUND: u8 = 254;
    const CLEAR: u8 = 255;

    fn new<E>(
        background: [u8; 4],
        frames: impl Iterator<Item = std::result::Result<Picture, E>>,
    ) -> std::result::Result<Self, E> {
        const PIXELS_PER_FRAME: usize = 1 << 16;
        let mut samples = Vec::new();
        for frame in frames {
            let frame = frame?;
            let pixels = || (0..frame.pixels().len()).map(|nth| dithered(&frame, nth));
            let shown = || pixels().filter(|&pixel| pixel != background && !is_clear(pixel));
            let step = shown().count().div_ceil(PIXELS_PER_FRAME).max(1);
            samples.extend(shown().step_by(step).map(|[red, green, blue, _]| [red, green, blue, u8::MAX]));
        }
        // It learns badly from few pixels.
        let samples = samples.repeat(PIXELS_PER_FRAME.div_ceil(samples.len().max(1)));
        Ok(Self { background, learned: NeuQuant::new(1, Self::BACKGROUND.into(), samples.as_flattened()) })
    }

    fn colors(&self) -> Vec<u8> {
        [&self.learned.color_map_rgb(), &self.background[..3], &self.background[..3]].concat()
    }

    fn index(&self, pixel @ [red, green, blue, _]: [u8; 4]) -> u8 {
        match pixel {
            _ if is_clear(pixel) => Self::CLEAR,
            _ if pixel == self.background => Self::BACKGROUND,
            _ => self.learned.index_of(&[red, green, blue, u8::MAX]) as u8,
        }
    }
}

/// A shadow is black with an alpha. It becomes grey dots in Bayer's pattern, which darken a white page as much: their share
/// of the pixels and their darkness are each the alpha's root.
fn dithered(picture: &Picture, nth: usize) -> [u8; 4] {
    let [0, 0, 0, alpha @ 1..=u8::MAX] = picture.pixels()[nth] else { return picture.pixels()[nth] };
    let (x, y) = (nth % picture.size()[0] as usize, nth / picture.size()[0] as usize);
    let rank = (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1);
    let root = (255 * usize::from(alpha)).isqrt();
    let grey = u8::MAX - root as u8;
    [grey, grey, grey, if root > 4 * rank + 2 { u8::MAX } else { 0 }]
}

/// A GIF's pixel is opaque or not there at all.
fn is_clear([.., alpha]: [u8; 4]) -> bool {
    alpha < 128
}

/// The PNG writer keeps what it is given to write to.
#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl SharedBytes {
    fn with<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
