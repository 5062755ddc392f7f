//! The first phase of a frame: finding what may touch each tile.
//!
//! A cluster that is small on screen is binned whole, by its bounding box, and its vertices are not
//! touched until a tile finds it unhidden. A larger one, or one that needs clipping, is projected
//! here once, and its triangles are binned one by one.

mod bins;
mod clip;
mod cull;
mod instance;
mod projection;
mod strokes;
mod triangles;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(super) use bins::{Bins, Content, Entry};
use cull::ScreenExtent;
pub(super) use instance::{ClusterInstance, Instance, PrimitiveId, ScenePrimitive};
pub(super) use projection::ScreenProjection;
pub(super) use strokes::for_each_stroke_triangle;
pub(super) use triangles::{PixelBoxes, ProjectedCluster, ScreenTriangles};

use super::screen::{Grid, SamplePattern};
use crate::mesh::{Cluster, Primitive, indices};
use crate::render::eye_space::EyeSpace;
use crate::simd::*;

/// What a pass is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PassKind {
    Color,
    Data,
    Shadow,
}

/// The scene's geometry from one viewpoint, and the screen that it falls on.
pub(super) struct Pass<'a> {
    pub instances: Vec<Instance<'a>>,
    pub projection: ScreenProjection,
    pub samples: SamplePattern,
    pub grid: Grid,
    pub kind: PassKind,
}

impl<'a> Pass<'a> {
    pub fn new(view: &EyeSpace, instances: Vec<Instance<'a>>, samples: u32, kind: PassKind) -> Self {
        let grid = Grid::new(view.size, rayon::current_num_threads());
        Self { instances, projection: ScreenProjection::new(view), samples: SamplePattern::new(samples), grid, kind }
    }

    #[inline(always)]
    pub fn cluster(&self, item: ClusterInstance) -> (&Instance<'a>, &'a Cluster) {
        let instance = &self.instances[item.instance as usize];
        (instance, &instance.clusters()[item.cluster as usize])
    }
}

/// Fills one set of bins per thread.
pub(super) fn bin(cpu: Cpu, pass: &Pass<'_>, bins: &mut [Bins], scratch: &mut [ProjectedCluster]) {
    // Number all clusters of all instances in a row, and let threads take a few at a time.
    let mut total = 0;
    let count = |instance: &Instance<'_>| {
        total += if cull::instance_in_view(pass, instance) { instance.clusters().len() } else { 0 };
        total
    };
    let ends: Vec<usize> = pass.instances.iter().map(count).collect();
    let per_job = (total / (16 * bins.len())).clamp(1, 256);
    let taken = AtomicUsize::new(0);

    bins.par_iter_mut().zip(scratch).with_max_len(1).for_each(|(bins, projected)| {
        bins.clear(pass.grid);
        let jobs = std::iter::repeat_with(|| taken.fetch_add(per_job, Ordering::Relaxed));
        for first in jobs.take_while(|&first| first < total) {
            let mut instance = ends.partition_point(|&end| end <= first);
            for number in first..total.min(first + per_job) {
                while ends[instance] <= number {
                    instance += 1;
                }
                let cluster = number - (ends[instance] - pass.instances[instance].clusters().len());
                let item = ClusterInstance { instance: instance as u32, cluster: cluster as u32 };
                match cull::cluster_extent(pass, item) {
                    ScreenExtent::Nothing => {}
                    ScreenExtent::Compact { rect, nearest } => bins.add_cluster(pass.grid, item, rect, nearest),
                    ScreenExtent::Wide => dispatch!(cpu, simd => bin_triangles(simd, pass, item, projected, bins)),
                }
            }
        }
        bins.close();
    });
}

#[simd]
fn bin_triangles<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &mut ProjectedCluster,
    bins: &mut Bins,
) {
    let (instance, cluster) = pass.cluster(item);
    projected.project(simd, &pass.projection, instance, cluster);
    bins.begin_group(item);
    if cluster.primitive != Primitive::Triangle {
        let mut add = |corners, side, rect| bins.add_triangle(pass.grid, corners, side, rect);
        return for_each_stroke_triangle(simd, pass, item, projected, pass.grid.picture, &mut add);
    }

    let triangles = indices(&cluster.triangles);
    for first in triangles.clone().step_by(LANES) {
        let local_vertices = instance.sixteen_triangles(first);
        let vertices = |lane: usize| [0, 1, 2].map(|corner| local_vertices[lane][corner]);
        let (batch, outcodes) = projected.triangles_with_outcodes(simd, local_vertices);
        let present = lanes_of(triangles.end - first);

        let whole = present & outcodes.simd_eq(0.0).bits();
        let (drawn, backs) = batch.facing(instance);
        let boxes = batch.pixel_boxes([pass.samples.first; 2], [pass.samples.last; 2], pass.grid.picture);
        for lane in set_bits(whole & drawn & boxes.not_empty()) {
            let corners = vertices(lane).map(|vertex| projected.vertex(vertex));
            bins.add_triangle(
                pass.grid,
                corners,
                PrimitiveId::new(first + lane, backs >> lane & 1 == 1),
                boxes.rect(lane),
            );
        }

        let crossing = present & !whole & outcodes.simd_lt(3.0 * ScreenProjection::BEFORE_NEAR).bits();
        for lane in set_bits(crossing) {
            let eye_space = vertices(lane).map(|vertex| triangles::eye_position(simd, instance, cluster, vertex));
            let pieces =
                clip::triangle(&pass.projection, eye_space, vertices(lane).map(|vertex| projected.vertex(vertex)));
            bin_pieces(simd, pass, instance, &pieces, first + lane, bins);
        }
    }
}

#[simd]
fn bin_pieces<S: Simd>(
    simd: S,
    pass: &Pass<'_>,
    instance: &Instance<'_>,
    pieces: &clip::ClippedTriangles,
    triangle: usize,
    bins: &mut Bins,
) {
    let (batch, _) = ScreenTriangles::gather(simd, |lane, corner| &pieces.corners[lane][corner]);
    let (drawn, backs) = batch.facing(instance);
    let boxes = batch.pixel_boxes([pass.samples.first; 2], [pass.samples.last; 2], pass.grid.picture);
    for lane in set_bits(lanes_of(pieces.count) & drawn & boxes.not_empty()) {
        bins.add_triangle(
            pass.grid,
            pieces.corners[lane],
            PrimitiveId::new(triangle, backs >> lane & 1 == 1),
            boxes.rect(lane),
        );
    }
}
