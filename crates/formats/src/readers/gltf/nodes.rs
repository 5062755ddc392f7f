//! The node tree.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{DAffine3, DMat4, DQuat};
use softshade_core::error::{Error, Result};

use super::buffers::Buffers;
use super::document::{Checked, Document, Node, label, pick};
use super::{accessors, targets};
use crate::animation::{Local, Property, Trs};
use crate::asset::{self, Graph, Tree};
use crate::files::Files;

/// Also gives the number of the scene that is drawn.
pub(super) fn tree(files: &mut Files, path: &Path, document: &Document) -> Result<(Tree, usize)> {
    let fault = |cause| Error::malformed(path, None, cause);
    let blinking = targets::nodes_with_animated(document, |property| property == Property::Visibility);
    // glTF asks for trees, but some exporters share a node to make instances.
    let (mut nodes, mut last_parent, mut shared) = (Vec::new(), vec![None; document.nodes.len()], BTreeSet::new());
    for (number, node) in document.nodes.iter().enumerate() {
        let mut children = Vec::new();
        for &child in &node.children {
            shared.extend(pick(&last_parent, child, "node").map_err(fault)?.map(|_| child));
            children.extend((last_parent[child].replace(number) != Some(number)).then_some(child));
        }
        let (name, has_mesh) = (name(document, number).unwrap_or_default(), node.mesh.is_some());
        nodes.push(asset::Node {
            name,
            local: local(node),
            children,
            has_mesh,
            is_revealed: blinking.contains(&number),
        });
    }
    let shared = shared.iter().map(|&node| label("node", node, document.nodes[node].name.as_deref()));
    files.warn_of(path, "found more than one parent of", &Vec::from_iter(shared));

    let mut number = document.scene.unwrap_or(0);
    if number >= document.scenes.len() && !document.scenes.is_empty() {
        files.warn(path, format!("drew scene 0, as there is no {}", label("scene", number, None)), 1);
        number = 0;
    }
    let scene = document.scenes.get(number).map(|scene| &scene.nodes[..]);
    scene.into_iter().flatten().try_for_each(|&top| pick(&nodes, top, "node").map(drop)).map_err(fault)?;
    let within_itself = |_| fault("has nodes that are their own ancestors".into());
    Ok((Graph { scene, ..Graph::new(nodes) }.unfold(files, path, &within_itself)?, number))
}

/// Its own, or else its mesh's.
pub(super) fn name(document: &Document, node: usize) -> Option<&str> {
    let Node { name, mesh, .. } = &document.nodes[node];
    name.as_deref().or_else(|| document.meshes.get((*mesh)?)?.name.as_deref())
}

pub(super) fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

fn local(node: &Node) -> Local {
    let placed: Local = node.matrix.map_or_else(
        || compose(node.scale.unwrap_or([1.0; 3]), node.rotation.unwrap_or_default(), node.translation).into(),
        |columns| Local::of_matrix(affine(columns)),
    );
    Local { is_visible: node.extensions.visibility.visible.unwrap_or(true), ..placed }
}

fn compose(scale: [f64; 3], rotation: [f64; 4], translation: [f64; 3]) -> Trs {
    Trs { translation: translation.into(), rotation: DQuat::from_array(rotation), scale: scale.into() }
}

pub(super) const COPY_ATTRIBUTES: [&str; 3] = ["SCALE", "ROTATION", "TRANSLATION"];

/// How many times `EXT_mesh_gpu_instancing` places the node's mesh.
pub(super) fn copy_count(document: &Document, node: &Node) -> Checked<u64> {
    let attributes = node
        .extensions
        .instancing
        .iter()
        .flat_map(|instancing| COPY_ATTRIBUTES.map(|name| instancing.attributes.get(name)));
    attributes.flatten().try_fold(1, |most, &accessor| Ok(most.max(accessors::cost(document, accessor)?)))
}

pub(super) fn copies(document: &Document, buffers: &Buffers<'_>, node: &Node) -> Checked<Vec<DAffine3>> {
    let [scale, rotation, translation] =
        COPY_ATTRIBUTES.map(|name| node.extensions.instancing.as_ref()?.attributes.get(name).copied());
    let triples = |accessor: Option<usize>| {
        accessor
            .map_or(Ok(Vec::new()), |accessor| accessors::read::<3, _>(document, buffers, accessor, |triple| triple))
    };
    let (scales, translations) = (triples(scale)?, triples(translation)?);
    let rotations = rotation.map_or(Ok(Vec::new()), |accessor| {
        accessors::read::<4, _>(document, buffers, accessor, |quaternion| quaternion)
    })?;
    let copy = |nth: usize| {
        compose(
            scales.get(nth).copied().unwrap_or([1.0; 3]),
            rotations.get(nth).copied().unwrap_or_default(),
            translations.get(nth).copied().unwrap_or_default(),
        )
        .matrix()
    };
    Ok((0..copy_count(document, node)? as usize).map(copy).collect())
}
