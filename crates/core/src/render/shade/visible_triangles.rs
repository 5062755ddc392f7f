//! Listing the triangles that have a fragment.

use std::ops::Range;

use super::fragments::{Fragments, MaterialRun};
use crate::mesh::indices;
use crate::render::geometry::Pass;
use crate::render::raster::{PrimitiveRange, VisibilityBuffer};
use crate::render::screen::LANE_NUMBER;
use crate::simd::*;

#[derive(Default)]
pub(super) struct VisibleTriangles {
    /// Each record's [`PrimitiveId`](crate::render::geometry::PrimitiveId), the first vertex of its cluster, and its id.
    pub rows: Columns<3>,
    pub materials: Vec<MaterialRun>,
    pub runs: Vec<Run>,
    record_of_id: Vec<u32>,
    ranges: Vec<PrimitiveRange>,
}

/// Records of one material and one instance.
pub(super) struct Run {
    pub material: u32,
    pub instance: u32,
    pub records: Range<usize>,
}

impl VisibleTriangles {
    /// Gives each triangle that has a fragment a record, material by material, and renumbers the fragments.
    ///
    /// It is a stream compaction: mark the ids that are seen, pack those into rows, and then turn the marks into a
    /// map from id to row.
    #[simd]
    pub fn assign_records<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_>,
        visibility: &VisibilityBuffer,
        fragments: &mut Fragments,
    ) {
        const HIDDEN: u32 = u32::MAX;
        let (Self { rows, materials, runs, record_of_id, ranges }, primitives) = (self, &visibility.primitives);
        record_of_id.clear();
        record_of_id.resize(primitives.ids.len() + LANES, HIDDEN);
        let record_of_id = &mut record_of_id[..];
        fragments.list_triangles(simd, |id| record_of_id[id as usize] = 0);

        ranges.clone_from(&primitives.ranges);
        ranges.sort_unstable_by_key(|range| (range.material, range.item.instance));
        rows.clear();
        runs.clear();
        for ranges in ranges.chunk_by(|a, b| (a.material, a.item.instance) == (b.material, b.item.instance)) {
            let start = rows.len();
            for range in ranges {
                let ((instance, cluster), ids, before) = (pass.cluster(range.item), indices(&range.ids), rows.len());
                for first in ids.clone().step_by(LANES) {
                    let marks = U32s::from_slice(simd, &record_of_id[first..first + LANES]);
                    let ([primitive_ids], first_vertex) =
                        (primitives.ids.load(simd, first), U32s::splat(simd, cluster.vertices.start));
                    let visible = marks.simd_eq(0).bits() & lanes_of(ids.end - first);
                    rows.append(simd, visible, [primitive_ids, first_vertex, LANE_NUMBER.load(simd) + first as u32]);
                }
                if let Some(normals) = instance.normals.as_ref().filter(|_| rows.len() > before + 4) {
                    prefetch_all(simd, &normals.of_triangle()[indices(&cluster.triangles)]);
                }
            }
            if rows.len() > start {
                runs.push(Run {
                    material: ranges[0].material,
                    instance: ranges[0].item.instance,
                    records: start..rows.len(),
                });
            }
        }
        materials.clear();
        let of_material =
            |runs: &[Run]| MaterialRun { material: runs[0].material, end: runs[runs.len() - 1].records.end as u32 };
        materials.extend(runs.chunk_by(|a, b| a.material == b.material).map(of_material));

        for (record, &id) in (0..).zip(rows.column(2)) {
            record_of_id[id as usize] = record;
        }
        fragments.for_each_triangle(|id| *id = record_of_id[*id as usize]);
    }
}
