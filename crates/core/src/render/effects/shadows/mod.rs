//! Shadow maps: the geometry and raster phases from a light, with no shading.
//!
//! Maps are fitted to the objects, and binned before the first frame that reads them. Each of their pages is
//! rasterized later, by the thread that first reads it.

mod fitting;
mod lookup;
mod pages;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use fitting::{Groups, Resolution};
pub(crate) use lookup::{ShadowMap, shadow_visibility};
pub(crate) use pages::Page;
use pages::{PageTable, ShadowPages};

use crate::error::{Result, require};
use crate::lazy::made_once;
use crate::render::eye_space::EyeSpace;
use crate::render::geometry::{Bins, Instance, Pass, PassKind};
use crate::render::raster::{BinnedTile, Rasterizer, VisibilityBuffer};
use crate::render::screen::{BLOCK, BLOCKS_ACROSS, Grid, TILE};
use crate::render::surface::MaterialStates;
use crate::render::workers::{SparePages, Workers};
use crate::scene::{Cull, Object, Scene, ShadowLight};
use crate::simd::*;

/// Over all of a frame's maps: 2 GiB, and room for 32 lights at the greatest size.
const MOST_TEXELS: u64 = 1 << 29;

thread_local! {
    /// A thread that wants a page is still shading the tile in its own rasterizer.
    static RASTERIZER: RefCell<Rasterizer> = RefCell::default();
}

/// Objects as a light sees them.
#[derive(Clone, Copy)]
pub(crate) struct Casters<'a> {
    pub objects: &'a [Object],
    pub materials: &'a MaterialStates,
}

impl<'a> Casters<'a> {
    /// A face casts its shadow whichever side the light is on.
    pub fn pass(self, light: &EyeSpace, threshold: f32, threads: usize) -> Pass<'a> {
        let objects = self.objects.iter().zip(self.materials.first_of_objects());
        let instances = objects.map(|(object, &first)| {
            Instance::new(object, None, light, Cull::None, first).drawn_if(object.casts_shadow)
        });
        Pass::new(PassKind::Shadow { threshold }, light, instances.collect(), threads)
    }
}

/// The maps of some lights, for any frames that have the same objects.
pub(crate) struct ShadowMaps {
    of_lights: Vec<Vec<DepthMap>>,
    resolution: Resolution,
    pub texels: u64,
    spare: SparePages,
}

struct DepthMap {
    light: EyeSpace,
    /// Empty if all pages were drawn at once.
    bins: OnceLock<Vec<Bins>>,
    table: PageTable,
}

/// The maps of lights that no camera moves.
pub(crate) struct KeptShadows {
    lights: Vec<ShadowLight>,
    groups: Groups,
    /// At the last two resolutions that were asked for: a sheet has two, and a camera may waver between them.
    latest: Mutex<Vec<Arc<ShadowMaps>>>,
}

impl KeptShadows {
    pub fn new(objects: &[Object], has_ground: bool, lights: &[ShadowLight]) -> Self {
        Self { lights: lights.to_vec(), groups: Groups::of(objects, has_ground), latest: Mutex::default() }
    }

    /// The objects must be those that it was made for.
    pub(in crate::render) fn get(
        &self,
        workers: &Workers,
        objects: &[Object],
        eye: &EyeSpace,
    ) -> Result<Arc<ShadowMaps>> {
        let resolution = Resolution::of(&self.groups, eye);
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |maps: &Arc<ShadowMaps>| maps.resolution == resolution;
        let known = latest().iter().find(|maps| is_wanted(maps)).cloned();
        // Not under the lock: while this waits for rayon, its thread may be handed another view.
        let fitted =
            known.map_or_else(|| ShadowMaps::fit_at(workers, (objects, &self.groups), &self.lights, resolution), Ok)?;
        let mut latest = latest();
        let maps = latest.iter().position(is_wanted).map_or(fitted, |known| latest.remove(known));
        latest.truncate(1);
        latest.insert(0, maps.clone());
        Ok(maps)
    }
}

impl ShadowMaps {
    /// Draws nothing, so too many texels are refused at once.
    pub(in crate::render) fn fit(
        workers: &Workers,
        scene: &Scene,
        lights: &[ShadowLight],
        eye: &EyeSpace,
    ) -> Result<Arc<Self>> {
        let objects = if lights.is_empty() { &[] } else { &scene.objects[..] };
        let groups = Groups::of(objects, scene.ground);
        Self::fit_at(workers, (objects, &groups), lights, Resolution::of(&groups, eye))
    }

    fn fit_at(
        workers: &Workers,
        (objects, groups): (&[Object], &Groups),
        lights: &[ShadowLight],
        resolution: Resolution,
    ) -> Result<Arc<Self>> {
        let (mut of_lights, mut texels) = (Vec::new(), 0);
        for &light in lights {
            let views = match light.frustum {
                Some(frustum) => Vec::from_iter(fitting::frustum_view(groups, light.emitter, frustum, resolution)),
                None => fitting::shadow_views(objects, groups, light.emitter, resolution),
            };
            texels += views.iter().map(|view| u64::from(view.size[0]) * u64::from(view.size[1])).sum::<u64>();
            require(
                texels <= MOST_TEXELS,
                "shadows",
                format_args!(
                    "from {} lights need over {} GiB of maps, the limit; let at most {} cast them, or draw a smaller picture",
                    lights.len(),
                    (4 * MOST_TEXELS) >> 30,
                    of_lights.len()
                ),
            )?;
            let blank = |light: EyeSpace| DepthMap { table: PageTable::new(light.size), bins: OnceLock::new(), light };
            of_lights.push(views.into_iter().map(blank).collect());
        }
        Ok(Arc::new(Self { of_lights, resolution, texels, spare: workers.spare_pages.clone() }))
    }

    /// Each light's lookups.
    pub(in crate::render) fn seen_from<'a>(
        &'a self,
        eye: &EyeSpace,
        workers: &mut Workers,
        casters: Casters<'a>,
        threads: usize,
    ) -> Vec<Vec<ShadowMap<'a>>> {
        let mut lookup =
            |map: &'a DepthMap| ShadowMap::new(map.pages(workers, casters, &self.spare, threads), &map.light, eye);
        self.of_lights.iter().map(|maps| maps.iter().map(&mut lookup).collect()).collect()
    }
}

/// Keeps the pages' memory for the next frame, which most likely wants about as many.
impl Drop for ShadowMaps {
    fn drop(&mut self) {
        let drawn = Vec::from_iter(self.of_lights.drain(..).flatten().flat_map(|map| map.table.into_drawn()));
        if !drawn.is_empty() {
            *lock(&self.spare) = drawn;
        }
    }
}

fn lock(spare: &SparePages) -> MutexGuard<'_, Vec<Box<Page>>> {
    spare.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DepthMap {
    fn pages<'a>(
        &'a self,
        workers: &mut Workers,
        casters: Casters<'a>,
        spare: &'a SparePages,
        threads: usize,
    ) -> ShadowPages<'a> {
        let (cpu, grid) = (workers.cpu, Grid::of_largest_tiles(self.light.size, threads));
        let new_pass = move || Pass { grid, ..casters.pass(&self.light, 0.5, threads) };
        let draw = move |pass: &Pass<'_>, bins: &[Bins], [column, row]: [usize; 2]| {
            let mut page = lock(spare).pop().unwrap_or_else(bytemuck::zeroed_box);
            let tile = BinnedTile { rect: grid.tile(column, row), bins };
            RASTERIZER.with_borrow_mut(|rasterizer| {
                dispatch!(cpu, simd => {
                    rasterizer.draw_opaque(simd, pass, casters.materials, tile);
                    store_depths(simd, &rasterizer.visibility, &mut page);
                });
            });
            page
        };
        let is_touched = move |bins: &[Bins], [column, row]: [usize; 2]| {
            bins.iter().any(|bins| !bins.of_tile(row * grid.columns + column).is_empty())
        };

        // A frame that finds all its pages drawn needs no pass.
        let mut pass = OnceLock::new();
        let bins = made_once(&self.bins, || {
            let binned = new_pass();
            let bins = workers.bins_of(&binned);
            let bytes_held = size_of_val(&binned.instances[..]) + bins.iter().map(Bins::bytes).sum::<usize>();
            if bytes_held <= size_of::<f32>() * grid.picture.area() {
                pass = binned.into();
                return bins;
            }
            // The limit on texels then bounds all of a frame's memory for shadows.
            let draw_now = |page| is_touched(&bins, page).then(|| draw(&binned, &bins, page));
            ShadowPages::new(&self.table, Box::new(draw_now)).draw_all();
            Vec::new()
        });
        let draw_later = move |page| is_touched(bins, page).then(|| draw(pass.get_or_init(new_pass), bins, page));
        ShadowPages::new(&self.table, Box::new(draw_later))
    }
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
