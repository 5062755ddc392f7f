//! Cleaning a chunk of OBJ text for tobj, and noting what tobj would lose or get wrong.
//!
//! tobj is handed only sound `v`, `vt`, `vn` and `f` lines. Its faces then come in the file's
//! order, and no group, however small, has its vertices copied.

use std::fmt::Write;

use glam::DVec3;
use softshade_core::mesh::Smoothing;

use super::file_order::NamedVertices;
use super::groups::Group;
use super::indexed::Indexed;
use crate::readers::statements::{Statements, not_a_number, number, without_comment};
use crate::text::excerpt;

/// How to rewrite `v` lines. Only a look at the whole file can tell.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct VertexFormat {
    pub origin: DVec3,
    /// Set if some have a colour: the value of white, 1 or 255. tobj needs a colour on all or none.
    pub white: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct FaceNote {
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
pub(super) struct Chunk<'a> {
    pub clean: String,
    /// Stands for `clean` where the text was so already, as nearly all of a large file is.
    pub unchanged: Option<&'a str>,
    pub lines: usize,
    pub fault: Option<(usize, String)>,
    pub indexed: [Indexed; 3],
    pub faces: Vec<FaceNote>,
    pub named: NamedVertices,
    pub switches: Vec<(usize, Switch)>,
    pub groups: Vec<Group>,
    pub libraries: Vec<String>,
    pub bounds: Option<[DVec3; 2]>,
    /// The first few positions, and then one in so many.
    pub sample: Vec<DVec3>,
    /// The greatest part of any vertex's colour, and how many vertices have one.
    pub brightest: f64,
    pub colored: usize,
    /// tobj would fill an `l` line, so these are handed over after the faces.
    pub strokes: Vec<Stroke>,
    pub free_form: usize,
    pub unknown: usize,
    pub short_faces: usize,
}

const SAMPLE_STEP: usize = 31;

type Checked = Result<(), String>;

impl<'a> Chunk<'a> {
    pub fn new(text: &'a str, format: VertexFormat) -> Self {
        let mut chunk = Self { clean: String::with_capacity(text.len() + 1), ..Self::default() };
        let mut statements = Statements::new(text);
        for statement in &mut statements {
            let (keyword, rest) = statement.split();
            if let Err(cause) = chunk.take(keyword, rest, statement.line, format) {
                chunk.fault = Some((statement.line, cause));
                break;
            }
        }
        if chunk.clean == text {
            (chunk.clean, chunk.unchanged) = (String::new(), Some(text));
        }
        Self { lines: statements.lines_read, ..chunk }
    }

    pub fn clean_text(&self) -> &str {
        self.unchanged.unwrap_or(&self.clean)
    }

    fn take(&mut self, keyword: &str, rest: &str, line: usize, format: VertexFormat) -> Checked {
        match keyword {
            "v" => self.position(without_comment(rest), format)?,
            "vt" => self.attribute(1, "vt", without_comment(rest))?,
            "vn" => self.attribute(2, "vn", without_comment(rest))?,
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
        let Numbers { values: [x, y, z, red, green, blue, _], count, plain } = Numbers::read(data)?;
        if count < 3 {
            return Err(format!("a vertex needs three coordinates, and this has {count}"));
        }
        let position = DVec3::new(x, y, z);
        if position.is_finite() {
            self.bounds = Some(self.bounds.map_or([position; 2], |[min, max]| [min.min(position), max.max(position)]));
        }
        if self.indexed[0].count < SAMPLE_STEP || self.indexed[0].count.is_multiple_of(SAMPLE_STEP) {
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
            let (written, _) = corner(word)?;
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

    fn attribute(&mut self, kind: usize, keyword: &str, data: &str) -> Checked {
        let Numbers { values: [x, y, z, ..], count, plain } = Numbers::read(data)?;
        self.indexed[kind].count += 1;
        match (keyword, count) {
            ("vt", 2) | ("vn", 3) if plain => self.clean.extend([keyword, " ", data, "\n"]),
            ("vt", _) => _ = writeln!(self.clean, "vt {x:e} {y:e}"),
            (_, 3..) => _ = writeln!(self.clean, "vn {x:e} {y:e} {z:e}"),
            _ => return Err(format!("a normal needs three numbers, and this has {count}")),
        }
        Ok(())
    }

    fn face(&mut self, data: &str, line: usize) -> Checked {
        let mut note = FaceNote { has_uvs: true, has_normals: true, one_normal: true };
        let (mut first_normal, mut plain, mut corners) = (None, true, 0);
        for word in data.split_ascii_whitespace() {
            let (corner, writes_zero) = corner(word)?;
            self.indexed.iter_mut().zip(corner).for_each(|(indexed, written)| indexed.note(written, line));
            self.named.push(corner[0], self.indexed[0].count);
            note.has_uvs &= corner[1] != 0;
            note.has_normals &= corner[2] != 0;
            note.one_normal &= *first_normal.get_or_insert(corner[2]) == corner[2];
            plain &= !writes_zero;
            corners += 1;
        }
        self.short_faces += usize::from(corners < 3);
        if corners == 0 {
            return Err("a face has no vertices".into());
        }
        self.faces.push(note);
        if plain {
            self.clean.extend(["f ", data, "\n"]);
            return Ok(());
        }
        // Some exporters write 0 for an absent `vt` or `vn`.
        self.clean.push('f');
        for word in data.split_ascii_whitespace() {
            let [vertex, uv, normal] =
                corner(word)?.0.map(|index| if index == 0 { String::new() } else { index.to_string() });
            _ = write!(self.clean, " {vertex}/{uv}/{normal}");
        }
        self.clean.push('\n');
        Ok(())
    }
}

/// The indices of `v/vt/vn`, with 0 for those that are absent, and whether one of those is written as 0.
#[inline(always)]
fn corner(word: &str) -> Result<([i64; 3], bool), String> {
    let (mut indices, mut writes_zero, mut rest) = ([0; 3], false, word.as_bytes());
    for index in &mut indices {
        let (value, length) = leading_integer(rest);
        if i32::try_from(value).is_err() {
            break;
        }
        (*index, writes_zero) = (value, writes_zero | (length > 0 && value == 0));
        match &rest[length..] {
            [b'/', more @ ..] => rest = more,
            [] if indices[0] != 0 => return Ok((indices, writes_zero)),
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
