//! PLY, ASCII and binary: meshes, lines, point clouds and Gaussian splats.

mod body;
mod colors;
mod header;
mod materials;
mod packed_splats;
mod properties;
mod splats;

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{ABSENT, FACE_PREFIX, Faces};
use softshade_core::scene::Object;

use super::vertex_colors::{color_faces, faces_say_more, warn_of_face_colors};
use crate::asset::{Asset, RawMesh};
use crate::files::Files;
use body::{Body, Row};
use colors::Colors;
use header::{Element, Header};
use properties::Properties;
use splats::SplatColumns;

pub(super) fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    let (header, body) = Header::parse(path, &bytes)?;
    let mut body = Body::new(path, &header, body);
    let vertex_count =
        header.elements.iter().find(|element| element.name == "vertex").map_or(0, |element| element.count);
    if header.elements.iter().filter(|element| element.name == "face" && element.count > 0).count() > 1 {
        return Err(Error::malformed(path, None, "its header has more than one `element face`"));
    }
    let joins_vertices = |element: &Element| ["face", "tristrips", "edge"].contains(&element.name.as_str());
    let is_cloud = !header.elements.iter().any(|element| element.count > 0 && joins_vertices(element));
    files.admit_triangles(path, if is_cloud { vertex_count.min(bytes.len()) as u64 } else { 0 })?;
    if is_cloud && let Some(splats) = read_splats(path, &header, &mut body)? {
        drop(bytes);
        let asset = Asset::of_object(splats.into_object(files, path)?).with_y_down();
        return Ok(Asset { properties: header.spare_properties(), ..asset });
    }
    let mut parts = Parts::new(vertex_count);
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" if parts.positions.is_empty() && element.count == vertex_count => {
                parts.vertices(path, &mut body, element)?
            }
            "face" | "tristrips" if element.count > 0 => parts.faces(path, &mut body, element)?,
            "edge" => parts.edges(&mut body, element)?,
            _ => body.rows(element, |_| Ok(()))?,
        }
    }
    files.warn(path, "ignored values past those that the header lists for a line", body.long_lines);
    drop(bytes);
    files.warn(path, "skipped a face with no vertices", parts.empty_faces);
    let colored = [&parts.vertex_colors, &parts.face_colors].map(|colors| !colors.is_empty());

    let has_colors = colored.contains(&true);
    let colored_edges = if parts.edge_colors.is_empty() { 0 } else { parts.edges.len() };
    let mut raw_mesh = parts.into_raw_mesh(files, path);
    let materials = materials::assign(files, path, &header.textures, &mut raw_mesh.faces, has_colors, colored_edges)?;
    let object = Object { materials, ..raw_mesh.into_object(files, path)? };
    Ok(Asset { properties: header.spare_properties(), ..Asset::of_object(object) })
}

/// `None` if the points are no splats.
fn read_splats(path: &Path, header: &Header, body: &mut Body<'_>) -> Result<Option<RawMesh>> {
    if packed_splats::are_in(header) {
        return packed_splats::read(path, header, body).map(Some);
    }
    let Some(nth) = header.elements.iter().position(|element| element.name == "vertex") else { return Ok(None) };
    let Some(columns) = SplatColumns::of(&header.elements[nth]) else { return Ok(None) };
    header.elements[..nth].iter().try_for_each(|element| body.rows(element, |_| Ok(())))?;
    columns.read(body, &header.elements[nth]).map(Some)
}

struct Parts {
    vertex_count: usize,
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    vertex_colors: Colors,
    face_colors: Colors,
    edge_colors: Colors,
    vertex_properties: Properties,
    face_properties: Properties,
    faces: Faces,
    edges: Vec<[u32; 2]>,
    empty_faces: usize,
}

impl Parts {
    fn new(vertex_count: usize) -> Self {
        let (vertex_colors, face_colors, faces) =
            (Colors::default(), Colors::default(), Faces::new(vec![0], Vec::new()));
        Self {
            vertex_count,
            positions: Vec::new(),
            normals: Vec::new(),
            uvs: Vec::new(),
            vertex_colors,
            face_colors,
            edge_colors: Colors::default(),
            vertex_properties: Properties::default(),
            face_properties: Properties::default(),
            faces,
            edges: Vec::new(),
            empty_faces: 0,
        }
    }

    fn vertices(&mut self, path: &Path, body: &mut Body<'_>, element: &Element) -> Result<()> {
        let position = element
            .take([&["x"], &["y"], &["z"]])
            .ok_or_else(|| Error::malformed(path, None, "its vertices lack x, y or z"))?;
        let normal = element.take([&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
        let uv = element.take([&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]]);
        self.vertex_colors = Colors::of(element);
        self.vertex_properties = Properties::of(element, "");
        body.rows(element, |row| {
            self.positions.push(position.map(|part| row.get(part)).into());
            self.normals.extend(normal.map(|normal| Vec3::from(normal.map(|part| row.get(part) as f32))));
            self.uvs.extend(uv.map(|[u, v]| Vec2::new(row.get(u) as f32, row.get(v) as f32)));
            self.vertex_colors.push(row);
            self.vertex_properties.push(row);
            Ok(())
        })
    }

    fn faces(&mut self, path: &Path, body: &mut Body<'_>, element: &Element) -> Result<()> {
        let first_list = element.properties.iter().find(|property| property.length.is_some());
        let vertices = element.take_one(&["vertex_indices", "vertex_index", first_list.map_or("", |list| &list.name)]);
        let vertices = vertices.ok_or_else(|| Error::malformed(path, None, "its faces have no list of vertices"))?;
        if element.name == "tristrips" {
            return body.rows(element, |row| {
                row.list(vertices).split(|&index| index == -1.0).try_for_each(|strip| self.strip(strip))
            });
        }
        let (uvs, texture) = (element.take_one(&["texcoord"]), element.take_one(&["texnumber"]));
        if self.faces.len() == 0 {
            self.face_colors = Colors::of(element);
            self.face_properties = Properties::of(element, FACE_PREFIX);
        }
        if texture.is_some() {
            self.faces.materials.resize(self.faces.len(), 0);
        }
        body.rows(element, |row: &Row| {
            let corners = row.list(vertices);
            if corners.is_empty() {
                self.empty_faces += 1;
                return Ok(());
            }
            if let Some(uvs) = uvs.map(|uvs| row.list(uvs).as_chunks::<2>().0).filter(|uvs| uvs.len() == corners.len())
            {
                let attribute = &mut self.faces.uvs;
                attribute.of_corner.resize(self.faces.vertex_of_corner.len(), ABSENT);
                attribute.of_corner.extend((attribute.values.len() as u32..).take(uvs.len()));
                attribute.values.extend(uvs.iter().map(|&[u, v]| Vec2::new(u as f32, v as f32)));
            }
            self.faces.materials.extend(texture.map(|texture| u32::from(row.get(texture) as u16)));
            self.face_colors.push(row);
            self.face_properties.push(row);
            self.face(corners)
        })
    }

    fn strip(&mut self, strip: &[f64]) -> std::result::Result<(), String> {
        let triangles = strip.windows(3).enumerate().map(|(nth, three)| [three[nth % 2], three[1 - nth % 2], three[2]]);
        triangles.filter(|[a, b, c]| a != b && b != c && a != c).try_for_each(|triangle| self.face(&triangle))
    }

    fn face(&mut self, corners: &[f64]) -> std::result::Result<(), String> {
        for &index in corners {
            self.faces.vertex_of_corner.push(vertex(index, self.vertex_count)?);
        }
        self.faces.starts.push(self.faces.vertex_of_corner.len() as u32);
        Ok(())
    }

    fn edges(&mut self, body: &mut Body<'_>, element: &Element) -> Result<()> {
        let ends = element.take([&["vertex1"], &["vertex2"]]);
        let is_first = self.edges.is_empty();
        if is_first {
            self.edge_colors = Colors::of(element);
        }
        body.rows(element, |row| {
            let Some([from, to]) = ends else { return Ok(()) };
            if is_first {
                self.edge_colors.push(row);
            }
            self.edges.push([vertex(row.get(from), self.vertex_count)?, vertex(row.get(to), self.vertex_count)?]);
            Ok(())
        })
    }

    fn into_raw_mesh(self, files: &mut Files, path: &Path) -> RawMesh {
        let Self { mut positions, normals, uvs, mut faces, edges, .. } = self;
        if faces.len() == 0 && edges.is_empty() {
            faces = Faces::from_polygons((0..positions.len() as u32).map(|vertex| [vertex]));
        }
        let first_edge = faces.len();
        for edge in edges {
            faces.vertex_of_corner.extend(edge);
            faces.starts.push(faces.vertex_of_corner.len() as u32);
        }
        faces.normals = faces.per_vertex(normals);
        if faces.uvs.values.is_empty() {
            faces.uvs = faces.per_vertex(uvs);
        }
        faces.colors = self.vertex_colors.into_linear();

        let face_colors = self.face_colors.into_linear();
        if faces_say_more(&faces.colors, &face_colors) {
            color_faces(&mut positions, &mut faces, |face| face_colors.get(face).copied().unwrap_or([1.0; 4]));
        } else {
            warn_of_face_colors(files, path, &face_colors);
        }
        // A coloured edge gets two vertices of its own.
        for (edge, color) in (first_edge..).zip(self.edge_colors.into_linear()) {
            faces.colors.resize(positions.len(), [1.0; 4]);
            for corner in faces.corners(edge) {
                let shared = std::mem::replace(&mut faces.vertex_of_corner[corner], positions.len() as u32);
                faces.note_copies(positions.len(), [shared]);
                positions.push(positions[shared as usize]);
                faces.colors.push(color);
            }
        }
        faces.properties.extend(self.vertex_properties.into_named());
        faces.properties.extend(self.face_properties.into_named());
        RawMesh::new(positions, faces)
    }
}

fn vertex(index: f64, count: usize) -> std::result::Result<u32, String> {
    let named = index as u32;
    if f64::from(named) == index && (named as usize) < count {
        Ok(named)
    } else {
        Err(format!("vertex {index} is named, but there are {count}"))
    }
}
