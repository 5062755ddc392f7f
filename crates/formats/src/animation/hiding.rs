//! Objects that a pose hides. They stay in the scene, so that every object has the same number in all frames.

use glam::{DAffine3, DMat3};
use softshade_core::scene::{Object, Transform};

/// The transform of a hidden object within its model.
pub(super) const HIDDEN: DAffine3 = DAffine3::ZERO;

/// Moves the objects that are scaled to nothing onto a vertex of one that shows, where they widen no bounds.
pub(crate) fn tuck_away_hidden(objects: &mut [Object]) {
    let is_hidden = |object: &Object| object.transform.0.matrix3 == DMat3::ZERO;
    let Some(Object { mesh, transform, .. }) = objects.iter().find(|object| !is_hidden(object)) else { return };
    let vertex = mesh.0.positions[mesh.0.topology.clusters.source_vertices[0] as usize];
    let translation = transform.0.transform_point3(mesh.0.origin + vertex.as_dvec3());
    for object in objects.iter_mut().filter(|object| is_hidden(object)) {
        object.transform = Transform(DAffine3 { translation, ..HIDDEN });
    }
}
