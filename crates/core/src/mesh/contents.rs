//! Reading a mesh back out.

use super::{CornerAttribute, FaceTriangle, Mesh, Topology};

/// One of the triangles that a mesh's polygons are cut into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Triangle {
    /// The polygon's place in the file or the builder's list, from 0.
    pub face: usize,
    /// Places in [`Mesh::positions`], counter-clockwise from outside.
    pub vertices: [u32; 3],
}

impl Mesh {
    /// Every vertex, in the order of the builder's list or of the file, whether or not a face uses it. An STL lists
    /// none, and has its distinct corners.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        let mesh = &*self.0;
        (0..mesh.listed_count()).map(|nth| (mesh.origin + mesh.positions[mesh.stored_vertex(nth)].as_dvec3()).into())
    }

    /// Each face's places in [`positions`](Self::positions): three or more for a polygon, two for a line and one
    /// for a point.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        let faces = &self.0.topology.faces;
        (0..faces.len()).map(|face| &self.0.listed_corners()[faces.corners(face)])
    }

    /// For each face, which of the [object's materials](crate::scene::Object::materials) it takes.
    pub fn face_materials(&self) -> impl ExactSizeIterator<Item = u32> {
        let faces = &self.0.topology.faces;
        (0..faces.len()).map(|face| faces.material(face))
    }

    /// The triangles that the polygons are cut into, in the order of the faces.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> {
        let vertex_of_corner = self.0.listed_corners();
        self.0.topology.triangles[..self.triangle_count()].iter().map(|triangle| Triangle {
            face: triangle.face as usize,
            vertices: triangle.corners.map(|corner| vertex_of_corner[corner as usize]),
        })
    }

    /// The number of [`triangles`](Self::triangles). Lines and points do not count.
    pub fn triangle_count(&self) -> usize {
        self.0.topology.triangles.partition_point(|triangle| !triangle.is_stroke())
    }

    /// The two vertices of each face that is a line.
    pub fn lines(&self) -> impl Iterator<Item = [u32; 2]> {
        self.strokes().filter_map(|vertices| vertices.try_into().ok())
    }

    /// The vertex of each face that is a point.
    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.strokes().filter(|vertices| vertices.len() == 1).map(|vertices| vertices[0])
    }

    /// A colour per vertex, in linear light and with alpha, if it has them.
    ///
    /// `None` too if faces that share a vertex differ there. [`corner_colors`](Self::corner_colors) has those.
    pub fn colors(&self) -> Option<&[[f32; 4]]> {
        let colors = self.0.listing().map_or(&self.0.topology.faces.colors, |listing| &listing.colors);
        Some(&colors[..]).filter(|colors| !colors.is_empty())
    }

    /// The colour at each corner of each of the [`faces`](Self::faces) in turn, if it has any.
    pub fn corner_colors(&self) -> Option<impl ExactSizeIterator<Item = [f32; 4]>> {
        let faces = &self.0.topology.faces;
        (!faces.colors.is_empty()).then(|| faces.vertex_of_corner.iter().map(|&vertex| faces.colors[vertex as usize]))
    }

    /// Texture coordinates per vertex, with (0, 0) at the bottom left.
    ///
    /// `None` if it has none, or if faces that share a vertex differ there, as along the seams of an OBJ.
    /// [`triangle_uvs`](Self::triangle_uvs) has those too.
    pub fn uvs(&self) -> Option<Vec<[f32; 2]>> {
        let uvs = &self.0.topology.faces.uvs;
        self.by_vertex(uvs, &uvs.values)
    }

    /// The texture coordinates at the corners of each of the [`triangles`](Self::triangles), if it has any.
    pub fn triangle_uvs(&self) -> Option<impl ExactSizeIterator<Item = [[f32; 2]; 3]>> {
        let Topology { faces, triangles, .. } = &*self.0.topology;
        let uvs = |triangle: &FaceTriangle| triangle.corners.map(|corner| faces.uv(0, corner as usize).into());
        (!faces.uvs.of_corner.is_empty()).then(|| triangles[..self.triangle_count()].iter().map(uvs))
    }

    /// The normal that each vertex was given, or zero if it alone has none.
    ///
    /// `None` if there are none, or if faces that share a vertex differ there. [`normals`](Self::normals) has
    /// those that shading uses, for any mesh.
    pub fn vertex_normals(&self) -> Option<Vec<[f32; 3]>> {
        self.by_vertex(&self.0.topology.faces.normals, self.0.own_normals())
    }

    /// The tangent that each vertex was given, and the sign of its bitangent, if it has them.
    pub fn tangents(&self) -> Option<&[[f32; 4]]> {
        let tangents = self.0.listing().map_or(self.0.own_tangents(), |listing| &listing.tangents);
        Some(tangents).filter(|tangents| !tangents.is_empty())
    }

    fn strokes(&self) -> impl Iterator<Item = &[u32]> {
        let Topology { faces, triangles, .. } = &*self.0.topology;
        triangles[self.triangle_count()..]
            .iter()
            .map(|stroke| &self.0.listed_corners()[faces.corners(stroke.face as usize)])
    }

    /// The `values` that an attribute's corners number, as one per vertex.
    fn by_vertex<T, U>(&self, attribute: &CornerAttribute<T>, values: &[T]) -> Option<Vec<U>>
    where
        T: Copy + Default + PartialEq + Into<U>,
    {
        let (faces, count) = (&self.0.topology.faces, self.0.listed_count());
        if faces.file_order.is_none() && faces.is_per_vertex(attribute, count) {
            return Some(values.iter().map(|&value| value.into()).collect());
        }
        let mut found = vec![None; count];
        for (&vertex, &number) in self.0.listed_corners().iter().zip(&attribute.of_corner) {
            let value = values.get(number as usize).copied();
            if *found[vertex as usize].get_or_insert(value) != value {
                return None;
            }
        }
        let found = found.into_iter().map(Option::flatten);
        found
            .clone()
            .any(|value| value.is_some())
            .then(|| found.map(|value| value.unwrap_or_default().into()).collect())
    }
}
