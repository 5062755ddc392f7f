//! Finding the nearest triangle at each sample of a tile.
//!
//! The tile's entries are drawn front to back, and one whose box is already covered by nearer
//! samples is skipped. [`triangle_setup`] prepares sixteen triangles at a time. Those of a few pixels are then
//! drawn one to a lane ([`tiny`]), and the rest a 4×4 block to a vector ([`blocks`]).

mod alpha;
mod blocks;
mod hierarchical_z;
mod primitive_table;
mod queue;
mod target;
mod tiny;
mod triangle_setup;
mod visibility;

use hierarchical_z::HierarchicalZ;
pub(super) use primitive_table::Span;
use queue::{Scratch, TriangleQueue};
pub(super) use visibility::{EMPTY, Layer, Samples, VisibilityBuffer};

use super::geometry::{Bins, ClusterInstance, Content, Entry, Pass, ProjectedCluster, for_each_stroke_triangle};
use super::screen::Rect;
use super::surface::{AlphaMode, MaterialStates};
use crate::mesh::{Primitive, indices};
use crate::simd::*;

/// One thread's memory for one tile after another.
#[derive(Default)]
pub(super) struct Rasterizer {
    visibility: VisibilityBuffer,
    projected: ProjectedCluster,
    scratch: Scratch,
    hierarchical_z: HierarchicalZ,
    order: Vec<SortKey>,
}

/// An entry's place in a tile's order. From the top: 22 bits that fall as its inverse depth rises, 10 for its
/// bins, and 32 for its place in those.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    fn new(nearest: f32, bins: usize, place: u32) -> Self {
        let falling = nearest.to_bits() ^ if nearest.is_sign_negative() { 0 } else { u32::MAX >> 1 };
        Self(((falling as usize / MOST_BINS * MOST_BINS + bins) as u64) << 32 | u64::from(place))
    }

    #[inline(always)]
    fn find(self, bins: &[Bins]) -> (&Bins, &Entry) {
        let bins = &bins[(self.0 >> 32) as usize % MOST_BINS];
        (bins, &bins.entries[self.0 as u32 as usize])
    }
}

pub(super) const MOST_BINS: usize = 1 << 10;

impl Rasterizer {
    #[simd]
    pub fn rasterize<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        materials: &MaterialStates<'_>,
        bins: &[Bins],
        tile: Rect,
    ) -> &VisibilityBuffer {
        let Self { visibility, projected, scratch, hierarchical_z, order } = self;
        let position = pass.grid.tiles_under(tile);
        order.clear();
        for (number, bins) in bins.iter().enumerate() {
            let listed = bins.of_tile(pass.grid.index(position.left, position.top));
            order.extend(listed.iter().map(|&(place, nearest)| SortKey::new(nearest, number, place)));
        }
        visibility.clear(pass, tile, order.iter().map(|key| key.find(bins).1.rect).reduce(Rect::union));
        hierarchical_z.clear();
        order.sort_unstable();

        let mut queue = TriangleQueue::new(pass, visibility, scratch);
        for blending in [false, true].into_iter().take(if materials.any_blend() { 2 } else { 1 }) {
            for (nth, key) in order.iter().enumerate() {
                let (Bins { corners, primitive_ids, .. }, &Entry { rect, nearest, item, content }) = key.find(bins);
                if hierarchical_z.occludes(simd, queue.visibility, rect, nearest) {
                    continue;
                }
                let material_number = materials.number(pass, item);
                let material = materials.get(material_number);
                if blending != (material.alpha_mode_in(pass.kind) == AlphaMode::Blend) {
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
                        while chosen != 0 {
                            let triangle = (first + chosen.trailing_zeros()) as usize;
                            queue.push(&corners[triangle], primitive_ids[triangle]);
                            chosen &= chosen - 1;
                        }
                    }
                }
                queue.end(simd);
            }
        }
        queue.flush(simd);
        &self.visibility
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
    let ((instance, cluster), tile) = (pass.cluster(item), queue.visibility.tile);
    projected.project(simd, &pass.projection, instance, cluster);
    if cluster.primitive != Primitive::Triangle {
        let mut push = |corners, primitive_id, _| queue.push(&corners, primitive_id);
        return for_each_stroke_triangle(simd, pass, item, projected, tile, &mut push);
    }
    let triangles = indices(&cluster.triangles);
    for first in triangles.clone().step_by(LANES) {
        let batch = projected.triangles(simd, instance.sixteen_triangles(first));
        let (drawn, backs) = batch.facing(instance);
        let boxes = batch.pixel_boxes([pass.samples.first; 2], [pass.samples.last; 2], tile);
        let chosen = lanes_of(triangles.end - first) & drawn & boxes.not_empty();
        if chosen != 0 {
            queue.append(simd, &batch, first, chosen, backs);
        }
    }
}
