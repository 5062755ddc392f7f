//! From FBX's Euler angles and pivots to transforms.
//!
//! ufbx offers these too, but with the platform's sines, whose last bits differ from one C library to the next. So it
//! is asked only for the file's numbers, and for scales.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use softshade_core::angle;
use ufbx::RotationOrder;

use crate::animation::Trs;

/// A time in a take, or `None` for the pose in which the file was saved.
pub(super) type Moment<'a> = Option<(&'a ufbx::Anim, f64)>;

pub(super) fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// From a node to its parent.
pub(super) fn local(node: &ufbx::Node, moment: Moment<'_>) -> Trs {
    let [rotation_offset, rotation_pivot, scaling_offset, scaling_pivot, translation] =
        ["RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot", "Lcl Translation"]
            .map(|name| property(&node.element, name, moment).unwrap_or_default());
    let scale_of = |node: &ufbx::Node| {
        vector(
            &moment.map_or(node.local_transform.scale, |(anim, time)| ufbx::evaluate_transform(anim, node, time).scale),
        )
    };
    // A child that ignores its parent's scale is still moved by it.
    let parent_scale =
        node.parent.as_ref().and_then(|parent| parent.scale_helper.as_deref()).map_or(DVec3::ONE, scale_of);
    let (rotation, scale) = (rotation(node, moment), scale_of(node));
    let scaled_origin = scaling_offset + scaling_pivot - scale * scaling_pivot;
    let turned_origin = rotation_offset + rotation_pivot + rotation * (scaled_origin - rotation_pivot);
    Trs { translation: parent_scale * translation + turned_origin, rotation, scale }
}

pub(super) fn rotation(node: &ufbx::Node, moment: Moment<'_>) -> DQuat {
    let turn = |name, order| euler(property(&node.element, name, moment).unwrap_or_default(), order);
    DQuat::from_mat3(&if node.use_rotation_space {
        let [before, after] = ["PreRotation", "PostRotation"].map(|name| turn(name, RotationOrder::Xyz));
        before * turn("Lcl Rotation", node.rotation_order) * after.transpose()
    } else {
        turn("Lcl Rotation", RotationOrder::Xyz)
    })
}

/// From a node's mesh to the node. Its children do not inherit this.
pub(super) fn geometry_offset(node: &ufbx::Node) -> DAffine3 {
    let of = |name| property(&node.element, name, None);
    let rotation = euler(of("GeometricRotation").unwrap_or_default(), RotationOrder::Xyz);
    let scale = DMat3::from_diagonal(of("GeometricScaling").unwrap_or(DVec3::ONE));
    DAffine3::from_mat3_translation(rotation * scale, of("GeometricTranslation").unwrap_or_default())
}

/// From a mesh's texture coordinates to the picture's.
pub(super) fn texture_placement(file: &ufbx::Scene, texture: &ufbx::Texture) -> DAffine3 {
    let of = |name| property(&texture.element, name, None);
    let (mut scale, mut degrees) = (of("Scaling").unwrap_or(DVec3::ONE), of("Rotation").unwrap_or_default());
    // Since Blender 2.80, whose exporter is 4.12, it writes the inverse of each, and angles in radians.
    if file.metadata.exporter == ufbx::Exporter::BlenderBinary && file.metadata.exporter_version >= 4_012_000 {
        (scale, degrees) = (scale.recip(), -degrees.map(f64::to_degrees));
    }
    let about = |pivot, linear: DMat3| {
        let pivot: DVec3 = of(pivot).unwrap_or_default();
        DAffine3::from_mat3_translation(linear, pivot - linear * pivot)
    };
    let is_swapped = ufbx::find_prop(&texture.element.props, "UVSwap").is_some_and(|prop| prop.value_int != 0);
    DAffine3::from_mat3(if is_swapped { DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z) } else { DMat3::IDENTITY })
        * DAffine3::from_translation(of("Translation").unwrap_or_default())
        * about("TextureRotationPivot", euler(degrees, RotationOrder::Xyz))
        * about("TextureScalingPivot", DMat3::from_diagonal(scale.with_z(1.0)))
}

fn property(element: &ufbx::Element, name: &str, moment: Moment<'_>) -> Option<DVec3> {
    let at_rest = ufbx::find_prop(&element.props, name)?.value_vec4;
    let ufbx::Vec4 { x, y, z, .. } =
        moment.map_or(at_rest, |(anim, time)| ufbx::evaluate_prop(anim, element, name, time).value_vec4);
    Some(DVec3::new(x, y, z))
}

/// About the fixed axes, in the order that they are named.
fn euler(degrees: DVec3, order: RotationOrder) -> DMat3 {
    let axes = match order {
        RotationOrder::Xyz | RotationOrder::Spheric => [0, 1, 2],
        RotationOrder::Xzy => [0, 2, 1],
        RotationOrder::Yzx => [1, 2, 0],
        RotationOrder::Yxz => [1, 0, 2],
        RotationOrder::Zxy => [2, 0, 1],
        RotationOrder::Zyx => [2, 1, 0],
    };
    axes.into_iter().fold(DMat3::IDENTITY, |before, axis| angle::rotation(DVec3::AXES[axis], degrees[axis]) * before)
}
