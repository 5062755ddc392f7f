//! Morph targets and linear blend skinning, in the pose that the file's nodes and weights state.

use glam::{DAffine3, DMat3, DVec3};

use super::accessors;
use super::attributes::Reader;
use super::buffers::Buffers;
use super::document::{Attributes, Checked, Document, Skin, pick};
use super::nodes::{Tree, affine};
use crate::scene::Transform;

/// The attributes that morph targets change.
pub(super) const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// What a pose changes. Each list is by vertex, or empty.
pub(super) struct Vertices {
    pub positions: Vec<DVec3>,
    pub normals: Vec<DVec3>,
    pub tangents: Vec<DVec3>,
    /// The sign of each bitangent.
    pub handedness: Vec<f32>,
}

impl Vertices {
    pub fn morph(&mut self, reader: &Reader<'_>, target: &Attributes, weight: f64) -> Checked<()> {
        for (name, values) in MORPHED.into_iter().zip([&mut self.positions, &mut self.normals, &mut self.tangents]) {
            let Some(&accessor) = target.get(name).filter(|_| !values.is_empty()) else { continue };
            let shifts = accessors::read(reader.document, reader.buffers, accessor, DVec3::from)?;
            values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift * weight);
        }
        Ok(())
    }

    /// Gives, for each vertex, whether it was mirrored.
    pub fn skin(&mut self, reader: &mut Reader<'_>, joints: &[Joint]) -> Checked<Vec<bool>> {
        let blends = blends(reader, joints, self.positions.len())?;
        for (vertex, blend) in blends.iter().enumerate() {
            let placement = blend.mean();
            self.positions[vertex] = placement.transform_point3(self.positions[vertex]);
            if let Some(normal) = self.normals.get_mut(vertex) {
                *normal = Transform(placement).for_normals() * *normal;
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                *tangent = placement.transform_vector3(*tangent).normalize_or(*tangent);
                self.handedness[vertex] *= if blend.mirrors() { -1.0 } else { 1.0 };
            }
        }
        Ok(blends.iter().map(Blend::mirrors).collect())
    }
}

/// From the bind pose to the world.
pub(super) struct Joint {
    transform: DAffine3,
    mirrors: bool,
}

pub(super) fn joints(document: &Document, buffers: &Buffers<'_>, tree: &Tree, skin: &Skin) -> Checked<Vec<Joint>> {
    let inverse_binds = skin
        .inverse_bind_matrices
        .map_or(Ok(Vec::new()), |accessor| accessors::read(document, buffers, accessor, affine))?;
    let joint = |(nth, &node): (usize, &usize)| {
        let transform = *pick(&tree.world, node, "node")? * inverse_binds.get(nth).copied().unwrap_or_default();
        Ok(Joint { transform, mirrors: Transform(transform).mirrors() })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// A weighted sum of joints.
#[derive(Clone)]
struct Blend {
    linear: DMat3,
    offset: DVec3,
    weight: f64,
    mirrored_weight: f64,
}

impl Blend {
    const NONE: Self = Self { linear: DMat3::ZERO, offset: DVec3::ZERO, weight: 0.0, mirrored_weight: 0.0 };

    fn add(&mut self, joint: &Joint, weight: f64) {
        self.linear += joint.transform.matrix3 * weight;
        self.offset += joint.transform.translation * weight;
        self.weight += weight;
        self.mirrored_weight += if joint.mirrors { weight } else { 0.0 };
    }

    fn mean(&self) -> DAffine3 {
        if self.weight > 0.0 {
            DAffine3::from_mat3_translation(self.linear / self.weight, self.offset / self.weight)
        } else {
            DAffine3::IDENTITY
        }
    }

    /// The joints vote: a mean of mere rotations can have a negative determinant too.
    fn mirrors(&self) -> bool {
        self.mirrored_weight > self.weight / 2.0
    }
}

fn blends(reader: &mut Reader<'_>, joints: &[Joint], vertex_count: usize) -> Checked<Vec<Blend>> {
    let (mut blends, attributes) = (vec![Blend::NONE; vertex_count], &reader.primitive.attributes);
    for set in (0..).take_while(|set| attributes.contains_key(&format!("JOINTS_{set}"))) {
        let [named, weights] =
            ["JOINTS", "WEIGHTS"].map(|name| reader.attribute(&format!("{name}_{set}"), |four: [f64; 4]| four));
        for (blend, (named, weights)) in blends.iter_mut().zip(named?.into_iter().zip(weights?)) {
            for (joint, weight) in named.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                blend.add(pick(joints, joint as usize, "joint")?, weight);
            }
        }
    }
    Ok(blends)
}
