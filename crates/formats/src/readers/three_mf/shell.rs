//! A part or a negative volume, made ready for a Boolean.

use foldhash::HashMap;
use glam::DVec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64};

/// Triangles over just the vertices that they use.
#[derive(Clone)]
pub(super) struct Shell {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shell {
    /// Vertices at one position become one, as a mesh that came from an STL may repeat them for each triangle.
    pub fn new(all: &[DVec3], triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        let (mut positions, mut numbers) = (Vec::new(), HashMap::default());
        let mut number = |vertex: u32| {
            // Adding zero makes -0 the same as 0.
            let position = all[vertex as usize] + DVec3::ZERO;
            *numbers.entry(position.to_array().map(f64::to_bits)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        let triangles = triangles.map(|triangle| triangle.map(&mut number)).collect();
        Self { positions, triangles }
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        let grown = |[min, max]: [DVec3; 2], &position: &DVec3| [min.min(position), max.max(position)];
        self.positions.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], grown)
    }

    /// Past this, the Boolean's products of coordinates overflow. NaN is out of range too.
    pub fn is_in_range(&self) -> bool {
        self.positions.iter().all(|position| position.abs().cmplt(DVec3::splat(1e15)).all())
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize])
    }

    /// Turned right side out, if it is mirrored or was saved inside out.
    pub fn outward(mut self) -> Self {
        let volume = |&triangle: &[u32; 3]| {
            let [a, b, c] = self.corners(triangle).map(|corner| corner - self.positions[0]);
            a.cross(b).dot(c)
        };
        if self.triangles.iter().map(volume).sum::<f64>() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }

    /// Each vertex moves out along its normal, which weighs the faces by their angles there.
    pub fn grown(mut self, margin: f64) -> Self {
        let mut normals = vec![DVec3::ZERO; self.positions.len()];
        for &[a, b, c] in &self.triangles {
            for turned in [[a, b, c], [b, c, a], [c, a, b]] {
                let [here, next, last] = self.corners(turned);
                let (across, along) = ((next - here).cross(last - here), (next - here).dot(last - here));
                normals[turned[0] as usize] += across.normalize_or_zero() * libm::atan2(across.length(), along);
            }
        }
        self.positions.iter_mut().zip(normals).for_each(|(at, normal)| *at += margin * normal.normalize_or_zero());
        self
    }

    /// `None` unless it is closed. More than two faces may meet at an edge.
    pub fn solid(&self, first_face: u64) -> Option<Manifold> {
        Some(Manifold::from_mesh_gl64_robust(&self.mesh(first_face))).filter(is_sound)
    }

    pub fn mesh(&self, first_face: u64) -> MeshGL64 {
        MeshGL64 {
            num_prop: 3,
            vert_properties: self.positions.iter().flat_map(DVec3::to_array).collect(),
            tri_verts: self.triangles.as_flattened().iter().map(|&vertex| vertex.into()).collect(),
            face_id: (first_face..).take(self.triangles.len()).collect(),
            ..MeshGL64::default()
        }
    }
}

pub(super) fn is_sound(solid: &Manifold) -> bool {
    solid.status() == Error::NoError
}
