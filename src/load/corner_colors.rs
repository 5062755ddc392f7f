//! Colours that a file gives to faces or corners, as the vertex colours that a mesh has.

use foldhash::HashMap;
use glam::DVec3;

use crate::mesh::Faces;
use crate::simd::Float4;

/// Gives each corner the colour of its key. A vertex at which colours meet is repeated, once for each.
pub(super) fn color_corners<Key: Copy + Eq + std::hash::Hash>(
    positions: &mut Vec<DVec3>,
    faces: &mut Faces,
    key_of_corner: impl IntoIterator<Item = Key>,
    color: impl Fn(Key) -> Float4,
) {
    let (mut first_keys, mut copies) = (vec![None; positions.len()], HashMap::default());
    let mut keys_of_copies = Vec::new();
    for (vertex, key) in faces.vertex_of_corner.iter_mut().zip(key_of_corner) {
        if *first_keys[*vertex as usize].get_or_insert(key) != key {
            *vertex = *copies.entry((*vertex, key)).or_insert_with(|| {
                positions.push(positions[*vertex as usize]);
                keys_of_copies.push(Some(key));
                positions.len() as u32 - 1
            });
        }
    }
    faces.colors = first_keys.into_iter().chain(keys_of_copies).map(|key| key.map_or([1.0; 4], &color)).collect();
}
