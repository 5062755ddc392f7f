//! Reading morph targets and skins.

use glam::DVec3;

use super::accessors;
use super::attributes::Reader;
use super::buffers::Buffers;
use super::document::{self, Attributes, Checked, Document, pick};
use super::nodes::affine;
use crate::animation::{Influences, Joint, MorphTarget, Skin, Vertices};

/// The attributes that morph targets change.
pub(super) const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// Applies a target without keeping it.
pub(super) fn morph(vertices: &mut Vertices, reader: &Reader<'_>, target: &Attributes, weight: f64) -> Checked<()> {
    let Vertices { positions, normals, tangents, .. } = vertices;
    for (name, values) in MORPHED.into_iter().zip([positions, normals, tangents]) {
        let Some(&accessor) = target.get(name).filter(|_| !values.is_empty()) else { continue };
        let shifts = accessors::read(reader.document, reader.buffers, accessor, DVec3::from)?;
        values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift * weight);
    }
    Ok(())
}

pub(super) fn morph_target(reader: &Reader<'_>, target: &Attributes) -> Checked<MorphTarget> {
    let read = |&accessor| accessors::read(reader.document, reader.buffers, accessor, |by| DVec3::from(by).as_vec3());
    let [positions, normals, tangents] = MORPHED.map(|name| {
        target.get(name).filter(|_| reader.primitive.attributes.contains_key(name)).map_or(Ok(Vec::new()), read)
    });
    Ok(MorphTarget { positions: positions?, normals: normals?, tangents: tangents? })
}

pub(super) fn skin(
    document: &Document,
    buffers: &Buffers<'_>,
    first_place: &[usize],
    skin: &document::Skin,
) -> Checked<Skin> {
    let inverse_binds = skin
        .inverse_bind_matrices
        .map_or(Ok(Vec::new()), |accessor| accessors::read(document, buffers, accessor, affine))?;
    let joint = |(nth, &node): (usize, &usize)| {
        Ok((*pick(first_place, node, "node")?, inverse_binds.get(nth).copied().unwrap_or_default()))
    };
    Ok(Skin { joints: skin.joints.iter().enumerate().map(joint).collect::<Checked<_>>()? })
}

pub(super) fn influences(reader: &mut Reader<'_>, joints: &[Joint]) -> Checked<Vec<Influences>> {
    let (mut sets, attributes) = (Vec::new(), &reader.primitive.attributes);
    for set in (0..).take_while(|set| attributes.contains_key(&format!("JOINTS_{set}"))) {
        let named = reader.attribute(&format!("JOINTS_{set}"), |four: [f64; 4]| four.map(|joint| joint as u32))?;
        let weights = reader.attribute(&format!("WEIGHTS_{set}"), |four: [f64; 4]| four)?;
        let pairs = named.as_flattened().iter().zip(weights.as_flattened()).take(4 * reader.vertex_count);
        for (&joint, _) in pairs.filter(|&(_, &weight)| weight > 0.0) {
            pick(joints, joint as usize, "joint")?;
        }
        if !named.is_empty() && !weights.is_empty() {
            sets.push(Influences { joints: named, weights });
        }
    }
    Ok(sets)
}
