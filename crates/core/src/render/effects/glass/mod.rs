//! The passes that give glass something to refract.
//!
//! Glass reads across tiles, so what lies behind it is drawn first, as a picture. That may hold more glass, which
//! needs a picture of its own. So the frame is drawn once for each layer, from the back: first with no glass, and
//! then with ever fewer of the nearest layers peeled away, each time refracting the picture before. Only the
//! first is drawn whole: the others, and the frame itself, copy from it each tile in which they have no glass.

mod lookup;

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(crate) use lookup::Volume;

use super::Effects;
use super::ground::EyeGround;
use crate::error::Result;
use crate::picture::{Canvas, Picture, PixelFormat, linear_to_srgb, srgb_to_linear};
use crate::render::frame::Frame;
use crate::render::geometry::{Glass, Pass};
use crate::render::outputs::{Output, OutputSet, OutputSlice};
use crate::render::screen::{Grid, Rect};
use crate::render::setup::Backdrop;
use crate::render::strips::Rows;
use crate::render::surface::Sampler;
use crate::render::workers::{EmptyTiles, Workers};
use crate::scene::{Texture, Wrap};
use crate::simd::dispatch;
use crate::{memory, parallel};

/// Both walls of two vessels. Each costs a frame, and deeper ones are not drawn.
const MOST_LAYERS: usize = 4;

/// What a frame's glass refracts, and what the frame has no need to draw again.
pub(in crate::render) struct Behind {
    /// The picture behind the nearest layer, with premultiplied alpha.
    pub refracted: Sampler,
    bare: Bare,
}

/// The frame with no glass.
struct Bare {
    picture: Texture,
    grid: Grid,
    /// The most that each tile has at any sample.
    layers: Vec<u8>,
}

/// The tiles in which a frame with so many layers peeled away has no glass.
#[derive(Clone, Copy)]
pub(in crate::render) struct BareTiles<'a>(&'a Bare, usize);

impl BareTiles<'_> {
    /// False if the tile is not one of them.
    pub fn copy(&self, tile: Rect, format: PixelFormat, rows: &mut Rows<'_>) -> bool {
        let (&Self(Bare { grid, layers, .. }, peeled), picture) = (self, self.0.picture.picture());
        let place = grid.tiles_under(tile);
        if usize::from(layers[grid.index(place.left, place.top)]) > peeled {
            return false;
        }
        let sources = picture.pixels().chunks(picture.size()[0] as usize).skip(tile.top.into());
        for (row, source) in rows.rows[..tile.height()].iter_mut().zip(sources) {
            row.copy_from_slice(source[tile.left.into()..][..tile.width()].as_flattened());
            if format != PixelFormat::Rgba8 {
                row.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
            }
        }
        true
    }
}

impl Behind {
    /// `None` if a tile of this frame has more to do than the one with no glass had.
    pub fn bare_tiles(&self, frame: &Frame<'_>) -> Option<BareTiles<'_>> {
        let is_alike = ground_behind_glass(frame).is_some() == frame.effects.ground.is_some();
        (is_alike && frame.outputs == OutputSet::COLOR && frame.effects.lines.is_none() && frame.warp.is_none())
            .then_some(BareTiles(&self.bare, 0))
    }
}

/// `None` if no glass is seen.
pub(super) fn draw(workers: &mut Workers, frame: Frame<'_>) -> Result<Option<Behind>> {
    if !frame.materials.any_glass() {
        return Ok(None);
    }
    // Up to four pictures at a time, and the pages of one.
    memory::reserve_each(frame.pass.grid.picture.area(), 20)?;
    let layers = count_layers(workers, &frame);
    let Some(most @ 1..) = layers.iter().max().map(|&most| usize::from(most)) else { return Ok(None) };
    let effects = Effects { ground: ground_behind_glass(&frame), ..frame.effects };
    let frame = Frame { outputs: OutputSet::COLOR, format: PixelFormat::Rgba8, effects, ..frame };
    let bare = Bare { picture: draw_picture(workers, frame, Glass::Hidden)?, grid: frame.pass.grid, layers };
    let mut refracted = sampler_of(bare.picture.clone());
    for peeled in (1..most).rev() {
        let effects = Effects { behind_glass: Some(&refracted), bare_tiles: Some(BareTiles(&bare, peeled)), ..effects };
        refracted = sampler_of(draw_picture(workers, Frame { effects, ..frame }, Glass::Peeled(peeled))?);
    }
    Ok(Some(Behind { refracted, bare }))
}

/// On no background, glass keeps an alpha, and the ground shows through that.
fn ground_behind_glass<'a>(frame: &Frame<'a>) -> Option<&'a EyeGround<'a>> {
    frame.effects.ground.filter(|_| !matches!(frame.backdrop, Backdrop::Plain(None)))
}

fn draw_picture(workers: &mut Workers, frame: Frame<'_>, glass: Glass) -> Result<Texture> {
    let mut picture = Picture::new(frame.eye.size)?;
    let Canvas { bytes, row_bytes, .. } = picture.canvas();
    let frame = Frame { pass: &Pass { glass, ..frame.pass.clone() }, ..frame };
    workers.draw_frame(&frame, vec![OutputSlice { output: Output::Color, bytes, row_bytes }]);
    Ok(Texture::new(picture))
}

fn count_layers(workers: &mut Workers, frame: &Frame<'_>) -> Vec<u8> {
    let (cpu, grid) = (workers.cpu, frame.pass.grid);
    let counts = Vec::from_iter((0..grid.len()).map(|_| AtomicU8::new(0)));
    workers.run(frame.pass, Vec::new(), EmptyTiles::Cleared, &|scratch, tile, _| {
        let layers = dispatch!(cpu, simd => scratch.rasterizer.count_glass_layers(simd, frame.pass, frame.materials, tile, MOST_LAYERS));
        let place = grid.tiles_under(tile.rect);
        counts[grid.index(place.left, place.top)].store(layers as u8, Relaxed);
    });
    counts.into_iter().map(AtomicU8::into_inner).collect()
}

/// Premultiplied, so that filtering does not mix in the colour of what is not there.
fn sampler_of(mut texture: Texture) -> Sampler {
    let premultiplied = |&pixel @ [red, green, blue, alpha]: &[u8; 4]| {
        let level = |level: u8| {
            let linear = srgb_to_linear(f32::from(level) / 255.0) * f32::from(alpha) / 255.0;
            (255.0 * linear_to_srgb(linear) + 0.5) as u8
        };
        if (1..u8::MAX).contains(&alpha) { [level(red), level(green), level(blue), alpha] } else { pixel }
    };
    if texture.image.is_translucent() {
        let picture = texture.picture();
        texture =
            Texture::new(Picture::from_parts(picture.size(), parallel::map_slice(picture.pixels(), premultiplied)));
    }
    Sampler::of_picture(&Texture { wrap: [Wrap::Clamp; 2], ..texture })
}
