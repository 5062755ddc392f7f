//! An OBJ's lines and points, as faces of two corners and of one.

use super::filter::{Chunk, FaceNote, Switch};

/// Adds a last chunk that holds them all, so that the file's faces keep their numbers. A file with
/// nothing but vertices is a point cloud.
pub(super) fn append(chunks: &mut Vec<Chunk>) {
    let mut last = Chunk::default();
    let [vertices, _, normals] =
        [0, 1, 2].map(|kind| chunks.iter().map(|chunk| chunk.indexed[kind].count).sum::<usize>());
    if chunks.iter().all(|chunk| chunk.faces.is_empty() && chunk.strokes.is_empty()) {
        let has_normals = normals == vertices;
        (1..=vertices as i64).for_each(|vertex| last.push_corner([vertex, 0, if has_normals { vertex } else { 0 }], 0));
        last.faces = vec![FaceNote { corners: 1, has_uvs: false, has_normals, one_normal: false }; vertices];
    }

    let (mut earlier, mut material, mut written_material) = ([0; 2], "", None);
    for chunk in &*chunks {
        let mut switches = chunk.switches.iter().enumerate().peekable();
        for stroke in chunk.strokes.iter().map(Some).chain([None]) {
            while let Some((_, (_, switch))) =
                switches.next_if(|&(nth, _)| stroke.is_none_or(|stroke| nth < stroke.switches))
            {
                if let Switch::Material(name) = switch {
                    material = name;
                }
            }
            let Some(stroke) = stroke else { break };
            if written_material.replace(material) != Some(material) {
                last.switches.push((last.faces.len(), Switch::Material(material.into())));
            }
            let has_normals = normals > 0 && stroke.ends.iter().all(|[_, normal]| *normal != (0, false));
            for end in &stroke.ends[usize::from(stroke.is_point)..] {
                let [vertex, normal] = [0, 1].map(|kind| end[kind].0 + if end[kind].1 { earlier[kind] } else { 0 });
                last.push_corner([vertex, 0, if has_normals { normal } else { 0 }], 0);
            }
            let corners = if stroke.is_point { 1 } else { 2 };
            last.faces.push(FaceNote { corners, has_uvs: false, has_normals, one_normal: false });
        }
        earlier = [earlier[0] + chunk.indexed[0].count as i64, earlier[1] + chunk.indexed[2].count as i64];
    }
    chunks.push(last);
}
