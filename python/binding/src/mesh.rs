//! Meshes from arrays, and back. Every array here is flat, and Python shapes it.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use softshade::{NormalOptions, Shape};

use crate::error::Result;
use crate::field::{Field, Value};
use crate::pool;

type Flat<'py, T> = Bound<'py, PyArray1<T>>;
type Given<'py, T> = Option<PyReadonlyArray1<'py, T>>;

#[pyclass(frozen, module = "softshade._native")]
pub struct Mesh(pub softshade::Mesh);

#[pymethods]
impl Mesh {
    /// A pickled mesh.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        pool::run(py, || softshade::Mesh::from_bytes(bytes).map(Self))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
        pool::run(py, || Ok((self.0.to_bytes(),)))
    }

    fn deform(&self, py: Python<'_>, vertices: PyReadonlyArray1<'_, f64>, normals: Given<'_, f32>) -> Result<Self> {
        let (vertices, normals) = (rows(&vertices)?, normals.as_ref().map(rows).transpose()?);
        pool::run(py, || {
            normals.into_iter().fold(self.0.deform(vertices), softshade::Deformation::normals).build().map(Self)
        })
    }

    /// Of vertices, faces and triangles.
    fn counts(&self) -> [usize; 3] {
        [self.0.positions().len(), self.0.faces().len(), self.0.triangle_count()]
    }

    fn vertices<'py>(&self, py: Python<'py>) -> Flat<'py, f64> {
        flat(py, self.0.positions())
    }

    /// All corners, and how many each face has.
    fn faces<'py>(&self, py: Python<'py>) -> (Flat<'py, u32>, Flat<'py, u32>) {
        (
            flat(py, self.0.faces().flatten().map(|&vertex| [vertex])),
            flat(py, self.0.faces().map(|face| [face.len() as u32])),
        )
    }

    fn face_materials<'py>(&self, py: Python<'py>) -> Flat<'py, u32> {
        flat(py, self.0.face_materials().map(|material| [material]))
    }

    fn triangles<'py>(&self, py: Python<'py>) -> Flat<'py, u32> {
        flat(py, self.0.triangles().map(|triangle| triangle.vertices))
    }

    fn colors<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f32>> {
        self.0.colors().map(|colors| flat(py, colors.iter().copied()))
    }

    fn corner_colors<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f32>> {
        self.0.corner_colors().map(|colors| flat(py, colors))
    }

    fn uv<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f32>> {
        self.0.uvs().map(|uvs| flat(py, uvs))
    }

    fn triangle_uv<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f32>> {
        self.0.triangle_uvs().map(|uvs| flat(py, uvs.flatten()))
    }

    fn vertex_normals<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f32>> {
        self.0.vertex_normals().map(|normals| flat(py, normals))
    }

    /// At each corner of each triangle.
    fn normals<'py>(&self, py: Python<'py>, crease_angle: Option<f64>, weighting: Value<'_>) -> Result<Flat<'py, f32>> {
        const CORNERS: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let mut options = NormalOptions::default();
        (options.crease_angle, options.weighting) = (crease_angle, Field::from_python("weighting", &weighting)?);
        let at_corners = pool::run(py, || {
            let normals = self.0.normals(options)?;
            let of_triangle = |triangle| CORNERS.map(|weights| normals.at(triangle, weights));
            Ok((0..self.0.triangle_count()).flat_map(of_triangle).collect::<Vec<_>>())
        })?;
        Ok(at_corners.into_flattened().into_pyarray(py))
    }
}

/// `sides` says how many of the `corners` each face takes.
#[pyfunction]
pub fn build_mesh(
    vertices: PyReadonlyArray1<'_, f64>,
    corners: PyReadonlyArray1<'_, u32>,
    sides: PyReadonlyArray1<'_, u32>,
    per_vertex: [Given<'_, f32>; 4],
    materials: Given<'_, u16>,
    trust_normals: bool,
) -> Result<Mesh> {
    let (py, vertices, mut corners, sides) = (vertices.py(), rows(&vertices)?, slice(&corners)?, slice(&sides)?);
    let [normals, tangents, colors, uv] = &per_vertex;
    let tangents = tangents.as_ref().map(rows).transpose()?;
    let (normals, colors) = (normals.as_ref().map(rows).transpose()?, colors.as_ref().map(rows).transpose()?);
    let (uv, materials) = (uv.as_ref().map(rows).transpose()?, materials.as_ref().map(slice).transpose()?);
    pool::run(py, || {
        let faces = sides.iter().map(|&count| corners.split_off(..count as usize).unwrap_or_default());
        let mut builder = softshade::Mesh::builder_f64(vertices).faces(faces).trust_normals(trust_normals);
        builder = normals.into_iter().fold(builder, softshade::MeshBuilder::normals);
        builder = tangents.into_iter().fold(builder, softshade::MeshBuilder::tangents);
        builder = colors.into_iter().fold(builder, softshade::MeshBuilder::colors);
        builder = uv.into_iter().fold(builder, softshade::MeshBuilder::uvs);
        materials.into_iter().fold(builder, softshade::MeshBuilder::materials).build().map(Mesh)
    })
}

#[pyfunction]
pub fn shape(py: Python<'_>, name: &str, segments: Option<[u32; 2]>) -> Result<Mesh> {
    let shape: Shape = name.parse()?;
    pool::run(py, || segments.map_or_else(|| Ok(shape.mesh()), |segments| shape.mesh_with_segments(segments)).map(Mesh))
}

pub fn slice<'a, T: Element>(array: &'a PyReadonlyArray1<'_, T>) -> PyResult<&'a [T]> {
    Ok(array.as_slice()?)
}

pub fn rows<'a, T: Element, const N: usize>(array: &'a PyReadonlyArray1<'_, T>) -> PyResult<&'a [[T; N]]> {
    Ok(slice(array)?.as_chunks().0)
}

fn flat<T: Element, const N: usize>(py: Python<'_>, rows: impl IntoIterator<Item = [T; N]>) -> Flat<'_, T> {
    rows.into_iter().collect::<Vec<_>>().into_flattened().into_pyarray(py)
}
