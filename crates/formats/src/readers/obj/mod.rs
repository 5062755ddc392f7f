//! Wavefront OBJ, in chunks on all cores: a line [`filter`] takes the faces, and tobj the [`vertices`].

mod filter;
mod groups;
mod indexed;
mod join;
mod materials;
mod mtl;
mod strokes;
mod vertices;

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
    let (mut chunks, format) = read_chunks(path, &text(&bytes))?;
    drop(bytes);
    files.admit_triangles(path, chunks.iter().map(|chunk| chunk.faces.len() as u64).sum())?;
    strokes::append(&mut chunks);
    let (positions, colors, mut faces) = join::join_chunks(&mut chunks);
    if let Some(white) = format.white {
        let linear = |part: f32| srgb_to_linear(unit_range(part / white as f32));
        faces.colors = parallel::map_slice(&colors, |rgb| [linear(rgb.x), linear(rgb.y), linear(rgb.z), 1.0]);
    }
    let mut names = apply_notes(&mut faces, &chunks);
    let helpers = groups::leave_out_helpers(&mut faces, &chunks);
    names.keep_used(&mut faces.materials);

    let total = |count: fn(&Chunk) -> usize| chunks.iter().map(count).sum();
    files.warn(path, "skipped a free-form curve or surface; export it as a mesh", total(|chunk| chunk.free_form));
    files.warn(path, "skipped a line that is no OBJ statement", total(|chunk| chunk.unknown));
    files.warn(path, "drew a face with fewer than three corners as a line or point", total(|chunk| chunk.short_faces));
    let libraries: Vec<String> = chunks.into_iter().flat_map(|chunk| chunk.libraries).collect();

    let raw_mesh = RawMesh { origin: format.origin, positions, faces }.checked(files, path)?;
    let find_materials = || names.resolve(files, path, libraries.iter(), format.white.is_some());
    let (object, materials) = parallel::join(|| raw_mesh.into_named_object(path), find_materials);
    let (object, materials) = (object?, materials?);
    let mesh = NodeMesh { materials: (0..materials.len()).map(Some).collect(), ..object.into() };
    // Faces are doubled to give each side a material, so a file with none has nothing to mend.
    Ok(Asset { may_double_faces: materials.len() > 1, materials, unused: helpers, ..Asset::of_object(mesh) })
}

/// Also checks what no single chunk can.
fn read_chunks(path: &Path, text: &str) -> Result<(Vec<Chunk>, VertexFormat)> {
    let pieces = pieces(text);
    let read = |format| parallel::map(&pieces, |piece| Chunk::new(piece, format));
    let mut chunks = read(VertexFormat::default());
    // Blaming a line, mending a number and moving a far origin all take a look at every number.
    let checks_all =
        chunks.iter().any(|chunk| chunk.is_unread || chunk.fault.is_some()) || origin_of(&chunks) != DVec3::ZERO;
    if checks_all {
        drop(chunks);
        chunks = read(VertexFormat { checks_all, ..VertexFormat::default() });
    }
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

    // A little over 1 is rounding, or light, and not yet a scale to 255.
    let white = any(|chunk| chunk.colored > 0).then(|| if any(|chunk| chunk.brightest >= 2.0) { 255.0 } else { 1.0 });
    let format = VertexFormat { checks_all, origin: origin_of(&chunks), white };
    if white.is_some() || format.origin != DVec3::ZERO {
        drop(chunks);
        chunks = read(VertexFormat { checks_all: true, ..format });
        check(path, &chunks)?;
    }
    match chunks.iter().any(|chunk| chunk.is_unread) {
        true => Err(Error::malformed(path, None, "has vertices that cannot be read")),
        false => Ok((chunks, format)),
    }
}

fn origin_of(chunks: &[Chunk]) -> DVec3 {
    let corners = chunks.iter().flat_map(|chunk| chunk.bounds).flatten();
    let (min, max) =
        corners.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), corner| (min.min(corner), max.max(corner)));
    Mesh::origin_for([min, max], &Vec::from_iter(chunks.iter().flat_map(|chunk| &chunk.sample).copied()))
}

/// Cuts the text between statements.
fn pieces(mut text: &str) -> Vec<&str> {
    const BYTES: usize = 1 << 18;
    let mut pieces = Vec::new();
    loop {
        let bytes = text.as_bytes();
        let mut line_ends = memchr::memchr_iter(b'\n', bytes.get(BYTES..).unwrap_or_default()).map(|at| BYTES + at);
        let last_of_line =
            |end: usize| bytes[..end].iter().rfind(|&&byte| byte == b'\n' || !byte.is_ascii_whitespace());
        let Some(end) = line_ends.find(|&end| last_of_line(end) != Some(&b'\\')) else { break };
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
            let indexed = &chunk.indexed[kind];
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

/// Adds each face's material and smoothing.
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
            // What one corner lacks, the whole face does.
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
