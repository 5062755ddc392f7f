//! The first phase of a frame: finding what may touch each tile.
//!
//! A cluster that is small on screen is binned whole, by its bounding box, and its vertices are not
//! touched until a tile finds it unhidden. A larger one, or one that needs clipping, is projected
//! here once, and its triangles are binned one by one.

mod assembly;
mod bins;
mod clip;
mod cull;
mod instance;
mod pass;
mod projection;
mod stroke_size;
mod strokes;
mod triangles;

use glam::Vec2;

use assembly::for_each_screen_triangle;
pub(super) use bins::{Bins, Content, Entry};
use cull::ScreenExtent;
pub(super) use cull::{cluster_in_view, instance_in_view};
pub(super) use instance::{ClusterInstance, Instance, PrimitiveId, ScenePrimitive};
pub(super) use pass::{Glass, Pass, PassKind, Warp};
pub(super) use projection::ScreenProjection;
pub(super) use strokes::for_each_stroke_triangle;
pub(super) use triangles::{PixelBoxes, ProjectedCluster, ScreenTriangles};

use super::screen::{Rect, SUBPIXELS};
use crate::parallel;
use crate::simd::*;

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

    parallel::share_out(bins.iter_mut().zip(scratch), total.div_ceil(per_job), |(bins, projected), jobs| {
        bins.clear(pass.grid);
        for first in jobs.map(|job| job * per_job) {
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
                    ScreenExtent::Wide => {
                        bins.begin_group(item);
                        let mut add = |corners, id, rect| bins.add_triangle(pass.grid, corners, id, rect);
                        dispatch!(cpu, simd => for_each_screen_triangle(simd, pass, item, projected, &mut add));
                    }
                }
            }
        }
        bins.close();
    });
}

/// A bound on the pixels that a cluster's triangles cover in all, from its box alone.
pub(super) fn most_pixels_covered(pass: &Pass<'_>, item: ClusterInstance) -> u64 {
    let rect = match cull::cluster_extent(pass, item) {
        ScreenExtent::Nothing => return 0,
        ScreenExtent::Compact { rect, .. } => rect,
        ScreenExtent::Wide => pass.grid.picture,
    };
    (rect.area() * pass.cluster(item).1.triangles.len()) as u64
}

/// The sum of their areas, each held to that of its box in the picture.
pub(super) fn pixels_covered(
    cpu: Cpu,
    pass: &Pass<'_>,
    item: ClusterInstance,
    projected: &mut ProjectedCluster,
) -> u64 {
    let mut pixels = 0;
    let mut add = |corners: [Float4; 3], _, rect: Rect| {
        let [a, b, c] = corners.map(|corner| Vec2::from_slice(&corner) / SUBPIXELS as f32);
        pixels += (((b - a).perp_dot(c - a).abs() / 2.0) as u64).min(rect.area() as u64);
    };
    dispatch!(cpu, simd => for_each_screen_triangle(simd, pass, item, projected, &mut add));
    pixels
}
