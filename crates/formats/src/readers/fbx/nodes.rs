//! The tree of nodes.

use std::collections::HashSet;
use std::path::Path;

use glam::{DMat3, DQuat, DVec3};
use softshade_core::error::{Error, Result};
use softshade_core::scene::Camera;
use ufbx::CoordinateAxis;

use super::transforms;
use crate::animation::{Local, Trs};
use crate::asset::{Graph, Node, Tree};
use crate::files::Files;

/// Its place among the file's elements of its kind.
pub(super) fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

/// A node that ufbx has added goes by its parent's.
pub(super) fn name(node: &ufbx::Node) -> &str {
    &node.parent.as_deref().filter(|_| node.is_scale_helper).unwrap_or(node).element.name
}

/// By node: whether it lies in a level of detail other than the first. The levels stand in one place.
pub(super) fn coarser_levels(file: &ufbx::Scene) -> Vec<bool> {
    let mut is_coarser = vec![false; file.nodes.len()];
    // ufbx lists parents first.
    for node in &file.nodes {
        let (inherited, has_levels) =
            (is_coarser[number(&node.element)], node.attrib_type == ufbx::ElementType::LodGroup);
        for (nth, child) in node.children.iter().enumerate() {
            is_coarser[number(&child.element)] = inherited || has_levels && nth > 0;
        }
    }
    is_coarser
}

/// In metres, and without the meshes of those coarser levels.
pub(super) fn tree(files: &mut Files, path: &Path, file: &ufbx::Scene, is_coarser: &[bool]) -> Result<Tree> {
    let metres = Some(file.settings.unit_meters).filter(|metres| metres.is_normal() && *metres > 0.0).unwrap_or(0.01);
    let root = Trs { translation: DVec3::ZERO, rotation: facing(file), scale: DVec3::splat(metres) };
    let revealed = revealed_by_takes(file);
    let nodes = (&file.nodes).into_iter().map(|node| {
        let is_off = |name| ufbx::find_prop(&node.element.props, name).is_some_and(|prop| prop.value_int == 0);
        Node {
            name: &node.element.name,
            local: Local {
                is_visible: node.visible && !is_off("Show"),
                inherits_visibility: node.is_scale_helper || !is_off("Visibility Inheritance"),
                ..Local::from(if node.is_root { root } else { transforms::local(node, None) })
            },
            children: node.children.iter().map(|child| number(&child.element)).collect(),
            has_mesh: node.mesh.is_some() && !is_coarser[number(&node.element)],
            is_revealed: revealed.contains(&node.element.element_id),
        }
    });
    let graph = Graph { root_is_scene: true, reveals_if_all_hidden: true, ..Graph::new(nodes.collect()) };
    let tree =
        graph.unfold(files, path, &|_| Error::malformed(path, None, "has nodes that are their own ancestors"))?;
    files.warn(path, "drew its meshes, though every one is hidden", tree.was_all_hidden.into());
    Ok(tree)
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

pub(super) fn up(file: &ufbx::Scene) -> DVec3 {
    direction(file.settings.axes.up).unwrap_or(DVec3::Y)
}

/// The turn about the up axis that makes the file's front the one that a camera takes for it.
fn facing(file: &ufbx::Scene) -> DQuat {
    let up = up(file);
    let [.., wanted] = Camera { up: Some(up.into()), ..Camera::default() }.compass();
    let front = direction(file.settings.axes.front).filter(|front| front.dot(up) == 0.0).unwrap_or(wanted);
    let frame = |front: DVec3| DMat3::from_cols(up.cross(front), up, front);
    DQuat::from_mat3(&(frame(wanted) * frame(front).transpose()))
}

fn direction(axis: CoordinateAxis) -> Option<DVec3> {
    Some(match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => return None,
    })
}
