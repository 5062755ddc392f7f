//! Which `v` line each vertex came from. tobj numbers them as faces first use them, and drops those that none uses.

use glam::Vec3;
use softshade_core::mesh::FileOrder;
use softshade_core::parallel;

use super::filter::Chunk;

/// The vertex that each corner in a chunk of text names.
#[derive(Default)]
pub(super) struct NamedVertices {
    /// From 0.
    places: Vec<u32>,
    /// Which of those count from the chunk's first vertex, and not the file's. They may wrap around.
    relative: Vec<u32>,
}

impl NamedVertices {
    /// `held` is the number of the chunk's vertices so far.
    #[inline]
    pub fn push(&mut self, written: i64, held: usize) {
        if written < 0 {
            self.relative.push(self.places.len() as u32);
        }
        self.places.push((written + if written < 0 { held as i64 } else { -1 }) as u32);
    }
}

/// From the mesh's corners and its number of vertices.
pub(super) fn file_order(chunks: &mut [Chunk], vertex_of_corner: &[u32], vertices: usize) -> FileOrder {
    let (mut of_vertex, mut earlier, mut corners) = (vec![0; vertices], 0, vertex_of_corner.iter());
    for chunk in chunks {
        let NamedVertices { mut places, relative } = std::mem::take(&mut chunk.named);
        for nth in relative {
            places[nth as usize] = places[nth as usize].wrapping_add(earlier as u32);
        }
        places.into_iter().zip(&mut corners).for_each(|(place, &vertex)| of_vertex[vertex as usize] = place);
        earlier += chunk.indexed[0].count;
    }
    FileOrder::new(of_vertex, earlier)
}

/// The position and the colour, or zeros, on each of these `v` lines. The places are in rising order.
pub(super) fn read_vertices(chunks: &[Chunk], mut places: &[u32]) -> Vec<[Vec3; 2]> {
    let (mut jobs, mut first) = (Vec::new(), 0);
    for chunk in chunks {
        let end = first + chunk.indexed[0].count as u32;
        let own;
        (own, places) = places.split_at(places.partition_point(|&place| place < end));
        jobs.extend((!own.is_empty()).then_some((chunk, first, own)));
        first = end;
    }
    let read = |(chunk, first, own): (&Chunk, u32, &[u32])| {
        let lines = Vec::from_iter(chunk.clean_text().lines().filter_map(|line| line.strip_prefix("v ")));
        let vertex = |&place: &u32| {
            let mut numbers = lines[(place - first) as usize].split_ascii_whitespace().flat_map(str::parse);
            [(); 2].map(|()| Vec3::from([(); 3].map(|()| numbers.next().unwrap_or_default())))
        };
        Vec::from_iter(own.iter().map(vertex))
    };
    parallel::map(jobs, read).concat()
}
