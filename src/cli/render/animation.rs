//! Frames into one looping APNG or GIF.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use anyhow::Result;
use color_quant::NeuQuant;
use softshade::{PICTURE_REVISION, Picture};

#[derive(Clone, Copy)]
pub enum Container {
    Apng,
    Gif,
}

/// Frames are compressed as they come, and only the file's bytes are kept.
pub enum Animation {
    Apng(png::Writer<Shared>, Shared),
    Gif { encoder: gif::Encoder<Vec<u8>>, palette: Box<Palette>, fps: u16, frames: u32 },
}

impl Animation {
    /// It looks at a few of the frames first.
    pub fn new(
        container: Container,
        count: usize,
        fps: u16,
        frame: &mut dyn FnMut(usize) -> Result<Picture>,
    ) -> Result<Self> {
        let first = frame(0)?;
        let [width, height] = first.size();
        if let Container::Apng = container {
            let bytes = Shared::default();
            let mut encoder = png::Encoder::new(bytes.clone(), width, height);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
            encoder.add_text_chunk("softshade picture revision".into(), PICTURE_REVISION.to_string())?;
            encoder.set_animated(count as u32, 0)?;
            encoder.set_frame_delay(1, fps)?;
            return Ok(Self::Apng(encoder.write_header()?, bytes));
        }
        let palette = Box::new(Palette::new(first.pixel(0, 0), (0..count).step_by(count.div_ceil(4)).map(frame))?);
        let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &palette.colors())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self::Gif { encoder, palette, fps, frames: 0 })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        match self {
            Self::Apng(writer, _) => writer.write_image_data(picture.pixels().as_flattened())?,
            Self::Gif { encoder, palette, fps, frames } => {
                let [width, height] = picture.size().map(|side| side as u16);
                let indices: Vec<u8> = picture.pixels().iter().map(|&pixel| palette.index(pixel)).collect();
                let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(Palette::CLEAR));
                // A GIF counts in hundredths of a second. Rounding the time, not the delay, keeps the pace.
                let time = |frames: u32| 100 * frames / u32::from(*fps);
                (frame.delay, frame.dispose) =
                    ((time(*frames + 1) - time(*frames)) as u16, gif::DisposalMethod::Background);
                *frames += 1;
                encoder.write_frame(&frame)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        match self {
            Self::Apng(writer, bytes) => Ok(writer.finish().map(|()| bytes.0.take())?),
            Self::Gif { encoder, .. } => Ok(encoder.into_inner()?),
        }
    }
}

/// One for all frames, so that nothing flickers. The background is kept exactly, and takes one colour
/// however much of the picture it fills.
pub struct Palette {
    background: [u8; 4],
    learned: NeuQuant,
}

impl Palette {
    const BACKGROUND: u8 = 254;
    const CLEAR: u8 = 255;

    fn new(background: [u8; 4], frames: impl Iterator<Item = Result<Picture>>) -> Result<Self> {
        const PIXELS_PER_FRAME: usize = 1 << 16;
        let mut samples = Vec::new();
        for frame in frames {
            let frame = frame?;
            let shown = || frame.pixels().iter().filter(|&&pixel| pixel != background && !is_clear(pixel));
            let step = shown().count().div_ceil(PIXELS_PER_FRAME).max(1);
            samples.extend(shown().step_by(step).map(|&[red, green, blue, _]| [red, green, blue, u8::MAX]));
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

/// A GIF's pixel is opaque or not there at all.
fn is_clear([.., alpha]: [u8; 4]) -> bool {
    alpha < 128
}

/// The PNG writer keeps what it is given to write to.
#[derive(Clone, Default)]
pub struct Shared(Rc<RefCell<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
