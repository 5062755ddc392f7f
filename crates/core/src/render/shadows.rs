//! Drawing shadow maps: the geometry and raster phases from a light, with no shading.
//!
//! A map is binned before the frame. Each of its pages is rasterized later, by the thread that first reads it.

use std::cell::RefCell;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::eye_space::EyeSpace;
use super::frame::{Frame, Request};
use super::geometry::{Bins, Instance, Pass, PassKind};
use super::outputs::OutputSet;
use super::raster::{BinnedTile, Rasterizer, VisibilityBuffer};
use super::screen::{BLOCK, BLOCKS_ACROSS, Grid, TILE};
use super::shadow_fitting::shadow_views;
use super::surface::{Page, ShadowMap, ShadowPages};
use super::workers::{SparePages, Workers};
use crate::error::{Result, require};
use crate::scene::{Cull, Scene};
use crate::simd::*;

/// Over all of a frame's maps: 2 GiB, and room for 128 lights at the default picture size.
const MOST_TEXELS: u64 = 1 << 29;

thread_local! {
    /// A thread that wants a page is still shading the tile in its own rasterizer.
    static RASTERIZER: RefCell<Rasterizer> = RefCell::default();
}

/// Gives each light that casts shadows its maps.
pub(super) fn attach_maps<'a>(workers: &mut Workers, request: Request<'a>, frame: &mut Frame<'a>) -> Result<()> {
    for (nth, views) in plan(request.scene, frame)?.into_iter().enumerate() {
        let map = |view: EyeSpace| {
            let shared = request.shadows.iter().find(|pages| pages.view == view).cloned();
            ShadowMap::new(shared.unwrap_or_else(|| bin_map(workers, request.scene, frame, view)), &frame.eye)
        };
        frame.lighting.casting_mut()[nth].shadow_maps = views.into_iter().map(map).collect();
    }
    Ok(())
}

/// The maps of one view, for others of its size to share. There are none if the lights move with the camera.
pub(super) fn shared_maps<'a>(workers: &mut Workers, request: Request<'a>) -> Result<Vec<Arc<ShadowPages<'a>>>> {
    if !request.scene.has_fixed_shadows() {
        return Ok(Vec::new());
    }
    let frame = Frame::new(workers.cpu, request, OutputSet::COLOR)?;
    let views = plan(request.scene, &frame)?.into_iter().flatten();
    Ok(views.map(|view| bin_map(workers, request.scene, &frame, view)).collect())
}

/// Keeps the pages' memory for the next frame, which most likely wants about as many.
pub(super) fn recycle_pages(workers: &Workers, mut frame: Frame<'_>) {
    let maps = frame.lighting.casting_mut().iter_mut().flat_map(|light| light.shadow_maps.drain(..));
    let pages = maps.filter_map(|map| Arc::into_inner(map.pages)).flat_map(ShadowPages::into_drawn).collect();
    *lock(&workers.spare_pages) = pages;
}

/// How many the last frame drew.
pub(super) fn texels_drawn(workers: &Workers) -> usize {
    lock(&workers.spare_pages).len() * TILE * TILE
}

fn lock(spare: &SparePages) -> MutexGuard<'_, Vec<Box<Page>>> {
    spare.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each casting light's views. Too many texels are refused before any is drawn.
fn plan(scene: &Scene, frame: &Frame<'_>) -> Result<Vec<Vec<EyeSpace>>> {
    let (lights, mut texels) = (frame.lighting.casting(), 0);
    let mut planned = Vec::new();
    for light in lights {
        let views = shadow_views(scene, light.emitter, frame.eye.size);
        texels += views.iter().map(|view| u64::from(view.size[0]) * u64::from(view.size[1])).sum::<u64>();
        require(
            texels <= MOST_TEXELS,
            "shadows",
            format_args!(
                "from {} lights need over {} GiB of maps, the limit; let at most {} cast them, or draw a smaller picture",
                lights.len(),
                (4 * MOST_TEXELS) >> 30,
                planned.len()
            ),
        )?;
        planned.push(views);
    }
    Ok(planned)
}

/// The frame's objects from a light. A face casts its shadow whichever side the light is on.
pub(super) fn shadow_pass<'a>(
    scene: &'a Scene,
    frame: &Frame<'_>,
    light: &EyeSpace,
    threshold: f32,
    threads: usize,
) -> Pass<'a> {
    let seen = scene.objects.iter().zip(&*frame.pass.instances);
    let instances = seen.map(|(object, seen)| Instance::new(object, None, light, Cull::None, seen.first_material));
    Pass::new(PassKind::Shadow { threshold }, light, instances.collect(), threads)
}

fn bin_map<'a>(workers: &mut Workers, scene: &'a Scene, frame: &Frame<'a>, light: EyeSpace) -> Arc<ShadowPages<'a>> {
    let grid = Grid::of_largest_tiles(light.size, frame.pass.grid.threads);
    let pass = Pass { grid, ..shadow_pass(scene, frame, &light, 0.5, grid.threads) };
    let (cpu, bins) = (workers.cpu, workers.bins_of(&pass));
    let (materials, spare) = (frame.materials.clone(), workers.spare_pages.clone());
    let bytes_held = size_of_val(&pass.instances[..]) + bins.iter().map(Bins::bytes).sum::<usize>();
    let draw = move |[column, row]: [usize; 2]| {
        let tile = BinnedTile { rect: grid.tile(column, row), bins: &bins };
        if bins.iter().all(|bins| bins.of_tile(row * grid.columns + column).is_empty()) {
            return None;
        }
        RASTERIZER.with_borrow_mut(|rasterizer| {
            let mut page = lock(&spare).pop().unwrap_or_else(bytemuck::zeroed_box);
            dispatch!(cpu, simd => {
                rasterizer.draw_opaque(simd, &pass, &materials, tile);
                store_depths(simd, &rasterizer.visibility, &mut page);
            });
            Some(page)
        })
    };
    let mut pages = ShadowPages::new(light, Box::new(draw));
    // The limit on texels then bounds all of a frame's memory for shadows.
    if bytes_held > size_of::<f32>() * grid.picture.area() {
        pages.draw_all();
    }
    Arc::new(pages)
}

#[simd]
fn store_depths<S: Simd>(_simd: S, visibility: &VisibilityBuffer, page: &mut Page) {
    if visibility.used.area() < page.len() {
        page.fill(f32::NEG_INFINITY);
    }
    let rows: &mut [[Float4; BLOCKS_ACROSS]; TILE] = bytemuck::cast_mut(page);
    for block in visibility.used.block_rows().flatten() {
        let depths = visibility.samples[block].inverse_depth.0.as_chunks().0;
        for (row, &depths) in rows.as_chunks_mut::<BLOCK>().0[block / BLOCKS_ACROSS].iter_mut().zip(depths) {
            row[block % BLOCKS_ACROSS] = depths;
        }
    }
}
