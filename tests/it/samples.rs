//! Small model files of our own, in every format. All hold the same wedge.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const POINTS: [[f32; 3]; 8] =
    [[0., 0., 0.], [2., 0., 0.], [2., 1., 0.], [0., 1.5, 0.], [0., 0., 1.], [2., 0., 1.], [2., 1., 1.], [0., 1.5, 1.]];
pub const QUADS: [[u32; 4]; 6] = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];

pub fn triangles() -> Vec<[u32; 3]> {
    QUADS.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

pub fn ascii_stl() -> String {
    let vertex = |vertex: u32| POINTS[vertex as usize].map(|part| format!(" {part:e}")).concat();
    let facet = |corners: &[u32; 3]| {
        format!(
            "facet normal 0 0 0\n outer loop\n{} endloop\nendfacet\n",
            corners.map(|corner| format!("  vertex{}\n", vertex(corner))).concat()
        )
    };
    format!("solid vertex wedge\n{}endsolid vertex wedge\n", triangles().iter().map(facet).collect::<String>())
}

pub fn binary_stl(header: &str) -> Vec<u8> {
    let facet = |corners: &[u32; 3]| {
        [&[0xff; 12], bytemuck::cast_slice(&corners.map(|corner| POINTS[corner as usize])), &[0; 2][..]].concat()
    };
    [format!("{header:80}").into_bytes(), 12u32.to_le_bytes().into(), triangles().iter().flat_map(facet).collect()]
        .concat()
}

fn ply_header(format: &str, number: &str) -> String {
    let position = ["x", "y", "z"].map(|axis| format!("property {number} {axis}\n")).concat();
    format!(
        "ply\nformat {format} 1.0\nelement vertex 8\n{position}element face 6\nproperty list uchar int vertex_indices\nend_header\n"
    )
}

pub fn ascii_ply() -> String {
    ply_header("ascii", "float")
        + &POINTS.map(|[x, y, z]| format!("{x} {y} {z}\n")).concat()
        + &QUADS.map(|[a, b, c, d]| format!("4 {a} {b} {c} {d}\n")).concat()
}

pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let mut bytes = if big_endian {
        ply_header("binary_big_endian", "double")
    } else {
        ply_header("binary_little_endian", "float")
    }
    .into_bytes();
    for &part in POINTS.as_flattened() {
        if big_endian { bytes.extend(f64::from(part).to_be_bytes()) } else { bytes.extend(part.to_le_bytes()) }
    }
    for quad in QUADS {
        bytes.push(4);
        bytes.extend(quad.map(if big_endian { u32::to_be_bytes } else { u32::to_le_bytes }).as_flattened());
    }
    bytes
}

pub fn three_mf_mesh() -> String {
    let vertices = POINTS.map(|[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)).concat();
    let triangles: String =
        triangles().iter().map(|[a, b, c]| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#)).collect();
    format!("<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>")
}

pub fn three_mf_part(resources: &str, build: &str) -> String {
    let production =
        r#"xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06" requiredextensions="p""#;
    format!(
        "<?xml version=\"1.0\"?>\n<model {production}>\n<resources>{resources}</resources>\n<build>{build}</build></model>"
    )
}

/// The first part is the main one.
pub fn archive(parts: &[(&str, String)]) -> Vec<u8> {
    let relationships =
        format!(r#"<Relationships><Relationship Target="/{}" Type="x/3dmodel"/></Relationships>"#, parts[0].0);
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in parts.iter().chain([&("_rels/.rels", relationships)]) {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn three_mf_model() -> String {
    three_mf_part(&format!(r#"<object id="1">{}</object>"#, three_mf_mesh()), r#"<item objectid="1"/>"#)
}

/// A glTF that is put together piece by piece.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub data: Vec<u8>,
}

impl Gltf {
    pub fn wedge() -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "accessors": [], "bufferViews": [] });
        let mut gltf = Self { json, data: Vec::new() };
        let (positions, indices) = (gltf.floats(&POINTS), gltf.accessor(triangles().as_flattened(), 5125, "SCALAR"));
        gltf.json["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }]);
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        self.data.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(bytemuck::cast_slice(elements));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": elements.len() }),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        self.accessor(elements, 5126, &if N == 16 { "MAT4".into() } else { format!("VEC{N}") })
    }

    /// Adds a channel to a clip, which may be the next new one.
    pub fn channel(&mut self, clip: usize, node: usize, path: &str, curve: &str, times: &[f32], values: &[f32]) {
        let (input, output) = (
            self.accessor(times, 5126, "SCALAR"),
            match path {
                "weights" => self.accessor(values, 5126, "SCALAR"),
                "rotation" => self.floats(values.as_chunks::<4>().0),
                _ => self.floats(values.as_chunks::<3>().0),
            },
        );
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([]);
        }
        if self.json["animations"][clip].is_null() {
            self.push("animations", json!({ "samplers": [], "channels": [] }));
        }
        let clip = &mut self.json["animations"][clip];
        let samplers = clip["samplers"].as_array_mut().unwrap();
        samplers.push(json!({ "input": input, "output": output, "interpolation": curve }));
        let channel = json!({ "sampler": samplers.len() - 1, "target": { "node": node, "path": path } });
        clip["channels"].as_array_mut().unwrap().push(channel);
    }

    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        json["buffers"] =
            json!([{ "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.data)) }]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.data.len() }]);
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks = [chunk(b"JSON", json.to_string().as_bytes()), chunk(b"BIN\0", &self.data)].concat();
        [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
    }
}
