//! Deferred shading of what the rasterizer found visible.
//!
//! 1. [`fragments`]: a fragment is one triangle's share of one pixel. Collect them, sixteen to a packet, with
//!    [`blend`] weighing those of blended surfaces.
//! 2. [`visible_triangles`]: give each triangle that has a fragment a *record*, a row in the [`tables`].
//! 3. [`attributes`]: fill those rows with planes to interpolate.
//! 4. [`fast_path`], [`general_path`], [`fixed_function`] or [`shader_path`]: interpolate and light the packets, one
//!    material at a time.
//! 5. [`film`]: add each fragment's colour to its pixel, and resolve the sums into sRGB, over the [`background`].
//!
//! So hidden surfaces cost no shading, and extra samples cost lighting only where triangles meet. For the data
//! outputs, [`data`] takes the place of the last two steps.

mod aids;
mod attributes;
mod background;
mod batch;
mod blend;
mod data;
mod fast_path;
mod film;
mod fixed_function;
mod fragments;
mod general_path;
mod output_merger;
mod shader_path;
mod shading_point;
mod tables;
mod visible_triangles;

use blend::Compositor;
use film::Film;
pub(super) use film::{background_pixel, in_format, straight, straight_unclipped};
use fragments::Fragments;
use shading_point::Context;
use tables::PlaneTables;
use visible_triangles::VisibleTriangles;

use super::effects::splats::SplatLayer;
use super::frame::Frame;
use super::geometry::Pass;
use super::outputs::Output;
use super::raster::{DepthTieBreak, VisibilityBuffer};
use super::screen::Rect;
use super::strips::Rows;
use super::surface::{FetchScratch, Machine, ShadingMode, TexelBatch};
use crate::simd::*;

/// One thread's memory for one tile after another.
#[derive(Default)]
pub(super) struct ShadingScratch {
    compositor: Compositor,
    fragments: Fragments,
    triangles: VisibleTriangles,
    tables: PlaneTables,
    texels: TexelBatch,
    fetches: FetchScratch,
    machine: Machine,
    film: Film,
    pub splats: SplatLayer,
}

impl ShadingScratch {
    /// Steps 1 and 2, for a region counted from the tile's corner.
    pub fn find_fragments<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, visibility: &VisibilityBuffer, region: Rect) {
        let Self { compositor, fragments, triangles, .. } = self;
        fragments.clear();
        if !visibility.layers.is_empty() {
            let tie_break = DepthTieBreak { primitives: &visibility.primitives, instances: &pass.instances };
            compositor.composite(simd, &visibility.layers, region, visibility.sample_count, &tie_break, fragments);
        }
        fragments.collect_opaque(simd, visibility, region, &compositor.transmittance);
        triangles.assign_records(simd, pass, visibility, fragments);
        fragments.group_by_material(simd, &triangles.materials, visibility.sample_count);
    }

    /// Adds the fragments that were found to the film, which must be resolved before the next tile.
    pub fn shade<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: Rect) {
        let Self { fragments, triangles, tables, texels, fetches, machine, film, .. } = self;
        film.begin(frame);
        attributes::set_up(simd, frame, frame.pass, tile, triangles, tables);
        let context = Context::new(frame, frame.pass, tables, fragments, tile);
        for (material, handles) in fragments.by_material() {
            let material = frame.materials.get(material);
            if frame.takes_fast_path(material) {
                fast_path::shade(simd, &context, material, handles, film);
            } else if let Some(shader) = &material.shader {
                shader_path::shade(simd, (&context, tile), shader, handles, machine, film);
            } else if material.mode == ShadingMode::FixedFunction {
                fixed_function::shade(simd, &context, material, handles, (texels, fetches), film);
            } else {
                general_path::shade(simd, &context, material, handles, (texels, fetches), film);
            }
        }
    }

    /// `attachments` holds the tile's rows of colour, of floats, or of both in that order.
    pub fn resolve<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: Rect, attachments: &mut [Rows<'_>]) {
        if let Some(background) = frame.plain_background() {
            return self.film.resolve(simd, background, frame.format, &mut attachments[0].rows[..tile.height()]);
        }
        let (color, linear) = attachments.split_at_mut(frame.outputs.contains(Output::Color).into());
        background::resolve(
            simd,
            frame,
            tile,
            (&mut self.film, frame.effects.splats.map(|_| &self.splats)),
            &mut self.fetches,
            [color.first_mut(), linear.first_mut()],
        );
    }

    /// Writes all of a tile's data, from the fragments that were found.
    pub fn write_data<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, tile: Rect, attachments: &mut [Rows<'_>]) {
        let Self { fragments, triangles, tables, texels, fetches, .. } = self;
        let filled = fragments.filled_blocks();
        attachments.iter_mut().for_each(|rows| rows.zero_besides(&filled));
        attributes::set_up(simd, frame, frame.data_pass, tile, triangles, tables);
        attributes::list_numbers(frame, triangles, tables);
        let context = Context::new(frame, frame.data_pass, tables, fragments, tile);
        for (material, handles) in fragments.by_material() {
            data::write(simd, &context, frame.materials.get(material), handles, (texels, fetches), attachments);
        }
    }
}
