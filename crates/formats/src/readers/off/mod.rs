//! OFF, Geomview's list of vertices and polygons: a keyword, the counts, and then one of each to a line.
//!
//! Line ends mean nothing to Geomview but for ending a face's colour, so a few programs wrap or join the lines.

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Faces;
use softshade_core::simd::Float4;

use super::statements::{Statements, not_a_number, number, without_comment};
use super::vertex_colors::{color_faces, faces_say_more, into_linear, warn_of_face_colors};
use crate::asset::{Asset, RawMesh};
use crate::files::Files;
use crate::text::beginning;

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

pub(super) fn read(files: &mut Files, path: &Path, text: &str) -> Result<Asset> {
    let mut numbers = Numbers { lines: Statements::new(text), pending: Vec::new(), taken: 0 };
    let header = Header::read(&mut numbers).map_err(|cause| Error::malformed(path, numbers.lines.lines_read, cause))?;
    let Header { vertices, faces, .. } = header;
    if vertices.saturating_add(faces) > text.len() {
        return Err(header.cut_short(path, format_args!("is {} bytes long", text.len())));
    }
    files.admit_triangles(path, if faces == 0 { vertices } else { faces } as u64)?;

    let wrapped = || {
        let color_widths = if header.has_colors { &[4, 3][..] } else { &[0] };
        let mut layouts = color_widths.iter().flat_map(|&width| [(width, true), (width, false)]);
        layouts.find_map(|(width, faces_end_lines)| read_wrapped(header, numbers.clone(), width, faces_end_lines))
    };
    let parts = match read_lines(path, header, numbers.clone()) {
        Ok(parts) if parts.spare_lines == 0 => parts,
        by_lines => wrapped().map_or(by_lines, Ok)?,
    };
    files.warn(path, "ignored a line past those that its header counts", parts.spare_lines);
    files.warn(path, "ignored values of a vertex that its keyword does not announce", parts.long_lines);
    files.warn(path, "ignored a face's place in a colour map", parts.mapped_faces);
    files.warn(path, "skipped a face with no vertices", parts.empty_faces);
    parts.into_raw_mesh(files, path).into_object(files, path).map(Asset::of_object)
}

/// With each vertex and face on a line of its own.
fn read_lines(path: &Path, header: Header, mut numbers: Numbers<'_>) -> Result<Parts> {
    let mut parts = Parts::new(header);
    for row in 0..header.vertices + header.faces {
        let added = match numbers.fill(1) {
            Ok(false) => return Err(header.cut_short(path, format_args!("has lines for {row}"))),
            Ok(true) if row < header.vertices => parts.add_vertex(numbers.take(usize::MAX)),
            Ok(true) => parts.add_face(numbers.take(usize::MAX)),
            Err(cause) => Err(cause),
        };
        added.map_err(|cause| Error::malformed(path, numbers.lines.lines_read, cause))?;
    }
    Ok(Parts { spare_lines: numbers.lines.count(), ..parts })
}

/// Whatever the lines, with so many numbers to a vertex's colour. `None` unless that accounts for every number.
fn read_wrapped(header: Header, mut numbers: Numbers<'_>, color_width: usize, faces_end_lines: bool) -> Option<Parts> {
    let (mut parts, width) = (Parts::new(header), header.vertex_width() + color_width);
    for _ in 0..header.vertices {
        numbers.fill(width).ok().filter(|&is_full| is_full)?;
        parts.add_vertex(numbers.take(width)).ok()?;
    }
    for _ in 0..header.faces {
        numbers.fill(1).ok().filter(|&is_full| is_full)?;
        let width = (numbers.pending[numbers.taken] as usize).saturating_add(1);
        numbers.fill(width).ok()?;
        parts.add_face(numbers.take(if faces_end_lines { usize::MAX } else { width })).ok()?;
    }
    (numbers.fill(1) == Ok(false)).then_some(parts)
}

/// The file's numbers, read a line at a time.
#[derive(Clone)]
struct Numbers<'a> {
    lines: Statements<'a>,
    pending: Vec<f64>,
    taken: usize,
}

impl Numbers<'_> {
    /// Reads lines until so many numbers are at hand. Tells whether there were enough.
    fn fill(&mut self, count: usize) -> Checked<bool> {
        while self.pending.len() - self.taken < count {
            let Some(line) = self.lines.next() else { return Ok(false) };
            self.add(&line.text)?;
        }
        Ok(true)
    }

    fn add(&mut self, line: &str) -> Checked<()> {
        self.pending.drain(..std::mem::take(&mut self.taken));
        for word in without_comment(line).split_whitespace() {
            self.pending.push(number(word).ok_or_else(|| not_a_number(word))?);
        }
        Ok(())
    }

    /// So many of those at hand, at most.
    fn take(&mut self, most: usize) -> &[f64] {
        let start = self.taken;
        self.taken += most.min(self.pending.len() - start);
        &self.pending[start..self.taken]
    }
}

#[derive(Clone, Copy)]
struct Header {
    vertices: usize,
    faces: usize,
    has_normals: bool,
    has_colors: bool,
    has_uvs: bool,
    /// As MeshLab writes it, under `NCOFF`. Geomview's `CNOFF` has the normal first.
    color_first: bool,
}

impl Header {
    fn read(numbers: &mut Numbers<'_>) -> Checked<Self> {
        let first = numbers.lines.next().ok_or("has nothing to draw")?.text;
        // The keyword is optional.
        let (letters, rest) = match split_keyword(&first) {
            Some(split) => split,
            None if first.starts_with(|c: char| c.is_ascii_digit()) => ("", &*first),
            None => return Err(format!("is not an OFF file: {}", beginning(&first))),
        };
        if rest.starts_with("BINARY") {
            return Err("is a binary OFF file, which softshade does not read; save it as text".into());
        }
        if letters.contains(['4', 'n']) {
            return Err(format!("is a {letters}OFF file, whose vertices are not three-dimensional"));
        }
        let no_counts = |cause: &str| format!("the counts of vertices, faces and edges should stand here: {cause}");
        // The count of edges may be left out, unless the counts have a line each.
        let filled = numbers.add(rest).and_then(|()| numbers.fill(1));
        let count = if numbers.pending.len() == 2 { 2 } else { 3 };
        if !filled.and_then(|_| numbers.fill(count)).map_err(|cause| no_counts(&cause))? {
            return Err("is cut short before its counts".into());
        }
        let counts = numbers.take(count);
        if let Some(odd) = counts.iter().find(|count| count.fract() != 0.0 || **count < 0.0) {
            return Err(no_counts(&format!("{odd} is none")));
        }
        let has = |letter| letters.to_ascii_uppercase().contains(letter);
        let [has_normals, has_colors, has_uvs, color_first] = ["N", "C", "ST", "NC"].map(has);
        Ok(Self {
            vertices: counts[0] as usize,
            faces: counts[1] as usize,
            has_normals,
            has_colors,
            has_uvs,
            color_first,
        })
    }

    /// Without a colour.
    fn vertex_width(&self) -> usize {
        3 + 3 * usize::from(self.has_normals) + 2 * usize::from(self.has_uvs)
    }

    fn cut_short(&self, path: &Path, held: std::fmt::Arguments<'_>) -> Error {
        let Self { vertices, faces, .. } = self;
        let cause = format_args!("is cut short: it states {vertices} vertices and {faces} faces, and {held}");
        Error::malformed(path, None, cause)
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
    spare_lines: usize,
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
            spare_lines: 0,
            long_lines: 0,
            mapped_faces: 0,
            empty_faces: 0,
        }
    }

    /// The position, a normal and a colour in either order, and texture coordinates.
    fn add_vertex(&mut self, mut values: &[f64]) -> Checked<()> {
        let Header { has_normals, has_colors, has_uvs, .. } = self.header;
        let (count, needed) = (values.len(), self.header.vertex_width());
        let too_few = || format!("a vertex needs {needed} numbers, and this has {count}");
        let position = DVec3::from_slice(values.split_off(..3).ok_or_else(too_few)?);
        if has_uvs {
            let (rest, &[u, v]) = values.split_last_chunk().ok_or_else(too_few)?;
            self.uvs.push(Vec2::new(u as f32, v as f32));
            values = rest;
        }
        if has_normals {
            let (Some(&first), Some(&last)) = (values.first_chunk(), values.last_chunk()) else {
                return Err(too_few());
            };
            // Not every program keeps to its keyword's order. A first vertex that leaves no doubt decides.
            let is_normal = |three: [f64; 3]| (DVec3::from(three).length() - 1.0).abs() < 0.01;
            let is_bytes = |three: [f64; 3]| {
                three.iter().all(|part| *part >= 0.0 && part.fract() == 0.0) && three.iter().sum::<f64>() > 3.0
            };
            if has_colors && self.positions.is_empty() {
                self.header.color_first &= !(is_normal(first) && is_bytes(last));
                self.header.color_first |= is_bytes(first) && is_normal(last);
            }
            let color_first = self.header.color_first;
            self.normals.push(DVec3::from(if color_first { last } else { first }).as_vec3());
            values = if color_first { &values[..values.len() - 3] } else { &values[3..] };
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

    fn into_raw_mesh(self, files: &mut Files, path: &Path) -> RawMesh {
        let Self { mut positions, mut faces, .. } = self;
        let face_colors = self.face_colors.into_linear(faces.len());
        if self.header.faces == 0 {
            faces = Faces::from_polygons((0..positions.len() as u32).map(|vertex| [vertex]));
        }
        (faces.normals, faces.uvs) = (faces.per_vertex(self.normals), faces.per_vertex(self.uvs));
        faces.colors = self.vertex_colors.into_linear(positions.len());
        if faces_say_more(&faces.colors, &face_colors) {
            color_faces(&mut positions, &mut faces, |face| face_colors[face]);
        } else {
            warn_of_face_colors(files, path, &face_colors);
        }
        faces.default_crease_angle = Faces::CAD_CREASE_ANGLE;
        RawMesh::new(positions, faces)
    }
}
