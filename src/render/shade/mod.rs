//! Colouring what the rasterizer found visible.
//!
//! 1. [`fragments`]: a fragment is one triangle's share of one pixel. Collect them, sixteen to a packet.
//! 2. [`records`] and [`set_up`]: list the triangles that have a fragment, and put their attribute planes in [`tables`].
//! 3. [`fast_path`] or [`general_path`]: interpolate and light the packets, one material at a time.
//! 4. [`film`]: add each fragment's colour to its pixel, and turn the sums into sRGB.
//!
//! So hidden surfaces cost no shading, and extra samples cost shading only where triangles meet.

mod aids;
mod attributes;
mod blend;
mod fast_path;
mod film;
mod fragments;
mod general_path;
mod shading_point;
mod tables;
mod visible_triangles;

use blend::Blender;
use film::Film;
pub(super) use film::background_pixel;
use fragments::Fragments;
use shading_point::Context;
use tables::PlaneTables;
use visible_triangles::VisibleTriangles;

use super::frame::Frame;
use super::raster::VisibilityBuffer;
use super::surface::FetchScratch;
use crate::simd::*;

/// One thread's memory for one tile after another.
#[derive(Default)]
pub(super) struct ShadingScratch {
    blender: Blender,
    fragments: Fragments,
    records: VisibleTriangles,
    tables: PlaneTables,
    fetches: FetchScratch,
    film: Film,
}

impl ShadingScratch {
    /// The film must be developed before the next tile, unless it holds data.
    pub fn shade<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, visibility: &VisibilityBuffer) -> &mut Film {
        let Self { blender, fragments, records, tables, fetches, film } = self;
        fragments.clear();
        let coverage = blender.weigh(&frame.pass, visibility, &mut fragments.unpacked);
        fragments.collect(simd, visibility, coverage);
        records.assign(simd, &frame.pass, visibility, fragments);
        attributes::fill(simd, frame, visibility.tile, records, tables);
        fragments.group_by_material(simd, &records.materials, visibility.per_pixel);

        let context = Context::new(frame, tables, fragments, visibility.tile);
        for (material, handles) in fragments.by_material() {
            let material = frame.materials.get(material);
            if frame.takes_fast_path(material) {
                fast_path::shade(simd, &context, material, handles, film);
            } else {
                general_path::shade(simd, &context, material, handles, fetches, film);
            }
        }
        film
    }
}
