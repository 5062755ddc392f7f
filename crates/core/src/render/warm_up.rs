//! What meshes, materials and the environment make on first use, all made side by side.
//!
//! Much of it takes one thread, so made in turn it would leave the others idle.

use foldhash::HashSet;

use super::surface::{Ambience, MaterialSettings, MaterialStates};
use crate::parallel;
use crate::scene::{Object, Scene, Slot};

/// Does nothing unless some mesh lacks its normals. An error is left for whoever asks for those next.
pub(super) fn warm_up(scene: &Scene, settings: &MaterialSettings) {
    let is_cold = |object: &&Object| object.reads_vertex_normals() && !object.mesh.has_normals(object.normals);
    let mut seen = HashSet::default();
    let cold = Vec::from_iter(scene.objects.iter().filter(is_cold).filter(|object| seen.insert(&object.mesh)));
    if cold.is_empty() {
        return;
    }
    let of_mesh = |object: &Object| {
        let Ok(normals) = object.mesh.normals(object.normals) else { return };
        let maps = object.materials.iter().filter_map(|material| material.map(Slot::Normal));
        let has_uvs = || object.mesh.0.topology.clusters.submeshes.iter().any(|submesh| submesh.has_uvs);
        maps.take(1).filter(|_| has_uvs()).for_each(|map| _ = normals.tangents(&object.mesh.0, map.uv_set));
    };
    let of_materials = || {
        let mut states = MaterialStates::default();
        scene.objects.iter().for_each(|object| _ = states.add(object, None, settings));
        if settings.outputs.has_color() {
            Ambience::prefilter(scene, states.any_pbr());
        }
    };
    parallel::join(|| parallel::for_each(cold, of_mesh), of_materials);
}
