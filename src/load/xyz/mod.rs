//! Point clouds as a table of text, one point to a line. No standard says more, so this reads what scanners,
//! spreadsheets and scripts write.

mod columns;
mod fields;
mod preamble;
mod rows;

use std::path::Path;

use glam::DVec3;

use super::model::{Draft, Model};
use super::sources::Sources;
use super::statements::lines;
use super::text::short_name;
use super::vertex_colors::into_linear;
use crate::error::Result;
use crate::mesh::Faces;
use columns::{Header, Layout, Table};
use fields::first_triple;
use preamble::{Preamble, delimiter_of_point, is_blank, is_comment};

/// Whether a file that begins so is mostly rows of three numbers or more.
pub(super) fn looks_like_points(start: &str) -> bool {
    let rows: Vec<&str> = lines(start).filter(|line| !is_blank(line) && !is_comment(line)).take(20).collect();
    2 * rows.iter().filter(|line| delimiter_of_point(line, &mut Vec::new()).is_some()).count() > rows.len()
}

pub(super) fn read(sources: &mut Sources, path: &Path, text: &str) -> Result<Model> {
    let preamble = Preamble::read(path, text)?;
    let table = rows::read(sources, path, text, &preamble)?;
    let Preamble { header, titles, first_fields, .. } = preamble;
    sources.warn_of(path, "skipped what stands before the first point:", &titles);

    let (layout, properties) = match &header {
        Some(Header { names, layout }) => {
            let spare = (0..names.len()).filter(|place| !layout.places().any(|used| used == *place));
            let spare = spare.map(|place| short_name(names[place])).filter(|name| !name.is_empty());
            (layout.packed(), spare.collect())
        }
        None => {
            let labels = first_triple(&first_fields).unwrap_or(0);
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let (layout, doubts) = Layout::guess(&table, labels, &extension);
            sources.warn_of(path, "has no first line such as `x y z r g b` to name its columns, so took", &doubts);
            let is_used = |place: &usize| layout.places().any(|used| used + labels == *place);
            let spare = (0..first_fields.len()).filter(|place| !is_used(place));
            (layout, spare.map(|place| format!("column {}", place + 1)).collect())
        }
    };
    let object = draft(table, layout).into_object(sources, path)?;
    Ok(Model { properties, ..Model::new(vec![object]) })
}

fn draft(table: Table, layout: Layout) -> Draft {
    let vectors = |places: [usize; 3]| table.rows().map(move |row| DVec3::from(places.map(|place| row[place])));
    let mut faces = Faces::from_polygons((0..table.rows().len() as u32).map(|vertex| [vertex]));
    let [normals, colors] = [layout.normal, layout.color].map(|places| places.into_iter().flat_map(vectors));
    faces.normals = faces.per_vertex(normals.map(|normal| normal.as_vec3()).collect());
    faces.colors =
        into_linear(colors.map(|color| [color.x, color.y, color.z, 0.0].map(|part| part as f32)).collect(), false);
    Draft::new(vectors(layout.position).collect(), faces)
}
