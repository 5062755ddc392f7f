//! Which `v` line each vertex came from. tobj numbers them as faces first use them, but a list of values for an
//! OBJ's vertices is in the file's order.

use crate::mesh::FileOrder;

/// The vertex that each corner in a stretch of text names.
#[derive(Default)]
pub(super) struct NamedVertices {
    /// From 0.
    places: Vec<u32>,
    /// Which of those count from the stretch's first vertex, and not the file's. They may wrap around.
    relative: Vec<u32>,
}

impl NamedVertices {
    /// `held` is the number of the stretch's vertices so far.
    #[inline]
    pub fn push(&mut self, written: i64, held: usize) {
        if written < 0 {
            self.relative.push(self.places.len() as u32);
        }
        self.places.push((written + if written < 0 { held as i64 } else { -1 }) as u32);
    }
}

/// From each stretch's corners and number of vertices, and the mesh's corners and number of vertices.
pub(super) fn file_order(
    stretches: impl Iterator<Item = (NamedVertices, usize)>,
    vertex_of_corner: &[u32],
    vertices: usize,
) -> FileOrder {
    let (mut order, mut corners) = (FileOrder { places: vec![0; vertices], count: 0 }, vertex_of_corner.iter());
    for (NamedVertices { mut places, relative }, held) in stretches {
        for nth in relative {
            places[nth as usize] = places[nth as usize].wrapping_add(order.count as u32);
        }
        places.into_iter().zip(&mut corners).for_each(|(place, &vertex)| order.places[vertex as usize] = place);
        order.count += held;
    }
    order
}
