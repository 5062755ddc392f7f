//! From a file's nodes to every place where one stands, and which of those are drawn.

use std::collections::BTreeSet;
use std::path::Path;

use glam::DAffine3;
use softshade_core::error::{Error, Result};

use super::game_helpers::{self, Helper, Part};
use crate::animation::{Hierarchy, Local, Place};
use crate::files::Files;

pub struct Node<'a> {
    /// By which a game's helpers are known.
    pub name: &'a str,
    pub local: Local,
    /// All in range. A node stands once more for each time that it is named: that is instancing.
    pub children: Vec<usize>,
    pub has_mesh: bool,
    /// Whether some clip may make it visible.
    pub is_revealed: bool,
}

impl Node<'_> {
    /// With no name and nothing in it.
    pub fn at(matrix: DAffine3) -> Self {
        Self { name: "", local: Local::of_matrix(matrix), children: Vec::new(), has_mesh: false, is_revealed: false }
    }
}

/// A file's nodes, and its format's rules for them.
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The nodes that are drawn, with all under them. If not given, it is every node without a parent.
    pub scene: Option<&'a [usize]>,
    /// Whether the root is the scene itself, and so no level of nesting.
    pub root_is_scene: bool,
    /// Whether all meshes show if all are hidden.
    pub reveals_if_all_hidden: bool,
    /// So many places that instancing adds count as one object. It can multiply nodes that hold nothing.
    pub places_per_object: usize,
}

#[derive(Default)]
pub struct Tree {
    /// Of every node, in the scene or not: a skin's joints may lie outside it.
    pub hierarchy: Hierarchy,
    /// By place, in the default pose.
    pub world: Vec<DAffine3>,
    /// By place, in the default pose.
    pub visible: Vec<bool>,
    /// By node.
    pub first_place: Vec<usize>,
    /// The nodes of the scene, depth first, and their places.
    pub in_scene: Vec<(usize, usize)>,
    /// Those of them with a mesh that shows in some pose.
    pub drawn: Vec<(usize, usize)>,
    /// The same nodes, each once.
    pub drawn_nodes: Vec<usize>,
    /// The others with a mesh.
    pub left_out: BTreeSet<LeftOut>,
    /// Whether its meshes show only because none would.
    pub was_all_hidden: bool,
    /// By node: in how many places it is drawn.
    times_drawn: Vec<u64>,
    /// So many have been counted.
    objects: u64,
}

/// A mesh that is hidden, a game's helper, or both.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    pub node: usize,
    pub is_hidden: bool,
    pub helper: Option<Helper>,
}

/// Of a node with all under it.
#[derive(Clone, Copy, Default)]
struct Extent {
    places: usize,
    levels: u64,
}

impl<'a> Graph<'a> {
    pub fn new(nodes: Vec<Node<'a>>) -> Self {
        Self { nodes, scene: None, root_is_scene: false, reveals_if_all_hidden: false, places_per_object: 1 }
    }

    /// `within_itself` words the fault of a node that is its own ancestor.
    pub fn unfold(self, files: &Files, path: &Path, within_itself: &dyn Fn(usize) -> Error) -> Result<Tree> {
        let (extents, mut is_root) = (extents(&self.nodes).map_err(within_itself)?, vec![true; self.nodes.len()]);
        self.nodes.iter().flat_map(|node| &node.children).for_each(|&child| is_root[child] = false);
        let roots = Vec::from_iter((0..self.nodes.len()).filter(|&node| is_root[node]));
        let levels = extents.iter().map(|extent| extent.levels).max().unwrap_or(0);
        files.admit_depth(path, levels.saturating_sub(self.root_is_scene.into()))?;
        // Each level of shared nodes can double their places.
        let place_count = roots.iter().fold(0, |sum: usize, &root| sum.saturating_add(extents[root].places));
        files.admit_objects(path, ((place_count - self.nodes.len()) / self.places_per_object) as u64)?;

        let mut places = Vec::with_capacity(place_count);
        let mut pending = Vec::from_iter(roots.iter().rev().map(|&node| Place { node, parent: None }));
        while let Some(place) = pending.pop() {
            let parent = Some(places.len());
            places.push(place);
            pending.extend(self.nodes[place.node].children.iter().rev().map(|&node| Place { node, parent }));
        }
        Ok(self.tree(places, self.scene.unwrap_or(&roots), &extents))
    }

    fn tree(&self, places: Vec<Place>, scene: &[usize], extents: &[Extent]) -> Tree {
        let nodes = &self.nodes;
        let mut hierarchy = Hierarchy { nodes: nodes.iter().map(|node| node.local).collect(), places };
        let first_place = hierarchy.first_places();
        // Each place once, even where a scene lists a node beside its ancestor.
        let (mut in_scene, mut seen) = (Vec::new(), vec![false; hierarchy.places.len()]);
        for &top in scene {
            let mut place = first_place[top];
            while place < first_place[top] + extents[top].places {
                let (node, is_new) = (hierarchy.places[place].node, !std::mem::replace(&mut seen[place], true));
                in_scene.extend(is_new.then_some((node, place)));
                place += if is_new { 1 } else { extents[node].places };
            }
        }

        let with_mesh = || in_scene.iter().copied().filter(|&(node, _)| nodes[node].has_mesh);
        let mut visible = hierarchy.visible_at_rest();
        let was_all_hidden =
            self.reveals_if_all_hidden && with_mesh().count() > 0 && with_mesh().all(|(_, place)| !visible[place]);
        if was_all_hidden {
            hierarchy.nodes.iter_mut().for_each(|node| node.is_visible = true);
            visible.fill(true);
        }
        let may_show = hierarchy.visible_places(|node| hierarchy.nodes[node].is_visible || nodes[node].is_revealed);
        let part = |&Place { node, parent }: &Place| Part { name: nodes[node].name, parent, draws: false };
        let mut parts = Vec::from_iter(hierarchy.places.iter().map(part));
        with_mesh().for_each(|(_, place)| parts[place].draws = may_show[place]);
        let helpers = game_helpers::among(&parts);

        let (world, times_drawn) = (hierarchy.at_rest(), vec![0; nodes.len()]);
        let mut tree = Tree { hierarchy, world, visible, first_place, was_all_hidden, times_drawn, ..Tree::default() };
        for (node, place) in with_mesh() {
            if may_show[place] && helpers[place].is_none() {
                tree.drawn.push((node, place));
                tree.drawn_nodes.extend((!tree.draws(node)).then_some(node));
                tree.times_drawn[node] += 1;
            } else {
                tree.left_out.insert(LeftOut { node, is_hidden: !may_show[place], helper: helpers[place] });
            }
        }
        Tree { in_scene, ..tree }
    }
}

impl Tree {
    pub(super) fn of_one_node() -> Self {
        let graph = Graph::new(vec![Node { has_mesh: true, ..Node::at(DAffine3::IDENTITY) }]);
        graph.tree(vec![Place { node: 0, parent: None }], &[0], &[Extent { places: 1, levels: 1 }])
    }

    pub fn draws(&self, node: usize) -> bool {
        self.times_drawn[node] > 0
    }

    /// Counts what a node shows against the limits, once for each place where it is drawn.
    pub fn count(&mut self, files: &mut Files, path: &Path, node: usize, objects: u64, triangles: u64) -> Result<()> {
        self.objects = self.objects.saturating_add(objects.saturating_mul(self.times_drawn[node]));
        files.admit_objects(path, self.objects)?;
        files.count_triangles(path, triangles.saturating_mul(self.times_drawn[node]))
    }
}

/// By node, or else a node that is its own ancestor. It keeps a stack of its own: a stranger's file may nest deeper
/// than the thread's.
fn extents(nodes: &[Node<'_>]) -> std::result::Result<Vec<Extent>, usize> {
    // A node that has been entered, and has no extent yet, is on the stack.
    let (mut extents, mut is_entered) = (vec![Extent::default(); nodes.len()], vec![false; nodes.len()]);
    let mut stack = Vec::new();
    for start in 0..nodes.len() {
        if !std::mem::replace(&mut is_entered[start], true) {
            stack.push((start, nodes[start].children.iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            match rest.next() {
                Some(&child) if !std::mem::replace(&mut is_entered[child], true) => {
                    stack.push((child, nodes[child].children.iter()));
                }
                Some(&child) if extents[child].places == 0 => return Err(child),
                Some(_) => {}
                None => {
                    let add = |sum: Extent, &child: &usize| Extent {
                        places: sum.places.saturating_add(extents[child].places),
                        levels: sum.levels.max(extents[child].levels + 1),
                    };
                    extents[*node] = nodes[*node].children.iter().fold(Extent { places: 1, levels: 1 }, add);
                    stack.pop();
                }
            }
        }
    }
    Ok(extents)
}
