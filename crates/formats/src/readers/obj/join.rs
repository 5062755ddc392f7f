//! Joining the chunks into one mesh.

use std::mem::take;

use bytemuck::Zeroable;
use glam::Vec3;
use softshade_core::mesh::{ABSENT, CornerAttribute, Faces, FileOrder};
use softshade_core::parallel;

use super::filter::Chunk;
use super::vertices::Vertices;

/// Gives the positions and their colours too.
pub(super) fn join_chunks(chunks: &mut [Chunk]) -> (Vec<Vec3>, Vec<Vec3>, Faces) {
    let mut positions = attribute(chunks, 0, |all| take(&mut all.positions));
    let mut uvs = attribute(chunks, 1, |all| take(&mut all.uvs));
    let mut normals = attribute(chunks, 2, |all| take(&mut all.normals));
    let colors = concat(chunks, |all| take(&mut all.colors));
    let of_positions = || FileOrder::new(by_first_use(&mut positions), positions.values.len());
    let (order, _) =
        parallel::join(of_positions, || parallel::join(|| keep_used(&mut uvs), || keep_used(&mut normals)));
    let colors = if colors.is_empty() { colors } else { order.spread(&colors) };
    let ends = chunks.iter().flat_map(|chunk| &chunk.faces).scan(0, |end, face| {
        *end += face.corners;
        Some(*end)
    });
    let mut starts = Vec::with_capacity(1 + chunks.iter().map(|chunk| chunk.faces.len()).sum::<usize>());
    starts.extend(std::iter::once(0).chain(ends));
    let values = order.spread(&positions.values);
    (values, colors, Faces { normals, uvs, file_order: Some(order), ..Faces::new(starts, positions.of_corner) })
}

/// Numbers the values as the faces first use them, so that a face's lie together in memory, and gives each one's place
/// in the file.
fn by_first_use<T>(attribute: &mut CornerAttribute<T>) -> Vec<u32> {
    let (mut numbers, mut places) = (vec![ABSENT; attribute.values.len()], Vec::with_capacity(attribute.values.len()));
    for place in &mut attribute.of_corner {
        let Some(number) = numbers.get_mut(*place as usize) else { continue };
        if *number == ABSENT {
            *number = places.len() as u32;
            places.push(*place);
        }
        *place = *number;
    }
    places
}

fn keep_used<T: Copy>(attribute: &mut CornerAttribute<T>) {
    attribute.values = by_first_use(attribute).iter().map(|&place| attribute.values[place as usize]).collect();
}

fn attribute<T: Copy + Send + Zeroable>(
    chunks: &mut [Chunk],
    kind: usize,
    values_of: fn(&mut Vertices) -> Vec<T>,
) -> CornerAttribute<T> {
    let values = concat(chunks, values_of);
    let mut of_corner = vec![0; if values.is_empty() { 0 } else { chunks.iter().map(|chunk| chunk.corners).sum() }];
    let (mut rest, mut earlier) = (&mut of_corner[..], 0);
    let jobs = chunks.iter_mut().filter(|_| !values.is_empty()).filter_map(|chunk| {
        let indexed = take(&mut chunk.indexed[kind]);
        let first = earlier;
        earlier += indexed.count;
        Some((indexed, first, rest.split_off_mut(..chunk.corners)?))
    });
    parallel::for_each(jobs, |(indexed, earlier, of_corner)| indexed.resolve(earlier, of_corner));
    CornerAttribute { values, of_corner }
}

fn concat<T: Copy + Send + Zeroable>(chunks: &mut [Chunk], values_of: fn(&mut Vertices) -> Vec<T>) -> Vec<T> {
    let parts = Vec::from_iter(chunks.iter_mut().map(|chunk| values_of(&mut chunk.vertices)));
    let mut all = bytemuck::zeroed_vec(parts.iter().map(Vec::len).sum());
    let mut rest = &mut all[..];
    let jobs = parts.into_iter().filter_map(|part| Some((rest.split_off_mut(..part.len())?, part)));
    parallel::for_each(jobs, |(place, part)| place.copy_from_slice(&part));
    all
}
