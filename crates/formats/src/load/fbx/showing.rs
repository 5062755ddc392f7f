//! Which nodes' meshes are drawn.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::nodes::{self, number};
use crate::load::game_helpers::{self, Helper, Part};
use crate::load::sources::Sources;
use crate::rig::Hierarchy;

pub(super) struct Showing {
    pub hierarchy: Hierarchy,
    /// The nodes with a mesh that shows in some pose, depth first.
    pub nodes: Vec<usize>,
    /// By node.
    pub helpers: HashMap<usize, Helper>,
}

impl Showing {
    pub fn new(sources: &mut Sources, path: &Path, file: &ufbx::Scene) -> Self {
        let (mut hierarchy, mut helpers) = (nodes::hierarchy(file), HashMap::new());
        let (mut meshes, mut pending) = (Vec::new(), vec![(&*file.root_node, false)]);
        while let Some((node, is_coarser)) = pending.pop() {
            if node.mesh.is_some() && is_coarser {
                helpers.insert(number(&node.element), Helper::CoarserLevel);
            } else if node.mesh.is_some() {
                meshes.push(number(&node.element));
            }
            // Levels of detail stand in one place, the finest first.
            let has_levels = node.attrib_type == ufbx::ElementType::LodGroup;
            let children = node.children.iter().enumerate().rev();
            pending.extend(children.map(|(nth, child)| (&**child, is_coarser || has_levels && nth > 0)));
        }

        let at_rest = hierarchy.visible_at_rest();
        if !meshes.iter().any(|&node| at_rest[node]) {
            sources.warn(path, "drew its meshes, though every one is hidden", usize::from(!meshes.is_empty()));
            hierarchy.nodes.iter_mut().for_each(|node| node.is_visible = true);
        }
        let revealed = revealed_by_takes(file);
        let may_show = hierarchy.visible_places(|node| {
            hierarchy.nodes[node].is_visible || revealed.contains(&file.nodes[node].element.element_id)
        });
        meshes.retain(|&node| may_show[node]);

        let named = file.nodes.iter().zip(&hierarchy.places);
        let mut parts = Vec::from_iter(named.map(|(node, place)| Part {
            name: &node.element.name,
            parent: place.parent,
            draws: false,
        }));
        meshes.iter().for_each(|&node| parts[node].draws = true);
        let by_name = game_helpers::among(&parts);
        helpers.extend(meshes.iter().filter_map(|&node| Some((node, by_name[node]?))));
        meshes.retain(|&node| by_name[node].is_none());
        Self { hierarchy, nodes: meshes, helpers }
    }
}

/// The elements that some key makes visible.
fn revealed_by_takes(file: &ufbx::Scene) -> HashSet<u32> {
    let shows = |curve: &ufbx::AnimCurve| curve.max_value > 0.0;
    let props = file.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
    props
        .filter(|prop| prop.prop_name == "Visibility" && prop.anim_value.curves[0].as_deref().is_some_and(shows))
        .map(|prop| prop.element.element_id)
        .collect()
}
