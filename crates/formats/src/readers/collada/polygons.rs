//! The seven kinds of primitive, as lists of corners.

use earcut::Earcut;
use glam::DVec3;
use softshade_core::error::Result;

use crate::readers::xml::Element;

pub(super) const KINDS: [&str; 7] =
    ["triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips"];

/// Ear clipping takes quadratic time, so a larger polygon loses its holes.
const MOST_CORNERS_WITH_HOLES: usize = 1 << 14;

/// A corner is `stride` indices, one for each offset among the primitive's inputs.
pub(super) struct Polygons {
    indices: Vec<u32>,
    stride: usize,
    /// Each face's corners, by their places among all.
    corners: Vec<usize>,
    ends: Vec<usize>,
    pub filled_holes: usize,
}

impl Polygons {
    /// `position` is that of a corner.
    pub fn read(primitive: Element<'_>, stride: usize, position: impl Fn(&[u32]) -> DVec3) -> Result<Self> {
        let mut all = Self { indices: Vec::new(), stride, corners: Vec::new(), ends: Vec::new(), filled_holes: 0 };
        for list in primitive.all("p") {
            let corners = all.append(list)?;
            let (first, end) = (corners.start, corners.end);
            let whole = |size: usize| match corners.len() % size {
                0 => Ok(corners.clone().step_by(size)),
                _ => Err(list.fault(format_args!("ends within one of its {}", primitive.name()))),
            };
            match primitive.name() {
                "triangles" => whole(3)?.for_each(|at| all.push(at..at + 3)),
                "lines" => whole(2)?.for_each(|at| all.push(at..at + 2)),
                "polygons" => all.push(corners),
                "linestrips" => (first + 1..end).for_each(|at| all.push([at - 1, at])),
                "trifans" => (first + 2..end).for_each(|at| all.push([first, at - 1, at])),
                "tristrips" => {
                    for (nth, at) in (first + 2..end).enumerate() {
                        all.push([at - 2 + nth % 2, at - 1 - nth % 2, at]);
                    }
                }
                _ => {}
            }
        }
        if primitive.name() == "polylist" {
            all.cut_by_counts(primitive)?;
        }
        for polygon in primitive.all("ph") {
            let outlines = polygon.all("p").take(1).chain(polygon.all("h"));
            let outlines: Vec<_> = outlines.map(|outline| all.append(outline)).collect::<Result<_>>()?;
            all.cut_around_holes(&outlines, &position);
        }
        Ok(all)
    }

    /// Each as its corners.
    pub fn faces(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = &[u32]>> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| self.corners[start..end].iter().map(|&corner| self.corner(corner)))
    }

    /// Lines count as triangles.
    pub fn triangle_count(&self) -> u64 {
        self.faces().map(|corners| corners.len().saturating_sub(2).max(1) as u64).sum()
    }

    fn corner(&self, place: usize) -> &[u32] {
        &self.indices[place * self.stride..][..self.stride]
    }

    fn append(&mut self, list: Element<'_>) -> Result<std::ops::Range<usize>> {
        let (first, indices) = (self.indices.len() / self.stride, list.indices()?);
        if indices.len() % self.stride != 0 {
            return Err(list.fault(format_args!(
                "has {} indices, and each corner takes {}",
                indices.len(),
                self.stride
            )));
        }
        self.indices.extend(indices);
        Ok(first..self.indices.len() / self.stride)
    }

    fn push(&mut self, corners: impl IntoIterator<Item = usize>) {
        let before = self.corners.len();
        self.corners.extend(corners);
        self.ends.extend(Some(self.corners.len()).filter(|&end| end > before));
    }

    fn cut_by_counts(&mut self, polylist: Element<'_>) -> Result<()> {
        let counts = polylist.child("vcount").map(Element::indices).transpose()?.unwrap_or_default();
        let (stated, held) =
            (counts.iter().map(|&count| u64::from(count)).sum::<u64>(), self.indices.len() / self.stride);
        if stated != held as u64 {
            return Err(polylist.fault(format_args!("counts {stated} corners in its <vcount>, and lists {held}")));
        }
        for count in counts {
            let first = self.corners.len();
            self.push(first..first + count as usize);
        }
        Ok(())
    }

    /// The outlines follow one another, the outer one first.
    fn cut_around_holes(&mut self, outlines: &[std::ops::Range<usize>], position: impl Fn(&[u32]) -> DVec3) {
        let (Some(outer), Some(last)) = (outlines.first(), outlines.last()) else { return };
        let points: Vec<DVec3> = (outer.start..last.end).map(|corner| position(self.corner(corner))).collect();
        let area = |a: usize, b: usize, c: usize| (points[b] - points[a]).cross(points[c] - points[a]);
        let normal = (2..outer.len()).map(|corner| area(0, corner - 1, corner)).sum::<DVec3>().try_normalize();
        let holes = outlines[1..].iter().filter(|hole| !hole.is_empty());
        let holes: Vec<u32> = holes.map(|hole| (hole.start - outer.start) as u32).collect();
        let is_sound =
            points.len() <= MOST_CORNERS_WITH_HOLES && points.iter().all(|point| point.as_vec3().is_finite());
        let Some(normal) = normal.filter(|_| is_sound && !holes.is_empty()) else {
            self.filled_holes += holes.len();
            return self.push(outer.clone());
        };
        let ((right, up), mut ears) = (normal.any_orthonormal_pair(), Vec::new());
        let flat = points.iter().map(|&point| [right, up].map(|axis| axis.dot(point - points[0])));
        Earcut::new().earcut(flat, &holes, &mut ears);
        for &ear in ears.as_chunks().0 {
            // Earcut does not keep the winding.
            let [a, b, c] = ear.map(|corner: u32| corner as usize);
            let corners = if area(a, b, c).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
            self.push(corners.map(|corner| outer.start + corner));
        }
    }
}
