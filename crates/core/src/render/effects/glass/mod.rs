//! The passes that give glass something to refract.
//!
//! Glass reads across tiles, so what lies behind it is drawn first, as a picture. That may hold more glass, which
//! needs a picture of its own. So the frame is drawn once for each layer, from the back: first with no glass, and
//! then with ever fewer of the nearest layers peeled away, each time refracting the picture before.

mod lookup;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(crate) use lookup::Volume;

use super::Effects;
use crate::error::Result;
use crate::memory;
use crate::picture::{Picture, PixelFormat, linear_to_srgb, srgb_to_linear};
use crate::render::frame::Frame;
use crate::render::geometry::{Glass, Pass};
use crate::render::outputs::{Output, OutputSet, OutputSlice};
use crate::render::setup::Backdrop;
use crate::render::surface::Sampler;
use crate::render::workers::{EmptyTiles, Workers};
use crate::scene::{Texture, Wrap};
use crate::simd::dispatch;

/// Both walls of two vessels. Each costs a frame, and deeper ones are not drawn.
const MOST_LAYERS: usize = 4;

/// Gives the picture behind the nearest layer, if any glass is seen.
pub(super) fn draw(workers: &mut Workers, frame: Frame<'_>) -> Result<Option<Sampler>> {
    if !frame.materials.any_glass() {
        return Ok(None);
    }
    // Two pictures at a time, each with its mipmaps.
    memory::reserve_each(frame.pass.grid.picture.area(), 20)?;
    // On no background, glass keeps an alpha, and the ground shows through that.
    let ground = frame.effects.ground.filter(|_| !matches!(frame.backdrop, Backdrop::Plain(None)));
    let (layers, mut behind) = (count_layers(workers, &frame), None);
    for peeled in (1..=layers).rev() {
        let glass = if peeled == layers { Glass::Hidden } else { Glass::Peeled(peeled) };
        let pass = &Pass { glass, ..frame.pass.clone() };
        let effects = Effects { ground, behind_glass: behind.as_ref(), ..frame.effects };
        let layer = Frame { outputs: OutputSet::COLOR, format: PixelFormat::Rgba8, pass, effects, ..frame };
        let mut picture = Picture::new(frame.eye.size)?;
        let canvas = picture.canvas();
        let target = OutputSlice { output: Output::Color, bytes: canvas.bytes, row_bytes: canvas.row_bytes };
        workers.draw_frame(&layer, vec![target]);
        behind = Some(to_texture(picture));
    }
    Ok(behind)
}

fn count_layers(workers: &mut Workers, frame: &Frame<'_>) -> usize {
    let (cpu, most) = (workers.cpu, AtomicUsize::new(0));
    workers.run(frame.pass, Vec::new(), EmptyTiles::Cleared, &|scratch, tile, _| {
        let layers = dispatch!(cpu, simd => scratch.rasterizer.count_glass_layers(simd, frame.pass, frame.materials, tile, MOST_LAYERS));
        most.fetch_max(layers, Relaxed);
    });
    most.into_inner()
}

/// Premultiplied, so that filtering does not mix in the colour of what is not there.
fn to_texture(mut picture: Picture) -> Sampler {
    for [color @ .., alpha] in picture.pixels_mut().iter_mut().filter(|[.., alpha]| (1..u8::MAX).contains(alpha)) {
        let linear = color.map(|level| srgb_to_linear(f32::from(level) / 255.0) * f32::from(*alpha) / 255.0);
        *color = linear.map(|part| (255.0 * linear_to_srgb(part) + 0.5) as u8);
    }
    Sampler::of_picture(&Texture { wrap: [Wrap::Clamp; 2], ..Texture::new(picture) })
}
