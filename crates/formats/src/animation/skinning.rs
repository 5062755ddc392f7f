//! Linear blend skinning.

use glam::{DAffine3, DMat3, DVec3};
use softshade_core::mesh::Faces;
use softshade_core::scene::Transform;

use super::vertices::{Vertex, Vertices};

pub(crate) struct Skin {
    /// Each joint's place in the hierarchy, and its inverse bind matrix.
    pub joints: Vec<(usize, DAffine3)>,
}

impl Skin {
    /// `world` tells where a place is.
    pub fn pose(&self, world: impl Fn(usize) -> DAffine3) -> Vec<Joint> {
        self.joints.iter().map(|&(place, inverse_bind)| Joint::from(world(place) * inverse_bind)).collect()
    }
}

/// From the bind pose to the world.
pub(crate) struct Joint {
    transform: DAffine3,
    mirrors: bool,
}

impl From<DAffine3> for Joint {
    fn from(transform: DAffine3) -> Self {
        Self { transform, mirrors: Transform(transform).mirrors() }
    }
}

/// Four joints and their weights for each vertex. A mesh may have several such sets.
pub(crate) struct Influences {
    /// One with no weight may be out of range.
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f64; 4]>,
}

impl Influences {
    /// Every vertex has room for as many as the one with most.
    pub const MOST_PER_VERTEX: usize = 16;

    /// `nth_strongest` gives a vertex's joints and weights, of which none has more than `most`.
    pub fn in_fours(
        vertices: &[usize],
        most: usize,
        nth_strongest: impl Fn(usize, usize) -> Option<(u32, f64)>,
    ) -> Vec<Self> {
        let set = |first: usize| {
            let four = |&vertex: &usize| {
                let four = [0, 1, 2, 3].map(|nth| nth_strongest(vertex, first + nth).unwrap_or_default());
                (four.map(|(joint, _)| joint), four.map(|(_, weight)| weight))
            };
            let (joints, weights) = vertices.iter().map(four).unzip();
            Self { joints, weights }
        };
        (0..most.clamp(1, Self::MOST_PER_VERTEX)).step_by(4).map(set).collect()
    }
}

/// A weighted sum of joints.
pub(super) struct Blend {
    linear: DMat3,
    offset: DVec3,
    weight: f64,
    mirrored_weight: f64,
}

impl Blend {
    #[inline]
    pub fn at(vertex: usize, influences: &[Influences], joints: &[Joint]) -> Self {
        let mut blend = Self { linear: DMat3::ZERO, offset: DVec3::ZERO, weight: 0.0, mirrored_weight: 0.0 };
        for set in influences {
            for (&joint, &weight) in set.joints[vertex].iter().zip(&set.weights[vertex]) {
                if weight > 0.0 {
                    blend.add(&joints[joint as usize], weight);
                }
            }
        }
        blend
    }

    #[inline]
    pub fn apply(&self, vertex: Vertex) -> Vertex {
        let placement = self.mean();
        Vertex {
            position: placement.transform_point3(vertex.position),
            normal: vertex.normal.map(|normal| Transform(placement).for_normals() * normal),
            tangent: vertex.tangent.map(|(tangent, sign)| {
                (placement.transform_vector3(tangent).normalize_or(tangent), if self.mirrors() { -sign } else { sign })
            }),
        }
    }

    /// The joints vote: a mean of mere rotations can have a negative determinant too.
    #[inline]
    fn mirrors(&self) -> bool {
        self.mirrored_weight > self.weight / 2.0
    }

    #[inline]
    fn add(&mut self, joint: &Joint, weight: f64) {
        self.linear += joint.transform.matrix3 * weight;
        self.offset += joint.transform.translation * weight;
        self.weight += weight;
        self.mirrored_weight += if joint.mirrors { weight } else { 0.0 };
    }

    #[inline]
    fn mean(&self) -> DAffine3 {
        if self.weight > 0.0 {
            DAffine3::from_mat3_translation(self.linear / self.weight, self.offset / self.weight)
        } else {
            DAffine3::IDENTITY
        }
    }
}

/// Skins vertices where they lie, and turns the faces that this mirrors.
pub(crate) fn skin(vertices: &mut Vertices, faces: &mut Faces, influences: &[Influences], joints: &[Joint]) {
    let count = vertices.positions.len();
    (0..count)
        .for_each(|vertex| vertices.set(vertex, Blend::at(vertex, influences, joints).apply(vertices.get(vertex))));
    let mirrored = mirrored_vertices(influences, joints, count);
    if !mirrored.is_empty() {
        rewind_mirrored(faces, |vertex| mirrored[vertex]);
    }
}

/// By vertex, or empty if no joint mirrors.
pub(super) fn mirrored_vertices(influences: &[Influences], joints: &[Joint], count: usize) -> Vec<bool> {
    let count = if joints.iter().any(|joint| joint.mirrors) { count } else { 0 };
    (0..count).map(|vertex| Blend::at(vertex, influences, joints).mirrors()).collect()
}

/// A mirror turns a face's corners clockwise. One skin may mirror only some, as for a left glove made from a right.
pub(super) fn rewind_mirrored(faces: &mut Faces, is_mirrored: impl Fn(usize) -> bool) {
    for face in 0..faces.len() {
        let (corners, vertices) = (faces.corners(face), faces.vertices(face));
        if vertices.len() >= 3
            && 2 * vertices.iter().filter(|&&vertex| is_mirrored(vertex as usize)).count() > vertices.len()
        {
            for list in [&mut faces.vertex_of_corner, &mut faces.normals.of_corner, &mut faces.uvs.of_corner] {
                list.get_mut(corners.start + 1..corners.end).into_iter().for_each(<[u32]>::reverse);
            }
        }
    }
}
