//! Wavefront OBJ, parsed by tobj behind a line filter.

mod file_order;
mod filter;
mod groups;
mod indexed;
mod join;
mod materials;
mod parse;
mod strokes;

use std::path::Path;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{ABSENT, Faces, Mesh, Smoothing};
use softshade_core::picture::{srgb_to_linear, unit_range};
use softshade_core::scene::Object;

use super::back_to_back;
use super::model::{Draft, Model};
use super::sources::Sources;
use super::statements::Statements;
use super::text::{beginning, text};
use filter::{Recipe, Stretch, Switch};
use materials::MaterialNames;

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: Vec<u8>) -> Result<Model> {
    let text = text(&bytes);
    let (mut stretches, recipe) = clean(path, &text)?;
    sources.admit_triangles(path, stretches.iter().map(|stretch| stretch.faces.len() as u64).sum())?;
    strokes::append(&mut stretches);
    let meshes = parse::parse(&stretches, recipe).map_err(|cause| Error::malformed(path, None, cause))?;
    let (mut positions, mut faces) = join::join_meshes(&meshes);
    let order = file_order::file_order(&mut stretches, &faces.vertex_of_corner, positions.len());
    let unused = file_order::read_vertices(&stretches, &order.places()[positions.len()..]);
    positions.extend(unused.iter().map(|[position, _]| position));
    faces.file_order = Some(order);
    if let Some(white) = recipe.white {
        let linear = |part: f32| srgb_to_linear(unit_range(part / white as f32));
        let used = meshes.par_iter().flat_map(|mesh| mesh.vertex_color.par_chunks(3).map(Vec3::from_slice));
        let colors = used.chain(unused.par_iter().map(|&[_, color]| color));
        faces.colors = colors.map(|rgb| rgb.map(linear).extend(1.0).into()).collect();
    }
    drop(meshes);
    let mut names = apply_notes(&mut faces, &stretches);
    let helpers = groups::leave_out_helpers(&mut faces, &stretches);
    names.keep_used(&mut faces.materials);

    let total = |count: fn(&Stretch) -> usize| stretches.iter().map(count).sum();
    sources.warn(path, "skipped a free-form curve or surface; export it as a mesh", total(|stretch| stretch.free_form));
    sources.warn(path, "skipped a line that is no OBJ statement", total(|stretch| stretch.unknown));
    sources.warn(
        path,
        "drew a face with fewer than three corners as a line or point",
        total(|stretch| stretch.short_faces),
    );
    let libraries: Vec<String> = stretches.into_iter().flat_map(|stretch| stretch.libraries).collect();
    drop(text);
    drop(bytes);
    let object = Draft { origin: recipe.origin, positions, faces }.into_object(sources, path)?;
    let materials = names.resolve(sources, path, libraries.iter(), recipe.white.is_some())?;
    // Faces are doubled to give each side a material, so a file with none has nothing to mend.
    let (has_materials, mut objects) = (materials.len() > 1, vec![Object { materials, ..object }]);
    if has_materials {
        back_to_back::show_one_side(&mut objects);
    }
    Ok(Model { unused: helpers, ..Model::new(objects) })
}

/// Filters the text on all cores, and checks what no single stretch can.
fn clean<'a>(path: &Path, text: &'a str) -> Result<(Vec<Stretch<'a>>, Recipe)> {
    let pieces = pieces(text);
    let filter =
        |recipe| pieces.par_iter().with_max_len(1).map(|piece| Stretch::new(piece, recipe)).collect::<Vec<_>>();
    let stretches = filter(Recipe::default());
    check(path, &stretches)?;
    let any = |test: fn(&Stretch) -> bool| stretches.iter().any(test);
    let only_free_form = any(|stretch| stretch.free_form > 0) && !any(|stretch| !stretch.faces.is_empty());
    if only_free_form || !any(|stretch| stretch.indexed[0].count > 0) {
        let cause = match Statements::new(text).next() {
            _ if only_free_form => "has only free-form curves or surfaces; export it as a mesh".into(),

            Some(first) if stretches[0].unknown > 0 => {
                format!("is not an OBJ file: {}", beginning(&first.text))
            }
            _ => "has nothing to draw".into(),
        };
        return Err(Error::malformed(path, None, cause));
    }

    let corners = stretches.iter().flat_map(|stretch| stretch.bounds).flatten();
    let (min, max) =
        corners.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), corner| (min.min(corner), max.max(corner)));
    // A little over 1 is rounding, or light, and not yet a scale to 255.
    let white =
        any(|stretch| stretch.colored > 0).then(|| if any(|stretch| stretch.brightest >= 2.0) { 255.0 } else { 1.0 });
    let sample = Vec::from_iter(stretches.iter().flat_map(|stretch| &stretch.sample).copied());
    let recipe = Recipe { origin: Mesh::origin_for([min, max], &sample), white };
    if recipe == Recipe::default() {
        return Ok((stretches, recipe));
    }
    drop(stretches);
    Ok((filter(recipe), recipe))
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
fn check(path: &Path, stretches: &[Stretch]) -> Result<()> {
    let first_lines = || {
        stretches.iter().scan(0, |before, stretch| Some((std::mem::replace(before, *before + stretch.lines), stretch)))
    };
    for (before, stretch) in first_lines() {
        if let Some((line, cause)) = &stretch.fault {
            return Err(Error::malformed(path, before + line, cause));
        }
    }
    for (kind, name) in ["vertex", "texture coordinate", "normal"].into_iter().enumerate() {
        let total: usize = stretches.iter().map(|stretch| stretch.indexed[kind].count).sum();
        // Stripping a file's `vt` or `vn` lines is common, and leaves its faces as they were.
        if total == 0 && kind > 0 {
            continue;
        }
        let mut earlier = 0;
        for (before, stretch) in first_lines() {
            let indexed = stretch.indexed[kind];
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
fn apply_notes(faces: &mut Faces, stretches: &[Stretch]) -> MaterialNames {
    let mut names = MaterialNames::default();
    let (mut material, mut smoothing, mut by_word_on) = (0, Smoothing::Unspecified, false);
    for stretch in stretches {
        let mut switches = stretch.switches.iter().peekable();
        // One step past the last face, for the switches that hold in the next stretch.
        for nth in 0..=stretch.faces.len() {
            while let Some((_, switch)) = switches.next_if(|(at, _)| *at == nth) {
                match switch {
                    Switch::Material(name) => material = names.number(name),
                    Switch::Smoothing { smoothing: new, by_word_on: on } => (smoothing, by_word_on) = (*new, *on),
                }
            }
            let Some(note) = stretch.faces.get(nth) else { break };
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
