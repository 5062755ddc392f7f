//! Roughly what a view's passes will allocate, so that one that would exhaust memory is refused.

use super::geometry::Instance;
use crate::error::Result;
use crate::memory;
use crate::scene::Scene;

/// A cluster's entry in a tile's bins, in lists that grow by doubling.
const CLUSTER_BYTES: usize = 96;

/// Normals are announced when they are first made, and mipmaps when their pictures are read.
pub(super) fn reserve(scene: &Scene) -> Result<()> {
    let clusters: usize = scene.objects.iter().map(|object| object.mesh.0.topology.clusters.list.len()).sum();
    let of_pass = scene.objects.len() * 2 * size_of::<Instance<'_>>() + clusters * CLUSTER_BYTES;
    let effects =
        [scene.occlusion, scene.eye_dome, scene.edges, scene.shadows].into_iter().filter(|&is_on| is_on).count();
    memory::reserve_each(1 + effects, of_pass)
}
