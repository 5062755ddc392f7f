//! The line that names a table's columns.

use foldhash::HashMap;

use super::columns::Layout;
use super::fields::{find_delimiter, split};

/// Each axis's other names, the likeliest first.
const AXES: [&[&str]; 3] = [
    &["x", "easting", "east", "e", "rechtswert", "ost", "longitude", "lon", "long", "lng"],
    &["y", "northing", "north", "n", "hochwert", "nord", "latitude", "lat"],
    &["z", "elevation", "elev", "altitude", "alt", "height", "höhe", "hoehe", "level", "rl", "h", "up", "u"],
];
/// What may stand beside the axis in a name.
const OF_POSITIONS: [&str; 11] =
    ["", "pos", "position", "p", "point", "points", "coord", "coordinate", "location", "center", "centre"];
const OF_NORMALS: [&str; 4] = ["n", "normal", "normals", "norm"];
const OF_COLORS: [&str; 6] = ["", "color", "colour", "colors", "diffuse", "rgb"];
/// In metres.
const UNITS: [(&str, f64); 10] = [
    ("m", 1.0),
    ("meters", 1.0),
    ("metres", 1.0),
    ("km", 1e3),
    ("cm", 1e-2),
    ("mm", 1e-3),
    ("um", 1e-6),
    ("µm", 1e-6),
    ("ft", 0.3048),
    ("in", 0.0254),
];

pub(super) struct Header<'a> {
    pub names: Vec<&'a str>,
    pub layout: Layout,
    /// Whether its last column is a list of any length, as COLMAP's `TRACK[]` is.
    pub is_open: bool,
    pub doubt: Option<String>,
}

impl<'a> Header<'a> {
    /// NumPy puts `#` before it, and CloudCompare `//`.
    pub fn of(line: &'a str) -> Option<Self> {
        const MOST_BYTES: usize = 1 << 16;
        let line = Some(line.trim_start_matches(['#', '/', '%', ' '])).filter(|line| line.len() <= MOST_BYTES)?;
        let mut names = Vec::new();
        let delimiter = find_delimiter(line, &mut names, |names| Names::new(names).position().is_some())?;
        if delimiter == ' ' {
            // A unit would count as a column.
            names.retain(|name| !Name::new(name).plain.is_empty() || *name == "#");
        }
        let list = names.iter().position(|name| name.contains("[]"));
        names.truncate(list.map_or(usize::MAX, |list| list + 1));

        let known = Names::new(&names);
        let (position, rivals) = known.position()?;
        let [x, y, z] = position.map(|place| names[place].escape_debug());
        let doubt = if known.all[position[0]].plain.starts_with('l') && known.spelt(AXES) == Some(position) {
            Some(format!("{x} and {y} as lengths, like {z}; project them to metres for the true shape"))
        } else {
            (rivals > 0).then(|| format!("{x}, {y} and {z} as the position; to choose others, name them x, y and z"))
        };
        let units = position.map(|place| known.all[place].metres);
        let scale = units.map(|unit| unit.zip(units[0]).map_or(1.0, |(own, first)| own / first));
        let layout = Layout { position, scale, normal: known.normal(), color: known.color() };
        Some(Self { names, layout, is_open: list.is_some(), doubt })
    }
}

/// Whether a line that names no position is still no title: it has a unit for each column, or a program's stand-in
/// for a name, such as `V1`.
pub(super) fn says_nothing(line: &str, delimiter: char, columns: usize) -> bool {
    let mut names = Vec::new();
    split(line, delimiter, &mut names);
    let is_stand_in = |name: &&str| {
        let plain = Name::new(name).plain;
        let stem = plain.trim_end_matches(|c: char| c.is_ascii_digit());
        plain.is_empty() || ["v", "x", "c", "var", "col", "column", "field", "unnamed"].contains(&stem)
    };
    names.len() == columns && names.iter().all(is_stand_in)
}

/// `X (m)`, `Normal_X` and `Points:0` are plainly `x`, `normalx` and `points0`.
struct Name {
    plain: String,
    metres: Option<f64>,
}

impl Name {
    fn new(name: &str) -> Self {
        let name = name[..name.floor_char_boundary(64)].to_lowercase();
        let (before, bracketed) = name.split_once(['(', '[']).unwrap_or((&name, ""));
        let words = |text| str::split(text, |c: char| !c.is_alphanumeric());
        let metres = |word: &str| Some(UNITS.iter().find(|(unit, _)| *unit == word)?.1);
        Self {
            plain: words(before).filter(|word| metres(word).is_none()).collect(),
            metres: words(before).chain(words(bracketed)).filter_map(metres).next_back(),
        }
    }
}

struct Names {
    all: Vec<Name>,
    /// The first of each plain name.
    places: HashMap<String, usize>,
}

impl Names {
    fn new(names: &[&str]) -> Self {
        let all: Vec<Name> = names.iter().map(|name| Name::new(name)).collect();
        Self { places: all.iter().enumerate().rev().map(|(place, name)| (name.plain.clone(), place)).collect(), all }
    }

    fn spelt(&self, spellings: [&[impl AsRef<str>]; 3]) -> Option<[usize; 3]> {
        let [x, y, z] = spellings.map(|names| names.iter().find_map(|name| self.places.get(name.as_ref()).copied()));
        Some([x?, y?, z?])
    }

    /// Each three names that differ only in these parts, with what they share.
    fn families(&self, parts: [&str; 3]) -> Vec<(String, [usize; 3])> {
        let around = self.all.iter().flat_map(|Name { plain, .. }| {
            plain.match_indices(parts[0]).map(|(at, part)| (&plain[..at], &plain[at + part.len()..]))
        });
        let family = |(before, after): (&str, &str)| {
            let [x, y, z] = parts.map(|part| [format!("{before}{part}{after}")]);
            Some((format!("{before}{after}"), self.spelt([&x, &y, &z])?))
        };
        around.filter_map(family).collect()
    }

    fn family(&self, parts: [&str; 3], stems: &[&str]) -> Option<[usize; 3]> {
        let families = self.families(parts);
        stems.iter().find_map(|stem| Some(families.iter().find(|(shared, _)| shared == stem)?.1))
    }

    /// Also counts the others that might have been meant.
    fn position(&self) -> Option<([usize; 3], usize)> {
        let named = self.family(["x", "y", "z"], &OF_POSITIONS).or(self.family(["0", "1", "2"], &OF_POSITIONS[1..]));
        if let Some(position) = named.or_else(|| self.spelt(AXES)) {
            return Some((position, 0));
        }
        let mut others = self.families(["x", "y", "z"]).into_iter().filter(|(stem, _)| !OF_NORMALS.contains(&&**stem));
        Some((others.next()?.1, others.count()))
    }

    fn normal(&self) -> Option<[usize; 3]> {
        self.family(["x", "y", "z"], &OF_NORMALS).or_else(|| self.family(["0", "1", "2"], &OF_NORMALS[1..]))
    }

    fn color(&self) -> Option<[usize; 3]> {
        let spellings = [["red", "green", "blue"], ["r", "g", "b"], ["rf", "gf", "bf"]];
        let named = spellings.into_iter().find_map(|parts| self.family(parts, &OF_COLORS));
        named.or_else(|| self.family(["0", "1", "2"], &OF_COLORS[1..]))
    }
}
