//! The node tree.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{DAffine3, DMat4, DQuat};
use softshade_core::error::{Error, Result};

use super::buffers::Buffers;
use super::document::{Checked, Document, Node, label, pick};
use super::{accessors, targets};
use crate::load::game_helpers::{self, Part};
use crate::load::limits::within;
use crate::load::sources::Sources;
use crate::rig::{self, Hierarchy, Place, Property, Trs};

pub(super) struct Tree {
    /// Of every node, in the scene or not: a skin's joints may lie outside it.
    pub hierarchy: Hierarchy,
    /// By place, in the default pose.
    pub world: Vec<DAffine3>,
    /// By place, in the default pose.
    pub visible: Vec<bool>,
    /// By node.
    pub first_place: Vec<usize>,
    /// The nodes of the scene, depth first, and their places. One with several parents is there under each.
    pub in_scene: Vec<(usize, usize)>,
    /// Those of them with a mesh that shows in some pose.
    pub drawn: Vec<(usize, usize)>,
    /// The others with a mesh, in words.
    pub left_out: BTreeSet<String>,
    /// The scene's number.
    pub scene: usize,
}

impl Tree {
    pub fn new(sources: &mut Sources, path: &Path, document: &Document) -> Result<Self> {
        let fault = |cause| Error::malformed(path, None, cause);
        let (nodes, graph) = (&document.nodes, Graph::new(&document.nodes).map_err(fault)?);
        let shared = graph.shared.iter().map(|&node| label("node", node, nodes[node].name.as_deref()));
        sources.warn_of(path, "found more than one parent of", &Vec::from_iter(shared));
        within(path, "node_depth", graph.depth, sources.limits.node_depth)?;
        // Each level of shared nodes can double their places.
        let place_count = graph.roots.iter().fold(0, |sum: usize, &root| sum.saturating_add(graph.sizes[root]));
        sources.admit_objects(path, (place_count - nodes.len()) as u64)?;

        let (mut places, mut first_place) = (Vec::with_capacity(place_count), vec![usize::MAX; nodes.len()]);
        let mut pending: Vec<_> = graph.roots.iter().rev().map(|&node| Place { node, parent: None }).collect();
        while let Some(place @ Place { node, .. }) = pending.pop() {
            let parent = Some(places.len());
            first_place[node] = first_place[node].min(places.len());
            places.push(place);
            pending.extend(graph.children[node].iter().rev().map(|&node| Place { node, parent }));
        }

        let mut scene = document.scene.unwrap_or(0);
        if scene >= document.scenes.len() && !document.scenes.is_empty() {
            sources.warn(path, format!("drew scene 0, as there is no {}", label("scene", scene, None)), 1);
            scene = 0;
        }
        // Each place once, even where a scene lists a node beside its ancestor.
        let (mut in_scene, mut seen) = (Vec::new(), vec![false; places.len()]);
        for &top in document.scenes.get(scene).map_or(&graph.roots, |scene| &scene.nodes) {
            let mut place = *pick(&first_place, top, "node").map_err(fault)?;
            let end = place + graph.sizes[top];
            while place < end {
                if std::mem::replace(&mut seen[place], true) {
                    place += graph.sizes[places[place].node];
                } else {
                    in_scene.push((places[place].node, place));
                    place += 1;
                }
            }
        }
        let hierarchy = Hierarchy { nodes: nodes.iter().map(local).collect(), places };
        let (world, visible) = (hierarchy.at_rest(), hierarchy.visible_at_rest());
        let (drawn, left_out) = choose_meshes(document, &hierarchy, &in_scene);
        Ok(Self { hierarchy, world, visible, first_place, in_scene, drawn, left_out, scene })
    }
}

/// Leaves out the meshes that no clip reveals, and a game's helpers.
fn choose_meshes(
    document: &Document,
    hierarchy: &Hierarchy,
    in_scene: &[(usize, usize)],
) -> (Vec<(usize, usize)>, BTreeSet<String>) {
    let blinking = targets::nodes_with_animated(document, |property| property == Property::Visibility);
    let may_show = hierarchy.visible_places(|node| hierarchy.nodes[node].is_visible || blinking.contains(&node));
    let part = |&Place { node, parent }: &Place| {
        let Node { name, mesh, .. } = &document.nodes[node];
        let name = name.as_deref().or_else(|| document.meshes.get((*mesh)?)?.name.as_deref());
        Part { name: name.unwrap_or_default(), parent, draws: false }
    };
    let mut parts = Vec::from_iter(hierarchy.places.iter().map(part));
    let with_mesh = || in_scene.iter().filter(|&&(node, _)| document.nodes[node].mesh.is_some());
    with_mesh().for_each(|&(_, place)| parts[place].draws = may_show[place]);
    let helpers = game_helpers::among(&parts);

    let (mut drawn, mut left_out) = (Vec::new(), BTreeSet::new());
    for &(node, place) in with_mesh() {
        let name = parts[place].name;
        match helpers[place] {
            Some(helper) => _ = left_out.insert(helper.describe(name)),
            None if may_show[place] => drawn.push((node, place)),
            None => _ = left_out.insert(label("hidden node", node, Some(name))),
        }
    }
    (drawn, left_out)
}

/// How the nodes hang together. glTF asks for trees, but some exporters share a node to make instances.
struct Graph {
    /// By node, without repeats.
    children: Vec<Vec<usize>>,
    /// By node: itself and its descendants, each once for every way down to it.
    sizes: Vec<usize>,
    roots: Vec<usize>,
    /// The nodes that are listed as a child more than once.
    shared: BTreeSet<usize>,
    depth: u64,
}

impl Graph {
    fn new(nodes: &[Node]) -> Checked<Self> {
        let (mut children, mut parent_counts) = (vec![Vec::new(); nodes.len()], vec![0usize; nodes.len()]);
        let (mut last_parent, mut shared) = (vec![None; nodes.len()], BTreeSet::new());
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                if pick(&last_parent, child, "node")?.is_some() {
                    shared.insert(child);
                }
                if last_parent[child].replace(parent) != Some(parent) {
                    children[parent].push(child);
                    parent_counts[child] += 1;
                }
            }
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parent_counts[node] == 0).collect();

        // Kahn's topological sort, which never reaches a node in a cycle.
        let (mut order, mut ready) = (Vec::new(), roots.clone());
        while let Some(node) = ready.pop() {
            order.push(node);
            for &child in &children[node] {
                parent_counts[child] -= 1;
                ready.extend((parent_counts[child] == 0).then_some(child));
            }
        }
        if order.len() < nodes.len() {
            return Err("has nodes that are their own ancestors".into());
        }
        let (mut sizes, mut heights) = (vec![1usize; nodes.len()], vec![1; nodes.len()]);
        for &node in order.iter().rev() {
            for &child in &children[node] {
                sizes[node] = sizes[node].saturating_add(sizes[child]);
                heights[node] = heights[node].max(heights[child] + 1);
            }
        }
        let depth = heights.into_iter().max().unwrap_or(0);
        Ok(Self { children, sizes, roots, shared, depth })
    }
}

pub(super) fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

fn local(node: &Node) -> rig::Node {
    let placed: rig::Node = node.matrix.map_or_else(
        || compose(node.scale.unwrap_or([1.0; 3]), node.rotation.unwrap_or_default(), node.translation).into(),
        |columns| rig::Node::of_matrix(affine(columns)),
    );
    rig::Node { is_visible: node.extensions.visibility.visible.unwrap_or(true), ..placed }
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
