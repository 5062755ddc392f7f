//! Finding the nearest triangle at each sample of a tile.
//!
//! 1. Sort the tile's entries front to back.
//! 2. Draw the opaque ones and the cut-outs into the [`visibility`] buffer. An entry whose box is already
//!    covered by nearer samples is skipped ([`hierarchical_z`]).
//! 3. Draw the blended ones against that finished depth buffer, into [`layers`].
//!
//! In both, triangles wait in a [`queue`] until there are sixteen for [`triangle_setup`]. Opaque ones of a few
//! pixels are then drawn one to a lane ([`tiny`]), and the rest a 4×4 block to a vector ([`coarse`], [`fine`]).
//! Round points are no triangles, but [`discs`]. Through a lens, samples lie on no grid, and are [`warped`].

mod alpha;
mod coarse;
mod discs;
mod fine;
mod hierarchical_z;
mod layers;
mod primitive_table;
mod queue;
mod target;
mod tiny;
mod triangle_setup;
mod visibility;
mod warped;

use foldhash::HashMap;

use hierarchical_z::HierarchicalZ;
pub(super) use layers::{LayerSamples, Layers};
pub(super) use primitive_table::PrimitiveRange;
use queue::{QueueScratch, TriangleQueue};
pub(super) use target::DepthTieBreak;
pub(super) use visibility::{EMPTY, SampleBlock, VisibilityBuffer};
use warped::WarpedSamples;

use super::geometry::{
    Bins, ClusterInstance, Content, Entry, Glass, Pass, PassKind, ProjectedCluster, for_each_stroke_triangle,
};
use super::screen::Rect;
use super::surface::{AlphaMode, MaterialState, MaterialStates};
use crate::mesh::{Primitive, indices};
use crate::simd::*;

/// One thread's memory for one tile after another.
#[derive(Default)]
pub(super) struct Rasterizer {
    pub visibility: VisibilityBuffer,
    projected: ProjectedCluster,
    scratch: QueueScratch,
    hierarchical_z: HierarchicalZ,
    order: Vec<SortKey>,
    /// Through a lens, a tile takes several of the bins' tiles, which may list a triangle twice. By bins and group of
    /// triangles, those that were drawn.
    drawn: HashMap<(usize, u32), u64>,
    /// How many of the primitive table's ranges are not blended.
    opaque_ranges: usize,
}

/// A tile on the screen, and every thread's lists of what may touch it.
#[derive(Clone, Copy)]
pub(super) struct BinnedTile<'a> {
    pub rect: Rect,
    pub bins: &'a [Bins],
}

/// An entry's place in a tile's order. From the top: 22 bits that fall as its inverse depth rises, 10 for its
/// bins, and 32 for its place in those.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    fn new(nearest: f32, bins: usize, place: u32) -> Self {
        // The usual order-preserving key of a float, reversed: negative ones keep their bits, and the others flip.
        let falling = nearest.to_bits() ^ if nearest.is_sign_negative() { 0 } else { u32::MAX >> 1 };
        Self(((falling as usize / MOST_BINS * MOST_BINS + bins) as u64) << 32 | u64::from(place))
    }

    #[inline(always)]
    fn bins(self) -> usize {
        (self.0 >> 32) as usize % MOST_BINS
    }

    #[inline(always)]
    fn find(self, bins: &[Bins]) -> (&Bins, &Entry) {
        let bins = &bins[self.bins()];
        (bins, &bins.entries[self.0 as u32 as usize])
    }
}

pub(super) const MOST_BINS: usize = 1 << 10;

/// Which of a tile's entries are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entries {
    /// With the cut-outs.
    Opaque,
    Blended,
    Glass,
}

impl Entries {
    #[inline(always)]
    fn include(self, pass: &Pass<'_>, material: &MaterialState) -> bool {
        match self {
            Self::Glass => material.is_glass(),
            _ if pass.glass == Glass::Hidden && material.is_glass() => false,
            _ => (self == Self::Blended) == (material.alpha_mode_in(pass) == AlphaMode::Blend),
        }
    }
}

impl Rasterizer {
    /// Steps 1 and 2.
    pub fn draw_opaque<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, materials: &MaterialStates, tile: BinnedTile<'_>) {
        let used = self.sort_entries(pass, tile);
        self.visibility.peeled.clear();
        if let Glass::Peeled(layers) = pass.glass {
            self.peel(simd, pass, materials, tile, used, layers);
        }
        self.draw_afresh(simd, pass, materials, tile, used, Entries::Opaque);
        self.opaque_ranges = self.visibility.primitives.ranges.len();
    }

    /// The most layers of glass at any sample, up to a limit, hidden or not.
    pub fn count_glass_layers<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates,
        tile: BinnedTile<'_>,
        most: usize,
    ) -> usize {
        let used = self.sort_entries(pass, tile);
        self.visibility.peeled.clear();
        self.peel(simd, pass, materials, tile, used, most)
    }

    /// Depth peeling: each round draws the nearest glass behind that of the round before. Gives how many found any.
    fn peel<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates,
        tile: BinnedTile<'_>,
        used: Rect,
        rounds: usize,
    ) -> usize {
        // As for data, a blended surface counts as solid.
        let pass = Pass { kind: PassKind::Data, glass: Glass::Peeled(rounds), ..pass.clone() };
        for round in 0..rounds {
            self.draw_afresh(simd, &pass, materials, tile, used, Entries::Glass);
            let found_none = self.visibility.is_empty();
            std::mem::swap(&mut self.visibility.samples, &mut self.visibility.peeled);
            if found_none {
                return round;
            }
        }
        rounds
    }

    /// Gives the box around them all.
    fn sort_entries(&mut self, pass: &Pass<'_>, tile: BinnedTile<'_>) -> Rect {
        self.order.clear();
        for index in pass.bins_under(tile.rect) {
            for (number, bins) in tile.bins.iter().enumerate() {
                self.order
                    .extend(bins.of_tile(index).iter().map(|&(place, nearest)| SortKey::new(nearest, number, place)));
            }
        }
        if pass.warp.is_some() {
            self.order.sort_unstable();
            self.order.dedup();
            return tile.rect;
        }
        let used = self.order.iter().map(|key| key.find(tile.bins).1.rect).reduce(Rect::union);
        self.order.sort_unstable();
        used.unwrap_or(Rect { right: tile.rect.left, bottom: tile.rect.top, ..tile.rect })
    }

    #[simd]
    fn draw_afresh<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates,
        tile: BinnedTile<'_>,
        used: Rect,
        entries: Entries,
    ) {
        self.visibility.clear(pass, tile.rect, used);
        if let Some(warped) = WarpedSamples::new(pass, tile.rect, tile.rect) {
            warped.limit_depths(simd, &mut self.visibility);
        }
        self.hierarchical_z.clear();
        self.draw_entries(simd, pass, materials, tile.bins, entries, tile.rect);
    }

    /// Step 3, for a region counted from the tile's corner, in place of any earlier region's layers. False if
    /// they are too many to hold. That never happens in a single block.
    pub fn draw_blended<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates,
        tile: BinnedTile<'_>,
        region: Rect,
    ) -> bool {
        self.visibility.primitives.truncate(self.opaque_ranges);
        self.visibility.layers.clear(if region.quarters().count() > 1 { Layers::CAPACITY } else { usize::MAX });
        self.draw_entries(simd, pass, materials, tile.bins, Entries::Blended, region.on_screen(tile.rect));
        !self.visibility.layers.overflowed
    }

    #[simd]
    fn draw_entries<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates,
        bins: &[Bins],
        entries: Entries,
        scissor: Rect,
    ) {
        let Self { visibility, projected, scratch, hierarchical_z, order, drawn, .. } = self;
        let warped = WarpedSamples::new(pass, visibility.tile, scissor);
        let mut queue = TriangleQueue::new(pass, visibility, scratch, scissor, warped.as_ref());
        drawn.clear();
        for (nth, key) in order.iter().enumerate() {
            let (Bins { corners, primitive_ids, .. }, &Entry { rect, nearest, item, content }) = key.find(bins);
            let Some(rect) = warped.as_ref().map_or(Some(rect), |warped| warped.tile.pixels_under(simd, rect)) else {
                continue;
            };
            // The test that drops most comes first: hidden entries are many, and those of the other kinds few.
            if entries == Entries::Opaque && hierarchical_z.occludes(simd, queue.visibility, rect, nearest) {
                continue;
            }
            let material_number = materials.number(pass, item);
            let material = materials.get(material_number);
            if !entries.include(pass, material)
                || entries != Entries::Opaque
                    && (!rect.overlaps(scissor) || hierarchical_z.occludes(simd, queue.visibility, rect, nearest))
            {
                continue;
            }
            queue.begin(simd, item, material_number, material);
            match content {
                Content::Whole => {
                    if let Some(next) = order.get(nth + 1) {
                        prefetch_cluster(simd, pass, next.find(bins).1.item);
                    }
                    push_cluster(simd, pass, item, projected, &mut queue);
                }
                Content::Triangles { first, mut chosen } => {
                    if warped.is_some() {
                        let before = drawn.entry((key.bins(), first)).or_default();
                        (chosen, *before) = (chosen & !*before, chosen | *before);
                    }
                    while chosen != 0 {
                        let triangle = (first + chosen.trailing_zeros()) as usize;
                        queue.push(&corners[triangle], primitive_ids[triangle]);
                        chosen &= chosen - 1;
                    }
                }
            }
            queue.end(simd);
            if queue.visibility.layers.overflowed {
                break;
            }
        }
        queue.flush(simd);
    }
}

#[inline(always)]
fn prefetch_cluster<S: Simd>(simd: S, pass: &Pass<'_>, item: ClusterInstance) {
    let (instance, cluster) = pass.cluster(item);
    prefetch_all(simd, &instance.mesh.geometry.vertices[indices(&cluster.vertices)]);
    prefetch_all(simd, &instance.mesh.topology.clusters.local_vertices[indices(&cluster.triangles)]);
}

#[simd]
fn push_cluster<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &mut ProjectedCluster,
    queue: &mut TriangleQueue<'_>,
) {
    let ((instance, cluster), scissor) = (pass.cluster(item), queue.scissor);
    projected.project(simd, &pass.projection, instance, cluster);
    if instance.has_discs(cluster) {
        return queue.draw_discs(simd, item, projected);
    }
    if cluster.primitive != Primitive::Triangle {
        let mut push = |corners, primitive_id, _| queue.push(&corners, primitive_id);
        return for_each_stroke_triangle(simd, pass, item, projected, scissor, &mut push);
    }
    let triangles = indices(&cluster.triangles);
    for first in triangles.clone().step_by(LANES) {
        let batch = projected.triangles(simd, instance.sixteen_triangles(first));
        let (drawn, backs) = batch.facing(instance);
        let boxes =
            batch.pixel_boxes([pass.sample_pattern.min_offset; 2], [pass.sample_pattern.max_offset; 2], scissor);
        let chosen = lanes_of(triangles.end - first) & drawn & boxes.not_empty();
        if chosen != 0 {
            queue.append(simd, &batch, first, chosen, backs);
        }
    }
}
