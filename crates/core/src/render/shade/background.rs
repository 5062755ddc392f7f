//! Resolving the film where the background varies from pixel to pixel, or linear colour is wanted.

use glam::Vec3;

use super::film::{Film, FilmBlock, in_format, straight, straight_unclipped};
use crate::render::color_space::ColorSpace;
use crate::render::effects::splats::SplatLayer;
use crate::render::frame::Frame;
use crate::render::screen::{LANE_COLUMN, LANE_ROW, Rect, SUBPIXELS, column_and_row};
use crate::render::setup::Backdrop;
use crate::render::strips::Rows;
use crate::render::surface::{FetchScratch, Footprint};
use crate::simd::*;

/// Writes all of the tile's rows, and leaves the film blank.
#[simd]
pub(super) fn resolve<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    tile: Rect,
    (film, splats): (&mut Film, Option<&SplatLayer>),
    fetches: &mut FetchScratch,
    [mut color, mut linear]: [Option<&mut Rows<'_>>; 2],
) {
    let on_face = frame.pass.face_tile(tile);
    for block in tile.within(tile).block_rows().flatten() {
        let pixels = match film.take_block(simd, block) {
            FilmBlock::Encoded(pixels) => pixels,
            FilmBlock::Sums(mut parts) => {
                let gap = -parts[3] + 1.0;
                if let Some(splats) = splats {
                    parts = splats.over_meshes(simd, frame.color_space, block, parts);
                }
                if gap.simd_gt(0.0).any_true() {
                    let [left, top] = column_and_row((block * LANES) as u32);
                    let x = LANE_COLUMN.load(simd).to_float::<F32s<S>>() + (f32::from(tile.left) + left as f32 + 0.5);
                    let y = LANE_ROW.load(simd).to_float::<F32s<S>>() + (f32::from(tile.top) + top as f32 + 0.5);
                    let on_screen = match &on_face {
                        Some(on_face) => on_face.centres(simd, block),
                        None => [x * SUBPIXELS as f32, y * SUBPIXELS as f32],
                    };
                    let mut behind = background(simd, frame, [x, y], on_screen, fetches);
                    if let Some(splats) = splats {
                        behind = splats.over_background(simd, frame.color_space, block, behind);
                    }
                    parts = unrolled!(4, |part| behind[part].fma(gap, parts[part]));
                }
                let parts = if frame.is_radiance() { straight_unclipped(parts) } else { straight(parts) };
                if let Some(rows) = &mut linear {
                    let is_linear = frame.color_space == ColorSpace::Linear;
                    let parts =
                        if is_linear { parts } else { linear_from_srgb(Vec3s::truncate(parts)).extend(parts[3]) };
                    rows.store_block(block, &interleave(unrolled!(4, |part| parts[part].to_array())));
                }
                if color.is_none() {
                    continue;
                }
                frame.color_space.encode_straight(parts)
            }
        };
        if let Some(rows) = &mut color {
            rows.store_block(block, &in_format(pixels, frame.format).to_array());
        }
    }
}

/// Premultiplied, at points in the picture's pixels and in the screen's subpixels.
#[simd]
fn background<S: Simd>(
    simd: S,
    frame: &Frame<'_>,
    [x, y]: [F32s<S>; 2],
    on_screen: [F32s<S>; 2],
    fetches: &mut FetchScratch,
) -> [F32s<S>; 4] {
    let (projection, one, zero) = (&frame.pass.projection, F32s::splat(simd, 1.0), F32s::splat(simd, 0.0));
    let at_depth_one = if projection.perspective { one } else { -one };
    let through = projection.unproject(on_screen[0], on_screen[1], at_depth_one);
    let (color, alpha) = match frame.backdrop {
        Backdrop::Plain(None) => (Vec3s::grey(zero), zero),
        Backdrop::Plain(Some(color)) => (Vec3s::splat(simd, *color), one),
        Backdrop::Environment => {
            let direction = if projection.perspective { through } else { Vec3s::splat(simd, Vec3::NEG_Z) };
            let sky = frame.lighting.ambience.phong.panorama(simd, direction);
            (frame.color_space.of_linear(if frame.is_radiance() { sky } else { sky.saturate() }), one)
        }
        Backdrop::Photograph(sampler) => {
            let [across, down] = frame.pass.tiles().size().map(|side| 1.0 / side as f32);
            let footprint =
                Footprint { uv: [x * across, y.fma(-down, 1.0)], ddx: [one * across, zero], ddy: [zero, one * down] };
            (Vec3s::truncate(sampler.mean_of_taps(simd, &[footprint], fetches)), one)
        }
    };
    let Some(ground) = frame.effects.ground else { return color.extend(alpha) };
    let shadow = ground.vignetted(ground.alpha(simd, frame.lighting, through), [x, y]);
    (color * (one - shadow)).extend(shadow.fma(one - alpha, alpha))
}
