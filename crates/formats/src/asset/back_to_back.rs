//! Faces that a file has twice, back to back, to give each side a material. SketchUp writes them so.
//!
//! Drawn from both sides, glass would be blended twice, and the two materials would contend for every sample.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::num::Wrapping;

use foldhash::quality::FixedState;
use softshade_core::mesh::{Mesh, Primitive};
use softshade_core::parallel;
use softshade_core::scene::{Cull, Material, Object, Transparency};

/// Where every face has its double, each shows only its front. Elsewhere, glass loses its doubles.
pub(super) fn show_one_side(objects: &mut [Object]) {
    let (mut imbalances, mut thinned) = (HashMap::new(), HashMap::new());
    let mut imbalance_of = |object: &Object| *imbalances.entry(object.mesh.clone()).or_insert_with_key(imbalance);
    // The fronts and the backs may be two meshes of one node.
    for node in objects.chunk_by_mut(|a, b| a.transform == b.transform && a.name == b.name) {
        let is_doubled = node.iter().map(&mut imbalance_of).sum::<Wrapping<u64>>().0 == 0;
        for object in node.iter_mut().filter(|object| object.mesh.triangle_count() > 0) {
            if is_doubled || imbalance_of(object).0 == 0 {
                object.cull = Cull::Back;
            } else if object.materials.iter().any(|material| is_see_through(material)) {
                let key =
                    (object.mesh.clone(), Vec::from_iter(object.materials.iter().map(|each| is_see_through(each))));
                let mesh = thinned.entry(key).or_insert_with_key(|(mesh, is_glass)| without_doubles(mesh, is_glass));
                object.mesh = mesh.clone().unwrap_or_else(|| object.mesh.clone());
            }
        }
    }
}

fn is_see_through(material: &Material) -> bool {
    let has_alpha = material.opacity_map.is_some() || material.texture.iter().any(|map| map.image.is_translucent());
    material.transparency == Transparency::Blend && (material.opacity < 1.0 || has_alpha)
}

/// Zero if every face has its double, and otherwise as good as never.
fn imbalance(mesh: &Mesh) -> Wrapping<u64> {
    let of_face = |face| fingerprints(mesh, face).map_or(Wrapping(0), |[front, back]| front - back);
    parallel::map_runs(mesh.0.topology.faces.len(), |run| run.map(of_face).sum::<Wrapping<u64>>()).into_iter().sum()
}

/// Hashes of a polygon's positions, in their order and in reverse, whichever corner comes first.
fn fingerprints(mesh: &Mesh, face: usize) -> Option<[Wrapping<u64>; 2]> {
    let (faces, hasher) = (&mesh.0.topology.faces, FixedState::default());
    let vertices = (faces.primitive(face) == Primitive::Triangle).then(|| faces.vertices(face))?;
    let point = |&vertex: &u32| {
        let position = mesh.0.origin + mesh.0.positions[vertex as usize].as_dvec3() + 0.0;
        hasher.hash_one(position.to_array().map(f64::to_bits))
    };
    let (mut from, mut sums) = (point(vertices.last()?), [Wrapping(0); 2]);
    for to in vertices.iter().map(point) {
        sums[0] += hasher.hash_one((from, to));
        sums[1] += hasher.hash_one((to, from));
        from = to;
    }
    // Hashed again, or the edges of any closed mesh would cancel.
    Some(sums.map(|sum| Wrapping(hasher.hash_one(sum.0))))
}

/// `is_glass` is by material. `None` if no glass is doubled.
fn without_doubles(mesh: &Mesh, is_glass: &[bool]) -> Option<Mesh> {
    let (faces, mut seen) = (&mesh.0.topology.faces, foldhash::HashSet::default());
    let is_kept = |&face: &usize| {
        let glass = is_glass.get(faces.material(face) as usize).filter(|&&is_glass| is_glass);
        let Some([front, back]) = glass.and_then(|_| fingerprints(mesh, face)) else { return true };
        let is_double = seen.remove(&back);
        seen.extend((!is_double).then_some(front));
        !is_double
    };
    let kept = Vec::from_iter((0..faces.len()).filter(is_kept));
    let rebuild = || Mesh::from_faces(mesh.0.origin, mesh.0.positions.clone(), faces.only(&kept)).ok();
    (kept.len() < faces.len()).then(rebuild)?
}
