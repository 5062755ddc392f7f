//! Where a plane passes through a mesh.

use glam::{DVec3, Vec3};

use super::{FaceTriangle, Mesh, MeshData};
use crate::parallel;

/// How far each of a mesh's vertices is above a plane. What is above is cut away.
pub(crate) struct Heights<'a> {
    mesh: &'a MeshData,
    gradient: DVec3,
    of_vertex: Vec<f64>,
}

/// Where a triangle, by its number in file order, passes through the plane.
#[derive(Clone, Copy)]
pub(crate) struct RimSegment {
    pub triangle: u32,
    /// In the mesh's own positions. Those of a solid run head to tail.
    pub ends: [DVec3; 2],
}

/// A point on the way from one of a triangle's three corners to another.
#[derive(Clone, Copy)]
pub(super) struct SidePoint {
    pub from: usize,
    pub to: usize,
    pub fraction: f64,
}

impl SidePoint {
    pub fn corner(corner: usize) -> Self {
        Self { from: corner, to: corner, fraction: 0.0 }
    }

    pub fn weights(self) -> Vec3 {
        Vec3::AXES[self.from].lerp(Vec3::AXES[self.to], self.fraction as f32)
    }

    /// Always from the lower end, so that the triangles on both sides of an edge cut it at the very same point.
    pub fn crossing(heights: [f64; 3], side: usize) -> Option<Self> {
        let next = (side + 1) % 3;
        let (from, to) = if heights[side] < heights[next] { (side, next) } else { (next, side) };
        (heights[from] < 0.0 && heights[to] >= 0.0).then(|| match heights[to] {
            0.0 => Self::corner(to),
            above => Self { from, to, fraction: heights[from] / (heights[from] - above) },
        })
    }
}

impl<'a> Heights<'a> {
    /// Height is `gradient · position + offset`. A vertex that only rounding keeps off the plane lies in it.
    pub fn new(mesh: &'a Mesh, gradient: DVec3, offset: f64) -> Self {
        let mesh = &*mesh.0;
        let (offset, slack) = (offset + gradient.dot(mesh.origin), mesh.tolerance() * gradient.length());
        let height = |position: &Vec3| Some(gradient.dot(position.as_dvec3()) + offset).filter(|h| h.abs() > slack);
        let of_vertex = parallel::map_slice(&mesh.positions, |position| height(position).unwrap_or(0.0));
        Self { mesh, gradient, of_vertex }
    }

    fn vertices(&self, triangle: &FaceTriangle) -> [usize; 3] {
        triangle.corners.map(|corner| self.mesh.topology.faces.vertex_of_corner[corner as usize] as usize)
    }

    pub(super) fn of(&self, triangle: &FaceTriangle) -> [f64; 3] {
        self.vertices(triangle).map(|vertex| self.of_vertex[vertex])
    }

    fn corners(&self, triangle: &FaceTriangle) -> [DVec3; 3] {
        self.vertices(triangle).map(|vertex| self.mesh.positions[vertex].as_dvec3())
    }

    pub(super) fn faces_up(&self, triangle: &FaceTriangle) -> bool {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).dot(self.gradient) > 0.0
    }

    /// What `find` gives for each triangle and its number.
    fn find<T: Copy + Send>(&self, find: impl Fn(u32, &FaceTriangle) -> Option<T> + Sync) -> Vec<T> {
        let triangles = &self.mesh.topology.triangles;
        parallel::flat_map(triangles.partition_point(|it| !it.is_stroke()), |nth| find(nth as u32, &triangles[nth]))
    }

    /// The cross-section a hair below the plane, which closes whatever lies exactly in it.
    pub fn rim(&self) -> Vec<RimSegment> {
        self.find(|nth, triangle| {
            let (heights, mut ends) = (self.of(triangle), [None; 2]);
            for side in 0..3 {
                if let Some(SidePoint { from, to, fraction }) = SidePoint::crossing(heights, side) {
                    let corners = self.corners(triangle);
                    ends[usize::from(heights[side] < 0.0)] = Some(corners[from].lerp(corners[to], fraction));
                }
            }
            Some(RimSegment { triangle: nth, ends: [ends[0]?, ends[1]?] })
        })
    }

    /// The triangles that lie in the plane and face the side that is cut away.
    pub fn flush_triangles(&self) -> Vec<(u32, [DVec3; 3])> {
        let is_flush = |triangle: &FaceTriangle| self.of(triangle) == [0.0; 3] && self.faces_up(triangle);
        self.find(|nth, triangle| is_flush(triangle).then(|| (nth, self.corners(triangle))))
    }
}
