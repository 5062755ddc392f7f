//! Wavefront OBJ, parsed by tobj behind a line filter.

mod file_order;
mod filter;
mod groups;
mod indexed;
mod join;
mod materials;
mod mtl;
mod parse;
mod strokes;

use std::path::Path;

use glam::DVec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{ABSENT, Faces, Mesh, Smoothing};
use softshade_core::parallel;
use softshade_core::picture::{srgb_to_linear, unit_range};

use super::statements::Statements;
use crate::asset::{Asset, NodeMesh, RawMesh};
use crate::files::Files;
use crate::text::{beginning, text};
use filter::{Chunk, Switch, VertexFormat};
use materials::MaterialNames;

pub(super) fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    let text = text(&bytes);
    let (mut chunks, format) = clean(path, &text)?;
    files.admit_triangles(path, chunks.iter().map(|chunk| chunk.faces.len() as u64).sum())?;
    strokes::append(&mut chunks);
    let meshes = parse::parse(&chunks, format).map_err(|cause| Error::malformed(path, None, cause))?;
    let (mut positions, mut faces) = join::join_meshes(&meshes);
    let order = file_order::file_order(&mut chunks, &faces.vertex_of_corner, positions.len());
    let unused = file_order::read_vertices(&chunks, &order.places()[positions.len()..]);
    positions.extend(unused.iter().map(|[position, _]| position));
    faces.file_order = Some(order);
    if let Some(white) = format.white {
        let linear = |part: f32| srgb_to_linear(unit_range(part / white as f32));
        let mut colors = Vec::from_iter(meshes.iter().map(|mesh| mesh.vertex_color.as_chunks::<3>().0)).concat();
        colors.extend(unused.iter().map(|[_, color]| color.to_array()));
        faces.colors =
            parallel::map_slice(&colors, |&[red, green, blue]| [linear(red), linear(green), linear(blue), 1.0]);
    }
    drop(meshes);
    let mut names = apply_notes(&mut faces, &chunks);
    let helpers = groups::leave_out_helpers(&mut faces, &chunks);
    names.keep_used(&mut faces.materials);

    let total = |count: fn(&Chunk) -> usize| chunks.iter().map(count).sum();
    files.warn(path, "skipped a free-form curve or surface; export it as a mesh", total(|chunk| chunk.free_form));
    files.warn(path, "skipped a line that is no OBJ statement", total(|chunk| chunk.unknown));
    files.warn(path, "drew a face with fewer than three corners as a line or point", total(|chunk| chunk.short_faces));
    let libraries: Vec<String> = chunks.into_iter().flat_map(|chunk| chunk.libraries).collect();
    drop(text);
    drop(bytes);
    let object = RawMesh { origin: format.origin, positions, faces }.into_object(files, path)?;
    let materials = names.resolve(files, path, libraries.iter(), format.white.is_some())?;
    let mesh = NodeMesh { materials: (0..materials.len()).map(Some).collect(), ..object.into() };
    // Faces are doubled to give each side a material, so a file with none has nothing to mend.
    Ok(Asset { may_double_faces: materials.len() > 1, materials, unused: helpers, ..Asset::of_object(mesh) })
}

/// Filters the text on all cores, and checks what no single chunk can.
fn clean<'a>(path: &Path, text: &'a str) -> Result<(Vec<Chunk<'a>>, VertexFormat)> {
    let pieces = pieces(text);
    let filter = |format| parallel::map(&pieces, |piece| Chunk::new(piece, format));
    let chunks = filter(VertexFormat::default());
    check(path, &chunks)?;
    let any = |test: fn(&Chunk) -> bool| chunks.iter().any(test);
    let only_free_form = any(|chunk| chunk.free_form > 0) && !any(|chunk| !chunk.faces.is_empty());
    if only_free_form || !any(|chunk| chunk.indexed[0].count > 0) {
        let cause = match Statements::new(text).next() {
            _ if only_free_form => "has only free-form curves or surfaces; export it as a mesh".into(),

            Some(first) if chunks[0].unknown > 0 => {
                format!("is not an OBJ file: {}", beginning(&first.text))
            }
            _ => "has nothing to draw".into(),
        };
        return Err(Error::malformed(path, None, cause));
    }

    let corners = chunks.iter().flat_map(|chunk| chunk.bounds).flatten();
    let (min, max) =
        corners.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), corner| (min.min(corner), max.max(corner)));
    // A little over 1 is rounding, or light, and not yet a scale to 255.
    let white = any(|chunk| chunk.colored > 0).then(|| if any(|chunk| chunk.brightest >= 2.0) { 255.0 } else { 1.0 });
    let sample = Vec::from_iter(chunks.iter().flat_map(|chunk| &chunk.sample).copied());
    let format = VertexFormat { origin: Mesh::origin_for([min, max], &sample), white };
    if format == VertexFormat::default() {
        return Ok((chunks, format));
    }
    drop(chunks);
    Ok((filter(format), format))
}

/// Cuts the text between statements.
fn pieces(mut text: &str) -> Vec<&str> {
    const BYTES: usize = 1 << 18;
    let mut pieces = Vec::new();
    loop {
        let bytes = text.as_bytes();
        let mut line_ends = memchr::memchr_iter(b'\n', bytes.get(BYTES..).unwrap_or_default()).map(|at| BYTES + at);
        let Some(end) = line_ends.find(|&at| !bytes[..at].trim_ascii_end().ends_with(b"\\")) else { break };
        pieces.push(&text[..=end]);
        text = &text[end + 1..];
    }
    pieces.push(text);
    pieces
}

/// Reports the first faulty line, or else an index that is out of range.
fn check(path: &Path, chunks: &[Chunk]) -> Result<()> {
    let first_lines =
        || chunks.iter().scan(0, |before, chunk| Some((std::mem::replace(before, *before + chunk.lines), chunk)));
    for (before, chunk) in first_lines() {
        if let Some((line, cause)) = &chunk.fault {
            return Err(Error::malformed(path, before + line, cause));
        }
    }
    for (kind, name) in ["vertex", "texture coordinate", "normal"].into_iter().enumerate() {
        let total: usize = chunks.iter().map(|chunk| chunk.indexed[kind].count).sum();
        // Stripping a file's `vt` or `vn` lines is common, and leaves its faces as they were.
        if total == 0 && kind > 0 {
            continue;
        }
        let mut earlier = 0;
        for (before, chunk) in first_lines() {
            let indexed = chunk.indexed[kind];
            for (extreme, available, limit) in [
                (indexed.forward, total, format!("the file has {total}")),
                (indexed.backward, earlier, "fewer come before it".into()),
            ] {
                if extreme.reach > available as i64 {
                    return Err(Error::malformed(
                        path,
                        before + extreme.line,
                        format_args!("a face names {name} {}, but {limit}", extreme.written),
                    ));
                }
            }
            earlier += indexed.count;
        }
    }
    Ok(())
}

/// Adds what the filter noted and tobj would lose.
fn apply_notes(faces: &mut Faces, chunks: &[Chunk]) -> MaterialNames {
    let mut names = MaterialNames::default();
    let (mut material, mut smoothing, mut by_word_on) = (0, Smoothing::Unspecified, false);
    for chunk in chunks {
        let mut switches = chunk.switches.iter().peekable();
        // One step past the last face, for the switches that hold in the next chunk.
        for nth in 0..=chunk.faces.len() {
            while let Some((_, switch)) = switches.next_if(|(at, _)| *at == nth) {
                match switch {
                    Switch::Material(name) => material = names.number(name),
                    Switch::Smoothing { smoothing: new, by_word_on: on } => (smoothing, by_word_on) = (*new, *on),
                }
            }
            let Some(note) = chunk.faces.get(nth) else { break };
            let corners = faces.corners(faces.materials.len());
            // `s on` over one normal per face is how people switch smoothing on by hand in a faceted export.
            let keeps_normals = note.has_normals && !(by_word_on && note.one_normal);
            // tobj invents the indices that a face lacks.
            for (indices, present) in
                [(&mut faces.uvs.of_corner, note.has_uvs), (&mut faces.normals.of_corner, keeps_normals)]
            {
                if !present && !indices.is_empty() {
                    indices[corners.clone()].fill(ABSENT);
                }
            }
            faces.materials.push(material);
            faces.smoothing.push(smoothing);
        }
    }
    names
}
