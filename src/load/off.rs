//! OFF, Geomview's list of vertices and polygons: a keyword, the counts, and then one of each to a line.

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};

use super::model::Draft;
use super::sources::Sources;
use super::statements::{Statement, Statements, not_a_number, number, without_comment};
use super::text::{beginning, excerpt};
use super::vertex_colors::{color_faces, into_linear};
use crate::error::{Error, Result};
use crate::mesh::Faces;
use crate::scene::Object;
use crate::simd::Float4;

type Checked<T> = std::result::Result<T, String>;

pub(super) fn has_keyword(start: &str) -> bool {
    Statements::new(start).next().is_some_and(|first| split_keyword(&first.text).is_some())
}

/// The letters before `OFF`, and what follows it. In ModelNet that may be the counts, with no space before them.
fn split_keyword(line: &str) -> Option<(&str, &str)> {
    let end = line.find(|c: char| !c.is_ascii_alphabetic() && c != '4').unwrap_or(line.len());
    let at = line[..end].to_ascii_uppercase().find("OFF")?;
    let (letters, rest) = (&line[..at], &line[at + 3..]);
    let is_keyword = letters.chars().all(|letter| "STCN4nstc".contains(letter));
    (is_keyword && !rest.starts_with(char::is_alphabetic)).then(|| (letters, without_comment(rest).trim_ascii()))
}

pub(super) fn read(sources: &mut Sources, path: &Path, text: &str) -> Result<Object> {
    let mut lines = Statements::new(text);
    let header = Header::read(&mut lines).map_err(|cause| Error::malformed(path, lines.lines_read, cause))?;
    let Header { vertices, faces, .. } = header;
    let cut_short = |held: String| {
        let cause = format_args!("is cut short: it states {vertices} vertices and {faces} faces, and {held}");
        Error::malformed(path, None, cause)
    };
    let rows = vertices.saturating_add(faces);
    if rows > text.len() {
        return Err(cut_short(format!("is {} bytes long", text.len())));
    }
    sources.admit_triangles(path, if faces == 0 { vertices } else { faces } as u64)?;

    let (mut parts, mut values) = (Parts::new(header), Vec::new());
    for row in 0..rows {
        let line = lines.next().ok_or_else(|| cut_short(format!("has lines for {row}")))?;
        read_numbers(&line, &mut values)
            .and_then(|()| if row < vertices { parts.add_vertex(&values) } else { parts.add_face(&values) })
            .map_err(|cause| Error::malformed(path, line.line, cause))?;
    }
    sources.warn(path, "ignored a line past those that its header counts", lines.count());
    sources.warn(path, "ignored values of a vertex that its keyword does not announce", parts.long_lines);
    sources.warn(path, "ignored a face's place in a colour map", parts.mapped_faces);
    sources.warn(path, "skipped a face with no vertices", parts.empty_faces);
    let has_both = !parts.vertex_colors.0.is_empty() && !parts.face_colors.0.is_empty();
    sources.warn(path, "ignored the faces' colours, as the vertices have their own", usize::from(has_both));
    parts.into_draft().into_object(sources, path)
}

fn read_numbers(line: &Statement<'_>, values: &mut Vec<f64>) -> Checked<()> {
    values.clear();
    for word in without_comment(&line.text).split_whitespace() {
        values.push(number(word).ok_or_else(|| not_a_number(word))?);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Header {
    vertices: usize,
    faces: usize,
    has_normals: bool,
    has_colors: bool,
    has_uvs: bool,
}

impl Header {
    fn read(lines: &mut Statements<'_>) -> Checked<Self> {
        let first = lines.next().ok_or("has nothing to draw")?.text;
        // The keyword is optional.
        let (letters, mut counts) = match split_keyword(&first) {
            Some((letters, rest)) => (letters, rest.to_owned()),
            None if first.starts_with(|c: char| c.is_ascii_digit()) => ("", without_comment(&first).into()),
            None => return Err(format!("is not an OFF file: {}", beginning(&first))),
        };
        if counts.starts_with("BINARY") {
            return Err("is a binary OFF file, which softshade does not read; save it as text".into());
        }
        if letters.contains(['4', 'n']) {
            return Err(format!("is a {letters}OFF file, whose vertices are not three-dimensional"));
        }
        if counts.is_empty() {
            counts = without_comment(&lines.next().ok_or("is cut short before its counts")?.text).into();
        }
        let numbers: Option<Vec<usize>> = counts.split_whitespace().take(4).map(|word| word.parse().ok()).collect();
        let Some(&[vertices, faces] | &[vertices, faces, _]) = numbers.as_deref() else {
            return Err(format!("the counts of vertices, faces and edges should stand here, not {}", excerpt(&counts)));
        };
        let has = |letter| letters.to_ascii_uppercase().contains(letter);
        Ok(Self { vertices, faces, has_normals: has("N"), has_colors: has("C"), has_uvs: has("ST") })
    }
}

/// Each colour as it is written, after the number of its vertex or face. Not all need have one.
#[derive(Default)]
struct Colors(Vec<(usize, Float4)>);

impl Colors {
    fn add(&mut self, owner: usize, values: &[f64]) {
        self.0.push((owner, std::array::from_fn(|part| values.get(part).map_or(f32::NAN, |&value| value as f32))));
    }

    /// One for each owner, or none at all.
    fn into_linear(self, owners: usize) -> Vec<Float4> {
        const PLAIN: Float4 = [0.7, 0.7, 0.7, 1.0];
        let mut all = vec![PLAIN; if self.0.is_empty() { 0 } else { owners }];
        let linear = into_linear(self.0.iter().map(|&(_, color)| color).collect(), false);
        for ((owner, written), [red, green, blue, alpha]) in self.0.into_iter().zip(linear) {
            all[owner] = [red, green, blue, if written[3].is_nan() { 1.0 } else { alpha }];
        }
        all
    }
}

struct Parts {
    header: Header,
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    faces: Faces,
    vertex_colors: Colors,
    face_colors: Colors,
    long_lines: usize,
    mapped_faces: usize,
    empty_faces: usize,
}

impl Parts {
    fn new(header: Header) -> Self {
        Self {
            header,
            positions: Vec::new(),
            normals: Vec::new(),
            uvs: Vec::new(),
            faces: Faces::new(vec![0], Vec::new()),
            vertex_colors: Colors::default(),
            face_colors: Colors::default(),
            long_lines: 0,
            mapped_faces: 0,
            empty_faces: 0,
        }
    }

    /// Position, normal, colour and texture coordinates, in that order.
    fn add_vertex(&mut self, mut values: &[f64]) -> Checked<()> {
        let Header { has_normals, has_colors, has_uvs, .. } = self.header;
        let (count, needed) = (values.len(), 3 + 3 * usize::from(has_normals) + 2 * usize::from(has_uvs));
        let too_few = || format!("a vertex needs {needed} numbers, and this has {count}");
        let position = DVec3::from_slice(values.split_off(..3).ok_or_else(too_few)?);
        if has_normals {
            self.normals.push(DVec3::from_slice(values.split_off(..3).ok_or_else(too_few)?).as_vec3());
        }
        if has_uvs {
            let (rest, &[u, v]) = values.split_last_chunk().ok_or_else(too_few)?;
            self.uvs.push(Vec2::new(u as f32, v as f32));
            values = rest;
        }
        match values.len() {
            0 => {}
            3 | 4 if has_colors => self.vertex_colors.add(self.positions.len(), values),
            _ => self.long_lines += 1,
        }
        self.positions.push(position);
        Ok(())
    }

    fn add_face(&mut self, values: &[f64]) -> Checked<()> {
        let (&count, rest) = values.split_first().unwrap_or((&0.0, &[]));
        if count.fract() != 0.0 || count < 0.0 {
            return Err(format!(
                "a face must begin with its number of vertices, not {count:?}; is the header's count right?"
            ));
        }
        let (corners, color) = rest
            .split_at_checked(count as usize)
            .ok_or_else(|| format!("a face states {} vertices, and lists {}", count as u64, rest.len()))?;
        if corners.is_empty() {
            self.empty_faces += 1;
            return Ok(());
        }
        for &index in corners {
            let vertex = index as u32;
            if f64::from(vertex) != index || vertex as usize >= self.positions.len() {
                return Err(format!("vertex {index} is named, but there are {}, from 0", self.positions.len()));
            }
            self.faces.vertex_of_corner.push(vertex);
        }
        match color.len() {
            0 => {}
            1 => self.mapped_faces += 1,
            3 | 4 => self.face_colors.add(self.faces.len(), color),
            other => return Err(format!("a face's colour needs 3 or 4 numbers, and this has {other}")),
        }
        self.faces.starts.push(self.faces.vertex_of_corner.len() as u32);
        Ok(())
    }

    fn into_draft(self) -> Draft {
        let Self { mut positions, mut faces, .. } = self;
        let face_colors = self.face_colors.into_linear(faces.len());
        if self.header.faces == 0 {
            faces = Faces::from_polygons((0..positions.len() as u32).map(|vertex| [vertex]));
        }
        (faces.normals, faces.uvs) = (faces.per_vertex(self.normals), faces.per_vertex(self.uvs));
        faces.colors = self.vertex_colors.into_linear(positions.len());
        if faces.colors.is_empty() && !face_colors.is_empty() {
            color_faces(&mut positions, &mut faces, |face| face_colors[face]);
        }
        faces.default_crease_angle = Faces::CAD_CREASE_ANGLE;
        Draft::new(positions, faces)
    }
}
