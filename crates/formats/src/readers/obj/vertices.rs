//! Having tobj parse a chunk's `v`, `vt` and `vn` lines.

use glam::{Vec2, Vec3};

#[derive(Default)]
pub(super) struct Vertices {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position.
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

/// `counts` are those of the three kinds of line. `None` if tobj cannot read them.
pub(super) fn parse(mut text: String, counts: [usize; 3]) -> Option<Vertices> {
    let most = counts.into_iter().max()?;
    if most == 0 {
        return Some(Vertices::default());
    }
    // tobj gives only what a face names, in the order of first use. So one face names it all.
    text.push_str(if counts[0] == 0 { "v 0 0 0\nf" } else { "f" });
    let kinds = counts.iter().rposition(|&count| count > 0)? + 1;
    let mut number = itoa::Buffer::new();
    for nth in 1..=most {
        for (separator, count) in [' ', '/', '/'].into_iter().zip(counts).take(kinds) {
            text.push(separator);
            if count > 0 || separator == ' ' {
                text.push_str(number.format(nth.min(count).max(1)));
            }
        }
    }
    let options = tobj::LoadOptions::default();
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default())).ok()?;
    let mesh = &models.first()?.mesh;
    let vectors = |numbers: &[f32], count: usize| bytemuck::cast_slice(numbers).iter().take(count).copied().collect();
    Some(Vertices {
        positions: vectors(&mesh.positions, counts[0]),
        colors: vectors(&mesh.vertex_color, counts[0]),
        uvs: bytemuck::cast_slice(&mesh.texcoords).to_vec(),
        normals: vectors(&mesh.normals, counts[2]),
    })
}
