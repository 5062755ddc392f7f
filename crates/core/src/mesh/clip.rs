//! Clipping a mesh by a plane, into a mesh that looks the same where it remains.

use std::ops::{Add, Mul};

use glam::{DVec4, Mat3, Vec3};

use super::heights::{Heights, SidePoint};
use super::{ABSENT, CornerAttribute, FaceTriangle, Faces, Mesh, MeshData, NormalOptions, Normals, Scalars};
use crate::error::Result;
use crate::simd::Float4;

/// What remains of a mesh.
pub(crate) struct Clipped {
    pub mesh: Mesh,
    pub provenance: Provenance,
}

/// Where a clipped mesh's parts are in its source.
#[derive(Default)]
pub(crate) struct Provenance {
    /// For each triangle in file order, the source's, and its place in `weights` or `ABSENT`.
    triangles: Vec<(u32, u32)>,
    weights: Vec<Mat3>,
    pub faces: Vec<u32>,
    /// The source's vertices all stay. These come after them, each part of the way from one to another.
    cut_vertices: Vec<([u32; 2], f64)>,
}

impl Provenance {
    pub fn triangle(&self, triangle: u32) -> u32 {
        self.triangles[triangle as usize].0
    }

    /// From barycentric weights in a triangle to those in the source's. `None` if they are the same.
    pub fn weights(&self, triangle: u32) -> Option<Mat3> {
        self.weights.get(self.triangles[triangle as usize].1 as usize).copied()
    }

    pub fn vertex_scalars(&self, values: &Scalars) -> Scalars {
        if values.classes().is_none() {
            return self.per_vertex(values.values().collect()).into_iter().collect();
        }
        let nearer = |&(ends, fraction): &([u32; 2], f64)| values.get(ends[usize::from(fraction > 0.5)] as usize);
        values.values().chain(self.cut_vertices.iter().map(nearer)).collect()
    }

    pub fn face_scalars(&self, values: &Scalars) -> Scalars {
        self.faces.iter().map(|&face| values.get(face as usize)).collect()
    }

    /// Adds the cut vertices' values, unless there are none at all.
    fn per_vertex<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(&self, mut values: Vec<T>) -> Vec<T> {
        for &([from, to], fraction) in if values.is_empty() { &[] } else { &self.cut_vertices[..] } {
            values.push(values[from as usize] * (1.0 - fraction) + values[to as usize] * fraction);
        }
        values
    }
}

impl Mesh {
    /// `None` if nothing remains. The normals that the options give become the clipped mesh's own, since those made
    /// anew would bend along the cut. `is_solid` tells whether a triangle bounds a closed solid.
    pub(crate) fn clipped(
        &self,
        heights: &Heights<'_>,
        options: NormalOptions,
        is_solid: impl Fn(u32) -> bool,
    ) -> Result<Option<Clipped>> {
        let (source, normals) = (&*self.0, self.normals(options)?);
        let mut clipper = Clipper::new(source, &normals);
        let mut first = 0;
        for triangles in source.topology.triangles.chunk_by(|a, b| a.face == b.face) {
            // The floor of a solid that stands on the plane goes with that solid.
            let stays_whole = |(nth, triangle): (u32, &FaceTriangle)| match heights.of(triangle) {
                [0.0, 0.0, 0.0] => triangle.is_stroke() || heights.faces_up(triangle) || !is_solid(nth),
                heights => heights.iter().all(|&height| height <= 0.0),
            };
            if (first..).zip(triangles).all(stays_whole) {
                clipper.keep_face(first, triangles);
            } else {
                (first..).zip(triangles).for_each(|(nth, triangle)| clipper.clip(nth, heights.of(triangle)));
            }
            first += triangles.len() as u32;
        }
        Ok(clipper.finish(options))
    }
}

struct Clipper<'a> {
    source: &'a MeshData,
    normals: &'a Normals,
    faces: Faces,
    triangles: Vec<FaceTriangle>,
    provenance: Provenance,
}

impl<'a> Clipper<'a> {
    fn new(source: &'a MeshData, normals: &'a Normals) -> Self {
        let mut faces = Faces::new(vec![0], Vec::new());
        faces.normals.values = normals.values.iter().map(|normal| Vec3::from_slice(normal)).collect();
        faces.uvs.values = source.topology.faces.uvs.values.clone();
        Self { source, normals, faces, triangles: Vec::new(), provenance: Provenance::default() }
    }

    /// `first` is the number of the first of its triangles.
    fn keep_face(&mut self, first: u32, triangles: &[FaceTriangle]) {
        let (face, start) = (triangles[0].face, self.faces.vertex_of_corner.len() as u32);
        let corners = self.source.topology.faces.corners(face as usize);
        for (nth, triangle) in (first..).zip(triangles) {
            self.add_triangle(triangle.corners.map(|corner| corner - corners.start as u32 + start), (nth, ABSENT));
        }
        corners.for_each(|corner| self.add_corner([corner; 2], 0.0));
        self.end_face(face);
    }

    /// Sutherland–Hodgman: the part of a triangle or a line that is below the plane becomes a face.
    fn clip(&mut self, nth: u32, heights: [f64; 3]) {
        if heights.iter().all(|&height| height >= 0.0) {
            return;
        }
        let (triangle, start) = (self.source.topology.triangles[nth as usize], self.faces.vertex_of_corner.len());
        let mut outline = Vec::with_capacity(4);
        for side in 0..if triangle.is_stroke() { 2 } else { 3 } {
            outline.extend((heights[side] <= 0.0).then(|| SidePoint::corner(side)));
            outline.extend(SidePoint::crossing(heights, side).filter(|point| point.from != point.to));
        }
        let fan: &[[usize; 3]] = match outline.len() {
            _ if triangle.is_stroke() => &[[0, 1, 0]],
            3 => &[[0, 1, 2]],
            _ => &[[0, 1, 2], [0, 2, 3]],
        };
        for places in fan {
            let [a, b, c] = places.map(|place| outline[place].weights());
            self.add_triangle(places.map(|place| (start + place) as u32), (nth, self.provenance.weights.len() as u32));
            self.provenance.weights.push(Mat3::from_cols(a, b, c));
        }
        for point in outline.iter().take(if triangle.is_stroke() { 2 } else { 4 }) {
            self.add_corner([point.from, point.to].map(|corner| triangle.corners[corner] as usize), point.fraction);
        }
        self.end_face(triangle.face);
    }

    fn add_triangle(&mut self, corners: [u32; 3], source: (u32, u32)) {
        self.triangles.push(FaceTriangle { face: self.faces.len() as u32, corners });
        self.provenance.triangles.push(source);
    }

    /// Part of the way from one of the source's corners to another.
    fn add_corner(&mut self, corners: [usize; 2], fraction: f64) {
        let (old, cut_vertices) = (&self.source.topology.faces, &mut self.provenance.cut_vertices);
        let vertex = if corners[0] == corners[1] {
            old.vertex_of_corner[corners[0]]
        } else {
            cut_vertices.push((corners.map(|corner| old.vertex_of_corner[corner]), fraction));
            (self.source.positions.len() + cut_vertices.len() - 1) as u32
        };
        self.faces.vertex_of_corner.push(vertex);
        let normals = corners.map(|corner| self.normals.number_of_corner(corner) as u32);
        // An unlit stroke has none.
        let lit = normals.map(|number| if (number as usize) < self.normals.values.len() { number } else { ABSENT });
        self.faces.normals.add_between(lit, fraction);
        if !old.uvs.of_corner.is_empty() {
            self.faces.uvs.add_between(corners.map(|corner| old.uvs.of_corner[corner]), fraction);
        }
    }

    fn end_face(&mut self, source: u32) {
        self.faces.starts.push(self.faces.vertex_of_corner.len() as u32);
        self.provenance.faces.push(source);
    }

    fn finish(self, options: NormalOptions) -> Option<Clipped> {
        let Self { source, normals, mut faces, triangles, provenance } = self;
        if triangles.is_empty() {
            return None;
        }
        let old = &source.topology.faces;
        let float4s = |values: &[Float4]| -> Vec<Float4> {
            let values = values.iter().map(|value| DVec4::from(value.map(f64::from))).collect();
            provenance.per_vertex(values).into_iter().map(|value| value.to_array().map(|part| part as f32)).collect()
        };
        (faces.colors, faces.splats) = (float4s(&old.colors), old.splats.clone());
        faces.tangents = float4s(if normals.keeps_tangents(source) { source.own_tangents() } else { &[] });
        faces.second_uvs = provenance
            .per_vertex(old.second_uvs.iter().map(|uv| uv.as_dvec2()).collect())
            .iter()
            .map(|uv| uv.as_vec2())
            .collect();
        if !old.materials.is_empty() {
            faces.materials = provenance.faces.iter().map(|&face| old.material(face as usize)).collect();
        }
        faces.are_cad_patches = old.are_cad_patches;
        faces.default_crease_angle = options.crease_angle.unwrap_or(old.default_crease_angle);

        let cut = |&([from, to], fraction): &([u32; 2], f64)| {
            source.position(from).lerp(source.position(to), fraction).as_vec3()
        };
        let positions = source.positions.iter().copied().chain(provenance.cut_vertices.iter().map(cut)).collect();
        Some(Clipped { mesh: Mesh::from_triangles(source.origin, positions, faces, triangles), provenance })
    }
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> CornerAttribute<T> {
    /// Gives the next corner a value part of the way between two that are there.
    fn add_between(&mut self, numbers: [u32; 2], fraction: f64) {
        let number = match numbers.map(|number| self.values.get(number as usize).copied()) {
            [Some(from), Some(to)] if numbers[0] != numbers[1] => {
                self.values.push(from * (1.0 - fraction) as f32 + to * fraction as f32);
                self.values.len() as u32 - 1
            }
            [Some(_), _] => numbers[0],
            [None, _] => ABSENT,
        };
        self.of_corner.push(number);
    }
}
