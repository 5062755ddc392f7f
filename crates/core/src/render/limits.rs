//! Refusing a view that would exhaust memory or patience.

use super::geometry::{self, ClusterInstance, Instance, Pass};
use super::surface::{AlphaMode, MaterialStates};
use crate::error::{Result, require};
use crate::memory;
use crate::scene::Scene;
use crate::simd::Cpu;

/// Blended triangles may cover the picture this many times over. Smoke and hair come to some tens.
const MOST_LAYERS: u64 = 1024;
/// A smaller picture counts as this large: it is quick, and points pile up in it.
const LEAST_PIXELS: u64 = 512 * 512;
/// A cluster's entry in a tile's bins, in lists that grow by doubling.
const CLUSTER_BYTES: usize = 96;

/// Roughly what the passes will allocate. Normals are announced when they are first made, and mipmaps when their
/// pictures are read.
pub(super) fn reserve_memory(scene: &Scene) -> Result<()> {
    let clusters: usize = scene.objects.iter().map(|object| object.mesh.0.topology.clusters.list.len()).sum();
    let of_pass = scene.objects.len() * 2 * size_of::<Instance<'_>>() + clusters * CLUSTER_BYTES;
    let effects =
        [scene.occlusion, scene.eye_dome, scene.edges, scene.shadows].into_iter().filter(|&is_on| is_on).count();
    memory::reserve_each(1 + effects, of_pass)
}

/// No depth test prunes blended layers, so a small file could ask for hours of them.
pub(super) fn check_overdraw(cpu: Cpu, pass: &Pass<'_>, materials: &MaterialStates) -> Result<()> {
    if !materials.any_blend() {
        return Ok(());
    }
    let is_blended =
        |item: &ClusterInstance| materials.get(materials.number(pass, *item)).alpha_mode_in(pass) == AlphaMode::Blend;
    let blended = || pass.clusters().filter(is_blended);
    let limit = MOST_LAYERS * (pass.grid.picture.area() as u64).max(LEAST_PIXELS);
    // Bounding boxes clear nearly every frame, without a vertex being touched.
    let bounds = blended().map(|item| geometry::most_pixels_covered(pass, item));
    let mut projected = Default::default();
    let areas = blended().map(|item| geometry::pixels_covered(cpu, pass, item, &mut projected));
    require(
        sum_is_within(bounds, limit) || sum_is_within(areas, limit),
        "transparency",
        format_args!(
            "covers the picture over {MOST_LAYERS} times, the limit; blend fewer surfaces, or give them a cutout"
        ),
    )
}

fn sum_is_within(mut terms: impl Iterator<Item = u64>, limit: u64) -> bool {
    terms.try_fold(limit, u64::checked_sub).is_some()
}
