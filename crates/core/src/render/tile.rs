//! One tile, from its bins to its pixels. This is the place to start following a pixel.

use super::frame::Frame;
use super::raster::{BinnedTile, Rasterizer};
use super::screen::Rect;
use super::shade::ShadingScratch;
use super::strips::Rows;
use crate::simd::Simd;

/// One thread's memory for one tile after another.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct TileScratch {
    pub rasterizer: Rasterizer,
    shading: ShadingScratch,
}

impl TileScratch {
    /// `attachments` holds the tile's rows of each of the frame's outputs, colour first.
    pub fn draw<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: BinnedTile<'_>, attachments: &mut [Rows<'_>]) {
        if frame.effects.bare_tiles.is_some_and(|bare| bare.copy(tile.rect, frame.format, &mut attachments[0])) {
            return;
        }
        let (color, data) = attachments.split_at_mut(attachments.len() - frame.outputs.data().iter().count());
        let splats = frame.effects.splats.inspect(|_| self.shading.splats.clear());
        if !color.is_empty() {
            self.rasterizer.draw_opaque(simd, frame.pass, frame.materials, tile);
            if let Some(lines) = frame.effects.lines {
                lines.hide_behind(frame.pass, &self.rasterizer.visibility);
            }
            self.blend_and_shade(simd, frame, tile, self.rasterizer.visibility.used);
            if let Some(splats) = splats {
                self.hide_splats(simd, frame, tile);
                self.shading.splats.composite(simd, frame, splats, tile.rect);
            }
            self.shading.resolve(simd, frame, tile.rect, color);
        }
        if !data.is_empty() {
            if !frame.data_shares_fragments() {
                self.rasterizer.draw_opaque(simd, frame.data_pass, frame.materials, tile);
                let visibility = &self.rasterizer.visibility;
                self.shading.find_fragments(simd, frame.data_pass, visibility, visibility.used);
            }
            self.shading.write_data(simd, frame, tile.rect, data);
            if let Some(splats) = splats {
                if color.is_empty() {
                    self.shading.splats.composite(simd, frame, splats, tile.rect);
                }
                self.shading.splats.write_data(frame, splats, (tile.rect, &self.rasterizer.visibility), data);
            }
        }
    }

    /// Splats go behind a pixel's opaque surface or, if it has none, behind its nearest blended one.
    fn hide_splats<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: BinnedTile<'_>) {
        self.shading.splats.hide_behind(simd, frame, &self.rasterizer.visibility);
        if frame.materials.any_blend() {
            self.rasterizer.draw_opaque(simd, frame.data_pass, frame.materials, tile);
            self.shading.splats.hide_behind(simd, frame, &self.rasterizer.visibility);
        }
    }

    /// Adds a region of the tile to the film. If its blended layers are too many to hold, takes it in quarters.
    fn blend_and_shade<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: BinnedTile<'_>, region: Rect) {
        if frame.materials.any_blend() && !self.rasterizer.draw_blended(simd, frame.pass, frame.materials, tile, region)
        {
            return region.quarters().for_each(|quarter| self.blend_and_shade(simd, frame, tile, quarter));
        }
        self.shading.find_fragments(simd, frame.pass, &self.rasterizer.visibility, region);
        self.shading.shade(simd, frame, tile.rect);
    }
}
