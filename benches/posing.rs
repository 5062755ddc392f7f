//! Posing a skinned, normal-mapped mesh of 100,000 triangles, up to where it is ready to draw.

#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};
use softshade::*;

const JOINTS: usize = 64;
/// The cells around the tube, and along it.
const CELLS: [u32; 2] = [200, 250];

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn accessor<T: bytemuck::Pod>(&mut self, component: u32, kind: &str, elements: impl Iterator<Item = T>) -> usize {
        let (elements, number) = (Vec::from_iter(elements), self.views.len());
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(&elements[..]) }));
        self.accessors
            .push(json!({ "bufferView": number, "componentType": component, "type": kind, "count": elements.len() }));
        self.bytes.extend(bytemuck::cast_slice(&elements));
        number
    }
}

/// A tube that a chain of joints curls, with four on each vertex. The file has no tangents.
fn tentacle() -> Loaded {
    let ([around, along], mut buffer) = (CELLS, Buffer::default());
    let uvs = || {
        (0..=along).flat_map(|row| (0..=around).map(move |nth| [nth as f32 / around as f32, row as f32 / along as f32]))
    };
    let normal = |[u, _]: [f32; 2]| [libm::sinf(u * std::f32::consts::TAU), 0.0, libm::cosf(u * std::f32::consts::TAU)];
    let joints = |[_, v]: [f32; 2]| [0, 1, 2, 3].map(|nth| (v * (JOINTS - 4) as f32) as u8 + nth);
    let attributes = json!({
        "POSITION": buffer.accessor(5126, "VEC3", uvs().map(|uv| [normal(uv)[0], 8.0 * uv[1], normal(uv)[2]])),
        "NORMAL": buffer.accessor(5126, "VEC3", uvs().map(normal)),
        "TEXCOORD_0": buffer.accessor(5126, "VEC2", uvs()),
        "JOINTS_0": buffer.accessor(5121, "VEC4", uvs().map(joints)),
        "WEIGHTS_0": buffer.accessor(5126, "VEC4", uvs().map(|_| [0.2f32, 0.3, 0.3, 0.2])),
    });
    let cells = (0..around * along).map(|nth| nth + nth / around);
    let indices = cells.flat_map(|a| [a, a + 1, a + around + 2, a, a + around + 2, a + around + 1]);
    let indices = buffer.accessor(5125, "SCALAR", indices);
    let times = buffer.accessor(5126, "SCALAR", [0.0f32, 1.0].into_iter());
    let turns = buffer.accessor(5126, "VEC4", [[0.0f32, 0.0, 0.0, 1.0], [0.0, 0.0, 0.01, 1.0]].into_iter());

    let chain = (1..=JOINTS).map(|node| json!({ "children": Vec::from_iter((node < JOINTS).then_some(node + 1)) }));
    let channels = (1..=JOINTS).map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "rotation" } }));
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": Vec::from_iter([json!({ "mesh": 0, "skin": 0 })].into_iter().chain(chain)),
        "skins": [{ "joints": Vec::from_iter(1..=JOINTS) }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }] }],
        "materials": [{ "normalTexture": { "index": 0 } }], "textures": [{ "source": 0 }], "images": [{ "uri": "map.png" }],
        "animations": [{ "samplers": [{ "input": times, "output": turns }], "channels": Vec::from_iter(channels) }],
        "buffers": [{ "uri": "data.bin" }], "bufferViews": buffer.views, "accessors": buffer.accessors,
    });
    let mut map = Vec::new();
    Picture::from_pixels([1, 1], [[150, 128, 250, 255]])
        .unwrap()
        .write(softshade::PictureFormat::Png, &mut map)
        .unwrap();
    let files = [("m.gltf", document.to_string().into_bytes()), ("data.bin", buffer.bytes), ("map.png", map)];
    Loader::new().with_files(files).load("m.gltf").unwrap()
}

fn posing(criterion: &mut Criterion) {
    let (mut loaded, mut renderer, mut seconds) = (tentacle(), Renderer::new(), 0.0);
    criterion.bench_function("pose 100,000 skinned triangles", |bencher| {
        bencher.iter(|| {
            seconds += 0.013;
            loaded.play(seconds).unwrap();
            renderer.prepare(&loaded.scene).unwrap();
        });
    });
}

criterion_group!(benches, posing);
criterion_main!(benches);
