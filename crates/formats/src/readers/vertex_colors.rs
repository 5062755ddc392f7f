//! Colours on vertices and faces, which files hold in sRGB on whatever scale their values suggest.

use std::path::Path;

use foldhash::HashMap;
use glam::DVec3;
use softshade_core::mesh::{Faces, FileOrder};
use softshade_core::parallel;
use softshade_core::picture::{srgb_to_linear, unit_range};
use softshade_core::simd::Float4;

use crate::files::Files;

/// From 0 to 1, 255 or 65535. An alpha that is zero throughout is none.
pub(super) fn into_linear(mut colors: Vec<Float4>, in_bytes: bool) -> Vec<Float4> {
    let greatest = |parts: std::ops::Range<usize>| {
        colors.iter().flat_map(|color| &color[parts.clone()]).fold(0.0f32, |most, &part| most.max(part))
    };
    let whole = |greatest: f32| match greatest {
        256.0.. => 65535.0,
        _ if in_bytes || greatest >= 2.0 => 255.0,
        _ => 1.0,
    };
    // Some programs write an alpha of zero, or of one byte-step, on everything.
    let (white, most_opaque) = (whole(greatest(0..3)), greatest(3..4));
    let opaque = if most_opaque <= 1.0 { 1.0 } else { whole(most_opaque) };
    parallel::for_each_run(&mut colors, |_, colors| {
        for color in colors {
            color[..3].iter_mut().for_each(|part| *part = srgb_to_linear(unit_range(*part / white)));
            color[3] = if most_opaque == 0.0 { 1.0 } else { unit_range(color[3] / opaque) };
        }
    });
    colors
}

/// Of a file with colours on both. Programs that must write the vertices' give them all the same.
pub(super) fn faces_say_more(of_vertices: &[Float4], of_faces: &[Float4]) -> bool {
    !of_faces.is_empty() && (of_vertices.is_empty() || !varies(of_vertices) && varies(of_faces))
}

/// For those that the vertices' have won over.
pub(super) fn warn_of_face_colors(files: &mut Files, path: &Path, of_faces: &[Float4]) {
    files.warn(path, "ignored the faces' colours, as the vertices have their own", usize::from(varies(of_faces)));
}

fn varies(colors: &[Float4]) -> bool {
    colors.iter().any(|color| *color != colors[0])
}

/// Gives each corner the colour of its key. A vertex at which colours meet is repeated, once for each.
pub(super) fn color_corners_by_key<Key: Copy + Eq + std::hash::Hash>(
    positions: &mut Vec<DVec3>,
    faces: &mut Faces,
    key_of_corner: impl IntoIterator<Item = Key>,
    color: impl Fn(Key) -> Float4,
) {
    let (mut first_keys, mut copies) = (vec![None; positions.len()], HashMap::default());
    let (mut keys_of_copies, mut originals) = (Vec::new(), Vec::new());
    for (vertex, key) in faces.vertex_of_corner.iter_mut().zip(key_of_corner) {
        if *first_keys[*vertex as usize].get_or_insert(key) != key {
            *vertex = *copies.entry((*vertex, key)).or_insert_with(|| {
                positions.push(positions[*vertex as usize]);
                keys_of_copies.push(Some(key));
                originals.push(*vertex);
                positions.len() as u32 - 1
            });
        }
    }
    faces.note_copies(first_keys.len(), originals);
    faces.colors = first_keys.into_iter().chain(keys_of_copies).map(|key| key.map_or([1.0; 4], &color)).collect();
}

/// Each corner becomes a vertex of its own, to take its colour. Normals still join across them, by position.
pub(super) fn color_corners(positions: &mut Vec<DVec3>, faces: &mut Faces, of_corner: Vec<Float4>) {
    let in_turn = (0..faces.vertex_of_corner.len() as u32).collect();
    let order = FileOrder::new(std::mem::replace(&mut faces.vertex_of_corner, in_turn), positions.len());
    *positions = order.spread(positions);
    (faces.colors, faces.file_order) = (of_corner, Some(order));
    faces.colors.resize(positions.len(), [1.0; 4]);
}

pub(super) fn color_faces(positions: &mut Vec<DVec3>, faces: &mut Faces, of_face: impl Fn(usize) -> Float4) {
    let of_corner = (0..faces.len()).flat_map(|face| std::iter::repeat_n(of_face(face), faces.corners(face).len()));
    let of_corner = of_corner.collect();
    color_corners(positions, faces, of_corner);
}
