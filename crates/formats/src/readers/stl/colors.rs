//! The colours of a binary STL, in each facet's two spare bytes: red, green and blue in five bits each, and a flag.
//!
//! For Materialise Magics, the header says `COLOR=` and then the part's own colour. Red is lowest, and the top bit
//! means the part's colour. VisCAM, SolidView and MeshLab write no header. Blue is lowest, and the top bit means that
//! there is a colour. Other programs leave garbage in those bytes, which rarely keeps to that rule.

use glam::{DVec3, Vec3};
use softshade_core::mesh::Faces;
use softshade_core::picture::{Color, srgb_to_linear};
use softshade_core::scene::Material;

use crate::readers::vertex_colors::color_corners_by_key;

const PARTS_COLOR: u16 = 1 << 15;

/// Colours the faces if they differ, and gives their material; `None` if the file has no colours.
pub(super) fn apply(
    header: &[u8],
    codes: impl Iterator<Item = u16> + Clone,
    positions: &mut Vec<DVec3>,
    faces: &mut Faces,
) -> Option<Material> {
    let after_mark = memchr::memmem::find(header, b"COLOR=").map(|at| &header[at + 6..]);
    if after_mark.is_none() && !are_viscams(codes.clone()) {
        return None;
    }
    // Padding in its place is no colour.
    let stated = after_mark.and_then(<[u8]>::first_chunk).filter(|&bytes| ![[0; 4], [b' '; 4]].contains(bytes));
    let of_part = stated.map_or(Material::studio().diffuse, |&[red, green, blue, _]| Color::srgb(red, green, blue));
    let (shifts, flipped) = if after_mark.is_some() { ([0, 5, 10], 0) } else { ([10, 5, 0], PARTS_COLOR) };
    let levels: [f32; 32] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 31.0));
    let color = |code: u16| match code {
        PARTS_COLOR.. => of_part,
        _ => Color(Vec3::from(shifts.map(|shift| levels[usize::from(code >> shift & 31)]))),
    };

    let codes = codes.map(move |code| (code ^ flipped).min(PARTS_COLOR));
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

/// Each is a colour or zero, and not all are what memory is filled with: one byte twice, or the flag alone.
fn are_viscams(mut codes: impl Iterator<Item = u16> + Clone) -> bool {
    let is_filler = |code: u16| code >> 8 == code & 0xff || code == PARTS_COLOR;
    codes.clone().all(|code| code == 0 || code >= PARTS_COLOR) && !codes.all(is_filler)
}
