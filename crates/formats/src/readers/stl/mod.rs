//! STL, ASCII and binary. Facet normals are often zero or NaN, and are ignored.

mod colors;

use std::path::Path;

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Faces, index_soup};
use softshade_core::parallel;
use softshade_core::scene::Object;

use super::statements::{Statements, not_a_number, number};
use crate::asset::{Asset, RawMesh};
use crate::files::Files;
use crate::text::{beginning, text};

const HEADER: usize = 84;
const FACET: usize = 50;

pub(super) fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    // SolidWorks begins its binary files with `solid` too, so the length decides first.
    let start = text(&bytes[..bytes.len().min(1024)]);
    let is_text = !has_binary_length(&bytes) && !start.trim_end_matches('\0').contains('\0');
    let (mut positions, mut faces) =
        if is_text { ascii(files, path, &text(&bytes))? } else { binary(files, path, &bytes)? };
    let material = bytes.split_at_checked(HEADER).filter(|_| !is_text).and_then(|(header, body)| {
        let facets = &body.as_chunks::<FACET>().0[..faces.len()];
        let codes = parallel::map_slice(facets, |&[.., low, high]| u16::from_le_bytes([low, high]));
        colors::apply(&header[..HEADER - 4], codes.iter().copied(), &mut positions, &mut faces)
    });
    drop(bytes);
    faces.default_crease_angle = Faces::CAD_CREASE_ANGLE;
    let object = RawMesh::new(positions, faces).into_object(files, path)?;
    Ok(Asset::of_object(material.into_iter().fold(object, Object::with_material)))
}

fn stated_facets(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

pub(super) fn has_binary_length(bytes: &[u8]) -> bool {
    stated_facets(bytes).is_some_and(|count| bytes.len() == HEADER + FACET * count)
}

/// Down a pipe, a program cannot go back to count its facets, and leaves a count of zero.
pub(super) fn was_streamed(bytes: &[u8]) -> bool {
    stated_facets(bytes) == Some(0) && (bytes.len() - HEADER).is_multiple_of(FACET)
}

fn binary(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<(Vec<DVec3>, Faces)> {
    let stated = stated_facets(bytes).ok_or_else(|| Error::malformed(path, None, "is cut short within its header"))?;
    let (facets, leftover) = bytes[HEADER..].as_chunks::<FACET>();
    // Programs miscount, or stream their facets and never go back to count them. Zeros past the count are padding.
    let unpadded = facets.iter().rposition(|facet| *facet != [0; FACET]).map_or(0, |last| last + 1);
    let count = if leftover.is_empty() || stated == 0 { unpadded.max(stated).min(facets.len()) } else { stated };
    let Some(facets) = facets.get(..count) else {
        return Err(Error::malformed(
            path,
            None,
            format_args!("is cut short: it states {stated} triangles and holds {}", facets.len()),
        ));
    };
    let miscount = format!("drew the {count} triangles that it holds, though its header states {stated}");
    files.warn(path, miscount, usize::from(count != stated && stated > 0));
    files.warn(
        path,
        "ignored a triangle's worth or more of bytes after the last",
        usize::from(bytes.len() >= HEADER + FACET * (count + 1)),
    );
    files.admit_triangles(path, count as u64)?;

    let corners_of = |facet: usize| bytemuck::pod_read_unaligned(&facets[facet][12..48]);
    let (positions, vertex_of_corner) = index_soup(count, corners_of);
    let position = |bits: &[u32; 3]| Vec3::from(bits.map(|part| f32::from_bits(u32::from_le(part)))).as_dvec3();
    let faces = Faces::new(parallel::from_fn(count + 1, |face| (face as u32).wrapping_mul(3)), vertex_of_corner);
    Ok((parallel::map_slice(&positions, position), faces))
}

fn ascii(files: &mut Files, path: &Path, text: &str) -> Result<(Vec<DVec3>, Faces)> {
    let (mut welder, mut faces) = (Welder::default(), Faces::new(vec![0], Vec::new()));
    let (mut last_line, mut in_solid) = (0, false);
    for statement in Statements::new(text) {
        let fault = |cause: String| Error::malformed(path, statement.line, cause);
        let mut words = statement.text.split_ascii_whitespace();
        let first = statement.split().0.to_ascii_lowercase();
        if last_line == 0 && !first.starts_with("solid") && first != "facet" {
            return Err(Error::malformed(
                path,
                None,
                format_args!("is not an STL file: {}", beginning(&statement.text)),
            ));
        }
        last_line = statement.line;
        if first.starts_with("solid") || first.starts_with("endsolid") {
            in_solid = first.starts_with("solid");
            // The rest is a name, unless the whole file is on one line.
            if !statement.text.to_ascii_lowercase().contains("endloop") {
                continue;
            }
        }
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case("vertex") {
                let mut coordinate = || {
                    let word = words
                        .next()
                        .ok_or_else(|| fault("a vertex needs three coordinates; is the file cut short?".into()))?;
                    number(word).ok_or_else(|| fault(not_a_number(word)))
                };
                let position = [coordinate()?, coordinate()?, coordinate()?];
                faces.vertex_of_corner.push(welder.number(position.into()));
            } else if word.eq_ignore_ascii_case("endloop") || word.eq_ignore_ascii_case("endfacet") {
                match faces.vertex_of_corner.len() as u32 - faces.starts[faces.len()] {
                    0 => {}
                    3.. => faces.starts.push(faces.vertex_of_corner.len() as u32),
                    few => return Err(fault(format!("a facet needs three vertices, and this has {few}"))),
                }
            } else if word.eq_ignore_ascii_case("endsolid") {
                in_solid = false;
            }
        }
    }
    if faces.vertex_of_corner.len() as u32 != faces.starts[faces.len()] {
        return Err(Error::malformed(path, last_line, "is cut short within a facet"));
    }
    files.warn(path, "has no `endsolid`, so it may be cut short", usize::from(in_solid));
    Ok((welder.positions, faces))
}

/// STL repeats a vertex for each facet. Sharing them again lets each be stored and transformed once.
#[derive(Default)]
struct Welder {
    numbers: HashMap<[u64; 3], u32>,
    positions: Vec<DVec3>,
}

impl Welder {
    fn number(&mut self, position: DVec3) -> u32 {
        *self.numbers.entry(position.to_array().map(f64::to_bits)).or_insert_with(|| {
            self.positions.push(position);
            self.positions.len() as u32 - 1
        })
    }
}
