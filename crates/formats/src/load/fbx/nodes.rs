//! The tree of nodes.

use glam::{DMat3, DQuat, DVec3};
use softshade_core::scene::Camera;
use ufbx::CoordinateAxis;

use super::transforms;
use crate::rig::{Hierarchy, Node, Place, Trs};

/// Its place among the file's elements of its kind.
pub(super) fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

/// A node that ufbx has added goes by its parent's.
pub(super) fn name(node: &ufbx::Node) -> &str {
    &node.parent.as_deref().filter(|_| node.is_scale_helper).unwrap_or(node).element.name
}

/// In metres. A node's place is its number, as ufbx lists parents first.
pub(super) fn hierarchy(file: &ufbx::Scene) -> Hierarchy {
    let metres = Some(file.settings.unit_meters).filter(|metres| metres.is_normal() && *metres > 0.0).unwrap_or(0.01);
    let root = Trs { translation: DVec3::ZERO, rotation: facing(file), scale: DVec3::splat(metres) };
    let node = |node: &ufbx::Node| {
        let is_off = |name| ufbx::find_prop(&node.element.props, name).is_some_and(|prop| prop.value_int == 0);
        Node {
            is_visible: node.visible && !is_off("Show"),
            inherits_visibility: node.is_scale_helper || !is_off("Visibility Inheritance"),
            ..Node::from(if node.is_root { root } else { transforms::local(node, None) })
        }
    };
    let place = |node: &ufbx::Node| Place {
        node: number(&node.element),
        parent: node.parent.as_ref().map(|parent| number(&parent.element)),
    };
    Hierarchy {
        nodes: (&file.nodes).into_iter().map(node).collect(),
        places: (&file.nodes).into_iter().map(place).collect(),
    }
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
