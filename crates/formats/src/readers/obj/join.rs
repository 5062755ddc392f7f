//! Joining the chunks into one mesh, in the file's order.

use bytemuck::Zeroable;
use glam::Vec3;
use softshade_core::mesh::{CornerAttribute, Faces};
use softshade_core::parallel;

use super::filter::Chunk;
use super::vertices::Vertices;

/// Gives the positions and their colours too.
pub(super) fn join_chunks(chunks: &mut [Chunk]) -> (Vec<Vec3>, Vec<Vec3>, Faces) {
    let CornerAttribute { values: positions, of_corner } =
        attribute(chunks, 0, |all| std::mem::take(&mut all.positions));
    let (uvs, normals) = (
        attribute(chunks, 1, |all| std::mem::take(&mut all.uvs)),
        attribute(chunks, 2, |all| std::mem::take(&mut all.normals)),
    );
    let colors = concat(chunks, |all| std::mem::take(&mut all.colors));
    let ends = chunks.iter().flat_map(|chunk| &chunk.faces).scan(0, |end, face| {
        *end += face.corners;
        Some(*end)
    });
    let mut starts = Vec::with_capacity(1 + chunks.iter().map(|chunk| chunk.faces.len()).sum::<usize>());
    starts.extend(std::iter::once(0).chain(ends));
    (positions, colors, Faces { normals, uvs, ..Faces::new(starts, of_corner) })
}

fn attribute<T: Copy + Send + Zeroable>(
    chunks: &mut [Chunk],
    kind: usize,
    take: fn(&mut Vertices) -> Vec<T>,
) -> CornerAttribute<T> {
    let values = concat(chunks, take);
    let mut of_corner = vec![0; if values.is_empty() { 0 } else { chunks.iter().map(|chunk| chunk.corners).sum() }];
    let (mut rest, mut earlier) = (&mut of_corner[..], 0);
    let jobs = chunks.iter_mut().filter(|_| !values.is_empty()).filter_map(|chunk| {
        let indexed = std::mem::take(&mut chunk.indexed[kind]);
        let first = std::mem::replace(&mut earlier, 0);
        earlier = first + indexed.count;
        Some((indexed, first, rest.split_off_mut(..chunk.corners)?))
    });
    parallel::for_each(jobs, |(indexed, earlier, of_corner)| indexed.resolve(earlier, of_corner));
    CornerAttribute { values, of_corner }
}

fn concat<T: Copy + Send + Zeroable>(chunks: &mut [Chunk], take: fn(&mut Vertices) -> Vec<T>) -> Vec<T> {
    let parts = Vec::from_iter(chunks.iter_mut().map(|chunk| take(&mut chunk.vertices)));
    let mut all = bytemuck::zeroed_vec(parts.iter().map(Vec::len).sum());
    let mut rest = &mut all[..];
    let jobs = parts.into_iter().filter_map(|part| Some((rest.split_off_mut(..part.len())?, part)));
    parallel::for_each(jobs, |(place, part)| place.copy_from_slice(&part));
    all
}
