//! Reading a chunk of OBJ text. Its faces' corners are taken here, where each can be checked and blamed on its line.
//! Its [`vertices`] go to tobj, cleaned of what that would get wrong.

use std::fmt::Write;

use glam::DVec3;
use softshade_core::mesh::Smoothing;

use super::groups::Group;
use super::indexed::Indexed;
use super::vertices::{self, Vertices};
use crate::readers::statements::{Statements, not_a_number, number, without_comment};
use crate::text::excerpt;

/// How to treat the lines of vertices. Only a look at the whole file can tell.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct VertexFormat {
    /// Whether every number is read here first. Otherwise lines of the usual shape go to tobj unseen.
    pub checks_all: bool,
    pub origin: DVec3,
    /// Set if some have a colour: the value of white, 1 or 255. tobj needs a colour on all or none.
    pub white: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct FaceNote {
    pub corners: u32,
    pub has_uvs: bool,
    pub has_normals: bool,
    /// Whether all corners name the same `vn`.
    pub one_normal: bool,
}

/// A line that holds for the faces after it.
pub(super) enum Switch {
    Material(String),
    Smoothing { smoothing: Smoothing, by_word_on: bool },
}

/// An index from 1: counted from the start of this chunk if the flag is set, and else of the file.
pub(super) type Place = (i64, bool);

pub(super) struct Stroke {
    /// Each end's vertex and normal, which is 0 if absent. A point has the same end twice.
    pub ends: [[Place; 2]; 2],
    pub is_point: bool,
    /// How many of the chunk's switches come before it.
    pub switches: usize,
}

/// Lines and faces count from the start of the chunk.
#[derive(Default)]
pub(super) struct Chunk {
    /// What tobj is to read.
    clean: String,
    pub vertices: Vertices,
    /// Set if tobj could not read them.
    pub is_unread: bool,
    pub lines: usize,
    pub fault: Option<(usize, String)>,
    pub indexed: [Indexed; 3],
    pub faces: Vec<FaceNote>,
    pub corners: usize,
    pub switches: Vec<(usize, Switch)>,
    pub groups: Vec<Group>,
    pub libraries: Vec<String>,
    /// Of the positions that were read here.
    pub bounds: Option<[DVec3; 2]>,
    /// The first few positions, and then one in so many.
    pub sample: Vec<DVec3>,
    /// The greatest part of any vertex's colour, and how many vertices have one.
    pub brightest: f64,
    pub colored: usize,
    /// These come after all faces.
    pub strokes: Vec<Stroke>,
    pub free_form: usize,
    pub unknown: usize,
    pub short_faces: usize,
}

const SAMPLE_STEP: usize = 31;

type Checked = Result<(), String>;

impl Chunk {
    pub fn new(text: &str, format: VertexFormat) -> Self {
        let mut chunk = Self::default();
        let mut statements = Statements::new(text);
        for statement in &mut statements {
            let (keyword, rest) = statement.split();
            if let Err(cause) = chunk.take(keyword, rest, statement.line, format) {
                chunk.fault = Some((statement.line, cause));
                break;
            }
        }
        // Colours that were not expected mean another round.
        let clean = std::mem::take(&mut chunk.clean);
        if chunk.fault.is_none() && (chunk.colored == 0 || format.white.is_some()) {
            let vertices = vertices::parse(clean, chunk.indexed.each_ref().map(|indexed| indexed.count));
            (chunk.is_unread, chunk.vertices) = (vertices.is_none(), vertices.unwrap_or_default());
        }
        Self { lines: statements.lines_read, ..chunk }
    }

    /// Adds a corner, as it is written, to the face that is being read.
    #[inline]
    pub fn push_corner(&mut self, corner: [i64; 3], line: usize) {
        for (indexed, written) in self.indexed.iter_mut().zip(corner) {
            indexed.push(self.corners, written, line);
        }
        self.corners += 1;
    }

    fn take(&mut self, keyword: &str, rest: &str, line: usize, format: VertexFormat) -> Checked {
        match keyword {
            "v" => self.position(without_comment(rest), format)?,
            "vt" => self.attribute(1, "vt", without_comment(rest), format)?,
            "vn" => self.attribute(2, "vn", without_comment(rest), format)?,
            "f" | "fo" => self.face(without_comment(rest), line)?,
            "l" | "p" => self.strokes(keyword == "p", without_comment(rest), line)?,
            "s" => self.switches.push((self.faces.len(), smoothing(without_comment(rest)))),
            "usemtl" => self.switches.push((self.faces.len(), Switch::Material(rest.into()))),
            "mtllib" => self.libraries.push(rest.into()),
            "curv" | "curv2" | "surf" => self.free_form += 1,
            "g" | "o" => {
                self.groups.push(Group { first_face: self.faces.len(), name: rest.into(), is_object: keyword == "o" })
            }
            "mg" | "vp" | "cstype" | "deg" | "parm" | "trim" | "hole" | "end" | "lod" | "usemap" | "maplib" => {}
            _ if keyword.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                self.take(&keyword.to_ascii_lowercase(), rest, line, format)?
            }
            _ => self.unknown += 1,
        }
        Ok(())
    }

    fn position(&mut self, data: &str, format: VertexFormat) -> Checked {
        let is_sampled = self.indexed[0].count < SAMPLE_STEP || self.indexed[0].count.is_multiple_of(SAMPLE_STEP);
        if !is_sampled && format == VertexFormat::default() && has_words(data, 3) {
            self.indexed[0].count += 1;
            self.clean.extend(["v ", data, "\n"]);
            return Ok(());
        }
        let Numbers { values: [x, y, z, red, green, blue, _], count, plain } = Numbers::read(data)?;
        if count < 3 {
            return Err(format!("a vertex needs three coordinates, and this has {count}"));
        }
        let position = DVec3::new(x, y, z);
        if position.is_finite() {
            self.bounds = Some(self.bounds.map_or([position; 2], |[min, max]| [min.min(position), max.max(position)]));
        }
        if is_sampled {
            self.sample.push(position);
        }
        self.indexed[0].count += 1;
        let color = (count >= 6).then(|| DVec3::new(red, green, blue)).filter(|color| color.is_finite());
        self.colored += usize::from(color.is_some());
        self.brightest = self.brightest.max(color.map_or(0.0, DVec3::max_element));

        let usual_count = if format.white.is_some() { 6 } else { 3 };
        if plain && count == usual_count && format.origin == DVec3::ZERO {
            self.clean.extend(["v ", data, "\n"]);
            return Ok(());
        }
        let [x, y, z] = (position - format.origin).as_vec3().to_array();
        _ = write!(self.clean, "v {x:e} {y:e} {z:e}");
        if let Some(white) = format.white {
            let [red, green, blue] = color.unwrap_or(DVec3::splat(white)).as_vec3().to_array();
            _ = write!(self.clean, " {red:e} {green:e} {blue:e}");
        }
        self.clean.push('\n');
        Ok(())
    }

    fn strokes(&mut self, are_points: bool, data: &str, line: usize) -> Checked {
        let mut previous = None;
        for word in data.split_ascii_whitespace() {
            let written = corner(word)?;
            let end = [0, 2].map(|kind| {
                let (indexed, written) = (&mut self.indexed[kind], written[kind]);
                indexed.note(written, line);
                if written < 0 { (indexed.count as i64 + written + 1, true) } else { (written, false) }
            });
            if let Some(start) = if are_points { Some(end) } else { previous.replace(end) } {
                self.strokes.push(Stroke { ends: [start, end], is_point: are_points, switches: self.switches.len() });
            }
        }
        Ok(())
    }

    fn attribute(&mut self, kind: usize, keyword: &str, data: &str, format: VertexFormat) -> Checked {
        self.indexed[kind].count += 1;
        if !format.checks_all && has_words(data, kind + 1) {
            self.clean.extend([keyword, " ", data, "\n"]);
            return Ok(());
        }
        let Numbers { values: [x, y, z, ..], count, plain } = Numbers::read(data)?;
        match (keyword, count) {
            ("vt", 2) | ("vn", 3) if plain => self.clean.extend([keyword, " ", data, "\n"]),
            ("vt", _) => _ = writeln!(self.clean, "vt {x:e} {y:e}"),
            (_, 3..) => _ = writeln!(self.clean, "vn {x:e} {y:e} {z:e}"),
            _ => return Err(format!("a normal needs three numbers, and this has {count}")),
        }
        Ok(())
    }

    fn face(&mut self, data: &str, line: usize) -> Checked {
        let mut note = FaceNote { corners: 0, has_uvs: true, has_normals: true, one_normal: true };
        let mut first_normal = None;
        for word in data.split_ascii_whitespace() {
            let corner = corner(word)?;
            self.push_corner(corner, line);
            note.has_uvs &= corner[1] != 0;
            note.has_normals &= corner[2] != 0;
            note.one_normal &= *first_normal.get_or_insert(corner[2]) == corner[2];
            note.corners += 1;
        }
        self.short_faces += usize::from(note.corners < 3);
        if note.corners == 0 {
            return Err("a face has no vertices".into());
        }
        self.faces.push(note);
        Ok(())
    }
}

/// Whether there are so many at most, by any idea of white space. If there are fewer, tobj will say so.
#[inline]
fn has_words(data: &str, count: usize) -> bool {
    data.is_ascii() && data.bytes().map(|byte| usize::from(byte <= b' ')).sum::<usize>() == count - 1
}

/// The indices of `v/vt/vn`, with 0 for those that are absent, as some exporters write them too.
#[inline(always)]
fn corner(word: &str) -> Result<[i64; 3], String> {
    let (mut indices, mut rest) = ([0; 3], word.as_bytes());
    for index in &mut indices {
        let (value, length) = leading_integer(rest);
        if i32::try_from(value).is_err() {
            break;
        }
        *index = value;
        match &rest[length..] {
            [b'/', more @ ..] => rest = more,
            [] if indices[0] != 0 => return Ok(indices),
            [] => return Err(format!("{} names no vertex: OBJ counts from 1", excerpt(word))),
            _ => break,
        }
    }
    Err(format!("{} is not a face's corner, such as 7, 7/2 or 7/2/5", excerpt(word)))
}

/// Also gives its length, which is 0 if there is none.
#[inline(always)]
fn leading_integer(text: &[u8]) -> (i64, usize) {
    let sign = usize::from(matches!(text, [b'-' | b'+', b'0'..=b'9', ..]));
    let digits = text[sign..].iter().map_while(|byte| byte.is_ascii_digit().then(|| i64::from(byte - b'0')));
    // Anything over 32 bits is refused, so its value does not matter.
    let (value, length) =
        digits.fold((0, sign), |(value, length), digit| ((10 * value + digit).min(1 << 32), length + 1));
    (if text.starts_with(b"-") { -value } else { value }, length)
}

fn smoothing(word: &str) -> Switch {
    let word = word.to_ascii_lowercase();
    let smoothing = match (word.as_str(), word.parse::<i64>()) {
        ("off" | "" | "null", _) | (_, Ok(0)) => Smoothing::Faceted,
        (_, Ok(group)) => Smoothing::Group(group as u32),
        _ => Smoothing::Group(1),
    };
    Switch::Smoothing { smoothing, by_word_on: word == "on" }
}

struct Numbers {
    /// The first few, and then zeros.
    values: [f64; 7],
    count: usize,
    /// Whether all are finite, and so spelt in a way that tobj reads.
    plain: bool,
}

impl Numbers {
    fn read(data: &str) -> Result<Self, String> {
        let mut numbers = Self { values: [0.0; _], count: 0, plain: true };
        for word in data.split_ascii_whitespace() {
            let value = number(word).ok_or_else(|| not_a_number(word))?;
            if let Some(place) = numbers.values.get_mut(numbers.count) {
                *place = value;
            }
            numbers.count += 1;
            numbers.plain &= value.is_finite();
        }
        Ok(numbers)
    }
}
