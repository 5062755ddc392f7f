//! Which columns of a table hold a point's position, normal and colour.

use glam::DVec3;

use super::fields::find_delimiter;

/// By the place of each column.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub position: [usize; 3],
    pub normal: Option<[usize; 3]>,
    pub color: Option<[usize; 3]>,
}

/// A line that names the columns.
pub(super) struct Header<'a> {
    pub names: Vec<&'a str>,
    pub layout: Layout,
}

impl<'a> Header<'a> {
    /// NumPy puts `#` before it, and CloudCompare `//`.
    pub fn of(line: &'a str) -> Option<Self> {
        let mut names = Vec::new();
        find_delimiter(line.trim_start_matches(['#', '/', '%', ' ']), &mut names, |names| {
            Layout::named(names).is_some()
        })?;
        // Where spaces part the names, a unit would count as a column.
        names.retain(|name| !["m", "mm", "cm", "ft"].contains(name));
        Some(Self { layout: Layout::named(&names)?, names })
    }
}

impl Layout {
    fn named(names: &[&str]) -> Option<Self> {
        // `X (m)`, `Normal_X` and `Points:0` become `x`, `normalx` and `points0`.
        let plain = |name: &&str| -> String {
            let name = name.split(['(', '[']).next().unwrap_or_default();
            name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
        };
        let names: Vec<String> = names.iter().map(plain).collect();
        let find = |all: [&[&str]; 3]| {
            let [x, y, z] = all.map(|spellings| names.iter().position(|name| spellings.contains(&name.as_str())));
            Some([x?, y?, z?])
        };
        Some(Self {
            position: find([
                &["x", "posx", "xm", "easting", "east", "points0"],
                &["y", "posy", "ym", "northing", "north", "points1"],
                &["z", "posz", "zm", "elevation", "elev", "height", "points2"],
            ])?,
            normal: find([
                &["nx", "normalx", "normals0"],
                &["ny", "normaly", "normals1"],
                &["nz", "normalz", "normals2"],
            ]),
            color: find([&["r", "red", "rf"], &["g", "green", "gf"], &["b", "blue", "bf"]]),
        })
    }

    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        [Some(self.position), self.normal, self.color].into_iter().flatten().flatten()
    }

    /// For a table that holds just its [`places`](Self::places), in their order.
    pub fn packed(&self) -> Self {
        let color = if self.normal.is_some() { 6 } else { 3 };
        Self { position: triple(0), normal: self.normal.map(|_| triple(3)), color: self.color.map(|_| triple(color)) }
    }

    /// From the values of a table with no header, which lacks the first `labels` columns. Also tells what was in doubt.
    pub fn guess(table: &Table, labels: usize, extension: &str) -> (Self, Vec<String>) {
        let mut doubts = Vec::new();
        let counts_rows = table.width > 3
            && table.rows().len() > 2
            && table.rows().zip(table.rows().skip(1)).all(|(row, next)| next[0] == row[0] + 1.0);
        if counts_rows {
            doubts.push(format!("column {} as the points' numbers", labels + 1));
        }
        let position = usize::from(counts_rows);

        let starts = position + 3..table.width - 2;
        let vectors = |start: usize| table.rows().map(move |row| DVec3::from_slice(&row[start..]));
        let is_unit = |vector: DVec3| (vector.length() - 1.0).abs() < 0.02;
        // Where a normal could not be found, it is zero or NaN.
        let is_normal = |&start: &usize| {
            vectors(start).any(is_unit) && vectors(start).all(|v| is_unit(v) || v == DVec3::ZERO || v.is_nan())
        };
        let normal = starts.clone().filter(|&start| extension != "xyzrgb" || start >= position + 6).find(is_normal);

        let is_color = |&start: &usize| {
            let up_to = |white: f64| vectors(start).all(|v| v.cmpge(DVec3::ZERO).all() && v.max_element() <= white);
            normal.is_none_or(|normal| normal.abs_diff(start) >= 3)
                && vectors(start).any(|v| v != DVec3::ZERO)
                && (up_to(1.0) || (up_to(255.0) && vectors(start).all(|v| v.fract() == DVec3::ZERO)))
        };
        let is_constant = |column: usize| table.rows().all(|row| row[column] == table.values[column]);
        let color = match starts.filter(is_color).collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some(only),
            // An intensity before the colour is the rule in a PTS file, and an alpha after it is rarely of any use.
            [_, second] if extension == "pts" => Some(second),
            [first, second] if second == first + 1 && is_constant(first + 3) => Some(first),
            [first, ..] => {
                doubts.push(format!("columns {} to {} as the colour", labels + first + 1, labels + first + 3));
                Some(first)
            }
        };
        (Self { position: triple(position), normal: normal.map(triple), color: color.map(triple) }, doubts)
    }
}

fn triple(start: usize) -> [usize; 3] {
    [start, start + 1, start + 2]
}

/// Rows of numbers, with NaN for what is none.
pub(super) struct Table {
    pub width: usize,
    pub values: Vec<f64>,
}

impl Table {
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }
}
