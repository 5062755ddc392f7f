//! A mesh before its morphs and its skin, with tangents that can follow them.

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::mesh::{Faces, FileOrder, Mesh, NormalOptions, Tangents};
use softshade_core::simd::Float4;

use super::vertices::Vertices;

pub(crate) struct BindPose {
    pub vertices: Vertices,
    /// Without normals and tangents.
    pub faces: Faces,
}

impl BindPose {
    /// Drops the values that a file has past its last vertex.
    pub fn new(mut vertices: Vertices, mut faces: Faces) -> Self {
        let count = vertices.positions.len();
        vertices.normals.truncate(count);
        vertices.tangents.truncate(count);
        vertices.handedness.truncate(count);
        faces.colors.truncate(count);
        faces.second_uvs.truncate(count);
        Self { vertices, faces }
    }

    /// From normals and colours by corner, by splitting each vertex where its corners differ. `colors` may be empty.
    /// Also gives the old vertex for each new one.
    pub fn from_corners(positions: &[DVec3], mut faces: Faces, colors: &[Float4]) -> (Self, Vec<usize>) {
        let by_corner = std::mem::take(&mut faces.normals);
        let (mut originals, mut normals, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        for (corner, vertex) in faces.vertex_of_corner.iter_mut().enumerate() {
            let (normal, color) = (by_corner.get(corner).unwrap_or(Vec3::ZERO), colors.get(corner));
            let key = (*vertex, normal.to_array().map(f32::to_bits), color.map(|color| color.map(f32::to_bits)));
            *vertex = *known.entry(key).or_insert_with(|| {
                originals.push(key.0);
                normals.extend((!by_corner.values.is_empty()).then(|| normal.as_dvec3()));
                faces.colors.extend(color);
                originals.len() as u32 - 1
            });
        }
        let order = FileOrder::new(originals, positions.len());
        let (positions, originals) =
            (order.spread(positions), order.places().iter().map(|&nth| nth as usize).collect());
        normals.resize(if normals.is_empty() { 0 } else { positions.len() }, DVec3::ZERO);
        faces.colors.resize(if colors.is_empty() { 0 } else { positions.len() }, [1.0; 4]);
        faces.file_order = Some(order);
        let vertices = Vertices { positions, normals, tangents: Vec::new(), handedness: Vec::new() };
        (Self::new(vertices, faces), originals)
    }

    /// The offsets that turn each normal as these offsets of the positions turn the faces around it. So a file's own
    /// hard edges and bent normals are kept.
    pub fn normal_offsets(&self, position_offsets: &[Vec3]) -> Vec<Vec3> {
        let Vertices { positions, normals, .. } = &self.vertices;
        if position_offsets.is_empty() || normals.is_empty() {
            return Vec::new();
        }
        // By vertex: the sum of its faces' area vectors, before and after.
        let mut sums = vec![[DVec3::ZERO; 2]; positions.len()];
        for vertices in (0..self.faces.len()).map(|face| self.faces.vertices(face)) {
            let areas = [0.0, 1.0].map(|weight| {
                let at =
                    |vertex: u32| positions[vertex as usize] + position_offsets[vertex as usize].as_dvec3() * weight;
                let edges = vertices.windows(2).skip(1);
                edges.map(|edge| (at(edge[0]) - at(vertices[0])).cross(at(edge[1]) - at(vertices[0]))).sum::<DVec3>()
            });
            for &vertex in vertices {
                sums[vertex as usize].iter_mut().zip(areas).for_each(|(sum, area)| *sum += area);
            }
        }
        let offset = |(&normal, [before, after]): (&DVec3, [DVec3; 2])| {
            // Two reflections make the shortest turn from one to the other.
            let (from, to) = (before.try_normalize()?, after.try_normalize().filter(|_| after != before)?);
            Some((normal.reflect((from + to).try_normalize()?).reflect(to) - normal).as_vec3())
        };
        normals.iter().zip(sums).map(|vertex| offset(vertex).unwrap_or_default()).collect()
    }

    pub(super) fn mesh(&self, mut faces: Faces) -> Result<Mesh> {
        self.vertices.attach_to(&mut faces);
        build(&Vec::from_iter(self.vertices.positions.iter().map(DVec3::to_array)), faces)
    }

    /// Runs MikkTSpace, whose tangents are by corner, and splits each vertex at which they differ. Gives the vertex
    /// that each new one is a copy of.
    pub(super) fn generate_tangents(&mut self, uv_set: usize) -> Result<Vec<u32>> {
        let mesh = self.mesh(self.faces.clone())?;
        let (topology, normals) = (&mesh.0.topology, mesh.normals(NormalOptions::default())?);
        let Tangents::ByCorner(generated) = normals.tangents(&mesh.0, uv_set) else { return Ok(Vec::new()) };
        let corners =
            topology.clusters.source_triangles.iter().flat_map(|&nth| topology.triangles[nth as usize].corners);

        let Self { vertices, faces } = self;
        let mut tangents = vec![None; vertices.positions.len()];
        let (mut copies, mut originals) = (HashMap::default(), Vec::new());
        for (corner, &tangent) in corners.zip(generated.as_flattened()) {
            let vertex = topology.faces.vertex_of_corner[corner as usize];
            if *tangents[vertex as usize].get_or_insert(tangent) != tangent {
                let copy = copies.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
                    originals.push(vertex);
                    tangents.push(Some(tangent));
                    tangents.len() as u32 - 1
                });
                faces.vertex_of_corner[corner as usize] = *copy;
            }
        }
        faces.note_copies(vertices.positions.len(), originals.iter().copied());
        append_copies(&mut vertices.positions, &originals);
        append_copies(&mut vertices.normals, &originals);
        append_copies(&mut faces.colors, &originals);
        append_copies(&mut faces.second_uvs, &originals);
        let tangents = tangents.into_iter().map(Option::unwrap_or_default);
        (vertices.tangents, vertices.handedness) =
            tangents.map(|[x, y, z, sign]| (DVec3::new(x.into(), y.into(), z.into()), sign)).unzip();
        Ok(originals)
    }
}

/// A whole new mesh, without the faces whose positions are not finite.
pub(super) fn build(positions: &[[f64; 3]], faces: Faces) -> Result<Mesh> {
    let (origin, positions) = Mesh::about_origin(positions);
    Mesh::from_faces(origin, positions, faces)
}

/// An empty list stays empty.
fn append_copies<T: Copy>(values: &mut Vec<T>, originals: &[u32]) {
    for &original in originals {
        values.extend(values.get(original as usize).copied());
    }
}
