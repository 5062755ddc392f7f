//! The colours of a binary STL, as Materialise Magics defined them.
//!
//! The header says `COLOR=` and then the part's own colour. Each facet's two spare bytes hold red, green and blue
//! in five bits each, from the lowest, or have their top bit set for the part's colour. Without that header the
//! bytes are as often garbage as colour, and are left alone.

use glam::{DVec3, Vec3};

use super::vertex_colors::color_corners_by_key;
use crate::mesh::Faces;
use crate::picture::{Color, srgb_to_linear};
use crate::scene::Material;

const PARTS_COLOR: u16 = 1 << 15;

/// Colours the faces if they differ, and gives their material; `None` if the file has no colours.
pub(super) fn apply(
    header: &[u8],
    codes: impl Iterator<Item = u16> + Clone,
    positions: &mut Vec<DVec3>,
    faces: &mut Faces,
) -> Option<Material> {
    let after_mark = &header[memchr::memmem::find(header, b"COLOR=")? + 6..];
    // Padding in its place is no colour.
    let stated = after_mark.first_chunk().filter(|&bytes| ![[0; 4], [b' '; 4]].contains(bytes));
    let of_part = stated.map_or(Material::studio().diffuse, |&[red, green, blue, _]| Color::srgb(red, green, blue));
    let levels: [f32; 32] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 31.0));
    let color = |code: u16| match code {
        PARTS_COLOR.. => of_part,
        _ => Color(Vec3::from([0, 5, 10].map(|shift| levels[usize::from(code >> shift & 31)]))),
    };

    let codes = codes.map(|code| code.min(PARTS_COLOR));
    let first = codes.clone().next()?;
    let diffuse = if codes.clone().any(|code| code != first) {
        color_corners_by_key(positions, faces, codes.flat_map(|code| [code; 3]), |code| {
            let [red, green, blue] = color(code).into();
            [red, green, blue, 1.0]
        });
        // An STL numbers no vertices, so the copies are as good as any.
        faces.file_order = None;
        Color::WHITE
    } else if first == 0 {
        // Zeros throughout were never filled in, and do not mean black.
        of_part
    } else {
        color(first)
    };
    Some(Material { diffuse, ..Material::studio() })
}
