//! The Point Cloud Library's PCD: as text, binary, or binary and compressed.

mod header;
mod lzf;

use std::path::Path;

use glam::DVec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Numbers;
use softshade_core::parallel;

use super::points::Points;
use super::scalar::Scalar;
use super::statements::{not_a_number, number};
use crate::asset::Asset;
use crate::files::Files;
use crate::text::text;
pub(super) use header::has_signature;
use header::{Encoding, Field, Header};

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let (header, body) = Header::parse(path, bytes)?;
    files.admit_triangles(path, header.count as u64)?;
    let columns = match header.encoding {
        Encoding::Text => text_columns(path, &header, &text(body))?,
        Encoding::Rows => {
            let held = body.len() / header.row_bytes;
            if held < header.count {
                return Err(cut_short(path, held, &header));
            }
            binary_columns(&header, |field, nth| &body[nth * header.row_bytes + field.offset..])
        }
        Encoding::CompressedColumns => {
            let length = header.count.saturating_mul(header.row_bytes);
            files.unpack(path, (length as u64).saturating_mul(2))?;
            let whole = lzf::decompress(body, length);
            let whole =
                whole.ok_or_else(|| Error::malformed(path, None, "its compressed points are damaged or cut short"))?;
            binary_columns(&header, |field, nth| &whole[header.count * field.offset + nth * field.bytes()..])
        }
    };

    let mut columns = Vec::from_iter(header.single_fields().zip(columns));
    let mut vectors = |names: [&str; 3]| {
        let is_whole = names.iter().all(|name| columns.iter().any(|(field, _)| field.name == *name));
        let mut take =
            |name| Some(columns.remove(columns.iter().position(|(field, _)| is_whole && field.name == name)?).1);
        let [x, y, z] = [take(names[0])?, take(names[1])?, take(names[2])?];
        Some(parallel::from_fn(header.count, |nth| DVec3::new(x[nth], y[nth], z[nth])))
    };
    let positions =
        vectors(["x", "y", "z"]).ok_or_else(|| Error::malformed(path, None, "its FIELDS lack x, y or z"))?;
    let normals =
        vectors(["normal_x", "normal_y", "normal_z"]).iter().flatten().map(|normal| normal.as_vec3()).collect();
    let apart = vectors(["r", "g", "b"]).or_else(|| vectors(["red", "green", "blue"]));
    let mut points = Points { positions, normals, ..Points::default() };
    points.colors = apart.iter().flatten().map(|color| [color.x as f32, color.y as f32, color.z as f32, 0.0]).collect();
    for (field, values) in columns {
        if field.is_packed_color() {
            let unpacked = |&packed: &f64| [16, 8, 0].map(|shift| f32::from((packed as u32 >> shift) as u8) / 255.0);
            points.colors = values.iter().map(unpacked).map(|[red, green, blue]| [red, green, blue, 0.0]).collect();
        } else if field.scalar == Scalar::F32 || field.scalar.size() < 4 {
            points.properties.push((field.name.clone(), values.iter().map(|&value| value as f32).collect()));
        } else {
            points.properties.push((field.name.clone(), Numbers::Double(values).into()));
        }
    }
    // A depth camera's picture, in its own space.
    let is_depth_image = header.height > 1 && !points.positions.iter().any(|position| position.z < 0.0);
    points.into_asset(files, path).map(if is_depth_image { Asset::with_y_down } else { Asset::with_z_up })
}

/// For each of the single fields. `place` gives a point's value of one.
fn binary_columns<'a>(header: &Header, place: impl Fn(&Field, usize) -> &'a [u8] + Sync) -> Vec<Vec<f64>> {
    let column = |field: &Field| {
        let scalar = if field.is_packed_color() { Scalar::U32 } else { field.scalar };
        parallel::from_fn(header.count, |nth| scalar.read(place(field, nth), false).unwrap_or_default())
    };
    header.single_fields().map(column).collect()
}

fn text_columns(path: &Path, header: &Header, body: &str) -> Result<Vec<Vec<f64>>> {
    let (mut columns, mut held) = (vec![Vec::new(); header.single_fields().count()], 0);
    let is_point = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
    for (line, row) in (header.lines + 1..).zip(body.lines()).filter(|(_, row)| is_point(row)).take(header.count) {
        let (fault, words) =
            (|cause: String| Error::malformed(path, line, cause), Vec::from_iter(row.split_whitespace()));
        for (field, column) in header.single_fields().zip(&mut columns) {
            let word =
                words.get(field.word).ok_or_else(|| fault(format!("the line has no value for {}", field.name)))?;
            let value = number(word).ok_or_else(|| fault(not_a_number(word)))?;
            // A colour is written as an integer, or as the float that has its bits.
            let is_bits = field.is_packed_color() && !word.bytes().all(|byte| byte.is_ascii_digit());
            column.push(if is_bits { (value as f32).to_bits().into() } else { value });
        }
        held += 1;
    }
    if held < header.count { Err(cut_short(path, held, header)) } else { Ok(columns) }
}

fn cut_short(path: &Path, held: usize, header: &Header) -> Error {
    Error::malformed(path, None, format_args!("is cut short: it holds {held} of its {} points", header.count))
}
