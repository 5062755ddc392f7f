//! What a channel animates: a node's property, named as core glTF does or by `KHR_animation_pointer`.

use std::collections::HashSet;

use super::document::{ChannelTarget, Checked, Document};
use crate::animation::Property;
use crate::text::excerpt;

/// The node's number is not yet checked. `None` if the target names none.
pub(super) fn of(target: &ChannelTarget) -> Checked<Option<(usize, Property)>> {
    let pointer = &target.extensions.pointer.pointer;
    if target.path != "pointer" {
        let property = property(&target.path).ok_or_else(|| format!("animates a {}", excerpt(&target.path)))?;
        return Ok(target.node.map(|node| (node, property)));
    }
    let of_node = || {
        let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        Some((node.parse().ok()?, property(path)?))
    };
    of_node().map(Some).ok_or_else(|| format!("animates {}", excerpt(pointer)))
}

/// The nodes of which any animation changes such a property.
pub(super) fn nodes_with_animated(document: &Document, is_wanted: fn(Property) -> bool) -> HashSet<usize> {
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    let targets = channels.filter_map(|channel| of(&channel.target).ok()?);
    targets.filter(|&(_, property)| is_wanted(property)).map(|(node, _)| node).collect()
}

fn property(path: &str) -> Option<Property> {
    Some(match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::MorphWeights,
        "extensions/KHR_node_visibility/visible" => Property::Visibility,
        _ => Property::MorphWeight(path.strip_prefix("weights/")?.parse().ok()?),
    })
}
