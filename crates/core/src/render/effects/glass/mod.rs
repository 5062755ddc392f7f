//! The passes that give glass something to refract.
//!
//! Glass reads across tiles, so what lies behind it is drawn first, as a picture. That may hold more glass, which
//! needs a picture of its own. So the frame is drawn once for each layer, from the back: first with no glass, and
//! then with ever fewer of the nearest layers peeled away, each time refracting the picture before. Only the
//! first is drawn whole: the others, and the frame itself, copy from it each tile in which they have no glass.
//!
//! Where that picture is tone mapped or clipped, all is drawn again as radiance, so that a bright window stays bright.

mod lookup;
mod pyramid;

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(crate) use lookup::{Refracted, SeenThrough, Volume};
use pyramid::Pyramid;

use glam::Vec3;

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
use crate::simd::{Float4, dispatch};
use crate::{memory, parallel};

/// Both walls of two vessels. Each costs a frame, and deeper ones are not drawn.
const MOST_LAYERS: usize = 4;

/// What a frame's glass refracts, and what the frame has no need to draw again.
pub(in crate::render) struct Behind {
    /// What lies behind the nearest layer.
    pub refracted: Refracted,
    bare: Option<Bare>,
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
        let is_plain = frame.outputs == OutputSet::COLOR && frame.effects.lines.is_none() && frame.warp.is_none();
        self.bare.as_ref().filter(|_| is_alike && is_plain).map(|bare| BareTiles(bare, 0))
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
    let (frame, size) = (Frame { effects, ..frame }, frame.eye.size);
    if frame.is_radiance() {
        let nearest = draw_radiance(workers, frame, most)?.pop();
        return Ok(
            nearest.map(|pixels| Behind { refracted: Refracted::Radiance(Pyramid::new(size, pixels)), bare: None })
        );
    }

    let frame = Frame { outputs: OutputSet::COLOR, format: PixelFormat::Rgba8, ..frame };
    let bare = Bare { picture: draw_picture(workers, frame, Glass::Hidden)?, grid: frame.pass.grid, layers };
    let gain = frame.tone_mapping.map_or(1.0, |tone_mapping| tone_mapping.gain);
    let mut radiances = if frame.tone_mapping.is_some() || bare.is_clipped() {
        draw_radiance(workers, frame, most)?
    } else {
        Vec::new()
    }
    .into_iter();
    let mut of_picture = |texture: Texture| {
        let glare = radiances.next().and_then(|radiance| glare_of(texture.picture(), &radiance, gain));
        Refracted::Picture(sampler_of(texture), glare.map(|glare| Pyramid::new(size, glare)))
    };
    let mut refracted = of_picture(bare.picture.clone());
    for peeled in (1..most).rev() {
        let effects = Effects { behind_glass: Some(&refracted), bare_tiles: Some(BareTiles(&bare, peeled)), ..effects };
        refracted = of_picture(draw_picture(workers, Frame { effects, ..frame }, Glass::Peeled(peeled))?);
    }
    Ok(Some(Behind { refracted, bare: Some(bare) }))
}

impl Bare {
    /// Whether more than a glint has reached white.
    fn is_clipped(&self) -> bool {
        const GLINT: usize = 64;
        let pixels = self.picture.picture().pixels();
        let clipped = parallel::map_runs(pixels.len(), |run| {
            pixels[run].iter().filter(|pixel| pixel[..3].contains(&u8::MAX)).count()
        });
        clipped.iter().sum::<usize>() > GLINT.min(pixels.len() / 100)
    }
}

/// What a picture has lost of the same view's radiance, and last whether it has. `None` if it has lost nothing.
fn glare_of(picture: &Picture, radiance: &[Float4], gain: f32) -> Option<Vec<Float4>> {
    /// More than a level.
    const NOTICED: f32 = 0.012;
    let linear: [f32; 256] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0));
    let lost = |nth: usize| {
        let ([red, green, blue, alpha], light) = (picture.pixels()[nth], Vec3::from_slice(&radiance[nth]));
        let shown = Vec3::from([red, green, blue].map(|level| linear[usize::from(level)])) * (f32::from(alpha) / 255.0);
        // The background and what is unlit are shown as they are, and stay so behind glass.
        let share = ((light - shown).abs().max_element() / NOTICED - 1.0).clamp(0.0, 1.0);
        let Vec3 { x, y, z } = (gain * light - shown) * share;
        [x, y, z, share]
    };
    Some(parallel::from_fn(radiance.len(), lost)).filter(|glare| glare.iter().any(|pixel| pixel[3] > 0.0))
}

/// What lies behind each layer, from the back.
fn draw_radiance(workers: &mut Workers, frame: Frame<'_>, layers: usize) -> Result<Vec<Vec<Float4>>> {
    memory::reserve_each(frame.pass.grid.picture.area(), (layers + 3) * size_of::<Float4>())?;
    let (size, outputs) = (frame.eye.size, [Output::Radiance].into_iter().collect());
    let mut pictures = Vec::new();
    for glass in [Glass::Hidden].into_iter().chain((1..layers).rev().map(Glass::Peeled)) {
        let refracted = pictures.last().cloned().map(|pixels| Refracted::Radiance(Pyramid::new(size, pixels)));
        let (effects, pass) =
            (Effects { behind_glass: refracted.as_ref(), ..frame.effects }, &Pass { glass, ..frame.pass.clone() });
        let (mut pixels, row_bytes) =
            (bytemuck::zeroed_vec::<Float4>(frame.pass.grid.picture.area()), size[0] as usize * size_of::<Float4>());
        let slice = OutputSlice { output: Output::Radiance, bytes: bytemuck::cast_slice_mut(&mut pixels), row_bytes };
        workers.draw_frame(&Frame { outputs, tone_mapping: None, effects, pass, ..frame }, vec![slice]);
        parallel::for_each_run(&mut pixels, |_, run| {
            run.iter_mut().for_each(|[red, green, blue, alpha]| {
                [*red, *green, *blue] = [*red, *green, *blue].map(|part| part * *alpha)
            });
        });
        pictures.push(pixels);
    }
    Ok(pictures)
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
