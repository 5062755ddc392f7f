//! The tree of nodes.

use glam::{DAffine3, DQuat, DVec3};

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
    let root = Trs { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::splat(metres) };
    let node = |node: &ufbx::Node| {
        let is_off = |name| ufbx::find_prop(&node.element.props, name).is_some_and(|prop| prop.value_int == 0);
        Node {
            is_visible: node.visible && !is_off("Show"),
            inherits_visibility: node.is_scale_helper || !is_off("Visibility Inheritance"),
            ..Node::from(if node.is_root { root } else { trs(&node.local_transform) })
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

/// From a node's mesh to the node. Its children do not inherit this.
pub(super) fn geometry_offset(node: &ufbx::Node) -> DAffine3 {
    trs(&node.geometry_transform).matrix()
}

pub(super) fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// ufbx takes its sines from the platform. Rounding drops the last bits, in which platforms differ.
pub(super) fn rotation(&ufbx::Quat { x, y, z, w }: &ufbx::Quat) -> DQuat {
    const STEPS: f64 = (1u64 << 30) as f64;
    DQuat::from_array([x, y, z, w].map(|part| (part * STEPS).round() / STEPS + 0.0))
}

pub(super) fn trs(transform: &ufbx::Transform) -> Trs {
    let ufbx::Transform { translation, rotation: turn, scale } = transform;
    Trs { translation: vector(translation), rotation: rotation(turn), scale: vector(scale) }
}
