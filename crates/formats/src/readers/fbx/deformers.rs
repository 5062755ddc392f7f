//! Skins and blend shapes, as the animation has them.

use glam::{DVec3, Vec3};

use super::geometry::Geometry;
use super::nodes::number;
use super::transforms::{geometry_offset, matrix, vector};
use crate::animation::{self, BindPose, Deformer, Influences, Joint, MorphTarget, Skin};
use crate::asset::RawMesh;

pub(super) fn skin_deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| !skin.clusters.is_empty())
}

/// Its last joint is the node itself, which carries the vertices that have no weights.
pub(super) fn skin(node: &ufbx::Node, mesh: &ufbx::Mesh, first_place: &[usize]) -> Option<Skin> {
    let (skin, offset) = (skin_deformer(mesh)?, geometry_offset(node));
    let place = |node: &ufbx::Node| first_place[number(&node.element)];
    let bones = skin.clusters.iter().map(|cluster| {
        (place(cluster.bone_node.as_deref().unwrap_or(node)), matrix(&cluster.mesh_node_to_bone) * offset)
    });
    Some(Skin { joints: bones.chain([(place(node), offset)]).collect() })
}

/// Each is one slider, which passes through one or more shapes. Each shape is a morph target.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

/// The weight of each of a channel's shapes, with its slider at `weight`.
pub(super) fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f64> {
    // The mesh itself is the stop at zero.
    let mut stops: Vec<f64> = channel.keyframes.iter().map(|shape| shape.target_weight).collect();
    let base = stops.partition_point(|&stop| stop < 0.0);
    stops.insert(base, 0.0);
    let mut weights = vec![0.0; stops.len()];
    if stops.len() > 1 {
        let next = stops.partition_point(|&stop| stop <= weight).clamp(1, stops.len() - 1);
        let fraction = (weight - stops[next - 1]) / (stops[next] - stops[next - 1]);
        if fraction.is_finite() {
            (weights[next - 1], weights[next]) = (1.0 - fraction, fraction);
        }
    }
    weights.remove(base);
    weights
}

pub(super) fn default_weights(mesh: &ufbx::Mesh) -> Vec<f64> {
    blend_channels(mesh).flat_map(|channel| shape_weights(channel, channel.weight)).collect()
}

/// At most how many bytes a deformer takes, item by item. Meshes can share skins and shapes, which are sparse in the file.
pub(super) fn costs(mesh: &ufbx::Mesh, is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = u64> {
    let vertices = (mesh.num_vertices + mesh.num_indices) as u64;
    let skin = skin_deformer(mesh).map(|skin| 256 * skin.clusters.len() as u64 + 48 * vertices);
    let shape = move |(nth, shape): (usize, &ufbx::BlendShape)| {
        size_of::<MorphTarget>() as u64 + if is_wanted(nth) { 24 * (vertices + shape.num_offsets as u64) } else { 0 }
    };
    let channels = mesh.blend_deformers.iter().map(|deformer| 8 * deformer.channels.len() as u64);
    channels.chain(skin).chain(shapes(mesh).enumerate().map(shape))
}

/// In one pose. `joints` are those of its [`skin`].
pub(super) fn raw_mesh(mesh: &ufbx::Mesh, geometry: Geometry, weights: &[f64], joints: Option<&[Joint]>) -> RawMesh {
    let (bind_pose, originals) = geometry.into_bind_pose();
    let mut vertices = bind_pose.vertices.clone();
    for (shape, &weight) in shapes(mesh).zip(weights).filter(|&(_, &weight)| weight != 0.0) {
        vertices.morph(&morph_target(mesh, shape, &bind_pose, &originals), weight);
    }
    let mut faces = bind_pose.faces;
    if let Some((skin, joints)) = skin_deformer(mesh).zip(joints) {
        animation::skin(&mut vertices, &mut faces, &influences(skin, &originals), joints);
    }
    vertices.attach_to(&mut faces);
    RawMesh::new(vertices.positions, faces)
}

/// For any pose. `joints` are in the default one.
pub(super) fn deformer(
    mesh: &ufbx::Mesh,
    geometry: Geometry,
    joints: Option<&[Joint]>,
    has_normal_map: bool,
) -> Deformer {
    let (bind_pose, originals) = geometry.into_bind_pose();
    let targets = shapes(mesh).map(|shape| morph_target(mesh, shape, &bind_pose, &originals)).collect();
    let influences = skin_deformer(mesh).map(|skin| influences(skin, &originals));
    Deformer::new(bind_pose, targets, influences.zip(joints), has_normal_map.then_some(0))
}

fn shapes(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendShape> {
    blend_channels(mesh).flat_map(|channel| &channel.keyframes).map(|stop| &*stop.shape)
}

fn morph_target(mesh: &ufbx::Mesh, shape: &ufbx::BlendShape, bind_pose: &BindPose, originals: &[usize]) -> MorphTarget {
    let [positions, normals] = [&shape.position_offsets, &shape.normal_offsets]
        .map(|sparse| offsets(shape, sparse, mesh.num_vertices, originals));
    // Most exporters write zeros, and leave the normals to the importer.
    let normals = if normals.is_empty() { bind_pose.normal_offsets(&positions) } else { normals };
    MorphTarget { positions, normals, tangents: Vec::new() }
}

/// By split vertex, or empty if all are zero.
fn offsets(shape: &ufbx::BlendShape, sparse: &[ufbx::Vec3], vertex_count: usize, originals: &[usize]) -> Vec<Vec3> {
    if sparse.iter().all(|offset| vector(offset) == DVec3::ZERO) {
        return Vec::new();
    }
    let mut dense = vec![Vec3::ZERO; vertex_count];
    for (nth, (&vertex, offset)) in shape.offset_vertices.iter().zip(sparse).enumerate() {
        if let Some(sum) = dense.get_mut(vertex as usize) {
            *sum += (vector(offset) * shape.offset_weights.get(nth).unwrap_or(&1.0)).as_vec3();
        }
    }
    originals.iter().map(|&vertex| dense[vertex]).collect()
}

fn influences(skin: &ufbx::SkinDeformer, originals: &[usize]) -> Vec<Influences> {
    let unweighted = [ufbx::SkinWeight { cluster_index: skin.clusters.len() as u32, weight: 1.0 }];
    let weights_of = |vertex: usize| {
        let own = skin.vertices.get(vertex).filter(|own| own.num_weights > 0);
        own.map_or(&unweighted[..], |own| {
            &skin.weights.as_ref()[own.weight_begin as usize..][..own.num_weights as usize]
        })
    };
    // ufbx lists the strongest first.
    Influences::in_fours(originals, skin.max_weights_per_vertex, |vertex, nth| {
        weights_of(vertex).get(nth).map(|each| (each.cluster_index, each.weight))
    })
}
