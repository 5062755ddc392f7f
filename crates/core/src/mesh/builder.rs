//! Making a mesh in code.

use glam::{DVec3, Vec2, Vec3};

use super::{CornerAttribute, Faces, Mesh};
use crate::error::{Error, Result, require};
use crate::picture::unit_range;

/// Collects the parts of a [`Mesh`].
///
/// ```
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = softshade::Mesh::builder(&corners).faces([[0, 1, 2, 3]]).build()?;
/// assert_eq!(square.triangle_count(), 2);
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder {
    origin: DVec3,
    positions: Vec<Vec3>,
    faces: Faces,
    normals: Option<Vec<Vec3>>,
    tangents: Option<Vec<[f32; 4]>>,
    uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<[f32; 4]>>,
    materials: Option<Vec<u16>>,
}

impl MeshBuilder {
    pub(super) fn new(origin: DVec3, positions: Vec<Vec3>) -> Self {
        Self {
            origin,
            positions,
            faces: Faces::new(vec![0], Vec::new()),
            normals: None,
            tangents: None,
            uvs: None,
            colors: None,
            materials: None,
        }
    }

    /// The faces. A polygon lists its vertices counter-clockwise from outside, and may be concave.
    /// Two vertices make a line, and one a point.
    pub fn faces<P: AsRef<[u32]>>(self, faces: impl IntoIterator<Item = P>) -> Self {
        Self { faces: Faces { trusts_normals: self.faces.trusts_normals, ..Faces::from_polygons(faces) }, ..self }
    }

    /// A normal per vertex, of any length. Faces with a zero or NaN one get generated normals.
    pub fn normals(self, normals: &[[f32; 3]]) -> Self {
        Self { normals: Some(normals.iter().copied().map(Vec3::from).collect()), ..self }
    }

    /// Keeps normals that point to the back of their faces, as OpenGL does. By default they are turned round.
    pub fn trust_normals(mut self, trusted: bool) -> Self {
        self.faces.trusts_normals = trusted;
        self
    }

    /// A tangent per vertex for normal maps, and the sign of its bitangent, as in glTF. They go with the mesh's
    /// own [`normals`](Self::normals): where those are generated, MikkTSpace makes the tangents.
    pub fn tangents(self, tangents: &[[f32; 4]]) -> Self {
        Self { tangents: Some(tangents.to_vec()), ..self }
    }

    /// Texture coordinates per vertex, with (0, 0) at the bottom left.
    pub fn uvs(self, uvs: &[[f32; 2]]) -> Self {
        Self { uvs: Some(uvs.iter().copied().map(Vec2::from).collect()), ..self }
    }

    /// A colour per vertex: red, green and blue in linear light, and alpha, each held to 0..1.
    pub fn colors(self, colors: &[[f32; 4]]) -> Self {
        Self { colors: Some(colors.iter().map(|color| color.map(unit_range)).collect()), ..self }
    }

    /// For each face, which of the [object's materials](crate::scene::Object::materials) it takes.
    pub fn materials(self, materials: &[u16]) -> Self {
        Self { materials: Some(materials.to_vec()), ..self }
    }

    /// Triangulates the faces and prepares them for drawing.
    ///
    /// # Errors
    /// If there is no face, a face is empty or names a missing one, a position is
    /// not finite, or a list has the wrong length.
    pub fn build(self) -> Result<Mesh> {
        let Self { origin, positions, mut faces, normals, tangents, uvs, colors, materials } = self;
        check_positions(&positions)?;
        check_faces(&faces, positions.len())?;
        faces.normals = per_vertex("normals", normals, &faces, positions.len())?;
        faces.uvs = per_vertex("uvs", uvs, &faces, positions.len())?;
        if let Some(tangents) = tangents {
            check_length("tangents", tangents.len(), positions.len())?;
            faces.tangents = tangents;
        }
        if let Some(colors) = colors {
            check_length("colors", colors.len(), positions.len())?;
            faces.colors = colors;
        }
        if let Some(materials) = materials {
            check_length("materials", materials.len(), faces.len())?;
            faces.materials = materials.into_iter().map(u32::from).collect();
        }
        Mesh::from_faces(origin, positions, faces)
    }
}

fn per_vertex<T: Default>(
    name: &str,
    values: Option<Vec<T>>,
    faces: &Faces,
    vertices: usize,
) -> Result<CornerAttribute<T>> {
    let Some(values) = values else { return Ok(CornerAttribute::default()) };
    check_length(name, values.len(), vertices)?;
    Ok(faces.per_vertex(values))
}

pub(super) fn check_length(name: &str, length: usize, expected: usize) -> Result<()> {
    require(length == expected, name, format_args!("must number {expected}, not {length}"))
}

pub(super) fn check_positions(positions: &[Vec3]) -> Result<()> {
    match positions.iter().position(|position| !position.is_finite()) {
        Some(vertex) => Err(Error::invalid(
            "positions",
            format_args!("must be finite, but vertex {vertex} is {}", positions[vertex]),
        )),
        None => Ok(()),
    }
}

pub(super) fn check_faces(faces: &Faces, vertices: usize) -> Result<()> {
    if let Some(face) = (0..faces.len()).find(|&face| faces.corners(face).is_empty()) {
        return Err(Error::invalid("faces", format_args!("need vertices, but face {face} has none")));
    }
    if let Some(vertex) = faces.vertex_of_corner.iter().find(|&&vertex| vertex as usize >= vertices) {
        return Err(Error::invalid("faces", format_args!("name vertex {vertex}, but there are {vertices} positions")));
    }
    Ok(())
}
