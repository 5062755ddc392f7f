//! The space that moving objects pass through, in bounded memory however long they move.
//!
//! Framing depends only on the convex hull. Of all vertices in a narrow column, the box around them has nearly the
//! same hull and never a smaller one. So only a box is kept for each column of a grid, which gets coarser as it fills.

use foldhash::HashMap;
use glam::{DVec2, DVec3};
use softshade_core::error::Result;
use softshade_core::mesh::Mesh;
use softshade_core::scene::Object;
use softshade_core::sort;

/// A grid that is too full is over 90 columns across, and the next coarser one over 45. So a box is under 2.3% of
/// the whole in width, and framing is no looser than that.
const MOST_COLUMNS: usize = 8192;
/// Across the first object, on the finest grid.
const FINEST_COLUMNS: f64 = (1 << 20) as f64;

#[derive(Default)]
pub(super) struct SweptVolume {
    /// The finest grid's origin, and the width of its columns.
    grid: Option<(DVec2, f64)>,
    /// How often that width has doubled.
    level: u32,
    boxes: HashMap<[i64; 2], [DVec3; 2]>,
}

impl SweptVolume {
    pub fn add(&mut self, object: &Object) {
        let (origin, width) = *self.grid.get_or_insert_with(|| {
            let [min, max] = object.loose_bounds();
            (min.truncate(), Some(min.distance(max) / FINEST_COLUMNS).filter(|width| width.is_normal()).unwrap_or(1e-9))
        });
        let mesh = &*object.mesh.0;
        for &vertex in &mesh.topology.clusters.source_vertices {
            let point = object.transform.0.transform_point3(mesh.origin + mesh.positions[vertex as usize].as_dvec3());
            let column = ((point.truncate() - origin) / width).to_array().map(|place| place as i64 >> self.level);
            self.include(column, [point; 2]);
            while self.boxes.len() > MOST_COLUMNS {
                self.level += 1;
                for (column, bounds) in std::mem::take(&mut self.boxes) {
                    self.include(column.map(|place| place >> 1), bounds);
                }
            }
        }
    }

    fn include(&mut self, column: [i64; 2], [min, max]: [DVec3; 2]) {
        let bounds = self.boxes.entry(column).or_insert([min, max]);
        *bounds = [bounds[0].min(min), bounds[1].max(max)];
    }

    /// One line through the corners of all boxes, so that no stretch of the way is taken for a stray.
    pub fn into_object(self) -> Result<Option<Object>> {
        if self.boxes.is_empty() {
            return Ok(None);
        }
        let mut boxes = Vec::from_iter(self.boxes);
        sort::by_key(&mut boxes, |&(column, _)| column);
        let corners_of = |(_, ends): (_, [DVec3; 2])| {
            (0..8).map(move |nth: usize| [0, 1, 2].map(|axis| ends[nth >> axis & 1][axis]))
        };
        let corners = Vec::from_iter(boxes.into_iter().flat_map(corners_of));
        let lines = (1..corners.len() as u32).map(|end| [end - 1, end]);
        Ok(Some(Object::new(Mesh::builder_f64(&corners).faces(lines).build()?)))
    }
}
