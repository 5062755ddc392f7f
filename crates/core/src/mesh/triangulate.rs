//! Cutting polygons into triangles.

use std::collections::BTreeMap;

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use super::bounds::Bounds;
use super::faces::Faces;
use super::monotone::{self, turn};
use crate::parallel;

/// Ear clipping takes quadratic time, so larger faces are swept.
const MOST_CLIPPED_CORNERS: usize = 1 << 14;
/// Ear clipping copes better with an outline that crosses itself, and is worth the wait up to here.
const MOST_CROSSED_CORNERS: usize = 1 << 15;

/// A line is kept as its corners a, b, a, and a point as a, a, a.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
#[doc(hidden)]
pub struct FaceTriangle {
    pub face: u32,
    pub corners: [u32; 3],
}

impl FaceTriangle {
    pub fn is_stroke(&self) -> bool {
        self.corners[0] == self.corners[2]
    }
}

/// Triangles in file order, and then strokes. Faces with a position that is not finite give none.
pub(super) fn triangulate(faces: &Faces, positions: &[Vec3]) -> Vec<FaceTriangle> {
    if faces.are_all_triangles() && positions.iter().all(|position| position.is_finite()) {
        let whole = |face: u32| FaceTriangle { face, corners: [0, 1, 2].map(|nth| 3 * face + nth) };
        return parallel::from_fn(faces.len(), |face| whole(face as u32));
    }
    let runs = parallel::map_runs(faces.len(), |range| {
        let mut cutter = Cutter { triangles: Vec::with_capacity(range.len()), ..Cutter::default() };
        range.for_each(|face| cutter.cut(faces, positions, face));
        cutter.triangles
    });
    let mut triangles = runs.concat();
    let mut strokes = Vec::from_iter(triangles.extract_if(.., |triangle| triangle.is_stroke()));
    triangles.append(&mut strokes);
    triangles
}

#[derive(Default)]
struct Cutter {
    triangles: Vec<FaceTriangle>,
    /// The polygon in its own plane, counter-clockwise.
    outline: Vec<DVec2>,
    earcut: Earcut<f64>,
    ears: Vec<u32>,
}

impl Cutter {
    fn cut(&mut self, faces: &Faces, positions: &[Vec3], face: usize) {
        let vertices = faces.vertices(face);
        if !vertices.iter().all(|&vertex| positions[vertex as usize].is_finite()) {
            return;
        }
        let triangle =
            |ear: [u32; 3]| FaceTriangle { face: face as u32, corners: ear.map(|nth| faces.starts[face] + nth) };
        if vertices.len() < 3 {
            return self.triangles.push(triangle([0, vertices.len() as u32 - 1, 0]));
        }
        if vertices.len() == 3 || !self.flatten_if_concave(faces, positions, face) {
            self.triangles.extend((2..vertices.len() as u32).map(|last| triangle([0, last - 1, last])));
            return;
        }
        let mut ears = self.cut_outline();
        if ears.len() + 2 < vertices.len() && is_bent(faces, positions, face) {
            let position = |nth: u32| positions[vertices[nth as usize] as usize].as_dvec3();
            let has_area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a) != DVec3::ZERO;
            let missing = missing_triangles(&ears, vertices.len() as u32);
            ears.extend(missing.into_iter().filter(|ear| has_area(ear.map(position))));
        }
        self.triangles.extend(ears.into_iter().map(triangle));
    }

    fn cut_outline(&mut self) -> Vec<[u32; 3]> {
        let outline = &self.outline;
        let area = |ear: &[u32; 3]| turn(ear.map(|nth| outline[nth as usize]));
        if outline.len() > MOST_CLIPPED_CORNERS {
            let swept = monotone::triangulate(outline);
            let spill: f64 = swept.iter().map(|ear| -area(ear).min(0.0)).sum();
            if outline.len() > MOST_CROSSED_CORNERS || spill <= 1e-5 * swept.iter().map(area).sum::<f64>() {
                return swept;
            }
        }
        self.earcut.earcut(outline.iter().map(DVec2::to_array), &[], &mut self.ears);
        // Earcut does not keep the winding.
        let rewind = |&[a, b, c]: &[u32; 3]| if area(&[a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
        self.ears.as_chunks().0.iter().map(rewind).collect()
    }

    /// Fills `outline`, and tells whether a fan from the first corner would spill outside it.
    fn flatten_if_concave(&mut self, faces: &Faces, positions: &[Vec3], face: usize) -> bool {
        let Some(normal) = faces.area_vector(face, positions).try_normalize() else { return false };
        let (right, up) = normal.any_orthonormal_pair();
        let in_plane = |&vertex: &u32| {
            let position = positions[vertex as usize].as_dvec3();
            DVec2::new(position.dot(right), position.dot(up))
        };
        self.outline.clear();
        self.outline.extend(faces.vertices(face).iter().map(in_plane));
        self.outline[1..].windows(2).any(|edge| turn([self.outline[0], edge[0], edge[1]]) < 0.0)
    }
}

/// Whether the corners stray from one plane by more than a file's rounding would explain.
fn is_bent(faces: &Faces, positions: &[Vec3], face: usize) -> bool {
    let corners = || faces.vertices(face).iter().map(|&vertex| positions[vertex as usize]);
    let normal = faces.area_vector(face, positions).normalize_or_zero();
    let heights = || corners().map(|corner| corner.as_dvec3().dot(normal));
    let thickness = heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
    thickness > 2e-3 * f64::from(Bounds::around(corners()).half_size().max_element())
}

/// Seen along its normal, a bent face may fold over itself or hide a corner in an edge, and ear clipping
/// drops those corners. This gives the triangles that complete `ears`, going by the corners' order alone.
fn missing_triangles(ears: &[[u32; 3]], corners: u32) -> Vec<[u32; 3]> {
    let by_span = |mut ear: [u32; 3]| {
        ear.sort_unstable();
        ((ear[0], ear[2]), ear[1])
    };
    let apexes: BTreeMap<(u32, u32), u32> = ears.iter().copied().map(by_span).collect();
    let (mut missing, mut spans) = (Vec::new(), vec![(0, corners - 1)]);
    while let Some((first, last)) = spans.pop() {
        if last - first > 1 {
            let apex =
                apexes.get(&(first, last)).copied().filter(|&apex| first < apex && apex < last).unwrap_or_else(|| {
                    let widest = apexes.range((first, first + 1)..(first, last)).next_back();
                    let apex = widest.map_or(first + 1, |(&(_, end), _)| end);
                    missing.push([first, apex, last]);
                    apex
                });
            spans.extend([(first, apex), (apex, last)]);
        }
    }
    missing
}
