//! Meshes made of grids of quads, split as OpenGL drivers split them.

use glam::{Vec2, Vec3};
use softshade::{Mesh, Result};

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// OpenGL's, which count from a picture's first row.
    pub uv: Vec2,
}

#[derive(Default)]
pub struct Sheets {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    materials: Vec<u16>,
    /// For the faces that are added next.
    pub material: u16,
}

impl Sheets {
    /// So many quads across and up, from each vertex's column and row. Counter-clockwise is the front. A quad with two
    /// corners in one place is a triangle, and has that corner halfway between them.
    pub fn add(&mut self, [columns, rows]: [u32; 2], vertex: impl Fn(u32, u32) -> Vertex) -> &mut Self {
        let first = self.vertices.len() as u32;
        self.vertices.extend(
            (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))).map(|(x, y)| vertex(x, y)),
        );
        for corner in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column)) {
            let [a, b, c, d] = [corner, corner + 1, corner + columns + 2, corner + columns + 1];
            match (self.merged(a, b), self.merged(c, d)) {
                (Some(tip), _) => self.triangles.push([tip, c, d]),
                (_, Some(tip)) => self.triangles.push([a, b, tip]),
                _ => self.triangles.extend([[a, b, d], [b, c, d]]),
            }
        }
        self.materials.resize(self.triangles.len(), self.material);
        self
    }

    /// With the normal of its face.
    pub fn add_triangle(&mut self, corners: [Vec3; 3]) {
        let (first, [a, b, c]) = (self.vertices.len() as u32, corners);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Z);
        self.vertices.extend(corners.map(|position| Vertex { position, normal, uv: position.truncate() }));
        self.triangles.push([first, first + 1, first + 2]);
        self.materials.push(self.material);
    }

    fn merged(&mut self, a: u32, b: u32) -> Option<u32> {
        let (a, b) = (self.vertices[a as usize], self.vertices[b as usize]);
        (a.position == b.position).then(|| {
            self.vertices.push(Vertex { normal: a.normal + b.normal, uv: a.uv.midpoint(b.uv), ..a });
            self.vertices.len() as u32 - 1
        })
    }

    /// Without `own_uvs`, each vertex has its x and y in their place.
    pub fn mesh(&self, own_uvs: bool) -> Result<Mesh> {
        let parts =
            |part: fn(&Vertex) -> Vec3| Vec::from_iter(self.vertices.iter().map(|vertex| part(vertex).to_array()));
        let uvs = self.vertices.iter().map(|vertex| if own_uvs { vertex.uv } else { vertex.position.truncate() });
        let builder = Mesh::builder(&parts(|vertex| vertex.position)).faces(&self.triangles).materials(&self.materials);
        builder
            .normals(&parts(|vertex| vertex.normal))
            .trust_normals(true)
            .uvs(&Vec::from_iter(uvs.map(Into::into)))
            .build()
    }
}
